# The embolism label and cohort on a real hospital's tables. Too few events to train: run `extract`.
# MIMIC-IV Clinical Database Demo 2.2 (Johnson et al., PhysioNet, 2023) and its MEDS form, ODbL 1.0.
recipe: pulmonary-embolism
records:
  admissions:
    path: ../../shared/data/ehr/mimic_iv_demo/hosp/admissions.csv.gz
    name: admission
    stay: hadm_id
    time: admittime
    end: dischtime
  chart: ../../shared/data/ehr/mimic_iv_demo/meds/events.parquet # for vital signs and birth
  laboratory:
    path: ../../shared/data/ehr/mimic_iv_demo/hosp/labevents.csv.gz
    name: result
    variable: itemid
    time: charttime
    known: storetime
    value: valuenum
    unit: valueuom
  diagnoses:
    path: ../../shared/data/ehr/mimic_iv_demo/hosp/diagnoses_icd.csv.gz
    name: diagnosis
    variable: icd_code
    stay: hadm_id
    known: discharge
  procedures:
    path: ../../shared/data/ehr/mimic_iv_demo/hosp/procedures_icd.csv.gz
    name: procedure
    variable: icd_code
    time: chartdate
  orders:
    path: ../../shared/data/ehr/mimic_iv_demo/hosp/prescriptions.csv.gz
    name: order
    variable: [drug, route]
    time: starttime
    value: dose_val_rx
variables:
  admission: {codes: admission} # not the MEDS file's copies
  heart_rate: {codes: LAB//220045}
  respiratory_rate: {codes: LAB//220210}
  systolic_pressure: {codes: [LAB//220179, LAB//220050]}
  diastolic_pressure: {codes: [LAB//220180, LAB//220051]}
  temperature: {codes: [LAB//223761, LAB//223762]}
  white_cells: {codes: result//51301}
  haemoglobin: {codes: result//51222}
  platelets: {codes: result//51265}
  creatinine: {codes: result//50912}
  sodium: {codes: result//50983}
  lactate: {codes: result//50813}
