"""A study of an exposure: its groups, its adjusters and its absolute figures, from labels alone."""

import re

import numpy as np
import pandas as pd
from support import mentions

import statreport as sr
from statreport.text.document import Paragraph, plain_text

RANDOM = np.random.default_rng(23)
N = 400
DATA = pd.DataFrame({name: RANDOM.normal(size=N) for name in "abcdefg"})
DATA["sex"] = np.tile(["male", "female"], N // 2)
DATA["diet"] = np.repeat(["A", "B", "C", "D"], N // 4)
DATA["ht"] = RANDOM.integers(0, 2, N)
DATA["y"] = RANDOM.binomial(1, 0.25 + 0.2 * DATA.ht)
DATA["visits"] = RANDOM.poisson(2 + DATA.ht)
LABELS = {
    "y": "Stroke",
    "ht": "Hypertension",
    "sex": "Sex",
    "diet": "Diet",
    "visits": "Visits",
    "a": "Age",
    "b": "Height",
}


def paragraphs(formula, data=DATA, **options):
    result = sr.analyze(formula, data, bootstrap=0, unit="patients", labels=LABELS, **options)
    return [plain_text(block.text) for block in result._composed[0].manuscript if isinstance(block, Paragraph)]


def test_no_sentence_on_four_levels_has_three_intervals_or_an_aside():
    text = " ".join(paragraphs("y ~ diet + a", exposure="diet"))
    assert max(len(re.findall(r"\d to −?\d", told)) for told in text.split(". ")) == 2
    mentions(text, "After adjustment for age, the odds ratio for stroke was", "The corresponding odds ratio was")


def test_the_summary_has_both_risks_and_names_short_adjusters():
    summary = paragraphs("y ~ ht + a + b + c + d + e + f + g", exposure="ht")[0]
    mentions(summary, "After adjustment for age, height, c, d, e, f and g,")
    assert re.search(r"The standardised risk was \S+% with hypertension and \S+% without", summary)


def test_a_difference_in_a_count_has_what_was_counted():
    means = DATA.groupby("ht").visits.mean()
    summary = paragraphs("visits ~ ht", exposure="ht", family="poisson")[0]
    mentions(summary, f"mean difference was {means[1] - means[0]:.2f} visits")


def test_members_follow_their_denominator():
    cases = DATA.groupby("sex").y.sum()
    mentions(
        paragraphs("y ~ sex", exposure="sex")[0],
        f"{cases.male} of 200 male patients (",
        f"{cases.female} of 200 female patients (",
    )


def test_events_among_the_excluded_stand_beside_the_rest():
    text = " ".join(paragraphs("y ~ ht + a", DATA.assign(a=DATA.a.mask(DATA.index < 50)), exposure="ht"))
    lost, kept = DATA.y[:50].sum(), DATA.y[50:].mean()
    mentions(text, f"in {lost} ({2 * lost}%) of the 50 patients", f"compared with {kept:.0%} of those analysed")
