"""Direct and indirect effects in words, with what they assume and how they were found."""

from collections.abc import Iterator

from statreport.errors import listed
from statreport.report.mediation_view import MediationView, mediation_in, mediations, side
from statreport.report.method_sentences import Methods, detail
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes, method_sources
from statreport.report.prose import in_series, placed, sentence
from statreport.report.stored_values import known, limits_of
from statreport.report.words import comparison_words
from statreport.results.mediation_records import Decomposition, ModerationIndex
from statreport.text.bibliography import Source
from statreport.text.document import Text, cite, joined
from statreport.text.english import in_quotes

MOST_TOLD = 3


def indirect(mediation: MediationView, row: Decomposition, *, first: bool = True) -> Text:
    view = mediation.view
    subject = "the indirect effect"
    if first:
        outcome = mediation.outcome if view.of_means and not view.logarithm else mediation.quantity
        route = f" on {outcome} through {mediation.mediator}"
        if row.kind == "level" and view.style.paths(mediation):
            sides = " vs. ".join(view.names.level_words(row.term, one) for one in (row.value, row.against))
            told = f"The indirect effect of {mediation.exposure} ({sides}){route} was "
            return (told, mediation.quoted(row.indirect), ".")
        subject += route
    return sentence(
        comparison_words.of_standardised(view.names, row), (f"{subject} was ", mediation.quoted(row.indirect))
    )


def rest(mediation: MediationView, row: Decomposition) -> Text:
    direct, total = (mediation.quoted(part, first=False) for part in (row.direct, row.total))
    return ("The direct effect was ", direct, ", and the total effect ", total, ".")


def proportion(mediation: MediationView, row: Decomposition) -> Text:
    """An interval that runs past the whole, or below nothing, is no share."""
    share, view = row.proportion, mediation.view
    limits = limits_of(share.lower, share.upper) if share else []
    if not share or not limits or not 0 <= limits[0] <= limits[1] <= 1:
        return ""
    texts = view.numbers.percentages(known(share.estimate), *limits)
    return ("The proportion mediated was ", view.numbers.in_sentence(texts, view.ci, "%"), ".")


def paths(mediation: MediationView) -> Iterator[Text]:
    """Each that has one estimate."""
    view, record = mediation.view, mediation.record
    first = mediation.first_path(record) if len(record.comparisons) == 1 else []
    for estimates, ends, held in (
        (first, mediation.mediator, ""),
        (mediation.second_path(), mediation.outcome, f"with {mediation.exposure} held fixed"),
    ):
        if len(estimates) == 1 and not estimates[0].row.stratum:
            [(row, texts, measure)] = estimates
            unit = view.names.difference_unit(row.outcome) if measure == "difference" and not view.logarithm else ""
            subject = f"the {measure} {'in' if measure == 'difference' else 'for'} {ends} was "
            compared = comparison_words.versus(view.names, row)
            yield sentence(held, (subject, view.numbers.in_sentence(texts, view.ci, unit), f" {compared}"))


def conditional(mediation: MediationView, like: Decomposition) -> Text:
    rows = mediation.conditional(like)
    if not 0 < len(rows) <= MOST_TOLD:
        return ""
    places = comparison_words.strata(mediation.view.names, [mediation.rounded(row.stratum) for row in rows])
    told = placed(rows, lambda row, first: mediation.quoted(row.indirect, first), places)
    return ("The indirect effect was ", in_series(told), ".")


def index_words(mediation: MediationView, row: ModerationIndex) -> str:
    """The change in the moderator that it is for."""
    names, [(name, value)] = mediation.view.names, mediation.rounded(row.stratum).items()
    if row.per_unit:
        return f"for {names.step_words(name, 1.0)}"
    return (
        f"from {names.value_words(name, mediation.rounded(row.relative_to)[name])} to {names.value_words(name, value)}"
    )


def index(mediation: MediationView, like: Decomposition) -> Text:
    rows = [row for row in mediation.record.indices if row.value == like.value]
    if len(rows) != 1:
        return ""
    [row], [name] = rows, mediation.record.moderators
    moderator = mediation.view.names.words(name)
    verdict = "differed" if side(row) else "did not clearly differ"
    if row.per_unit:
        verdict = {1: "rose", -1: "fell", 0: "did not clearly change"}[side(row)]
    told = f"The indirect effect {verdict} {'with' if row.per_unit else 'by'} {moderator}: "
    if not row.per_unit:
        return (f"{told}{index_words(mediation, row)}, it changed by ", mediation.quoted(row), ".")
    return (
        f"{told}the index of moderated mediation was ",
        mediation.quoted(row),
        f" {mediation.view.names.increment(name, 1.0)}",
        ".",
    )


