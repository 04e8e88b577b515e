"""What the outcome, its event and its classes are called."""

import math
import re

from statreport.errors import counted
from statreport.report.digits import plain
from statreport.report.model_facts import ModelFacts
from statreport.report.words.display_names import SPANS_OF_TIME
from statreport.results.capabilities import Capability
from statreport.results.description import OutcomeSummary
from statreport.text import event_labels
from statreport.text.english import (
    are_people,
    in_quotes,
    in_words,
    is_plural,
    is_quoted,
    opening,
    with_article,
    without_article,
)
from statreport.text.label_grammar import is_condition, is_event
from statreport.text.level_labels import is_degree, stands_alone
from statreport.text.quantity_labels import takes_mean, what_is_averaged

DAYS_IN_A_YEAR = 365.25
GRADED = re.compile(r"^(?!the )(.* )?(grade|level|score|stage|class|rating|category)$")
COUNTED_THINGS = re.compile(r"(?<=s) (\w+ed|born|made|seen|sold|taken|won|lost|caught|written)\b.*")
"""What follows them, as in "articles published"."""
OFTEN = re.compile(r"(almost |nearly )?(every day|daily|always|(very )?often|frequently|(all|most) of the time)")
BETTER = re.compile(r"^(?!no |not |un).*\b(improve(d|ment)|better|excellent|good( recovery)?|recovered|cured)$")
WORSE = re.compile(r"^(?!no |not ).*\b(death|dead|died|deteriorat(ed|ion)|worse(ned|ning)?|poor|bad)$")
AN_AMOUNT = re.compile(
    r"(?:(?:less|fewer|more) than |under |over |at least |up to |[<>≤≥] ?)?(\d+(?:\.\d+)?)(?:(?:[–-]| to )[\d.]+)?"
    r"(?: or (?:less|fewer|more))? (?!or )([a-z]+?)s?(?: or (?:less|fewer|more))?"
)
"""As "6 hours" or "8 hours or more"."""
QUALIFIED = ("vote", "preference", "affiliation")
"""Outcomes that a class's name can stand before, as in "a Labour vote"."""
ASKED = re.compile(r"\b(views?|opinions?|attitudes?|agreement|answers?|respondents)\b")
RULED = re.compile(r"\b(verdicts?|sentenc(e|es|ed|ing)|convict(ion|ed)|acquitt(al|ed)|death penalty|rulings?|parole)\b")
"""What a court decides is no state, and so has no prevalence."""


def _ascend(labels: list[str]) -> bool:
    """Whether they are amounts of one unit, from the least to the most."""
    found = [match for label in labels if (match := AN_AMOUNT.fullmatch(label))]
    amounts = [float(match[1]) for match in found]
    is_one_scale = len(found) == len(labels) and len({match[2] for match in found}) == 1
    return is_one_scale and amounts == sorted(amounts) and amounts[0] < amounts[-1]


