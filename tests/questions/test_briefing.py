"""The style "plain", against scikit-learn, statsmodels and arithmetic."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.linear_model import LogisticRegression
from statsmodels.duration.survfunc import SurvfuncRight
from support import estimates_of, mentions, refusal

import statreport as sr
from statreport.questions.briefing.gains import gains
from statreport.questions.validation.row_means import RowMeans
from statreport.sampling.rows import IndependentRows
from statreport.text.document import Bullets, Paragraph, Table, plain_text

JARGON = re.compile(r"\b(odds|p [=<]|coefficient|regression|confidence|CI|significant|hazard|ratio|predictor)", re.I)


def customers(rows=600, seed=1):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({name: random.normal(size=rows) for name in ("use", "noise")})
    frame["plan"] = random.choice(["Basic", "Full"], rows)
    score = frame["use"] + (frame["plan"] == "Full") - 1.5
    latent = score + random.logistic(size=rows)
    ends, censored = random.exponential(np.exp(-score)), random.exponential(6, rows)
    frame["years"] = random.uniform(0.5, 4, rows)
    return frame.assign(
        left=(latent > 0) * 1,
        spend=50 + 5 * latent,
        calls=random.poisson(frame["years"] * np.exp(score / 2)),
        grade=np.digitize(latent, [-2, 0]),
        time=np.minimum(ends, censored),
        ended=(ends < censored) * 1,
    )


def briefed(formula, frame, **options):
    result = sr.analyze(formula, frame, style="plain", bootstrap=0, **options)
    return result._results.models[0].briefing, result


def page(result):
    texts = []
    for block in result._composed[0].manuscript:
        if isinstance(block, Bullets):
            texts += [item.text for item in block.items]
        else:
            texts.append(block.text if isinstance(block, Paragraph) else getattr(block, "caption", ""))
    return " ".join(map(plain_text, texts))


def top_fifth(scores, values):
    return np.asarray(values)[np.argsort(-np.asarray(scores))[: len(scores) // 5]]


def independent_rows(count):
    return RowMeans(np.ones(count), IndependentRows(cases=np.ones(count), unequal=False), 0.95)


def test_gains_are_those_of_scikit_learn_on_the_same_folds():
    frame = customers()
    frame["shop"] = np.arange(len(frame)) // 3
    briefing, result = briefed("left ~ use + noise", frame, cluster="shop")
    columns, scores = frame[["use", "noise"]].to_numpy(), np.zeros(len(frame))
    for held in estimates_of("left ~ use + noise", frame, cluster="shop")[0].model.splitter().split(10) > 0:
        assert not set(frame["shop"][held]) & set(frame["shop"][~held])
        fitted = LogisticRegression(C=1e12, tol=1e-10).fit(columns[~held], frame["left"][~held])
        scores[held] = fitted.decision_function(columns[held])
    captured = top_fifth(scores, frame["left"]).sum() / frame["left"].sum()
    assert briefing.gains.captured == pytest.approx(captured)
    mentions(page(result), f"highest predicted chance included {captured:.0%} of")


def test_a_validation_file_takes_the_place_of_folds():
    frame, new = customers(), customers(400, 2)
    briefing, _ = briefed("spend ~ use + plan", frame, validation=new)
    forecast = smf.ols("spend ~ use + plan", frame).fit().predict(new)
    assert (briefing.gains.source, briefing.gains.n) == ("validation", 400)
    assert briefing.gains.top == pytest.approx(top_fifth(forecast, new["spend"]).mean())


def test_tied_rows_share_their_places():
    scores, values = np.repeat([2.0, 1.0, 0.0], [1, 4, 5]), np.array([1, 1, 0, 0, 0, 1, 0, 0, 0, 0.0])
    found = gains(scores, values, independent_rows(10), is_mean=False, source="validation")
    assert found.captured == pytest.approx((1 + 1 / 4) / 3)


def test_the_range_of_gains_covers():
    random = np.random.default_rng(0)

    def draw(count):
        scores = random.normal(size=count)
        return scores, (1.5 * scores - 2 + random.logistic(size=count) > 0) * 1.0

    scores, values = draw(1_000_000)
    truth = top_fifth(scores, values).sum() / values.sum()
    found = [gains(*draw(500), independent_rows(500), is_mean=False, source="validation") for _ in range(400)]
    assert 0.92 < np.mean([row.lower < truth < row.upper for row in found]) < 0.98


@pytest.mark.slow
def test_many_predictors_of_pure_noise_hold_a_fifth():
    held_out, fitted = [], []
    for seed in range(3):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.normal(size=(400, 30))).add_prefix("x")
        formula = "left ~ " + " + ".join(frame)
        frame["left"] = (random.random(400) < 0.25) * 1
        briefing, result = briefed(formula, frame, folds=5)
        held_out.append(briefing.gains.captured)
        fitted.append(
            top_fifth(smf.logit(formula, frame).fit(disp=0).predict(), frame["left"]).sum() / frame["left"].sum()
        )
        mentions(page(result), "no better than chance", "No single factor stands out")
    assert np.mean(held_out) == pytest.approx(0.2, abs=0.05)
    assert np.mean(fitted) > 0.32


def test_drivers_are_average_predictions_and_never_noise():
    frame = customers(1500)
    briefing, result = briefed("left ~ use * plan + noise", frame)
    fitted = smf.logit("left ~ use * plan + noise", frame).fit(disp=0)
    assert [(row.term, row.clear) for row in briefing.drivers] == [("use", True), ("plan", True), ("noise", False)]
    for row in briefing.drivers:
        means = [fitted.predict(frame.assign(**{row.term: value})).mean() for value in (row.gap.value, row.gap.against)]
        assert [row.gap.at_value, row.gap.at_against] == pytest.approx(means)
    assert "noise:" not in page(result).lower()


def test_a_curve_is_told_at_its_turn_and_a_reversed_gap_in_each_stratum():
    frame = customers()
    frame["spend"] = 3 * frame["use"] ** 2 + np.where(frame["plan"] == "Full", 2, -2) * frame["years"] + frame["noise"]
    briefing, result = briefed("spend ~ use + I(use**2) + years * plan", frame)
    found = {row.term: row for row in briefing.drivers}
    assert abs(found["use"].gap.against) < 0.2 and found["use"].far_end
    slopes = [(gap.at_value - gap.at_against) / (gap.value - gap.against) for gap in found["years"].strata]
    assert found["years"].clear and sorted(slopes) == pytest.approx([-2, 2], abs=0.2)
    mentions(page(result), "The estimate ", "higher" if found["use"].far_end.value < 0 else "rose again")


def test_segments_need_no_exposure_and_allow_for_censoring():
    frame = customers()
    briefing, _ = briefed("Surv(time, ended) ~ use", frame, times=[2], subgroups=["plan"])
    for segment in briefing.segments:
        rows = frame[frame["plan"] == segment.level]
        curve = SurvfuncRight(rows["time"], rows["ended"])
        assert segment.value == pytest.approx(1 - curve.surv_prob[curve.surv_times <= 2][-1])
    assert len(briefing.segments) == 2 and briefing.gains.beats_chance


def test_frequency_weights_count_as_repeated_rows():
    frame = customers(200).assign(count=np.tile([1, 3], 100))
    weighted, _ = briefed("left ~ use + plan", frame, weights="count", weight_type="frequency")
    assert weighted.overall.value == pytest.approx(np.average(frame["left"], weights=frame["count"]))
    assert weighted.gains.n == weighted.overall.n == 400


def test_imputed_rows_stay_out_of_the_folds():
    frame = customers(300)
    frame.loc[:59, "use"] = np.nan
    briefing, _ = briefed("left ~ use + noise", frame, impute=2)
    complete, _ = briefed("left ~ use + noise", frame.dropna())
    assert briefing.gains.captured == pytest.approx(complete.gains.captured)
    assert (briefing.overall.n, briefing.gains.n) == (300, 240)


def test_a_trial_has_the_supplements_interval():
    frame = customers()
    briefing, result = briefed("left ~ plan", frame, exposure="plan", design="trial")
    [gap], [contrast] = briefing.exposure, result._results.models[0].marginal
    shares = frame.groupby("plan")["left"].mean()
    assert gap.at_value - gap.at_against == pytest.approx(shares["Full"] - shares["Basic"])
    assert (gap.lower, gap.upper) == (contrast.risk_difference_lower, contrast.risk_difference_upper)
    mentions(page(result), f"{shares['Full']:.0%} in the full group", "points higher in the full group")


@pytest.mark.parametrize(
    ("formula", "options", "overall"),
    [
        ("log(spend) ~ use + plan", {}, lambda rows: np.log(rows["spend"]).mean()),
        ("calls ~ use + offset(log(years))", {"family": "poisson"}, lambda rows: rows.calls.sum() / rows.years.sum()),
        ("grade ~ use + plan", {"family": "ordinal"}, lambda rows: (rows["grade"] >= 1).mean()),
        ("grade ~ use + plan", {"family": "multinomial", "baseline": 0}, lambda rows: (rows["grade"] == 1).mean()),
        ("left ~ use + plan", {"penalty": "ridge", "alpha": [1, 10], "folds": 3}, lambda rows: rows["left"].mean()),
    ],
)
def test_each_kind_of_outcome_has_a_page_without_jargon(formula, options, overall, tmp_path):
    frame = customers()
    briefing, result = briefed(formula, frame, **options)
    assert briefing.overall.value == pytest.approx(overall(frame))
    assert briefing.drivers[0].term == "use"
    assert not JARGON.search(page(result))
    assert page(sr.load(result.save(tmp_path / "results.json"))) == page(result)
    assert {block.key for block in result._composed[0].manuscript if isinstance(block, Table)} <= {"segments"}


@pytest.mark.parametrize(
    ("formula", "options", "needed"),
    [
        ("Surv(time, ended) ~ use", {}, "times"),
        ("left ~ use", {"design": "case-control"}, "how often"),
        ("spend ~ use | plan", {}, "an exposure"),
        (None, {}, "a model"),
    ],
)
def test_what_has_no_page_is_refused_by_name(formula, options, needed):
    mentions(refusal(briefed, formula, customers(), **options), f'style = "plain" needs {needed}')


@pytest.mark.parametrize("outcome", ["left", "calls"])
def test_the_outcome_of_rows_left_out_is_told(outcome):
    frame = customers().assign(left=lambda rows: rows["left"].astype(float))
    frame.loc[frame["use"] > 1, "noise"] = np.nan
    frame.loc[frame["use"] > 2, outcome] = np.nan
    options = {"family": "poisson"} if outcome == "calls" else {}
    briefing, result = briefed(f"{outcome} ~ noise + plan" + " + offset(log(years))" * bool(options), frame, **options)
    known = frame.dropna(subset=outcome)
    for seen, rows in ((briefing.left_out, known[known["noise"].isna()]), (briefing.with_left_out, known)):
        assert seen.n == len(rows)
        assert seen.value == pytest.approx(rows[outcome].sum() / (rows["years"].sum() if options else len(rows)))
    mentions(page(result), "of them with a known result")


def test_money_is_written_with_its_sign():
    frame = customers()
    _, result = briefed("spend ~ use", frame, labels={"spend": "Spend, $1,000"})
    mentions(page(result), f"was ${round(frame['spend'].mean(), 1) * 1000:,.0f}.")


def test_a_yes_comes_first_and_a_rate_has_its_counts():
    frame = customers()
    frame["basic"] = frame["plan"] == "Basic"
    _, result = briefed("left ~ use + basic + noise", frame, labels={"left": "Spam", "basic": "Reply"})
    yes, no = re.search(
        r"Reply: We estimate a lower spam rate [^(]+\((\d+)%\) than [^(]+\((\d+)%", page(result)
    ).groups()
    assert int(yes) < int(no)
    mentions(page(result), f"spam rate was {frame['left'].mean():.0%} ({frame['left'].sum()} of 600", "all spam cases")


def test_the_top_of_an_amount_is_told_in_true_cents():
    frame = customers().assign(spend=lambda rows: rows["spend"] / 4.6)
    briefing, result = briefed("spend ~ use", frame, labels={"spend": "Spend, $"})
    mentions(
        page(result),
        f"in the highest-ranked 20% of cases, against ${frame['spend'].mean():.2f} overall",
        "the gap between the two is probably $",
    )
    assert f"${briefing.gains.top:.2f} in the highest-ranked" in page(result)


def test_a_bare_number_says_what_it_is():
    frame = customers().assign(visits=lambda rows: np.floor(rows["use"] + 3).clip(0))
    _, result = briefed("spend ~ visits", frame, labels={"visits": "Visits to the shop"})
    assert re.search(r"about 4\.9 higher for each extra visit", page(result))
    _, result = briefed("spend ~ use", frame, labels={"use": "Credit score"})
    mentions(page(result), f"{np.polyfit(frame['use'], frame['spend'], 1)[0]:.1f} higher for each extra point")


def test_a_table_of_groups_does_not_paste_a_question():
    frame = customers().assign(full=lambda rows: rows["plan"] == "Full")
    labels = {"full": "Owns their home", "left": "Loan approved"}
    told = page(briefed("left ~ use + full", frame, labels=labels)[1])
    mentions(told, "had the loan approved in each group")
    assert "segment" not in told


def test_a_range_stops_at_what_a_fifth_could_hold():
    frame = customers().assign(left=lambda rows: (rows["use"] + rows["noise"] / 2 > 0) * 1)
    briefing, result = briefed("left ~ use", frame)
    most = len(frame) / 5 / frame["left"].sum()
    assert briefing.gains.upper > most
    mentions(page(result), f" to {most:.0%})", f"A perfect ranking would find {most:.0%}.")


def test_large_amounts_are_rounded_in_sentences():
    frame = customers().assign(spend=lambda rows: rows["spend"] * 4321)
    told = page(briefed("spend ~ use + plan", frame, labels={"spend": "Price, $"})[1])
    assert all(amount.endswith("00") for amount in re.findall(r"\$[\d,]*\d", told))
    mentions(told, f"was about ${round(frame['spend'].mean(), -3):,.0f}.")


def test_a_deed_and_the_segments_are_told_as_observed():
    frame = customers()
    frame.loc[:2, "use"] = np.nan
    told = page(briefed("left ~ use", frame, labels={"left": "Left the company"}, subgroups=["plan"])[1])
    rows = frame.dropna()
    basic, full = rows.groupby("plan")["left"].mean()
    mentions(told, f"{rows['left'].sum()} ({rows['left'].mean():.0%}) left the company", "three incomplete records")
    assert re.search(rf"In the raw data, the share \w+ left the company was {full:.0%} .*?, against {basic:.0%} ", told)


def test_a_gap_that_reverses_in_a_segment_is_counted():
    frame = customers().assign(band=np.tile(["a", "b", "c"], 200))
    frame["spend"] += np.where(frame["plan"] == "Full", np.where(frame["band"] == "a", -30, 30), 0)
    told = page(briefed("spend ~ plan + band", frame, exposure="plan", subgroups=["band"])[1])
    assert re.search(r"was higher [^.]*[Ff]ull[^.]* in two of the three groups", told)


def bent_customers():
    frame = customers(1200)
    frame["spend"] += 30 * np.tanh(2 * frame["use"])
    return frame


def test_a_bent_number_is_read_from_a_spline_on_the_usual_centiles():
    frame = bent_customers()
    briefing, result = briefed("spend ~ use + plan", frame, per={"use": 2})
    knots = frame["use"].quantile([0.05, 0.35, 0.65, 0.95]).tolist()
    cubes = [f"np.maximum(use - {knot}, 0) ** 3" for knot in knots]
    shares = [(knots[3] - knot) / (knots[3] - knots[2]) for knot in knots[:2]]
    bends = [f"I({cubes[j]} - {shares[j]} * {cubes[2]} + {shares[j] - 1} * {cubes[3]})" for j in (0, 1)]
    fitted = smf.ols(f"spend ~ use + plan + {' + '.join(bends)}", frame).fit()
    gap = briefing.drivers[0].gap
    assert briefing.curved == ["use"]
    assert [gap.against, gap.value] == pytest.approx(knots[::3], abs=0.06)
    means = [fitted.predict(frame.assign(use=value)).mean() for value in (gap.value, gap.against)]
    assert [gap.at_value, gap.at_against] == pytest.approx(means, abs=0.05)
    assert "steady trend" not in page(result)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("spend ~ use + plan", {"exposure": "use"}),
        ("spend ~ log(size) + plan", {}),
        ("spend ~ use + noise", {"impute": 2}),
        ("Surv(wait, ended) ~ use + plan", {"times": [1]}),
    ],
)
def test_other_models_get_their_curve(formula, options):
    frame = bent_customers()
    frame = frame.assign(size=np.exp(frame["use"]), wait=frame["time"] * np.exp(-2 * np.tanh(3 * frame["use"])))
    frame.loc[:20, "noise"] = np.nan
    assert briefed(formula, frame, **options)[0].curved == ["size" if "size" in formula else "use"]


def admissions(urgent):
    """Half of the emergencies are in one hospital, whose stays are very long."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"kind": np.tile(["elective", "urgent"], 300), "hospital": np.arange(600) // 20})
    frame.loc[frame.index % 20 == 0, "kind"] = frame.loc[:19, "kind"] = "emergency"
    frame["stay"] = 9 + urgent * (frame["kind"] == "urgent") + random.normal(size=600)
    frame.loc[:19, "stay"] += 40
    return frame


