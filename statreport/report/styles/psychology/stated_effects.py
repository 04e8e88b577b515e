"""An effect in words and numbers: its direction, its size in the outcome's unit, and its statistics."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from statreport.errors import listed
from statreport.report.digits import exp
from statreport.report.model_view import ModelView
from statreport.report.number_format import spoken
from statreport.report.prose import in_series
from statreport.report.sentences import statistic_text
from statreport.report.styles.psychology import model_fit, moderator_words, told_terms
from statreport.report.styles.psychology.coefficient_table import Quantity
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Effect
from statreport.results.record import Value
from statreport.results.statistic_records import MarginalMean
from statreport.text.document import Text, joined
from statreport.text.english import is_plural, singular
from statreport.text.label_units import measured
from statreport.text.quantity_labels import is_score

COUNTED_THINGS = re.compile(r"(?:the )?number of (?:(?!(?:of|in|per|with|to|for|at) )\w+ )?(\w+)")
WHOLE_FROM = 100
"""The SD from which an outcome's means are whole numbers."""
APART = 2.5
"""Standard errors between two marginal means that a sentence may put in order."""


def was(subject: str) -> str:
    return "were" if is_plural(subject) else "was"


def outcome(view: ModelView, equation: str) -> str:
    return view.wording.topic if view.by_class else model_fit.with_the(view.wording.words(equation))


def response(view: ModelView, equation: str) -> str:
    """What a slope is of."""
    return outcome(view, equation) if view.of_means else f"the {view.wording.modelled(equation)}"


def is_estimated(view: ModelView, effect: Effect) -> bool:
    return effect.estimate is not None and not view.quoting.too_extreme(effect.estimate)


def sign(view: ModelView, effect: Effect) -> int | None:
    """Zero if it is not significant, and None if it has no test."""
    if not is_estimated(view, effect) or effect.p_value is None:
        return None
    return (1 if (effect.estimate or 0) > 0 else -1) * statistic_text.is_significant(view, effect)


def associated(side: int | None) -> str:
    return f"{'not significantly' if not side else 'positively' if side > 0 else 'negatively'} associated"


def between(view: ModelView, effect: Effect) -> str:
    sides = comparison_words.minus(view.names, effect)
    return sides and f"between {sides.replace(' minus ', ' and ')}"


def difference(view: ModelView, effect: Effect) -> str:
    """As in "difference (men minus women)", or the ratio of the two."""
    if view.measure.ratio:
        return f"{view.measure.name} {comparison_words.after_measure(view.names, effect)}"
    sides = comparison_words.minus(view.names, effect).removeprefix("the ").replace(" minus the ", " minus ")
    return f"difference {f'({sides})' if sides else comparison_words.versus(view.names, effect)}"


def _is_in_units(view: ModelView, equation: str) -> bool:
    summary = view.wording.summary(equation)
    return view.of_means and not summary.logarithm and summary.event is None


def _per(view: ModelView, effect: Effect) -> str:
    """A slope's step, unless it is one unit of two scales that have no named units."""
    if effect.kind != "step":
        return ""
    per, step = view.names.increment(effect.term, effect.value), view.names.step_words(effect.term, effect.value)
    if per == "per unit" and step.startswith("each additional "):
        per = f"per {step.removeprefix('each additional ').partition(' of ')[0]}"
    if per != "per unit":
        return f" {per}"
    words = view.names.words(effect.term)
    if (things := COUNTED_THINGS.fullmatch(words)) and is_plural(things[1]):
        per = f"per {singular(things[1])}"
    elif is_score(words):
        per = "per point"
    return f" {per}" * (view.measure.ratio or bool(view.names.unit(effect.outcome)))


def _unit(view: ModelView, effect: Effect) -> str:
    is_named = _is_in_units(view, effect.outcome) and (effect.kind != "step" or _per(view, effect))
    return view.names.difference_unit(effect.outcome) if is_named else ""


def _is_whole(view: ModelView, equation: str, error: float) -> bool:
    return _is_in_units(view, equation) and (view.wording.summary(equation).sd or 0) >= WHOLE_FROM and error >= 1


def _texts(view: ModelView, effect: Effect) -> tuple[str, str, list[str]]:
    """A difference between means has no more decimals than they have."""
    quantity, error = Quantity.of(view, effect), effect.std_error or 0
    if effect.kind != "level" or not _is_whole(view, effect.outcome, error):
        return quantity.texts(view)
    estimate, *limits = view.numbers.amounts(*quantity.values(view), decimals=0)
    return estimate, view.numbers.index(error, 0), limits


