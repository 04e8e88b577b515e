"""Resamples that lose the few events of a large group. Which ones do is counted here from their rows alone."""

import numpy as np
import pandas as pd
import pytest

import statreport as sr

ROWS = 1000
REPLICATES = 250


def rare(events=3, others=12):
    """`few` marks the treated arm's events."""
    random = np.random.default_rng(4)
    place = np.tile(np.arange(ROWS), 2)
    treated = np.repeat([1, 0], ROWS)
    y = 1 * (place < np.where(treated, events, others))
    return pd.DataFrame(
        {
            "treated": treated,
            "y": y,
            "few": (y == 1) & (treated == 1),
            "x": random.uniform(size=2 * ROWS),
            "weight": random.uniform(1, 2, 2 * ROWS),
            "copies": np.where(y, 1, random.integers(1, 4, 2 * ROWS)),
            "pair": place + ROWS * treated * (place < 40),
            "grade": y * (1 + place % 2),
            "count": y * (1 + 3 * (place % 3)),
            "time": np.where(y, random.uniform(size=2 * ROWS), 2.0),
            "spared": 1 - y,
        }
    )


MODELS = {
    "logit": ("y ~ treated", {}),
    "logit of the opposite": ("spared ~ treated", {}),
    "adjusted": ("y ~ treated + x", {}),
    "probit": ("y ~ treated", {"family": "probit"}),
    "risk ratio": ("y ~ treated", {"family": "poisson"}),
    "poisson": ("count ~ treated", {"family": "poisson"}),
    "negative binomial": ("count ~ treated", {"family": "negative-binomial"}),
    "ordinal": ("grade ~ treated", {"family": "ordinal"}),
    "cox": ("Surv(time, y) ~ treated", {}),
    "frequency weights": ("y ~ treated", {"weights": "copies", "weight_type": "frequency"}),
    "sampling weights": ("y ~ treated", {"weights": "weight", "weight_type": "sampling"}),
    "clusters": ("y ~ treated", {"cluster": "pair"}),
    "part of the rows": ("y ~ treated", {"bootstrap_fraction": 0.6}),
}


def lacking(boot, rows):
    return np.array([not boot.counts(index)[np.asarray(rows)].any() for index in range(len(boot.draws))])


def draws_of(model, boot, term="treated"):
    return boot.draws[:, (model.coefficients["term"] == term).to_numpy()]


@pytest.mark.slow
@pytest.mark.parametrize("events", [1, 3])
@pytest.mark.parametrize(("formula", "options"), MODELS.values(), ids=MODELS)
def test_every_resample_without_the_events_diverges_and_no_other(formula, options, events):
    frame = rare(events, 40)
    model = sr.fit(formula, frame, as_is="pair", **options)
    boot = model.bootstrap(REPLICATES)
    expected = lacking(boot, frame["few"])
    draws = draws_of(model, boot)[:, 0]
    assert expected.sum() > 5
    assert (np.isinf(draws) == expected).all()
    assert np.abs(draws[~expected]).max() < 8
    assert (boot.separated, boot.failed) == (expected.sum(), 0)


def test_one_class_of_several():
    frame = rare(4, 40)
    model = sr.fit("grade ~ treated", frame, family="multinomial", baseline=0, as_is="pair")
    boot = model.bootstrap(REPLICATES)
    expected = np.column_stack([lacking(boot, frame["few"] & (frame["grade"] == grade)) for grade in (1, 2)])
    assert (np.isneginf(draws_of(model, boot)) == expected).all()
    assert boot.separated == expected.any(axis=1).sum() > 20


def test_matched_pairs_with_few_that_disagree():
    """The case alone is exposed in 400 pairs, and the control alone in 3."""
    pair = np.repeat(np.arange(403), 2)
    case = np.tile([1, 0], 403)
    frame = pd.DataFrame({"pair": pair, "case": case, "treated": np.where(pair < 3, 1 - case, case)})
    model = sr.fit("case ~ treated + strata(pair)", frame)
    boot = model.bootstrap(REPLICATES)
    expected = lacking(boot, pair < 3)
    assert (np.isposinf(boot.draws[:, 0]) == expected).all()
    assert boot.separated == expected.sum() > 5


@pytest.mark.parametrize("rows", [200, 500, 5000])
@pytest.mark.parametrize("events", [2, 3, 5, 8])
def test_the_other_resamples_are_the_odds_ratios_of_their_tables(rows, events):
    place = np.tile(np.arange(rows), 2)
    treated = np.repeat([1, 0], rows)
    y = 1 * (place < np.where(treated, events, 12))
    boot = sr.fit("y ~ treated", pd.DataFrame({"y": y, "treated": treated})).bootstrap(125)
    a, b, c, d = np.array([np.bincount(2 * treated + y, boot.counts(index)) for index in range(125)]).T
    with np.errstate(divide="ignore"):
        assert boot.draws[:, 1] == pytest.approx(np.log(a * d / (b * c)), abs=1e-4 * np.sqrt(1 / events + 1 / 12))
