"""The author's contrasts, and the means and pairs of a category's levels, in every analysis that has them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from statreport.errors import listed
from statreport.report.figures.forest import Tree, forests
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes
from statreport.report.number_format import NOT_ESTIMABLE
from statreport.report.prose import capital, pointing
from statreport.report.sentences import contrast_text
from statreport.report.sentences.contrast_text import USUAL
from statreport.report.stored_values import limits_of
from statreport.report.tables.question_rows import is_a_row
from statreport.report.tables.table_parts import columns_of, in_blocks, trimmed
from statreport.results.contrast_records import LevelMean, LevelPair, OfMeans, PlannedContrast
from statreport.text.document import Block, Figure, Paragraph, Row, Table, Text, joined, plain_text
from statreport.text.english import in_quotes

Stored = TypeVar("Stored", bound=OfMeans)
OfLevels = TypeVar("OfLevels", LevelMean, LevelPair)
Found = list[tuple[ModelView, Stored]]
"""Records, each with its analysis."""
MOST_ROWS = 200
MARK = "†"


def blocks(view: ModelView) -> Iterator[Block]:
    if not any(model.contrasts or model.pairs for model in view.results.fitted):
        return
    views = _analyses(view)
    if contrasts := _contrasts(view):
        yield from _told(view, contrasts, lambda row: row.name, contrast_text.contrast_sentences, "contrasts")
        if not _are_composed(view, contrasts):
            yield _contrast_table(view, contrasts)
    if pairs := [(other, row) for other in views for row in other.model.pairs]:
        means = [(other, row) for other in views for row in other.model.means]
        figures = list(_means_figures(view, means))
        keys = ["means", "pairs", *(figure.key for figure in figures)]
        untold = [entry for entry in pairs if not _is_an_outcomes_finding(view, *entry)]
        yield from _told(view, untold, lambda row: row.term, contrast_text.pair_sentences, *keys)
        yield _means_table(view, means)
        yield from figures
        yield _pairs_table(view, pairs)


def details(view: ModelView) -> Iterator[Block]:
    if (contrasts := _contrasts(view)) and _are_composed(view, contrasts):
        yield _contrast_table(view, contrasts)


def _analyses(view: ModelView) -> list[ModelView]:
    names = [*(other.model.name for other in view.in_written_order()), *view.analyses]
    return [view.alone(name) for name in dict.fromkeys(names)]


def _contrasts(view: ModelView) -> Found[PlannedContrast]:
    if not any(model.contrasts for model in view.results.fitted):
        return []
    return [(other, row) for other in _analyses(view) for row in other.model.contrasts]


def _is_an_outcomes_finding(view: ModelView, other: ModelView, pair: LevelPair) -> bool:
    """The only pair of a further outcome's means has been told with that outcome."""
    is_further = any(model.name == other.model.name for model in view.results.outcome_models)
    rows = [row for row in view.results.outcomes if (row.name, row.term) == (other.model.name, pair.term)]
    return is_further and other.of_means and len(rows) == 1 and not other.logarithm


def _are_composed(view: ModelView, found: Found[PlannedContrast]) -> bool:
    return all(is_a_row(view, other.model.name, row.name) for other, row in found)


def _grouped(found: Found[Stored], key: Callable[[ModelView, Stored], object]) -> list[Found[Stored]]:
    groups: dict[object, Found[Stored]] = {}
    for entry in found:
        groups.setdefault(key(*entry), []).append(entry)
    return list(groups.values())


def _told(
    view: ModelView,
    found: Found[Stored],
    name: Callable[[Stored], str],
    sentences: Callable[[ModelView, Sequence[Stored]], Iterable[Text]],
    *keys: str,
) -> Iterator[Paragraph]:
    """Each question once: in the main model if that has it, and else in the first analysis that does."""
    for place, group in enumerate(_grouped(found, lambda _, row: name(row))):
        teller = next((other for other, _ in group if other.model is view.model), group[0][0])
        if told := joined(sentences(teller, [row for other, row in group if other is teller])):
            which = "" if teller.model is view.model else f"This was in the analysis {in_quotes(teller.model.name)}."
            for key in () if place else keys:
                told = pointing(told, key).text
            yield Paragraph(joined([told, which]))


def _with_unit(title: str, unit: str) -> str:
    return f"{title}, {unit.strip()}" if unit.strip() else title


def _analysis(view: ModelView, other: ModelView) -> str:
    return other.model.name if len(view.results.fitted) > 1 else ""


