"""Restricted mean times, and their differences. Those of the curves are never told as if they were adjusted."""

from collections.abc import Iterator, Sequence

from statreport.errors import listed
from statreport.report.method_sentences import Methods, MethodSentence
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes
from statreport.report.number_format import NOT_ESTIMABLE, sided
from statreport.report.prose import capital, in_series, pointing, sentence, with_one_unit
from statreport.report.sentences.risk_sentences import MOST_OTHER_TIMES
from statreport.report.stored_values import limits_of
from statreport.report.tables.table_parts import in_blocks, stub, trimmed
from statreport.report.words import comparison_words
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Compared
from statreport.results.over_time_records import RestrictedMean
from statreport.text.bibliography import Source
from statreport.text.document import Block, Column, Paragraph, Pointer, Row, Table, Text, cite, joined

KEY = "restricted-means"
MOST_GROUPS_NARRATED = 3


def is_a_result(view: ModelView) -> bool:
    """Whether they belong in the paper: where one hazard ratio does not say enough, and they compare a few groups."""
    groups = {row.value for row in view.model.rmst if row.term}
    return 0 < len(groups) <= MOST_GROUPS_NARRATED and (view.model.exposure_drifts or bool(view.model.period_effects))


def blocks(view: ModelView) -> Iterator[Block]:
    model = view.model
    if all(row.estimate is None for row in model.rmst):
        return
    means = _at_horizon(view, model.rmst)
    if len(means) > MOST_GROUPS_NARRATED:
        least, *_, most = sorted(means, key=lambda row: row.estimate or 0)
        low, high = view.names.places(least.term or "", [least.value, most.value])
        span = ("ranged from ", quoted(view, least), f" {low} to ", quoted(view, most, False), f" {high}")
        yield pointing(sentence(window_of(view, least), (f"the {view.score.of_curves} {measure(view)} ", span)), KEY)
    elif not means:
        yield Paragraph(
            Pointer(KEY, f"{{label}} gives the {measure(view)}{' in each group' * bool(model.rmst[0].term)}")
        )
    else:
        means.sort(key=lambda row: any(row.value == other.against for other in model.rmst_differences))
        term = means[0].term
        places = [f" {place}" for place in view.names.places(term, [row.value for row in means])] if term else [""]
        told = in_series((quoted(view, row, row is means[0]), place) for row, place in zip(means, places, strict=True))
        kind = f"{view.score.of_curves} " if term or view.score else ""
        opening = sentence(window_of(view, means[0]), (f"the {kind}{measure(view)} was ", told))
        yield pointing(opening, KEY, joined(_difference_sentences(view)))
    yield _table(view)


def _difference_sentences(view: ModelView) -> Iterator[Text]:
    """At the horizon; then, of two groups, the more adjusted kind at the author's other times."""
    crude, adjusted = view.model.rmst_differences, view.model.adjusted_rmst_differences
    for name, rows in (("difference", crude), ("adjusted difference", adjusted)):
        if differences := _differences(view, _at_horizon(view, rows), in_results=True):
            yield (f"The {name} was ", differences, ".")
    rows = adjusted or crude
    if len(told := _at_horizon(view, rows)) != 1:
        return
    others = [row for row in rows if row.time != told[0].time and row.estimate is not None]
    for row in others if len(others) <= MOST_OTHER_TIMES else []:
        difference = _differences(view, [row], in_results=True)
        yield sentence(window_of(view, row), (f"the {'adjusted ' * bool(adjusted)}difference was ", difference))


def in_summary(view: ModelView) -> Text:
    rows = _at_horizon(view, _quotable(view))
    kind = "adjusted" if view.model.adjusted_rmst else view.score.of_curves
    if not is_a_result(view) or not (differences := _differences(view, rows, in_results=False)):
        return ""
    first, *others = rows
    window = window_of(view, first)
    if not others and (longer := _longer(view, first)):
        return sentence(window, (f"the {kind} {measure(view)} was ", longer))
    return sentence(window, (f"the {kind} difference in {measure(view)} was ", differences))


def _longer(view: ModelView, row: RestrictedMean) -> Text:
    """As in "55 days longer (38 to 73) with treatment than without"; nothing unless each number has a side."""
    numbers = texts(view, row)
    if row.estimate is None or len(numbers) < 3 or not all(text.strip("−0.") for text in numbers):
        return ""
    side = (not numbers[1].startswith("−")) - numbers[2].startswith("−")
    unit = f" {view.names.time_unit(view.outcome.time_name)}".rstrip()
    size, limits = sided(numbers, unit, row.estimate, side)
    size, *limits = (text.replace("higher", "longer").replace("lower", "shorter") for text in (size, *limits))
    than = " than ".join(view.names.brief_places(row.term or "", [row.value, row.against]))
    return (f"{size} (", view.numbers.between(limits), f") {than}")


