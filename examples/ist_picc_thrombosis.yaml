# The PICC study's recipe on a public table: pulmonary embolism in the International Stroke Trial.
# Sandercock P., Niewada M., Czlonkowska A. (2011), doi:10.7488/ds/104; ODC-By 1.0.
#
# Point `cohort` at your copy, then: radpipe train examples/ist_picc_thrombosis.yaml -o run
cohort: ../../shared/data/tabular/ist.csv
outcome: PE14
recipe: picc-thrombosis
# What was known at randomisation. Every later column is follow-up.
predictors: [RDELAY, RCONSC, SEX, AGE, RSLEEP, RATRIAL, RCT, RVISINF, RHEP24, RASP3, RSBP,
  RDEF1, RDEF2, RDEF3, RDEF4, RDEF5, RDEF6, RDEF7, RDEF8, STYPE, RXASP, RXHEP, COUNTRY]