def test_an_uncertain_widest_gap_gives_way_to_the_widest_clear_one():
    frame = admissions(2)
    briefing, result = briefed("stay ~ kind", frame, cluster="hospital")
    [driver], means = briefing.drivers, frame.groupby("kind")["stay"].mean()
    assert driver.clear and driver.uncertain == ["emergency"]
    assert [driver.gap.at_value, driver.gap.at_against] == pytest.approx([means["urgent"], means["elective"]])
    mentions(page(result), "One factor stands out", "The gap may be wider")


def test_a_passed_test_without_a_clear_gap_is_still_told():
    frame = customers().assign(kind=np.tile(["a", "b"], 300))
    frame.loc[:9, "kind"] = "rare"
    frame.loc[:9, "spend"] += 60
    briefing, result = briefed("spend ~ kind", frame)
    assert not briefing.drivers[0].clear
    mentions(page(result), "clearly varied with")
    assert "No single factor" not in page(result)


def test_a_long_table_keeps_its_highest_and_lowest_groups():
    frame = customers().assign(band=np.repeat(list("abcdefgh"), [95] * 6 + [15] * 2))
    frame["spend"] += 50 * (frame["band"] == "g") - 50 * (frame["band"] == "h")
    _, result = briefed("spend ~ use", frame, subgroups=["band"])
    [table] = [block for block in result._composed[0].manuscript if isinstance(block, Table)]
    assert [plain_text(row.cells[0]) for row in table.rows][-2:] == ["G", "H"]


