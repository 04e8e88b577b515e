"""Bringing the content of an older results.json up to the present format. Nothing that it holds is dropped."""

from collections.abc import Callable
from typing import Any

from statreport.results.capabilities import Capability
from statreport.results.measure import Measure
from statreport.results.prediction_records import WrittenOut

Content = dict[str, Any]
RESULTS_FORMAT = 3
"""A change to the stored form needs a migration here, and a sample in tests/formats."""
OFFERED_BY_KIND = {
    "quantity": "PREDICTIONS MEAN_DIFFERENCES",
    "binary": "PREDICTIONS EVENTS RISKS EVENT_PROBABILITY CLASSIFICATION",
    "classes": "PREDICTIONS CLASSIFICATION CLASS_PROBABILITIES CLASS_EQUATIONS",
    "ordered": "PREDICTIONS CLASS_PROBABILITIES THRESHOLDS",
    "count": "PREDICTIONS EVENTS COUNTS",
    "survival": "EVENTS RISKS RISKS_BY_TIME",
    "matched": "EVENTS MATCHED_SETS",
}


def migrate(
    content: Content,
    measure_of: Callable[[str], Measure],
    equation_of: Callable[[Content], WrittenOut | None],
) -> Content:
    """Changes `content`. Format 1 lacks the words of a family, by name, and the equation that an encoding gives."""
    if content["format"] == 1:
        for model in content["models"]:
            _model_from_1(model, measure_of)
            model["stored"]["written_out"] = equation_of(model["stored"]["encoding"])
        content["format"] = 2
    if content["format"] == 2:
        content["study"] = with_shared_rows(with_textbook_errors(content["study"]))
        for model in [*content["models"], *(entry["model"] for entry in content.get("sensitivity_analyses", ()))]:
            if "offers" not in model["measure"]:  # format 1 was given the present measure
                model["measure"]["offers"] = _offers(model["family"], model["measure"])
        content["format"] = 3
    return content


def _offers(family: str, measure: Content) -> list[str]:
    """A measure's capabilities, which format 2 told by the family, the kind of outcome and the measure's words."""
    further = {
        Capability.LOGISTIC_CURVE: family == "logit",
        Capability.RISK_RATIOS: measure["modelled"] == "risk",
        Capability.RATES: measure["prediction"] == "rate",
        Capability.COMPETING_EVENTS: measure["name"] == "cause-specific hazard ratio",
    }
    implied = [Capability[name] for name in OFFERED_BY_KIND[measure["kind"]].split()]
    return sorted(implied + [capability for capability, offered in further.items() if offered])


def with_textbook_errors(options: Content) -> Content:
    """A study's options as they were meant while `covariance` defaulted to "model"."""
    options = options | {"covariance": options.get("covariance", "model")}
    if isinstance(entries := options.get("sensitivity"), list):
        options["sensitivity"] = [
            entry | {"covariance": "model"} if isinstance(entry, dict) and entry.get("covariance") == "none" else entry
            for entry in entries
        ]
    return options


def with_shared_rows(options: Content) -> Content:
    """A study's options as they were meant while models of different outcomes shared their rows."""
    entries = options.get("models")
    analyses = [options, *entries] if isinstance(entries, list) else []
    formulas = [analysis["formula"] for analysis in analyses if isinstance(analysis, dict) and "formula" in analysis]
    outcomes = {"".join(str(formula).partition("~")[0].split()) for formula in formulas}
    return {"same_rows": True} | options if len(outcomes) > 1 else options


def _model_from_1(model: Content, measure_of: Callable[[str], Measure]) -> None:
    model["measure"] = measure_of(model["family"]).model_dump()
    for diagnostics in model["diagnostics"]:
        for cell in diagnostics["sparse"]:
            cell.setdefault("cell", {cell["term"]: cell["level"]})
    check = model["crosscheck"]
    check.setdefault("tolerances", dict.fromkeys(check.get("differences", ()), check.get("tolerance")))
