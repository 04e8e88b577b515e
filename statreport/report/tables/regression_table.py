"""The economists' table: a column for each model, with standard errors beneath the coefficients."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from statreport.errors import listed
from statreport.report import digits, two_parts
from statreport.report.adoption_view import leading_adoption
from statreport.report.model_view import ModelView
from statreport.report.notes import (
    adoption_notes,
    column_notes,
    gee_notes,
    instrument_notes,
    method_notes,
    random_notes,
    table_notes,
)
from statreport.report.outcomes.linear_probability import probability_of
from statreport.report.prose import capital, pointing
from statreport.report.sentences import mediation_sentences
from statreport.report.stored_values import known
from statreport.report.tables import fact_lines, instrument_lines, part_lines, random_lines
from statreport.report.tables.adoption_lines import adoption_line, adoption_line_notes
from statreport.report.tables.coefficient_lines import coefficient_lines, coefficient_texts, shows_bootstrap
from statreport.report.tables.composed import AnalysisColumn, Chosen, Line, analyses_in, every_term, rows_from
from statreport.report.tables.fact_lines import count_text, metric_text
from statreport.report.tables.mediation_tables import mediation_lines, mediation_notes
from statreport.report.tables.question_lines import question_lines, question_names, question_notes
from statreport.report.tables.table_parts import stub
from statreport.report.words.column_names import numbers_columns
from statreport.report.words.regressor_names import in_equation, omitted_levels, term_label
from statreport.report.words.term_lookup import means
from statreport.report.words.variable_words import ASKED_BY
from statreport.results.estimate_records import Coefficient
from statreport.study.exhibit_options import ExhibitOptions
from statreport.study.spellings import level_text
from statreport.text import english
from statreport.text.document import Column, Pointer, Table, Text

KEY = "estimates"
MOST_IN_CAPTION = 2
TAKES_THE = re.compile(r"number of .+|(?!the |log ).+ (index|rate|ratio|share)( \(.+\))?")
FIT = {
    "r2": "R²",
    "r2_adjusted": "Adjusted R²",
    "r2_uncentered": "Uncentred R²",
    "r2_within": "Within R²",
    "r2_mcfadden": "McFadden's pseudo-R²",
    "r2_deviance": "Deviance pseudo-R²",
    "theta": "Theta",
}


def table(view: ModelView) -> Table:
    views = view.in_written_order()
    columns = [
        AnalysisColumn(other, name, f"({number})") for number, other in enumerate(views, 1) for name in other.equations
    ]
    asked = question_names(columns)
    lines = [
        *part_lines.in_parts(columns, coefficient_lines),
        *ruled_off([adoption_line(columns, errors=True)] if any(map(leading_adoption, views)) else []),
        *ruled_off(mediation_lines(columns)),
        *ruled_off(instrument_lines.filled_lines(columns)),
        *ruled_off(question_lines(columns, asked, errors=True)),
        *ruled_off(random_lines.every_line(columns, variances=False)),
        *ruled_off([*fact_lines.absorbed_lines(columns, strong=False), *_facts(columns)]),
    ]
    heads = [stub(capital(view.predictor)), *(Column(title, centred=True) for title in titles(columns))]
    told: list[Text] = [*key_notes(columns), *of_coefficients(columns), *question_notes(columns, asked, errors=True)]
    told += [*adoption_line_notes(columns), *mediation_notes(columns), *instrument_lines.notes(columns)]
    told += [*column_notes.restrictions(view, *analyses_in(columns)), *fit_notes(views)]
    return Table(KEY, caption(views), heads, rows_from(lines), told)


def ruled_off(lines: Sequence[Line]) -> list[Line]:
    return [replace(line, ruled=place == 0) for place, line in enumerate(lines)]


def caption(views: Sequence[ModelView]) -> str:
    if len(views) == 1 and (event := probability_of(views[0])) and not views[0].model.instrumentation:
        return f"Linear probability model of {event}"
    models = {method_notes.model_noun(view) for view in views}
    outcomes = list(dict.fromkeys(probability_of(view) or table_notes.outcome_words(view) for view in views))
    subject = models.pop() if len(models) == 1 else "regression"
    if len(views) > 1 or views[0].several:
        subject += "s"
    if len(outcomes) > MOST_IN_CAPTION:
        return capital(subject)
    named = ("the " * bool(TAKES_THE.fullmatch(outcome)) + outcome for outcome in outcomes)
    return capital(f"{subject} of {' and of '.join(named)}")


def titles(columns: Sequence[AnalysisColumn]) -> Iterator[str]:
    several = len({column.tag for column in columns}) > 1
    subjects = list(map(subject_of, columns))
    for column, subject in zip(columns, subjects, strict=True):
        name = column.view.model.name
        lines = [column.tag] if several else []
        if several and name != f"Model {column.tag.strip('()')}":
            lines.append(name)
        if not several or len(set(subjects)) > 1 and subject != name:
            lines.append(subject)
        yield "\n".join(lines)


def subject_of(column: AnalysisColumn) -> str:
    view = column.view
    if column.outcome.logarithm:
        return term_label(view.names, column.equation)
    return view.wording.subject(column.equation)


def _degrees_note(view: ModelView) -> str:
    """With few degrees of freedom, a reader who divides by the error would expect more stars."""
    approximate = view.model.covariance == "jackknife" and not view.model.survey and not view.model.imputation
    approximate = approximate or bool(random_notes.degrees(view) and not view.model.imputation)
    return "P-values use the t distribution with Satterthwaite's degrees of freedom." if approximate else ""


def key_notes(columns: Sequence[AnalysisColumn]) -> Iterator[Text]:
    views = {column.tag: column.view for column in columns}
    estimates = [row for view in views.values() for row in view.model.coefficients or view.model.effects]
    if any(row.std_error is not None for row in estimates):
        yield "Standard errors are in parentheses."
    if any(row.p_value is not None for row in estimates):
        yield (columns[0].view.numbers.star_key(columns[0].view.numbers.stars), ".")
        yield from table_notes.of_each(list(views.values()), list(views), _degrees_note)
    if resampled := {tag: view for tag, view in views.items() if shows_bootstrap(view)}:
        yield f"Bootstrap {columns[0].view.ci}s (confidence intervals) are in square brackets."
        yield from table_notes.of_each(list(resampled.values()), list(resampled), method_notes.bootstrap)


def _authors_table(view: ModelView) -> ExhibitOptions | None:
    return next((exhibit for exhibit in view.study.tables if exhibit.name == KEY), None)


def as_tabulated(view: ModelView, term: str) -> ModelView:
    """With the decimals that the author's table gives the term."""
    if not (authors := _authors_table(view)):
        return view
    chosen = (row.digits for row in authors.row_options if row.row and means(row.row, [term]))
    decimals = next((number for number in (*chosen, authors.digits) if number is not None), None)
    return replace(view, style=view.style.to_decimals(decimals))


