"""What an analyst must know of a treatment that units take up, under effects of units and periods."""

from collections.abc import Iterator

import numpy as np

from statreport.core.arrays import Array
from statreport.data.values import as_category
from statreport.estimates.estimates import Estimates
from statreport.estimates.rollout import Rollout, adopted_term, rollout_of
from statreport.findings.about_adoption import (
    AlwaysTreated,
    NotKept,
    Obstacle,
    PeriodOrder,
    StaggeredAdoption,
    SupersededCoefficient,
    SwitchedBack,
    UncomparedPeriods,
    UndatedAdopters,
)
from statreport.findings.finding import Finding
from statreport.questions.adoption.adoption_question import whole_panel
from statreport.questions.adoption.average_gaps import AdoptionPanel, panel_of

MOST_NAMED = 8


def adoption_findings(estimates: Estimates) -> Iterator[Finding]:
    design = estimates.design
    exposure = adopted_term(design)
    for term in design.predictors:
        if term == exposure and (panel := whole_panel(estimates)):
            if len(panel.rollout.dates) > 1:
                yield SupersededCoefficient(term=term)
            if panel.rollout.ordered_by_rows:
                yield PeriodOrder(period=panel.rollout.period.column, from_rows=True)
            yield from _left_out(panel)
            continue
        rollout = rollout_of(design, estimates.study, term)
        if rollout and rollout.is_kept and len(rollout.dates) > 1:
            found = panel_of(estimates) if term == exposure else "unnamed"
            obstacle: Obstacle = found if isinstance(found, str) else "interaction"
            unit, period, dates = rollout.unit.name, rollout.period.column, len(rollout.dates)
            yield StaggeredAdoption(term=term, unit=unit, period=period, dates=dates, obstacle=obstacle)
        elif rollout and not rollout.period.order_known:
            if term == exposure:
                yield PeriodOrder(period=rollout.period.column, from_rows=False)
        elif rollout and not rollout.is_kept and term == exposure and design.absorbed:
            changed = int((rollout.adopters | rollout.switched).sum())
            yield NotKept(term=term, unit=rollout.unit.name, switched=int(rollout.switched.sum()), changed=changed)


def _left_out(panel: AdoptionPanel) -> Iterator[Finding]:
    rollout, period = panel.rollout, panel.rollout.period
    compared = np.bincount(period.codes, panel.untreated) > 0
    if periods := [name for name, has in zip(period.names, compared, strict=True) if not has]:
        yield UncomparedPeriods(term=rollout.term, period=period.column, periods=periods)
    kinds = {
        AlwaysTreated: rollout.always,
        SwitchedBack: rollout.switched & rollout.adopters,
        UndatedAdopters: rollout.adopters & ~rollout.dated,
    }
    for kind, units in kinds.items():
        if units.any():
            names = _names(panel, rollout, units)
            yield kind(term=rollout.term, column=rollout.unit.columns[-1], count=int(units.sum()), names=names)


def _names(panel: AdoptionPanel, rollout: Rollout, units: Array) -> list[str]:
    rows = rollout.unit.examples[units][:MOST_NAMED]
    parts = [as_category(panel.designs[0].sample.values(name)[rows]) for name in rollout.unit.columns]
    return [":".join(names) for names in zip(*parts, strict=True)]
