# Death within three years, with transplant competing, renewed each year. Follow-up is censored.
# Mayo Clinic's primary biliary cholangitis data (Murtaugh et al., Hepatology 1994;20:126-134),
# from the R package survival.
records:
  visits:
    path: ../../shared/data/competing_risks/pbcseq.csv
    patient: id
    time: day
    wide: [age, sex, ascites, edema, bili, albumin, ast, platelet, protime]
  ends: {path: ../../shared/data/competing_risks/pbcseq.csv, patient: id, time: futime, name: status, variable: status}
clock: {unit: days}
windows: {rows: landmarks, step: 365d, horizon: 1095d, causes: [death, transplant]}
variables:
  death: {codes: status//2}
  transplant: {codes: status//1}
  sex: {}
  ascites: {}
  edema: {}
  bili: {log: true}
  albumin: {}
  ast: {log: true}
  platelet: {}
  protime: {log: true}
landmarks: {thresholds: [0.1, 0.2, 0.3, 0.5]}