def coefficient_sentence(view: ModelView, exposure: str, logarithm_of: str = "") -> Text:
    """A regressor's one coefficient, as the table has it: ours, or the author's in its place.

    `logarithm_of` is for a column that is a natural logarithm by its label.
    """
    authors, view = _authors_table(view), as_tabulated(view, exposure)
    rows = [row for row in view.model.coefficients if row.term == exposure]
    test = view.predictors[exposure]
    if len(rows) != 1 or test.modifiers or test.kind == "contrast" or not (texts := coefficient_texts(view, rows[0])):
        other_cells = authors and (not authors.rows or authors.cells == "interval")
        return "" if other_cells else Pointer(KEY, "{label} reports the coefficients")
    error = f" (standard error {texts[1]})" if len(texts) > 1 else ""
    told = (
        f"{'count-part ' * two_parts.has_parts(view)}{_coefficient(view, rows[0], logarithm_of)} was {texts[0]}{error}"
    )
    if len(view.results.models) == 1:
        return pointing(f"The {told}.", KEY).text
    if not numbers_columns(view.study):
        return pointing(f"In the model {english.in_quotes(view.model.name)}, the {told}.", KEY).text
    names = [other.model.name for other in view.in_written_order()]
    column = f"In column {names.index(view.model.name) + 1}"
    if authors:  # theirs may not have the row
        return pointing(f"{column}, the {told}.", KEY).text
    return Pointer(KEY, f"{column} of {{label}}, the {told}")


def _coefficient(view: ModelView, row: Coefficient, logarithm_of: str) -> str:
    """With both sides logged to one base it is an elasticity. An indicator's is of its level, and not its variable."""
    names = view.names
    if view.model.two_periods and row.term == view.model.exposure:
        return "coefficient on the interaction of group and period"
    logged = (row.term, math.e) if logarithm_of else names.logged.get(row.term)
    outcome = view.logarithm
    if logged and outcome and math.isclose(logged[1], outcome.base) and row.per == 1 and "1 + " not in outcome.of:
        return f"elasticity of {view.wording.unlogged} with respect to {logarithm_of or names.words(row.term)}"
    effects = view.predictors.comparisons(row.term)
    is_level = len(effects) == 1 and row.level is not None and row.level == effects[0].level
    if len(effects) == 1 and effects[0].kind == "level":
        value = effects[0].value
        is_renamed = names.words(row.term) in ASKED_BY.values()  # "sex" would not say which is coded 1
        is_coded = row.level is None and level_text(value) == "1"
        if is_renamed:
            return f"coefficient on the indicator for {names.members(row.term, value)}"
        if is_level or is_coded:
            answer = names.answer(row.term, value)
            whose = names.words(row.term) if answer else names.members(row.term, value)
            return f"coefficient on the indicator for {whose}"
    scaled = f", {names.increment(row.term, row.per)}," * (row.per != 1)
    return f"coefficient on {in_equation(names, row.term)}{scaled}"