def in_everyday_words(view: ModelView) -> str:
    rows = _at_horizon(view, _quotable(view))
    if not is_a_result(view) or len(rows) != 1 or rows[0].p_value is None:
        return ""
    [row] = rows
    assert row.estimate is not None
    size = texts(view, row)[0].lstrip("−-")
    unit = view.names.time_unit(view.outcome.time_name) or "units of time"
    than = " than ".join(view.names.places(row.term or "", [row.value, row.against]))
    time = f"time {'before' if row.measure == 'time free' else 'spent after'} {view.wording.topic}"
    alike = ", other things being equal" * bool(view.model.adjusted_rmst)
    doubt = " That could be chance." * ((row.p_value or 0) >= view.significance)
    direction = "longer" if row.estimate > 0 else "shorter"
    return f"{capital(window_of(view, row))}, the average {time} was {size} {unit} {direction} {than}{alike}.{doubt}"


def _quotable(view: ModelView) -> Sequence[RestrictedMean]:
    """The differences that allow for as much as the hazard ratio does; or none."""
    unconfounded = not _has_covariates(view) or view.study.design == "trial"
    return view.model.adjusted_rmst_differences or (view.model.rmst_differences if unconfounded else [])


def method_sentences(view: ModelView) -> Methods:
    model = view.model
    if all(row.estimate is None for row in model.rmst):
        return
    curve = "cumulative incidence curve" if view.follow_up.competing else "Kaplan-Meier curve"
    curve = "weighted " * view.score.weighted + curve
    horizons = listed(with_one_unit(dict.fromkeys(view.wording.moment(row.time) for row in model.rmst)))
    start = f"from {view.wording.moment(model.rmst[0].start)} " if model.rmst[0].start else ""
    rule = "" if view.study.times else ", when at least a tenth of each group was still followed"
    told: list[Text] = [
        (
            f"The {measure(view)} was estimated as the area under the {curve} {start}up to {horizons}{rule}",
            cite(Source.ROYSTON_PARMAR),
            ".",
        )
    ]
    if model.adjusted_rmst:
        told.append((f"Adjusted restricted means {_standardised(view)}", cite(Source.KARRISON), "."))
    told.append(_intervals(view))
    yield from (MethodSentence(text, KEY) for text in told)


def quoted(view: ModelView, row: RestrictedMean, labelled: bool = True) -> Text:
    unit = f" {view.names.time_unit(view.outcome.time_name)}".rstrip()
    label, kind = (view.ci, "bootstrap" * _resampled(view)) if labelled else ("", "")
    return view.numbers.in_sentence(texts(view, row), label, unit, kind)


def _has_covariates(view: ModelView) -> bool:
    return len(view.predictors.fitted) > 1 or bool(view.model.strata or view.model.offsets)


def _resampled(view: ModelView) -> bool:
    return view.study.show_intervals == "bootstrap" and any(row.bootstrap_lower is not None for row in view.model.rmst)


def texts(view: ModelView, row: RestrictedMean) -> list[str]:
    if row.estimate is None:
        return [NOT_ESTIMABLE]
    lower, upper = (row.bootstrap_lower, row.bootstrap_upper) if _resampled(view) else (row.lower, row.upper)
    return view.numbers.amounts(row.estimate, *limits_of(lower, upper), decimals=_decimals(view, row.time))


def _decimals(view: ModelView, horizon: float) -> int | None:
    """One precision up to each time: that of the least certain mean."""
    means = [row for row in view.model.rmst if row.time == horizon and row.estimate is not None]
    written = (view.numbers.amounts(row.estimate or 0, *limits_of(row.lower, row.upper))[0] for row in means)
    return min((len(text.partition(".")[2]) for text in written), default=None)


def measure(view: ModelView) -> str:
    relation = "to"
    if view.model.rmst[0].measure != "time lost" and view.wording.topic in ("death", "death from any cause"):
        return "restricted mean survival time"
    if view.model.rmst[0].measure == "time lost":
        relation = "spent after" if view.wording.is_welcome else "lost to"
    return f"restricted mean time {relation} {view.wording.topic}"


def window_of(view: ModelView, row: RestrictedMean) -> str:
    end = view.wording.moment(row.time)
    return f"from {view.wording.moment(row.start)} to {end}" if row.start else f"up to {end}"


def _at_horizon(view: ModelView, rows: Sequence[RestrictedMean]) -> list[RestrictedMean]:
    """The latest that every group reached."""
    means = view.model.rmst
    reached = {row.time for row in means} - {row.time for row in means if row.estimate is None}
    return [row for row in rows if reached and row.time == max(reached)]


