"""Giving the exposure of a time to an event hazards that cross, and sometimes periods of the author's own."""

import numpy as np


def with_drift(dice, frame, predictors, options):
    """Above its median, or in some of its levels, times are drawn together about the middle of follow-up."""
    exposure = options.get("exposure") or dice.pick(predictors)
    ranks = frame[exposure].astype(str if frame[exposure].dtype.kind not in "if" else float).rank(pct=True)
    stops = frame["exit_time"].astype(float)
    factors = np.where((ranks > 0.5) & (stops > 0), (stops.median() / stops.clip(lower=1e-9)) ** 0.6, 1)
    frame = frame.assign(**{name: frame[name] * factors for name in ("entry_time", "exit_time") if name in frame})
    options = options | {"exposure": exposure}
    if dice.chance(0.4):
        options["periods"] = [float(f"{stops.quantile(share):.2g}") or 1.0 for share in dice.some([0.3, 0.6, 0.9], 2)]
    return frame, options
