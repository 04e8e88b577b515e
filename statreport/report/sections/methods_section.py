"""The methods, written from what ran: those of what the manuscript shows, and the rest in the supplement."""

import re
from collections.abc import Iterator

from statreport.errors import listed
from statreport.report.adoption_view import leading_adoption
from statreport.report.digits import plain
from statreport.report.mediation_view import MediationView
from statreport.report.method_sentences import (
    ALWAYS,
    Methods,
    MethodSentence,
    Shown,
    abridged,
    detail,
    explaining,
    of_section,
    tagged,
)
from statreport.report.model_view import ModelView
from statreport.report.notes import (
    absorbed_notes,
    column_notes,
    imputation_notes,
    instrument_notes,
    joint_test_notes,
    method_notes,
    method_sources,
    random_notes,
    risk_notes,
    scale_notes,
    score_notes,
    survey_notes,
    term_notes,
)
from statreport.report.prose import supported
from statreport.report.sections import (
    e_value_section,
    outcomes_methods,
    outcomes_text,
    periods_section,
    restricted_means_section,
    sensitivity_section,
)
from statreport.report.sections.cross_check_section import methods_sentences
from statreport.report.sections.risks_section import is_incidental
from statreport.report.sentences import (
    adoption_sentences,
    arm_words,
    contrast_text,
    evidence,
    margin_text,
    mediation_sentences,
    model_sentences,
    part_sentences,
    subgroup_sentences,
    trial_sentences,
    two_period_sentences,
    visit_sentences,
)
from statreport.report.sentences.performance_text import has_intervals
from statreport.report.sentences.validation_text import develops_a_model, validation_methods
from statreport.report.stored_values import known
from statreport.report.visit_view import leads, visits_of
from statreport.report.words.column_names import as_columns, called
from statreport.results.capabilities import Capability
from statreport.study.options import Study
from statreport.text.bibliography import Source
from statreport.text.credit_lines import credit_sentence
from statreport.text.document import Block, Paragraph, Pointer, Text, cite, joined, plain_text
from statreport.text.english import after_count, in_quotes, in_sentence, in_words, with_article
from statreport.text.quantity_labels import as_subject

MOST_NAMED = 20
MOST_CATEGORIES = 4
SOLVERS = {"newton": "Newton's method", "gd": "gradient descent", "proximal": "proximal gradient descent"}

MOST_LISTED = 6
STANDARDISED = (
    r"standardi[sz]ed (?!mean diff|assoc|coef)|percentage points|adjusted (risk|rate|mean|prevalence|"
    r"probabilit)(?!\w* ratio)"
)


def blocks(view: ModelView) -> Iterator[Block]:
    """The design and the model, which do not depend on what else is shown."""
    yield Paragraph(joined(sentence.text for sentence in tagged(_opening(view)) if sentence.section))


def around_authored(view: ModelView) -> tuple[list[Block], list[Block]]:
    """The opening paragraph in two, for the author's text to stand between the design and the model."""
    design, model = (
        joined(sentence.text for sentence in tagged(half) if sentence.section)
        for half in (_design(view), [*_model(view), *_details(view)])
    )
    return [Paragraph(design)] if design else [], [Paragraph(model)]


def divided(view: ModelView, shown: Shown) -> tuple[list[Block], list[Block]]:
    """The paragraphs that follow the opening one, and those of the supplement."""
    manuscript: list[Text] = []
    supplement = [joined(sentence.text for sentence in tagged(_opening(view)) if not sentence.section)]
    for paragraph in (list(tagged(sentences)) for sentences in _following(view, shown)):
        manuscript.append(joined(one.text for one in paragraph if shown.needs(one)))
        supplement.append(joined(one.text for one in paragraph if not shown.needs(one) and not one.abridges))
    return [Paragraph(text) for text in manuscript if text], [Paragraph(text) for text in supplement if text]


def _design(view: ModelView) -> Methods:
    return [*_setting(view), *outcomes_methods.role_sentences(view)]


def _opening(view: ModelView) -> Methods:
    return [*_design(view), *_model(view), *_details(view)]