def _amount(view: ModelView, effect: Effect) -> tuple[str, str]:
    """The estimate, and the words that follow it."""
    quantity, unit = Quantity.of(view, effect), _unit(view, effect)
    if (
        view.measure.ratio and effect.lower is None and sign(view, effect) == 0
    ):  # which needs no digits to part it from 1
        return view.numbers.index(exp(effect.estimate or 0), 2), ""
    if view.measure.ratio:
        return view.quoting.texts(*quantity.values(view))[0], ""
    text = _texts(view, effect)[0]
    number = measured(text, unit, bare=True)
    scale = " on the log scale" * bool(view.wording.summary(effect.outcome).logarithm)
    if view.logarithm and not view.several:
        scale += f" ({view.quoting.percent_texts(effect.estimate or 0)[0].removesuffix('%')}%)"
    return number, measured(text, unit).removeprefix(number) + scale


def amount(view: ModelView, effect: Effect) -> str:
    return "".join(_amount(view, effect))


def size(view: ModelView, effect: Effect) -> Text:
    number, unit = _amount(view, effect)
    if view.measure.ratio:
        short = view.measure.short
        named = view.numbers.equation(short, number) if short.isupper() else f"{view.measure.name} = {number}"
        return (named, _per(view, effect))
    if effect.kind != "step" and _is_in_units(view, effect.outcome):
        return f"difference = {number}{unit}"
    return (view.numbers.equation("b", number), unit, _per(view, effect))


def interval(view: ModelView, effect: Effect) -> Text:
    quantity = Quantity.of(view, effect)
    limits = view.quoting.texts(*quantity.values(view))[1:] if view.measure.ratio else _texts(view, effect)[2]
    limits = [measured(limit, _unit(view, effect), bare=True) for limit in spoken(limits)]
    return (f"{view.quoting.ci} ", view.numbers.between(limits)) if limits else ""


def statistics(view: ModelView, effect: Effect, *, brief: bool = False) -> Text:
    """`brief` leaves out the standard error and the test's statistic."""
    return joined(_statistics(view, effect, brief), ", ")


def _statistics(view: ModelView, effect: Effect, brief: bool) -> Iterator[Text]:
    numbers, quantity = view.numbers, Quantity.of(view, effect)
    yield size(view, effect)
    if not (brief or view.measure.ratio) and (error := _texts(view, effect)[1]):
        yield (statistic_text.robustness(view), numbers.equation("SE", measured(error, _unit(view, effect), bare=True)))
    yield interval(view, effect)
    if not brief and (statistic := statistic_text.of_one(quantity.test, effect.estimate or 0)):
        yield statistic.written(view)
    yield statistic_text.p_clause(view, effect)
    if groups := model_fit.two_groups(view):
        yield numbers.equation("d", numbers.index(model_fit.cohens_d(groups, effect.estimate or 0), 2))
    elif (standardised := cohens_d(view, effect)) is not None:
        yield numbers.equation("d", numbers.index(standardised, 2))


def cohens_d(view: ModelView, effect: Effect) -> float | None:
    """Of two groups in an analysis of variance."""
    sizes = zip(view.model.effects, view.model.effect_sizes, strict=False)
    return next((size for row, size in sizes if row is effect), None) if model_fit.is_of_variance(view) else None


def of_effect(view: ModelView, effect: Effect, *, brief: bool = False) -> Text:
    names, modelled, side = view.names, view.wording.modelled(effect.outcome), sign(view, effect)
    if effect.kind == "step":
        subject = f"association between {names.words(effect.term)} and {response(view, effect.outcome)}"
    else:
        subject = f"difference in the {modelled} {comparison_words.versus(names, effect)}"
    if not is_estimated(view, effect):
        return f"the {subject} could not be estimated"
    if side is None:
        claim = f"the {subject} could not be tested"
    elif effect.kind == "step":
        claim = of_slope(view, effect, side)
    elif side:
        direction = "higher" if side > 0 else "lower"
        claim = f"the {modelled} {was(modelled)} significantly {direction} {comparison_words.than(names, effect)}"
    elif sides := between(view, effect):
        claim = f"the {modelled} did not differ significantly {sides}"
    else:
        claim = f"the {subject} was not significant"
    return (claim, ", ", statistics(view, effect, brief=brief))


