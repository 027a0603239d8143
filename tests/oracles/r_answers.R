# Writes r_answers.json: simulated inputs, and what limma, glmnet, pROC and glm make of them.
# Run from this folder with: Rscript r_answers.R
suppressMessages({library(limma); library(glmnet); library(pROC); library(jsonlite)})
set.seed(1)

simulate <- function(rows, columns, spread) {
  shared <- rnorm(rows)
  x <- sapply(seq_len(columns), function(j) (rnorm(rows) + shared * (j %% 3)) * exp(rnorm(1, 0, spread)))
  y <- rbinom(rows, 1, plogis(scale(x[, 1:3]) %*% c(1.2, -1, 0.8) - 0.4))
  list(x = round(x, 3), y = y)
}

t_test <- function(x, y) {
  fit <- eBayes(lmFit(t(x), cbind(1, y)))
  list(t = fit$t[, 2], p = fit$p.value[, 2])
}

answers <- function(data) {
  folds <- sample(rep_len(1:10, length(data$y)))
  cv <- cv.glmnet(data$x, data$y, family = "binomial", foldid = folds, thresh = 1e-13,
                  lambda = glmnet(data$x, data$y, family = "binomial")$lambda)
  lasso <- function(s) list(penalty = cv[[s]], score = predict(cv, data$x, s = s)[, 1],
                            kept = I(which(coef(cv, s = s)[-1] != 0) - 1))
  risk <- round(plogis(scale(data$x[, 1])[, 1]), 2)
  c(data, list(
    t_raw = t_test(data$x, data$y), t_scaled = t_test(scale(data$x), data$y),
    folds = folds, penalties = cv$lambda, deviance = cv$cvm, deviance_error = cv$cvsd,
    min = lasso("lambda.min"), `1se` = lasso("lambda.1se"),
    risk = risk, auc = as.numeric(ci.auc(data$y, risk, direction = "<", quiet = TRUE)),
    line = unname(coef(glm(data$y ~ qlogis(risk), family = binomial)))
  ))
}

write_json(list(tall = answers(simulate(150, 15, 1)), wide = answers(simulate(60, 80, 0.3))),
           "r_answers.json", digits = 12, auto_unbox = TRUE)
