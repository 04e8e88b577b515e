"""Further outcomes that are means: each test with its statistic and effect size, in sentences and in one table."""

from collections.abc import Iterator, Sequence

from statreport.errors import listed
from statreport.report import outcome_view
from statreport.report.mediation_view import mediations
from statreport.report.method_sentences import Methods
from statreport.report.model_view import ModelView
from statreport.report.notes import table_notes
from statreport.report.outcome_view import OutcomeLine, OutcomeView, outcomes_of
from statreport.report.prose import pointing, sentence
from statreport.report.sections import outcomes_section, outcomes_text
from statreport.report.sentences import statistic_text
from statreport.report.stored_values import known
from statreport.report.styles.psychology import (
    mediation_paths,
    model_fit,
    results_text,
    stated_effects,
    told_terms,
    variance_table,
)
from statreport.report.styles.psychology.coefficient_table import Cells, Quantity
from statreport.report.tables.outcomes_table import KEY, adjustment_of, families_of_tests
from statreport.report.tables.table_parts import stub, trimmed
from statreport.report.words.regressor_names import interaction_label
from statreport.results.estimate_records import Effect, TermTest
from statreport.text.document import Block, Column, Paragraph, Pointer, Row, Table, Text, joined, parts_of

MOST_GROUPS = 4
MOST_TERMS = 3
"""Of an outcome with more, only the significant ones are told."""


def blocks(view: ModelView) -> Iterator[Block]:
    outcomes = outcomes_of(view)
    means = [one for one in outcomes if not one.is_main and _is_a_mean(one)]
    if not means:
        yield from outcomes_section.blocks(view)
        return
    rest = [one for one in outcomes if not any(one is other for other in means)]
    of_paths = [mediation_paths.as_outcome(one) for one in mediations(view) if mediation_paths.told(one)]
    untold = [one for one in means if all(one.title != other.title for other in of_paths if other)]
    told = [joined(_sentences(one)) for one in untold] if len(means) <= outcomes_text.MOST_NARRATED else []
    told = told if any(len(one.view.predictors) > 1 for one in means) else [joined(told)]
    told += outcomes_text.result_paragraphs(rest if any(told) or not untold else outcomes)
    first, *later = [*filter(None, told)] or ["Each outcome had its own model."]
    yield pointing(first, KEY) if untold or any(told) else Paragraph(Pointer(KEY, "{label} gives each outcome's test"))
    yield from map(Paragraph, later)
    if not all(one.is_main for one in rest):
        yield from (block for block in outcomes_section.blocks(view) if not isinstance(block, Paragraph))
        return
    is_crossed = any(one.view.predictors[term].modifiers for one in means for term in _terms(one))
    main = [one for one in rest if _is_a_mean(one) and _terms(one) == _terms(means[0])]
    main = [one for one in main if is_crossed or not any(row.stratum for row in one.rows)]
    totals = [one for one in rest if mediation_paths.total_of_two_groups(one.view)]
    main += [one for one in totals if all(_terms(other) == [one.view.model.exposure] for other in means)]
    yield _table([*main, *means], outcomes)


def methods(view: ModelView) -> Methods:
    outcomes = outcomes_of(view)
    further = [one for one in outcomes if not one.is_main]
    if further and all(_is_a_mean(one) and model_fit.two_groups(one.view) for one in further):
        yield "Groups were compared by the regression's t test, and Cohen's d used their pooled standard deviation."
    if len({one.n for one in outcomes}) > 1:
        yield "Each outcome had its own sample, so its means can differ from those of the main sample."


def _is_a_mean(outcome: OutcomeView) -> bool:
    view = outcome.view
    model = view.model
    designs = model.schedule, model.adoption, model.instrumentation, model.mediation
    special = any((view.logarithm, view.several, view.score, *designs)) or outcome.summary.event is not None
    tested = all(row.kind != "contrast" and None not in (row.estimate, row.p_holm) for row in outcome.rows)
    return view.of_means and not special and bool(outcome.rows) and tested and _has_one_test_a_term(outcome)


def _has_one_test_a_term(outcome: OutcomeView) -> bool:
    """A trial tests each arm against the control instead."""
    return all(row.tested == "overall" or len(_lines(outcome, row.term)) == 1 for row in outcome.rows)


