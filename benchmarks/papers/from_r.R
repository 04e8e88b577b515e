# Writes each paper's from_r.json: its headline numbers, by their paths in results.json.
# Run it by hand in this folder, after `make papers` has fetched the data.
suppressMessages({library(survival); library(MASS); library(sandwich); library(nnet); library(mice)})
read <- function(paper, table) {
  read.csv(file.path(paper, paste0(table, ".csv")), na.strings = "", stringsAsFactors = TRUE)
}
numbers <- list()
keep <- function(path, value, tolerance = 1e-5) {
  numbers[[path]] <<- list(value = unname(value), tolerance = tolerance)
}
keep_term <- function(place, term, fit, name = term, covariance = vcov(fit), tolerance = 1e-5) {
  keep(paste(place, "coefficients", term, "estimate", sep = "/"), coef(fit)[[name]], tolerance)
  if (!is.null(covariance)) {
    keep(paste(place, "coefficients", term, "std_error", sep = "/"), sqrt(covariance[name, name]), tolerance)
  }
}
wald_f <- function(fit, covariance, pattern) {
  tested <- grep(pattern, names(coef(fit)), value = TRUE)
  drop(coef(fit)[tested] %*% solve(covariance[tested, tested], coef(fit)[tested])) / length(tested)
}
finish <- function(paper) {
  jsonlite::write_json(numbers, file.path(paper, "from_r.json"), auto_unbox = TRUE, digits = 10, pretty = TRUE)
  numbers <<- list()
}

d <- read("strep-tb", "strep_tb")
d$grade <- factor(d$rad_num)
d$died <- d$rad_num == 1
d$improved <- d$improved == "True"
exact <- list(reltol = 1e-14)
fit <- polr(grade ~ arm + baseline_condition + baseline_cavitation, d, control = exact)
keep_term("models/Adjusted", "arm/Streptomycin", fit, "armStreptomycin", NULL, 1e-4)
keep("models/Adjusted/effects/arm/Streptomycin/crude/estimate", coef(polr(grade ~ arm, d, control = exact)), 1e-4)
keep("outcomes/Death within six months/estimate", coef(glm(died ~ arm, poisson, d))[2])
keep("outcomes/Radiological improvement/estimate", coef(glm(improved ~ arm, poisson, d))[2])
finish("strep-tb")

d <- subset(read("rotterdam", "rotterdam"), nodes > 0)
g <- read("rotterdam", "gbsg")
days <- ifelse(d$recur == 1, d$rtime, d$dtime)
d <- transform(d, years = pmin(days / 365.25, 7), event = pmax(recur, death) == 1 & days <= 7 * 365.25)
g <- transform(g, years = pmin(rfstime / 365.25, 7), event = status == 1 & rfstime <= 7 * 365.25)
d$tumour <- factor(d$size, c("<=20", "20-50", ">50"), 1:3)
g$tumour <- cut(g$size, c(0, 20, 50, Inf), 1:3)
fit <- coxph(Surv(years, event) ~ I((age / 100)^3) + I((age / 100)^3 * log(age / 100)) + meno + tumour +
  I(nodes^-0.5) + I(er / 1000) + hormon, d)
keep("models/Model 1/n", nrow(d))
keep_term("models/Model 1", "hormon", fit, covariance = NULL)
keep_term("models/Model 1", "meno", fit, covariance = NULL)
keep_term("models/Model 1", "tumour/Over 50 mm", fit, "tumour3", NULL)
g$index <- predict(fit, g)
keep("models/Model 1/metrics/concordance/estimate", concordance(fit)$concordance)
keep("models/Model 1/validation/metrics/concordance/estimate", concordance(fit, newdata = g)$concordance)
keep("models/Model 1/validation/metrics/calibration_slope/estimate", coef(coxph(Surv(years, event) ~ index, g)))
finish("rotterdam")

