"""The author's contrasts and pairs as cells and sentences."""

import math
from collections.abc import Iterator, Mapping, Sequence

from statreport.errors import listed
from statreport.report.digits import exp
from statreport.report.method_sentences import (
    Methods,
    detail,
)
from statreport.report.model_view import ModelView
from statreport.report.number_format import NOT_ESTIMABLE, sided
from statreport.report.prose import sentence
from statreport.report.sentences import margin_text, statistic_text
from statreport.report.stored_values import known, limits_of
from statreport.report.words import comparison_words
from statreport.results.contrast_records import LevelPair, MeanInterval, OfMeans, PlannedContrast
from statreport.results.estimate_records import Compared
from statreport.results.record import Value
from statreport.text.bibliography import Source
from statreport.text.document import Text, cite
from statreport.text.english import in_quotes, in_words
from statreport.text.label_units import measured

MOST_TOLD = 3
USUAL: tuple[MeanInterval, ...] = ("delta", "model")
METHODS = {
    "model": "from the model's coefficients and their covariance",
    "delta": "by the delta method",
    "anderson-rubin": "by Anderson and Rubin's method",
    "bootstrap": "by the bootstrap",
    "score": "by score methods",
    "effective score": "by score methods with effective sample sizes",
}


def is_ratio(row: OfMeans) -> bool:
    return isinstance(row, PlannedContrast) and row.scale == "ratio"


def _logged(view: ModelView) -> bool:
    """Whether means are told as geometric means, and their differences as percentages."""
    return view.logarithm is not None and not view.several


def unit(view: ModelView, row: OfMeans) -> str:
    """That of `texts`, with any space that parts it from a number."""
    if is_ratio(row) or (view.several and view.of_means):
        return ""
    return "%" if _logged(view) else margin_text.unit(view)


def difference_texts(view: ModelView, *values: float) -> list[str]:
    if view.of_means:
        return view.quoting.percent_texts(*values) if _logged(view) else view.numbers.amounts(*values)
    if view.absolute.is_probability:
        return view.numbers.percentages(*values)
    return view.numbers.amounts(*(view.absolute.factor * value for value in values))


def texts(view: ModelView, row: PlannedContrast | LevelPair) -> list[str]:
    """The estimate and any limits, in its `unit`."""
    if row.estimate is None:
        return [NOT_ESTIMABLE]
    values = [row.estimate, *limits_of(row.lower, row.upper)]
    return (
        view.numbers.ratios(*(max(value, 0) for value in values)) if is_ratio(row) else difference_texts(view, *values)
    )


def cell(view: ModelView, row: PlannedContrast | LevelPair) -> Text:
    return view.numbers.with_limits(texts(view, row))


def shown_mean(view: ModelView, value: float) -> float:
    """On the scale that a reader sees."""
    if view.logarithm and _logged(view):
        return exp(value * math.log(view.logarithm.base))
    return value if view.of_means else value * view.absolute.factor


def shown_difference(view: ModelView, value: float) -> float:
    """In the unit of `difference_texts`."""
    return 100 * (shown_mean(view, value) - 1) if _logged(view) else shown_mean(view, value)


def mean_texts(view: ModelView, *values: float) -> list[str]:
    if not view.of_means:
        return view.absolute.texts(*values)
    return view.numbers.amounts(*(shown_mean(view, value) for value in values))


def end_texts(view: ModelView, row: PlannedContrast) -> list[str]:
    """The means that it goes from and to, with enough digits to show their difference."""
    if row.mean_before is None or row.mean_after is None:
        return ["", ""]
    ends = row.mean_before, row.mean_after
    if not view.of_means:
        return view.absolute.texts(*ends)
    before, after = (shown_mean(view, end) for end in ends)
    return view.numbers.alike([before, after], max(abs(after - before), abs(before) / 100) or 1)


def mean_unit(view: ModelView) -> str:
    if not view.of_means:
        return view.absolute.unit.strip()
    return "" if view.several else view.names.unit(view.logarithm.of if view.logarithm else view.outcome.outcome)


def mean_noun(view: ModelView) -> str:
    if view.of_means:
        return "geometric mean" if _logged(view) else "mean"
    return "probability" if view.has_classes else view.absolute.noun


