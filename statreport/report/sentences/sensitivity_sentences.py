"""What is said of the sensitivity analyses: in the results, the methods and the summary."""

import re
from collections.abc import Callable, Sequence

from statreport.errors import listed
from statreport.report.elasticity_view import in_full
from statreport.report.method_sentences import Methods, explaining
from statreport.report.model_view import ModelView
from statreport.report.prose import capital, in_series, placed, sentence
from statreport.report.sensitivity_view import SensitivityView, counterpart, main_view, variations
from statreport.report.sentences.comparison_sentences import MOST_STRATA
from statreport.report.sentences.subgroup_sentences import measure_in_full
from statreport.report.stored_values import known
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Effect
from statreport.results.sensitivity_records import SensitivityEstimate, side_of
from statreport.text.document import Text, joined
from statreport.text.english import in_sentence, in_words, is_plural

MOST_TOLD = 4
LONGEST_WAY = 10
"""Words for what an analysis changed, beyond which the summary leaves that to the methods."""
LONGEST_METHOD = 30
"""Beyond these, the methods give its name, and leave the rest to the table's note."""
NUMERALS = ("i", "ii", "iii", "iv")


def _analyses(count: int) -> str:
    return f"{in_words(count)} sensitivity {'analysis' if count == 1 else 'analyses'}"


def method_sentences(view: ModelView, how: Callable[[SensitivityView], str]) -> Methods:
    """`how` gives the words that follow "we repeated the analysis"."""
    analyses = variations(view)
    if len(analyses) == 1:
        if whom := _restricted_to(analyses[0]):  # the table's note has the rule
            yield f"In a sensitivity analysis, we included {whom}."
        else:
            yield f"In a sensitivity analysis, we repeated the main analysis {_in_methods(analyses[0], how)}."
    elif len(analyses) > len(NUMERALS):
        yield f"We ran {_analyses(len(analyses))}: {listed((analysis.name for analysis in analyses), 10)}."
    elif analyses:
        *ways, last = (f"({place}) {_in_methods(one, how)}" for place, one in zip(NUMERALS, analyses, strict=False))
        series = "; ".join(ways) + ";" * (len(ways) > 1)
        yield f"In {_analyses(len(analyses))}, we repeated the main analysis {series} and {last}."
    if len(analyses) > 1 and any(analysis.judged for analysis in analyses):
        yield explaining(r"\bagree(d| with|:| either)", criterion(view))


def _in_methods(analysis: SensitivityView, how: Callable[[SensitivityView], str]) -> str:
    way = how(analysis)
    way = re.sub(r"^without (?=the \d)", "after excluding ", way)
    return way if len(way.split()) <= LONGEST_METHOD else _by_name(analysis) or f"in the version {analysis.name}"


def _by_name(analysis: SensitivityView) -> str:
    """The author's name for it, where that can follow a verb or an estimate; otherwise nothing."""
    name = analysis.record.name
    told = name[0].lower() + name[1:]
    if re.match(r"(excluding|without|omitting|dropping|with|using|after|adjusting for|controlling for|in) ", told):
        return told
    if whom := _restricted_to(analysis):
        return f"in {whom}"
    return f"in {told}" if re.fullmatch(r"(first|long)[ -]differences|levels|logs", told) else ""


def _restricted_to(analysis: SensitivityView) -> str:
    """As in "singletons only", where the author's name says whom it kept, and nothing else was changed."""
    name = analysis.name.strip("“”")
    if list(analysis.record.changes) not in (["select"], ["exclude"]) or not name.endswith(" only"):
        return ""
    return in_sentence(name) if is_plural(name.removesuffix(" only").lower()) else ""


def criterion(view: ModelView) -> str:
    return f"An analysis was taken to agree with the main one if its estimate lay inside the main {view.ci}."


def only_estimate(view: ModelView, analyses: Sequence[SensitivityView]) -> SensitivityEstimate | None:
    """That of a lone analysis of one comparison, which one sentence can tell."""
    alone = len(analyses) == len(view.predictors.comparisons()) == 1 and len(analyses[0].rows) == 1
    return analyses[0].judged[0] if alone and analyses[0].judged else None


def _side(view: ModelView, row: SensitivityEstimate) -> str:
    return "above" if known(row.estimate) > known(counterpart(view, row).upper) else "below"


def _if_outside(view: ModelView, row: SensitivityEstimate) -> str:
    return "" if row.agrees else f", an estimate that lies {_side(view, row)} the main interval"