def of_slope(view: ModelView, effect: Effect, side: int) -> str:
    words = view.names.words(effect.term)
    return f"{words} {view.names.was(effect.term)} {associated(side)} with {response(view, effect.outcome)}"


def of_average_slope(view: ModelView, mean: Effect) -> Text:
    """Its sentence opens `with_averaging`."""
    claim = of_slope(view, mean, sign(view, mean) or 0)
    if _is_over_groups(view, mean):
        return joined([claim, *size_of_average(view, mean)], ", ")
    return (f"{claim} ", averaged_size(view, mean))


def _is_over_groups(view: ModelView, mean: Effect) -> bool:
    modifiers = view.predictors[mean.term].modifiers
    return bool(modifiers) and all(one in view.predictors and view.predictors[one].kind == "level" for one in modifiers)


def with_averaging(view: ModelView, equation: str, term: str, lead_in: str) -> str:
    """Adds the groups that a slope is averaged over. After the claim, they would seem to qualify the outcome."""
    mean = average(view, equation, term)
    if not mean or mean.kind != "step" or not _is_over_groups(view, mean):
        return lead_in
    over = f"averaging over {listed(map(view.names.words, view.predictors[term].modifiers))}"
    return f"{over} and {lead_in}" if lead_in.startswith("controlling") else ", ".join(filter(None, [lead_in, over]))


def averaged_size(view: ModelView, mean: Effect) -> Text:
    """Follows a claim: where an `average` holds, and then its size."""
    return joined([where_averaged(view, mean), *size_of_average(view, mean)], ", ")


def size_of_average(view: ModelView, mean: Effect) -> list[Text]:
    return [size(view, mean), "" if mean.lower is None else interval(view, mean)]


def average_notes(view: ModelView) -> Iterator[Text]:
    """The slopes that sentences quote as main effects, where no coefficient is one."""
    if view.several or model_fit.has_rivals(view):
        return
    for term, test in view.predictors.items():
        mean = average(view, view.equations[0], term)
        if mean and mean.kind == "step" and not all(name in view.names.centred for name in test.modifiers):
            yield (f"For {view.names.words(term)} ", averaged_size(view, mean), ".")


def where_averaged(view: ModelView, mean: Effect) -> str:
    modifiers = view.predictors[mean.term].modifiers
    numbers = [name for name in modifiers if name in view.predictors and view.predictors[name].kind != "level"]
    factors = [view.names.words(name) for name in modifiers if name not in numbers]
    ways = [f"when averaged over {listed(factors)}"] if factors else []
    if numbers:
        ways.append(f"at the mean{'s' * (len(numbers) > 1)} of {listed(map(view.names.words, numbers))}")
    return " ".join(ways)


def average(view: ModelView, equation: str, term: str) -> Effect | None:
    """What the main effect of a number inside an interaction tests, for the step of its simple effects."""
    slopes = [row for row in view.model.average_slopes if (row.outcome, row.term) == (equation, term)]
    effects = told_terms.comparisons(view, equation, term)
    if not slopes or not effects or effects[0].kind == "contrast" or len({row.value for row in effects}) > 1:
        return None
    first, test = effects[0], told_terms.main_test(view, equation, term)
    step = float(first.value or 0) - (0 if first.kind == "step" else float(first.against or 0))
    limits = sorted(step * limit for limit in (slopes[0].lower, slopes[0].upper) if limit is not None)
    lower, upper = limits if len(limits) == 2 and not view.quoting.bootstrap else (None, None)
    mean = first.model_copy(
        update={"estimate": slopes[0].estimate * step, "lower": lower, "upper": upper, "stratum": {}}
        | {"p_value": test.p_value, "p_holm": test.p_holm}
    )
    return mean if sign(view, mean) is not None else None


