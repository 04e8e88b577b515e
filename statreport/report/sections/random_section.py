"""How much the groups of a mixed model differ."""

from collections.abc import Iterable, Iterator, Sequence

from statreport.errors import listed
from statreport.report.model_view import ModelView
from statreport.report.notes import column_notes, method_notes, random_notes, table_notes
from statreport.report.outcomes.group_words import INTERCEPT, components, effect_words, grouping_named, groups
from statreport.report.prose import capital, pointing
from statreport.report.sentences.performance_text import apparent_text
from statreport.report.tables import random_lines
from statreport.report.tables.composed import AnalysisColumn, rows_from
from statreport.report.tables.table_parts import stub
from statreport.report.words.display_names import SPANS_OF_TIME
from statreport.results.capabilities import Capability
from statreport.results.random_records import RandomComponent
from statreport.text.document import Block, Column, Paragraph, Table, Text, joined, plain_text
from statreport.text.english import in_quotes, singular
from statreport.text.label_units import measured

KEY = "random"
MOST_TOLD = 4


def blocks(view: ModelView, shown: Sequence[Block]) -> Iterator[Block]:
    """It has a table of its own, unless one of the `shown` has the same lines."""
    if not _mixed(view):
        return
    holder = _holder(shown)
    told = _sentences(view) if view.model.mixed and not view.several else ""
    rest = joined([_empty_model(view), *map(_test, view.in_written_order())])
    if _is_left_out(view, holder):
        holder = None
        if not view.model.mixed:  # the author's table has all that they want of a further model
            yield from [Paragraph(rest)] if rest else []
            return
    which = "models" if len(_mixed(view)) > 1 else "model"
    yield pointing(told or f"The variance components of the mixed {which} are tabulated.", holder or KEY, rest)
    if not holder:
        yield table(view)


def on_request(view: ModelView, shown: Iterable[Block]) -> Iterator[Block]:
    holder = _holder(shown)
    if _mixed(view) and holder and not (view.model.mixed and _is_left_out(view, holder)):
        yield table(view)


def _is_left_out(view: ModelView, holder: str | None) -> bool:
    """Whether the author's table takes the place of that one, and has no row for the variance components."""
    authors = next((exhibit for exhibit in view.study.tables if exhibit.name == holder and exhibit.rows), None)
    return authors is not None and all(row.row != KEY for row in authors.row_options)


def _holder(shown: Iterable[Block]) -> str | None:
    rows = ((block.key, row) for block in shown if isinstance(block, Table) for row in block.rows)
    return next((key for key, row in rows if plain_text(row.cells[0]).startswith(random_lines.HEADING)), None)


def _mixed(view: ModelView) -> list[ModelView]:
    return [other for other in view.in_written_order() if other.model.mixed]


def table(view: ModelView) -> Table:
    views = _mixed(view)
    columns = [AnalysisColumn(other, name, other.model.name) for other in views for name in other.equations]
    several = len(view.results.models) > 1
    heads = [
        "\n".join([column.tag] * several + [column.view.wording.subject(column.equation)] * column.view.several)
        for column in columns
    ]
    names = [other.model.name for other in views]
    notes: list[Text] = (
        [*column_notes.samples(views[0], views, names)] if len(views) > 1 else [method_notes.sample(views[0])]
    )
    notes += table_notes.of_each(views, names, _scale)
    notes += table_notes.of_each(views, names, random_notes.of_metrics)
    notes += table_notes.of_each(views, names, _dispersion)
    notes += table_notes.of_each(views, names, _pooling)
    notes.append("SD: standard deviation.")
    models = "models" if len(columns) > 1 else method_notes.model_noun(views[0])
    rows = rows_from(random_lines.every_line(columns, variances=True))
    titles = [stub("Component"), *(Column(head or "Estimate") for head in heads)]
    return Table(KEY, f"Variance components of the {models}", titles, rows, notes)


def _scale(view: ModelView) -> str:
    return "" if view.of_means else f"Random effects are on the scale of the {view.measure.standardised_unit}."


def _dispersion(view: ModelView) -> str:
    told = ["Given the random effects, the variance is mean + mean²/theta."] * ("theta" in view.outcome.metrics)
    if dispersion := _metric(view, "dispersion"):
        told.append(f"Pearson's χ² was {dispersion} times its degrees of freedom.")
    return " ".join(told)


def _pooling(view: ModelView) -> str:
    return "Variances and their shares are means over the imputed sets." if view.model.imputation else ""


def _metric(view: ModelView, name: str) -> str:
    return apparent_text(view, name, view.outcome.metrics[name]) if name in view.outcome.metrics else ""


def in_summary(view: ModelView) -> Text:
    """Without predictors, the variance components are the result."""
    return _sentences(view) if view.model.mixed and not view.predictors and not view.several else ""


def _shares(view: ModelView, rows: Sequence[RandomComponent]) -> str:
    """Of the whole variance, where several groupings and the residual are all there is to it."""
    residual = view.model.mixed.residual_sd if view.model.mixed else None
    if view.predictors or residual is None or not 1 < len(rows) <= MOST_TOLD:
        return ""
    total = residual**2 + sum(row.variance or 0 for row in rows)
    parts = (
        f"{view.numbers.percent((row.variance or 0) / total)}% between {groups(view, grouping_named(view, row.group))}"
        for row in rows
    )
    return f"Of the total variance, {listed(parts).replace('% ', '% lay ', 1)}."


