"""The rules that choose rows, and other expressions of the formula language, in words."""

import re
from collections.abc import Iterator, Sequence

from statreport.errors import listed
from statreport.report.digits import plain
from statreport.report.words.display_names import Names
from statreport.report.words.variable_words import ASKED_BY
from statreport.results.data_records import FlowStep
from statreport.study.formula_syntax import COMPARISONS, Node, parse_expression
from statreport.study.spellings import level_text
from statreport.text import label_grammar, word_classes
from statreport.text.english import are_people, in_quotes, in_sentence, is_plural, singular

RELATIONS = {"<": "below ", "<=": "at most ", ">": "above ", ">=": "at least ", "==": "", "!=": "not "}
OF_DATES = {"<": "before ", "<=": "on or before ", ">": "after ", ">=": "on or after "}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
ARITHMETIC = {"+": "plus", "-": "minus", "*": "times", "/": "divided by", "%": "modulo", "**": "to the power"}
FUNCTIONS = {
    "I": "{}",
    "C": "{}",
    "log": "the logarithm of {}",
    "log2": "the base-2 logarithm of {}",
    "log10": "the base-10 logarithm of {}",
    "log1p": "the logarithm of one plus {}",
    "exp": "the exponential of {}",
    "sqrt": "the square root of {}",
    "abs": "the absolute value of {}",
    "center": "centred {}",
    "scale": "standardised {}",
    "cut": "bands of {}",
    "quantiles": "quantile groups of {}",
    **dict.fromkeys(("rcs", "ns", "cr"), "a spline in {}"),
    "days": "{} in days",
    "years": "{} in years",
}
MOST_VALUES = 12

QUALIFIES = re.compile(
    r"(with|without|who|whose|that|aged|lost to|followed (up )?for|(bundled|treated|diagnosed|enrolled|admitted|"
    r"recorded|born|sold|measured) (with|in|at|by|before|after|for|as|outside)) "
)
"""A reason that can follow its noun."""
UNKNOWN = re.compile(r"(.+?)(?: was| were| is| are)? (not (?:known|recorded|measured|reported)|unknown|missing)")
UNMATCHED = re.compile(r"Not matched \((.+?): (.+)\)")
"""The stored reason of a step in the flow, with the exposure and its level."""


def condition(names: Names, rule: str) -> str:
    """To follow "where": "year was 1982 or 1988"."""
    return _clause(names, parse_expression(rule, "rule"), negated=False)


def chosen_levels(rule: str) -> list[tuple[str, str]]:
    """The column and the level of each part of a rule that only picks levels; otherwise none."""
    node = parse_expression(rule, "rule")
    parts = _needed(node.parts) if _is_logical(node) and node.value[0] == "and" else [node]
    levels = []
    for part in parts:
        if not _is_comparison(part) or list(part.value) != ["=="] or part.parts[0].kind != "name":
            return []
        column, value = part.parts
        if value.kind != "text" and value.constant is None:
            return []
        levels.append((column.value, value.value if value.kind == "text" else str(level_text(value.constant))))
    return levels


def members(names: Names, rule: str, rows: str) -> str:
    """Those whom a rule keeps, as "men in Kentucky"; nothing unless its levels have natural words."""
    levels = chosen_levels(rule)
    places = [names.among(name, level) for name, level in levels]
    for (name, level), place in zip(levels, places, strict=True):
        if level == names.level(name, level) and level[-1:].isdigit() and place != f"in {names.words(name)} {level}":
            return ""
    groups = [place.removeprefix("among ") for place in places if place.startswith("among ")]
    within = [place for place in places if place.startswith("in ")]
    if not places or len(groups) > 1 or len(within) > 1 or len(groups) + len(within) < len(places):
        return ""
    if groups and within and " " in groups[0]:  # the place would seem to belong to its last word
        return ""
    whom = re.sub(rf"^(those|{re.escape(names.those)})\b", rows, groups[0]) if groups else rows
    if groups and not (whom.startswith(rows) or are_people(rows)):
        whom = f"{rows} of {whom}"
    return " ".join([whom, *within])


