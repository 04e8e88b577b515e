"""Results for a referee: the coefficient, what it means, and what the other columns make of it."""

import math
from collections.abc import Iterator
from dataclasses import replace

from statreport.errors import listed
from statreport.report.elasticity_view import as_elastic, in_full
from statreport.report.model_view import ModelView, as_differenced
from statreport.report.notes.instrument_notes import uninstrumented
from statreport.report.notes.method_notes import led_in
from statreport.report.number_format import sided
from statreport.report.prose import pointing, sentence
from statreport.report.sentences import evidence, margin_text, risk_sentences, trial_sentences, two_period_sentences
from statreport.report.sentences.effect_sentences import predictor_sentences
from statreport.report.stored_values import known, limits_of
from statreport.report.styles.econometrics.effect_clauses import COUNTED_RATE, clause, lone_effect, side, signed
from statreport.report.styles.econometrics.labelled_scales import in_percentages, logged_in
from statreport.report.styles.econometrics.opening_text import opening
from statreport.report.styles.econometrics.specification_text import (
    MOST_COLUMNS_TOLD,
    departure,
    extension,
    is_one_equation,
    swaps_the_outcome,
)
from statreport.report.tables import regression_table
from statreport.report.tables.coefficient_lines import coefficient_texts
from statreport.report.words import comparison_words
from statreport.report.words.column_names import as_columns, numbers_columns
from statreport.results.estimate_records import Coefficient, Effect, Estimate
from statreport.results.model_records import ModelResults
from statreport.study.variations import CHOOSING_ROWS
from statreport.text import english
from statreport.text.document import Block, Paragraph, Pointer, Text, joined, plain_text
from statreport.text.label_units import measured

MOST_REGRESSORS = 6
MOST_IN_SUMMARY = 2
MOST_BESIDE_EFFECTS = 3
MOST_TESTS = 3
INDISTINCT = "not statistically distinguishable from zero"
HELD = "Holding the other regressors fixed"


def _by_margin(view: ModelView, term: str) -> Text:
    """One group's average marginal effect on a probability, with its direction, if its interval excludes zero."""
    rows = margin_text.told_by_margins(view, term) if risk_sentences.leads(view, term) else []
    if len(rows) != 1 or rows[0].kind != "level" or not view.absolute.is_probability:
        return ""
    row = rows[0]
    if view.predictors[term].modifiers or not (direction := side(list(limits_of(row.lower, row.upper)))):
        return ""
    size, ends = sided(margin_text.texts(view, row), margin_text.unit(view), known(row.estimate), direction)
    told = f"the probability of {view.wording.topic} was on average {size} {comparison_words.than(view.names, row)}"
    return (f"{told} ({'bootstrap ' * (row.interval == 'bootstrap')}{view.ci} ", view.numbers.between(ends), ")")


def _meaning(view: ModelView, term: str, lead_in: str = "", *, brief: bool = False) -> Text:
    if told := clause(view, term, brief=brief):
        is_unclear = brief and not side(view.quoting.interval(view.predictors.comparisons(term)[0]))
        stated = (sentence(lead_in, told), f" {evidence.insignificant(view)}" * is_unclear)
        return joined([stated, evidence.sentences(view, term, brief, whole=False)])
    told = predictor_sentences(view, term, brief=brief, adjusted=False)
    # "Compared with ..." and the like are lead-ins already.
    is_led = plain_text(told).startswith(("Compared ", "With ", "For ", "In ", "Among ", "No "))
    return led_in(english.opening(lead_in), told) if lead_in and told and not is_led else told


def _given(view: ModelView, term: str) -> str:
    controls = view.predictors.others(term)
    if len(controls) == 1:
        return f"conditional on {controls[0]}{' and the fixed effects' * bool(view.model.absorbed)}"
    held = ["controls"] * bool(controls) + ["fixed effects"] * bool(view.model.absorbed)
    return f"conditional on the {' and '.join(held)}" if held else ""


def _beside_main(view: ModelView, effect: Effect, other: Estimate, noun: str, *, interval: bool = True) -> Text:
    """Another estimate of the same effect. A change of sign is said, since the main one may have its sign in words."""
    texts, unit = signed(view, effect, other)
    is_opposite = known(effect.estimate) * known(other.estimate) < 0
    verb = "had the opposite sign, at" if is_opposite else "was"
    if interval:
        return (f"the {noun} {verb} ", view.numbers.in_sentence(texts, view.ci, unit))
    if COUNTED_RATE.fullmatch(unit):
        return f"the {noun} {verb} {texts[0].lstrip('−')} {'more' if known(other.estimate) > 0 else 'fewer'}{unit}"
    return f"the {noun} {verb} {measured(texts[0], unit)}"


