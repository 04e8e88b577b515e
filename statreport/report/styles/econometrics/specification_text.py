"""The regression as an economist states it, and how each further column departs from it."""

import re
from collections import Counter

from statreport.errors import listed
from statreport.report.elasticity_view import as_elastic
from statreport.report.model_view import ModelView
from statreport.report.notes import instrument_notes, method_notes, method_sources
from statreport.report.outcomes.linear_probability import probability_of
from statreport.report.sentences import two_period_sentences
from statreport.report.style import Framing
from statreport.report.styles.econometrics.effect_clauses import counted_outcome
from statreport.report.styles.econometrics.labelled_scales import in_percentages
from statreport.report.words.column_names import as_columns, called
from statreport.report.words.regressor_names import in_equation
from statreport.report.words.variable_words import ASKED_BY, SQUARED
from statreport.results.capabilities import Capability
from statreport.text.document import Text, joined
from statreport.text.english import in_words, with_article
from statreport.text.label_grammar import as_being
from statreport.text.quantity_labels import as_subject

MOST_REGRESSORS = 20
MOST_CHANGED = 3
MOST_ADDED = 4
MOST_COLUMNS_TOLD = 2
GOVERNING = re.compile(r"a quadratic in |the logarithm of |\w+ing (in|at|on|with) ")


def is_one_equation(view: ModelView) -> bool:
    """Of a mean, a probability or a count, with nothing beside it but fixed effects and instruments."""
    model = view.model
    if view.several or view.score or model.penalty or model.mixed or model.mediation or model.schedule:
        return False
    if view.has_classes or view.offers(Capability.ZERO_PART, Capability.RISKS_BY_TIME, Capability.MATCHED_SETS):
        return False
    offered = view.offers(Capability.MEAN_DIFFERENCES, Capability.EVENT_PROBABILITY, Capability.COUNTS)
    return offered and bool(view.predictors) and not view.outcome.trials


def _terms(view: ModelView) -> list[str]:
    return list(dict.fromkeys(row.term for row in view.model.terms))


def _quadratics(view: ModelView) -> dict[str, str]:
    """By column, the term that is its square."""
    terms = _terms(view)
    squares = {match[1].strip("`"): term for term in terms if (match := SQUARED.fullmatch(term))}
    return {name: term for name, term in squares.items() if name in terms}


def _has_plain_forms(view: ModelView) -> bool:
    """Whether each term is a column, its logarithm or its square, so that a list of regressors says it all."""
    terms = {row.term for row in view.model.terms if not row.predictors} - set(_quadratics(view).values())
    return all(term in view.predictors and (term in view.names.logged or "(" not in term) for term in terms)


def _regressors(view: ModelView, names: list[str]) -> str:
    curved = _quadratics(view)
    if not _has_plain_forms(view):
        return listed(dict.fromkeys(map(view.names.source, names)), MOST_REGRESSORS)
    words = [
        f"a quadratic in {view.names.words(one)}" if one in curved else in_equation(view.names, one) for one in names
    ]
    # These come last, or they would seem to govern the rest of the list; and a closing number would run on.
    words.sort(key=lambda told: (told.startswith("whether "), bool(GOVERNING.match(told)), told[-1:].isdigit()))
    return listed(dict.fromkeys(words), MOST_REGRESSORS)


def _is_answered(view: ModelView, name: str) -> bool:
    """Whether it is a yes or a no, and its words have not been turned into "sex" or the like."""
    levels = view.names.levels.get(name, ["0", "1"] * (name in view.names.indicators))
    answers = {view.names.answer(name, level) for level in levels}
    return answers == {True, False} and view.names.words(name) not in ASKED_BY.values()


def _in_parallel(view: ModelView, flags: list[str]) -> str:
    """As in "being non-white and being employed". A noun after "being" would seem to belong to it."""
    words = {name: view.names.words(name) for name in flags}
    if not any(told.startswith("being ") for told in words.values()):
        return _regressors(view, flags)
    states = [name not in view.names.phrases and as_being(view.names.bare(name)) or words[name] for name in flags]
    return listed(sorted(states, key=lambda told: told.startswith("being ")), MOST_REGRESSORS)


def _with_indicators(view: ModelView, names: list[str]) -> str:
    """Yes-or-no columns are named as indicators, and last."""
    flags = [name for name in names if _is_answered(view, name)] if _has_plain_forms(view) else []
    if not flags or any(view.names.words(name).startswith("whether ") for name in flags):  # which says as much
        return _regressors(view, names)
    named = f"{'indicators' if len(flags) > 1 else 'an indicator'} for {_in_parallel(view, flags)}"
    if not (rest := [name for name in names if name not in flags]):
        return named
    return f"{_regressors(view, rest)}{', as well as' if len(rest) > 1 else ' and'} {named}"