def summary_sentence(view: ModelView, how: Callable[[SensitivityView], str]) -> Text:
    """Nothing if no analysis can be compared with the main one. `how` is as for the methods."""
    analyses = variations(view)
    judged = [analysis for analysis in analyses if analysis.judged]
    if not judged:
        return ""
    if len(judged) == len(judged[0].rows) == len(view.predictors.comparisons()) == 1:
        view, row = main_view(view), judged[0].judged[0]
        which = f" of {whom}" if (whom := _restricted_to(judged[0])) else f" {how(judged[0])}"
        which = re.sub(r" \([\d,]+ (of the |imputed sets)[^()]*\)$", "", which)
        is_brief = whom or len(which.split()) <= LONGEST_WAY and not re.search("[,(“]|other settings", which)
        if not is_brief:
            which = f" {way}" if (way := _by_name(judged[0])) else ""
        named = f"a sensitivity analysis{which}" if which else f"the sensitivity analysis {judged[0].name}"
        lead_in = f"In {named}, the {measure_in_full(view)} was "
        lead_in = lead_in.replace("In a sensitivity analysis excluding ", "After excluding ")
        return (lead_in, view.quoting.in_sentence(row), f"{_if_outside(view, row)}.")
    if len(analyses) == 1 and (levels := _of_levels(main_view(view), judged[0], how, brief=True)):
        return levels
    agreeing = sum(analysis.agrees for analysis in judged)
    which = "sensitivity" if len(judged) == len(analyses) else "comparable sensitivity"
    if len(judged) > 1 and agreeing == len(analyses) and len(view.predictors.comparisons()) == 1:
        view = main_view(view)
        ways = [_in_summary(analysis, how) for analysis in judged]
        if len(judged) == len(set(ways)) == 2 and all(ways):
            first, second = (view.quoting.bare(analysis.judged[0], with_unit=True) for analysis in judged)
            return f"The {measure_in_full(view)} was {first} {ways[0]} and {second} {ways[1]}."
        return f"In {_analyses(len(judged))}, the {measure_in_full(view)} {_span(view, judged)}."
    if _all_agree(main_view(view), analyses):
        return _all_inside(view, analyses)
    if len(judged) == 1:
        verb = "agreed" if agreeing else "did not agree"
        return f"The sensitivity analysis {judged[0].name} {verb} with the main one."
    told = f"{capital(_share(agreeing, len(judged)))} {which} analyses agreed with the main one"
    differing = [analysis.name for analysis in judged if not analysis.agrees]
    if agreeing and 0 < len(differing) <= 2:
        return f"{told}; {listed(differing)} did not."
    return f"{told} ({listed(analysis.name for analysis in judged)})." if len(judged) == 2 else f"{told}."


def _of_levels(
    view: ModelView, analysis: SensitivityView, how: Callable[[SensitivityView], str], *, brief: bool = False
) -> Text:
    """Its estimates for a few levels, in the main analysis's order; nothing unless each has its counterpart."""
    effects = view.predictors.comparisons()
    if not 1 < len(effects) == len(analysis.rows) == len(analysis.judged) <= MOST_TOLD or len(view.equations) > 1:
        return ""
    rows = [row for effect in effects for row in analysis.judged if _same_comparison(row, effect)]
    in_strata = all(row.stratum for row in effects) and len({row.value for row in effects}) == 1
    if len(rows) != len(effects) or not in_strata and any(row.kind != "level" or row.stratum for row in effects):
        return ""
    way = _in_summary(analysis, how)
    if brief:  # the summary has named the levels, in this order
        if not analysis.agrees:
            count = sum(not row.agrees for row in rows)
            return sentence(way, f"{in_words(count)} estimate{'s' * (count > 1)} lay outside the main {view.ci}")
        if not view.measure.ratio or in_strata and len(rows) > MOST_STRATA:  # of more, it has only the extremes
            return sentence(way, f"every estimate lay within the corresponding {view.ci} of the main analysis")
        return sentence(way, f"the {view.quoting.plural} were {listed(view.quoting.bare(row) for row in rows)}")
    if in_strata:
        told = in_series(placed(rows, view.quoting.in_sentence, _places(view, rows)))
        return sentence(way, (f"the {view.quoting.plural} were ", told))
    levels = [*(row.value for row in effects), effects[0].against]
    *places, base = view.names.places(effects[0].term, levels)
    told = in_series(placed(rows, view.quoting.in_sentence, places))
    closing = f"compared with {base.partition(' ')[2]}"
    if base.startswith("where "):
        closing = f"with {view.names.value_words(effects[0].term, effects[0].against)} as the reference"
    return sentence(way, (f"the {view.quoting.plural} were ", told, f", {closing}"))


