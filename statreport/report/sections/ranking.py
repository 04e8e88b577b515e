"""Standardised coefficients by size, where no one predictor is the study's subject."""

from collections.abc import Iterator

from statreport.document import Block, Column, Row, Table
from statreport.report import numbers, phrases, sentences
from statreport.report.figures.forest import Tree, forests
from statreport.report.names import Record
from statreport.report.view import View, limits_of, pointing

TITLE = "Ranking of predictors"
MOST_ROWS, MOST_DRAWN = 60, 25


def _texts(row: Record) -> list[str]:
    limits = _limits(row)
    small = max(abs(value) for value in (row["standardized"], *limits)) < 0.01
    return numbers.amounts(row["standardized"], *limits, decimals=None if small else 3)


def _limits(row: Record) -> list[float]:
    return limits_of(
        {
            "bootstrap_status": row["bootstrap_status"],
            **{f"bootstrap_{end}": row[f"standardized_{end}"] for end in ("lower", "upper")},
        },
        "bootstrap_",
    )


def blocks(view: View) -> Iterator[Block]:
    place = {name: index * view.several for index, name in enumerate(view.equations)}
    ranked = sorted(
        (row for row in view.model["coefficients"] if row["rank"]), key=lambda row: (place[row["outcome"]], row["rank"])
    )
    asked = view.shrunk or "ranking" in (view.study.sections or ())
    if (
        len(ranked) <= len(view.equations)
        or not asked
        and (view.model["exposure"] or view.several or not view.additive)
    ):
        return

    def label(row: Record) -> str:
        return view.names.coefficient(row) + f" ({view.subject(row['outcome'])})" * (len(view.equations) > 1)

    top, shares = ranked[0], [key for key in ("ranked_first", "selected") if ranked[0][key] is not None]
    caution = "Size is not importance: correlated predictors share their weight, and the order changes between samples."
    if sentences.no_fit_shown(view):
        yield pointing("The model has no demonstrated fit, so this order may be chance.", "ranking")
    elif top["standardized"] and not view.several:
        often = f"; it ranked first in {numbers.percent(top['ranked_first'])}% of the resamples" if shares else ""
        yield pointing(
            f"{label(top)} had the largest standardised coefficient in absolute size, {_texts(top)[0]}{often}.",
            "ranking",
            caution,
        )
    heading = "Standardised coefficient" + f" (bootstrap {view.ci})" * bool(view.model["bootstrap"])
    titles = {"ranked_first": "Ranked first, %", "selected": "Selected, %"}
    unit = (
        "standard deviations of the outcome"
        if view.linear
        else "log odds"
        if view.family == "logit"
        else "log relative risk"
    )
    notes = [
        phrases.sample(view),
        f"A standardised coefficient is the change, in {unit}, per standard deviation of its column.",
        "The columns of a curve or an interaction have no meaning by themselves." * (not view.additive),
        "Ranked first: the share of resamples in which it was the largest." * bool(shares),
        "Selected: the share in which it was not zero." * ("selected" in shares),
        phrases.bootstrap(view),
        f"The first {MOST_ROWS} of {len(ranked):,} are shown; results.json has all." * (len(ranked) > MOST_ROWS),
    ]
    yield Table(
        "ranking",
        "Coefficients ranked by standardised size",
        [Column("Predictor", numeric=False), Column("Rank"), Column(heading), *(Column(titles[key]) for key in shares)],
        [
            Row(
                [
                    label(row),
                    str(row["rank"]) if row["standardized"] else "",
                    numbers.with_limits(_texts(row)),
                    *(numbers.percent(row[key]) for key in shares),
                ]
            )
            for row in ranked[:MOST_ROWS]
        ],
        notes,
    )
    trees = [
        Tree(label(row), numbers.with_limits(_texts(row)), row["standardized"], _limits(row))
        for row in ranked[:MOST_DRAWN]
    ]
    drawn = f", with bootstrap {view.ci}s" * bool(view.model["bootstrap"])
    caption = (
        f"{f'The {MOST_DRAWN} largest standardised' if len(ranked) > MOST_DRAWN else 'Standardised'} "
        f"coefficients{drawn}."
    )
    if not view.several:
        yield from forests(
            "ranked", caption, trees, "Coefficient" + f" ({view.ci})" * bool(drawn), "Standardised coefficient", False
        )
