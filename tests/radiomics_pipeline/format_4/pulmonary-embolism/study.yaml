records:
  records:
    path: records.csv
clock:
  unit: null
  zone: null
  format: null
variables:
  systolic_pressure:
    kind: number
    unit: mmHg
    range:
    - 30.0
    - 300.0
    fixed: false
  diastolic_pressure:
    kind: number
    unit: mmHg
    range:
    - 10.0
    - 250.0
    fixed: false
  heart_rate:
    kind: number
    range:
    - 10.0
    - 320.0
    fixed: false
  respiratory_rate:
    kind: number
    range:
    - 1.0
    - 100.0
    fixed: false
  temperature:
    kind: number
    unit: °C
    range:
    - 24.0
    - 45.0
    fixed: false
  white_cells:
    kind: number
    fixed: false
  haemoglobin:
    kind: number
  platelets:
    kind: number
    fixed: false
  creatinine:
    kind: number
    fixed: false
  urea:
    kind: number
  sodium:
    kind: number
  potassium:
    kind: number
  glucose:
    kind: number
  lactate:
    kind: number
  bilirubin:
    kind: number
  inr:
    kind: number
  d_dimer:
    kind: number
  previous_vte:
    codes:
    - previous_vte
    - diagnosis//I26*
    - diagnosis//I80*
    - diagnosis//I82*
    - diagnosis//Z8671*
    - diagnosis//4151*
    - diagnosis//451*
    - diagnosis//453*
    - diagnosis//V1251*
    - diagnosis//V1255*
    kind: flag
    lookback: ever
    fixed: false
  cancer:
    codes:
    - cancer
    - diagnosis//C*
    - diagnosis//Z85*
    - diagnosis//14*
    - diagnosis//15*
    - diagnosis//16*
    - diagnosis//17*
    - diagnosis//18*
    - diagnosis//19*
    - diagnosis//20*
    - diagnosis//V10*
    kind: flag
    lookback: ever
    fixed: false
  heart_failure:
    codes:
    - heart_failure
    - diagnosis//I50*
    - diagnosis//428*
    kind: flag
    lookback: ever
    fixed: false
  copd:
    codes:
    - copd
    - diagnosis//J43*
    - diagnosis//J44*
    - diagnosis//491*
    - diagnosis//492*
    - diagnosis//496*
    kind: flag
    lookback: ever
  diabetes:
    codes:
    - diabetes
    - diagnosis//E10*
    - diagnosis//E11*
    - diagnosis//E13*
    - diagnosis//250*
    kind: flag
    lookback: ever
  renal_disease:
    codes:
    - renal_disease
    - diagnosis//N18*
    - diagnosis//585*
    kind: flag
    lookback: ever
  liver_disease:
    codes:
    - liver_disease
    - diagnosis//K70*
    - diagnosis//K72*
    - diagnosis//K74*
    - diagnosis//571*
    kind: flag
    lookback: ever
  pneumonia:
    codes:
    - pneumonia
    - diagnosis//J13*
    - diagnosis//J14*
    - diagnosis//J15*
    - diagnosis//J18*
    - diagnosis//481*
    - diagnosis//482*
    - diagnosis//486*
    kind: flag
    lookback: ever
  infarction:
    codes:
    - infarction
    - diagnosis//I21*
    - diagnosis//I252*
    - diagnosis//410*
    - diagnosis//412*
    kind: flag
    lookback: ever
  recent_fracture:
    codes:
    - fracture
    - diagnosis//S12*
    - diagnosis//S22*
    - diagnosis//S32*
    - diagnosis//S42*
    - diagnosis//S52*
    - diagnosis//S72*
    - diagnosis//S82*
    - diagnosis//80*
    - diagnosis//81*
    - diagnosis//82*
    kind: flag
    lookback: 90d
    fixed: false
  recent_surgery:
    codes:
    - surgery
    kind: flag
    lookback: 30d
  prior_anticoagulant:
    codes:
    - anticoagulant
    - //heparin*
    - //warfarin*
    - //argatroban*
    - //bivalirudin*
    - //enoxaparin*
    - //dalteparin*
    - //tinzaparin*
    - //fondaparinux*
    - //apixaban*
    - //rivaroxaban*
    - //edoxaban*
    - //dabigatran*
    unless:
    - //*flush*
    - //*lock*
    - //*dwell*
    - //*dialys*
    - //*priming*
    - //*clearance*
    - //*IABP*
    - //stop
    - //not given
    kind: flag
    lookback: stay
    fixed: false
  embolism_code:
    codes:
    - embolism_code
    - I26*
    - diagnosis//I26*
    - diagnosis//4151*
    kind: flag
    fixed: false
    predictor: false
  embolism_treatment:
    codes:
    - embolism_treatment
    - ivc_filter
    - procedure//387
    - procedure//06H03DZ
    - procedure//37191
    - //heparin*//IV*
    - //heparin*//intravenous*
    - //heparin IV*
    - //heparin* IV
    - //IV heparin*
    - //heparin*intravenous*
    - //heparin*infusion*
    - //heparin*drip*
    - //warfarin*
    - //argatroban*
    - //bivalirudin*
    - //tenecteplase*
    - //reteplase*
    - //streptokinase*
    - //urokinase*
    doses:
      //enoxaparin*: 60.0
      //dalteparin*: 7500.0
      //tinzaparin*: 7000.0
      //fondaparinux*: 5.0
      //apixaban*: 5.0
      //rivaroxaban*: 15.0
      //edoxaban*: 30.0
      //dabigatran*: 150.0
      //alteplase*: 10.0
    unless:
    - //*flush*
    - //*lock*
    - //*dwell*
    - //*dialys*
    - //*priming*
    - //*clearance*
    - //*IABP*
    - //stop
    - //not given
    kind: flag
    fixed: false
    predictor: false
  admission:
    codes:
    - admission
    - hospital_admission
    kind: flag
    fixed: false
    predictor: false
  discharge:
    codes:
    - discharge
    - hospital_discharge
    kind: flag
    fixed: false
    predictor: false
  death:
    codes:
    - death
    - meds_death
    kind: flag
    predictor: false
  age:
    codes:
    - age
    - birth
    - meds_birth
    kind: age
    range:
    - 0.0
    - 120.0
    fixed: false
  embolism:
    kind: null
    predictor: false
