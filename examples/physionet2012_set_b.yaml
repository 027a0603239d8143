# The test set of physionet2012.yaml, which says what the records mean.
records:
  measurements: {path: ../../shared/data/ehr/physionet2012/set_b.parquet, patient: record}
  outcomes:
    path: ../../shared/data/ehr/physionet2012/outcomes_b.csv
    patient: RecordID
    wide: In-hospital_death
