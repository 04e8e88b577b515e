"""What multiple imputation could not do, or did on little evidence."""

from collections.abc import Sequence

from statreport.findings.finding import AlwaysNote, AlwaysWarning, Labels
from statreport.findings.remedies import in_formula


class NothingToImpute(AlwaysNote):
    code = "nothing-to-impute"
    lacks_outcomes: bool = False

    def message(self, labels: Labels) -> str:
        if self.lacks_outcomes:
            return (
                "Nothing was imputed: only rows without the outcome had gaps to fill, and imputing an outcome from the "
                "model's own variables adds only noise. To impute it, name columns that predict it in auxiliary."
            )
        return "No value that could be imputed was missing, so the data were analysed as they are."


class NoOriginalSet(AlwaysNote):
    code = "no-original-set"
    column: str

    def message(self, labels: Labels) -> str:
        return (
            "No imputed set is numbered 0, so a value counts as observed if all sets agree on it. That may overstate "
            "what was observed, but does not affect the pooled estimates. Add the incomplete data as set 0 of "
            f"the column {self.column}."
        )


class MostlyMissing(AlwaysWarning):
    code = "mostly-missing"
    column: str
    missing: int
    rows: int

    def message(self, labels: Labels) -> str:
        return (
            f"{labels.subject(self.column)} {labels.was(self.column)} missing for {self.missing:,} of "
            f"{labels.rows(self.rows)} ({self.missing / self.rows:.0%}), so the results rest heavily on the imputation "
            f"model, and on values being missing at random. Compare them with an analysis without {self.column}."
        )


class DerivedAndMissing(AlwaysNote):
    code = "imputed-twice"
    column: str
    others: Sequence[str]

    def message(self, labels: Labels) -> str:
        return (
            f"{labels.subject(self.column)} {labels.was(self.column)} almost determined by "
            f"{labels.variables(self.others)}, and they were missing together, so the first was imputed and the rest "
            "from it. If one was computed from another, write that in the formula instead, as in "
            f"I({in_formula(self.column)}**2) for a square, and the relation will hold exactly."
        )


class FewImputations(AlwaysWarning):
    code = "few-imputations"
    term: str
    sets: int
    missing_information: float
    needed: int

    def message(self, labels: Labels) -> str:
        return (
            f"About {self.missing_information:.0%} of the information on {labels.variable(self.term)} was missing. "
            f"With only {self.sets:,} imputations, its interval and p-value would change noticeably if they were drawn "
            f"again. Use at least {self.needed:,}: set impute = {self.needed}, or supply that many sets."
        )


class DriftingChains(AlwaysWarning):
    code = "imputation-drift"
    columns: Sequence[str]

    def message(self, labels: Labels) -> str:
        return (
            f"The imputed values of {labels.variables(self.columns)} were still drifting in the last rounds, so the "
            "estimates may lean on where the chains began. That happens where variables that nearly determine each "
            "other are missing together. Keep one of them."
        )


class NoBootstrapOfImputations(AlwaysNote):
    code = "bootstrap-imputed"

    def message(self, labels: Labels) -> str:
        return (
            "The bootstrap was left out, since resampling imputed values would treat them as observed. Intervals are "
            "by Rubin's rules, and performance is not corrected for optimism."
        )


class NotRankedOnImputations(AlwaysNote):
    code = "not-compared"

    def message(self, labels: Labels) -> str:
        return "The models were not ranked, since values imputed from the outcome would flatter them in every fold."
