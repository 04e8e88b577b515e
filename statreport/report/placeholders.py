"""Placeholders in the author's text. One is a name, or a call with constant arguments; nothing is evaluated."""

import ast
import inspect
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from statreport.errors import StatReportError, nearest, quoted, shortened
from statreport.report.digits import exp, magnitude
from statreport.report.everyday_terms import with_likely_ranges
from statreport.report.mediation_view import mediation_in
from statreport.report.model_view import ModelView, views_of
from statreport.report.number_format import NOT_ESTIMABLE
from statreport.report.observed_numbers import observed_share, observed_statistic
from statreport.report.sections import periods_section, restricted_means_section
from statreport.report.sensitivity_view import main_view, variations
from statreport.report.sentences import margin_text
from statreport.report.sentences.number_needed import nnt_amount
from statreport.report.sentences.performance_text import metric_texts
from statreport.report.sentences.risk_sentences import Timed
from statreport.report.sentences.validation_text import benefit_texts, share_texts
from statreport.report.stored_numbers import is_p_value, number_text, p_value_to, stored_number
from statreport.report.stored_values import known
from statreport.report.study_facts import StudyFacts
from statreport.report.subgroup_view import subgroups_of
from statreport.results.capabilities import Capability
from statreport.results.description import OutcomeSummary
from statreport.results.estimate_records import Coefficient, Compared, Effect, Estimate, WithinStratum
from statreport.results.margin_records import Margin
from statreport.results.mediation_records import PARTS
from statreport.results.over_time_records import RestrictedMean
from statreport.results.sensitivity_records import SensitivityEstimate
from statreport.results.subgroup_records import SubgroupEstimate
from statreport.study.spellings import level_text
from statreport.text.document import Figure, Table, Text

Display = Table | Figure
Chosen = TypeVar("Chosen")
Estimated = TypeVar("Estimated", bound=Compared)


def _choose(name: Any, choices: Mapping[str, Chosen], what: str) -> Chosen:
    text = str(level_text(name))
    loose = {key.casefold(): key for key in choices}
    if text not in choices and text.casefold() not in loose:
        raise StatReportError(f'There is no {what} "{shortened(text)}". {nearest(text, choices)}')
    return choices[text if text in choices else loose[text.casefold()]]


def _named(name: Any, names: Iterable[str], what: str) -> str:
    return _choose(name, {key: key for key in names}, what)


def _stratum(row: Compared) -> str:
    values = row.stratum.values() if isinstance(row, WithinStratum | SensitivityEstimate | Margin) else ()
    return ", ".join(str(level_text(value)) for value in values)


READERS: dict[str, Callable[[Any], Any]] = {
    "term": lambda row: row.term,
    "outcome": lambda row: row.outcome,
    "level": lambda row: level_text(row.value),
    "where": _stratum,
    "time": lambda row: level_text(row.time),
    "start": lambda row: level_text(row.start),
    "subgroup": lambda row: row.level,
    "threshold": lambda row: row.threshold,
}
"""For each argument that chooses among rows, what it would be for a given row."""


def _narrowed(
    rows: Sequence[Chosen], name: str, readers: Mapping[str, Callable[[Any], Any]] = READERS, **arguments: Any
) -> Sequence[Chosen]:
    """The rows that the arguments name, taken in turn. One may be None if the rows that are left all agree on it."""
    for argument, given in arguments.items():
        groups: dict[str, list[Chosen]] = {}
        for row in rows:
            groups.setdefault(str(readers[argument](row)), []).append(row)
        if given is not None:
            rows = _choose(given, groups, "stratum" if argument == "where" else argument)
        elif len(groups) > 1:
            raise StatReportError(f"{name} has several estimates. Add {argument}=, one of {quoted(groups, 20, 'or')}.")
    return rows


def _estimate(
    view: ModelView, table: Sequence[Estimated], term: Any, *, level: Any, outcome: Any, where: Any = None
) -> Estimated:
    name = _choose(term, view.predictors, "predictor").term
    rows: Sequence[Estimated] = [row for row in table if row.term == name]
    if not rows:
        raise StatReportError(
            f"There are no absolute risks for {name}. They need it to be the exposure in a model of events, counts or "
            "classes, in a design other than case-control; a survival model also needs the option times."
        )
    readers = READERS | {"level": lambda row: "observed" if row.value is None else level_text(row.value)}
    return _narrowed(rows, name, readers, outcome=outcome, level=level, where=where)[0]


