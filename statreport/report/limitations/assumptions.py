"""Where the model's assumptions failed."""

from statreport.errors import listed
from statreport.report.limitations.case import Case, Limitation, of_a_column, terms_of
from statreport.report.prose import named_or_counted
from statreport.results.balance_records import FAR_APART, balance_decimals
from statreport.text.english import in_words

HUGE_DISTANCE = 1000


def _hazard(case: Case) -> str:
    return "subdistribution hazard" if case.facts.get("subdistribution") else "hazard"


def _any_hazards(case: Case) -> str:
    ratios = "their ratios" if case.facts.get("subdistribution") else "hazard ratios"
    return f"{_hazard(case)}s were not proportional, so {ratios} are averages over follow-up"


def _hazards(case: Case) -> str:
    if not case["terms"]:
        return _any_hazards(case)
    named = list(dict.fromkeys(map(case.names.source, terms_of(case["terms"]))))
    hazard = _hazard(case)
    ratios = f"its {hazard} ratio is an average" if len(named) == 1 else f"their {hazard} ratios are averages"
    return f"{hazard}s were not proportional for {named_or_counted(named, 'variables')}, so {ratios} over follow-up"


def _odds(case: Case) -> str:
    if not case["terms"]:
        if not case.least_proportional:
            return ""
        return (
            "there was evidence against proportional odds, most clearly for "
            f"{case.names.words(case.least_proportional)}, so the estimates are averages over the outcome's thresholds"
        )
    terms = terms_of(case["terms"])
    if len(terms) == 1 and (modifiers := case.modifiers.get(terms[0])):
        by = listed(map(case.names.words, modifiers))
        return (
            f"the proportional odds assumption did not hold for the separate estimates for {case.words('terms')} by "
            f"{by}, so they are averages over the outcome's thresholds"
        )
    return (
        f"the proportional odds assumption did not hold for {case.words('terms')}, so "
        f"{case.form('terms', 'its association is an average', 'their associations are averages')} over the "
        "outcome's thresholds, and the model's probabilities may be inaccurate"
    )


def _with_each(case: Case) -> str:
    named = list(map(case.names.regressor, terms_of(case["terms"])))
    return f"with {' and with '.join(named) if len(named) == 2 else named_or_counted(named, 'variables')}"


def _influence(case: Case) -> str:
    count = len(case["rows"])
    many = "two" if count == 2 else "several"  # only the most influential are stored
    records, them = ("one observation was", "it") if count == 1 else (f"{many} observations were", "them")
    largest = case["largest"]  # in whole numbers, so that similar models share a sentence
    size = f" ({'largest ' * (count > 1)}Cook's distance above {int(largest)})" if 1 < largest < HUGE_DISTANCE else ""
    return f"{records} highly influential{size}, so the estimates may be sensitive to {them}"


def _reference(case: Case) -> str:
    if case["fault"] == "outside":
        return (
            f"the reference value of {case.words('term')} lay outside the data, so comparisons with it are "
            "extrapolations"
        )
    return (
        f"the curve for {case.words('term')} was compared with its median, since the chosen reference was not a value"
    )


def _staggered(case: Case) -> str:
    return (
        f"{case.words('term')} began at {in_words(case['dates'])} different times, so the fixed-effects estimate may "
        "be biased, even in sign, if the effect changed over time or differed between adopters"
    )


def _imbalance(case: Case) -> str:
    size = f"{case['largest']:.{balance_decimals(case['largest'])}f}"
    return f"({case.spelt('standardised')} difference {case.form('terms', '', 'up to ')}{size})"


