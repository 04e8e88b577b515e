# Writes balance.json. Run it by hand in this folder.
library(MatchIt)
d <- read.csv("confounded.csv", stringsAsFactors = TRUE)
e <- fitted(glm(a ~ x + sex, binomial, d))
weights <- list(ate = ifelse(d$a == 1, 1 / e, 1 / (1 - e)), att = ifelse(d$a == 1, 1, e / (1 - e)), overlap = abs(d$a - e))
paired <- matchit(a ~ x + sex, d, link = "linear.logit", m.order = "closest", caliper = 0.2)
weights$matching <- paired$weights
# MatchIt divides by the pooled SD under the estimand ATE, and takes any weights.
whole <- matchit(a ~ x + sex, d, method = NULL, estimand = "ATE")
described <- function(w) {
  paired$weights[] <- w
  paired$estimand <- "ATE"
  table <- summary(paired, pair.dist = FALSE)
  rows <- c("x", "sexM")
  list(before = unname(summary(whole)$sum.all[rows, "Std. Mean Diff."]),
       after = unname(table$sum.matched[rows, "Std. Mean Diff."]),
       exposed_after = unname(table$sum.matched[rows, "Means Treated"]),
       effective_size = unname(table$nn["Matched (ESS)", ]))
}
jsonlite::write_json(lapply(weights, described), "balance.json", digits = 10)
