# Catheter episodes and the infection label on a real hospital's tables. Too few events to train:
# run `extract`. MIMIC-IV Clinical Database Demo 2.2 (Johnson et al., PhysioNet, 2023), ODbL 1.0.
recipe: clabsi
records:
  admissions:
    path: ../../shared/data/ehr/mimic_iv_demo/hosp/admissions.csv.gz
    name: admission
    stay: hadm_id
    time: admittime
    end: dischtime
  deaths: {path: ../../shared/data/ehr/mimic_iv_demo/hosp/admissions.csv.gz, name: death, time: deathtime}
  wards:
    path: ../../shared/data/ehr/mimic_iv_demo/hosp/transfers.csv.gz
    name: ward
    time: intime
    value: careunit
  lines:
    path: ../../shared/data/ehr/mimic_iv_demo/icu/procedureevents.csv.gz
    name: line
    variable: itemid
    time: starttime
    end: endtime
  line_care:
    path: ../../shared/data/ehr/mimic_iv_demo/icu/datetimeevents.csv.gz
    name: care
    variable: itemid
    time: charttime
  cultures:
    path: ../../shared/data/ehr/mimic_iv_demo/hosp/microbiologyevents.csv.gz
    name: culture
    variable: spec_type_desc
    time: charttime
    known: storetime
    value: org_name
  laboratory:
    path: ../../shared/data/ehr/mimic_iv_demo/hosp/labevents.csv.gz
    name: result
    variable: itemid
    time: charttime
    known: storetime
    value: valuenum
    unit: valueuom
variables:
  catheter: # multi-lumen, PICC, dialysis and introducer lines; and changes of their dressings
    codes:
      [line//224263, line//224264, line//224270, line//224267,
       care//224279, care//224186, care//225321, care//224295]
  picc: {codes: [line//224264, care//224186], kind: flag}
  ward: {kind: category}
  white_cells: {codes: result//51301}
  neutrophils: {codes: result//52075}
  red_cells: {codes: result//51279}
  creatinine: {codes: result//50912, log: true}
