"""A simple mediation of measurements, told by its paths a, b, c and c′."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from statreport.errors import listed
from statreport.report.mediation_view import MediationView, mediation_in, mediations, side
from statreport.report.model_view import ModelView
from statreport.report.outcome_view import OutcomeView, outcomes_of
from statreport.report.prose import capital, sentence
from statreport.report.sentences import mediation_sentences, statistic_text
from statreport.report.stored_values import known
from statreport.report.style import ToldPaths
from statreport.report.styles.psychology import model_fit, stated_effects
from statreport.report.styles.psychology.coefficient_table import Quantity
from statreport.report.tables import mediation_tables
from statreport.report.tables.table_parts import columns_of, trimmed
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Effect, Estimate, SignificanceStatistic
from statreport.results.mediation_records import MediatedEffect
from statreport.text.document import Row, Table, Text, joined


class Path(NamedTuple):
    symbol: str
    label: str
    effect: Effect
    test: SignificanceStatistic
    cohens_d: float | None = None

    def statistics(self, view: ModelView) -> Text:
        """Without a test of its own, it has its interval."""
        estimate, error, limits = Quantity(self.effect, self.test).texts(view)
        parts: list[Text] = [view.numbers.equation(self.symbol, estimate)]
        if statistic := statistic_text.of_one(self.test, self.effect.estimate or 0):
            parts += [(statistic_text.robustness(view), view.numbers.equation("SE", error)), statistic.written(view)]
        else:
            parts.append((f"{view.ci} ", view.numbers.between(limits)))
        size = "" if self.cohens_d is None else view.numbers.equation("d", view.numbers.index(self.cohens_d, 2))
        return joined([*parts, statistic_text.p_clause(view, self.effect), size], ", ")


def told(mediation: MediationView) -> ToldPaths | None:
    paths = _paths(mediation)
    return ToldPaths(joined(_sentences(mediation, *paths)), _table(mediation, paths)) if paths else None


def question(view: ModelView) -> str:
    """What was tested, where every mediation is told by its paths. The next sentence has the covariates."""
    main = mediation_in(view)
    if not main or not all(map(_paths, mediations(view))):
        return ""
    mediators = listed((one.mediator for one in (main, *mediation_sentences.alternatives(main))), last="or")
    link = "effect of {} on {}" if main.randomised else "association between {} and {}"
    return f"whether {mediators} mediated the {link.format(main.exposure, main.outcome)}"


def total_of_two_groups(view: ModelView) -> Path | None:
    """The total effect, where it is no more than a t test of independent groups."""
    paths = _paths(MediationView(view, view.model.mediation)) if view.model.mediation else []
    return next((path for path in paths if path.symbol == "c" and path.cohens_d is not None), None)


def as_outcome(mediation: MediationView) -> OutcomeView | None:
    """The further outcome whose only comparison is path a."""
    record = mediation.record
    for outcome in outcomes_of(mediation.view):
        is_alike = outcome.summary.outcome == record.mediator and [row.term for row in outcome.rows] == [record.term]
        if is_alike and _is_same(outcome.lines[0].effect, record.paths[0]):
            return outcome
    return None


def _is_same(one: Estimate, other: Estimate) -> bool:
    pairs = (one.estimate, other.estimate), (one.std_error, other.std_error)
    return all(math.isclose(first or 0, second or 0, rel_tol=1e-6) for first, second in pairs)


def _paths(mediation: MediationView) -> list[Path]:
    view, record = mediation.view, mediation.record
    is_linear = view.of_means and not (view.logarithm or view.outcome.event or record.event or view.quoting.bootstrap)
    is_simple = len(record.comparisons) == len(record.paths) == len(record.path_statistics) == 1
    seconds = [path.row for path in mediation.second_path()]
    if not (is_linear and is_simple) or record.moderators or record.kind == "contrast":
        return []
    if len(seconds) != 1 or seconds[0].stratum or seconds[0].kind != "step" or seconds[0].value != 1:
        return []
    [first], [row] = record.paths, record.comparisons

    def as_effect(part: MediatedEffect) -> Effect:
        numbers = part.model_dump(include={"estimate", "std_error", "lower", "upper", "p_value"})
        return first.model_copy(update={"outcome": row.outcome, **numbers})

    own = (one for one in view.predictors.comparisons(row.term) if row.direct.interval == "model")
    direct = next((one for one in own if math.isclose(one.estimate or 0, row.direct.estimate or 0, rel_tol=1e-7)), None)
    untested = SignificanceStatistic()
    exposure, mediator, outcome = view.names.bare(row.term), mediation.mediator, mediation.outcome
    groups = model_fit.independent_groups(view, row.term) if len(view.predictors) == 2 else []
    of_total = model_fit.cohens_d(groups, known(row.total.estimate)) if groups else None
    further = as_outcome(mediation)
    groups = model_fit.two_groups(further.view) if further else []
    of_first = model_fit.cohens_d(groups, known(first.estimate)) if groups else None
    return [
        Path("a", f"{exposure} to {mediator}", first, record.path_statistics[0], of_first),
        Path("b", f"{capital(mediator)} to {outcome}", seconds[0], Quantity.of(view, seconds[0]).test),
        Path("c", "Total effect", as_effect(row.total), record.total_statistics[0], of_total),
        Path("c′", "Direct effect", as_effect(row.direct), Quantity.of(view, direct).test if direct else untested),
        Path("ab", "Indirect effect", as_effect(row.indirect), untested),
    ]


def _sentences(mediation: MediationView, a: Path, b: Path, c: Path, direct: Path, indirect: Path) -> Iterator[Text]:
    view, mediator = mediation.view, mediation.mediator
    names, way = view.names, stated_effects.sign(view, a.effect)
    was = names.was(mediation.record.mediator)
    evidence, further = a.statistics(view), as_outcome(mediation)
    is_overturned = bool(way and further and not further.shows(further.rows[0]))
    if further and is_overturned:
        adjusted = view.numbers.p_clause(known(further.rows[0].p_holm))
        evidence = (evidence, ", although not significantly so after Holm's adjustment, ", adjusted)
    if a.effect.kind == "step":
        claim = f"{mediator} {was} {stated_effects.associated(way)} with {mediation.exposure}"
        step = "" if a.effect.value == 1 else f"for {names.step_words(a.effect.term, a.effect.value)}"
        yield sentence(step, (f"{claim}, ", evidence))
    else:
        degree = f"{'not ' * (not way)}significantly {'higher' if (a.effect.estimate or 0) > 0 else 'lower'}"
        degree = degree.removeprefix("significantly ") if is_overturned else degree
        than = comparison_words.than(names, a.effect)
        yield sentence("", (f"{mediator} {was} {degree} {than}, ", evidence))
    slope = stated_effects.of_slope(view, b.effect, stated_effects.sign(view, b.effect) or 0)
    yield sentence(f"controlling for {mediation.exposure}", (f"{slope}, ", b.statistics(view)))
    earliest = next((one for one in mediations(view) if _is_same(one.record.total, c.effect)), mediation)
    of_direct = (f"direct effect was {_verdict(view, direct)}, ", direct.statistics(view), ".")
    if earliest.view.model.name != view.model.name and _paths(earliest):  # whose paragraph has the total
        yield ("The ", of_direct)
    elif _verdict(view, c) == _verdict(view, direct) == "not significant":
        total = f"Neither the total effect of {mediation.exposure} on {mediation.outcome}, "
        yield (total, c.statistics(view), ", nor the direct effect, ", direct.statistics(view), ", was significant.")
    else:
        total = f"The total effect of {mediation.exposure} on {mediation.outcome} was {_verdict(view, c)}, "
        yield (total, c.statistics(view), ", and the ", of_direct)
    yield (f"The indirect effect through {mediator} was {_verdict(view, indirect)}, ", indirect.statistics(view), ".")


def _verdict(view: ModelView, path: Path) -> str:
    """By its test, or without one by its interval."""
    way = side(path.effect) if path.effect.p_value is None else stated_effects.sign(view, path.effect)
    return "not significant" if not way else "positive" if way > 0 else "negative"


def _table(mediation: MediationView, paths: list[Path]) -> Table:
    view, numbers = mediation.view, mediation.view.numbers

    def line(path: Path) -> Row:
        estimate, error, limits = Quantity(path.effect, path.test).texts(view)
        statistic = statistic_text.of_one(path.test, path.effect.estimate or 0)
        test = [statistic.value, statistic.degrees or "∞"] if statistic else ["", ""]
        label = (f"{path.label} (", numbers.symbol(path.symbol), ")")
        p_value = "" if path.effect.p_value is None else numbers.p_value(path.effect.p_value)
        return Row([label, estimate, error, numbers.between(limits), *test, p_value])

    usual = mediation_tables.paths(mediation)
    notes = [
        mediation_tables.sample(mediation),
        "Estimates are unstandardized.",
        f"{view.names.bare(mediation.record.term)}: {view.names.comparison(mediation.record)}.",
        f"Path b controls for {mediation.exposure}, and the direct effect for {mediation.mediator}.",
        mediation_sentences.intervals(mediation),
    ]
    columns = columns_of("Path", "Estimate", "SE", view.ci, "t", "df", "p")
    return trimmed(Table(usual.key, usual.caption, columns, list(map(line, paths)), notes))