def _terms(outcome: OutcomeView) -> list[str]:
    return list(dict.fromkeys(row.term for row in outcome.rows))


def _lines(outcome: OutcomeView, term: str) -> list[OutcomeLine]:
    return [line for line in outcome.lines if line.row.term == term]


def _groups(outcome: OutcomeView, term: str) -> list[Effect]:
    groups = outcome.view.effects.of(outcome.summary.outcome, term)
    described = all(row.kind == "level" and not row.stratum and None not in (row.mean, row.sd) for row in groups)
    return groups if described and len(groups) <= MOST_GROUPS else []


def _moments(outcome: OutcomeView, group: Effect) -> list[str]:
    return outcome.view.numbers.alike([known(group.mean), known(group.sd)], outcome.summary.sd or 1)


def _term_test(outcome: OutcomeView, term: str) -> TermTest | None:
    tests = variance_table.term_tests(outcome.view, outcome.summary.outcome)
    return next((test for test in tests if test.term == term), None)


def _size(outcome: OutcomeView, line: OutcomeLine) -> tuple[str, float] | None:
    if groups := model_fit.two_groups(outcome.view):
        return "d", model_fit.cohens_d(groups, known(line.effect.estimate))
    test = _term_test(outcome, line.row.term)
    return ("η²", test.partial_eta2) if test and test.partial_eta2 is not None else None


def _evidence(outcome: OutcomeView, lines: Sequence[OutcomeLine]) -> Text:
    view, line = outcome.view, lines[0]
    if len(lines) > 1:
        whole = view.predictors.test(line.row.outcome, line.row.term)
        statistic = statistic_text.clause(view, whole.model_copy(update={"p_value": None, "p_holm": None}))
    else:
        single = statistic_text.of_one(Quantity.of(view, line.effect).test, known(line.effect.estimate))
        statistic = single.written(view) if single else ""
    size: Text = ""
    if (found := _size(outcome, line)) and found[0] == "d":
        size = view.numbers.equation("d", view.numbers.index(found[1], 2))
    elif found:
        size = ("partial ", statistic_text.share_clause(view, *found))
    p_value = ("Holm-adjusted " * (line.row.tests > 1), view.numbers.p_clause(known(line.row.p_holm)))
    return joined([statistic, p_value, size], ", ")


def _sentences(outcome: OutcomeView) -> Iterator[Text]:
    view, terms, equation = outcome.view, _terms(outcome), outcome.summary.outcome
    if crossed := [term for term in terms if view.predictors[term].modifiers]:
        for told_of_term in filter(None, results_text.term_sentences(view, equation, crossed)):
            # Its pointers would lead to the main outcome's exhibits.
            yield tuple(part for part in parts_of(told_of_term) if not isinstance(part, Pointer))
    plain = [term for term in terms if term not in crossed]
    told = [term for term in plain if len(plain) <= MOST_TERMS or outcome.shows(_lines(outcome, term)[0].row)]
    for term in told:
        lead_in = told_terms.lead_in(view, term) if term == told[0] else ""
        lines = _lines(outcome, term)
        claim = _of_several(outcome, lines) if len(lines) > 1 else _of_one(outcome, lines[0])
        yield sentence(lead_in, claim)
    if len(told) < len(plain):
        other = "other " * bool(told or crossed)
        yield f"No {other}{view.predictor} was significantly associated with {outcome.words}."


