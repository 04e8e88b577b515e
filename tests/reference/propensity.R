# Writes confounded.csv and propensity.json. Run it by hand in this folder.
suppressMessages({library(survival); library(MatchIt); library(sandwich)})
options(warn = -1)
set.seed(25)
n <- 200
d <- data.frame(x = round(rnorm(n), 4), sex = sample(c("F", "M"), n, TRUE), site = sample(25, n, TRUE))
d$a <- rbinom(n, 1, plogis(-0.6 + 0.7 * d$x + 0.5 * (d$sex == "M")))
eta <- 0.6 * d$x + d$a * (0.5 + 0.4 * d$x)
d$score <- round(eta + rnorm(n), 2)
d$ill <- rbinom(n, 1, plogis(eta - 0.2))
d$count <- rpois(n, exp(eta / 2))
event <- rexp(n, exp(eta))
loss <- rexp(n, 0.3)
d$time <- round(pmin(event, loss), 6)
d$status <- (event < loss) * sample(c(1, 1, 2), n, TRUE)
d$weight <- round(runif(n, 0.5, 2), 2)
write.csv(d, "confounded.csv", row.names = FALSE)

exact <- glm.control(1e-13, 50)
Z <- model.matrix(~ x + sex, d)
X <- cbind(1, d$a)
tilt <- function(e, estimand) switch(estimand, ate = 1, att = e, overlap = e * (1 - e))
scores <- function(b) glm.fit(Z, d$a, b, family = quasibinomial(), control = exact)$fitted.values
weights_of <- function(b, estimand) {
  e <- scores(b)
  b * tilt(e, estimand) / ifelse(d$a == 1, e, 1 - e)
}
incidence <- function(w, arm) {
  rows <- which(d$a == arm & w > 0)
  rows <- rows[order(d$time[rows])]
  hazard <- w[rows] / rev(cumsum(rev(w[rows])))
  alive <- head(c(1, cumprod(1 - hazard * (d$status[rows] > 0))), -1)
  sum((alive * hazard)[d$status[rows] == 1 & d$time[rows] <= 1])
}
# Both stages, under any weights b of the rows.
both_stages <- function(b, estimand) {
  w <- weights_of(b, estimand)
  kept <- w > 0
  mean_of <- function(y, arm) weighted.mean(y[d$a == arm], w[d$a == arm])
  cox <- coxph.fit(cbind(d$a[kept] + 0), Surv(d$time, d$status == 1)[kept], NULL, NULL, NULL,
                   coxph.control(eps = 1e-11, toler.chol = 1e-13), w[kept], "efron", NULL)
  c(linear = mean_of(d$score, 1) - mean_of(d$score, 0),
    logit = qlogis(mean_of(d$ill, 1)) - qlogis(mean_of(d$ill, 0)),
    poisson = log(mean_of(d$count, 1) / mean_of(d$count, 0)),
    cox = unname(cox$coefficients),
    risk_difference = mean_of(d$ill, 1) - mean_of(d$ill, 0),
    incidence_difference = incidence(w, 1) - incidence(w, 0))
}
# The stacked sandwich is the sum of squared derivatives by each unit's weight. The jackknife here refits exactly.
errors <- function(b, estimand, unit) {
  whole <- both_stages(b, estimand)
  moved <- function(factor) sapply(unique(unit), function(g) both_stages(b * ifelse(unit == g, factor, 1), estimand) - whole)
  G <- length(unique(unit))
  lapply(list(estimate = whole, sandwich = sqrt(rowSums((moved(1 + 1e-5) / 1e-5)^2)),
              jackknife = sqrt((G - 1) / G * rowSums(moved(0)^2))), as.list)
}
ones <- rep(1, n)
answers <- list()
for (estimand in c("ate", "att", "overlap")) {
  answers[[estimand]] <- errors(ones, estimand, 1:n)
  fit <- glm(ill ~ a * x, quasibinomial(), d, weights = weights_of(ones, estimand), control = exact)
  population <- switch(estimand, ate = ones, att = d$a, overlap = weights_of(ones, estimand))
  gain <- predict(fit, transform(d, a = 1), type = "response") - predict(fit, transform(d, a = 0), type = "response")
  answers[[estimand]]$standardised <- weighted.mean(gain, population)
}
answers$clustered <- errors(ones, "ate", d$site)
answers$sampled <- errors(d$weight, "att", 1:n)

matching <- matchit(a ~ x + sex, d, link = "linear.logit", caliper = 0.2, m.order = "closest")
matched <- match.data(matching)
fit <- lm(score ~ a, matched)
found <- !is.na(matching$match.matrix[, 1])
answers$matching <- list(
  pairs = cbind(as.integer(rownames(matching$match.matrix)), as.integer(matching$match.matrix))[found, ],
  estimate = unname(coef(fit)[2]), std_error = sqrt(vcovCL(fit, ~subclass)[2, 2])
)
jsonlite::write_json(answers, "propensity.json", auto_unbox = TRUE, digits = 9)
