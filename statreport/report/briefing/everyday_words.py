"""The figure that a briefing follows, and its values, in everyday words."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

from statreport.errors import StatReportError
from statreport.report.digits import fixed, magnitude, significant
from statreport.report.model_view import ModelView
from statreport.report.words.condition_words import condition
from statreport.results.briefing_records import Briefing, Gap
from statreport.results.capabilities import Capability
from statreport.results.record import Value
from statreport.text.english import in_quotes, in_sentence, is_plural, is_quoted, possession, singular, with_article
from statreport.text.label_units import CURRENCIES, split_multiple

DEED = re.compile(
    r"(left|bought|made|paid|churned|defaulted|purchased|cancell?ed|converted|clicked|renewed|responded|subscribed|"
    r"resigned|signed)( (an?|the|their|on|in|to|up|within|again|early|late)\b[^?:]*)?|"
    r"(switched|bought|purchased|donated|volunteered|attended|joined|upgraded|renewed)( [^?:]+)?",
    re.IGNORECASE,
)
"""A label that says what a customer or an employee did."""
DECIDED = re.compile(
    r"(\w+(?: \w+)?(?<!s)) "
    r"(accepted|approved|denied|rejected|refused|granted|cancell?ed|renewed|returned|repaid|resolved)",
    re.IGNORECASE,
)
"""A label that says what became of something, as "Loan approved" does."""
BEYOND = {"<": "under", ">": "over"}
EVENT_NOUN = re.compile(
    r"default|churn|fraud|attrition|conversion|cancellation|renewal|response|purchase|claim|failure|success|dropout|"
    r"spam|turnover|retention|adoption|completion|approval|rejection|refund|complaint|defect|error|delinquency|"
    r"bankruptcy|graduation|(re)?admission|infection|relapse|recurrence|mortality|survival",
    re.IGNORECASE,
)
"""A label that can stand before "rate"."""
YES_AND_NO = ("if yes", "if no")
"""Grammatical after any label."""
SCALE = re.compile(r"score|rating|size|index|level|grade|age|rank|count|ratio|rate|price", re.IGNORECASE)
"""A label's last word that can stand in "at a score of 3"."""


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

    @property
    def classes(self) -> str:
        """Those that count, inside a sentence."""
        first, *higher = self.briefing.classes
        return self.view.names.level_words(self.view.outcome.outcome, first) + " or above" * bool(higher)

    @cached_property
    def event(self) -> str:
        """What follows "those" for the cases that count: "who left", "with a claim" or "whose rating was high"."""
        names, outcome = self.view.names, self.view.outcome
        subject = self.outcome.removeprefix("the ")
        if self.briefing.classes:
            return f"whose {subject} was {self.classes}"
        if outcome.event is None or outcome.trials:
            return f"with {self.view.wording.words()}"
        answer = names.answer(outcome.outcome, outcome.event)
        if answer and outcome.outcome not in names.phrases and DEED.fullmatch(label := names.bare(outcome.outcome)):
            return f"who {label[0].lower()}{label[1:]}"
        if answer is None and DEED.fullmatch(label := names.level(outcome.outcome, outcome.event)):
            return f"who {label[0].lower()}{label[1:]}"
        if answer and outcome.outcome not in names.phrases and (done := DECIDED.fullmatch(names.bare(outcome.outcome))):
            thing, fate = in_sentence(done[1]), done[2].lower()
            return f"that were {fate}" if thing == singular(self.unit) else f"whose {thing} was {fate}"
        members = names.natural_members(outcome.outcome, outcome.event) or ""
        if relative := re.fullmatch(rf"(?:those|{re.escape(self.view.unit)}) ((?:who|whose|with|without) .+)", members):
            return relative[1]
        if (words := self.view.wording.words()).startswith("being "):
            return f"who were {words.removeprefix('being ')}"
        if answer is None and is_quoted(self.view.wording.words()) and not is_quoted(subject):
            return f"marked {in_quotes(names.level(outcome.outcome, outcome.event))}"
        return f"{'marked' if is_quoted(self.view.wording.words()) else 'with'} {self.view.wording.words()}"

    @property
    def event_noun(self) -> str | None:
        """As "default", where the event's label is such a word."""
        names, outcome = self.view.names, self.view.outcome
        if self.briefing.classes or outcome.event is None or outcome.trials or not self.is_share:
            return None
        is_yes = names.answer(outcome.outcome, outcome.event)
        label = names.bare(outcome.outcome) if is_yes else names.level(outcome.outcome, outcome.event)
        return label.lower() if EVENT_NOUN.fullmatch(label) else None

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
            return re.sub("^typical of ", "typical value of ", said)
        if self.event_noun:
            return f"{self.event_noun} rate{self.by_time}"
        if self.event == f"with {wording.words()}":
            return f"rate of {wording.words()}{self.by_time}"
        return f"share {self.event}{self.by_time}"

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
        texts = [fixed(value, decimals) if decimals < 8 else significant(value) for value in scaled]
        if self.is_share:
            return [_percent(value, text, decimals) for value, text in zip(scaled, texts, strict=True)]
        measured = with_unit and self.view.of_means
        return [self.amount(text, self._measured) for text in texts] if measured else texts

    def _with_cents(self, decimals: int) -> int:
        """Money never has one decimal, and a zero added to it would be a false figure."""
        multiple, _ = split_multiple(self.view.names.unit(self._measured))
        is_money = self.view.of_means and self._money("1", self._measured) is not None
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
        return f"{number[1]}{sign}{size:,.{2 if decimals == 1 else decimals}f}"

    def amount(self, text: str, name: str) -> str:
        names = self.view.names
        if text == "1" and is_plural(names.unit(name)) and not self._money(text, name):
            return names.step(name, 1)
        return self._money(text, name) or names.with_unit(text, name)

    def difference(self, value: float, with_unit: bool = True, like: float | None = None) -> str:
        """Its size alone, since a sentence has the direction; with the decimals of a difference that it is `like`."""
        size, model = (self._gap(one) for one in (value, value if like is None else like))
        decimals = min(max(1 - magnitude(model), -magnitude(size), 0), 12)
        if self.view.logarithm or self.in_percent:
            return f"{fixed(size, decimals)}%"
        text = fixed(size, self._with_cents(decimals))
        if self.view.of_means and (money := self._money(text, self._measured)):
            return money
        unit = self.view.names.difference_unit(self._measured) if self.view.of_means else self.per
        return text + (" percentage points" if self.is_share else unit) * with_unit

    def _gap(self, value: float) -> float:
        if self.in_percent:
            return abs(100 * math.expm1(value))
        return abs(100 * (self.scaled(value) - 1) if self.view.logarithm else self.scaled(value))

    def likely_range(self, lower: float, upper: float) -> str:
        """Of a difference whose direction has been told."""
        near, far = sorted((lower, upper), key=abs)
        said = f"{self.difference(near, False, far)} to {self.difference(far)}"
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
        """Where each of some figures holds. Unless the variable has been `named`, the first names it."""
        names = self.view.names
        if all(rules := [self.rule(term, value) for value in values]):
            return [f"where {rule}" for rule in rules]
        if is_number:
            return self._amounts(term, values, named)
        if named and {names.answer(term, value) for value in values} == {True, False}:
            yes, no = self._answers(term)
            return [yes if names.answer(term, value) else no for value in values]
        if named:
            members = [names.natural_members(term, value) for value in values]
            needless = re.compile(rf"\b(group|category|{re.escape(names.bare(term))})\b", re.IGNORECASE)
            if not all(who and not needless.search(who) for who in members):
                levels = [names.level(term, value) for value in values]
                return [_for_level(names.with_unit(one, term) if one[-1:].isdigit() else one) for one in levels]
        return names.places(term, values)

    def _amounts(self, term: str, values: list[Value], named: bool) -> list[str]:
        """A bare number after "at" would read as a time or a price."""
        names = self.view.names
        if not named:
            return names.places(term, values)
        bare = [names.level(term, value) for value in values]
        amounts = [self.amount(text, term) for text in bare]
        words = names.words(term).removeprefix("the ").strip("“”")
        if names.unit(term) == "%" and (self.is_share or names.unit(self.view.outcome.outcome) == "%"):
            return [f"when {'this share' if place == 0 else 'it'} is {one}" for place, one in enumerate(amounts)]
        if amounts != bare or names.unit(term) or any(isinstance(value, str) for value in values):
            return [f"at {amount}" for amount in amounts]
        counts = words.startswith("number of ") or is_plural(words) or is_plural(words.split(" ")[0])
        if counts and all(text.isdigit() for text in bare):
            things = words.removeprefix("number of ")
            first = things.split(" ")[0]
            noun = first if is_plural(first) else things if things.count(" ") < 2 else ""
            places = [f"with {'none' if text == '0' else text}" for text in bare]
            return [f"{places[0]} {noun}".rstrip() if int(bare[0]) > 1 else places[0], *places[1:]]
        if (last := words.split(" ")[-1]) == "year":
            return [f"for {text}" for text in bare]
        scale = with_article(last.lower() if SCALE.fullmatch(last) else "value")
        return [f"at {text}" if place else f"at {scale} of {text}" for place, text in enumerate(bare)]

    def _answers(self, term: str) -> tuple[str, str]:
        """For a yes and a no, straight after the label."""
        names = self.view.names
        return (f"with {names.pronoun(term, 'them')}", "without") if self.thing(term) else YES_AND_NO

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
        return f"{first} {places[0]}, against {second} {places[1]}"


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
