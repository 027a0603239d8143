# The DVT study's recipe on a public table: death after myocardial infarction.
# Golovenkin S. E. et al. (2020), UCI Machine Learning Repository, data set 579; CC BY 4.0.
#
# Point `cohort` at your copy, then: radpipe train examples/mi_dvt.yaml -o run
cohort: ../../shared/data/tabular/mi_complications.csv
outcome: LET_IS
event: not 0  # 1 to 7 are causes of death
recipe: dvt
ignore: [
  # The other outcomes.
  FIBR_PREDS, PREDS_TAH, JELUD_TAH, FIBR_JELUD, A_V_BLOK, OTEK_LANC, RAZRIV, DRESSLER, ZSN, REC_IM, P_IM_STEN,
  # Days 1 to 3.
  R_AB_1_n, R_AB_2_n, R_AB_3_n, NA_R_1_n, NA_R_2_n, NA_R_3_n, NOT_NA_1_n, NOT_NA_2_n, NOT_NA_3_n]
