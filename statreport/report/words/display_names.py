"""What steps and comparisons are called. `Names` has the words for variables and groups too."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from statreport.errors import listed
from statreport.report.digits import plain
from statreport.report.stored_values import known
from statreport.report.words.group_places import GroupPlaces
from statreport.results.description import Absorbed
from statreport.results.estimate_records import Compared, Histogram, WithinStratum
from statreport.results.record import Settings, Value
from statreport.text import (
    english,
    label_units,
    quantity_labels,
)

SPANS_OF_TIME = re.compile(r"(person.)?(year|month|week|day|hour)s", re.IGNORECASE)
ACCUMULATED = re.compile(
    r"((person.|pack.)?(decade|year|month|week|day|hour)|mile|acre)s( per \w+)?|(dollar|euro)s|square (feet|met\w+)",
    re.IGNORECASE,
)
"""Units of which one can have "an additional" one."""
SPAN_OF = re.compile(
    r"(year|quarter|month|week|day|hour|minute)(?:s|(?= in school)) ((?:of|in|since|with|at|on|absent|\w+ed)\b.*)"
)
COUNTED = re.compile(
    r"(?:the )?number of ((?:(?:previous|prior|potential|other) )?(?:\w+ )?"
    r"(?:\w+(?:[^aeiosuxh]|[^hisvx]e|rse)s|children))"
)
"""Of things whose singular is sure."""
FOLDS = {"2": "doubling", "10": "tenfold increase"}


@dataclass(frozen=True)
class Names(GroupPlaces):
    def step_words(self, name: str, size: Value) -> str:
        """As in "each additional year of schooling"."""
        words = self.words(name)
        if name in self.logged:
            fold = self.fold(name, size)
            return f"each {fold} {'of' if fold == 'doubling' else 'in'} {words}"
        step = self.step(name, size)
        unit = label_units.split_multiple(self.unit(self._column(name)))[1]
        if step == "1 unit" and (span := SPAN_OF.fullmatch(words)):
            return f"each additional {span[1]} {span[2]}"
        if step.endswith(("year", "years")) and not unit and words.startswith(("year", "the year", "calendar")):
            return f"each {step.replace(' years', '-year').replace('1 year', 'one-year')} increase in {words}"
        if ACCUMULATED.fullmatch(unit) and words == "mileage":
            return f"each additional {step.removeprefix('1 ')}"
        if unit == "miles" and (way := re.fullmatch("(?:the )?distance ((?:to|from) .+)", words)):
            return f"each additional {step.removeprefix('1 ')} {way[1]}"
        if ACCUMULATED.fullmatch(unit) and not english.is_quoted(words):
            return f"each additional {step.removeprefix('1 ')} of {words}"
        if step == "1 unit" and (counted := COUNTED.fullmatch(words)):
            return f"each additional {english.singular(counted[1])}"
        if (
            step == "1 unit"
            and not self.unit(name)
            and (one := quantity_labels.one_counted(words.removeprefix("the number of ")))
        ):
            return f"each additional {one}"
        if words.startswith(("the percentage ", "the proportion ")):  # whose own unit would repeat them
            step = step.replace(" percentage point", " point")
            if step.endswith(" units"):
                return f"each increase of {step.removesuffix(' units')} in {words}"
        if plain_step := re.fullmatch(r"(\S+) (unit|point)s?", step):
            return f"each {'one' if plain_step[1] == '1' else plain_step[1]}-{plain_step[2]} increase in {words}"
        return f"each increase of {step} in {words}"

    def spoken_step(self, name: str, size: Value) -> str:
        step = self.step(name, size)
        return "one unit" if step == "1 unit" else step

    def crossed(self, names: list[str]) -> str:
        return " × ".join(map(self.bare, names))

    def absorbed(self, effects: Iterable[Absorbed], most: int = 8) -> str:
        return listed((self.product(effect.columns) for effect in effects), most)

    def difference_unit(self, name: str) -> str:
        """The unit of a difference, with the space that parts it from a number."""
        scored = name in self.outcomes and quantity_labels.is_score(self.bare(name))
        return label_units.after_number(label_units.of_difference(self.unit(name) or "points" * scored))

    def time_unit(self, name: str | None) -> str:
        """The unit in a time's label, or its name if that is a unit, as "days" is; or nothing."""
        label = self.bare(name or "")
        return self.unit(name or "") or (label.lower() if SPANS_OF_TIME.fullmatch(label) else "")

    def moment(self, amount: str, name: str | None) -> str:
        """As in "365 days", or where the unit is unknown, "time 365"."""
        unit = self.time_unit(name)
        if not unit:
            return f"time {amount}"
        return f"{amount} {unit.removesuffix('s') if amount == '1' else unit}"

    def group(self, name: str, value: Value) -> str:
        """A level beside a number, where a bare code would read as another number."""
        level = self.level(name, value)
        is_clear = any(character.isalpha() or character in "<>≤≥" for character in level)
        return level if is_clear else self.setting(name, value)

    def in_legend(self, name: str, value: Value) -> str:
        """A bare "Yes" would not say to what."""
        is_an_answer = self.answer(name, value) is not None
        return f"{self.bare(name)}: {self.level(name, value)}" if is_an_answer else self.group(name, value)

    def phrase(self, name: str) -> str:
        """For the middle of a sentence, where a comma before the unit would confuse."""
        return f"{self.bare(name)} ({self.unit(name)})" if self.unit(name) else self.variable(name)

    def fold(self, name: str, size: Value) -> str:
        """A step in a logarithm, as a change in its column: "doubling", "10% increase" or "2.72-fold increase"."""
        factor = self.logged[name][1] ** known(size)
        times = plain(factor, 3)
        return FOLDS.get(times) or (f"{self.step(name, size)} increase" if factor < 2 else f"{times}-fold increase")

    def increment(self, name: str, size: Value) -> str:
        if name in self.logged:
            return f"per {self.fold(name, size)}"
        step = self.step(name, size)
        return f"per increase of {step}" if re.match(r"\S+ (per|×) ", step) else f"per {step.removeprefix('1 ')}"

    def increment_of_row(self, name: str, size: Value) -> str:
        """After the variable's name, where a count's step can be "per child"."""
        increment = self.increment(name, size)
        if increment == "per unit" and (span := SPAN_OF.fullmatch(self.words(name))):
            return f"per {span[1]}"
        one = quantity_labels.one_counted(self.words(name).removeprefix("the number of "))
        if not one and (counted := COUNTED.fullmatch(self.words(name))):
            one = english.singular(counted[1])
        return (
            f"per {re.split(' (?:in|at|during|since|per|to|under|aged|within) ', one)[0]}"
            if one and increment == "per unit"
            else increment
        )

    def setting(self, name: str, value: Value) -> str:
        level = self.level(name, value)
        return f"{self.bare(name)} = {self.with_unit(level, name) if name in self.rescaled else level}"

    def stratum(self, settings: Settings) -> str:
        return " and ".join(self.setting(name, value) for name, value in settings.items())

    def stratum_title(self, settings: Settings) -> str:
        levels = {name: self.level(name, value) for name, value in settings.items()}
        amounts = {
            name: self.with_unit(level, name) if level[-1:].isdigit() else level for name, level in levels.items()
        }
        return "; ".join(f"{self.bare(name)}: {amount}" for name, amount in amounts.items())

    def comparison(self, effect: Compared | Histogram) -> str:
        """What is compared with what: "Yes v No", or "per 10 lb"."""
        name = effect.term
        if two := self.differenced.get(name):
            return f" {self.versus} ".join(self.in_legend(two.group, value) for value in two.groups[::-1])
        less = f", relative to {self.stratum(self.relative_to[name])}" if name in self.relative_to else ""
        if effect.kind == "step":
            return self.increment(name, effect.value) + less
        pair = f"{self.level(name, effect.value)} {self.versus} {self.level(name, effect.against)}"
        return (self.with_unit(pair, name) if effect.kind == "contrast" else pair) + less

    def effect(self, effect: Compared | Histogram, with_stratum: bool = True) -> str:
        where = ""
        if with_stratum and isinstance(effect, WithinStratum | Histogram) and effect.stratum:
            where = f", where {self.stratum(effect.stratum)}"
        return f"{self.bare(effect.term)} ({self.comparison(effect)}{where})"

    def coefficient(self, term: str, level: str | None) -> str:
        return self.phrase(term) if level is None else f"{self.bare(term)}: {self.level(term, level)}"

    def event(self, name: str, event: str) -> str:
        """A label that says what happened stands alone where the event is its "yes"."""
        if name in self.labels and self.level(name, event).lower() in ("yes", "true"):
            return self.variable(name)
        return self.setting(name, event)
