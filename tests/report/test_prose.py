"""Sentences are read back, and compared with statsmodels' fit of the same generated study."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import chi2
from support import BIRTHS, SURVEY, TERMS, every_family, finding, mentions

import statreport as sr
from statreport.results.study_records import Results
from statreport.text.document import Bullets, Heading, Paragraph, Table, plain_text

NUMBER = r"(−?[\d.,]*\d)"
LEVELS = ["amber", "blue", "coral"]


def sections(result):
    """Each section's prose and table notes."""
    found, title = {}, ""
    for block in result._composed[0].blocks:
        if isinstance(block, Heading) and block.level == 1:
            title = block.text
        texts = list(block.notes) if isinstance(block, Table) else []
        texts += [block.text] if isinstance(block, Paragraph) else []
        texts += [item.text for item in block.items] if isinstance(block, Bullets) else []
        found[title] = found.get(title, "") + "".join(plain_text(text) + " " for text in texts)
    return found


def rows(result, key="estimates"):
    return [list(map(plain_text, row.cells)) for row in result._composed[1][key].rows]


def check_rounded(texts, values):
    for text, value in zip(texts, values, strict=True):
        places = len(text.partition(".")[2])
        assert float(text.replace("−", "-").replace(",", "")) == pytest.approx(value, abs=0.51 * 10.0**-places)


def generated(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"dose": random.normal(50, 10, 250), "colour": random.choice(LEVELS[: 2 + seed // 2 % 2], 250)}
    )
    eta = random.normal(scale=0.04) * (frame["dose"] - 50) + frame["colour"].map(
        dict(zip(LEVELS, random.normal(size=3) / 2, strict=True))
    )
    outcomes = {
        "y": eta + random.normal(size=250),
        "fate": np.where(eta + random.logistic(size=250) > 0, "died", "lived"),
    }
    return frame.assign(**outcomes), random


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(32))
def test_the_summary_has_the_right_term_direction_reference_and_size(seed):
    frame, random = generated(seed)
    linear, numeric = seed % 2, seed // 4 % 2
    levels = sorted(frame["colour"].unique())
    reference, event, step = (
        str(random.choice(levels)),
        str(random.choice(["died", "lived"])),
        int(random.choice([2, 10])),
    )
    options = {"reference": {"colour": reference}, "per": {"dose": step}, "exposure": "dose" if numeric else "colour"}
    options |= {"covariance": "model"} if linear else {"event": event, "interval": "wald"}
    result = sr.analyze(f"{'y' if linear else 'fate'} ~ dose + colour", frame, bootstrap=0, **options)
    summary = sections(result)["Summary"]

    frame = frame.assign(
        e=1 * (frame["fate"] == event), colour=pd.Categorical(frame["colour"], sorted(levels, key=reference.__ne__))
    )
    peer = (
        smf.ols("y ~ dose + colour", frame).fit() if linear else smf.logit("e ~ dose + colour", frame).fit(disp=False)
    )
    table = pd.concat([peer.params, peer.conf_int()], axis=1) * (step if numeric else 1)
    table = table if linear else np.exp(table)
    mentions(summary, f"adjustment for {'colour' if numeric else 'dose'}", "mean of y" if linear else f"fate: {event}")
    assert not re.search("as likely|caused|increased|reduced|no association|no effect|significant", summary)

    others = [level for level in levels if level != reference]
    if not numeric and len(others) > 1:
        mentions(summary, f"{'than for' if linear else 'compared with'} {reference}")
        for level in others:
            sided = rf"{NUMBER} (higher|lower) \((?:95% CI )?{NUMBER}( lower)? to {NUMBER}(?: higher)?\)"
            if told := re.search(f"{sided} (?:among those whose colour was|for) {level}", summary):
                estimate, low, high = table.loc[f"colour[T.{level}]"]
                assert (told[2] == "higher") == (estimate > 0) and bool(told[4]) == (low < 0 < high)
                ends = [-low, high] if told[4] else sorted([abs(low), abs(high)])
                check_rounded(told.group(1, 3, 5), [abs(estimate), *ends])
                continue
            told = re.search(
                rf"{NUMBER} \((?:95% CI )?{NUMBER} to {NUMBER}\) (?:among those whose colour was|for) {level}", summary
            )
            check_rounded(told.groups(), table.loc[f"colour[T.{level}]"])
        return
    key = "dose" if numeric else f"colour[T.{others[0]}]"
    sentence = re.search(r"(?:After|Before).*?\.(?= [A-Z]|\s*$)", summary)[0]
    compared = (
        f"{step}-unit increase in dose"
        if numeric
        else f"whose colour was {others[0]} (than among|compared with) those whose colour was {reference}"
    )
    assert re.search(compared, sentence)
    if linear and " lower to " in sentence:
        either_side = rf"{NUMBER} (higher|lower) \(95% CI {NUMBER} lower to {NUMBER} higher"
        size, side, *ends = re.search(either_side, sentence).groups()
        assert peer.pvalues[key] >= 0.05 and "compatible with" in summary
        check_rounded([size, *ends], table.loc[key].to_numpy() * [1 if side == "higher" else -1, -1, 1])
        return
    told = re.findall(rf"{NUMBER}(?: higher \(| lower \(| \(|, )95% CI {NUMBER} to {NUMBER}", sentence)[-1]
    expected = table.loc[key].to_numpy()
    direction = re.search("higher|lower", sentence)
    if not sentence.startswith("Before"):
        assert bool(direction) == (peer.pvalues[key] < 0.05) != ("compatible with" in summary)
        assert not direction or (direction[0] == "higher") == (peer.params[key] > 0)
        expected = -expected[[0, 2, 1]] if linear and direction and direction[0] == "lower" else expected
    check_rounded(told, expected)
    if not linear:
        assert "{} ({} to {})".format(*told) in sum(rows(result), [])
        changed = frame.assign(dose=frame["dose"] + step) if numeric else frame.assign(colour=others[0])
        risks = [peer.predict(one).mean() for one in (changed, frame if numeric else frame.assign(colour=reference))]
        told = re.search(rf"risk difference (?:was|of) {NUMBER}.*risk ratio (?:was|of) {NUMBER}", summary)
        check_rounded(told.groups(), [100 * (risks[0] - risks[1]), risks[0] / risks[1]])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("outcome", "options", "said", "unsaid"),
    [
        ("ill", {}, "profile likelihood, and p-values on likelihood-ratio tests", "Wald"),
        ("ill", {"interval": "wald"}, "the Wald method", "profile"),
        ("ill", {"interval": "profile", "covariance": "hc1"}, "based on robust (HC1) standard errors", "profile"),
        ("ill", {"cluster": "site", "bootstrap": 50}, "resamples of clusters", "profile"),
        ("ill", {"penalty": "firth"}, "penalised profile likelihood", "Wald"),
        ("ill", {"penalty": "lasso", "alpha": 3}, "No p-values", "cross-validation"),
        ("ill", {"weights": "weight", "weight_type": "sampling"}, "weighted by the sampling weights", "profile"),
        ("score", {"solver": "gd"}, "fitted by gradient descent", "Newton"),
        ("score", {"bootstrap": 50, "bootstrap_method": "bca"}, "(BCa) method from 50", "percentile"),
        ("score", {"covariance": "model"}, "t and F distributions", "ootstrap"),
        ("mode", {"baseline": "walk"}, "reference category was “walk”", "odds"),
    ],
)
def test_the_methods_say_what_ran(outcome, options, said, unsaid):
    methods = sections(sr.analyze(f"{outcome} ~ {TERMS}", SURVEY, **{"bootstrap": 0} | options))["Methods"]
    assert said in methods and unsaid not in methods


