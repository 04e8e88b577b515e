"""What the estimators of all models with random terms have in common."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.core.mixed.structure import RandomStructure
from statreport.data.design import Design
from statreport.errors import StatReportError, listed
from statreport.estimates.specification import Specification
from statreport.fitting.estimator import Estimator
from statreport.fitting.refitter import Refitter
from statreport.results.capabilities import Capability


def structure_of(design: Design) -> RandomStructure:
    for term in design.random:
        lengths = np.linalg.norm(term.columns, axis=1, keepdims=True)
        if np.linalg.svd(term.columns / np.where(lengths > 0, lengths, 1), compute_uv=False)[-1] < 1e-12:
            raise StatReportError(
                f"The random effects of {term.group} ({listed(term.names)}) are collinear in the analysed rows, so "
                "their variances cannot be told apart. Remove one from the random term."
            )
    return RandomStructure.of([(term.codes, term.columns) for term in design.random])


class MixedEstimator(Estimator):
    def offers(self, model: Specification) -> frozenset[Capability]:
        return super().offers(model) | {Capability.RANDOM_EFFECTS}

    def check(self, model: Specification) -> None:
        study = model.study
        for option in ("step", "max_iterations", *["solver"] * (study.solver != "auto")):
            if getattr(study, option):
                raise StatReportError(f"{option} is not offered with random terms. Leave it out.")
        if study.interval == "profile":
            raise StatReportError('interval = "profile" is not offered with random terms. Leave it out.')
        if study.covariance not in ("auto", "model"):
            raise StatReportError(
                f'covariance = "{study.covariance}" is not offered with random terms, which give the model its own '
                "errors. Leave it out; or for errors that assume less, remove the random terms and set cluster."
            )
        if model.sampling.simulated and (study.bootstrap_method == "bca" or study.bootstrap_fraction != 1):
            asked = 'bootstrap_method = "bca"' if study.bootstrap_method == "bca" else "bootstrap_fraction"
            raise StatReportError(
                f"{asked} is not offered with crossed random terms, whose bootstrap simulates new outcomes and has no "
                "groups to leave out. Leave it out."
            )


@dataclass(frozen=True, kw_only=True)
class SimulatingRefitter(Refitter):
    """One that can draw new outcomes, as groups that cross need. Replicate i depends on the seed and i alone."""

    seed: int
    replicates: range = range(0)

    def of_block(self, block: range) -> Self:
        return replace(self, replicates=block)

    def generator(self, member: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.replicates[member]])
