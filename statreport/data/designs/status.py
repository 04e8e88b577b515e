"""What the status in Surv() says of how each row ended: in the event, censored, or in an event that competes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.answers import as_is_line, meant_as_is
from statreport.data.design import Design
from statreport.data.designs.companions import definition
from statreport.data.formula.expressions import Scope, is_condition
from statreport.data.formula.rewriting import among_levels
from statreport.data.outcomes import Response, as_event
from statreport.data.samples.intervals import events_recur
from statreport.data.samples.sample import Sample
from statreport.data.values import as_category, kind_of, number_or_none, spelt_number
from statreport.errors import StatReportError, counted, listed, quoted
from statreport.findings.remedies import in_formula, setting
from statreport.study.formula_syntax import Node, parse_expression
from statreport.study.options import Study
from statreport.study.wording import heeds_words

NONE = "none"
"""As the option competing: every row without the event is censored."""
MOST_CODES = 10
"""A number with more values is a measurement, and no status."""
MOST_CAUSES = 4
"""Competing causes beyond these, the rarest, are taken together."""

_CENSORING_VALUE = re.compile(
    r"(?<!not )(?<!non )\b(?:(?:right ?)?cens(?:or(?:ed|ing)?)?|cnsr|alive|living|surviv(?:ed|or|ing)|lost|ltfu"
    r"|loss to follow\w*|withdr[ae]w\w*|emigrat\w+|moved|administrative|ongoing|still|\w+ free|no event"
    r"|end of (?:the )?(?:study|follow\w*|trial|observation)|(?:study|trial) end\w*)\b|^(?:none|no|false)$"
)
_DEATH = re.compile(r"\b(?:dead|died|death|deceased)\b")
_CENSORING_NAME = re.compile(
    r"(?<!not )(?<!non )\b(?:(?:is|was|right)?cens(?:or(?:ed|ing)?)?|cnsr|(?:is)?alive|survived|survivor|event free)\b"
)


def _words(text: str) -> str:
    """In lower case, with a space between the parts of isCensored, censor2 or lost_to_followup."""
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))).casefold()


def _is_censoring_flag(name: str) -> bool:
    return bool(_CENSORING_NAME.search(_words(name)))


@heeds_words()
def _says_censored(study: Study, column: str, level: str) -> bool:
    """Whether a level is called censoring, in its own words or in the study's label for it."""
    words = _words(study.labels.get(f"{column}={level}", level))
    return bool(_CENSORING_VALUE.search(words)) and not _DEATH.search(words)


@heeds_words()
def _is_labelled_censored(study: Study, column: str, level: str) -> bool:
    return f"{column}={level}" in study.labels and _says_censored(study, column, level)


def _code(response: Response, column: str, level: str) -> str:
    return next((code for code, label in response.sample.columns[column].aliases.items() if label == level), level)


def _picking(column: str, levels: Sequence[str], sample: Sample) -> str:
    """The condition that the column has one of these levels."""
    return among_levels(in_formula(column), levels, kind_of(sample.columns[column].values) == "number")


def _rows_where(condition: Node, sample: Sample, everywhere: bool = False) -> Array:
    """The analysed rows, or all of the table's, in which it is known to hold."""
    values = (lambda name: sample.columns[name].values) if everywhere else sample.values
    scope = Scope(values, {}, sample.weights, sample.aliases, where="the option competing")
    with np.errstate(all="ignore"):
        return np.asarray(scope.truth(condition) == 1)


def with_plain_event(response: Response) -> Response:
    """If one of a status's two values is called censoring, takes the other as the event.

    A column that is itself called censored is asked about, since in many data sets its 1 is the event all the same.
    """
    study = response.study
    name = response.name
    if response.written.node.kind != "name" or study.event is not None or study.baseline is not None:
        return response
    meanings = list(map(spelt_number, response.order))
    censoring = [
        _says_censored(study, name, level) if meaning is None else _is_labelled_censored(study, name, level)
        for level, meaning in zip(response.order, meanings, strict=True)
    ]
    if meant_as_is(study, name):
        return response
    if sum(censoring) == 1:
        return replace(response, study=study.changed(event=response.order[censoring.index(False)]))
    explicit = is_condition(definition(response.written.node, response.sample))
    if _is_censoring_flag(name) and not explicit and set(meanings) == {0, 1}:
        no, yes = (response.order[meanings.index(meaning)] for meaning in (0, 1))
        raise StatReportError(
            f'The status {name} is named like a flag for censoring, but Surv() takes "{yes}" for the event, which '
            f'would reverse the two. If "{yes}" means censored, write the status as '
            f"{_picking(name, [no], response.sample)}. If it is the event, set {as_is_line(study, name)}."
        )
    return response


