"""The main results: sentences, the table and its forest plot."""

from collections.abc import Iterator, Sequence

from statreport.report import equation, two_parts, visit_view
from statreport.report.adoption_view import leading_adoption
from statreport.report.elasticity_view import as_elastic, in_full
from statreport.report.figures import effect_curves
from statreport.report.figures.forest import Tree
from statreport.report.mediation_view import mediation_in
from statreport.report.model_view import ModelView
from statreport.report.notes import column_notes, equation_notes, instrument_notes, risk_notes, table_notes
from statreport.report.prose import capital, pointing, shown_of, word_count
from statreport.report.sections import (
    adoption_section,
    e_value_section,
    effect_forest,
    instruments_section,
    mediation_section,
    observed_section,
    periods_section,
    random_section,
    restricted_means_section,
    survival_section,
    trial_section,
    visits_section,
    zeros_section,
)
from statreport.report.sections.summary_section import leading_predictor, strongest_sentence
from statreport.report.sentences import (
    comparison_sentences,
    margin_text,
    mediation_sentences,
    model_sentences,
    part_sentences,
    predictor_list,
    risk_sentences,
    trial_sentences,
    two_period_sentences,
)
from statreport.report.sentences.crude_sentences import crude_sentence
from statreport.report.sentences.effect_sentences import predictor_sentences
from statreport.report.tables import exposure_table, main_table, two_period_table, visit_covariance_table
from statreport.report.tables.table_rows import single_effect, stacked_rows
from statreport.report.words.column_names import as_columns
from statreport.results.capabilities import Capability
from statreport.text.document import Block, Figure, Paragraph, Pointer, Table, Text, joined

MOST_NARRATED = 8
MOST_CROSSED = 2
MOST_WORDS = 120
"""In a paragraph about several predictors."""


def blocks(view: ModelView) -> Iterator[Block]:
    fixed = list(_of_fixed_terms(view))
    yield from fixed
    yield from random_section.blocks(view, fixed)
    yield from zeros_section.blocks(view)


def _of_fixed_terms(view: ModelView) -> Iterator[Block]:
    visits = visit_view.visits_of(view)
    yield from visits_section.opening(visits) if visits else observed_section.blocks(view)
    yield from (block for block in survival_section.blocks(view) if not _is_aside(view, block))
    yield from instruments_section.opening(view)
    by_arm = list(trial_section.blocks(view))
    risks_first = not view.offers(Capability.RISKS_BY_TIME)
    if risks_first:
        yield from by_arm
    if not view.predictors and view.model.mixed:
        yield pointing("The model had no fixed term but its intercept.", "coefficients")
    elif not view.predictors:
        holds = "an intercept alone" if view.model.coefficients else "no predictors"
        yield pointing(f"The model has {holds}, so it compares nothing.", "coefficients")
    elif adoption := leading_adoption(view):
        yield from adoption_section.opening(adoption)
        if not _only_repeats(view):
            table = view.style.tables.main(view)
            yield Paragraph(Pointer(table.key, "{label} reports the fixed-effects regression, for comparison"))
            yield table
        yield from _of_other_exposures(view)
    elif mediation := mediation_in(view):
        yield from mediation_section.of_model(mediation)
        table = view.style.tables.main(view)
        if view.style.paths(mediation):  # the table's note says what is held fixed
            yield Paragraph(Pointer(table.key, f"{{label}} gives the regression coefficients for {mediation.outcome}"))
        else:
            yield pointing("The outcome's model is given in full.", table.key, mediation_sentences.caution(view))
        yield table
        yield from _of_other_exposures(view)
    elif visits and visits.leads:
        if not _only_repeats(view):
            yield from view.style.narrator(view) if view.style.narrator and view.style.states_statistics else ()
            is_clear = view.style.tables.of_effects or view.style.states_statistics  # whose table's note says it
            caution = "" if is_clear else "No one coefficient is the groups' overall difference."
            yield Paragraph(joined([Pointer("estimates", "{label} gives the model's estimates"), caution]))
            yield view.style.tables.main(view)
        yield from _of_other_exposures(view)
    elif not _only_repeats(view):
        usual = _of_exposure if view.model.exposure or len(view.predictors) == 1 else _of_each
        narrated = list(view.style.narrator(view)) if view.style.narrator and not view.shrunk else []
        yield from narrated or [*usual(view), *_of_added_interactions(view)]
        if not view.style.spares_estimates(view):
            yield view.style.tables.main(view)
        yield from _forest(view) if view.style.tables.of_effects and not _is_lone(view) else ()
        yield from effect_curves.shapes(view)
        yield from () if view.model.period_effects else _of_other_exposures(view)
    yield from mediation_section.of_further_models(view)
    yield from periods_section.blocks(view)
    if restricted_means_section.is_a_result(view):
        yield from restricted_means_section.blocks(view)
    if not risks_first:
        yield from by_arm
    yield from visits_section.closing(visits) if visits else ()
    yield from adoption_section.closing(view)
    yield from instruments_section.closing(view)
    yield from view.style.tables.further(view)
    yield from e_value_section.blocks(view)
    if view.model.period_effects and not mediation_in(view):  # the account of the main exposure is not interrupted
        yield from _of_other_exposures(view)


