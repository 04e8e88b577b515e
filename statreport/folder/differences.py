"""Where stored results differ from fresh ones."""

import math
import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from statreport.errors import shortened

Record = dict[str, Any]

MOST_OF_A_PART = 6
THINNED = 100
"""A curve that 0.2.0 stored with no more points than this is taken to have all its steps."""
FLOOR = 1e-9
TOLERANCE = 1e-6
RESAMPLED_TOLERANCE = 1e-3
"""Relative. Resamples are converged to 1e-4 standard errors, so their summaries get more room."""
RESAMPLED = re.compile(
    r"bootstrap|standardized_|corrected|ranked_first|selected|(metrics|risks|marginal|curves).*(lower|upper)|tuning"
)
UNCOMPARED = re.compile(
    r"versions|(models\.(validation\.)?)?data\.(sha256|reading\.file)|findings\.(message|severity)"
    r"|models\.(measure|convergence|iterations|histograms|residuals|classification)"
    r"|(models|models\.subgroup_analyses|sensitivity_analyses\.model)\.crosscheck\.(?!status$).*"
    r"|models\.stored\.(?!equations(\.critical)?$).*"
)
"""The path to the optimum, rounding-level differences and binned pictures vary by machine, and a finding's words and
weight are no results. File hashes cover them all."""
WRITTEN_BY_THE_USER = ("study", "labels", "authored")
IDENTITY = ("name", "code", "outcome", "term", "level", "class", "row", "value", "against", "stratum")
SIZES = ("std_error", "bootstrap_upper", "bootstrap_lower", "risk", "corrected_upper")


@dataclass(frozen=True)
class ValuePair:
    """A stored value and the fresh one in its place. As text, it tells how they differ."""

    old: Any
    new: Any
    path: str = ""
    """Keys alone, as in models.coefficients.estimate."""
    label: str = ""
    """With the rows' names, as in models[Main].coefficients[age].estimate."""

    @property
    def part(self) -> str:
        return self.path.removeprefix("models.").partition(".")[0]

    def at_key(self, key: str) -> "ValuePair":
        path, label = (f"{start}.{key}" if start else key for start in (self.path, self.label))
        path = "models" if path == "outcome_models" else path  # whose records are compared alike
        return replace(self, old=self.old.get(key), new=self.new.get(key), path=path, label=label)

    def at_item(self, place: int, new: Any) -> "ValuePair":
        old = self.old[place]
        if not isinstance(old, dict):
            return replace(self, old=old, new=new, label=f"{self.label}[{place}]")
        name = " ".join(str(old[key]) for key in ("name", "code", "term", "level") if old.get(key))
        return replace(self, old=old, new=new, label=f"{self.label}[{name or place}]")

    def __str__(self) -> str:
        if isinstance(self.old, dict) and self.new is None:
            return f"{self.label} is no longer given."
        return f"{self.label} was {_shown(self.old)}, and is now {_shown(self.new)}."


@dataclass
class ResultsComparer:
    """Across releases only what the folder holds is compared, and rows are paired by what they are about."""

    same_release: bool
    agreeing: int = 0
    curves_regridded: bool = False
    """Whether stored curves were read at the times of the fresh ones."""

    def differences(self, old: Record, new: Record) -> list[ValuePair]:
        """Those in the models' estimates come first."""
        differing = self._within(ValuePair(_findings_by_code(old), _findings_by_code(new)), 0.0)
        return sorted(differing, key=lambda difference: difference.part not in ("coefficients", "effects"))

    def _within(self, pair: ValuePair, scale: float) -> Iterator[ValuePair]:
        old, new = pair.old, pair.new
        exact = self.same_release or pair.path.startswith(WRITTEN_BY_THE_USER)
        if UNCOMPARED.fullmatch(pair.path) or not exact and (old in (None, [], {}) or pair.path == "data.reading"):
            return
        if isinstance(old, dict) and isinstance(new, dict):
            if not exact and pair.path.endswith("kaplan_meier") and old["time"] != new["time"]:
                pair, self.curves_regridded = replace(pair, old=_curve_at(old, new)), True
                old = pair.old
            # A number near zero is judged beside its record's own size.
            scale = max((abs(old[key]) for key in SIZES if isinstance(old.get(key), float)), default=scale)
            for key in old | new:
                yield from self._within(pair.at_key(key), scale)
        elif not exact and _is_table(old) and _is_table(new):
            for place, row in enumerate(_paired(old, new)):
                yield from self._within(pair.at_item(place, row), scale)
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            scale = max([scale, *(abs(item) for item in old if isinstance(item, float))])
            for place, item in enumerate(new):
                yield from self._within(pair.at_item(place, item), scale)
        elif isinstance(old, int | float) and isinstance(new, int | float) and _close(pair, scale):
            self.agreeing += 1
        elif old != new:
            yield pair