d <- transform(read("fatalities", "Fatalities"), rate = 10000 * fatal / pop, vehicle_miles = miles / 1000)
d$drinking <- relevel(factor(floor(d$drinkage)), "21")
d$punish <- d$jail == "yes" | d$service == "yes"
d$year <- factor(d$year)
fit <- lm(rate ~ beertax, d)
keep_term("models/Pooled", "beertax", fit, covariance = vcovHC(fit, "HC1"))
# As in Stata's xtreg and in fixest, effects that are nested in the clusters are not counted as parameters.
clustered <- function(fit, rows) {
  n <- nobs(fit)
  counted <- fit$rank - length(unique(rows$state)) + 1
  vcovCL(fit, cluster = ~state, type = "HC0") * (n - 1) / (n - counted)
}
full <- rate ~ beertax + drinking + punish + vehicle_miles + unemp + log(income) + state + year
columns <- list(
  "State" = rate ~ beertax + state, "State and year" = rate ~ beertax + state + year, "Full" = full,
  "No economic controls" = update(full, ~ . - unemp - log(income)),
  "Drinking age in years" = update(full, ~ . - drinking + drinkage),
  "1982 and 1988" = full
)
for (name in names(columns)) {
  rows <- if (name == "1982 and 1988") droplevels(subset(d, year %in% c(1982, 1988))) else d
  rows <- rows[rownames(model.frame(columns[[name]], rows)), ]
  rows <- droplevels(rows[rows$state %in% rows$state[duplicated(rows$state)], ])  # as fixest drops singletons
  fit <- lm(columns[[name]], rows)
  place <- paste0("models/", name)
  keep_term(place, "beertax", fit, covariance = clustered(fit, rows))
  keep(paste0(place, "/n"), nobs(fit))
  keep(paste0(place, "/metrics/r2_adjusted/estimate"), summary(fit)$adj.r.squared)
  tests <- c("Year effects" = "^year", "Drinking age" = "^drinking", "Unemployment and income" = "unemp|income")
  for (test in names(tests)) {
    if (any(grepl(tests[[test]], names(coef(fit))))) {
      keep(paste(place, "tests", test, "statistic", sep = "/"), wald_f(fit, clustered(fit, rows), tests[[test]]))
    }
  }
}
finish("fatalities")

d <- read("hmda", "HMDA")
d$denied <- as.numeric(d$deny == "yes")
d$loan <- factor(ifelse(d$lvrat < 0.8, 1, ifelse(d$lvrat <= 0.95, 2, 3)))
base <- denied ~ afam + pirat + hirat + loan + chist + mhist + phist + insurance + selfemp
applicant <- update(base, ~ . + single + hschool + unemp)
fitted_by <- function(formula, family) glm(formula, family, d, control = list(epsilon = 1e-14, maxit = 100))
probit <- binomial("probit")
columns <- list(
  Linear = fitted_by(base, gaussian()), Logit = fitted_by(base, binomial()), Probit = fitted_by(base, probit),
  "Probit, applicant controls" = fitted_by(applicant, probit),
  "Probit, credit categories" = fitted_by(update(applicant, ~ . - chist - mhist + factor(chist) + factor(mhist) + condomin), probit),
  "Probit, interactions" = fitted_by(update(applicant, ~ . + afam:pirat + afam:hirat), probit)
)
for (name in names(columns)) {
  fit <- columns[[name]]
  place <- paste0("models/", name)
  # For a probit, sandwich's bread is the expected information, where Stata's and ours is the observed one.
  covariance <- if (name %in% c("Linear", "Logit")) sandwich(fit) * nobs(fit) / df.residual(fit)
  keep_term(place, "afam/yes", fit, "afamyes", covariance)
  at_means <- function(race) {
    means <- colMeans(model.matrix(terms(fit), transform(d, afam = factor(race, c("no", "yes")))))
    family(fit)$linkinv(sum(means * coef(fit)))
  }
  keep(paste0(place, "/contrasts/Difference in probability of denial/estimate"), at_means("yes") - at_means("no"))
}
finish("hmda")

d <- read("beps", "BEPS")
d$vote <- relevel(d$vote, "Liberal Democrat")
fit <- multinom(vote ~ age + gender + economic.cond.national + economic.cond.household + Blair + Hague + Kennedy +
  Europe * political.knowledge, d, reltol = 1e-15, maxit = 1000, Hess = TRUE, trace = FALSE)
for (party in c("Conservative", "Labour")) {
  for (term in c("Blair", "Hague", "Europe:political.knowledge")) {
    keep(paste0("models/Model 1/coefficients/", term, "/", party, "/estimate"), coef(fit)[party, term], 1e-4)
  }
}
for (term in c("age", "Blair", "Europe:political.knowledge")) {
  tested <- paste(rownames(coef(fit)), term, sep = ":")
  wald <- coef(fit)[, term] %*% solve(vcov(fit)[tested, tested], coef(fit)[, term])
  keep(paste0("models/Model 1/terms/", term, "/statistic"), drop(wald), 1e-4)
}
finish("beps")