def details(view: ModelView) -> Iterator[Block]:
    yield from (block for block in survival_section.blocks(view) if _is_aside(view, block))
    yield from adoption_section.details(view)
    yield from mediation_section.details(view)
    if _only_repeats(view):
        yield view.style.tables.main(view)
    yield from view.style.tables.in_supplement(view)
    if view.style.spares_estimates(view):
        yield view.style.tables.main(view)
    yield from effect_curves.shapes_of_adjusters(view)
    yield from visit_covariance_table.tables(view)
    if not restricted_means_section.is_a_result(view):
        yield from restricted_means_section.blocks(view)
    if view.predictors and (not view.style.tables.of_effects or _only_repeats(view)) and not _is_lone(view):
        yield from () if leading_adoption(view) else _forest(view)


def on_request(view: ModelView) -> Iterator[Block]:
    yield from observed_section.on_request(view)
    yield from visits_section.on_request(view)
    yield from equation.as_table(view)
    yield from random_section.on_request(view, _of_fixed_terms(view))
    if view.predictors and _is_lone(view):
        yield from _forest(view)


def _only_repeats(view: ModelView) -> bool:
    """Whether a trial's own table, or that of the visits or of adoption, holds all that the model's would."""
    if leading_adoption(view):
        return all(map(leading_adoption, view.each_model())) and view.style.tables.of_effects
    if visit_view.leads(view):
        return len(view.results.models) == 1 and view.style.tables.of_effects
    timing = view.model.schedule.timing if view.model.schedule else []
    alone = len(view.predictors) == 1 + len(timing) and len(view.results.models) == 1 and view.style.tables.of_effects
    return alone and trial_sentences.compares_risks(view) and risk_notes.estimates_the_ratio(view)


def _of_exposure(view: ModelView) -> Iterator[Block]:
    term = next(iter(view.predictors))
    if two := view.model.two_periods:
        test = "" if two.effect.p_value is None or view.quoting.bootstrap else view.numbers.p_clause(two.effect.p_value)
        found = two_period_sentences.finding(view, two_period_sentences.lead_in(view), test)
        yield pointing(found, two_period_table.KEY, Pointer("estimates", "{label} gives the model in full"))
        return
    introduction = view.style.tables.introduction(view, term)
    told = predictor_sentences(view, term, roomy=True, after_coefficient=bool(introduction))
    if risk_sentences.leads(view, term):
        key = "margins" if margin_text.told_by_margins(view, term) else "risks"
        paragraphs = [pointing(told, key, model_sentences.failed_basis(view))]
        if two_parts.has_parts(view):
            paragraphs.append(pointing(part_sentences.of_exposure(view, term), view.style.tables.effects_key(view)))
        elif view.style.tables.of_effects:
            paragraphs.append(pointing(f"The {view.measure.plural} are on {view.measure.scale}.", "estimates"))
    else:
        crude = crude_sentence(view, term)
        rest = [crude, *margin_text.differences_in_differences(view, term)]
        rest += [model_sentences.across_models(view, crude_told=bool(crude)), model_sentences.proportionality(view)]
        rest.append(model_sentences.of_the_other_hazard(view))
        cited = pointing(trial_sentences.evidence_alone(view) or told, view.style.tables.effects_key(view)).text
        cited = _with_its_curve(view, term, cited)
        if exposure_table.applies(view) and view.style.tables.of_effects:
            cited = pointing(cited, "forest").text
        paragraphs = [Paragraph(joined([cited, *rest]))]
    if introduction:
        paragraphs.insert(0, Paragraph(introduction))
    yield Paragraph(joined(paragraph.text for paragraph in paragraphs))