def _crude(view: ModelView, term: str) -> Text:
    effect = lone_effect(view, term)
    crude = effect.crude if effect and view.of_means and view.predictors.others(term) else None
    if not effect or not crude or crude.estimate is None or not (limits := view.quoting.interval(crude)):
        return ""
    if view.quoting.too_extreme(*limits):
        return ""
    without = "With the fixed effects alone" if view.model.absorbed else "Without controls"
    noun = "estimate" if effect.kind == "step" else "difference"
    return sentence(without, _beside_main(view, effect, crude, noun))


def _depends_on_controls(view: ModelView, term: str) -> bool:
    """Whether the crude interval excludes zero, and the adjusted one does not lie on the same side."""
    effect = lone_effect(view, term)
    if not effect or not effect.crude:
        return False
    before, after = (side(view.quoting.interval(estimate)) for estimate in (effect.crude, effect))
    return before not in (0, after)


def _with_other_effects(view: ModelView, term: str) -> Text:
    """The first column with other fixed effects whose interval excludes zero on a side where the main one does not.

    An interval of another kind is not to be set beside the main one, so such a column is told only for its sign.
    """
    if not (effect := lone_effect(view, term)) or not view.of_means or not view.quoting.interval(effect):
        return ""
    for other in view.comparable_models():
        ours, theirs = ([one.columns for one in model.absorbed] for model in (view.model, other.model))
        same_rules = all(getattr(view.study, key) == getattr(other.study, key) for key in CHOOSING_ROWS)
        way = departure(view, other) if ours != theirs and same_rules else ""
        if not way or term not in other.predictors or not (own := lone_effect(other, term)):
            continue
        limits = other.quoting.interval(own)
        differs = side(limits) not in (0, side(view.quoting.interval(effect)))
        errors = {(one.model.cluster, one.model.second_cluster, one.model.robust) for one in (view, other)}
        if (
            differs
            and (len(errors) == 1 or known(own.estimate) * known(effect.estimate) < 0)
            and (own.value, own.against) == (effect.value, effect.against)
            and not other.quoting.too_extreme(*limits)
        ):
            return sentence(way, _beside_main(in_percentages(view), effect, own, "estimate", interval=len(errors) == 1))
    return ""


def _joint_tests(view: ModelView) -> Iterator[Text]:
    """The author's, of the main model, where they are only rows of a table of several columns."""
    tests = view.model.tests
    if len(view.results.models) == 1 or len(tests) > MOST_TESTS:
        return
    lead_in = "in the main specification"
    for test in tests:
        if test.p_value is not None and test.df > 1 and not test.untested_interactions:
            parts = [f"the coefficients on {listed(map(view.names.words, test.terms), 20)}"] * bool(test.terms)
            parts += [f"the {view.names.words(effect)} fixed effects" for effect in test.effects]
            yield sentence(lead_in, evidence.jointly(view, listed(parts), test.p_value))
            lead_in = ""


def _coefficient(view: ModelView, term: str) -> Coefficient | None:
    rows = [row for row in view.model.coefficients if row.term == term and row.estimate is not None]
    return rows[0] if len(rows) == 1 and term in view.predictors and lone_effect(view, term) else None


def _beside_least_squares(view: ModelView, term: str) -> Text:
    """The two estimates are compared as they stand: nothing here tests their difference."""
    plain, main = uninstrumented(view), _coefficient(view, term)
    if not plain or not main or not (row := _coefficient(plain, term)) or row.per != main.per:
        return ""
    place = [other.model.name for other in view.in_written_order()].index(plain.model.name)
    written = regression_table.as_tabulated(view, term)
    amount, *error = coefficient_texts(written.in_written_order()[place], row)
    ours, theirs = known(main.estimate), known(row.estimate)
    compared = f"was {'larger' if abs(ours) > abs(theirs) else 'smaller'} in magnitude"
    if amount == coefficient_texts(written, main)[0]:
        compared = "was the same"
    elif ours * theirs < 0:
        compared = "had the opposite sign"
    if main.lower is not None and main.upper is not None and not view.quoting.bootstrap and compared != "was the same":
        holds = main.lower <= theirs <= main.upper
        compared += f", {'but' if holds else 'and'} its {view.ci} {'included' if holds else 'excluded'} that value"
    same = " with the same controls" * bool(view.predictors.others(term))
    column = f" (column {place + 1})" * numbers_columns(view.study)
    spread = f" (standard error {error[0]})" if error else ""
    return f"The ordinary least squares estimate{same}{column} was {amount}{spread}. The two-stage estimate {compared}."


