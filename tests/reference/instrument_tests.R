# Writes instrument_tests.json from instruments.csv. Run it in this folder: Rscript instrument_tests.R
suppressMessages({library(sandwich); library(fixest)})
d <- transform(read.csv("instruments.csv"), rank = seq_len(240))
d <- transform(d, faint = sin(rank) + z / 4, v = cos(rank) + w + x / 3, u = cos(rank) + sin(2 * rank))
cases <- list()
# Each set's ends are found on a grid, from a regression of y - b x for every b.
add <- function(name, controls, instruments, options, errors, degrees = NULL, weighted = FALSE, effects = "") {
  on_instruments <- function(values) {
    right <- paste(controls, "+", instruments, if (nzchar(effects)) sprintf("+ factor(%s)", effects))
    lm(as.formula(paste("values ~", right)), d, weights = if (weighted) d$weight)
  }
  test <- function(values) {
    fit <- on_instruments(values)
    at <- grep("^(z|faint|lottery)", names(coef(fit)))
    c(drop(coef(fit)[at] %*% solve(errors(fit)[at, at], coef(fit)[at])) / length(at), length(at),
      if (is.null(degrees)) fit$df.residual else degrees)
  }
  p <- function(b) { f <- test(d$y - b * d$x); pf(f[1], f[2], f[3], lower.tail = FALSE) }
  grid <- seq(-10, 10, 0.5)
  ends <- sapply(which(diff(sapply(grid, p) > 0.05) != 0),
                 function(k) uniroot(function(b) p(b) - 0.05, grid[k + 0:1], tol = 1e-11)$root)
  first <- on_instruments(d$x)
  at <- grep("^(z|faint|lottery)", names(coef(first)))
  cases[[name]] <<- list(
    formula = paste("y ~", controls, if (nzchar(effects)) paste("|", effects), "| x ~", instruments), options = options,
    f = test(d$x)[1], p = p(0), ends = I(ends), first = I(unname(coef(first)[at])),
    first_errors = I(unname(sqrt(diag(errors(first)))[at])))
}
model <- list(covariance = "model")
add("textbook", "w", "z + lottery", model, vcov)
add("hc1", "w", "faint + lottery", list(covariance = "hc1"), function(fit) vcovHC(fit, "HC1"))
add("hc3", "w", "faint", list(covariance = "hc3"), function(fit) vcovHC(fit, "HC3"))
add("clusters", "w", "faint", c(model, cluster = "firm"), function(fit) vcovCL(fit, d$firm, "HC1"), 29)
add("weights", "w", "faint", c(model, weights = "weight", weight_type = "sampling"), sandwich, weighted = TRUE)
add("absorbed", "w", "faint + lottery", model, vcov, effects = "year")

clustered <- feols(y ~ w | firm | x ~ z + lottery, d, cluster = ~firm)
diagnostics <- summary(ivreg::ivreg(y ~ x + w | z + lottery + w, data = d))$diagnostics
# Hansen's J, as the objective of two-step GMM at its minimum.
Z <- model.matrix(~ z + lottery + w, d); X <- model.matrix(~ x + w, d)
S <- solve(crossprod(Z * resid(ivreg::ivreg(y ~ x + w | z + lottery + w, data = d))))
moments <- crossprod(Z, d$y - X %*% solve(t(X) %*% Z %*% S %*% t(Z) %*% X, t(X) %*% Z %*% S %*% t(Z) %*% d$y))
# Two instrumented terms: the conditional F of x, and the ends of its set with the slope of v profiled out.
robust <- function(values) {
  fit <- lm(values ~ w + faint + u + lottery, d)
  drop(coef(fit)[3:6] %*% solve(vcovHC(fit, "HC1")[3:6, 3:6], coef(fit)[3:6]))
}
profiled <- function(b) optimize(function(g) robust(d$y - b * d$x - g * d$v), c(-4, 4), tol = 1e-8)$objective / 3
centre <- coef(ivreg::ivreg(y ~ x + v + w | w + faint + u + lottery, data = d))[["x"]]
two <- list(
  conditional_f = robust(d$x - d$v * coef(ivreg::ivreg(x ~ v + w | w + faint + u + lottery, data = d))[["v"]]) / 3,
  ends = sapply(c(-4, 4), function(side) uniroot(function(b) profiled(b) - qf(0.95, 3, 234), centre + c(0, side), tol = 1e-9)$root))
jsonlite::write_json(list(
  sets = cases, fixest_f = fitstat(clustered, "ivwald")[[1]]$stat, ivreg_f = diagnostics[1, "statistic"],
  sargan = unname(diagnostics["Sargan", c("statistic", "p-value")]), hansen = drop(t(moments) %*% S %*% moments), two = two
), "instrument_tests.json", auto_unbox = TRUE, digits = 12, pretty = TRUE)