def _of_one(outcome: OutcomeView, line: OutcomeLine) -> Text:
    view, effect, evidence = outcome.view, line.effect, _evidence(outcome, [line])
    side = (1 if known(effect.estimate) > 0 else -1) * outcome.shows(line.row)
    size = joined([stated_effects.size(view, effect), stated_effects.interval(view, effect), evidence], ", ")
    if effect.kind == "step":
        return (stated_effects.of_slope(view, effect, side), ", ", size)
    modelled = view.wording.modelled(effect.outcome)
    here, there = view.names.places(effect.term, [effect.value, effect.against])
    was = f"{stated_effects.was(modelled)} {'not ' * (not side)}significantly"
    claim = f"the {modelled} {was} {'higher' if known(effect.estimate) > 0 else 'lower'}"
    if not (groups := model_fit.two_groups(view)):
        if side:
            return (f"{claim} {here} than {there}, ", size)
        between = stated_effects.between(view, effect) or f"by {view.names.words(effect.term)}"
        return (f"the {modelled} did not differ significantly {between}, ", size)
    first, second = sorted(groups, key=lambda group: group.value != effect.value)
    if side:
        return (
            f"{claim} {here}",
            _bracket(outcome, first),
            f" than {there}",
            _bracket(outcome, second),
            ", ",
            evidence,
        )
    claim = f"the {modelled} {here}"
    unclear = f" did not differ significantly from {'those' if was.startswith('were') else 'that'} {there}"
    return (claim, _bracket(outcome, first), unclear, _bracket(outcome, second), ", ", evidence)


def _bracket(outcome: OutcomeView, group: Effect) -> Text:
    view, (mean, sd) = outcome.view, _moments(outcome, group)
    mean = view.names.with_unit(mean, group.outcome)
    return (" (", view.numbers.equation("M", mean), ", ", view.numbers.equation("SD", sd), ")")


def _of_several(outcome: OutcomeView, lines: Sequence[OutcomeLine]) -> Text:
    view, row = outcome.view, lines[0].row
    modelled, shows = view.wording.modelled(row.outcome), outcome.shows(row)
    subject = f"the {modelled} differed" if shows else f"{stated_effects.outcome(view, row.outcome)} did not differ"
    claim = f"{subject} significantly by {view.names.words(row.term)}, "
    ends = stated_effects.direction(view, row.outcome, row.term, brief=True) if shows else ""
    it_was = "they were" if stated_effects.was(modelled) == "were" else "it was"
    return (claim, _evidence(outcome, lines), (f"; {it_was} ", ends) if ends else "")


def _test_cells(view: ModelView, test: told_terms.Tested) -> Cells:
    cells: Cells = {"p": view.numbers.p_value(test.p_value)}
    if test.statistic is not None:
        error = f", {statistic_text.degrees(test.df_denominator)}" * test.is_f
        cells |= {"F" if test.is_f else "χ²": view.numbers.index(test.statistic, 2), "df": f"{test.df}{error}"}
    if isinstance(test, TermTest) and test.partial_eta2 is not None:
        cells["η²"] = statistic_text.share(view, test.partial_eta2)
    return cells


def _single_cells(view: ModelView, quantity: Quantity, key: str) -> Cells:
    estimate, _, limits = quantity.texts(view)
    cells: Cells = {key: view.numbers.with_limits([estimate, *limits]), "p": view.numbers.p_value(quantity.row.p_value)}
    if single := statistic_text.of_one(quantity.test, known(quantity.row.estimate)):
        cells |= {single.symbol: single.value, "df": single.degrees}
    return cells


def _term_cells(outcome: OutcomeView, term: str) -> Cells:
    view, (line, *others) = outcome.view, _lines(outcome, term)
    cells: Cells = {"Holm": view.numbers.p_value(line.row.p_holm) if line.row.tests > 1 else ""}
    if total := mediation_paths.total_of_two_groups(view):
        return _single_cells(view, Quantity(total.effect, total.test), "difference") | {
            "d": view.numbers.index(known(total.cohens_d), 2)
        }
    if others:
        cells |= _test_cells(view, view.predictors.test(line.row.outcome, term))
    else:
        cells |= _single_cells(
            view, Quantity.of(view, line.effect), "b" if line.effect.kind == "step" else "difference"
        )
        cells["p"] = view.numbers.p_value(line.row.p_value)
    if not view.predictors[term].modifiers and (size := _size(outcome, line)):
        cells[size[0]] = view.numbers.index(size[1], 2) if size[0] == "d" else statistic_text.share(view, size[1])
    return cells


