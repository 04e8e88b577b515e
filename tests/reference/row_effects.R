# Writes row_effects.json: models with a random intercept for each row. Run it in this folder.
suppressMessages(library(lme4))
tight <- glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12, optCtrl = list(rhoend = 1e-9))
numbered <- function(file) { d <- read.csv(file); d$row <- seq_len(nrow(d)); d }
stated <- function(fit, groups) list(estimate = unname(fixef(fit)), std_error = unname(sqrt(diag(as.matrix(vcov(fit))))),
  sd = unname(sapply(VarCorr(fit)[groups], attr, "stddev")))
jsonlite::write_json(list(
  poisson = stated(glmer(days ~ time + arm + (1 | id) + (1 | row), numbered("grouped_events.csv"), poisson, tight), c("id", "row")),
  trials = stated(glmer(cbind(incidence, size - incidence) ~ period + (1 | herd) + (1 | row), numbered("cbpp.csv"), binomial, tight),
    c("herd", "row"))
), "row_effects.json", digits = 10)