def _following(view: ModelView, shown: Shown) -> Iterator[Methods]:
    yield scale_notes.method_sentences(view, view.names)
    yield [*score_notes.method_sentences(view), *e_value_section.method_sentences(view)]
    yield mediation_sentences.method_sentences(view)
    yield instrument_notes.method_sentences(view)
    yield [*_inference(view, shown), *_absolute(view), *_checks(view), *_performance(view)]
    yield _further_models(view)
    of_outcomes = [*outcomes_methods.method_sentences(view), *_scored_outcomes(view)]
    yield of_section("outcomes", [*of_outcomes, *view.style.methods_of_outcomes(view)])
    yield [
        *of_section("subgroups", subgroup_sentences.method_sentences(view)),
        *of_section("sensitivity", sensitivity_section.method_sentences(view)),
        *of_section("validation", validation_methods(view)),
    ]
    yield _software(view)


def _inference(view: ModelView, shown: Shown) -> Methods:
    in_full = method_notes.inference_in_full(view)
    yield from abridged(_of_the_ratios(view, method_notes.cited_inference(view)), _of_the_ratios(view, in_full))
    yield from _other_errors(view)
    for name, other in view.analyses.items() if len(view.results.fitted) > 1 else ():
        told = plain_text(method_notes.inference_in_full(other))
        if told not in (plain_text(in_full), method_notes.inference(other)):
            yield detail(f"For {in_quotes(name)}, {in_sentence(told)}")
    yield from _tests(view)
    yield from adoption_sentences.method_sentences(view)
    sources = method_sources.of_bootstrap(view)
    brief, full = method_notes.bootstrap(view, _bootstrapped(view, shown)), method_notes.bootstrap_in_full(view)
    if _only_mediation_is_resampled(view, shown):  # whose own sentence says how
        yield detail(supported(full, sources))
    elif not method_notes.has_no_errors(view):
        yield from abridged(supported(brief, sources), supported(full, sources), "bootstrap")
    yield from map(detail, absorbed_notes.inference_sentences(view))


def _only_mediation_is_resampled(view: ModelView, shown: Shown) -> bool:
    beside = f"Bootstrap {view.ci}" in shown.columns or "are in square brackets" in shown.text
    kinds = [row.interval for row in view.model.marginal] + [row.interval for row in view.model.contrasts]
    further = [model for model in view.results.outcome_models if not view.alone(model.name).of_means]
    others = any((beside, view.quoting.bootstrap, view.about_prediction, further))
    others = others or "bootstrap" in kinds
    return mediation_sentences.is_bootstrapped(view) and not others


def _bootstrapped(view: ModelView, shown: Shown) -> str:
    """What has a bootstrap interval, where the model's own estimates in the manuscript have none."""
    beside = f"Bootstrap {view.ci}" in shown.columns or "are in square brackets" in shown.text
    if beside or view.quoting.bootstrap or view.about_prediction or view.model.mediation:
        return ""
    if not (rows := [row for row in view.model.marginal if row.interval == "bootstrap"]):
        return ""
    if view.style.prefers_margins:
        has_slopes = any(row.kind == "step" and row.interval == "delta" for row in view.model.margins)
        return " for the marginal effects" + f" of discrete {view.predictor}s" * has_slopes
    scale = view.absolute
    what = "probabilities" if view.has_classes else view.wording.risks if scale.is_probability else f"{scale.noun}s"
    has_ratios = scale.ratio_name in shown.text and not risk_notes.takes_model_ratio(view, rows)
    return f" for the {what} and their differences{' and ratios' * has_ratios}"


def _scored_outcomes(view: ModelView) -> Methods:
    """The further outcomes whose differences have score intervals, where nothing else says so."""

    def is_scored(other: ModelView) -> bool:
        return any(
            row.interval in risk_notes.SCORES for row in other.model.marginal if row.term == other.model.exposure
        )

    others = [view.alone(model.name) for model in view.results.outcome_models]
    scored = [other.wording.topic for other in others if is_scored(other) and not risk_notes.inference_of_counts(other)]
    if scored and not is_scored(view):
        told = f"For {listed(scored, MOST_LISTED)}, we used Newcombe's score interval for the absolute difference"
        yield explaining("newcombe", (told, cite(Source.NEWCOMBE), "."))


