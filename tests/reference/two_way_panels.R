# Writes counts_panel.csv, and fixest's two-way errors and absorbed Poisson fits to two_way_panels.json. Run it in this folder.
suppressMessages(library(fixest))
setFixest_notes(FALSE)

set.seed(11)
d <- expand.grid(year = 2001:2012, firm = 1:30)
d <- d[runif(nrow(d)) < 0.9, ]
n <- nrow(d)
shared <- function() rnorm(30)[d$firm] + rnorm(12)[d$year - 2000]
d$region <- (d$firm - 1) %% 10
d$z <- round(shared() + rnorm(n), 2)
d$x <- round(0.6 * d$z + 0.3 * shared() + 0.5 * rnorm(n), 2)
d$w <- round(0.5 * shared() + rnorm(n), 2)
d$y <- round(d$x * (0.5 + 0.4 * shared()) + d$w * 0.3 * shared() + shared() + rnorm(n), 2)
d$ill <- as.integer(d$y > 0)
d$pop <- round(runif(n, 1, 4), 1)
d$count <- rnbinom(n, 3, mu = d$pop * exp(d$x * (0.3 + 0.1 * shared()) + d$w * 0.1 * shared() + 0.5 * shared()))
d$count[d$firm %in% 1:2] <- 0
d$trade <- round(d$count * rlnorm(n, 5, 0.3), 2)
d$weight <- round(rlnorm(n, 0, 0.4), 2)
write.csv(d, "counts_panel.csv", row.names = FALSE, quote = FALSE)

cases <- list()
add <- function(name, fitter, formula, options, vcov, ...) {
  fit <- fitter(as.formula(formula), data = d, vcov = vcov, fixef.tol = 1e-10, ...)
  table <- coeftable(fit)
  cases[[name]] <<- list(formula = formula, options = options, n = nobs(fit), term = I(rownames(table)),
    estimate = I(unname(table[, 1])), std_error = I(unname(table[, 2])))
  invisible(fit)
}
both <- list(cluster = c("firm", "year"))
poisson <- list(family = "poisson", cluster = "firm")
add("linear", feols, "y ~ x + w", both, ~firm + year)
add("one effect", feols, "y ~ x + w | firm", both, ~firm + year)
add("two effects", feols, "y ~ x + w | firm + year", both, ~firm + year)
add("instruments", feols, "y ~ w | firm | x ~ z", both, ~firm + year)
add("logit", feglm, "ill ~ x + w", both, ~firm + year, family = "logit", glm.tol = 1e-12)
rates <- "count ~ x + w + offset(log(pop)) | firm + year"
fit <- add("rates", fepois, rates, poisson, ~firm, glm.tol = 1e-12)
add("rates, two-way", fepois, rates, both, ~firm + year, glm.tol = 1e-12)
add("amounts", fepois, "trade ~ x + w | firm + year", poisson, ~firm, glm.tol = 1e-12)
add("weighted", fepois, rates, c(poisson, weights = "weight", weight_type = "sampling"), ~firm, weights = ~weight,
  glm.tol = 1e-12)
jsonlite::write_json(list(cases = cases, predicted = predict(fit, tail(d, 5)), log_likelihood = c(logLik(fit))),
  "two_way_panels.json", auto_unbox = TRUE, digits = NA)
