"""One order for the groups that tables set side by side: the levels', except that a trial's control arm is last."""

from collections.abc import Sequence

from statreport.report.model_view import ModelView
from statreport.results.record import Value
from statreport.study.spellings import level_text


def _are_arms(view: ModelView, term: str | None) -> bool:
    return view.study.design == "trial" and term is not None and term == view.model.exposure


def is_reversed(view: ModelView, term: str | None, levels: Sequence[str | None]) -> bool:
    """Whether these are a trial's two arms, with the control first."""
    references = (row for row in view.model.effects if row.term == term and row.status == "reference")
    return _are_arms(view, term) and len(levels) == 2 and levels[0] in {level_text(row.value) for row in references}


def reference_leads(view: ModelView, term: str, reference: Value) -> bool:
    """Whether its column stands before that of the group compared with it, as in Table 1."""
    table = view.results.table1
    if table.by != term or list(table.groups[:1]) != [level_text(reference)]:
        return False
    return not is_reversed(view, term, table.groups)
