"""What a question must decide, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Protocol, TypeVar

from statreport.core.arrays import Array
from statreport.crosscheck.expected import Tally
from statreport.data.design import Design
from statreport.data.reading.sources import Data
from statreport.errors import StatReportError, listed
from statreport.estimates.draws import Refits, Statistic
from statreport.estimates.estimates import Estimates, Intervals
from statreport.estimates.likelihood.tuned import HeldOut
from statreport.estimates.specification import Specification
from statreport.findings.asides import Aside
from statreport.findings.finding import Finding
from statreport.questions.analyses import Analysed, Analysis, Role
from statreport.results.capabilities import Capability
from statreport.results.measure import Measure
from statreport.results.model_records import ModelResults
from statreport.results.record import Record
from statreport.study.options import Study

Stored = TypeVar("Stored", bound=Record)


@dataclass(frozen=True, kw_only=True)
class StudyInputs:
    """A study and its data, before any model is set up."""

    data: Data
    study: Study
    validation: Data | None
    specify: Callable[[Study], Specification]
    """Sets up a further model on the same data, with its own rows."""
    of_a_further_outcome: bool = False
    whole: Study | None = None

    @property
    def words(self) -> Study:
        """The study that has the labels, which a further outcome's lacks."""
        return self.whole or self.study


class Refitting(Protocol):
    def __call__(self, role: Role, read: Callable[[Analysed], None], late: Sequence[Analysis] = ()) -> None:
        """Carries out the planned analyses of that role. Each is dropped once it has been `read`.

        The `late` ones could not be planned, since they depend on the fit.
        """


@dataclass(kw_only=True)
class Inquiry:
    """One of the study's models, fitted and resampled, while its questions are answered."""

    place: int
    """Among the study's models."""
    main: Analysed
    refit: Refitting
    fit: Callable[[Specification], Sequence[Estimates]]
    """For a model of other data, which is no analysis of the study's own."""
    refitter: Callable[[Estimates, Array], Callable[[Array, float], Refits]]
    """What fits a further analysis again, with some contrasts, under the weights of some resamples."""
    held_out: Callable[[], Sequence[HeldOut]]
    """For each outcome, predictions from folds that never saw the row."""
    cross_validate: Callable[[Specification], Sequence[HeldOut]]
    """The same for a model of other rows."""
    tallies: Mapping[str, Tally]
    """Where the cross-check's comparisons of each kind of record are counted."""
    validation_rows: Design | None = None
    records: dict[type[Record], Record] = field(default_factory=dict)
    findings: list[tuple[Estimates, Finding]] = field(default_factory=list)
    further: list[Aside] = field(default_factory=list)
    """The findings of other analyses."""
    unfitted: list[Aside] = field(default_factory=list)

    @property
    def outcomes(self) -> Sequence[Estimates]:
        return self.main.outcomes

    def record(self, kind: type[Stored]) -> Stored:
        """An earlier one. Where the stored format has one question's column in another's rows, it may be filled in."""
        record = self.records[kind]
        assert isinstance(record, kind)
        return record

    def note(self, estimates: Estimates, findings: Iterable[Finding]) -> None:
        self.findings += [(estimates, finding) for finding in findings]


class Question(ABC):
    """There is one instance for a study. It is put to each model that offers what it `needs`."""

    record: ClassVar[type[Record]]
    """Its part of results.json."""
    section: ClassVar[str]
    """The section of the report that shows that record."""
    needs: ClassVar[frozenset[Capability]] = frozenset()
    options: ClassVar[tuple[str, ...]] = ()
    """Those that ask for it. A model that has one of them, and lacks what the question needs, is refused."""
    apart: ClassVar[bool] = False
    """Whether it only reads the others' records, and has no statistics or checks. It is then answered after them, and
    its answer is kept by itself."""
    each: ClassVar[Role | None] = None
    """Of one that stands apart: it is answered for each analysis of this role, and the records' lists are joined."""

    def __init__(self, source: StudyInputs) -> None:
        """A subclass refuses here what it can before any value is imputed."""
        self.source = source

    def plan(self, models: Sequence[Specification], place: int) -> Iterable[Analysis]:
        """The further analyses that it wants for the model at that place. Nothing has been fitted yet."""
        return ()

    def depends_on(self, analysis: Analysis, place: int) -> object:
        """All that its answer takes from the study's other models, entries or words, or from other data.

        An earlier run's answer is reused if this, the analysis and the study's other options are the same.
        """
        return None

    def prepare(self, inquiry: Inquiry) -> None:
        """Gives the inquiry what other questions need, even if this one's answer is reused."""
        return

    def statistics(self, estimates: Estimates, known: Intervals) -> Sequence[Statistic]:
        """What the bootstrap is to work out for it in every resample."""
        return ()

    def further_statistics(self, inquiry: Inquiry) -> Sequence[Statistic]:
        """The same for the first outcome, where every resample must also refit a further analysis."""
        return ()

    @abstractmethod
    def answer(self, inquiry: Inquiry) -> Record: ...

    def checks(self, inquiry: Inquiry, model: ModelResults) -> Iterable[Callable[[], None]]:
        """The cross-checks of its record, as that is stored."""
        return ()


def require_offered(
    needs: Iterable[Capability], offers: frozenset[Capability], asked: str, measure: Measure, *, in_entry: bool = False
) -> None:
    """Refuses by name an option or a method that needs what a model does not offer."""
    if lacking := sorted(set(needs) - offers):
        wants_times = lacking == [Capability.AVERAGES] and Capability.RISKS_BY_TIME in offers
        wants_times &= Capability.RECURRENT_EVENTS not in offers
        undo = f'set {asked} = "none" in this entry' if in_entry else "leave it out"
        remedy = f"Give times, or {undo}" if wants_times else undo[0].upper() + undo[1:]
        raise StatReportError(f"{asked} needs {listed(lacking)}, which this {measure.model} does not give. {remedy}.")
