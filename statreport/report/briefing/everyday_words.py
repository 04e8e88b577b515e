"""The figure that a briefing follows, and its values, in everyday words."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

from statreport.errors import StatReportError
from statreport.report.briefing.followed_event import FollowedEvent, followed_event
from statreport.report.digits import fixed, magnitude, significant
from statreport.report.model_view import ModelView
from statreport.report.stored_values import known
from statreport.report.words.condition_words import condition
from statreport.report.words.display_names import SPAN_OF
from statreport.results.briefing_records import Briefing, Gap
from statreport.results.capabilities import Capability
from statreport.results.record import Value
from statreport.text.english import in_quotes, in_words, is_plural, is_quoted, singular
from statreport.text.label_grammar import possession
from statreport.text.label_units import CURRENCIES, measured, split_multiple
from statreport.text.quantity_labels import as_subject, one_counted

BEYOND = {"<": "under", ">": "over"}
THINGS = re.compile(r"(\w+ )?\w+[^\Wsui]s (of|in|at|on|to|per|with|since|from|\w+(ed|ing))\b")
"""The start of a label such as "calls to customer service"."""
BUILT_UP = re.compile(r"(\w+ )?(education|schooling|experience|service|tenure|training)")
TIME_OF_DAY = re.compile(
    r"(the )?((hour|time) of (the )?day|hour of (the )?{0}|{0} hour)".format(
        "(order|arrival|departure|admission|booking|call|delivery|pick-?up|purchase|sale|start|visit)"
    ),
    re.IGNORECASE,
)
BEFORE_AN_AMOUNT = re.compile(r"(^at |^with | was | were )(?=−?[$€£]?\d|age \d)")
NEGLIGIBLE = 0.01
"""The share of a range's far limit below which its near one needs no figure."""
ROUNDED_FROM = 10_000
"""An amount of this size has three significant figures in a sentence."""
IN_MILLIONS = 10_000_000
SHORT_FIGURE = 3
"""Words, up to which the figure is named in full each time."""
LONG_LABEL = 5
"""Words, beyond which a sentence does not repeat the label that heads it."""


