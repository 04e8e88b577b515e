"""Several models of one study: side by side where they estimate the same thing, and otherwise each by itself."""

from collections.abc import Iterator
from typing import Any

from statreport.document import Column, Row, Table
from statreport.errors import quoted
from statreport.report import main_table, numbers, phrases
from statreport.report.lines import Line, lines_of
from statreport.report.view import View, capital


def tables(view: View) -> Iterator[Table]:
    views = view.each_model()
    alike = [other for other in views if (other.family, other.equations) == (view.family, view.equations)]
    if len(alike) > 1:
        yield _side_by_side(alike)
    for place, other in enumerate(views, 1):
        if (other.family, other.equations) != (view.family, view.equations) and other.predictors:
            yield main_table.table(other, f"estimates-{place}", f"{other.model['name']}: ")


def _side_by_side(views: list[View]) -> Table:
    first, rows = views[0], []
    for equation in first.equations:
        found: dict[str, dict[Any, dict[int, Line]]] = {}
        for place, view in enumerate(views):
            for line in lines_of(view, equation):
                found.setdefault(line.term, {}).setdefault((line.label, line.depth, line.within), {})[place] = line
        rows += [Row([first.subject(equation)], banner=True)] * (len(first.equations) > 1)
        for (label, depth, _), lines in (item for term in found.values() for item in term.items()):
            rows.append(
                Row([label, *(_cell(view, lines.get(place)) for place, view in enumerate(views))], depth, depth == 0)
            )
    columns = [
        Column(f"{view.model['name']}\n{capital(view.short)} ({'bootstrap ' * view.shrunk}{view.ci})") for view in views
    ]
    methods: dict[str, list[str]] = {}
    for view in views:
        methods.setdefault(f"{phrases.model_name(view)}. {phrases.inference(view)}", []).append(view.model["name"])
    notes = [
        phrases.sample(first),
        "All models use the same rows, and each estimate is adjusted for the other predictors in its column.",
    ]
    notes += [f"{quoted(names)}: {method}" for method, names in methods.items()]
    caption = f"{capital(first.measures)}{' for' * (not first.linear)} {first.topic} in {len(views)} models"
    return Table("models", caption, [Column("Characteristic", numeric=False), *columns], rows, notes)


def _cell(view: View, line: Line | None) -> str:
    if line and line.effect:
        return view.cell(line.effect, limits=view.interval(line.effect))
    return numbers.p_clause(line.test["p_value"]) if line and line.test and line.test["p_value"] is not None else ""
