"""Every publication that a report can cite. Check each field of a new entry against a record of the publication."""

from dataclasses import dataclass
from enum import Enum, unique

JASA = "Journal of the American Statistical Association"
JRSS_B = "Journal of the Royal Statistical Society, Series B"
SCANDINAVIAN = "Scandinavian Journal of Statistics"
STAT_MED = "Statistics in Medicine"
MORE_AUTHORS = "et al"


@dataclass(frozen=True)
class Publication:
    cited_for: str
    byline: str
    """Surnames and initials, as in "Kaplan EL, Meier P". A long list may end in "et al"."""
    year: int
    title: str
    outlet: str
    """The journal or the proceedings; or a book's publisher."""
    volume: int | None = None
    pages: str = ""
    is_book: bool = False

    @property
    def authors(self) -> list[tuple[str, str]]:
        """The surname and initials of each author who is named."""
        names = (name.rpartition(" ") for name in self.byline.split(", ") if name != MORE_AUTHORS)
        return [(surname, initials) for surname, _, initials in names]

    @property
    def has_more_authors(self) -> bool:
        return self.byline.endswith(MORE_AUTHORS)


@unique
class Source(Enum):
    COX = Publication("Cox regression", "Cox DR", 1972, "Regression models and life-tables", JRSS_B, 34, "187–220")
    EFRON_TIES = Publication(
        "Tied times",
        "Efron B",
        1977,
        "The efficiency of Cox's likelihood function for censored data",
        JASA,
        72,
        "557–565",
    )
    KAPLAN_MEIER = Publication(
        "Survival curves",
        "Kaplan EL, Meier P",
        1958,
        "Nonparametric estimation from incomplete observations",
        JASA,
        53,
        "457–481",
    )
    FINE_GRAY = Publication(
        "Subdistribution hazards",
        "Fine JP, Gray RJ",
        1999,
        "A proportional hazards model for the subdistribution of a competing risk",
        JASA,
        94,
        "496–509",
    )
    HURDLE = Publication(
        "Hurdle models",
        "Mullahy J",
        1986,
        "Specification and testing of some modified count data models",
        "Journal of Econometrics",
        33,
        "341–365",
    )
    ZERO_INFLATION = Publication(
        "Zero-inflated models",
        "Lambert D",
        1992,
        "Zero-inflated Poisson regression, with an application to defects in manufacturing",
        "Technometrics",
        34,
        "1–14",
    )
    ROOTOGRAM = Publication(
        "Rootograms",
        "Kleiber C, Zeileis A",
        2016,
        "Visualizing count data regressions using rootograms",
        "The American Statistician",
        70,
        "296–303",
    )
    GRAY = Publication(
        "Gray's test",
        "Gray RJ",
        1988,
        "A class of K-sample tests for comparing the cumulative incidence of a competing risk",
        "Annals of Statistics",
        16,
        "1141–1154",
    )
    ROYSTON_PARMAR = Publication(
        "Restricted mean survival time",
        "Royston P, Parmar MKB",
        2013,
        "Restricted mean survival time: an alternative to the hazard ratio for the design and analysis of randomized "
        "trials with a time-to-event outcome",
        "BMC Medical Research Methodology",
        13,
        "152",
    )
    IMAI = Publication(
        "Direct and indirect effects",
        "Imai K, Keele L, Tingley D",
        2010,
        "A general approach to causal mediation analysis",
        "Psychological Methods",
        15,
        "309–334",
    )
    HAYES = Publication(
        "Moderated mediation",
        "Hayes AF",
        2015,
        "An index and test of linear moderated mediation",
        "Multivariate Behavioral Research",
        50,
        "1–22",
    )
    PREACHER_SELIG = Publication(
        "Monte Carlo intervals of indirect effects",
        "Preacher KJ, Selig JP",
        2012,
        "Advantages of Monte Carlo confidence intervals for indirect effects",
        "Communication Methods and Measures",
        6,
        "77–98",
    )
    KARRISON = Publication(
        "Adjusted restricted means",
        "Karrison T",
        1987,
        "Restricted mean life with adjustment for covariates",
        JASA,
        82,
        "1169–1176",
    )
    ANDERSEN_GILL = Publication(
        "Recurrent events",
        "Andersen PK, Gill RD",
        1982,
        "Cox's regression model for counting processes: a large sample study",
        "Annals of Statistics",
        10,
        "1100–1120",
    )
    AALEN_JOHANSEN = Publication(
        "Cumulative incidence",
        "Aalen OO, Johansen S",
        1978,
        "An empirical transition matrix for non-homogeneous Markov chains based on censored observations",
        SCANDINAVIAN,
        5,
        "141–150",
    )
    REVERSE_KAPLAN_MEIER = Publication(
        "Median follow-up",
        "Schemper M, Smith TL",
        1996,
        "A note on quantifying follow-up in studies of failure time",
        "Controlled Clinical Trials",
        17,
        "343–346",
    )
    GRAMBSCH_THERNEAU = Publication(
        "The test of proportional hazards",
        "Grambsch PM, Therneau TM",
        1994,
        "Proportional hazards tests and diagnostics based on weighted residuals",
        "Biometrika",
        81,
        "515–526",
    )
    FIRTH = Publication(
        "Firth's penalty", "Firth D", 1993, "Bias reduction of maximum likelihood estimates", "Biometrika", 80, "27–38"
    )
    HEINZE_SCHEMPER = Publication(
        "Firth's penalty in logistic regression",
        "Heinze G, Schemper M",
        2002,
        "A solution to the problem of separation in logistic regression",
        STAT_MED,
        21,
        "2409–2419",
    )
    MODIFIED_POISSON = Publication(
        "Modified Poisson regression",
        "Zou G",
        2004,
        "A modified Poisson regression approach to prospective studies with binary data",
        "American Journal of Epidemiology",
        159,
        "702–706",
    )
    PROPORTIONAL_ODDS = Publication(
        "Proportional odds", "McCullagh P", 1980, "Regression models for ordinal data", JRSS_B, 42, "109–142"
    )
    BRANT = Publication(
        "The test of proportional odds",
        "Brant R",
        1990,
        "Assessing proportionality in the proportional odds model for ordinal logistic regression",
        "Biometrics",
        46,
        "1171–1178",
    )
    SPLINES = Publication(
        "Restricted cubic splines",
        "Durrleman S, Simon R",
        1989,
        "Flexible regression models with cubic splines",
        STAT_MED,
        8,
        "551–561",
    )
    LASSO = Publication(
        "The lasso", "Tibshirani R", 1996, "Regression shrinkage and selection via the lasso", JRSS_B, 58, "267–288"
    )
    RIDGE = Publication(
        "The ridge penalty",
        "Hoerl AE, Kennard RW",
        1970,
        "Ridge regression: Biased estimation for nonorthogonal problems",
        "Technometrics",
        12,
        "55–67",
    )
    ELASTIC_NET = Publication(
        "The elastic net",
        "Zou H, Hastie T",
        2005,
        "Regularization and variable selection via the elastic net",
        JRSS_B,
        67,
        "301–320",
    )
    SANDWICH = Publication(
        "Robust standard errors (HC0)",
        "White H",
        1980,
        "A heteroskedasticity-consistent covariance matrix estimator and a direct test for heteroskedasticity",
        "Econometrica",
        48,
        "817–838",
    )
    MACKINNON_WHITE = Publication(
        "HC1, HC3 and jackknife standard errors",
        "MacKinnon JG, White H",
        1985,
        "Some heteroskedasticity-consistent covariance matrix estimators with improved finite sample properties",
        "Journal of Econometrics",
        29,
        "305–325",
    )
    CLUSTERED = Publication(
        "Clustered standard errors",
        "Liang KY, Zeger SL",
        1986,
        "Longitudinal data analysis using generalized linear models",
        "Biometrika",
        73,
        "13–22",
    )
    TWO_WAY_CLUSTERS = Publication(
        "Two-way clustered standard errors",
        "Cameron AC, Gelbach JB, Miller DL",
        2011,
        "Robust inference with multiway clustering",
        "Journal of Business & Economic Statistics",
        29,
        "238–249",
    )
    BELL_MCCAFFREY = Publication(
        "The jackknife over clusters, and Satterthwaite's degrees of freedom",
        "Bell RM, McCaffrey DF",
        2002,
        "Bias reduction in standard errors for linear regression with multi-stage samples",
        "Survey Methodology",
        28,
        "169–181",
    )
    LINEARISATION = Publication(
        "Standard errors in surveys",
        "Binder DA",
        1983,
        "On the variances of asymptotically normal estimators from complex surveys",
        "International Statistical Review",
        51,
        "279–292",
    )
    BOOTSTRAP = Publication(
        "Percentile and basic bootstrap intervals",
        "Davison AC, Hinkley DV",
        1997,
        "Bootstrap methods and their application",
        "Cambridge University Press",
        is_book=True,
    )
    BCA = Publication(
        "BCa bootstrap intervals", "Efron B", 1987, "Better bootstrap confidence intervals", JASA, 82, "171–185"
    )
    RAO_WU = Publication(
        "The bootstrap in surveys",
        "Rao JNK, Wu CFJ",
        1988,
        "Resampling inference with complex survey data",
        JASA,
        83,
        "231–241",
    )
    CHAINED_EQUATIONS = Publication(
        "Imputation by chained equations",
        "van Buuren S, Groothuis-Oudshoorn K",
        2011,
        "mice: Multivariate imputation by chained equations in R",
        "Journal of Statistical Software",
        45,
        "1–67",
    )
    SMC_FCS = Publication(
        "Imputation compatible with the model",
        "Bartlett JW, Seaman SR, White IR, Carpenter JR",
        2015,
        "Multiple imputation of covariates by fully conditional specification: Accommodating the substantive model",
        "Statistical Methods in Medical Research",
        24,
        "462–487",
    )
    WHITE_ROYSTON = Publication(
        "Imputation for a Cox model",
        "White IR, Royston P",
        2009,
        "Imputing missing covariate values for the Cox model",
        STAT_MED,
        28,
        "1982–1998",
    )
    RUBIN = Publication(
        "Rubin's rules", "Rubin DB", 1987, "Multiple imputation for nonresponse in surveys", "Wiley", is_book=True
    )
    BARNARD_RUBIN = Publication(
        "Degrees of freedom after imputation",
        "Barnard J, Rubin DB",
        1999,
        "Small-sample degrees of freedom with multiple imputation",
        "Biometrika",
        86,
        "948–955",
    )
    POOLED_WALD = Publication(
        "Joint tests after imputation (D1)",
        "Li KH, Raghunathan TE, Rubin DB",
        1991,
        "Large-sample significance levels from multiply imputed data using moment-based statistics and an F "
        "reference distribution",
        JASA,
        86,
        "1065–1073",
    )
    STANDARDISATION = Publication(
        "Marginal standardisation",
        "Muller CJ, MacLehose RF",
        2014,
        "Estimating predicted probabilities from logistic regression: Different methods correspond to different "
        "target populations",
        "International Journal of Epidemiology",
        43,
        "962–970",
    )
    WILSON = Publication(
        "The score interval of a proportion",
        "Wilson EB",
        1927,
        "Probable inference, the law of succession, and statistical inference",
        JASA,
        22,
        "209–212",
    )
    NEWCOMBE = Publication(
        "The score interval of a risk difference",
        "Newcombe RG",
        1998,
        "Interval estimation for the difference between independent proportions: Comparison of eleven methods",
        STAT_MED,
        17,
        "873–890",
    )
    KOOPMAN = Publication(
        "The score interval of a risk ratio",
        "Koopman PAR",
        1984,
        "Confidence intervals for the ratio of two binomial proportions",
        "Biometrics",
        40,
        "513–517",
    )
    RERI = Publication(
        "Additive interaction",
        "Hosmer DW, Lemeshow S",
        1992,
        "Confidence interval estimation of interaction",
        "Epidemiology",
        3,
        "452–456",
    )
    HOLM = Publication(
        "Holm's adjustment",
        "Holm S",
        1979,
        "A simple sequentially rejective multiple test procedure",
        SCANDINAVIAN,
        6,
        "65–70",
    )
    CRONBACH = Publication(
        "Internal consistency",
        "Cronbach LJ",
        1951,
        "Coefficient alpha and the internal structure of tests",
        "Psychometrika",
        16,
        "297–334",
    )
    TUKEY_KRAMER = Publication(
        "Tukey's method, in groups of any size",
        "Kramer CY",
        1956,
        "Extension of multiple range tests to group means with unequal numbers of replications",
        "Biometrics",
        12,
        "307–310",
    )
    GAMES_HOWELL = Publication(
        "Tukey's method with robust standard errors",
        "Games PA, Howell JF",
        1976,
        "Pairwise multiple comparison procedures with unequal n's and/or variances: A Monte Carlo study",
        "Journal of Educational Statistics",
        1,
        "113–125",
    )
    HARRELL = Publication(
        "Concordance, and the correction for optimism",
        "Harrell FE, Lee KL, Mark DB",
        1996,
        "Multivariable prognostic models: Issues in developing models, evaluating assumptions and adequacy, and "
        "measuring and reducing errors",
        STAT_MED,
        15,
        "361–387",
    )
    DELONG = Publication(
        "The interval of the AUC",
        "DeLong ER, DeLong DM, Clarke-Pearson DL",
        1988,
        "Comparing the areas under two or more correlated receiver operating characteristic curves: A nonparametric"
        " approach",
        "Biometrics",
        44,
        "837–845",
    )
    DECISION_CURVES = Publication(
        "Net benefit",
        "Vickers AJ, Elkin EB",
        2006,
        "Decision curve analysis: A novel method for evaluating prediction models",
        "Medical Decision Making",
        26,
        "565–574",
    )
    STATSMODELS = Publication(
        "The cross-check",
        "Seabold S, Perktold J",
        2010,
        "statsmodels: Econometric and statistical modeling with Python",
        "Proceedings of the 9th Python in Science Conference",
    )
    MIXED_MODELS = Publication(
        "Linear mixed models",
        "Bates D, Mächler M, Bolker B, Walker S",
        2015,
        "Fitting linear mixed-effects models using lme4",
        "Journal of Statistical Software",
        67,
        "1–48",
    )
    MIXED_TESTS = Publication(
        "Satterthwaite's tests in mixed models",
        "Kuznetsova A, Brockhoff PB, Christensen RHB",
        2017,
        "lmerTest package: Tests in linear mixed effects models",
        "Journal of Statistical Software",
        82,
        "1–26",
    )
    KENWARD_ROGER = Publication(
        "Joint tests under an unstructured covariance",
        "Kenward MG, Roger JH",
        1997,
        "Small sample inference for fixed effects from restricted maximum likelihood",
        "Biometrics",
        53,
        "983–997",
    )
    NAKAGAWA = Publication(
        "R² and the intraclass correlation of mixed models",
        "Nakagawa S, Johnson PCD, Schielzeth H",
        2017,
        "The coefficient of determination R² and intra-class correlation coefficient from generalized linear "
        "mixed-effects models revisited and expanded",
        "Journal of the Royal Society Interface",
        14,
        "20170213",
    )
    PROPENSITY_SCORE = Publication(
        "Propensity scores",
        "Rosenbaum PR, Rubin DB",
        1983,
        "The central role of the propensity score in observational studies for causal effects",
        "Biometrika",
        70,
        "41–55",
    )
    BALANCING_WEIGHTS = Publication(
        "Propensity weights",
        "Li F, Morgan KL, Zaslavsky AM",
        2018,
        "Balancing covariates via propensity score weighting",
        JASA,
        113,
        "390–400",
    )
    ESTIMATED_WEIGHTS = Publication(
        "Errors under estimated weights",
        "Lunceford JK, Davidian M",
        2004,
        "Stratification and weighting via the propensity score in estimation of causal treatment effects: a "
        "comparative study",
        STAT_MED,
        23,
        "2937–2960",
    )
    BALANCE = Publication(
        "Balance",
        "Austin PC",
        2009,
        "Balance diagnostics for comparing the distribution of baseline covariates between treatment groups in "
        "propensity-score matched samples",
        STAT_MED,
        28,
        "3083–3107",
    )
    E_VALUE = Publication(
        "E-values",
        "VanderWeele TJ, Ding P",
        2017,
        "Sensitivity analysis in observational research: introducing the E-value",
        "Annals of Internal Medicine",
        167,
        "268–274",
    )
    IMPUTATION_ESTIMATOR = Publication(
        "Staggered adoption: the imputation estimator",
        "Borusyak K, Jaravel X, Spiess J",
        2024,
        "Revisiting event-study designs: Robust and efficient estimation",
        "Review of Economic Studies",
        91,
        "3253–3285",
    )
    STAGGERED_TIMING = Publication(
        "Staggered adoption: the bias of fixed effects",
        "Goodman-Bacon A",
        2021,
        "Difference-in-differences with variation in treatment timing",
        "Journal of Econometrics",
        225,
        "254–277",
    )
    HELD_OUT_PERIODS = Publication(
        "Staggered adoption: the periods before it",
        "Liu L, Wang Y, Xu Y",
        2024,
        "A practical guide to counterfactual estimators for causal inference with time-series cross-sectional data",
        "American Journal of Political Science",
        68,
        "160–176",
    )
    ANDERSON_RUBIN = Publication(
        "Instruments: intervals that allow for weakness",
        "Anderson TW, Rubin H",
        1949,
        "Estimation of the parameters of a single equation in a complete system of stochastic equations",
        "Annals of Mathematical Statistics",
        20,
        "46–63",
    )
    VALID_T_RATIO = Publication(
        "Instruments: the F that conventional intervals need",
        "Lee DS, McCrary J, Moreira MJ, Porter J",
        2022,
        "Valid t-ratio inference for IV",
        "American Economic Review",
        112,
        "3260–3290",
    )
    CONDITIONAL_F = Publication(
        "Instruments: the conditional F",
        "Sanderson E, Windmeijer F",
        2016,
        "A weak instrument F-test in linear IV models with multiple endogenous variables",
        "Journal of Econometrics",
        190,
        "212–221",
    )
    SARGAN = Publication(
        "Instruments: over-identification",
        "Sargan JD",
        1958,
        "The estimation of economic relationships using instrumental variables",
        "Econometrica",
        26,
        "393–415",
    )
    HANSEN = Publication(
        "Instruments: robust over-identification",
        "Hansen LP",
        1982,
        "Large sample properties of generalized method of moments estimators",
        "Econometrica",
        50,
        "1029–1054",
    )
    LOCAL_EFFECTS = Publication(
        "Instruments: whom the estimate describes",
        "Imbens GW, Angrist JD",
        1994,
        "Identification and estimation of local average treatment effects",
        "Econometrica",
        62,
        "467–475",
    )
    STROBE = Publication(
        "The checklist for observational studies",
        "von Elm E, Altman DG, Egger M, Pocock SJ, Gøtzsche PC, Vandenbroucke JP",
        2007,
        "The Strengthening the Reporting of Observational Studies in Epidemiology (STROBE) statement: Guidelines "
        "for reporting observational studies",
        "Lancet",
        370,
        "1453–1457",
    )
    CONSORT = Publication(
        "The checklist for trials",
        "Hopewell S, Chan AW, Collins GS, Hróbjartsson A, Moher D, Schulz KF, et al",
        2025,
        "CONSORT 2025 statement: Updated guideline for reporting randomised trials",
        "BMJ",
        389,
        "e081123",
    )
    TRIPOD = Publication(
        "The checklist for prediction models",
        "Collins GS, Moons KGM, Dhiman P, Riley RD, Beam AL, Van Calster B, et al",
        2024,
        "TRIPOD+AI statement: Updated guidance for reporting clinical prediction models that use regression or "
        "machine learning methods",
        "BMJ",
        385,
        "e078378",
    )
