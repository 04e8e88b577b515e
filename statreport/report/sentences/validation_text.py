"""What the Summary, Methods and Results say of validation and of thresholds."""

import math
import re
from collections.abc import Iterator
from itertools import groupby

from statreport.errors import counted, listed
from statreport.report import digits
from statreport.report.model_view import ModelView
from statreport.report.prose import capital, in_series
from statreport.report.sentences.performance_text import headline, metric_texts, metric_words
from statreport.report.stored_values import known, limits_of
from statreport.report.subgroup_view import subgroup_names
from statreport.report.words import condition_words
from statreport.report.words.display_names import Names
from statreport.results.capabilities import Capability
from statreport.results.data_records import FlowStep
from statreport.results.validation_records import Agreement, Decision, RiskGroups, Validation
from statreport.text.bibliography import Source
from statreport.text.document import Pointer, Text, cite, joined
from statreport.text.english import are_people, in_words

SLOPE = "calibration_slope"
INTERCEPT = "calibration_intercept"
RATIO = "calibration_ratio"
MOST_TOLD = 3
FEW_EVENTS = 100
NEGLIGIBLE_GAIN = 0.01
"""Of the share with the rarer outcome. A smaller gain in net benefit is a tie."""
QUANTILES = {2: "median", 3: "tertiles", 4: "quartiles", 5: "quintiles", 6: "sextiles", 7: "septiles", 8: "octiles"}


def external(view: ModelView) -> Validation | None:
    """The validation, if it was on another data set."""
    validation = view.model.validation
    return validation if validation and validation.data else None


def shares_a_table(view: ModelView) -> bool:
    """Whether performance in the development data stands beside that in the validation data."""
    validation = external(view)
    shown = view.study.sections is None or {"performance", "validation"} <= set(view.study.sections)
    alone = len(view.results.models) == 1 and not view.several and not view.model.mixed and not view.score
    return bool(validation and validation.n and view.outcome.metrics) and view.about_prediction and shown and alone


def cohorts_lead(view: ModelView) -> bool:
    """Whether Table 1 sets the two data sets side by side. It does unless the author has arranged either table."""
    validation, study = external(view), view.study
    arranged = study.table1 or any(table.name == "table1" or table.show == "case-mix" for table in study.tables)
    shown = (study.sections is None or "table1" in study.sections) and not view.style.descriptives
    return bool(validation and validation.case_mix) and view.about_prediction and shown and not arranged


def group_name(view: ModelView, number: int) -> str:
    names = view.study.validation.group_names if view.study.validation else []
    return names[number - 1] if names else f"Group {number}"


def percent(share: float) -> str:
    """A threshold, as its author would write it."""
    return f"{digits.plain(round(100 * share, 10))}%"


def is_amount(view: ModelView) -> bool:
    """Whether predictions are amounts rather than probabilities."""
    return view.offers(Capability.MEAN_DIFFERENCES, Capability.COUNTS)


def agreement_texts(view: ModelView, row: Agreement) -> tuple[str, list[str]]:
    """What was predicted, and what was observed with its limits, to one precision."""
    values = [known(row.observed), *limits_of(row.lower, row.upper)]
    predicted = known(row.predicted)
    if not is_amount(view):
        first, *rest = view.numbers.probabilities(predicted, *values)
        return first, rest
    texts = view.numbers.amounts(*values)
    if "×" in texts[0] or len(values) == 1:
        return view.numbers.significant(predicted), texts
    return digits.fixed(predicted, len(texts[0].partition(".")[2])), texts


def share_texts(view: ModelView, row: Decision, name: str) -> list[str]:
    value, lower, upper = (getattr(row, name + suffix) for suffix in ("", "_lower", "_upper"))
    return [] if value is None else view.numbers.probabilities(value, *limits_of(lower, upper))


def benefit_texts(
    view: ModelView, value: float | None, lower: float | None = None, upper: float | None = None
) -> list[str]:
    return view.numbers.amounts(known(value), *limits_of(lower, upper), decimals=3)


def _metric(view: ModelView, validation: Validation, name: str, label: str = "") -> Text:
    texts = metric_texts(view, name, validation.metrics[name]) if name in validation.metrics else []
    return view.numbers.in_sentence(texts, label) if texts else ""


