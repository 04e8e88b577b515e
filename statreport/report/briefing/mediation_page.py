"""A mediation for a manager: the whole gap, and the part of it that runs through the mediator."""

from collections.abc import Iterator

from statreport.report.mediation_view import MediationView, side
from statreport.report.prose import sentence
from statreport.report.sentences.mediation_sentences import MOST_TOLD
from statreport.report.stored_values import known
from statreport.report.words import comparison_words
from statreport.results.mediation_records import MediatedEffect
from statreport.text.document import Text
from statreport.text.label_units import measured


def findings(mediation: MediationView) -> Iterator[Text]:
    rows, names = mediation.record.comparisons, mediation.view.names
    for row in rows[:MOST_TOLD]:
        total = f"the estimated overall gap in {mediation.quantity} is {_gap(mediation, row.total)}"
        yield sentence(comparison_words.of_standardised(names, row), total)
        yield f"The indirect part, which runs through {mediation.mediator}, is {_gap(mediation, row.indirect)}."
        yield f"The rest is {_gap(mediation, row.direct)}."
    if len(rows) > MOST_TOLD:
        yield "The supplement has the other groups."
    if mediation.record.moderators:
        yield "These are averages; the supplement shows how they vary."


def _gap(mediation: MediationView, effect: MediatedEffect) -> str:
    estimate, *limits = mediation.texts(effect)
    size = "+" * (known(effect.estimate) > 0) + measured(estimate, mediation.unit)
    return size + f" (likely range {' to '.join(limits)}{'' if side(effect) else ', so it may be chance'})" * bool(
        limits
    )


def assumption(mediation: MediationView) -> str:
    return (
        f"The split assumes that nothing unmeasured drives both {mediation.mediator} and {mediation.outcome}"
        + ", which assigning the groups at random does not ensure" * mediation.randomised
        + "."
    )