d <- read("churn", "mlc_churn")
d$left <- d$churn == "yes"
spline <- function(x, knots) splines::ns(x, knots = knots[2:3], Boundary.knots = knots[c(1, 4)])
day <- quantile(d$total_day_minutes, c(0.05, 0.35, 0.65, 0.95))
model <- left ~ international_plan + voice_mail_plan * spline(total_day_minutes, day) +
  spline(number_customer_service_calls, c(0, 1, 2, 4)) + total_eve_minutes + total_night_minutes + total_intl_minutes +
  total_intl_calls + account_length
# A line fits the international calls poorly, so the page's figures are from a model with a spline in them.
calls <- quantile(d$total_intl_calls, c(0.05, 0.35, 0.65, 0.95))
fit <- glm(update(model, . ~ . - total_intl_calls + spline(total_intl_calls, calls)), binomial, d)
page <- "models/Model 1/briefing/"
keep(paste0(page, "overall/value"), mean(d$left))
keep(paste0(page, "segments/international_plan/yes/value"), mean(d$left[d$international_plan == "yes"]))
compared <- list(total_day_minutes = c(270, 180), international_plan = c("yes", "no"), number_customer_service_calls = c(4, 2))
for (term in names(compared)) {
  risks <- sapply(compared[[term]], function(value) mean(predict(fit, replace(d, term, value), type = "response")))
  keep(paste0(page, "drivers/", term, "/gap/at_value"), risks[1])
  keep(paste0(page, "drivers/", term, "/gap/at_against"), risks[2])
}
# Two programs' folds agree only to their Monte Carlo error.
set.seed(1)
fold <- sample(rep(1:10, length.out = nrow(d)))
risk <- unsplit(lapply(1:10, function(k) predict(glm(model, binomial, d[fold != k, ]), d[fold == k, ])), fold)
keep(paste0(page, "gains/captured"), sum(d$left[order(-risk)[1:1000]]) / sum(d$left), 0.01)
finish("churn")

d <- subset(read("flchain", "flchain"), mgus == 0 & futime > 0)
d <- transform(d, years = futime / 365.25, flc = as.numeric(flc.grp == 10))
highest <- "flc/Highest tenth"
keep("models/Unadjusted/n", nrow(d))
keep_term("models/Unadjusted", highest, coxph(Surv(years, death) ~ flc, d), "flc", NULL)
keep_term("models/Age and sex", highest, coxph(Surv(years, death) ~ flc + age + sex, d), "flc", NULL)
adjusted <- function(rows, event) coxph(Surv(years, event) ~ flc + age + sex + log(creatinine), cbind(rows, event))
keep("sensitivity/Complete cases/estimate", coef(adjusted(d, d$death))[["flc"]])
# Two programs' imputations agree only to their Monte Carlo error.
causes <- c("Circulatory death" = "Circulatory", "Death from cancer" = "Neoplasms", "Respiratory death" = "Respiratory")
pooled <- function(event) {
  known <- cbind(d[c("flc", "age", "sex", "creatinine")], event, hazard = nelsonaalen(cbind(d, event), years, event))
  sets <- complete(mice(known, m = 20, seed = 1, printFlag = FALSE), "all")
  mean(sapply(sets, function(set) coef(adjusted(transform(d, creatinine = set$creatinine), event))[["flc"]]))
}
keep(paste0("models/Fully adjusted/coefficients/", highest, "/estimate"), pooled(d$death), 0.02)
for (name in names(causes)) {
  keep(paste0("outcomes/", name, "/estimate"), pooled(as.numeric(d$chapter %in% causes[[name]])), 0.03)
}
cause <- ifelse(d$death == 0, "Alive", ifelse(d$chapter %in% causes, as.character(d$chapter), "Other"))
curves <- cmprsk::cuminc(d$years, cause, d$flc, cencode = "Alive")
groups <- c("Lower nine tenths", "Highest tenth")
for (name in c(causes, "Other")) for (group in 0:1) {
  stored <- if (name == "Circulatory") 'cause == "Circulatory"' else name
  keep(paste("outcome_models/Circulatory death/incidence", groups[group + 1], stored, "estimate", sep = "/"),
       cmprsk::timepoints(curves, 10)$est[paste(group, name), 1])
}
finish("flchain")