def _places(view: ModelView, rows: Sequence[SensitivityEstimate]) -> list[str]:
    """What sets apart the estimates of several strata, or of several levels."""
    if rows[0].stratum:
        return comparison_words.strata(view.names, [row.stratum for row in rows])
    return view.names.places(rows[0].term, [row.value for row in rows])


def _outside(view: ModelView, analysis: SensitivityView) -> str:
    """A clause on its estimates that do not agree."""
    rows = [row for row in analysis.judged if not row.agrees]
    sides = {_side(view, row) for row in rows}
    where = f"{sides.pop() if len(sides) == 1 else 'outside'} the {view.ci} of the main analysis"
    return f"the estimate{'s' * (len(rows) > 1)} {listed(_places(view, rows))} lay {where}"


def _in_summary(analysis: SensitivityView, how: Callable[[SensitivityView], str]) -> str:
    """What it changed, or else its name: whichever follows an estimate in fewer words."""
    ways = [_briefly(analysis, how), _by_name(analysis)]
    return min(filter(None, ways), key=lambda way: len(way.split()), default=f"in the analysis {analysis.name}")


def _span(view: ModelView, judged: Sequence[SensitivityView]) -> str:
    rows = sorted((analysis.judged[0] for analysis in judged), key=lambda row: known(row.estimate))
    least, most = (view.quoting.bare(row) for row in (rows[0], rows[-1]))
    last = view.quoting.bare(rows[-1], with_unit=True)
    if len(judged) == 2 and least != most:  # in the order of the methods
        first, second = (analysis.judged[0] for analysis in judged)
        return f"was {view.quoting.bare(first)} and {view.quoting.bare(second, with_unit=True)}"
    return f"was {last}" if least == most else f"ranged from {least} to {last}"


def _share(part: int, whole: int) -> str:
    """Words such as "two of the three", to stand before a plural."""
    if whole == 2 and part != 1:
        return "both" if part else "neither of the"
    if part == whole:
        return f"all {in_words(whole)}"
    return f"{in_words(part) if part else 'none'} of the {in_words(whole)}"


def result_sentences(view: ModelView, how: Callable[[SensitivityView], str]) -> list[Text]:
    """The first of them is to point to the table. `how` is as for the methods."""
    view = main_view(view)
    analyses = variations(view)
    judged = [analysis for analysis in analyses if analysis.judged]
    differing = [analysis for analysis in judged if not analysis.agrees]
    others = [analysis for analysis in analyses if not analysis.judged]
    if only_estimate(view, analyses):
        differing = []
    both = _both(view, analyses, how)
    if len(analyses) == 1:
        both = _of_levels(view, analyses[0], how)
    both = both or _of_largest_level(view, analyses, how)
    told = [
        both or _opening(view, analyses, judged, how),
        "" if both or only_estimate(view, analyses) else _agreement(view, judged),
    ]
    told += [_other_conclusion(view, [analysis for analysis in judged if analysis.agrees])]
    if both and differing:  # a lone analysis, whose estimates have just been given
        told.append(sentence("", _outside(view, differing[0])))
        differing = []
    told += [_difference(view, analysis) for analysis in differing[:MOST_TOLD]]
    if rest := differing[MOST_TOLD:]:
        told.append(f"{listed(analysis.name for analysis in rest)} did not agree either.")
    told += [_unjudged(view, analysis) for analysis in others[:MOST_TOLD]]
    if rest := others[MOST_TOLD:]:
        told.append(f"{listed(analysis.name for analysis in rest)} cannot be compared with the main analysis either.")
    told += [_partly_judged(analysis) for analysis in judged if len(analysis.judged) < len(analysis.rows)][:MOST_TOLD]
    return [text for text in told if text]


def _briefly(analysis: SensitivityView, how: Callable[[SensitivityView], str]) -> str:
    """What it changed, without the details in brackets; nothing if a few words cannot say."""
    if whom := _restricted_to(analysis):
        return f"in {whom}"
    way = re.sub(r" \([^()]*\)$", "", how(analysis))
    if len(way.split()) > LONGEST_WAY or re.search(r"(?<!\d),|[(“]|other settings| differently", way):
        return ""
    if re.fullmatch(r"using only the [\w -]+ with complete data", way):
        return "in the complete-case analysis"
    return re.sub(
        r"^using (?=.* regression$)", "with ", re.sub(r"^(without (?=the \d)|excluding )", "after excluding ", way)
    )


