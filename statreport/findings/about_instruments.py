"""The strength and the validity of instruments."""

from statreport.findings.finding import AlwaysWarning, Finding, Labels

WEAK_F = 10
"""Below it, the estimate itself is noticeably biased towards that of least squares."""


class WeakInstruments(Finding):
    code = "weak-instruments"
    terms: tuple[str, ...]
    f: float | None
    needed: float
    conditional: bool

    def warns(self) -> bool:
        return self.f is None or self.f < WEAK_F

    def message(self, labels: Labels) -> str:
        if self.f is None:
            return (
                f"There are too few clusters to test the instruments of {labels.variables(self.terms)}, so no interval "
                "or p-value is given. Use fewer instruments."
            )
        remedy = " The estimate leans towards that of least squares. Use stronger instruments, or fewer weak ones."
        several = len(self.terms) > 1
        kind, whose = "smallest " * several + "conditional " * self.conditional, "their" if several else "its"
        return (
            f"The {kind}first-stage F for {labels.variables(self.terms)} is {self.f:.1f}, "
            f"and the usual interval needs {self.needed:g}. So {whose} limits and p-values are Anderson and Rubin's, "
            "and there are no bootstrap limits or limits of predictions." + remedy * self.warns()
        )


class DisagreeingInstruments(AlwaysWarning):
    code = "overidentification"
    p_value: float

    def message(self, labels: Labels) -> str:
        return (
            f"The instruments give different estimates (p = {self.p_value:.2g} for over-identification). Either one of "
            "them is invalid, or they move groups whose effects differ. Show each alone, as an entry of models."
        )
