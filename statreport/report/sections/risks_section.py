"""Absolute risks, rates, means and class probabilities, beside the ratios that are so easily misread as them."""

from collections.abc import Iterator

from statreport.errors import listed
from statreport.report import visit_view
from statreport.report.figures import bars, effect_curves
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes, risk_notes, table_notes
from statreport.report.prose import capital, pointing
from statreport.report.sections import response_curves_section
from statreport.report.sections.summary_section import leading_predictor
from statreport.report.sentences import (
    class_sentences,
    margin_text,
    model_sentences,
    risk_sentences,
    trial_sentences,
)
from statreport.report.sentences.effect_amounts import direction_of
from statreport.report.sentences.risk_sentences import setting_label
from statreport.report.stored_values import known
from statreport.report.tables.table_parts import stub
from statreport.report.words import comparison_words
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Risk, RiskContrast
from statreport.results.record import Value
from statreport.text.document import Block, Column, Paragraph, Pointer, Row, Table, Text, joined


def blocks(view: ModelView) -> Iterator[Block]:
    if visit_view.leads(view):  # their table compares the groups, and keeps baseline out of the average
        return
    if view.model.marginal:
        with_risks = {row.term for row in view.model.risks}
        terms = [term for term in view.predictors if term in with_risks]
        if view.by_class:
            terms = list(dict.fromkeys(row.term for row in view.model.risks))
        if view.model.exposure and view.model.exposure in terms:  # the others are adjustment terms
            terms = [view.model.exposure]
        if view.by_class:
            term = leading_predictor(view) or terms[0]
            if levels := risk_sentences.class_levels(view, term):
                yield pointing(pointing(levels, "risks").text, "marginal", _opposed(view))
            elif told := risk_sentences.classes_sentence(view, term):
                yield pointing(pointing(told, "risks").text, "marginal", _opposed(view))
            yield from _classes(view, terms)
        elif view.has_classes:
            yield from _told_of_a_class(view, terms)
            yield from _classes(view, terms)
            yield from bars.stacked(view, terms)
        else:
            yield from _single(view, terms)
    if view.model.curves:
        yield from response_curves_section.blocks(view)
    figures = list(effect_curves.probabilities(view))
    if corners := class_sentences.at_the_ends(view):
        for key in ("risks_by_stratum", *(figure.key for figure in figures)):
            corners = pointing(corners, key).text
        yield Paragraph(corners)
    yield from figures
    if view.model.risks_by_stratum:
        yield from _by_stratum(view, is_cited=bool(corners))


def is_incidental(view: ModelView) -> bool:
    """A trial's own table has the risks; and where marginal effects are told, these would only repeat them.

    Without proportional odds, a difference in one class's probability can be an artefact of the model.
    """
    if view.has_classes and model_sentences.assumption_failed(view):
        return True
    if not margin_text.is_wanted(view, "risks"):
        return True
    if (
        view.model.margins
        and (view.offers(Capability.EVENT_PROBABILITY, Capability.COUNTS) or view.has_classes)
        and margin_text.leads(view)
    ):
        return view.predictors.additive
    return trial_sentences.compares_risks(view)


def _title(view: ModelView, title: str) -> Text:
    return view.with_ci(title) if view.model.risks[0].interval else title


def _heading(view: ModelView, term: str, cells: int) -> Row:
    return Row([view.names.variable(term), *("" for _ in range(cells))], strong=True)


def _observed(risks: list[Risk]) -> bool:
    return all(row.unadjusted or row.interval == "score" for row in risks)


def _basis(view: ModelView, terms: list[str], *, stated: bool = False) -> str:
    modelled = not _observed([row for row in view.model.risks if row.term in terms])
    if not modelled or view.follow_up.risk_source:
        return ""
    return model_sentences.failed_basis(view, stated=stated)


