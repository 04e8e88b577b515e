# Writes competing.csv, which is synthetic, and competing.json. Run it in this folder: Rscript competing.R
library(survival)
set.seed(9)
n <- 160
d <- data.frame(x = round(rnorm(n), 2), arm = sample(c("a", "b"), n, TRUE), centre = sample(c("p", "q"), n, TRUE),
  site = rep(1:32, each = 5), weight = round(runif(n, .5, 3), 2), copies = sample(1:3, n, TRUE), id = 1:n)
ends <- cbind(runif(n, 0, 40), 20 * rexp(n) / exp(.6 * d$x + .5 * (d$arm == "b")), 25 * rexp(n) / exp(-.5 * d$x),
  50 * rexp(n) / exp(.7 * (d$arm == "a")))
d$years <- round(apply(ends, 1, min), 5)
d$status <- apply(ends, 1, which.min) - 1
d$whole <- ceiling(d$years / 2)
d$entry <- round(pmax(0, runif(n, -1, .9)) * d$years, 6)
write.csv(d[names(d) != "id"], "competing.csv", row.names = FALSE, quote = FALSE)
d$cause <- factor(d$status)
new <- data.frame(x = c(-1, .5), arm = c("a", "b"), centre = c("p", "q"))
control <- coxph.control(eps = 1e-11)

# Each arm's Aalen-Johansen estimate of every cause by a time, with its infinitesimal jackknife.
observed <- function(fit, time = 8) {
  at <- summary(fit, times = time)
  list(estimate = c(at$pstate[, -1]), std_error = c(at$std.err[, -1]))
}
by_year_8 <- function(fit, rows) {
  curves <- survfit(fit, rows, se.fit = FALSE)
  curves$pstate[max(which(curves$time <= 8)), , 2]
}
set_to <- function(arm) replace(d, "arm", arm)
# Each row's risk, from its hazards of the three causes at every time. The multi-state survfit, which is slow, checks it.
from_hazards <- function(hazards) {
  total <- Reduce(`+`, hazards)
  colSums(exp(total - apply(total, 2, cumsum)) * hazards[[1]] * ifelse(total > 0, -expm1(-total) / total, 0))
}
steps <- function(base) diff(c(0, stepfun(base$time, c(0, base$hazard))(sort(d$years[d$years <= 8]))))
causes <- function(terms, w) lapply(1:3, function(k) {
  coxph(reformulate(terms, quote(Surv(years, status == k))), cbind(d, w), weights = w, robust = FALSE, model = TRUE,
    control = control)
})
incidences <- function(models, rows) from_hazards(lapply(models, function(fit) {
  outer(steps(basehaz(fit, centered = FALSE)), exp(c(cbind(rows$x, rows$arm == "b") %*% coef(fit))))
}))
standardised <- function(w) {
  models <- causes("x + arm", w)
  sapply(c("a", "b"), function(arm) weighted.mean(incidences(models, set_to(arm)), d$average))
}
# The jackknife of the models, by differences. The rows that risks are averaged over stay as they are.
jackknife <- function(statistic, w, groups) {
  centre <- statistic(w)
  influences <- sapply(split(1:n, groups), function(rows) (statistic(replace(w, rows, w[rows] * 1.00001)) - centre) * 1e5)
  influences <- rbind(influences, influences[2, ] - influences[1, ])
  unname(sqrt(rowSums(influences^2) * ncol(influences) / (ncol(influences) - 1)))
}
# A trial's: a baseline for each arm.
in_stratum <- function(fit, name) with(list(base = basehaz(fit, centered = FALSE)), base[grepl(name, base$strata), ])
within_arms <- function(w) {
  fit <- coxph(Surv(years, status > 0) ~ x + strata(arm), cbind(d, w), weights = w, robust = FALSE, model = TRUE,
    control = control)
  sapply(c("a$", "b$"), function(arm) {
    weighted.mean(-expm1(-sum(steps(in_stratum(fit, arm))) * exp(coef(fit) * d$x)), d$average)
  })
}
by_survfit <- function(formula) {
  fit <- coxph(formula, d, model = TRUE, control = control)
  sapply(c("a", "b"), function(arm) mean(1 - summary(survfit(fit, set_to(arm), se.fit = FALSE), times = 8)$surv))
}
competing_within_arms <- function(arm) {
  mean(from_hazards(lapply(causes("x + strata(arm)", ones), function(fit) {
    outer(steps(in_stratum(fit, arm)), exp(coef(fit) * d$x))
  })))
}
kaplan_meier <- function(fit, time) {
  at <- summary(fit, times = time)
  list(risk = 1 - at$surv, std_error = at$std.err)
}

