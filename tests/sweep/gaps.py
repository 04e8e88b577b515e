"""Making a study impute."""

NOT_WITH_IMPUTATION = ("bootstrap", "bootstrap_method", "bootstrap_fraction", "interval")


def allows_imputation(formula, options):
    penalised = any("penalty" in model for model in [options, *options.get("models", [])])
    return not penalised and "cbind(" not in formula


def with_imputation(dice, frame, predictors, options):
    """The table with gaps in some predictors, and the options to fill them."""
    frame = frame.copy()
    for name in dice.some(predictors, dice.pick([1, 1, 2])):
        frame[name] = frame[name].mask(dice.random(len(frame)) < dice.pick([0.05, 0.25]))
    options = {name: value for name, value in options.items() if name not in NOT_WITH_IMPUTATION}
    return frame, options | {"impute": dice.pick([2, 3])}