other_codes: false
windows:
  rows: once
  start: first_measurement
  after: 3h
  hourly: true
  step: 24h
  horizon: 7d
  episodes: null
  gap: 48h
  causes:
  - death
  - discharge
eligibility:
  least_age: 40.0
  all_of:
  - systolic_pressure
  - diastolic_pressure
  - heart_rate
  - respiratory_rate
  - temperature
  any_of:
  - white_cells
  - haemoglobin
  - platelets
  - creatinine
  - urea
  - sodium
  - potassium
  - glucose
  - lactate
  - bilirubin
  - inr
  - d_dimer
infection:
  after_admission: 48h
  no_growth:
  - '*no growth*'
  - ng
  - ngtd
  - neg
  - negative*
  - '*culture negative*'
  - '*sterile*'
  - no organism*
  - no bacteri*
  - no pathogen*
  - '*not detected*'
  - '*not isolated*'
  - none*
  - 'no'
  - 'false'
  - '0'
  - '*contamina*'
  - '*skin flora*'
  - '*normal flora*'
  - '*cancel*'
  - '*reject*'
  - '*insufficient*'
  - not done
  - '*pending*'
  - in progress
  commensals:
  - '*staph*coag*neg*'
  - '*coag*neg*staph*'
  - '*staph*coag -'
  - cons
  - '*epidermidis*'
  - '*staph*hominis*'
  - '*staph*haemolyticus*'
  - '*staph*capitis*'
  - '*staph*warneri*'
  - '*micrococcus*'
  - '*corynebacterium*'
  - '*diphtheroid*'
  - '*cutibacterium*'
  - '*propionibacterium*'
  - bacillus*
  commensals_within: 3d
  repeat_within: 14d
  secondary_before: 14d
  secondary_after: 3d
  intestinal:
  - '*coli'
  - '*klebsiella*'
  - '*enterobacter*'
  - '*citrobacter*'
  - '*proteus*'
  - '*serratia*'
  - '*enterococcus*'
  - '*candida*'
  - '*bacteroides*'
  - '*clostridi*'
  - '*fusobacterium*'
  - '*prevotella*'
  - '*veillonella*'
  - '*viridans*'
  - '*strep*mitis*'
  - '*strep*oralis*'
  neutropenia_below: 0.5
  neutropenia_within: 3d
