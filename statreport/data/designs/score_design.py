"""The design of a propensity score: its terms, with the exposure as the outcome."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from statreport.data.design import Design
from statreport.data.designs.design_builder import DesignBuilder
from statreport.data.formula.terms import Formula, bare_column, columns_of
from statreport.data.outcomes import Outcome
from statreport.errors import StatReportError, listed
from statreport.study.options import Study
from statreport.study.spellings import level_text


def with_score(design: Design, formula: Formula, study: Study, formulas: Sequence[Formula]) -> Design:
    """The design, with that of the formula's score if it has one."""
    if formula.score is None:
        return design
    exposure = _exposure(design, study)
    _refuse_own_columns(design, formula, formula.score, exposure.name)
    plain = study.changed(exposure=None, at={}, per={})
    own = design.encoding.factors[design.predictors[exposure.name].factors[0]].node
    score = replace(formula.score, outcomes=[bare_column(next(iter(own.names())))])
    builder = DesignBuilder(design.sample, score, plain, formulas)
    try:
        scored = builder.design([exposure])
    except StatReportError as fault:
        raise StatReportError(f"propensity: {fault}") from None
    findings = [*design.findings, *(finding for finding in scored.findings if finding not in design.findings)]
    return replace(design, score=scored, findings=findings)


def _exposure(design: Design, study: Study) -> Outcome:
    """The exposed are those who lack the reference level, or have the higher number."""
    name = design.exposure
    if name is None:
        raise StatReportError(
            f"propensity is for the exposure, {study.exposure}, which the formula lacks. Add it there; or in an entry "
            'without it, set propensity = "none".'
        )
    values = design.values(name)
    levels = design.levels(name) or (np.sort(pd.unique(values)).tolist() if values.ndim == 1 else [])
    if len(levels) != 2:
        remedy = "Merge its levels into two with the option levels, or keep two with select"
        if not design.levels(name):
            remedy = f'Make two groups of it, as in derive = {{ high = "{name} >= 10" }}'
        raise StatReportError(
            f"propensity needs an exposure with two groups, and {name} has {len(levels):,} values. {remedy}."
        )
    if design.levels(name) and design.reference(name) != levels[0]:
        levels.reverse()
    classes = tuple(str(level_text(level)) for level in levels)
    return Outcome(
        name=name,
        values=np.asarray(values == levels[1]).astype(np.int64),
        multiplicative=True,
        classes=classes,
        order=classes,
        event=classes[1],
    )


def _refuse_own_columns(design: Design, formula: Formula, score: Formula, exposure: str) -> None:
    """A change from baseline may be balanced for that baseline, so only what gives an outcome whole counts."""
    sources = design.sample.derived.sources
    named = columns_of(score.used)
    inside = {*named, *sources(named)}
    of_exposure = columns_of(formula.factors_of([design.predictors[exposure].factors]))
    for columns, what, reason in (
        (of_exposure, "exposure", "The score predicts it from what came before it"),
        *(
            (written.node.names(), "outcome", "Balancing the groups on it would hide any effect")
            for written in (*formula.outcomes, *formula.times[-1:])
        ),
    ):
        if columns and (inside.issuperset(columns) or inside.issuperset(sources(columns))):
            own = {*columns, *sources(columns)}
            culprits = [name for name in named if own & {name, *sources([name])}]
            raise StatReportError(
                f"propensity holds the {what}, through {listed(culprits)}. {reason}. Remove "
                f"{listed(culprits, last='or')} from propensity."
            )