def test_the_main_table_of_the_birth_weight_study():
    """The cells are R's estimates and profile limits, rounded by hand."""
    options = {"labels": {"smoke": "Smoked", "lwt": "Weight, lb"}, "per": {"lwt": 10}, "bootstrap": 0}
    table = rows(sr.analyze("low ~ smoke + age + lwt + race + preterm + ht + ui", BIRTHS, **options))
    assert table[:3] == [
        ["Smoked", "", "", "", "0.036"],
        ["No", "29/115 (25)", "1 (reference)", "1 (reference)", ""],
        ["Yes", "30/74 (41)", "2.02 (1.08 to 3.80)", "2.33 (1.06 to 5.29)", ""],
    ]
    assert ["Weight, per 10 lb", "", "0.87 (0.76 to 0.97)", "0.86 (0.74 to 0.98)", "0.025"] in table


def test_table_one_matches_pandas():
    frame = pd.read_csv(BIRTHS)
    table = {
        row[0]: row[1:]
        for row in rows(sr.analyze("low ~ smoke + age + lwt + race", frame, exposure="smoke", bootstrap=0), "table1")
    }
    groups = [frame, *(group for _, group in frame.groupby("smoke"))]
    assert table["age, mean (SD)"][:3] == [f"{g['age'].mean():.1f} ({g['age'].std():.1f})" for g in groups]
    assert table["lwt, median (Q1 to Q3)"][0] == "121 (110 to 140)"
    assert table["Black"][:3] == [
        f"{(g['race'] == 'Black').sum()} ({100 * (g['race'] == 'Black').mean():.0f})" for g in groups
    ]
    ages = frame.groupby("smoke")["age"]
    check_rounded([table["age, mean (SD)"][3]], [np.ptp(ages.mean()) / np.sqrt(ages.var().mean())])


def test_case_control_data_get_no_absolute_risks():
    result = sr.analyze(f"ill ~ {TERMS}", SURVEY, exposure="treated", design="case-control", bootstrap=50)
    model = result.to_dict()["models"][0]
    assert model["marginal"] == model["risks"] == [] and "brier" not in model["metrics"]
    assert result.to_dict()["table1"]["by"] == "ill"
    assert "risk" not in sections(result)["Summary"]


def test_relative_risk_ratios_come_with_probabilities():
    found = sections(sr.analyze(f"mode ~ {TERMS}", SURVEY, bootstrap=0))
    mentions(found["Results"], "It is not a risk ratio")
    mentions(found["Summary"], "the probability of", "percentage points")


