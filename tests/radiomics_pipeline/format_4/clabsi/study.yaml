records:
  records:
    path: records.csv
clock:
  unit: null
  zone: null
  format: null
variables:
  catheter:
    codes:
    - catheter
    kind: flag
    summaries:
    - since
    lookback: stay
    fixed: false
  death:
    codes:
    - death
    - meds_death
    - palliative_care
    kind: flag
    fixed: false
    predictor: false
  blood_culture:
    codes:
    - blood_culture
    - culture//blood*
    kind: category
    fixed: false
    predictor: false
  other_culture:
    codes:
    - other_culture
    - culture
    unless:
    - blood_culture
    - culture//blood*
    - //*screen*
    - //*catheter*
    - //stool*
    kind: category
    fixed: false
    predictor: false
  graft_versus_host:
    codes:
    - graft_versus_host
    - diagnosis//D8981*
    - diagnosis//2795*
    kind: flag
    lookback: ever
  temperature:
    kind: number
    unit: °C
    range:
    - 24.0
    - 45.0
    summaries:
    - max
    fixed: false
  neutrophils:
    kind: number
    unit: 10^9/L
    range:
    - 0.0
    - 500.0
    log: true
  crp:
    kind: number
    log: true
    fixed: false
  white_cells:
    kind: number
    log: true
    fixed: false
  d_dimer:
    kind: number
    log: true
    fixed: false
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
  clabsi:
    kind: flag
    predictor: false
  glasgow_coma_score:
    kind: number
    fixed: false
  heart_rate:
    kind: number
    fixed: false
  parenteral_nutrition:
    kind: flag
    fixed: false
  red_cells:
    kind: number
    fixed: false
  ward:
    kind: category
    fixed: false
other_codes: false
windows:
  rows: landmarks
  start: admission
  after: 24h
  hourly: false
  step: 24h
  horizon: 7d
  episodes: catheter
  gap: 48h
  causes:
  - clabsi
  - death
  - discharge
eligibility:
  least_age: null
  all_of: []
  any_of: []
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
recipe: clabsi
cohort: null
clinical: null
sheet: null
image_folder: null
image_pattern: null
mask_pattern: null
columns: {}
spacing_unit: mm
exclude_where: {}
outcome: null
event: null
patient: null
pool: null
predictors:
- temperature_max
- crp
- ward
ignore: []
categories: []
test:
  share: 0.0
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
radiomics: null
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
  score: true
  t_test_alpha: 0.05
  icc_threshold: 0.75
  mrmr_features: 100
  mrmr_criterion: MID
  mrmr_engine: native
  lasso_folds: 10
  lasso_rule: min
  cross_fitting_folds: 5
  boruta: true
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
  rounds:
  - 12
  - 25
  - 50
  - 100
  learning_rate: 0.2
  linear_share: 0.5
  tuning_folds: 5
  for_tables: false
  smote: false
  enn: false
  imputer: typical
  imputer_trees: 50
  candidates: {}
  estimator: null
  criterion: log_loss
  genetic: false
  population: 16
  generations: 27
landmarks:
  limited: null
  limited_count: 3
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
  budget: quick
validation:
  leave_one_centre_out: false
  folds: 2
  repeats: 1
risk:
  prevalence: null
  cutoff: null
  sensitivity: null
  group_cutoffs:
  - 0.03
  - 0.15
analyses:
  alternatives: true
  comparators: true
  learning_curve: true
  robustness: true
  correlation: false
  added: []
seed: 0
