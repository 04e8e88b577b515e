"""Asking what a column means, where it can be read in two ways and one of them would give a wrong number."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.answers import as_is_line, as_missing, meant_as_is, table_line
from statreport.data.doubts.column_checks import identified
from statreport.data.doubts.missing_codes import ask_about_codes
from statreport.data.formula.terms import parse_formula
from statreport.data.reading.columns import TypedColumn
from statreport.data.values import TRUTH, as_category, compact_dates, fold, kind_of, level_counts, number_or_none
from statreport.data.variables.derived import Derivations
from statreport.data.variables.roles import Roles
from statreport.errors import StatReportError, counted, listed, quoted
from statreport.findings.about_columns import (
    LeadingZeros,
    MergedLongNumbers,
    RoundedCodes,
    TextReadAsMissing,
    UncalculatedFormulas,
)
from statreport.findings.finding import Finding, Labels
from statreport.findings.remedies import setting
from statreport.limits import FEWEST_NAMED_ROWS
from statreport.study.formula_syntax import GROUPED, Node, parse_expression, spelled
from statreport.study.options import Study

BLANK_WORDS = {"na", "n/a", "nan", "null", "<na>", "--", "?"}
GENOTYPE = re.compile(r"(?i)(([a-z])[/|]?\2)+")
"""Such as AA, Aa and aa, whose case is their meaning."""
MOST_LISTED_LEVELS = 20


def ask_about_readings(columns: Mapping[str, TypedColumn], study: Study) -> None:
    """Asks where reading a column left a doubt. One that has its answer is not brought up again."""
    for name, column in columns.items():
        doubts = [(finding, doubt) for finding in column.findings if (doubt := _reading(finding, name, study))]
        if doubts and not meant_as_is(study, name):
            raise StatReportError(doubts[0][1])
        for finding, _ in doubts:
            column.findings.remove(finding)


def _reading(finding: Finding, name: str, study: Study) -> str | None:
    as_is = as_is_line(study, name)
    as_codes = f"If they are codes, set {setting('categorical', [*study.categorical, name])}."
    as_amounts = f"If they are amounts, set {as_is}."
    is_amount = fold(name) in map(fold, study.per)
    match finding:
        case UncalculatedFormulas():
            return f"{finding.question()} To go without them, set {as_is}."
        case RoundedCodes():
            return f"{finding.message(Labels())} If the codes are still distinct, set {as_is}."
        case MergedLongNumbers(written=written, distinct=distinct) if not is_amount:
            return (
                f"As numbers, which keep about 16 digits, the {written:,} longer values of {name} would become "
                f"{distinct:,}. {as_codes} {as_amounts}"
            )
        case LeadingZeros(example=example) if not is_amount:
            return f'{name} holds text with leading zeros, such as "{example}". {as_codes} {as_amounts}'
        case TextReadAsMissing(among_codes=True, text=text, rows=rows):
            return (
                f'{name} holds "{text}" in {counted(rows, "row")}, among other abbreviations. If it means missing, '
                f'{as_missing(study, {name: [text]})}. If it is a real level, set missing_values = [""], so that only '
                "empty cells are missing."
            )
    return None


def ask_about_numeral_labels(
    nodes: Sequence[Node], columns: Mapping[str, TypedColumn], derived: Derivations, study: Study
) -> None:
    """Asks where an expression has a number for a column whose labels are other numbers than their codes."""
    behind = derived.behind(name for node in nodes for name in node.names())
    nodes = [*nodes, *(derived.nodes[name] for name in behind if name in derived)]
    names = [name for node in nodes for name, computed in _taken_as_numbers(node, derived) if computed]
    names += [name for node in nodes for name in _compared_with_numbers(node)]
    for name in (name for name in names if name in columns and not meant_as_is(study, name)):
        for code, label in columns[name].aliases.items():
            if number_or_none(label) not in (None, number_or_none(code)):
                raise StatReportError(
                    f'{name} has labels that are numbers other than their codes, such as {code} = "{label}". If a '
                    f'number in a rule or an expression means a label, quote it, as in {spelled(name)} == "{label}". '
                    f"If it means the code, set {as_is_line(study, name)}."
                )


@dataclass(frozen=True)
class ColumnDoubts:
    """Asks about the values in the analysed `rows`."""

    columns: Mapping[str, TypedColumn]
    rows: Array | slice
    roles: Roles
    derived: Derivations
    study: Study
    categories: set[str]
    """The folded names of those that the study says are categories."""
    classes: bool
    """Whether the outcomes are categories."""

    def ask(self, described: Sequence[str]) -> None:
        """`described` are the columns of Table 1."""
        taken = {name: self.columns[name] for name in self._quantities(described)}
        ask_about_codes(taken, self.rows, self.study)
        modelled = self.roles.columns(lambda formula: [*formula.used, *formula.companions])
        outcomes = [] if self.classes and self.study.family else self.roles.outcomes
        for name in self.derived.sources([*outcomes, *modelled, *self.study.cluster_columns]):
            if not meant_as_is(self.study, name) and (doubt := next(self._doubts(name), None)):
                raise StatReportError(doubt)

    def _quantities(self, described: Sequence[str]) -> Iterator[str]:
        nodes = [Node("name", name) for name in (*described, *self.study.auxiliary) if name not in self.roles.outcomes]
        if self.study.select:
            nodes.append(parse_expression(self.study.select, "option select"))
        if self.study.weights:
            nodes.append(Node("name", self.study.weights))
        for formula in self.roles.formulas:
            parts = [*formula.used, *formula.times, *formula.offsets, *filter(None, [formula.failures])]
            # A status, or an outcome of classes, may have any codes.
            any_codes = self.classes or formula.times
            parts += [part for part in formula.outcomes if part.node.kind != "name" or not any_codes]
            nodes += [part.node for part in parts]
        for node in nodes:
            declared = node.kind == "name" and fold(node.value) in self.categories
            for name, computed in _taken_as_numbers(node, self.derived):
                # Levels that spell numbers count as those, in the outcome of a family that the study names.
                spelt = name in self.roles.outcomes and self.study.family and self._spells_numbers(name)
                if computed or spelt or (not declared and kind_of(self.columns[name].values) == "number"):
                    yield name

    def _spells_numbers(self, name: str) -> bool:
        values = self.columns[name].values
        return kind_of(values) == "category" and None not in map(number_or_none, values.categories)

    def _doubts(self, name: str) -> Iterator[str]:
        values = self.columns[name].values
        if kind_of(values) == "category":
            if fold(name) not in map(fold, self.study.levels):
                yield from self._about_levels(name, as_category(values[self.rows]))
        elif kind_of(values) == "number" and fold(name) not in {*self.categories, *map(fold, self.study.per)}:
            bare = any(name in term for formula in self.roles.formulas for term in formula.terms)
            timed = any(time.name == name for formula in self.roles.formulas for time in formula.times)
            if bare or timed:
                yield from self._about_whole_numbers(name, values[self.rows], bare)

    def _about_whole_numbers(self, name: str, values: Array, predictor: bool) -> Iterator[str]:
        if np.nan_to_num(values[:200] % 1).any():
            return
        as_is = f"If it is a quantity, set {as_is_line(self.study, name)}."
        if compact_dates(values) is not None:
            yield (
                f"{name} seems to hold dates written as numbers, such as {np.nanmin(values):.0f}, which jump at the "
                f"end of each month and year. If so, write days({spelled(name)}) or years({spelled(name)}). {as_is}"
            )
        elif predictor and (distinct := identified(name, values)):
            written = any(name in parse_formula(model.formula or "").factors for model in self.study.each_model())
            terms = (
                'the terms before "|"' if any(formula.absorbed for formula in self.roles.formulas) else "the formula"
            )
            subtract = f'end {terms} with "- {spelled(name)}"'
            remove = f"If it is one, {subtract}."
            if len(values) >= 3 * distinct:
                remove = f"If it marks rows that belong together, {subtract} and set {setting('cluster', name)}."
            elif written:  # a row's number, fitted on purpose, spoils no other estimate
                return
            yield (
                f"{name} looks like an identifier ({distinct:,} distinct whole numbers in {counted(len(values), 'row')}"
                f"), but would be fitted as a quantity. {remove} {as_is}"
            )

    def _about_levels(self, name: str, values: pd.Categorical) -> Iterator[str]:
        levels = list(values.categories)
        rows = level_counts(values)
        as_is = as_is_line(self.study, name)
        blanks = [level for level in levels if level.casefold() in BLANK_WORDS and level != "NA"]
        if blanks and not isinstance(self.study.missing_values, list):
            yield (
                f"{name} holds {quoted(blanks)} in {counted(sum(map(rows.__getitem__, blanks)), 'row')}. If that "
                f"means missing, {as_missing(self.study, {name: blanks})}. If it is a real level, set {as_is}."
            )
        spellings: dict[str, list[str]] = {}
        for level in sorted(levels, key=lambda level: -rows[level]):
            spellings.setdefault(_bare(level), []).append(level)
        alike = [group for group in spellings.values() if len(group) > 1]
        slip = "case or spacing" if len(spellings) == len(set(map(fold, levels))) else "case, spacing or a full stop"
        if alike and self._may_identify(name, min(rows.values())):
            yield (
                f"{name} has {sum(map(len, alike)):,} levels that differ from another only by {slip}. If they "
                f"mean the same, spell them alike in the data. If they differ, set {as_is}. They may identify people, "
                "so only keep_levels = true shows them."
            )
        elif alike and not all(map(GENOTYPE.fullmatch, levels)):
            seen = (listed(f'"{level}" ({counted(rows[level], "row")})' for level in group) for group in alike[:3])
            groups = [spellings[key] for key in dict.fromkeys(map(_bare, levels))]
            yield (
                f"{name} has levels that differ only by {slip}: {'; '.join(seen)}. If they mean the same, "
                f"{self._merging(name, {group[0]: group for group in groups})}. If they differ, set {as_is}."
            )
        words = [level for level in levels if level.casefold() in TRUTH]
        numerals = [level for level in levels if number_or_none(level) is not None]
        if words and "1" in numerals and len(words) + len(numerals) == len(levels) <= 8:
            merges = {
                "No": [word for word in words if not TRUTH[word.casefold()]] + [n for n in numerals if n != "1"],
                "Yes": [word for word in words if TRUTH[word.casefold()]] + ["1"],
            }
            yield (
                f"{name} has both {quoted(words)} and the numbers {listed(numerals)}. If the numbers are codes for the "
                f"words, with 1 as yes, {self._merging(name, merges)}. If they are separate levels, set {as_is}."
            )

    def _may_identify(self, name: str, fewest_rows: int) -> bool:
        """Whether it is a column of clusters, absorbed levels or small strata, and no predictor."""
        used = [*self.roles.outcomes, *self.roles.predictors]
        if self.study.keep_levels or name in self.derived.behind(used):
            return False
        strata = self.roles.columns(lambda formula: formula.strata)
        return name in self.study.cluster_columns or name not in strata or fewest_rows < FEWEST_NAMED_ROWS

    def _merging(self, name: str, merges: Mapping[str, Sequence[str]]) -> str:
        if len(merges) > MOST_LISTED_LEVELS:
            return "spell them alike in the data"
        return f"set {table_line('levels', {**self.study.levels, name: merges})}"


def _is_match(node: Node) -> bool:
    return node.kind == "chain" and all(symbol in ("==", "!=", "in") for symbol in node.value)


def _taken_as_numbers(node: Node, derived: Derivations, *, as_number: bool = False) -> Iterator[tuple[str, bool]]:
    """Each column whose size matters, and whether that is so even if it holds levels. A bare column's need not be."""
    if node.kind == "name":
        if node.value in derived:
            yield from _taken_as_numbers(derived.nodes[node.value], derived, as_number=as_number)
        else:
            yield node.value, as_number
    elif node.calls("fill_down", *GROUPED):
        yield from _taken_as_numbers(node.parts[0], derived, as_number=as_number or node.calls("mean"))
    elif _is_match(node) or node.calls("missing", "C"):
        for part in node.parts:
            if part.kind != "name" or part.value in derived:
                yield from (use for use in _taken_as_numbers(part, derived) if use[1])
    else:
        # ifelse(x == 99, 0, x) has dealt with the code, and a choice between texts computes nothing.
        chooses = node.calls("ifelse")
        matched = [name for part in node.parts[0].walk() if _is_match(part) for name in part.names()] if chooses else []
        as_text = _chooses_text(node)
        for place, part in enumerate(node.parts):
            uses = _taken_as_numbers(part, derived, as_number=not (as_text and place))
            yield from (use for use in uses if use[0] not in matched)


def _chooses_text(node: Node) -> bool:
    return node.calls("ifelse") and any(part.kind == "text" or _chooses_text(part) for part in node.parts[1:])


def _compared_with_numbers(node: Node) -> Iterator[str]:
    """The columns in "x == 1" and "x in [1, 2]"."""
    for match in filter(_is_match, node.walk()):
        if any(part.kind == "number" for part in match.walk()):
            yield from match.names()


def _bare(level: str) -> str:
    """Folded, and without a full stop after its last word."""
    folded = fold(level)
    return folded.removesuffix(".") if folded[-2:-1].isalpha() else folded
