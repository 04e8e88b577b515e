"""The table of outcomes: what was observed in each group, the effect in its own measure, and the tests."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from statreport.errors import listed
from statreport.report import outcome_view
from statreport.report.model_view import ModelView
from statreport.report.notes import adoption_notes, imputation_notes, method_notes, risk_notes, table_notes
from statreport.report.outcome_view import OutcomeLine, OutcomeView
from statreport.report.prose import capital
from statreport.report.sentences import arm_words, number_needed
from statreport.report.tables import group_order, main_table
from statreport.report.tables.table_parts import in_blocks, stub, trimmed
from statreport.results.description import OutcomeSummary
from statreport.results.estimate_records import Effect, Group, RiskContrast
from statreport.results.outcome_records import OutcomeEstimate
from statreport.text.document import Column, Row, Table, Text, WithInterval
from statreport.text.english import in_words, opening

KEY = "outcomes"
GROUP_SIZE = re.compile(r"(?:\d/|n\s=\s)(\d[\d,]*)")
CELLS = ("n", "all", "compared", "reference", "estimate", "p", "holm")
Entry = TypeVar("Entry")


def _row(label: str, depth: int = 0, continues: bool = False, **cells: Text) -> Row:
    return Row([label, *(cells.get(name, "") for name in CELLS)], depth, continues=continues)


def _swapped(line: Sequence[Entry]) -> list[Entry]:
    """With the reference before the compared group."""
    place = 1 + CELLS.index("compared")
    return [*line[:place], line[place + 1], line[place], *line[place + 2 :]]


def _counts_visits(view: ModelView) -> bool:
    """Where effects are of one visit, each group's own count is of people."""
    return view.model.schedule is not None and view.model.schedule.crossing != "written"


def measure_of(view: ModelView) -> str:
    short = "% difference" if view.logarithm else view.measure.short
    if view.differenced and view.of_means and not view.logarithm:
        short = "difference"  # the caption has the rest
    scale = "" if view.measure.ratio or view.of_means else view.measure.model.removesuffix("regression")
    return f"{'shrunken ' * view.shrunk}{scale}{short}"


def _kind_of_estimate(view: ModelView) -> str:
    exposure = view.model.exposure
    return main_table.kind(view) if exposure and view.predictors.is_adjusted(exposure) else ""


def estimate_cell(view: ModelView, effect: Effect, *, named: bool) -> Text:
    """Where the outcomes' measures differ, each is `named`."""
    cell = view.quoting.cell(effect, percent=True)
    if not named or effect.estimate is None:
        return cell
    if isinstance(cell, WithInterval):
        return replace(cell, estimate=f"{measure_of(view)} {cell.estimate}")
    return (f"{measure_of(view)} ", cell)