format: 1
simulated: true
recipe: pulmonary-embolism
cohort: null
clinical: null
sheet: null
image_folder: null
image_pattern: null
mask_pattern: null
columns: {}
spacing_unit: mm
exclude_where: {}
outcome: embolism
event: '1'
patient: patient
pool: null
predictors:
- systolic_pressure_hour_1
- systolic_pressure_hour_2
- systolic_pressure_hour_3
- systolic_pressure_change_1_to_2
- systolic_pressure_change_2_to_3
- diastolic_pressure_hour_1
- diastolic_pressure_hour_2
- diastolic_pressure_hour_3
- diastolic_pressure_change_1_to_2
- diastolic_pressure_change_2_to_3
- heart_rate_hour_1
- heart_rate_hour_2
- heart_rate_hour_3
- heart_rate_change_1_to_2
- heart_rate_change_2_to_3
- respiratory_rate_hour_1
- respiratory_rate_hour_2
- respiratory_rate_hour_3
- respiratory_rate_change_1_to_2
- respiratory_rate_change_2_to_3
- temperature_hour_1
- temperature_hour_2
- temperature_hour_3
- temperature_change_1_to_2
- temperature_change_2_to_3
- white_cells_hour_1
- white_cells_hour_2
- white_cells_hour_3
- white_cells_change_1_to_2
- white_cells_change_2_to_3
- platelets_hour_1
- platelets_hour_2
- platelets_hour_3
- platelets_change_1_to_2
- platelets_change_2_to_3
- creatinine_hour_1
- creatinine_hour_2
- creatinine_hour_3
- creatinine_change_1_to_2
- creatinine_change_2_to_3
- previous_vte
- cancer
- heart_failure
- recent_fracture
- prior_anticoagulant
- age
ignore: []
categories: []
test:
  share: 0.2
  where: {}
  since: {}
  latest: 0.0
  cohort: null
reader: null
reader_levels: []
second_reading: {}
scanner: null
centre: null
subgroups: null
radiomics: []
harmonise: null
resample: true
engine: native
extraction:
  imageType:
    Original: {}
    Wavelet: {}
    SquareRoot: {}
    Logarithm: {}
    Gradient: {}
    Square: {}
    Exponential: {}
  featureClass:
    firstorder: null
    glcm: null
    gldm: null
    glrlm: null
    glszm: null
    ngtdm: null
    shape: null
    shape2D: null
    sonographic: null
  setting:
    binWidth: 25.0
    binCount: null
    preCrop: true
    padDistance: 5
    equalise: false
    pixelSize: null
selection:
  score: false
  t_test_alpha: 0.05
  icc_threshold: 0.75
  mrmr_features: 100
  mrmr_criterion: MID
  mrmr_engine: native
  lasso_folds: 10
  lasso_rule: min
  cross_fitting_folds: 5
  boruta: false
  boruta_percentile: null
  selector: null
stability:
  copies: true
  threshold: 0.9
  train_on_copies: true
learner:
  depths:
  - 1
  - 2
  - 3
  rounds:
  - 12
  - 25
  - 50
  - 100
  - 200
  learning_rate: 0.15
  linear_share: 0.5
  tuning_folds: 5
  for_tables: true
  smote: false
  enn: false
  imputer: typical
  imputer_trees: 50
  candidates:
    xgboost_with_gaps:
      rounds:
      - 100
      learning_rate:
      - 0.08
      depth:
      - 4
      subsample:
      - 1.0
      child_weight:
      - 1.0
      column_share:
      - 0.6
      least_gain:
      - 0.2
      l2:
      - 3.0
      event_weight:
      - 12.8
    perceptron:
      units:
      - 100
    logistic:
      cost:
      - 0.01
      - 0.1
      - 1.0
      - 10.0
      penalty:
      - l2
  estimator: null
  criterion: auc
  genetic: false
  population: 16
  generations: 27
landmarks:
  limited: null
  limited_count: 58
  interactions: []
  penalty: null
  thresholds:
  - 0.005
  - 0.01
  - 0.02
  - 0.03
  - 0.04
  - 0.05
  - 0.15
  - 0.2
  - 0.25
  ward: ward
  device: cpu
  budget: usual
validation:
  leave_one_centre_out: false
  folds: 2
  repeats: 1
risk:
  prevalence: null
  cutoff: null
  sensitivity: 0.81
  group_cutoffs: null
analyses:
  alternatives: true
  comparators: true
  learning_curve: false
  robustness: true
  correlation: false
  added:
  - prior_anticoagulant
seed: 0
