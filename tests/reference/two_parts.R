# Writes two_parts.csv and two_parts.json from pscl. Run it by hand in this folder.
suppressMessages({library(pscl)})
set.seed(26)
n <- 400
d <- data.frame(x = round(rnorm(n), 2), arm = sample(c("a", "b"), n, TRUE), years = round(runif(n, 0.5, 2), 2),
                copies = sample(3, n, TRUE), ward = rep(1:40, each = 10))
treated <- d$arm == "b"
d$y <- rnbinom(n, 2, mu = d$years * exp(1 + 0.4 * d$x + 0.3 * treated)) * (runif(n) > plogis(-1 - 0.7 * d$x + 0.6 * treated))
write.csv(d, "two_parts.csv", row.names = FALSE)
described <- function(fit) {
  mean_in <- function(level) mean(predict(fit, transform(d, arm = factor(level, c("a", "b")))))
  chances <- predict(fit, type = "prob")
  list(estimates = unname(coef(fit)), errors = unname(sqrt(diag(vcov(fit)))), theta = unname(fit$theta),
       log_likelihood = as.numeric(logLik(fit)), aic = AIC(fit), zeros = sum(chances[, 1]), twos = sum(chances[, 3]),
       means = c(mean_in("a"), mean_in("b")), first_mean = unname(fitted(fit)[1]), first_zero = chances[1, 1])
}
cases <- function(fit_of, timed) list(
  plain = described(fit_of(y ~ arm + x)),
  fewer = described(fit_of(y ~ arm + x | x)),
  offset = described(fit_of(timed)),
  weighted = described(fit_of(y ~ arm + x, d[rep(1:n, d$copies), ]))
)
fitting <- function(model) function(formula, rows = d) {
  model(formula, rows, dist = "negbin", reltol = 1e-14)
}
jsonlite::write_json(list(
  hurdle = cases(fitting(hurdle), y ~ arm + x + offset(log(years)) | arm + x + offset(log(years))),
  "zero-inflated" = cases(fitting(zeroinfl), y ~ arm + x + offset(log(years)) | arm + x)
), "two_parts.json", auto_unbox = TRUE, digits = 10)
