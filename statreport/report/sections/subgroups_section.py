"""The exposure's estimate in each subgroup: sentences, a table and a forest plot."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from statreport.errors import listed
from statreport.report import two_parts
from statreport.report.elasticity_view import as_elastic, in_full
from statreport.report.figures.forest import Tree
from statreport.report.model_view import ModelView
from statreport.report.notes import adoption_notes, imputation_notes, method_notes, risk_notes, table_notes
from statreport.report.notes.table_notes import separated_tests
from statreport.report.prose import capital, pointing
from statreport.report.sections import effect_forest, subgroups_over_time
from statreport.report.sensitivity_view import main_view
from statreport.report.sentences import subgroup_sentences
from statreport.report.stored_values import known, limits_of
from statreport.report.subgroup_view import Subgroups, as_coefficient, at_visit, subgroups_of, with_common_decimals
from statreport.report.tables import group_order
from statreport.report.tables.table_parts import in_blocks, stub
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Effect, Estimate, Group
from statreport.results.record import Value
from statreport.results.subgroup_records import ExcessRisk
from statreport.study.spellings import level_text
from statreport.text.document import Block, Column, Figure, Row, Table, plain_text


@dataclass(frozen=True)
class SubgroupRow:
    label: str
    estimate: Estimate | None = None
    counts: Sequence[str] = ()
    p_value: float | None = None
    depth: int = 0


@dataclass(frozen=True)
class SubgroupBlock:
    """One of the exposure's comparisons, overall and in every subgroup."""

    effect: Effect
    lines: list[SubgroupRow]


def blocks(view: ModelView) -> Iterator[Block]:
    view = as_elastic(view)
    analyses = subgroups_of(view)
    if not analyses:
        return
    view = main_view(view)
    yield pointing(subgroup_sentences.result_sentences(view), "subgroups")
    compared = _comparisons(view, analyses)
    if compared:
        yield _table(view, analyses, compared)
        yield from _forest(view, compared)
    yield from subgroups_over_time.blocks(view)


def _comparisons(view: ModelView, analyses: Sequence[Subgroups]) -> list[SubgroupBlock]:
    effects = {(effect.outcome, effect.value): effect for effect in view.predictors.comparisons()}
    compared = []
    for effect in effects.values():
        everyone = {arm.level: arm.people_analysed or 0 for arm in view.model.arms}
        overall = _with_people(view, _overall_counts(view, effect), everyone, effect) if not effect.stratum else []
        lines = [SubgroupRow("All", effect, overall)] if overall else []
        for analysis in analyses:
            rows = [row for row in analysis.rows if (row.outcome, row.value) == (effect.outcome, effect.value)]
            if rows:
                lines.append(SubgroupRow(analysis.names.variable(analysis.term), p_value=rows[0].interaction_p))
            for row in rows:
                counts = _counts(view, row.n, row.exposed, row.reference)
                counts = _with_people(view, counts, analysis.record.people.get(row.level or "", {}), effect)
                lines.append(SubgroupRow(analysis.names.level(analysis.term, row.level), row, counts, depth=1))
        if _reference_leads(view, effect):
            lines = [replace(line, counts=line.counts[::-1]) for line in lines]
        compared.append(SubgroupBlock(effect, lines))
    return compared


def _by_arm(view: ModelView, effect: Effect) -> bool:
    return effect.kind == "level" and not view.several and not view.differenced


def _counts_people(view: ModelView) -> bool:
    arms, records = view.model.arms, view.model.subgroup_analyses
    counted = bool(view.people and arms and arms[0].people) and all(record.people for record in records)
    return counted and not (view.several or view.differenced)


def _with_people(view: ModelView, cells: list[str], people: Mapping[str, int], effect: Effect) -> list[str]:
    """People take the place of a bare count of their rows, and stand before any events or mean."""
    if len(cells) != 2 or not _counts_people(view):
        return cells
    counts = [f"{people.get(level_text(arm), 0):,}" for arm in (effect.value, effect.against)]
    return counts if view.observed.title == "N" else [f"{n}; {cell}" for n, cell in zip(counts, cells, strict=True)]


def _counts_title(view: ModelView) -> str:
    title = view.observed.title
    if not _counts_people(view):
        return title
    return capital(view.individuals) + f"; {title[0].lower()}{title[1:]}" * (title != "N")


def _reference_leads(view: ModelView, effect: Effect) -> bool:
    return _by_arm(view, effect) and group_order.reference_leads(view, effect.term, effect.against)


def _counts(view: ModelView, n: int, exposed: Group | None, reference: Group | None) -> list[str]:
    if exposed is None or reference is None or view.several:
        return [f"{n:,}"]
    return [view.observed.cell(group) if group.n else "none" for group in (exposed, reference)]


