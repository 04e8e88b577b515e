"""The exposure's effect as an elasticity, for a style that tells it so."""

from dataclasses import replace
from typing import TypeVar

from statreport.report.model_view import ModelView
from statreport.results.estimate_records import Effect, Estimate
from statreport.results.sensitivity_records import SensitivityEstimate
from statreport.text.english import without_article

Stepped = TypeVar("Stepped", bound=Estimate)
LIMITS = ("lower", "upper", "bootstrap_lower", "bootstrap_upper", "bootstrap_lower_error", "bootstrap_upper_error")


def per_unit(row: Stepped, step: float | None = None) -> Stepped:
    """An estimate is stored for a step of the logarithm, such as log(1.1). An elasticity is that for a step of 1."""
    size = step or float(vars(row)["value"])
    fields = {name: value for name, value in vars(row).items() if value is not None}
    scaled = {name: fields[name] / size for name in ("estimate", "std_error", *LIMITS) if name in fields}
    crude = {"crude": per_unit(fields["crude"], size)} if "crude" in fields else {}
    return row.model_copy(update=scaled | crude | ({"value": 1.0} if "value" in fields else {}))


def in_full(view: ModelView) -> str:
    assert view.elasticity
    return f"elasticity of {view.elasticity[0]} with respect to {view.elasticity[1]}"


def as_elastic(view: ModelView) -> ModelView:
    """With the exposure's estimates rescaled, in subgroups and sensitivity analyses too; or else the view itself."""
    term, model = view.model.exposure, view.model
    if not term or term not in view.predictors or view.elasticity or view.shrunk or model.mediation or model.adoption:
        return view
    effects = view.predictors.comparisons(term)
    if len(effects) != 1 or (main := effects[0]).stratum or main.estimate is None:
        return view
    if not (sides := view.style.elasticity(view, main)) or float(main.value or 0) <= 0:
        return view
    rows = {
        "effects": [per_unit(row) if row.term == term else row for row in model.effects],
        "subgroups": [per_unit(row, float(main.value or 0)) for row in model.subgroups],
    }
    varied = [_varied(view, row, main, sides) for row in view.results.sensitivity]
    results = view.results.model_copy(update={"sensitivity": varied})
    return replace(view, results=results, model=model.model_copy(update=rows), elasticity=sides)


def _varied(view: ModelView, row: SensitivityEstimate, main: Effect, sides: tuple[str, str]) -> SensitivityEstimate:
    """An elasticity of the same two quantities is comparable, however its columns were made."""
    if row.comparable:
        return per_unit(row)
    refit = next(record.model for record in view.results.sensitivity_analyses if record.name == row.name)
    own = view.style.elasticity(replace(view, model=view.model.model_copy(update=vars(refit))), row)
    if not own or sum(other.name == row.name for other in view.results.sensitivity) > 1:
        return row
    ours, theirs = ([without_article(words.lower()) for words in pair] for pair in (sides, own))
    if ours != theirs or row.stratum:
        return per_unit(row)
    return per_unit(row).model_copy(update={"outcome": main.outcome, "term": main.term, "comparable": True})