def _averaging(view: ModelView, terms: list[str], risks: list[Risk]) -> str:
    steps = {row.kind == "step" for row in risks}
    if len(view.predictors) == 1 and steps == {False} and not (view.score or view.model.strata or view.model.absorbed):
        return "Values are the model's predictions."
    whom = view.score.population if view.score else f"all {view.unit} in the sample"
    if len(terms) == 1 and view.predictors[terms[0]].kind == "level":
        rest = ", with the other variables left as observed" * (len(view.predictors) > 1)
        return f"Values are the model's predictions averaged over {whom}, as if all were in each group in turn{rest}."
    what = view.names.words(terms[0]) if len(terms) == 1 else f"one {view.predictor} at a time"
    how = "changed as shown" if True in steps else "set to each value in turn"
    if steps == {True}:
        how = "first as observed and then raised by the amount shown"
    rest = ", and the other variables left as observed" * (len(view.predictors) > 1)
    return f"Values are the model's predictions averaged over {whom}, with {what} {how}{rest}."


def _notes(view: ModelView, terms: list[str]) -> Iterator[str]:
    risks = [row for row in view.model.risks if row.term in terms]
    yield method_notes.sample_of_predictions(view)
    if not (_observed(risks) or view.follow_up.risk_source):
        yield _averaging(view, terms, risks)
    yield view.score.note
    yield from view.follow_up.risk_notes()
    yield _basis(view, terms, stated=True)
    yield from map(view.follow_up.risk_gaps, terms)
    yield risk_notes.unadjusted(view, risks)
    yield next((finding.message for finding in view.results.findings if finding.code == "risks-of-intervals"), "")
    if view.model.offsets and not view.absolute.is_probability:
        yield "The average is weighted by the rates' denominator."
    if beyond := {row.term: row.beyond for row in risks if row.beyond}:
        shares = listed(
            f"{view.numbers.percent(share)}%" + f" for {view.names.words(term)}" * (len(terms) > 1)
            for term, share in beyond.items()
        )
        where = "exceeds the largest one observed, so their predictions are extrapolations"
        yield f"For some {view.unit} ({shares}), the higher value {where}."
    if any(row.kind == "contrast" and view.predictors[row.term].is_at_centiles for row in risks):
        curved = dict.fromkeys(view.names.words(row.term) for row in risks if view.predictors[row.term].is_at_centiles)
        yield f"The values shown for {listed(curved, 20)} are selected centiles."
    methods = {row.interval for row in risks}
    if "bootstrap" in methods:
        yield method_notes.bootstrap(view)
    elif "delta" in methods:
        yield "Intervals are by the delta method."
    yield risk_notes.score_intervals(view, risks)
    if risk_notes.takes_model_ratio(view, [row for row in view.model.marginal if row.term in terms]):
        yield f"The interval of the {view.measure.name} is that of the regression."
    left_out = [view.names.words(term) for term in view.predictors if term not in terms]
    if left_out and terms != [view.model.exposure]:
        yield f"Not given for {listed(left_out)}."


def _narrated(view: ModelView, terms: list[str]) -> list[RiskContrast]:
    """The leading predictor's comparisons, if they are few enough for sentences."""
    leading = leading_predictor(view)
    contrasts = risk_sentences.latest(
        view.marginal.of(view.absolute.narrated, leading if leading in terms else terms[0])
    )
    return [] if view.several or len(contrasts) > 4 else contrasts


def _of_levels(view: ModelView, contrasts: list[RiskContrast]) -> tuple[Text, Text]:
    risks = risk_sentences.latest(view.risks.of(view.absolute.narrated, contrasts[0].term))
    return risk_sentences.levels_sentence(view, risks), risk_sentences.differences_sentence(view, contrasts)


def _told(view: ModelView, terms: list[str]) -> Text:
    contrasts = _narrated(view, terms)
    if len(contrasts) == 1:
        return risk_sentences.contrast_sentence(view, contrasts[0])
    return joined(_of_levels(view, contrasts)) if contrasts else ""


def _told_of_a_class(view: ModelView, terms: list[str]) -> Iterator[Block]:
    contrasts = _narrated(view, terms)
    if not contrasts:
        return
    if len(contrasts) == 1:
        risks, differences = risk_sentences.contrast_sentences(view, contrasts[0])
    else:
        risks, differences = _of_levels(view, contrasts)
    rest = [pointing(differences, "marginal").text if differences else "", _basis(view, terms)]
    yield pointing(risks, "risks", joined(rest))


