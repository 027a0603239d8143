# Writes r_landmarks.json: what survival, riskRegression and cmprsk make of pbcseq and icu_pneu.
# It builds the landmarks itself, and stores none of the data.
# Run from this folder with: Rscript r_landmarks.R FOLDER_OF_THE_CSV_FILES
suppressMessages({library(survival); library(riskRegression); library(cmprsk); library(prodlim); library(jsonlite)})
folder <- commandArgs(TRUE)[1]

stacked <- function(visits, step, horizon) {
  rows <- do.call(rbind, lapply(split(visits, visits$id), function(own) {
    s <- step * (seq_len(ceiling(own$end[1] / step)) - 1)
    cbind(own[findInterval(s, own$day), ], s = s)
  }))
  rows$exit <- pmin(rows$end, rows$s + horizon)
  rows$within <- ifelse(rows$end <= rows$s + horizon, rows$cause, 0)
  rows[order(as.character(rows$id), rows$s, method = "radix"), ]
}

answers <- function(rows, terms, interacting, horizon, landmark) {
  all_terms <- c(terms, "s", "I(s^2)", sprintf("I(%s * s)", interacting))
  fits <- lapply(1:2, function(k) {
    form <- reformulate(all_terms, sprintf("Surv(s, exit, within == %d)", k))
    coxph(form, rows, ties = "breslow", cluster = id, model = TRUE, control = coxph.control(eps = 1e-11, toler.chol = 1e-13))
  })
  hazards <- lapply(fits, basehaz, centered = FALSE)
  at <- sort(unique(rows$exit[rows$within == 1]))
  # One landmark, with the clock reset.
  one <- rows[rows$s == landmark, ]
  one$time <- one$exit - landmark
  alone <- CSC(reformulate(terms, "Hist(time, within)"), one, ties = "breslow", eps = 1e-11, toler.chol = 1e-13)
  risks <- predict(alone, one, times = horizon, cause = 1, product.limit = FALSE, se = FALSE)$absRisk
  # The stacked model's risks, by the formula, on R's own hazards.
  steps <- sapply(hazards, function(it) diff(c(0, it$hazard)))
  times <- hazards[[1]]$time
  ratios <- sapply(fits, function(it) exp(model.matrix(it) %*% coef(it)))
  some <- round(seq(1, nrow(rows), length.out = 60))
  supermodel <- sapply(some, function(i) {
    window <- steps[times > rows$s[i] & times <= rows$s[i] + horizon, , drop = FALSE]
    total <- window %*% ratios[i, ]
    sum(window[, 1] * ratios[i, 1] * exp(total - cumsum(total)))
  })
  list(
    rows = nrow(rows),
    coefficients = lapply(fits, function(it) unname(coef(it))),
    robust_errors = lapply(fits, function(it) unname(sqrt(diag(it$var)))),
    baselines = lapply(hazards, function(it) it$hazard[match(at, it$time)]),
    risks_at_one_landmark = as.vector(risks),
    some = some - 1, supermodel = supermodel,
    incidence = timepoints(cuminc(one$time, one$within), horizon)$est[1]
  )
}

pbc <- read.csv(file.path(folder, "pbcseq.csv"))
pbc <- transform(pbc, end = futime, cause = c(0, 2, 1)[status + 1], male = as.numeric(sex == "m"))
icu <- read.csv(file.path(folder, "icu_pneu.csv"))
last <- icu[order(icu$stop), ]
last <- last[!duplicated(last$id, fromLast = TRUE), ]
last <- last[match(icu$id, last$id), ]
icu <- transform(icu, day = start, end = last$stop, cause = last$status * (last$event - 1), male = as.numeric(sex == "M"))
icu <- icu[order(icu$id, icu$day), ]

write_json(list(
  pbcseq = answers(stacked(pbc, 365, 1095), c("age", "log(bili)", "albumin", "male"), "albumin", 1095, 1460),
  icu_pneu = answers(stacked(icu, 1, 14), c("age", "pneu", "male"), "pneu", 14, 7)
), "r_landmarks.json", digits = 10, auto_unbox = TRUE)