def reason(names: Names, given: str, rule: str | None) -> str:
    """Why rows were left out: the author's reason, or where the rule is its own reason, that rule in words."""
    if rule is None and (unmatched := UNMATCHED.fullmatch(given)):
        return f"not matched, {names.among(unmatched[1], unmatched[2])}"
    return condition(names, given) if given == rule else in_sentence(given)


def whom(names: Names, step: FlowStep) -> str:
    """The author's reason for an exclusion as words that can follow a noun; nothing unless it surely can."""
    clause = _of_several(names, step)
    return re.sub("^(who|that) were ", r"\1 was ", clause) if step.removed == 1 else clause


def _of_several(names: Names, step: FlowStep) -> str:
    told = reason(names, step.reason, step.rule)
    if step.rule in (None, step.reason):
        return ""
    if QUALIFIES.match(told):
        return told
    if told.startswith(("no ", "missing ", "unknown ", "implausible ")):
        return "" if " because " in told else f"with {told}"
    if lacking := UNKNOWN.fullmatch(told):
        return f"for {'whom' if are_people(names.those) else 'which'} {lacking[1]} {_was(lacking[1])} {lacking[2]}"
    if re.fullmatch(r"\w+-(negative|positive)|(younger|older) than \d+( years)?", told):
        return f"{'who' if are_people(names.those) else 'that'} were {told}"
    if (limit := label_grammar.threshold(told)) and word_classes.is_person(limit[0]):
        is_theirs = limit[0] == singular(names.those)
        return f"who were {limit[1]}" if is_theirs else f"whose {limit[0]} was {limit[1]}"
    if label_grammar.is_condition(told) or label_grammar.threshold(told):
        return f"with {told}"
    done = label_grammar.who(told, holds=True, again=False)
    return f"{'who' if are_people(names.those) else 'that'} {done}" if done else ""


def _was(subject: str) -> str:
    return "were" if is_plural(subject) else "was"


def quantity(names: Names, expression: str) -> str:
    """As in "the square root of age"."""
    return _amount(names, parse_expression(expression, "term"))


def _is_logical(node: Node) -> bool:
    return node.kind == "chain" and node.value[0] in ("and", "or")


def _is_comparison(node: Node) -> bool:
    return node.kind == "chain" and node.value[0] in COMPARISONS


def _clause(names: Names, node: Node, *, negated: bool) -> str:
    if node.kind == "not" or node.calls("I"):
        return _clause(names, node.parts[0], negated=negated != (node.kind == "not"))
    if _is_logical(node):
        if node.value[0] == "or" and (column := _one_column(node.parts)):
            values = [_value(names, column, part.parts[1]) for part in node.parts]
            return f"{_subject(names, column)} {'not ' * negated}{listed(values, MOST_VALUES, 'or')}"
        word = "and" if (node.value[0] == "and") != negated else "or"  # De Morgan's laws
        parts = _needed(node.parts) if word == "and" and not negated else node.parts
        return f" {word} ".join(_operand(names, part, negated=negated) for part in parts)
    if _is_comparison(node):
        pairs = zip(node.parts, node.value, node.parts[1:], strict=False)
        return (" or " if negated else " and ").join(_comparison(names, *pair, negated=negated) for pair in pairs)
    if node.calls("missing"):
        gaps = (f"{_subject(names, part)} {'recorded' if negated else 'missing'}" for part in node.parts)
        return (" and " if negated else " or ").join(gaps)
    return f"{_subject(names, node)} {'false' if negated else 'true'}"


def _one_column(parts: Sequence[Node]) -> Node | None:
    """The column, if each part says that it equals some constant."""
    if not all(_is_comparison(part) and list(part.value) == ["=="] and not part.parts[1].names() for part in parts):
        return None
    columns = [part.parts[0] for part in parts]
    return columns[0] if all(one.kind == "name" and one.value == columns[0].value for one in columns) else None


def _needed(parts: Sequence[Node]) -> list[Node]:
    """Of conditions that all hold. That a value was recorded goes without saying, where another compares it."""
    compared = {
        side.value
        for part in parts
        if _is_comparison(part) and "!=" not in part.value
        for side in part.parts
        if side.kind == "name"
    }

    def is_implied(part: Node) -> bool:
        if part.kind != "not" or not part.parts[0].calls("missing"):
            return False
        return all(column.kind == "name" and column.value in compared for column in part.parts[0].parts)

    return [part for part in parts if not is_implied(part)]


