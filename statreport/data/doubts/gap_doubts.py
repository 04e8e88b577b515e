"""Asking about gaps that have a structure, where leaving their rows out or imputing them would mislead."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.answers import as_is_line, meant_as_is, table_line
from statreport.data.doubts.column_checks import IDENTIFIER
from statreport.data.doubts.structural_gaps import FORM, Structure, Switch, block_owner, find_structures, heads_blocks
from statreport.data.doubts.unused_columns import read_unused
from statreport.data.reading.sources import Data
from statreport.data.samples.row_selection import Selection
from statreport.data.values import TRUTH, Values, as_category, fold, is_missing, kind_of
from statreport.data.variables.derived import Derivations
from statreport.data.variables.roles import Roles
from statreport.errors import StatReportError, counted, listed, quoted
from statreport.findings.about_rows import StructuralGap
from statreport.findings.remedies import setting
from statreport.study.formula_syntax import spelled

FEWEST_GAPS = 4
NOTABLE = 0.05
"""The share of gaps from which the file's other columns are searched for their cause."""
MANY = 0.2
MOST_COLUMNS = 12
MOST_SWITCHES = 200
CHANCE = 1e-4
_NO = re.compile(r"(?i)0|n|no|false|none|never\b.*|no[nt]?[\W_].*")
_PERIOD = re.compile(r"(?i)(d|y|yr|year)_?\d{2,4}|year|time|t|period|wave|visit")
_NO_EVENT = re.compile(r"(?i).*(alive|living|cens|surviv|free|lost|ongoing|active).*")


