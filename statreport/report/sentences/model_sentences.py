"""What is said of several models together, and of a model's assumption of proportionality."""

from statreport.errors import listed
from statreport.report.model_view import ModelView
from statreport.report.notes import column_notes, instrument_notes, random_notes
from statreport.report.prose import in_series, named_or_counted
from statreport.report.stored_values import known
from statreport.results.capabilities import Capability
from statreport.results.study_records import Results, WordedFinding
from statreport.text.document import Pointer, Text
from statreport.text.english import in_words

CLEAR_DEPARTURE = 0.01
MOST_DOUBTS = 4
LENIENT = 0.05
MOST_DESCRIBED = 6
NOT_PROPORTIONAL = ("non-proportional-odds", "non-proportional-hazards")


def across_models(view: ModelView, *, crude_told: bool) -> Text:
    """How far the exposure's one estimate moves between the models that share it."""
    views = [other for other in view.comparable_models() if other.model.exposure == view.model.exposure]
    compared = [other.predictors.comparisons() for other in views]
    if len(views) < max(2, len(view.results.models)) or any(len(rows) != 1 for rows in compared):
        return ""
    effects = [rows[0] for rows in compared]
    if len({(row.kind, row.value, row.against) for row in effects}) > 1 or None in (row.estimate for row in effects):
        return ""
    if len(views) == 2:
        other, effect = next(pair for pair in zip(views, effects, strict=True) if pair[0].model.name != view.model.name)
        is_crude = len(other.predictors) == 1 and not other.score and other.model.absorbed == view.model.absorbed
        if crude_told and is_crude and described(view, other):
            return ""
        which = described(view, other) or f"model “{other.model.name}”"
        rows = "" if view.shares_rows_with(other) else f", with {other.units(other.model.n)}"
        lead = f"In the {which}{rows}, the {view.quoting.name} was "
        return (lead, other.quoting.in_sentence(effect, labelled=True), ".")
    ordered = sorted(zip(views, effects, strict=True), key=lambda pair: known(pair[1].estimate))
    least, most = (other.quoting.bare(effect) for other, effect in (ordered[0], ordered[-1]))
    last = ordered[-1][0].quoting.bare(ordered[-1][1], with_unit=True)
    span = f"was {last}" if least == most else f"ranged from {least} to {last}"
    models = f"In all {in_words(len(views))}" if least == most else f"Across the {in_words(len(views))}"
    rows = "" if column_notes.share_rows(views) else ", not all fitted to the same sample"
    return f"{models} models{rows}, the {'estimate' if view.of_means else view.quoting.name} {span}."


def of_the_other_hazard(view: ModelView) -> Text:
    """The subdistribution hazard ratio beside the cause-specific one, or the reverse, where both were fitted."""
    for other in view.in_written_order():
        effects = other.predictors.comparisons()
        if column_notes.is_the_other_hazard(view, other) and len(effects) == 1 and effects[0].estimate is not None:
            lead = f"In the {'Fine-Gray' if other.follow_up.subdistribution else 'Cox'} model, the {other.quoting.name}"
            return (f"{lead} was ", other.quoting.in_sentence(effects[0]), Pointer(other.table_key), ".")
    return ""


def described(view: ModelView, other: ModelView) -> str:
    """How a further model differs from the main one, without an article; nothing if a few words cannot say."""
    further, main = other.model, view.model
    terms, main_terms = ([row.term for row in model.terms] for model in (further, main))
    # Estimators of one measure differ in their caveats.
    alike = (other.measure.name, other.measure.caveat) == (view.measure.name, view.measure.caveat)
    alike = alike and further.formula.partition("~")[0].strip() == main.formula.partition("~")[0].strip()
    alike = alike and view.shares_rows_with(other) and other.study.exposure == view.study.exposure
    alike = alike and not other.score.departure(view.score)
    alike = alike and instrument_notes.footnote(view) == instrument_notes.footnote(other)
    alike = alike and random_notes.named_structure(view) == random_notes.named_structure(other)
    if not alike or further.penalty not in (None, main.penalty) or view.several or further.offsets != main.offsets:
        return ""
    model = "unpenalised model" if further.penalty != main.penalty else "model"
    if terms == main_terms and further.absorbed == main.absorbed:
        return f"{model} with the same {view.predictor}s" if further.penalty != main.penalty else ""
    names = [
        other.names.words(name) if name in view.predictors else other.names.regressor(name)
        for name in other.predictors
        if name != main.exposure
    ]
    # A table of coefficients shows the curves and interactions that these words leave out.
    plain = other.predictors.additive or not view.style.tables.of_effects
    if not plain or len(names) > MOST_DESCRIBED or (main.exposure and not further.exposure):
        return ""
    effects = listed(other.names.words(name) for effect in further.absorbed for name in effect.columns)
    held = [*names, *([f"{effects} fixed effects"] if effects else [])]
    only = " only" if set(terms) < set(main_terms) and not effects else ""
    if not main.exposure:
        return f"{model} with {listed(held)}{only}" if held else ""
    if not held and other.score:
        return f"model with propensity-score {other.score.method} alone"
    if not held:
        return f"{model} without {view.style.words.adjustment}"
    return f"{model} {view.style.words.adjusted_for} {listed(held)}{only}"


