"""Sentences and tables that a reviewer misread, or would rewrite, when a study gives labels alone."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from support import markdown, mentions

import statreport as sr
from statreport.report.prose import named_or_counted
from statreport.text import english, event_labels, label_units, level_frames
from statreport.text.document import Paragraph, Table, plain_text

RANDOM = np.random.default_rng(4)
N = 300
DATA = pd.DataFrame(
    {
        "arm": np.tile(["drug", "placebo"], N // 2),
        "g": np.repeat(["a", "b", "c"], N // 3),
        "x": RANDOM.uniform(1, 9, N),
        "z": RANDOM.normal(size=N),
        "flag": RANDOM.integers(0, 2, N),
        "y": RANDOM.integers(0, 2, N),
        "count": RANDOM.poisson(2, N),
        "t": RANDOM.exponential(np.tile([30, 10], N // 2)),
        "noise": RANDOM.normal(size=N),
    }
)
TRIAL = {"design": "trial", "exposure": "arm"}


def analysed(formula, data=DATA, **options):
    return sr.analyze(formula, data, **{"bootstrap": 0, "unit": "patients"} | options)


def prose(result):
    blocks = result._composed[0].manuscript
    return " ".join(plain_text(block.text) for block in blocks if isinstance(block, Paragraph))


def table(result, key):
    return next(block for block in result._composed[0].manuscript if isinstance(block, Table) and block.key == key)


def test_risks_by_a_time_stand_beside_no_counts_of_the_whole_follow_up():
    labels = {"t": "Time, days", "y": "Relapse"}
    result = analysed("Surv(t, y) ~ arm + z", times=[10], labels=labels, **TRIAL)
    assert not any("Events" in plain_text(column.title) for column in table(result, "trial").columns)
    mentions(prose(result), "to prevent one relapse by 10 days", "a baseline hazard for each arm")
    assert plain_text(table(analysed("y ~ arm", **TRIAL), "trial").columns[1].title) == "Events/N (%)"


@pytest.mark.parametrize(
    ("options", "reference"),
    [
        (TRIAL, "placebo"),
        (TRIAL | {"reference": {"arm": "drug"}}, "drug"),
        (TRIAL | {"levels": {"arm": ["drug", "placebo"]}}, "drug"),
        ({"exposure": "arm"}, "drug"),
    ],
)
def test_a_trial_compares_with_its_placebo_unless_told_otherwise(options, reference):
    means = DATA.groupby("arm").noise.mean()
    [effect] = [
        row for row in analysed("noise ~ arm", **options)._results.models[0].effects if row.status != "reference"
    ]
    assert effect.against == reference
    assert effect.estimate == pytest.approx(means.drop(reference).item() - means[reference])


def test_a_control_arm_is_known_by_its_label():
    result = analysed("noise ~ g", design="trial", exposure="g", labels={"g=b": "Usual care"})
    assert [row.value for row in result._results.models[0].effects if row.status == "reference"] == ["b"]
    mentions(prose(analysed("noise ~ arm", **TRIAL)), "trial compared drug with placebo.")


def test_a_welcome_event_has_no_risk():
    told = prose(analysed("y ~ flag + z", exposure="flag", labels={"y": "Survived", "flag": "Infection"}))
    mentions(told, "standardised probability of survival was", "%) with infection and", "% without: a difference")
    assert "risk" not in told
    assert "risk" not in prose(analysed("y ~ flag + z", exposure="flag", family="poisson", labels={"y": "Survived"}))


def test_a_cross_sectional_ratio_is_of_prevalences():
    told = prose(analysed("y ~ flag + z", exposure="flag", family="poisson", design="cross-sectional"))
    assert "prevalence ratio" in told and "risk ratio" not in told


def test_a_plural_label_is_counted():
    result = analysed("count ~ z + x", exposure="z", family="poisson", labels={"count": "Visits to a doctor"})
    ratio = np.exp(smf.poisson("count ~ z + x", DATA).fit(disp=0).params["z"])
    mentions(prose(result), f"the mean number of visits to a doctor was {ratio:.2f} times as high", "model the number")
    assert not english.is_plural("payments to income ratio") and not english.is_plural("access to schools")


def test_a_failed_test_of_the_exposures_linearity_is_stated():
    curved = DATA.assign(noise=DATA.noise + 0.3 * (DATA.x - 3) ** 2)
    told = prose(analysed("noise ~ x + z", curved, exposure="x"))
    mentions(told, "an average over the observed range", "with x appeared non-linear", "Linearity was checked")
    straight = analysed("noise ~ x + z", exposure="x")
    assert "non-linear" not in prose(straight)


def test_a_mild_departure_of_the_exposure_is_stated_with_its_p_value():
    fits = (
        analysed("noise ~ x", DATA.assign(noise=DATA.noise + bend * (DATA.x - 5) ** 2), exposure="x")
        for bend in np.arange(0.01, 0.07, 0.005)
    )
    mild = next(fit for fit in fits if 0.005 < fit._results.models[0].diagnostics[0].linearity[0].p_value < 0.05)
    mentions(prose(mild), "with x appeared non-linear (p = 0.0")


def test_a_plain_page_reads_a_curve_at_the_usual_centiles():
    result = analysed("noise ~ x + z", DATA.assign(noise=DATA.noise + 30 / DATA.x), style="plain")
    driver = result._results.models[0].briefing.drivers[0]
    assert [driver.gap.value, driver.gap.against] == pytest.approx(DATA.x.quantile([0.05, 0.95]).tolist(), abs=0.1)


@pytest.mark.parametrize(
    ("variable", "level", "levels", "place"),
    [
        ("exercise", "A lot", ["Little", "moderate", "A lot"], "in the “A lot” exercise group"),
        ("exercise", "moderate", ["Little", "moderate", "A lot"], "in the “Moderate” exercise group"),
        ("time outdoors", "a bit", ["a bit", "a lot"], "in the “a bit” group for time outdoors"),
        ("exercise", "most days", ["most days", "Now and then"], "in the “Most days” exercise group"),
        ("class", "1st", ["1st", "2nd"], "in 1st class"),
        ("dose", "1 to 5", ["1 to 5", "6 to 9"], None),
    ],
)
def test_any_words_can_name_a_level(variable, level, levels, place):
    assert level_frames.of_level(variable, level, levels, "those", again=False) == place


def test_two_groups_have_t_and_cohens_d():
    drug, placebo = (rows.t for _, rows in DATA.groupby("arm"))
    t = stats.ttest_ind(placebo, drug).statistic
    told = prose(analysed("t ~ arm", style="apa", exposure="arm", covariance="model")).replace("\xa0", " ")
    mentions(told, f"t(298) = −{-t:.2f}", f"d = −{-t * np.sqrt(4 / N):.2f}")
    assert "F(" not in told


def test_more_labels_are_understood():
    assert event_labels.deed("Has health insurance") == ("had health insurance", "having health insurance")
    assert label_units.split_unit("Lot size, square feet") == ("Lot size", "square feet")
    answered = DATA.assign(y=DATA.y.map({0: "n", 1: "y"}))
    mentions(prose(analysed("y ~ z", answered, labels={"y": "Infection"})), "Infection occurred in")
    labels = {"flag": "Methotrexate", "x": "Year the business started"}
    told = prose(analysed("noise ~ flag + x", exposure="flag", labels=labels))
    mentions(told, "among patients receiving methotrexate", "for the year the business started")


def test_every_asked_time_is_told():
    # Without censoring, 20 and 50 of 100 have the event by day 10, and 60 and 70 by day 20.
    days = np.repeat([5, 15, 25] * 2, [20, 40, 40, 50, 20, 30]) + np.tile(np.linspace(0, 1, 100), 2)
    data = pd.DataFrame({"arm": np.repeat(["drug", "placebo"], 100), "t": days, "y": 1})
    text = prose(analysed("Surv(t, y) ~ arm", data, times=[10, 20], labels={"t": "Time, days"}, **TRIAL))
    mentions(text, "−10.0 percentage points", "By 10 days, the risk difference was −30.0 percentage points")


def test_a_long_list_counts_its_tail_in_words():
    assert named_or_counted("abcdefg", "variables") == "a, b, c, d, e and two other variables"
    assert named_or_counted("abcdef", "variables") == "a, b, c, d, e and f"


def test_a_crude_ratio_of_a_trial_names_no_regression(tmp_path):
    outcomes = [{"name": "Flag", "formula": "flag ~ arm", "family": "poisson"}]
    text = markdown(analysed("y ~ arm", family="poisson", outcomes=outcomes, **TRIAL), tmp_path).partition(
        "# Supplement"
    )[0]
    assert ": a randomised" in text and "Unadjusted ratio of the observed proportions" in text
    assert "Fitted by modified Poisson" not in text


def test_the_total_of_a_count_is_not_a_number_of_events(tmp_path):
    text = markdown(analysed("count ~ x", family="poisson", style="economics"), tmp_path)
    assert "| Observations" in text and "| Events" not in text
