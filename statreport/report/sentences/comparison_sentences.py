"""A predictor with an estimate in each stratum, for each class or along a curve, told one comparison at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from statreport.report.model_view import ModelView
from statreport.report.prose import in_pairs, in_series, placed, sentence
from statreport.report.sentences import class_sentences, evidence, margin_text, rating_words
from statreport.report.sentences.effect_amounts import direction_of
from statreport.report.stored_values import known
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Effect
from statreport.text.document import Text, joined

MOST_STRATA = 3
MOST_ESTIMATES = 2
"""In one sentence."""
MOST_EQUATIONS = 3
Item = TypeVar("Item")


def _ends(items: Sequence[Item], most: int) -> list[Item]:
    return list(items) if len(items) <= most else [items[0], items[-1]]


def _spread(effects: Sequence[Effect]) -> float:
    estimates = [known(effect.estimate) for effect in effects]
    return max(estimates) - min(estimates)


def _grouped(effects: Sequence[Effect], key: Callable[[Effect], object]) -> list[list[Effect]]:
    """In order of first appearance."""
    return [[row for row in effects if key(row) == value] for value in dict.fromkeys(map(key, effects))]


@dataclass(frozen=True)
class OneByOne:
    """The callables are the words of the plain sentences, so that an estimate reads alike wherever it stands."""

    view: ModelView
    term: str
    brief: bool
    lead_in: str
    quoted: Callable[[Effect, bool], Text]
    versus: Callable[[Effect], str]
    measure: Callable[[str | None], str]
    in_strata: Callable[[list[list[Effect]], str], Text]
    levels: Callable[[list[Effect], str], Text]

    def sentences(self) -> Text:
        """Nothing if it has neither strata nor classes, or too few estimates that a sentence can quote."""
        view = self.view
        effects = [
            effect
            for effect in view.predictors.comparisons(self.term)
            if effect.estimate is not None and not view.quoting.too_extreme(effect.estimate)
        ]
        if len(effects) < 2:
            return ""
        if effects[0].stratum:
            return self._by_stratum(effects)
        if not view.by_class or len(view.equations) == 1:
            return ""
        return self._levels_by_class(effects) or self._by_class(effects)

    def along_curve(self, effects: Sequence[Effect], lead_in: str, *, named: bool = False) -> Text:
        """The lowest and the highest of the values that are compared with one reference.

        `named` says that the sentence before has named the variable and the outcome.
        """
        low, high = effects[0], effects[-1]
        names = self.view.names
        amount = comparison_words.amount_of(names, self.term, low.against)
        places = comparison_words.values(names, [low, high])
        if named and not amount:
            amount = "a value of " * (not names.unit(self.term)) + names.value_words(self.term, low.against)
            if self._about_the_median(effects):  # which says why these values were chosen
                amount = f"the median of {names.value_words(self.term, low.against)}"
                ends = "10th", "90th"
                places = [f"{place} (the {centile} centile)" for place, centile in zip(places, ends, strict=True)]
        if amount:
            told = placed([low, high], self.quoted, places)
            subject = self.measure(None if named else low.outcome) + (f", {lead_in}," if lead_in else "")
            return sentence(f"compared with {amount}", (f"{subject} was ", in_series(told)))
        place = names.among(self.term, high.value, again=True)
        first = (f"{self.measure(low.outcome)} was ", self.quoted(low, True), f" {self.versus(low)}")
        return sentence(lead_in, (first, ", and ", self.quoted(high, False), f" {place}"))

    def _about_the_median(self, effects: Sequence[Effect]) -> bool:
        """Whether they are of four of the five usual centiles, against the middle one."""
        below = [float(row.value or 0) < float(row.against or 0) for row in effects if isinstance(row.value, float)]
        usual = self.view.predictors[self.term].shown_at == "centiles" and self.term not in self.view.study.reference
        return usual and below == [True, True, False, False]

    def _by_stratum(self, effects: list[Effect]) -> Text:
        """The evidence, and then a few strata. Of many equations, those whose estimates differ most."""
        view = self.view
        tests = evidence.of_interactions(view, self.term, self.brief, self.lead_in)
        equations = sorted(_grouped(effects, lambda row: row.outcome), key=_spread, reverse=True)
        told: list[Text] = []
        for rows in equations[: 1 if self.brief else MOST_ESTIMATES]:
            told += self._strata(rows, "" if tests or told else self.lead_in, again=bool(told))
        if self.brief and view.by_class and (probabilities := margin_text.by_stratum(view, self.term, brief=True)):
            told = [probabilities]  # a summary has no room for both, and the ratios alone would mislead
        elif held := view.predictors[self.term].held:
            told.append(f"These estimates apply {comparison_words.stratum(view.names, held)}.")
        others = evidence.sentences(view, self.term, self.brief, whole=not tests, crossed=False)
        return joined([*tests, *told, others])

    def _strata(self, effects: list[Effect], lead_in: str, *, again: bool) -> list[Text]:
        view = self.view
        strata = _grouped(effects, lambda row: tuple(row.stratum.items()))
        first, *more = effects[0].stratum.values()
        ranks = [""] * len(strata)
        if len(strata) > MOST_STRATA and (more or not isinstance(first, float)):
            # They have no order of their own, so the extremes of one comparison stand for them.
            rows = max(_grouped(effects, lambda row: row.value), key=_spread)
            rows.sort(key=lambda row: known(row.estimate))
            strata = [[row] for row in _ends(rows, 2)]
            ranks = [" lowest", " highest"] if len(rows) > 2 else ranks
        shown = [_ends(rows, MOST_ESTIMATES) for rows in _ends(strata, MOST_STRATA)]
        if not any(ranks) and (of_means := self.in_strata(shown, lead_in)):
            return [of_means]
        if not any(ranks) and len(shown) > 1 and len({row.value for rows in shown for row in rows}) == 1:
            return [self._one_comparison([rows[0] for rows in shown], lead_in, again and effects[0].kind == "step")]
        told: list[Text] = []
        previous: list[Effect] = []
        for rows, rank in zip(shown, ranks, strict=False):
            again = [row.value for row in rows] == [row.value for row in previous]
            where = comparison_words.stratum(view.names, rows[0].stratum)
            subject = self.measure(None if again else rows[0].outcome)
            if lead_in and not told:
                subject += f", {lead_in},"
            if rank:
                clause = (f"{subject} was{rank} {where}, at ", self.quoted(rows[0], not told))
                told.append(sentence("" if again else self.versus(rows[0]), clause))
            else:
                told.append(sentence(where, (f"{subject} was ", self._amounts(rows, again, first=not told))))
            previous = rows
        return told

    def _one_comparison(self, rows: list[Effect], lead_in: str, again: bool) -> Text:
        """The comparison, unless it is made `again` for another class, and then its estimate in each stratum."""
        first = rows[0]
        view = self.view
        are_all_quoted = all(
            row.estimate is not None and not view.quoting.too_extreme(row.estimate)
            for row in view.predictors.comparisons(self.term)
        )
        if again and view.by_class and are_all_quoted and len(rows) <= 2:  # the strata of the sentence before
            ratios = in_series(self.quoted(row, False) for row in rows)
            return sentence(
                f"for {view.wording.class_words(first.outcome)}", ("the corresponding ratios were ", ratios)
            )
        places = rating_words.strata(view, [row.stratum for row in rows])
        subject = self.measure(first.outcome) + (f", {lead_in}," if lead_in else "")
        if again:
            subject = subject.replace("the ", "the corresponding ", 1)
        return in_pairs("" if again else self.versus(first), f"{subject} was ", placed(rows, self.quoted, places))

    def _amounts(self, rows: list[Effect], again: bool, first: bool) -> Text:
        """`again` is for the comparisons that the sentence before has made."""
        names = self.view.names
        if len(rows) == 1:
            return (self.quoted(rows[0], first), "" if again else f" {self.versus(rows[0])}")
        told = placed(rows, lambda row, leads: self.quoted(row, first and leads), comparison_words.values(names, rows))
        return (in_series(told), "" if again else f", {comparison_words.reference(names, rows[0])}")

    def _levels_by_class(self, effects: list[Effect]) -> Text:
        """Every level's ratio, for the clearest class first; nothing unless they are few, and all can be quoted."""
        view = self.view
        classes = _grouped(effects, lambda row: row.outcome)
        are_all = len(effects) == len(view.predictors.comparisons(self.term))
        if not are_all or effects[0].kind != "level" or not 1 < len(classes[0]) <= class_sentences.MOST_LEVELS:
            return ""
        classes.sort(key=lambda rows: min(1 if row.p_value is None else row.p_value for row in rows))
        told = [self.levels(classes[0], self.lead_in)]
        for rows in classes[1:MOST_EQUATIONS]:
            if not self.brief or any(direction_of(view, row) for row in rows):
                ratios = ("the corresponding ratios were ", in_series(self.quoted(row, False) for row in rows))
                told.append(sentence(f"for {view.wording.words(rows[0].outcome)}", ratios))
        return joined([*told, evidence.sentences(view, self.term, self.brief, whole=True)])

    def _by_class(self, effects: list[Effect]) -> Text:
        """The comparison that moves the probabilities most. Each ratio is followed by its class's probability."""
        view = self.view
        changes = {row.outcome: row for row in class_sentences.largest_changes(view, self.term)}
        leading = next(iter(changes.values()), None)
        alike = [row for row in effects if leading and (row.value, row.against) == (leading.value, leading.against)]
        if not alike:
            largest = max(effects, key=lambda row: abs(known(row.estimate)))
            alike, changes = [row for row in effects if row.value == largest.value], {}
            alike.sort(key=lambda row: not direction_of(view, row))
        order = list(changes)
        alike.sort(key=lambda row: order.index(row.outcome) if row.outcome in order else len(order))
        told: list[Text] = []
        # One ratio stands for all only beside the probabilities, and if it hides no clearer one.
        hides = not direction_of(view, alike[0]) and any(direction_of(view, row) for row in alike)
        for row in alike[: 1 if self.brief and changes and not hides else MOST_EQUATIONS]:
            ratio = (f"{self.measure(row.outcome)} was ", self.quoted(row, not told))
            change = None if self.brief else changes.get(row.outcome)
            if told:
                also = (", and ", class_sentences.change(view, change, first=False)) if change else ""
                told.append(sentence("", (ratio, also)))
            else:  # it points to the table of ratios, so the probability stands apart
                told.append(sentence(self.lead_in, (ratio, f" {self.versus(row)}")))
                told.append(sentence("", class_sentences.change(view, change, first=True)) if change else "")
        return joined([*told, evidence.sentences(view, self.term, self.brief, whole=True)])


def narrated(view: ModelView) -> list[str]:
    """Without an exposure, an interaction is told once: for its side with the fewest comparisons in a stratum."""

    def comparisons(term: str) -> int:
        return len({row.value for row in view.predictors.comparisons(term)})

    told: list[str] = []
    for term in sorted(view.predictors, key=lambda term: (term not in view.names.relative_to, comparisons(term))):
        modifiers = view.predictors[term].modifiers
        if not modifiers or not set(modifiers) <= set(told):
            told.append(term)
    return [term for term in view.predictors if term in told]
