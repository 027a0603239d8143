format: 1
simulated: true
recipe: default
cohort: ../cohort.csv
clinical: null
sheet: null
image_folder: null
image_pattern: null
mask_pattern: null
columns: {}
spacing_unit: mm
exclude_where: {}
outcome: outcome
event: 'yes'
patient: null
pool: null
predictors:
- Age
- Margin
- Side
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
radiomics: null
harmonise: scanner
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
    shape2D: null
    sonographic: null
  setting:
    binWidth: 25.0
    binCount: null
    voxelArrayShift: 0.0
    gldm_a: 0
    wavelet: coif1
    level: 1
    start_level: 0
    gradientUseSpacing: true
    label: null
    label_channel: null
    minimumROIDimensions: 2
    minimumROISize: null
    preCrop: true
    padDistance: 5
    equalise: false
    pixelSize: 0.1
    regions: []
    contactLabel: null
    force2D: false
selection:
  t_test_alpha: 0.05
  icc_threshold: 0.75
  mrmr_features: 20
  mrmr_criterion: MID
  mrmr_engine: native
  lasso_folds: 3
  lasso_rule: min
  cross_fitting_folds: 3
  boruta: true
  boruta_percentile: null
stability:
  copies: false
  threshold: 0.9
  train_on_copies: true
learner:
  depths:
  - 2
  rounds:
  - 20
  - 40
  learning_rate: 0.2
  linear_share: 0.5
  tuning_folds: 3
  smote: false
validation:
  leave_one_centre_out: false
  folds: 3
  repeats: 1
risk:
  prevalence: null
  cutoff: null
  group_cutoffs: null
analyses:
  alternatives: false
  comparators: false
  learning_curve: false
  robustness: false
seed: 0