class OutcomeWords:
    """Where a method takes an equation, None stands for the first outcome."""

    def __init__(self, facts: ModelFacts) -> None:
        self.facts, self._names, self._outcome = facts, facts.names, facts.outcome
        event = self.words() if self._outcome.event is not None and not facts.several else ""
        self.is_welcome, self.is_harm = event_labels.is_welcome(event), event_labels.is_harm(event)
        """Each is sure, so an event may be neither."""
        self.risk, self.risks = self._chance_of(event)

    def _chance_of(self, event: str) -> tuple[str, str]:
        """A state has a prevalence, a harm that happens has a risk, and what is welcome or chosen has a probability."""
        words, deed = self.facts.style.words, self.deed() if event else None
        at_one_time = self.facts.study.design == "cross-sectional" and not self.facts.offers(Capability.RISKS_BY_TIME)
        is_chosen = event_labels.is_a_choice(event) or RULED.search(event) or deed and not self.is_harm
        if at_one_time and not (is_chosen or self.is_welcome or is_event(event)):
            of_one_person = self.facts.study.thresholds or self.facts.study.validation
            if of_one_person and not self.facts.model.exposure and not self.facts.offers(Capability.RISK_RATIOS):
                return "probability", "probabilities"
            return words.prevalence, words.prevalences
        if (is_chosen or self.is_welcome) and words.risk == "risk":
            return "probability", "probabilities"
        return words.risk, words.risks

    @property
    def caveat(self) -> str:
        return self.facts.measure.caveat.format(risk=self.risk)

    @property
    def topic(self) -> str:
        """The outcome, or all of them, inside a sentence or a caption."""
        return f"{in_words(len(self.facts.model.outcomes))} outcomes" if self.facts.several else self.words()

    @property
    def bare_topic(self) -> str:
        """The topic without its event or unit."""
        words = self._names.words(self._outcome.outcome)
        if self._names.labelled_equality(self._outcome.outcome):
            return self.topic
        return self.topic if self.facts.several or is_quoted(words) and self.deed() else words

    @property
    def unlogged(self) -> str:
        assert self._outcome.logarithm
        return self._names.words(self._outcome.logarithm.of)

    def summary(self, equation: str | None) -> OutcomeSummary:
        return next((outcome for outcome in self.facts.model.outcomes if outcome.outcome == equation), self._outcome)

    def subject(self, equation: str | None = None) -> str:
        """What an equation is about, as a title: the outcome, its event, or a class against the baseline."""
        if self.facts.by_class and equation is not None:
            return f"{self.class_name(equation)} v {self.class_name(self.facts.model.baseline)}"
        outcome = self.summary(equation)
        if outcome.event is None or outcome.trials:
            return self._names.phrase(outcome.outcome)
        if self._names.labelled_equality(outcome.outcome) and not is_quoted(words := self.words(equation)):
            return opening(words)
        return self._names.event(outcome.outcome, outcome.event)

    def words(self, equation: str | None = None) -> str:
        """`subject` inside a sentence."""
        if self.facts.by_class and equation is not None:
            return f"{self.class_words(equation)} rather than {self.class_words(self.facts.model.baseline)}"
        outcome = self.summary(equation)
        words, named = self._names.words(outcome.outcome), self._names.is_named(outcome.outcome)
        if outcome.trials:
            return words if is_quoted(words) or named else in_quotes(words)
        if outcome.logarithm and not named:
            return f"log {self._names.words(outcome.logarithm.of).removeprefix('the ')}"
        if deed := self.deed(equation):
            return deed.noun
        if outcome.event is not None and self._is_the_label(outcome):
            return self._names.words(self._event_of(outcome)[0])
        return words if outcome.event is None else self._names.event_words(outcome.outcome, outcome.event)

    def deed(self, equation: str | None = None) -> event_labels.Deed | None:
        """Where the event's label is a verb or a state, and the author gave it no phrase."""
        outcome, names = self.summary(equation), self._names
        name, event = outcome.outcome, outcome.event
        if event is None or outcome.trials:
            return None
        name, event = self._event_of(outcome)
        if name not in names.labels or name in names.phrases or names.level_phrase(name, event):
            return None
        if names.answer(name, event) or self._is_the_label(outcome):
            told = event_labels.deed(names.bare(name), of_people=names.those == "those" or are_people(names.those))
            return event_labels.of_rows(told, names.those)
        if names.answer(name, event) is False:
            return None
        told = event_labels.deed_of_level(names.bare(name), names.level_words(name, event), names.those)
        return event_labels.of_rows(told, names.those)

    def _event_of(self, outcome: OutcomeSummary) -> tuple[str, str]:
        """The column and its level, also where the outcome is a condition such as status == 1."""
        assert outcome.event is not None
        holds = self._names.answer(outcome.outcome, outcome.event)
        return holds and self._names.labelled_equality(outcome.outcome) or (outcome.outcome, outcome.event)

    def _is_the_label(self, outcome: OutcomeSummary) -> bool:
        """Whether the label names the event, as "Death" does for an unlabelled code at which follow-up ends."""
        name, code = self._event_of(outcome)
        first, *rest = self._names.bare(name).lower().split(" ")
        if rest and name in self._names.labels and first == self._names.level(name, code).lower():
            return True  # "Low birth weight", at the level "low"
        done = event_labels.deed(self._names.level(name, code))
        if rest and name in self._names.labels and done and done.noun == first:
            return True  # "Death from smallpox", at the level "died"
        is_generic = self._names.level(name, code).lower() in ("failure", "event", "case")
        if is_generic and name in self._names.labels and is_condition(self._names.bare(name)):
            return first == "loss" or event_labels.is_harm(self._names.bare(name).lower())
        if not outcome.time_name or not code.isdigit() or code == "0" or self._names.is_named(f"{name}={code}"):
            return False
        label = self._names.bare(name)
        return name in self._names.labels and (is_event(label) or event_labels.is_harm(label.lower()))

    def fitting(self, words: str) -> str:
        """A hazard's words for this event: a welcome one has a rate."""
        return words.replace("hazard", "rate") if self.is_welcome and "subdistribution" not in words else words

    def class_name(self, name: str | None) -> str:
        label = self._names.level(self._outcome.outcome, name)
        return label if any(character.isalpha() for character in label) else f"{self._class_noun} {label}"

    @property
    def _class_noun(self) -> str:
        """What stands before a class that is a bare number."""
        graded = GRADED.search(self._names.words(self._outcome.outcome))
        return graded[2] if graded and self._names.is_named(self._outcome.outcome) else "class"

    def class_words(self, name: str | None) -> str:
        if phrase := self._names.level_phrase(self._outcome.outcome, name):
            return phrase
        label = self._names.level_words(self._outcome.outcome, name)
        if not any(character.isalpha() for character in label):
            return f"{self._class_noun} {label}"
        classes = self._names.all_level_words(self._outcome.outcome) or [label]
        if all(AN_AMOUNT.fullmatch(one) for one in classes):
            return label
        if not all(map(stands_alone, classes)):
            return in_quotes(label)
        words = self._names.words(self._outcome.outcome)
        outcome = "vote" if re.fullmatch(r"\w+ vote|vote choice", words) else words
        return with_article(f"{label} {outcome}") if outcome in QUALIFIED and label[:1].isupper() else label

    def higher(self, *, named: bool = False) -> str:
        """What an ordinal ratio is of. Unless the classes are numbers or degrees, only the last says which way."""
        words, classes = self.words(), self.facts.classes
        ends = [self._names.level(self._outcome.outcome, name).lower() for name in (classes[0], classes[-1])]
        if not any(map(str.isalpha, "".join(ends))) or is_degree(ends[1]) and ends[1].endswith(("high", "severe")):
            bare = without_article(words)
            return f"a higher {bare}" if GRADED.search(bare) else f"a higher level of {words}"
        if words.startswith("frequency of ") and OFTEN.fullmatch(ends[1]):
            return f"more frequent {words.removeprefix('frequency of ')}"
        if BETTER.search(ends[1]) and WORSE.search(ends[0]) or WORSE.search(ends[1]) and BETTER.search(ends[0]):
            return f"{'better' if BETTER.search(ends[1]) else 'worse'} {words}"
        if _ascend([self._names.level_words(self._outcome.outcome, name) for name in classes]):
            return f"a higher category of {words}"
        last = self.class_words(classes[-1])
        if not named:
            return f"{words} being nearer {last}"
        if ASKED.search(f"{words} {self.facts.unit}"):
            return f"an answer nearer {last} on {words}"
        return f"a category of {words} nearer {last}"

    def modelled(self, equation: str | None = None, article: str = "", *, named: bool = False) -> str:
        """What rises or falls: "risk of death". `article` stands before a "mean of", which cannot do without one.

        `named` says that the outcome has just been named.
        """
        facts, outcome, words = self.facts, self.summary(equation), self.words(equation)
        if facts.offers(Capability.THRESHOLDS):
            return f"{facts.measure.modelled.partition(' of ')[0]} of {self.higher(named=named)}"
        if facts.of_means and outcome.logarithm:
            unlogged = self._names.words(outcome.logarithm.of)
            return unlogged if article else without_article(unlogged)
        if facts.offers(Capability.COUNTS) and outcome.time is not None:
            return f"rate of {words.removeprefix('number of ')}"
        if facts.offers(Capability.COUNTS) and (is_plural(COUNTED_THINGS.sub("", words)) or SPANS_OF_TIME.match(words)):
            return f"mean number of {words}"
        if facts.offers(Capability.COUNTS, Capability.MEAN_DIFFERENCES):
            return self.mean_of(outcome.outcome, article=article)
        if facts.offers(Capability.RISKS_BY_TIME):  # a time has no hazard
            words = words.removeprefix("time to ")
        return (
            f"{self.risk if facts.offers(Capability.RISK_RATIOS) else self.fitting(facts.measure.modelled)} of {words}"
        )

    def indicated(self, name: str) -> str:
        """The event of an outcome of two levels, unless that is "yes": the label alone may name its opposite."""
        outcome = self.summary(name)
        if outcome.outcome != name or outcome.event is None or outcome.trials:
            return ""
        return "" if self._names.answer(name, outcome.event) else self.words(name)

    def mean_of(self, name: str, mean: str = "mean", article: str = "") -> str:
        if event := self.indicated(name):
            return f"{article}{mean} of the indicator for {event}"
        words = self._names.words(name)
        if mean in ("mean", "average") and words.startswith(("mean ", "average ")):
            return words
        plural = self._names.is_named(name) and is_plural(words) and not is_quoted(words)
        if mean == "mean" and (noun := self._on_a_scale(name)):
            return f"mean {noun} of {words}"
        if plural and (averaged := what_is_averaged(words, self._names.unit(name))):
            return f"{mean} {averaged.removeprefix('level ')}" if mean == "geometric mean" else f"{mean} {averaged}"
        simple = self._names.is_named(name) and not (is_plural(words) or is_quoted(words) or words.startswith("the "))
        return f"{mean} {words}" if simple else f"{article}{mean} of {words}"

    def _on_a_scale(self, name: str) -> str:
        """A psychologist's noun for a measured construct: the "level" of symptoms, or the "amount" of exercise."""
        words, unit = self._names.words(name), self._names.unit(name)
        is_measured = self.facts.style.states_statistics and self.facts.of_means and self._names.is_named(name)
        if not is_measured or is_quoted(words) or words.startswith("the ") or takes_mean(words):
            return ""
        if is_plural(words):
            is_counted = what_is_averaged(words, unit) and not words.endswith("symptoms")
            return "" if is_counted or self._names.difference_unit(name) else "level"
        return "amount" * bool(" " not in words and re.search(r" per (day|night|week|month)$", unit))

    def averaged(self, equation: str | None = None) -> str | None:
        """A measured outcome as the subject of "averaged" or "was on average", unless "the mean" reads better."""
        name = self.summary(equation).outcome
        words = self._names.words(name)
        plain = self.facts.of_means and not self.summary(equation).logarithm and self._names.is_named(name)
        if not plain or is_quoted(words) or takes_mean(words) or "number of " in self.mean_of(name):
            return None
        return None if self.indicated(name) else words

    def after_modelled(self, measure: str) -> str:
        """A measure's name in a sentence that has already said "cause-specific hazard" or the like."""
        if self.facts.offers(Capability.SUBDISTRIBUTION):  # a bare "hazard ratio" would be read as one of rates
            return measure
        return measure.removeprefix("".join(self.facts.measure.modelled.rpartition(" ")[:2]))

    def joined_to(self, measure: str, outcome: str) -> str:
        """As in "hazard ratio for death"."""
        return self.facts.measure.of_outcome.format(measure=measure, outcome=outcome)

    def coefficient(self, equation: str, term: str, level: str | None) -> str:
        """A coefficient's name, with its equation if there are several."""
        name = self._names.coefficient(term, level)
        return f"{name} ({self.subject(equation)})" if len(self.facts.equations) > 1 else name

    def moment(self, time: float) -> str:
        """Days that make whole years are told as years."""
        years = round(time / DAYS_IN_A_YEAR)
        in_days = self._names.time_unit(self._outcome.time_name).lower() == "days"
        if in_days and years > 0 and 365 * years <= time <= math.ceil(DAYS_IN_A_YEAR * years):
            return counted(years, "year")
        return self._names.moment(plain(time), self._outcome.time_name)

    def reached(self, time: float) -> str:
        """As in "age 70", where time is age."""
        is_age = self._names.bare(self._outcome.time_name or "").lower().split(" ")[0] == "age"
        moment = self.moment(time)
        return f"age {moment.removeprefix('time ').removesuffix(' years')}" if is_age else moment

    def by_time(self, time: float | None) -> str:
        """The words after a risk that is by some time."""
        return "" if time is None else f" by {self.reached(time)}"

    def time_title(self, time: float | None) -> str:
        return "" if time is None else f"By {self.reached(time)}"
