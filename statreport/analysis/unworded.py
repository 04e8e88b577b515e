"""All that a study's rows have to say, and its results once the author's words are added. No data are read here."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from statreport.analysis.exhibit_names import check_as_planned
from statreport.analysis.fingerprints import fingerprint
from statreport.analysis.stamping import portable
from statreport.data.designs.study_labels import LabelKeys, UnknownLevelsError
from statreport.findings.asides import Aside, FindingContext
from statreport.findings.telling import tell
from statreport.report.exhibits.automatic_names import TABLES
from statreport.report.styles import STYLES
from statreport.report.words.term_lookup import ModelTerms
from statreport.results.study_records import Authored, Results
from statreport.storage.memory import Memory
from statreport.study.options import Study
from statreport.study.wording import WORDING

OF_THE_STUDY = "study-"
"""Begins the key of a whole study's entry."""
OF_THE_LAYOUT = {"caption", "note", "place", "digits", "transpose"}


@dataclass(frozen=True, kw_only=True)
class Unworded:
    results: Results
    """Without findings, options or text, and with the file's labels alone."""
    asides: Sequence[tuple[int, Aside]]
    """Each with the place of its model among the `contexts`."""
    contexts: Sequence[FindingContext]
    outcomes: Mapping[str, str]
    """The names of the further outcomes, by their headings."""
    withheld: Collection[str]
    keys: LabelKeys
    terms: Mapping[str, ModelTerms]
    """Of each analysis that a table may be of."""

    def worded(self, study: Study, authored: Authored) -> Results:
        labels, phrases = self.keys.resolved(study.labels), self.keys.resolved(study.phrases, "phrases")
        words = [context.labels(study, labels, phrases) for context in self.contexts]
        remarks = [aside.remarks(words[place]) for place, aside in self.asides]
        results = self.results.model_copy()
        results.findings = tell(remarks, [model.name for model in results.models], self.withheld, self.outcomes)
        results.study, results.authored = portable(study), authored
        results.labels, results.phrases = results.labels | labels, phrases
        return results


def study_key(study: Study) -> str:
    """Its options, but for words and for exhibits that only arrange stored numbers; and what its style asks for."""
    options = {name: one for name, one in portable(study).items() if name not in (*WORDING, "tables", "figures")}
    observed = [
        [exhibit.model_dump(exclude=OF_THE_LAYOUT) for exhibit in exhibits if exhibit.observed]
        for exhibits in (study.tables, study.figures)
    ]
    style = STYLES[study.style]
    asked = [style.descriptives, style.describes_cells, style.states_statistics, study.style == "plain"]
    # A style describes the rows only where the author has put nothing in that table's place.
    describes = style.descriptives or style.describes_cells
    own = [exhibit for exhibit in (*study.tables, *study.figures) if not exhibit.show]
    replaced = {exhibit.name for exhibit in own if describes and exhibit.name in TABLES}
    return OF_THE_STUDY + fingerprint(options, observed, asked, replaced)


def recalled_results(memory: Memory, study: Study, authored: Authored) -> Results | None:
    """Those of an earlier run in this study's words, if it differed in nothing else."""
    unworded: Unworded | None = memory.recall(study_key(study))
    if unworded:
        check_as_planned(study, unworded.terms)
        with suppress(UnknownLevelsError):
            return unworded.worded(study, authored)
    return None