def test_an_interaction_is_told_by_stratum_and_a_spline_by_contrasts():
    found = sections(sr.analyze("ill ~ treated * group", SURVEY, exposure="treated", bootstrap=0))
    mentions(found["Summary"], "in group a", "in group c", "depended on group")
    result = sr.analyze("ill ~ rcs(age, 4)", SURVEY, bootstrap=0)
    mentions(sections(result)["Results"], "of non-linearity")
    assert not any("rcs" in row[0] for row in rows(result))


def test_a_separated_term_has_no_number():
    frame = pd.read_csv(SURVEY).eval("ill = ill * (group != 'c')")
    result = sr.analyze("ill ~ x + group", frame, bootstrap=50)
    assert next(row for row in rows(result) if row[0] == "c")[2:4] == ["not estimable"] * 2
    mentions(sections(result)["Notes for the analyst"], "no events in", "whose group was c")


@pytest.mark.slow
@every_family
@pytest.mark.parametrize("terms", ["1", "x", "group - 1", "x * age", "rcs(age, 3) * treated", "x + I(x**2) + I(2 * x)"])
@pytest.mark.parametrize("options", [{"bootstrap": 40}, {"bootstrap": 0, "confidence": 0.9}], ids=["resampled", "90%"])
def test_no_shape_of_model_leaves_a_hole_in_the_text(outcome, terms, options):
    result = sr.analyze(f"{outcome} ~ {terms}", SURVEY, **options)
    text = " ".join(sections(result).values()) + repr(result)
    assert not re.search(r"\b(None|nan|inf)\b|\(\)|\.\.(?!\.)| [,.] |[{}]", text)
    assert ("95%" in text) <= ("confidence" not in options)


def test_a_term_made_of_two_columns_has_crude_estimates_and_is_not_called_a_curve():
    result = sr.analyze("score ~ x + I(x * age) + copies", SURVEY, bootstrap=0)
    slope = smf.ols("score ~ I(x * age)", pd.read_csv(SURVEY)).fit().params.iloc[1]
    rows = [row for row in result.to_dict()["models"][0]["effects"] if row["term"] == "age" and row["crude"]]
    assert len(rows) == 12
    for row in rows:
        assert row["crude"]["estimate"] == pytest.approx(slope * (row["value"] - row["against"]) * row["stratum"]["x"])
    assert "non-linearity" not in sections(result)["Results"]
    assert "non-linearity" in sections(sr.analyze("score ~ x + I(x**2)", SURVEY, bootstrap=0))["Results"]


def test_table_one_counts_an_outcome_coded_one_and_two():
    frame = pd.read_csv(SURVEY).eval("tired = tired + 1")
    table = {row[0]: row[1:] for row in rows(sr.analyze("ill + tired ~ x", frame, bootstrap=0), "table1")}
    assert not any(name.startswith("tired, mean") for name in table)
    assert table["tired = 2, n (%)"][0].startswith(f"{(frame['tired'] == 2).sum()} (")


def test_the_strongest_of_several_noise_predictors_is_told_with_its_test():
    random = np.random.default_rng(3)
    frame = pd.DataFrame({"a": random.normal(size=300), "b": random.normal(size=300), "y": random.integers(0, 4, 300)})
    peer = smf.mnlogit("y ~ a + b", frame).fit(disp=0)
    slopes, covariance = peer.params.to_numpy(), peer.cov_params().to_numpy()
    wald = max(slopes[k] @ np.linalg.solve(covariance[k::3, k::3], slopes[k]) for k in (1, 2))
    summary = sections(sr.analyze("y ~ a + b", frame, family="multinomial", bootstrap=0))["Results"]
    check_rounded([min(re.findall(rf"overall association with . \(p\s=\s{NUMBER}", summary))], [chi2.sf(wald, 3)])


def test_resamples_left_out_of_a_measure_that_is_not_shown_are_not_mentioned():
    result = sr.analyze("ill + tired ~ x", SURVEY, bootstrap=40)
    content = result.to_dict()
    content["models"][0]["outcomes"][0]["metrics"]["calibration_slope"]["left_out"] = 1
    assert "omits" not in sections(sr.Result(Results.model_validate(content)))["Performance"]
    content["models"][0]["outcomes"][1]["metrics"]["auc"]["left_out"] = 1
    mentions(sections(sr.Result(Results.model_validate(content)))["Performance"], "omits up to 1 resample in which")


def test_two_bent_predictors_are_spoken_of_in_the_plural():
    frame = pd.read_csv(SURVEY).eval("score = score + 3 * x**2 + (age - 45)**2 / 40")
    mentions(finding(sr.analyze("score ~ x + age", frame, bootstrap=0), "non-linear"), "so each estimate is")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("terms", "said"),
    [("x", "the path of the coefficient."), (f"{TERMS} + copies + weight", "7 largest coefficients (in grey")],
)
def test_the_caption_accounts_for_every_coefficient_path(terms, said):
    result = sr.analyze(f"score ~ {terms}", SURVEY, penalty="ridge", bootstrap=0)
    mentions(result._composed[1]["tuning"].caption, said)