def _told_apart(analyses: Sequence[SensitivityView], how: Callable[[SensitivityView], str]) -> list[str]:
    """What each changed, or else its name."""
    by_name = [_by_name(analysis) or f"in the analysis {analysis.name}" for analysis in analyses]
    ways = [_briefly(analysis, how) or name for analysis, name in zip(analyses, by_name, strict=True)]
    return ways if len(set(ways)) == len(ways) else by_name


def _all_agree(view: ModelView, analyses: Sequence[SensitivityView]) -> bool:
    """Whether several analyses each gave every comparison of the main one, inside its interval."""
    wanted = len(view.predictors.comparisons())
    return len(analyses) > 1 and all(one.agrees and len(one.rows) == len(one.judged) == wanted for one in analyses)


def _all_inside(view: ModelView, analyses: Sequence[SensitivityView]) -> str:
    where = f"the corresponding {view.ci} of the main analysis"
    return f"In {_analyses(len(analyses))}, every estimate lay within {where}."


def _of_largest_level(
    view: ModelView, analyses: Sequence[SensitivityView], how: Callable[[SensitivityView], str]
) -> Text:
    """Of several comparisons that all agree, the largest stands for the rest."""
    effects = view.predictors.comparisons()
    if len(effects) < 2 or not _all_agree(view, analyses):
        return ""
    inside = _all_inside(view, analyses)
    if len(analyses) > 2 or len(view.equations) > 1 or any(row.kind != "level" or row.stratum for row in effects):
        return inside
    largest = max(effects, key=lambda row: abs(row.estimate or 0))
    rows = [row for analysis in analyses for row in analysis.judged if counterpart(view, row) == largest]
    told = in_series(
        (view.quoting.in_sentence(row, labelled=row is rows[0]), f" {way}")
        for row, way in zip(rows, _told_apart(analyses, how), strict=True)
    )
    subject = f"the {measure_in_full(view)} was "
    return (inside.removesuffix("."), ".", " ", sentence(comparison_words.versus(view.names, largest), (subject, told)))


def _both(view: ModelView, analyses: Sequence[SensitivityView], how: Callable[[SensitivityView], str]) -> Text:
    """Two analyses of one comparison, each with its interval and with what it changed."""
    if len(analyses) != 2 or len(view.predictors.comparisons()) != 1:
        return ""
    if not all(len(analysis.rows) == 1 and analysis.judged and analysis.agrees for analysis in analyses):
        return ""
    ways = _told_apart(analyses, how)
    first, second = (view.quoting.in_sentence(one.judged[0], labelled=one is analyses[0]) for one in analyses)
    main = view.quoting.bare(view.predictors.comparisons()[0], with_unit=True)
    told = (first, f" {ways[0]} and ", second, f" {ways[1]}")
    return (f"The {measure_in_full(view)}, {main} in the main analysis, was ", told, ".")


def _opening(
    view: ModelView,
    analyses: Sequence[SensitivityView],
    judged: Sequence[SensitivityView],
    how: Callable[[SensitivityView], str],
) -> Text:
    effects = view.predictors.comparisons()
    if len(effects) != 1 or not judged:
        exposure = view.names.words(view.model.exposure or "")
        return f"The association with {exposure} was estimated again in {_analyses(len(analyses))}."
    [main] = effects
    opening = (f"The {measure_in_full(view)} was ", view.quoting.in_sentence(main), " in the main analysis")
    rows = sorted((analysis.judged[0] for analysis in judged), key=lambda row: known(row.estimate))
    if len(rows) == 1:
        outside = _if_outside(view, rows[0]) if only_estimate(view, analyses) else ""
        way = f"in the analysis {judged[0].name}"
        if len(analyses) == 1:
            way = _briefly(judged[0], how) or _by_name(judged[0]) or "in the sensitivity analysis"
        return (opening, " and ", view.quoting.in_sentence(rows[0]), f" {way}{outside}.")
    which = "" if len(judged) == len(analyses) else " that could be compared with it"
    return (opening, f", and {_span(view, judged)} in the {_analyses(len(judged))}{which}.")


def _agreement(view: ModelView, judged: Sequence[SensitivityView]) -> str:
    agreeing = [analysis for analysis in judged if analysis.agrees]
    if not agreeing:
        return ""
    if len(agreeing) == len(judged) > 1 and len(view.predictors.comparisons()) == 1:
        return f"{capital(_share(len(judged), len(judged)))} estimates lay within the {view.ci} of the main analysis."
    single = len(agreeing) == 1 and len(agreeing[0].judged) == 1
    why = f"{'its' if single else 'each'} estimate lay inside the main interval"
    if len(agreeing) < len(judged) or len(judged) == 1:
        who = f"The analysis {agreeing[0].name}" if len(agreeing) == 1 else f"{in_words(len(agreeing))} of them"
    else:
        who = _share(len(judged), len(judged))
        if len(view.predictors.comparisons()) > 1 and len(judged) < len(view.results.sensitivity_analyses):
            who += " that could be compared"
    return f"{capital(who)} agreed with the main analysis: {why}."


