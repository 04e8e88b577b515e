"""A score that is derived from items."""

from statreport.errors import listed
from statreport.findings.finding import AlwaysNote, Labels


class OpposedItems(AlwaysNote):
    code = "opposed-items"
    column: str
    items: list[str]

    def message(self, labels: Labels) -> str:
        return (
            f"In {labels.variable(self.column)}, {listed(self.items)} correlated negatively with the sum of the other "
            'items. Check the scoring: in derive, a reversed item on a scale of 1 to 5 is written as "6 - item".'
        )
