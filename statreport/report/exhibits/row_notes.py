"""The notes under a table of the author's rows. Each is said of the analyses that it is true of."""

from collections.abc import Iterator
from functools import partial

from statreport.errors import listed
from statreport.report.exhibits.chosen_rows import MEDIATED, ChosenRows
from statreport.report.model_view import ModelView
from statreport.report.notes import adoption_notes, column_notes, method_notes, random_notes, table_notes
from statreport.report.prose import capital
from statreport.report.sections.sensitivity_section import changes_of
from statreport.report.sensitivity_view import variations
from statreport.report.sentences import mediation_sentences
from statreport.report.sentences.performance_text import CRITERIA
from statreport.report.tables import fact_lines, instrument_lines, regression_table, side_by_side
from statreport.report.tables.adoption_lines import adoption_line_notes
from statreport.report.tables.composed import AnalysisColumn, analyses_in
from statreport.report.tables.mediation_tables import mediation_notes
from statreport.report.tables.question_lines import question_notes
from statreport.report.tables.random_lines import SHARES
from statreport.text.document import Text, joined


def table_notes_of(main: ModelView, chosen: ChosenRows) -> Iterator[Text]:
    columns, asked = chosen.columns, chosen.named("question")
    views, tags = analyses_in(columns)
    of_each = partial(table_notes.of_each, views, tags)
    estimated = bool(chosen.named("term")) or any(row.name in asked for view in views for row in view.model.contrasts)
    estimated = estimated or "adoption" in chosen.named("fact")
    if chosen.errors:
        yield from regression_table.key_notes(columns) if estimated else ()
        yield from of_each(
            lambda view: f"{capital(method_notes.model_noun(view))} of {table_notes.outcome_words(view)}."
        )
        yield from () if "n" in chosen.named("fact") else of_each(_size)
        yield from of_each(_errors)
        yield from regression_table.of_coefficients(columns, chosen.shows)
    else:
        yield from column_notes.outcomes_and_sizes(views, tags)
        yield "A percentage difference is in the geometric mean." * (
            estimated and any(view.logarithm for view in views)
        )
        yield from of_each(partial(method_notes.weighting, percentages="observed" in chosen.named("fact")))
        bare = not (estimated or asked) and set(chosen.named("fact")) <= {*fact_lines.METRICS, "n", "events"}
        if not bare or len(set(map(method_notes.model_name, views))) > 1:
            yield from side_by_side.methods(views)
        for caution in (adoption_notes.caution, mediation_sentences.caution) if chosen.named("term") else ():
            yield from of_each(caution)
        yield from of_each(lambda view: view.observed.note if view.traits.conditioning else "")
    yield from adoption_line_notes(columns) if "adoption" in chosen.named("fact") else ()
    yield from mediation_notes(columns) if MEDIATED.keys() & chosen.named("fact") else ()
    yield from instrument_lines.notes(columns, chosen.named("fact"))
    yield from adjustments(chosen)
    yield from departures(main, chosen)
    yield from question_notes(columns, asked, errors=chosen.errors)
    yield from _of_facts(chosen)
    if not chosen.errors and estimated:
        yield abbreviations(views)


def _size(view: ModelView) -> str:
    return "" if regression_table.needs_its_sample_told(view) else f"N = {view.model.n:,}."


def _errors(view: ModelView) -> str:
    """Those of a survey are told with its tests."""
    if view.shrunk or view.model.survey:
        return ""
    return f"{capital(method_notes.standard_errors(view) or 'conventional standard errors')}."


def adjustments(chosen: ChosenRows) -> Iterator[str]:
    """What each analysis holds that the rows leave unsaid."""
    unsaid = {column.view.model.name: _unsaid(chosen, column) for column in chosen.columns}
    subject = "Each model" if len(unsaid) > 1 and len(set(unsaid.values())) == 1 else "The model"
    verb = "also includes" if chosen.named("term") else "includes"

    def note(view: ModelView) -> str:
        return f"{subject} {verb} {words}." if (words := unsaid[view.model.name]) else ""

    return table_notes.of_each(*analyses_in(chosen.columns), note)


