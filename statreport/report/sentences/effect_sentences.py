"""Sentences about estimates, built from the same records and formats as their table cells."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from statreport.report.model_view import ModelView
from statreport.report.number_format import TOO_EXTREME, spoken
from statreport.report.prose import in_pairs, in_series, placed, sentence, word_count
from statreport.report.sentences import curve_sentences, evidence, margin_text, risk_sentences
from statreport.report.sentences.comparison_sentences import OneByOne
from statreport.report.sentences.compatible_range import either_way
from statreport.report.sentences.crude_sentences import crude_lead_in, is_overturned
from statreport.report.sentences.effect_amounts import (
    amount_texts,
    amount_unit,
    direction_of,
    has_sides,
    is_elastic,
    mean_was,
    sided_amount,
    than_words,
)
from statreport.report.stored_values import known
from statreport.report.words import comparison_words
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Effect, Estimate
from statreport.results.record import Value
from statreport.text import english, quantity_labels
from statreport.text.document import Text, joined
from statreport.text.label_units import measured

CAUSES = {"separated": "the data were separated", "collinear": "of collinearity or an empty cell"}
EITHER_DIRECTION = " The data are thus compatible with a difference in either direction."
MOST_ADJUSTED = 3
"""Variables named inside a result's sentence. Methods and the table's footnote list them all."""
MOST_SHORT_ADJUSTED = 6
MOST_IN_ORDER = 4
"""Levels whose ratios even a summary gives one by one, since a range would hide their pattern."""
SHORT_LIST = 18
"""Words in all, within which more of an exposure's adjusters are named."""


def predictor_sentences(
    view: ModelView,
    term: str,
    *,
    brief: bool = False,
    adjusted: bool = True,
    named: bool = False,
    roomy: bool = False,
    after_coefficient: bool = False,
    lead: str = "",
) -> Text:
    """`brief` is for the summary. Without `adjusted`, the adjustment has been stated already; if `named`, the term.

    If `roomy`, a few short adjusters are named rather than counted. `lead` replaces the words for the adjustment.
    """
    if not view.predictors.comparisons(term) or term not in view.predictors.with_rows:
        return ""
    others = (" ".join(view.predictors.others(term)) or view.score.variables()) if roomy else ""
    short = 0 < word_count(others) <= SHORT_LIST and others.count("whether ") < 2  # one clause can close the list
    lead_in = view.predictors.lead_in(term, MOST_SHORT_ADJUSTED if short else MOST_ADJUSTED) if adjusted else ""
    lead_in = lead or lead_in
    if after_coefficient and _restates_coefficient(view, term):
        lead_in = f"that is, {lead_in}".removesuffix(", ")
    return _Telling(view, term, brief, lead_in, 3 if brief or not adjusted else 6, named=named).sentences()


def _restates_coefficient(view: ModelView, term: str) -> bool:
    """Whether the term's one effect is its coefficient, in other words or units."""
    effects, test = view.predictors.comparisons(term), view.predictors[term]
    single = len(effects) == 1 and effects[0].estimate is not None and not test.modifiers and test.kind != "contrast"
    return single and view.of_means and not risk_sentences.leads(view, term)


def _as_number(value: Value) -> float:
    """NaN for a level that spells none."""
    try:
        return float(value if value is not None else "")
    except ValueError:
        return math.nan


