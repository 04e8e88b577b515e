"""The bootstrap, against loops of warm-started fits on the same resamples."""

from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
from common import REPORTS, Ratio, agree, fastest, fastest_in_turn, generated, glum_regressor, with_glum
from scipy import special
from sklearn.linear_model import LogisticRegression, Ridge

import statreport as sr

ALPHA = 14.0


def newton(x, y, counts, start, tolerance=1e-9):
    """The loop that a NumPy user would write. `start` is (columns, classes - 1)."""
    kept = counts > 0
    x, weights, beta = x[kept], counts[kept, None], start.copy()
    target = y[kept, None] == np.arange(1, beta.shape[1] + 1)
    for _ in range(30):
        if beta.shape[1] == 1:
            p = special.expit(x @ beta)
            hessian = x.T @ (x * (weights * p * (1 - p)))
        else:
            odds = np.exp(x @ beta)
            p = odds / (1 + odds.sum(axis=1, keepdims=True))
            spread = (p[:, :, None] * x[:, None]).reshape(len(x), -1)
            hessian, width = -spread.T @ (spread * weights), x.shape[1]
            for k in range(beta.shape[1]):
                block = slice(k * width, (k + 1) * width)
                hessian[block, block] += x.T @ (spread[:, block] * weights)
        gradient = ((weights * (target - p)).T @ x).ravel()
        step = np.linalg.solve(hessian, gradient)
        beta += step.reshape(-1, x.shape[1]).T
        if step @ gradient < tolerance:
            break
    return beta.T.ravel()


def classifier_peers(x, y, start):
    binary = start.shape[1] == 1

    def by_statsmodels(counts):
        rows = np.repeat(np.arange(len(y)), counts)
        model = (sm.Logit if binary else sm.MNLogit)(y[rows], x[rows], check_rank=False)
        return model.fit(start.ravel("F"), method="newton", tol=1e-6, disp=False, skip_hessian=True).params.ravel("F")

    learner = LogisticRegression(C=np.inf, solver="newton-cholesky", warm_start=True, fit_intercept=False, tol=1e-6)

    def by_scikit_learn(counts):
        kept = counts > 0
        learner.coef_ = start.T.copy() if binary else np.vstack([np.zeros(len(start)), start.T])
        found = learner.fit(x[kept], y[kept], sample_weight=counts[kept]).coef_
        return (found if binary else found[1:] - found[0]).ravel()

    def by_glum(counts):
        kept = counts > 0
        model = glum_regressor()(family="binomial", alpha=0, start_params=start[:, 0].copy(), gradient_tol=1e-6)
        model.fit(x[kept, 1:], y[kept], sample_weight=counts[kept])
        return np.r_[model.intercept_, model.coef_]

    peers = {"statsmodels": by_statsmodels, "scikit-learn": by_scikit_learn}
    peers = with_glum(peers, by_glum) if binary else peers
    return peers, lambda counts: newton(x, y, counts, start, 1e-5), lambda counts: newton(x, y, counts, start, 1e-14)


def ridge_peers(x, y):
    centre, scale = x[:, 1:].mean(axis=0), x[:, 1:].std(axis=0)
    z = np.column_stack([np.ones(len(x)), (x[:, 1:] - centre) / scale])
    penalty = ALPHA * (np.arange(z.shape[1]) > 0)

    def raw(beta):
        return np.r_[beta[0] - beta[1:] / scale @ centre, beta[1:] / scale]

    def by_numpy(counts):
        weighted = z.T * counts
        return raw(np.linalg.solve(weighted @ z + np.diag(penalty), weighted @ y))

    def by_statsmodels(counts):
        rows = np.repeat(np.arange(len(y)), counts)
        return raw(sm.OLS(y[rows], z[rows], hasconst=True).fit_regularized(alpha=penalty / len(y), L1_wt=0).params)

    def fitted(model, counts):
        kept = counts > 0
        model.fit(z[kept, 1:], y[kept], sample_weight=counts[kept])
        return raw(np.r_[model.intercept_, model.coef_])

    peers = {
        "statsmodels": by_statsmodels,
        "scikit-learn": lambda counts: fitted(Ridge(ALPHA), counts),
    }
    peers = with_glum(peers, lambda counts: fitted(glum_regressor()(alpha=ALPHA / len(y), l1_ratio=0), counts))
    return peers, by_numpy, by_numpy


def race(name, frame, outcome, replicates, sampled, target, **options):
    """The peers' loops run over the first `sampled` resamples that are not separated, and are scaled up."""
    model = sr.fit(f"{outcome} ~ .", frame, interval="wald", **options)
    ours, boot = fastest(lambda: model.bootstrap(replicates, workers=1))
    x, y = np.column_stack([np.ones(len(frame)), frame.drop(columns=outcome)]).astype(float), frame[outcome].to_numpy()
    start = model.coefficients["estimate"].to_numpy().reshape(-1, x.shape[1]).T
    peers, by_hand, exact = ridge_peers(x, y) if "penalty" in options else classifier_peers(x, y, start)
    chosen = np.flatnonzero(np.isfinite(boot.draws).all(axis=1))[:sampled]
    counts, spread = [boot.counts(index) for index in chosen], boot.draws[chosen].std(axis=0)
    errors = model.coefficients["std_error"].astype(float).fillna(pd.Series(spread)).to_numpy()
    agree(f"{name}, against exact refits", (boot.draws[chosen] - [exact(one) for one in counts]) / errors, 1e-4)
    times = {}
    for peer, refit in {**peers, "a NumPy Newton loop": by_hand}.items():
        seconds, draws = fastest(lambda refit=refit: np.array([refit(one) for one in counts]), 2)
        agree(f"{name}, against {peer}", (draws - boot.draws[chosen]) / errors, 1e-2)
        times[peer] = seconds * replicates / len(chosen)
    best = min(peers, key=times.get)
    work = f"bootstrap: {name} ({replicates:,})"
    yield Ratio(work, f"{best}, the fastest peer", ours, times[best], f">= {target}")
    yield Ratio("the same", "a NumPy Newton loop", ours, times["a NumPy Newton loop"])
    one, two = fastest_in_turn([partial(model.bootstrap, replicates, workers=count) for count in (1, 2)])
    agree(f"{name}, on two threads", np.nan_to_num(model.bootstrap(replicates, workers=2).draws - boot.draws), 0)
    yield Ratio("the same on two threads", "our one thread", two, one, ">= 1.6" * (len(frame) > 10_000))


def run():
    births = pd.read_csv(REPORTS / "birthwt/birthwt.csv")[["low", "smoke", "age", "lwt", "race", "preterm", "ht", "ui"]]
    yield from race("birthwt logit", pd.get_dummies(births, drop_first=True, dtype=float), "low_Yes", 10_000, 300, 35)
    fair = sm.datasets.fair.load_pandas().data
    yield from race("fair logit", fair.assign(affairs=1 * (fair["affairs"] > 0)), "affairs", 2_000, 100, 35)
    votes = pd.read_csv(REPORTS / "anes96/anes96.csv").drop(columns="party")
    yield from race("anes96, 7 classes", votes, "PID", 2_000, 100, 35, family="multinomial", baseline=0)
    houses = pd.read_csv(REPORTS / "ames-ridge/ames.csv").dropna()
    yield from race("Ames ridge", houses, "price", 10_000, 300, 20, penalty="ridge", alpha=ALPHA)
    yield from race("logit, 50,000 x 20", generated(50_000, 20), "y", 2_000, 20, 35)
