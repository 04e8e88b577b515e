"""Study number i of a seed."""

from dataclasses import dataclass

import pandas as pd

from sweep import (
    confounders,
    drifting,
    encouragements,
    formulas,
    gaps,
    mediators,
    options,
    panels,
    questions,
    several,
    surveys,
    tables,
)
from sweep.dice import Dice
from sweep.families import FAMILIES, REGISTERED

SEED = 1
COSTLY_FORMATS = {2: "docx", 6: "pdf", 10: "tex"}
"""By the study's number modulo ROTATION, which shares no factor with the turn of real tables."""
ROTATION = 12
VARIANTS = {
    "survey": 0.1,
    "absorbed": 0.2,
    "adoption": 0.1,
    "two-way": 0.06,
    "instruments": 0.12,
    "imputed": 0.12,
    "several": 0.25,
    "mixed": 0.1,
    "visits": 0.08,
    "gee": 0.08,
    "propensity": 0.08,
    "drift": 0.3,
    "mediator": 0.08,
}
"""The chance of each. Only a linear or Poisson model without a penalty absorbs effects."""


@dataclass(frozen=True)
class Study:
    family: str
    source: str
    formula: str
    options: dict
    frame: pd.DataFrame
    from_file: bool
    formats: tuple

    def description(self):
        return {
            "family": self.family,
            "source": self.source,
            "rows": len(self.frame),
            "from_file": self.from_file,
            "formula": self.formula,
            "options": self.options,
        }


def uses_real_table(number):
    return number % 5 >= 3


def study(number, seed=SEED, families=tuple(FAMILIES), variant=None):
    """It takes the `variant` if it can, and any other by chance."""
    dice = Dice(seed, number)
    name = dice.weighted({name: family.share for name, family in FAMILIES.items() if name in families})
    family = FAMILIES[name]
    source, frame, outcome = (tables.real if uses_real_table(number) else tables.generated)(dice, family)
    predictors = frame.drop(columns=list(outcome.columns))
    right = formulas.right_side(dice, predictors)
    frame, sampling = tables.with_sampling(dice, frame)
    fitting = options.fitting(dice, family)
    chosen = {
        **outcome.options,
        **sampling,
        **fitting,
        **options.uncertainty(dice, family, clustered="cluster" in sampling, penalised="penalty" in fitting),
        **options.wording(dice, predictors, right),
        **options.exclusion(dice, predictors),
        **options.further_models(dice, family, outcome, predictors),
    }
    formula = outcome.formula(right)
    chances = VARIANTS | ({variant: 1} if variant else {})
    if dice.chance(chances["survey"]):
        frame, chosen = surveys.as_survey(dice, frame, chosen)
    absorbing = name in ("linear", "poisson") and "penalty" not in chosen
    if absorbing and Dice(seed, number, 26).chance(chances["adoption"]):
        frame, formula, chosen = panels.with_adoption(dice, frame, formula, chosen)
    elif absorbing and dice.chance(chances["absorbed"]):
        frame, formula, chosen = panels.with_effects(dice, frame, formula, chosen)
    if absorbing and "law" not in frame and Dice(seed, number, 27).chance(chances["instruments"]):
        frame, formula, chosen = encouragements.with_instruments(dice, frame, formula, chosen)
    dependent = name in REGISTERED and "random" in REGISTERED[name].accepts
    correlatable = dependent and not {"penalty", "strata"} & chosen.keys()
    if correlatable and "|" not in formula and Dice(seed, number, 2).chance(chances["gee"]):
        frame, chosen = panels.with_correlation(dice, frame, chosen)
    followed = dependent and not {"penalty", "strata", "models"} & chosen.keys()
    if followed and "|" not in formula and Dice(seed, number, 24).chance(chances["visits"]):
        frame, formula, chosen = panels.with_visits(dice, frame, formula, chosen)
    mixable = dependent and not {"penalty", "strata", "correlation", "visit"} & chosen.keys()
    if mixable and "|" not in formula and Dice(seed, number, 1).chance(chances["mixed"]):
        frame, formula, chosen = panels.with_random_terms(dice, frame, formula, chosen)
    if confounders.allows_score(formula, chosen) and Dice(seed, number, 25).chance(chances["propensity"]):
        frame, formula, chosen = confounders.with_score(dice, frame, predictors, outcome, formula, chosen)
    if mediators.allows_mediator(name, formula, chosen) and Dice(seed, number, 27).chance(chances["mediator"]):
        frame, formula, chosen = mediators.with_mediator(dice, frame, predictors, outcome, chosen)
    crossable = not {"penalty", "strata", "correlation", "propensity", "mediator"} & chosen.keys()
    if crossable and "school" not in frame and Dice(seed, number, 27).chance(chances["two-way"]):
        frame, chosen = panels.with_two_way_clusters(dice, frame, chosen)
    if "exit_time" in frame and Dice(seed, number, 26).chance(chances["drift"]):
        frame, chosen = drifting.with_drift(dice, frame, predictors, chosen)
    if gaps.allows_imputation(formula, chosen) and dice.chance(chances["imputed"]):
        frame, chosen = gaps.with_imputation(dice, frame, predictors, chosen)
    if dice.chance(0.08):
        derived, formula = questions.with_bands(dice, predictors, formula)
        chosen |= derived
    chosen |= questions.asked(dice, predictors, formula, chosen)
    if "propensity" in chosen:
        chosen.pop("validation", None)
    if "validation" in chosen and name in ("logit", "probit") and chosen.get("design") != "case-control":
        chosen["thresholds"] = [0.3]
    if dice.chance(chances["several"]):
        frame, further = several.with_analyses(dice, frame, predictors, formula, chosen)
        chosen |= further
    chosen |= questions.trimmings(Dice(seed, number, 28), predictors, formula, chosen)
    costly = COSTLY_FORMATS.get(number % ROTATION)
    return Study(
        family=name,
        source=source,
        formula=formula,
        options=chosen,
        frame=frame,
        from_file=dice.chance(0.5),
        formats=("md", "html", costly) if costly else ("md", "html"),
    )
