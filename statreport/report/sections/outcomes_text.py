"""What is said of further outcomes. An association is claimed only where Holm's p supports it."""

import math
from collections.abc import Iterator, Sequence
from itertools import takewhile

from statreport.errors import listed
from statreport.report.adoption_view import leading_adoption
from statreport.report.model_view import ModelView
from statreport.report.number_format import spoken
from statreport.report.outcome_view import (
    OutcomeLine,
    OutcomeView,
    by_role,
    is_usual,
    only_term,
    outcomes_of,
    role_noun,
    usual_comparison,
)
from statreport.report.prose import in_series, named_or_counted, placed, pointing, sentence, shown_of
from statreport.report.sentences import arm_words, number_needed, two_period_sentences
from statreport.report.sentences.model_sentences import not_proportional
from statreport.report.words import comparison_words
from statreport.results.capabilities import Capability
from statreport.results.outcome_records import OutcomeEstimate
from statreport.text.document import Pointer, Span, Text, joined, plain_text
from statreport.text.english import in_words, is_plural, is_quoted
from statreport.text.label_units import measured

MOST_TOLD = 3
"""Of one outcome's comparisons."""
MOST_NARRATED = 12
"""Of the outcomes of one role."""
MOST_QUOTED = 2
MOST_NAMED = 5
MUCH_FEWER = 0.8
"""The share of the main outcome's N below which a sentence gives its own."""


def _test(view: ModelView, row: OutcomeEstimate) -> Text:
    if row.p_holm is None:
        return ""
    return (f"{'overall ' * (row.tested == 'overall')}{'Holm ' * (row.tests > 1)}", view.numbers.p_clause(row.p_holm))


def _bracket(outcome: OutcomeView, line: OutcomeLine, *, tested: bool = True, ordered: bool = False) -> Text:
    """As in " (risk ratio 0.27, 95% CI 0.10 to 0.72; Holm p = 0.009)". `ordered` says that both sides were named."""
    view, effect, quoting = outcome.view, line.effect, outcome.view.quoting
    amount: Text = ""
    if effect.estimate is not None:
        values = [effect.estimate, *quoting.interval(effect)]
        if len(values) > 1 and not quoting.too_extreme(*values) and None not in (effect.lower, effect.upper):
            estimate, *limits = (quoting.percent_texts if view.logarithm else quoting.texts)(*values)
            unit = "%" if view.logarithm else view.names.difference_unit(effect.outcome) if view.of_means else ""
            name = "difference" if view.logarithm else quoting.name
            shown = outcome.shows(line.row)  # its sentence then has the modelled quantity and the direction
            name = view.wording.after_modelled(name) if shown else name
            if how := view.score.adjective or "adjusted" * view.predictors.is_adjusted(line.row.term):
                name = f"{how} {name}"
            if (
                view.of_means
                and not (shown or ordered or view.logarithm)
                and (order := comparison_words.minus(view.names, effect))
            ):
                name = f"{order}: {name}"
            limits = [measured(limit, unit, bare=True) for limit in spoken(limits)]
            amount = (f"{name} {measured(estimate, unit)}, {quoting.ci} ", view.numbers.between(limits))
    size = f"N = {outcome.n:,}" if outcome.n < MUCH_FEWER * outcome.main_n else ""
    told = joined([_shares(view, line) * tested, amount, _test(view, line.row) if tested else "", size], "; ")
    return (" (", told, ")") if told else ""


def _shares(view: ModelView, line: OutcomeLine) -> str:
    """As in "7% v 27%", where the ratio is simply that of the arms' counts."""
    counts = [group.counts for group in (line.effect, line.reference) if group and group.counts]
    if not line.risks or line.risks.interval != "score" or len(counts) != 2 or not all(map(sum, counts)):
        return ""
    is_crude = view.offers(Capability.RISK_RATIOS) and not view.predictors.is_adjusted(line.row.term)
    return " v ".join(f"{view.numbers.percent(one[-1] / sum(one))}%" for one in counts) * is_crude


def _compared(outcome: OutcomeView, line: OutcomeLine, again: bool) -> Text:
    averaged = not_proportional(outcome.view, line.row.term) if line.effect.estimate is not None else ""
    return joined([_comparison(outcome, line, again), averaged])