def direction(view: ModelView, equation: str, term: str, *, brief: bool = False, bare: bool = False) -> Text:
    """Where a category's outcome was highest and lowest, to follow "was"; or nothing. `bare` omits the means."""
    means = [row for row in view.model.marginal_means if (row.outcome, row.term) == (equation, term)]
    if not means:
        return _direction_of_effects(view, equation, term)
    means.sort(key=lambda row: -row.estimate)
    effects = told_terms.comparisons(view, equation, term)
    is_lower = len(effects) == 1 and (effects[0].estimate or 0) < 0  # so that its difference has the same sign
    means = means[::-1] if is_lower else means
    names, count, are_told = view.names, len(means), len(view.predictors) == 1 and not view.several
    apart = [_are_apart(*pair) for pair in pairwise(means)]
    stands_out = False
    if brief or are_told or count > told_terms.MOST_COMPARISONS or count > 3 and not (apart[0] or apart[-1]):
        means = [means[0], means[-1]]
    elif stands_out := (apart[0] or apart[-1]) and not all(apart):  # the others are in no clear order
        is_lower = not apart[0]
        means = means[::-1] if is_lower else means
    places: list[Text] = list(comparison_words.at_values(names, term, [row.level for row in means]))
    spread = 10 * max(row.std_error for row in means)
    decimals = 0 if _is_whole(view, equation, min(row.std_error for row in means)) else None
    is_bare = are_told and count <= told_terms.MOST_COMPARISONS or view.wording.summary(equation).logarithm
    for index, row in enumerate(() if bare or is_bare else means):
        mean, error = view.numbers.alike([row.estimate, row.std_error], spread, decimals)
        number = names.with_unit(mean, equation, bare=True)
        unit = names.with_unit(mean, equation).removeprefix(number)
        parts: list[Text] = [(view.numbers.equation("M", number), unit * (not index or len(unit.split()) == 1))]
        parts += [view.numbers.equation("SE", names.with_unit(error, equation, bare=True))] * (not brief)
        kind = "estimated marginal " * (not index and len(view.predictors) > 1)
        places[index] = (places[index], f" ({kind}", joined(parts, ", "), ")")
    if stands_out:
        places, count = [places[0], (joined(places[1:-1], ", "), "," * (count > 3), " or ", places[-1])], 2
    between = "intermediate" if all(apart) else "next highest"
    return (_in_order(places, count, is_lower=is_lower, between=between), _where_evaluated(view, equation, term))


def _where_evaluated(view: ModelView, equation: str, term: str) -> str:
    """Under an interaction, marginal means are not the groups' overall ones, and can lie far from them."""
    if not told_terms.is_moderated(view, equation, term):
        return ""
    modifiers = view.predictors[term].modifiers
    factors = [name for name in modifiers if name in view.predictors and view.predictors[name].kind == "level"]
    numbers = [view.names.regressor(name) for name in modifiers if name not in factors]
    ways = [f"when averaged over {listed(map(view.names.words, factors))}"] * bool(factors)
    ways += [f"at the mean{'s' * (len(numbers) > 1)} of {listed(numbers)}"] * bool(numbers)
    return "".join(f" {way}" for way in ways)


def _are_apart(one: MarginalMean, other: MarginalMean) -> bool:
    return abs(one.estimate - other.estimate) > APART * math.hypot(one.std_error, other.std_error)


def _direction_of_effects(view: ModelView, equation: str, term: str) -> Text:
    mean = average(view, equation, term)
    effects = [mean] if mean else told_terms.comparisons(view, equation, term)
    if not effects or any(row.kind != "level" or not is_estimated(view, row) for row in effects):
        return ""
    strata: dict[tuple[Value, ...], dict[Value, float]] = {}
    for row in effects:
        strata.setdefault(tuple(row.stratum.values()), {row.against: 0.0})[row.value] = row.estimate or 0
    ends = {(max(one, key=one.__getitem__), min(one, key=one.__getitem__)) for one in strata.values()}
    if len(ends) > 1:  # the simple effects disagree
        return ""
    [(highest, lowest)], heights = ends, next(iter(strata.values()))
    is_lower = len(heights) == 2 and highest == effects[0].against
    places = view.names.places(term, [lowest, highest] if is_lower else [highest, lowest])
    return _in_order(places, len(heights), is_lower=is_lower, on_average=told_terms.is_moderated(view, equation, term))


def _in_order(
    places: Sequence[Text], levels: int, *, is_lower: bool, on_average: bool = False, between: str = ""
) -> Text:
    first, *middle, last = places
    if levels == 2:
        return (f"{'lower' if is_lower else 'higher'} {'on average ' * on_average}", first, " than ", last)
    return (
        "highest ",
        first,
        (f", {between} ", in_series(middle), ",") if middle else "",
        " and lowest ",
        last,
    )


