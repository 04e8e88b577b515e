"""In a trial, whose exposure is the arm: what became of each arm's rows, and the number needed to treat."""

import numpy as np
import pandas as pd

from statreport.data.values import as_category
from statreport.estimates.comparisons import groups_of
from statreport.estimates.occasions import Occasions
from statreport.estimates.specification import Specification
from statreport.questions.question import Inquiry, Question
from statreport.results.data_records import Arm
from statreport.results.estimate_records import RiskContrast
from statreport.results.model_records import ArmsRecord
from statreport.study.spellings import level_text

MOST_ARMS = 4
NO_DIFFERENCE = 1e-9
"""A smaller difference in risk is rounding."""


class ArmsQuestion(Question):
    record = ArmsRecord
    section = "flow"

    def answer(self, inquiry: Inquiry) -> ArmsRecord:
        model = inquiry.main.analysis.model
        return ArmsRecord(arms=arms_of(model) if model.design.exposure and model.study.design == "trial" else [])


def add_number_needed(contrast: RiskContrast) -> None:
    """Altman's interval: the reciprocals of the limits of the risk difference."""
    difference = contrast.risk_difference
    if difference is None or abs(difference) < NO_DIFFERENCE:
        return
    contrast.nnt = 1 / abs(difference)
    lower = contrast.risk_difference_lower
    upper = contrast.risk_difference_upper
    if lower is None or upper is None:
        return
    least, most = (lower, upper) if difference > 0 else (-upper, -lower)
    if most < NO_DIFFERENCE:  # a bootstrap's interval need not hold the estimate
        return
    contrast.nnt_lower = 1 / most
    if least > NO_DIFFERENCE:
        contrast.nnt_upper = 1 / least
    elif least < -NO_DIFFERENCE:
        contrast.nnt_opposite = -1 / least


def arms_of(model: Specification) -> list[Arm]:
    """What became of each arm's rows; nothing where a row is not one participant."""
    design = model.design
    sample = design.sample
    allocation = sample.history.allocation
    if allocation is None or sample.frequency or design.outcomes[0].entry_name:
        return []
    levels = groups_of(design, design.exposure or "")
    if not 2 <= len(levels) <= MOST_ARMS or design.exposure not in sample.columns:
        return []
    allocated = as_category(allocation.arms)
    analysed = np.isin(np.asarray(sample.table.row_numbers), sample.row_numbers)
    # Rows without the outcome leave last of all, after they have helped to impute.
    steps = np.where(~analysed & (allocation.steps < 0), len(sample.history.flow) - 1, allocation.steps)
    occasions = Occasions.of(design, model.study)
    people = None
    if occasions and design.exposure not in occasions.changing:
        people = occasions.people_of_table(allocation.columns, model.study)
    arms = []
    for level in levels:
        rows = np.asarray(allocated == level_text(level)) & allocation.selected
        of_arm = steps[rows]
        removed = np.bincount(of_arm[of_arm >= 0], minlength=len(sample.history.flow))
        arms.append(Arm(level=level_text(level), rows=len(of_arm), removed=removed.tolist()))
        if people is not None:
            counts = (pd.Series(people[some]).nunique() for some in (rows, rows & analysed))
            arms[-1].people, arms[-1].people_analysed = counts
    return arms