def _of_the_ratios(view: ModelView, told: Text) -> Text:
    """Says whose intervals these are, where absolute risks, rates or medians have others."""
    has_others = (view.model.marginal or view.model.survival) and not leads(view)
    is_one = view.measure.ratio and view.measure.lead != "absolute" and not (view.score or view.model.survey)
    text = plain_text(told)
    if has_others and is_one and text.startswith("Confidence intervals") and view.measure.plural not in text:
        return method_notes.led_in(f"For {view.measure.plural}", told)
    return told


def _software(view: ModelView) -> Methods:
    release, analysed = view.results.versions["statreport"], view.spelt("analysed")
    solver = f", and fitted by {SOLVERS[name]}" if (name := view.model.solver) and name != "newton" else ""
    lead = view.style.words.software if not solver else ""
    yield f"{lead or f'The data were {analysed} in'} statreport {release}{solver}."
    if view.results.study.get("partitioned"):
        yield detail("The data were read in parts, and each estimate was computed from sums over all of them.")
        yield "The assumptions of the model, such as linearity, were not checked."
    yield detail(methods_sentences(view))


def _setting(view: ModelView) -> Iterator[str]:
    arms = arm_words.arm_count(view)
    yield from arm_words.design_sentences(view) if arms else ()
    design = framing.design if (framing := view.style.framing(view)) else ""
    yield from filter(None, [design if arms else _of_population(view, design)])
    is_validated = bool(view.model.validation and view.model.validation.data)
    is_observed = view.study.design not in (None, "trial")
    if not (arms or design) and is_observed and (is_validated or develops_a_model(view)):
        whom = f" of {view.study.population}" * bool(view.study.population)
        validated = ", and externally validated it in a separate data set" * is_validated
        design = f"We developed a prediction model in a {view.study.design} study{whom}{validated}."
        yield design
    yield from origin(view.study.changed(design=None, population=None) if arms or design else view.study)
    yield from () if arms else arm_words.design_sentences(view)


def _of_population(view: ModelView, design: str) -> str:
    """The author's population takes the place of the unit that the design's sentence counts, if it can be counted."""
    whom = view.study.population
    if not (design and whom) or whom in design:
        return design
    years = set(re.findall(r"\b(?:1[6-9]|20)\d\d\b", whom))
    if years and (span := re.search(r",? from (\d{4}) to (\d{4})", design)):
        return f"{design.replace(span[0], '') if set(span.groups()) <= years else design} We studied {whom}."
    unit = view.results.study.get("unit") or view.unit
    counted = re.search(rf"(?<=\d ){re.escape(unit)}\b", design)
    if counted and (bare := after_count(whom, unit)):
        return f"{design[: counted.start()]}{bare}{design[counted.end() :]}"
    return f"{design.removesuffix('.')}, drawn from {whom}."


def origin(study: Study) -> Iterator[str]:
    """Where the data came from."""
    whom = study.population
    if design := study.design:
        opening = "The data came from a trial" if design == "trial" else f"This was a {design} study"
        yield f"{opening} of {whom}." if whom else f"{opening}."
    elif whom:
        yield f"We studied {whom}."
    if source := study.source:
        yield credit_sentence(source)


def _modelled(view: ModelView) -> str:
    if view.several:
        return f"each of {view.wording.topic} separately"
    if outcomes_text.is_graded_primary(view):
        return "the primary outcome"
    if view.logarithm:
        return f"the logarithm of {view.wording.unlogged}"
    if view.by_class or view.of_means or view.offers(Capability.THRESHOLDS):
        return as_subject(view.wording.topic) if view.of_means else view.wording.topic
    return f"the {re.sub('^mean (?=number of )', '', view.wording.modelled())}"