def _of_added_interactions(view: ModelView) -> Iterator[Block]:
    """A further model that lets the exposure's one estimate vary, as by visit. A report of visits has told that."""
    term, schedule = view.model.exposure or "", view.model.schedule
    if term not in view.predictors or view.predictors[term].modifiers or not view.style.tables.of_effects:
        return
    told = [set(schedule.timing)] if schedule and schedule.crossing else []
    for other in view.in_written_order():
        modifiers = other.predictors[term].modifiers if model_sentences.added(view, other) else []
        if modifiers and set(modifiers) not in told:
            told.append(set(modifiers))
            lead = f"in the {'second' if len(view.results.models) == 2 else 'extended'} model"
            if sentences := predictor_sentences(other, term, lead=lead):
                yield Paragraph(sentences)


def _of_other_exposures(view: ModelView) -> Iterator[Block]:
    """A model with an exposure of its own, such as the dose behind a grouping, answers a further question."""
    told = {view.model.exposure, None}
    for other in view.in_written_order():
        if other.model.name != view.model.name and instrument_notes.is_reduced_form(other):
            yield from _of_reduced_form(view, other)
        elif (term := other.model.exposure) and term not in told and not other.model.mediation:
            told.add(term)
            if sentences := predictor_sentences(other, term):
                if figure := _key_of_curve(other, term):
                    sentences = pointing(sentences, shown_of(other.model.name, figure)).text
                opening = f"The model “{other.model.name}” examined {other.names.words(term)}."
                yield Paragraph(
                    joined(["" if column_notes.only_swaps_the_exposure(view, other) else opening, sentences])
                )


def _of_reduced_form(view: ModelView, other: ModelView) -> Iterator[Block]:
    records = (model.instrumentation for model in view.results.models)
    instruments = {term for record in records if record for term in record.instruments}
    column = as_columns(view.results, view.style, [other.model.name])
    lead = f"in the reduced form ({column})" if column else "in the reduced form"
    terms = [term for term in other.predictors if term in instruments][:MOST_NARRATED]
    told = (
        predictor_sentences(other, term, adjusted=False, lead="" if place else lead) for place, term in enumerate(terms)
    )
    if sentences := joined(told):
        yield Paragraph(sentences)


def _key_of_curve(view: ModelView, term: str) -> str:
    """The figures of curves are numbered in the order of their terms. Nothing if it has none."""
    terms = list(dict.fromkeys(shape.term for shape in view.model.shapes))
    if term not in terms:
        return ""
    return f"shape-{terms.index(term) + 1}" if terms.index(term) else "shape"


def _with_its_curve(view: ModelView, term: str, sentences: Text) -> Text:
    figure = _key_of_curve(view, term)
    return pointing(sentences, figure).text if figure and sentences else sentences


def _of_each(view: ModelView) -> Iterator[Block]:
    count = len(view.predictors)
    others = view.predictor + "s" * (count > 2)
    effects = " and the fixed effects" if view.model.absorbed else ""
    opening: Text = f"Each estimate is adjusted for the other {others} in the model{effects}."
    if view.measure.ratio and view.style.tables.of_effects:
        opening = f"We estimated {view.measure.plural}, each adjusted for the other {others}{effects}."
    narrated = comparison_sentences.narrated(view)
    if count * len(view.equations) <= MOST_NARRATED and not view.shrunk:
        together = predictor_list.listable(view, narrated)
        told = list(predictor_list.sentences(view, together, "" if effects else "after mutual adjustment"))
        if told and not effects:
            opening = told.pop(0)
        told += predictor_list.reversals(view, [row.term for row in together])
        apart = [term for term in narrated if term not in {row.term for row in together}]
        told += [_with_its_curve(view, term, predictor_sentences(view, term, adjusted=False)) for term in apart]
        told += predictor_list.reversals(view, apart)
    else:
        crossed = [term for term in narrated if view.predictors[term].modifiers and not view.shrunk]
        leading = leading_predictor(view)
        terms = dict.fromkeys([*([leading] if leading in narrated else []), *crossed[:MOST_CROSSED]])
        told = [predictor_sentences(view, term, adjusted=False) for term in terms if term]
        told += predictor_list.reversals(view, list(filter(None, terms)))
    told += margin_text.differences_in_differences(view)
    if view.about_prediction and (order := strongest_sentence(view)):
        told.append(pointing(order, "ranking").text)
    told.append(model_sentences.proportionality(view))
    first, *rest = _in_paragraphs(told)
    yield pointing(opening, view.style.tables.effects_key(view), first)
    yield from map(Paragraph, rest)
    if view.model.validation and equation.is_written_out(view):
        shown = {table.show for table in view.study.tables if not table.of}
        coefficients = Pointer("coefficients", "{label} gives the model's coefficients")
        is_spare = "equation" in shown and "coefficients" not in shown
        yield Paragraph(joined(["" if is_spare else coefficients, _to_equation(view)]))


