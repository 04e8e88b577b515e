"""Under staggered adoption, subgroups and sensitivity analyses give the same kind of estimate as the Summary."""

from collections.abc import Sequence

import numpy as np

from statreport.crosscheck.expected import Tally
from statreport.estimates.estimates import Estimates
from statreport.questions.adoption.adoption_question import adopted_values, adoption_record, whole_panel
from statreport.questions.adoption.average_gaps import AdoptionPanel, panel_of
from statreport.questions.analyses import Analysed
from statreport.questions.checking.verdicts import attempting
from statreport.results.adoption_records import Adoption, turned
from statreport.results.estimate_records import Estimate
from statreport.results.subgroup_records import SubgroupEstimate


def of_variation(estimates: Estimates, main: Adoption | None, tally: Tally) -> Adoption | None:
    """That of a sensitivity analysis, if adoption is staggered in it or in the main analysis."""
    panel = whole_panel(estimates)
    if not panel or not (panel.rollout.staggered or main and main.staggered):
        return None
    averaged = panel.among_treated([panel.treated])
    adoption = adoption_record(estimates, averaged)
    with attempting():
        averaged.check(tally, [(0, adoption)])
    return adoption.model_copy(update={"staggered": True})


def in_subgroups(analysed: Analysed, rows: Sequence[SubgroupEstimate], tally: Tally) -> list[SubgroupEstimate]:
    """The regression's rows, with the average gap of each subgroup's treated rows, and the test of their equality."""
    estimates, name = analysed.outcomes[0], analysed.analysis.name
    panel = panel_of(estimates)
    if not isinstance(panel, AdoptionPanel):
        return [row.model_copy(update=vars(Estimate(status="no data")) | {"interaction_p": None}) for row in rows]
    values, effects = estimates.design.values(name), analysed.analysis.effects.effects
    averaged = panel.among_treated([np.asarray(values == effect.stratum[name]) for effect in effects])
    records = [averaged.record(group) for group in range(len(effects))]
    with attempting():
        averaged.check(tally, list(enumerate(records)))
    known = [group for group, record in enumerate(records) if record.n]
    p_value = averaged.test(known, np.diff(np.eye(len(known)), axis=0)).p_value if len(known) > 1 else None
    sign = 1 if effects[0].value == adopted_values(panel)[1] else -1
    return [
        row.model_copy(update=turned(record, sign) | {"interaction_p": p_value})
        for row, record in zip(rows, records, strict=True)
    ]