def _is_its_least_squares(view: ModelView, other: ModelView) -> bool:
    return bool((plain := uninstrumented(view)) and plain.model.name == other.model.name)


def _least_squares_in_brief(view: ModelView, term: str) -> Text:
    """On the scale on which the summary has just given the instrumented estimate."""
    plain = uninstrumented(view)
    if not plain or not lone_effect(view, term) or plain.model.exposure != view.model.exposure:
        return ""
    plain = as_elastic(plain) if view.elasticity else in_percentages(plain)
    effect = lone_effect(plain, term)
    if not effect or not (limits := plain.quoting.interval(effect)) or plain.quoting.too_extreme(*limits):
        return ""
    if effect.value != view.predictors.comparisons(term)[0].value:
        return ""
    own = view.quoting.interval(view.predictors.comparisons(term)[0])
    if own and math.isfinite(half := (own[1] - own[0]) / 2):  # for the decimals of the instrumented estimate
        effect = effect.model_copy(
            update={"lower": known(effect.estimate) - half, "upper": known(effect.estimate) + half}
        )
    texts, unit = signed(view, view.predictors.comparisons(term)[0], effect) if not view.elasticity else ([], "")
    amount = plain.quoting.bare(effect) if view.elasticity else f"{texts[0]}{unit}"
    return f"The corresponding ordinary least squares estimate was {amount}."


def _other_columns(view: ModelView, term: str) -> Text:
    beside = _beside_least_squares(view, term)
    plain = uninstrumented(view) if beside else None
    across = _across_columns(view, term, plain.model.name if plain else None)
    return joined([beside, across])


def _on_other_scales(view: ModelView, term: str) -> list[Text]:
    """The columns with another outcome, and a linear probability model beside a probit or logit."""
    if not _coefficient(view, term) or not numbers_columns(view.study):
        return []
    told: list[Text] = []
    for number, other in enumerate(regression_table.as_tabulated(view, term).in_written_order(), 1):
        way = departure(view, other) if view.shares_rows_with(other) else ""
        is_linear = way == "as a linear probability model"
        if way and (is_linear or swaps_the_outcome(view, other)) and (row := _coefficient(other, term)):
            amount, *error = coefficient_texts(other, row)
            where = f"{'in the linear probability model' if is_linear else way} (column {number})"
            told.append(
                sentence(where, f"the coefficient was {amount}{f' (standard error {error[0]})' if error else ''}")
            )
    return told if len(told) <= MOST_COLUMNS_TOLD else []