def _to_equation(view: ModelView) -> Text:
    what = "full model equation" if equation_notes.is_whole(view) else "equation for the relative hazard"
    if any(table.show == "equation" and not table.of for table in view.study.tables):
        return Pointer("equation", f"{{label}} gives the {what}")
    return f"The {what} is in the Appendix." * ("appendix" in (view.study.sections or ["appendix"]))


def _is_aside(view: ModelView, block: Block) -> bool:
    """Beside a validated model, the one row of everyone's time to the event is no result."""
    lone = isinstance(block, Table) and block.key == "survival" and len(view.model.survival) == 1
    return lone and view.about_prediction and view.model.validation is not None


def _in_paragraphs(texts: Sequence[Text]) -> list[Text]:
    paragraphs: list[Text] = [""]
    for text in filter(None, texts):
        if paragraphs[-1] and word_count((paragraphs[-1], " ", text)) > MOST_WORDS:
            paragraphs.append("")
        paragraphs[-1] = joined([paragraphs[-1], text])
    return paragraphs


def _is_lone(view: ModelView) -> bool:
    """Whether the forest plot would have one estimate, which a sentence gives as well."""
    return sum(tree.estimate is not None for tree in _trees(view)) == 1


def _trees(view: ModelView) -> list[Tree]:
    """With an exposure, its estimates alone: the other rows are adjustment terms."""
    if exposure_table.applies(view):
        return list(_across_models(view))
    shown = [view.model.exposure] if view.model.exposure else view.predictors
    trees = []
    for row in stacked_rows(view):
        is_shown = row.effect.term in shown if row.effect else row.term in shown and (row.depth == 0 or not row.test)
        if row.banner or is_shown or row.effect and not view.model.exposure:
            strong = row.depth == 0 and not (view.several and row.term in view.equations)
            tree = Tree(row.label, depth=row.depth, strong=strong, banner=row.banner)
            trees.append(effect_forest.with_effect(view, tree, row.effect))
    return trees


def _across_models(view: ModelView) -> Iterator[Tree]:
    """Each comparison, with a row for each model."""
    models = exposure_table.models(view)
    for effects in zip(*map(exposure_table.effects_of, models), strict=True):
        if effects[0].status != "reference":
            yield Tree(view.names.effect(effects[0]), strong=True)
            for model, effect in zip(models, effects, strict=True):
                yield effect_forest.with_effect(model, Tree(model.model.name, depth=1), effect)


def _of_elasticities(view: ModelView, models: Sequence[ModelView]) -> Iterator[Figure]:
    trees = [effect_forest.with_effect(one, Tree(one.model.name), one.predictors.comparisons()[0]) for one in models]
    kinds = {model.quoting.ci for model in models}
    caption = f"{capital(in_full(view))}, in each model, with {kinds.pop() if len(kinds) == 1 else view.ci}s."
    return effect_forest.figures(view, "forest", caption, trees, f"Elasticity ({view.ci})")


def _forest(view: ModelView) -> Iterator[Figure]:
    models = list(map(as_elastic, exposure_table.models(view))) if exposure_table.applies(view) else []
    if models and all(model.elasticity for model in models):
        return _of_elasticities(models[0], models)
    trees = _trees(view)
    caption, kinds = main_table.caption(view), {view.quoting.ci}
    if exposure_table.applies(view):
        measure = view.wording.joined_to(view.measure.plural, table_notes.outcome_words(view))
        caption = capital(f"{measure} by {view.names.words(view.model.exposure or '')}, in each model")
        kinds = {model.quoting.ci for model in exposure_table.models(view)}
    elif view.model.exposure and not (view.several and single_effect(view)):
        caption += f", by {view.names.words(view.model.exposure)}"
        if strata := next((row.stratum for row in view.predictors.comparisons(view.model.exposure)), None):
            caption += f" at different levels of {' and '.join(map(view.names.words, strata))}"
    heading = capital(view.measure.short)
    if any(tree.limits for tree in trees):
        caption += f", with {kinds.pop() if len(kinds) == 1 else view.ci}s"
        heading += f" ({view.ci})"
    return effect_forest.figures(view, "forest", f"{caption}.", trees, heading)
