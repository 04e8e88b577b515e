"""Direct and indirect effects, where a covariate confounds every path. The true values are integrals on a grid."""

from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import special
from trial import SAFE, Trial, covers

from statreport.analysis.carrying_out import carry_out
from statreport.analysis.specifying import specify
from statreport.estimates.draws import IntervalRule, Resampled
from statreport.estimates.natural_effects import ResampledMediation, mediated_comparisons
from statreport.fitting.bootstrap import Subject, resample
from statreport.fitting.estimators import estimate
from statreport.questions.mediation.mediation_question import mediation_of, mediator_analysis
from statreport.sampling.resampler import Resampler
from statreport.study.user_input import make_study
from statreport.system.workers import Workers

ROWS, CLUSTERS, RESAMPLES = 150, 15, 500
MEANS = {"linear": lambda eta: eta, "logit": special.expit, "poisson": np.exp}


@dataclass(frozen=True)
class Case:
    family: str = "linear"
    binary: bool = False
    """Whether the mediator is."""
    first: float = 0.6
    second: float = 0.4
    crossed: float = 0.0
    """The interaction of exposure and mediator."""
    moderated: float = 0.0
    options: dict = field(default_factory=dict)

    def expected(self, a, x):
        return (self.first + self.moderated * x) * a * (1 + self.binary) + 0.4 * x - 0.3

    def predictor(self, a, m, x):
        return 0.3 * a + (self.second + self.crossed * a) * m * (1 + self.binary) + 0.3 * x - 0.3


CASES = {
    "linear": Case(),
    "no-first-path": Case(first=0),
    "no-second-path": Case(second=0),
    "binary-mediator": Case(binary=True),
    "binary-outcome": Case("logit"),
    "both-binary": Case("logit", binary=True),
    "counts-interaction": Case("poisson", crossed=0.2),
    "moderated": Case(moderated=0.4),
    "clusters": Case(options={"cluster": "site"}),
    "no-bootstrap": Case("logit", crossed=0.3, options={"bootstrap": 0}),
    "imputed": Case(options={"impute": 10}),
}


@cache
def truths(name):
    case, grid = CASES[name], np.linspace(-7, 7, 141)
    shares, x = special.softmax(-(grid**2) / 2), grid[:, None]

    def mean(a, other):
        def at(m):
            return MEANS[case.family](case.predictor(a, m, x))

        if case.binary:
            chance = special.expit(case.expected(other, x))
            return shares @ (chance * at(1) + (1 - chance) * at(0))[:, 0]
        return shares @ at(case.expected(other, x) + grid) @ shares

    return {"indirect": mean(1, 1) - mean(1, 0), "direct": mean(1, 0) - mean(0, 0), "total": mean(1, 1) - mean(0, 0)}


def cohort(random, case):
    x, site = random.normal(size=ROWS), np.arange(ROWS) % CLUSTERS
    shared = 0.5 * ("cluster" in case.options)
    lot, first, second = shared * random.normal(size=(3, CLUSTERS))[:, site] + np.sqrt(1 - shared**2) * random.normal(
        size=(3, ROWS)
    )
    a = (special.ndtr(lot) < special.expit(0.5 * x)) * 1
    m = (special.ndtr(first) < special.expit(case.expected(a, x))) * 1 if case.binary else case.expected(a, x) + first
    mean = MEANS[case.family](case.predictor(a, m, x))
    if case.family == "linear":
        y = mean + second
    else:
        y = random.poisson(mean) if case.family == "poisson" else random.binomial(1, mean)
    if "impute" in case.options:
        m = np.where(random.random(ROWS) < special.expit(0.5 * y - 1.2), np.nan, m)
    return pd.DataFrame({"y": y, "a": a, "m": m, "x": x, "site": site})


def run(random, *, name):
    case, workers = CASES[name], Workers(1)
    frame = cohort(random, case)
    formula = "y ~ a + m + x" + " + a:m" * bool(case.crossed) + " + a:x" * bool(case.moderated)
    options = {"formula": formula, "family": case.family, "exposure": "a", "mediator": "m", "as_is": list(frame)}
    study = make_study(options | case.options | {"seed": int(random.integers(2**31))})
    [model] = specify(frame, study)
    [fit], analysed = estimate(model), carry_out(mediator_analysis(model), workers)
    if study.bootstrap != 0 and not study.impute:
        [path], none = analysed.outcomes, np.zeros((0, fit.width))
        refitter = Subject.of(path, np.zeros((0, path.width))).refitter
        statistic = ResampledMediation.of(fit, path, mediated_comparisons(fit.design, "m"), refitter)
        resampler = Resampler(model.sampling, study.seed)
        [draws] = resample([Subject.of(fit, none, [statistic])], resampler, RESAMPLES, workers)
        fit.resampled = Resampled(IntervalRule.of(study, resampler), resampler, draws)
    record = mediation_of(fit, analysed)
    found = {part: covers(vars(getattr(record, part)), truth) for part, truth in truths(name).items()}
    if case.moderated:
        found["index"] = covers(vars(record.indices[0]), case.moderated * case.second)
    return found


TRIALS = [
    Trial(
        f"mediation-{name}",
        f"{ROWS} rows" + f" in {CLUSTERS} clusters" * ("cluster" in case.options),
        partial(run, name=name),
        dict.fromkeys(("indirect", "direct", "total", *["index"] * bool(case.moderated)), SAFE),
        runs=1000 if "impute" in case.options else 400,
    )
    for name, case in CASES.items()
]