LIMITATIONS = {
    "non-proportional-hazards": Limitation(
        "hazards were not proportional, so hazard ratios are averages over follow-up",
        _hazards,
        _any_hazards,
        "terms",
    ),
    "non-proportional-odds": Limitation(
        "the proportional odds assumption did not hold, so each ratio is an average over the outcome's thresholds",
        _odds,
        "the proportional odds assumption did not hold, so each ratio is an average over the outcome's thresholds",
        even_as_note=True,  # a departure by any term distorts every probability
    ),
    "non-linear": Limitation(
        "a straight line fitted some variables poorly, so their estimates are average slopes",
        lambda case: (
            f"the {case.form('terms', 'association', 'associations')} {_with_each(case)} appeared non-linear, so "
            f"{case.form('terms', 'its estimate is an average', 'their estimates are averages')} over the observed "
            "range"
        ),
        lambda case: (
            "the slope appeared to vary over the observed range, so the estimate is an average"
            if any(term in case.names.logged for term in terms_of(case.facts.get("terms", ())))
            else f"the {case.form('terms', 'association', 'associations')} {_with_each(case)} appeared non-linear, so "
            f"{case.form('terms', 'its slope is an average', 'their slopes are averages')} over the observed range"
        ),
        about="terms",
        even_as_note=True,
    ),
    "unequal-variance": Limitation(
        "the residual variance was not constant, so the standard errors may be inaccurate", even_as_note=True
    ),
    "rough-approximation": Limitation(
        "the groups were small and differed widely, so the approximate likelihood may have biased the estimates",
        in_summary="the approximate likelihood may have biased the estimates",
    ),
    "overdispersion": Limitation(
        "the counts were overdispersed, so the confidence intervals are too narrow",
        lambda case: (
            f"the counts varied about {case['dispersion']:,.1f} times as much as a Poisson model assumes, so the "
            "confidence intervals are too narrow"
        ),
        "the counts were overdispersed, so the intervals are too narrow",
    ),
    "no-excess-zeros": Limitation(
        "there were no excess zeros, so the zero part could not be estimated and the model is a negative binomial one",
        in_summary="there were no excess zeros to model",
    ),
    "part-at-limit": Limitation(
        "one part of the model had no finite estimate for some terms",
        lambda case: (
            f"the {case['part']} part of the model had no finite estimate for "
            + (case.words("terms") or "its constant")
        ),
    ),
    "several-optima": Limitation(
        "another set of estimates fitted almost as well, so the division between the model's two parts is uncertain"
    ),
    "overdispersed-trials": Limitation(
        "the proportions were overdispersed, so the confidence intervals are too narrow",
        lambda case: (
            f"the proportions varied about {case['dispersion']:,.1f} times as much as a binomial model assumes, so the "
            "confidence intervals are too narrow"
        ),
        in_summary="the proportions were overdispersed, so the intervals are too narrow",
    ),
    "influence": Limitation("the estimates depended strongly on a few records", _influence),
    "effect-at-baseline": Limitation(
        "the treatment effect was averaged over all visits, including the one before treatment, and so is understated",
        in_summary="the estimate includes the visit before treatment, and so understates the effect",
    ),
    "imbalance": Limitation(
        "the propensity score did not balance every variable, so some confounding may remain",
        lambda case: (
            f"the groups differed in {case.words('terms')} even after {'matching' if case['matched'] else 'weighting'} "
            f"{_imbalance(case)}, so confounding by measured variables may remain"
        ),
        lambda case: (
            f"{'substantial' if case['largest'] > FAR_APART else 'some'} imbalance remained {_imbalance(case)}"
        ),
        leads_summary=True,
    ),
    "extreme-weights": Limitation(
        "a few records had very large propensity weights, so the estimate may be unstable",
        lambda case: (
            f"a single observation carried {case['share']:.0%} of the propensity weight "
            f"{case.names.among(case['term'], case['level'])}, so the estimate may be unstable"
        ),
    ),
    "staggered-adoption": Limitation(
        "adoption was staggered, so the fixed-effects estimate may be biased",
        _staggered,
        "adoption was staggered, which may bias this estimate",
        "term",
    ),
    "weak-instruments": Limitation(
        "the instruments were weak, so the estimate may be biased towards that of least squares",
        lambda case: (
            f"{case.words('terms')} {'were' if len(case['terms']) > 1 else case.names.was(case['terms'][0])} "
            "only weakly predicted in the first stage, so the estimate may be biased towards that of least squares"
            if case["f"] is not None
            else "there were too few clusters to judge the instruments' strength"
        ),
    ),
    "overidentification": Limitation(
        "the instruments gave different estimates, so one may be invalid, or the association may vary",
        in_summary="the instruments gave different estimates, so one may be invalid",
    ),
    "earlier-gaps": Limitation(
        "the adopters departed from their predicted course before adoption, so trends may not have been parallel",
        in_summary="the adopters had already departed from their predicted course, so trends may not be parallel",
        about="term",
    ),
    "regression-contrasts": Limitation(
        "the planned contrasts came from the fixed-effects regression, which staggered adoption may bias"
    ),
    "derived-column": Limitation(
        "one variable was computed from others, so their separate estimates are not effects",
        lambda case: (
            f"{case.was('derived')} almost determined by {case.words('sources')}, so their separate estimates cannot "
            "be read as effects"
        ),
    ),
    "penalty-reference": Limitation(
        "the penalised estimates depend on the choice of reference levels",
        lambda case: f"the penalised estimates depend on the reference level chosen for {case.words('references')}",
    ),
    "reference": Limitation("the reference chosen for a curve was not among the observed values", _reference),
    "coded-outcome": Limitation(
        "the outcome took only a few whole values, which were treated as equally spaced",
        lambda case: (
            f"the outcome took only {in_words(len(case['values']))} values, which were treated as a continuous measure"
        ),
    ),
    "trials-as-failures": Limitation(
        "a count that may be the number of trials was taken as the number of failures, in which case every estimate "
        "is wrong",
        lambda case: (
            f"we took {case.words('failures')} to count failures, and the estimates are wrong if it counts all trials"
        ),
        in_summary="these estimates are wrong if the count of failures is in fact the total",
    ),
    "weights-within-sets": Limitation(
        "the weights were taken to count members of a matched set, and the estimates are wrong if they count whole sets"
    ),
    "identifier": of_a_column("we fitted {} as a quantity, although its values resemble identifiers"),
}
