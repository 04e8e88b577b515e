"""Surv(), offset() and strata() as a formula reads them, before any family does."""

import json

import numpy as np
import pandas as pd
import pytest
from support import mentions, refusal

import statreport as sr
from statreport.data.designs.design_builder import DesignBuilder
from statreport.data.drawing.study_sample import draw_sample
from statreport.data.encoding import Encoding
from statreport.data.formula.rewriting import with_terms_added, with_terms_replaced
from statreport.data.outcomes import as_event
from statreport.estimates.new_rows import read_columns
from statreport.study.user_input import make_study

FRAME = pd.DataFrame(
    {
        "start": [0, 1, 0, 2, 0, 3, 1, 0],
        "stop": [4, 5, 2, 9, 7, 6, 8, 3],
        "status": [2, 1, 0, 2, 1, 2, 0, 2],
        "died": [1, 0, 0, 1, 0, 1, 0, 1],
        "x": [0.5, 1.5, -1.0, 2.0, 0.1, -0.4, 0.9, 1.1],
        "site": list("NNSSNNSS"),
        "ward": [10, 2, 2, 2, 10, 2, 2, 2],
    }
)


def designed(formula, frame=FRAME, **options):
    study = make_study({"formula": formula, **options})
    sample, formulas = draw_sample(frame, study)
    builder = DesignBuilder(sample, formulas[0], study, formulas)
    return builder.design([as_event(builder.responses()[0], "A test", multiplicative=True)])


@pytest.mark.parametrize(
    "outcome",
    ["Surv(start, stop, died)", "Surv(start, stop, status == 2)", "Surv(event = died, time2 = stop, time = start)"],
)
def test_surv_gives_times_and_a_status(outcome):
    coded = designed(f"{outcome} ~ x").outcomes[0]
    assert coded.times.tolist() == [FRAME["start"].tolist(), FRAME["stop"].tolist()]
    assert coded.values.tolist() == FRAME["died"].tolist()


def test_a_time_may_be_computed():
    assert designed("Surv(stop - start, event = died) ~ x").outcomes[0].times.tolist() == [[4, 4, 2, 7, 7, 3, 7, 3]]


def test_offsets_add_up_and_strata_cross():
    design = designed("died ~ offset(log(stop)) + x + strata(site) + offset(start / 2) + strata(ward, site)")
    assert design.encoding.names == [("Intercept", None), ("x", None)]
    assert design.offset == pytest.approx(np.log(FRAME["stop"]) + FRAME["start"] / 2)
    assert list(design.strata.categories) == ["N, 2", "N, 10", "S, 2"]
    part = design.on_rows(np.array([0, 2])).restricted([])
    assert list(part.strata) == ["N, 10", "S, 2"]
    assert part.offset == pytest.approx(np.log([4, 2]))


def test_their_columns_count_towards_complete_rows_and_are_not_in_the_dot():
    frame = FRAME.drop(columns="status").astype({"stop": float, "ward": float})
    frame.loc[0, "stop"] = frame.loc[1, "site"] = frame.loc[2, "ward"] = np.nan
    design = designed("Surv(start, stop, died) ~ . + strata(site) + offset(ward)", frame)
    assert list(design.predictors) == ["x"]
    assert design.sample.row_numbers.tolist() == [4, 5, 6, 7, 8]


def test_table_one_leaves_out_what_only_lays_the_rows_out():
    frame = pd.concat([FRAME] * 4).assign(pair=np.arange(32) // 2)
    assert designed("Surv(start, stop, died) ~ x + strata(site, pair)", frame).sample.described == ["died", "site", "x"]
    assert designed("Surv(stop, died) ~ x").sample.described == ["died", "stop", "x"]


def test_a_stored_encoding_reads_new_rows():
    design = designed("died ~ x + offset(log(stop)) + strata(site, ward)")
    encoding = Encoding.from_dict(json.loads(json.dumps(design.encoding.to_dict())))

    def scope(**columns):
        frame = pd.DataFrame({"x": 0.0, **columns})
        study = make_study({"formula": "y ~ x"})
        return encoding.scope(read_columns(encoding, frame, encoding.columns_needed, study)[0].__getitem__)

    known = scope(stop=[np.e, None], site=["s", None], ward=[2, 10])
    assert encoding.offset_of(known, 2) == pytest.approx([1, np.nan], nan_ok=True)
    assert encoding.strata_of(known, 2).tolist() == ["S, 2", None]
    mentions(refusal(encoding.strata_of, scope(stop=[1], site=["S"], ward=[10]), 1), '"S, 10"', "not seen")
    mentions(refusal(encoding.strata_of, scope(stop=[1], site=["E"], ward=[2]), 1), '"E"', "not seen")


def test_columns_may_have_the_calls_names():
    frame = FRAME.rename(columns={"x": "Surv", "stop": "offset", "start": "strata", "ward": "cbind"})
    renamed = sr.fit("Surv ~ offset + strata + log(cbind)", frame).coefficients["estimate"]
    columns = np.column_stack([np.ones(8), FRAME["stop"], FRAME["start"], np.log(FRAME["ward"])])
    assert renamed.tolist() == pytest.approx(np.linalg.lstsq(columns, FRAME["x"])[0])


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("x ~ Surv(stop, died)", "Surv() is the whole outcome"),
        ("Surv(stop, died) + status ~ x", "Surv() is the whole outcome"),
        ("died + cbind(start, stop) ~ x", "cbind() is the whole outcome"),
        ("offset(stop) ~ x", "offset() is a term by itself"),
        ("died ~ x * offset(stop)", "offset() is a term by itself"),
        ("died ~ x - offset(stop)", "offset() is a term by itself"),
        ("died ~ log(offset(stop))", "offset() is a term by itself"),
        ("died ~ strata(site):x", "differs between strata"),
        ("died ~ (ward + strata(site)) * x", "strata() is a term by itself"),
        ("died ~ x + cluster(site)", 'option "cluster"'),
        ("Surv(stop) ~ x", "a time and a status"),
        ("Surv(time = start, time = stop) ~ x", "a time and a status"),
        ("Surv(stop, status = 2) ~ x", 'write "=="'),
        ("Surv(stop, died, type = 'left') ~ x", 'no setting "type"'),
        ("Surv('stop', died) ~ x", "without quotes"),
        ("Surv(stop, died) ~ stop", "also a predictor"),
        ("Surv(site, died) ~ x", "needs numbers"),
        ("surv(stop, died) ~ x", 'Did you mean "Surv"'),
        ("cbind(died, start, stop) ~ x", "the events and the failures"),
        ("died ~ offset(start, stop)", "one expression"),
        ("died ~ strata()", "takes columns"),
        ("died ~ strata(sight)", 'no column "sight"'),
    ],
)
def test_a_misplaced_or_malformed_call_is_explained(formula, words):
    mentions(refusal(designed, formula), words)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("Surv(x, died) ~ site", "The time x is negative in 2 rows (row 3 and 6)"),
        ("Surv(stop, ward, died) ~ x", "ward is not after the start time stop in 6 rows (row 2, 3, 4 and 3 more)"),
        ("died ~ offset(log(start / 12))", "from start is zero or negative in 4 rows (row 1, 3, 5 and 8)"),
        ("died ~ offset(log(x))", "the exposure time x is zero or negative in 2 rows (row 3 and 6)"),
        ("died ~ offset(1 / status)", "infinite, undefined or too large in 2 rows (row 3 and 7)"),
    ],
)
def test_impossible_values_are_refused_with_their_rows(formula, words):
    mentions(refusal(designed, formula), words)


