"""Columns made by mean(), first() and lag(), where the rest of the study would make them wrong."""

from collections.abc import Callable

from statreport.data.answers import as_is_line, meant_as_is
from statreport.data.formula.expressions import Scope
from statreport.data.samples.row_selection import Selection
from statreport.data.values import is_missing
from statreport.data.variables.derived import Derivations
from statreport.data.variables.roles import Roles
from statreport.errors import StatReportError, counted
from statreport.findings.remedies import setting_for
from statreport.study.formula_syntax import GROUPED, Node, spelled


def ask_about_groups(selection: Selection, roles: Roles, derived: Derivations, scope: Callable[[str], Scope]) -> None:
    """`scope` evaluates a part of the named column's expression, on all rows."""
    study = selection.study
    for name in derived.behind(roles.needed):
        if name not in derived.grouped:
            continue
        where = f'{name} = "{derived.expressions[name]}"'
        gaps = selection.gaps_in(name)
        if study.imputing and gaps is not None:
            raise StatReportError(
                f"{where} is missing in {counted(gaps.sum(), 'row')}, and a value from other rows cannot be imputed. "
                f"Leave those rows out with {setting_for('exclude', f'No {name}', f'missing({spelled(name)})')}, or "
                "leave imputation out."
            )
        for call in (node for node in derived.nodes[name].walk() if node.calls(*GROUPED)):
            values = call.parts[0]
            if call.calls("mean") and study.weight_type == "frequency":
                raise StatReportError(f"In {where}, mean() would ignore the frequency weights. Put it in the data.")
            if call.calls("mean") and study.imputing and is_missing(scope(name).value(values))[selection.kept].any():
                raise StatReportError(
                    f"In {where}, mean() would not follow the imputed values. Leave it out, or leave imputation out."
                )
            explains = name in derived.behind(roles.predictors) and not meant_as_is(study, name)
            if explains and values.kind == "name" and values.value in roles.outcomes:
                _refuse_outcome_as_predictor(call, name, scope(name), selection)


def _refuse_outcome_as_predictor(call: Node, name: str, scope: Scope, selection: Selection) -> None:
    if call.calls("mean"):
        remedy = "Remove it from the formula."
    elif call.calls("first") and (scope.truth(_is_first(call))[selection.kept] == 1).any():
        remedy = f'Leave each group\'s first row out, as with select = "{call.parts[2].names()[0]} > 1".'
    else:
        return
    raise StatReportError(
        f"The predictor {name} holds a row's own outcome, {call.parts[0].value}, which would then explain itself. "
        f"{remedy} If that is meant, set {as_is_line(selection.study, name)}."
    )


def _is_first(call: Node) -> Node:
    _, group, order = call.parts
    return Node("chain", ("==",), (order, Node("call", "first", (order, group, order))))
