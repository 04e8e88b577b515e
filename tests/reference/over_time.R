# Restricted means and hazard ratios by period. Run in this folder: Rscript over_time.R
library(survival)
set.seed(7)
n <- 240
d <- data.frame(x = round(rnorm(n), 2), site = sample(30, n, TRUE), w = round(runif(n, 0.5, 3), 1))
d$a <- rbinom(n, 1, plogis(0.8 * d$x))
event <- (rexp(n) / exp(0.6 * d$x))^ifelse(d$a == 1, 0.55, 1.3) * 3
loss <- runif(n, 1, 9)
d$time <- round(pmin(event, loss), 2) + 0.01
d$died <- as.integer(event < loss)
d$status <- d$died * sample(1:2, n, TRUE, c(2, 1))
d$entry <- round(d$time * runif(n, -2, 0.8), 3)
d$entry[d$entry < 0] <- 0
d$id <- seq_len(n)
tau <- 4

means <- function(fit, rows = TRUE) {
  table <- summary(fit, rmean = tau)$table[rows, ]
  list(estimate = unname(table[, "rmean"]), std_error = unname(table[, "se(rmean)"]))
}
area <- function(time, height) sum(height * diff(pmin(c(time, tau), tau)))
standardised <- function(data) {
  fit <- coxph(Surv(time, died) ~ x + strata(a), data, weights = case, robust = FALSE, model = TRUE)
  sapply(0:1, function(arm) {
    curve <- survfit(fit, data.frame(x = 0, a = arm), se.fit = FALSE)
    risk <- 1 - exp(-outer(curve$cumhaz, exp(coef(fit) * data$x)))
    tau - area(curve$time, risk %*% data$case / sum(data$case))
  })
}
# The infinitesimal jackknife, by differences.
plain <- standardised(transform(d, case = 1))
moves <- sapply(seq_len(n), function(i) (standardised(transform(d, case = 1 + 1e-5 * (id == i))) - plain) / 1e-5)

by_period <- function(formula, ...) {
  rows <- survSplit(formula, d, cut = c(1, 3), episode = "period", start = "entry")
  for (k in 1:3) rows[[paste0("a", k)]] <- rows$a * (rows$period == k)
  fit <- do.call(coxph, list(Surv(entry, time, died) ~ a1 + a2 + a3 + x, rows, ...))
  list(estimate = unname(coef(fit)[1:3]), std_error = unname(sqrt(diag(vcov(fit)))[1:3]), loglik = fit$loglik[2])
}
from_zero <- Surv(time, died) ~ a + x + site + w + id
score <- fitted(glm(a ~ x, binomial, d))
d$ate <- ifelse(d$a == 1, 1 / score, 1 / (1 - score))
periods <- by_period(from_zero)
periods$p <- pchisq(2 * (periods$loglik - coxph(Surv(time, died) ~ a + x, d)$loglik[2]), 2, lower.tail = FALSE)

jsonlite::write_json(list(
  data = d[c("time", "died", "status", "entry", "a", "x", "site", "w")],
  plain = means(survfit(Surv(time, died) ~ a, d)),
  weighted = means(survfit(Surv(time, died) ~ a, d, weights = w))["estimate"],
  propensity = means(survfit(Surv(time, died) ~ a, d, weights = ate))["estimate"],
  late = means(survfit(Surv(entry, time, died) ~ a, d)),
  competing = means(survfit(Surv(time, factor(status)) ~ a, d), 3:4)["estimate"],
  adjusted = list(
    estimate = c(plain, diff(plain)), std_error = sqrt(rowSums(rbind(moves, moves[2, ] - moves[1, ])^2))
  ),
  periods = periods,
  periods_late = by_period(Surv(entry, time, died) ~ a + x),
  periods_clustered = by_period(from_zero, cluster = quote(site)),
  periods_weighted = by_period(from_zero, weights = quote(w), cluster = quote(id)),
  periods_propensity = by_period(update(from_zero, ~ . + ate), weights = quote(ate))["estimate"]
), "over_time.json", dataframe = "columns", digits = 10, auto_unbox = TRUE)