d <- droplevels(subset(read("ebmt2", "ebmt2"), tcd != "Unknown"))
d$years <- d$time / 12
d$treated <- as.numeric(d$tcd == "TCD")
d$cause <- factor(ifelse(d$cod %in% c("Alive", "Relapse"), as.character(d$cod), "Other"), c("Alive", "Relapse", "Other"))
score <- fitted(glm(treated ~ dissub + age + match + year, binomial, d))
d$w <- ifelse(d$treated == 1, 1 / score, 1 / (1 - score))
ratio <- function(event, weights = d$w) coef(coxph(Surv(d$years, event) ~ d$treated, weights = weights))[[1]]
place <- "models/Cause-specific/"
keep(paste0(place, "coefficients/tcd/estimate"), ratio(d$cause == "Relapse"), 1e-4)
keep(paste0(place, "coefficients/tcd/crude_estimate"), ratio(d$cause == "Relapse", rep(1, nrow(d))), 1e-4)
keep("outcomes/Death from other causes/estimate", ratio(d$cause == "Other"), 1e-4)
keep("outcomes/Death from any cause/estimate", ratio(d$cause != "Alive"), 1e-4)
keep("sensitivity/Overlap weights/estimate", ratio(d$cause == "Relapse", abs(d$treated - score)), 1e-4)
# finegray leaves the curve of censoring unweighted, and ours is weighted.
long <- finegray(Surv(years, cause) ~ treated, d, weights = w, etype = "Relapse")
keep("models/Subdistribution/coefficients/tcd/estimate",
     coef(coxph(Surv(fgstart, fgstop, fgstatus) ~ treated, long, weights = fgwt, robust = FALSE))[[1]], 5e-3)
incidence <- summary(survfit(Surv(years, cause) ~ treated, d, weights = w, se.fit = FALSE), times = 5)$pstate
keep(paste0(place, "marginal/tcd/risk_difference"), diff(incidence[, 2]))
for (group in 1:2) {
  keep(paste0(place, "incidence/", levels(d$tcd)[group], "/Other/estimate"), incidence[group, 3])
  keep(paste0(place, "balanced_groups/", levels(d$tcd)[group], "/effective_size"),
       with(d[d$treated == group - 1, ], sum(w)^2 / sum(w^2)))
}
early <- d$year == "1985-1989"
shares <- function(w) tapply(w * early, d$treated, sum) / tapply(w, d$treated, sum)
before <- shares(rep(1, nrow(d)))
keep(paste0(place, "balance/year/1985-1989/before"), diff(before) / sqrt(mean(before * (1 - before))))
keep(paste0(place, "balance/year/1985-1989/after"), diff(shares(d$w)) / sqrt(mean(before * (1 - before))))
finish("ebmt2")

w <- na.omit(read("licorice", "licorice_gargle"))
at <- c("30 minutes" = "pacu30min", "90 minutes" = "pacu90min", "4 hours" = "postOp4hour", "First morning" = "pod1am")
d <- do.call(rbind, lapply(names(at), function(time) {
  data.frame(id = w$rownames, treat = w$treat, time = factor(time, names(at)),
             pain = w[[paste0(at[[time]], "_throatPain")]], cough = w[[paste0(at[[time]], "_cough")]])
}))
d <- d[order(d$id), ]
averaged <- function(formula, family) {
  geepack::geeglm(formula, family, d, id = id, corstr = "exchangeable", control = geepack::geese.control(epsilon = 1e-10))
}
keep("models/Model 1/n", nrow(d))
keep("models/Model 1/coefficients/treat/Licorice/estimate", coef(averaged(I(1 * (pain > 0)) ~ treat + time, poisson))[2], 1e-4)
by_time <- coef(averaged(I(1 * (pain > 0)) ~ time + treat:time, poisson))
for (time in names(at)) {
  keep(paste("models/Model 1/visit_differences", time, "ratio/estimate", sep = "/"), exp(by_time[[paste0("time", time, ":treat")]]))
  keep(paste("models/Model 1/visits/Licorice", time, "observed/counts/2", sep = "/"), sum(d$pain[d$treat == 1 & d$time == time] > 0))
}
keep("outcomes/Throat pain score/estimate", coef(averaged(pain ~ treat + time, gaussian))[2])
keep("outcomes/Coughing after surgery/estimate", coef(averaged(I(1 * (cough > 0)) ~ treat + time, poisson))[2], 1e-4)
keep("outcomes/Coughing at extubation/estimate", coef(glm(extubation_cough > 0 ~ treat, poisson, w))[2])
keep("outcomes/Pain on swallowing at 30 minutes/estimate", coef(glm(pacu30min_swallowPain > 0 ~ treat, poisson, w))[2])
finish("licorice")

