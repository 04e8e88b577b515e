"""The design chooses what the manuscript holds, and what was observed comes first. Expected values are pandas'."""

import numpy as np
import pandas as pd
import pytest
from support import markdown, mentions, refusal

import statreport as sr
from statreport.text.document import Figure, Heading, Paragraph, Table, plain_text

TRIAL = {"design": "trial", "exposure": "arm"}


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(5)
    n = 240
    arm = np.tile(["Control", "Drug"], n // 2)
    age = random.normal(50, 9, n).round(1)
    latent = 0.8 * (arm == "Drug") + random.logistic(size=n)
    return pd.DataFrame(
        {
            "arm": arm,
            "age": age,
            "sex": random.choice(["Female", "Male"], n),
            "site": random.choice(list("ABCDE"), n),
            "score": (40 + 5 * latent).round(1),
            "ill": (latent > 0.5).astype(int),
            "grade": np.digitize(latent, [-1.5, -0.5, 0.5, 1.5]) + 1,
            "party": random.choice(["Red", "Green", "Blue"], n, p=[0.5, 0.2, 0.3]),
            "days": random.exponential(300, n).round() + 1,
            "status": random.choice([0, 1, 2], n),
            "weight": random.uniform(1, 4, n),
        }
    )


def analyze(formula, frame, **options):
    return sr.analyze(formula, frame, bootstrap=0, **options)


def keys(blocks):
    return [block.key for block in blocks if isinstance(block, Table | Figure)]


def in_manuscript(result):
    return keys(result._composed[0].manuscript)


def anywhere(result):
    return keys(result._composed[0].blocks)


def cells(result, key):
    return [list(map(plain_text, row.cells)) for row in result._composed[1][key].rows]


def first_result(result):
    blocks = iter(result._composed[0].blocks)
    next(block for block in blocks if block == Heading("Results"))
    return plain_text(next(block for block in blocks if isinstance(block, Paragraph)).text)


def test_rows_left_out_are_drawn_except_for_an_economist(frame):
    options = {"exclude": {"Under 40": "age < 40"}}
    young = int((frame.age < 40).sum())
    drawn = analyze("score ~ arm", frame, **options)._composed[1]["flow"]
    mentions(drawn.image("svg").decode(), "240 observations", f"Under 40: {young}", f"{240 - young} observations")
    assert "flow" not in anywhere(analyze("score ~ arm", frame, style="economics", **options))
    assert "flow" not in anywhere(analyze("score ~ arm", frame))


def test_an_ordinal_trial_opens_with_its_grades_by_arm(frame):
    result = analyze("grade ~ arm + age", frame, family="ordinal", **TRIAL)
    counts = pd.crosstab(frame.grade, frame.arm)
    shown = [[int(cell.split()[0]) for cell in row[2:]] for row in cells(result, "observed")[1:]]
    assert shown == counts[["Drug", "Control"]].to_numpy().tolist()
    mentions(first_result(result), "The highest category of", *(f"{count} of 120" for count in counts.loc[5]))
    order = in_manuscript(result)
    assert order[order.index("table1") + 1 :][:3] == ["observed", "observed-bars", "estimates"]


def test_the_authors_own_description_takes_the_place_of_ours(frame):
    grades = {"describe": ["grade"], "by": "arm"}
    exhibits = {"tables": [{"name": "grades", **grades}], "figures": [{"name": "bars", **grades}]}
    result = analyze("grade ~ arm", frame, family="ordinal", **TRIAL, **exhibits)
    assert not {"observed", "observed-bars"} & set(anywhere(result))


def test_shares_of_classes_are_weighted_and_counts_are_not(frame):
    result = analyze("party ~ arm + age", frame, exposure="arm", weights="weight", weight_type="sampling")
    treated = frame[frame.arm == "Drug"]
    red = treated.party == "Red"
    expected = f"{red.sum()} ({100 * np.average(red, weights=treated.weight):.0f})"
    assert next(row for row in cells(result, "observed") if row[0] == "Red")[-1] == expected
    assert not any("age" in row[0].lower() for key in ("risks", "marginal") for row in cells(result, key))


def test_means_have_their_sds_in_a_sentence_or_else_in_a_table(frame):
    result = analyze("score ~ arm + age", frame, exposure="arm")
    for _, scores in frame.groupby("arm").score:
        mentions(first_result(result), f"{scores.mean():.1f} (SD {scores.std():.1f}; n = 120)")
    assert "observed" not in anywhere(result)
    result = analyze("score ~ site + age", frame, exposure="site")
    groups = frame.groupby("site").score
    means = groups.mean() + 1e-9  # one is 42.55, and a tie goes away from zero
    assert cells(result, "observed") == [
        [site, str(len(y)), f"{means[site]:.1f} ({y.std():.1f})"] for site, y in groups
    ]
    assert "observed" in in_manuscript(result)


def test_a_trial_has_no_performance_or_additive_interaction_unless_it_asks(frame, tmp_path):
    options = TRIAL | {"subgroups": ["sex"]}
    result = analyze("ill ~ arm + age", frame, **options)
    assert not {"performance", "reri", "forest"} & set(anywhere(result))
    assert "pseudo-R²" not in markdown(result, tmp_path)
    assert result.figure("forest").axes
    asked = analyze("ill ~ arm + age", frame, tables=[{"name": "additive", "show": "reri"}], **options)
    assert "additive" in in_manuscript(asked)
    mentions(markdown(analyze("ill ~ arm + age", frame, sections=["performance"], **TRIAL), tmp_path), "pseudo-R²")


def test_the_forest_plot_has_the_exposure_alone(frame):
    models = [{"name": "Crude", "formula": "ill ~ arm"}, {"name": "Full", "formula": "ill ~ arm + age + sex"}]
    across = analyze("ill ~ arm + age", frame, exposure="arm", name="Main", models=models)._composed[1]["forest"]
    mentions(across.alt, "Main:", "Crude:", "Full:")
    levels = analyze("ill ~ site + age + sex", frame, exposure="site")._composed[1]["forest"]
    assert "Male" not in across.alt + levels.alt and "E:" in levels.alt


@pytest.mark.parametrize("style", ["medical", "economics"])
def test_table_one_leaves_out_the_status_and_the_time(frame, style):
    result = analyze("Surv(days / 365, status == 2) ~ arm + age", frame, exposure="arm", style=style)
    labels = " ".join(row[0] for row in cells(result, "table1")).lower()
    assert "age" in labels and "status" not in labels and "days" not in labels


def test_an_economist_has_descriptives_and_each_question_once(frame):
    questions = {"tests": {"Sites": ["site"]}, "contrasts": [{"name": "Gap", "compare": {"arm": ["Control", "Drug"]}}]}
    result = analyze("score ~ arm + age + site", frame, style="economics", **questions)
    row = next(row for row in cells(result, "table1") if row[0].lower() == "age")
    assert row[1:] == ["240", *(f"{value:.1f}" for value in frame.age.agg(["mean", "std", "min", "max"]))]
    assert {"Sites", "Gap", "Adjusted R²"} <= {row[0] for row in cells(result, "estimates")}
    assert {"tests", "contrasts"} <= set(anywhere(result)) - set(in_manuscript(result))
    assert "checklist" not in anywhere(result)


def test_people_are_counted_as_people_and_rows_as_visits(frame, tmp_path):
    visits = frame.assign(child=np.arange(240) // 3)
    options = {"unit": "children", "row_unit": "examinations"}
    text = markdown(analyze("ill ~ age + sex", visits, cluster="child", **options), tmp_path)
    mentions(text, "80 children (240 examinations)", "Characteristics of the 80 children", "of 240 examinations")
    mentions(refusal(analyze, "ill ~ age", visits, cluster="site", **options), 'labels = { "site" = "Child" }')
    mentions(refusal(analyze, "ill ~ age", visits, **options), "whose rows they are")