@dataclass(frozen=True)
class OutcomesTable:
    outcomes: list[OutcomeView]

    @cached_property
    def _view(self) -> ModelView:
        return self.outcomes[0].view

    @cached_property
    def _lines(self) -> list[OutcomeLine]:
        return [line for outcome in self.outcomes for line in outcome.lines]

    def _shared(self, words: Callable[[ModelView], str]) -> str:
        """What holds for every outcome stands in a column's title, and otherwise in each row."""
        distinct = {words(outcome.view) for outcome in self.outcomes}
        return distinct.pop() if len(distinct) == 1 else ""

    @cached_property
    def _digest(self) -> str:
        return self._shared(lambda view: view.observed.digest_title)

    @cached_property
    def _measure(self) -> str:
        return "" if any(line.risks for line in self._lines) else self._shared(measure_of)

    @cached_property
    def _groups_give_n(self) -> bool:
        """Whether the groups' cells state sizes that add up to each outcome's N, which then needs no column."""

        def stated(outcome: OutcomeView) -> bool:
            if len(outcome.lines) != 1 or (line := outcome.lines[0]).reference is None:
                return False
            cells = [outcome.view.observed.digest(group, line.row.outcome) for group in (line.effect, line.reference)]
            sizes = [size.replace(",", "") for cell in cells for size in GROUP_SIZE.findall(cell)]
            return len(sizes) == 2 and sum(map(int, sizes)) == outcome.n

        counted = all(line.effect.n and line.reference and line.reference.n for line in self._lines)
        return counted and all(map(stated, self.outcomes))

    def table(self) -> Table:
        rows = in_blocks(
            (title, [row for outcome in members for row in self._rows(outcome)])
            for title, members in outcome_view.by_role(self.outcomes)
        )
        observed = [
            Column(title, capital(self._digest), unshared="follows") for title in ("All", *self._group_titles())
        ]
        kind = self._shared(_kind_of_estimate) if self._measure.isupper() else ""
        estimate = self._view.with_ci(capital(f"{kind} {self._measure}".strip()) or "Estimate")
        columns = [stub("Outcome"), Column("N"), *observed, *map(Column, (estimate, "p", "Holm p"))]
        compared = {(line.row.term, line.row.against) for line in self._lines if line.reference}
        if len(compared) == 1 and group_order.reference_leads(self._view, *compared.pop()):
            columns = _swapped(columns)
            rows = [row if row.banner else replace(row, cells=_swapped(row.cells)) for row in rows]
        return trimmed(Table(KEY, outcome_view.topic(self.outcomes), columns, rows, list(self._notes())))

    def _group_titles(self) -> Iterator[str]:
        rows = [line.row for line in self._lines if line.reference]
        for side, otherwise in (("value", self._view.compared_group), ("against", "Reference")):
            levels = {(row.term, getattr(row, side)) for row in rows}
            yield self._view.names.group(*levels.pop()) if len(levels) == 1 else otherwise

    def _rows(self, outcome: OutcomeView) -> Iterator[Row]:
        view, lines = outcome.view, outcome.lines
        title = outcome.title if self._digest else f"{outcome.title}, {view.observed.digest_title}"
        head: dict[str, Text] = {} if self._groups_give_n else {"n": f"{outcome.n:,}"}
        if not view.by_class and not any(line.effect.n is not None for line in lines):
            head["all"] = view.observed.digest(outcome.summary, outcome.summary.outcome)
        usual = outcome_view.usual_comparison(self.outcomes)
        if outcome_view.is_usual(outcome, usual):
            yield _row(title, 0, False, **self._estimate(view, lines[0]) | _tests(view, lines[0].row) | head)
            yield from _absolute(view, lines[0].risks, 1)
            return
        terms = list(dict.fromkeys(row.term for row in outcome.rows))
        overall = len(terms) == 1 and lines[0].row.tested == "overall"
        yield _row(title, 0, False, **head | (_tests(view, lines[0].row) if overall else {}))
        for term in terms:
            of_term = [line for line in lines if line.row.term == term]
            whole = of_term[0].row.tested == "overall"
            headed = whole and not overall
            if headed:
                yield _row(view.names.variable(term), 1, False, **_tests(view, of_term[0].row))
            for line in of_term:
                label = outcome.label(line.row, usual, with_term=not (headed or outcome_view.only_term(self.outcomes)))
                cells = self._estimate(view, line) | ({} if whole else _tests(view, line.row))
                yield _row(label, 1 + headed, False, **cells)
                yield from _absolute(view, line.risks, 2)

    def _estimate(self, view: ModelView, line: OutcomeLine) -> dict[str, Text]:
        def digest(group: Group | OutcomeSummary) -> str:
            return view.observed.digest(group, line.row.outcome) if group.n else "none"

        cells = {"estimate": estimate_cell(view, line.effect, named=not self._measure)}
        if line.reference:
            cells |= {"compared": digest(line.effect), "reference": digest(line.reference)}
        elif line.effect.n is not None:
            cells["all"] = digest(line.effect)
        elif view.by_class:
            cells["all"] = digest(view.outcome)
        return cells

    def _of_each(self, note: Callable[[ModelView], str]) -> Iterator[str]:
        """A note once if it holds for all, and otherwise after the outcomes that it holds for."""
        views = list({outcome.view.model.name: outcome.view for outcome in self.outcomes}.values())
        titles = [listed(_in_a_list(other) for other in self.outcomes if other.view is view) for view in views]
        return map(opening, table_notes.of_each(views, titles, note))

    def _notes(self) -> Iterator[str]:
        views = [outcome.view for outcome in self.outcomes]
        yield from self._of_each(_model_note)
        yield from self._of_each(adoption_notes.inference)
        yield from self._of_each(lambda view: "N counts visits, and not people." if _counts_visits(view) else "")
        yield from self._of_each(
            lambda view: "N counts intervals of follow-up." * (view.outcome.in_intervals and not view.outcome_people)
        )
        yield from self._of_each(lambda view: view.observed.digest_note)
        yield from self._of_each(method_notes.weighting)
        yield from dict.fromkeys(imputation_notes.uncounted(view, view.model.exposure) for view in views)
        yield from self._of_each(_bootstrap_note)
        yield from dict.fromkeys(_competing_note(view) for view in views)
        if any(view.logarithm for view in views):
            yield "A percentage difference is in the geometric mean."
        yield from _test_notes(self.outcomes)
        if any(line.risks for line in self._lines) and any(map(arm_words.are_treatments, views)):
            shown: dict[str, list[RiskContrast]] = {view.model.name: [] for view in views}
            for outcome in self.outcomes:
                shown[outcome.view.model.name] += [line.risks for line in outcome.lines if line.risks]
            notes = {view.model.name: _risks_note(view, rows) for view in views if (rows := shown[view.model.name])}
            alike = set(notes.values())
            yield from alike if len(alike) == 1 else self._of_each(lambda view: notes.get(view.model.name, ""))
            told = f"The {number_needed.NAME} is rounded up, and its limits are reciprocals of those of the difference."
            yield told * any(_has_nnt(line.risks) for line in self._lines)
        if any(line.effect.estimate is None for line in self._lines):
            yield "Not estimable: no finite, unique estimate exists."
        yield from dict.fromkeys(view.wording.caveat for view in views if view.by_class)
        yield self._abbreviations(views)

    def _abbreviations(self, views: Sequence[ModelView]) -> str:
        spelt = {"CI": ["confidence interval"]}
        for view in views:
            for short, name in (("IQR", "interquartile range"), ("SD", "standard deviation")):
                if short in view.observed.digest_title:
                    spelt[short] = [name]
            if view.measure.short.isupper():
                spelt.setdefault(view.measure.short, []).append(view.measure.name)
        if any(_has_nnt(line.risks) for line in self._lines) and any(map(arm_words.are_treatments, views)):
            spelt["NNT"] = [number_needed.NAME]
        told = (f"{short}: {min(names, key=len)}" for short, names in sorted(spelt.items()))
        return f"{'; '.join(told)}."