d <- read("hsb82", "Hsb82")
d$sector <- relevel(d$sector, "Public")
formulas <- list(
  "Empty" = mAch ~ 1 + (1 | school), "School means" = mAch ~ meanses + (1 | school),
  "Random slopes" = mAch ~ cses + (cses | school), "Cross-level" = mAch ~ cses * (meanses + sector) + (cses | school)
)
terms <- c("(Intercept)" = "Intercept", sectorCatholic = "sector", "cses:sectorCatholic" = "cses:sector")
for (name in names(formulas)) {
  fit <- lmerTest::lmer(formulas[[name]], d, control = lme4::lmerControl(optimizer = "bobyqa"))
  place <- paste0("models/", name, "/")
  table <- coef(summary(fit))
  for (row in rownames(table)) {
    path <- paste0(place, "coefficients/", if (row %in% names(terms)) terms[[row]] else row)
    keep(paste0(path, "/estimate"), table[row, "Estimate"], 1e-4)
    keep(paste0(path, "/std_error"), table[row, "Std. Error"], 1e-4)
    keep(paste0(path, "/df"), table[row, "df"], 1e-2)
  }
  between <- lme4::VarCorr(fit)$school
  keep(paste0(place, "random/Intercept/variance"), between[1, 1], 1e-3)
  if (nrow(between) > 1) keep(paste0(place, "random/cses/variance"), between[2, 2], 1e-3)
  keep(paste0(place, "mixed/residual_sd"), sigma(fit), 1e-4)
  if (nrow(between) == 1) keep(paste0(place, "metrics/icc/estimate"), between[1, 1] / (between[1, 1] + sigma(fit)^2), 1e-4)
}
slope <- lmerTest::contest1D(fit, c(0, 1, 0, 0, 0.5, 1))
keep(paste0(place, "effects/cses/0.5, Catholic/estimate"), slope$Estimate, 1e-4)
keep(paste0(place, "effects/cses/0.5, Catholic/std_error"), slope$`Std. Error`, 1e-4)
finish("hsb82")

d <- na.omit(read("muscatine", "muscatine"))
d$girl <- d$gender == "F"
# geepack's own "unstructured" mistakes the pairs when visits are missing, so they are written out.
pairs <- do.call(rbind, lapply(split(d$occasion, d$id), function(v) if (length(v) > 1) t(combn(v, 2))))
by_pair <- model.matrix(~ 0 + factor(10 * pairs[, 1] + pairs[, 2]))
gee <- function(model) {
  geepack::geeglm(model, binomial, d, id = id, corstr = "userdefined", zcor = by_pair,
                  control = geepack::geese.control(epsilon = 1e-10))
}
fit <- gee(numobese ~ girl + age + I(age^2))
# Among 4,856 children, the jackknife is within 0.2% of geepack's sandwich.
terms <- c("gender/F" = "girlTRUE", age = "age", "I(age^2)" = "I(age^2)")
for (term in names(terms)) {
  keep_term("models/One curve", term, fit, terms[[term]], NULL)
  error <- sqrt(vcov(fit)[terms[[term]], terms[[term]]])
  keep(paste0("models/One curve/coefficients/", term, "/std_error"), error, 0.002 * error)
}
keep("models/One curve/n", nrow(d))
keep("models/One curve/clusters", length(unique(d$id)))
risk <- function(is_girl) mean(predict(fit, transform(d, girl = is_girl), type = "response"))
keep("models/One curve/marginal/gender/risk_difference", risk(TRUE) - risk(FALSE))
fit <- gee(numobese ~ girl * (age + I(age^2)))
keep_term("models/A curve for each sex", "age", fit, covariance = NULL)
keep_term("models/A curve for each sex", "gender:age", fit, "girlTRUE:age", NULL)
finish("muscatine")

