"""The results of a whole study."""

from typing import Any, Literal, Self

from pydantic import model_validator

from statreport.results.data_records import Provenance, TableOne
from statreport.results.model_records import ModelResults
from statreport.results.observed_records import Observed, Population
from statreport.results.outcome_records import OutcomeEstimate
from statreport.results.performance_records import RankedModel
from statreport.results.record import Record
from statreport.results.scale_records import ItemScale
from statreport.results.sensitivity_records import SensitivityRecord


class WordedFinding(Record):
    code: str
    severity: Literal["note", "warning"]
    message: str
    facts: dict[str, Any] = {}
    """What the message was made from."""
    analyses: list[str] | None = None
    """The headings of those that it holds for: none if it is the study's, and None where that was not stored."""


class Authored(Record):
    text: str | None
    templates: dict[str, str]


class Versioned(Record):
    format: int


class Results(SensitivityRecord, Versioned):
    """`format` comes first in the file."""

    findings: list[WordedFinding]
    models: list[ModelResults]
    """The main one first. A study without a formula has none."""
    outcomes: list[OutcomeEstimate] = []
    outcome_models: list[ModelResults] = []
    """One for each further outcome."""
    comparison: list[RankedModel]
    study: dict[str, Any]
    """The options that differ from the defaults."""
    data: Provenance
    labels: dict[str, str]
    phrases: dict[str, str] = {}
    population: Population | None = None
    """The rows of a study that has no model to tell of them."""
    table1: TableOne
    observed: dict[str, Observed] = {}
    """What each of the author's exhibits of observed data shows, by its name."""
    scales: list[ItemScale] = []
    authored: Authored
    versions: dict[str, str]

    @model_validator(mode="after")
    def _has_rows(self) -> Self:
        if not self.models and self.population is None:
            raise ValueError("results need a model, or else a population")
        return self

    @property
    def fitted(self) -> list[ModelResults]:
        """The models, and then those of the further outcomes."""
        return [*self.models, *self.outcome_models]

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)