def develops_a_model(view: ModelView) -> bool:
    """Whether the author says that prediction is the aim. A study without an exposure may be one of risk factors."""
    # A score that is merely named in the title may be one of the predictors, or the outcome.
    aim = r"(?i)\bpredict(ing|ion)\b|\b(prognostic|risk) model|^(an?|develop\w+) .*\b(prognostic|risk) (index|score)"
    is_titled = re.search(aim, view.study.title or "")
    return view.about_prediction and not view.several and bool(view.study.thresholds or is_titled)


def leading_metric(validation: Validation) -> str | None:
    """The AUC of a survival model is at one time only, so its concordance leads."""
    if "concordance" in validation.metrics:
        return "concordance" if validation.metrics["concordance"].estimate is not None else None
    return headline(validation.metrics)


def validation_summary(view: ModelView) -> Text:
    """One sentence, or nothing without a validation file."""
    validation = external(view)
    if validation is None:
        return ""
    opening = f"In the validation data ({view.units(validation.n)}), "
    if view.several:
        areas = [outcome.metrics["auc"] for outcome in validation.outcomes if "auc" in outcome.metrics]
        known = sorted((area for area in areas if area.estimate is not None), key=lambda area: area.estimate or 0)
        if len(known) < 2:
            return ""
        lowest, highest = (metric_texts(view, "auc", area)[0] for area in (known[0], known[-1]))
        return f"{opening}the AUC ranged from {lowest} to {highest} across the outcomes."
    name = leading_metric(validation)
    if name is None:
        return ""
    slope = _metric(view, validation, SLOPE)
    calibration = (" and the calibration slope was ", slope) if slope else ""
    return (f"{opening}{metric_words(view, name)} was ", _metric(view, validation, name, view.ci), calibration, ".")


def threshold_summary(view: ModelView) -> str:
    """Of the first threshold; nothing beside validation data, whose own sentence needs the room."""
    rows = view.model.validation.thresholds if view.model.validation and not external(view) else []
    if view.several or not rows or None in (rows[0].sensitivity, rows[0].specificity):
        return ""
    sensitivity, specificity = (share_texts(view, rows[0], name)[0] for name in ("sensitivity", "specificity"))
    where = f"At a {view.wording.risk} threshold of {percent(rows[0].threshold)}"
    return f"{where}, cross-validated sensitivity was {sensitivity}% and specificity {specificity}%."


def sample_sentence(view: ModelView, validation: Validation) -> str:
    data = validation.data
    assert data
    analysed = view.units(validation.n)
    events = validation.outcomes[0].events
    if events is not None and not view.several:
        analysed += f", with {counted(events, view.observed.event_noun)}"
    steps = [step for step in data.flow if step.removed]
    if not steps:
        return f"The validation data comprised {analysed}."
    left_out = data.rows - data.analysed
    opening = f"Of {view.units(data.rows)} in the validation data, {left_out:,} {'was' if left_out == 1 else 'were'}"
    reasons = f" {_reason(view, steps[0])}"
    if name := _only_gap(validation):
        reasons = f" because {view.names.words(name)} {view.names.was(name)} missing"
    if len(steps) > 1:
        reasons = ": " + listed(f"{step.removed:,} {_reason(view, step)}" for step in steps)
    return f"{opening} excluded{reasons}. That left {analysed}."


def _only_gap(validation: Validation) -> str:
    """The one variable with missing values, if they account for all that were excluded."""
    data = validation.data
    gaps = [(name, count) for name, count in data.missing.items() if count] if data else []
    steps = [(step.kind, step.removed) for step in data.flow if step.removed] if data else []
    return gaps[0][0] if len(gaps) == 1 and steps == [("missing", gaps[0][1])] else ""


def gaps_sentence(view: ModelView, validation: Validation) -> str:
    gaps = sorted(validation.data.missing.items() if validation.data else (), key=lambda gap: -gap[1])
    told = [f"{view.names.words(name)} in {view.units(count)}" for name, count in gaps if count]
    return f"Validation data were missing for {listed(told)}." if told and not _only_gap(validation) else ""