class GapDoubts:
    """`imputed` are the columns of the data that may be imputed."""

    def __init__(
        self, selection: Selection, roles: Roles, derived: Derivations, imputed: Collection[str], data: Data
    ) -> None:
        self.study = selection.study
        self.columns = selection.columns
        self.kept = selection.kept
        self.derived = derived
        self.imputed = imputed
        self.data = data
        self.table = selection.table
        self.responses = roles.outcomes
        self.outcomes = derived.behind(roles.outcomes)
        self.predictors = derived.behind(roles.predictors)
        self.times = derived.behind(roles.columns(lambda formula: formula.times))
        self.groupings = {*self.study.cluster_columns, self.study.strata} | {
            name for formula in roles.formulas for name in (*formula.only_grouping, *formula.only_in_strata)
        }
        self.needed = [name for name in roles.needed if name not in self.groupings or name in self.predictors]
        self.gaps = {name: gaps[self.kept] for name in roles.needed if (gaps := selection.gaps_in(name)) is not None}

    def ask(self) -> list[StructuralGap]:
        """Returns the structures that raise no doubt, or have had their answer."""
        counts = {name: int(gaps.sum()) for name, gaps in self.gaps.items()}
        emptiest = sorted((name for name in counts if counts[name] >= FEWEST_GAPS), key=lambda name: -counts[name])
        told = []
        for name in [name for name in emptiest if not self.gaps[name].all()][:MOST_COLUMNS]:
            if self._follows_from_groups(name):
                continue
            source = self._source(name)
            structures = self._structures(name)
            if not meant_as_is(self.study, name, source):
                self._ask_about(name, source, structures)
            if structures:
                first = structures[0]
                told.append(
                    StructuralGap(column=source, switch=first.switch, words=first.words, rows=int(first.rows.sum()))
                )
        return list(dict.fromkeys(told))

    def _follows_from_groups(self, name: str) -> bool:
        """A lag is missing in each group's first row by its definition."""
        return not set(self.derived.grouped).isdisjoint(self.derived.behind([name]))

    def _ask_about(self, name: str, source: str, structures: Sequence[Structure]) -> None:
        if self._heads_blocks(name):
            raise self._about_blocks()
        for structure in structures:
            if self._is_another_form(structure):
                raise self._about_forms(source, structure)
        if name in self.outcomes and self._has_blank_repeats():
            raise self._about_blank_repeats(source)
        for structure in structures:
            if self._misleads(name, source, structure):
                raise self._about_skipping(source, structure)
        if self._is_blank_for_no(name, source):
            raise self._about_blanks(source)

    def _values(self, name: str) -> Values:
        return self.columns[name].values

    def _source(self, name: str) -> str:
        """The column of the data that a derived one has most of its gaps from."""
        gaps = self.gaps[name]
        sources = self.derived.sources([name])
        return max(sources, key=lambda source: is_missing(self._values(source))[self.kept][gaps].sum())

    @cached_property
    def _unused(self) -> dict[str, Values]:
        return read_unused(self.data, self.table, self.study)

    @cached_property
    def _used(self) -> dict[str, Values]:
        return {name: column.values for name, column in self.columns.items() if name not in self.derived}

    def _switches(self, columns: Mapping[str, Values]) -> dict[str, Switch]:
        """Leaves out what names clusters or people, whose values stay out of the results."""
        names = [name for name in columns if name not in self.groupings and not IDENTIFIER.fullmatch(name)]
        return {name: Switch(name, columns[name], self.kept, name in self.predictors) for name in names[:MOST_SWITCHES]}

    @cached_property
    def _used_switches(self) -> dict[str, Switch]:
        return self._switches(self._used)

    @cached_property
    def _unused_switches(self) -> dict[str, Switch]:
        return self._switches(self._unused)

    def _structures(self, name: str) -> list[Structure]:
        gaps = self.gaps[name]
        source = self._source(name)
        others = {other: switch for other, switch in self._used_switches.items() if other != source}
        for status in self.outcomes if name in self.times else ():
            # Such as "not missing(death_day)". Columns that are not yet computed hold only zeros and gaps.
            if status in self.derived and kind_of(self._values(status)) == "category":
                others[status] = Switch(status, self._values(status), self.kept)
        structures = find_structures(gaps, others, CHANCE)
        if gaps.mean() >= NOTABLE:
            structures += find_structures(gaps, self._unused_switches, CHANCE / 100)
        return structures

    def _is_another_form(self, structure: Structure) -> bool:
        """Such rows are marked as a form's, or are further rows of people who each have one with the values."""
        if FORM.fullmatch(structure.switch) and (structure.switch not in self.predictors):
            return "redcap" in fold(structure.switch) or self._hold_nothing(structure)
        modelled = structure.switch in (*self.predictors, *self.outcomes)
        return not modelled and self._lack_any(self.responses, structure.rows) and self._repeat_people(structure.rows)

    def _lack_any(self, names: Iterable[str], rows: Array) -> bool:
        return any(self.gaps[name][rows].mean() > 0.9 for name in names if name in self.gaps)

    def _repeat_people(self, rows: Array) -> bool:
        for name, values in (self._used | self._unused).items():
            if IDENTIFIER.fullmatch(name):
                people = pd.Series(values[self.kept])
                if people[~rows].is_unique and people[rows].isin(people[~rows].dropna()).mean() > 0.8:
                    return True
        return False

    @cached_property
    def _blank(self) -> Array:
        """The rows that hold none of the study's variables."""
        none = np.zeros(self.kept.sum(), bool)
        return np.asarray(np.all([self.gaps.get(name, none) for name in self.needed], axis=0))

    def _has_blank_repeats(self) -> bool:
        """Rows of another form, where no column says so."""
        if not self.gaps.keys() >= set(self.needed) or self._blank.mean() < NOTABLE:
            return False
        return self._repeat_people(self._blank)

    def _hold_nothing(self, structure: Structure) -> bool:
        blank = [name for name, gaps in self.gaps.items() if gaps[structure.rows].all()]
        return len(blank) > 1 or set(blank) >= set(self.needed)

    def _heads_blocks(self, name: str) -> bool:
        if name in self.outcomes or name in self.times or self.gaps[name].mean() < 1 / 3:
            return False
        values = self._values(self._source(name))
        filled = ~is_missing(values)
        empty = ~filled[self.kept]
        if not filled[0] or filled.all() or self.gaps[name][empty].sum() < 0.9 * empty.sum():
            return False
        # Where the outcome too is only in those rows, they are the study's cases.
        if any(is_missing(self._values(outcome))[~filled].mean() > 0.9 for outcome in self.outcomes):
            return False
        return heads_blocks(values, self._used | self._unused)

    def _misleads(self, name: str, source: str, structure: Structure) -> bool:
        """Whether to ask. If not, the complete rows give the right estimates for the groups that have the column."""
        switch = structure.switch
        unobserved = self._lack_any(self.responses, structure.rows)
        if self.times and (name in self.times or name in self.outcomes):
            return not (unobserved and self._lack_any(self.times, structure.rows))
        notable = bool(structure.rows.mean() >= NOTABLE)
        is_group = switch in self.predictors and bool(structure.levels)
        if switch in self.outcomes and name not in self.outcomes:
            return structure.leaves_one_value or notable
        if source in self.imputed and (not unobserved or self.study.auxiliary):
            return notable or is_group
        is_exposure = is_group and fold(switch) == fold(self.study.exposure or "")
        if _PERIOD.fullmatch(switch):  # a lag, which a panel's first year lacks
            return is_exposure and structure.leaves_one_value
        if is_group and (structure.leaves_one_value or (is_exposure and notable)):
            return True
        if unobserved:  # those who did not reply, or have no wage
            return False
        # A question that is not put to a group of the model, or after a "no".
        skipped = is_group or any(map(_NO.fullmatch, structure.levels))
        answered = self.gaps[name][~structure.rows].mean() <= MANY
        return bool(skipped and answered and structure.rows.mean() >= MANY)

    def _is_blank_for_no(self, name: str, source: str) -> bool:
        """A box that is ticked or left empty; or a cause of death as the status, which a survivor has none of."""
        values = self._values(source)[self.kept]
        distinct = pd.unique(values[~is_missing(values)][:5000])
        if self.gaps[name].mean() < NOTABLE or name in self.groupings or kind_of(values) == "date":
            return False
        is_status = bool(self.times) and name in self.outcomes
        if len(distinct) == 1 and len(as_category(values).categories) == 1:
            return is_status or name in self.outcomes or name in self.predictors
        if not is_status or kind_of(values) != "category" or self.gaps[name].mean() < MANY:
            return False
        followed = not any(self.gaps[time][self.gaps[name]].mean() > 0.5 for time in self.times if time in self.gaps)
        censoring = [text for text in distinct if _NO.fullmatch(text) or _NO_EVENT.fullmatch(text)]
        return followed and not censoring and len(distinct) > 1 and not any(fold(text) in TRUTH for text in distinct)

    def _seen(self, source: str, structure: Structure) -> str:
        gaps = is_missing(self._values(source))[self.kept]
        every = "" if gaps[structure.rows].all() else "nearly "
        return (
            f"{source} is missing in {every}all {counted(structure.rows.sum(), 'row')} where {structure.switch} "
            f"{structure.words}, and in {gaps[~structure.rows].sum():,} of the other {(~structure.rows).sum():,}."
        )

    def _select_line(self, condition: str) -> str:
        return setting("select", f"({self.study.select}) and ({condition})" if self.study.select else condition)

    def _derive_line(self, expressions: Mapping[str, str]) -> str:
        """Says to make each column anew, and to use it."""
        names = [f"{name}_filled" for name in expressions]
        line = table_line("derive", self.study.derive | dict(zip(names, expressions.values(), strict=True)))
        return f"set {line} and use {listed(map(spelled, names))} in place of {listed(map(spelled, expressions))}"

    def _as_is(self, *sources: str) -> str:
        return f"If the values are just unknown, set {as_is_line(self.study, *sources)}."

    def _about_forms(self, source: str, structure: Structure) -> StatReportError:
        blank = {self._source(name) for name, gaps in self.gaps.items() if gaps[structure.rows].mean() > 0.9}
        sources = [name for name in self.columns if name in blank]
        opening = f"{self._seen(source, structure)} They look like rows of another form or visit."
        if elsewhere := [name for name in self.needed if name in self.gaps and self.gaps[name][~structure.rows].all()]:
            if any(map(self._heads_blocks, self.gaps)):
                return self._about_blocks()
            return StatReportError(f"{opening} No row has both it and {elsewhere[0]}: join the forms in the data.")
        return StatReportError(
            f"{opening} If they are no part of the study, set {self._select_line(structure.opposite)}. If they are "
            f"cases of their own that lack the values, set {as_is_line(self.study, *sources)}."
        )

    def _about_blank_repeats(self, source: str) -> StatReportError:
        sources = list(dict.fromkeys(map(self._source, self.needed)))
        some = " or ".join(f"not missing({spelled(name)})" for name in sources[:MOST_COLUMNS])
        return StatReportError(
            f"Of {counted(len(self._blank), 'row')}, {self._blank.sum():,} hold none of the study's variables, and are "
            f"further rows of people who have them, like those of another form. If they are no part of the study, set "
            f"{self._select_line(some)}. If they are cases of their own, set {as_is_line(self.study, source)}."
        )

    def _filled_down(self, name: str) -> str:
        owner = block_owner(self._values(name), self._used | self._unused)
        return f"fill_down({spelled(name)}, {spelled(owner)})" if owner else f"fill_down({spelled(name)})"

    def _about_blocks(self) -> StatReportError:
        sources = dict.fromkeys(map(self._source, filter(self._heads_blocks, self.gaps)))
        heads = [name for name in sources if not meant_as_is(self.study, name)] or list(sources)
        filled = int((~is_missing(self._values(heads[0]))).sum())
        fills = {name: self._filled_down(name) for name in heads}
        return StatReportError(
            f"{heads[0]} is written in only {filled:,} of {counted(len(self.kept), 'row')}, each the first of a block, "
            f"as merged cells are saved. If a value holds for the rows below it, {self._derive_line(fills)}. "
            f"{self._as_is(*heads)}"
        )

    def _about_skipping(self, source: str, structure: Structure) -> StatReportError:
        switch = structure.switch
        is_category = kind_of(self._values(source)) == "category"
        harm = "Imputing would give them the others' values." if source in self.imputed else "They would be left out."
        if source in self.times:
            harm = "They would be left out, though every row needs a time: that of its event, or of its censoring."
            partner = self._partner(source, structure)
            which = f"If {partner} holds their time" if partner else "With the column of their time for OTHER"
            filler = spelled(partner or "OTHER")
            fill = f"ifelse(missing({spelled(source)}), {filler}, {spelled(source)})"
        else:
            filler = self._absent(source) if is_category else "0"
            which = f"If it does not apply there{'' if is_category else ', and stands for 0'}"
            fill = f"ifelse({structure.condition}, {filler}, {spelled(source)})"
        readings = []
        if kind_of(self._values(source)) != "date" or source in self.times:
            repeats = is_category and switch in self.predictors and structure.leaves_one_value
            also = f" and {spelled(switch)}" if repeats and source not in self.outcomes else ""
            readings.append(f"{which}, {self._derive_line({source: fill})}{also}.")
        if switch not in self.outcomes and source not in self.times:
            constant = switch in self.predictors and structure.leaves_one_value
            drop = f", and take {spelled(switch)} out of the model" if constant else ""
            readings.append(f"To study only the other rows, set {self._select_line(structure.opposite)}{drop}.")
        elif source not in self.times and source not in self.outcomes:
            readings = [f"A column that depends so on the outcome cannot predict it: take {spelled(source)} out."]
        # Without those rows an outcome or an exposure may have one value left, which no answer would get past.
        vital = switch in self.outcomes or fold(switch) == fold(self.study.exposure or "")
        if source in self.imputed or not (vital and structure.leaves_one_value):
            readings.append(self._as_is(source))
        return StatReportError(" ".join([self._seen(source, structure), harm, *readings]))

    def _absent(self, source: str) -> str:
        """The level for the rows that a category does not apply to."""
        return '"Censored"' if self.times and source in self.outcomes else '"Not applicable"'

    def _partner(self, time: str, structure: Structure) -> str | None:
        """The column that is filled just where a time is not, or else one that is named like a last contact."""
        kind = kind_of(self._values(time))
        filled = {
            name: ~is_missing(values)[self.kept] for name, values in self._unused.items() if kind_of(values) == kind
        }
        covering = [name for name, rows in filled.items() if rows[structure.rows].mean() > 0.9]
        named = [name for name in covering if re.search(r"(?i)last|cens|follow|contact|end|exit", name)]
        return next(iter([*(name for name in covering if filled[name][~structure.rows].mean() < 0.1), *named]), None)

    def _about_blanks(self, source: str) -> StatReportError:
        values = as_category(self._values(source)[self.kept])
        name, absent = spelled(source), self._absent(source)
        fill = f"not missing({name})" if len(values.categories) == 1 else f"ifelse(missing({name}), {absent}, {name})"
        unknown = self._as_is(source) if len(values.categories) > 1 or source in self.outcomes and self.times else ""
        return StatReportError(
            f"{source} holds only {quoted(values.categories, 5)}, and is empty in {counted(values.isna().sum(), 'row')}"
            f", which would be left out. If an empty cell means no, {self._derive_line({source: fill})}. "
            + (unknown or "Otherwise it does not vary: take it out of the model.")
        )
