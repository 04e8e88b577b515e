# Writes adoption.json, from adoption.csv: a simulated, weighted and unbalanced panel. Run it by hand in this folder.
if (!file.exists("adoption.csv")) {
  set.seed(26)
  d <- expand.grid(year = 2001:2010, state = 1:24)
  start <- rep(c(2005, 2007, 2008, Inf), 6)
  start[1] <- 2003
  d$law <- as.integer(d$year >= start[d$state])
  d$coast <- ifelse(d$state > 12, "east", "west")
  d$size <- round(runif(24, 1, 3), 2)[d$state]
  d$x <- round(rnorm(240) + d$law, 2)
  d$y <- round(rnorm(24)[d$state] + d$year / 5 + d$x / 2 + pmax(d$year - start[d$state] + 1, 0) + rnorm(240), 2)
  write.csv(d[runif(240) > 0.1 | abs(d$year - start[d$state] + 0.5) < 1, ], "adoption.csv", row.names = FALSE)
}
d <- read.csv("adoption.csv")
d$since <- d$year - ave(ifelse(d$law == 1, d$year, Inf), d$state, FUN = min)
gaps <- function(d, fitted, groups) {
  fit <- fixest::feols(y ~ x | state + year, d[fitted(d), ], weights = ~size, fixef.rm = "none", fixef.tol = 1e-10)
  gap <- d$y - predict(fit, d)
  sapply(groups(d), function(rows) weighted.mean(gap[rows], d$size[rows], na.rm = TRUE))
}
jackknife <- function(fitted, groups) {
  whole <- gaps(d, fitted, groups)
  changes <- sapply(1:24, function(out) gaps(d[d$state != out, ], fitted, groups)) - whole
  count <- length(unique(d$state[fitted(d)]))
  covariance <- tcrossprod(changes) * (count - 1) / count
  wald <- if (!anyNA(covariance)) drop(whole %*% solve(covariance, whole))
  list(estimate = whole, std_error = sqrt(diag(covariance)), wald = wald)
}
untreated <- function(d) d$law == 0
jsonlite::write_json(list(
  after = jackknife(untreated, function(d) c(list(d$law == 1), lapply(0:7, function(k) d$since == k))),
  before = jackknife(function(d) d$since < -5, function(d) lapply(-5:-1, function(k) d$since == k)),
  coasts = jackknife(untreated, function(d) lapply(c("east", "west"), function(one) d$law == 1 & d$coast == one))
), "adoption.json", auto_unbox = TRUE, digits = 10, na = "null", null = "null")