d <- read("nmes", "NMES1988")
d$health <- relevel(d$health, "average")
model <- visits ~ insurance + hospital + health + chronic + gender + school
parts <- visits ~ insurance + hospital + health + chronic + gender + school |
  insurance + hospital + chronic + gender + school
terms <- c("insurance/yes" = "insuranceyes", hospital = "hospital", "health/poor" = "healthpoor", chronic = "chronic")
keep_fit <- function(place, fit, zeros) {
  keep(paste0(place, "/metrics/log_likelihood/estimate"), as.numeric(logLik(fit)), 1e-7)
  keep(paste0(place, "/metrics/aic/estimate"), AIC(fit), 1e-7)
  keep(paste0(place, "/metrics/expected_zeros/estimate"), sum(zeros))
}
fit <- glm(model, poisson, d, control = list(epsilon = 1e-12))
for (term in names(terms)) {
  keep_term("models/Poisson", term, fit, terms[[term]])
  keep_term("models/Robust Poisson", term, fit, terms[[term]], sandwich(fit))
}
keep_fit("models/Poisson", fit, dpois(0, fitted(fit)))
fit <- glm.nb(model, d)
for (term in names(terms)) keep_term("models/Negative binomial", term, fit, terms[[term]], NULL)
keep_fit("models/Negative binomial", fit, dnbinom(0, fit$theta, mu = fitted(fit)))
for (name in c("Hurdle", "Zero-inflated")) {
  fit <- (if (name == "Hurdle") pscl::hurdle else pscl::zeroinfl)(parts, d, dist = "negbin", reltol = 1e-14)
  place <- paste0("models/", name)
  for (term in names(terms)) {
    keep_term(place, term, fit, paste0("count_", terms[[term]]), tolerance = 1e-4)
    if (term == "health/poor") next
    zero <- paste0("zero_", terms[[term]])
    keep(paste(place, "zero_coefficients", term, "estimate", sep = "/"), coef(fit)[[zero]], 1e-4)
    keep(paste(place, "zero_coefficients", term, "std_error", sep = "/"), sqrt(vcov(fit)[zero, zero]), 1e-4)
  }
  keep_fit(place, fit, predict(fit, type = "prob")[, 1])
  mean_if <- function(level) mean(predict(fit, transform(d, insurance = factor(level, c("no", "yes")))))
  keep(paste0(place, "/margins/insurance/estimate"), mean_if("yes") - mean_if("no"), 1e-4)
}
finish("nmes")

d <- read("castle", "castle")
d$since <- d$year - ave(ifelse(d$post == 1, d$year, Inf), d$sid, FUN = min)
controls <- c("No controls" = "1", "With controls" = "unemployrt + poverty + l_income + l_police")
for (name in names(controls)) {
  regress <- function(right, d) {
    fixest::feols(as.formula(paste("log(homicide) ~", right, "| sid + year")), d, weights = ~popwt, cluster = ~sid,
                  fixef.rm = "none", fixef.tol = 1e-10)
  }
  place <- paste0("models/", name)
  keep_term(place, "post", regress(paste("post +", controls[[name]]), d))
  gaps <- function(d, first, periods) {
    gap <- log(d$homicide) - predict(regress(controls[[name]], d[d$since < first, ]), d)
    sapply(periods, function(k) weighted.mean(gap[d$since %in% k], d$popwt[d$since %in% k], na.rm = TRUE))
  }
  keep_gaps <- function(first, periods, paths) {
    whole <- gaps(d, first, periods)
    changes <- sapply(unique(d$sid), function(out) gaps(d[d$sid != out, ], first, periods)) - whole
    for (k in seq_along(paths)) {
      keep(paste(place, paths[k], "estimate", sep = "/"), whole[k])
      keep(paste(place, paths[k], "std_error", sep = "/"), sqrt(sum(changes[k, ]^2) * 49 / 50))
    }
  }
  keep_gaps(0, c(list(0:4), 0:3), c("adoption", paste0("event_study/", 0:3)))
  keep_gaps(-5, -5:-1, paste0("event_study/", -5:-1))
}
finish("castle")

