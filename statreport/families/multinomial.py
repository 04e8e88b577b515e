"""Multinomial logistic regression: one joint likelihood, with the baseline's coefficients fixed at zero."""

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.core.losses import Softmax, with_baseline
from statreport.data.outcomes import Outcome, Response, as_classes, named_baseline, refuse_classes_spelt_alike
from statreport.errors import StatReportError
from statreport.families.categorical import CategoricalFamily, class_columns
from statreport.families.link import Link
from statreport.families.stored_equation import Equation
from statreport.findings.about_estimability import Lack
from statreport.results.capabilities import Capability
from statreport.results.measure import Measure

MEASURE = Measure(
    model="multinomial logistic regression",
    kind="classes",
    offers=frozenset(
        {Capability.PREDICTIONS, Capability.CLASSIFICATION, Capability.CLASS_PROBABILITIES, Capability.CLASS_EQUATIONS}
    ),
    name="relative risk ratio",
    plural="relative risk ratios",
    short="RRR",
    of_outcome="{measure} for {outcome}",
    ratio=True,
    lead="estimate",
    either_way="a ratio below or above 1",
    modelled="class",
    scale="the log scale",
    standardised_unit="log relative risk",
    equation="log(P({outcome} = {event}) / P({outcome} = {baseline}))",
    inverse="exp(z) over the total of all classes",
    prediction="probability",
    loss="deviance",
    caveat=(
        "A relative risk ratio (RRR) is the factor by which a category's probability changes relative to that of the "
        "reference. It is not a risk ratio: it can be above 1 while the probability of that category falls."
    ),
)


class ClassProbabilities(Link):
    """The probability of every class, the baseline first: exp(η_k) / Σ exp(η), with η = 0 for the baseline."""

    bounds = (0.0, 1.0)

    def mean(self, eta: Array) -> Array:
        return with_baseline(Softmax().mean(eta))

    def average(self, eta: Array, shares: Array) -> Array:
        return with_baseline(Softmax().mean(eta) @ shares)[..., 0]

    def shifted_averages(self, eta: Array, shifts: Array, shares: Array) -> Array:
        """A shift multiplies each class's odds by one factor, so the rows need no further exponentials."""
        if not np.abs(shifts).max() < 20:
            return super().shifted_averages(eta, shifts, shares)
        chances = Softmax(anchored=False).mean(np.pad(eta, ((0, 0), (1, 0), (0, 0))))
        factors = np.exp(np.pad(shifts, ((0, 0), (0, 0), (1, 0))))
        totals = factors @ chances
        return factors * (np.divide(shares.transpose(0, 2, 1), totals, out=totals) @ chances.transpose(0, 2, 1))

    def summed_slopes(self, eta: Array, shares: Array, columns: Array) -> tuple[Array, Array]:
        mean = Softmax().mean(eta.copy())
        weighted = mean * shares
        members, vectors, _ = eta.shape
        # Either loop gives the same sums; the shorter makes the larger matrix products.
        if vectors < len(columns):
            modelled = -np.stack([(weighted * mean[:, [k]]) @ columns.T for k in range(vectors)], axis=2)
        else:
            modelled = -np.stack([(weighted * column) @ mean.transpose(0, 2, 1) for column in columns], axis=3)
        modelled[:, range(vectors), range(vectors)] += weighted @ columns.T
        everyone = np.concatenate([-modelled.sum(axis=1, keepdims=True), modelled], axis=1)
        return everyone, np.zeros((members, vectors + 1, 0))

    def unbounded(self, eta: Array) -> tuple[Array, Array]:
        """Each class's log odds against all the others."""
        everyone = np.vstack([np.zeros(eta.shape[1]), eta])
        itself = np.eye(len(everyone))[:, :, None]
        rivals = np.where(itself == 1, -np.inf, everyone)
        slopes = itself - special.softmax(rivals, axis=1)
        return everyone - special.logsumexp(rivals, axis=1), slopes[:, 1:]

    def bounded(self, values: Array) -> Array:
        return special.expit(values)


class Multinomial(CategoricalFamily):
    name = "multinomial"
    measure = MEASURE
    link = ClassProbabilities()
    standardises = "all"  # since its ratios are so easily misread
    loss = Softmax()

    def code_outcome(self, response: Response) -> Outcome:
        if response.study.family is None:
            refuse_classes_spelt_alike(response)
        baseline = named_baseline(response) or response.order[int(response.counts.argmax())]
        outcome = as_classes(response, baseline, multiplicative=True)
        if response.study.event is not None:
            raise StatReportError(
                f"event is for a binary logit, and {response.name} is multinomial. Use baseline instead."
            )
        return outcome

    def prediction_columns(self, equation: Equation, values: Array) -> dict[str, Array]:
        return class_columns(equation, values)

    def score_columns(self, equation: Equation, values: Array) -> dict[str, Array]:
        baseline = np.where(np.isnan(values[0, 0]), np.nan, 0.0)
        scores = dict(zip(equation.classes, [baseline, *values[0]], strict=True))
        return {f"score_{name}": scores[name] for name in equation.order}

    def lacks(self, outcome: Outcome) -> list[tuple[Lack, Array]]:
        return [(Lack(outcome_class=name), outcome.values == k) for k, name in enumerate(outcome.classes)]
