# Writes grouped_events.csv, which is synthetic, and generalised_mixed.json. Run it in this folder.
suppressMessages({library(lme4); library(glmmTMB)})
set.seed(11)
d <- data.frame(id = rep(1:48, each = 6), time = rep(0:5, 48))
d <- transform(d, site = (id - 1) %/% 4 + 1, arm = c("a", "b")[id %% 2 + 1], rater = sample(9, nrow(d), TRUE),
  years = round(runif(nrow(d), .5, 2), 2))
eta <- with(d, -.6 + .15 * time + .6 * (arm == "b") + rnorm(48, 0, .8)[id] + rnorm(48, 0, .35)[id] * (time - 2) +
  rnorm(12, 0, .7)[site] + rnorm(9, 0, .5)[rater])
d <- transform(d, ill = rbinom(nrow(d), 1, plogis(1.3 * eta)), visits = rpois(nrow(d), years * exp(eta / 2 + .5)),
  days = rnbinom(nrow(d), size = 2, mu = exp(eta / 2 + 1)))
d <- d[runif(nrow(d)) < .9, ]
write.csv(d, "grouped_events.csv", row.names = FALSE, quote = FALSE)

stated <- function(beta, covariance, components, log_likelihood, ...) list(estimate = unname(beta),
  std_error = unname(sqrt(diag(as.matrix(covariance)))), sd = I(unname(unlist(lapply(components, attr, "stddev")))),
  log_likelihood = log_likelihood, ...)
tight <- glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12, optCtrl = list(rhoend = 1e-9))
# For counts and cbind(), glmer's quadrature measures the likelihood from the saturated model's.
by_quadrature <- function(formula, family, data = d, saturated = 0) {
  fit <- glmer(formula, data, family, tight, nAGQ = 40)
  stated(fixef(fit), vcov(fit), VarCorr(fit), c(logLik(fit)) + saturated)
}
by_laplace <- function(formula, family) {
  fit <- glmmTMB(formula, d, family)
  stated(fixef(fit)$cond, vcov(fit)$cond, VarCorr(fit)$cond, c(logLik(fit)), alpha = 1 / sigma(fit))
}
herds <- read.csv("cbpp.csv")

# No package has quadrature for the negative binomial, so its likelihood is summed over a fine grid.
grid <- seq(-7, 7, .05)
x <- model.matrix(~ time + arm, d)
loss <- function(p) -sum(log(exp(rowsum(dnbinom(d$days, size = exp(-p[5]), mu = exp(outer(c(x %*% p[1:3]), p[4] * grid, "+")),
  log = TRUE) + matrix(0, nrow(d), length(grid)), d$id)) %*% (dnorm(grid) * .05)))
best <- optim(c(1, 0, 0, .5, 0), loss, method = "BFGS", hessian = TRUE, control = list(reltol = 1e-14))

# The risk in each arm at times 0 and 5, over the random effects, and its error by the delta method.
slopes <- glmmTMB(ill ~ time + arm + (time | id), d, binomial)
risk <- function(p, time, b) {
  covariance <- outer(exp(p[4:5]), exp(p[4:5])) * (diag(2) + (1 - diag(2)) * p[6] / sqrt(1 + p[6]^2))
  spread <- sqrt(c(c(1, time) %*% covariance %*% c(1, time)))
  integrate(function(u) plogis(sum(p[1:3] * c(1, time, b)) + spread * u) * dnorm(u), -Inf, Inf, rel.tol = 1e-10)$value
}
derived <- function(f) {
  gradient <- numDeriv::grad(f, slopes$fit$par)
  c(f(slopes$fit$par), sqrt(c(gradient %*% slopes$sdr$cov.fixed %*% gradient)))
}
over_rows <- function(p, at, b = d$arm == "b") mean(mapply(risk, at, b, MoreArgs = list(p = p)))

jsonlite::write_json(list(
  logit = by_quadrature(ill ~ time + arm + (1 | id), binomial),
  probit = by_quadrature(ill ~ time + arm + (1 | id), binomial("probit")),
  poisson = by_quadrature(visits ~ time + arm + offset(log(years)) + (1 | id), poisson, d, sum(dpois(d$visits, d$visits, TRUE))),
  trials = by_quadrature(cbind(incidence, size - incidence) ~ period + (1 | herd), binomial, herds,
    with(herds, sum(dbinom(incidence, size, incidence / size, TRUE)))),
  `negative-binomial` = list(estimate = best$par[1:3], std_error = sqrt(diag(solve(best$hessian)))[1:3], sd = I(best$par[4]),
    log_likelihood = -best$value, alpha = exp(best$par[5])),
  slopes = by_laplace(ill ~ time + arm + (time | id), binomial),
  crossed = by_laplace(ill ~ time + arm + (1 | id) + (1 | rater), binomial("probit")),
  nested = by_laplace(visits ~ time + arm + offset(log(years)) + (1 | site) + (1 | id), poisson),
  uncorrelated = by_laplace(days ~ time + arm + (1 | id) + (0 + time | id), nbinom2),
  risk_in_b = derived(function(p) over_rows(p, d$time, 1)),
  slope_of_time = derived(function(p) (over_rows(p, d$time + 1e-3) - over_rows(p, d$time - 1e-3)) / 2e-3),
  five_against_zero = derived(function(p) over_rows(p, 5) - over_rows(p, 0))
), "generalised_mixed.json", digits = 10, auto_unbox = TRUE)
