"""How scores were made from items, and how consistent those were."""

from collections.abc import Iterator, Sequence

from statreport.report.method_sentences import ALWAYS, MethodSentence
from statreport.report.prose import in_series
from statreport.report.study_facts import StudyFacts
from statreport.report.words.display_names import Names
from statreport.results.scale_records import ItemScale
from statreport.text.bibliography import Source
from statreport.text.document import Text, cite, joined
from statreport.text.english import in_words


def method_sentences(facts: StudyFacts, names: Names) -> Iterator[MethodSentence]:
    """Outside psychology, a plain total may count conditions, and a mean may be of readings: those are details."""
    alike: dict[tuple[str | None, str], list[ItemScale]] = {}
    for scale in facts.results.scales:
        is_a_scale = facts.style.states_statistics or scale.rated and scale.form != "sum"
        alike.setdefault((ALWAYS if is_a_scale else None, _rule(scale)), []).append(scale)
    sections: dict[str | None, None] = {}
    for (section, rule), scales in alike.items():
        each = in_series((_described(facts, names, scale) for scale in scales), len(scales))
        its = "its" if len(scales) == 1 else "their"
        yield MethodSentence(("We computed ", each, f" as the {rule.format(its=its)}."), section)
        sections |= {section: None} if _have_alpha(scales) else {}
    if sections:
        told = ("Internal consistency is given as Cronbach's α", cite(Source.CRONBACH), ", from those with every item.")
        yield MethodSentence(told, ALWAYS if ALWAYS in sections else None)


def _have_alpha(scales: Sequence[ItemScale]) -> bool:
    return any(scale.alpha is not None for scale in scales)


def _rule(scale: ItemScale) -> str:
    if scale.at_least == scale.items:
        return f"{scale.form} of {{its}} items"
    if scale.at_least == 1:
        return f"{scale.form} of the answered items"
    fewest = "half" if scale.at_least == (scale.items + 1) // 2 else in_words(scale.at_least)
    return f"{scale.form} of the answered items, where at least {fewest} were answered"


def _described(facts: StudyFacts, names: Names, scale: ItemScale) -> Text:
    numbers = facts.style.numbers
    items = f"{in_words(scale.items)} items" + f", {in_words(scale.reversed)} reversed" * bool(scale.reversed)
    alpha = "" if scale.alpha is None else numbers.equation("α", numbers.bounded(scale.alpha, 2))
    return (f"{names.words(scale.name)} (", joined([items, alpha], "; "), ")")