def _overall_counts(view: ModelView, effect: Effect) -> list[str]:
    if not _by_arm(view, effect):
        return [f"{view.model.n if view.by_class else view.wording.summary(effect.outcome).n:,}"]
    reference = next(row for row in view.effects.of(effect.outcome, effect.term) if row.status == "reference")
    return _counts(view, view.model.n, effect, reference)


def _banner(view: ModelView, effect: Effect) -> str:
    comparison = capital(view.names.comparison(effect))
    return f"{view.wording.subject(effect.outcome)}: {comparison}" if len(view.equations) > 1 else comparison


def _caption(view: ModelView, compared: Sequence[SubgroupBlock]) -> str:
    if view.elasticity:
        return capital(f"{in_full(view)}, in subgroups")
    if coefficient := as_coefficient(view):
        return capital(f"{coefficient}, in subgroups")
    name = view.quoting.plural
    outcome = view.wording.unlogged if view.logarithm else table_notes.outcome_words(view)
    outcome += at_visit(view)
    measure = (
        f"{name} in {outcome}"
        if view.logarithm and not view.differenced
        else view.wording.joined_to(view.measure.plural, outcome)
    )
    effect = compared[0].effect
    if len({block.effect.value for block in compared}) > 1:
        return capital(f"{measure} by {view.names.words(effect.term)}, in subgroups")
    return capital(f"{measure} in subgroups, {comparison_words.after_measure(view.names, effect)}")


def _count_titles(view: ModelView, compared: Sequence[SubgroupBlock], named: Callable[[str, Value], str]) -> list[str]:
    effect = compared[0].effect
    if not _by_arm(view, effect):
        return ["N"]
    is_one = all(block.effect.value == effect.value for block in compared)
    titles = [named(effect.term, effect.value) if is_one else view.compared_group, named(effect.term, effect.against)]
    return titles[::-1] if _reference_leads(view, effect) else titles


def _measure_title(view: ModelView) -> str:
    if not view.logarithm:
        return "Coefficient" if as_coefficient(view) else capital(view.measure.short)
    return f"{capital(view.measure.short)}, %" if view.differenced else "Percentage difference"


def _table(view: ModelView, analyses: Sequence[Subgroups], compared: Sequence[SubgroupBlock]) -> Table:
    titles = _count_titles(view, compared, view.names.in_legend)
    group = _counts_title(view) if len(titles) > 1 else ""
    columns = [stub("Subgroup"), *(Column(title, group, unshared="follows") for title in titles)]
    errors = [Column("Standard error")] * bool(as_coefficient(view))
    columns += [Column(view.with_ci(_measure_title(view))), *errors, Column("p for interaction")]
    quoting = with_common_decimals(view).quoting

    def row(line: SubgroupRow) -> Row:
        results = [quoting.cell(line.estimate, percent=True), view.numbers.p_value(line.p_value)]
        if errors:
            error = line.estimate.std_error if line.estimate else None
            results.insert(1, "" if error is None else quoting.texts(error)[0])
        return Row([line.label, *(line.counts or [""] * len(titles)), *results], line.depth, strong=not line.depth)

    rows = in_blocks((_banner(view, block.effect), map(row, block.lines)) for block in compared)
    return Table("subgroups", _caption(view, compared), columns, rows, list(_notes(view, analyses, compared)))


def _notes(view: ModelView, analyses: Sequence[Subgroups], compared: Sequence[SubgroupBlock]) -> Iterator[str]:
    exposure = view.model.exposure or ""
    yield method_notes.sample(view)
    if _counts_people(view):
        only_people = view.observed.title == "N"
        yield (
            f"That N counts {view.unit}, and the columns {view.individuals}."
            if only_people
            else f"N counts {view.unit}."
        )
    yield view.observed.note
    adjusted = f", {allowance}," if (allowance := view.predictors.allowance(exposure)) else ""
    by_imputation = adoption_notes.inference(view)
    yield by_imputation or f"Subgroup estimates come from the main model{adjusted} with {_added(view, analyses)}."
    yield two_parts.overall_ratios(view, f"the {view.unit} in each subgroup")
    if len(compared) > len(view.model.outcomes):
        yield "The test for interaction covers all the comparisons together, so its p-value is repeated for each."
    for analysis in analyses:
        if view.score.matched:
            yield f"The analysis by {analysis.words} has pairs of its own, made within each subgroup."
        elif (lacking := view.model.n - analysis.record.n) > 0:
            yield f"The analysis by {analysis.words} leaves out {view.units(lacking)} without a value."
        if shared := analysis.record.shared_score:
            yield (
                f"In the analysis by {analysis.words}, the subgroups share the propensity score's coefficients for "
                f"{listed(map(view.names.words, shared))}, as some values occurred in only one group of a subgroup. "
                "The groups may still differ in that respect."
            )
        if analysis.record.crosscheck.status == "skipped" != view.model.crosscheck.status:
            yield f"The analysis by {analysis.words} was not cross-checked: {analysis.record.crosscheck.reason}."
    if view.model.imputation:
        yield imputation_notes.UNCOUNTED
    yield "" if by_imputation else method_notes.inference(view)
    yield separated_tests(view, ((row, row.interaction_p) for row in view.model.subgroups))
    if any(row.estimate is None for analysis in analyses for row in analysis.rows):
        yield "Not estimable: no finite, unique estimate exists."
    yield table_notes.abbreviations(view, intervals=True)