def test_roles_are_plural_and_a_count_has_its_unit():
    frame = customers()
    told = page(briefed("left ~ use + plan", frame, labels={"left": "Current smoker"}, unit="adults")[1])
    mentions(told, "were current smokers", "of all current smokers")
    told = page(briefed("calls ~ use", frame, family="poisson", labels={"calls": "Length of stay, days"})[1])
    mentions(told, f"was {frame['calls'].mean():.2f} days.")


def test_an_estimate_that_reverses_the_raw_gap_says_so():
    random = np.random.default_rng(3)
    long = random.random(3000) < 0.5
    rate = 2 * long + random.normal(size=3000)
    fee = rate + random.normal(size=3000)
    frame = pd.DataFrame({"term": np.where(long, "Long", "Short"), "rate": rate, "fee": fee})
    frame["bad"] = (2 * rate - 1.5 * long - 0.6 * fee - 1 + random.logistic(size=3000) > 0) * 1
    briefing, result = briefed("bad ~ rate + term + fee", frame)
    gaps = {driver.term: driver.gap for driver in briefing.drivers}
    assert {term for term, gap in gaps.items() if gap.reverses} == {"term", "fee"}
    raw, told = frame.groupby("term")["bad"].mean(), page(result)
    assert re.search(rf"point the other way: {raw['Short']:.0%} [^.]*[Ss]hort[^.]*, against {raw['Long']:.0%} ", told)
    assert told.count("point the other way") == 2 and "at values near" in told
    [items] = [block.items for block in result._composed[0].manuscript if isinstance(block, Bullets)]
    assert all(re.search("estimate|model puts", plain_text(item.text).split(". ")[0]) for item in items)
    assert "the other way because" in page(briefed("bad ~ term + rate + fee", frame, exposure="term")[1])


