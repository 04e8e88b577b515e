# Writes matched_sets.json from confounded.csv. Run it by hand in this folder.
suppressMessages({library(survival); library(MatchIt); library(sandwich); library(mice)})
d <- read.csv("confounded.csv")
gaps <- seq(1, nrow(d), 5)
set.seed(26)
fills <- replicate(3, round(rnorm(length(gaps)), 4), simplify = FALSE)
sets <- lapply(fills, function(fill) transform(d, x = replace(x, gaps, fill)))
paired <- function(set) match.data(
  matchit(a ~ x + sex, set, link = "linear.logit", caliper = 0.2, m.order = "closest"), data = set
)
# The exposure's coefficient and its variance. Each way has the factor G / (G - 1) of the fewest clusters, as in fixest.
fitted <- function(rows, family, ways) {
  fit <- switch(family, linear = lm(score ~ a, rows), logit = glm(ill ~ a, binomial(), rows, control = glm.control(1e-13)),
                cox = coxph(Surv(time, status == 1) ~ a, rows, x = TRUE))
  G <- min(sapply(rows[ways], function(way) length(unique(way))))
  n <- nrow(rows)
  factor <- G / (G - 1) * if (family == "linear" || length(ways) == 2) (n - 1) / (n - length(coef(fit))) else 1
  by <- function(cluster) sum(rowsum(residuals(fit, "dfbeta"), cluster)^2)  # vcovCL takes no lone coefficient
  V <- if (family != "cox") vcovCL(fit, cluster = droplevels(rows[ways]), type = "HC0", cadjust = FALSE, multi0 = FALSE)
       else matrix(sum(sapply(rows[ways], by)) - if (length(ways) == 2) by(interaction(rows[ways])) else 0)
  c(coef(fit)[["a"]], factor * V[nrow(V), nrow(V)])
}
answer <- function(matched, ways) sapply(c("linear", "logit", "cox"), simplify = FALSE, function(family) {
  each <- sapply(matched, fitted, family, ways)
  pooled <- if (length(matched) > 1) pool.scalar(each[1, ], each[2, ]) else list(qbar = each[1], t = each[2])
  list(estimate = pooled$qbar, std_error = sqrt(pooled$t))
})
matched <- lapply(sets, paired)
jsonlite::write_json(list(
  fills = fills, pairs = sapply(matched, nrow) / 2,
  imputed = answer(matched, "subclass"),
  clustered = answer(list(paired(d)), c("site", "subclass")),
  both = answer(matched, c("site", "subclass"))
), "matched_sets.json", auto_unbox = TRUE, digits = 9)
