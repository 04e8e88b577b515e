# Writes random_terms.json: small data sets with lme4's variance components, the shares of variance by their formulas,
# and predictions. Run it by hand in this folder.
suppressMessages(library(lmerTest))
set.seed(4)
id <- rep(1:30, times = rep(3:7, 6))
time <- sequence(rep(3:7, 6)) - 1
arm <- c("control", "active")[1 + id %% 2]
level <- rnorm(30, sd = 1.2)[id]
y <- round(5 + 0.5 * time + (arm == "active") + level + rnorm(30, sd = 0.5)[id] * time + rnorm(length(id)), 2)
event <- rbinom(length(id), 1, plogis(-0.5 + 0.3 * time + level))
count <- rpois(length(id), exp(0.5 + 0.1 * time + level / 2))
d <- data.frame(id, time, arm, y, event, count)
shares <- function(fit, rest) {
  sigma <- VarCorr(fit)$id
  z <- getME(fit, "mmList")[[1]]
  between <- mean(rowSums((z %*% sigma) * z))
  fixed <- var(drop(getME(fit, "X") %*% fixef(fit)))
  total <- fixed + between + rest
  list(icc = between / (between + rest), r2_marginal = fixed / total, r2_conditional = (fixed + between) / total)
}
tight <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-10))
slopes <- lmer(y ~ time + arm + (time | id), d, control = tight)
intercepts <- lmer(y ~ time + arm + (1 | id), d, control = tight)
logit <- glmer(event ~ time + (1 | id), d, binomial, nAGQ = 25)
poisson <- glmer(count ~ time + (1 | id), d, poisson, nAGQ = 25)
new <- data.frame(id = c(3, 8), time = c(1, 4), arm = c("active", "control"))
averaged <- function(p, time) {
  integrate(function(u) plogis(p[2] + p[3] * time + p[1] * u) * dnorm(u), -Inf, Inf, rel.tol = 1e-10)$value
}
p <- c(getME(logit, "theta"), fixef(logit))
gradient <- sapply(1:3, function(k) {
  step <- 1e-4 * (1:3 == k)
  (qlogis(averaged(p + step, 4)) - qlogis(averaged(p - step, 4))) / 2e-4
})
jsonlite::write_json(list(
  data = as.list(d),
  slopes = list(
    sd = unname(attr(VarCorr(slopes)$id, "stddev")), correlation = attr(VarCorr(slopes)$id, "correlation")[1, 2],
    residual = sigma(slopes),
    metrics = c(shares(slopes, sigma(slopes)^2), log_likelihood = c(logLik(slopes)), aic = AIC(refitML(slopes))),
    known = unname(predict(slopes, new)), new = unname(predict(slopes, new, re.form = NA)),
    gain = 2 * c(logLik(slopes) - logLik(intercepts))
  ),
  crude_arm = fixef(lmer(y ~ arm + (1 | id), d, control = tight))[["armcontrol"]],
  logit = list(
    metrics = c(shares(logit, pi^2 / 3), aic = AIC(logit), bic = BIC(logit)),
    known = unname(predict(logit, new, type = "response")), new = sapply(new$time, averaged, p = p),
    logit_error = sqrt(drop(gradient %*% solve(logit@optinfo$derivs$Hessian / 2, gradient)))
  ),
  poisson = list(metrics = shares(poisson, log1p(1 / mean(count))))
), "random_terms.json", auto_unbox = TRUE, digits = 10)
