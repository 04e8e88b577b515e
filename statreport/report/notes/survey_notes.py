"""How a survey's design, and the methods that follow it, are described."""

from collections.abc import Iterator

from statreport.errors import counted, listed
from statreport.report.method_sentences import (
    Methods,
    abridged,
    detail,
)
from statreport.report.model_view import ModelView
from statreport.results.description import SurveySummary
from statreport.text.bibliography import Source
from statreport.text.document import cite


def _strata(count: int) -> str:
    return "one stratum" if count == 1 else f"{count:,} strata"


def _units(view: ModelView, count: int) -> str:
    return counted(count, "primary sampling unit") if view.study.cluster else view.units(count)


def standard_errors(view: ModelView, survey: SurveySummary) -> str:
    units = f"{_units(view, survey.units)} in " if view.study.cluster else ""
    return f"design-based standard errors ({units}{_strata(survey.strata)})"


def degrees(view: ModelView, count: int) -> str:
    """Outcomes with fewer rows may have fewer."""
    most = "up to " if len({outcome.n for outcome in view.model.outcomes}) > 1 else ""
    return f"{most}{counted(count, 'degree')} of freedom"


def inference(view: ModelView, survey: SurveySummary) -> str:
    joint = "" if view.model.joint_test == "wald" else "; joint tests were adjusted Wald F tests"
    return (
        f"Confidence intervals and p-values were based on {standard_errors(view, survey)} and the t distribution with "
        f"{degrees(view, survey.degrees)}{joint}."
    )


def design(view: ModelView) -> Methods:
    survey = view.model.survey
    if survey is None:
        return
    study = view.study
    units = "primary sampling units" if study.cluster else view.unit
    ways = [("stratification", study.strata), *(("clustering", column) for column in study.cluster_columns)]
    named = [f"{way} by {view.names.words(column)}" for way, column in ways if column and view.names.is_named(column)]
    features = listed(named) if len(named) == len(ways) else f"strata{' and clusters' * bool(study.cluster)}"
    allowed = f"The analysis allowed for the survey's {features}"
    yield from abridged(f"{allowed}.", f"{allowed}, with {units} treated as drawn with replacement within strata.")
    if not study.weights:
        yield "No sampling weights were used."
    if not view.shrunk:
        yield detail(
            (
                "Standard errors were estimated by Taylor linearisation",
                cite(Source.LINEARISATION),
                ", without a finite-population correction.",
            )
        )
    if any(step.removed for step in view.results.data.flow):
        yield f"Excluded {view.unit} stayed in the design with a weight of zero (a subpopulation analysis)."
    if survey.lonely:
        yield detail(f"In {_strata(survey.lonely)} with a single unit, that unit was centred on the grand mean.")


def flow(view: ModelView) -> Iterator[str]:
    survey = view.model.survey
    if survey is None or not view.study.cluster and survey.strata == survey.design_strata:
        return
    text = f"The survey had {_units(view, survey.design_units)} in {_strata(survey.design_strata)}"
    if survey.units < survey.design_units:
        text += f"; the analysis had data from {survey.units:,} of them, in {_strata(survey.strata)}"
    yield f"{text}."
