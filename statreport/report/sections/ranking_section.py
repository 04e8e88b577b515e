"""The predictors by the size of their associations, where no one of them is the study's subject."""

from collections.abc import Iterator

from statreport.errors import listed
from statreport.report.figures.forest import Tree, forests
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes
from statreport.report.prose import capital, pointing
from statreport.report.ranked import Ranked, Ranking, ranking_of
from statreport.report.sentences.performance_text import no_fit_shown
from statreport.report.tables.table_parts import columns_of, trimmed
from statreport.text.document import Block, Figure, Paragraph, Row, Table, plain_text

MOST_ROWS = 60
MOST_DRAWN = 25


def blocks(view: ModelView) -> Iterator[Block]:
    ranking = ranking_of(view)
    asked = view.shrunk or "ranking" in (view.study.sections or ())
    fitting = (view.predictors.additive or ranking.of_predictors) and not view.model.exposure and not view.several
    alone = len(view.model.outcomes) if ranking.of_predictors else len(view.equations)
    if len(ranking.rows) <= alone or not (asked or fitting):
        return
    if no_fit_shown(view):
        yield pointing("The model has no demonstrated fit, so this order may be chance.", "ranking")
    elif ranking.rows[0].value and not view.several:
        yield _largest(view, ranking)
    yield _table(view, ranking)
    if not view.several:
        yield from _forest(view, ranking)


def _largest(view: ModelView, ranking: Ranking) -> Paragraph:
    top = ranking.rows[0]
    name = view.names.words(top.term) if ranking.of_predictors else top.label
    opening = "Of those that could be estimated, the" if ranking.unranked else "The"
    scale = ranking.scale
    amount = _texts(view, top)[0]
    if top.value < 0 and all(row.signed for row in ranking.rows):
        scale += ", ignoring sign,"
    elif top.value < 0:
        amount = amount.removeprefix("−")
    told = f"{opening} largest {scale} was that of {name}, at {amount}"
    if top.ranked_first is not None:
        told += f"; it ranked first in {view.numbers.percent(top.ranked_first)}% of the resamples"
    caution = (
        f"Size is not importance: correlated {view.predictor}s share their weight, and the order changes between "
        "samples."
    )
    return pointing(f"{told}.", "ranking", caution)


def _texts(view: ModelView, row: Ranked) -> list[str]:
    values = [row.value, *row.limits]
    return view.numbers.amounts(*values, decimals=None if max(map(abs, values)) < 0.01 else 3)


def _table(view: ModelView, ranking: Ranking) -> Table:
    shown = ranking.rows[:MOST_ROWS]
    title = capital(ranking.scale)
    value = view.with_ci(title, "bootstrap") if any(row.limits for row in shown) else title
    columns = columns_of(capital(view.predictor), "Rank", value, "Ranked first, %", "Selected, %")
    rows = []
    for row in shown:
        shares = ("" if share is None else view.numbers.percent(share) for share in (row.ranked_first, row.selected))
        rank = str(row.rank) if row.value else ""
        rows.append(Row([row.label, rank, view.numbers.with_limits(_texts(view, row)), *shares]))
    subject = f"{capital(view.predictor)}s" if ranking.of_predictors else "Coefficients"
    caption = f"{subject} ranked by standardised size"
    return trimmed(Table("ranking", caption, columns, rows, list(_notes(view, ranking))), always={"Rank"})


def _notes(view: ModelView, ranking: Ranking) -> Iterator[str]:
    shown = ranking.rows[:MOST_ROWS]
    with_limits = any(row.limits for row in shown)
    yield method_notes.sample(view)
    yield from _definitions(view, ranking)
    if with_limits and not all(row.signed for row in shown):
        yield "Such a size has no interval, since one could never include zero."
    if ranking.unranked:
        yield f"Not ranked, for lack of a finite estimate: {listed(map(view.names.words, ranking.unranked))}."
    if any(row.ranked_first is not None for row in shown):
        facts = view.model.bootstrap
        partial = ranking.of_predictors and facts and (facts.separated or facts.lacking or facts.failed)
        resamples = "the resamples with finite estimates" if partial else "resamples"
        yield f"Ranked first: the share of {resamples} in which it was the largest."
    if any(row.selected is not None for row in shown):
        yield "Selected: the share in which it was not zero."
    if with_limits:
        yield method_notes.bootstrap(view)
    if len(ranking.rows) > MOST_ROWS:
        yield f"The first {MOST_ROWS} of {len(ranking.rows):,} are shown."


def _definitions(view: ModelView, ranking: Ranking) -> Iterator[str]:
    unit = view.measure.standardised_unit
    if all(row.signed for row in ranking.rows):
        per = f"the {view.predictor}" if ranking.of_predictors else "its column"
        yield f"A standardised coefficient is the change, in {unit}, per standard deviation of {per}."
        if not view.predictors.additive and not ranking.of_predictors:
            yield "The columns of a curve or an interaction have no meaning by themselves."
        return
    pairs = ", averaged as a variance over all pairs of classes" if view.by_class else ""
    yield (
        f"A {view.predictor}'s size is the standard deviation of the linear predictor, in {unit}, as that "
        f"{view.predictor} alone varies over the {view.unit}{pairs}."
    )
    if any(row.signed for row in ranking.rows):
        yield "With one coefficient, that is the standardised coefficient, which is shown with its sign."
    yield "Several coefficients together have no sign, and chance alone makes their size larger."


def _forest(view: ModelView, ranking: Ranking) -> Iterator[Figure]:
    rows = ranking.rows[:MOST_DRAWN]
    trees = [
        Tree(row.label, plain_text(view.numbers.with_limits(_texts(view, row))), row.value, row.limits) for row in rows
    ]
    caption = f"{capital(ranking.scale)}s"
    if len(ranking.rows) > MOST_DRAWN:
        caption = f"The {MOST_DRAWN} largest {ranking.scale}s"
    signed = [row.signed for row in rows]
    heading = "Coefficient" if all(signed) else "Size"
    if any(row.limits for row in rows):
        caption += f", with bootstrap {view.ci}s"
        heading += f" ({view.ci})"
    if any(signed) and not all(signed):
        caption += f". A {view.predictor} with several coefficients has a size but no direction"
    return forests("ranked", f"{caption}.", trees, heading=heading, axis_label=capital(ranking.scale), ratios=False)
