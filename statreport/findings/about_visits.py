"""What misleads in a model of people's visits."""

from statreport.findings.finding import AlwaysWarning, Labels


class EagerVisitTest(AlwaysWarning):
    code = "eager-visit-test"
    people: int
    visits: int

    def message(self, labels: Labels) -> str:
        return (
            f"With {self.people:,} people at {self.visits} visits, an unstructured covariance makes the test of group "
            "by time too eager: it can find a change twice as often as it should. The intervals at each visit hold."
        )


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