def _across_columns(view: ModelView, term: str, told: str | None) -> Text:
    """Only those on the main model's scale: a logit coefficient is not to be set beside a probit one."""
    views = view.in_written_order()
    main = _coefficient(view, term)
    if not main or not numbers_columns(view.study):
        return ""
    written = regression_table.as_tabulated(view, term)
    found = [
        (number, other, row)
        for number, other in enumerate(views, 1)
        if view.estimates_the_same(other) and not other.shrunk and not other.model.mediation
        if (row := _coefficient(other, term)) and (row.level, row.per) == (main.level, main.per)
        if other.predictors.comparisons(term)[0].against == view.predictors.comparisons(term)[0].against
    ]
    others = [column for column in found if column[1].model.name not in (view.model.name, told)]
    texts = {number: coefficient_texts(written.in_written_order()[number - 1], row) for number, _, row in found}

    def one_column(number: int, other: ModelView, subject: str, verb: str = "was", *, first: bool = True) -> Text:
        amount, *error = texts[number]
        way = departure(view, other)
        if way and told and other.model.instrumentation:
            way = f"by two-stage least squares, {way}"
        if way.startswith("with a richer") and not first and (step := extension(others[0][1], other)):
            return sentence("", f"{step} (column {number}) gave {amount}{f' ({error[0]})' if error else ''}")
        where = f"{'estimated ' * way.startswith('by ')}{way} (column {number})" if way else f"in column {number}"
        if not way and other.model.name != f"Model {number}":
            where += f" ({english.in_quotes(other.model.name)})"
        if not view.shares_rows_with(other) and not as_columns(view.results, view.style, [other.model.name]):
            where += f", in a sample of {other.units(other.model.n)}"
        is_unclustered = view.model.clusters and not other.model.clusters
        kind = "unclustered standard error " if is_unclustered else "standard error " * first
        spread = f" ({kind}{error[0]})" if error else ""
        return sentence(where, f"{subject} {verb} {amount}{spread}")

    if len(others) > MOST_COLUMNS_TOLD:
        reversed_in = [column for column in others if known(column[2].estimate) * known(main.estimate) < 0]
        reversal: Text = ""
        if len(reversed_in) == 1:  # a range would hide it
            reversal = one_column(*reversed_in[0][:2], "the coefficient", "had the opposite sign, at")
        comparable = "comparable " * (len(found) < len(views))
        found = [column for column in found if not reversal or column is not reversed_in[0]]
        least, *_, most = (number for number, *_ in sorted(found, key=lambda column: known(column[2].estimate)))
        which = f"the {'other ' * bool(reversal)}{english.in_words(len(found))} {comparable}columns"
        rows = "" if all(view.shares_rows_with(other) for _, other, _ in found) else ", whose samples differ"
        if texts[least][0] == texts[most][0]:
            return joined([reversal, f"The coefficient was the same in {which}."])
        span = f"from {texts[least][0]} (column {least}) to {texts[most][0]} (column {most})"
        rest = [other for _, other, _ in found]
        if reversal and (columns := as_columns(view.results, view.style, [other.model.name for other in rest])):
            lacking = [effect.columns for effect in reversed_in[0][1].model.absorbed]
            shared = [
                effect
                for effect in view.model.absorbed
                if effect.columns not in lacking
                and all(effect.columns in [own.columns for own in other.model.absorbed] for other in rest)
            ]
            where = f"With {view.names.absorbed(shared)} fixed effects ({columns})" if shared else f"In {columns}"
            return joined([reversal, f"{where}, it ranged from {texts[least][0]} to {texts[most][0]}."])
        return joined([reversal, f"Across {which}{rows}, {'it' if reversal else 'the coefficient'} ranged {span}."])
    if told and len(others) == 2:
        for (first, two_stage, _), (second, plain, _) in (others, others[::-1]):
            if _is_its_least_squares(two_stage, plain) and (way := departure(view, two_stage)):
                both = f"{texts[second][0]} by ordinary least squares (column {second}) and {texts[first][0]}"
                return sentence(way, f"the coefficient was {both} by two-stage least squares (column {first})")
    own = coefficient_texts(written, main)[0]
    return joined(
        one_column(
            number,
            other,
            "it" if place else "the coefficient",
            "was unchanged at" if texts[number][0] == own and not place else "was",
            first=not place,
        )
        for place, (number, other, _) in enumerate(others)
    )


def _interacted_columns(view: ModelView, term: str) -> Iterator[Text]:
    """The author's joint test of the interactions that a further column gives the term."""
    for other in view.in_written_order():
        column = as_columns(view.results, view.style, [other.model.name])
        if not column or view.predictors[term].modifiers or term not in other.predictors:
            continue
        crossed = {row.term for row in other.model.terms if term in row.predictors}
        test = next((test for test in other.model.tests if set(test.terms) == crossed and not test.effects), None)
        if crossed and test and test.p_value is not None and other.equations == view.equations:
            modifiers = listed(map(other.names.words, other.predictors[term].modifiers))
            subject = f"the interaction{'s' * (test.df > 1)} of {view.names.words(term)} with {modifiers}"
            verdict = f"{subject} was {'not ' * (test.p_value >= view.significance)}statistically significant ("
            alone = (verdict, view.numbers.p_clause(test.p_value), ")")
            yield sentence(f"in {column}", evidence.jointly(view, subject, test.p_value) if test.df > 1 else alone)


def _is_a_list(view: ModelView) -> bool:
    """Whether no regressor is singled out, and each has an estimate that stands alone."""
    model = view.model
    plain = not (model.exposure or model.validation or model.instrumentation or view.names.relative_to)
    return plain and len(view.predictors) > 1 and not any(test.modifiers for test in view.predictors.values())