def _at_time(rows: Sequence[Timed], time: Any) -> Sequence[Timed]:
    if not any(row.time is not None for row in rows):
        if time is not None:
            raise StatReportError("This model has no risks by a time. Leave out time=.")
        return rows
    return _narrowed(rows, "The risk", time=time)


def _comparisons(view: ModelView) -> list[Effect]:
    return [effect for effect in view.model.effects if effect.status != "reference"]


def _bent_terms(view: ModelView, term: Any) -> list[Effect]:
    """A step of 1 in a lone power or root, such as sqrt(x), whose stored effects are a curve of its column."""
    rows = [row for row in view.model.coefficients if row.term.casefold() == str(term).casefold() and row.level is None]
    if not rows or rows[0].term in view.predictors:
        return []
    # Beside x or another power of it, the term is not its column's whole effect, and cannot change alone.
    tests = [test for test in view.model.terms if test.term == rows[0].term and not test.predictors]
    wholes = {(test.outcome, test.df, test.p_value) for test in view.model.predictors}
    if not tests or any(test.p_value is None or (test.outcome, test.df, test.p_value) not in wholes for test in tests):
        return []
    shared = Effect.model_fields.keys() & Coefficient.model_fields.keys()
    return [Effect(kind="step", value=1.0, against=None, stratum={}, **row.model_dump(include=shared)) for row in rows]


def _checked_digits(digits: Any) -> int | None:
    if digits is not None and (type(digits) is not int or not 0 <= digits <= 10):
        raise StatReportError("digits is a number of decimal places, from 0 to 10.")
    return digits


def _quoted(view: ModelView, effect: Estimate, digits: Any, interval: Any, scale: Any) -> Text:
    """For a reader of one page, a difference has two figures."""
    digits, percent = _checked_digits(digits), view.quoting.in_percent
    if scale is not None:
        percent = _named(scale, ("percent", "log"), "scale") == "percent"
        if not view.logarithm or view.several:
            raise StatReportError("scale is for a model of one logged outcome. Leave it out.")
    if digits is None and view.style.page and effect.estimate and not view.measure.ratio:
        [size] = view.quoting.percentages(effect.estimate) if percent else [effect.estimate]
        digits = None if view.quoting.too_extreme(effect.estimate) else max(1 - magnitude(size), 0)
    if digits is not None:
        styled = views_of(view.results, view.style.to_decimals(digits))
        view = next(other for other in styled if other.model.name == view.model.name)
    values = [] if effect.estimate is None else [effect.estimate, *view.quoting.interval(effect)]
    if interval or not values or view.quoting.too_extreme(values[0]):
        return view.quoting.in_sentence(effect) if percent else view.quoting.cell(effect, labelled=True)
    return view.quoting.bare(effect) if percent else view.quoting.texts(*values)[0]


def _as_tabled(view: ModelView, effect: Estimate) -> Text:
    return view.quoting.in_sentence(effect) if view.quoting.in_percent else view.quoting.cell(effect, labelled=True)


