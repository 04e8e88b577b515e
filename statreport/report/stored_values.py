"""Reading stored numbers, of which any may be absent."""

import math

from statreport.results.estimate_records import BootstrapLimits, BootstrapStatus


def limits_of(lower: float | None, upper: float | None, status: BootstrapStatus = "estimated") -> list[float]:
    """Both limits, of which an unbounded one is infinite; or none."""
    if status == "missing" or lower is None and upper is None and status != "unbounded":
        return []
    return [-math.inf if lower is None else lower, math.inf if upper is None else upper]


def bootstrap_limits(record: BootstrapLimits) -> list[float]:
    return limits_of(record.bootstrap_lower, record.bootstrap_upper, record.bootstrap_status)


def known(value: float | str | None) -> float:
    """A number that the rest of its record guarantees."""
    if value is None or isinstance(value, str):
        raise ValueError(f"{value!r} stands where the results must have a number")
    return value