def _comparison(outcome: OutcomeView, line: OutcomeLine, again: bool) -> Text:
    """`again` says that a sentence before has named both sides of this comparison."""
    view, row = outcome.view, line.row
    names, bracket = view.names, _bracket(outcome, line)
    if row.estimate is None or row.p_holm is None:
        return _unmeasured(outcome, line)
    if view.differenced:
        allowed = not outcome.shows(row) and row.p_value is not None and row.p_value < view.significance
        lead_in = "after allowing for multiple testing" * allowed
        return two_period_sentences.finding(view, lead_in, _test(view, row), is_clear=outcome.shows(row))
    modelled = view.wording.modelled(row.outcome)
    if not outcome.shows(row):
        allowed = row.p_value is not None and row.p_value < view.significance
        claim = f"there was no clear evidence of an association between {names.words(row.term)} and {outcome.words}"
        if _compares_arms(outcome) and len(outcome.lines) == 1 and not again:
            claim = f"there was no clear evidence of a difference between the groups in {outcome.words}"
        elif row.kind == "level" and again:
            claim = f"there was no clear evidence of a difference in {outcome.words}"
        return sentence("after allowing for multiple testing" if allowed else "", (claim, bracket))
    where = names.among(row.term, row.value) if again and row.kind == "level" else comparison_words.than(names, row)
    verb = "were" if is_plural(modelled) else "was"
    subject = modelled if view.logarithm else f"the {modelled}"
    return sentence("", (f"{subject} {verb} {'higher' if row.estimate > 0 else 'lower'} {where}", bracket))


def _unmeasured(outcome: OutcomeView, line: OutcomeLine) -> Text:
    """Of an estimate without a test, or a test without an estimate."""
    view, row = outcome.view, line.row
    subject = f"the {'shrunken ' * view.shrunk}{view.quoting.name} {comparison_words.after_measure(view.names, row)}"
    if row.estimate is not None:
        return sentence(f"for {outcome.words}", (f"{subject} was ", view.quoting.in_sentence(line.effect)))
    evidence = f"{'' if outcome.shows(row) else 'no clear '}evidence of an association"
    tested = (f"; there was {evidence} (", _test(view, row), ")") if row.p_holm is not None else ""
    return sentence(f"for {outcome.words}", (f"{subject} could not be estimated", tested))


def _before_adjustment(view: ModelView, line: OutcomeLine) -> str:
    """As in "76% against 65%", where each person counts once and the estimate is adjusted."""
    counts = [group.counts for group in (line.effect, line.reference) if group and group.counts]
    is_plain = not (view.observed.weighted or view.model.imputation or view.has_repeats or view.has_classes)
    if not is_plain or len(counts) != 2 or line.row.estimate is None or not view.predictors.is_adjusted(line.row.term):
        return ""
    return " against ".join(f"{view.numbers.percent(one[-1] / sum(one))}%" for one in counts if sum(one))


def _absolute(outcome: OutcomeView, line: OutcomeLine) -> Text:
    """The number needed to treat presumes an effect, so it is told only with the evidence of one."""
    view, risks = outcome.view, line.risks
    if risks is None or risks.risk_difference is None or not (outcome.shows(line.row) or line.row.estimate is None):
        return ""
    scale = view.absolute
    name = scale.difference_name
    if not arm_words.are_treatments(view) and risks.time is None:  # employment is no risk
        name = name.replace("risk ", "absolute ")
    name = f"{'unadjusted ' * risks.unadjusted}{name}{view.wording.by_time(risks.time)}"
    kind = "bootstrap" * (risks.interval == "bootstrap")
    amount = view.numbers.in_sentence(scale.difference_texts(risks), view.ci, scale.difference_unit, kind)
    subject = f"the {name}"
    if not risks.unadjusted and risks.time is None and (shares := _before_adjustment(view, line)):
        subject = f"the observed proportion was {shares}, and the adjusted {name}"
    told = (f"{subject} was ", amount, Pointer(shown_of(view.model.name, "trial")))
    if risks.nnt_upper is None or not outcome.shows(line.row):
        return sentence("", told)
    return (sentence("", told), " ", number_needed.statement(view, risks, briefly=True))