def added(view: ModelView, other: ModelView) -> str:
    """The terms by which a further model extends the main one; nothing if it differs in anything else."""
    main, further = view.model, other.model
    alike = view.estimates_the_same(other) and view.shares_rows_with(other) and not other.score.departure(view.score)
    alike = alike and all(getattr(main, key) == getattr(further, key) for key in ("exposure", "absorbed", "penalty"))
    alike = alike and random_notes.named_structure(view) == random_notes.named_structure(other)
    ours, theirs = ({row.term: row.predictors for row in model.terms} for model in (main, further))
    if not alike or not set(ours) < set(theirs) or len(theirs) - len(ours) > MOST_DESCRIBED:
        return ""
    new = {term: crossed for term, crossed in theirs.items() if term not in ours}
    if not all(crossed or term in other.predictors for term, crossed in new.items()):
        return ""
    words = other.names.words
    told = (f"an interaction between {listed(map(words, both))}" if both else words(term) for term, both in new.items())
    return listed(dict.fromkeys(told))


def _departures(view: ModelView) -> list[str] | None:
    """The terms that the notes name as not proportional. None if they find no fault with this model's assumption."""
    for finding in view.results.findings:
        analyses = finding.analyses or [model.name for model in view.results.models[:1]]
        of_outcome = finding.facts.get("outcome", view.outcome.outcome) == view.outcome.outcome
        if finding.code in NOT_PROPORTIONAL and view.model.name in analyses and of_outcome:
            return list(finding.facts.get("terms", ()))
    return None


def with_shared_departures(results: Results) -> list[WordedFinding]:
    """Other models' non-proportional hazards join the main model's, where its own tests reject the same terms."""
    models, findings = results.models, results.findings
    names = [model.name for model in models]
    tests = [(row.term, row.proportional_p) for model in models[:1] for row in model.terms]
    rejected = [term for term, p in tests if p is not None and p < LENIENT]
    of_models = [
        one
        for one in findings
        if one.code == "non-proportional-hazards" and one.analyses and set(one.analyses) <= set(names)
    ]
    own = [one for one in of_models if names[0] in (one.analyses or ()) and one.facts.get("terms")]
    if not own:
        return list(findings)
    kind = own[0].facts.get("subdistribution")
    known_terms = {*rejected, *own[0].facts["terms"]}
    shared = [
        one
        for one in of_models
        if one.facts.get("terms") and set(one.facts["terms"]) <= known_terms
        if one.facts.get("subdistribution") == kind
    ]
    terms = list(dict.fromkeys(term for one in shared for term in one.facts["terms"]))
    facts = own[0].facts | {"terms": terms}
    severity = "warning" if any(one.severity == "warning" for one in shared) else "note"
    joint = own[0].model_copy(update={"severity": severity, "analyses": names[:1], "facts": facts})
    return [joint if one is own[0] else one for one in findings if one is own[0] or one not in shared]


def is_an_average_over_time(view: ModelView, term: str) -> bool:
    """The global test of proportional hazards is that of a model's only term."""
    alone = {row.term for row in view.model.coefficients} == {term}
    return bool(view.model.time_to_event) and (term in (_departures(view) or ()) or alone and assumption_failed(view))


def assumption_failed(view: ModelView) -> bool:
    """Whether the notes or the global test reject proportionality, on which the model's probabilities rest."""
    overall = view.model.proportional_p
    rejected = overall is not None and overall < view.significance
    return view.traits.assumption is not None and (rejected or _departures(view) is not None)


def failed_basis(view: ModelView, *, stated: bool = False) -> str:
    """Follows any probabilities or risks whose own assumption failed. If `stated`, a note has just said what it is.

    Those with a baseline hazard for each arm assume nothing of the arms.
    """
    method = view.follow_up.decided.risk_method
    if not (assumption := view.traits.assumption) or not assumption_failed(view) or method == "product-limit":
        return ""
    assumed = assumption.name
    if method == "arm baselines":
        tested = (row for row in view.model.terms if row.term != view.model.exposure)
        failed = [
            row.term for row in tested if row.proportional_p is not None and row.proportional_p < view.significance
        ]
        if not failed:
            return ""
        assumed += f" for {named_or_counted(dict.fromkeys(map(view.names.source, failed)), 'variables')}"
        if stated:
            return f"The data did not support {assumed}, so these figures may be inaccurate."
    else:
        assumed += _for_which(view)
    return f"These estimates are approximate, because the data did not support the assumption of {assumed}."


def averaged_in_subgroups(view: ModelView) -> str:
    """Follows the ratios in subgroups, whose models share the main one's assumption."""
    if not (assumption := view.traits.assumption) or not assumption_failed(view):
        return ""
    own = next((row.proportional_p for row in view.model.terms if row.term == view.model.exposure), None)
    if view.offers(Capability.THRESHOLDS) and own is not None and own >= view.significance:  # only covariates departed
        return ""
    over = "the outcome's thresholds" if view.offers(Capability.THRESHOLDS) else "follow-up"
    assumed = assumption.name + _for_which(view)
    return f"As the data did not support {assumed}, the ratios in subgroups are averages over {over}."


