import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.optimize import linprog
from support import finding, mentions

import statreport as sr


def is_separated(x, y, classes):
    """Konis's linear programme: can the margins sum above zero with none below it?"""
    unit = np.eye(classes)[:, 1:]
    margins = np.array(
        [np.kron(unit[observed] - unit[k], row) for row, observed in zip(x, y, strict=True) for k in range(classes)]
    )
    return linprog(-margins.sum(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1)).fun < -1e-7


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, 3])
def test_separation_is_found_exactly_where_a_linear_programme_finds_it(classes):
    random, verdicts = np.random.default_rng(classes), []
    for _ in range(120):
        x = random.integers(-2, 3, (7 * classes, 3)) * [1, 10, 0.1]
        eta = x / [1, 10, 0.1] @ random.normal(size=(3, classes))
        y = (eta + random.gumbel(size=eta.shape)).argmax(axis=1)
        if len(set(y)) == classes:
            frame = pd.DataFrame(x).add_prefix("x").assign(y=[f"class {k}" for k in y])
            model = sr.fit("y ~ .", frame, as_is=list(frame))
            verdicts.append(is_separated(sm.add_constant(x), y, classes))
            assert any(found["code"] == "separation" for found in model.findings) == verdicts[-1]
    assert 15 < sum(verdicts) < len(verdicts) - 15


@pytest.mark.parametrize("solver", ["newton", "gd"])
def test_joint_separation_names_the_variables_that_cause_it(solver):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=["a", "noise", "b"])
    model = sr.fit("y ~ a + noise + b", frame.assign(y=frame["a"] + frame["b"] > 0), solver=solver)
    mentions(finding(model, "separation"), "show complete separation", "a and b together")
    assert ("firth" in finding(model, "separation")) == (solver == "newton")  # gd would refuse it
    assert model.coefficients["estimate"].isna().all()


def test_one_overlapping_pair_is_steep_but_finite():
    x = np.r_[np.linspace(-50, -0.01, 200), np.linspace(0.01, 50, 200), -1e-4, 1e-4]
    y = np.r_[np.zeros(200), np.ones(200), 1, 0]
    model = sr.fit("y ~ x", pd.DataFrame({"x": x, "y": y}))
    assert "separation" not in [found["code"] for found in model.findings]
    slope = model.coefficients["estimate"][1]
    assert abs(x @ (y - (1 + np.tanh(slope * x / 2)) / 2)) < 1e-9