def of_comparison(mediation: MediationView, row: Decomposition, *, first: bool) -> Text:
    told = [indirect(mediation, row, first=first), rest(mediation, row), proportion(mediation, row)]
    if first and (moderators := mediation.record.moderators):
        told.append(f"These effects were averaged over {listed(map(mediation.view.names.words, moderators))}.")
    return joined([*told, index(mediation, row), conditional(mediation, row)])


def in_summary(mediation: MediationView) -> Iterator[tuple[bool, Text]]:
    """Each sentence, and whether it is of an indirect effect. Of many comparisons none is picked."""
    rows = mediation.record.comparisons
    if len(rows) > MOST_TOLD:
        yield True, f"The results give the indirect effects through {mediation.mediator}."
        return
    for row in rows:
        yield True, indirect(mediation, row, first=row is rows[0])
        yield False, rest(mediation, row) if len(rows) < MOST_TOLD else ""
    yield False, index(mediation, rows[0]) if len(rows) == 1 else ""
    for other in alternatives(mediation)[: MOST_TOLD - 1] if len(rows) == 1 else ():
        told = f"In a separate model, the indirect effect through {other.mediator} was "
        yield True, (told, other.quoted(other.record.indirect, first=False), ".")


def alternatives(mediation: MediationView) -> list[MediationView]:
    """The models that take the same comparison through another mediator."""

    def question(one: MediationView) -> tuple[object, ...]:
        return one.exposure, one.outcome, one.quantity, [(row.value, row.against) for row in one.record.comparisons]

    alike = [one for one in mediations(mediation.view) if question(one) == question(mediation)]
    return list({one.mediator: one for one in reversed(alike) if one.mediator != mediation.mediator}.values())[::-1]


def caveat(mediation: MediationView) -> str:
    confounded = "the mediator and the outcome" if mediation.randomised else "any of the three paths"
    return f"The indirect effect assumes no unmeasured confounding of {confounded}."


def limitations(view: ModelView) -> Iterator[str]:
    """Each once, for all the study's analyses."""
    found = list(filter(None, map(mediation_in, view.analyses.values()))) if _has_any(view) else []
    if not found:
        return
    mediators = listed(dict.fromkeys(one.mediator for one in found), last="or")
    outcomes = {one.outcome for one in found}
    outcome = outcomes.pop() if len(outcomes) == 1 else "the outcomes"
    exposure = listed(dict.fromkeys(one.exposure for one in found), last="or")
    told = (
        "The direct and indirect effects assume that there was no unmeasured confounding of the relation between "
        f"{mediators} and {outcome}"
    )
    if view.study.design == "trial":
        yield f"{told}, which random assignment does not ensure."
    else:
        yield f"{told}, nor of that between {exposure} and either of them."
    yield (
        f"They also assume that the mediator preceded the outcome, and that {exposure} affected no common cause of "
        "the two."
    )


def _has_any(view: ModelView) -> bool:
    return any(model.mediation for model in view.results.fitted)


def caution(view: ModelView) -> str:
    """For a table or a section that has the exposure's estimates from the outcome's model."""
    if not (mediation := mediation_in(view)):
        return ""
    return (
        f"Estimates for {mediation.exposure} hold the mediator, {mediation.mediator}, fixed, and so leave out any "
        "indirect effect."
    )


def of_outcomes(view: ModelView) -> str:
    """The same, for a section in which only some models may have a mediator."""
    if not any(model.mediation for model in (view.model, *view.results.outcome_models)):
        return ""
    further = " The supplement gives the indirect effects on further outcomes."
    told = (
        "Where an outcome's model has a mediator, the estimates here hold it fixed, and leave out any indirect effect."
    )
    return told + further * any(model.mediation for model in view.results.outcome_models)


def scale(mediation: MediationView) -> str:
    unit = mediation.unit.strip()
    unit = f", {unit}" if unit.startswith("per ") else f", in {unit}" * bool(unit)
    return f"Direct, indirect and total effects are differences in {mediation.quantity}{unit}."


def intervals(mediation: MediationView) -> str:
    record, bootstrap = mediation.record, mediation.view.model.bootstrap
    how = f"Monte Carlo simulation, from {record.draws:,} draws of both models' coefficients"
    if bootstrap and record.indirect.interval == "bootstrap":
        method = {"bca": "bias-corrected and accelerated"}.get(bootstrap.method, bootstrap.method)
        units = method_notes.resampled(mediation.view, bootstrap)
        how = f"{method} bootstrap, with both models refitted in {record.draws:,} resamples of the {units}"
    elif mediation.view.model.imputation:
        how += ", allowing for the variation between imputations"
    rows = [*record.comparisons, *record.conditional]
    own = [part for part in ("direct", "total") if any(getattr(row, part).interval == "model" for row in rows)]
    if own and all(getattr(row, part).interval == "model" for row in rows for part in own):
        others = listed(part for part in ("indirect", "direct", "total") if part not in own)
        return f"Confidence intervals for {'the ' * (len(own) == 1)}{others} effects were obtained by {how}."
    but = f" Where a {listed(own, last='or')} effect equals a regression estimate, it has that estimate's interval."
    return f"Confidence intervals for the effects were obtained by {how}.{but * bool(own)}"