def _for_which(view: ModelView) -> str:
    """The terms whose hazards were not proportional, lest a reader take it for the exposure's."""
    if not view.offers(Capability.RISKS_BY_TIME) or len(view.predictors) == 1:
        return ""
    tests = [(row.term, row.proportional_p) for row in view.model.terms]
    failed = _departures(view) or [term for term, p in tests if p is not None and p < view.significance]
    failed = [view.model.exposure or ""] * view.model.exposure_drifts + failed
    return f" for {named_or_counted(dict.fromkeys(map(view.names.source, failed)), 'variables')}" if failed else ""


def _averages(view: ModelView) -> str:
    """A Cox model's are left to the limitations, since a departure by a covariate may spare the main estimate."""
    if not view.offers(Capability.THRESHOLDS) or _departures(view) is not None:  # then the limitations say it
        return ""
    return f" Each {view.measure.name} is therefore an average over the outcome's thresholds."


def _is_among_others(view: ModelView) -> bool:
    """Whether another model's estimate may have been told just before. That of the other hazard follows."""
    return len(view.results.models) > 1 and not column_notes.only_adds_the_other_hazard(view)


def not_proportional(view: ModelView, term: str) -> Text:
    """Follows a further outcome's ratio, where it is an average over time."""
    if not is_an_average_over_time(view, term):
        return ""
    p_values = [row.proportional_p for row in view.model.terms if row.term == term and row.proportional_p is not None]
    test = (" (", view.numbers.p_clause(p_values[0]), ")") if p_values else ""
    evidence = f"There was {'some ' * (min(p_values, default=0) > CLEAR_DEPARTURE)}evidence of non-proportional hazards"
    return (f"{evidence} for this outcome", test, ", so the ratio is an average over follow-up.")


def proportionality(view: ModelView) -> Text:
    assumption = view.traits.assumption
    tests = {row.term: row.proportional_p for row in view.model.terms if row.proportional_p is not None}
    if assumption is None or not tests:
        return ""
    pointer = Pointer("proportionality")
    overall = view.model.proportional_p
    doubts = {term: p for term, p in tests.items() if p < view.significance}
    departures = _departures(view)
    # Periods and the Summary's caveat rest on the exposure's own departure, so it is named whatever the others show.
    drifting = [view.model.exposure or ""] * view.model.exposure_drifts
    named = list(dict.fromkeys(map(view.names.source, [*drifting, *(departures or doubts)])))
    doubtful = (
        listed(f"for {words}" for words in named)
        if len(named) <= 2
        else f"for {named_or_counted(named, 'variables', 8)}"
    )
    if overall is None:
        if named:
            return (f"There was evidence against {assumption.name} {doubtful}", pointer, ".", _averages(view))
        return (f"No term showed clear evidence against {assumption.name}", pointer, ".")
    alone = len(tests) == 1 and (view.offers(Capability.RISKS_BY_TIME) or len(view.predictors) == 1)
    test = (" (" if alone else " (global test, ", view.numbers.p_clause(overall), ")", pointer)
    there = "In the main model, there" if _is_among_others(view) else "There"
    if overall < view.significance:
        notably = f", notably {doubtful}" if named and (departures != [] or drifting) and not alone else ""
        spared: Text = ""
        own = tests.get(view.model.exposure or "")
        if view.offers(Capability.THRESHOLDS) and not alone and own is not None and own >= view.significance:
            exposed = view.names.words(view.model.exposure or "")
            spared = (f", but no clear departure for {exposed} (", view.numbers.p_clause(own), ")")
        return (f"{there} was evidence against {assumption.name}", test, notably, spared, ".", _averages(view))
    exposure = view.model.exposure or ""
    if view.offers(Capability.RISKS_BY_TIME) and (own := doubts.get(exposure)) is not None:
        clauses = (view.numbers.p_clause(own), "; global test, ", view.numbers.p_clause(overall))
        words = view.names.source(exposure)
        rest = [other for other in dict.fromkeys(map(view.names.source, doubts)) if other != words]
        also = f", and also for {listed(rest)}" if rest else ""
        average = f" The {view.measure.name} is therefore best read as an average over follow-up." * (not drifting)
        evidence = f"There was {'some ' * (not drifting)}evidence against {assumption.name} for {words} ("
        return (evidence, clauses, ")", pointer, f"{also}.{average}")
    told = [(f"{view.names.words(term)} (", view.numbers.p_clause(p), ")") for term, p in doubts.items()]
    but = (", although tests of individual terms suggested a departure for ", in_series(told[:MOST_DOUBTS]))
    others = " and others" if len(told) > MOST_DOUBTS else ""
    unclear = f"{there} was no clear evidence against {assumption.name}{' overall' if told else ''}"
    return (unclear, test, but if told else "", f"{others}.")