def _in_a_list(outcome: OutcomeView) -> str:
    return outcome.words if outcome.words.lower() == outcome.title.lower() else outcome.title


def _tests(view: ModelView, row: OutcomeEstimate) -> dict[str, Text]:
    p_value = row.p_overall if row.tested == "overall" else row.p_value
    return {"p": view.numbers.p_value(p_value), "holm": view.numbers.p_value(row.p_holm) if row.tests > 1 else ""}


def _has_nnt(risks: RiskContrast | None) -> bool:
    """One whose interval passes through infinity would take two rows, to say less than the difference does."""
    return risks is not None and risks.nnt is not None and risks.nnt_opposite is None


def _absolute(view: ModelView, risks: RiskContrast | None, depth: int) -> Iterator[Row]:
    if risks is None:
        return
    name = f"{'unadjusted ' * risks.unadjusted}{view.absolute.difference_name}{view.wording.by_time(risks.time)}"
    yield _row(f"{capital(name)}, percentage points", depth, True, estimate=view.absolute.difference_cell(risks))
    for numbers, direction in number_needed.nnt_parts(view, risks) if _has_nnt(risks) else ():
        yield _row(number_needed.row_title(view, direction), depth, True, estimate=numbers)


def adjustment_of(view: ModelView) -> str:
    """As in "adjusted for age"; nothing for a crude model."""
    if not view.model.exposure:
        return "with all its variables together" if len(view.predictors) > 1 else ""
    allowance = view.predictors.allowance(view.model.exposure, view.style.words.adjusted_for)
    if view.differenced:
        return ", ".join(filter(None, ["with terms for group, period and their interaction", allowance]))
    parts = [allowance] if allowance else []
    if modifiers := view.predictors[view.model.exposure].modifiers:
        parts.append(f"with an interaction with {listed(map(view.names.words, modifiers))}")
    return " and ".join(parts + [view.traits.conditioning] * bool(view.traits.conditioning))


