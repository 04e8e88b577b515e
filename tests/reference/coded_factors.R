# An unbalanced 2 x 2 design with a mediator, for tests/report/test_coded_factors.py. Run from this folder.
library(emmeans)
i <- 1:60
d <- data.frame(a = as.numeric(i %% 3 == 0), b = 1 + as.numeric(i %% 4 == 0))
d$m <- d$a * d$b * 1.5 + sin(i^2)
d$y <- 0.6 * d$m + cos(i^2 / 3)
fit <- lm(m ~ a * b, transform(d, a = factor(a), b = factor(b)))
means <- emmeans(fit, ~a)
paths <- function(formula, term) coef(summary(lm(formula, d)))[term, 1:3]
jsonlite::write_json(list(
  data = d,
  t_a = summary(pairs(means))$t.ratio,
  t_b = summary(pairs(emmeans(fit, ~b)))$t.ratio,
  means = summary(means)$emmean, errors = summary(means)$SE,
  d = -summary(eff_size(emmeans(fit, ~ a | b), sigma(fit), df.residual(fit)))$effect.size,
  paths = list(paths(m ~ a, "a"), paths(y ~ a + m, "m"), paths(y ~ a, "a"), paths(y ~ a + m, "a"))
), "coded_factors.json", digits = 12, dataframe = "columns", auto_unbox = TRUE)