ones <- rep(1, n)
d$average <- 1
fit <- coxph(Surv(years, cause) ~ x + arm, d, id = id, control = control)
stopifnot(abs(by_year_8(fit, new) - incidences(causes("x + arm", ones), new)) < 1e-8)
found <- list(
  plain = observed(survfit(Surv(years, cause) ~ arm, d)),
  tied = observed(survfit(Surv(whole, cause) ~ arm, d), 4),
  sampling = observed(survfit(Surv(years, cause) ~ arm, d, weights = weight)),
  frequency = observed(survfit(Surv(years, cause) ~ arm, d[rep(1:n, d$copies), ])),
  delayed = observed(survfit(Surv(entry, years, cause) ~ arm, d, id = id)),
  coefficients = unname(coef(fit)[1:2]),
  predicted = unname(by_year_8(fit, new)),
  standardised = unname(standardised(ones)),
  standardised_errors = jackknife(standardised, ones, d$site),
  follow_up = unname(summary(survfit(Surv(years, status == 0) ~ 1, d))$table["median"]),
  trial = kaplan_meier(survfit(Surv(whole, status > 0) ~ arm, d), 4),
  trial_strata = kaplan_meier(survfit(Surv(whole, status > 0) ~ arm + centre, d), 4),
  within_arms = unname(by_survfit(Surv(years, status > 0) ~ x + strata(arm))),
  within_arms_errors = jackknife(within_arms, ones, d$site),
  within_cells = unname(by_survfit(Surv(years, status > 0) ~ x + strata(arm, centre))),
  with_a_modifier = unname(by_survfit(Surv(years, status > 0) ~ x + I(x * (arm == "b")) + strata(arm))),
  competing_within_arms = unname(sapply(c("a$", "b$"), competing_within_arms))
)
# With ties shared among all causes. Each coefficient solves the score of a cause's share of Efron's terms.
shared_ties <- function(rows) {
  x <- cbind(d$x, d$arm == "b")
  by_time <- function(k, beta, term) sapply(sort(unique(d$whole[d$status > 0])), function(t) {
    ending <- d$whole == t & d$status > 0
    left <- (d$whole >= t) * c(exp(x %*% beta)) * (1 - outer(ending, (seq_len(sum(ending)) - 1) / sum(ending)))
    mean(d$status[ending] == k) * term(left, t)
  })
  from_hazards(lapply(1:3, function(k) {
    loss <- function(beta) sum(by_time(k, beta, function(left, t) sum(log(colSums(left))))) - sum((x %*% beta)[d$status == k])
    beta <- optim(c(0, 0), loss, method = "BFGS", control = list(reltol = 1e-14))$par
    outer(by_time(k, beta, function(left, t) (t <= 4) * sum(1 / colSums(left))), exp(c(cbind(rows$x, rows$arm == "b") %*% beta)))
  }))
}
found$shared_ties <- list(predicted = shared_ties(new), standardised = c(mean(shared_ties(set_to("a"))), mean(shared_ties(set_to("b")))))
d$average <- d$weight
found$weighted <- unname(standardised(d$weight))
found$weighted_within_arms <- unname(within_arms(d$weight))
writeLines(jsonlite::toJSON(found, auto_unbox = TRUE, digits = 10, pretty = 1, na = "null"), "competing.json")
