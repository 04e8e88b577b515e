"""Changes to the data that must change nothing, or change it predictably."""

import numpy as np
import pytest
from support import TERMS, analysed, estimates, every_family, survey

import statreport as sr

every_penalty = pytest.mark.parametrize(
    "options", [{}, {"penalty": "ridge", "alpha": 5}, {"penalty": "lasso", "alpha": 5}], ids=["none", "ridge", "lasso"]
)


def table(outcome, frame, **options):
    found = sr.fit(f"{outcome} ~ {TERMS}", frame, **options).coefficients
    return found[["estimate", "std_error", "lower", "upper", "p_value"]].to_numpy(float)


def same(values):
    return pytest.approx(values, rel=1e-5, abs=1e-9, nan_ok=True)


@every_family
@every_penalty
def test_row_order(outcome, options):
    assert table(outcome, survey().sample(frac=1, random_state=0), **options) == same(
        table(outcome, survey(), **options)
    )


@every_family
@every_penalty
def test_rescaling_a_column(outcome, options):
    frame, formula = survey(), f"{outcome} ~ {TERMS}"
    scaled = estimates(formula, frame.assign(x=frame["x"] * 1e6), **options).reshape(-1, 6) * [1, 1e6, 1, 1, 1, 1]
    assert scaled.ravel() == same(estimates(formula, frame, **options))


@every_family
@every_penalty
def test_frequency_weights_equal_repeated_rows(outcome, options):
    frame = survey()
    repeated = table(outcome, frame.loc[frame.index.repeat(frame["copies"])], **options)
    assert table(outcome, frame, weights="copies", weight_type="frequency", **options) == same(repeated)


@pytest.mark.slow
@every_family
def test_frequency_weights_give_the_metrics_and_table_one_of_repeated_rows(outcome):
    frame, formula = survey(), f"{outcome} ~ {TERMS}"
    weighted = sr.analyze(formula, frame, weights="copies", weight_type="frequency", bootstrap=0)
    repeated = sr.analyze(formula, frame.loc[frame.index.repeat(frame["copies"])], bootstrap=0)
    assert weighted.table("metrics")["estimate"].to_numpy() == same(repeated.table("metrics")["estimate"].to_numpy())
    first, second = (result.to_dict()["table1"]["variables"] for result in (weighted, repeated))
    assert np.array(first[1]["cells"]) == same(np.array(second[1]["cells"]))
    assert first[3]["levels"] == second[3]["levels"]


@every_family
@every_penalty
def test_rescaling_sampling_weights(outcome, options):
    frame, options = survey(), options | {"weights": "weight", "weight_type": "sampling"}
    assert table(outcome, frame.assign(weight=frame["weight"] * 1e4), **options) == same(
        table(outcome, frame, **options)
    )


@pytest.mark.parametrize("options", [{}, {"penalty": "lasso", "alpha": 5}, {"penalty": "ridge"}], ids=str)
def test_the_baseline_changes_no_probability(options):
    frame = survey()
    first, second = (
        sr.fit(f"mode ~ {TERMS}", frame, baseline=name, **options).predict(frame) for name in ("bus", "walk")
    )
    assert first.drop(columns="predicted").to_numpy() == same(second.drop(columns="predicted").to_numpy())


def test_the_other_event_turns_every_estimate_round():
    assert estimates(f"ill ~ {TERMS}", survey(), "lower", event=0) == same(
        -estimates(f"ill ~ {TERMS}", survey(), "upper")
    )


@every_family
def test_the_reference_level_changes_no_test(outcome):
    first, second = (analysed(f"{outcome} ~ x + treated * group", survey(), reference={"group": g}) for g in "ac")
    for name in ("terms", "predictors"):
        one, other = ([row["p_value"] for row in model[name] if row["p_value"]] for model in (first, second))
        assert one and one == same(other)
