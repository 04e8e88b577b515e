"""A sensitivity analysis that tests nothing."""

from statreport.findings.finding import AlwaysWarning, Labels


class NothingExcluded(AlwaysWarning):
    code = "nothing-excluded"

    def message(self, labels: Labels) -> str:
        return (
            "Its rules leave out none of the analysed rows, so it repeats the main analysis and does not support it. "
            "Check the rules, or remove the entry."
        )