def _categories(view: ModelView) -> str:
    """A few unordered categories, where their names are plain words."""
    if not view.by_class or view.several or len(view.classes) > MOST_CATEGORIES:
        return ""
    names = [view.names.level_words(view.outcome.outcome, name) for name in view.classes]
    is_plain = all(re.fullmatch(r"[A-Za-z][A-Za-z -]{2,24}", name) and " or " not in name for name in names)
    return f" ({listed(names, last='or')})" * (is_plain and "(" not in _modelled(view))


def _needs_no_model(view: ModelView) -> bool:
    """Whether all that a trial reports comes from the counts in its arms."""
    alone = len(view.results.fitted) == len(view.predictors) == 1 and not (
        view.study.subgroups or view.study.sensitivity
    )
    return bool(alone and view.is_clinical_trial and view.model.arms and risk_notes.inference_of_counts(view))


def _model(view: ModelView) -> Iterator[Text]:
    if _needs_no_model(view):
        yield f"We compared {_modelled(view)} between the {view.names.arm_noun}s, without adjustment."
        return
    text = f" to model {_modelled(view)}{_categories(view)}"
    if exposure := view.model.exposure:
        modifiers = view.predictors[exposure].modifiers if exposure in view.predictors else []
        modifiers = [name for name in modifiers if not view.model.mediation or name != view.model.mediation.mediator]
        if view.model.two_periods:
            text += f" in relation to {two_period_sentences.regressors(view)}"
        elif arm_words.arm_count(view):
            arms = view.style.words.arms if view.style.states_statistics else f"{view.names.arm_noun}s"
            text = f" to compare {_modelled(view)} between the {arms}"
            if (visits := visits_of(view)) and visits.leads:
                text += " over time" if visits.schedule.course else f" at each {visits.occasion}"
            elif modifiers:
                text += f" according to {listed(map(view.names.words, modifiers))}"
        else:
            text += f" in relation to {listed(map(view.names.words, [exposure, *modifiers]))}"
        if view.score:
            text += f", after propensity-score {view.score.method}"
        if others := view.predictors.adjustment(exposure, MOST_NAMED):
            text += f"{' and' if view.score else ','} {view.style.words.with_adjustment_for} {others}"
        if mediation := view.model.mediation:
            rivals = [one.mediator for one in mediation_sentences.alternatives(MediationView(view, mediation))]
            mediators = listed([view.names.words(mediation.mediator), *rivals], last="or")
            text += f", {'and ' * bool(others)}with {mediators} as a mediator"
    elif len(view.predictors) > MOST_NAMED:
        text += f" in relation to {len(view.predictors):,} {view.predictor}s"
    elif view.predictors and view.about_prediction and view.study.thresholds:
        text = f" to predict {view.wording.topic} from {listed(map(view.names.words, view.predictors), MOST_NAMED)}"
    elif view.predictors:
        text += f" in relation to {listed(map(view.names.words, view.predictors), MOST_NAMED)}"
    framing = view.style.framing(view)
    yield (
        framing.method
        if framing
        else (f"We used {method_notes.model_name(view)}", method_sources.of_model(view), f"{text}.")
    )
    yield from two_period_sentences.method_sentences(view)
    if column := as_columns(view.results, view.style, [view.model.name]):  # later sentences go by these numbers
        main = "estimate is by imputation, with the specification of" if leading_adoption(view) else "specification is"
        yield Pointer("estimates", f"Our main {main} {column} of {{label}}")
    if view.by_class:
        yield f"The reference category was {view.wording.class_words(view.model.baseline)}."
        if view.model.risks:
            ratios = f"Because {view.measure.plural} depend on the reference"
            yield f"{ratios}, we also report the predicted probability of each category."
    if view.of_means:  # no table of risks has the caveat
        yield view.wording.caveat
    if view.logarithm and view.predictors and not view.several and not (framing and framing.of_scale):
        yield f"Differences on that scale are given as percentage differences in {view.wording.unlogged}."


