# Writes growth.csv, which is synthetic, and from_lmertest.json. Run it in this folder: Rscript from_lmertest.R
suppressMessages({library(lmerTest); library(emmeans)})
set.seed(11)
d <- expand.grid(time = 0:4, id = 1:36)
d <- transform(d, site = (id - 1) %% 6 + 1, arm = c("a", "b", "c")[(id - 1) %/% 12 + 1],
               sex = sample(c("F", "M"), 36, TRUE)[id], rater = sample(7, 180, TRUE), x = round(rnorm(180), 3))
d$y <- with(d, round(10 + time * (0.5 + (arm == "c") / 2 + rnorm(36, 0, 0.4)[id]) + x + rnorm(36)[id] +
                       rnorm(6)[site] + rnorm(7, 0, 0.7)[rater] + rnorm(180), 3))
d$noise <- round(rnorm(180), 3)
d$noise <- round(d$noise - 0.8 * ave(d$noise, d$id), 3)
d$fan <- with(d, round(noise + rnorm(36)[id] * (1 + time), 3))
d <- d[sort(sample(180, 150)), ]
d$count <- sample(3, 150, TRUE)
write.csv(d, "growth.csv", row.names = FALSE, quote = FALSE)

control <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-10), check.conv.singular = "ignore")
fit <- function(formula, data = d) lmer(formula, data, control = control)
describe <- function(formula, data = d, options = NULL) {
  model <- lmer(formula, data, control = control)
  table <- unname(coef(summary(model)))
  list(formula = formula, options = options, estimate = I(table[, 1]), std_error = I(table[, 2]), df = I(table[, 3]),
       p_value = I(table[, 5]), log_likelihood = c(logLik(model)), aic = AIC(refitML(model)),
       sd = I(sort(unname(unlist(lapply(VarCorr(model), attr, "stddev"))))))
}
cases <- list(
  slopes = describe("y ~ time + arm + x + (time | id)"),
  uncorrelated = describe("y ~ time + arm + (time || id)"),
  nested = describe("y ~ time + arm + (time | id) + (1 | site)"),
  crossed = describe("y ~ time + arm + x + (time | id) + (1 | rater)"),
  `crossed within sites` = describe("y ~ time + x + (1 | id) + (1 | site:rater) + (1 | site)"),
  `no variance` = describe("noise ~ time + arm + (1 | id)"),
  `a correlation of one` = describe("fan ~ time + arm + (time | id)"),
  frequencies = describe("y ~ time + arm + (1 | id)", d[rep(1:150, d$count), ], list(weights = "count", weight_type = "frequency")))

model <- fit(y ~ time + arm + x + (time | id))
test <- anova(model)["arm", ]
pairs <- summary(pairs(emmeans(model, "arm", lmer.df = "satterthwaite"), reverse = TRUE), infer = TRUE)
by_sex <- fit(y ~ time + arm * sex + x + (time | id))
within <- summary(contrast(emmeans(by_sex, "arm", "sex", lmer.df = "satterthwaite"), "trt.vs.ctrl"), infer = TRUE, adjust = "none")
jsonlite::write_json(list(
  cases = cases, term = list(statistic = test$`F value`, df_denominator = test$DenDF, p_value = test$`Pr(>F)`),
  pairs = as.list(pairs[c("estimate", "SE", "df", "p.value")]), within = as.list(within[c("estimate", "lower.CL", "upper.CL")]),
  interaction_p = anova(by_sex)["arm:sex", "Pr(>F)"], modes = unname(as.matrix(ranef(model)$id))
), "from_lmertest.json", auto_unbox = TRUE, digits = 9, null = "null")