def _facts(columns: Sequence[AnalysisColumn]) -> Iterator[Line]:
    def line(label: str, text: Callable[[AnalysisColumn], str]) -> Line:
        return Line.of_texts(label, list(map(text, columns)))

    def without_fit(text: Callable[[AnalysisColumn], str]) -> Callable[[AnalysisColumn], str]:
        return lambda column: "" if any(name in column.outcome.metrics for name in FIT) else text(column)

    kinds = ((column.view.model.name.lower(), _kind_of_model(column.view).lower()) for column in columns)
    is_headed = all(name == kind or (name, kind) == ("reduced form", "ols") for name, kind in kinds)
    if len({method_notes.model_name(column.view) for column in columns}) > 1 and not is_headed:
        yield line("Model", lambda column: _kind_of_model(column.view))
    # The R² of a model in two parts is not of the kind that the models beside it have.
    shown = ["theta"] if part_lines.any_parts(columns) else FIT
    lines = [
        fact_lines.size_line(columns, "Observations"),
        line("Matched sets", lambda column: count_text(column.outcome.sets)),
        line("Events", without_fit(lambda column: count_text(table_notes.events(column.view, column.outcome)))),
        *(line(title, partial(metric_text, name=name)) for name, title in FIT.items() if name in shown),
        line("Log-likelihood", _log_likelihood),
        *part_lines.fit_lines(columns, ("aic", "observed_zeros", "expected_zeros") * part_lines.any_parts(columns)),
        line("Concordance", without_fit(partial(metric_text, name="concordance"))),
        line("Standard errors", lambda column: _errors(column.view)),
        line("Clustered by", lambda column: _clustered_by(column.view)),
        line("Clusters", lambda column: " and ".join(map(count_text, _clusters(column.view)))),
    ]
    yield from (fact for fact in lines if fact.filled)


def _kind_of_model(view: ModelView) -> str:
    """A cell is too narrow for the whole name of a model in two parts."""
    full = method_notes.model_name(view)
    name = full.removesuffix(" regression")
    if full == "linear regression" and not view.shrunk:
        return "WLS" if view.study.unequal_weights or view.score.weighted else "OLS"
    if name == "two-stage least squares":
        return "2SLS"
    return capital(name.removesuffix(" negative binomial") if two_parts.has_parts(view) else name)


def _log_likelihood(column: AnalysisColumn) -> str:
    """Not of least squares, or where it is no true likelihood."""
    view = column.view
    is_plain = method_notes.log_likelihood(view) == "Log-likelihood" and not (view.shrunk or view.model.imputation)
    return metric_text(column, "log_likelihood") if is_plain and not view.of_means else ""


def _clusters(view: ModelView) -> list[int]:
    return [] if view.shrunk or view.model.survey or not view.model.robust else view.model.cluster_counts


def _clustered_by(view: ModelView) -> str:
    return " and ".join(map(view.names.bare, view.study.cluster_columns)) if _clusters(view) else ""


def _errors(view: ModelView) -> str:
    if view.shrunk:
        return ""
    kind = method_notes.kind_of_errors(view)
    return "Conventional" if kind == "model-based" else capital(kind)


def of_coefficients(columns: Sequence[AnalysisColumn], chosen: Chosen = every_term) -> Iterator[str]:
    """The notes on the coefficients of the `chosen` terms."""
    views, tags = analyses_in(columns)
    of_each = partial(table_notes.of_each, views, tags)
    yield from of_each(_sample)
    yield from of_the_scale(columns, chosen)
    yield from of_each(_method)
    yield from of_each(instrument_notes.stars)
    if any(view.several and not view.shrunk for view in views):
        yield "The stars are not adjusted for the number of outcomes."
    yield from _gaps(columns, chosen)


