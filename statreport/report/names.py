"""What variables, levels and comparisons are called."""

import re
from dataclasses import dataclass
from typing import Any

from statreport.report.numbers import plain
from statreport.study import level_text

Record = dict[str, Any]

_UNITS = (
    "years?|months?|weeks?|days?|hours?|minutes?|seconds?|ms|lbs?|oz|[mkµ]?g|[mckµ]?m|in|ft|sq ft|sq m|m2|m²|miles?|"
    "acres?|m?[lL]|mmHg|bpm|kcal|°[CF]|%|points?|dollars|euros|pounds|USD|EUR|GBP|[a-zµ]+/[a-zA-Z]+[2²]?"
)
LABEL_WITH_UNIT = re.compile(rf"(.+?)(?:, ({_UNITS})| \(({_UNITS})\))")


@dataclass(frozen=True)
class Names:
    labels: dict[str, str]

    def variable(self, name: str) -> str:
        if name in self.labels:
            return self.labels[name]
        parts = name.split(":")
        crossed = len(parts) > 1 and any(part in self.labels for part in parts)
        return " × ".join(map(self.bare, parts)) if crossed else name

    def _split(self, name: str) -> tuple[str, str]:
        match = LABEL_WITH_UNIT.fullmatch(label := self.variable(name))
        return (match[1], match[2] or match[3]) if match else (label, "")

    def bare(self, name: str) -> str:
        """The label without its unit."""
        return self._split(name)[0]

    def unit(self, name: str) -> str:
        return self._split(name)[1]

    def phrase(self, name: str) -> str:
        """For the middle of a sentence, where a comma before the unit would confuse."""
        return f"{self.bare(name)} ({self.unit(name)})" if self.unit(name) else self.variable(name)

    def level(self, name: str, value: Any) -> str:
        return self.labels.get(f"{name}={level_text(value)}", value if isinstance(value, str) else plain(value, 4))

    def step(self, name: str, size: float) -> str:
        unit = self.unit(name) or next((scale for scale in ("days", "years") if name.startswith(f"{scale}(")), "units")
        unit = "percentage points" if unit == "%" else unit
        return f"{plain(size)} {unit.removesuffix('s') if size == 1 and len(unit) > 3 and '/' not in unit else unit}"

    def increment(self, name: str, size: float) -> str:
        return f"per {self.step(name, size).removeprefix('1 ')}"

    def setting(self, name: str, value: Any) -> str:
        return f"{self.bare(name)} = {self.level(name, value)}"

    def stratum(self, settings: Record) -> str:
        return " and ".join(self.setting(name, value) for name, value in settings.items())

    def comparison(self, effect: Record) -> str:
        """What is compared with what: "Yes v No", or "per 10 lb"."""
        name = effect["term"]
        if effect["kind"] == "step":
            return self.increment(name, effect["value"])
        unit = f" {self.unit(name)}" if effect["kind"] == "contrast" and self.unit(name) else ""
        return f"{self.level(name, effect['value'])} v {self.level(name, effect['against'])}{unit}"

    def effect(self, effect: Record) -> str:
        where = f", where {self.stratum(effect['stratum'])}" if effect.get("stratum") else ""
        return f"{self.bare(effect['term'])} ({self.comparison(effect)}{where})"

    def coefficient(self, row: Record) -> str:
        name, level = row["term"], row["level"]
        return self.phrase(name) if level is None else f"{self.bare(name)}: {self.level(name, level)}"

    def event(self, outcome: Record) -> str:
        """A label that says what happened stands alone where the event is its "yes"."""
        name, level = outcome["outcome"], self.level(outcome["outcome"], outcome["event"])
        return (
            self.variable(name)
            if name in self.labels and level.lower() in ("yes", "true")
            else self.setting(name, outcome["event"])
        )
