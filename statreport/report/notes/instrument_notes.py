"""Instruments in the methods and in footnotes."""

from collections.abc import Iterator

from statreport.errors import listed
from statreport.report.model_view import ModelView
from statreport.report.words.column_names import called
from statreport.report.words.regressor_names import in_equation
from statreport.results.instrument_records import RELIABLE_F
from statreport.text.bibliography import Source
from statreport.text.document import Text, cite

UNTESTED = "There were too few clusters to test the instrumented terms."


def instrumented_models(view: ModelView) -> list[ModelView]:
    return [other for other in view.in_written_order() if other.model.instrumentation]


def _terms(view: ModelView) -> set[str]:
    return {row.term for row in view.model.terms}


def _is_least_squares_beside(view: ModelView, other: ModelView) -> bool:
    """Whether `other` has no instruments, and the outcome, fixed effects and weights of `view`, which has."""
    if not view.model.instrumentation or other.model.instrumentation or other.measure.model != "linear regression":
        return False
    ours, theirs = (
        (side.equations, {tuple(effect.columns) for effect in side.model.absorbed}, side.study.weights)
        for side in (view, other)
    )
    return ours == theirs and not (other.model.penalty or other.model.mixed or other.model.mediation or other.score)


def uninstrumented(view: ModelView) -> ModelView | None:
    """The model that fits the same equation to the same rows by least squares."""
    alike = (other for other in view.in_written_order() if _is_least_squares_beside(view, other))
    return next((other for other in alike if _terms(other) == _terms(view) and view.shares_rows_with(other)), None)


def is_reduced_form(view: ModelView) -> bool:
    """Whether it is another of the study's models with the instruments in place of what they instrument."""
    return any(
        _terms(view) == _terms(other) - {stage.term for stage in other.model.first_stage} | set(record.instruments)
        for other in view.each_model()
        if (record := other.model.instrumentation) and _is_least_squares_beside(other, view)
    )


def instrumented(view: ModelView, *, as_fitted: bool = False) -> str:
    record = view.model.instrumentation
    assert record
    terms = record.predictors or [view.model.first_stage[0].term]
    return listed(dict.fromkeys(column(view, term) if as_fitted else view.names.words(term) for term in terms))


def column(view: ModelView, term: str) -> str:
    """A clause cannot stand where a sentence needs the name of a variable."""
    words = in_equation(view.names, term)
    is_clause = words.startswith(("whether ", "being ", "having "))
    return f"an indicator for {words}" if is_clause else words


def instruments(view: ModelView, most: int = 8) -> str:
    assert view.model.instrumentation
    return listed(dict.fromkeys(column(view, term) for term in view.model.instrumentation.instruments), most)


def has_several(view: ModelView) -> bool:
    return bool(view.model.instrumentation and len(view.model.instrumentation.instruments) > 1)


def needed_f(view: ModelView) -> str:
    return f"{view.model.instrumentation.needed_f if view.model.instrumentation else RELIABLE_F:g}"


def footnote(view: ModelView) -> str:
    if not view.model.instrumentation:
        return ""
    subject, verb = ("instruments", "are") if has_several(view) else ("instrument", "is")
    return f"The {subject} for {instrumented(view, as_fitted=True)} {verb} {instruments(view)}."


def inference(view: ModelView) -> str:
    """Subgroups and sensitivity analyses have first stages of their own."""
    record, further = view.model.instrumentation, view.model.subgroups or view.results.sensitivity
    if view.model.formula.count("~") < 2 or not (further or record and record.weak):
        return ""
    if record and record.weak and not view.model.anderson_rubin:
        return UNTESTED
    gaps = further or any(row.lower is None for row in view.model.anderson_rubin)
    where = "Where" if further else "As"
    return (
        f"{where} the first-stage F was below {needed_f(view)}, instrumented terms have Anderson–Rubin intervals and "
        f"p-values{'; a confidence set that is not a bounded interval around its estimate is left out' * bool(gaps)}."
    )


def stars(view: ModelView) -> str:
    if not (view.model.instrumentation and view.model.instrumentation.weak):
        return ""
    if not view.model.anderson_rubin:
        return UNTESTED
    return (
        f"As the first-stage F is below {needed_f(view)}, the stars of instrumented terms are from Anderson–Rubin "
        "tests, and not from the standard errors."
    )


def overidentification(view: ModelView) -> str:
    if not (test := view.model.overidentification):
        return ""
    name = "Sargan's test" if test.method == "Sargan" else "Hansen's J test"
    form = ", pooled over the imputed sets" if view.model.imputation else ", as an F test" * bool(test.df_denominator)
    return f"Over-identification is tested by {name}{form}."


def method_sentences(view: ModelView) -> Iterator[Text]:
    views = instrumented_models(view)
    if not views:
        return
    first = view if view.model.instrumentation else views[0]
    doubted, several = instrumented(first), any(map(has_several, views))
    where = "" if first is view else f" in {called(view.results, view.style, first.model.name)}"
    yield f"We instrumented {instrumented(first, as_fitted=True)} with {instruments(first)}{where}."
    for other in views:
        if footnote(other) != footnote(first):
            what = "it" if instrumented(other) == doubted and " and " not in doubted else instrumented(other)
            which, noun = called(view.results, view.style, other.model.name), "instrument" + "s" * has_several(other)
            if what == "it":
                yield f"In {which}, we used {instruments(other)} as the {noun}."
            else:
                yield f"In {which}, we instrumented {what} with {instruments(other)}."
    has_controls = first.model.absorbed or len(first.predictors) > len(first.model.first_stage)
    yield (
        f"We assumed that{f', given the other {view.predictor}s,' * bool(has_controls)} "
        f"{'each' if several else 'the'} instrument shares no cause with the outcome, and is related to it only "
        f"through {doubted}."
    )
    whom = view.people.plural if view.people else view.unit
    yield (
        f"If effects are heterogeneous, the estimate is a local average for those {whom}"
        f" responding to the instrument{'s' * several}, provided that all respond in the same direction",
        cite(Source.LOCAL_EFFECTS),
        ".",
    )
    conditional: Text = ""
    if any(len(other.model.first_stage) > 1 for other in views):
        conditional = (", conditional on the other instrumented terms", cite(Source.CONDITIONAL_F))
    robust = "robust " * all(other.model.robust for other in views)
    yield (f"We assessed instrument strength by the {robust}first-stage F statistic", conditional, ".")
    if any(map(inference, views)) or view.results.outcome_models:
        yield (
            f"Conventional inference can be unreliable when F is below {RELIABLE_F:g}",
            cite(Source.VALID_T_RATIO),
            ", so in that case we report Anderson–Rubin intervals and p-values",
            cite(Source.ANDERSON_RUBIN),
            ".",
        )
        if any(isinstance(other.study.cluster, list) and len(other.study.cluster) > 1 for other in views):
            yield "Under two-way clustering these add the variances by each kind of cluster, and so are conservative."
    tests = {test.method for other in views if (test := other.model.overidentification)}
    if "Sargan" in tests:
        yield ("We tested over-identification by Sargan's test", cite(Source.SARGAN), ".")
    if "Hansen" in tests:
        lead = "With robust errors, we" if "Sargan" in tests else "We"
        yield (f"{lead} tested over-identification by Hansen's J", cite(Source.HANSEN), ".")