@dataclass(frozen=True)
class EverydayWords:
    view: ModelView
    briefing: Briefing
    in_percent: bool = False
    """Whether a difference is the logarithm of a ratio, and so is told as a percentage."""

    @property
    def is_share(self) -> bool:
        return self.view.offers(Capability.RISKS, Capability.CLASS_PROBABILITIES)

    @property
    def is_rate(self) -> bool:
        return self.view.offers(Capability.RATES) and not self.is_share

    @property
    def unit(self) -> str:
        plain = "visits" if self.view.model.schedule else "cases"
        plain = next((rows for rows in self.view.names.within.values() if rows != "observations"), plain)
        return plain if self.view.unit == "observations" else self.view.unit

    def counted(self, count: int) -> str:
        return f"{count:,} {singular(self.unit) if count == 1 else self.unit}"

    @property
    def outcome(self) -> str:
        return self.view.wording.unlogged if self.view.logarithm else self.view.wording.bare_topic

    @property
    def counts_things(self) -> bool:
        """Whether the outcome is a plural, as "visits" and "days absent" are."""
        return not is_quoted(self.outcome) and any(map(is_plural, (self.outcome, self.outcome.split(" ")[0])))

    @property
    def by_time(self) -> str:
        return self.view.wording.by_time(self.briefing.time)

    @cached_property
    def event(self) -> FollowedEvent:
        return followed_event(self.view, self.briefing.classes, self.unit)

    @property
    def figure(self) -> str:
        """What every value is, inside a sentence."""
        wording = self.view.wording
        if self.is_rate:
            return f"rate of {self.outcome}"
        if self.view.offers(Capability.COUNTS) and not self.is_share and self.counts_things:
            return f"average number of {self.outcome}"
        if not self.is_share:
            said = wording.mean_of(self._measured, "typical" if self.view.logarithm else "average")
            return re.sub("^(typical|average) of ", r"\1 figure for ", said)
        return self.event.figure + self.by_time

    @property
    def figure_was(self) -> str:
        """A subject and its verb, as in "average sales were"."""
        plural = re.fullmatch(r"(average|typical) level of (.+)", self.figure)
        return f"{plural[1]} {plural[2]} were" if plural and is_plural(plural[2]) else f"the {self.figure} was"

    @property
    def brief_figure(self) -> str:
        """The `figure`, just after it has been named."""
        if self.is_share:
            return "rate" if re.match(r"rate of |(\w+ ){1,2}rate\b", self.figure) else "share"
        return "rate" if self.is_rate else "typical figure" if self.view.logarithm else "average"

    @property
    def figure_again(self) -> str:
        """The `figure` in a later sentence, where "the share" alone would leave the reader asking of what."""
        is_short = len(self.figure.split(" ")) <= SHORT_FIGURE
        return self.figure if is_short or self.brief_figure in ("share", "typical figure") else self.brief_figure

    @property
    def deed(self) -> str | None:
        """What follows "40% of them", where the event is something that they did."""
        return self.event.predicate + self.by_time if self.is_share and self.event.predicate else None

    def members(self, term: str, values: list[Value]) -> list[str] | None:
        """As "customers with a plan" and "those without", if the levels name their cases."""
        places = self.view.names.places(term, values)
        if self.rule(term, values[0]) or not all(place.startswith("among ") and "“" not in place for place in places):
            return None
        return [place.removeprefix("among ") for place in places]

    @property
    def is_amount(self) -> bool:
        """Whether values take the outcome's unit, as those of a count of days do."""
        is_count = self.view.offers(Capability.COUNTS) and not (self.is_share or self.is_rate or self.counts_things)
        return self.view.of_means or is_count and bool(self.view.names.unit(self._measured))

    @property
    def events(self) -> int | None:
        """The count behind the overall share, where that share is simply a count over a total."""
        counts, overall = self.view.outcome.counts or [], self.briefing.overall
        if not self.is_share or len(counts) != 2 or sum(counts) != overall.n or overall.value is None:
            return None
        return counts[1] if math.isclose(counts[1] / overall.n, overall.value) else None

    @property
    def _measured(self) -> str:
        return self.view.logarithm.of if self.view.logarithm else self.view.outcome.outcome

    @cached_property
    def _per(self) -> int:
        """A rate's denominator: 1, or the least power of ten from 100 that gives it a whole part."""
        power = min(-magnitude(self.briefing.overall.value or 1), 9)
        return 10 ** max(power, 2) if self.is_rate and power > 0 else 1

    @property
    def time_watched(self) -> str:
        """What a rate's denominator counts, in the plural."""
        name = self.view.outcome.time_name
        words = self.view.names.words(name or "time")
        return self.view.names.time_unit(name) or (words if is_plural(words) else f"units of {words}")

    @property
    def per(self) -> str:
        if not self.is_rate:
            return ""
        one = singular(self.time_watched)
        return f" per {one}" if self._per == 1 else f" per {self._per:,} {self.time_watched}"

    def scaled(self, value: float) -> float:
        if self.view.logarithm:
            return float(self.view.logarithm.base**value)
        return value * (100 if self.is_share else self._per)

    def values(self, *values: float, with_unit: bool = True) -> list[str]:
        """To one precision, with a further digit where they are close."""
        scaled = [self.scaled(value) for value in values]
        largest, gap = max(map(abs, scaled)), max(scaled) - min(scaled)
        decimals = max(
            (0 if largest >= 5 or not largest else 1 - magnitude(largest)) if self.is_share else 2 - magnitude(largest),
            0,
        )
        if not self.is_share and largest < 1 and decimals:
            decimals -= 1
        decimals += 0 < gap < (5 if self.is_share else 3) * 10.0**-decimals
        decimals = self._with_cents(decimals)
        if with_unit and largest >= ROUNDED_FROM:
            decimals = min(max(2 - magnitude(largest), 1 - magnitude(gap or largest)), 0)
        texts = [fixed(value, decimals) if decimals < 8 else significant(value) for value in scaled]
        if self.is_share:
            return [_percent(value, text, decimals) for value, text in zip(scaled, texts, strict=True)]
        return [self.amount(text, self._measured) for text in texts] if with_unit and self.is_amount else texts

    @property
    def is_written_out(self) -> bool:
        """Whether a sentence's amounts are not the bare numbers, as "$5,400" is not 5.4."""
        multiple, _ = split_multiple(self.view.names.unit(self._measured))
        return self.is_amount and (multiple > 1 or self.is_money(self._measured))

    def is_money(self, name: str) -> bool:
        return self._money("1", name) is not None

    @property
    def is_rounded(self) -> bool:
        return abs(self.scaled(self.briefing.overall.value or 0)) >= ROUNDED_FROM

    def _with_cents(self, decimals: int) -> int:
        """Money never has one decimal, and a zero added to it would be a false figure."""
        multiple, _ = split_multiple(self.view.names.unit(self._measured))
        is_money = self.view.of_means and self.is_money(self._measured)
        return decimals + (is_money and decimals - magnitude(multiple) == 1)

    def _money(self, text: str, name: str) -> str | None:
        """As "$22,500", where the label's unit is "$1,000"."""
        multiple, unit = split_multiple(self.view.names.unit(name))
        label = self.view.names.variable(name)
        signs = (sign for sign, word in CURRENCIES.items() if unit in (sign, word))
        sign = next((sign for sign in signs if unit != "pounds" or sign in label), None)  # which may be a weight
        if not sign or not (number := re.fullmatch(r"(−?)([\d,]+(?:\.(\d+))?)", text)):
            return None
        decimals = max(len(number[3] or "") - magnitude(multiple), 0)
        size = float(number[2].replace(",", "")) * multiple
        for power, word in ((10**9, "billion"), (10**6, "million")):
            if size >= max(power, IN_MILLIONS) and float(f"{size:.3g}") == size:
                return f"{number[1]}{sign}{size / power:,g} {word}"
        return f"{number[1]}{sign}{size:,.{2 if decimals == 1 else decimals}f}"

    def clock(self, text: str, name: str) -> str | None:
        """As "18:30", where the variable is the time of day in hours."""
        names = self.view.names
        if not TIME_OF_DAY.fullmatch(names.bare(name).replace("_", " ")) or names.unit(name) not in ("", "h", "hours"):
            return None
        if not re.fullmatch(r"\d\d?(\.\d+)?", text) or float(text) > 24:
            return None
        hours, minutes = divmod(round(float(text) * 60), 60)
        return f"{hours:02}:{minutes:02}"

    def is_clock(self, term: str) -> bool:
        return bool(self.clock("0", term))

    def amount(self, text: str, name: str) -> str:
        names = self.view.names
        if name != self._measured and (time := self.clock(text, name)):
            return time
        if text == "1" and is_plural(names.unit(name)) and not self._money(text, name):
            return names.step(name, 1)
        return self._money(text, name) or names.with_unit(text, name)

    def difference(self, value: float, with_unit: bool = True, like: float | None = None) -> str:
        """Its size alone, since a sentence has the direction; with the decimals of a difference that it is `like`."""
        size, model = (self._gap(one) for one in (value, value if like is None else like))
        decimals = min(max(1 - magnitude(model), -magnitude(size), 0), 12)
        if self.view.logarithm or self.in_percent:
            return f"{fixed(size, decimals)}%"
        decimals = self._with_cents(decimals)
        if not decimals and self.is_rounded:
            usual = self.scaled(self.briefing.overall.value or 0)
            decimals = min(max(2 - magnitude(usual), 1 - magnitude(model), -magnitude(size)), 0)
        text = fixed(size, decimals)
        if self.view.of_means and (money := self._money(text, self._measured)):
            return money
        unit = self.view.names.difference_unit(self._measured) if self.is_amount else self.per
        if not unit and self.view.offers(Capability.COUNTS) and is_plural(self.outcome) and self.outcome.count(" ") < 2:
            unit = f" {self.outcome}"
        if self.is_amount:
            return measured(text, unit, bare=not with_unit)
        return text + (" percentage points" if self.is_share else unit) * with_unit

    def _gap(self, value: float) -> float:
        if self.in_percent:
            return abs(100 * math.expm1(value))
        return abs(100 * (self.scaled(value) - 1) if self.view.logarithm else self.scaled(value))

    def likely_range(self, lower: float, upper: float) -> str:
        """Of a difference whose direction has been told."""
        if self.is_share and not self.in_percent:
            lower, upper = max(lower, -1), min(upper, 1)
        near, far = sorted((lower, upper), key=abs)
        said = f"{self.difference(near, False, far)} to {self.difference(far)}"
        if self._gap(near) < NEGLIGIBLE * min(self._gap(far), 100):
            said = f"about zero to {self.difference(far)}"
        if lower < 0 < upper:
            said = f"{self.difference(lower, like=far)} lower to {self.difference(upper, False, far)} higher"
        return said.replace("percentage points", "points") if self.is_share else said

    def rule(self, term: str, value: Value) -> str | None:
        """In words, where a term is a comparison that the author did not name."""
        names = self.view.names
        if value not in ("True", "False") or term in self.view.results.labels or not re.search("[<>]|[=!]=", term):
            return None
        try:
            return condition(names, term if value == "True" else f"not ({term})")
        except StatReportError:  # it was a column's name
            return None

    def places(self, term: str, values: list[Value], is_number: bool = False, named: bool = False) -> list[str]:
        """Where each of some figures holds. `named` says that the variable's label heads the sentence."""
        names = self.view.names
        if all(rules := [self.rule(term, value) for value in values]):
            return [f"where {rule}" for rule in rules]
        if all(times := [self.clock(names.level(term, value), term) for value in values]):
            return [f"at {time}" for time in times]
        if is_number:
            return self._amounts(term, values, named)
        if {names.answer(term, value) for value in values} == {True, False}:
            return names.brief_places(term, values)
        if named:
            members = [names.natural_members(term, value) for value in values]
            if not all(who and "“" not in who for who in members):
                levels = [names.level(term, value) for value in values]
                if names.unit(term) or not all(map(str.isdigit, levels)):
                    told = (one if any(map(str.isalpha, one)) else names.with_unit(one, term) for one in levels)
                    return list(map(_for_level, told))
                if " " not in (noun := names.words(term)) and not is_quoted(noun) and not is_plural(noun):
                    return [f"for {noun} {one}" for one in levels]
        return names.places(term, values)

    def near(self, term: str, values: list[Value]) -> list[str]:
        """Where figures hold that are of the cases nearest to each value of a number."""
        places = self.places(term, values, is_number=True, named=True)
        if all(map(BEFORE_AN_AMOUNT.search, places)):
            return [BEFORE_AN_AMOUNT.sub(r"\1about ", place, count=1) for place in places]
        first, *others = (self.amount(self.view.names.level(term, value), term) for value in values)
        return [f"at values near {first}", *(f"near {other}" for other in others)]

    def within(self, term: str, bands: list[list[float]]) -> list[str]:
        """Where figures hold that are of the cases from one value of a number to another."""
        if all(low == high for low, high in bands):
            return self.places(term, [low for low, _ in bands], is_number=True, named=True)
        places = []
        for band in bands:
            texts = [self.view.names.level(term, end) for end in band]
            low, high = (self.amount(text, term) for text in texts)
            low = texts[0] if low.startswith(f"{texts[0]} ") and high.startswith(f"{texts[1]} ") else low
            places.append(f"at {high}" if texts[0] == texts[1] else f"at values from {low} to {high}")
        return places

    def either_side(self, term: str, low: float, high: float) -> tuple[str, str] | None:
        """As "with up to 3 calls" and "with 4 or more", where the term counts things."""
        names = self.view.names
        texts = [names.level(term, end) for end in (low, high)]
        if names.unit(term) or not (counted := _counted(names.words(term), texts)):
            return None
        return counted[0].replace("with ", "with up to ", 1) if low else counted[0], f"with {texts[1]} or more"

    def _amounts(self, term: str, values: list[Value], named: bool) -> list[str]:
        """A number must not be taken for one of the figures, so it has its unit or its variable's name."""
        names = self.view.names
        bare = [names.level(term, value) for value in values]
        amounts = [self.amount(text, term) for text in bare]
        words, unit = names.words(term), names.unit(term)
        if any(isinstance(value, str) for value in values):
            return [f"at {amount}" for amount in amounts] if named else names.places(term, values)
        if words == "age" and unit in ("", "years"):
            return [f"at age {text}" for text in bare]
        if words.split(" ")[-1] == "year" and named:
            return [f"for {text}" for text in bare]
        if not unit and (counted := _counted(words, bare)):
            return counted
        if unit in ("years", "months") and BUILT_UP.fullmatch(words):
            return [f"with {amounts[0]} of {words}", *(f"with {amount}" for amount in amounts[1:])]
        if named and unit and unit != "%" and not self.is_money(term):
            return [f"at {amount}" for amount in amounts]
        if not unit and len(values) == 2 and self._is_read_at_its_ends(term):
            ends = ("low", "high") if known(values[0]) < known(values[1]) else ("high", "low")
            amounts = [f"{end} ({text})" for end, text in zip(ends, bare, strict=True)]
        first, later = f"{as_subject(words)} was", "it was"
        is_awkward = is_quoted(words) or " who " in words or len(words.removeprefix("the ").split(" ")) > LONG_LABEL
        if named and is_awkward:
            first = f"this {'share' if unit == '%' else 'measure'} was"
        elif is_plural(words):
            first, later = f"{words} were", "they were"
        elif re.fullmatch(r"(?!the )(\w+ ){2,}(price|premium|discount|cost|value|amount|size)", words):
            first = f"the {words} was"
        return [f"when {later if place else first} {amount}" for place, amount in enumerate(amounts)]

    @cached_property
    def bent(self) -> set[str]:
        """The terms whose figures are from a straight line that fits poorly."""
        findings = [finding for finding in self.view.results.findings if finding.code == "non-linear"]
        return {term for finding in findings for term in finding.facts.get("terms", ())} - set(self.briefing.curved)

    def rests_on_curves(self, term: str) -> bool:
        """Whether the author's own model, which lacks the page's curves in other terms, shows no link."""
        curved = self.briefing.curved
        tests = [row.p_value for row in self.view.model.predictors if row.term == term and row.p_value is not None]
        return bool(curved and tests) and term not in curved and min(tests) >= self.view.significance

    def _is_read_at_its_ends(self, term: str) -> bool:
        """A curve may be read at a turn, and the author's own values may lie anywhere."""
        is_straight = any(row.term == term and row.kind == "step" for row in self.view.model.predictors)
        return is_straight and term not in (*self.view.study.at, *self.briefing.curved)

    def is_yes_or_no(self, term: str) -> bool:
        names = self.view.names
        return {names.answer(term, level) for level in names.levels.get(term, [])} == {True, False}

    def noun(self, term: str) -> str | None:
        """Its words, if they read well after "by" or in a list, as those of a question or a quoted label do not."""
        words = self.view.names.words(term)
        return None if is_quoted(words) or self.is_yes_or_no(term) and not self.thing(term) else words

    def thing(self, term: str) -> str | None:
        """What follows "with" and "without", if a yes means having something."""
        names = self.view.names
        if term not in names.phrases and names.bare(term).split(" ")[0].endswith("ed"):  # which may be a verb
            return None
        return names.words(term) if names.is_condition(term) else possession(names.bare(term))

    def against(self, gap: Gap, places: list[str]) -> str:
        first, second = self.values(gap.at_value, gap.at_against)
        return f"{first}{self.per} {places[0]}, against {second} {places[1]}"