def _indicator(view: ModelView) -> str:
    """As in "an indicator for women", where the exposure has groups with names of their own."""
    term = view.model.exposure
    effects = view.predictors.comparisons(term) if term and not view.predictors[term].modifiers else []
    if len(effects) > 1 and effects[0].kind == "level":
        return f"indicators for the categories of {view.names.words(effects[0].term)}"
    if len(effects) != 1 or effects[0].kind != "level" or _is_answered(view, effects[0].term):
        return ""
    members = view.names.natural_members(effects[0].term, effects[0].value)
    return f"an indicator for {members}" if members else ""


def _group_and_period(view: ModelView) -> str:
    two = two_period_sentences.layout(view)
    if not view.names.answer(two.group, two.groups[1]) or not view.names.is_named(two.group):
        return two_period_sentences.regressors(view)
    return f"an indicator for {view.names.words(two.group)}, an indicator for the second period and their interaction"


def _estimator(view: ModelView) -> str:
    """Nothing unless it is least squares."""
    if view.model.instrumentation:
        return "two-stage least squares"
    if view.measure.model != "linear regression":
        return ""
    return "weighted least squares" if view.study.unequal_weights else "least squares"


def _equation(view: ModelView) -> Text:
    exposure = view.model.exposure
    leading = [exposure, *view.predictors[exposure].modifiers] if exposure else list(view.predictors)
    if two := view.model.two_periods:
        leading = [two.group, two.period, two.effect.term]
    controls = [name for name in view.predictors.fitted if name not in leading]
    effects = f"{view.names.absorbed(view.model.absorbed)} fixed effects" if view.model.absorbed else ""
    rest = f", controlling for {_with_indicators(view, controls)}" if controls else ""
    rest += f", with {effects}" * bool(effects)
    if effects and len(controls) > MOST_CHANGED:  # after a long list, the fixed effects would be lost
        rest = f", with {effects}. We controlled for {_with_indicators(view, controls)}"
    on = _group_and_period(view) if two else _indicator(view) or _with_indicators(view, leading)
    if event := probability_of(view):
        how = f" by {_estimator(view)}" * bool(view.model.instrumentation)
        return f"In a linear probability model, we regressed an indicator for {event} on {on}{how}{rest}."
    if not _estimator(view):
        outcome = counted_outcome(view) if view.offers(Capability.COUNTS) else view.wording.topic
        model = with_article(method_notes.model_noun(view))
        link = f"of {outcome} on"
        if outcome.startswith("being ") and on == _indicator(view) and controls:
            link = f"for the probability of {outcome}, with"
            rest = f" as the {'regressor' if on.startswith('an ') else 'regressors'} of interest. We controlled for "
            rest += _with_indicators(view, controls) + f", and included {effects}" * bool(effects)
        elif outcome.startswith("being "):  # "denied on race" would read as the grounds
            link = f"for the probability of {outcome} as a function of"
        return (f"We estimated {model}", method_sources.of_model(view), f" {link} {on}{rest}.")
    outcome = as_subject(view.wording.topic)
    if view.logarithm:
        outcome = f"the logarithm of {view.wording.unlogged}"
    if view.model.working_correlation:
        return f"We regressed {outcome} on {on}{rest}."
    ordinary = "ordinary " * (_estimator(view) == "least squares")
    return f"Using {ordinary}{_estimator(view)}, we regressed {outcome} on {on}{rest}."


def _conversion(view: ModelView) -> str:
    spoken = in_percentages(view)
    if not spoken.logarithm:
        return ""
    if as_elastic(view).elasticity:
        return "The main estimate was therefore an elasticity."
    term = view.model.exposure or next(iter(view.predictors))
    is_one = (view.model.exposure or len(view.predictors) == 1) and len(view.predictors.comparisons(term)) == 1
    is_one = is_one or bool(view.model.two_periods)
    what, percent = "estimates", "percentage differences"
    if is_one:
        what, percent = "the main estimate", "a percentage difference"
    if spoken is not view:  # only a label says that it is a logarithm, so the words imply its base
        return f"We also converted {what} from log points to {percent}."
    return f"We also expressed {what} as {percent}."