def design_note(view: ModelView) -> str:
    if view.study.strata:
        return "Estimates and intervals allow for the survey's design."
    weighted = "Estimates are weighted. " if view.study.weight_type == "sampling" else ""
    return (weighted + ("Intervals allow for clustering." if view.study.cluster else "")).strip()


def _reason(view: ModelView, step: FlowStep) -> str:
    if step.reason == step.rule:
        return f"because {condition_words.condition(view.names, step.reason)}"
    if step.kind == "rule":
        return f"by the rule “{step.reason}”"
    return f"for {step.reason.lower()}" if step.kind == "missing" else f"for having {step.reason.lower()}"


def result_sentences(view: ModelView, validation: Validation) -> Iterator[Text]:
    """A single outcome's discrimination, and then its calibration."""
    if name := leading_metric(validation):
        yield (f"{capital(metric_words(view, name))} was ", _metric(view, validation, name, view.ci), ".")
    rows = [row for row in validation.outcomes[0].agreement if row.level is None and row.observed is not None]
    if rows:
        yield _agreement_sentence(view, rows[-1])
    if ratio := _metric(view, validation, RATIO):
        yield ("The observed-to-expected ratio was ", ratio, ".")
    slope = _metric(view, validation, SLOPE)
    intercept = _metric(view, validation, INTERCEPT)
    if slope:
        also = (" and the intercept ", intercept) if intercept else ""
        yield ("The calibration slope was ", slope, also, Pointer("validation-calibration"), ".")
    if faults := listed(_faults(validation, rows)):
        yield f"These estimates indicate that the predictions were {faults}."
    if name in ("r2", "r2_deviance") and known(validation.metrics[name].estimate) < 0:
        yield "They did worse than a constant fitted to the validation data."


def _agreement_sentence(view: ModelView, row: Agreement) -> Text:
    predicted, observed = agreement_texts(view, row)
    if is_amount(view):
        return (f"The mean prediction was {predicted} and the observed mean ", view.numbers.in_sentence(observed), ".")
    opening = f"The mean predicted {view.wording.risk}{view.wording.by_time(row.time)} was {predicted}%"
    return (f"{opening} and the observed {view.wording.risk} ", view.numbers.in_sentence(observed, unit="%"), ".")


def _faults(validation: Validation, rows: list[Agreement]) -> Iterator[str]:
    """The faults of calibration that an interval shows."""
    limits: list[float] = []
    if intercept := validation.metrics.get(INTERCEPT):
        limits = limits_of(intercept.lower, intercept.upper)
    elif rows:
        limits = [limit - known(rows[-1].predicted) for limit in limits_of(rows[-1].lower, rows[-1].upper)]
    if limits and not limits[0] <= 0 <= limits[1]:
        yield f"too {'low' if limits[0] > 0 else 'high'} on average"
    slope = validation.metrics.get(SLOPE)
    limits = limits_of(slope.lower, slope.upper) if slope else []
    if limits and limits[1] < 0:
        yield "in the wrong order"
    elif limits and not limits[0] <= 1 <= limits[1]:
        yield "too extreme" if limits[1] < 1 else "too close to their average"


def few_events_sentence(view: ModelView, validation: Validation) -> str:
    outcome = validation.outcomes[0]
    if not view.offers(Capability.RISKS) or outcome.events is None:
        return ""
    if outcome.events < FEW_EVENTS:
        return f"With fewer than {FEW_EVENTS} events, these estimates are imprecise."
    if view.offers(Capability.EVENT_PROBABILITY) and outcome.n - outcome.events < FEW_EVENTS:
        return f"With fewer than {FEW_EVENTS} {view.unit} free of the event, these estimates are imprecise."
    return ""


