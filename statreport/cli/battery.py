"""The cross-check by itself: for one model, or for generated data under every family, solver and penalty."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from statreport.analysis.carrying_out import carry_out
from statreport.analysis.specifying import specify
from statreport.data.reading.codebook import with_codebook_checked
from statreport.data.reading.sources import Data
from statreport.errors import StatReportError
from statreport.estimates.comparisons import plan_effects
from statreport.estimates.draws import Resampled
from statreport.families.choice import FAMILIES
from statreport.families.family import Family
from statreport.fitting.bootstrap import Subject, resample
from statreport.questions.analyses import MODEL, Analysis
from statreport.results.capabilities import Capability
from statreport.results.check_records import CrossCheck
from statreport.sampling.resampler import Resampler
from statreport.study.options import Study
from statreport.study.user_input import make_study
from statreport.system.workers import Progress, Workers, one_blas_thread

RESAMPLES = 12
TERMS = "x + year + group"
FORMULAS = {
    Capability.MEAN_DIFFERENCES: f"quantity ~ {TERMS}",
    Capability.EVENT_PROBABILITY: f"binary ~ {TERMS}",
    Capability.CLASS_EQUATIONS: f"classes ~ {TERMS}",
    Capability.THRESHOLDS: f"ordered ~ {TERMS}",
    Capability.ZERO_PART: f"sparse ~ {TERMS}",
    Capability.COUNTS: f"count ~ {TERMS}",
    Capability.SUBDISTRIBUTION: f"Surv(months, status == 1) ~ {TERMS}",
    Capability.RISKS_BY_TIME: f"Surv(months, died) ~ {TERMS}",
    Capability.MATCHED_SETS: f"binary ~ {TERMS} + strata(set)",
}
"""A family is tried on the formula of the first of these that it offers."""


def check_model(data: Data, study: Study, progress: Progress | None = None) -> CrossCheck:
    workers = Workers(study.workers, study.scheduler, progress)
    with one_blas_thread():
        model = specify(data, with_codebook_checked(study, data), workers)[0]
        analysed = carry_out(Analysis(MODEL, "", model, plan_effects(model.design)), workers)
        outcomes, extra = analysed.outcomes, analysed.analysis.effects.extra
        resampled = study.bootstrap != 0 and study.penalty != "firth" and not model.imputation
        if resampled and not any(estimates.limit for estimates in outcomes):
            resampler = Resampler(model.sampling, study.seed)
            subjects = [Subject.of(estimates, extra[:0]) for estimates in outcomes]
            for estimates, draws in zip(outcomes, resample(subjects, resampler, RESAMPLES, workers), strict=True):
                estimates.resampled = Resampled(resampler=resampler, draws=draws)
        return analysed.checked.with_pooled(extra)


def _generated() -> pd.DataFrame:
    """Data with an outcome for each of the formulas."""
    random = np.random.default_rng(7)
    rows = 600
    x = random.normal(size=rows)
    noise = random.gumbel(size=(3, rows))
    year = random.uniform(1990, 2020, rows)
    group = random.choice(["a", "b", "c"], rows)
    signal = 0.8 * x + 0.04 * (year - 2005) + 0.5 * (group == "b")
    columns = {
        "x": x,
        "year": year,
        "group": group,
        "site": np.arange(rows) % 40,
        "copies": random.integers(1, 4, rows),
        "set": np.arange(rows) % 200,
        "weight": 1 + np.arange(rows) % 200 % 7 / 2,
        "quantity": 3 + signal + noise[0],
        "binary": signal + noise[0] > noise[1],
        "second": x + noise[2] > noise[1],
        "classes": np.array(["u", "v", "w"])[(np.outer([0, 1, -0.6], signal) + noise).argmax(axis=0)],
        "ordered": np.digitize(signal + noise[0] - noise[1], [-1, 0.3, 1.5]),
        "time": random.uniform(0.5, 4, rows),
    }
    columns["count"] = random.poisson(columns["time"] * np.exp(signal / 2) * random.gamma(4, 1 / 4, rows))
    columns["months"] = np.ceil(6 * np.exp(-signal - noise[0]))
    columns["died"] = noise[1] < 1
    columns["status"] = columns["died"] * (1 + (noise[2] > 0.8))
    columns["sparse"] = 3 * columns["count"] * (noise[2] > x / 2)
    return pd.DataFrame(columns)


def _variants() -> Iterator[dict[str, Any]]:
    for solver in ("newton", "gd", "proximal"):
        yield {"solver": solver}
    yield {"covariance": "hc1"}
    yield {"cluster": "site"}
    yield {"weights": "copies", "weight_type": "frequency"}
    yield {"weights": "weight", "weight_type": "sampling"}
    for penalty in ("ridge", "lasso", "elastic-net"):
        for solver in ("newton", "gd" if penalty == "ridge" else "proximal"):
            yield {"penalty": penalty, "alpha": 8, "solver": solver}


def _formula(family: Family) -> str:
    return next(text for capability, text in FORMULAS.items() if capability in family.measure.offers)


def _is_offered(family: Family, options: dict[str, Any]) -> bool:
    try:
        family.check_options(make_study(options))
    except StatReportError:
        return False
    return True


def _studies() -> Iterator[tuple[str, dict[str, Any]]]:
    for name, family in FAMILIES.items():
        for options in _variants():
            details = [f"{key} {value}" for key, value in options.items() if key not in ("alpha", "weights")]
            chosen = {"formula": _formula(family), "family": name, **options}
            if _is_offered(family, chosen):
                yield ", ".join([name, *details]), chosen
    for name, family in FAMILIES.items():
        if "offset" in family.accepts and Capability.COUNTS in family.measure.offers:
            yield f"{name}, offset", {"formula": f"{_formula(family)} + offset(log(time))", "family": name}
    yield "intervals and strata", {"formula": "Surv(time, time + months, died) ~ x + year + strata(group)"}
    yield "risk ratios", {"formula": f"binary ~ {TERMS}", "family": "poisson"}
    yield "several outcomes", {"formula": f"binary + second ~ {TERMS}"}


def run_battery(progress: Progress | None = None) -> dict[str, CrossCheck]:
    frame = _generated()
    studies = list(_studies())
    verdicts = {}
    for done, (name, options) in enumerate(studies):
        Workers(progress=progress).announce("Battery", done, len(studies))
        verdicts[name] = check_model(frame, make_study(options))
    return verdicts