def described(differences: Iterable[ValuePair]) -> Iterator[str]:
    """The first few in each part of the results, so that a long table hides no other."""
    parts = defaultdict(list)
    for difference in differences:
        parts[difference.part].append(difference)
    for part, within in parts.items():
        yield from map(str, within[:MOST_OF_A_PART])
        if len(within) > MOST_OF_A_PART:
            yield f"... and {len(within) - MOST_OF_A_PART:,} more in {part}."


def _findings_by_code(results: Record) -> Record:
    """Their stored order follows their severity, which is not compared."""

    def subject(finding: Record) -> tuple[str, list[str]]:
        return finding["code"], [fact for fact in finding.get("facts", {}).values() if isinstance(fact, str)]

    return results | {"findings": sorted(results["findings"], key=subject)} if "findings" in results else results


def _curve_at(stored: Record, fresh: Record) -> Record:
    """A curve that 0.2.0 stored at its rows' own times, as it stood at the round times of the fresh one.

    A thinned curve lacks steps, so all that is known of it there is that it lay between the two that were kept.
    """
    last = len(stored["time"]) - 1
    places = [max(bisect_right(stored["time"], time * (1 + FLOOR)) - 1, 0) for time in fresh["time"]]
    read = {key: [stored[key][place] for place in places] for key in ("survival", "lower", "upper")}
    if last > THINNED:
        for at, (place, value) in enumerate(zip(places, fresh["survival"], strict=True)):
            if stored["survival"][min(place + 1, last)] < value < stored["survival"][place] - FLOOR:
                for key in read:
                    read[key][at] = fresh[key][at]
    return stored | read | {"time": fresh["time"]}


def _close(pair: ValuePair, scale: float) -> bool:
    if isinstance(pair.old, int) and isinstance(pair.new, int):
        return pair.old == pair.new
    tolerance = RESAMPLED_TOLERANCE if RESAMPLED.search(pair.path) else TOLERANCE
    floor = FLOOR if pair.path.endswith(("p_value", "p_holm")) else tolerance * scale or FLOOR
    return math.isclose(pair.old, pair.new, rel_tol=tolerance, abs_tol=floor)


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(row, dict) for row in value)


def _paired(old: list[Record], new: list[Record]) -> list[Record | None]:
    """For each stored row, the fresh one about the same thing."""
    keys = [key for key in IDENTITY if any(key in row for row in old)]

    def identity(row: Record) -> tuple[str, ...]:
        # A step's value is its size, which is one of its numbers.
        return tuple(_rounded(row.get(key)) for key in keys if key != "value" or row.get("kind") != "step")

    waiting: dict[tuple[str, ...], deque[Record]] = defaultdict(deque)
    for row in new:
        waiting[identity(row)].append(row)
    return [alike.popleft() if (alike := waiting[identity(row)]) else None for row in old]


def _rounded(value: Any) -> str:
    if isinstance(value, dict):
        return repr(sorted((key, _rounded(item)) for key, item in value.items()))
    return f"{value:.12g}" if isinstance(value, int | float) else repr(value)


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return "absent" if value is None else f"{value:.10g}" if isinstance(value, float) else shortened(repr(value), 120)