def _single(view: ModelView, terms: list[str]) -> Iterator[Block]:
    if told := _told(view, terms):
        first, *others = _narrated(view, terms)
        earlier = "" if others or first.risk_difference is None else risk_sentences.at_other_times(view, first)
        yield pointing(told, "risks", joined([earlier, _basis(view, terms)]))
    times = list(dict.fromkeys(row.time for row in view.model.risks))
    alone = len(terms) == 1
    rows = []
    for equation in view.equations:
        if view.several:
            rows.append(Row([view.wording.subject(equation)], banner=True))
        for time in times:
            if len(times) > 1:
                rows.append(Row([view.wording.time_title(time)], banner=True))
            for term in terms:
                if not alone and view.risks.of(equation, term):
                    rows.append(_heading(view, term, 3))
                rows += [Row(cells, 0 if alone else 1) for cells in _cells(view, equation, term, time)]
    columns = [stub(view.names.variable(terms[0]) if alone else "Characteristic")]
    columns += [Column(_title(view, title)) for title in view.absolute.titles()]
    when = view.wording.by_time(times[0]) if len(times) == 1 else ""
    by = table_notes.grouping(view, terms[0]) if alone else view.predictor
    which = (
        "Observed" if _observed([row for row in view.model.risks if row.term in terms]) else view.spelt("Standardised")
    )
    what = f"{view.absolute.noun} of {view.wording.topic}" if view.several else risk_sentences.quantity(view)
    which = capital(view.follow_up.risk_source) or which
    if view.score.weighted and len(view.predictors) == 1 and not view.model.strata:
        which = "Weighted"
    if not (view.absolute.unit or view.several) and (unit := view.names.unit(view.outcome.outcome)):
        what += f" ({unit})"
    caption = f"{which} {what}{when}, by {by}"
    notes = [*_notes(view, terms), view.wording.caveat if times == [None] else ""]
    yield Table("risks", caption, columns, rows, notes)


def _cells(view: ModelView, equation: str, term: str, time: float | None) -> Iterator[list[Text]]:
    contrasts = {row.value: row for row in view.marginal.of(equation, term) if row.time == time}
    for row in (row for row in view.risks.of(equation, term) if row.time == time):
        compared: list[Text] = ["0 (reference)", "1 (reference)"]
        if contrast := contrasts.get(row.value):
            compared = [view.absolute.difference_cell(contrast), risk_sentences.ratio_cell(view, contrast)]
        yield [setting_label(view, row), view.absolute.cell(row), *compared]


def _classes(view: ModelView, terms: list[str]) -> Iterator[Block]:
    columns = [stub("Characteristic"), *(Column(view.wording.class_name(name)) for name in view.classes)]
    notes = list(_notes(view, terms))
    caption = _title(view, f"{view.spelt('Standardised')} probability of each category of {view.wording.topic}, %")
    yield Table("risks", caption, columns, [row for term in terms for row in _class_risks(view, term)], notes)
    averaged = "Values are the model's predictions"
    notes = [note.replace(averaged, "Values are differences between the model's predictions") for note in notes]
    caption = _title(view, "Average differences in the probability of each category, percentage points")
    yield Table("marginal", caption, columns, [row for term in terms for row in _class_effects(view, term)], notes)