def test_an_excluded_row_may_be_impossible():
    assert len(designed("Surv(x, died) ~ site", exclude="x < 0").sample) == 6


@pytest.mark.parametrize("times", [0, [30, -1], "soon", [True], [float("inf")]])
def test_times_are_positive_numbers(times):
    mentions(refusal(make_study, {"formula": "y ~ x", "times": times}), "times cannot be", "above 0")


def test_times_need_a_time_to_an_event():
    mentions(refusal(sr.fit, "x ~ stop", FRAME, times=np.array([1, 2])), "times is for", "Surv(")


def test_init_recognises_a_time_and_a_status(study, command):
    pd.concat([FRAME] * 5)[["x", "stop", "died"]].rename(columns={"stop": "Time"}).to_csv("trial.csv", index=False)
    command("init", "trial.csv", "-o", "trial.toml")
    mentions((study / "trial.toml").read_text(), 'formula = "Surv(Time, died) ~ x"', "# times = [5.5]")


@pytest.mark.parametrize(
    ("names", "lowest", "formula"),
    [
        (["died", "years"], 1, "Surv(years, died) ~ x"),
        (["died", "OS_months"], 0, "Surv(OS_months, died) ~ x"),
        (["died", "days"], -3, "died ~ x + days"),
        (["deaths", "person_years"], 1, "deaths ~ x + offset(log(person_years))"),
        (["deaths", "person_years"], 0, "x ~ deaths + person_years"),
    ],
)
def test_init_takes_a_time_at_risk_for_no_predictor(names, lowest, formula, study, command):
    random = np.random.default_rng(0)
    events = random.integers(2 if names[0] == "died" else 9, size=90)
    frame = pd.DataFrame({"x": random.normal(size=90), names[0]: events, names[1]: lowest + np.arange(90) % 7})
    frame.to_csv("cohort.csv", index=False)
    command("init", "cohort.csv", "-o", "cohort.toml")
    mentions((study / "cohort.toml").read_text(), f'formula = "{formula}"')


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("y~x ", "y~x + g"),
        ("y ~ x | firm", "y ~ x + g | firm"),
        ("y ~ x | `a|b`", "y ~ x + g | `a|b`"),
        ("I(a | b) ~ I(c | d) + {e == '|'}", "I(a | b) ~ I(c | d) + {e == '|'} + g"),
        ("`a~b` ~ w | x ~ z", "`a~b` ~ w + g | x ~ z"),
        ("y ~ w | firm | x ~ z", "y ~ w + g | firm | x ~ z"),
    ],
)
def test_terms_are_added_before_the_first_bar(formula, expected):
    assert with_terms_added(formula, ["g"]) == expected


def test_terms_are_replaced_beside_names_that_hold_a_sign():
    assert with_terms_replaced("`a~b` ~ x + d | `c|d`", {"d": "x:z"}) == "`a~b` ~ x + x:z | `c|d`"


def test_a_builder_encodes_any_of_its_terms():
    study = make_study({"formula": "died ~ x * site + ward"})
    sample, formulas = draw_sample(FRAME, study)
    encoding = DesignBuilder(sample, formulas[0], study, formulas).encode([("ward",), ("site",)])
    assert encoding.names == [("Intercept", None), ("ward", None), ("site", "S")]
    assert list(encoding.factors) == ["ward", "site"]


def test_an_identifier_is_removed_before_the_absorbed_effects():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"y": random.normal(size=60), "x": random.normal(size=60), "id": range(60)})
    frame["firm"] = frame["id"] % 6
    with pytest.raises(sr.StatReportError, match=r'end the terms before "\|" with "- id"'):
        draw_sample(frame, make_study({"formula": "y ~ . | firm"}))
    assert draw_sample(frame, make_study({"formula": "y ~ . - id | firm"}))[1][0].terms == [("x",)]
