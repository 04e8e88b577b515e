"""What would change a briefing's conclusion, in everyday words. The supplement has every finding in full."""

from collections.abc import Iterator

from statreport.errors import listed
from statreport.report.adoption_view import leading_adoption
from statreport.report.briefing.effect_page import is_instrumented
from statreport.report.briefing.everyday_words import EverydayWords
from statreport.report.briefing.per_step import per_step
from statreport.results.briefing_records import MOST_DRIVERS
from statreport.text.english import in_sentence, in_words
from statreport.text.quantity_labels import as_subject

MOST_CAUTIONS = 2
MANY_LEFT_OUT = 0.05
NOTABLE_SHIFT = 0.05
"""Of the overall figure, by however few records."""
LARGE_SHIFT = 0.1
"""One that the overall figure must not be read without."""
IN_PLAIN_WORDS = {
    ("crosscheck",): "A second calculation gave different numbers, so do not rely on these until that is explained.",
    ("overidentification",): "The sources of variation that we used give different answers, so one may mislead.",
    ("weak-instruments",): "The variation that we could use is slight, so the estimate alone could mislead.",
    ("validation-same-data",): "The test used the same records as the model, so it flatters the ranking.",
    ("few-events", "sparse-cell", "separation", "few-clusters", "few-degrees", "few-design-degrees"): (
        "Some figures rest on few cases, and could change with more data."
    ),
    ("imbalance",): "The groups could not be made fully alike, so part of the gap may have other causes.",
    ("collinear", "high-gvif"): "Some factors move together so closely that one may hide another.",
    ("non-proportional-hazards",): "Some factors weaken or strengthen over time, so the estimates are approximate.",
    ("non-proportional-odds",): "Some factors matter more at one end of the scale, so the estimates are approximate.",
    ("mostly-missing",): "One factor was mostly missing, so its figures rest on estimates.",
    ("influence", "extreme-weights"): "A few unusual records weigh heavily on the figures.",
}
"""By the codes of warnings, the gravest first."""


def cautions(words: EverydayWords, *, of_drivers: bool = True, shift_told: bool = False) -> Iterator[str]:
    """`of_drivers` says whether the page is the one that has drivers and segments."""
    view = words.view
    if not is_instrumented(view) and not leading_adoption(view):  # whose pages say what a cause rests on
        yield from _of_cause(words, of_drivers)
    if view.results.outcome_models:
        others = [in_sentence(model.name) for model in view.results.outcome_models]
        named = listed(others) if len(others) <= MOST_DRIVERS else f"{in_words(len(others))} other outcomes"
        yield f"The supplement also covers {named}."
    if view.results.sensitivity:
        yield "The supplement shows how the result changes under other assumptions."
    yield from _left_out(words, shift_told)
    if view.model.imputation:
        yield "Where a record was incomplete, we estimated its missing values from the rest of the data."
    yield from _bends(words, of_drivers)
    codes = {finding.code for finding in view.results.findings if finding.severity == "warning"}
    codes -= {"missing", "non-linear", "bootstrap-separation", "bootstrap-missing"}  # told above, or of the supplement
    raised = [(kinds, text) for kinds, text in IN_PLAIN_WORDS.items() if codes.intersection(kinds)][:MOST_CAUTIONS]
    for kinds, text in raised:
        yield _without_a_figure(words, codes & set(kinds)) or _not_steady(words, kinds[0]) or text
    if codes.difference(*(kinds for kinds, _ in raised)):
        yield "The supplement describes other weaknesses in the data or the model."


def _not_steady(words: EverydayWords, code: str) -> str:
    """Names the factors whose link is not the same throughout."""
    across = {"non-proportional-hazards": "over time", "non-proportional-odds": "along the scale"}.get(code)
    found = [one.facts for one in words.view.results.findings if one.code == code and one.severity == "warning"]
    if not across:
        return ""
    nouns = [words.noun(term) for term in dict.fromkeys(term for facts in found for term in facts.get("terms", ()))]
    if not nouns or not all(nouns) or len(nouns) > MOST_DRIVERS:
        return ""
    links = "links with {} change" if nouns[1:] else "link with {} changes"
    return f"The {links.format(listed(filter(None, nouns)))} {across}, so the estimates are approximate."


def _without_a_figure(words: EverydayWords, codes: set[str]) -> str:
    """Names the groups, where separation in them is all that rests on few cases."""
    found = [finding.facts for finding in words.view.results.findings if finding.code == "separation"]
    cells = [entry["cell"] for facts in found for entry in facts.get("cells", ())]
    terms = {term for cell in cells for term in cell}
    if codes != {"separation"} or len(terms) != 1 or any(facts.get("pattern") for facts in found):
        return ""
    [term] = terms
    if words.is_yes_or_no(term) or len(levels := list(dict.fromkeys(cell[term] for cell in cells))) > MOST_DRIVERS:
        return ""
    return f"The data are too thin for a reliable figure {listed(words.places(term, levels, named=True))}."