def _by_stratum(view: ModelView, *, is_cited: bool) -> Iterator[Block]:
    """The points of the figure: a block of rows for each stratum, and a column for each class or outcome."""
    risks = view.model.risks_by_stratum
    first = risks[0]
    outcomes = view.classes if view.has_classes else list(dict.fromkeys(row.outcome for row in risks))
    cells: dict[str, dict[Value, dict[str, Text]]] = {}
    for row in risks:
        of_stratum = cells.setdefault(view.names.stratum_title(row.stratum), {})
        of_stratum.setdefault(row.value, {})[row.outcome] = view.absolute.cell(row)
    rows = []
    for title, of_stratum in cells.items():
        rows.append(Row([title], banner=True))
        for value, by_outcome in of_stratum.items():
            rows.append(Row([view.names.level(first.term, value), *(by_outcome.get(name, "") for name in outcomes)], 1))
    quantity = view.absolute.titles()[0]
    titled = view.wording.class_name if view.has_classes else view.wording.subject
    titles = [titled(name) for name in outcomes] if len(outcomes) > 1 else [quantity]
    subject = f"{view.absolute.noun} of {view.wording.topic}"
    if view.has_classes:
        subject = f"probability of each category of {view.wording.topic}"
    by = listed(map(view.names.words, [first.term, *first.stratum]))
    unit = f", {view.absolute.unit.strip()}" if view.absolute.unit else ""
    caption = f"{view.spelt('Standardised')} {subject} by {by}{unit}"
    notes = [
        method_notes.sample_of_predictions(view),
        f"Values are the model's predictions averaged over {view.score.population}, with {by} set as shown and any "
        "other variables left as observed.",
        _at_centiles(view, first.term, [tuple(of_stratum) for of_stratum in cells.values()]),
        model_sentences.failed_basis(view),
        "Intervals are by the delta method." if first.interval else "",
        "" if view.has_classes or view.outcome.time else view.wording.caveat,
    ]
    if not is_cited:
        yield Paragraph(Pointer("risks_by_stratum", f"{{label}} gives the {subject} by {by}"))
    columns = [stub(view.names.variable(first.term)), *map(Column, titles)]
    yield Table("risks_by_stratum", view.with_ci(caption) if first.interval else caption, columns, rows, notes)


def _at_centiles(view: ModelView, term: str, values: list[tuple[Value, ...]]) -> str:
    if view.predictors[term].shown_at != "centiles" or len(set(values)) > 1 or len(values[0]) != 5:
        return ""
    return f"The values of {view.names.words(term)} are the 10th, 25th, 50th, 75th and 90th centiles."


def _class_risks(view: ModelView, term: str) -> Iterator[Row]:
    by_class = [view.risks.of(name, term) for name in view.classes]
    yield _heading(view, term, len(by_class))
    for risks in zip(*by_class, strict=True):
        yield Row([setting_label(view, risks[0]), *(view.absolute.cell(risk) for risk in risks)], 1)


def _class_effects(view: ModelView, term: str) -> Iterator[Row]:
    by_class = [view.marginal.of(name, term) for name in view.classes]
    comparisons = len(by_class[0])
    if comparisons > 1:
        yield _heading(view, term, len(by_class))
    for contrasts in zip(*by_class, strict=True):
        cells = [view.absolute.difference_cell(contrast) for contrast in contrasts]
        if (first := contrasts[0]).kind == "step":
            label = f"{view.names.bare(term)} (higher by {view.names.step(term, first.value)})"
            yield Row([label, *cells], strong=True)
        elif comparisons == 1:
            yield Row([view.names.effect(first), *cells], strong=True)
        else:
            yield Row([view.names.comparison(first), *cells], 1)


def _opposed(view: ModelView) -> str:
    """The clearest case of a ratio and a probability that move in opposite directions."""
    opposed = []
    for row in (row for row in view.model.marginal if view.model.exposure in (None, row.term)):
        for effect in view.effects.of(row.outcome, row.term):
            same = (effect.kind, effect.value, effect.against) == (row.kind, row.value, row.against)
            difference = row.risk_difference or 0
            estimate = effect.estimate or 0
            is_opposed = same and not effect.stratum and estimate * difference < 0
            is_clear = direction_of(view, effect) or class_sentences.least_change(row)
            if is_opposed and is_clear and not view.quoting.too_extreme(estimate):
                opposed.append((difference, effect, row))
    if not opposed or not view.measure.ratio:
        return ""
    difference, effect, row = max(opposed, key=lambda item: abs(item[0]))
    ratio = view.quoting.texts(known(effect.estimate), *view.quoting.interval(effect))[0]
    points = view.absolute.difference_texts(row)[0].lstrip("−")
    change = f"{points} percentage points {'lower' if difference < 0 else 'higher'}"
    return (
        f"Although the {view.measure.name} for {view.wording.words(effect.outcome)} was {ratio} "
        f"{comparison_words.versus(view.names, effect)}, the probability of that category itself was {change}."
    )