def _outcome(view: ModelView) -> str:
    if event := probability_of(view):
        return f"an indicator for {event}"
    if view.logarithm:
        return f"the logarithm of {view.wording.unlogged}"
    return as_subject(view.names.words(view.outcome.outcome))


def swaps_the_outcome(view: ModelView, other: ModelView) -> bool:
    """Whether two least-squares fits differ in nothing else."""
    ours, theirs = (
        (
            [(row.term, row.level, row.per) for row in side.model.coefficients],
            (side.model.exposure, side.model.offsets, _estimator(side), instrument_notes.footnote(side)),
            ([effect.columns for effect in side.model.absorbed], side.study.weights, side.study.weight_type),
        )
        for side in (view, other)
    )
    alike = is_one_equation(other) and bool(_estimator(view)) and view.shares_rows_with(other)
    return alike and ours == theirs and other.equations != view.equations


def departure(view: ModelView, other: ModelView) -> str:
    """As in "without controls" or "by ordinary least squares"; nothing if a few words cannot say.

    It does not speak of the rows.
    """
    model, main = other.model, view.model
    alike = is_one_equation(other) and model.exposure == main.exposure and model.offsets == main.offsets
    if not alike or (other.study.weights, other.study.weight_type) != (view.study.weights, view.study.weight_type):
        return ""
    same_terms = set(_terms(other)) == set(_terms(view))
    if other.equations != view.equations:
        return f"with {_outcome(other)} as the outcome" if swaps_the_outcome(view, other) else ""
    if other.measure.model != view.measure.model:
        if not same_terms or model.absorbed != main.absorbed:
            return ""
        if probability_of(other) and not model.instrumentation and not view.of_means:
            return "as a linear probability model"
        if estimator := _estimator(other):
            return f"by {'ordinary ' * (estimator == 'least squares')}{estimator}"
        return f"as {with_article(method_notes.model_noun(other))}"
    if instrument_notes.footnote(other) != instrument_notes.footnote(view):
        alike = same_terms and model.absorbed == main.absorbed and bool(model.instrumentation and main.instrumentation)
        alike = alike and instrument_notes.instrumented(other) == instrument_notes.instrumented(view)
        noun = "instruments" if instrument_notes.has_several(other) else "instrument"
        return f"with {instrument_notes.instruments(other)} as the {noun}" if alike else ""
    if model.absorbed == main.absorbed:
        return _of_controls(view, other)
    if not model.absorbed and (same_terms or len(_terms(other)) == 1 and main.exposure):
        return "without fixed effects" if same_terms else "without controls or fixed effects"
    added = [name for name in other.predictors if name not in view.predictors]
    if not model.absorbed and 0 < len(added) <= MOST_CHANGED and set(_terms(other)) == {*_terms(view), *added}:
        return f"with {_with_indicators(other, added)} in place of the fixed effects"
    if same_terms:
        fewer = all(effect in main.absorbed for effect in model.absorbed)
        return f"with {other.names.absorbed(model.absorbed)} fixed effects{' only' * fewer}"
    return ""


def _of_controls(view: ModelView, other: ModelView) -> str:
    def forms(side: ModelView, names: list[str]) -> set[str]:
        return {*names, *(term for name, term in _quadratics(side).items() if name in names)}

    added = [name for name in other.predictors if name not in view.predictors]
    dropped = [name for name in view.predictors if name not in other.predictors]
    design = [two.group, two.period] if (two := view.model.two_periods) else []
    kept = [name for name in other.predictors if name not in (view.model.exposure, *design)]
    changed = set(_terms(view)) ^ set(_terms(other))
    crossed = {row.term: row.predictors for row in other.model.terms if row.predictors and row.term in changed}
    if len(changed) == len(crossed) == 1:
        return f"with an interaction between {listed(map(view.names.words, crossed[changed.pop()]))}"
    ours, theirs = (Counter(row.term for row in side.model.coefficients) for side in (view, other))
    recoded = view.shares_rows_with(other) and any(ours[term] != theirs[term] for term in ours.keys() & theirs.keys())
    is_exact = not recoded and changed == forms(other, added) | forms(view, dropped)
    if len(added) > MOST_CHANGED and not (dropped or is_exact and len(added) <= MOST_ADDED):
        return "with a richer set of controls" if view.model.exposure and not crossed else ""
    if not is_exact:
        return ""  # they differ in a curve or an interaction
    if added:
        further = "an additional control" if len(added) == 1 else "additional controls"
        if view.model.exposure and len(view.predictors) == 1:
            further = "a control" if len(added) == 1 else "controls"
        return "" if dropped else f"with {further} for {_regressors(other, added)}"
    if dropped and not kept:
        return "with the fixed effects alone" if other.model.absorbed else "without controls"
    if dropped and len(kept) <= min(len(dropped), MOST_CHANGED) and view.model.exposure and not other.model.absorbed:
        return f"controlling only for {_regressors(other, kept)}"
    without = "without controlling for" if view.model.exposure else "without"
    return f"{without} {_regressors(view, dropped)}" if 0 < len(dropped) <= MOST_CHANGED else ""


