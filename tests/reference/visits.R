# Writes visits.json, from visits.csv: a simulated trial with dropout and missed visits. Run it by hand in this folder.
suppressMessages({library(mmrm); library(nlme); library(emmeans); library(sandwich)})
if (!file.exists("visits.csv")) {
  set.seed(24)
  n <- 40
  sd <- c(2, 3, 3.5, 5)
  errors <- matrix(rnorm(n * 4), n) %*% chol(outer(sd, sd) * (0.3 + 0.7 * 0.6^abs(outer(1:4, 1:4, "-"))))
  d <- data.frame(id = rep(1:n, 4), week = rep(c(2, 4, 8, 12), each = n), arm = c("control", "drug"),
                  sex = rep(c("female", "female", "male", "male"), length.out = n), before = round(rnorm(n, 20, 3), 1))
  d$score <- round(5 + 0.6 * d$before - 0.3 * d$week * (d$arm == "drug") + c(errors), 2)
  left <- matrix(runif(n * 4) < plogis(-2.2 + 0.3 * cbind(-100, errors[, 1:3])), n)
  d$score[c(t(apply(left, 1, cumsum))) > 0 | runif(n * 4) < 0.05] <- NA
  write.csv(d[order(d$id), ], "visits.csv", row.names = FALSE, na = "", quote = FALSE)
}
d <- na.omit(read.csv("visits.csv", stringsAsFactors = TRUE))
d <- transform(d, visit = factor(week), id = factor(id))
exact <- mmrm_control(optimizer = "nlminb", optimizer_control = list(rel.tol = 1e-14, x.tol = 1e-12, sing.tol = 1e-20))
fit <- mmrm(score ~ before + arm * visit + us(visit | id), d, control = exact)
means <- emmeans(fit, ~ arm | visit)
gaps <- as.data.frame(pairs(means, reverse = TRUE))
overall <- as.data.frame(pairs(emmeans(fit, ~arm), reverse = TRUE))
adjusted <- mmrm_control(method = "Kenward-Roger", vcov = "Kenward-Roger-Linear", optimizer = "nlminb",
                         optimizer_control = list(rel.tol = 1e-14, x.tol = 1e-12, sing.tol = 1e-20))
crossed <- df_md(mmrm(score ~ before + arm * visit + us(visit | id), d, control = adjusted), diag(9)[7:9, ])
generalised <- function(formula, rows) {
  gls(formula, rows, corSymm(form = ~ as.integer(visit) | id), varIdent(form = ~ 1 | visit),
      control = glsControl(tolerance = 1e-10, msTol = 1e-12, msMaxIter = 500, apVar = FALSE))
}
by_gls <- generalised(score ~ before + arm * visit, d)
apart <- subset(d, !(week == 2 & as.integer(id) <= 20 | week == 12 & as.integer(id) > 20))
never <- generalised(score ~ arm + visit, apart)
by_sex <- mmrm(score ~ before + arm * visit * sex + us(visit | id), d, control = exact)
last <- pairs(emmeans(by_sex, ~ arm | sex, at = list(visit = "12")), reverse = TRUE)
jsonlite::write_json(list(
  coefficients = unname(summary(fit)$coefficients[, c(1:3, 5)]),
  log_likelihood = as.numeric(logLik(fit)),
  covariance = unname(VarCorr(fit)),
  means = unname(as.matrix(as.data.frame(means)[, c("emmean", "lower.CL", "upper.CL")])),
  differences = unname(as.matrix(rbind(gaps[, c("estimate", "SE", "df", "p.value")], overall[, c("estimate", "SE", "df", "p.value")]))),
  test = unlist(crossed[c("f_stat", "denom_df", "p_val")], use.names = FALSE),
  gls = unname(summary(by_gls)$tTable[, 1:2]),
  never_together = unname(summary(never)$tTable[, 1:2]),
  subgroups = unname(as.matrix(as.data.frame(last)[, c("estimate", "SE")])),
  subgroups_p = as.data.frame(pairs(last, by = NULL))$p.value
), "visits.json", digits = 10, auto_unbox = TRUE)
