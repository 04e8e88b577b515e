# Writes fine_gray.json from competing.csv. Run it in this folder: Rscript fine_gray.R
library(cmprsk)
d <- read.csv("competing.csv")
d$id <- seq_len(nrow(d))
d$b <- as.numeric(d$arm == "b")
d$cause <- factor(d$status)
# Arm b loses half its rows early, so censoring depends on the arm.
lost <- d$b == 1 & d$id %% 2 == 0
uneven <- transform(d, years = ifelse(lost, years * .6, years), status = ifelse(lost, 0, status))

by_crr <- function(data, ...) {
  fit <- crr(data$years, data$status, cbind(data$x, data$b), gtol = 1e-12, maxiter = 50, ...)
  by_8 <- function(b) {
    curves <- predict(fit, cbind(data$x, b))
    curves[max(which(curves[, 1] <= 8)), -1]
  }
  list(estimate = unname(fit$coef), std_error = sqrt(diag(fit$var)), risks = c(mean(by_8(0)), mean(by_8(1))),
    first_rows = by_8(data$b)[1:3])
}
# Arm b's coefficient changes after 3 and after 7 years.
by_period <- function(data, ...) {
  steps <- function(t) cbind(t <= 3, t > 3 & t <= 7, t > 7)
  fit <- crr(data$years, data$status, data$x, cbind(data$b, data$b, data$b), steps, gtol = 1e-12, maxiter = 50, ...)
  list(estimate = unname(fit$coef[-1]), std_error = sqrt(diag(fit$var))[-1])
}
expanded <- function(data, time, terms = "") {
  data$time <- data[[time]]
  rows <- finegray(as.formula(paste("Surv(time, cause) ~ x + b + site + id", terms)), data, etype = "1")
  if (terms != "") rows$centre <- data$centre[rows$id]
  formula <- as.formula(paste("Surv(fgstart, fgstop, fgstatus) ~ x + b", terms))
  fit <- coxph(formula, rows, weights = fgwt, cluster = site, control = coxph.control(eps = 1e-11))
  list(estimate = unname(coef(fit)), std_error = sqrt(diag(fit$var) * 32 / 31))
}
gray <- function(data, time, group) cuminc(data[[time]], data$status, group)$Tests[1, "pv"]
copied <- d[rep(d$id, d$copies), ]

jsonlite::write_json(list(
  plain = by_crr(d), uneven = by_crr(uneven, cengroup = uneven$b), uneven_pooled = by_crr(uneven),
  periods = list(plain = by_period(d), uneven = by_period(uneven, cengroup = uneven$b)),
  untied = expanded(d, "years"), tied = expanded(d, "whole"), strata = expanded(d, "whole", "+ strata(centre)"),
  frequency = expanded(copied, "whole"),
  gray = list(plain = gray(d, "years", d$arm), tied = gray(d, "whole", d$arm), uneven = gray(uneven, "years", d$arm),
    four = gray(d, "whole", paste(d$arm, d$centre)), frequency = gray(copied, "whole", copied$arm))
), "fine_gray.json", digits = 12, auto_unbox = TRUE, pretty = TRUE)
