# BrEaST: breast ultrasound of 256 patients, from its sheet as published.
# Pawłowska A. et al., Scientific Data 11, 148 (2024), doi:10.1038/s41597-024-02984-z.
# The Cancer Imaging Archive, collection Breast-Lesions-USG; CC BY 4.0.
#
# Point the two paths at your copy, then: radpipe train examples/breast_usg.yaml -o run
cohort: ../../shared/data/breast_usg/clinical.xlsx
image_folder: ../../shared/data/breast_usg/images

columns:
  ID: CaseID
  Image: Image_filename
  Mask: Mask_tumor_filename
  spacing: Pixel_size
spacing_unit: cm

# Four patients have no lesion, and so no mask.
exclude_where: {Classification: normal}

outcome: Classification
event: malignant

# Not Diagnosis, Verification or Interpretation, which give the outcome away.
# Nor BIRADS, which is the radiologist's verdict.
predictors: [Age, Shape, Margin, Echogenicity, Posterior_features, Halo, Calcifications, Skin_thickening]