def _sign(view: ModelView, term: str) -> int | None:
    """The side of zero on which its interval lies. None unless the regressor's name says what that side means."""
    effect = lone_effect(view, term) if _coefficient(view, term) else None
    if not effect or not (limits := view.quoting.interval(effect)) or not view.of_means:
        return None
    return side(limits) if effect.kind == "step" or view.names.answer(term, effect.value) else None


def _signs(view: ModelView, terms: list[str]) -> str:
    kinds = {1: "significantly positive", -1: "significantly negative", 0: INDISTINCT}
    named = {
        kind: [view.names.words(term) for term in terms if _sign(view, term) == sign] for sign, kind in kinds.items()
    }
    found = [(kind, listed(words)) for kind, words in named.items() if words]
    if len(found) < 2:
        return "".join(f"The coefficients on {words} were {kind}." for kind, words in found)
    *others, last = (f"{kind} for {words}" for kind, words in found)
    return f"The coefficient was {', '.join(others)}, and {last}."


def _in_a_list(view: ModelView, term: str, lead_in: str) -> Text:
    elastic = as_elastic(replace(view, model=view.model.model_copy(update={"exposure": term})))
    if not elastic.elasticity:
        return _meaning(in_percentages(view), term, lead_in)
    [effect] = elastic.predictors.comparisons(term)
    return sentence(lead_in, (f"the {in_full(elastic)} was ", elastic.quoting.in_sentence(effect)))


def narrate(view: ModelView) -> Iterator[Block]:
    """Nothing where the usual paragraphs serve."""
    if not is_one_equation(view):
        return
    spoken = in_percentages(view)
    if view.model.two_periods:
        yield Paragraph(joined(_of_two_periods(view, spoken)))
    elif _is_a_list(view):
        terms = view.predictors.with_rows[:MOST_REGRESSORS]
        unclear = [term for term in terms[1:] if _sign(view, term) == 0]
        unclear = unclear if len(unclear) > 1 else []
        told = [_in_a_list(view, term, "" if term != terms[0] else HELD) for term in terms if term not in unclear]
        told.append(_signs(view, unclear))
        yield Paragraph(joined([Pointer(regression_table.KEY, "{label} reports the coefficients"), *told]))
    elif view.model.exposure or len(view.predictors) == 1:
        term = next(iter(view.predictors))
        yield Paragraph(joined([*_of_one(view, spoken, term), *_interacted_columns(view, term), *_joint_tests(view)]))


def _by_its_interaction(model: ModelResults, term: str) -> ModelResults:
    """A copy in which the interaction of group and period, or nothing, stands as the coefficient of the term."""
    rows = [row for row in model.coefficients if row.term != term]
    if two := model.two_periods:
        rows += [row.model_copy(update={"term": term}) for row in model.coefficients if row.term == two.term]
    return model.as_differenced().model_copy(update={"coefficients": rows})


def _of_two_periods(view: ModelView, spoken: ModelView) -> Iterator[Text]:
    two = two_period_sentences.layout(view)
    term, effect, columns = two.effect.term, two.effect, view
    if not two.product:
        models = [_by_its_interaction(model, term) for model in view.results.models]
        results = view.results.model_copy(update={"models": models})
        columns = replace(view, results=results, model=_by_its_interaction(view.model, term))
    yield regression_table.coefficient_sentence(columns, term)
    test = "" if effect.p_value is None or view.quoting.bootstrap else view.numbers.p_clause(effect.p_value)
    limits = view.quoting.interval(effect)
    if view.of_means and limits and not side(limits):  # the groups have just been named
        differenced = as_differenced(spoken)
        amount = two_period_sentences.quoted(differenced, effect)
        verdict = (f", which is {INDISTINCT}", (" (", test, ")") if test else "")
        yield sentence(_given(view, term), (f"the {differenced.quoting.name} was thus ", amount, verdict))
    else:
        yield two_period_sentences.finding(spoken, _given(view, term), test)
    yield _other_columns(columns, term)


