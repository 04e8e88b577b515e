"""What a predictor's tests show. A large p-value is never told as the absence of an association."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, permutations
from typing import NamedTuple

from statreport.errors import counted, listed
from statreport.report.model_view import ModelView
from statreport.report.prose import sentence
from statreport.results.estimate_records import TermTest
from statreport.study.spellings import level_text
from statreport.text.document import Text, joined
from statreport.text.english import in_words


class _Rung(NamedTuple):
    """An ordered level's estimate against the reference, and the distances to its limits."""

    estimate: float
    down: float
    up: float


def sentences(view: ModelView, term: str, brief: bool, whole: bool, crossed: bool = True) -> Text:
    """`whole` adds the test of the predictor, for sentences that quoted several of its estimates.

    Without `crossed`, its interactions have been told already.
    """
    if view.shrunk:
        return ""
    if view.several:
        return _across_outcomes(view, term)
    test = view.predictors.test(view.equations[0], term)
    crossings = of_interactions(view, term, brief)
    claims = []
    joint: Text = ""
    if view.style.states_statistics and not brief and view.model is view.results.models[0]:
        whole &= term != view.model.exposure  # whose test the style has told, with its statistic
    if whole and test.p_value is not None and not crossings and not (brief and test.p_value < view.significance):
        overall = f"an overall association with {view.names.words(term)}"
        between = f"a difference between the {view.names.arm_noun}s"
        if view.style.words.speaks_of_significance:
            joint = sentence("", jointly(view, f"the coefficients on {view.names.words(term)}", test.p_value))
        else:
            claims.append((between if term == view.names.arms else overall, test.p_value))
    trend = _trend_claim(view, term, brief)
    turn = _turn(_rungs(view, term)) or _uneven(view, term, trend[1]) if trend else ""
    if trend and not turn:  # a slope through a turn describes nothing, and is left to the table
        claims.append(trend)
    if test.nonlinear_p is not None and not brief:
        claims.append(("non-linearity", test.nonlinear_p))
    return joined([joint, _together(view, claims), turn, *(crossings if crossed else ())])


def _level(view: ModelView) -> str:
    return f"at the {100 * view.significance:.4g}% level"


def insignificant(view: ModelView) -> str:
    """With its level, since a table may give a star at another."""
    return f"The estimate was not statistically significant {_level(view)}."


def jointly(view: ModelView, subject: str, p: float) -> Text:
    verdict = "jointly significant" if p < view.significance else f"not jointly significant {_level(view)}"
    return (f"{subject} were {verdict} (", view.numbers.p_clause(p), ")")


def _together(view: ModelView, claims: Sequence[tuple[str, float]]) -> Text:
    """One sentence for what there was evidence of, and what there was not."""
    shown: list[Text] = []
    unclear: list[Text] = []
    for claim, p in claims:
        (shown if p < view.significance else unclear).append((f"of {claim} (", view.numbers.p_clause(p), ")"))
    clauses = [("evidence ", joined(shown, " and ")) if shown else ""]
    clauses.append(("no clear evidence ", joined(unclear, " or ")) if unclear else "")
    return ("There was ", joined(clauses, ", but "), ".") if claims else ""


def of_interactions(view: ModelView, term: str, brief: bool, lead_in: str = "") -> list[Text]:
    """A sentence on each, the highest order first. Of the later ones, a summary has those with evidence."""
    if view.shrunk or view.several:
        return []
    told: list[Text] = []
    for row in sorted(view.model.terms, key=lambda row: -len(row.predictors)):
        if term in row.predictors and row.p_value is not None:
            if brief and told and row.p_value >= view.significance:
                continue
            partners = _partners(view, row, term)
            strength = "evidence" if row.p_value < view.significance else "no clear evidence"
            topic = view.wording.unlogged if view.logarithm else view.wording.topic
            which = "it" if told else f"the association between {view.names.words(term)} and {topic}"
            if term == view.names.arms and not told:
                which = f"the effect of {view.names.words(term)} on {topic}"
            claim = f"that {which} depended on {listed(partners)}{' jointly' if len(partners) > 1 else ''}"
            if row.p_value < view.significance and view.measure.ratio and _differences_are_alike(view, term):
                claim += " on the ratio scale"
            test = (" (", view.numbers.p_clause(row.p_value), " for interaction)")
            told.append(sentence("" if told else lead_in, (f"there was {strength} {claim}", test)))
    return told[: 3 if brief else None]


def _differences_are_alike(view: ModelView, term: str) -> bool:
    """Whether the absolute difference in each stratum lies inside the interval of every other."""
    rows = [row for row in view.model.margins_by_stratum if row.term == term]
    if len({(row.outcome, row.value, row.time) for row in rows}) != 1 or len(rows) < 2:
        return False
    return all(
        one.lower is not None
        and one.upper is not None
        and other.estimate is not None
        and one.lower < other.estimate < one.upper
        for one, other in permutations(rows, 2)
    )


