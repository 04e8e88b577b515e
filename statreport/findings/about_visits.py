"""What misleads in a model of people's visits."""

from statreport.findings.finding import AlwaysWarning, Labels


class EffectAtBaseline(AlwaysWarning):
    code = "effect-at-baseline"
    term: str
    time: str

    def message(self, labels: Labels) -> str:
        return (
            f"The model gives {labels.variable(self.term)} one effect at all visits, and the first {self.time} "
            "seems to be before treatment, so its coefficient is diluted. Add the interaction of the two, as in "
            f'"{self.term} * C({self.time})"; or leave that visit out with select, and adjust for its value.'
        )
