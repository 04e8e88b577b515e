"""A model as the cross-check solved it, in every imputed set, and what it then expects of a reported number."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.crosscheck.answer import Answer, Smooth
from statreport.crosscheck.check import solve
from statreport.crosscheck.expected import Expected
from statreport.estimates.estimates import Estimates
from statreport.questions.checking.claims import claim_to_solve, kept_columns, why_unchecked

FEWEST_DIGITS = 1e-3
"""A yardstick is at least this share of its value. With very many cases, an error is below the value's rounding."""


@dataclass(frozen=True)
class SecondFit:
    estimates: Estimates
    """Ours. It says which columns and degrees of freedom there are, and gives no value."""
    answers: Sequence[Answer]
    """One for by_set of its sets."""

    @classmethod
    def of(cls, estimates: Estimates, solved: Sequence[Answer] = ()) -> Self | None:
        """The first sets may be `solved` already."""
        answers = list(solved)
        for member in estimates.sets[len(solved) :]:
            answer = None if why_unchecked(member) else solve(claim_to_solve(member))
            if answer is None:
                return None
            answers.append(answer)
        return cls(estimates, answers)

    def parameters(self, vectors: Array, rows: Array) -> Array:
        """Contrasts of the raw columns, by_set within its vector, as multipliers of the claim's parameters."""
        fit = self.estimates
        within = np.eye(fit.vectors)[vectors][:, :, None] * rows[:, None, kept_columns(fit)]
        return np.pad(within.reshape(len(rows), -1), ((0, 0), (0, fit.extras)))

    def contrasts(self, vectors: Array, rows: Array) -> Expected:
        parameters = self.parameters(vectors, rows)
        return self._expected([answer.contrasts(parameters) for answer in self.answers])

    def derived(self, quantity: Callable[[int], Smooth], *, with_errors: bool = True) -> Expected:
        """`quantity` is given the place of by_set set."""
        expected = self._expected([quantity(place) for place in range(len(self.answers))])
        return replace(
            expected,
            error=expected.error if with_errors else expected.error * np.nan,
            yardstick=np.fmax(expected.yardstick, FEWEST_DIGITS * np.abs(expected.value)),
        )

    def _expected(self, sets: Sequence[Smooth]) -> Expected:
        degrees = self._degrees(sets[0])
        if self.estimates.weak:  # such limits have a check of their own
            degrees = np.where(self.estimates.weakly_identified(self._functionals(sets[0])[0]), np.nan, degrees)
        by_set = [
            Expected(
                value=smooth.value,
                error=answer.errors(smooth),
                degrees=degrees,
                yardstick=answer.yardsticks(smooth),
                fragility=answer.fragility,
            )
            for answer, smooth in zip(self.answers, sets, strict=True)
        ]
        if len(by_set) == 1:
            return by_set[0]
        fit = self.estimates
        return Expected.pooled(
            by_set, np.maximum(np.where(np.isinf(degrees), fit.limiting_cases - fit.rank, degrees), 1)
        )

    def _degrees(self, smooth: Smooth) -> Array:
        """Of one set, as we state them. They may be particular to by_set quantity."""
        fit = self.estimates.sets[0]
        if fit.correction is None:
            return np.full(len(smooth.value), np.nan if fit.shrunk else fit.degrees)
        gradients, by_extras = self._functionals(smooth)
        # The two sides state their thresholds differently.
        return np.where(by_extras.any(axis=1), np.nan, fit.degrees_of(gradients))

    def _functionals(self, smooth: Smooth) -> tuple[Array, Array]:
        """Its gradients by our own coefficients, and by the check's extra parameters."""
        fit = self.estimates.sets[0]
        count = fit.vectors
        kept = kept_columns(fit)
        by_coefficients, by_extras = np.hsplit(self.answers[0].raw_gradient(smooth), [count * len(kept)])
        rows = np.zeros((len(smooth.value) * count, fit.width))
        rows[:, kept] = by_coefficients.reshape(len(rows), -1)
        gradients = np.pad(fit.basis.working(rows).reshape(len(smooth.value), -1), ((0, 0), (0, fit.extras)))
        return gradients, by_extras
