"""The style "plain": the numbers of its one page, for the main model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.drawing.subgrouping import MOST_LEVELS, subgrouping
from statreport.data.formula.rewriting import split_formula
from statreport.data.formula.terms import parse_formula
from statreport.data.values import as_category
from statreport.data.variables.names import resolve_name
from statreport.errors import StatReportError
from statreport.estimates import comparisons
from statreport.estimates.estimates import Estimates
from statreport.estimates.specification import Specification
from statreport.estimates.term_tests import term_tests
from statreport.families.choice import reads_classes
from statreport.questions.adoption.average_gaps import leads_with_adoption
from statreport.questions.analyses import Analysis, with_baseline_of
from statreport.questions.briefing.against_data import checked, raw_leader, raw_strata
from statreport.questions.briefing.curves import with_curves
from statreport.questions.briefing.drivers import Averages, as_read, drivers, exposure_gaps
from statreport.questions.briefing.figure_followed import FollowedFigure
from statreport.questions.briefing.gains import gains
from statreport.questions.briefing.reach import with_reach
from statreport.questions.question import Inquiry, Question, StudyInputs
from statreport.questions.validation.cohort import Cohort, held_out_design
from statreport.results.briefing_records import MOST_DRIVERS, Briefing, Driver, Gains, Gap, Segment
from statreport.results.capabilities import Capability
from statreport.results.model_records import BriefingRecord, RisksRecord
from statreport.study.options import Study
from statreport.study.variations import for_refitting

STYLE = "plain"
CASES_A_COLUMN = 5
"""With fewer, a shrunken model is not fitted again without its penalty."""
MOST_ARMS = 4
FEWEST_LEFT_OUT = 10
"""The figure of fewer rows says little, and could give away a row's own outcome."""


class BriefingQuestion(Question):
    record = BriefingRecord
    section = "summary"
    apart = True

    def __init__(self, source: StudyInputs) -> None:
        super().__init__(source)
        self.wanted = source.study.style == STYLE and not source.of_a_further_outcome
        self.segments: dict[str, Design] = {}
        """The author's, each with a design that has its values."""
        self.recorded: Design | None = None
        """Every row whose outcome is known, where some rows were left out for missing values."""

    def plan(self, models: Sequence[Specification], place: int) -> Iterable[Analysis]:
        study, main = self.source.study, models[0]
        if not self.wanted or place or leads_with_adoption(main):
            return ()
        _refuse_what_has_no_page(main)
        if _predicts_for_nobody(main.design):
            return ()
        self.recorded = _with_an_outcome(self.source, main)
        for entry in study.subgroups:
            grouping = subgrouping(self.source.data, study, entry, classes=reads_classes(study))
            self.segments[grouping.name] = self.source.specify(with_baseline_of(main, grouping.study)).design
        if not self.segments and study.table1 and study.table1.by not in (None, "none"):
            name = resolve_name(study.table1.by or "", main.design.sample.columns, "table1", "a column")
            if name != main.design.exposure and name not in main.design.outcomes[0].columns:
                self.segments[name] = main.design
        return ()

    def depends_on(self, analysis: Analysis, place: int) -> object:
        return self.wanted and not place and (self.segments, self.recorded)

    def answer(self, inquiry: Inquiry) -> BriefingRecord:
        if not self.wanted or inquiry.place:
            return BriefingRecord()
        model = inquiry.main.analysis.model
        design, figure = model.design, FollowedFigure.of(model)
        briefing = Briefing(classes=figure.classes, time=figure.time, overall=figure.seen(design))
        if leads_with_adoption(model) or _predicts_for_nobody(design):  # their pages need no predictions
            return BriefingRecord(briefing=briefing.model_copy(update={"exposure_term": design.exposure}))
        if self.recorded is not None:
            left_out = ~np.isin(self.recorded.sample.row_numbers, design.sample.row_numbers)
            if len(np.unique(self.recorded.sample.row_numbers[left_out])) >= FEWEST_LEFT_OUT:
                briefing.left_out = figure.seen(self.recorded, left_out)
                briefing.with_left_out = figure.seen(self.recorded)
        if design.exposure and 0 < len(comparisons.groups_of(design, design.exposure)) <= MOST_ARMS:
            briefing.arms = list(_segments(figure, design, design.exposure))
        if design.exposure:
            briefing.exposure_term = as_read(design, design.predictors[design.exposure]).name
        estimates = _with_errors(inquiry)
        if estimates and figure.time in [surface.time for surface in estimates.surfaces]:
            curved, briefing.curved = with_curves(self.source, inquiry, estimates)
            if briefing.exposure_term in briefing.curved:
                briefing.exposure = list(exposure_gaps(Averages(curved, figure)))
            else:
                gaps = exposure_gaps(Averages(estimates, figure))
                briefing.exposure = [_with_known_limits(gap, inquiry, figure) for gap in gaps]
            briefing.drivers = drivers(Averages(curved, figure))
            of_exposure = curved if briefing.exposure_term in briefing.curved else estimates
            _check_against_data(briefing, Averages(curved, figure), Averages(of_exposure, figure))
            for driver in (row for row in briefing.drivers if not row.is_number and (row.clear or row.is_likely)):
                levels = (driver.gap.value, driver.gap.against, driver.raw_leader and driver.raw_leader.level)
                driver.quoted = [row for row in _segments(figure, design, driver.term) if row.level in levels]
            if design.encoding.intercept and briefing.drivers[1:] and not any(row.passes for row in briefing.drivers):
                briefing.joint_p = term_tests(curved, [list(range(1, curved.width))])[0].p_value
        for name, rows in (self.segments or _leading_category(design, briefing.drivers)).items():
            briefing.segments += _segments(figure, rows, name, briefing.arms)
        # Folds refit the likelihood, which for any other estimator would rank by another model.
        if design.predictors.keys() - {design.exposure} and Capability.LIKELIHOOD in inquiry.outcomes[0].offers:
            try:
                briefing.gains = _held_out_gains(inquiry, figure)
            except StatReportError as refusal:
                briefing.no_gains = str(refusal)
        return BriefingRecord(briefing=briefing)