def test_each_fold_is_ranked_alone():
    folds, good = np.repeat([0, 1], 20), np.tile(np.arange(20) < 10, 2)
    values = good * np.where(folds, 1.0, 3.0)
    found = gains(good + 0.01 * folds, values, independent_rows(40), is_mean=True, source="folds", folds=folds)
    assert found.top == pytest.approx(values[good].mean())


def test_a_likely_factor_is_named_with_its_figures():
    i = np.arange(64)
    frame = pd.DataFrame({"size": i % 2, "age": i // 2 % 2})
    frame["y"] = 0.66 * frame["size"] + (-1.0) ** (i // 4)
    briefing, result = briefed("y ~ size + age", frame)
    assert 0.01 < briefing.drivers[0].p_holm < 0.05
    assert abs(briefing.drivers[0].gap.at_value - briefing.drivers[0].gap.at_against) == pytest.approx(0.66)
    assert "probably varies with" in page(result) and "We estimate a" in page(result)
    assert "No single factor" not in page(result)


def test_factors_that_matter_only_together_are_said_to():
    i = np.arange(64)
    shared, apart, noise = (-1.0) ** i * (1 + i // 8), (-1.0) ** (i // 2), (-1.0) ** (i // 4)
    frame = pd.DataFrame({"u": shared + 0.5 * apart, "v": shared - 0.5 * apart, "y": shared + 5 * noise})
    briefing, result = briefed("y ~ u + v", frame)
    assert briefing.joint_p < 1e-4 and "Taken together the factors matter" in page(result)


@pytest.mark.parametrize("options", [{}, {"exposure": "calls"}])
def test_a_step_that_a_curve_smooths_away_is_told_as_observed(options):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"calls": random.poisson(1.6, 5000), "use": random.normal(size=5000)})
    frame["left"] = (random.random(5000) < np.where(frame["calls"] > 3, 0.6, 0.1)) * 1
    told = page(briefed("left ~ calls + use", frame, **options)[1])
    few, many = frame.groupby(frame["calls"] > 3)["left"].mean()
    mentions(told, f"{few:.0%} of cases with up to 3 calls", f"against {many:.0%} of those with 4 or more")
    assert "estimated" not in told


def test_the_source_leads_and_a_centile_is_not_called_rare():
    frame = customers(3000)
    frame["spend"] += 20 * frame["use"] ** 2
    briefing, result = briefed("spend ~ use + I(use**2)", frame, source="The data are artificial")
    [driver], told = briefing.drivers, page(result)
    share = (frame["use"] >= driver.gap.value).mean()
    assert driver.share_beyond == pytest.approx(share)
    assert told.startswith("Source. The data are artificial.")
    mentions(told, "could explain the link with use.")
    assert "or more for only" not in told  # as it is of any 95th centile


def test_the_table_is_cited_by_what_it_adds():
    frame = customers()
    mentions(page(briefed("spend ~ plan", frame)[1]), "The raw figures show a similar gap")
    frame["band"] = np.tile(["a", "b", "c"], 200)
    frame["spend"] += 30 * (frame["band"] == "b")
    told = page(briefed("spend ~ band + plan", frame, exposure="band", subgroups=["plan"])[1])
    assert re.search(r"was highest [^.]*\b[Bb]\b[^.]* in (both|all \w+) groups", told)


def test_confounding_is_not_taken_for_a_poor_fit():
    frame = customers(3000).assign(rooms=lambda rows: np.round(rows["use"] + rows["noise"]))
    frame["spend"] += 20 * frame["use"] - 3 * frame["rooms"]
    briefing, _ = briefed("spend ~ use + rooms", frame)
    assert all(driver.clear and not driver.gap.misfit for driver in briefing.drivers)


def test_an_extrapolated_level_and_another_raw_leader_are_explained():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"make": np.repeat(["Alfa", "Bravo", "Delta"], 100), "power": random.uniform(0, 10, 300)})
    frame.loc[:99, "power"] /= 10
    frame["price"] = frame["make"].map({"Alfa": 30, "Bravo": 25, "Delta": 5}) + 3 * frame["power"]
    frame["price"] += random.normal(size=300)
    told = page(briefed("price ~ make + power", frame)[1])
    assert re.search(r"with care: [^.]*Alfa[^.]*, the data cover only some values of power", told)
    assert re.search(
        rf"other factors, the average was highest [^.]*Bravo[^.]*\({frame['price'][100:200].mean():.1f}", told
    )