def _of_outcome(outcome: OutcomeView, again: bool) -> Text:
    view, lines = outcome.view, outcome.lines
    terms = list(dict.fromkeys(row.term for row in outcome.rows))
    if len(lines) == 1 and lines[0].row.tested == "comparison":
        return joined([_compared(outcome, lines[0], again), _absolute(outcome, lines[0])])
    if all(row.p_holm is None for row in outcome.rows):
        return ""
    shown = [line for line in lines if outcome.shows(line.row)]
    if 0 < len(shown) <= MOST_TOLD and all(line.row.tested == "comparison" for line in shown):
        others = sum(line.row.p_holm is not None for line in lines) - len(shown)
        rest = f"Its other comparison{'s' * (others > 1)} gave no clear evidence of an association." if others else ""
        return joined([*(_compared(outcome, line, False) for line in shown), rest])
    named = list(dict.fromkeys(line.row.term for line in shown)) or terms
    variables = named_or_counted(map(view.names.words, named), "variables", MOST_NAMED, "and" if shown else "or")
    overall = (" (", _test(view, lines[0].row), ")") if len(terms) == 1 and lines[0].row.tested == "overall" else ""
    evidence = "evidence" if shown else "no clear evidence"
    if not _compares_arms(outcome):
        return sentence(f"for {outcome.words}", (f"there was {evidence} of an association with {variables}", overall))
    raw = [row.p_overall if row.tested == "overall" else row.p_value for row in outcome.rows]
    allowed = not shown and any(p is not None and p < view.significance for p in raw)
    claim = f"there was {evidence} of a difference between the groups in {outcome.words}"
    return joined([sentence("after allowing for multiple testing" * allowed, (claim, overall)), _of_each_arm(outcome)])


def _of_each_arm(outcome: OutcomeView) -> Text:
    """The estimates of a few arms against one."""
    view, effects = outcome.view, [line.effect for line in outcome.lines]
    if len(effects) > MOST_TOLD or view.by_class or view.logarithm or view.shrunk:
        return ""
    if any(row.estimate is None or row.stratum or view.quoting.too_extreme(row.estimate) for row in effects):
        return ""
    term = effects[0].term
    *places, base = view.names.places(term, [*(row.value for row in effects), effects[0].against])
    if not base.startswith(("in ", "among ", "with ")):
        return ""
    name = "adjusted " * view.predictors.is_adjusted(term) + view.quoting.name
    told = in_series(placed(effects, view.quoting.in_sentence, places))
    return sentence(f"compared with {base.partition(' ')[2]}", (f"the {name} was ", told))


def _bare_finding(outcome: OutcomeView) -> tuple[str, str] | None:
    """Such as "hazard" and "higher", where one sentence says all of an outcome."""
    view, (line, *others) = outcome.view, outcome.lines
    if others or line.row.tested != "comparison" or line.row.estimate is None or not outcome.shows(line.row):
        return None
    noun, _, topic = view.wording.modelled(line.row.outcome).partition(" of ")
    if view.differenced:
        return None
    if view.of_means or topic != outcome.words or _absolute(outcome, line) or not_proportional(view, line.row.term):
        return None
    return noun, "higher" if line.row.estimate > 0 else "lower"


def _likewise(outcomes: Sequence[OutcomeView], noun: str, direction: str) -> Text:
    told = in_series(
        (f"for {one.words}", _bracket(one, one.lines[0]), Pointer(shown_of(one.view.model.name, "kaplan-meier")))
        for one in outcomes
    )
    return (f"The {noun} {'were' if is_plural(noun) else 'was'} also {direction} ", told, ".") if outcomes else ""


def _is_bare_null(outcome: OutcomeView) -> bool:
    """Whether all there is to say is that two arms did not clearly differ, with or without Holm's adjustment."""
    view, row = outcome.view, outcome.rows[0]
    if not _compares_arms(outcome) or view.differenced or row.tested != "comparison" or row.estimate is None:
        return False
    is_null = row.p_holm is not None and row.p_value is not None and row.p_value >= view.significance
    return is_null and bool(comparison_words.minus(view.names, row)) and not not_proportional(view, row.term)


def _no_differences(outcomes: Sequence[OutcomeView], again: bool) -> Text:
    """A few to a sentence. The first names the arms in the order of the estimates, unless that has been done."""
    names, row = outcomes[0].view.names, outcomes[0].rows[0]
    first, second = comparison_words.minus(names, row).split(" minus ", 1)
    opening = "There was no clear evidence "
    opening += "of a difference in " if again else f"that {first} differed from {second} in "
    each = [
        (one.words, _bracket(one, one.lines[0], ordered=True), Pointer(shown_of(one.view.model.name, "kaplan-meier")))
        for one in outcomes
    ]
    size = math.ceil(len(each) / math.ceil(len(each) / MOST_TOLD))
    parts = [each[start : start + size] for start in range(0, len(each), size)]
    openings = [opening, *["Nor was there clear evidence of a difference in "] * (len(parts) - 1)]
    return joined(
        (words, joined([joined(part[:-1], ", "), part[-1]], " or "), ".")
        for words, part in zip(openings, parts, strict=True)
    )