def quantity(view: ModelView, row: OfMeans) -> str:
    """What is averaged: "risk of death by 5 years"."""
    if view.has_classes:
        return f"probability of {view.wording.class_words(row.outcome)}"
    if _logged(view):
        return f"geometric mean of {view.wording.unlogged}"
    if view.of_means and view.wording.summary(row.outcome).event is not None:
        return f"probability of {view.wording.words(row.outcome)}"
    if view.of_means or not view.absolute.is_probability:
        return view.wording.modelled(row.outcome)
    return f"{view.absolute.noun} of {view.wording.words(row.outcome)}{view.wording.by_time(row.time)}"


def side(view: ModelView, values: Mapping[str, Sequence[Value]]) -> str:
    """As in "Dose = Low or High (averaged) and Sex = Female"."""
    return " and ".join(
        f"{view.names.bare(name)} = {' or '.join(view.names.level(name, value) for value in levels)}"
        + " (averaged)" * (len(levels) > 1)
        for name, levels in values.items()
    )


def held(view: ModelView, row: PlannedContrast) -> str:
    """What was done to the other predictors, unless they were left as observed."""
    if row.at_means:
        return f"with the other {view.predictor}s at their means"
    values = [
        view.names.setting(name, value)
        if isinstance(value, str)
        else f"{view.names.words(name)} at {view.names.value_words(name, value)}"
        for name, value in row.at.items()
    ]
    return f"with {listed(values)}" if values else ""


def _groups(view: ModelView, row: PlannedContrast) -> list[str]:
    """The two sides, as "women" and "men", where each is one group with a name of its own."""
    sides = [(name, value) for part in (row.after, row.before) for name, values in part.items() for value in values]
    named = [view.names.natural_members(name, value) or "" for name, value in sides]
    return named if len(named) == 2 and all(named) else []


def definition(view: ModelView, row: PlannedContrast) -> str:
    sides = f"from {side(view, row.before)} to {side(view, row.after)}"
    sides = " compared with ".join(_groups(view, row)) or sides
    return f"{row.name}: {', '.join(filter(None, [sides, held(view, row)]))}."


def extrapolation(view: ModelView, rows: Sequence[PlannedContrast]) -> str:
    """Of one contrast's rows."""
    outside = dict.fromkeys(view.names.words(name) for row in rows for name in row.outside)
    if not outside:
        return ""
    where = " in every group" if rows[0].group else ""
    return (
        f"{in_quotes(rows[0].name)} is an extrapolation: the data did not cover its values of {listed(outside)}{where}."
    )


def _than(view: ModelView, before: Mapping[str, Sequence[Value]], after: Mapping[str, Sequence[Value]]) -> str:
    name, *others = before
    if others or len(before[name]) + len(after[name]) > 2:
        places = [] if others else view.names.places(name, [*after[name], *before[name]])
        if places and all(place.startswith(("in ", "among ")) for place in places):
            sides = places[: len(after[name])], places[len(after[name]) :]
            return " than ".join(listed(part) + ", on average," * (len(part) > 1) for part in sides).rstrip(",")
        return f"with {side(view, after)} than with {side(view, before)}"
    return " than ".join(view.names.places(name, [after[name][0], before[name][0]]))


def _quoted(view: ModelView, row: PlannedContrast | LevelPair, first: bool = True) -> Text:
    kind = "bootstrap" * (row.interval == "bootstrap" and first)
    return view.numbers.in_sentence(texts(view, row), view.ci * first, unit(view, row), kind)


def _place(view: ModelView, row: PlannedContrast) -> str:
    return comparison_words.stratum(view.names, row.group) if row.group else ""


def _is_null(view: ModelView, row: PlannedContrast | LevelPair) -> bool:
    return row.p_value is not None and row.p_value >= view.significance


