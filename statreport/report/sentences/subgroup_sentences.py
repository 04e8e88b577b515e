"""What is said of subgroups. They differ only if the test of interaction says so, whatever their own intervals do."""

import re
from collections.abc import Sequence

from statreport.errors import listed
from statreport.report.adoption_view import leading_adoption
from statreport.report.elasticity_view import as_elastic
from statreport.report.method_sentences import Methods, MethodSentence
from statreport.report.model_view import ModelView
from statreport.report.notes import risk_notes
from statreport.report.prose import in_series, placed, sentence
from statreport.report.sensitivity_view import main_view
from statreport.report.sentences import trial_sentences
from statreport.report.sentences.model_sentences import averaged_in_subgroups
from statreport.report.subgroup_view import Subgroups, as_coefficient, at_visit, subgroups_of, with_common_decimals
from statreport.report.words import comparison_words
from statreport.results.capabilities import Capability
from statreport.text.bibliography import Source
from statreport.text.document import Pointer, Text, cite, joined
from statreport.text.english import in_words, one_of
from statreport.text.label_grammar import is_condition
from statreport.text.question_nouns import runs_on

MOST_LEVELS = 4
LONGEST_COMPARISON = 8
"""Words for the two groups, beyond which they are left to the main result and the table."""


def method_sentences(view: ModelView) -> Methods:
    analyses = subgroups_of(view)
    if not analyses:
        return
    exposure, several = view.names.words(view.model.exposure or ""), len(analyses) > 1
    exposure = f"treatment {exposure}" if view.model.arms and exposure in ("group", "arm") else exposure
    crossed = f"interactions with {exposure} and time" if at_visit(view) else f"interaction with {exposure}"
    terms = f"each variable's {crossed}" if several else crossed if at_visit(view) else f"an {crossed}"
    if any(analysis.term not in view.predictors for analysis in analyses):  # which then adjusts the estimates too
        terms = f"{'each' if several else 'that'} variable and its {crossed}"
    how = f"added {terms} to the model" + " in turn" * several
    if view.model.two_periods:
        how = "gave each its own terms for group, period and their interaction, and tested the triple interaction"
    if leading_adoption(view):
        how = f"averaged the gaps of the treated {view.unit} in each"
    variables = [_with_cut(analysis) for analysis in analyses]
    if any(any(runs_on(words)) for words in variables[:-1]):
        variables[1:] = [f"by {words}" for words in variables[1:]]
    yield f"To compare subgroups defined by {listed(variables, 20)}, we {how}."
    if view.score:
        yield f"The propensity score was estimated{', and pairs were made,' * view.score.matched} within each subgroup."
        if shared := dict.fromkeys(name for analysis in analyses for name in analysis.record.shared_score):
            yield (
                f"Where a subgroup's groups did not overlap in {listed(map(view.names.words, shared), last='or')}, "
                "the subgroups shared that variable's coefficients."
            )
    if len(analyses) > 1:
        yield "Tests of interaction were not adjusted for multiple comparisons."
    if any(analysis.record.reri for analysis in analyses):
        told = " was assessed by the relative excess risk due to interaction"
        yield MethodSentence(("Additive interaction", Pointer("reri"), told, cite(Source.RERI), "."), "reri")


def _variables(analyses: Sequence[Subgroups]) -> str:
    return listed((analysis.words for analysis in analyses), 20)


def _with_cut(analysis: Subgroups) -> str:
    """A variable that was cut in two, with its sides."""
    sides = [analysis.names.level(analysis.term, side) for side in ("False", "True")]
    cut = all(side.startswith(("<", ">", "≤", "≥")) for side in sides)
    if not cut:
        return analysis.words
    if all(re.fullmatch(r".−?[\d.]+", side) for side in sides):
        sides = [side[0] + analysis.names.with_unit(side[1:], analysis.term, bare=side == sides[0]) for side in sides]
    return f"{analysis.words} ({' or '.join(sides)})"


def _differing(view: ModelView, analyses: Sequence[Subgroups]) -> list[Subgroups]:
    return [analysis for analysis in analyses if analysis.p_values and min(analysis.p_values) < view.significance]