def test_a_level_that_no_real_case_is_near_is_not_quoted():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"hours": random.normal(90, 30, 600)})
    frame["kind"] = np.where(frame["hours"] > 90, "Busy", "Quiet")
    frame["rent"] = frame["hours"] + 5 * (frame["kind"] == "Quiet") + random.normal(size=600)
    briefing, result = briefed("rent ~ hours + kind", frame)
    gap = next(driver.gap for driver in briefing.drivers if driver.term == "kind")
    assert gap.at_value > frame["rent"][frame["kind"] == "Quiet"].quantile(0.95) and gap.reach == "size"
    size = smf.ols("rent ~ hours + kind", frame).fit().params["kind[T.Quiet]"]
    mentions(page(result), f"was {size:.1f} higher in the")
    assert f"{gap.at_value:.1f}" not in page(result)


@pytest.mark.parametrize("outcome", ["trips", "went"])
def test_a_number_is_not_moved_far_from_its_twin(outcome):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"here": random.uniform(10, 150, 600)})
    frame["there"] = frame["here"] + random.normal(0, 5, 600)
    frame["trips"] = random.poisson(np.exp(0.1 * (frame["there"] - frame["here"])))
    frame["went"] = frame["trips"] > 0
    options = {"exposure": "here", "per": {"here": 10}, "labels": {"here": "Cost, $"}}
    briefing, result = briefed(
        f"{outcome} ~ here + there", frame, **options, family="poisson" if outcome == "trips" else "logit"
    )
    told = page(result)
    assert [briefing.exposure[0].reach, briefing.drivers[0].gap.reach] == ["direction"] * 2
    assert "the data cannot" in told and "Picking out" not in told
    assert not re.search(r"estimated [^.]* was \d", told)
    if outcome == "trips":
        slope = smf.poisson("trips ~ here + there", frame).fit(disp=0).params["here"]
        mentions(told, f"about {-100 * np.expm1(10 * slope):.0f}% lower for each $10 increase (likely range")
        mentions(told, "may not hold all the way from $")