def _in_analysis(view: ModelView, other: ModelView) -> str:
    """For a caption, which names the outcome. That is enough for a study's only model."""
    is_only = len(view.results.models) == 1 and other.model is view.results.models[0]
    return f", in the analysis {in_quotes(name)}" if not is_only and (name := _analysis(view, other)) else ""


def _part(view: ModelView, row: OfMeans) -> str:
    """Which of an analysis's outcomes or classes a row is of, if it has several."""
    if view.has_classes:
        return view.wording.class_name(row.outcome)
    return view.wording.subject(row.outcome) if view.several else ""


def _subject(view: ModelView, row: OfMeans) -> str:
    if view.has_classes:
        return f"probability of each category of {view.wording.topic}"
    return f"{contrast_text.mean_noun(view)} of each outcome" if view.several else contrast_text.quantity(view, row)


class _Layout:
    """What all of a table's rows share goes in its caption and titles, and what they do not in banners and cells."""

    def __init__(self, view: ModelView, found: Found[Stored]) -> None:
        self.view = view
        self.found: Sequence[tuple[ModelView, OfMeans]] = found
        self.subjects = list(dict.fromkeys(_subject(*entry) for entry in found))
        self.analyses = list({other.model.name: other for other, _ in found}.values())
        differences = [entry for entry in found if not contrast_text.is_ratio(entry[1])]
        self.units = {contrast_text.unit(*entry) for entry in differences}
        self.mean_units = {contrast_text.mean_unit(other) for other in self.analyses}
        self.marked = len({row.interval in USUAL for _, row in found}) > 1

    @property
    def of_what(self) -> str:
        if len(self.subjects) == 1:
            return f"the {self.subjects[0]}"
        return "the mean of each outcome" if all(one.of_means for one in self.analyses) else "standardised predictions"

    def banner(self, other: ModelView, row: OfMeans, term: str = "") -> str:
        what = capital(contrast_text.quantity(other, row)) if len(self.subjects) > 1 else _part(other, row)
        name = _analysis(self.view, other)
        return ": ".join(filter(None, [name * (name.lower() not in what.lower()), what, term]))

    def title(self, title: str, units: set[str]) -> str:
        return _with_unit(title, next(iter(units))) if len(units) == 1 else title

    def cell(self, other: ModelView, row: OfMeans, texts: Sequence[str], unit: str) -> Text:
        """`unit` is for a table whose rows have several."""
        shown = other.numbers.with_limits(texts if row.estimate is None else [texts[0] + unit, *texts[1:]])
        return (shown, MARK) if self.marked and row.interval not in USUAL else shown

    def difference(self, other: ModelView, row: PlannedContrast | LevelPair) -> Text:
        unit = contrast_text.unit(other, row).replace("percentage ", "") if len(self.units) > 1 else ""
        return self.cell(other, row, contrast_text.texts(other, row), unit)

    def mean_unit(self, other: ModelView) -> str:
        unit = contrast_text.mean_unit(other) if len(self.mean_units) > 1 else ""
        return unit if unit in ("", "%") else f" {unit}"

    def table(self, key: str, caption: str, titles: Sequence[Text], rows: Sequence[Row], notes: Iterable[str]) -> Table:
        first, records = self.analyses[0], [row for _, row in self.found]
        alone = len(self.analyses) == 1
        told = [method_notes.sample(first), method_notes.weighting(first, percentages=False)] if alone else []
        told += notes
        usual, shared = ([row for row in records if (row.interval in USUAL) == kind] for kind in (True, False))
        if any(row.lower is not None or row.upper is not None for row in records):
            told.append(f"Intervals are {contrast_text.intervals(usual or shared)}. CI: confidence interval.")
        if self.marked:
            told.append(f"{MARK} Interval {contrast_text.intervals(shared)}.")
        if key != "means" and any(row.interval == "bootstrap" for row in records):
            told.append("Beside a bootstrap interval, the p-value is by the model's standard errors.")
        if len(rows) > MOST_ROWS:
            told.append("Not all are shown.")
        return trimmed(Table(key, caption, columns_of(*titles), rows[:MOST_ROWS], list(filter(None, told))))

    def with_analysis(self, caption: str) -> str:
        """One block has no banner to name its analysis."""
        return caption + (_in_analysis(self.view, self.analyses[0]) if len(self.analyses) == 1 else "")


