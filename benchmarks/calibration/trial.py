"""What a row of the calibration is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

Band = tuple[float, float]

COVERS: Band = (0.92, 0.98)
AT_LEAST: Band = (0.92, 1.0)
SIZE: Band = (0.03, 0.075)
SAFE: Band = (0.93, 1.0)
SIZE_AT_MOST: Band = (0.0, 0.07)
POWER: Band = (0.8, 1.0)


@dataclass(frozen=True)
class Trial:
    """One kind of study, simulated many times. Each of its rows counts how often something happened."""

    name: str
    setting: str
    run: Callable[[np.random.Generator], Mapping[str, bool | float | None]]
    """Simulates and analyses one study. A row is None where the study printed no such interval or test."""
    rows: Mapping[str, Band]
    runs: int = 400
    means: Mapping[str, Band] = field(default_factory=dict)
    """Further rows, which average a number."""


def covers(record: Mapping, truth: float, prefix: str = "") -> bool | None:
    """An absent limit beside a present one is unbounded."""
    lower, upper = record.get(f"{prefix}lower"), record.get(f"{prefix}upper")
    if lower is None and upper is None:
        return True if record.get(f"{prefix}status") == "unbounded" else None
    return bool((lower is None or lower <= truth) and (upper is None or truth <= upper))


def rejects(p_value: float | None) -> bool | None:
    return None if p_value is None else bool(p_value < 0.05)
