"""A trial's model that takes its arms to differ before they were treated."""

from statreport.findings.finding import AlwaysWarning, Labels


class EffectAtBaseline(AlwaysWarning):
    code = "effect-at-baseline"
    term: str
    column: str
    visit: str

    def message(self, labels: Labels) -> str:
        return (
            f"The model gives {labels.variable(self.term)} one effect at all visits, and {self.column} = {self.visit} "
            "seems to be before treatment, so its coefficient is diluted. Add the interaction of the two, as in "
            f'"{self.term} * C({self.column})"; or leave that visit out with select, and adjust for its value.'
        )
