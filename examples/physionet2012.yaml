# Death in hospital, from the first 48 hours of intensive care. Developed on set A, tested on set B.
# PhysioNet/CinC Challenge 2012 (Silva et al., Computing in Cardiology 2012;39:245-248), ODC-By 1.0.
# With --recipe pulmonary-embolism, it takes that paper's three-hour features and learners.
records:
  measurements: {path: ../../shared/data/ehr/physionet2012/set_a.parquet, patient: record}
  outcomes:
    path: ../../shared/data/ehr/physionet2012/outcomes_a.csv
    patient: RecordID
    wide: In-hospital_death # its other columns were not known at the time
outcome: In-hospital_death
test: {cohort: physionet2012_set_b.yaml}
clock: {unit: minutes}
windows: {after: 48h}
eligibility: {least_age: null, all_of: [], any_of: []} # every stay, also under a recipe
other_codes: true
variables:
  Gender: {kind: category, missing: -1}
  ICUType: {kind: category}
  Height: {missing: -1, range: [100, 230], lookback: stay}
  Weight: {missing: -1, range: [20, 300]}
  heart_rate: {codes: HR, range: [10, 320]}
  respiratory_rate: {codes: RespRate, range: [1, 100]}
  temperature: {codes: Temp, range: [24, 45]}
  systolic_pressure: {codes: [SysABP, NISysABP], range: [30, 300]}
  diastolic_pressure: {codes: [DiasABP, NIDiasABP], range: [10, 250]}
  mean_pressure: {codes: [MAP, NIMAP], range: [15, 250]}
  white_cells: {codes: WBC}
  urea: {codes: BUN}
  sodium: {codes: Na}
  potassium: {codes: K, range: [1, 12]}
  pH: {range: [6.5, 8]}
  PaCO2: {range: [5, 200]}
  PaO2: {range: [10, 700]}
  Urine: {summaries: [sum, mean, count, recent, trend]}
  MechVent: {kind: flag, summaries: [count, since]}
