"""Whether each effect is the same at every time, or at every threshold. It is part of the diagnostics."""

from collections.abc import Iterator

from statreport.errors import listed
from statreport.report.figures import time_to_event
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes
from statreport.report.prose import pointing
from statreport.report.tables.table_parts import stub
from statreport.text.document import Block, Column, Paragraph, Row, Table


def blocks(view: ModelView) -> Iterator[Block]:
    assumption = view.traits.assumption
    tests = {row.term: row.proportional_p for row in view.model.terms if row.proportional_p is not None}
    if assumption and tests:
        rows = [Row([view.names.variable(term), view.numbers.p_value(p)]) for term, p in tests.items()]
        overall = view.model.proportional_p
        if overall is None:
            yield pointing(f"Each term was tested for {assumption.name}.", "proportionality", _doubts(view, tests))
        else:
            told = (f"The global test of {assumption.name} gave ", view.numbers.p_clause(overall), ".")
            yield pointing(told, "proportionality", _doubts(view, tests))
            rows.append(Row(["All terms", view.numbers.p_value(overall)], strong=True))
        robust = " robust, as the standard errors are, but" if view.model.robust else ""
        notes = [
            method_notes.sample(view),
            f"Each p is from {assumption.test}, and is{robust} unadjusted for multiple tests.",
            f"A small value suggests that the {view.measure.name} {assumption.across}; a large one does not show that "
            "it is constant.",
        ]
        if untested := [view.names.words(row.term) for row in view.model.terms if row.term not in tests]:
            notes.append(f"No reliable test could be made for {listed(untested)}, whose data are sparse or separated.")
        columns = [stub("Term"), Column("p")]
        yield Table("proportionality", f"Tests of {assumption.name}", columns, rows, notes)
    elif assumption:
        why = "The test does not hold under a penalty" if view.model.penalty else "No reliable test could be made"
        yield Paragraph(f"{why}, so the assumption of {assumption.name} was not checked.")
    if view.model.schoenfeld:
        yield time_to_event.schoenfeld(view)


def _doubts(view: ModelView, tests: dict[str, float]) -> str:
    level = round(1 - view.study.confidence, 6)
    if doubtful := [view.names.words(term) for term, p in tests.items() if p < level]:
        return f"In the tests of single terms, p was below {level:g} for {listed(doubtful)}."
    return f"No single term had p below {level:g}."
