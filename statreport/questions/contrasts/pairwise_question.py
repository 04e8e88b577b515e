"""The standardised mean at each level of a category, and the differences of all their pairs."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import combinations, product

import numpy as np

from statreport import limits
from statreport.core.distributions import holm
from statreport.core.studentised_range import StudentisedRange
from statreport.errors import StatReportError
from statreport.estimates.averaging.scenarios import Scenario
from statreport.estimates.comparisons import groups_of, rows_in
from statreport.estimates.estimates import Estimates
from statreport.estimates.specification import Specification
from statreport.questions.analyses import Analysis
from statreport.questions.checking.average_checks import check_comparisons, follows_the_fit
from statreport.questions.coefficients.effect_sizes import residual_sd
from statreport.questions.contrasts.asked_contrasts import name_in, require_somewhere
from statreport.questions.contrasts.compared_means import ComparedMeans, surfaces_of
from statreport.questions.contrasts.one_interval import SharedIntervals
from statreport.questions.contrasts.scored_comparisons import ScoredComparisons
from statreport.questions.question import Inquiry, Question
from statreport.results.capabilities import Capability
from statreport.results.contrast_records import LevelMean, LevelPair
from statreport.results.model_records import ModelResults, PairsRecord
from statreport.study.spellings import level_text


class PairwiseQuestion(Question):
    record = PairsRecord
    section = "questions"
    needs = frozenset({Capability.AVERAGES, Capability.STANDARD_ERRORS})
    options = ("pairwise",)

    def plan(self, models: Sequence[Specification], place: int) -> Iterable[Analysis]:
        model = models[place]
        for key in model.study.pairwise:
            designs = [other.design for other in models if key in other.study.pairwise]
            require_somewhere([key], designs, "pairwise")
            if not any(groups_of(design, name) for design in designs if (name := name_in(design, key))):
                raise StatReportError(
                    f"pairwise compares levels, and {key} is a number. Write C({key}) in the formula, or compare two "
                    "of its values in [[contrasts]]."
                )
        for term in _terms(model):
            if (count := len(groups_of(model.design, term))) > limits.PAIRED_LEVELS:
                raise StatReportError(
                    f"pairwise names {term}, which has {count:,} levels, and the limit is {limits.PAIRED_LEVELS}. "
                    "Merge some, or name the comparisons in [[contrasts]]."
                )
        return ()

    def answer(self, inquiry: Inquiry) -> PairsRecord:
        record = PairsRecord()
        for term, (estimates, known) in product(_terms(inquiry.outcomes[0].model), inquiry.main.with_intervals()):
            for place in range(len(surfaces_of(estimates, "pairwise"))):
                _add_term(record, estimates, place, term, SharedIntervals(inquiry, estimates, known))
        return record

    def checks(self, inquiry: Inquiry, model: ModelResults) -> Iterable[Callable[[], None]]:
        if model.pairs and follows_the_fit(model, inquiry.outcomes[0].design):
            averages = inquiry.main.checked.averages
            yield partial(check_comparisons, inquiry.tallies["contrasts"], [*model.pairs, *model.means], averages)


def _terms(model: Specification) -> list[str]:
    """Those that are categories in this model."""
    names = dict.fromkeys(name_in(model.design, key) for key in model.study.pairwise)
    return [name for name in names if name and groups_of(model.design, name)]


def _add_term(record: PairsRecord, estimates: Estimates, place: int, term: str, shared: SharedIntervals) -> None:
    values = groups_of(estimates.design, term)
    levels = list(map(level_text, values))
    places = list(combinations(range(len(values)), 2))
    sides = [[Scenario({term: value})] for value in values]
    compared = ComparedMeans.of(estimates, place, sides, places, False)
    scored = ScoredComparisons(compared, place, sides)
    observed = estimates.cases * ~estimates.design.imputed([term])
    counts = [int(observed @ rows_in(estimates.design, {term: value})) for value in values]
    linear = Capability.MEAN_DIFFERENCES in estimates.offers and not estimates.weak  # Tukey's method rests on t
    for quantity in range(len(compared.surface.quantities)):
        for side, (level, count) in enumerate(zip(levels, counts, strict=True)):
            record.means.append(LevelMean(term=term, level=level, n=count, **compared.mean(side, quantity)))
            shared.give_mean(record.means[-1])
        pairs = [
            LevelPair(
                term=term,
                level=levels[later],
                against=levels[earlier],
                p_adjusted=None,
                adjustment="tukey" if linear else "holm",
                **compared.comparison(pair, quantity),
            )
            for pair, (earlier, later) in enumerate(places)
        ]
        if linear:
            _add_tukey(pairs, compared, len(levels))
        else:
            for number, pair in enumerate(pairs):
                shared.give_pair(pair, partial(scored.give, pair, number, quantity))
            for pair, adjusted in zip(pairs, holm([pair.p_value for pair in pairs]), strict=True):
                pair.p_adjusted = adjusted
        record.pairs.extend(pairs)


def _add_tukey(pairs: Sequence[LevelPair], compared: ComparedMeans, levels: int) -> None:
    """p = P(Q(levels, df) > √2 |t|), and limits of ± Q's quantile / √2 errors; Cohen's d is the difference / σ.

    Each pair has its own error and df, which under robust errors is the method of Games and Howell.
    """
    estimates, ranges = compared.estimates, StudentisedRange(levels)
    values, errors = np.array([(pair.estimate, pair.std_error) for pair in pairs], float).T
    degrees = np.array([compared.degrees(pair, 0) for pair in range(len(pairs))])
    with np.errstate(all="ignore"):
        adjusted = ranges.tail(values / np.where(errors > 0, errors, np.nan), degrees)
        margins = ranges.critical(estimates.study.confidence, degrees) * errors
        sizes = values / residual_sd(estimates)
    for place, pair in enumerate(pairs):
        pair.p_adjusted, pair.cohens_d = adjusted[place], sizes[place]
        pair.simultaneous_lower, pair.simultaneous_upper = values[place] + margins[place] * np.array([-1, 1])
