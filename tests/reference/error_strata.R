# Partial eta squared by error stratum, for tests/report/test_repeated_measures.py.
d <- expand.grid(a = 0:1, b = 0:2, id = 0:11)
i <- seq_len(nrow(d)) - 1
d$g <- d$id %% 2
d$y <- sin(i^2) + 2 * cos(d$id^2) + d$a + 0.3 * d$b + d$g * (1 + 0.5 * d$a)
for (name in c("a", "b", "g", "id")) d[[name]] <- factor(d[[name]])
sizes <- function(fit) for (stratum in summary(fit)) {
  squares <- setNames(stratum[[1]][["Sum Sq"]], trimws(rownames(stratum[[1]])))
  if (length(squares) > 1) print(head(squares / (squares + squares[["Residuals"]]), -1), digits = 8)
}
sizes(aov(y ~ a * b * g + Error(id / (a * b)), d))
sizes(aov(y ~ a * g + Error(id / a), d))
