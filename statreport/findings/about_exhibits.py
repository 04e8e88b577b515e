"""The author's own tables and figures."""

from statreport.findings.finding import AlwaysWarning, Labels


class UnmadeExhibit(AlwaysWarning):
    code = "exhibit"
    kind: str
    name: str
    reason: str

    def message(self, labels: Labels) -> str:
        return f'The {self.kind} "{self.name}" was left out, since {self.reason}'