def _operand(names: Names, node: Node, *, negated: bool) -> str:
    """One that is itself compound keeps its brackets."""
    inner = node
    while inner.kind == "not" or inner.calls("I"):
        inner = inner.parts[0]
    compound = _is_logical(inner) or len(inner.parts) > (2 if _is_comparison(inner) else 1)
    clause = _clause(names, node, negated=negated)
    return f"({clause})" if compound else clause


def _subject(names: Names, node: Node) -> str:
    """With its verb."""
    return f"{_amount(names, node)} {names.was(node.value) if node.kind == 'name' else 'was'}"


def _comparison(names: Names, left: Node, operator: str, right: Node, *, negated: bool) -> str:
    if operator != "in" and not left.names():
        left, operator, right = right, MIRRORED.get(operator, operator), left
    if operator == "in":
        values = [_value(names, left, part) for part in (right.parts if right.kind == "list" else [right])]
        return f"{_subject(names, left)} {'not ' * negated}{listed(values, MOST_VALUES, 'or')}"
    operator = NEGATED[operator] if negated else operator
    is_date = right.kind == "text" and right.value[:4].isdigit() and "-" in right.value
    relation = (RELATIONS | OF_DATES if is_date else RELATIONS)[operator]
    if right.names():
        relation = {"==": "equal to ", "!=": "different from "}.get(operator, relation)
        return f"{_subject(names, left)} {relation}{_amount(names, right)}"
    return f"{_subject(names, left)} {relation}{_value(names, left, right, is_level=operator not in MIRRORED)}"


def _value(names: Names, of: Node, node: Node, *, is_level: bool = True) -> str:
    """What `of` is compared with. A number keeps all its digits, since a rounded limit would be another rule."""
    if of.kind != "name" or node.kind != "text" and node.constant is None:
        return _amount(names, node)
    name = of.value
    if node.kind == "text":
        return names.value_words(name, node.value) if is_level else node.value
    number = node.constant or 0.0
    code = str(level_text(number))
    label, answer = names.bare(name).lower(), names.answer(name, code)
    if (
        is_level
        and answer is not None
        and label in ("male", "female", "married")
        and names.words(name) == ASKED_BY[label]
    ):
        return label if answer else {"male": "female", "female": "male", "married": "unmarried"}[label]
    if is_level and names.level(name, code) != code:
        return names.value_words(name, code)
    if number == 1 and names.unit(name).endswith("s"):
        return names.step(name, number)
    return names.with_unit(names.written(name, number, _number(number)), name)


def _number(value: float) -> str:
    return plain(value, 15)


def _amount(names: Names, node: Node) -> str:
    if node.kind == "name":
        return names.words(node.value)
    if node.kind == "text":
        return in_quotes(node.value)
    if node.constant is not None:
        return _number(node.constant)
    if node.kind == "negative":
        return f"minus {_factor(names, node.parts[0])}"
    if node.kind == "not" or _is_logical(node) or _is_comparison(node) or node.calls("missing"):
        return f"an indicator of whether {_clause(names, node, negated=False)}"
    if node.kind == "chain":
        return " ".join(_arithmetic(names, node))
    if node.kind == "call" and node.value in FUNCTIONS:
        inner = _amount if node.calls("I", "C") else _factor
        return FUNCTIONS[node.value].format(inner(names, node.parts[0]))
    if node.calls("row_mean"):
        return f"the mean of {listed(_factor(names, part) for part in node.parts if part.names())}"
    if node.calls("min", "max", "least", "greatest"):
        operands = listed(_factor(names, part) for part in node.parts)
        return f"the {'least' if node.calls('min', 'least') else 'greatest'} of {operands}"
    return f"a function of {listed(map(names.words, node.names()))}" if node.names() else "a constant"


def _arithmetic(names: Names, node: Node) -> Iterator[str]:
    yield _factor(names, node.parts[0])
    for operator, part in zip(node.value, node.parts[1:], strict=True):
        yield f"{ARITHMETIC[operator]} {_factor(names, part)}"


def _factor(names: Names, node: Node) -> str:
    return f"({_amount(names, node)})" if node.kind == "chain" else _amount(names, node)