def refuse_several_values(response: Response) -> None:
    """Names the rows of its rarest value, which is the likeliest to be a mistake."""
    order = response.order
    name = response.name
    counts = np.bincount(response.levels.codes, minlength=len(order))
    seen = (f'"{level}" ({counted(count, "row")})' for level, count in zip(order, counts.tolist(), strict=True))
    example = "status == 1"
    if response.written.node.kind == "name":
        events = [level for level in order if level not in _censoring_levels(response, name, order)]
        event = response.study.event if response.study.event in order else (events or order)[0]
        example = _picking(name, ["0" if _is_censoring_flag(name) and "0" in order else event], response.sample)
    instead = "" if response.study.event is None else " in place of the option event"
    response.refuse_rows(
        response.levels.codes == counts.argmin(),
        f"The status in Surv() needs two values, and {name} has {len(order):,}: {listed(seen, 5)}. "
        f'It is "{order[counts.argmin()]}"',
        f"Write the status as a condition for the event{instead}, such as {example}; or if one value means missing, "
        "list it in missing_values.",
    )


def competing_condition(response: Response) -> str | None:
    """What picks the rows that ended in a competing event, if any did: the option's condition, or the status's."""
    given = response.study.competing
    if given == NONE or response.times is None:
        return None
    sample = response.sample
    if given is not None:
        condition = parse_expression(given, "option competing")
        if not condition.names() or not _rows_where(condition, sample, everywhere=True).any():
            raise StatReportError(
                f"{setting('competing', given)} picks no row. Write a condition that holds where follow-up ended in a "
                f'competing event, such as "status == 2"; or set {setting("competing", NONE)}.'
            )
        picked = _rows_where(condition, sample)
        if (picked & _without_event(response)).any() or not picked.any():
            return given
        # It picks only events, as when a sensitivity analysis studies the cause that competed.
    status = definition(response.written.node, sample)
    if not is_condition(status) or response.order != ["False", "True"]:
        return None
    others = _without_event(response)
    if not set(status.names()) <= sample.columns.keys():
        return None
    if len(status.names()) == 1:
        return _other_values(response, status, others)
    return _other_causes(response, status, others)


def has_competing_events(response: Response) -> bool:
    condition = competing_condition(response) if len(response.order) == 2 else None
    if condition is None:
        return False
    picked = _rows_where(parse_expression(condition, "option competing"), response.sample)
    return bool((picked & _without_event(response)).any())


def has_recurrent_events(response: Response) -> bool:
    if response.formula.entry_name is None or len(response.order) > 2:
        return False
    return events_recur(response.times, ~_without_event(response), response.sample)


def _without_event(response: Response) -> Array:
    if len(response.order) == 1:
        return np.zeros(len(response.values), bool)
    return as_event(with_plain_event(replace(response, findings=[])), "A Cox model", multiplicative=True).values == 0


def _censoring_levels(response: Response, column: str, levels: Sequence[str]) -> list[str]:
    """The levels that are called censoring; or failing that the code 0, unless it is called a death."""
    called = [level for level in levels if _says_censored(response.study, column, level)]
    zero = [level for level in levels if number_or_none(_code(response, column, level)) == 0]
    return list(dict.fromkeys(called + [level for level in zero if not _DEATH.search(_words(level))]))


