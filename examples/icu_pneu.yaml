# Death in intensive care within 14 days, with discharge competing, renewed each day.
# A sample of the SIR-3 study (Beyersmann et al., Infection Control and Hospital Epidemiology
# 2006;27:493-499), from the R package kmi.
records:
  intervals: {path: ../../shared/data/competing_risks/icu_pneu.csv, patient: id, time: start, wide: [age, sex, pneu]}
  ends: {path: ../../shared/data/competing_risks/icu_pneu.csv, patient: id, time: stop, name: end, variable: [status, event]}
clock: {unit: days}
windows: {rows: landmarks, step: 1d, horizon: 14d, causes: [death, discharge]}
variables:
  death: {codes: end//1//2}
  discharge: {codes: end//1//3}
  sex: {}
  pneu: {lookback: stay}
landmarks: {thresholds: [0.05, 0.1, 0.2]}