@dataclass(frozen=True)
class _Telling:
    view: ModelView
    term: str
    brief: bool
    lead_in: str
    most: int
    """Comparisons to quote one by one."""
    scope: str = ""
    """Which of the comparisons a range is of, if not all."""
    named: bool = False
    """Whether the sentence before has named the variable and its levels."""

    def sentences(self) -> Text:
        view = self.view
        effects = view.predictors.comparisons(self.term)
        if view.predictors[self.term].relative_to and any(effect.estimate is not None for effect in effects):
            return joined([self._relative(effects), evidence.sentences(view, self.term, self.brief, whole=False)])
        if risk_sentences.leads(view, self.term):
            told = margin_text.effect_sentence(view, self.term, self.most, self.lead_in)
            told = told or risk_sentences.marginal_sentence(view, self.term, self.most, self.lead_in)
            return joined([told, evidence.sentences(view, self.term, self.brief, whole=len(effects) > 1)])
        if view.offers(Capability.ZERO_PART):  # one part's ratio must not stand in for the whole
            name = view.names.words(self.term)
            return f"The association of {name} with the overall {view.wording.modelled()} was not estimated."
        if len(effects) == 1:
            return joined([self._one(effects[0]), evidence.sentences(view, self.term, self.brief, whole=False)])
        if told := self._one_by_one.sentences():
            return told
        if shape := curve_sentences.shape(view, self.term):
            return self._curve(shape, effects)
        tests = evidence.sentences(view, self.term, self.brief, whole=True)
        return joined([self._several(effects, self.lead_in), tests])

    def _curve(self, shape: str, effects: list[Effect]) -> Text:
        """Its shape with the overall test, some points on it, and any other test."""
        view, main = self.view, self.view.results.models[0]
        lead_in = self.lead_in
        if view.model.knots and not main.knots and self.term == view.model.exposure != main.exposure:
            lead_in = ", ".join(filter(None, ["in the spline model", lead_in]))
        test: Text = ""
        if not (self.brief or view.style.states_statistics):
            p = known(view.predictors.test(view.equations[0], self.term).p_value)
            test = (" (", view.numbers.p_clause(p), " for the overall association)")
        others = evidence.sentences(view, self.term, self.brief, whole=not test)
        return joined([sentence(lead_in, (shape, test)), self._several(effects, "", after_shape=True), others])

    @property
    def _one_by_one(self) -> OneByOne:
        words = self._quoted, self._versus, self._measure, self._in_strata, self._levels
        return OneByOne(self.view, self.term, self.brief, self.lead_in, *words)

    def _in_strata(self, strata: list[list[Effect]], lead_in: str) -> Text:
        """Means in a few strata; nothing unless each can be called higher or lower, or so many times as high."""
        view = self.view
        effects = [row for rows in strata for row in rows]
        if view.offers(Capability.COUNTS) and view.outcome.time is None and len(view.equations) == 1:
            return self._multiples_in_strata(effects, lead_in)
        if view.shrunk or len(view.equations) > 1 or not all(has_sides(view, row, row) for row in effects):
            return ""
        subject = mean_was(view, effects[0], f", {lead_in}," if lead_in else "")
        if len({row.value for row in effects}) == 1:
            places = comparison_words.strata(view.names, [row.stratum for row in effects])
            amounts = placed(effects, self._sided, places)
            again = "they were " if " were " in mean_was(view, effects[0]) else "it was "
            return in_pairs(self._versus(effects[0]), subject, amounts, again)
        told: list[Text] = []
        for rows in strata:
            where = comparison_words.stratum(view.names, rows[0].stratum)
            told.append(sentence(where, (subject, self._against_one(rows, first=not told))))
            subject = mean_was(view, rows[0])
        return joined(told)

    def _multiples_in_strata(self, effects: list[Effect], lead_in: str) -> Text:
        view, first = self.view, effects[0]
        is_one = first.kind == "level" and len({row.value for row in effects}) == 1 < len(effects)
        if lead_in or view.shrunk or not is_one or not all(map(self._is_finite, effects)):
            return ""
        where, *others = comparison_words.strata(view.names, [row.stratum for row in effects])
        compared = " as ".join(view.names.brief_places(self.term, [first.value, first.against]))
        told = (f"the {view.wording.modelled(first.outcome)} was ", self._multiple(first, True), f" {compared}")
        rest = placed(effects[1:], lambda row, _: self._multiple(row, False), others)
        return joined([sentence(where, told), sentence("", ("it was ", in_series(rest)))])

    def _against_one(self, effects: list[Effect], first: bool = True) -> Text:
        """As in "2 kg higher in group B and 1 kg lower in group C than in group A"."""
        *places, base = self.view.names.places(self.term, [*(row.value for row in effects), effects[0].against])
        told = placed(effects, lambda row, leads: self._sided(row, first and leads), places)
        return (in_series(told), f" than {base}")

    @property
    def _held(self) -> str:
        test = self.view.predictors[self.term]
        asides = [comparison_words.stratum(self.view.names, test.held)] if test.held else []
        if test.relative_to:
            asides.append(f"relative to the difference {comparison_words.stratum(self.view.names, test.relative_to)}")
        return f", {' and '.join(asides)}," if asides else ""

    def _relative(self, effects: list[Effect]) -> Text:
        """Differences in differences. An event study's are told apart from those before its reference period."""
        view = self.view
        if len(effects) == 1:
            return self._one(effects[0])
        (modifier, reference), *others = view.predictors[self.term].relative_to.items()
        places = [_as_number(value) for value in (reference, *(effect.stratum[modifier] for effect in effects))]
        earlier = [effect for effect, place in zip(effects, places[1:], strict=True) if place < places[0]]
        later = [effect for effect, place in zip(effects, places[1:], strict=True) if place > places[0]]
        estimated = [effect for effect in earlier if effect.estimate is not None and view.quoting.interval(effect)]
        if others or len(view.equations) > 1 or not estimated or len(later) < 2 or len(earlier + later) < len(effects):
            return self._several(effects, self.lead_in)
        side = f"{view.names.words(modifier)} {view.names.was(modifier)}"
        pivot = view.names.value_words(modifier, reference)
        clear = sum(bool(direction_of(view, effect)) for effect in estimated)
        count = f"{english.in_words(clear) if clear else 'none'} of the {english.in_words(len(estimated))} intervals"
        if len(estimated) == 1:
            count = "the interval"
        elif len(estimated) == 2 and not clear:
            count = "neither interval"
        verb = "included" if len(estimated) == 1 and not clear else "excluded"
        after = replace(self, scope=f"where {side} above {pivot}")._several(later, self.lead_in)
        return joined([after, f"Where {side} below {pivot}, {count} {verb} 0."])

    def _versus(self, effect: Effect) -> str:
        if is_elastic(self.view, effect):
            return f"for {self._agent(effect)}"
        return comparison_words.versus(self.view.names, effect)

    def _agent(self, effect: Effect) -> str:
        names = self.view.names
        if is_elastic(self.view, effect) and (logged := names.logarithm(effect.term)):
            return f"each 10% increase in {names.words(logged[0])}"
        return comparison_words.agent(names, effect)

    def _measure(self, equation: str | None, plural: bool = False) -> str:
        """The measure as a sentence's subject, with the equation's outcome if one is given."""
        view = self.view
        name = view.measure.plural if plural else view.measure.name
        if view.of_means:
            name = "differences" if plural else "difference"
            link = " in differences for" if view.predictors[self.term].relative_to else " in"
            name += f"{link} {view.wording.modelled(equation, 'the ')}" if equation else ""
        elif equation and view.offers(Capability.THRESHOLDS):
            name += f" for {view.wording.higher(named=True)}"
        elif equation:
            name = view.wording.joined_to(name, view.wording.words(equation))
        return f"the shrunken {name}" if view.shrunk else f"the {name}"

    def _one(self, effect: Effect) -> Text:
        view = self.view
        where = f" {comparison_words.stratum(view.names, effect.stratum)}" if effect.stratum else ""
        subject = f"{self._measure(effect.outcome)}{where}{self._held}"
        if effect.estimate is None:
            cause = CAUSES.get(effect.status, "there were no data")
            return sentence("", f"{subject} could not be estimated {self._versus(effect)}, because {cause}")
        if view.quoting.too_extreme(effect.estimate):
            return sentence("", f"{subject} was {TOO_EXTREME} {self._versus(effect)}")
        plainly = not (where or self._held or view.shrunk) and len(view.equations) == 1
        if plainly and self.lead_in and is_overturned(view, effect):
            return self._before_and_after(effect)
        if plainly and direction_of(view, effect):
            return sentence(self.lead_in, self._direction(effect, effect))
        if plainly and has_sides(view, effect, effect):
            clause = (mean_was(view, effect), self._sided(effect, tested=True), f" {than_words(view, effect)}")
            unclear = sentence(self.lead_in, clause)
            # Beside its table and its test, the interval says it well enough.
            return (unclear, self._unclear(EITHER_DIRECTION) if self.brief else "")
        if plainly and view.of_means and not view.quoting.interval(effect):
            amount = amount_texts(view, effect, effect)[0]
            if amount.strip("−0."):
                way = "higher" if effect.estimate > 0 else "lower"
                size = f"{measured(amount.lstrip('−'), amount_unit(view, effect))} {way}"
                return sentence(self.lead_in, f"{mean_was(view, effect)}{size} {than_words(view, effect)}")
        told = sentence(self.lead_in, (f"{subject} was ", self._quoted(effect), f" {self._versus(effect)}"))
        if view.shrunk or not view.quoting.interval(effect) or direction_of(view, effect):
            return told
        is_finite = not view.quoting.too_extreme(*view.quoting.interval(effect))
        if plainly and is_finite and view.offers(Capability.COUNTS) and view.outcome.time is None:
            told = sentence(self.lead_in, self._times_as_high(effect))
        if view.of_means and not view.logarithm:
            return (told, self._unclear(EITHER_DIRECTION))
        if not self.brief:  # beside its table and its test, the interval needs no gloss
            return told
        return (told, self._unclear(f" The data are compatible with {view.wording.fitting(either_way(view, effect))}."))

    def _unclear(self, compatible: str) -> str:
        return f" {evidence.insignificant(self.view)}" if self.view.style.words.speaks_of_significance else compatible

    def _times_as_high(self, effect: Effect) -> Text:
        view = self.view
        amount, *limits = amount_texts(view, effect, effect)
        compared = than_words(view, effect)
        if effect.kind != "step":
            compared = " as ".join(view.names.places(effect.term, [effect.value, effect.against]))
        told = f"the {view.wording.modelled(effect.outcome)} was {amount} times as high"
        return (told, self._bracket("", limits, effect), f" {compared}")

    def _sided(self, effect: Effect, first: bool = True, tested: bool = False) -> Text:
        view = self.view
        size, limits = sided_amount(view, effect, effect)
        if tested:
            return (size, self._bracket("", limits, effect))
        return (size, f" ({view.quoting.ci} " if first else " (", view.numbers.between(limits), ")")

    def _quoted(self, effect: Effect, first: bool = True) -> Text:
        """Only a sentence's first interval is labelled."""
        view = self.view
        if effect.estimate is None or view.quoting.too_extreme(effect.estimate, *view.quoting.interval(effect)):
            return view.quoting.in_sentence(effect)
        texts = amount_texts(view, effect, effect)
        if first:
            return view.numbers.in_sentence(texts, view.ci, amount_unit(view, effect), view.quoting.kind)
        return view.numbers.in_sentence(texts, unit=amount_unit(view, effect))

    def _bracket(self, opening: str, limits: list[str], estimate: Estimate) -> Text:
        view = self.view
        inside: Text = (f"{opening}{view.quoting.ci} ", view.numbers.between(spoken(limits)))
        if estimate.p_value is not None and not self.brief and not view.quoting.bootstrap:
            inside = (inside, "; ", view.numbers.p_clause(estimate.p_value))
        return (" (", inside, ")")

    def _direction(self, effect: Effect, estimate: Estimate) -> Text:
        """A clause that says "higher" or "lower", for an estimate whose interval excludes the null."""
        view = self.view
        direction = "higher" if direction_of(view, estimate) > 0 else "lower"
        amount, *limits = amount_texts(view, effect, estimate)
        modelled = view.wording.modelled(effect.outcome, named=True)
        plural = english.is_plural(modelled)
        agent = self._agent(effect)
        if view.of_means:
            direction, limits = sided_amount(view, effect, estimate)
            bracket = self._bracket("", limits, estimate)
        else:
            bracket = self._bracket(f"{view.wording.after_modelled(view.measure.name)} {amount}, ", limits, estimate)
        unlabelled = view.logarithm and not view.names.is_named(view.logarithm.of) and not plural
        countable = quantity_labels.takes_mean(modelled) or unlabelled  # "a 5% higher wage", but not "sleep"
        if view.of_means and not (agent and view.logarithm and countable):
            return (f"{mean_was(view, effect)}{direction}", bracket, f" {than_words(view, effect)}")
        if agent:
            change = f"{direction} {modelled}"
            verb = "was" if effect.kind == "step" else view.names.was(effect.term)
            return (f"{agent} {verb} associated with {change if plural else english.with_article(change)}", bracket)
        than = comparison_words.than(view.names, effect)
        return (f"the {modelled} {'were' if plural else 'was'} {direction} {than}", bracket)

    def _before_and_after(self, effect: Effect) -> Text:
        view = self.view
        assert effect.crude
        before = crude_lead_in(view, f"before {view.style.words.adjustment}")
        short = word_count(" ".join(view.predictors.others(self.term))) <= SHORT_LIST
        others = view.predictors.adjustment(self.term, MOST_SHORT_ADJUSTED if short else MOST_ADJUSTED, effects=False)
        after = self.lead_in if view.score else f"{view.style.words.after_adjusting_for} {others}"
        amount, *limits = amount_texts(view, effect, effect)
        name = view.measure.name if not view.of_means else "difference"
        limits = [measured(limit, amount_unit(view, effect), bare=True) for limit in limits]
        bracket = self._bracket(f"{name} {measured(amount, amount_unit(view, effect))}, ", limits, effect)
        change = (
            f"the association was reversed {after}"
            if direction_of(view, effect)
            else f"this was no longer clear {after}"
        )
        return sentence(before, (self._direction(effect, effect.crude), f", but {change}", bracket))

    def _several(self, effects: list[Effect], lead_in: str, *, after_shape: bool = False) -> Text:
        view = self.view
        name = view.names.words(self.term)
        estimated = [effect for effect in effects if effect.estimate is not None]
        if not estimated:
            return f"No {view.measure.name} could be estimated for {name}."
        extreme = sum(view.quoting.too_extreme(known(effect.estimate)) for effect in estimated)
        if extreme == len(estimated):
            return f"For {name}, the {view.measure.plural} were {TOO_EXTREME}."
        if extreme and len(effects) > self.most:
            verb = "was" if extreme == 1 else "were"
            return f"For {name}, {extreme:,} of the {len(effects):,} {view.measure.plural} {verb} {TOO_EXTREME}."
        along_curve = effects[0].kind == "contrast" and len(view.equations) == 1 and not effects[0].stratum
        if along_curve and len(estimated) > 1 and not (extreme or self._held):
            ends = [estimated[0], estimated[-1]]
            if not view.shrunk and all(has_sides(view, effect, effect) for effect in ends):
                return self._each(ends, lead_in)
            return self._one_by_one.along_curve(estimated, lead_in, named=after_shape)
        if len(effects) <= self.most:
            return self._each(effects, lead_in)
        if len(estimated) == 1:
            return (self._one(estimated[0]), " The other comparisons could not be estimated.")
        if along_curve:
            return self._each([estimated[0], estimated[-1]], lead_in)
        of_levels = effects[0].kind == "level" and len(view.equations) == 1 and not (effects[0].stratum or self.scope)
        if of_levels and view.measure.ratio and len(estimated) == len(effects) <= MOST_IN_ORDER:
            shared, each = self._framed(effects, effects)
            ratios = self._measure(effects[0].outcome, plural=True)
            return sentence(shared, (f"{ratios}{self._aside(lead_in)} were ", in_series(each)))
        estimated.sort(key=lambda effect: known(effect.estimate))
        shared, (lowest, highest) = self._framed(effects, [estimated[0], estimated[-1]])
        subject = self._measure(effects[0].outcome if len(view.equations) == 1 else None, plural=True)
        if len(estimated) < len(effects):
            subject += " that could be estimated"
        elif view.study.design == "trial" and self.term == view.model.exposure and effects[0].kind == "level":
            is_of_arms = len({effect.value for effect in effects}) == len(effects)
            subject += f" in the other {english.in_words(len(effects))} {view.names.arm_noun}s" * is_of_arms
        if self.scope:
            subject += f" {self.scope}"
        return sentence(shared, (f"{subject}{self._aside(lead_in)} ranged from ", lowest, " to ", highest))

    def _each(self, effects: list[Effect], lead_in: str) -> Text:
        view = self.view
        plainly = len(view.equations) == 1 and not (effects[0].stratum or self._held or view.shrunk)
        if plainly and len(effects) > 1 and effects[0].kind == "level":
            return self._levels(effects, lead_in)
        if plainly and all(has_sides(view, effect, effect) for effect in effects):
            shared, told = self._framed(effects, effects, self._sided)
            subject, again = mean_was(view, effects[0], self._aside(lead_in)), mean_was(view, effects[0])
        else:
            shared, told = self._framed(effects, effects)
            measure = self._measure(effects[0].outcome if len(view.equations) == 1 else None)
            subject, again = f"{measure}{self._aside(lead_in)} was ", "it was "
        if self.named and plainly and len({effect.value for effect in effects}) > 1:
            members = risk_sentences.bare_members(view, self.term, effects[0].against)
            shared = f"compared with {members}" if members else shared
        return in_pairs(shared, subject, told, again)

    def _levels(self, effects: list[Effect], lead_in: str) -> Text:
        """Several levels against one reference, which closes the first sentence."""
        view, first = self.view, effects[0]
        names = view.names
        are_sided = all(has_sides(view, effect, effect) for effect in effects)
        if are_sided and len(effects) > 2 and len(clear := [row for row in effects if direction_of(view, row)]) == 1:
            effects = [*clear, *(row for row in effects if row not in clear)]  # the finding leads
            first = effects[0]
        levels = [*(effect.value for effect in effects), first.against]
        *places, base = comparison_words.named_once(names.places(self.term, levels))
        if self.named and (members := risk_sentences.bare_members(view, self.term, first.value)):
            places[0] = f"{places[0].partition(' ')[0]} {members}"
        if are_sided:
            subject = mean_was(view, first)
            again = "they were " if " were " in subject else "it was "
            told = placed(effects, self._sided, places)
            if len(effects) > 2 and base.startswith(("in the ", "among ", "with ")):  # it serves several sentences
                opening, places = self._reference_first(levels, lead_in)
                return in_pairs(opening, subject, placed(effects, self._sided, places), again)
            return in_pairs(lead_in, subject, told, again, f" than {base}")
        if view.offers(Capability.COUNTS) and view.outcome.time is None and all(map(self._is_finite, effects)):
            subject = f"the {view.wording.modelled(first.outcome)} was "
            told = placed(effects, self._multiple, places)
            if len(effects) > 1 and base.startswith(("in ", "among ", "with ")):  # "as ... as" cannot span two
                opening, places = self._reference_first(levels, lead_in)
                return in_pairs(opening, subject, placed(effects, self._multiple, places))
            return in_pairs(lead_in, subject, told, closing=f" as {base}")
        if base.startswith("where "):
            closing = f"with {names.value_words(self.term, first.against)} as the reference"
        else:
            closing = f"compared with {base.partition(' ')[2]}"
        again = f"the corresponding {'difference' if view.of_means else view.measure.name} was "
        told = placed(effects, self._quoted, places)
        return in_pairs(lead_in, f"{self._measure(first.outcome)} was ", told, again, f", {closing}")

    def _reference_first(self, levels: list[Value], lead_in: str) -> tuple[str, list[str]]:
        """A lead-in with the last level, which then names whom "those" are; and the places of the others."""
        names = self.view.names
        *places, base = comparison_words.named_once(names.places(self.term, levels))
        if base.startswith("among those "):
            base, *places = comparison_words.named_once(names.places(self.term, [levels[-1], *levels[:-1]]))
        return ", and ".join(filter(None, [f"compared with {base.partition(' ')[2]}", lead_in])), places

    def _is_finite(self, effect: Effect) -> bool:
        limits = self.view.quoting.interval(effect) if effect.estimate is not None else []
        return bool(limits) and all(map(math.isfinite, limits)) and not self.view.quoting.too_extreme(*limits)

    def _multiple(self, effect: Effect, first: bool) -> Text:
        amount, *limits = amount_texts(self.view, effect, effect)
        label = f"{self.view.quoting.ci} " * first
        return (f"{amount} times as high ({label}", self.view.numbers.between(limits), ")")

    def _aside(self, lead_in: str) -> str:
        """The adjustment follows the subject, where a lead-in with the comparison would seem to extend its list."""
        return f", {lead_in}{self._held or ','}" if lead_in else self._held

    def _framed(
        self, effects: list[Effect], shown: list[Effect], quote: Callable[[Effect, bool], Text] | None = None
    ) -> tuple[str, list[Text]]:
        """A lead-in with what all the effects share, and each one that is shown, with what sets it apart."""
        view = self.view
        apart: list[list[str]] = []
        if len({effect.value for effect in effects}) == 1:
            shared = self._versus(effects[0])
        else:
            shared = comparison_words.reference(view.names, effects[0])
            apart.append(comparison_words.values(view.names, shown))
        if shown[0].stratum:
            apart.append(comparison_words.strata(view.names, [effect.stratum for effect in shown]))
        if len(view.equations) > 1:
            word = "for" if not apart else "for the outcome"
            apart.append([f"{word} {view.wording.words(effect.outcome)}" for effect in shown])
        return shared, placed(shown, quote or self._quoted, *apart)