def threshold_sentences(view: ModelView, validation: Validation) -> Text:
    rows = validation.thresholds
    source = "In the validation data" if validation.data else "In cross-validation"
    if view.several or len(rows) > MOST_TOLD or any(None in (row.sensitivity, row.specificity) for row in rows):
        chosen = listed(map(percent, dict.fromkeys(row.threshold for row in rows)), 20)
        where = f"at a predicted {view.wording.risk} of {chosen}"
        return f"{source}, we assessed sensitivity, specificity and net benefit {where}."
    sentences: list[Text] = []
    for row in rows:
        first = row is rows[0]
        opening = f"A threshold of {percent(row.threshold)}"
        if first:
            risk = f"{view.wording.risk}{view.wording.by_time(validation.outcomes[0].time)}"
            opening = f"{source}, a threshold of {percent(row.threshold)} for the predicted {risk}"
        sensitivity = view.numbers.in_sentence(share_texts(view, row, "sensitivity"), view.ci if first else "", "%")
        specificity = view.numbers.in_sentence(share_texts(view, row, "specificity"), unit="%")
        sentences.append((f"{opening} had a sensitivity of ", sensitivity, " and a specificity of ", specificity, "."))
    benefit = in_series(f"{benefit_texts(view, row.net_benefit)[0]} at {percent(row.threshold)}" for row in rows)
    everyone = in_series(benefit_texts(view, row.net_benefit_all)[0] for row in rows)
    ending = f"{', respectively,' if len(rows) > 1 else ''} for classifying all as positive."
    return joined([*sentences, ("The net benefit was ", benefit, ", compared with ", everyone, ending)])


def decision_sentence(view: ModelView, validation: Validation) -> str:
    """The longest run of thresholds, in percentages that lie within it."""
    curve = validation.decision_curve
    assert curve
    lines = zip(curve.threshold, curve.net_benefit, curve.net_benefit_all, strict=True)
    gains = {threshold: (benefit or 0) - max(everyone or 0, 0) for threshold, benefit, everyone in lines}
    risk = curve.threshold[0] + (curve.net_benefit_all[0] or 0) * (1 - curve.threshold[0])
    tie = max(NEGLIGIBLE_GAIN * min(risk, 1 - risk), 1e-12)
    points = [(threshold, gain > tie) for threshold, gain in gains.items()]
    by_much = "appreciably " * any(1e-12 < gain <= tie for gain in gains.values())
    runs = [[point[0] for point in run] for better, run in groupby(points, lambda point: point[1]) if better]
    treatable = not view.study.unit or are_people(view.unit)
    rivals = f"that of {'treating everyone or no one' if treatable else 'classifying all or none as positive'}"
    when = view.wording.by_time(validation.outcomes[0].time).replace(" by ", " at ", 1)
    subject = f"In {'the validation data' if validation.data else 'cross-validation'}, the model's net benefit{when}"
    if not runs:
        highest = percent(round(curve.threshold[-1], 2))
        return f"{subject} did not {by_much}exceed {rivals} at any threshold up to {highest}."
    longest = max(runs, key=len)
    scale = 10 ** max(2, 1 - math.floor(math.log10(longest[-1])))
    low = math.ceil(longest[0] * scale - 1e-6) / scale
    high = math.floor(longest[-1] * scale + 1e-6) / scale
    if low >= high:
        return f"{subject} {by_much}exceeded {rivals} only at isolated thresholds."
    end = ", the highest examined" if longest[-1] == curve.threshold[-1] else ""
    return f"{subject} exceeded {rivals} at thresholds from {percent(low)} to {percent(high)}{end}."


def subgroup_sentence(view: ModelView, validation: Validation) -> str:
    name = leading_metric(validation) or ""
    measures = [subgroup.metrics[name] for subgroup in validation.subgroups if name in subgroup.metrics]
    ranked = sorted((row for row in measures if row.estimate is not None), key=lambda row: row.estimate or 0)
    if len(ranked) < 2:
        return "Too few subgroups of the validation data could be assessed to compare them."
    lowest, highest = (metric_texts(view, name, row)[0] for row in (ranked[0], ranked[-1]))
    which = " that could be assessed" if len(ranked) < len(validation.subgroups) else ""
    return (
        f"Across the subgroups of the validation data{which}, {metric_words(view, name)} ranged from {lowest} to "
        f"{highest}."
    )


def names_in_subgroups(view: ModelView, validation: Validation, term: str) -> Names:
    return subgroup_names(view.names, term, {row.level for row in validation.subgroups if row.term == term})