def _with_evidence(outcomes: Sequence[OutcomeView]) -> list[OutcomeView]:
    return [outcome for outcome in outcomes if any(map(outcome.shows, outcome.rows))]


def _compares_arms(outcome: OutcomeView) -> bool:
    return all(row.term == outcome.view.names.arms and row.kind == "level" for row in outcome.rows)


def is_unranked(view: ModelView) -> bool:
    """Whether the reader is not used to primary and secondary outcomes."""
    return not view.style.words.ranks_outcomes and view.study.design != "trial"


def _differences_by_factor(tested: Sequence[OutcomeView], shown: Sequence[OutcomeView]) -> str:
    """The verdicts of several analyses of variance, for a style that speaks of significance."""
    view, term = tested[0].view, only_term(list(tested))
    are_overall = all(row.tested == "overall" and row.kind == "level" for one in tested for row in one.rows)
    is_crossed = any(test.modifiers for one in tested for test in one.view.predictors.values())
    if not (view.style.states_statistics and term and are_overall) or is_crossed or len(tested) > MOST_NAMED:
        return ""
    by = f"significant differences by {view.names.words(term)} in"
    rest = listed((one.words for one in tested if not _with_evidence([one])), last="or")
    if not shown:
        return f"there were no {by} {rest}"
    return f"there were {by} {listed(one.words for one in shown)}" + f", but not in {rest}" * bool(rest)


def _tally(outcomes: Sequence[OutcomeView], noun: str, usual: OutcomeEstimate | None) -> Text:
    """How many of those that were tested showed an association, and which."""
    tested = [outcome for outcome in outcomes if any(row.p_holm is not None for row in outcome.rows)]
    if not tested:
        return ""
    shown = _with_evidence(tested)
    adjusted = any(row.tests > 1 for outcome in tested for row in outcome.rows)
    lead_in = "after Holm's adjustment" if adjusted else ""
    if told := _differences_by_factor(tested, shown):
        return sentence(lead_in, told)
    every = f"the {in_words(len(tested))} {noun}s"
    link = "a difference between the groups in" if _compares_arms(tested[0]) else "an association with"
    if all(outcome.view.differenced for outcome in tested):
        link = "a difference in differences for"
    elif is_unranked(tested[0].view) and not _compares_arms(tested[0]) and (term := only_term(list(tested))):
        link = f"an association between {tested[0].view.names.words(term)} and"
    if not shown:
        few = len(tested) <= MOST_TOLD
        which = listed((outcome.words for outcome in tested), last="or") if few else f"any of {every}"
        raw = [row.p_overall if row.tested == "overall" else row.p_value for one in tested for row in one.rows]
        overruled = any(p is not None and p < tested[0].view.significance for p in raw)
        return sentence(lead_in * overruled, f"there was no clear evidence of {link} {which}")
    which = f"{in_words(len(shown))} of {every}"
    if len(shown) == len(tested):
        which = {1: f"the {noun}", 2: f"both {noun}s"}.get(len(shown), f"all {every.removeprefix('the ')}")
    first = shown[0].rows[0]
    are_means = all(one.view.of_means and is_usual(one, usual or first) for one in shown)
    if shown[0].view.style.states_statistics and are_means and first.kind == "level":
        ways = {"higher" if (one.rows[0].estimate or 0) > 0 else "lower" for one in shown}
        if len(ways) == 1 and MOST_QUOTED < len(shown) <= MOST_NAMED:
            than = comparison_words.than(shown[0].view.names, shown[0].lines[0].effect)
            return sentence(lead_in, f"{which} were {ways.pop()} {than}: {listed(one.words for one in shown)}")

    def named(outcome: OutcomeView) -> str:
        quoting, effect = outcome.view.quoting, outcome.lines[0].effect
        quoted = len(shown) <= MOST_QUOTED and is_usual(outcome, usual)
        if not quoted or effect.estimate is None or quoting.too_extreme(effect.estimate):
            return outcome.words
        return f"{outcome.words} ({quoting.name} {quoting.bare(effect, with_unit=True)})"

    return sentence(
        lead_in, f"there was evidence of {link} {which}: {named_or_counted(map(named, shown), 'outcomes', MOST_NAMED)}"
    )


