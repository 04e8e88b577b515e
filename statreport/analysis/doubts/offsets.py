"""An offset that is a time at risk itself, where a model of counts needs its natural logarithm."""

import re
from dataclasses import replace

import numpy as np
from scipy.special import xlogy

from statreport.analysis.doubts.trial_fit import trial_fit
from statreport.core.arrays import Array, thinned
from statreport.data.answers import as_is_line, meant_as_is
from statreport.data.design import Design
from statreport.data.encoding import Factor
from statreport.errors import StatReportError, counted
from statreport.estimates.specification import Specification
from statreport.findings.remedies import in_formula
from statreport.results.capabilities import Capability

PROBED_ROWS = 5000
CLEARLY = 2.5
"""Standard errors by which one reading must fit better than the other."""
NAMED_AS_LOGARITHM = re.compile(r"(?i:(.*[\W_])?(log(?!in|on|ged|[a-z]*hours)|ln).*|.*(log|[\W_]ln)|l[\W_].*)|l[A-Z].*")


def ask_about_offsets(model: Specification) -> None:
    """Only in a model of counts: a Cox model's offset is a known part of its linear predictor, and no time."""
    if Capability.COUNTS not in model.family.measure.offers:
        return
    for offset in model.design.encoding.offsets:
        columns = model.design.sample.derived.behind(offset.node.names())
        if not meant_as_is(model.study, *columns) and (question := _question(model, offset)):
            raise StatReportError(
                f"{question} If it is meant as it stands, set {as_is_line(model.study, columns[-1])}."
            )


def _question(model: Specification, offset: Factor) -> str | None:
    derived = model.design.sample.derived
    columns = offset.node.names()
    nodes = [offset.node, *(derived.nodes[name] for name in derived.behind(columns) if name in derived)]
    calls = {part.value for node in nodes for part in node.walk() if part.kind == "call"}
    if calls & {"log", "log1p"}:
        return None
    if bases := sorted(calls & {"log2", "log10"}):
        return (
            f"offset({offset.name}) uses {bases[0]}, but an offset is a natural logarithm: with another base, the "
            f"counts are not taken as proportional to the time at risk. Write log in place of {bases[0]}."
        )
    values = _values(model.design, offset)
    if values.min() < 0 or not values.any() or not _is_unlogged(model, offset):
        return None
    written = in_formula(offset.name) if offset.node.kind == "name" else offset.source
    zeros = int((values == 0).sum())
    return (
        f"The offset {offset.name} runs from {values.min():.4g} to {values.max():.4g}, like a time at risk or a "
        "population, but an offset is added on the log scale: as written, the rates and their ratios would be wrong. "
        f"For a time or a size, write offset(log({written}))"
        + (f", and leave out the {counted(zeros, 'row')} of zero with the option exclude." if zeros else ".")
    )


def _values(design: Design, offset: Factor) -> Array:
    return design.encoding.scope(design.sample.values).numbers(offset.node, f"offset({offset.name})")


def _is_unlogged(model: Specification, offset: Factor) -> bool:
    """The counts decide if they can. If not, a logarithm shows in the name, or in giving back round numbers."""
    positive = np.flatnonzero(_values(model.design, offset) > 0)
    design = model.design.on_rows(positive[thinned(len(positive), PROBED_ROWS)])
    values = _values(design, offset)
    undone = np.exp(values) * 100
    if (np.abs(undone - undone.round()) < 1e-3).all() and undone.max() < 1e12 and len(np.unique(values)) > 1:
        return False
    evidence = _evidence_for_log(model, design, values)
    if all(map(NAMED_AS_LOGARITHM.fullmatch, offset.node.names())):
        return evidence > 2 * CLEARLY
    return evidence > -CLEARLY


def _evidence_for_log(model: Specification, design: Design, values: Array) -> float:
    """Vuong's z = sum d / sqrt(sum (d - mean d)^2), with d a row's gain in y log m - m from logging the offset."""
    assert design.offset is not None
    scores = []
    for reading in (design, replace(design, offset=design.offset - values + np.log(values))):
        fitted = trial_fit(model, reading)
        if not fitted:
            return 0.0
        means = np.maximum(fitted[0].expected[0], 1e-300)
        scores.append(xlogy(design.outcomes[0].values, means) - means)
    cases = design.sample.cases
    gains = scores[1] - scores[0]
    spread = np.sqrt(cases @ (gains - np.average(gains, weights=cases)) ** 2)
    return float(cases @ gains / spread) if spread > 1e-6 else 0.0
