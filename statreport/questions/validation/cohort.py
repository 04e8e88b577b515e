"""Some rows, and what a frozen model predicts for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.outcomes import Outcome
from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.tuned import HeldOut
from statreport.estimates.prediction import equation_of
from statreport.estimates.specification import Specification
from statreport.families.stored_equation import NewRows
from statreport.questions.validation.judging import Judge
from statreport.questions.validation.recalibration import Refit
from statreport.study.spellings import level_text


@dataclass(frozen=True)
class Cohort:
    """The rows that have one outcome recorded and a prediction of it."""

    model: Specification
    rows: Array
    """Their places in the design that they came from."""
    eta: Array
    """(vectors + extras, rows), with any offset."""
    risks: Mapping[float, Array]
    """By the times that both these rows and the model reach."""

    @classmethod
    def of(cls, estimates: Estimates, designs: Sequence[Design], place: int) -> Self:
        """For the outcome at that place. Several designs are imputed sets, over which predictions are averaged."""
        equation = equation_of(estimates, with_errors=False)
        design = designs[0]
        outcome = design.outcomes[place]
        # A row with a start is no person, and has no risk from time zero.
        times = estimates.study.times if outcome.times is not None and len(outcome.times) == 1 else []
        kept = ~design.imputed_outcomes & (True if outcome.recorded is None else outcome.recorded)
        eta = np.zeros(1)
        risks = {time: np.zeros(len(kept)) for time in times}
        for completed in designs:
            matrix = estimates.basis.scaled(completed.matrix().T)
            strata = strata_of(completed) if estimates.study.times else None
            rows = NewRows(matrix=matrix, incomplete=np.zeros(len(kept), bool), offset=completed.offset, strata=strata)
            kept &= ~equation.cannot_tell(rows)
            eta = eta + equation.predictor(matrix, completed.offset) / len(designs)
            columns = estimates.family.predict(equation, rows, "response") if times else {}
            for time in risks:
                risks[time] += columns[f"risk_{level_text(time)}"] / len(designs)
        design = replace(design, outcomes=[replace(outcome, recorded=None)])
        everyone = cls(Specification(design, estimates.family, estimates.study), np.arange(len(kept)), eta, risks)
        return everyone.among(kept)

    def among(self, marked: Array) -> Self:
        design = self.model.design.on_rows(np.flatnonzero(marked))
        times = design.outcomes[0].times
        longest = 0 if times is None else times.max(initial=0)
        risks = {time: risks[marked] for time, risks in self.risks.items() if time <= longest}
        return replace(
            self,
            model=replace(self.model, design=design),
            rows=self.rows[marked],
            eta=self.eta[:, marked],
            risks={time: by_then for time, by_then in risks.items() if np.isfinite(by_then).all()},
        )

    def judge(self, refit: Refit) -> Judge:
        return Judge(self.model, self.eta, self.risks, refit)


def held_out_design(design: Design, outcome: Outcome, held: HeldOut) -> Design:
    """With a row for each of one outcome's held-out entries."""
    design = replace(design, outcomes=[replace(outcome, recorded=None)], categories={}).on_rows(held.rows)
    return replace(design, sample=replace(design.sample, weights=held.weights))


def strata_of(design: Design) -> Array | None:
    """Refuses those that the model has no baseline for."""
    return design.encoding.strata_of(design.encoding.scope(design.sample.values), len(design.sample))