def _after_adoption(outcomes: Sequence[OutcomeView]) -> Text:
    """A few imputation estimates, named as such: a table may have the regression's coefficients beside them."""
    if not 0 < len(outcomes) <= MOST_TOLD or not only_term(list(outcomes)):
        return ""
    told: list[Text] = []
    for one in outcomes:
        if not leading_adoption(one.view) or len(one.lines) != 1 or one.n < MUCH_FEWER * one.main_n:
            return ""
        line = one.lines[0]
        if line.effect.estimate is None or line.row.p_holm is None:
            return ""
        amount = one.view.quoting.in_sentence(line.effect, labelled=not told)
        told.append((amount, f" for {one.words}"))
    tests = [_test(one.view, one.lines[0].row) for one in outcomes]
    alike = tests.count(tests[0]) == len(tests)
    tested: Text = (tests[0], " for each" * (len(tests) > 1)) if alike else (in_series(tests), ", respectively")
    opening = "By the imputation estimator, the average change after adoption was "
    return (opening, in_series(told), " (", tested, ").")


def result_paragraphs(outcomes: list[OutcomeView]) -> Iterator[Text]:
    """One for each role. The main outcome has been told already."""
    usual, again = usual_comparison(outcomes), False
    headed = len({outcome.role for outcome in outcomes if not outcome.is_main}) > 1
    for title, of_role in by_role(outcomes):
        members = [outcome for outcome in of_role if not outcome.is_main]
        told = [_main_in_doubt(of_role)] if of_role[0].is_main else []
        if len(members) > MOST_NARRATED:
            told.append(
                _tally(
                    members,
                    "further outcome" if of_role[0].is_main else role_noun(members[0].view, members[0].role),
                    usual,
                )
            )
            members = []
        if adopted := _after_adoption(members):
            told.append(adopted)
            members = []
        while members:
            if nulls := list(takewhile(lambda one: is_usual(one, usual) and _is_bare_null(one), members)):
                told.append(_no_differences(nulls, again))
                members = members[len(nulls) :]
                continue
            outcome, *members = members
            alike = is_usual(outcome, usual)
            if text := _of_outcome(outcome, again and alike):
                told.append(pointing(text, shown_of(outcome.view.model.name, "kaplan-meier")).text)
            if alike and (finding := _bare_finding(outcome)):
                same = [is_usual(one, usual) and _bare_finding(one) == finding for one in members[:MOST_QUOTED]]
                count = [*same, False].index(False)
                told.append(_likewise(members[:count], *finding))
                members = members[count:]
            again = alike and (again or (outcome.rows[0].estimate is not None and outcome.shows(outcome.rows[0])))
        if any(told):
            yield joined([Span(f"{title}.", emphasis=True) if headed else "", *told])


def _main_in_doubt(outcomes: Sequence[OutcomeView]) -> Text:
    """The main outcome's sentences know nothing of other primary outcomes."""
    if not any(outcome.role == "primary" and not outcome.is_main for outcome in outcomes):
        return ""
    main = outcomes[0]
    p_values = [row.p_overall if row.tested == "overall" else row.p_value for row in main.rows]
    if _with_evidence([main]) or not any(p is not None and p < main.view.significance for p in p_values):
        return ""
    least = min((row for row in main.rows if row.p_holm is not None), key=lambda row: row.p_holm or 0)
    claim = f"the evidence for {main.words} was no longer clear ("
    return sentence(
        f"after allowing for the other {role_noun(main.view, 'primary')}s", (claim, _test(main.view, least), ")")
    )


def summary_caveats(view: ModelView) -> Text:
    outcomes = outcomes_of(view)
    failed = [one.words for one in outcomes if not one.is_main and one.view.model.crosscheck.status == "differs"]
    check = f"An independent check did not confirm the estimates for {listed(failed, MOST_NAMED)}." if failed else ""
    return joined([_main_in_doubt(outcomes), check])