def _differences(view: ModelView, rows: Sequence[RestrictedMean], *, in_results: bool) -> Text:
    """The results have just named the groups in order, so a single difference needs no sides there."""
    if not 0 < len(rows) < MOST_GROUPS_NARRATED:
        return ""
    told = []
    for row in rows:
        sides = Compared(
            outcome="", term=row.term or "", level=None, kind="level", value=row.value, against=row.against
        )
        p = (" (", view.numbers.p_clause(row.p_value), ")") if in_results and row.p_value is not None else ""
        if in_results and len(rows) == 1 and row.p_value is not None and len(numbers := texts(view, row)) == 3:
            unit = f" {view.names.time_unit(view.outcome.time_name)}".rstrip()
            opening = f"{numbers[0]}{unit} ({'bootstrap ' * _resampled(view)}{view.ci} "
            return (opening, view.numbers.between(numbers[1:]), "; ", view.numbers.p_clause(row.p_value), ")")
        told.append((quoted(view, row, row is rows[0]), f" {comparison_words.versus(view.names, sides)}", p))
    return in_series(told)


def _standardised(view: ModelView) -> str:
    model = "cause-specific Cox models" if view.follow_up.competing else "a Cox model"
    model = "a Fine-Gray model" if view.offers(Capability.SUBDISTRIBUTION) else model
    return f"were {view.spelt('standardised')} over {view.score.averaged_over}, using {model} stratified by group"


def _intervals(view: ModelView) -> str:
    if _resampled(view):
        return "Intervals for restricted means were obtained by bootstrap, and p-values by the infinitesimal jackknife."
    return "Intervals for restricted means were obtained by the infinitesimal jackknife."


def _table(view: ModelView) -> Table:
    model = view.model
    term, ci = model.rmst[0].term, "bootstrap" * _resampled(view)
    kinds = [(capital(view.score.of_curves), model.rmst, model.rmst_differences)]
    if model.adjusted_rmst:
        kinds.append(("Adjusted", model.adjusted_rmst, model.adjusted_rmst_differences))

    def line(mean: RestrictedMean, differences: Sequence[RestrictedMean]) -> Row:
        label = view.names.level(term, mean.value) if term else "All"
        row = next((row for row in differences if (row.time, row.value) == (mean.time, mean.value)), None)
        difference = view.numbers.with_limits(texts(view, row)) if row else "0 (reference)" * bool(term)
        p = view.numbers.p_value(row.p_value if row else None)
        return Row([label, view.numbers.with_limits(texts(view, mean)), difference, p])

    windows = {row.time: window_of(view, row) for row in model.rmst}
    titled = [
        (f"{kind}, {window}", [line(mean, differences) for mean in means if mean.time == time])
        for time, window in windows.items()
        for kind, means, differences in kinds
    ]
    unit = view.names.time_unit(view.outcome.time_name)
    titles = (view.with_ci(f"{title}, {unit}" if unit else title, ci) for title in ("Mean", "Difference"))
    columns = [stub(view.names.variable(term) if term else "Group"), *map(Column, titles), Column("p")]
    when = f" {windows[model.rmst[0].time]}" if len(windows) == 1 else ""
    caption = f"{measure(view)}{when}" + (f", by {view.names.words(term)}" if term else "")
    rows = in_blocks((title, lines) for title, lines in titled if lines)
    return trimmed(Table(KEY, capital(caption), columns, rows, [method_notes.sample(view), *_notes(view)]))


def _notes(view: ModelView) -> Iterator[str]:
    model, kind = view.model, capital(view.score.of_curves)
    if view.follow_up.competing:
        yield (
            f"{kind} means are areas under the Aalen-Johansen cumulative incidence, which allows for competing events"
            f"{view.follow_up.which_compete}."
        )
    else:
        yield f"{kind} means are areas under the Kaplan-Meier curve: the average time free of the event by then."
    if model.adjusted_rmst:
        yield f"Means {view.predictors.lead_in(model.exposure or '', 20)} {_standardised(view)}."
        if model.strata:
            yield "Any strata that were too small for a baseline in each group, or ended early, were taken together."
    elif model.rmst_differences and _has_covariates(view):
        yield f"Unlike the {view.measure.plural}, they do not allow for the other terms of the model."
    if start := model.rmst[0].start:
        yield f"Time is counted from {view.wording.moment(start)}, among those still free of the event then."
    if any(row.estimate is None for row in model.rmst):
        yield "Not estimable: that time is outside the group's follow-up."
    yield _intervals(view)
    yield method_notes.weighting(view, percentages=False)