d <- read("garcia", "Garcia")
d$protest <- factor(d$protest)
fit <- lm(liking ~ protest * sexism, d)
keep_term("models/Conditions", "sexism", fit)
means <- emmeans::emmeans(fit, "protest")
planned <- list("Protest against none" = c(-1, 0.5, 0.5), "Collective against individual protest" = c(0, -1, 1))
found <- summary(emmeans::contrast(means, planned))
for (place in seq_along(planned)) {
  path <- paste0("models/Conditions/contrasts/", names(planned)[place])
  keep(paste0(path, "/estimate"), found$estimate[place])
  keep(paste0(path, "/std_error"), found$SE[place])
}
d$centred <- d$sexism - mean(d$sexism)
tests <- drop1(lm(liking ~ protest * centred, d, contrasts = list(protest = contr.sum)), ~., test = "F")
for (term in c("protest", "protest:sexism")) {
  row <- tests[sub("sexism", "centred", term), ]
  table <- if (term == "protest") "main_effects" else "terms"
  keep(paste("models/Conditions", table, term, "statistic", sep = "/"), row[["F value"]])
  keep(paste("models/Conditions", table, term, "partial_eta2", sep = "/"), row[["Sum of Sq"]] / row$RSS)
}
first <- lm(respappr ~ prot2 * sexism, d)
second <- lm(liking ~ prot2 * sexism + respappr, d)
keep_term("models/Mediation", "respappr", second)
keep_term("models/Mediation/mediation", "prot2:sexism", first)
set.seed(1)
found <- mediation::mediate(first, second, treat = "prot2", mediator = "respappr", boot = TRUE, sims = 2)
for (part in list(c("indirect", "d1"), c("direct", "z0"), c("total", "tau.coef"))) {
  keep(paste("models/Mediation/mediation", part[1], "estimate", sep = "/"), found[[part[2]]])
}
of_first <- model.matrix(first)
of_second <- model.matrix(second)
indices <- replicate(5000, {
  rows <- sample(nrow(d), replace = TRUE)
  lm.fit(of_first[rows, ], d$respappr[rows])$coefficients[["prot2:sexism"]] *
    lm.fit(of_second[rows, ], d$liking[rows])$coefficients[["respappr"]]
})
keep("models/Mediation/mediation/indices/lower", quantile(indices, 0.025), 0.03)
keep("models/Mediation/mediation/indices/upper", quantile(indices, 0.975), 0.03)
keep("models/Mediation/mediation/indices/estimate", coef(first)[["prot2:sexism"]] * coef(second)[["respappr"]])
finish("garcia")

d <- transform(read("cigarettes", "CigarettesSW"), packs = log(packs), price = log(price / cpi),
               income = log(income / population / cpi), sales = (taxs - tax) / cpi, excise = tax / cpi)
changed <- c("packs", "price", "income", "sales", "excise")
d <- d[d$year == 1995, changed] - d[d$year == 1985, changed]
fit <- lm(packs ~ price + income, d)
keep_term("models/Least squares", "log(price_ratio)", fit, "price", vcovHC(fit, "HC1"))
taxes <- c("Sales tax" = "sales", "Cigarette tax" = "excise", "Both taxes" = "sales + excise")
for (name in names(taxes)) {
  place <- paste0("models/", name)
  fit <- fixest::feols(as.formula(paste("packs ~ income | price ~", taxes[[name]])), d, vcov = "hetero")
  keep_term(place, "log(price_ratio)", fit, "fit_price")
  keep_term(place, "log(income_ratio)", fit, "income")
  keep(paste0(place, "/first_stage/log(price_ratio)/f"), fixest::fitstat(fit, "ivwald")[[1]]$stat)
  rejects <- function(slope) {
    gap <- lm(as.formula(paste("I(packs - slope * price) ~ income +", taxes[[name]])), d)
    wald_f(gap, vcovHC(gap, "HC1"), "sales|excise") - qf(0.95, gap$rank - 2, gap$df.residual)
  }
  for (side in c(-1, 1)) {
    limit <- uniroot(rejects, coef(fit)[["fit_price"]] + c(0, side), tol = 1e-10)$root
    keep(paste0(place, "/anderson_rubin/log(price_ratio)/", if (side < 0) "lower" else "upper"), limit)
  }
}
scores <- resid(fit) * resid(lm(sales ~ income + fitted(lm(price ~ income + sales + excise, d)), d))
keep("models/Both taxes/overidentification/statistic", sum(scores)^2 / sum(scores^2))
finish("cigarettes")