def _check_against_data(briefing: Briefing, of_drivers: Averages, of_exposure: Averages) -> None:
    """Every gap for its reach, and those that the page can quote for more."""
    linked = [driver.term for driver in briefing.drivers if driver.passes or driver.is_likely]
    linked += filter(None, [briefing.exposure_term])
    briefing.exposure = [with_reach(of_exposure, linked[-1], gap, linked) for gap in briefing.exposure]
    for driver in briefing.drivers:
        driver.gap = with_reach(of_drivers, driver.term, driver.gap, linked)
    clear = [driver for driver in briefing.drivers if driver.clear]
    terms = [driver.term for driver in clear]
    briefing.exposure = [checked(of_exposure, briefing.exposure_term or "", gap, terms) for gap in briefing.exposure]
    for driver in clear[:MOST_DRIVERS] or [driver for driver in briefing.drivers if driver.is_likely]:
        driver.gap = checked(of_drivers, driver.term, driver.gap, terms)
        if not driver.is_number and not driver.uncertain:
            driver.raw_leader = raw_leader(of_drivers, driver.term, driver.gap)
    # The page has room for one interaction.
    for driver, other in (
        () if any(row.strata for row in clear[:MOST_DRIVERS]) else permutations(clear[:MOST_DRIVERS], 2)
    ):
        driver.raw_strata = [] if driver.gap.misfit else raw_strata(of_drivers, driver.term, driver.gap, other.term)
        if driver.raw_strata:
            break


def _predicts_for_nobody(design: Design) -> bool:
    return bool(design.absorbed or design.first_stage)


def _refuse_what_has_no_page(model: Specification) -> None:
    design, offers, outcome = model.design, model.family.measure.offers, model.design.outcomes[0]
    timed = Capability.RISKS_BY_TIME in offers
    last = np.inf if outcome.times is None else outcome.times[-1].max()
    other = "Choose another style"
    refusals = {
        ("one outcome", "Keep one, and list the others under [[outcomes]]"): len(design.outcomes) > 1,
        ("how often the outcome happens, which matched sets do not tell", other): Capability.MATCHED_SETS in offers,
        ("how often the outcome happens, which case-control data do not tell", other): (
            model.study.design == "case-control"
        ),
        ("an exposure, since absorbed effects leave no predictions to rank by", "Set exposure"): (
            design.absorbed and not (design.exposure or design.first_stage)
        ),
        ("rows that are followed from time zero, as in Surv(time, event) without a start", other): outcome.entry_name,
        ("times, to say how often the event has happened by the last of them", "Give one, such as times = [12]"): (
            timed and not model.study.times
        ),
        (f"times within follow-up, which reaches {last:g}", "Choose earlier times"): (
            timed and max(model.study.times, default=0) > last
        ),
    }
    for (needed, remedy), lacking in refusals.items():
        if lacking:
            raise StatReportError(f'style = "{STYLE}" needs {needed}. {remedy}.')


