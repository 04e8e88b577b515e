"""Tables and figures are cited, and their captions, titles and cells need no editing."""

import re

import numpy as np
import pandas as pd
import pytest
from support import markdown, mentions

import statreport as sr
from statreport.report.citing import labels_in, with_every_exhibit_cited
from statreport.text.document import Heading, Paragraph, Table, plain_text

RANDOM = np.random.default_rng(7)
DATA = pd.DataFrame(
    {
        "arm": ["Placebo", "Active treatment"] * 90,
        "site": ["North", "North", "South", "South", "West", "West"] * 30,
        "age": RANDOM.integers(20, 70, 180),
        "kids": RANDOM.integers(0, 5, 180),
        "ill": RANDOM.integers(0, 2, 180),
    }
)
DATA["score"] = RANDOM.normal(50, 8, 180) + 12 * (DATA.site == "West")
TRIAL = {"design": "trial", "exposure": "arm", "reference": {"arm": "Placebo"}, "labels": {"arm": "Treatment"}}


def manuscript(folder, formula, data=DATA, **options):
    return markdown(sr.analyze(formula, data, bootstrap=0, **options), folder).split("Supplement\n")[0]


def row(text, label):
    return [cell.strip() for cell in re.search(rf"^\|[^|]*{label}.*", text, re.MULTILINE)[0].split("|")[1:-1]]


@pytest.mark.slow
@pytest.mark.parametrize("style", ["medical", "economics", "apa", "plain"])
def test_every_exhibit_is_cited(style, tmp_path):
    asked = {"subgroups": ["site"]} if style == "plain" else {}  # whose page has no exhibit of mere noise
    text = manuscript(tmp_path, "ill ~ age + I(age**2) + site", style=style, **asked)
    captions = re.findall(r"^\*\*((?:Table|Figure) \d+)", text, re.MULTILINE)
    prose = re.sub(r"^\*\*(?:Table|Figure) \d+.*", "", text, flags=re.MULTILINE)
    assert captions and [label for label in captions if label not in labels_in(prose)] == []


@pytest.mark.parametrize(
    ("caption", "captioned", "placed", "added"),
    [
        ("Odds ratios for death, with 95% CIs", (), (), " Table 1 gives the odds ratios for death."),
        ("Who died first", ("t",), (), " Table 1 shows who died first."),
        ("Price effect of each feature", ("t",), (), " Table 1 gives the price effect of each feature."),
        ("Survival by arm", ("t",), (), " Table 1 gives survival by arm."),
        ("Mean price by month", ("t",), (), " Table 1 gives the mean price by month."),
        ("Patients who were readmitted", ("t",), (), " Table 1 gives the patients who were readmitted."),
        ("Observed and predicted risks", ("t",), (), " Table 1 gives observed and predicted risks."),
        ("Prices fell in every tier", ("t",), (), " Table 1 shows that prices fell in every tier."),
        ("Premium brands cost more", ("t",), (), " Table 1 shows that premium brands cost more."),
        ("Does class size matter?", ("t",), (), " Table 1 addresses the question “Does class size matter?”"),
        ("Robustness: other samples", ("t",), (), " Table 1 covers robustness (other samples)."),
        ("Predicting relapse", ("t",), (), " Table 1 gives the results of predicting relapse."),
        ("A map of the sites", ("t",), (), " Table 1 gives a map of the sites."),
        ("Odds ratios for death", (), ("t",), ""),
    ],
)
def test_only_our_own_captions_become_sentences(caption, captioned, placed, added):
    blocks = [Heading("Results"), Paragraph("Some died."), Table("t", caption, [], [], label="Table 1")]
    assert plain_text(with_every_exhibit_cited(blocks, captioned, placed)[1].text) == f"Some died.{added}"


@pytest.mark.parametrize(
    ("caption", "added"),
    [
        ("Crude: odds ratios for death", "Table 1 gives the odds ratios for death, from the model “Crude”."),
        ("Odds ratios for outcome: death", "Table 1 gives the odds ratios for outcome (death)."),
    ],
)
def test_only_a_model_is_taken_from_the_head_of_a_caption(caption, added):
    blocks = [Heading("Results"), Table("t", caption, [], [], label="Table 1")]
    assert plain_text(with_every_exhibit_cited(blocks, (), (), ["Crude"])[1].text) == added


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("Mean pay was 4.5 in the U.S. regions. It rose.", "Mean pay was 4.5 in the U.S. regions (Table 2). It rose."),
        ("Mean pay was 4 in each region (Table 1).", "Mean pay was 4 in each region (Tables 1 and 2)."),
        (
            "Mean pay was 4. One region had 9.",
            "Mean pay was 4. One region had 9. Table 2 gives the mean pay by region.",
        ),
    ],
)
def test_an_authors_table_is_cited_at_a_result_on_the_same_thing(text, cited):
    blocks = [Heading("Results"), Paragraph(text), Table("t", "Mean pay by region", [], [], label="Table 2")]
    assert plain_text(with_every_exhibit_cited(blocks, ["t"], ())[1].text) == cited


def test_a_subgroup_is_described_with_its_missing_values(tmp_path):
    gapped = DATA.assign(site=DATA.site.mask(DATA.index == 0))
    text = manuscript(tmp_path, "score ~ arm + age", gapped, subgroups=["site"], **TRIAL)
    assert row(text, "North")[1] == "59 (33)"
    assert sorted(row(text, "Missing, n")[1:4]) == ["0", "1", "1"]
    assert "Treatment: Active treatment, N" not in text


def test_the_curve_of_an_adjuster_is_left_to_the_supplement(tmp_path):
    text = markdown(sr.analyze("score ~ arm + age + I(age**2)", DATA, exposure="arm", bootstrap=0), tmp_path)
    assert re.search(r"\*\*Figure S\d\.\*\* [^\n]* by age, relative to", text)
    assert "relative to" not in text.split("Supplement\n")[0]


def test_a_trial_in_economics_is_described_by_arm(tmp_path):
    text = manuscript(tmp_path, "score ~ arm + age", style="economics", **TRIAL)
    mentions(text, "by treatment", "Placebo, N = 90", "SMD")


def test_an_outcome_comes_last_and_a_category_has_one_precision(tmp_path):
    text = manuscript(tmp_path, "score ~ site + kids", exposure="site", labels={"kids": "Previous pregnancies"})
    assert text.index("Previous pregnancies, mean") < text.index("***Outcome***") < text.index("score, mean (SD)")
    mentions(text, "Previous pregnancies, per pregnancy")
    estimates = text.split("**Table 2.**")[1]
    cells = " ".join(cell for level in ("South", "West") for cell in row(estimates, level)[2:4])
    assert {len(decimals) for decimals in re.findall(r"\.(\d+)", cells)} == {1}