def _details(view: ModelView) -> Methods:
    model = view.model
    for told in view.traits.methods:  # a primary outcome's categories were counted where it was named
        repeats = outcomes_text.is_graded_primary(view) and plain_text(told).startswith("The outcome had ")
        yield detail(told) if repeats else told
    if view.offers(Capability.RISKS_BY_TIME):
        yield from map(detail, view.follow_up.model_details())
    yield from random_notes.method_sentences(view)
    yield from visit_sentences.covariance_methods(view)
    yield from term_notes.sentences(view)
    yield from absorbed_notes.method_sentences(view)
    if not model.intercept:
        yield "The model had no intercept."
    yield from imputation_notes.method_sentences(view)
    if len({outcome.n for outcome in model.outcomes}) > 1:
        yield "Each outcome was fitted on the rows where it was recorded."
    yield method_notes.given_weights(view)
    yield from survey_notes.design(view)
    if view.shrunk:
        yield from _penalty(view)


def _penalty(view: ModelView) -> Methods:
    model = view.model
    target = "scaled to unit standard deviation" if model.standardize else "in their own units"
    loss = "half the residual sum of squares" if view.of_means else "the negative log-likelihood"
    squares = "half the sum of the squared coefficients"
    sizes = "the sum of the absolute coefficients"
    share = known(model.l1_ratio)
    penalty = {0.0: squares, 1.0: sizes}.get(
        share
    ) or f"a mixture of {sizes} (weight {plain(share)}) and {squares} (weight {plain(1 - share)})"
    yield detail(f"We minimised {loss} plus a penalty of alpha times {penalty}.")
    told = f"The penalty was applied to the coefficients of the {view.predictor}s {target}"
    if model.intercept and (constants := view.traits.constants):
        told += f", and also to {constants}" if model.penalize_intercept else f", but not to {constants}"
    yield detail(f"{told}.")
    if model.tuning:
        yield (
            f"The penalty's strength, alpha, was chosen to minimise the {model.tuning.measure} in "
            f"{model.tuning.folds}-fold cross-validation."
        )


def _other_errors(view: ModelView) -> Iterator[str]:
    """A sentence for each further model whose standard errors are of another kind."""
    for other in view.each_model():
        ours, theirs = ((method_notes.kind_of_errors(side), side.study.cluster) for side in (view, other))
        if ours != theirs and not other.shrunk:
            kind = method_notes.kind_of_errors(other)
            if (
                other.model.clusters
                and other.model.robust
                and not (other.model.survey or other.model.pairs_cross_clusters)
            ):
                kind += f" by {method_notes.clustered_by(other)}"
            elif view.model.clusters and not other.model.clusters:
                where = called(view.results, view.style, other.model.name)
                errors = f"standard errors {kind}" if kind.startswith("scaled") else f"{kind} standard errors"
                yield f"In {where}, we used {errors}{' without clustering' * ('clustered' not in kind)}."
                continue
            yield f"In {called(view.results, view.style, other.model.name)}, standard errors were instead {kind}."


def _tests(view: ModelView) -> Methods:
    if view.shrunk:
        return
    if view.by_class:
        by_wald = method_notes.wald_is_asked(view) or view.model.interval == "wald" and not view.model.cluster_test
        test = "joint Wald test" if by_wald else "joint test"
        yield f"We tested each {view.predictor} across the outcome categories with a {test}."
    elif method_notes.has_joint_tests(view) and not (view.model.imputation or view.model.survey or view.model.clusters):
        yield detail("Variables with several coefficients were tested as a whole.")
    yield from view.style.methods_of_tests(view)
    yield from joint_test_notes.method_sentences(view)
    yield from (explaining("trend", told) for told in evidence.trend_methods(view))
    if view.several:
        yield (
            "P-values were adjusted across the outcomes by Holm's method",
            cite(Source.HOLM),
            "; the intervals were not.",
        )
    if len(view.predictors) > 1 and any(effect.crude for effect in view.model.effects) and view.style.tables.of_effects:
        kept = " and the fixed effects" if view.model.absorbed else " and the random effects" * bool(view.model.mixed)
        if view.model.absorbed and view.is_clinical_trial:
            kept = f", adjusted for {view.names.absorbed(view.model.absorbed)}"
        told = f"Crude estimates came from models with one variable at a time{kept}."
        yield explaining("crude", told) if kept else detail(told)


