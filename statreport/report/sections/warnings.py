"""What changes the interpretation."""

from collections import Counter
from collections.abc import Iterator, Sequence

from statreport.document import Block, Paragraph
from statreport.report.names import Record
from statreport.report.view import View

TITLE = "Warnings"
MOST_OF_A_KIND = 5


def messages(findings: Sequence[Record]) -> Iterator[str]:
    """With many outcomes a finding can recur hundreds of times, which would bury the others."""
    totals, seen = Counter(finding["code"] for finding in findings), Counter[str]()
    for finding in findings:
        seen[code := finding["code"]] += 1
        if seen[code] <= MOST_OF_A_KIND or totals[code] <= 2 * MOST_OF_A_KIND:
            yield finding["message"]
        elif seen[code] == totals[code]:
            yield f'{totals[code] - MOST_OF_A_KIND:,} more of the kind "{code}" are listed in results.json.'


def blocks(view: View) -> Iterator[Block]:
    for message in messages([finding for finding in view.content["findings"] if finding["severity"] == "warning"]):
        yield Paragraph(message, "warning")
