# Writes mediation.json: a simulated table, and natural effects from lm(), glm() and mediation::mediate().
# Run it by hand in this folder.
set.seed(26)
n <- 120
d <- data.frame(a = rbinom(n, 1, 0.5), x = round(rnorm(n), 2), arm = sample(c("p", "q", "r"), n, TRUE))
d$w <- round(runif(n, 0.5, 3), 2)
d$m <- round(0.8 * d$a + 0.4 * d$x + 0.4 * d$a * d$x + 0.5 * (d$arm == "q") + rnorm(n), 2)
d$b <- ifelse(runif(n) < plogis(1.5 * d$a + 0.4 * d$x - 0.7), "yes", "no")
d$y <- round(0.6 * d$a + 0.6 * d$m + 0.3 * d$x + 0.7 * (d$b == "yes") + rnorm(n), 2)
d$e <- rbinom(n, 1, plogis(0.4 * d$a + 0.6 * d$m + (d$b == "yes") - 1))
d$k <- rpois(n, d$w * exp(0.2 * d$a + 0.3 * d$m))
exact <- list(epsilon = 1e-13)
effects <- function(mean) {
  list(indirect = mean(2, 2) - mean(2, 1), direct = mean(2, 1) - mean(1, 1), total = mean(2, 2) - mean(1, 1))
}
of_number <- function(first, second, ends, time = 1) effects(function(i, j) {
  rows <- ends[[i]]
  rows$m <- predict(first, ends[[j]]) + residuals(first)
  mean(predict(second, rows, type = "response")) / mean(time)
})
of_answer <- function(first, second, ends) effects(function(i, j) {
  p <- predict(first, ends[[j]], type = "response")
  at <- function(answer) predict(second, transform(ends[[i]], b = answer), type = "response")
  mean(p * at("yes") + (1 - p) * at("no"))
})
by_package <- function(first, second, treat = "a", sims = 2, ...) {
  found <- mediation::mediate(first, second, treat = treat, mediator = "m", boot = TRUE, sims = sims, ...)
  list(indirect = found$d1, direct = found$z0, total = found$tau.coef, limits = unname(found$d1.ci))
}
both <- list(transform(d, a = 0), transform(d, a = 1))
first <- lm(m ~ a + x, d)
moderated <- lm(m ~ a * x, d)
second <- lm(y ~ a * x + m, d)
cases <- list(
  linear = by_package(first, lm(y ~ a + m + x, d), sims = 1000),
  crossed = of_number(first, lm(y ~ a * m + x, d), both),
  levels = by_package(lm(m ~ arm, d), lm(y ~ arm + m, d), "arm", control.value = "p", treat.value = "q"),
  weighted = by_package(lm(m ~ a + x, d, weights = w), lm(y ~ a + m + x, d, weights = w)),
  at = by_package(moderated, second, covariates = list(x = 1)),
  index = coef(moderated)[["a:x"]] * coef(second)[["m"]],
  logit = of_number(first, glm(e ~ a * m + x, binomial, d, control = exact), both),
  step = of_number(first, glm(e ~ a + m + x, binomial("probit"), d, control = exact), list(d, transform(d, x = x + 1))),
  rate = of_number(first, glm(k ~ a + m + x + offset(log(w)), poisson, d, control = exact), both, d$w),
  answers = of_answer(glm(b == "yes" ~ a + x, binomial, d, control = exact), glm(e ~ a * b + x, binomial, d, control = exact), both)
)
jsonlite::write_json(list(data = as.list(d), cases = cases), "mediation.json", auto_unbox = TRUE, digits = 10)
