"""About an outcome of ordered classes."""

from collections.abc import Sequence
from dataclasses import dataclass

from statreport.findings.about_assumptions import STRICT, FewForEachParameter, too_few_for
from statreport.findings.about_estimability import Lack
from statreport.findings.finding import AlwaysWarning, Labels, harmed


@dataclass(frozen=True, kw_only=True)
class OnlyOneClass(Lack):
    only: str

    def words(self, outcome: str, labels: Labels) -> str:
        return f"no outcomes but {labels.quoted_level(outcome, self.only)}"


@dataclass(frozen=True)
class OneSide(Lack):
    pattern = "rule out all higher classes, or all lower ones,"


class FewOnOneSide(FewForEachParameter):
    code = "few-events"

    def message(self, labels: Labels) -> str:
        return (
            f"The most even split of {labels.variable(self.outcome)} into lower and higher classes has "
            f"{labels.units(self.cases)} on its smaller side {too_few_for(self.parameters, self.cases, labels)}"
        )


class NonProportionalOdds(AlwaysWarning):
    code = "non-proportional-odds"
    outcome: str
    terms: Sequence[str] = harmed()
    """Empty if only the test of all terms together fails."""

    def message(self, labels: Labels) -> str:
        subject = f"for the {labels.words.predictor}s taken together (p < {STRICT})"
        if self.terms:
            subject = f"for {labels.variables(self.terms)} (Holm-adjusted p < {STRICT})"
        return (
            f"The proportional odds assumption did not hold {subject}. The odds ratio differs between the thresholds "
            f"of {labels.variable(self.outcome)}, so the common odds ratio is an average, and the predicted "
            'probabilities may be inaccurate. Compare the results with those of family = "multinomial".'
        )