def _of_cause(words: EverydayWords, of_drivers: bool) -> Iterator[str]:
    """Of the page's leading link, and nothing where it claims none."""
    view, briefing = words.view, words.briefing
    links = [row.term for row in briefing.drivers if row.clear and of_drivers]
    links += [row.term for row in briefing.drivers if (row.passes or row.is_likely) and of_drivers]
    if view.study.design == "trial" and view.model.exposure:
        if (crossover := view.model.crossover) and not view.organs:
            yield f"The same {crossover.who} had different treatments, whose order could have mattered."
        if links:
            yield "Only the main comparison was randomised, so the other links are patterns, not proof of cause."
        return
    if not (term := briefing.exposure_term or view.model.exposure or next(iter(links), None)):
        return
    noun = None if words.rule(term, "True") else words.noun(term)
    link = "the link with " + (noun if "'s " in noun else as_subject(noun)) if noun else "them"
    if len({term, *links}) > 1:
        link = "any of these links"
    yield f"These are patterns, not proof of cause: something that we did not allow for could explain {link}."


def few_left_out(words: EverydayWords) -> str:
    """Beside the overall figure, unless they are incomplete and enough to be a caution."""
    lost = _lost(words)
    steps = [step for step in words.view.data.flow if step.kind == "rule" and step.removed]
    ruled_out, why = sum(step.removed for step in steps), "outside the study's scope"
    are_named = all(step.reason in words.view.study.exclude and step.reason != step.rule for step in steps)
    if are_named and len(steps) <= MOST_DRIVERS:
        why = f"({'; '.join(in_sentence(step.reason) for step in steps)})"
    told = [f"{in_words(ruled_out)} record{'s' * (ruled_out > 1)} {why}"] * bool(ruled_out)
    told += [_incomplete(lost)] * bool(lost and not any(_left_out(words)))
    return f"We left out {', and '.join(told)}." if told else ""


def large_shift(words: EverydayWords) -> str:
    """Beside the overall figure, where the incomplete records would move it far."""
    together, ours = words.briefing.with_left_out, words.briefing.overall.value
    if not together or together.value is None or ours is None or _shift(words, together.value, ours) < LARGE_SHIFT:
        return ""
    [overall] = words.values(together.value)
    whole = f"all {together.n:,}" + " with a known result" * (together.n < words.briefing.overall.n + _lost(words))
    told = f"{overall} {words.deed}" if words.deed else f"the {words.figure_again} was {overall}{words.per}"
    return f"These are the {words.unit} with complete records. Among {whole}, {told}."


def _shift(words: EverydayWords, together: float, ours: float) -> float:
    return abs(words.scaled(together) / (words.scaled(ours) or 1) - 1)


def _lost(words: EverydayWords) -> int:
    return sum(step.removed for step in words.view.data.flow if step.kind == "missing")


def _incomplete(count: int) -> str:
    return f"{in_words(count)} incomplete record{'s' * (count > 1)}"


def _left_out(words: EverydayWords, shift_told: bool = False) -> Iterator[str]:
    view, briefing, lost = words.view, words.briefing, _lost(words)
    share = lost / (lost + view.data.analysed)
    said = f"We left out {_incomplete(lost)} ({view.numbers.percent(share)}% of the total)"
    theirs, together = (seen.value if seen else None for seen in (briefing.left_out, briefing.with_left_out))
    ours = briefing.overall.value
    if theirs is None or together is None or ours is None:
        if share >= MANY_LEFT_OUT:
            yield f"{said}, which could bias the figures."
        return
    assert briefing.left_out
    is_notable = _shift(words, together, ours) >= NOTABLE_SHIFT
    if share >= MANY_LEFT_OUT and not is_notable and 2 * briefing.left_out.n < lost:  # too few to reassure
        yield f"{said}, which could bias the figures."
    elif share >= MANY_LEFT_OUT or is_notable:
        among, overall, before = words.values(theirs, together, ours)
        who = (
            "those records"
            if briefing.left_out.n == lost
            else f"the {briefing.left_out.n:,} of them with a known result"
        )
        change = f"leave the overall figure at {before}"
        if overall != before:
            change = f"move the overall figure from {before} to {overall}"
        so = "the patterns above may not hold for them" if shift_told else f"including them would {change}"
        yield f"{said}."
        yield f"In {who}, the {words.figure} was {among}{words.per}, so {so}."


def _bends(words: EverydayWords, of_drivers: bool) -> Iterator[str]:
    """Only of the factors that the page has figures for."""
    view, briefing = words.view, words.briefing
    clear = [driver.term for driver in briefing.drivers if driver.clear and of_drivers]
    gaps = [(driver.term, driver.gap) for driver in briefing.drivers]
    gaps += [(briefing.exposure_term or "", gap) for gap in briefing.exposure]
    raw = {term for term, gap in gaps if gap.misfit or gap.reach == "direction" or per_step(words, term, gap)}
    shown = [term for term in (briefing.exposure_term, *clear[:MOST_DRIVERS]) if term not in raw]
    linked = clear or [driver.term for driver in briefing.drivers if driver.is_likely and of_drivers]
    if disputed := [as_subject(view.names.source(term)) for term in linked if words.rests_on_curves(term)]:
        curves = listed(as_subject(view.names.words(term)) for term in briefing.curved)
        yield (
            f"This page allows for a curved link with {curves}; the supplement's main model does not, and finds no "
            f"clear link with {listed(disputed, last='or')}."
        )
    if named := [as_subject(view.names.words(term)) for term in shown if term and term in words.bent]:
        yield (
            f"For {listed(named)}, the true gap may be much larger or smaller than shown, because the model assumes "
            "a steady trend where the data show a curve."
        )