def _other_values(response: Response, status: Node, others: Array) -> str | None:
    """The condition that the one column in the status holds neither the event nor censoring."""
    sample = response.sample
    [column] = status.names()
    values = sample.values(column)
    if _is_censoring_flag(column) or not _tests_codes(status, values):
        return None
    levels = list(as_category(values[others]).categories)
    censoring = _censoring_levels(response, column, levels)
    if not censoring:
        # Some rows may have no censoring among them, though the table has.
        unused = set(as_category(sample.columns[column].values).categories) - set(as_category(values).categories)
        if not _censoring_levels(response, column, sorted(unused)):
            if len(levels) < 2:
                return None
            raise StatReportError(
                f"In the rows without the event, {column} is {quoted(levels, 5, 'or')}, and none of these is plainly "
                "censoring. Another kind of event, such as a death from another cause, would compete with the one "
                f"studied and lower its risk. Name those rows, as in "
                f"{setting('competing', _picking(column, levels[-1:], sample))}; or if all are censored, set "
                f"{setting('competing', NONE)}."
            )
    competing = [level for level in levels if level not in censoring]
    return _picking(column, competing, sample) if competing else None


def _tests_codes(status: Node, values: Array) -> bool:
    """A threshold on a score, as in grade >= 3, leaves lower scores, which are no other events."""
    if kind_of(values) == "category":
        return True
    if kind_of(values) == "date":
        return False
    known = pd.unique(values[~np.isnan(values)])
    if (known % 1).any() or any(node.kind == "call" and not node.calls("I") for node in status.walk()):
        return False
    ranks = any(node.kind == "chain" and {"<", "<=", ">", ">="} & set(node.value) for node in status.walk())
    named = re.search(r"status|event|cause|outcome|stat|fail", status.names()[0].casefold())
    return not ranks or (len(known) <= MOST_CODES and bool(named))


def _other_causes(response: Response, status: Node, others: Array) -> str | None:
    """In `died == 1 and cause == "Cancer"`, those who died of something else.

    One column says that follow-up ended in an event, and another has a cause in just those rows.
    """
    sample = response.sample
    if status.kind != "chain" or status.value[0] != "and":
        return None
    for ending in status.parts:
        rest = {name for part in status.parts if part is not ending for name in part.names()}
        if len(ending.names()) != 1 or len(rest) != 1 or rest & set(ending.names()):
            continue
        [flag], [cause] = ending.names(), rest
        ended = _rows_where(ending, sample)
        causes = as_category(sample.values(cause))
        without = set(as_category(causes[~ended]).categories)
        with_event = set(as_category(causes[ended]).categories)
        levels = list(as_category(causes[ended & others]).categories)
        flags = sample.values(flag)
        is_flag = as_category(flags[ended]).categories.size == 1 and not pd.isna(flags).any()
        is_cause = (~ended).any() and len(without) <= 1 and not without & with_event
        if is_flag and is_cause and levels and _tests_codes(status, sample.values(cause)):
            return _picking(cause, levels, sample)
    return None


@dataclass(frozen=True)
class Endings:
    codes: Array
    """For each row, 0 if censored, 1 for the event, and from 2 the competing causes."""
    column: str | None = None
    causes: Sequence[Sequence[str]] = ()
    """For each competing cause, its values of that column. Without a column there is one cause."""


def endings(design: Design) -> Endings:
    """A row with the event never competes, nor does one for which the condition cannot be told."""
    [outcome] = design.outcomes
    codes = outcome.values.astype(np.int8)
    if outcome.competing is None:
        return Endings(codes)
    condition = parse_expression(outcome.competing, "option competing")
    rows = np.flatnonzero(_rows_where(condition, design.sample) & (codes == 0))
    if not len(rows):
        return Endings(codes)
    codes[rows] = 2
    [column, *further] = condition.names()
    values = design.sample.values(column)[rows]
    if further or pd.isna(values).any() or not _tests_codes(condition, values):
        return Endings(codes, None, [[]])
    causes = as_category(values)
    ranks = np.argsort(np.argsort(-np.bincount(causes.codes, design.sample.cases[rows]), kind="stable"))
    places = np.minimum(ranks, MOST_CAUSES - 1)
    codes[rows] += places[causes.codes].astype(np.int8)
    return Endings(codes, column, [list(causes.categories[places == place]) for place in range(places.max() + 1)])