def test_a_later_year_is_not_told_as_a_longer_time():
    frame = customers().assign(built=lambda rows: np.round(1960 + 20 * rows["use"]))
    told = page(briefed("spend ~ built", frame, labels={"built": "Year built"}, per={"built": 10})[1])
    slope = smf.ols("spend ~ built", frame).fit().params["built"]
    mentions(told, f"about {10 * slope:.1f} higher when the year built was 10 years later")


def test_a_split_that_explains_nothing_stays_off_the_page():
    frame = customers().assign(band=np.tile(["a", "b"], 300))
    assert "raw" not in page(briefed("spend ~ use + band", frame)[1])


def test_a_raw_figure_names_the_values_behind_it():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"price": np.repeat(np.arange(50, 90), 50)})
    chance = np.where(frame["price"].between(51, 53), 0.05, np.where(frame["price"] < 57, 0.95, 0.7))
    frame["bought"] = (random.random(2000) < chance) * 1
    told = page(briefed("bought ~ price", frame, labels={"price": "Price, cents"})[1])
    bands = re.findall(r"(\d+)% at values from (\d+) to (\d+) cents", told)
    assert len(bands) == 2
    for share, low, high in (map(int, band) for band in bands):
        assert share == pytest.approx(100 * frame["bought"][frame["price"].between(low, high)].mean(), abs=0.51)


