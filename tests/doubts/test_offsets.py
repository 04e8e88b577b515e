"""An offset without its logarithm."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import estimates, mentions, refusal

import statreport as sr


def cohort(longest=5.0, rows=300, seed=0):
    random = np.random.default_rng(seed)
    exposed = random.integers(0, 2, rows)
    years = (random.uniform(0.3, 1, rows) * longest / (2 - exposed)).round(2)
    return pd.DataFrame({"exposed": exposed, "years": years, "events": random.poisson(2 * years / longest)})


@pytest.mark.parametrize("family", ["poisson", "negative-binomial"])
@pytest.mark.parametrize("longest", [0.5, 5, 45])
@pytest.mark.parametrize("rows", [25, 300])
def test_a_time_is_asked_about(family, longest, rows):
    frame = cohort(longest, rows)
    formula = "events ~ exposed + offset(years)"
    mentions(refusal(sr.fit, formula, frame, family=family), "offset(log(years))", 'as_is = ["years"]')


def test_each_answer_gives_its_own_model():
    frame = cohort()
    for offset, values, answer in (("log(years)", np.log(frame["years"]), []), ("years", frame["years"], ["years"])):
        peer = smf.poisson("events ~ exposed", frame, offset=values).fit(disp=0)
        found = estimates(f"events ~ exposed + offset({offset})", frame, as_is=answer)
        np.testing.assert_allclose(found, peer.params, rtol=1e-6)


@pytest.mark.parametrize(
    ("offset", "options", "advice"),
    [
        ("years / 2", {}, "offset(log(years / 2))"),
        ("time", {"derive": {"time": "years * 2"}}, "offset(log(time))"),
        ("log10(years)", {}, "log in place of log10"),
        ("log_years", {}, "offset(log(log_years))"),
        ("whole", {}, "of zero with the option exclude"),
    ],
)
def test_other_ways_to_miss_the_logarithm(offset, options, advice):
    frame = cohort(rows=2000).assign(log_years=lambda f: f["years"], whole=lambda f: f["years"] // 1)
    assert advice in refusal(sr.fit, f"events ~ exposed + offset({offset})", frame, **options)


@pytest.mark.parametrize(
    ("name", "rows", "digits"), [("lnpy", 25, 2), ("log_py", 25, 2), ("size", 25, 12), ("size", 3000, 2)]
)
@pytest.mark.parametrize("seed", range(4))
def test_a_logarithm_that_was_taken_beforehand_is_left_alone(name, rows, digits, seed):
    frame = cohort(900, rows, seed)
    sr.fit(f"events ~ exposed + offset({name})", frame.assign(**{name: np.log(frame["years"]).round(digits)}))


def test_a_derived_logarithm_and_the_offset_of_a_hazard_are_left_alone():
    frame = cohort(500).assign(died=lambda f: (f["events"] > 0) * 1, score=lambda f: f.index % 3)
    sr.fit("events ~ exposed + offset(size)", frame, derive={"size": "log(years)"})
    sr.fit("Surv(years, died) ~ exposed + offset(score)", frame)
