"""Several outcomes in one report, and rates in each group. Expected values are from pandas, SciPy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from outcome_kinds import each_family, formula_of, table
from scipy import stats
from statsmodels.genmod.families import Poisson
from statsmodels.stats.multitest import multipletests
from support import mentions, refusal

import statreport as sr
from statreport.render import tables
from statreport.render.layout import all_text
from statreport.text.document import Paragraph, plain_text


@pytest.fixture(scope="module")
def frame():
    data = table()
    arm = np.where(data["group"] == "b", "drug", "control")
    ending = np.where(data["died"] == 0, "Alive", np.where(data.index % 3 == 0, "Stroke", "Cancer"))
    return data.assign(arm=arm, bleed=((arm == "control") & (data["x"] > 1)).astype(int), cause=ending)


def study(frame, formula, outcomes, **options):
    return sr.analyze(
        formula, frame, outcomes=outcomes, **{"bootstrap": 0, "as_is": ["set"] * ("set" in frame)} | options
    )


def rows(result, key="outcomes"):
    return {plain_text(row.cells[0]): list(map(plain_text, row.cells[1:])) for row in result._composed[1][key].rows}


def paper(result):
    return " ".join(plain_text(block.text) for block in result._composed[0].manuscript if isinstance(block, Paragraph))


@pytest.fixture(scope="module")
def trial(frame):
    outcomes = [
        {"name": "Bleeding", "formula": "bleed ~ arm + age", "role": "harm"},
        {"name": "Illness", "formula": "ill ~ arm", "family": "poisson", "subgroups": ["age >= 50"]},
        {"name": "Severity", "formula": "grade ~ arm", "family": "ordinal"},
        {"name": "Death", "formula": "Surv(months, died) ~ arm", "exclude": {"Over 75": "age > 75"}},
    ]
    return study(frame, "score ~ arm", outcomes, design="trial", exposure="arm", labels={"score": "Score"})


def test_the_table_has_what_was_observed_in_each_arm(frame, trial):
    shown, drug = rows(trial), frame[frame["arm"] == "drug"]
    assert [label for label, cells in shown.items() if not cells] == ["Primary outcome", "Secondary outcomes", "Harm"]
    assert shown["Score, mean (SD)"][1].startswith(f"{drug['score'].mean():.1f} ({drug['score'].std():.1f}); n")
    assert shown["Illness, events/N (%)"][1] == f"{drug['ill'].sum()}/{len(drug)} ({100 * drug['ill'].mean():.1f})"
    low, median, high = np.quantile(drug["grade"], [0.25, 0.5, 0.75], method="inverted_cdf")
    assert shown["Severity, median (IQR)"][1].startswith(f"{median} ({low} to {high})")
    events, time = drug.query("age <= 75")[["died", "months"]].sum()
    n, cell, *_ = shown["Death, events/person-years (rate per 100)"]
    time /= 12
    assert (n, cell) == (str((frame["age"] <= 75).sum()), f"{events:.0f}/{time:.3g} ({100 * events / time:.3g})")
    assert len(tables.parts(trial._composed[1]["outcomes"])) == 1


def test_a_binary_outcome_of_a_trial_has_its_number_needed_to_treat(frame, trial):
    control, drug = frame.groupby("arm")["ill"].mean()
    assert rows(trial)["Risk difference, percentage points"][3].startswith(f"{100 * (drug - control):.1f} (")
    mentions(
        paper(trial),
        "The risk of illness was higher in the drug group than in the control group (",
        f"risk ratio {drug / control:.2f}",
        f"number needed to harm was {np.ceil(1 / (drug - control)):.0f} ",
        "For bleeding, the odds ratio for the drug group compared with the control group could not be estimated; "
        "there was evidence",
        "The unadjusted risk difference was −",
        f"For that outcome, we analysed {(frame['age'] <= 75).sum()} observations, after leaving out",
    )


def test_ratios_and_differences_share_no_axis(trial):
    figure = trial._composed[1]["outcomes-forest"]
    assert "Illness" in figure.alt
    assert "Score" not in figure.alt


def test_the_supplement_has_each_outcome_in_full(trial):
    assert {"outcome-1-estimates", "outcome-2-subgroups", "outcome-4-rates"} <= trial._composed[1].keys()
    mentions(all_text(trial._composed[0]), "Harms by arm")


def test_stored_results_give_the_same_report(trial, tmp_path):
    trial.save(tmp_path / "results.json")
    assert all_text(sr.load(tmp_path / "results.json")._composed[0]) == all_text(trial._composed[0])


def test_holm_takes_each_comparison_within_a_role(frame):
    outcomes = [
        {"name": "Age", "formula": "age ~ group"},
        {"name": "Visits", "formula": "visits ~ group", "family": "linear"},
        {"name": "Marker", "formula": "x ~ group", "role": "harm"},
    ]
    result = study(frame, "score ~ group", outcomes, exposure="group", covariance="model", reference={"group": "a"})
    tidy = result.table("outcomes")
    for role, names in {"primary": ["score"], "secondary": ["age", "visits"], "harm": ["x"]}.items():
        p_values = np.concatenate([smf.ols(f"{name} ~ group", frame).fit().pvalues.iloc[1:] for name in names])
        assert list(tidy[tidy["role"] == role]["p_holm"]) == pytest.approx(multipletests(p_values, method="holm")[1])
    mentions(all_text(result._composed[0]), "the four tests of the secondary outcomes", "counts as one test")


def test_a_curve_is_one_test(frame):
    outcomes = [{"name": name, "formula": f"{name} ~ x + I(x**2)", "family": "linear"} for name in ("age", "visits")]
    tidy = study(frame, "score ~ x", outcomes, exposure="x", covariance="model").table("outcomes")
    p_values = [smf.ols(entry["formula"], frame).fit().f_pvalue for entry in outcomes]
    adjusted = tidy[tidy["role"] == "secondary"].groupby("name")["p_holm"]
    assert list(adjusted.min()) == list(adjusted.max()) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_a_separated_level_is_not_left_untested(frame):
    result = study(frame, "score ~ group", [{"name": "Bleeding", "formula": "bleed ~ group"}], exposure="group")
    mentions(paper(result), "For bleeding, there was evidence of an association with group (overall p")


def test_nothing_is_claimed_that_holm_does_not_support():
    noise = np.tile([-1.0, 1.0], 50)
    arm = np.repeat([0, 1], 50)
    data = pd.DataFrame({"arm": np.where(arm, "drug", "control"), "pain": noise - 0.43 * arm})
    data = data.assign(sleep=np.tile([-1.0, -1, 1, 1], 25), mood=noise[::-1] + 0.43 * arm, rest=noise - 2.0 * arm)
    assert 0.025 < stats.ttest_ind(data["pain"][:50], data["pain"][50:]).pvalue < 0.05
    outcomes = [{"name": name.title(), "formula": f"{name} ~ arm"} for name in ("mood", "rest")]
    outcomes += [{"name": "Sleep", "formula": "sleep ~ arm"}, {"name": "Naps", "formula": "sleep ~ arm"}]
    outcomes[-1]["role"] = "primary"
    outcomes = [entry | {"family": "linear"} for entry in outcomes]
    told = paper(study(data, "pain ~ arm", outcomes, exposure="arm", design="trial", covariance="model"))
    assert told.count("After allowing for the other primary outcomes, the evidence for pain was no longer clear") == 2
    mentions(
        told,
        "After allowing for multiple testing, there was no clear evidence of a difference between the groups in mood",
        "rest was lower in the drug group than in the control group",
        "rest was lower (mean difference −2.00, 95% CI",
        "no clear evidence of a difference in the other three further outcomes",
    )


@pytest.mark.slow
@each_family
@pytest.mark.parametrize(("terms", "exposure"), [("x * arm", "arm"), ("x + arm", None)])
def test_every_family_has_its_rows(frame, family, terms, exposure):
    outcomes = [{"name": "Other", "formula": formula_of(family, terms), "family": family}]
    result = study(frame, "age ~ arm", outcomes, exposure=exposure)
    assert result.table("outcomes")["p_holm"].notna().all()
    assert any(label.startswith("Other") for label in rows(result))


def test_causes_of_death_go_by_their_names_and_compete(frame):
    outcomes = [
        {"name": f"Death from {cause.lower()}", "formula": f'Surv(months, cause == "{cause}") ~ arm'}
        for cause in ("Stroke", "Cancer")
    ]
    result = study(frame, "Surv(months, died) ~ arm", outcomes, exposure="arm", times=[12])
    told = all_text(result._composed[0])
    mentions(told, "incidence of death from stroke", "Rate of death from cancer", "ratios are cause-specific")
    assert "cause ==" not in paper(result)


def test_an_outcomes_exhibit_that_the_author_shows_leaves_the_supplement(frame):
    outcomes = [{"name": "Stroke", "formula": 'Surv(months, cause == "Stroke") ~ arm'}]
    figures = [{"name": "causes", "show": "incidence", "of": "Stroke"}]
    tables = [{"name": "by-cause", "show": "incidence-table", "of": "Stroke"}]
    plain, shown = (
        study(frame, "Surv(months, died) ~ arm", outcomes, exposure="arm", **exhibits)._composed[0].blocks
        for exhibits in ({}, {"figures": figures, "tables": tables})
    )
    before, after = ({getattr(block, "key", None) for block in blocks} for blocks in (plain, shown))
    assert before - after == {"outcome-1-incidence", "outcome-1-incidence-table"}
    assert after - before == {"causes", "by-cause"}


def test_an_outcome_that_another_cuts_short_is_asked_about(frame):
    data = frame.assign(stroke=(frame["cause"] == "Stroke").astype(int))
    entry = {"name": "Fatal stroke", "formula": "Surv(months, stroke) ~ arm"}
    main = "Surv(months, died) ~ arm"
    message = refusal(study, data, main, [entry], exposure="arm", times=[12])
    mentions(message, "Fatal stroke", f"In {(frame['cause'] == 'Cancer').sum()} rows", "competing")
    assert refusal(study, data, main, [entry], exposure="arm") == message
    answered = study(data, main, [entry | {"competing": "died == 1"}], exposure="arm", times=[12])
    assert answered.to_dict()["outcome_models"][0]["incidence"]


def test_a_finding_of_several_outcomes_is_given_once(frame):
    data = frame.assign(x=frame["x"].mask(frame.index < 60))
    outcomes = [{"name": name, "formula": f"{name} ~ arm + x"} for name in ("ill", "died")]
    messages = [found["message"] for found in study(data, "score ~ arm", outcomes, exposure="arm").findings]
    assert [message.split(":")[0] for message in messages if "60" in message] == ["Outcomes “ill” and “died”"]


def rates(frame, **options):
    result = sr.analyze("Surv(months, died) ~ arm", frame, exposure="arm", bootstrap=0, **options)
    return result.table("survival").set_index("level").loc["drug", ["time", "rate", "rate_lower", "rate_upper"]]


@pytest.mark.parametrize("weights", [{}, {"weights": "copies", "weight_type": "frequency"}])
def test_rates_have_exact_intervals(frame, weights):
    drug = frame[frame["arm"] == "drug"]
    events, time = drug[["died", "months"]].mul(drug["copies"] if weights else 1, axis=0).sum()
    limits = stats.chi2.ppf([0.025, 0.975], [2 * events, 2 * events + 2]) / 2 / time
    assert list(rates(frame, **weights)) == pytest.approx([time, events / time, *limits])


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
def test_weighted_and_clustered_rates_have_robust_intervals(frame):
    model = smf.glm("died ~ 0 + arm", frame, family=Poisson(), exposure=frame["months"], var_weights=frame["weight"])
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": frame["site"], "use_correction": False})
    sites = frame["site"].nunique()
    margin = stats.t.ppf(0.975, sites - 1) * fit.bse.iloc[1] * np.sqrt(sites / (sites - 1))
    found = rates(frame, weights="weight", weight_type="sampling", cluster="site", covariance="hc1")
    assert list(found)[1:] == pytest.approx(np.exp(fit.params.iloc[1] + np.array([0, -margin, margin])), rel=1e-5)