def _rows(outcome: OutcomeView, only: str | None) -> Iterator[tuple[str, int, Cells]]:
    view, terms, names = outcome.view, _terms(outcome), outcome.view.names
    head: Cells = {"N": f"{outcome.n:,}"}
    crossed = [term for term in terms if view.predictors[term].modifiers]
    if only and not crossed:
        head |= {f"={row.value}": "{} ({})".format(*_moments(outcome, row)) for row in _groups(outcome, only)}
        yield outcome.title, 0, head | _term_cells(outcome, only)
        return
    yield outcome.title, 0, head
    within = told_terms.with_moderators(view, crossed)
    for test in variance_table.term_tests(view, outcome.summary.outcome):
        if test.p_value is not None and set(test.predictors or [test.term]) <= set(within):
            label = interaction_label(names, view.model, test) if test.predictors else names.bare(test.term)
            yield label, 1, _test_cells(view, test)
    for term in terms:
        first, *others = _lines(outcome, term)
        label = names.bare(term) if others else names.effect(first.row)
        yield label + ", with its interactions" * (term in crossed), 1, _term_cells(outcome, term)


def _table(shown: list[OutcomeView], outcomes: list[OutcomeView]) -> Table:
    view, only = shown[0].view, outcome_view.only_term(shown)
    usual = outcome_view.usual_comparison(shown)
    if usual and not all(outcome_view.is_usual(one, usual) for one in shown if len(one.rows) == 1):
        only = None
    symbol = view.numbers.symbol
    levels = [row.value for one in shown for row in _groups(one, only)] if only else []
    levels.sort(key=lambda level: usual is not None and level == usual.value)
    moments = (symbol("M"), " (", symbol("SD"), ")")
    columns = {"N": Column("N")} | {f"={one}": Column(moments, view.names.group(only or "", one)) for one in levels}
    titles: Cells = {"difference": view.with_ci("Difference"), "b": view.with_ci("Slope"), "t": "t", "z": "z", "F": "F"}
    titles |= {"χ²": "χ²", "df": "df", "p": "p", "Holm": "Holm p", "d": symbol("d"), "η²": "Partial η²"}
    columns |= {key: Column(title) for key, title in titles.items()}
    lines = [line for one in shown for line in _rows(one, only)]
    rows = [Row([label, *(cells.get(key, "") for key in columns)], depth) for label, depth, cells in lines]
    caption = f"Tests of each outcome{f' by {view.names.words(only)}' if only else ''}"
    notes = list(_notes(shown, outcomes, {key for *_, cells in lines for key in cells}, only))
    return trimmed(Table(KEY, caption, [stub("Outcome"), *columns.values()], rows, notes))


def _notes(shown: list[OutcomeView], outcomes: list[OutcomeView], keys: set[str], only: str | None) -> Iterator[Text]:
    views, titles = [one.view for one in shown], [one.title for one in shown]
    view, usual = views[0], outcome_view.usual_comparison(shown)
    if only and usual and usual.kind == "level" and "difference" in keys:
        sides = [view.names.group(only, level) for level in (usual.value, usual.against)]
        yield f"Differences are {sides[0]} minus {sides[1]}."
    elif only and usual and "b" in keys:
        yield f"Slopes are {view.names.comparison(usual)}."
    if shown[0].view.model.mediation:
        yield f"For {shown[0].words}, the difference is the total effect."
    if any(adjustment_of(one) for one in views if not one.model.mediation):
        yield from table_notes.of_each(
            views,
            titles,
            lambda one: f"Fitted {not one.model.mediation and adjustment_of(one) or 'without covariates'}.",
        )
        yield "Means are as observed." * any(key.startswith("=") for key in keys)
    if keys & {"b", "difference"} or any(one.model.robust for one in views):
        yield from table_notes.of_each(views, titles, table_notes.inference)
    if families := families_of_tests(outcomes):
        yield ("Holm ", view.numbers.symbol("p"), f" is adjusted for {families}; the other statistics are unadjusted.")
    if crossed := [one.words for one in shown if any(one.view.predictors[term].modifiers for term in _terms(one))]:
        yield f"For {listed(crossed)}, the main effects are of Type III."
    if "d" in keys:
        yield (
            view.numbers.symbol("d"),
            " = Cohen's ",
            view.numbers.symbol("d"),
            ", from the pooled standard deviation.",
        )
    yield "CI: confidence interval." * bool(keys & {"b", "difference"})