def _model_note(view: ModelView) -> str:
    observed = " The results in each group are as observed, without weights." * view.score.weighted
    scored = ", with Koopman's score interval and Pearson's chi-squared test"
    scored *= bool(risk_notes.inference_of_counts(view)) and not view.quoting.bootstrap
    if view.model.arms and risk_notes.inference_of_counts(view) and not (adjustment_of(view) or observed):
        return f"Unadjusted ratio of the observed proportions{scored}."
    return f"Fitted by {method_notes.model_name(view)}, {adjustment_of(view) or 'unadjusted'}{scored}.{observed}"


def _bootstrap_note(view: ModelView) -> str:
    return "Intervals are the bootstrap's." if view.quoting.bootstrap and view.model.bootstrap else ""


def _competing_note(view: ModelView) -> str:
    if not view.follow_up.competing:
        return ""
    if view.follow_up.subdistribution:
        return "Subdistribution hazard ratios describe cumulative incidence, and are neither rate nor risk ratios."
    return "Where events compete, hazard ratios are cause-specific: they compare rates, and not risks."


def _risks_note(view: ModelView, rows: Sequence[RiskContrast]) -> str:
    source = view.follow_up.risk_source and f"of {view.follow_up.risk_source} estimates"
    if not source:
        adjusted = view.predictors.is_adjusted(rows[0].term) and not rows[0].unadjusted
        source = "standardised" if adjusted or rows[0].time is not None else "as observed"
    methods = {"bootstrap": "bootstrap", "delta": "delta-method", **dict.fromkeys(risk_notes.SCORES, "Newcombe's")}
    kinds = listed(dict.fromkeys(methods[row.interval] for row in rows if row.interval), last="or")
    return f"Absolute differences are {source}{f', with {kinds} intervals' if kinds else ''}."


def families_of_tests(outcomes: Sequence[OutcomeView]) -> str:
    """As in "the three tests of the secondary outcomes"; nothing where no role has more than one."""
    sizes = {row.role: row.tests for outcome in outcomes for row in outcome.rows if row.tests > 1}
    roles = [outcome.role for outcome in outcomes]
    return ", and separately for ".join(
        f"the {in_words(tests)} tests of the {outcome_view.role_noun(outcomes[0].view, role)}"
        f"{'s' * (roles.count(role) > 1)}"
        for role, tests in sizes.items()
    )


def _test_notes(outcomes: Sequence[OutcomeView]) -> Iterator[str]:
    if families := families_of_tests(outcomes):
        yield f"Holm p is adjusted for {families}; the intervals are not."
        if any(sum(row.tested == "comparison" for row in outcome.rows) > 1 for outcome in outcomes):
            yield "Each comparison with a p counts as one test."
    if any(row.tested == "overall" for outcome in outcomes for row in outcome.rows):
        yield "A p above several estimates is one test, of the variable as a whole."