def _absolute(view: ModelView) -> Methods:
    standardised = [
        row for row in view.model.marginal if not row.unadjusted and view.model.exposure in (None, row.term)
    ]
    if standardised and (len(view.predictors) > 1 or view.model.strata) and not view.follow_up.risk_source:
        what = view.absolute.title
        if view.has_classes:
            what = "The probabilities of the outcome categories"
        elif not view.absolute.is_probability:
            what = f"Adjusted {view.absolute.noun}s"
        verb = "was" if what == "Prevalence" else "were"
        how = f"marginal {view.spelt('standardisation')}"
        told = (f"{what} {verb} estimated by {how}", method_sources.of_standardisation(view))
        own = f", from a model with a baseline hazard for each {'arm' if view.study.design == 'trial' else 'group'}" * (
            view.offers(Capability.RISKS_BY_TIME) and view.follow_up.decided.risk_method == "arm baselines"
        )
        own *= is_incidental(view)  # otherwise the next sentence has that model
        # Mediated and marginal effects are in percentage points too.
        section = "risks" if view.model.mediation or view.style.prefers_margins and not view.model.arms else ALWAYS
        term = STANDARDISED
        if view.offers(Capability.THRESHOLDS) and view.results.outcome_models:  # and so are their differences
            term = term.replace("percentage points|", "")
        yield MethodSentence((told, f"{own}, {view.absolute.averaging}."), section, term)
    section = "trial" if trial_sentences.compares_risks(view) else "risks"
    of_risks = section == "risks" or trial_sentences.models_risks(view)
    yield from of_section(section, risk_notes.method_sentences(view, of_risks=of_risks))
    if section == "risks" and {row.interval for row in standardised} == {"delta"}:
        what = "probabilities" if view.has_classes else view.wording.risks
        what = what if view.absolute.is_probability else f"{view.absolute.noun}s"
        of_what = f"Confidence intervals for the {what} and their differences"
        yield MethodSentence(f"{of_what} were obtained by the delta method.", "risks")
    if visits := visits_of(view):
        yield from of_section("visits", visit_sentences.method_sentences(visits))
    yield from of_section("risks", trial_sentences.method_sentences(view))
    yield from of_section("margins", margin_text.method_sentences(view))
    yield from of_section("questions", contrast_text.method_sentences(view))
    if view.study.design == "case-control" and view.traits.lost_to_case_control:
        yield detail("Absolute risks were not estimated, because the design fixed the proportion of cases.")


def _checks(view: ModelView) -> Methods:
    if view.offers(Capability.RISKS_BY_TIME):
        yield from view.follow_up.check_sentences()
    if view.offers(Capability.COUNTS) and "dispersion" in view.outcome.metrics:
        yield explaining("dispers", "Overdispersion was assessed by Pearson's χ² divided by its degrees of freedom.")
    if any(checks.linearity for checks in view.model.diagnostics):
        told = "Linearity was checked by score tests against splines with four knots."
        yield explaining("appeared non-linear|average slope", told)
    yield from part_sentences.further_models(view)
    if part_sentences.compared_by_zeros(view):
        yield ("Observed and expected frequencies were compared in rootograms", cite(Source.ROOTOGRAM), ".")
    assumption = view.traits.assumption
    if assumption and any(row.proportional_p is not None for row in view.model.terms):
        told = f"The assumption of {assumption.name} was checked by {assumption.test}"
        yield explaining("proportional", (told, cite(assumption.source), "."))
    yield from periods_section.method_sentences(view)
    yield from restricted_means_section.method_sentences(view)