def which_model(view: ModelView, mediation: MediationView) -> str:
    """Its name, only where its variables would not tell it from another."""
    every = [(one.exposure, one.mediator, one.outcome) for one in mediations(view)]
    is_alone = every.count((mediation.exposure, mediation.mediator, mediation.outcome)) == 1
    return "" if is_alone else f"the model {in_quotes(mediation.view.model.name)}"


def _regressions(view: ModelView, mediation: MediationView) -> Text:
    """Of a further model, which no other sentence introduces."""
    own, record = mediation.view, mediation.record
    first, second = "linear regression" if record.event is None else "logistic regression", method_notes.model_name(own)
    outcome = f"the logarithm of {own.wording.unlogged}" if own.logarithm else mediation.outcome
    told = f"we regressed {mediation.mediator} on {mediation.exposure}, and {outcome} on both"
    if not first == second == "linear regression":
        told += f", by {first}" if first == second else f", by {first} and {second} respectively"
    if others := own.predictors.adjustment(record.term, 20, but=record.moderators):
        told += f", {view.style.words.with_adjustment_for} {others}"
    if crossed := [own.names.product(test.predictors) for test in own.model.terms if test.predictors]:
        told += f", allowing for the interaction{'s' * (len(crossed) > 1)} {listed(crossed, 20)}"
    which = which_model(view, mediation)
    is_introduced = own.model.name == view.model.name and view.style.framing(view)
    return sentence(f"in {which}" if which else "" if is_introduced else "to examine mediation", told)


def _product_of_paths(view: ModelView) -> Text:
    a, b = map(view.numbers.symbol, "ab")
    return ("We estimated the indirect effect as the product of paths ", a, " and ", b)


def _standardisation(view: ModelView) -> str:
    how = f"{view.spelt('standardisation')} over the sample"
    return f"We divided the total effect into natural direct and indirect effects by {how}"


def is_bootstrapped(view: ModelView) -> bool:
    return any(one.record.indirect.interval == "bootstrap" for one in mediations(view))


def method_sentences(view: ModelView) -> Methods:
    found = mediations(view)
    told: dict[Text, None] = {}
    are_paths = all(one.view.style.paths(one) for one in found)
    is_plain = are_paths and all(len(one.view.predictors) == 2 for one in found)
    if is_merged := is_plain and len(found) > 1 and len(alternatives(found[0])) == len(found) - 1:
        each = f"each mediator ({listed(one.mediator for one in found)}) on {found[0].exposure}"
        told[f"In separate models, we regressed {each}, and {found[0].outcome} on both."] = None
    for mediation in [] if is_merged else found:
        own, record = mediation.view, mediation.record
        if are_paths or own.model.name != view.model.name:
            told[_regressions(view, mediation)] = None
            continue
        kind = "linear" if record.event is None else "logistic"
        clause = f"{mediation.mediator} was modelled by {kind} regression on the outcome's other predictors"
        told[sentence("", clause.replace("modelled", view.spelt("modelled")))] = None
    if found:
        yield from told
        yield (_product_of_paths(view) if are_paths else _standardisation(view), cite(Source.IMAI), ".")
        defined = (
            "The direct effect is that of the exposure with the mediator left as it would be under the reference "
            "condition, and the indirect effect is that of the exposure through the mediator."
        )
        yield detail(defined) if are_paths else defined
    if any(one.record.event is None and not one.view.of_means for one in found):
        yield detail("Under each exposure, a row's mediator was its predicted mean plus the row's own residual.")
    if any(row.per_unit for one in found for row in one.record.indices):
        told_of_index = "The index of moderated mediation is the slope of the indirect effect on the moderator"
        yield (told_of_index, cite(Source.HAYES), ".")
    for said, one in {intervals(one): one for one in found}.items():
        how, _, rest_of_it = said.partition(". ")
        is_simulated = one.record.indirect.interval == "Monte Carlo"
        source = cite(Source.PREACHER_SELIG) if is_simulated else method_sources.of_bootstrap(one.view)
        yield joined([(how.removesuffix("."), source, "."), rest_of_it])
