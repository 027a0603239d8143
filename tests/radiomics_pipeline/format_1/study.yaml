format: 1
simulated: true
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
    force2D: false
selection:
  t_test_alpha: 0.05
  mrmr_features: 20
  mrmr_criterion: MID
  mrmr_engine: native
  lasso_folds: 3
  lasso_rule: min
  cross_fitting_folds: 3
  boruta: true
learner:
  depths:
  - 2
  rounds:
  - 20
  - 40
  learning_rate: 0.1
  tuning_folds: 3
  smote: false
validation:
  folds: 3
  repeats: 1
seed: 0
