"""What a style decides. The styles themselves are in `styles`."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from statreport.report.citation_forms import NUMBERED, CitationForm
from statreport.report.method_sentences import Methods
from statreport.report.number_format import NumberFormat
from statreport.results.capabilities import Capability
from statreport.results.measure import Measure
from statreport.text.document import Block, Table, Text
from statreport.text.vocabulary import Vocabulary

View = TypeVar("View", contravariant=True)


class EstimateTables(Protocol[View]):
    """The look of the estimates, and where they stand. The view is a `ModelView`, which itself holds a style."""

    stub: str
    """The title of the first column of a table of effects."""
    of_effects: bool
    """Whether the paper's table has the effects that sentences quote. If not, they and their plot are supplementary."""

    def main(self, view: View) -> Table: ...

    def further(self, view: View) -> Iterable[Table]:
        """The paper's other tables of models."""

    def in_supplement(self, view: View) -> Iterable[Table]: ...

    def effects_key(self, view: View) -> str:
        """The key of the table that has the main model's effects as sentences quote them."""

    def introduction(self, view: View, term: str) -> Text:
        """What is said of the main table before a predictor's effect is told; or nothing."""


@dataclass(frozen=True, kw_only=True)
class OnePage:
    """A manuscript that takes the summary's place, and leaves every other section to the supplement."""

    title: Callable[[Any], str]
    blocks: Callable[[Any], Iterable[Block]]
    methods: Callable[[Any], Iterable[Block]]
    """What the supplement says of it. Each of these takes a `ModelView`."""
    on_request: Callable[[Any], Iterable[Table]]
    """Tables that only `show` gives."""


class Framing(NamedTuple):
    """An analysis under the name that a field has for it."""

    title: str
    """Empty for the usual one."""
    method: Text
    """It takes the place of the sentence that names the model."""
    of_every_model: bool = False
    """Whether it also says what the further models hold."""
    of_interactions: bool = False
    """Whether it says which interactions the model has."""
    of_forms: bool = False
    """Whether it says which predictors are logged or squared."""
    of_scale: bool = False
    """Whether it says how differences in a logged outcome are given."""
    design: str = ""
    """A sentence in place of the one that names the design."""
    further: str = ""
    """A sentence in place of the one that describes the further models."""
    of_reduced_form: bool = False
    """Whether that sentence names any reduced form."""


class ToldPaths(NamedTuple):
    """A mediation in one paragraph and one table, which have its effects as well as its paths."""

    text: Text
    table: Table


@dataclass(frozen=True, kw_only=True)
class Style:
    words: Vocabulary
    tables: EstimateTables[Any]
    numbers: NumberFormat = NumberFormat()
    measures: Mapping[Capability, Mapping[str, str]] = field(default_factory=dict)
    """Words that take the place of a family's, in each measure that offers the capability."""
    sections: tuple[str, ...] | None = None
    """Those shown, in order, unless the author chooses. None is all of them."""
    titles: Mapping[str, str] = field(default_factory=dict)
    """Headings that take the place of the usual ones, by the section's name."""
    cased: Callable[[str], str] = lambda heading: heading
    """Gives the program's own headings their capitals."""
    writers: Mapping[str, Callable[[Any], Iterable[Block]]] = field(default_factory=dict)
    """The sections that it writes itself, from a `ModelView`."""
    narrator: Callable[[Any], Iterable[Block]] | None = None
    """Tells the estimates of a `ModelView` that has tests, in place of the usual paragraphs before the main table.
    Where it gives none, those stand."""
    findings: Callable[[Any], Sequence[Text]] = lambda view: ()
    """What the summary says of a `ModelView`'s estimates, the most needed first; or nothing, for the usual."""
    aim: Callable[[Any], str] = lambda view: ""
    """A clause that opens the summary in place of the outcome's overall mean."""
    opening: Callable[[Any], Sequence[Text]] = lambda view: ()
    """The summary's sentences before the estimates, the most needed first; or nothing, for the usual."""
    counts_sample: Callable[..., str] = lambda view, complete, of_main: ""
    """The sentence that says how many rows were used; or nothing, for the usual."""
    spares_estimates: Callable[[Any], bool] = lambda view: False
    """Whether the narrator's own table leaves the main one to the supplement."""
    elasticity: Callable[[Any, Any], tuple[str, str] | None] = lambda view, row: None
    """Of what, and with respect to what, where it tells that comparison of a `ModelView` as an elasticity."""
    framing: Callable[[Any], Framing | None] = lambda view: None
    paths: Callable[[Any], ToldPaths | None] = lambda mediation: None
    """Its own account of a `MediationView`; or None, for the usual."""
    methods_of_tests: Callable[[Any], Methods] = lambda view: ()
    """What its reader needs to know of a `ModelView`'s statistics."""
    methods_of_outcomes: Callable[[Any], Methods] = lambda view: ()
    with_symbols: Callable[[Text, NumberFormat, Collection[str]], Text] = lambda text, numbers, authors_words: text
    """Sets the symbols that stand among the words of a finished paragraph, as in "Cohen's d"."""
    dress: Callable[[Table, NumberFormat, Collection[str]], Table] = lambda table, numbers, authors_words: table
    """Gives a finished table the style's look. The author's words are not to be taken for the program's."""
    states_statistics: bool = False
    """Whether a p-value comes with its test's statistic. The study then computes and stores those."""
    describes_cells: bool = False
    """Whether the study stores cell means and correlations unasked."""
    page: OnePage | None = None
    reports_prediction: bool = True
    """Whether a study without an exposure is about how well the model predicts."""
    draws_flow: bool = True
    """Whether a study that left out rows has a flow diagram. A trial always has one."""
    has_checklist: bool = True
    """Whether the supplement lists the items of the reporting guideline that fits the design."""
    descriptives: tuple[str, ...] = ()
    """The statistics of a table of all rows that takes the place of Table 1, as the key `summary` names them."""
    prefers_margins: bool = False
    """Whether average marginal effects stand in the paper, in place of standardised risks."""
    adds_absolute_scale: bool = True
    """Whether risks or marginal effects stand in the paper unasked, beside ratios that can be read without them."""
    cites_columns: bool = False
    """Whether sentences refer to many models by their columns, rather than by their names."""
    tells_coefficients: bool = False
    """Whether first stages and a linear model's subgroups are told as coefficients, with their standard errors."""
    exposure_title: str = ""
    """What the appendix calls the option `exposure`, if its name is foreign to the reader."""
    citations: CitationForm = NUMBERED

    def to_decimals(self, decimals: int | None) -> Self:
        return self if decimals is None else replace(self, numbers=replace(self.numbers, decimals=decimals))

    def worded(self, measure: Measure) -> Measure:
        for capability, words in self.measures.items():
            if capability in measure.offers:
                measure = measure.model_copy(update=words)
        return measure
