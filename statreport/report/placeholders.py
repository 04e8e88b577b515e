"""Placeholders in the author's text. One is a name, or a call with constant arguments; nothing is evaluated."""

import ast
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from statreport.document import Figure, Table
from statreport.errors import StatReportError, nearest, quoted, shortened
from statreport.report import numbers, sentences
from statreport.report.names import Record
from statreport.report.view import View
from statreport.study import level_text

Display = Table | Figure


def _choose(name: Any, choices: Mapping[str, Any], what: str) -> Any:
    text = str(level_text(name))
    loose = {key.casefold(): key for key in choices}
    if text not in choices and text.casefold() not in loose:
        raise StatReportError(f'There is no {what} "{shortened(text)}". {nearest(text, choices)}')
    return choices[text if text in choices else loose[text.casefold()]]


@dataclass(frozen=True)
class Placeholders:
    """Each public method is a placeholder."""

    _view: View
    _displays: Mapping[str, Display]

    def _model(self, model: Any) -> View:
        return (
            self._view
            if model is None
            else _choose(model, {view.model["name"]: view for view in self._view.each_model()}, "model")
        )

    def _one(self, view: View, table: str, term: Any, level: Any, outcome: Any, where: Any = None) -> Record:
        name = _choose(term, {name: name for name in view.predictors}, "predictor")
        rows = [row for row in view.model[table] if row["term"] == name and row.get("status") != "reference"]
        if not rows:
            raise StatReportError(
                f"There are no absolute risks for {name}. They need it to be the exposure of a logit, in a design "
                "other than case-control."
            )
        facets: list[tuple[str, Any, Callable[[Record], Any]]] = [
            ("outcome", outcome, lambda row: row["outcome"]),
            ("level", level, lambda row: "observed" if row.get("value") is None else level_text(row["value"])),
            (
                "where",
                where,
                lambda row: ", ".join(str(level_text(value)) for value in row.get("stratum", {}).values()),
            ),
        ]
        for facet, given, read in facets:
            groups: dict[str, list[Record]] = {}
            for row in rows:
                groups.setdefault(str(read(row)), []).append(row)
            if given is None and len(groups) > 1:
                raise StatReportError(f"{name} has several estimates. Add {facet}=, one of {quoted(groups, 20, 'or')}.")
            rows = rows if given is None else _choose(given, groups, facet.replace("where", "stratum"))
        return rows[0]

    def _outcome(self, outcome: Any) -> Record:
        outcomes = {row["outcome"]: row for row in self._view.model["outcomes"]}
        if outcome is None and len(outcomes) > 1:
            raise StatReportError(f"There are several outcomes. Add outcome=, one of {quoted(outcomes, 20, 'or')}.")
        return self._view.outcome if outcome is None else _choose(outcome, outcomes, "outcome")

    def effect(self, term: Any, level: Any = None, *, outcome: Any = None, where: Any = None, model: Any = None) -> str:
        view = self._model(model)
        row = self._one(view, "effects", term, level, outcome, where)
        return view.cell(row, "bootstrap " * view.shrunk + view.ci, view.interval(row))

    def crude(self, term: Any, level: Any = None, *, outcome: Any = None, where: Any = None) -> str:
        if (row := self._one(self._view, "effects", term, level, outcome, where)["crude"]) is None:
            raise StatReportError("This model has no crude estimates. Use effect.")
        return self._view.cell(row, self._view.ci)

    def p(self, term: Any, *, outcome: Any = None, model: Any = None) -> str:
        view = self._model(model)
        crossed = {
            row["term"]: row for row in view.model["terms"] if row["predictors"] and outcome in (None, row["outcome"])
        }
        _choose(term, view.predictors | crossed, "predictor or interaction")
        row = (
            crossed[term]
            if term in crossed and (outcome or not view.several)
            else self._one(view, "predictors", term, None, outcome)
        )
        if row["p_value"] is None:
            raise StatReportError(f"{term} has no valid p-value in this model. Use effect.")
        return numbers.p_clause(row["p_value"])

    def _absolute(self, table: str, name: str, unit: str, *which: Any) -> str:
        row = self._one(self._view, table, *which)
        return numbers.with_limits(sentences.risk_texts(row, name), self._view.ci, unit)

    def risk(self, term: Any, level: Any = None, *, outcome: Any = None) -> str:
        return self._absolute("risks", "risk", "%", term, level, outcome)

    def risk_difference(self, term: Any, level: Any = None, *, outcome: Any = None) -> str:
        return self._absolute("marginal", "risk_difference", " percentage points", term, level, outcome)

    def risk_ratio(self, term: Any, level: Any = None, *, outcome: Any = None) -> str:
        return self._absolute("marginal", "risk_ratio", "", term, level, outcome)

    def metric(self, name: Any, *, corrected: Any = False, outcome: Any = None) -> str:
        metrics = self._outcome(outcome)["metrics"]
        name = _choose(name, {key: key for key in metrics}, "metric")
        if not (texts := sentences.metric_texts(name, metrics[name], bool(corrected))):
            raise StatReportError(f"This model has no {'corrected ' * bool(corrected)}value of {name}. Choose another.")
        return numbers.with_limits(texts, self._view.ci)

    def n(self, *, outcome: Any = None) -> str:
        return f"{(self._view.model if outcome is None else self._outcome(outcome))['n']:,}"

    def events(self, *, outcome: Any = None) -> str:
        if self._view.family != "logit":
            raise StatReportError("Only a binary outcome has events. Use n.")
        return f"{self._outcome(outcome)['counts'][1]:,}"

    def table(self, name: Any) -> Display:
        return _choose(name, {key: block for key, block in self._displays.items() if isinstance(block, Table)}, "table")

    def figure(self, name: Any) -> Display:
        return _choose(
            name, {key: block for key, block in self._displays.items() if isinstance(block, Figure)}, "figure"
        )


NAMES = [name for name in vars(Placeholders) if not name.startswith("_")]


def resolve(source: str, placeholders: Placeholders) -> str | Display:
    try:
        node = ast.parse(source.strip()[:1000].translate(str.maketrans("“”‘’", "\"\"''")), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        node = ast.Constant(None)
    call = node if isinstance(node, ast.Call) else ast.Call(node, [], [])
    form = f'A placeholder is a name with plain values, such as effect("smoke"). The names are {quoted(NAMES, 20)}.'
    if not isinstance(call.func, ast.Name):
        raise StatReportError(form)
    if call.func.id not in NAMES:
        raise StatReportError(f'There is no placeholder "{shortened(call.func.id)}". {nearest(call.func.id, NAMES)}')

    def constant(node: ast.expr) -> Any:
        if isinstance(node, ast.Name) and node.id in ("true", "false"):
            return node.id == "true"
        if isinstance(
            node.operand if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub) else node, ast.Constant
        ):
            return ast.literal_eval(node)
        raise StatReportError(form)

    function = getattr(placeholders, call.func.id)
    try:
        bound = inspect.signature(function).bind(
            *map(constant, call.args), **{str(word.arg): constant(word.value) for word in call.keywords}
        )
    except (TypeError, ValueError) as failure:
        raise StatReportError(
            f"{failure}. {call.func.id} takes {quoted(inspect.signature(function).parameters)}."
        ) from None
    return function(*bound.args, **bound.kwargs)
