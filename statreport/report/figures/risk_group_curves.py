"""The curves of the risk groups, one cohort above the other."""

import numpy as np

from statreport.report.figures.canvas import WIDTH, Canvas, legend_height, line_style
from statreport.report.figures.charts import figure
from statreport.report.figures.scales import LINE
from statreport.report.figures.time_to_event import (
    MOST_BANDS,
    TOP,
    StepPanel,
    StepPlot,
    incidence_steps,
    survival_steps,
)
from statreport.report.model_view import ModelView
from statreport.report.sentences.validation_text import group_name
from statreport.results.validation_records import GroupedCohort, RiskGroups
from statreport.text.document import Figure

PLOT = 1.9
"""Inches."""


def curves(view: ModelView, groups: RiskGroups, remark: str) -> Figure:
    """A group has the same line, and the axes the same ranges, in both cohorts."""
    cohorts = [cohort for cohort in groups.cohorts if cohort.kaplan_meier or cohort.incidence_curves]
    competing = bool(cohorts[0].incidence_curves)
    numbers = sorted({group.group for cohort in cohorts for group in cohort.groups})
    banded = len(numbers) <= MOST_BANDS
    drawn = [curve for cohort in cohorts for curve in cohort.kaplan_meier or cohort.incidence_curves]
    steps = [
        list(map(incidence_steps, cohort.incidence_curves) if competing else map(survival_steps, cohort.kaplan_meier))
        for cohort in cohorts
    ]
    values = np.concatenate([lines.ravel() for cohort in steps for _, lines in cohort])
    limits = (0, min(1.05 * np.nanmax(values), 101) or 1)
    if not competing:
        floor = next((floor for floor in (99, 95, 90, 80) if np.nanmin(values) >= floor), 0)
        limits = (floor, 100 + (100 - floor) / 100)
        remark += f" The vertical axis starts at {floor}%." if floor else ""
    label = "With the event, %" if competing else "Without the event, %"
    plots = [
        StepPlot(
            view,
            cohort.kaplan_meier or cohort.incidence_curves,
            [group_name(view, group.group) for group in cohort.groups],
            [StepPanel(label, PLOT, limits, lines)],
            styles=[group.group - 1 for group in cohort.groups],
            banded=banded,
            until=max(curve.time[-1] for curve in drawn),
        )
        for cohort, lines in zip(cohorts, steps, strict=True)
    ]
    legend = [group_name(view, number) for number in numbers]

    def draw(canvas: Canvas) -> None:
        top = TOP + legend_height(legend, canvas.width)
        for cohort, plot in zip(cohorts, plots, strict=True):
            canvas.text(0.03, top + LINE / 2, cohort_title(cohort), weight="bold")
            top = plot.draw(canvas, top + 2 * LINE) + LINE
        canvas.legend(0, legend, [line_style(number - 1) for number in numbers])

    kind = "Aalen-Johansen cumulative incidence of" if competing else "Kaplan-Meier curves of the time to"
    where = " and the ".join(cohort.cohort for cohort in cohorts)
    what = f"{kind} {view.wording.topic} by risk group, in the {where} data"
    caption = what + (f", with pointwise {view.ci}s (log-log)." if banded else ".")
    size = (WIDTH, TOP + legend_height(legend) + sum(plot.height + 3 * LINE for plot in plots) - LINE)
    alt = f"Step charts. {what}, with the numbers {view.style.words.at_risk}."
    return figure("risk-group-curves", f"{caption} {remark}", alt, size, draw)


def cohort_title(cohort: GroupedCohort) -> str:
    return f"{cohort.cohort.capitalize()} data"
