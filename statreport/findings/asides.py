"""Findings as an analysis leaves them: without the author's words, which are added when they are told."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Self

from statreport.findings.finding import Finding, QuotesCells
from statreport.findings.naming import Circumstances, Labels
from statreport.findings.telling import Remarks
from statreport.study.options import Study
from statreport.text.vocabulary import VOCABULARIES


@dataclass(frozen=True, kw_only=True)
class FindingContext:
    """What the findings of a model need to know of it, apart from any words."""

    file_labels: Mapping[str, str]
    circumstances: Circumstances
    """Without the words for its cases and rows."""
    counts_units: bool
    """Whether each case is one of the study's `unit`."""
    rows_are: Literal["cases", "counts", "trials", "intervals"]

    def labels(self, study: Study, labels: Mapping[str, str], phrases: Mapping[str, str]) -> Labels:
        """`labels` and `phrases` are the study's, resolved. The file's own labels stand in where it gives none."""
        unit = study.unit if self.counts_units else None
        otherwise = "trials" if self.rows_are == "trials" else study.row_unit or "observations"
        circumstances = replace(
            self.circumstances,
            units="intervals" if self.rows_are == "intervals" else unit or otherwise,
            rows=unit if unit and self.rows_are == "cases" else "rows",
        )
        return Labels({**self.file_labels, **labels}, phrases, circumstances, VOCABULARIES[study.style])


@dataclass(frozen=True)
class Aside:
    """The findings of one analysis. They become `Remarks` once there are labels."""

    findings: Sequence[Finding]
    heading: str | None = None
    further: bool = False
    variable: str | None = None
    """The variable whose label stands for the {} in `heading`."""
    within: str | None = None
    """The heading of the model that it belongs to, if that needs saying."""
    subgroup: str | None = None
    own: Circumstances | None = None
    """Of an entry whose options may rule out advice that the study's allow."""

    def remarks(self, labels: Labels) -> Remarks:
        heading, model = self.heading, replace(labels.model, subgroup=self.subgroup)
        if heading and self.variable:
            heading = heading.format(labels.variable(self.variable))
        if self.own:
            against_imputing = model.against_imputing if self.own.against_imputing is not None else None
            model = replace(model, penalties=model.penalties & self.own.penalties, against_imputing=against_imputing)
        heading = f"{self.within}: {heading}" if self.within else heading
        return Remarks(self.findings, replace(labels, model=model), heading, self.further)

    def without_cells(self, withheld: Collection[str]) -> Self:
        return replace(self, findings=[_without_cells(finding, withheld) for finding in self.findings])


def _without_cells(finding: Finding, withheld: Collection[str]) -> Finding:
    """Of a finding about a withheld column, only the facts that a reader is given."""
    if not isinstance(finding, QuotesCells) or finding.column not in withheld:
        return finding
    labels = Labels(withheld=withheld)
    told = finding.worded(labels)
    for fact in fields(finding):
        blanked = replace(finding, **{fact.name: _blank(getattr(finding, fact.name))})
        finding = blanked if blanked.worded(labels) == told else finding
    return finding


def _blank(fact: Any) -> Any:
    if isinstance(fact, Mapping):
        return {str(place): "…" for place in range(len(fact))}
    if isinstance(fact, list | tuple):
        return tuple(map(_blank, fact))
    return "…" if isinstance(fact, str) else 0.0 if isinstance(fact, float) else fact
