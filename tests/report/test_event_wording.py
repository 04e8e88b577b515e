"""Events, follow-up and failed assumptions are told as a medical author would tell them."""

import numpy as np
import pandas as pd
import pytest
from support import mentions

import statreport as sr
from statreport.estimates.survival.drift import Drift
from statreport.text import event_labels
from statreport.text.document import Paragraph, Table, plain_text

RANDOM = np.random.default_rng(23)
N = 400
DATA = pd.DataFrame(
    {
        "arm": np.tile(["mixture", "sequential"], N // 2),
        "site": np.repeat(["north", "south"], N // 2),
        "x": RANDOM.normal(size=N),
        "y": RANDOM.integers(0, 2, N),
        "count": RANDOM.poisson(2, N),
        "t": RANDOM.exponential(10, N),
    }
)
CROSSING = DATA.assign(t=np.where(DATA.x > 0, RANDOM.weibull(0.6, N), RANDOM.weibull(4, N)), y=1, high=DATA.x > 0)


def paragraphs(formula, data=DATA, **options):
    result = sr.analyze(formula, data, **{"bootstrap": 0, "unit": "patients", "exposure": "arm"} | options)
    return [plain_text(block.text) for block in result._composed[0].manuscript if isinstance(block, Paragraph)]


def manuscript(*arguments, **options):
    return " ".join(paragraphs(*arguments, **options))


@pytest.mark.parametrize(
    ("label", "told"),
    [
        ("Survived", ("survived", "survival")),
        ("Died within 30 days", ("died within 30 days", "death within 30 days")),
        ("Stopped breastfeeding", ("stopped breastfeeding", "stopping breastfeeding")),
        ("Released on bail", ("were released on bail", "being released on bail")),
        ("Left ventricular failure", None),
        ("Failed extubation", None),
        ("Stroke", None),
    ],
)
def test_only_a_sure_verb_is_a_deed(label, told):
    assert event_labels.deed(label) == told


def test_a_deed_is_told_by_its_verb():
    text = manuscript("y ~ arm", labels={"y": "Volunteered"})
    mentions(text, f"In all, {DATA.y.sum()} of 400 patients", "volunteered:", "odds of volunteering")
    assert "occurred" not in text


@pytest.mark.slow
@pytest.mark.parametrize(("label", "welcome"), [("Recovery", True), ("Failure of recovery", False), ("No cure", False)])
def test_a_welcome_event_has_no_hazard_or_risk(label, welcome):
    text = manuscript("Surv(t, y) ~ arm + x", labels={"y": label, "t": "Follow-up, days"}, times=[5])
    assert ("hazard of" not in text) == ("standardised probability of" in text) == welcome
    assert "urvival" not in text


def test_what_is_counted_has_a_number():
    text = manuscript("count ~ arm", family="poisson", labels={"count": "Articles published"})
    mentions(text, "mean number of articles published")


def test_a_common_end_of_follow_up_is_no_median():
    data = DATA.assign(y=DATA.t < 4, t=DATA.t.clip(upper=4))
    text = manuscript("Surv(t, y) ~ arm", data, labels={"t": "Follow-up, years"})
    mentions(text, "During follow-up of up to 4 years")
    assert "edian follow-up" not in text


def test_a_trial_names_its_groups_and_the_method_of_its_main_result():
    text = manuscript("y ~ arm", design="trial", subgroups=["site"])
    mentions(text, "sequential and mixture", "Koopman")
    assert "Additive" not in text
    assert "compatible" not in text


def test_groups_add_up_under_imputation():
    data = DATA.assign(arm=DATA.arm.mask(DATA.index < 30))
    mentions(paragraphs("y ~ arm + x", data, impute=2)[0], "The other 30 patients had no data on arm.")


def test_events_among_those_left_out_are_told():
    data = DATA.assign(x=DATA.x.mask(DATA.index < 50), y=DATA.y.mask(DATA.index < 10))
    text = manuscript("y ~ arm + x", data, labels={"y": "Stroke"})
    mentions(text, f"Stroke occurred in {DATA.y[10:50].sum()} (", "with a known outcome among those excluded")


def test_a_trials_risks_and_subgroups_carry_a_failed_assumption():
    text = manuscript("Surv(t, y) ~ arm + high", CROSSING, design="trial", times=[1], subgroups=["site"])
    mentions(text, "the assumption of proportional hazards", "the ratios in subgroups are averages over follow-up")


def test_risks_that_assume_nothing_carry_no_caveat():
    text = manuscript("Surv(t, y) ~ high", CROSSING, design="trial", exposure="high", times=[1])
    mentions(text, "not proportional")
    assert "These estimates are approximate" not in text


def test_the_limitations_name_the_main_models_departure_beside_anothers():
    models = [{"name": "Main"}, {"name": "Other", "formula": "Surv(t, y) ~ high", "exposure": "high"}]
    told = paragraphs("Surv(t, y) ~ arm + high", CROSSING, name="Main", models=models)
    mentions(" ".join(told), "In the main model, there was evidence against proportional hazards")
    mentions(next(text for text in told if "were not proportional for" in text), "In the main model, hazards", "high")


@pytest.mark.slow
@pytest.mark.parametrize("words", [4, 12, 40, 130])
def test_no_label_makes_the_summary_too_long(words):
    labels = {name: " ".join([name] + ["word"] * words) for name in ("y", "arm", "x", "site")}
    assert len(paragraphs("y ~ arm * x + site", labels=labels)[0].split()) <= 120


def test_an_exposure_whose_hazards_are_not_proportional_is_judged_alone(monkeypatch):
    tests = {"arm": 0.006, "site": 0.9, "x": 0.8, "count": 0.7}
    monkeypatch.setattr(Drift, "tests", lambda self: (tests, 0.06))

    def codes(exposure):
        result = sr.analyze("Surv(t, y) ~ arm + site + x + count", DATA, exposure=exposure, bootstrap=0)
        return [finding["code"] for finding in result.findings]

    assert "non-proportional-hazards" in codes("arm") and "non-proportional-hazards" not in codes("site")


def test_the_methods_say_that_a_corrected_measure_has_no_percentile_interval():
    told = manuscript("y ~ x + site", exposure=None, bootstrap=100)
    mentions(told, "after correction for optimism", "were based on the variability of out-of-bag performance")


@pytest.mark.parametrize(
    ("label", "listed", "group"),
    [
        ("Aged 65 or over", "age 65 or over", "patients aged 65 or over"),
        ("Contributes to charity", "contributing to charity", "patients who contributed to charity"),
    ],
)
def test_a_yes_or_no_label_is_a_noun_in_a_list(label, listed, group):
    data = DATA.assign(flag=(DATA.x > 0).astype(int))
    mentions(manuscript("y ~ arm + flag", data, labels={"flag": label}), f"adjustment for {listed}")
    mentions(manuscript("y ~ flag", data, exposure="flag", labels={"flag": label}), group)


def test_a_table_by_a_yes_or_no_does_not_count_its_things():
    data = DATA.assign(child=np.where(DATA.y, "yes", "no"))
    result = sr.analyze("t ~ child * x", data, style="apa", bootstrap=0, labels={"child": "Has children"})
    captions = [plain_text(block.caption) for block in result._composed[0].manuscript if isinstance(block, Table)]
    assert "by having children" in captions[0].lower()


def test_a_model_with_another_exposure_is_told_by_what_it_changed():
    models = [{"name": "Main"}, {"name": "Dose", "formula": "Surv(t, y) ~ rcs(x, 4) + site", "exposure": "x"}]
    told = manuscript("Surv(t, y) ~ arm + site", name="Main", models=models)
    mentions(told, "In a further model, we took x as a continuous exposure, using a restricted cubic spline")
    assert "“Dose”" not in told and "We fitted two models" not in told


def test_causes_of_death_share_one_sentence_on_competing_events():
    data = DATA.assign(cause=np.where(DATA.y == 1, np.where(DATA.x > 0, "heart", "lung"), "alive"))
    labels = {"cause=heart": "Cardiac death", "cause=lung": "Respiratory death", "y": "Death"}
    outcomes = [
        {"name": labels[f"cause={cause}"], "formula": f'Surv(t, cause == "{cause}") ~ arm'}
        for cause in ("heart", "lung")
    ]
    told = manuscript("Surv(t, y) ~ arm", data, labels=labels, outcomes=outcomes)
    assert told.count("so hazard ratios are cause-specific") == 1
    mentions(told, "deaths from any cause but the one under study were censored")