def _other_conclusion(view: ModelView, agreeing: Sequence[SensitivityView]) -> str:
    """That is no disagreement, but a reader who goes by the null will want to know."""
    if len(view.predictors.comparisons()) != 1:
        return ""
    side = side_of(view.predictors.comparisons()[0])
    names = [analysis.name for analysis in agreeing if side_of(analysis.judged[0]) not in (None, side)]
    if not names:
        return ""
    where = f"analysis {names[0]}" if len(names) == 1 else f"analyses {listed(names)}"
    if len(names) == len(variations(view)):
        where = "sensitivity analysis" if len(names) == 1 else "sensitivity analyses"
    null = int(view.measure.ratio)
    if side:
        return f"The confidence interval excluded {null} in the main analysis, but not in the {where}."
    return f"The confidence interval excluded {null} in the {where}, but not in the main analysis."


def _subject(view: ModelView, row: SensitivityEstimate, outcome: bool, comparison: bool) -> str:
    if view.elasticity:
        return in_full(view) if outcome or comparison else view.quoting.name
    parts = [view.quoting.name]
    if outcome and view.by_class:
        parts.append(
            f"of {view.wording.class_name(row.outcome)} rather than {view.wording.class_name(view.model.baseline)}"
        )
    elif outcome:
        parts += [
            "of" if view.measure.ratio else "in",
            view.wording.unlogged if view.logarithm else view.names.words(row.outcome),
        ]
    if comparison:
        parts.append(comparison_words.after_measure(view.names, row))
        parts += [view.names.among(name, value) for name, value in row.stratum.items()]
    return " ".join(parts)


def _difference(view: ModelView, analysis: SensitivityView) -> Text:
    first, *rest = (row for row in analysis.judged if not row.agrees)
    subject = _subject(view, first, len(view.equations) > 1, len(view.predictors.comparisons()) > len(view.equations))
    more = ""
    if rest:
        more = f"{capital(in_words(len(rest)))} more of its estimates did not agree either."
    told = (f"The analysis {analysis.name} did not agree: its {subject}, ", view.quoting.in_sentence(first))
    return joined([(told, f", lies {_side(view, first)} the main interval."), more])


def _unjudged(view: ModelView, analysis: SensitivityView) -> Text:
    known_rows = [row for row in analysis.rows if row.estimate is not None]
    if not known_rows:
        return f"In the analysis {analysis.name}, the {analysis.view.quoting.name} was not estimable."
    first = known_rows[0]
    other_outcome = _has_another_outcome(view, analysis)
    if any(row.comparable for row in known_rows):
        why = "Without an interval from the main model, agreement was not judged."
    elif other_outcome:
        why = "That is another outcome, so its size is not compared with the main estimate."
    elif analysis.view.quoting.name != view.quoting.name:
        why = f"That is another measure, so its size is not compared with the {view.quoting.name}."
    else:
        why = "That is another comparison, so its size is not compared with the main estimate."
    if len(analysis.rows) > 1:
        return f"The analysis {analysis.name} gave {in_words(len(known_rows))} {analysis.view.quoting.plural}. {why}"
    same = (
        any(_same_comparison(first, effect) for effect in view.predictors.comparisons())
        and len(view.predictors.comparisons()) == 1
    )
    subject = _subject(analysis.view, first, other_outcome, not same)
    return (
        f"In the analysis {analysis.name}, the {subject} was ",
        analysis.view.quoting.in_sentence(first),
        f". {why}",
    )


def _has_another_outcome(view: ModelView, analysis: SensitivityView) -> bool:
    def unlogged(side: ModelView) -> set[str]:
        return {row.logarithm.of if row.logarithm else row.outcome for row in side.model.outcomes}

    return not unlogged(analysis.view) <= unlogged(view)


def _same_comparison(row: SensitivityEstimate, effect: Effect) -> bool:
    return row.model_copy(update={"outcome": effect.outcome}).compares_as(effect)


def _partly_judged(analysis: SensitivityView) -> str:
    rest = len(analysis.rows) - len(analysis.judged)
    share = f"{in_words(rest)} of the {in_words(len(analysis.rows))} estimates"
    return f"In the analysis {analysis.name}, {share} could not be compared."