def _partners(view: ModelView, row: TermTest, term: str) -> list[str]:
    """Where several terms cross the same variables, as with age and its square, each test is of its own term alone."""
    others = [name for name in row.predictors if name != term]
    if len({test.term for test in view.model.terms if test.predictors == row.predictors}) == 1:
        return list(map(view.names.words, others))
    factors, words = row.term.split(":"), view.names.words
    if term not in factors or _is_numeric(view, term) and set(others) <= set(factors):  # the curve is the term's own
        own = next((factor for factor in factors if factor not in others), term)
        return [f"{listed(map(words, others))}, in {'its linear term' if own == term else f'the term in {words(own)}'}"]
    factors.remove(term)
    return [f"the linear term in {words(name)}" if _is_numeric(view, name) else words(name) for name in factors]


def _is_numeric(view: ModelView, name: str) -> bool:
    return name in view.predictors and view.predictors[name].kind != "level"


def _across_outcomes(view: ModelView, term: str) -> str:
    values = [p for equation in view.equations if (p := view.predictors.test(equation, term).p_holm) is not None]
    if not values:
        return ""
    below = [
        name
        for name in view.equations
        if (p := view.predictors.test(name, term).p_holm) is not None and p < view.significance
    ]
    opening = "After Holm's adjustment for multiple testing, there was"
    of = f"of the {counted(len(values), 'outcome')}"
    if not below:
        return f"{opening} no clear evidence of an association with any {of}."
    named = f": {listed(map(view.wording.words, below))}" if len(below) <= 3 and len(below) < len(values) else ""
    return f"{opening} evidence of an association with {in_words(len(below))} {of}{named}."


def shown_trend(view: ModelView, equation: str, term: str) -> TermTest | None:
    """An order is often declared only to arrange a table, so its trend is shown for an observed exposure alone."""
    for test in view.model.terms:
        if test.term == term and test.outcome in (None, equation) and test.trend and test.trend_p is not None:
            asked = term == view.model.exposure and view.study.design != "trial"
            return test if test.trend.by == "median" or asked else None
    return None


def _trend_claim(view: ModelView, term: str, brief: bool) -> tuple[str, float] | None:
    """What the test may be evidence of, and its p-value. A summary tells only that of bands."""
    test = None if view.several else shown_trend(view, view.equations[0], term)
    if test is None or test.trend is None or test.trend_p is None or (brief and test.trend.by != "median"):
        return None
    if test.trend_p >= view.significance:
        return "a trend across the categories", test.trend_p
    slope, rungs = test.trend.slope, _rungs(view, term)
    if slope and rungs and (rungs[-1].estimate - rungs[0].estimate) * slope >= 0 and _is_steady(rungs):
        return f"a {'rising' if slope > 0 else 'falling'} trend across successive categories", test.trend_p
    return "a linear trend across the categories", test.trend_p


def _is_steady(rungs: Sequence[_Rung]) -> bool:
    steps = [after.estimate - before.estimate for before, after in pairwise(rungs)]
    return all(step >= 0 for step in steps) or all(step <= 0 for step in steps)


def _uneven(view: ModelView, term: str, p: float) -> Text:
    """One outlying category can pass the test for trend, and a reader would take that for a gradient."""
    if p >= view.significance or _is_steady(_rungs(view, term)):
        return ""
    told = "The estimates did not change steadily across the categories, although the test for trend gave "
    return (told, view.numbers.p_clause(p), ".")


def _rungs(view: ModelView, term: str) -> list[_Rung]:
    """From the lowest level to the highest; none unless each has a single estimate."""
    test = shown_trend(view, view.equations[0], term)
    effects = view.predictors.comparisons(term)
    if test is None or test.trend is None or not effects or len(effects) != len(test.trend.scores) - 1:
        return []
    found = {level_text(effects[0].against): _Rung(0.0, 0.0, 0.0)}
    for row in effects:
        if row.estimate is not None:
            down = math.inf if row.lower is None else row.estimate - row.lower
            up = math.inf if row.upper is None else row.upper - row.estimate
            found[level_text(row.value)] = _Rung(row.estimate, down, up)
    levels = sorted(test.trend.scores, key=test.trend.scores.__getitem__)
    return [found[level] for level in levels] if all(level in found for level in levels) else []


def _turn(rungs: Sequence[_Rung]) -> str:
    """A turn is a level that lies clearly below, or above, both an earlier and a later one.

    A gap is clear if it exceeds the root of the summed squares of the distances to the facing limits. Estimates that
    share a reference are positively correlated as a rule, so this errs towards silence.
    """

    def above(high: _Rung, low: _Rung) -> bool:
        return high.estimate - low.estimate > math.hypot(high.down, low.up)

    dips = any(above(first, middle) and above(last, middle) for first, middle, last in combinations(rungs, 3))
    peaks = any(above(middle, first) and above(middle, last) for first, middle, last in combinations(rungs, 3))
    if dips == peaks:
        return "The association was not monotonic." * dips
    return f"The association was not monotonic but {'U-shaped' if dips else 'peaked'}."


def trend_methods(view: ModelView) -> Iterator[str]:
    tests = [test for term in view.predictors if (test := shown_trend(view, view.equations[0], term))]
    for by, scores in (
        ("median", "each category by its median"),
        ("rank", "them as consecutive integers"),
    ):
        if names := [view.names.words(test.term) for test in tests if test.trend and test.trend.by == by]:
            across = f"across the categories of {listed(names)}"
            yield f"We tested for a trend {across} by {view.spelt('modelling')} {scores}."
