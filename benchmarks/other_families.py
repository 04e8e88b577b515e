"""The bootstraps of Poisson, ordinal and Cox models, against loops of warm-started fits on the same resamples."""

from time import process_time

import numpy as np
import statsmodels.api as sm
from common import Ratio, agree, fastest, generated, glum_regressor, with_glum
from r_peer import has_r, timed_in_r
from sklearn.linear_model import PoissonRegressor
from statsmodels.miscmodels.ordinal_model import OrderedModel
from survival import FORMULA, cohort

import statreport as sr

ROWS = 3_000
COLUMNS = 10
REPLICATES = 2_000


def _poisson_peers(x, y, start):
    with_ones = sm.add_constant(x)
    learner = PoissonRegressor(alpha=0, solver="newton-cholesky", warm_start=True, tol=1e-6)

    def by_statsmodels(counts):
        rows = np.repeat(np.arange(len(y)), counts)
        model = sm.Poisson(y[rows], with_ones[rows], check_rank=False)
        return model.fit(start, method="newton", tol=1e-6, disp=False, skip_hessian=True).params

    def fitted(model, counts):
        kept = counts > 0
        model.fit(x[kept], y[kept], sample_weight=counts[kept])
        return np.r_[model.intercept_, model.coef_]

    def by_scikit_learn(counts):
        learner.intercept_ = start[0]
        learner.coef_ = start[1:].copy()
        return fitted(learner, counts)

    def by_glum(counts):
        settings = {"family": "poisson", "alpha": 0, "start_params": start.copy(), "gradient_tol": 1e-6}
        return fitted(glum_regressor()(**settings), counts)

    return with_glum({"statsmodels": by_statsmodels, "scikit-learn": by_scikit_learn}, by_glum)


def _ordinal_peers(x, y, _):
    start = OrderedModel(y, x, distr="logit").fit(method="bfgs", gtol=1e-8, maxiter=1000, disp=False).params

    def by_statsmodels(counts):
        rows = np.repeat(np.arange(len(y)), counts)
        model = OrderedModel(y[rows], x[rows], distr="logit")
        return model.fit(start, method="lbfgs", pgtol=1e-6, factr=1e3, disp=False, skip_hessian=True).params[:COLUMNS]

    return {"statsmodels": by_statsmodels}


def _race(family, frame, make_peers, sampled):
    model = sr.fit("y ~ .", frame, family=family)
    ours, boot = fastest(lambda: model.bootstrap(REPLICATES, workers=1), 5)
    table = model.coefficients
    counts = [boot.counts(index) for index in range(sampled)]
    peers = make_peers(frame.drop(columns="y").to_numpy(), frame["y"].to_numpy(), table["estimate"].to_numpy())
    times = {}
    for peer, refit in peers.items():
        seconds, draws = fastest(lambda refit=refit: np.array([refit(one) for one in counts]), 2)
        agree(f"{family}, against {peer}", (draws - boot.draws[:sampled]) / table["std_error"].to_numpy(), 1e-2)
        times[peer] = seconds * REPLICATES / sampled
    best = min(times, key=times.get)
    work = f"bootstrap: {family}, {ROWS:,} x {COLUMNS} ({REPLICATES:,})"
    return Ratio(work, f"{best}, the fastest peer", ours, times[best], ">= 20")


def _cox(work, frame, sampled=100):
    model = sr.fit(FORMULA, frame)
    ours, boot = fastest(lambda: model.bootstrap(REPLICATES, workers=1), clock=process_time)
    counts = {f"c{index}": boot.counts(index) for index in range(sampled)}
    setup = """
        x <- as.matrix(data[startsWith(names, "x")])
        y <- Surv(data$time, data$died)
        control <- coxph.control()
        refit <- function(rows, start) {
          coxph.fit(x[rows, ], y[rows], NULL, NULL, start, control, NULL, "efron", NULL, resid = FALSE)$coefficients
        }
        start <- refit(seq_len(rows), NULL)
        resamples <- lapply(data[startsWith(names, "c")], function(counts) rep(seq_len(rows), counts))
    """
    seconds, draws = timed_in_r("survival", "sapply(resamples, refit, start)", frame.assign(**counts), "fit", setup)
    errors = model.coefficients["std_error"].to_numpy()
    agree(work, (draws.reshape(sampled, -1) - boot.draws[:sampled]) / errors, 1e-3)
    return Ratio(work, "a loop of R's `coxph.fit`", ours, seconds * REPLICATES / sampled, ">= 3")


def run():
    random = np.random.default_rng(2)
    frame = generated(ROWS, COLUMNS).drop(columns="y")
    eta = frame.to_numpy() @ random.normal(scale=0.5 / np.sqrt(COLUMNS), size=COLUMNS)
    yield _race("poisson", frame.assign(y=random.poisson(np.exp(eta + 0.5))), _poisson_peers, 100)
    grades = np.digitize(2 * eta + random.logistic(size=ROWS), [-1.5, -0.5, 0.5, 1.5])
    yield _race("ordinal", frame.assign(y=grades), _ordinal_peers, 10)
    if has_r("survival"):
        frame = cohort(ROWS, COLUMNS)
        yield _cox(f"bootstrap: Cox, {ROWS:,} x {COLUMNS} ({REPLICATES:,})", frame)
        yield _cox("the same in whole days, so with ties", frame.assign(time=np.ceil(frame["time"])))