def _sentences(view: ModelView) -> Text:
    rows = components(view)
    told = [_variation(view, [row for row in rows if row.sd]) if len(rows) <= MOST_TOLD else "", *_boundaries(view)]
    if (share := _metric(view, "icc")) and all(row.term == INTERCEPT for row in rows) and any(row.sd for row in rows):
        given = f"Given the {view.predictor}s, the" if view.predictors else "The"
        whose = listed(groups(view, grouping_named(view, row.group)) for row in rows)
        correlation = f"{given} intraclass correlation{f' for {whose} together' * (len(rows) > 1)} was {share}."
        if len(rows) > 1 and view.of_means and view.predictors and (icc := view.outcome.metrics["icc"].estimate):
            correlation = f"Together, {whose} accounted for {view.numbers.percent(icc)}% of the unexplained variance."
        told.append(_shares(view, rows) or correlation)
    if theta := _metric(view, "theta"):
        told.append(f"The negative binomial's dispersion parameter (theta) was {theta}.")
    return joined(told)


def _variation(view: ModelView, rows: Sequence[RandomComponent]) -> str:
    if not rows:
        return ""
    assert view.model.mixed
    residual = view.model.mixed.residual_sd
    rest = "" if residual is None else f"; the residual standard deviation was {_deviation(view, residual)}"
    told = [
        (_deviation(view, row.sd, row.term), groups(view, grouping_named(view, row.group)), row.term) for row in rows
    ]
    if all(row.term == INTERCEPT for row in view.model.random):
        spread = f"was {listed(f'{value} between {whose}' for value, whose, _ in told)}"
        if len(view.model.random) == 1 and residual is not None:
            rest = f" and {_deviation(view, residual)} within them"
        elif len(rows) == 1:
            spread = f"between {told[0][1]} was {told[0][0]}"
    elif len({row.group for row in rows}) == 1:
        each = (f"{value} for the {effect_words(view, term)}" for value, _, term in told)
        spread = f"between {told[0][1]} was {listed(each)}"
    else:
        each = (f"{value} for the {effect_words(view, term)} between {whose}" for value, whose, term in told)
        spread = f"was {listed(each)}"
    places = [f"in the model {in_quotes(view.model.name)}"] * (len(_mixed(view)) > 1)
    if view.outcome.logarithm or view.offers(Capability.COUNTS):
        places.append("on the log scale")
    elif not view.of_means:
        places.append(f"on the scale of the {view.measure.standardised_unit}")
    scale = f"{listed(places)}, " if places else ""
    unexplained = "unexplained variation had a standard deviation of"
    if view.style.states_statistics and residual is not None and rest.endswith(" within them"):
        intercepts = f"the standard deviation of the random intercepts was {told[0][0]}"
        return capital(f"{scale}{intercepts}, and the residual standard deviation was {_deviation(view, residual)}.")
    if view.predictors and spread.startswith("was "):  # or it would be read as that of the outcome itself
        return capital(f"{scale}the {unexplained} {spread.removeprefix('was ')}{rest}.")
    return capital(f"{scale}the standard deviation {spread}{rest}.")


def _deviation(view: ModelView, sd: float | None, term: str = INTERCEPT) -> str:
    """In the outcome's unit; or for a slope, in that unit per span of time."""
    amount = view.numbers.significant(sd)
    unit = view.names.difference_unit(view.outcome.outcome) if view.of_means and not view.outcome.logarithm else ""
    if not unit or term == INTERCEPT:
        return measured(amount, unit)
    span = view.names.time_unit(term) if term in view.names.labels else ""
    return f"{measured(amount, unit)} per {singular(span)}" if SPANS_OF_TIME.fullmatch(span) else amount


def _boundaries(view: ModelView) -> Iterator[str]:
    assert view.model.mixed
    for group in view.model.mixed.singular:
        whose = groups(view, grouping_named(view, group))
        rows = [row for row in components(view) if row.group == group]
        constant = [f"the {effect_words(view, row.term)}" for row in rows if not row.sd]
        if constant:
            yield f"The variance of {listed(constant)} between {whose} was estimated as zero (a singular fit)."
        perfect = [
            f"The correlation of the {effect_words(view, other)} and the {effect_words(view, row.term)} across {whose} "
            f"was estimated as {'−1' if value < 0 else '1'} (a singular fit), so the data do not determine it well."
            for row in rows
            for other, value in row.correlations.items()
            if value and abs(value) == 1
        ]
        yield from perfect[:1]
        if not constant and not perfect:
            yield f"One combination of the random effects of {whose} had a variance of zero (a singular fit)."


def _empty_model(view: ModelView) -> str:
    """The usual intraclass correlation is that of a model without predictors."""
    for other in _mixed(view) if view.predictors else ():
        if not other.predictors and len(other.model.random) == 1 and (share := _metric(other, "icc")):
            return f"In the model without {view.predictor}s, the intraclass correlation was {share}."
    return ""


def _test(view: ModelView) -> Text:
    if not (view.model.mixed and (test := view.model.mixed.test) and test.p_value is not None):
        return ""
    statistic = view.numbers.equation("χ²", view.numbers.index(test.statistic, 2))
    verdict = "improved" if test.p_value < view.significance else "did not clearly improve"
    added = f"The further random effects of the model {in_quotes(view.model.name)}"
    return (
        f"{added} {verdict} on {in_quotes(test.against)} (",
        statistic,
        ", ",
        view.numbers.p_clause(test.p_value),
        ").",
    )