def measure_in_full(view: ModelView, plural: bool = False) -> str:
    """With its outcome, where the study has others or the name is incomplete without it."""
    name = view.quoting.plural if plural else view.quoting.name
    if view.differenced:
        return (
            f"{name} for {view.wording.unlogged if view.logarithm else view.wording.topic}"
            if view.results.outcome_models
            else name
        )
    if view.logarithm:
        return f"{name} in {view.wording.unlogged}" if view.results.outcome_models else name
    whole = view.wording.joined_to(view.measure.plural if plural else view.measure.name, view.wording.topic)
    return whole if view.results.outcome_models or view.of_means and not view.elasticity else name


def _subject(view: ModelView, plural: bool = False) -> str:
    if coefficient := as_coefficient(view):
        return coefficient + f" in the regression of {view.wording.topic}" * bool(view.results.outcome_models)
    return measure_in_full(view, plural)


def _claim(view: ModelView, analyses: Sequence[Subgroups]) -> str:
    """As in "the hazard ratio differed". A difference is not said to differ."""
    levels = {row.level for row in analyses[0].rows}
    if view.logarithm and not (view.results.outcome_models or view.differenced):
        return f"the {'effect' if view.model.arms else 'association'}{at_visit(view)} varied"
    if view.model.arms and view.results.outcome_models and view.offers(Capability.THRESHOLDS):
        return f"the effect of {view.names.words(view.model.exposure or '')} on {view.wording.topic} differed"
    verb = "varied" if (view.of_means or view.logarithm) and not as_coefficient(view) else "differed"
    return f"the {_subject(view, len(analyses[0].rows) > len(levels))}{at_visit(view)} {verb}"


def summary_sentence(view: ModelView) -> Text:
    view = as_elastic(view)
    tested = [analysis for analysis in subgroups_of(view) if analysis.p_values]
    if not tested or view.several:
        return ""
    view, differing = main_view(view), _differing(view, tested)
    # A trial's summary gives risks, and so has not named the model's own measure.
    unnamed = trial_sentences.main_result(view) and not risk_notes.estimates_the_ratio(view)
    claim = f"the effect{at_visit(view)} differed" if unnamed else _claim(view, tested)
    if not differing:
        which = listed(_in_parallel(tested), last="or") if len(tested) <= 2 else "between subgroups"
        if 2 < len(tested) < len(subgroups_of(view)):
            which = f"in the {in_words(len(tested))} subgroup analyses that had a test"
        if len(tested) == len(tested[0].p_values) == 1:
            return (f"There was no clear evidence that {claim} ", _with_p(view, tested[0], True), ".")
        return f"There was no clear evidence that {claim} {which}."
    by = in_series(_with_p(view, analysis, analysis is differing[0]) for analysis in differing)
    weak = "weak " if min(analysis.p_values[0] for analysis in differing) * len(tested) >= view.significance else ""
    clearest = min(differing, key=lambda analysis: analysis.p_values[0])
    sides = _sides(view, clearest)
    subject = f"The {_subject(view)}{at_visit(view)} was"
    if sides and len(differing) == 1 and not weak:
        return (f"{subject} {sides} (", view.numbers.p_clause(clearest.p_values[0]), " for interaction).")
    there = "There" if len(tested) == 1 else f"In tests of {in_words(len(tested))} subgroup variables, there"
    return joined(
        [
            (f"{there} was {weak * (len(tested) > 1)}evidence that {claim} ", by, "."),
            f"{subject} {sides}." * bool(sides),
        ]
    )


def _sides(view: ModelView, analysis: Subgroups) -> str:
    """The estimates of two subgroups, or the least and the greatest of more; nothing unless each has just one."""
    rows = list(analysis.rows)
    if len({row.level for row in rows}) < len(rows) or len(rows) < 2 or any(row.estimate is None for row in rows):
        return ""
    if several := len(rows) > 2:
        least, *_, greatest = sorted(rows, key=lambda row: row.estimate or 0)
        rows = [least, greatest]
    quoting = with_common_decimals(view).quoting
    places = analysis.names.places(analysis.term, [row.level for row in rows])
    told = (f"{quoting.bare(row, with_unit=True)} {place}" for row, place in zip(rows, places, strict=True))
    return "between " * several + " and ".join(told)


