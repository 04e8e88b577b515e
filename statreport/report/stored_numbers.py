"""Any stored number, by its path through the results, and how it is written."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from statreport.errors import StatReportError, nearest, quoted, shortened
from statreport.report.digits import fixed
from statreport.report.number_format import NumberFormat
from statreport.results.study_records import Results
from statreport.study.spellings import level_text

IDENTIFYING = (
    *("name", "term", "level", "value", "against", "outcome"),
    *("visit", "scale", "stratum", "group", "cause", "time", "start", "threshold", "below", "reason", "period"),
)
"""The fields that tell a table's rows apart, in the order that a path gives their values."""


def is_p_value(key: str) -> bool:
    return key.startswith("p_") or key.endswith(("_p", "_p_value"))


def number_text(numbers: NumberFormat, key: str, value: float) -> str:
    """By what its key says that it is."""
    if is_p_value(key):
        return numbers.p_value(value)
    if isinstance(value, int) or key.startswith("df") and value == round(value):
        return fixed(value, 0)
    return numbers.ratios(value)[0] if "ratio" in key.split("_") and value > 0 else numbers.significant(value)


def p_value_to(value: float, decimals: int) -> str:
    """Never rounded to zero or to one, nor onto 0.05."""
    decimals = max(decimals, 1)
    while decimals < 15 and round(value, decimals) == 0.05 != value:
        decimals += 1
    least = 10.0**-decimals
    if value < least or round(value, decimals) == 1 > value:
        return f"<{fixed(least, decimals)}" if value < least else f">{fixed(1 - least, decimals)}"
    return fixed(value, decimals)


def stored_number(results: Results, path: str) -> tuple[str, float]:
    """The number, after the last key of its path. Under "models" stand the further outcomes too."""
    node: Any = results.to_dict()
    node["models"] = [*node["models"], *node["outcome_models"]]
    for model in node["models"]:
        if len(model["outcomes"]) == 1:
            [outcome] = model["outcomes"]
            model["events"] = outcome["counts"][1] if len(outcome["counts"]) == 2 else outcome["events"]
    rest, key = path.strip("/ "), ""
    walked: list[str] = []
    while isinstance(node, dict | list):
        named = _steps(node)
        steps = _other_steps(node, named, walked, results.labels) | named
        step = _next_step(rest, steps)
        if step is None and isinstance(node, list) and len(node) == 1 and isinstance(node[0], dict):
            node = node[0]  # the only row needs no name
            if _next_step(rest, node) is None:
                raise _wrong_step(path, rest, [*named, *_steps(node)], node)
            continue
        if step is None:
            raise _wrong_step(path, rest, list(named), node)
        key = step if isinstance(node, dict) else key
        walked.append(step)
        node, rest = steps[step], rest[len(step) + 1 :]
    if rest:
        raise StatReportError(f'The path ends at "{key}". Leave out "/{shortened(rest)}".')
    if node is None:
        raise StatReportError(f'"{key}" has no value here: it does not apply, or could not be estimated.')
    if isinstance(node, bool | str):
        raise StatReportError(f'"{key}" is not a number.')
    return key, node


def _next_step(rest: str, steps: Mapping[str, Any]) -> str | None:
    """The longest that fits, since a name may itself hold a slash."""
    return max((step for step in steps if f"{rest}/".startswith(f"{step}/")), key=len, default=None)


def _steps(node: dict[str, Any] | list[Any]) -> dict[str, Any]:
    """Where each step leads: to a field, to the rows that have one value, or to an item by its place from 1."""
    if isinstance(node, dict):
        return {key: value for key, value in node.items() if value not in ([], {}) and not isinstance(value, str)}
    if not node or not all(isinstance(row, dict) for row in node):
        return {str(place): item for place, item in enumerate(node, 1)}
    steps: dict[str, list[Any]] = {}
    for field in (field for field in IDENTIFYING if any(row.get(field) not in (None, {}) for row in node)):
        groups: dict[str, list[Any]] = {}
        for row in node:
            left = {key: value for key, value in row.items() if key != field or isinstance(value, float)}
            groups.setdefault(_value_text(row.get(field)), []).append(left)
        # A value that all the rows share may be given, or passed over.
        steps = steps | groups
        if len(groups) > 1:
            return steps
    return steps if len(node) == 1 else {str(place): row for place, row in enumerate(node, 1)}


def _other_steps(
    node: dict[str, Any] | list[Any], named: Mapping[str, Any], walked: Sequence[str], labels: Mapping[str, str]
) -> dict[str, Any]:
    """A level as tables print it; and a row's place, unless that could be taken for a row's value."""
    if isinstance(node, dict):
        return {}
    steps = {word: named[level] for level, word in (("True", "Yes"), ("False", "No")) if level in named}
    steps |= {labels[key]: named[level] for level in named for term in walked if (key := f"{term}={level}") in labels}
    if not any(step.lstrip("-")[:1].isdigit() for step in named):
        steps |= {str(place): row for place, row in enumerate(node, 1)}
    return steps


def _paths_to(key: str, node: Any, depth: int) -> Iterator[str]:
    """From the node to each number of that key, within so many steps."""
    for step, below in _steps(node).items() if depth and isinstance(node, dict | list) else ():
        if step == key and below is not None:
            yield step
        else:
            yield from (f"{step}/{path}" for path in _paths_to(key, below, depth - 1))


def _value_text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(map(_value_text, value.values())) or "all"
    return "all" if value is None else str(level_text(value))


def _wrong_step(path: str, rest: str, steps: Sequence[str], node: Any) -> StatReportError:
    done = path.strip("/ ").removesuffix(rest).strip("/")
    if not rest:
        return StatReportError(f'"{shortened(done)}" is not one number. Go on with {quoted(steps, 40, "or")}.')
    step = rest.partition("/")[0]
    where = f' after "{done}"' if done else ""
    deeper = sorted(_paths_to(step, node, 3), key=lambda found: found.count("/"))
    hint = f"It is further down: go on with {quoted(deeper, 5, 'or')}." if deeper else nearest(step, steps)
    return StatReportError(f'There is no "{shortened(step)}"{where}. {hint}')
