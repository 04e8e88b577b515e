"""What a paper asks beside its model, and the words that it wants."""

from sweep import columns
from sweep.families import quoted


def asked(dice, predictors, formula, options):
    chosen = {}
    if (style := dice.weighted({"medical": 14, "economics": 3, "apa": 2, "plain": 1})) != "medical":
        chosen["style"] = style
    if dice.chance(0.3):
        chosen["unit"] = dice.pick(["patients", "women", "firm-years"])
    if options.get("bootstrap") and dice.chance(0.3):
        chosen["show_intervals"] = dice.pick(["model", "bootstrap"])
    if dice.chance(0.12):
        chosen["table1"] = {"variables": dice.some(predictors, 3)}
    others = [name for name in predictors if name != options.get("exposure")]
    if "exposure" in options and others:
        if options.get("penalty") in (None, "firth") and dice.chance(0.3):
            chosen["subgroups"] = [_subgroup(predictors[name]) for name in dice.some(others, 2)]
        if dice.chance(0.2):
            chosen["sensitivity"] = [_variation(dice, predictors[dice.pick(others)], options)]
    if "|" not in formula and dice.chance(0.12):
        chosen["validation"] = "validation.csv"
    return chosen


def trimmings(dice, predictors, formula, options):
    """Options that depend on all the others, and a larger share for the rarer styles."""
    chosen = {}
    if "style" not in options and dice.chance(0.2):
        chosen["style"] = dice.pick(["apa", "plain", "plain", "economics"])
    if "unit" in options and dice.chance(0.4):
        chosen["population"] = f"{options['unit']} in one region"
    if "unit" in options and "cluster" in options and dice.chance(0.4):
        chosen["row_unit"] = "examinations"
    if "exposure" in options and "penalty" not in options and dice.chance(0.1):
        chosen["e_value"] = True
    unused = [name for name in predictors if name not in f"{formula} {options.get('propensity')}"]
    if options.get("impute") and unused and dice.chance(0.5):
        chosen["auxiliary"] = [dice.pick(unused)]
    return chosen


def _subgroup(column):
    if columns.is_measurement(column):
        return f"{quoted(column.name)} >= {column.median():.6g}"
    return column.name


def _variation(dice, column, options):
    if options.get("impute"):
        return {"name": "Complete cases", "impute": 0}
    if columns.is_measurement(column):
        return {"name": "Trimmed", "exclude": {"Low": f"{quoted(column.name)} < {column.quantile(0.1):.6g}"}}
    return {"name": "Other errors", "covariance": "hc0" if options.get("covariance") == "hc1" else "hc1"}


def with_bands(dice, predictors, formula):
    """A further term: the bands of one of the numbers."""
    numbers = [name for name in predictors if columns.is_measurement(predictors[name])]
    if not numbers or "|" in formula:
        return {}, formula
    return {"derive": {"band": f"quantiles({quoted(dice.pick(numbers))}, 3)"}}, f"{formula} + band"