def _clause(view: ModelView, row: PlannedContrast | LevelPair, compared: str) -> Text:
    """A direction is stated only if the interval excludes the other."""
    scale, what = "ratio" if is_ratio(row) else "difference", quantity(view, row)
    if row.estimate is None:
        return f"the {scale} for the {what} was {NOT_ESTIMABLE}"
    null, limits = float(is_ratio(row)), limits_of(row.lower, row.upper)
    if not limits:
        told = f"there was no interval to tell whether the {what} was lower or higher {compared}"
    elif limits[0] <= null <= limits[1] and view.style.states_statistics and _is_null(view, row):
        told = f"the {what} {compared.replace(' than ', ' did not differ significantly from that ', 1)}"
    elif limits[0] <= null <= limits[1]:
        told = f"the data were compatible with a lower or a higher {what} {compared}"
    elif isinstance(row, PlannedContrast) and row.at_means and not (is_ratio(row) or view.style.states_statistics):
        size, ends = sided(texts(view, row), unit(view, row), row.estimate, 1 if limits[0] > 0 else -1)
        label = "bootstrap " * (row.interval == "bootstrap") + view.ci
        return (f"the {what} was {size} {compared} ({label} ", view.numbers.between(ends), ")")
    else:
        told = f"the {what} was {'higher' if limits[0] > null else 'lower'} {compared}"
    return (f"{told}; the {scale} was ", _quoted(view, row), _test(view, row) if view.style.states_statistics else "")


def _test(view: ModelView, row: PlannedContrast | LevelPair, adjusted: bool = False) -> Text:
    """Follows an estimate, with the comma before it."""
    pair = row if isinstance(row, LevelPair) else None
    p_value = pair.p_adjusted if pair and adjusted else row.p_value
    parts = [statistic_text.of_means(view, row)]
    if p_value is not None:
        parts.append(("adjusted " * adjusted, view.numbers.p_clause(p_value)))
    if row.cohens_d is not None:
        parts.append(view.numbers.equation("d", view.numbers.index(row.cohens_d, 2)))
    return tuple((", ", part) for part in parts if part)


def _stated_pair(view: ModelView, pair: LevelPair, before: LevelPair | None) -> Text:
    """Its interval is in the table, since that is not adjusted as its p-value is."""
    what, amount = quantity(view, pair), measured(texts(view, pair)[0], unit(view, pair))
    direction = "higher" if known(pair.estimate) > 0 else "lower"
    degree = "significantly" if known(pair.p_adjusted) < view.significance else "not significantly"
    told = f"the {what} was {degree} {direction} {_pair_than(view, pair)}, difference = {amount}"
    if before:
        is_clear, was_clear = (known(row.p_adjusted) < view.significance for row in (pair, before))
        here, there = (view.names.among(pair.term, level, again=True) for level in (pair.level, pair.against))
        is_alike = is_clear and was_clear and known(pair.estimate) * known(before.estimate) > 0
        if here.startswith("where "):
            here, there = view.names.places(pair.term, [pair.level, pair.against])
        told = f"it was {'also ' * is_alike}{degree} {direction} {here} than {there}, difference = {amount}"
    compared = Compared(
        outcome=pair.outcome, term=pair.term, level=None, kind="level", value=pair.level, against=pair.against
    )
    if known(pair.p_adjusted) >= view.significance and (sides := comparison_words.minus(view.names, compared)):
        claim = f"{'it' if before else f'the {what}'} did not differ significantly"
        if before and known(before.p_adjusted) >= view.significance:
            claim = "nor did it differ significantly"
        told = f"{claim} between {sides.replace(' minus ', ' and ')}, difference = {amount}"
    return sentence("", (told, _test(view, pair, adjusted=True)))


def _of_one(view: ModelView, row: PlannedContrast) -> Text:
    compared = _than(view, row.before, row.after)
    is_told = view.style.states_statistics or row.at_means
    is_plain = is_told and " = " not in compared and not row.outside  # its name would repeat it
    named = "" if is_plain else f"in the contrast {in_quotes(row.name)}"
    return sentence(", ".join(filter(None, [named, _place(view, row), held(view, row)])), _clause(view, row, compared))


def _versus(view: ModelView, row: PlannedContrast) -> str:
    name, *others = row.before
    value, against, *more = (*row.after[name], *row.before[name])
    if others or more:
        return f"with {side(view, row.after)} compared with {side(view, row.before)}"
    compared = Compared(outcome=row.outcome, term=name, level=None, kind="level", value=value, against=against)
    return comparison_words.versus(view.names, compared)


