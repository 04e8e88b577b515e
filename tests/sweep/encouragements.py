"""Giving a linear model an instrumented term."""

import numpy as np


def with_instruments(dice, frame, formula, options):
    """They may be strong or useless, numbers or categories, and the uptake a number or two values."""
    rows = len(frame)
    nudge, noise, site = dice.normal(size=rows), dice.normal(size=rows), dice.integers(0, 3, rows)
    uptake = dice.pick([0, 0.3, 1, 5]) * (nudge + site / 2) + noise
    frame = frame.assign(
        uptake=dice.pick([uptake, 1000 * uptake, (uptake > np.median(uptake)) * 1]),
        nudge=dice.pick([nudge, (nudge > 0) * 1]),
        depot=np.array(["near", "middling", "far"])[site],
        fee=noise + site + dice.normal(size=rows),
    )
    options = {name: value for name, value in options.items() if name not in ("solver", "step", "max_iterations")}
    if "models" in options:
        options["models"] = [model for model in options["models"] if "penalty" not in model]
    stages = dice.weighted({"uptake ~ nudge": 3, "uptake ~ nudge + depot": 2, "uptake + fee ~ nudge + depot": 1})
    return frame, f"{formula} | {stages}", options | ({"exposure": "uptake"} if dice.chance(0.7) else {})
