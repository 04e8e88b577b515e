"""What the report says of absorbed effects. Each text is empty for a model without them."""

from collections.abc import Iterator

from statreport.errors import counted, listed
from statreport.report.method_sentences import (
    Methods,
    MethodSentence,
    detail,
)
from statreport.report.model_view import ModelView
from statreport.report.notes import adoption_notes


def _sized(view: ModelView) -> str:
    sizes = (
        f"{view.names.product(effect.columns)} ({counted(effect.levels, 'level')})" for effect in view.model.absorbed
    )
    return listed(sizes, 20)


def footnote(view: ModelView) -> str:
    if not view.model.absorbed:
        return ""
    crude = ", crude ones too," if any(effect.crude for effect in view.model.effects) else ""
    told = f"All estimates{crude} allow for fixed effects of {_sized(view)}, which are not shown."
    return f"{told} {adoption_notes.caution(view)}".strip()


def method_sentences(view: ModelView) -> Methods:
    if view.model.absorbed:
        if not view.model.exposure:  # otherwise they were named with what it is adjusted for
            yield MethodSentence(f"The model included fixed effects of {_sized(view)}.", abridges=True)
        yield detail(
            f"Fixed effects of {_sized(view)} were absorbed, which gives the estimates of a model with an indicator "
            "for each level."
        )
    if any(step.kind == "zeros" for step in view.data.flow):
        yield MethodSentence("Levels of a fixed effect in which the outcome was always zero were left out.")
    if any(step.kind == "singleton" for step in view.data.flow):
        sharing = sum(model.data is None for model in view.results.models)
        models = "the models" if sharing == len(view.results.models) else "the models on these rows"
        where = "an absorbed effect" if sharing == 1 else f"an effect that any of {models} absorbs"
        yield detail(f"Rows that were alone in a level of {where} were left out, repeatedly, until none remained.")


def inference_sentences(view: ModelView) -> Iterator[str]:
    model = view.model
    if not model.absorbed:
        return
    nested = [effect for effect in model.absorbed if effect.nested]
    if model.covariance == "jackknife" and model.clusters:
        yield "The fixed effects were removed before the jackknife."
    elif nested and not model.survey:
        yield (
            f"The {view.names.absorbed(nested, 20)} fixed effects were nested within the clusters, and so were not "
            "counted in the degrees-of-freedom correction."
        )
    elif not model.survey and (model.clusters or not model.robust or model.covariance in ("hc1", "jackknife")):
        yield "The standard errors allow for the parameters of the fixed effects."
    if model.bootstrap:
        yield "Each resample has fixed effects of its own."


def performance_note(view: ModelView) -> str:
    if not view.model.absorbed:
        return ""
    if not view.of_means:
        return (
            "The measures include the fixed effects. They are not corrected for optimism, and do not describe "
            "predictions for new data."
        )
    return (
        "The within R² is the share that the predictors explain of what the fixed effects leave; the other measures "
        "include the effects. They are not corrected for optimism, and do not describe predictions for new data."
    )


def omitted_checks(view: ModelView) -> str:
    if not view.model.absorbed:
        return ""
    return (
        "That counts the fixed effects. Collinearity is measured after their removal; constant variance and the "
        "influence of single rows were not tested."
    )


def summands(view: ModelView) -> list[str]:
    return [f"  + effect of {':'.join(effect.columns)}" for effect in view.model.absorbed]


def equation_note(view: ModelView) -> Iterator[str]:
    if view.model.absorbed:
        yield "The fixed effects take the place of an intercept, and are not shown."
