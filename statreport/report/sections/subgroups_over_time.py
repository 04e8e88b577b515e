"""Ratios by period, and differences in restricted means, in each subgroup."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes, table_notes
from statreport.report.number_format import NOT_ESTIMABLE
from statreport.report.prose import capital, pointing
from statreport.report.sections import periods_section, restricted_means_section
from statreport.report.sensitivity_view import main_view
from statreport.report.subgroup_view import subgroups_of
from statreport.report.tables.table_parts import in_blocks, stub
from statreport.results.estimate_records import Compared
from statreport.results.over_time_records import SubgroupOverTime
from statreport.text.document import Block, Column, Row, Table, Text, plain_text

PERIODS, MEANS = "subgroup-periods", "subgroup-means"


class _Entry(NamedTuple):
    banner: str
    title: str
    text: Text
    interaction_p: float | None


def blocks(view: ModelView) -> Iterator[Block]:
    """The paper has only what the study asked for."""
    if view.study.periods:
        yield from _by_period(view)


def details(view: ModelView) -> Iterator[Block]:
    if not subgroups_of(view):
        return
    view = main_view(view)
    if not view.study.periods:
        yield from _by_period(view)
    if _changes_over_time(view) and (table := _means(view)):
        rows = (row for part in _parts(view) for row in (*part.rmst_differences, *part.adjusted_rmst_differences))
        what = f"differences in {restricted_means_section.measure(view)}"
        yield pointing(_finding(view, what, [row.interaction_p for row in rows]), MEANS)
        yield table


def _changes_over_time(view: ModelView) -> bool:
    return view.model.exposure_drifts or bool(view.model.period_effects)


def _by_period(view: ModelView) -> Iterator[Block]:
    if table := _periods(view):
        tests = [row.interaction_p for part in _parts(view) for row in part.period_effects]
        yield pointing(_finding(view, f"{view.measure.plural} in each period", tests), PERIODS)
        yield table


def _parts(view: ModelView) -> list[SubgroupOverTime]:
    return [part for analysis in subgroups_of(view) for part in analysis.record.over_time]


def _finding(view: ModelView, what: str, tests: Sequence[float | None]) -> Text:
    if not (values := {p for p in tests if p is not None}):
        return f"The {what} were estimated within subgroups, but not compared between them."
    claim = f"There was no clear evidence that the {what} varied between subgroups"
    if min(values) < view.significance:
        claim = f"Without allowance for multiple tests, there was evidence that the {what} varied between subgroups"
    return (f"{claim} ({'smallest ' * (len(values) > 1)}", view.numbers.p_clause(min(values)), " for interaction)", ".")


def on_request(view: ModelView) -> Iterator[Block]:
    if not _changes_over_time(view) and (table := _means(view)):
        yield table


def _periods(view: ModelView) -> Table | None:
    def entries(record: SubgroupOverTime) -> Iterator[_Entry]:
        for row in record.period_effects:
            title = capital(periods_section.span(view, row))
            yield _Entry(capital(view.names.comparison(row)), title, view.quoting.cell(row), row.interaction_p)

    if not view.model.period_effects:
        return None
    measure = view.wording.joined_to(view.measure.plural, view.wording.topic)
    notes = [
        "Each period includes its end.",
        method_notes.inference(view),
        table_notes.abbreviations(view, intervals=True),
    ]
    return _table(view, PERIODS, f"{measure} in each period", view.measure.short, entries, notes)


def _means(view: ModelView) -> Table | None:
    def entries(record: SubgroupOverTime) -> Iterator[_Entry]:
        kinds = (view.score.of_curves, record.rmst_differences), ("adjusted", record.adjusted_rmst_differences)
        for kind, rows in kinds:
            for row in rows:
                sides = Compared(
                    outcome="", term=row.term or "", level=None, kind="level", value=row.value, against=row.against
                )
                window = restricted_means_section.window_of(view, row)
                text = view.numbers.with_limits(restricted_means_section.texts(view, row))
                banner = capital(view.names.comparison(sides))
                yield _Entry(banner, capital(f"{kind}, {window}"), text, row.interaction_p)

    if not view.model.rmst_differences:
        return None
    unit = view.names.time_unit(view.outcome.time_name)
    caption = f"differences in {restricted_means_section.measure(view)}"
    notes = ["Intervals are by the infinitesimal jackknife."]
    return _table(view, MEANS, caption, f"Difference, {unit}" if unit else "Difference", entries, notes)


def _table(
    view: ModelView,
    key: str,
    what: str,
    heading: str,
    entries: Callable[[SubgroupOverTime], Iterator[_Entry]],
    notes: Sequence[Text],
) -> Table | None:
    analyses = [
        (analysis, [(record, list(entries(record))) for record in analysis.record.over_time])
        for analysis in subgroups_of(view)
    ]
    every = [entry for _, levels in analyses for _, found in levels for entry in found]
    if not every:
        return None
    banners, titles = list(dict.fromkeys(one.banner for one in every)), list(dict.fromkeys(one.title for one in every))

    def rows(banner: str) -> Iterator[Row]:
        for analysis, levels in analyses:
            yield Row([analysis.names.variable(analysis.term), *[""] * (1 + len(titles))], strong=True)
            tests: dict[str, float] = {}
            for record, found in levels:
                own = [entry for entry in found if entry.banner == banner]
                cells = {entry.title: entry.text for entry in own}
                tests |= {entry.title: entry.interaction_p for entry in own if entry.interaction_p is not None}
                label = analysis.names.level(analysis.term, record.level)
                yield Row([label, f"{record.n:,}", *(cells.get(title, NOT_ESTIMABLE) for title in titles)], 1)
            if tests:
                yield Row(["p for interaction", "", *(view.numbers.p_value(tests.get(title)) for title in titles)], 1)

    caption = f"{what} by {view.names.words(view.model.exposure or '')}"
    caption += f" ({banners[0]})" * (len(banners) == 1)
    spanning = plain_text(view.with_ci(heading))
    columns = [stub("Subgroup"), Column("N"), *(Column(title, spanning) for title in titles)]
    tested = any(entry.interaction_p is not None for entry in every)
    told: list[Text] = [
        "The main analysis was repeated on each subgroup by itself.",
        "Those whose subgroup was imputed are left out." * bool(view.model.imputation),
        "Each p is of a Wald test that the subgroups' values are equal." if tested else "Subgroups were not compared.",
        method_notes.weighting(view, percentages=False),
        *notes,
    ]
    return Table(
        key, capital(f"{caption}, in subgroups"), columns, in_blocks((one, rows(one)) for one in banners), told
    )
