"""A question about what one kind of model assumes."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from statreport.core.distributions import holm
from statreport.estimates.estimates import Estimates
from statreport.findings.about_assumptions import STRICT
from statreport.findings.finding import Finding
from statreport.questions.performance.metrics import metric
from statreport.questions.question import Inquiry, Question
from statreport.results.description import FittedModel
from statreport.results.model_records import CoefficientsRecord
from statreport.results.record import Record


@dataclass(frozen=True)
class Examination:
    record: Record
    findings: Sequence[Finding] = ()
    metrics: Mapping[str, float] = field(default_factory=dict)
    """They join the outcome's measures of performance."""
    proportional_p: Mapping[str, float] = field(default_factory=dict)
    """By term. They join the terms' tests."""


class Assumption(Question):
    """Its findings are told of every analysis that the author wrote, even where its record is not wanted."""

    @classmethod
    @abstractmethod
    def examine(cls, estimates: Estimates) -> Examination: ...

    def answer(self, inquiry: Inquiry) -> Record:
        """The first outcome's record. Only models of events have several outcomes, and theirs are empty."""
        examinations = list(map(self.examine, inquiry.outcomes))
        summaries = inquiry.record(FittedModel).outcomes
        for estimates, summary, examination in zip(inquiry.outcomes, summaries, examinations, strict=True):
            inquiry.note(estimates, examination.findings)
            summary.metrics |= {name: metric(value) for name, value in examination.metrics.items()}
        for test in inquiry.record(CoefficientsRecord).terms:
            test.proportional_p = examinations[0].proportional_p.get(test.term, test.proportional_p)
        return examinations[0].record


def failing_terms(p_values: Mapping[str, float]) -> list[str]:
    """Those that clearly break an assumption, after Holm's adjustment."""
    return [term for term, p_value in zip(p_values, holm(list(p_values.values())), strict=True) if p_value < STRICT]