def of_the_scale(columns: Sequence[AnalysisColumn], chosen: Chosen = every_term) -> Iterator[str]:
    """Those that say what a coefficient means."""
    of_each = partial(table_notes.of_each, *analyses_in(columns))
    yield from of_each(_scale)
    yield from of_each(adoption_notes.caution)
    yield from of_each(mediation_sentences.caution)
    yield from of_each(gee_notes.footnote)
    yield from of_each(random_notes.conditional)
    yield from _omitted(columns, chosen)
    yield from of_each(_conditions)
    yield from of_each(partial(method_notes.weighting, percentages=False))


def fit_notes(views: Sequence[ModelView]) -> Iterator[str]:
    if any(view.model.absorbed and view.outcome.metrics for view in views):
        yield "R² includes the variation explained by the fixed effects; the within R² is net of them."


def _omitted(columns: Sequence[AnalysisColumn], chosen: Chosen) -> Iterator[str]:
    """For all the models at once, unless they omit different levels of a factor."""
    by_model: dict[str, dict[str, list[str]]] = {}
    for column in (column for column in columns if not column.varied_terms):
        shown = {name for factors in column.terms.terms if chosen(column, ":".join(factors)) for name in factors}
        omitted = omitted_levels(column.view.names, column.view.model)
        by_model[column.view.model.name] = {
            name: levels for name, levels in omitted.items() if levels and name in shown
        }

    def note(omitted: dict[str, list[str]]) -> str:
        levels = [level for of_factor in omitted.values() for level in of_factor]
        if len(levels) == 1 and levels[0][:1].isdigit():  # "21 for drinking age" would read as a count
            level, _, variable = levels[0].partition(" for ")
            return f"For {variable}, the omitted category is {level}."
        which = "category is" if len(levels) == 1 else "categories are"
        return f"The omitted {which} {listed(levels, 20)}." if levels else ""

    merged = {name: levels for omitted in by_model.values() for name, levels in omitted.items()}
    if all(merged[name] == levels for omitted in by_model.values() for name, levels in omitted.items()):
        return iter(filter(None, [note(merged)]))
    return table_notes.of_each(*analyses_in(columns), lambda view: note(by_model.get(view.model.name, {})))


def needs_its_sample_told(view: ModelView) -> bool:
    return bool(view.has_classes or view.outcome.entry_name or view.outcome.trials or view.outcome.time)


def _sample(view: ModelView) -> str:
    """What the caption and the row of observations leave unsaid."""
    if view.several:
        return "Each outcome uses the observations for which it was recorded."
    if needs_its_sample_told(view):
        return method_notes.sample(view)
    return f"The observations are {view.unit}." if view.study.unit else ""


def _scale(view: ModelView) -> str:
    if two_parts.shows_parts(view):
        zeros = two_parts.zero_measure(view).plural
        return f"Coefficients are logarithms of count-part ratios and of {zeros}. {two_parts.senses(view)}"
    if view.measure.ratio:
        return f"Coefficients are logarithms of {view.measure.plural}."
    return f"Coefficients are on {view.measure.scale}." if view.measure.lead == "absolute" else ""


def _conditions(view: ModelView) -> str:
    parts = [view.traits.conditioning] if view.traits.conditioning else []
    if view.model.offsets:
        parts.append(f"with the offset {' + '.join(view.model.offsets)}")
    return f"Estimation is {', '.join(parts)}." if parts else ""


def _method(view: ModelView) -> str:
    """A note on the tests, where the stars do not simply follow from a coefficient over its standard error."""
    model = view.model
    if view.shrunk:
        alpha = digits.plain(known(model.alpha), 3)
        return (
            f"Coefficients are shrunk by the {model.penalty} penalty (alpha = {alpha}), so they have no valid "
            "standard errors or tests."
        )
    if model.imputation:
        fit = ", and measures of fit are their means" if view.outcome.metrics else ""
        return f"Estimates from {model.imputation.sets:,} imputed sets are pooled by Rubin's rules{fit}."
    if model.survey:
        return f"Tests use {method_notes.standard_errors(view)}."
    if model.interval == "profile":
        return f"Stars are from {'penalised ' if model.penalty == 'firth' else ''}likelihood-ratio tests."
    return ""


def _gaps(columns: Sequence[AnalysisColumn], chosen: Chosen) -> Iterator[str]:
    coefficients = [row for column in columns for row in column.view.model.coefficients if chosen(column, row.term)]
    statuses = {row.status for row in coefficients}
    if "collinear" in statuses:
        effects = " or the fixed effects" if any(column.view.model.absorbed for column in columns) else ""
        yield f"Omitted: collinear with other regressors{effects}."
    if statuses & {"separated", "no data"}:
        yield "Not estimable: no finite estimate exists."
    if any(row.status == "estimated" and row.std_error is None for row in coefficients):
        yield "A standard error is left out where the data cannot give one, as for a term that one cluster determines."
