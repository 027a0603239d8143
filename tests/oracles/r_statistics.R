# Writes r_statistics.json and r_combat.json: simulated inputs, and what pROC, psych, sva and R make of them.
# Run from this folder with: Rscript r_statistics.R
suppressMessages({library(pROC); library(psych); library(jsonlite)})
set.seed(2)

y <- rbinom(200, 1, 0.35)
shared <- rnorm(200)
ours <- round(plogis(1.3 * (1.4 * y + shared + rnorm(200, 0, 0.5)) - 1.2), 3)
theirs <- round(plogis(y + shared + rnorm(200, 0, 0.5) - 1), 3)
reader <- findInterval(1.2 * y + rnorm(200), c(0, 1, 2))
curve <- roc(y, ours, direction = "<", quiet = TRUE)
paired <- roc.test(curve, roc(y, theirs, direction = "<", quiet = TRUE), method = "delong")
specificities <- sapply(1:3, function(level) mean(reader[y == 0] < level))

first <- round(matrix(rnorm(40 * 4, 10, 2), 40), 3)
second <- round(first + t(t(matrix(rnorm(160), 40)) * c(0.2, 1, 2, 0.3) + c(0, 0, 1, 2.5)), 3)
iccs <- sapply(1:4, function(j) {
  unlist(ICC(cbind(first[, j], second[, j]), lmer = FALSE)$results["Single_random_raters", c(2, 7, 8)])
})
one <- sample(c("a", "b", "c"), 120, TRUE)
other <- ifelse(runif(120) < 0.7, one, sample(c("a", "b", "c"), 120, TRUE))

table <- data.frame(
  normal = round(rnorm(200, 50 + 3 * y, 8 + 2 * y), 2), skewed = round(rexp(200, 1 / (1 + y / 2)), 1),
  common = sample(c("a", "b", "c"), 200, TRUE), rare = ifelse(runif(200) < 0.005 + 0.05 * y, "yes", "no"),
  sparse = sample(c("a", "b", "c"), 200, TRUE, c(0.6, 0.37, 0.03)))

write_json(list(
  y = y, ours = ours, theirs = theirs, reader = reader,
  gain = list(value = unname(-diff(paired$estimate)), limits = as.numeric(paired$conf.int), z = unname(paired$statistic)),
  sensitivity = coords(curve, specificities, "specificity", ret = "sensitivity")$sensitivity,
  intercept = unname(coef(glm(y ~ 1, offset = qlogis(ours), family = binomial))),
  holm = p.adjust(c(0.01, 0.04, 0.03, 0.5, 0.002), "holm"),
  first = first, second = second, icc = t(iccs),
  one = one, other = other, kappa = unname(cohen.kappa(cbind(one, other))$confid[1, ]),
  table = as.list(table),
  p = list(normal = t.test(table$normal ~ y)$p.value, skewed = wilcox.test(table$skewed ~ y)$p.value,
           common = chisq.test(table$common, y, correct = FALSE)$p.value,
           rare = fisher.test(table$rare, y)$p.value, sparse = fisher.test(table$sparse, y)$p.value)
), "r_statistics.json", digits = 12, auto_unbox = TRUE)

batch <- rep(c("a", "b", "c"), c(12, 20, 7))
x <- round(sapply(1:15, function(j) rnorm(39, 5 * j + rnorm(3)[factor(batch)], exp(rnorm(3, 0, 0.4))[factor(batch)])), 3)
write_json(list(x = x, batch = batch, harmonised = t(suppressMessages(sva::ComBat(t(x), batch)))),
           "r_combat.json", digits = 12)