def _unsaid(chosen: ChosenRows, column: AnalysisColumn) -> str:
    """Strata are told with the method."""
    view, terms = column.view, column.terms.terms
    words = (
        view.names.product(factors) + " fixed effects" * (factors not in terms)
        for factors in chosen.unmentioned(column)
        if factors in terms or ":".join(factors) not in view.model.strata
    )
    return listed(words, 20)


def departures(main: ModelView, chosen: ChosenRows) -> Iterator[Text]:
    """How any analysis chose other rows than the main one, and all that a sensitivity analysis changed."""
    whole = [column for column in chosen.columns if not column.varied_terms]
    yield from column_notes.restrictions(main, *analyses_in(whole))
    varied = {column.view.model.name: column for column in chosen.columns if column.varied_terms}
    for analysis in variations(main) if varied else ():
        if column := varied.get(analysis.record.name):
            exposure = column.view.names.words(column.view.model.exposure or "")
            alone = f"a sensitivity analysis, with estimates for {exposure} alone."
            changes = joined(changes_of(main, analysis), "; ")
            yield (f"{column.tag}: ", joined([changes, alone], "; "))


def _of_facts(chosen: ChosenRows) -> Iterator[str]:
    columns, facts = chosen.columns, chosen.named("fact")
    views, tags = analyses_in(columns)
    if "observed" in facts:
        if len({view.observed.digest_title for view in views}) > 1:
            yield from table_notes.of_each(views, tags, lambda view: f"Observed {view.observed.digest_title}.")
        yield from table_notes.of_each(views, tags, lambda view: view.observed.digest_note)
    if {"observed", "events"} & set(facts) and any(view.model.imputation for view in views):
        yield "What was observed leaves out imputed values."
    metrics = [name for name in facts if name in fact_lines.METRICS]
    if set(metrics) - {*CRITERIA, "log_likelihood", "r2_adjusted"}:
        yield "Measures of fit are from the rows that each model was fitted to."
    if metrics and not chosen.errors and any(view.model.imputation for view in views):
        yield "Under imputation, a measure of fit is the mean over the imputed sets."
    if {"r2", "r2_adjusted", "r2_within"} & set(metrics) and any(view.model.absorbed for view in views):
        overall = "R² includes the variation explained by the fixed effects."
        yield from regression_table.fit_notes(views) if "r2_within" in metrics else [overall]
    if set(SHARES) & set(metrics):
        yield from table_notes.of_each(views, tags, random_notes.of_metrics)
    if "random" not in facts and not (chosen.errors and any(view.model.working_correlation for view in views)):
        yield from table_notes.of_each(views, tags, random_notes.named_structure)
    if "log_likelihood" in metrics and any(view.model.mixed and view.of_means for view in views) and len(views) > 1:
        yield "Restricted log-likelihoods can be compared only between mixed models with the same fixed terms."
    if set(CRITERIA) & set(metrics) and any(view.model.mixed and view.of_means for view in views):
        yield "Information criteria are from maximum likelihood, since REML cannot compare fixed terms."
    if criteria := [CRITERIA[name] for name in metrics if name in CRITERIA]:
        likelihoods = {(view.of_means, view.traits.likelihood, *view.equations, view.outcome.event) for view in views}
        if len(likelihoods) > 1 or not column_notes.share_rows(views):
            yield f"{listed(criteria)} can compare only likelihoods of one kind, for one outcome on the same rows."
    if lacking := [name for name in metrics if not all(fact_lines.metric_text(column, name) for column in columns)]:
        yield f"{listed(fact_lines.METRICS[name] for name in lacking)}: blank where the analysis has no such measure."


def abbreviations(views: list[ModelView]) -> str:
    spelt = ["CI: confidence interval"] * side_by_side.has_intervals(views)
    spelt += dict.fromkeys(
        f"{view.measure.short}: {view.measure.name}" for view in views if view.measure.short.isupper()
    )
    return f"{'; '.join(spelt)}." if spelt else ""
