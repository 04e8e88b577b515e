"""A model's marginal effects, and what shows its interactions."""

from collections.abc import Callable, Iterable
from functools import partial

from statreport.questions.analyses import Analysed
from statreport.questions.checking.average_checks import check_margins, follows_the_fit
from statreport.questions.margins.interactions import (
    curves_by_stratum,
    differences_in_differences,
    margins_by_stratum,
    risks_by_stratum,
)
from statreport.questions.margins.marginal_effects import changes_of, marginal_effects
from statreport.questions.question import Inquiry, Question
from statreport.questions.risks.shared_intervals import share_with_margins
from statreport.results.capabilities import Capability
from statreport.results.model_records import MarginsRecord, ModelResults, RisksRecord


class MarginQuestion(Question):
    record = MarginsRecord
    section = "margins"
    needs = frozenset({Capability.AVERAGES})

    def answer(self, inquiry: Inquiry) -> MarginsRecord:
        return margins_of(inquiry.main, inquiry.record(RisksRecord))

    def checks(self, inquiry: Inquiry, model: ModelResults) -> Iterable[Callable[[], None]]:
        if follows_the_fit(model, inquiry.outcomes[0].design):
            yield partial(check_margins, inquiry.tallies["margins"], model, inquiry.main.checked.averages)


def margins_of(main: Analysed, risks: RisksRecord, with_curves: bool = True) -> MarginsRecord:
    record = MarginsRecord()
    changes = list(changes_of(main.outcomes[0].design).values())
    for estimates, known in main.with_intervals():
        if with_curves:
            record.curves_by_stratum.extend(curves_by_stratum(estimates, known))
            record.risks_by_stratum.extend(risks_by_stratum(estimates, known))
        if Capability.STANDARD_ERRORS not in estimates.offers:
            continue
        record.margins.extend(marginal_effects(estimates, changes, {}, {}))
        record.margins_by_stratum.extend(margins_by_stratum(estimates, changes))
        if Capability.MEAN_DIFFERENCES in estimates.offers:
            record.differences_in_differences.extend(differences_in_differences(estimates))
    share_with_margins(record.margins, risks.marginal)
    return record