def _contrast_table(view: ModelView, found: Found[PlannedContrast]) -> Table:
    layout = _Layout(view, found)

    def line(other: ModelView, row: PlannedContrast, label: str, depth: int) -> Row:
        means = [text and text + layout.mean_unit(other) for text in contrast_text.end_texts(other, row)]
        shown = layout.difference(other, row)
        compared = ["", shown] if contrast_text.is_ratio(row) else [shown, ""]
        return Row([label, *means, *compared, other.numbers.p_value(row.p_value)], depth)

    rows = []
    for group in _grouped(found, lambda _, row: row.name):
        name = group[0][1].name
        labels = [
            "; ".join(filter(None, [layout.banner(other, row), other.names.stratum_title(row.group)]))
            for other, row in group
        ]
        if labels == [""]:
            rows.append(line(*group[0], name, 0))
        else:
            rows.append(Row([name, *[""] * 5], strong=True))
            rows += [line(*entry, label, 1) for entry, label in zip(group, labels, strict=True)]
    titles = [
        "Contrast",
        *(layout.title(end, layout.mean_units) for end in ("From", "To")),
        view.with_ci(layout.title("Difference", layout.units)),
        view.with_ci("Ratio"),
        "p",
    ]
    return layout.table("contrasts", f"Contrasts of {layout.of_what}", titles, rows, _contrast_notes(view, found))


def _contrast_notes(view: ModelView, found: Found[PlannedContrast]) -> Iterator[str]:
    for group in _grouped(found, contrast_text.definition):
        yield contrast_text.definition(*group[0])
        yield contrast_text.extrapolation(group[0][0], [row for _, row in group])
    if not all(row.at_means for _, row in found):
        rows = view.score.averaged_over + ", or those of the group," * any(row.group for _, row in found)
        yield f"Predictions are averaged over {rows} with any other {view.predictor}s as observed."


def _of_terms(found: Found[OfLevels]) -> list[Found[OfLevels]]:
    return _grouped(found, lambda other, row: (other.model.name, row.term, row.outcome, row.time))


def _term_words(found: Found[OfLevels]) -> list[str]:
    return list(dict.fromkeys(other.names.words(row.term) for other, row in found))


def _term_banner(layout: _Layout, terms: Sequence[str], other: ModelView, row: LevelMean | LevelPair) -> str:
    return layout.banner(other, row, other.names.bare(row.term) if len(terms) > 1 else "")


def _mean_texts(view: ModelView, row: LevelMean) -> list[str]:
    if row.estimate is None:
        return [NOT_ESTIMABLE]
    return contrast_text.mean_texts(view, row.estimate, *limits_of(row.lower, row.upper))


