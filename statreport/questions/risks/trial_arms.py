"""In a trial, whose exposure is the arm: what became of each arm's rows, and the number needed to treat."""

from math import prod

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.samples.people import person_of_each_row, person_of_each_table_row
from statreport.data.values import as_category, level_codes
from statreport.estimates.comparisons import groups_of
from statreport.estimates.estimates import Estimates
from statreport.estimates.observed import observed_in
from statreport.estimates.occasions import TIME, Occasions
from statreport.estimates.specification import Specification
from statreport.questions.question import Inquiry, Question
from statreport.results.data_records import Arm, Crossover
from statreport.results.estimate_records import RiskContrast
from statreport.results.model_records import ArmsRecord
from statreport.results.visit_records import LastVisit
from statreport.study.options import Study
from statreport.study.spellings import level_text
from statreport.study.wording import heeds_words

MOST_ARMS = 4
NO_DIFFERENCE = 1e-9
"""A smaller difference in risk is rounding."""


class ArmsQuestion(Question):
    record = ArmsRecord
    section = "flow"

    def answer(self, inquiry: Inquiry) -> ArmsRecord:
        model = inquiry.main.analysis.model
        if not model.design.exposure or model.study.design != "trial":
            return ArmsRecord()
        arms = arms_of(model)
        last = _last_visit(inquiry.outcomes[0]) if arms and arms[0].people else None
        return ArmsRecord(arms=arms, crossover=crossover_of(model), last_visit=last)


def _last_visit(estimates: Estimates) -> LastVisit | None:
    design, exposure = estimates.design, estimates.design.exposure or ""
    if not (occasions := Occasions.of(design, estimates.study, by_name=True)):
        return None
    column, visit = occasions.visits.column, occasions.values[-1]
    observed = {
        level_text(level): observed_in(estimates, {exposure: level, column: visit})
        for level in groups_of(design, exposure)
    }
    return LastVisit(column=column, visit=visit, observed=observed)


def crossover_of(model: Specification) -> Crossover | None:
    """None unless someone has several of the exposure's levels. Centres or blocks that have several are no people."""
    design, study, exposure = model.design, model.study, model.design.exposure or ""
    if design.sample.frequency or exposure not in design.predictors or not groups_of(design, exposure):
        return None
    for counted in (study, study.changed(unit="participants")):
        person = person_of_each_row(design.sample, counted)
        if person is not None:
            break
    else:
        return None

    def conditions_had(factors: list[str]) -> Array:
        cells = pd.DataFrame({name: level_codes(design.values(name)) for name in factors}).set_index(person)
        cells = cells[~design.imputed(factors)].set_index(factors, append=True).index.unique()
        return np.bincount(cells.get_level_values(0), minlength=person.max() + 1)

    def count(factors: list[str]) -> int:
        return prod(len(groups_of(design, name)) for name in factors)

    factors = [exposure]
    if conditions_had(factors).max() < 2:
        return None
    for name in design.predictors[exposure].modifiers:
        is_factor = groups_of(design, name) and not _is_called_a_time(study, name)
        if is_factor and np.median(conditions_had([*factors, name])) == count([*factors, name]):
            factors.append(name)
    complete = int((conditions_had(factors) == count(factors)).sum())
    return Crossover(
        factors=factors, conditions=count(factors), who=_who(counted), people=len(set(person)), complete=complete
    )


@heeds_words()
def _is_called_a_time(study: Study, name: str) -> bool:
    return bool(TIME.search(f"{name} {study.labels.get(name, '')}".casefold()))


@heeds_words()
def _who(study: Study) -> str:
    return study.unit or "participants"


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
    elif not occasions and not crossover_of(model):
        people = person_of_each_table_row(sample, model.study)
    arms = []
    for level in levels:
        rows = np.asarray(allocated == level_text(level)) & allocation.selected
        of_arm = steps[rows]
        removed = np.bincount(of_arm[of_arm >= 0], minlength=len(sample.history.flow))
        arms.append(Arm(level=level_text(level), rows=len(of_arm), removed=removed.tolist()))
        if people is not None:
            counts = (pd.Series(people[some]).nunique() for some in (rows, rows & analysed))
            arms[-1].people, arms[-1].people_analysed = counts
    groupings = [term.grouping.codes for term in design.random] if sample.clusters is None else [sample.clusters]
    assigned = design.values(design.exposure or "")
    for codes in sorted(groupings, key=np.max):  # the coarsest that lies within the arms
        clusters = [len(np.unique(codes[np.asarray(assigned == level)])) for level in levels]
        if sum(clusters) == len(np.unique(codes)) < len(codes):
            for arm, count in zip(arms, clusters, strict=True):
                arm.clusters = count
            break
    return arms