@dataclass(frozen=True)
class Placeholders:
    """Each public method is a placeholder."""

    _facts: StudyFacts
    _displays: Mapping[str, Display]

    @property
    def _view(self) -> ModelView:
        if not isinstance(self._facts, ModelView):
            raise StatReportError("It needs a model, and the study has no formula. Use n, mean, share or number.")
        return self._facts

    _unmade: Container[str] = ()
    """The author's exhibits that the results cannot make, of which a warning tells."""

    def _model(self, model: Any) -> ModelView:
        if model is None:
            return self._view
        return _choose(model, {view.model.name: view for view in self._view.each_model()}, "model")

    def _outcome(self, outcome: Any) -> OutcomeSummary:
        outcomes = {row.outcome: row for row in self._view.model.outcomes}
        if outcome is None and len(outcomes) > 1:
            raise StatReportError(f"There are several outcomes. Add outcome=, one of {quoted(outcomes, 20, 'or')}.")
        return self._view.outcome if outcome is None else _choose(outcome, outcomes, "outcome")

    def effect(
        self,
        term: Any,
        level: Any = None,
        *,
        outcome: Any = None,
        where: Any = None,
        model: Any = None,
        digits: Any = None,
        interval: Any = True,
        scale: Any = None,
    ) -> Text:
        view = self._model(model)
        if bent := _bent_terms(view, term):
            return _quoted(view, _narrowed(bent, bent[0].term, outcome=outcome)[0], digits, interval, scale)
        row = _estimate(view, _comparisons(view), term, level=level, outcome=outcome, where=where)
        return _quoted(view, row, digits, interval, scale)

    def crude(
        self,
        term: Any,
        level: Any = None,
        *,
        outcome: Any = None,
        where: Any = None,
        digits: Any = None,
        interval: Any = True,
        scale: Any = None,
    ) -> Text:
        view = self._view
        crude = _estimate(view, _comparisons(view), term, level=level, outcome=outcome, where=where).crude
        if crude is None:
            raise StatReportError("This model has no crude estimates. Use effect.")
        return _quoted(view, crude, digits, interval, scale)

    def mean(self, column: Any, *, where: Any = None, digits: Any = None) -> str:
        style = self._facts.style.to_decimals(_checked_digits(digits))
        return observed_statistic(self._facts.results, style, "mean", column, where)

    def median(self, column: Any, *, where: Any = None, digits: Any = None) -> str:
        style = self._facts.style.to_decimals(_checked_digits(digits))
        return observed_statistic(self._facts.results, style, "median", column, where)

    def share(self, column: Any, level: Any = None, *, where: Any = None, digits: Any = None) -> str:
        style = self._facts.style.to_decimals(_checked_digits(digits))
        return observed_share(self._facts.results, style, column, level, where)

    def p(self, term: Any, *, outcome: Any = None, model: Any = None) -> Text:
        view = self._model(model)
        bent = {row.term for row in _bent_terms(view, term)}
        tested = (row for row in view.model.terms if row.predictors or row.term in bent)
        crossed = {row.term: row for row in tested if outcome in (None, row.outcome)}
        _named(term, [*view.predictors, *crossed], "predictor or interaction")
        if term in crossed and (outcome or not view.several):
            p_value = crossed[term].p_value
        else:
            name = _choose(term, view.predictors, "predictor").term
            tests = [test for test in view.model.predictors if test.term == name]
            p_value = _narrowed(tests, name, outcome=outcome)[0].p_value
        if p_value is None:
            raise StatReportError(f"{term} has no valid p-value in this model. Use effect.")
        return self._view.numbers.p_clause(p_value)

    def risk(self, term: Any, level: Any = None, *, outcome: Any = None, time: Any = None) -> Text:
        row = _estimate(self._view, _at_time(self._view.model.risks, time), term, level=level, outcome=outcome)
        return self._view.numbers.in_sentence(
            self._view.absolute.value_texts(row), self._view.ci, self._view.absolute.unit
        )

    def risk_difference(self, term: Any, level: Any = None, *, outcome: Any = None, time: Any = None) -> Text:
        row = _estimate(self._view, _at_time(self._view.model.marginal, time), term, level=level, outcome=outcome)
        scale = self._view.absolute
        return self._view.numbers.in_sentence(scale.difference_texts(row), self._view.ci, scale.difference_unit)

    def risk_ratio(self, term: Any, level: Any = None, *, outcome: Any = None, time: Any = None) -> Text:
        row = _estimate(self._view, _at_time(self._view.model.marginal, time), term, level=level, outcome=outcome)
        return self._view.numbers.in_sentence(self._view.absolute.ratio_texts(row), self._view.ci)

    def mediation(self, effect: Any = "indirect", level: Any = None, *, where: Any = None) -> Text:
        if not (found := mediation_in(self._view)):
            raise StatReportError("This model has no direct and indirect effects. They need the option mediator.")
        part = _choose(effect, {name: name for name in PARTS}, "effect")
        rows = found.record.comparisons if where is None else found.record.conditional
        if not rows:
            raise StatReportError("Nothing moderates these effects. Leave out where=.")
        return found.quoted(getattr(_narrowed(rows, "The effect", level=level, where=where)[0], part))

    def rmst(self, level: Any = None, *, time: Any = None, adjusted: Any = False) -> Text:
        model = self._view.model
        return self._restricted(model.adjusted_rmst if adjusted else model.rmst, level, time)

    def rmst_difference(self, level: Any = None, *, time: Any = None, adjusted: Any = None) -> Text:
        model = self._view.model
        if adjusted is None and model.adjusted_rmst:
            raise StatReportError("There are two differences in restricted means. Add adjusted=True or adjusted=False.")
        return self._restricted(model.adjusted_rmst_differences if adjusted else model.rmst_differences, level, time)

    def _restricted(self, rows: Sequence[RestrictedMean], level: Any, time: Any) -> Text:
        if not rows:
            raise StatReportError(
                "There is no such restricted mean. It needs a time to an event and the option times; a difference also "
                "needs an exposure with groups, and an adjusted one further predictors."
            )
        return restricted_means_section.quoted(self._view, _narrowed(rows, "The mean", time=time, level=level)[0])

    def period(self, start: Any = None, level: Any = None, *, where: Any = None) -> Text:
        if not (rows := self._view.model.period_effects):
            raise StatReportError("There are no hazard ratios by period. They need the options exposure and periods.")
        return periods_section.quoted(
            self._view, _narrowed(rows, "The ratio", start=start, level=level, where=where)[0]
        )

    def sensitivity(self, name: Any, level: Any = None, *, outcome: Any = None, where: Any = None) -> Text:
        analysis = _choose(name, {other.record.name: other for other in variations(self._view)}, "sensitivity analysis")
        row = _narrowed(analysis.rows, analysis.name, outcome=outcome, level=level, where=where)[0]
        return _as_tabled(analysis.view, row)

    def nnt(self, level: Any = None, *, time: Any = None) -> Text:
        view = self._view
        if all(row.nnt is None for row in view.model.marginal):
            raise StatReportError('There is no number needed to treat. It needs design = "trial", and risks by arm.')
        row = _estimate(view, _at_time(view.model.marginal, time), view.model.exposure, level=level, outcome=None)
        return nnt_amount(view, row)

    def margin(self, term: Any, level: Any = None, *, outcome: Any = None, where: Any = None, time: Any = None) -> Text:
        model = self._view.model
        rows: Sequence[Margin] = model.margins if where is None else model.margins_by_stratum
        name = _named(term, (row.term for row in rows), "marginal effect of")
        row = _narrowed(rows, name, term=name, time=time, outcome=outcome, level=level, where=where)[0]
        return margin_text.quoted(self._view, row)

    def difference_in_differences(self, term: Any = None) -> Text:
        rows = self._view.model.differences_in_differences
        if not rows:
            raise StatReportError(
                "There is no difference in differences. It needs a linear model with a*b, both binary."
            )
        return margin_text.difference_in_differences(self._view, _narrowed(rows, "The model", term=term)[0])

    def trend(self, term: Any, *, outcome: Any = None) -> Text:
        tests = [test for test in self._view.model.terms if test.trend_p is not None]
        name = _named(term, (test.term for test in tests), "test for trend in")
        return self._view.numbers.p_clause(known(_narrowed(tests, name, term=name, outcome=outcome)[0].trend_p))

    def _subgroups(self, term: Any, outcome: Any) -> Sequence[SubgroupEstimate]:
        analysis = _choose(term, {other.term: other for other in subgroups_of(self._view)}, "subgroup variable")
        return _narrowed(analysis.rows, analysis.term, outcome=outcome)

    def subgroup(self, term: Any, subgroup: Any, *, level: Any = None, outcome: Any = None) -> Text:
        row = _narrowed(self._subgroups(term, outcome), str(term), subgroup=subgroup, level=level)[0]
        return _as_tabled(main_view(self._view), row)

    def interaction(self, term: Any, *, outcome: Any = None) -> Text:
        if outcome is None and Capability.CLASS_EQUATIONS in self._view.measure.offers:
            outcome = self._view.equations[0]  # the test is across the classes
        p_value = self._subgroups(term, outcome)[0].interaction_p
        if p_value is None:
            raise StatReportError(f"The data allowed no test of interaction with {term}. Use subgroup.")
        return self._view.numbers.p_clause(p_value)

    def validation(self, name: Any, *, outcome: Any = None) -> Text:
        validation = self._view.model.validation
        if validation is None:
            raise StatReportError("Nothing was validated. Set the option validation, or use metric.")
        [scored] = _narrowed(validation.outcomes, "The validation", outcome=outcome)
        name = _named(name, (key for key, metric in scored.metrics.items() if metric.estimate is not None), "metric")
        return self._view.numbers.in_sentence(metric_texts(self._view, name, scored.metrics[name]), self._view.ci)

    def threshold(self, threshold: Any, name: Any, *, outcome: Any = None) -> Text:
        validation = self._view.model.validation
        if validation is None or not validation.thresholds:
            raise StatReportError("No threshold was assessed. Set the option thresholds.")
        rows = _narrowed(validation.thresholds, "The model", threshold=threshold)
        row = _narrowed(rows, "The threshold", outcome=outcome)[0]
        name = _named(name, ("sensitivity", "specificity", "ppv", "npv", "net_benefit"), "measure")
        if name == "net_benefit":
            texts = benefit_texts(self._view, row.net_benefit, row.net_benefit_lower, row.net_benefit_upper)
            return self._view.numbers.in_sentence(texts, self._view.ci)
        texts = share_texts(self._view, row, name)
        return self._view.numbers.in_sentence(texts, self._view.ci, "%") if texts else NOT_ESTIMABLE

    def metric(self, name: Any, *, corrected: Any = False, outcome: Any = None) -> Text:
        metrics = self._outcome(outcome).metrics
        name = _named(name, metrics, "metric")
        if not (texts := metric_texts(self._view, name, metrics[name], bool(corrected))):
            value = "corrected value" if corrected else "value"
            raise StatReportError(f"This model has no {value} of {name}. Choose another.")
        return self._view.numbers.in_sentence(texts, self._view.ci)

    def n(self, *, outcome: Any = None) -> str:
        if (population := self._facts.results.population) and outcome is None:
            return f"{population.n:,}"
        return f"{self._view.model.n if outcome is None else self._outcome(outcome).n:,}"

    def events(self, *, outcome: Any = None) -> str:
        events = self._view.observed.events(self._outcome(outcome))
        if events is None:
            raise StatReportError("Only a binary outcome, a count or a time to an event has events. Use n.")
        return f"{events:,}"

    def number(self, path: Any, digits: Any = None, *, scale: Any = None) -> str:
        digits = _checked_digits(digits)
        key, value = stored_number(self._facts.results, str(path))
        numbers = self._facts.style.to_decimals(digits).numbers
        if scale is not None:
            ratio = _named(scale, ("exp", "percent"), "scale") == "exp"
            return numbers.ratios(exp(value))[0] if ratio else numbers.percentages(value)[0]
        if digits is not None and is_p_value(key):
            return p_value_to(value, digits)
        return number_text(numbers, key, value if digits is None else float(value))

    def table(self, name: Any) -> Display | str:
        if name in self._unmade:
            return ""
        return _choose(name, {key: block for key, block in self._displays.items() if isinstance(block, Table)}, "table")

    def figure(self, name: Any) -> Display | str:
        if name in self._unmade:
            return ""
        figures = {key: block for key, block in self._displays.items() if isinstance(block, Figure)}
        return _choose(name, figures, "figure")


