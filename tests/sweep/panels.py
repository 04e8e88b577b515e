"""Giving a model effects to absorb, random terms, or a working correlation."""

import numpy as np


def with_effects(dice, frame, formula, options):
    """Levels may be singletons, lie within the clusters or cross them, or be missing."""
    rows = len(frame)
    firms = np.sort(dice.integers(1, max(2, rows // dice.pick([2, 5, 20])) + 1, rows))
    frame = frame.assign(panel_firm=dice.pick([firms, np.char.add("F", firms.astype(str))]))
    frame = frame.assign(panel_year=dice.integers(2001, dice.pick([2003, 2006]), rows), panel_zone=firms % 2)
    if dice.chance(0.15):
        frame["panel_year"] = frame["panel_year"].mask(dice.random(rows) < 0.1)
    effects = dice.weighted({"panel_firm": 3, "panel_firm + panel_year": 4, "panel_firm + panel_zone:panel_year": 1})
    options = {name: value for name, value in options.items() if (name, value) != ("covariance", "hc3")}
    if "models" in options:
        options["models"] = [model for model in options["models"] if "penalty" not in model]
    if "cluster" not in options and dice.chance(0.5):
        options["cluster"] = "panel_firm"
    return frame, f"{formula} | {effects}", options


def with_two_way_clusters(dice, frame, options):
    """The second column crosses the first, or sometimes holds it whole."""
    sites = dice.integers(0, dice.pick([3, 12, 40]), len(frame))
    batches = sites // 2 if dice.chance(0.15) else dice.integers(0, dice.pick([2, 6, 15]), len(frame))
    frame = frame.assign(panel_site=sites, panel_batch=np.char.add("B", batches.astype(str)))
    unsuited = ("bootstrap", "bootstrap_method", "bootstrap_fraction", "interval")
    options = {name: value for name, value in options.items() if name not in unsuited and value != "hc3"}
    if "models" in options:
        options["models"] = [model for model in options["models"] if "penalty" not in model]
    return frame, options | {"cluster": [options.get("cluster", "panel_site"), "panel_batch"]}


def with_adoption(dice, frame, formula, options):
    """Firms take up a law in a few periods, or never. Some always had it, some drop it, and some rows are not seen."""
    periods, each = dice.pick([2, 4, 7, 12]), dice.pick([1, 1, 1, 3])
    places = np.sort(dice.permutation(int(len(frame) * dice.pick([1, 1, 1.1])))[: len(frame)])
    firm, period = np.divmod(places // each, periods)
    dates = [*dice.integers(1, periods, dice.pick([1, 3, 5])), *dice.pick([[99], [99, 99, 99], [0, 99], []])]
    law = period >= dice.choice(dates, firm.max() + 1)[firm]
    law &= ~((firm % 7 == 3) & (period == periods - 1) & dice.chance(0.3))
    times = [
        2001 + period,
        period**2,
        np.char.add("wave ", period.astype(str)),
        np.datetime64("2020-01-06") + 7 * period,
    ]
    coded = dice.pick([law * 1, law * 1, np.where(law, "In force", "None yet")])
    frame = frame.assign(panel_firm=firm, panel_time=times[dice.pick(range(4))], panel_zone=firm % 2, law=coded)
    effects = dice.pick(["panel_firm + panel_time", "panel_time + panel_firm", "panel_firm + panel_zone:panel_time"])
    options = {name: value for name, value in options.items() if (name, value) != ("covariance", "hc3")}
    if "models" in options:
        options["models"] = [model for model in options["models"] if "penalty" not in model]
    return frame, f"{formula} + law | {effects}", options | {"exposure": "law"}


def with_visits(dice, frame, formula, options):
    """People at two to five visits, some of them missed. A linear outcome's covariance is mostly unstructured."""
    visits = dice.pick([[0, 4, 12], [1, 2], ["baseline", "week 2", "week 6", "3 months"], [0, 1, 2, 3, 4]])
    person, visit = np.divmod(np.sort(dice.permutation(len(frame) * 8 // 7)[: len(frame)]), len(visits))
    arms = dice.pick([["control", "treated"], ["A", "B", "C"], [0, 1]])
    frame = frame.assign(patient_id=person, week=np.array(visits)[visit], regimen=np.array(arms)[person % len(arms)])
    unsuited = ("covariance", "interval", "solver", "step", "max_iterations", "weights", "weight_type", "correlation")
    options = {name: value for name, value in options.items() if name not in unsuited}
    options |= {"cluster": "patient_id", "visit": "week"} | dice.pick([{}, {"design": "trial"}])
    options |= {"correlation": "unstructured"} if dice.chance(0.7) else {}
    options |= {"exposure": "regimen"} if dice.chance(0.8) or options.get("design") == "trial" else {}
    return (
        frame,
        f"{formula} + {dice.pick(['regimen * C(week)', 'regimen * week', 'regimen + week', 'regimen'])}",
        options,
    )


def with_random_terms(dice, frame, formula, options):
    """Groups may be few, of one row, nested or crossed, or missing. They share nothing, so variances are often 0."""
    rows = len(frame)
    groups = np.sort(dice.integers(1, max(5, rows // dice.pick([3, 6, 20])) + 1, rows))
    frame = frame.assign(school=dice.pick([groups, np.char.add("S", groups.astype(str))]))
    frame = frame.assign(room=dice.integers(1, 3, rows), rater=dice.integers(0, 8, rows), wave=np.arange(rows) % 4)
    if dice.chance(0.15):
        frame["school"] = frame["school"].mask(dice.random(rows) < 0.1)
    terms = {
        "(1 | school)": 5,
        "wave + (wave | school)": 2,
        "wave + (wave || school)": 1,
        "(wave | school)": 0.3,
        "(1 | school/room)": 1,
        "(1 | school) + (1 | rater)": 1,
    }
    unsuited = ["cluster", "covariance", "interval", "solver", "step", "max_iterations"]
    unsuited += ["weights", "weight_type"] if options.get("weight_type") == "sampling" else []
    options = {name: value for name, value in options.items() if name not in unsuited}
    return frame, f"{formula} + {dice.weighted(terms)}", options


def with_correlation(dice, frame, options):
    """People have unequal numbers of visits, which may be texts, and miss some."""
    visits = dice.pick([2, 3, 4, 7])
    places = np.sort(dice.choice(int(1.3 * len(frame)) + 1, len(frame), replace=False))
    person, visit = np.divmod(places, visits)
    frame = frame.assign(
        panel_person=person, panel_visit=dice.pick([visit, np.char.add("week ", (4 * visit).astype(str))])
    )
    options = {name: value for name, value in options.items() if name not in ("solver", "interval", "covariance")}
    options |= {"cluster": "panel_person", "correlation": dice.pick(["exchangeable", "ar1", "unstructured"])}
    if options.get("weight_type") == "frequency" and dice.chance(0.8):
        options["correlation"] = "exchangeable"
    elif "weights" in options:
        frame["row_weight"] = frame.groupby("panel_person")["row_weight"].transform("first")
    if options["correlation"] != "exchangeable" or dice.chance(0.5):
        options["visit"] = "panel_visit"
    if dice.chance(0.2):
        options["covariance"] = dice.pick(["model", "hc1"])
    if "models" in options:
        options["models"] = [model for model in options["models"] if "penalty" not in model]
    return frame, options
