"""How alike a propensity score made the groups. Table 1 is unweighted, so this has the weighted means."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from statreport.errors import listed
from statreport.report import digits
from statreport.report.figures import balance_plots
from statreport.report.model_view import ModelView
from statreport.report.notes.score_notes import scored_models
from statreport.report.number_format import NOT_ESTIMABLE
from statreport.report.prose import capital, named_or_counted
from statreport.report.tables.table_parts import stub
from statreport.results.balance_records import BALANCED, Balance, balance_decimals
from statreport.results.record import Value
from statreport.text.document import Block, Column, Paragraph, Pointer, Row, Table, Text, joined
from statreport.text.english import in_quotes


def blocks(main: ModelView) -> Iterator[Block]:
    for view in scored_models(main)[:1]:
        which = "" if main.score else f"The model {in_quotes(view.model.name)} used a propensity score."
        yield Paragraph(joined([which, _differences(view), _overlap(view), _sizes(view)]))
        yield _table(view)
        yield balance_plots.differences(view)
        yield balance_plots.overlap(view)


def details(main: ModelView) -> Iterator[Block]:
    """The models and outcomes that have other rows, or another score."""
    if not any(model.balance for model in main.results.fitted):
        return
    shown = [view.model.balance for view in scored_models(main)[:1]]
    for name, view in main.analyses.items():
        if view.model.balance and view.model.balance not in shown:
            shown.append(view.model.balance)
            table = _table(view)
            yield replace(table, key=f"balance-{len(shown) + 1}", caption=(table.caption, f": {name}"))


def summary_sentence(view: ModelView) -> str:
    """Imbalance is a caveat, which the limitations give."""
    if not view.model.balance or _apart(view, "after"):
        return ""
    return f"The groups were balanced on the propensity-score covariates after {view.score.method}."


def _apart(view: ModelView, stage: str) -> list[str]:
    rows = (row for row in view.model.balance if abs(getattr(row, stage) or 0) > BALANCED)
    return list(dict.fromkeys(view.names.words(row.term) for row in rows))


def _largest(view: ModelView, stage: str) -> str:
    size = max(abs(getattr(row, stage) or 0) for row in view.model.balance)
    return f"below {view.numbers.index(0.01, 2)}" if size < 0.005 else _difference(view, size)


def _difference(view: ModelView, value: float | None) -> str:
    return NOT_ESTIMABLE if value is None else view.numbers.index(value, balance_decimals(value))


def _worsened(view: ModelView) -> str:
    """Names the variable left furthest apart, if the score made it so."""
    row = max(view.model.balance, key=lambda row: abs(row.after or 0))
    before = max(abs(other.before or 0) for other in view.model.balance if other.term == row.term)
    if abs(row.after or 0) <= max(BALANCED, before + 0.01):
        return ""
    return f" (for {view.names.words(row.term)}, up from {_difference(view, before)})"


def _differences(view: ModelView) -> Text:
    method, before, after = view.score.method, _apart(view, "before"), _apart(view, "after")
    opening = f"differed in {named_or_counted(before, 'covariates', 6)}" if before else "were already similar"
    largest = f"the largest absolute {view.spelt('standardised')} difference was {_largest(view, 'before')}"
    outcome = (
        f"they still differed in {named_or_counted(after, 'covariates', 6)}"
        if after
        else "all covariates were balanced"
    )
    if after and not set(after) <= set(before):
        outcome = outcome.replace("still ", "", 1)
    return (
        f"Before {method}, the groups {opening}; {largest}",
        Pointer("balance"),
        f". After {method}, the largest was {_largest(view, 'after')}{_worsened(view)}, and {outcome}",
        Pointer("balance-plot"),
        ".",
    )


def _overlap(view: ModelView) -> Text:
    groups = view.model.balanced_groups
    outside = sum(group.outside for group in groups)
    told = "The propensity scores of the two groups covered the same range"
    if outside:
        told = f"For {view.units(outside)}, the propensity score lay outside the range of the other group"
    return (told, Pointer("overlap"), ".")


def _sizes(view: ModelView) -> str:
    if view.score.matched:  # the flow counts the pairs
        return ""
    groups = view.model.balanced_groups[::-1]
    places = view.names.places(view.model.exposure or "", [group.level for group in groups])
    sizes = [f"{round(group.effective_size):,} {place}" for group, place in zip(groups, places, strict=True)]
    largest = digits.fixed(max(group.largest_weight for group in groups), 1)
    return (
        f"The effective sample size was {listed(sizes)}. The largest weight was {largest} times the mean of its group."
    )


def _level(row: Balance) -> Value:
    """The one whose share a row gives; None for a mean."""
    return row.upper_code if row.level is None else row.level


def _means(view: ModelView, row: Balance) -> list[str]:
    before = [row.unexposed_before, row.exposed_before] * view.score.matched
    means = [mean or 0.0 for mean in (*before, row.unexposed_after, row.exposed_after)]
    if row.lower_code is not None and row.upper_code is not None:
        means = [(mean - row.lower_code) / (row.upper_code - row.lower_code) for mean in means]
    if row.is_date:
        return [str(np.datetime64(round(mean), "ms").astype("datetime64[D]")) for mean in means]
    if _level(row) is not None:
        return [digits.fixed(100 * mean, 1) for mean in means]
    return [
        view.names.written(row.term, *pair) for pair in zip(means, view.numbers.alike(means, row.sd or 1), strict=True)
    ]


def _rows(view: ModelView) -> Iterator[Row]:
    for term, of_term in groupby(view.model.balance, lambda row: row.term):
        rows, name = list(of_term), view.names.variable(term)
        if _level(rows[0]) is not None:
            yield Row([f"{name}, %", *[""] * (len(_means(view, rows[0])) + 2)], strong=True)
        for row in rows:
            cells = [*_means(view, row), _difference(view, row.before), _difference(view, row.after)]
            if _level(row) is None:
                yield Row([f"{name}, mean", *cells], strong=True)
            else:
                yield Row([view.names.level(term, _level(row)), *cells], 1)


def _table(view: ModelView) -> Table:
    score, term, groups = view.score, view.model.exposure or "", view.model.balanced_groups
    stages = ("before matching", "after matching") if score.matched else ("weighted",)
    sides = [f"{view.names.bare(term)}, {stage}" for stage in stages]
    titles = [view.observed.group_title(term, group.level) for group in groups]
    difference = f"{view.spelt('Standardised')} difference"
    columns = [stub("Characteristic"), *(Column(title, side) for side in sides for title in titles)]
    columns += [Column("Before", difference), Column("After", difference)]
    sizes = [f"{group.n:,}" for group in groups if score.matched]
    sizes += [f"{round(group.effective_size):,}" for group in groups]
    rows = [*_rows(view), Row(["N" if score.matched else "Effective sample size", *sizes, "", ""], strong=True)]
    notes = [
        f"A {difference.lower()} is the difference in means or proportions (second column minus first), divided by the "
        f"pooled standard deviation before {score.method}.",
        f"{capital(score.design)} were used, to represent {score.population}." * score.weighted,
        "The effective sample size is the squared sum of the weights over the sum of their squares." * score.weighted,
        "Figures are averages over the imputed sets." * bool(view.model.imputation),
    ]
    caption = f"Balance of the groups before and after propensity-score {score.method}"
    return Table("balance", caption, columns, rows, notes)