def _by(analysis: Subgroups) -> str:
    """What follows "differed". Nothing differs "by" a condition."""
    names, term = analysis.names, analysis.term
    levels = sorted(dict.fromkeys(row.level for row in analysis.rows), key=lambda level: not names.answer(term, level))
    if len(levels) == 2 and all(phrases := [names.level_phrase(term, level) or "" for level in levels]):
        (*first, noun), (*second, same) = (phrase.split(" ") for phrase in phrases)
        shared = noun == same and len(first) == len(second) == 1  # "urban and rural women"
        return f"between {first[0] if shared else phrases[0]} and {phrases[1]}"
    if {names.answer(term, row.level) for row in analysis.rows} != {True, False}:
        return f"by {analysis.words}"
    if had := re.fullmatch(r"having (?:no (.+)|(an? .+))", analysis.words):
        return f"between {names.those} with and without {had[2] or one_of(had[1])}"
    if is_condition(analysis.words):  # an author's phrase may name the variable, as "nodal status" does
        return f"between {names.those} with and without {analysis.words}"
    if analysis.words.endswith(("axis", "therapy", "treatment", " use", " status", "sex", "gender")):
        return f"by {analysis.words}"
    return f"between the subgroups defined by {analysis.words}"


def _in_parallel(analyses: Sequence[Subgroups]) -> list[str]:
    """`_by` for each item of a list, in one frame for all."""
    ways = [_by(analysis) for analysis in analyses]
    if len(ways) == 1 or all(way.startswith("by ") for way in ways):
        return ways
    return ["between the subgroups defined by " * (one is analyses[0]) + one.words for one in analyses]


def _with_p(view: ModelView, analysis: Subgroups, first: bool, by: str = "") -> Text:
    test = view.numbers.p_clause(analysis.p_values[0])
    return (f"{by or _by(analysis)} (", test, " for interaction)" if first else ")")


def result_sentences(view: ModelView) -> Text:
    analyses = subgroups_of(view)
    if view.several:
        return f"The {view.measure.plural} were estimated in subgroups by {_variables(analyses)}."
    tested = [analysis for analysis in analyses if analysis.p_values]
    differing = _differing(view, tested)
    alike = [analysis for analysis in tested if analysis not in differing]
    claim = _claim(view, analyses)
    told: list[Text] = []
    for analysis in differing:
        weak = "weak " if min(analysis.p_values) * len(tested) >= view.significance else ""  # after Bonferroni
        told += [
            (f"There was {weak}evidence that {claim} ", _with_p(view, analysis, True), "."),
            _estimates(view, analysis),
        ]
    if alike:
        parts = [
            _with_p(view, analysis, analysis is alike[0] and not differing, by)
            for analysis, by in zip(alike, _in_parallel(alike), strict=True)
        ]
        series = joined([joined(parts[:-1], ", "), parts[-1]], " or ")
        told.append((f"There was no clear evidence that {claim} ", series, "."))
    if len(analyses) == len(alike) == 1:
        told.append(_estimates(view, alike[0]))
    if untested := [analysis.words for analysis in analyses if not analysis.p_values]:
        told.append(f"No reliable test could be made of a difference by {listed(untested, last='or')}.")
    return joined([*told, averaged_in_subgroups(view)])


def _without_groups(comparison: str) -> str:
    """As in "aspirin minus placebo", so that "group" is left to the subgroups."""
    sides = re.fullmatch(r"(for )?the (.+) group (minus|compared with) the (.+) group", comparison)
    if not sides:
        return comparison
    return re.sub(r"(?<![\w-])no-", "no ", f"{sides[1] or ''}{sides[2]} {sides[3]} {sides[4]}")


def _estimates(view: ModelView, analysis: Subgroups) -> Text:
    """A sentence of the estimates, if each of a few subgroups has just one."""
    levels = [row.level for row in analysis.rows]
    if len(set(levels)) < len(levels) or len(levels) > MOST_LEVELS:
        return ""
    places = analysis.names.places(analysis.term, levels)
    effect = next((one for one in view.predictors.comparisons() if one.value == analysis.rows[0].value), None)
    subject = "the difference" if view.of_means and not view.logarithm else f"the {view.quoting.name}"
    if coefficient := as_coefficient(view):
        subject = f"the {coefficient}"
    elif view.differenced or view.elasticity:
        subject = f"the {view.quoting.name}"
    elif effect and view.of_means and not view.logarithm and (order := comparison_words.minus(view.names, effect)):
        subject += f" ({_without_groups(order)})"
    elif effect:
        compared = _without_groups(comparison_words.after_measure(view.names, effect))
        if effect.kind != "level" or len(compared.split()) <= LONGEST_COMPARISON:
            subject += f" {compared}"
    estimates = placed(analysis.rows, with_common_decimals(view).quoting.in_sentence, places)
    return sentence("", (f"{subject}{at_visit(view)} was ", in_series(estimates)))