def _extends(view: ModelView, other: ModelView) -> bool:
    """Whether it is the same kind of model, with all the same variables and more."""
    alike = is_one_equation(other) and view.estimates_the_same(other) and other.measure.model == view.measure.model
    alike = alike and (other.model.exposure, other.model.absorbed) == (view.model.exposure, view.model.absorbed)
    return alike and bool(view.model.exposure) and _variables(view).keys() < _variables(other).keys()


def _variables(view: ModelView) -> dict[str, str]:
    """By the words for each variable, whatever its form, its predictor."""
    return {view.names.source(name): name for name in view.predictors}


def extension(view: ModelView, other: ModelView) -> str:
    """As in "adding age and treating grade as categorical"; nothing unless that is all that `other` does."""
    if not _extends(view, other) or not view.shares_rows_with(other):
        return ""
    ours, theirs = _variables(view), _variables(other)
    added = [name for words, name in theirs.items() if words not in ours]
    recoded = [
        words
        for words, name in ours.items()
        if {row.kind for row in view.predictors.comparisons(name)} == {"step"}
        and {row.kind for row in other.predictors.comparisons(theirs[words])} == {"level"}
    ]
    explained = {*added, *(side[words] for side in (ours, theirs) for words in recoded)}
    if len(added) > MOST_CHANGED or not set(_terms(view)) ^ set(_terms(other)) <= explained:
        return ""
    treated = f" and treating {listed(recoded)} as categorical" if recoded else ""
    return f"adding {_with_indicators(other, added)}{treated}"


def _richer(view: ModelView, others: list[ModelView]) -> str:
    """Nothing unless each has more controls, and at most one lets the exposure's association vary."""
    if not all(_extends(view, other) for other in others) or not (term := view.model.exposure):
        return ""
    crossed = [other.predictors[term].modifiers for other in others if other.predictors[term].modifiers]
    if len(crossed) > 1 or view.predictors[term].modifiers:
        return ""
    told = f"{in_words(len(others))} specification{'s' * (len(others) > 1)} with more controls"
    if not crossed:
        return told
    which = "one of which" if len(others) > 1 else "which also"
    return f"{told}, {which} interacted {view.names.words(term)} with {listed(map(view.names.words, crossed[0]))}"


def _varied(view: ModelView, others: list[ModelView], *, sample: bool = True) -> str:
    differs = {
        "outcome": any(other.equations != view.equations for other in others),
        "estimator": any(other.measure.model != view.measure.model for other in others),
        "controls" if view.model.exposure else "regressors": any(
            set(_terms(one)) != set(_terms(view)) for one in others
        ),
        "fixed effects": any(
            [effect.columns for effect in other.model.absorbed] != [effect.columns for effect in view.model.absorbed]
            for other in others
        ),
        "sample": sample,
    }
    return listed([what for what, is_varied in differs.items() if is_varied])


def _beside_instruments(view: ModelView, others: list[ModelView]) -> str:
    """Nothing unless least squares or a reduced form stands beside an instrumented main model, on its rows."""
    plain = instrument_notes.uninstrumented(view)
    reduced = list(filter(instrument_notes.is_reduced_form, others))
    if not (view.model.instrumentation and (plain or reduced) and all(map(view.shares_rows_with, others))):
        return ""
    kinds = {"ordinary least squares estimates": [plain]} if plain else {}
    for other in others:
        if other.model.instrumentation and (way := departure(view, other)):
            pair = instrument_notes.uninstrumented(other)
            if pair and plain and pair.model.name != plain.model.name:
                kinds[f"estimates by both methods {way}"] = [pair, other]
            else:
                kinds[f"two-stage estimates {way}"] = [other]
    if reduced:
        kinds[f"the reduced form{'s' * (len(reduced) > 1)}"] = reduced
    names = {kind: [other.model.name for other in views] for kind, views in kinds.items()}
    told = [
        f"{kind} ({columns})" if (columns := as_columns(view.results, view.style, own)) else kind
        for kind, own in names.items()
    ]
    if rest := len(others) - len({name for own in names.values() for name in own}):
        told.append(f"{in_words(rest)} other specification{'s' * (rest > 1)}")
    return f"On the same sample, we also obtained {listed(told, MOST_REGRESSORS)}."


