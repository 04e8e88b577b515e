"""A code or a non-answer is not taken as a quantity, and a column with two readings is asked about."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from answering import answer
from statsmodels.miscmodels.ordinal_model import OrderedModel
from support import estimates, mentions, refusal

import statreport as sr
from statreport.data.doubts.missing_codes import is_non_answer, missing_codes

N = 200
RANDOM = np.random.default_rng(6)
AGE = RANDOM.integers(18, 86, N).astype(float)
SCALE = RANDOM.integers(1, 6, N).astype(float)
FRAME = pd.DataFrame({"age": AGE, "x": RANDOM.normal(size=N), "died": RANDOM.integers(0, 2, N), "scale": SCALE})
FRAME["y"] = 0.05 * AGE + RANDOM.normal(size=N)
SOME = np.arange(N) % 20 == 3
LABELS = {1: "Very low", 2: "Low", 3: "Middling", 4: "High", 5: "Very high"}


def line(x, y):
    return pytest.approx(np.polyfit(x, y, 1)[::-1])


def with_codes(values, *codes, rows=6):
    return np.concatenate([values, np.repeat(codes, rows)]).astype(float)


@pytest.mark.parametrize(
    ("values", "codes", "rows"),
    [
        (AGE, [999], 1),
        (AGE, [-99], 1),
        (AGE, [99], 12),
        (AGE, [-1], 4),
        (AGE, [-9, 997, 999], 2),
        (SCALE, [9], 3),
        (SCALE, [7, 9], 3),
        (SCALE, [-9, -8], 3),
        (SCALE - 1, [77, 88, 99], 2),
        (SCALE % 2, [9], 4),
        (AGE / 2.5, [99.9], 2),
        (FRAME["x"], [-999], 1),
        (RANDOM.integers(1, 2500, N), [999], 8),
        (RANDOM.lognormal(10, 0.8, N).round(), [9999999], 2),
        (RANDOM.lognormal(10, 0.8, N).round(), [-9], 3),
    ],
)
def test_codes_are_found(values, codes, rows):
    assert missing_codes(with_codes(values, *codes, rows=rows)) == codes


@pytest.mark.parametrize(
    "values",
    [
        np.arange(100.0),
        with_codes(AGE, 99, rows=1),
        with_codes(SCALE - 1, -1),
        np.repeat([4.0, 5, 6, 8], 20),
        np.repeat([-1.0, 1], 20),
        np.repeat([-1.0, 0, 1], 20),
        np.repeat([499.0, 799, 899, 999, 1299], 20),
        np.repeat([0.0, 1, 2, 3, 4, 9], [100, 40, 10, 3, 1, 1]),
        np.full(5, np.nan),
    ],
)
def test_look_alikes_are_not(values):
    assert missing_codes(values) == []


def test_ordinary_measurements_are_hardly_ever_asked_about():
    random = np.random.default_rng(1)
    draws = [
        lambda rows: random.normal(70, 12, rows).round(),
        lambda rows: random.lognormal(3, 0.7, rows).round(),
        lambda rows: random.poisson(2, rows),
        lambda rows: random.negative_binomial(1, 0.4, rows),
        lambda rows: random.normal(5, 3, rows).round(),
    ]
    asked = [bool(missing_codes(draw(rows).astype(float))) for draw in draws for rows in [20, 100, 500] * 100]
    assert np.mean(asked) < 0.003


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ age", {}),
        ("age ~ x", {}),
        ("y ~ log(age)", {}),
        ("y ~ I(age > 60)", {}),
        ("y ~ band", {"derive": {"band": "cut(age, [50])"}}),
        ("Surv(age, died) ~ x", {}),
        ("died ~ x + offset(log(age))", {}),
        ("y ~ x", {"select": "not missing(age) and age > 40"}),
        ("y ~ x", {"weights": "age", "weight_type": "sampling"}),
    ],
)
def test_a_code_wherever_a_size_matters(formula, options):
    frame = FRAME.assign(age=np.where(SOME, 999, AGE))
    question = refusal(sr.fit, formula, frame, **options)
    mentions(question, "age holds 999 in 10 rows")
    found = estimates(formula, frame, **options, **answer(question, "missing_values"))
    assert found == pytest.approx(estimates(formula, FRAME[~SOME], **options))


def test_each_answer_keeps_the_earlier_ones():
    frame = FRAME.assign(age=np.where(SOME, 999, AGE), x=FRAME["x"].mask(FRAME.index == 0, -99))
    question = refusal(sr.fit, "age ~ x", frame, missing_values={"X": [-99]}, as_is=["died"])
    kept = ~SOME & (FRAME.index > 0)
    assert estimates("age ~ x", frame, **answer(question, "missing_values")) == line(FRAME["x"][kept], AGE[kept])
    assert answer(question, "as_is") == {"as_is": ["died", "age"]}
    assert estimates("y ~ age", frame, as_is=["AGE"]) == line(frame["age"], frame["y"])
    mentions(refusal(sr.fit, "y ~ age", frame, as_is=["agee"]), 'as_is names "agee"', 'Did you mean "age"')


def test_a_code_in_table_one():
    frame = FRAME.assign(age=np.where(SOME, 999, AGE))
    options = {"table1": {"variables": ["age"]}, "bootstrap": 0}
    options |= answer(refusal(sr.analyze, "y ~ x", frame, **options), "missing_values")
    described = sr.analyze("y ~ x", frame, **options).to_dict()["table1"]["variables"][0]
    assert described["cells"][0][0] == pytest.approx(AGE[~SOME].mean())


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ C(scale)", {}),
        ("y ~ scale", {"categorical": ["scale"]}),
        ("y ~ I(scale == 9)", {}),
        ("y ~ scale", {"exclude": "scale > 5"}),
        ("y ~ mended", {"derive": {"mended": "ifelse(scale == 9, 3, scale)"}}),
        ("scale ~ x", {"family": "multinomial"}),
        ("y ~ x", {"cluster": "scale"}),
    ],
)
def test_a_code_that_is_dealt_with_is_no_question(formula, options):
    assert np.isfinite(estimates(formula, FRAME.assign(scale=np.where(SOME, 9, SCALE)), **options)).all()


def labelled(folder, code, label, labels=LABELS):
    frame = FRAME.assign(scale=np.where(SOME, code, SCALE))
    pyreadstat.write_sav(frame, str(folder / "d.sav"), variable_value_labels={"scale": labels | {code: label}})
    return folder / "d.sav"


@pytest.mark.parametrize(("code", "label"), [(6, "Don’t know"), (0, "Not applicable"), (9, "Weiß nicht")])
@pytest.mark.parametrize("labels", [LABELS, {1: "Low", 5: "High"}], ids=["labelled", "ends labelled"])
def test_a_non_answer_is_neither_ranked_nor_counted(code, label, labels, tmp_path):
    data = labelled(tmp_path, code, label, labels)
    missing = answer(refusal(sr.fit, "scale ~ x", data, family="ordinal"), "missing_values")
    peer = OrderedModel(SCALE[~SOME], FRAME["x"][~SOME], distr="logit").fit(method="newton", disp=False)
    assert estimates("scale ~ x", data, family="ordinal", **missing)[0] == pytest.approx(peer.params.iloc[0], abs=1e-5)
    missing = answer(refusal(sr.fit, "y ~ I(6 - scale)", data), "missing_values")
    assert estimates("y ~ I(6 - scale)", data, **missing) == line(6 - SCALE[~SOME], FRAME["y"][~SOME])


def test_a_non_answer_may_be_a_category_or_be_given_its_place(tmp_path):
    data = labelled(tmp_path, 8, "Don't know")
    assert len(estimates("y ~ scale", data)) == 6
    order = ["Very low", "Low", "Don't know", "Middling", "High", "Very high"]
    assert len(estimates("scale ~ x", data, family="ordinal", levels={"scale": order})) == 1


def test_the_words_of_a_non_answer():
    for text in ["Don't know", "8. DONT KNOW", "Refused", "Prefer not to say", "N/A", "Not asked", "Can't choose"]:
        assert is_non_answer(text), text
    for text in ["Not at all", "No", "None", "Neither agree nor disagree", "Never", "Missing teeth", "Napping"]:
        assert not is_non_answer(text), text


OLD = AGE > 50


@pytest.mark.parametrize(
    ("texts", "option", "kept"),
    [
        (np.where(OLD, np.where(SOME, "OLD", "old"), "Fresh"), "levels", np.ones(N, bool)),
        (np.where(SOME, "?", np.where(OLD, "old", "fresh")), "missing_values", ~SOME),
        (np.where(SOME, "NA", np.where(OLD, "US", "EU")), "missing_values", ~SOME),
    ],
)
def test_levels_with_two_readings(texts, option, kept):
    frame = FRAME.assign(group=texts)
    found = estimates("y ~ group", frame, **answer(refusal(sr.fit, "y ~ group", frame), option))
    assert found == line(OLD[kept], FRAME["y"][kept])


def test_genotypes_differ_by_case_on_purpose():
    assert len(estimates("y ~ gene", FRAME.assign(gene=np.resize(["AA", "Aa", "aa"], N)))) == 3


def test_dates_written_as_numbers():
    dates = pd.Timestamp("2023-12-01") + pd.to_timedelta(AGE, "D")
    frame = FRAME.assign(seen=dates.strftime("%Y%m%d").astype(int))
    mentions(refusal(sr.fit, "y ~ seen", frame), "days(seen)")
    assert estimates("y ~ days(seen)", frame)[1] == pytest.approx(np.polyfit(AGE, FRAME["y"], 1)[0])


def test_an_identifier_is_no_quantity():
    frame = FRAME[["y", "x"]].assign(patient_id=np.arange(N))
    mentions(refusal(sr.fit, "y ~ .", frame), '"- patient_id"')
    assert estimates("y ~ . - patient_id", frame) == line(FRAME["x"], FRAME["y"])
    question = refusal(sr.fit, "y ~ x + patient_id", frame.assign(patient_id=np.arange(N) // 4))
    assert answer(question, "cluster") == {"cluster": "patient_id"}