def _performance(view: ModelView) -> Methods:
    model = view.model
    corrections = {metric.correction for outcome in model.outcomes for metric in outcome.metrics.values()}
    is_scored = not view.several and {"auc", "brier", "calibration_slope"} <= set(view.outcome.metrics)
    if view.about_prediction and is_scored and not model.validation:
        yield explaining(
            "calibration slope",
            "We assessed the model's predictions by the area under the ROC curve (AUC), the calibration slope and the "
            "Brier score.",
        )
    if model.imputation and view.predictors and view.outcome.metrics and model.diagnostics:
        yield detail(
            "Measures of fit were averaged over the imputed data sets, and model diagnostics used the first set."
        )
    if "outer folds" in corrections and model.tuning:
        folds = f"{model.tuning.folds} outer and {model.tuning.inner_folds} inner folds"
        yield explaining("nested", f"Performance was measured by nested cross-validation ({folds}).")
        if has_intervals(view):
            yield detail(
                "Confidence intervals for performance took the wider of two bootstrap intervals, one from the "
                "outer-fold predictions and one from out-of-bag predictions."
            )
    elif "optimism" in corrections and view.predictors:
        yield explaining(
            "optimism", ("Model performance was corrected for optimism with the bootstrap", cite(Source.HARRELL), ".")
        )
        if has_intervals(view) and model.bootstrap:
            yield from abridged(
                "Confidence intervals for optimism-corrected performance were based on the variability of out-of-bag "
                "performance across the resamples.",
                "The width of the confidence intervals for corrected measures was estimated from each bootstrap "
                f"model's performance in the {method_notes.resampled(view, model.bootstrap)} left out of its resample.",
                "correction for optimism|optimism-corrected",
            )
    if view.about_prediction and not view.several and len(view.predictors) > 1:
        yield explaining(
            f"strong(er|est) {view.predictor}",
            f"The strength of each {view.predictor} was measured by the standard deviation of its contribution to the "
            f"{'log relative risks' if view.by_class else 'linear predictor'}.",
        )


def _further_models(view: ModelView) -> Methods:
    if len(view.results.models) == 1:
        return
    framing = view.style.framing(view)
    if framing and framing.further:
        yield framing.further
    elif not (framing and framing.of_every_model or column_notes.only_adds_the_other_hazard(view)):
        yield from _models(view)
    yield from column_notes.method_sentences(view)
    yield from random_notes.comparison_methods(view)
    if ranked := {row.name for row in view.results.comparison}:
        views = [other for other in view.in_written_order() if other.model.name in ranked]
        which = "The models" if len(ranked) == len(view.results.models) else f"Only {column_notes.named(views)}"
        yield MethodSentence(f"{which} were compared by {view.study.folds}-fold cross-validation.", "selection")


def _only_drops_the_mediator(view: ModelView, other: ModelView) -> bool:
    if not (mediation := view.model.mediation) or other.equations != view.equations or other.measure != view.measure:
        return False
    return {row.term for row in other.model.terms} == {row.term for row in view.model.terms} - {mediation.mediator}


def _models(view: ModelView) -> Methods:
    others = [other for other in view.in_written_order() if other.model.name != view.model.name]
    untold = [other for other in others if not column_notes.only_swaps_the_exposure(view, other)]
    untold = [other for other in untold if not other.model.mediation]  # which has its own paragraph
    described = [model_sentences.described(view, other) for other in untold]
    count = in_words(len(others) + 1)
    if not column_notes.share_rows([view, *others]):
        yield f"We fitted {count} models, of which {in_quotes(view.model.name)} was the main one."
        if sharing := list(filter(view.shares_rows_with, others)):
            yield detail(f"The {view.unit} of the main model were also those of {column_notes.named(sharing)}.")
    elif not untold:
        return
    elif len(untold) == 1 and _only_drops_the_mediator(view, untold[0]):
        yield "We also fitted the model without the mediator."
    elif len(untold) <= MOST_LISTED // 2 and all(described):
        yield f"For comparison, we also fitted {', and '.join(map(with_article, described))}."
    elif not view.style.tables.of_effects and len({other.wording.topic for other in (view, *others)}) == 1:
        yield f"We fitted the {count} specifications of the regression table to the same {view.unit}."
    elif len(untold) <= MOST_LISTED // 2 and all(added := [model_sentences.added(view, one) for one in untold]):
        yield f"A {'second' if len(others) == 1 else 'further'} model added {'; another added '.join(added)}."
    else:
        yield detail(f"All the models were fitted to the same {view.unit}.")
