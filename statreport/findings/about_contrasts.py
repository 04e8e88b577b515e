"""A contrast that rests on the model's form alone."""

from statreport.errors import listed
from statreport.findings.finding import AlwaysNote, Labels


class ExtrapolatedContrast(AlwaysNote):
    """The report's own sentence and table say so too."""

    code = "extrapolated-contrast"
    name: str
    columns: list[str]

    def message(self, labels: Labels) -> str:
        return (
            f'The contrast "{self.name}" sets {listed(map(labels.variable, self.columns))} to a value that the '
            "averaged rows do not cover, so it rests on the form of the model. Check the value and its unit."
        )