def _counted(words: str, numbers: list[str]) -> list[str] | None:
    """As "with 2 bathrooms" and "with 1", if the words name things that are counted."""
    things = words.removeprefix("the ").removeprefix("number of ")
    whole = all(text.replace(",", "").isdigit() for text in numbers)
    plural = is_plural(things) or THINGS.match(things) and not things.endswith(("ratio", "rate", "score", "index"))
    if is_quoted(words) or not ("number of " in words or whole and plural or SPAN_OF.fullmatch(things)):
        return None
    first, *others = numbers
    named = one_counted(things) or re.sub(r"^(\w+)s\b", r"\1", things) if first == "1" else things
    if first == "0":
        others = [in_words(int(text)) if text.isdigit() and int(text) else text for text in others]
    return [f"with {'no' if first == '0' else first} {named}", *(f"with {'none' if n == '0' else n}" for n in others)]


def _for_level(level: str) -> str:
    if bound := re.fullmatch(r"([<>]) ?(\d.*)", level):
        return f"for those {BEYOND[bound[1]]} {bound[2]}"
    return f"for {in_quotes(level) if level[:1].isalpha() else level}"


def _percent(value: float, text: str, decimals: int) -> str:
    """None reads 0 or 100 unless it is."""
    least = 10.0**-decimals
    if 0 < value <= least / 2:
        return f"under {fixed(least, decimals)}%"
    return f"over {fixed(100 - least, decimals)}%" if 100 - least / 2 <= value < 100 - 1e-9 else f"{text}%"