def _of_one(view: ModelView, spoken: ModelView, term: str) -> Iterator[Text]:
    yield regression_table.coefficient_sentence(spoken, term, logged_in(view, term))
    columns = _other_columns(view, term)
    if trial_sentences.compares_risks(view):  # which have been told
        yield columns
        return
    lead_in = _given(view, term)
    if risk_sentences.leads(view, term):
        by_margins = bool(margin_text.told_by_margins(view, term))
        yield pointing(_meaning(view, term, "" if by_margins else lead_in), "margins" if by_margins else "risks").text
        yield columns
        yield from _on_other_scales(view, term)
        return
    if view.of_means and _coefficient(view, term):
        lead_in = f"that is, {lead_in}".removesuffix(", ")
    if view.of_means and _coefficient(view, term):  # whose table has just been cited
        restated = clause(spoken, term, brief=False, again=True)
        yield sentence(lead_in, restated) if restated else _meaning(spoken, term, lead_in)
    elif told := _meaning(spoken, term, lead_in):
        yield pointing(told, "effects").text
    yield from margin_text.differences_in_differences(spoken, term)
    yield columns or _crude(spoken, term)
    yield from _on_other_scales(view, term)


def _counted_controls(view: ModelView, term: str) -> str:
    """Beside fixed effects, a list of controls would bury the estimate."""
    count = len(view.predictors.others(term))
    if not (view.of_means and view.model.absorbed and _coefficient(view, term)) or count <= MOST_BESIDE_EFFECTS:
        return ""
    return f"with {view.names.absorbed(view.model.absorbed)} fixed effects and {english.in_words(count)} controls"


def _of_elasticity(view: ModelView, term: str) -> list[Text]:
    [effect] = view.predictors.comparisons(term)
    lead_in = _counted_controls(view, term) or view.predictors.lead_in(term, MOST_REGRESSORS)
    told = sentence(lead_in, (f"the {in_full(view)} was ", view.quoting.in_sentence(effect)))
    found = [joined([told, evidence.sentences(view, term, True, whole=False)])]
    found += filter(None, [_least_squares_in_brief(view, term)])
    if effect.crude and view.predictors.others(term) and _depends_on_controls(view, term):
        without = "With the fixed effects alone" if view.model.absorbed else "Without controls"
        found.append((f"{without}, it was ", view.quoting.in_sentence(effect.crude), "."))
    return found


def findings(view: ModelView) -> list[Text]:
    """For the summary, where its usual sentences would miss a scale, or be about prediction."""
    if not is_one_equation(view):
        return []
    spoken = in_percentages(view)
    if view.model.two_periods:
        lead_in, effect = two_period_sentences.lead_in(view, MOST_BESIDE_EFFECTS), view.model.two_periods.effect
        limits = view.quoting.interval(effect)
        if not (view.of_means and limits and opening(view)) or side(limits):
            return [two_period_sentences.finding(spoken, lead_in)]
        differenced = as_differenced(spoken)  # the opening has named the groups
        amount = (f"the {differenced.quoting.name} was ", two_period_sentences.quoted(differenced, effect))
        return [joined([sentence(lead_in, amount), evidence.insignificant(view)])]
    if _is_a_list(view):
        terms = view.predictors.with_rows[:MOST_IN_SUMMARY]
        lead_in = view.predictors.lead_in(terms[0], MOST_REGRESSORS) if terms else ""
        rest = view.predictors.with_rows[1:]
        if 1 < len(rest) < MOST_REGRESSORS and all(_sign(view, term) is not None for term in rest):
            return [_meaning(spoken, terms[0], lead_in, brief=True), _signs(view, rest)]
        return [_meaning(spoken, term, "" if place else lead_in, brief=True) for place, term in enumerate(terms)]
    term = next(iter(view.predictors))
    if not view.model.exposure and len(view.predictors) > 1:
        return []
    if (elastic := as_elastic(view)).elasticity:
        return _of_elasticity(elastic, term)
    if margin := _by_margin(view, term):
        lead_in = view.predictors.lead_in(term, MOST_REGRESSORS)
        return [joined([sentence(lead_in, margin), evidence.sentences(view, term, True, whole=False)])]
    crude = _crude(spoken, term) if _depends_on_controls(view, term) else _least_squares_in_brief(spoken, term)
    crude = crude or _with_other_effects(view, term)
    counted = _counted_controls(view, term)
    if crude or counted or clause(spoken, term, brief=True):
        told = _meaning(spoken, term, counted or view.predictors.lead_in(term, MOST_REGRESSORS), brief=True)
        return [told, crude] if crude else [told]
    if spoken is view:
        return []
    told = predictor_sentences(spoken, term, brief=True, roomy=True)
    return [*filter(None, [told]), *margin_text.differences_in_differences(spoken, term)]