def _with_an_outcome(source: StudyInputs, main: Specification) -> Design | None:
    """The design without predictors. None if the further rows cannot be read as the analysed ones were."""
    if main.study.imputing or not any(step.kind == "missing" for step in main.design.sample.history.flow):
        return None
    study = Study.model_validate(for_refitting(source.study.main_choices()))
    offsets = [f"offset({offset.source})" for offset in parse_formula(main.study.formula or "").offsets]
    formula = f"{split_formula(main.study.formula or '')[0]}~ {' + '.join(['1', *offsets])}"
    try:
        design = source.specify(with_baseline_of(main, study.changed(formula=formula, exposure=None))).design
    except StatReportError:
        return None
    ours, theirs = main.design.outcomes[0], design.outcomes[0]
    return design if (ours.classes, ours.event) == (theirs.classes, theirs.event) else None


def _with_errors(inquiry: Inquiry) -> Estimates | None:
    """Shrinkage leaves nothing to tell a driver from noise by, so the model is then fitted without it."""
    estimates, model = inquiry.outcomes[0], inquiry.main.analysis.model
    if not estimates.shrunk:
        return estimates
    if estimates.width * estimates.vectors * CASES_A_COLUMN > estimates.n:
        return None
    try:
        return inquiry.fit(replace(model, study=model.study.changed(penalty=None, solver="auto", step=None)))[0]
    except StatReportError:
        return None


def _with_known_limits(gap: Gap, inquiry: Inquiry, figure: FollowedFigure) -> Gap:
    """One quantity has one interval, so a risk difference that the supplement has keeps its limits."""
    risks = inquiry.records.get(RisksRecord)
    wanted = (figure.model.design.exposure, gap.value, gap.against, figure.time)
    for row in risks.marginal if isinstance(risks, RisksRecord) and not figure.classes else ():
        if (row.term, row.value, row.against, row.time) == wanted and row.risk_difference_lower is not None:
            return gap.model_copy(update={"lower": row.risk_difference_lower, "upper": row.risk_difference_upper})
    return gap


def _leading_category(design: Design, ranked: Sequence[Driver]) -> dict[str, Design]:
    clear_first = sorted(ranked, key=lambda driver: not driver.clear)
    names = [row.term for row in clear_first if 0 < len(comparisons.groups_of(design, row.term)) <= MOST_LEVELS]
    if design.exposure and len(comparisons.groups_of(design, design.exposure)) > MOST_ARMS:
        names = [design.exposure]
    return dict.fromkeys(names[:1], design)


def _groups(design: Design, name: str) -> Iterator[tuple[Any, Array]]:
    """Each level and its rows. An imputed value places a row in none."""
    known = ~design.imputed([name])
    if name in design.predictors or name in design.categories or name in design.encoding.kinds:
        values, levels = design.values(name), comparisons.groups_of(design, name)
    else:
        values, levels = design.sample.values(name), []
    if not levels:
        values = as_category(values)
        levels = design.in_shown_order(name, list(values.categories))
    for level in levels:
        yield level, np.asarray(values == level) & known


def _segments(figure: FollowedFigure, design: Design, name: str, arms: Sequence[Segment] = ()) -> Iterator[Segment]:
    of_arms = dict(_groups(design, arms[0].term)) if arms else {}
    for level, rows in _groups(design, name):
        if rows.any():
            within = [figure.seen(design, rows & of_arms.get(arm.level, False)) for arm in arms]
            yield Segment(term=name, level=level, arms=within, **dict(figure.seen(design, rows)))


def _held_out_gains(inquiry: Inquiry, figure: FollowedFigure) -> Gains:
    """On the validation rows, or else out of fold. Values that were imputed from the outcome would flatter folds."""
    model, folds = figure.model, None
    if inquiry.validation_rows is not None:
        cohort = Cohort.of(inquiry.outcomes[0], [inquiry.validation_rows], 0)
        source, design, eta = "validation", cohort.model.design, cohort.eta
    else:
        incomplete = model.design.imputed(model.design.encoding.factors) | model.design.imputed_outcomes
        source = "folds of complete rows" if incomplete.any() else "folds"
        if incomplete.all():
            raise StatReportError("No row is complete.")
        if incomplete.any():
            model = Specification(model.design.on_rows(np.flatnonzero(~incomplete)), model.family, model.study)
        [held] = inquiry.cross_validate(model) if incomplete.any() else inquiry.held_out()
        design, eta = held_out_design(model.design, model.design.outcomes[0], held), held.eta
        folds = held.folds
    observed = figure.observed(design) if len(design.sample) else None
    if observed is None or not np.ptp(observed[0]):
        raise StatReportError("The held-out rows do not differ in their outcome, or were not followed for long enough.")
    return gains(figure.scores(eta, design), *observed, is_mean=figure.is_mean, source=source, folds=folds)
