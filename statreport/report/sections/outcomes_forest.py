"""The forest plots of outcomes: one of the ratios, and one of the differences."""

from collections.abc import Iterator
from dataclasses import replace

from statreport.errors import listed
from statreport.report import outcome_view
from statreport.report.figures.forest import Tree, forests
from statreport.report.outcome_view import OutcomeLine, OutcomeView
from statreport.report.prose import capital
from statreport.report.sections import effect_forest
from statreport.report.tables.outcomes_table import estimate_cell, measure_of
from statreport.text.document import Figure, plain_text

KEY = "outcomes-forest"
MOST_NAMED = 4


def adds_to_the_table(outcomes: list[OutcomeView]) -> bool:
    """Two estimates are compared without a picture."""
    return sum(len(outcome.lines) for outcome in outcomes) > 2


def figures(outcomes: list[OutcomeView]) -> Iterator[Figure]:
    axes: dict[tuple[str, bool], list[OutcomeView]] = {}
    for outcome in outcomes:
        measure = outcome.view.measure
        if outcome.rows:
            axes.setdefault(("", True) if measure.ratio else (measure.name, bool(outcome.summary.sd)), []).append(
                outcome
            )
    drawn = [
        members
        for members in axes.values()
        if sum(line.effect.estimate is not None for outcome in members for line in outcome.lines) > 1
    ]
    for place, members in enumerate(drawn):
        view = members[0].view
        limited = any(outcome.view.quoting.interval(line.effect) for outcome in members for line in outcome.lines)
        topic = outcome_view.topic(outcomes)
        if len(axes) > 1:  # the text may quote the caption's first sentence, so that must say what is left out
            kind = "ratios" if view.measure.ratio else view.measure.plural
            drawn_here = f"{capital(kind)} for {listed((outcome.words for outcome in members), MOST_NAMED)}"
            by = topic.removeprefix("Outcomes").removeprefix(",")
            topic = f"{drawn_here},{by}" if topic.startswith("Outcomes") else drawn_here
        caption = f"{topic}{f', with {view.ci}s' if limited else ''}."
        yield from _forest(f"{KEY}-scale-{place + 1}" if place else KEY, caption, members, outcomes)


def _in_deviations(members: list[OutcomeView]) -> bool:
    """Differences in unlike units can share an axis only as multiples of each outcome's SD."""
    units = {outcome.view.names.unit(outcome.summary.outcome) or outcome.summary.outcome for outcome in members}
    return not members[0].view.measure.ratio and len(units) > 1 and all(outcome.summary.sd for outcome in members)


def _forest(key: str, caption: str, members: list[OutcomeView], outcomes: list[OutcomeView]) -> Iterator[Figure]:
    view = members[0].view
    measures = {measure_of(outcome.view) for outcome in members}
    names = {outcome.view.measure.name for outcome in members}
    scaled = _in_deviations(members)
    usual, term = outcome_view.usual_comparison(outcomes), outcome_view.only_term(outcomes)

    def tree(outcome: OutcomeView, line: OutcomeLine, label: str, depth: int) -> Tree:
        bare = effect_forest.with_effect(outcome.view, Tree(label, depth=depth), line.effect)
        if bare.estimate is None:
            return bare
        unit = (outcome.summary.sd or 1.0) if scaled else 1.0
        return replace(
            bare,
            text=plain_text(estimate_cell(outcome.view, line.effect, named=len(measures) > 1)),
            estimate=bare.estimate / unit,
            limits=[limit / unit for limit in bare.limits],
        )

    trees = []
    for title, of_role in outcome_view.by_role(outcomes):
        shown = [outcome for outcome in of_role if any(outcome is member for member in members)]
        if shown and len({outcome.role for outcome in outcomes}) > 1:
            trees.append(Tree(title, banner=True))
        for outcome in shown:
            if outcome_view.is_usual(outcome, usual):
                trees.append(tree(outcome, outcome.lines[0], outcome.title, 0))
            else:
                trees.append(Tree(outcome.title))
                for line in outcome.lines:
                    trees.append(tree(outcome, line, outcome.label(line.row, usual, with_term=not term), 1))
    axis = view.measure.name
    if view.measure.ratio:
        axis = f"{axis if len(names) == 1 else 'ratio'} (log scale)"
    elif scaled:
        axis = "difference, in SDs of the outcome"
        caption += " Each difference is drawn in standard deviations of its outcome, and stated in its own units."
    elif view.logarithm:
        axis = view.wording.joined_to(axis, view.wording.topic)
    heading = f"{capital(measures.pop()) if len(measures) == 1 else 'Estimate'} ({view.ci})"
    return forests(key, caption, trees, heading=heading, axis_label=capital(axis), ratios=view.measure.ratio)