def pattern(view: ModelView, equation: str, term: str) -> Text:
    """An interaction, by the two simple effects that lie furthest apart; or nothing."""
    effects = told_terms.comparisons(view, equation, term)
    if len(effects) < 2 or any(sign(view, row) is None or not row.stratum for row in effects):
        return ""
    if len({row.value for row in effects}) > 1:
        return _spread(view, equation, effects)
    least, *_, most = sorted(effects, key=lambda row: row.estimate or 0)
    is_range = len(effects) > 2 and not any(list(least.stratum) == [probe.term] for probe in view.model.probes)
    ends = [least, most] if is_range else sorted([least, most], key=effects.index)
    is_slope = least.kind == "step" and not view.measure.ratio
    subject = f"slope of {view.names.words(term)}" if is_slope else difference(view, least)
    sides = {sign(view, row) for row in effects}
    is_one_way = least.kind == "level" and not view.measure.ratio and sides in ({1}, {-1})
    first, last = (
        (f"{amount(view, row)}{_per(view, row) * is_slope} {place} (", statistic_text.p_clause(view, row), ")")
        for row, place in zip(ends, _places(view, equation, ends), strict=True)
    )
    is_gap = least.kind == "level" and _is_in_units(view, equation) and not view.measure.ratio
    if len(sides) > 1 and is_gap and any(sign(view, row) for row in ends):
        return _unlike(view, equation, sorted(ends, key=lambda row: not sign(view, row)))
    if is_gap and not is_one_way:
        subject = subject.replace("difference", f"difference in {view.wording.words(equation)}", 1)
    if is_one_way:
        modelled, way = view.wording.modelled(equation), "higher" if sides == {1} else "lower"
        claim = f"the {modelled} {was(modelled)} {way} {comparison_words.than(view.names, least)}"
        span = "differences from" if is_range else "a difference of"
        return (f"{claim}, with {span} ", first, " to " if is_range else " and ", last)
    return (f"the {subject} {'ranged from' if is_range else 'was'} ", first, " to " if is_range else " and ", last)


def _unlike(view: ModelView, equation: str, effects: Sequence[Effect]) -> Text:
    """Two differences in means, of which the first is significant. Without a unit, a size goes in the brackets."""
    (clear, other), (here, there) = effects, _places(view, equation, effects)
    modelled = view.wording.modelled(equation)

    def gap(effect: Effect) -> str:
        by = f"{amount(view, effect).replace('−', '')} " * bool(_unit(view, effect))
        return f"{by}{'higher' if sign(view, effect) == 1 else 'lower'}"

    def evidence(effect: Effect) -> Text:
        return joined(["" if _unit(view, effect) else size(view, effect), statistic_text.p_clause(view, effect)], ", ")

    then = f"{'they' if is_plural(modelled) else 'it'} did not differ significantly"
    if sign(view, other):
        then = f"{'they were' if is_plural(modelled) else 'it was'} {gap(other)}"
    return (
        f"{here}, the {modelled} {was(modelled)} {gap(clear)} {comparison_words.than(view.names, clear)} (",
        evidence(clear),
        f"); {there}, {then} (",
        evidence(other),
        ")",
    )


def _spread(view: ModelView, equation: str, effects: Sequence[Effect]) -> str:
    def gap(effect: Effect) -> float:
        heights = [0.0, *(row.estimate or 0 for row in effects if row.stratum == effect.stratum)]
        return max(heights) - min(heights)

    narrowest, *_, widest = sorted(effects, key=gap)
    if narrowest.stratum == widest.stratum:
        return ""
    wide, narrow = _places(view, equation, [widest, narrowest])
    subject = f"the differences by {view.names.words(widest.term)}"
    if len({tuple(row.stratum.values()) for row in effects}) == 2:
        return f"{subject} spanned a wider range {wide} than {narrow}"
    return f"{subject} spanned the widest range {wide} and the narrowest {narrow}"


def _places(view: ModelView, equation: str, effects: Sequence[Effect]) -> list[str]:
    held = view.predictors.test(equation, effects[0].term).held
    settings = [row.stratum | held for row in effects]
    if any(list(settings[0]) == [probe.term] for probe in view.model.probes):
        return [moderator_words.place(view, one, again=index > 0, valued=False) for index, one in enumerate(settings)]
    return comparison_words.strata(view.names, settings)
