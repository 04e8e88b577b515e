"""All that a study's rows have to say, and its results once the author's words are added. No data are read here."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from statreport.analysis.stamping import portable
from statreport.data.designs.study_labels import LabelKeys
from statreport.findings.asides import Aside, FindingContext
from statreport.findings.telling import tell
from statreport.report.words.term_lookup import ModelTerms
from statreport.results.study_records import Authored, Results
from statreport.study.options import Study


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