def _added(view: ModelView, analyses: Sequence[Subgroups]) -> str:
    if view.differenced:
        return "group, period and their interaction allowed to differ between subgroups"
    exposure = view.names.words(view.model.exposure or "")
    if len(analyses) == 1:
        return f"an added interaction between {exposure} and {analyses[0].words}"
    return f"an added interaction between {exposure} and one subgroup variable at a time"


def _tree(view: ModelView, line: SubgroupRow) -> Tree:
    text = "" if line.p_value is None else f"Interaction {plain_text(view.numbers.p_clause(line.p_value))}"
    tree = Tree(line.label, text, depth=line.depth, strong=not line.depth, counts=line.counts)
    tree = effect_forest.with_effect(view, tree, line.estimate)
    return replace(tree, text=plain_text(view.quoting.cell(line.estimate, percent=True))) if line.estimate else tree


def _forest(view: ModelView, compared: Sequence[SubgroupBlock]) -> Iterator[Figure]:
    trees, aligned = [], with_common_decimals(view)
    for block in compared:
        if len(compared) > 1:
            trees.append(Tree(_banner(view, block.effect), banner=True))
        trees += [_tree(aligned, line) for line in block.lines]
    caption = f"{_caption(view, compared)}, with {view.ci}s."
    titles = _count_titles(view, compared, view.names.level)
    if len(titles) > 1:
        counts = _counts_title(view)
        if _counts_people(view):
            counts = f"numbers of {counts[0].lower()}{counts[1:]}"
        counts = f"numbers of {view.unit}" if counts == "N" else counts[0].lower() + counts[1:]
        if {title.lower() for title in titles} == {"yes", "no"}:  # which alone would not say to what
            term = compared[0].effect.term
            counts += f", by {table_notes.grouping(view, term)}"
            if len(label := view.names.bare(term)) <= 10:  # a longer one would crowd the plot
                titles = [f"{label}: {title}" for title in titles]
        caption += f" The groups' columns give the {counts}."
    heading = f"{'Percent' if view.logarithm else _measure_title(view)} ({view.ci})"
    return effect_forest.figures(view, "subgroups-forest", caption, trees, heading, counts=titles, percent=True)


def on_request(view: ModelView) -> Iterator[Block]:
    """Restricted means that are no result, and interaction on the additive scale."""
    yield from subgroups_over_time.on_request(main_view(view))
    rows = [_excess_row(view, analysis, row) for analysis in subgroups_of(view) for row in analysis.record.reri]
    if not rows:
        return
    effect = view.predictors.comparisons()[0]
    name = capital(view.measure.plural)
    ratios = (Column(title, name) for title in ("First alone", "Second alone", "Both"))
    columns = [stub("Second factor"), *ratios, Column(view.with_ci("RERI"))]
    notes = [
        f"The first factor is {view.names.effect(effect, with_stratum=False)}. Ratios are against those with neither.",
        "RERI: relative excess risk due to interaction, the ratio for both less the ratio for each alone, plus "
        "1. It is 0 if the two associations add, and positive if together they exceed their sum. Its size "
        "depends on the references, and is best read where neither ratio is below 1. Intervals are Zou's (MOVER).",
    ]
    if not risk_notes.estimates_the_ratio(view):
        notes.append(f"From {view.measure.plural}, it describes {view.wording.risks} only if the outcome is rare.")
    yield Table("reri", "Interaction on the additive scale", columns, rows, notes)


def _excess_row(view: ModelView, analysis: Subgroups, row: ExcessRisk) -> Row:
    names = analysis.names
    label = f"{names.bare(row.term)} ({names.level(row.term, row.level)} v {names.level(row.term, row.against)})"
    if view.several:
        label += f", for {view.wording.words(row.outcome)}"
    ratios = [
        view.numbers.ratios(known(ratio))[0] for ratio in (row.ratio_exposure, row.ratio_subgroup, row.ratio_both)
    ]
    excess = view.numbers.amounts(known(row.estimate), *limits_of(row.lower, row.upper), decimals=2)
    return Row([label, *ratios, view.numbers.with_limits(excess)])