def test_of_many_groups_the_highest_is_told_though_it_comes_last():
    frame = pd.DataFrame({"kind": np.repeat(list("ABCDE"), 20), "noise": np.tile([-1, 1], 50)})
    frame["wear"] = np.repeat([20, 20.1, 19.8, 20.2, 25], 20) + frame["noise"]
    told = page(briefed("wear ~ kind", frame, exposure="kind")[1])
    assert re.search(r"highest [^.]*E[^.]*\(25\.0\) and lowest [^.]*C[^.]*\(19\.8\)", told)
    mentions(told, "was 5.0 higher", "Every other difference from", "by kind (raw figures)")


def test_a_link_that_only_the_curves_show_is_said_to_be_so():
    use = np.linspace(-2, 2, 400)
    frame = pd.DataFrame({"use": use, "fee": np.tile([0, 1, 1, 0], 100), "noise": np.tile([-1, 1], 200)})
    frame["spend"] = 20 * use**2 + frame["fee"] + frame["noise"]
    assert smf.ols("spend ~ use + fee", frame).fit().pvalues["fee"] > 0.5
    mentions(page(briefed("spend ~ use + fee", frame)[1]), "curved link with use;", "finds no clear link with the fee")


def test_thousands_are_written_out_and_a_rule_and_the_people_are_named():
    frame = customers().assign(shop=np.arange(600) // 3)
    options = {"labels": {"spend": "Sales, thousands of units"}, "exclude": {"Closed early": "shop == 0"}}
    options |= {"unit": "shops", "row_unit": "weeks", "cluster": "shop", "per": {"use": 0.1}}
    told = page(briefed("spend ~ use", frame, **options)[1])
    slope = smf.ols("spend ~ use", frame[3:]).fit().params["use"]
    mentions(told, f"sales were about {round(100 * slope, -1):.0f} units higher", "three records (closed early)")
    mentions(told, "597 weeks from 199 shops", "other shops' data")
