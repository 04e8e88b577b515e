"""A forest plot of a model's effects, with the numbers that its tables have."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from statreport.report.figures.forest import Tree, forests
from statreport.report.model_view import ModelView
from statreport.report.prose import capital
from statreport.results.estimate_records import Estimate
from statreport.text.document import Figure, plain_text


def with_effect(view: ModelView, tree: Tree, effect: Estimate | None) -> Tree:
    if effect is None:
        return tree
    limits = [] if effect.estimate is None else view.quoting.interval(effect)
    text = plain_text(view.quoting.cell(effect))
    return replace(tree, text=text, estimate=effect.estimate, limits=limits, reference=effect.status == "reference")


def _in_percent(view: ModelView, tree: Tree) -> Tree:
    if tree.estimate is None:
        return tree
    estimate, *limits = view.quoting.percentages(tree.estimate, *tree.limits)
    return replace(tree, estimate=estimate, limits=limits)


def figures(
    view: ModelView,
    key: str,
    caption: str,
    trees: list[Tree],
    heading: str,
    ratio: str = "",
    counts: Sequence[str] = (),
    percent: bool = False,
) -> Iterator[Figure]:
    """`ratio` names the axis where the ratios are not all the model's own. `counts` titles the columns of counts.

    `percent` applies to a logged outcome.
    """
    measure = view.measure
    label = (
        f"{ratio or measure.name} (log scale)"
        if measure.ratio
        else view.wording.joined_to(measure.name, view.wording.topic)
    )
    if percent and view.logarithm:
        label, trees = f"percentage difference in {view.wording.unlogged}", [_in_percent(view, tree) for tree in trees]
    return forests(
        key, caption, trees, heading=heading, axis_label=capital(label), ratios=measure.ratio, count_titles=counts
    )