def summary_sentence(view: ModelView, *, roomy: bool = False) -> Text:
    outcomes = outcomes_of(view)
    further = [outcome for outcome in outcomes if not outcome.is_main]
    if any(outcome.view.differenced for outcome in outcomes):
        return roomy and _differences(further) or _tally(further, noun_of(further), usual_comparison(outcomes))
    told = _findings(outcomes, further) if roomy or len(further) == 1 else ""  # one alone takes no more words
    tally = _tally(further, noun_of(further), usual_comparison(outcomes))
    if roomy and len(further) == 1 and is_usual(further[0], usual_comparison(outcomes)) and _is_bare_null(further[0]):
        estimate = _bracket(further[0], further[0].lines[0], tested=False, ordered=True)
        tally = (plain_text(tally).removesuffix("."), estimate, ".")
    return told or tally


def _differences(further: Sequence[OutcomeView]) -> Text:
    """One or two differences in differences of one kind, unless Holm's method overrules an interval."""
    views = [outcome.view for outcome in further]
    if len(views) > MOST_QUOTED or not all(view.differenced for view in views):
        return ""
    rows = [outcome.rows[0] for outcome in further]
    if len({view.quoting.name for view in views}) != 1 or any(row.estimate is None for row in rows):
        return ""
    if any(one.shows(one.rows[0]) != ((one.rows[0].p_value or 0) < one.view.significance) for one in further):
        return ""
    told = ((two_period_sentences.quoted(one.view, one.lines[0].effect), f" for {one.words}") for one in further)
    return (f"The corresponding {views[0].quoting.name} was ", in_series(told), ".")


def _findings(outcomes: Sequence[OutcomeView], further: Sequence[OutcomeView]) -> Text:
    """One or two, each with its direction and interval, where all outcomes compare the same two groups."""
    shown = _with_evidence(further)
    if not 0 < len(shown) <= MOST_QUOTED or not all(is_usual(one, usual_comparison(outcomes)) for one in outcomes):
        return ""
    rows = [one.lines[0].row for one in further]
    if any(row.kind != "level" or row.estimate is None or row.p_holm is None for row in rows):
        return ""
    if any(not_proportional(one.view, rows[0].term) for one in shown):
        return ""
    where = outcomes[0].view.names.among(rows[0].term, rows[0].value)
    main = outcomes[0].view
    if main.predictors.is_adjusted(rows[0].term) and not any(
        one.view.predictors.is_adjusted(rows[0].term) for one in shown
    ):
        adjustment = main.style.words.adjustment
        where = "in unadjusted comparisons" if adjustment == "adjustment" else f"without {adjustment}"
        places = [f" {main.names.among(rows[0].term, rows[0].value)}", ""]
    else:
        places = ["", ""]
    claims = zip(shown, places, strict=False)
    told = sentence(
        where, in_series((_direction(one), at, _bracket(one, one.lines[0], tested=False)) for one, at in claims)
    )
    if not (rest := [one.words for one in further if not _with_evidence([one])]):
        return told
    which = listed(rest, last="or")
    if len(rest) > MOST_QUOTED:
        which = f"the other {in_words(len(rest))} {noun_of(further)}s"
    lead_in = "after Holm's adjustment" if any(row.tests > 1 for row in rows) else ""
    return joined([told, sentence(lead_in, f"there was no clear evidence of a difference in {which}")])


def _direction(outcome: OutcomeView) -> str:
    """As in "death was less frequent", or "the mean weight was higher"."""
    view, row = outcome.view, outcome.lines[0].row
    modelled, rises = view.wording.modelled(row.outcome), (row.estimate or 0) > 0
    if modelled in (f"risk of {outcome.words}", f"probability of {outcome.words}") and not is_quoted(outcome.words):
        return f"{outcome.words} {'were' if is_plural(outcome.words) else 'was'} {'more' if rises else 'less'} frequent"
    subject = modelled if view.logarithm else f"the {modelled}"
    return f"{subject} {'were' if is_plural(modelled) else 'was'} {'higher' if rises else 'lower'}"


def noun_of(further: Sequence[OutcomeView]) -> str:
    return (
        role_noun(further[0].view, "secondary")
        if {outcome.role for outcome in further} == {"secondary"}
        else "further outcome"
    )


def is_graded_primary(view: ModelView) -> bool:
    """Whether the main outcome is ordinal, and is named as the only primary one among others."""
    outcomes = outcomes_of(view)
    primary = [outcome.is_main for outcome in outcomes if outcome.role == "primary"]
    return len(outcomes) > 1 and primary == [True] and view.offers(Capability.THRESHOLDS)
