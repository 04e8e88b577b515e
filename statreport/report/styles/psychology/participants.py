"""The sample's sex and age, in a sentence, where Table 1 has them."""

import re
from collections.abc import Iterator

from statreport.errors import listed
from statreport.report.model_view import ModelView
from statreport.report.sections import flow_section
from statreport.report.styles.psychology import cell_tables
from statreport.text.document import Block, Figure, Paragraph, Text, joined

SEX = re.compile(r"((participant|respondent)('s)? )?(sex|gender|female|male|woman|man)", re.IGNORECASE)
AGE = re.compile(r"((participant|respondent)('s)? )?age([ _](in )?years| at (baseline|entry))?", re.IGNORECASE)


def blocks(view: ModelView) -> Iterator[Block]:
    for block in flow_section.blocks(view):
        if isinstance(block, Figure) and _has_no_flow(view):
            continue
        if isinstance(block, Paragraph) and isinstance(block.text, tuple):
            *told, last = block.text
            if last == flow_section.TO_TABLE_ONE:
                is_empty = cell_tables.replaces_table_one(view) and cell_tables.has_only_the_design(view)
                yield Paragraph((joined([tuple(told), _sentence(view)]), "" if is_empty else last))
                continue
        yield block


def _has_no_flow(view: ModelView) -> bool:
    """A flow diagram would then show no loss."""
    is_asked = any(figure.show == "flow" for figure in view.study.figures)
    return view.data.analysed == view.data.rows and not is_asked


def _sentence(view: ModelView) -> Text:
    if view.study.weight_type == "sampling":  # whose summaries are of a population
        return ""
    sexes, age = _sexes(view), _age(view)
    if sexes:
        return (f"The sample included {sexes}", (", with a mean age of ", age) if age else "", ".")
    return ("The mean age was ", age, ".") if age else ""


def _sexes(view: ModelView) -> str:
    table, names = view.results.table1, view.names
    counts = {table.by: dict(zip(table.groups, table.n[1:], strict=True))} if table.by else {}
    counts |= {one.name: {row.level: row.n[0] for row in one.levels} for one in table.variables if not one.rows}
    name = next((name for name in counts if SEX.fullmatch(names.bare(name)) and counts[name]), None)
    if name is None:
        return ""
    people = {level: names.natural_members(name, level) or "" for level in counts[name]}
    if not all(
        words[:1].isalpha() and not words.startswith(("those", "the ", names.those)) for words in people.values()
    ):
        return ""
    total = next((one.people[0] for one in table.variables if one.name == name and one.people), table.n[0])
    noun = ""
    sexes = {level: words.partition(" ")[0].removesuffix("s") for level, words in people.items()}
    if set(sexes.values()) <= {"female", "male"}:  # which the manual avoids as nouns
        people = sexes
        noun = f" {view.people.plural if view.people else view.unit}"
    told = listed(
        f"{count:,} {people[level]} ({view.numbers.percent(count / total)}%)"
        for level, count in sorted(counts[name].items(), key=lambda pair: -pair[1])
    )
    return told + noun


def _age(view: ModelView) -> Text:
    for variable in view.results.table1.variables:
        if AGE.fullmatch(view.names.bare(variable.name)) and variable.cells and not variable.rows:
            stored = variable.cells[0] if variable.summary == "mean" else variable.moments
            if len(moments := [value for value in stored if isinstance(value, int | float)]) == 2:
                mean, sd = view.numbers.alike(moments, moments[1])
                return (view.names.with_unit(mean, variable.name), " (", view.numbers.equation("SD", sd), ")")
    return ""