NAMES = [name for name in vars(Placeholders) if not name.startswith("_")]


def resolve(source: str, placeholders: Placeholders) -> Text | Display:
    name, arguments = parsed(source)
    found: Text | Display = getattr(placeholders, name)(**arguments)
    facts = placeholders._facts
    if facts.style.page and not isinstance(found, Table | Figure):
        return with_likely_ranges(found)
    return found


def parsed(source: str) -> tuple[str, dict[str, Any]]:
    """A placeholder's name, and its arguments by theirs."""
    try:
        node = ast.parse(source.strip()[:1000].translate(str.maketrans("“”‘’", "\"\"''")), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        node = ast.Constant(None)
    call = node if isinstance(node, ast.Call) else ast.Call(node, [], [])
    form = f'A placeholder is a name with plain values, such as effect("smoke"). The names are {quoted(NAMES, 30)}.'
    if not isinstance(call.func, ast.Name):
        raise StatReportError(form)
    if call.func.id not in NAMES:
        raise StatReportError(f'There is no placeholder "{shortened(call.func.id)}". {nearest(call.func.id, NAMES)}')

    def constant(node: ast.expr) -> Any:
        if isinstance(node, ast.Name) and node.id in ("true", "false"):
            return node.id == "true"
        unsigned = node.operand if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub) else node
        if isinstance(unsigned, ast.Constant):
            return ast.literal_eval(node)
        raise StatReportError(form)

    signature = inspect.signature(getattr(Placeholders, call.func.id))
    signature = signature.replace(parameters=list(signature.parameters.values())[1:])
    try:
        values = list(map(constant, call.args))
        bound = signature.bind(*values, **{str(word.arg): constant(word.value) for word in call.keywords})
    except (TypeError, ValueError) as failure:
        raise StatReportError(f"{failure}. {call.func.id} takes {quoted(signature.parameters)}.") from None
    return call.func.id, dict(bound.arguments)
