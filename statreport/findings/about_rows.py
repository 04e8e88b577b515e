"""Which rows were left out of the analysis, and what the others can support."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from statreport.errors import listed
from statreport.findings.finding import AlwaysNote, Finding, Labels, QuotesCells
from statreport.findings.remedies import imputing, in_formula


def missing_counts(missing: Mapping[str, int], labels: Labels) -> str:
    """The emptiest column first: "age in 12 and weight in 3"."""
    emptiest_first = sorted(missing, key=lambda column: -missing[column])
    return listed(f"{labels.variable(column)} in {missing[column]:,}" for column in emptiest_first)


class UndecidedRule(AlwaysNote):
    code = "exclusion-unknown"
    reason: str
    columns: Sequence[str]
    rows: int

    def message(self, labels: Labels) -> str:
        missing = " or ".join(f"missing({in_formula(column)})" for column in self.columns)
        return (
            f'The exclusion "{self.reason}" could not be decided for {labels.rows(self.rows)} with no value for '
            f"{labels.variables(self.columns, last='or')}, and was not applied there. To apply it, end the rule with: "
            f"or {missing}"
        )


@dataclass(frozen=True, kw_only=True)
class StructuralGap:
    """A column is missing in the `rows` where `switch` has some values, which `words` give."""

    column: str
    switch: str
    words: str
    rows: int


class IncompleteRows(Finding):
    code = "missing"
    left_out: int
    eligible: int
    missing: dict[str, int]
    """The number of gaps in each column that has any."""
    imputing: bool = False
    recoverable: int | None = 0
    """The rows that imputation would keep; None where they were not counted."""
    dispensable: str | None = None
    """The predictor without which the most rows would be kept."""
    structures: Sequence[StructuralGap] = ()
    lacks_arms: bool = False
    """Whether some rows of a trial have no arm."""

    def warns(self) -> bool:
        return self.left_out > 0.1 * self.eligible

    def message(self, labels: Labels) -> str:
        rows = f"Of {labels.rows(self.eligible)}, {self.left_out:,} ({self.left_out / self.eligible:.1%})"
        left_out = f"{rows} {'was' if self.left_out == 1 else 'were'} left out for missing values"
        unimputed = " that were not imputed" if self.imputing else ""
        told = [f"{left_out}{unimputed} ({missing_counts(self.missing, labels)})."]
        told += [
            f"{labels.subject(gap.column)} {labels.was(gap.column)} not recorded where {labels.variable(gap.switch)} "
            f"{gap.words} ({labels.rows(gap.rows)}), so the results do not speak for them."
            for gap in self.structures[:2]
        ]
        told.append("The estimates may be biased if those left out differ from the rest.")
        if self.lacks_arms:
            told.append("If those without an arm were never randomised, leave them out with exclude.")
        if self.recoverable and not self.imputing and (remedy := imputing(labels)):
            told.append(remedy)
            if self.recoverable < self.left_out:
                told.append(f"That would keep {self.recoverable:,} of them.")
        elif self.dispensable:
            told.append(f"A model without {labels.variable(self.dispensable)} would lose fewer of them.")
        return " ".join(told)


class LostLevels(QuotesCells):
    code = "level-lost"
    levels: Sequence[str]
    rows: int
    by_rule: bool
    """Whether the author's own rules removed every row that was left out."""

    def warns(self) -> bool:
        return not self.by_rule

    def confined_to(self) -> Iterable[str]:
        return [self.column]

    def message(self, labels: Labels) -> str:
        levels = listed(
            (labels.quoted_level(self.column, self.cell(level, labels)) for level in self.levels), last="or"
        )
        return (
            f"The {labels.rows(self.rows)} with {levels} for {labels.variable(self.column)} "
            f"{'was' if self.rows == 1 else 'were all'} left out (excluded or with missing values), so the model says "
            f"nothing about {'that level' if len(self.levels) == 1 else 'those levels'}. To keep them, drop the "
            "variable or the exclusion that removes them."
        )
