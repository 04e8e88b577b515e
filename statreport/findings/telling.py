"""From the findings of every analysis of a study to the list that a reader is given."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from statreport.errors import listed
from statreport.findings.finding import Finding
from statreport.findings.naming import Labels
from statreport.results.study_records import WordedFinding

ALWAYS_TOLD = "crosscheck"
"""Each analysis is checked by itself, so a disagreement never repeats another."""
NEVER_SOFTENED = "separation"


@dataclass(frozen=True)
class Remarks:
    """The findings of one analysis."""

    findings: Sequence[Finding]
    labels: Labels
    heading: str | None = None
    """What its messages stand under, such as "Model 2" or "Subgroups by sex"."""
    further: bool = False
    """Whether it varies the study's models, so that what was told of those need not be told again."""


class _Remark(NamedTuple):
    finding: Finding
    worded: WordedFinding
    heading: str | None
    analyses: Sequence[str] = ()
    """The headings that `heading` stands for, if it names several models."""


def tell(
    remarks: Sequence[Remarks],
    models: Sequence[str],
    withheld: Collection[str] = (),
    outcomes: Mapping[str, str] | None = None,
) -> list[WordedFinding]:
    """Each finding once, under its heading: a disagreement first, then the warnings, then the notes.

    What is true of all `models`, which are the names of the study's models, has no heading. The cells of the
    `withheld` columns are not quoted. `outcomes` has the names of the further outcomes, by their headings.
    """
    remarks = [replace(analysis, labels=replace(analysis.labels, withheld=withheld)) for analysis in remarks]
    told = [remark for analysis in remarks if not analysis.further for remark in _worded(analysis)]
    of_models = [remark for remark in told if remark.heading is None or remark.heading in models]
    by_model = [{remark.worded.message for remark in told if remark.heading == name} for name in models]
    of_all = set.intersection(*by_model) if models else set()
    told = [
        remark._replace(heading=None) if remark.heading in models and remark.worded.message in of_all else remark
        for remark in told
    ]
    told += [remark for analysis in remarks if analysis.further for remark in _news(analysis, of_models)]
    return sorted(_each_once(_shared(_of_several_models(told, models), outcomes or {})), key=_urgency)


def _worded(analysis: Remarks) -> Iterator[_Remark]:
    for finding in analysis.findings:
        yield _Remark(finding, finding.worded(analysis.labels), analysis.heading)


def _news(analysis: Remarks, of_models: Sequence[_Remark]) -> Iterator[_Remark]:
    """What was said of the models is left out. What they were warned of with other counts becomes a note."""
    said = {remark.worded.message for remark in of_models}
    warned = [remark.finding.topic() for remark in of_models if remark.worded.severity == "warning"]
    # Only the remedy tells a subgroup's variable from a term of the formula, and that makes no news.
    as_of_a_model = replace(analysis.labels, model=replace(analysis.labels.model, subgroup=None))
    for remark in _worded(analysis):
        finding = remark.finding
        if finding.code != ALWAYS_TOLD:
            if finding.worded(as_of_a_model).message in said:
                continue
            if finding.code != NEVER_SOFTENED and finding.topic() in warned:
                remark.worded.severity = "note"
        yield remark


def _of_several_models(told: Sequence[_Remark], models: Sequence[str]) -> list[_Remark]:
    """What holds for some of the models stands once, under all their names."""
    holders: dict[tuple[str, str], dict[str, None]] = {}
    for remark in told:
        if remark.heading and remark.heading in models:
            holders.setdefault((remark.worded.message, remark.worded.severity), {})[remark.heading] = None
    return [
        remark._replace(heading=listed(names, len(models)), analyses=names)
        if remark.heading in (names := list(holders.get((remark.worded.message, remark.worded.severity), ())))
        else remark
        for remark in told
    ]


def _shared(told: Sequence[_Remark], outcomes: Mapping[str, str]) -> Iterator[_Remark]:
    """What holds for several outcomes stands under all their names; or, if it is a note of the study's, under none."""
    general = {remark.worded.message for remark in told if remark.heading is None}
    holders: dict[str, dict[str, None]] = {}
    for _, worded, heading, _ in told:
        if heading and heading in outcomes:
            holders.setdefault(worded.message, {})[f"“{outcomes[heading]}”"] = None
    for remark in told:
        message = remark.worded.message
        if remark.heading not in outcomes:
            yield remark
        elif message not in general or remark.worded.severity == "warning":
            several = len(holders[message]) > 1
            yield remark._replace(heading=f"Outcomes {listed(holders[message], len(outcomes))}") if several else remark


def _each_once(remarks: Iterable[_Remark]) -> Iterable[WordedFinding]:
    """Of two that say the same, a warning prevails."""
    unique: dict[str, WordedFinding] = {}
    for _, worded, heading, several in remarks:
        message = f"{heading}: {worded.message}" if heading else worded.message
        if message not in unique or worded.severity == "warning":
            analyses = list(several or filter(None, [heading]))
            unique[message] = worded.model_copy(update={"message": message, "analyses": analyses})
    return unique.values()


def _urgency(finding: WordedFinding) -> tuple[bool, bool, bool]:
    return finding.code != "crosscheck", finding.severity != "warning", finding.code != "separation"
