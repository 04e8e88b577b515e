"""Values that are missing by structure are asked about, and each answer gives the right numbers."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from answering import answer
from statsmodels.duration.hazard_regression import PHReg
from support import estimates, finding, mentions, refusal

import statreport as sr
from statreport.data.drawing.study_sample import draw_sample
from statreport.study.user_input import make_study

N = 240
RANDOM = np.random.default_rng(4)
SMOKES = RANDOM.random(N) < 0.4
DIED = RANDOM.random(N) < 0.5
PEOPLE = pd.DataFrame(
    {
        "age": RANDOM.integers(12, 70, N).astype(float),
        "smoker": np.where(SMOKES, "Yes", "No"),
        "amount": np.where(SMOKES, RANDOM.integers(1, 30, N), 0),
        "arm": RANDOM.integers(0, 2, N),
        "days": RANDOM.permutation(N) + 10.0,
        "died": DIED.astype(int),
    }
).assign(y=lambda frame: 0.1 * frame["age"] + 0.2 * frame["amount"] + RANDOM.normal(size=N))
SKIPPED = PEOPLE.assign(amount=PEOPLE["amount"].where(SMOKES))


def least_squares(formula, frame):
    return pytest.approx(smf.ols(formula, frame).fit().params.to_numpy())


def log_hazard_ratio(status=DIED):
    return pytest.approx(PHReg(PEOPLE["days"], PEOPLE[["arm"]], status.astype(int)).fit().params, rel=1e-5)


@pytest.mark.parametrize("options", [{}, {"impute": 2}], ids=["complete rows", "imputed"])
@pytest.mark.parametrize("gate", [PEOPLE["smoker"], SMOKES.astype(int), SMOKES], ids=["words", "codes", "truths"])
def test_a_skipped_question(gate, options):
    frame = SKIPPED.assign(smoker=gate)
    question = refusal(sr.fit, "y ~ smoker + amount", frame, **options)
    mentions(question, f"amount is missing in all {(~SMOKES).sum()} rows where smoker is", "amount_filled in place")
    model = sr.fit("y ~ smoker + amount_filled", frame, **options, **answer(question, "derive"))
    assert model.coefficients["estimate"].to_numpy() == least_squares("y ~ smoker + amount", PEOPLE)
    assert "mostly-missing" not in [found["code"] for found in model.findings]
    found = estimates("y ~ amount", frame, **options, **answer(question, "select"))
    assert found == least_squares("y ~ amount", PEOPLE[SMOKES])


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_the_gate_need_not_be_in_the_model(suffix, tmp_path):
    getattr(SKIPPED, "to_excel" if suffix == "xlsx" else f"to_{suffix}")(path := tmp_path / f"d.{suffix}", index=False)
    question = refusal(sr.fit, "y ~ age + amount", path)
    found = estimates("y ~ age + amount_filled", path, **answer(question, "derive"))
    assert found == least_squares("y ~ age + amount", PEOPLE)
    model = sr.fit("y ~ age + amount", path, **answer(question, "as_is"))
    assert model.coefficients["estimate"].to_numpy() == least_squares("y ~ age + amount", PEOPLE[SMOKES])
    mentions(finding(model, "missing"), 'not recorded where smoker is "No"')
    assert "impute" not in finding(model, "missing")


def test_a_gate_beyond_the_first_rows_of_a_long_file(tmp_path):
    frame = pd.concat([SKIPPED] * 200).sort_values("smoker", ascending=False)
    frame.to_csv(tmp_path / "d.csv", index=False)
    mentions(refusal(sr.fit, "y ~ amount", tmp_path / "d.csv"), 'where smoker is "No"')


def test_those_who_were_asked_are_still_imputed():
    frame = SKIPPED.assign(amount=SKIPPED["amount"].mask(np.arange(N) % 6 == 0))
    fill = answer(refusal(sr.fit, "y ~ smoker + amount", frame, impute=5), "derive")
    result = sr.analyze("y ~ age + smoker + amount_filled", frame, impute=5, **fill)
    assert result.table()["estimate"].iloc[-1] == pytest.approx(0.2, abs=0.03)
    imputation = result.to_dict()["models"][0]["imputation"]
    unanswered = (frame["amount"].isna() & SMOKES).sum()
    assert imputation["incomplete"] == imputation["variables"][0]["missing"] == unanswered
    assert "mostly-missing" not in [found["code"] for found in result.findings]


def test_a_skipped_category():
    brand = np.where(PEOPLE["amount"] > 15, "Strong", "Light")
    frame = PEOPLE.assign(brand=pd.Series(brand).where(SMOKES))
    question = refusal(sr.fit, "y ~ smoker + brand", frame)
    mentions(question, "in place of brand and smoker")
    means = PEOPLE["y"].groupby(frame["brand"].fillna("A")).mean().to_numpy()
    assert estimates("y ~ brand_filled", frame, **answer(question, "derive")) == pytest.approx(
        [means[0], *(means[1:] - means[0])]
    )


def test_a_question_for_adults_is_not_imputed_for_children():
    frame = PEOPLE.assign(days=PEOPLE["days"].where(PEOPLE["age"] >= 30))
    mentions(finding(sr.fit("y ~ age + days", frame), "missing"), "not recorded where age is below 30")
    question = refusal(sr.fit, "y ~ age + days", frame, impute=2)
    found = estimates("y ~ age + days", frame, impute=2, **answer(question, "select"))
    assert found == least_squares("y ~ age + days", frame.dropna())


@pytest.mark.parametrize("options", [{}, {"impute": 2}], ids=["complete rows", "imputed"])
def test_a_time_only_for_the_dead(options):
    frame = PEOPLE.assign(death_day=PEOPLE["days"].where(DIED), seen=PEOPLE["days"].mask(DIED)).drop(columns="days")
    question = refusal(sr.fit, "Surv(death_day, died) ~ arm", frame, **options)
    mentions(question, "where died is 0", "censoring", "If seen holds")
    found = estimates("Surv(death_day_filled, died) ~ arm", frame, **options, **answer(question, "derive"))
    assert found == log_hazard_ratio()


def test_a_date_only_for_the_dead():
    entry = pd.Timestamp("2020-01-01") + pd.to_timedelta(PEOPLE["age"], "D")
    end = entry + pd.to_timedelta(PEOPLE["days"], "D")
    frame = PEOPLE[["arm", "died"]].assign(entry=entry, death=end.where(DIED), last_contact=end)
    question = refusal(sr.fit, "Surv(time, died) ~ arm", frame, derive={"time": "days(death) - days(entry)"})
    derive = answer(question, "derive")["derive"] | {"time": "days(death_filled) - days(entry)"}
    assert estimates("Surv(time, died) ~ arm", frame, derive=derive) == log_hazard_ratio()


@pytest.mark.parametrize("dropped", [[], ["died"]], ids=["beside a status", "alone"])
def test_a_cause_only_for_the_dead(dropped):
    cancer = PEOPLE["age"] > 35
    frame = PEOPLE.assign(cause=pd.Series(np.where(cancer, "Cancer", "Other")).where(DIED)).drop(columns=dropped)
    fill = answer(refusal(sr.fit, 'Surv(days, cause == "Cancer") ~ arm', frame), "derive")
    assert estimates('Surv(days, cause_filled == "Cancer") ~ arm', frame, **fill) == log_hazard_ratio(DIED & cancer)


def test_a_box_that_is_ticked_or_empty():
    frame = PEOPLE.assign(died=pd.Series(1.0, PEOPLE.index).where(DIED))
    fill = answer(refusal(sr.fit, "Surv(days, died) ~ arm", frame), "derive")
    assert estimates("Surv(days, died_filled) ~ arm", frame, **fill) == log_hazard_ratio()
    fill = answer(refusal(sr.fit, "y ~ died", frame), "derive")
    assert estimates("y ~ died_filled", frame, **fill) == least_squares("y ~ died", PEOPLE)


def forms(column, own, other):
    first = PEOPLE[["age", "y"]].assign(record_id=np.arange(N), **{column: own})
    further = pd.DataFrame({"record_id": np.arange(N).repeat(2), column: other, "dose": RANDOM.normal(size=2 * N)})
    return pd.concat([first, further]).sort_values("record_id", kind="stable", ignore_index=True)


@pytest.mark.parametrize(
    ("column", "own", "other"),
    [("redcap_repeat_instrument", None, "drugs"), ("Form name", "intake", "drugs"), ("part", 1, 2)],
)
def test_rows_of_another_form(column, own, other):
    frame = forms(column, own, other)
    question = refusal(sr.fit, "y ~ age", frame)
    result = sr.analyze("y ~ age", frame, bootstrap=0, **answer(question, "select"))
    assert result.to_dict()["data"]["rows"] == N
    assert result.table()["estimate"].to_numpy() == least_squares("y ~ age", PEOPLE)
    assert sr.analyze("y ~ age", frame, bootstrap=0, **answer(question, "as_is")).to_dict()["data"]["rows"] == 3 * N


def test_variables_from_two_forms():
    frame = forms("redcap_repeat_instrument", None, "drugs")
    frame.loc[[30, 90], "age"] = np.nan  # must not take the age of the person above
    options = answer(refusal(sr.fit, "dose ~ age", frame), "derive")
    options |= answer(refusal(sr.fit, "dose ~ age_filled", frame, **options), "select")
    expected = least_squares("dose ~ age", frame.assign(age=frame.groupby("record_id")["age"].ffill()))
    assert estimates("dose ~ age_filled", frame, **options) == expected


def test_rows_of_a_form_that_no_column_names():
    frame = forms("part", 1, 2).drop(columns="part")
    result = sr.analyze("y ~ age", frame, bootstrap=0, **answer(refusal(sr.fit, "y ~ age", frame), "select"))
    assert result.to_dict()["data"]["rows"] == N


def test_a_status_that_is_made_from_the_time():
    frame = PEOPLE[["arm"]].assign(day=PEOPLE["days"].where(DIED), end=PEOPLE["days"])
    fill = answer(refusal(sr.fit, "Surv(day, not missing(day)) ~ arm", frame), "derive")
    assert estimates("Surv(day_filled, not missing(day)) ~ arm", frame, **fill) == log_hazard_ratio()


@pytest.mark.parametrize("sizes", [[120, 120], [10] * 24, [1, 30, 7, 50, 2, 40, 60, 50]], ids=str)
@pytest.mark.parametrize("options", [{}, {"impute": 2}], ids=["complete rows", "imputed"])
def test_a_group_written_on_the_first_row_of_each_block(sizes, options, tmp_path):
    block = np.repeat(np.arange(len(sizes)), sizes)
    whole = PEOPLE[["y", "age"]].assign(cage=block, group=np.where(block % 2, "Drug", "Control"))
    whole.assign(group=whole["group"].mask(whole["cage"].duplicated())).to_csv(path := tmp_path / "d.csv", index=False)
    fill = answer(refusal(sr.fit, "y ~ group + age", path, **options), "derive")
    assert estimates("y ~ group_filled + age", path, **options, **fill) == least_squares("y ~ group + age", whole)


def test_lost_outcomes_are_told_with_and_without_imputation():
    frame = PEOPLE.assign(y=PEOPLE["y"].mask(np.arange(N) % 4 == 1))
    assert "impute" not in finding(sr.fit("y ~ age", frame), "missing")
    model = sr.fit("y ~ age", frame, impute=2)
    mentions(finding(model, "missing"), "60 (25.0%)", "not imputed (y in 60)", "biased")
    assert [found["severity"] for found in model.findings if found["code"] == "missing"] == ["warning"]
    frame["age"] = frame["age"].mask(np.arange(N) % 12 < 2)
    mentions(finding(sr.fit("y ~ age", frame), "missing"), "impute = 20", "would keep 20 of them")
    assert len(sr.fit("y ~ age", frame, impute=2).predict(frame.dropna())) == 160


def test_those_who_did_not_reply_are_no_question():
    frame = PEOPLE[["y", "age"]].where(PEOPLE["died"] == 1, axis=0).assign(replied=PEOPLE["died"])
    assert estimates("y ~ age", frame) == least_squares("y ~ age", frame)


def test_a_wage_only_for_workers_is_no_question():
    frame = PEOPLE.assign(y=PEOPLE["y"].where(SMOKES))
    assert estimates("y ~ age", frame) == least_squares("y ~ age", frame)


def test_gaps_that_fall_at_random_are_not_asked_about():
    """Also where their chance depends strongly on another column."""
    random = np.random.default_rng(8)
    study = make_study({"formula": "y ~ age + smoker + days", "impute": 2})
    for _ in range(150):
        frame = PEOPLE.sample(random.choice([15, 40, N]), random_state=random)
        chance = random.choice([0.05, 0.3, 0.6]) * np.where(frame["smoker"] == "No", 1, random.choice([0.2, 1]))
        kept = (random.random(len(frame)) > chance) | (np.arange(len(frame)) >= len(frame) - 2)
        assert len(draw_sample(frame.assign(days=frame["days"].where(kept)), study)[0]) == len(frame)