def _others(view: ModelView) -> list[ModelView]:
    return [other for other in view.in_written_order() if other.model.name != view.model.name]


def _is_told(view: ModelView) -> bool:
    """Whether a few words can say how each further model departs from the main one."""
    ways = [view.shares_rows_with(other) and departure(view, other) for other in _others(view)]
    return len(ways) <= MOST_COLUMNS_TOLD and all(ways) and len(set(ways)) == len(ways)


def _further(view: ModelView) -> str:
    others = _others(view)
    if not others:
        return ""
    if not all(map(view.shares_rows_with, others)):
        is_introduced = as_columns(view.results, view.style, [view.model.name])
        return f"In the other columns, we varied the {_varied(view, others)}." if is_introduced else ""
    ways = [departure(view, other) for other in others]
    if _is_told(view):
        link = " and " if all(way.startswith("as ") for way in ways) else " and, separately, "
        return f"For comparison, we also estimated the model {link.join(ways)}."
    by_estimator = {"by ordinary least squares": "as an ordinary least squares regression"}
    kinds = [by_estimator.get(way, way) for way in ways]
    named = list(dict.fromkeys(kind.removeprefix("as ") for kind in kinds if kind.startswith("as ")))
    if rest := len(others) - len(named):
        unnamed = [other for other, kind in zip(others, kinds, strict=True) if not kind.startswith("as ")]
        richer = _richer(view, unnamed) if len(unnamed) == rest else ""
        is_introduced = as_columns(view.results, view.style, [view.model.name])
        varied = "" if named or richer else _varied(view, others, sample=False)
        if is_introduced and varied:
            columns = as_columns(view.results, view.style, [other.model.name for other in others])
            return f"In {columns}, we used the same sample and varied the {varied}."
        counted = f"{in_words(rest)} other specification{'s' * (rest > 1)}"
        named.append(richer or counted + f", varying the {varied}" * bool(varied))
    return f"On the same sample, we also estimated {listed(named)}."


def other_tests(view: ModelView) -> list[str]:
    """The methods name the main model's tests, which are not those of a column with a profiled likelihood."""
    profiled = [other.model.name for other in _others(view) if other.model.interval == "profile" and not other.shrunk]
    if not profiled or view.model.interval == "profile":
        return []
    return [f"In {called(view.results, view.style, *profiled)}, p-values were from likelihood-ratio tests."]


def years_covered(view: ModelView) -> tuple[int, int] | None:
    """A panel's first and last year, if it has more than two, and none is skipped."""
    spans = (effect.years for effect in view.model.absorbed if view.names.product(effect.columns).lower() == "year")
    years = next(spans, None)
    return (years[0], years[1]) if years and view.panel and years[1] - years[0] + 1 == view.panel.periods > 2 else None


def _setting(view: ModelView) -> str:
    if view.study.design == "cross-sectional" and view.study.unit and view.model.n == view.data.analysed:
        if not view.study.population:  # the count follows, with the estimation sample
            return f"We used cross-sectional data on {view.unit}."
        return f"The sample was a cross-section of {view.units(view.model.n)}."
    if not (panel := view.panel) or view.study.design not in (None, "cohort"):
        return ""
    whom, periods = f"panel of {panel.units:,} {panel.unit}", f"{in_words(panel.periods)} {panel.period}s"
    if years := years_covered(view):
        span = f"from {years[0]} to {years[1]}"
        if panel.balanced or view.data.rows == panel.units * panel.periods:
            return f"The data covered {panel.units:,} {panel.unit} annually {span}."
        return f"The sample was an unbalanced {whom}, {span}."
    if panel.balanced:
        return f"The sample was a balanced {whom}, each observed in {periods}."
    return f"The sample was a {whom}, each observed in up to {periods}."


def framing(view: ModelView) -> Framing | None:
    if not is_one_equation(view) or len(view.predictors) > MOST_REGRESSORS:
        return None
    beside = _beside_instruments(view, _others(view))
    return Framing(
        "",
        joined([_equation(view), _conversion(view)]),
        of_forms=_has_plain_forms(view),
        of_scale=True,
        design=_setting(view),
        further=beside or _further(view),
        of_reduced_form=bool(beside),
        of_every_model=not beside and _is_told(view) and any(swaps_the_outcome(view, other) for other in _others(view)),
    )