def _nth(centile: float) -> str:
    number = digits.plain(round(100 * centile, 1))
    return number + ("th" if number[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}.get(number[-1], "th"))


def grouping_sentence(view: ModelView, groups: RiskGroups) -> str:
    named = view.study.validation and view.study.validation.group_names
    order = "" if named else " (1 being the lowest risk)"
    centiles = f"{listed(map(_nth, groups.centiles))} centile{'s' if len(groups.centiles) > 1 else ''}"
    count = len(groups.centiles) + 1
    if count in QUANTILES and groups.centiles == [place / count for place in range(1, count)]:
        centiles = QUANTILES[count]
    return (
        f"We formed {in_words(count)} risk groups{order} by cutting the prognostic index at its {centiles} in the "
        "development data."
    )


def validation_methods(view: ModelView) -> Iterator[Text]:
    validation = view.model.validation
    if validation and validation.data:
        yield from _external_methods(view, validation)
    if groups := view.model.risk_groups:
        yield grouping_sentence(view, groups).replace("prognostic index", "prognostic index (the linear predictor)")
        if len(groups.cohorts) > 1:
            yield "The same cut points were used in the validation data."
    if validation is None:
        return
    if not validation.data:
        folds = f"{view.study.folds}-fold cross-validation"
        yield f"Classification was assessed by {folds}."
    if validation.decision_curve and not validation.thresholds:
        yield ("Net benefit was assessed by decision curve analysis", cite(Source.DECISION_CURVES), ".")
    if validation.thresholds:
        limits = listed(dict.fromkeys(percent(row.threshold) for row in validation.thresholds))
        which = f"each threshold ({limits})" if len(validation.thresholds) > 1 else f"the threshold of {limits}"
        yield f"A predicted {view.wording.risk} at or above {which} counted as positive."
        yield (
            "We calculated Wilson intervals",
            cite(Source.WILSON),
            " for the measures of accuracy, and assessed net benefit by decision curve analysis",
            cite(Source.DECISION_CURVES),
            ".",
        )


def _external_methods(view: ModelView, validation: Validation) -> Iterator[Text]:
    metrics = validation.outcomes[0].metrics
    pooled = "pooled " if view.model.imputation else ""
    assert validation.data
    applied = {step.reason: step.rule for step in validation.data.flow if step.kind == "rule"}
    left_out = any(step.removed for step in validation.data.flow if step.kind == "rule")
    rules = ", with the same exclusions" if left_out else ""
    if applied != view.study.exclude:
        rules = ", with exclusions of their own" if applied else ", without the study's exclusions"
    population = view.study.validation and view.study.validation.population
    whose = f", which were from {population}" if population else ""
    yield f"The {pooled}model was then applied, unchanged, to the validation data{whose}{rules}."
    if view.model.imputation:
        yield "Nothing was imputed in those data, and only their complete rows were used."
    if "auc" in metrics and "concordance" not in metrics:
        interval = "" if validation.robust or view.by_class else (", with DeLong's interval", cite(Source.DELONG))
        yield (f"We measured discrimination by {metric_words(view, 'auc')}", interval, ".")
    if "concordance" in metrics and "auc" in metrics:
        when = view.wording.by_time(validation.outcomes[0].time).replace(" by ", " at ", 1)
        yield f"In those data, we also measured the area under the ROC curve (AUC){when}."
    if SLOPE in metrics and INTERCEPT in metrics:
        yield "We measured calibration by its slope, and by its intercept with the slope held at 1."
    elif SLOPE in metrics:
        compared = " and by comparing predicted with observed risks" * (validation.outcomes[0].time is not None)
        yield f"We assessed calibration by the calibration slope{compared}."
    if validation.outcomes[0].time is not None:
        when = view.wording.by_time(validation.outcomes[0].time).replace(" by ", " at ", 1)
        yield f"Performance{when} was estimated with inverse probability of censoring weights."
    if terms := dict.fromkeys(subgroup.term for subgroup in validation.subgroups):
        words = dict.fromkeys(names_in_subgroups(view, validation, term).words(term) for term in terms)
        yield f"Performance was also measured within subgroups, by {listed(words)}."
