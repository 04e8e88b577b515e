# Writes repeated_visits.csv and from_geepack.json. Run it by hand in this folder.
suppressMessages({library(geepack); library(MASS)})
set.seed(8)
people <- 60
d <- data.frame(id = rep(1:people, each = 4), visit = rep(1:4, people))
d$arm <- d$id %% 2
d$x <- round(rnorm(nrow(d)), 2)
d$years <- round(runif(nrow(d), 0.5, 2), 2)
d$weight <- rep(sample(1:4, people, TRUE), each = 4)
noise <- as.vector(t(mvrnorm(people, rep(0, 4), 0.6^abs(outer(1:4, 1:4, "-")))))
eta <- 0.5 * d$arm + 0.3 * d$x - 0.1 * d$visit
d$score <- round(eta + noise, 2)
d$ill <- as.numeric(pnorm(noise) > 1 - plogis(eta - 0.5))
d$count <- qnbinom(pnorm(noise), size = 3, mu = d$years * exp(eta + 1))
d <- d[runif(nrow(d)) > 0.25, ]
write.csv(d, "repeated_visits.csv", row.names = FALSE)

# geepack's own "unstructured" mistakes the pairs when visits are missing, so they are written out.
pairs <- do.call(rbind, lapply(split(d$visit, d$id), function(v) if (length(v) > 1) t(combn(v, 2))))
by_pair <- model.matrix(~ 0 + factor(10 * pairs[, 1] + pairs[, 2]))
exact <- geese.control(epsilon = 1e-12, maxit = 500)
models <- list(
  linear = list(score ~ arm + x + visit, gaussian()),
  logit = list(ill ~ arm + x + visit, binomial()),
  probit = list(ill ~ arm + x + visit, binomial("probit")),
  rates = list(count ~ arm + x + visit + offset(log(years)), poisson()),
  risks = list(ill ~ arm + x + visit, poisson())
)
answers <- list()
for (name in names(models)) for (structure in c("exchangeable", "ar1", "unstructured")) {
  written <- structure == "unstructured"
  fit <- geese(models[[name]][[1]], id = id, waves = if (!written) visit, data = d, family = models[[name]][[2]],
               control = exact, corstr = if (written) "userdefined" else structure, zcor = if (written) by_pair)
  answers[[name]][[structure]] <- list(
    estimate = unname(fit$beta), std_error = sqrt(diag(fit$vbeta)), correlation = I(unname(fit$alpha))
  )
}
answers$overdispersion <- 1 / glm.nb(models$rates[[1]], d, control = glm.control(1e-12, 100))$theta
jsonlite::write_json(answers, "from_geepack.json", auto_unbox = TRUE, digits = 10)
