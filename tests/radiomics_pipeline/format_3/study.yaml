format: 1
simulated: true
recipe: default
cohort: cases.csv
clinical: null
sheet: null
image_folder: null
image_pattern: null
mask_pattern: null
columns: {}
spacing_unit: mm
exclude_where: {}
outcome: Thrombosis
event: '1'
patient: null
pool: null
predictors:
- Age
- BMI
- D_dimer
- Vein
- Weight
ignore: []
categories: []
test:
  share: 0.0
  where: {}
  since: {}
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
  imputer: forest
  imputer_trees: 3
  candidates:
    svm:
      cost:
      - 0.3
      - 1.0
      - 3.0
      gamma:
      - 1.0
  estimator: null
  criterion: log_loss
  genetic: false
  population: 16
  generations: 27
validation:
  leave_one_centre_out: false
  folds: 2
  repeats: 1
risk:
  prevalence: null
  cutoff: null
  group_cutoffs: null
analyses:
  alternatives: true
  comparators: false
  learning_curve: false
  robustness: true
  correlation: false
seed: 0