def _of_many(view: ModelView, rows: Sequence[PlannedContrast]) -> Text:
    ordered = sorted(rows, key=lambda row: known(row.estimate))
    first = rows[0]
    alike = len({row.outcome for row in rows}) == 1

    def end(row: PlannedContrast) -> Text:
        words = ["" if alike else f"for the {quantity(view, row)}", _place(view, row)]
        return (_quoted(view, row, row is ordered[0]), *(f" {part}" for part in words if part))

    subject = f"the {first.scale} {'of' if is_ratio(first) else 'in'} the {quantity(view, first)}"
    lead_in = ", ".join(filter(None, [f"in the contrast {in_quotes(first.name)}", held(view, first)]))
    told = f"{subject if alike else f'the {first.scale}'} {_versus(view, first)} ranged from "
    return sentence(lead_in, (told, end(ordered[0]), " to ", end(ordered[-1])))


def _last(rows: Sequence[OfMeans]) -> float | None:
    return max((row.time for row in rows if row.time is not None), default=None)


def contrast_sentences(view: ModelView, rows: Sequence[PlannedContrast]) -> Iterator[Text]:
    """Of one contrast, by the last time. Of ordered classes, it tells the one that the rest of the report tells."""
    last = [row for row in rows if row.time == _last(rows)]
    told = [row for row in last if view.has_classes and row.outcome == view.absolute.narrated] or last
    estimated = [row for row in told if row.estimate is not None]
    if len(told) <= 2 or len(estimated) < 2 or (view.several and not told[0].group):
        yield from (_of_one(view, row) for row in (told if len(told) <= 2 else estimated or told[:1])[:MOST_TOLD])
    elif view.several:  # outcomes in different units have no range
        yield _of_many(view, [row for row in estimated if row.outcome == estimated[0].outcome])
    else:
        yield _of_many(view, estimated)
    yield extrapolation(view, rows)


def adjustment(pair: LevelPair) -> str:
    return "Tukey's method" if pair.adjustment == "tukey" else "Holm's method"


def _is_further(view: ModelView) -> bool:
    return any(model.name == view.model.name for model in view.results.outcome_models)


def pair_sentences(view: ModelView, pairs: Sequence[LevelPair]) -> Iterator[Text]:
    """Of one term's pairs by the last time, for the first few outcomes or classes."""
    last = [pair for pair in pairs if pair.time == _last(pairs) and pair.p_adjusted is not None]
    outcomes = list(dict.fromkeys(pair.outcome for pair in last))
    if view.has_classes and view.absolute.narrated in outcomes:
        outcomes = [view.absolute.narrated]
    for outcome in outcomes[:MOST_TOLD]:
        tested = [pair for pair in last if pair.outcome == outcome]
        term, what = tested[0].term, quantity(view, tested[0])
        count = sum((pair.outcome, pair.time) == (outcome, tested[0].time) for pair in pairs)
        if count == 1:
            yield sentence("", _clause(view, tested[0], _pair_than(view, tested[0])))
            continue
        clear = [pair for pair in tested if known(pair.p_adjusted) < view.significance]
        some = "all" if len(clear) == count else f"{in_words(len(clear)) if clear else 'none'} of the"
        how = "significant" if view.style.states_statistics else "statistically significant"
        told = f"{some} {in_words(count)} pairwise differences in the {what} by {view.names.words(term)} "
        lead_in = f"after adjustment by {adjustment(tested[0])}"
        if view.style.states_statistics and view.of_means and len(outcomes) == 1 and not _is_further(view):
            kind = f"{tested[0].adjustment.capitalize()}-adjusted"
            lead_in, told = "", f"{some} {in_words(count)} {kind} pairwise comparisons for {view.names.words(term)} "
        told += f"{'was' if len(clear) == 1 else 'were'} {how}"
        untested = f"; {in_words(count - len(tested))} could not be tested" if len(tested) < count else ""
        yield sentence(lead_in, told + untested)
        if view.style.states_statistics:
            stated = next((some for some in (tested, clear) if len(some) <= MOST_TOLD), [])
            stated = sorted(stated, key=lambda pair: pair not in clear)
            yield from (_stated_pair(view, *two) for two in zip(stated, [None, *stated], strict=False))
            continue
        if len(clear) > MOST_TOLD and len(clear) + 1 == len(tested) == count:
            pair = next(pair for pair in tested if pair not in clear)
            places = " and that ".join(view.names.places(term, [pair.level, pair.against]))
            p_value = view.numbers.p_clause(known(pair.p_adjusted))
            yield (f"The exception was the difference between the {what} {places} (adjusted ", p_value, ").")
        for pair in clear if len(clear) <= MOST_TOLD else []:
            told = f"the {what} was {'higher' if known(pair.estimate) > 0 else 'lower'} {_pair_than(view, pair)}"
            amount = measured(texts(view, pair)[0], unit(view, pair))
            p_value = view.numbers.p_clause(known(pair.p_adjusted))
            yield sentence("", (f"{told} (difference {amount}, adjusted ", p_value, ")"))


