# Writes instruments.csv, which is synthetic, and from_ivreg.json. Run it in this folder: Rscript from_ivreg.R
suppressMessages({library(AER); library(sandwich)})
set.seed(4)
n <- 240
hidden <- rnorm(n)
d <- data.frame(firm = sample(30, n, TRUE), year = sample(4, n, TRUE), sex = sample(c("F", "M"), n, TRUE),
                w = rnorm(n), z = rnorm(n), lottery = sample(c("a", "b", "c"), n, TRUE), weight = runif(n, 1, 4))
d$x <- d$z + (d$lottery == "c") + d$w / 2 + hidden + rnorm(n) / 2
d$y <- 1 + 2 * d$x - d$w + d$firm / 20 + 2 * hidden + rnorm(n) * (1 + abs(d$w))
d[] <- lapply(d, function(v) if (is.numeric(v)) round(v, 4) else v)
write.csv(d, "instruments.csv", row.names = FALSE, quote = FALSE)

cases <- list()
add <- function(name, formula, options, fit, v, terms)
  cases[[name]] <<- list(formula = formula, options = options, terms = I(names(terms)),
                         estimate = I(unname(coef(fit)[terms])), std_error = I(unname(sqrt(diag(v))[terms])))
both <- c(x = "x", w = "w")
fit <- ivreg(y ~ x + w | z + lottery + w, data = d)
add("textbook", "y ~ w | x ~ z + lottery", list(covariance = "model"), fit, vcov(fit), both)
add("hc1", "y ~ w | x ~ z + lottery", list(covariance = "hc1"), fit, vcovHC(fit, "HC1"), both)
add("clusters", "y ~ w | x ~ z + lottery", list(covariance = "model", cluster = "firm"), fit, vcovCL(fit, d$firm, "HC1"), both)
fit <- ivreg(y ~ x | z, data = d)
add("no controls", "y ~ 1 | x ~ z", list(covariance = "model"), fit, vcov(fit), c(x = "x"))
fit <- ivreg(y ~ x + w | z + w, data = d, weights = weight)
add("weights", "y ~ w | x ~ z", list(covariance = "model", weights = "weight", weight_type = "sampling"), fit, sandwich(fit), both)
fit <- ivreg(y ~ x + w + factor(firm) + factor(year) | z + w + factor(firm) + factor(year), data = d)
add("absorbed", "y ~ w | firm + year | x ~ z", list(covariance = "model"), fit, vcov(fit), both)
fit <- ivreg(y ~ x * sex + w | z * sex + w, data = d)
crossed <- c(x = "x", "x:sex" = "x:sexM")
add("an interaction", "y ~ w + sex | x + x:sex ~ z + z:sex", list(covariance = "model"), fit, vcov(fit), crossed)
add("an interaction among the controls", "y ~ w + sex + x:sex | x ~ z", list(covariance = "model"), fit, vcov(fit), crossed)
writeLines(jsonlite::toJSON(cases, auto_unbox = TRUE, digits = 12, pretty = TRUE), "from_ivreg.json")