def _to_one_precision(view: ModelView, rows: Sequence[LevelMean]) -> ModelView:
    """The view that writes all these means with the decimals of the middle one."""
    texts = [_mean_texts(view, row)[0] for row in rows if row.estimate is not None]
    places = sorted(len(text.partition(".")[2]) for text in texts)
    if not view.of_means or len(set(places)) < 2 or any("×" in text for text in texts):
        return view
    return replace(view, style=view.style.to_decimals(places[(len(places) - 1) // 2]))


def _means_table(view: ModelView, found: Found[LevelMean]) -> Table:
    layout, terms = _Layout(view, found), _term_words(found)

    def line(other: ModelView, row: LevelMean) -> Row:
        peers = [peer for one, peer in found if one is other and (peer.outcome, peer.term) == (row.outcome, row.term)]
        mean = layout.cell(other, row, _mean_texts(_to_one_precision(other, peers), row), layout.mean_unit(other))
        return Row([other.names.level(row.term, row.level), f"{row.n:,}", mean])

    rows = in_blocks(
        (_term_banner(layout, terms, *group[0]), [line(*entry) for entry in group]) for group in _of_terms(found)
    )
    first, row = found[0]
    nouns = {contrast_text.mean_noun(other) for other in layout.analyses}
    title = layout.title(capital(nouns.pop()) if len(nouns) == 1 else "Prediction", layout.mean_units)
    with_limits = any(row.lower is not None for _, row in found)
    titles = [
        first.names.bare(row.term) if len(terms) == 1 else "Level",
        "N",
        view.with_ci(title) if with_limits else title,
    ]
    is_adjusted = any(len(other.predictors.fitted) > 1 or other.model.absorbed for other in layout.analyses)
    others = f", averaged over the whole sample's values of the other {view.predictor}s" * is_adjusted
    notes = [f"Each is the model's prediction for that group{others}."]
    if any(other.model.absorbed for other in layout.analyses):
        notes.append("A mean that includes fixed effects has no interval, though a difference of two has one.")
    what = layout.of_what.removeprefix("the ").removeprefix("standardised ")
    caption = f"{'Predictions' if what == 'predictions' else f'Predicted {what}'} by {listed(terms)}"
    return layout.table("means", layout.with_analysis(caption), titles, rows, notes)


def _means_figures(view: ModelView, found: Found[LevelMean]) -> Iterator[Figure]:
    """Of one analysis, and of its first outcome if they are in different units."""
    teller = next((other for other, _ in found if other.model is view.model), found[0][0])
    found = [(other, row) for other, row in found if other is teller]
    found = [entry for entry in found if not teller.several or entry[1].outcome == found[0][1].outcome]
    layout, terms, groups = _Layout(teller, found), _term_words(found), _of_terms(found)
    trees = []
    for group in groups:
        if len(groups) > 1:
            trees.append(Tree(_term_banner(layout, terms, *group[0]), banner=True))
        for _, row in group:
            values = [] if row.estimate is None else [row.estimate, *limits_of(row.lower, row.upper)]
            shown = [contrast_text.shown_mean(teller, value) for value in values]
            text = plain_text(teller.numbers.with_limits(_mean_texts(teller, row)))
            trees.append(Tree(teller.names.level(row.term, row.level), text, shown[0] if shown else None, shown[1:]))
    noun = contrast_text.mean_noun(teller)
    what = (
        contrast_text.quantity(teller, found[0][1]) if len({(row.outcome, row.time) for _, row in found}) == 1 else noun
    )
    named = _in_analysis(view, teller)
    with_limits = any(tree.limits for tree in trees)
    caption = f"Predicted {what} by {listed(terms)}{named}."
    if with_limits:
        caption += " Two groups can differ even where their intervals overlap."
    return forests(
        "standardised-means",
        caption,
        trees,
        heading=capital(noun) + f" ({teller.ci})" * with_limits,
        axis_label=_with_unit(capital(what), contrast_text.mean_unit(teller)),
        ratios=False,
        with_null=False,
    )


def _pairs_table(view: ModelView, found: Found[LevelPair]) -> Table:
    layout, terms = _Layout(view, found), _term_words(found)

    def line(other: ModelView, row: LevelPair) -> Row:
        numbers, together = other.numbers, limits_of(row.simultaneous_lower, row.simultaneous_upper)
        return Row(
            [
                (" vs. " if other.style.words.american else " v ").join(
                    other.names.level(row.term, level) for level in (row.level, row.against)
                ),
                layout.difference(other, row),
                numbers.between(contrast_text.difference_texts(other, row.estimate or 0, *together)[1:]),
                numbers.p_value(row.p_adjusted),
                "" if row.cohens_d is None else numbers.amounts(row.cohens_d, decimals=2)[0],
            ]
        )

    rows = in_blocks(
        (_term_banner(layout, terms, *group[0]), [line(*entry) for entry in group]) for group in _of_terms(found)
    )
    difference = view.with_ci(layout.title("Difference", layout.units))
    titles = ["Comparison", difference, f"Simultaneous {view.ci}", "Adjusted p", "Cohen's d"]
    caption = layout.with_analysis(f"Pairwise differences in {layout.of_what}, by {listed(terms)}")
    return layout.table("pairs", caption, titles, rows, _pair_notes(found))


def _pair_notes(found: Found[LevelPair]) -> Iterator[str]:
    yield "Each difference is the first level less the second, and its own interval is not adjusted."
    tukey = [other for other, row in found if row.adjustment == "tukey"]
    if tukey:
        robust = ", with each pair's own standard error and degrees of freedom" * any(one.model.robust for one in tukey)
        yield f"Simultaneous intervals and the p-values beside them are by Tukey's method{robust}."
        spread = "the model's residual standard deviation"
        if any(one.model.mixed for one in tukey):
            spread = "the standard deviation about the fixed terms' predictions, which includes that between groups"
        yield f"Cohen's d is the difference over {spread}."
    if len(tukey) < len(found):
        within = ", within each block" if len(_of_terms(found)) > 1 else ""
        yield f"{'Other p' if tukey else 'P'}-values are adjusted by Holm's method{within}."