def _pair_than(view: ModelView, pair: LevelPair) -> str:
    return _than(view, {pair.term: [pair.against]}, {pair.term: [pair.level]})


def intervals(rows: Sequence[OfMeans], otherwise: str = "where the tables say so") -> str:
    """How they were made, in words that follow "Intervals were". For a straight line, the delta method is exact."""
    kinds = dict.fromkeys(row.interval for row in rows)
    usual = next((METHODS[kind] for kind in USUAL if kind in kinds), "")
    shared = " or ".join(METHODS[kind] for kind in kinds if kind not in USUAL)
    if usual and shared:
        return f"{usual} or, {otherwise}, {shared}"
    return usual or shared


def method_sentences(view: ModelView) -> Methods:
    contrasts = [row for model in view.results.fitted for row in model.contrasts]
    pairs = [row for model in view.results.fitted for row in model.pairs]
    if not contrasts and not pairs:
        return
    what = " and ".join(["contrasts"] * bool(contrasts) + ["pairwise comparisons"] * bool(pairs))
    means = f", or made with the other {view.predictor}s at their means" * any(row.at_means for row in contrasts)
    families = [(model.name, row.term, row.outcome, row.time) for model in view.results.fitted for row in model.pairs]
    several = len(set(families)) < len(families)  # a lone pair needs no adjustment
    if several:
        yield _pairwise_method(view, pairs)
    if contrasts and all(row.at_means for row in contrasts):
        compared = {(quantity(view, row), *_groups(view, row)) for row in view.model.contrasts}
        what_for = "the model's predictions"
        if len(compared) == 1 and len(parts := compared.pop()) > 1:
            what_for = f"the predicted {parts[0]} for {parts[1]} and {parts[2]}"
        yield f"We also compared {what_for}, holding the other {view.predictor}s at their means."
    elif contrasts:
        whom = view.score.averaged_over
        yield f"Contrasts were computed from the model's predictions, averaged over {whom}{means}."
    yield detail(f"The intervals of the {what} were {intervals([*contrasts, *pairs])}.")
    if any(is_ratio(row) and row.interval == "delta" for row in contrasts):
        yield detail("The delta method was applied to the logarithm of a ratio.")
    if len({row.name for row in contrasts}) > 1 or any(row.group for row in contrasts):
        yield "The contrasts were not adjusted for multiple comparisons."


def _pairwise_method(view: ModelView, pairs: Sequence[LevelPair]) -> Text:
    terms = listed(dict.fromkeys(view.names.words(pair.term) for pair in pairs))
    methods, sources = dict.fromkeys(map(adjustment, pairs)), list(_adjustment_sources(view))
    which = "Tukey's method in linear models, and otherwise by Holm's" if len(methods) > 1 else next(iter(methods))
    own = ", allowing for unequal variances" * (Source.GAMES_HOWELL in sources)
    further = view.results.outcome_models
    lead_in = f"for {view.wording.topic} only" * bool(further and not any(model.pairs for model in further))
    told = f"we made all pairwise comparisons between the levels of {terms}, with p-values adjusted by {which}{own}"
    return sentence(lead_in, (told, cite(*sources)))


def _adjustment_sources(view: ModelView) -> Iterator[Source]:
    for model in view.results.fitted:
        tukey = Source.GAMES_HOWELL if model.robust else Source.TUKEY_KRAMER
        yield from (tukey if pair.adjustment == "tukey" else Source.HOLM for pair in model.pairs)
