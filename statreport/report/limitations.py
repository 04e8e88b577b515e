"""Each finding that can change the conclusion, as an author would state it: from its facts, and without advice."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from statreport.errors import counted, listed
from statreport.findings.compared import COMPARED
from statreport.report.outcomes.outcome_words import OutcomeWords
from statreport.report.words.display_names import Names
from statreport.results.balance_records import FAR_APART, balance_decimals
from statreport.text.english import in_words, singular


@dataclass(frozen=True)
class Case:
    """A finding's stored facts, with the study's words for them."""

    facts: Mapping[str, Any]
    names: Names
    unit: str
    """What N counts, in the plural."""
    spelt: Callable[[str], str] = str
    dropping_out: Collection[str] = ()
    """The outcomes whose missed visits every model allows for, if they were missed at random."""

    shares: str = ""
    """The event's frequency in those excluded for missing values against the rest, if they clearly differ."""
    lone: Collection[str] = ()
    """The terms that have one coefficient."""
    adopter: Mapping[str, str] = field(default_factory=dict)
    """For a term that a single unit took up, what that unit is, such as "state"."""
    wording: OutcomeWords | None = None
    """The outcome's words, where the finding is of the main model."""
    modifiers: Mapping[str, Collection[str]] = field(default_factory=dict)
    """What each predictor interacts with, where the finding is of one further model."""
    least_proportional: str = ""
    """The term with the clearest evidence against proportionality, if its own test has any."""

    def __getitem__(self, fact: str) -> Any:
        return self.facts[fact]

    def words(self, fact: str, last: str = "and") -> str:
        """The variables that a fact names: one, several, or those of some coefficients."""
        return listed(self._named(fact), 5, last)

    def form(self, fact: str, singular: str, plural: str) -> str:
        return singular if len(self._named(fact)) == 1 else plural

    def was(self, fact: str) -> str:
        """A variable and its verb."""
        return f"{self.words(fact)} {self.names.was(self[fact])}"

    def _named(self, fact: str) -> list[str]:
        return list(dict.fromkeys(map(self.names.words, terms_of(self[fact]))))


def terms_of(fact: str | Iterable[str | list[str]]) -> list[str]:
    return [fact] if isinstance(fact, str) else [name if isinstance(name, str) else name[0] for name in fact]


class Limitation(NamedTuple):
    """Its texts are clauses, without a capital or a full stop."""

    general: str
    """True of every finding of the code, for those whose facts were not stored."""
    specific: Callable[[Case], str] | None = None
    """It may be empty, where the facts add nothing to the general one."""
    in_summary: str | Callable[[Case], str] = ""
    """Where it puts the main estimate itself in doubt."""
    about: str = ""
    """The fact that names its terms, if it may spare the main estimate."""
    even_as_note: bool = False
    """Whether an author would state it, where it touches the main estimate, though it is no warning."""
    leads_summary: bool = False
    """Whether no other caveat may crowd it out."""

    def summarised(self, case: Case) -> str:
        return self.in_summary if isinstance(self.in_summary, str) else self.in_summary(case)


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
    return f"{hazard}s were not proportional for {listed(named, 5)}, so {ratios} over follow-up"


def _odds(case: Case) -> str:
    if not case["terms"]:
        if not case.least_proportional:
            return ""
        return (
            "the proportional odds assumption did not hold, most clearly for "
            f"{case.names.words(case.least_proportional)}, so the ratios are averages over the outcome's "
            "thresholds"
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
    return f"with {' and with '.join(named) if len(named) == 2 else listed(named, 5)}"


def _few_events(case: Case) -> str:
    if "events" in case.facts:
        basis = counted(case["events"], "event")
    elif "rarest" in case.facts:  # which may be the non-events
        basis = f"{counted(case['cases'], singular(case.unit), case.unit)} with the least common outcome"
    else:
        return ""
    return f"with only {basis} for {counted(case['parameters'], 'parameter')}, the estimates may be too extreme"


def _separation(case: Case) -> str:
    if not case["infinite"]:
        return ""
    cells = [found["cell"] for found in case.facts.get("cells", ())]
    where = "for all observations" if case.facts.get("complete") else "for some observations"
    is_wider = any(case.facts.get(fact) for fact in ("pattern", "complete", "several_equations"))
    if 0 < len(cells) <= MOST_PLACES and all(len(cell) == 1 for cell in cells) and not is_wider:
        where = listed(case.names.among(name, level) for cell in cells for name, level in cell.items())
    lacking = f"not every coefficient of {case.words('infinite')} had a finite estimate"
    if set(terms_of(case["infinite"])) <= set(case.lone):
        lacking = f"there was no finite estimate for {case.words('infinite', 'or')}"
    return f"the outcome was predicted perfectly {where} (separation), so {lacking}"


def _collinear(case: Case) -> str:
    subject = case.words("coefficients")
    if "partners" not in case.facts:
        return f"some coefficients of {subject} could not be estimated for {case.words('outcome')}"
    others = listed(case.names.words(name) for name in case["partners"] if name != "Intercept")
    if case["dropped"]:
        return f"we left out {subject} because of collinearity{f' with {others}' if others else ''}"
    return (
        f"some coefficients of {subject} could not be estimated, because of "
        f"collinearity{f' with {others}' if others else ''}"
    )


def _absorbed(case: Case) -> str:
    subject = case.words("coefficients") if case["whole"] else f"some levels of {case.words('coefficients')}"
    partners = f" and {case.words('partners')}" if case["partners"] else ""
    return f"the association with {subject} could not be separated from the fixed effects{partners}"


def _empty_cells(case: Case) -> str:
    if len(case["cells"]) == 1:
        names = case.names
        levels = listed(f"{names.words(name)} ({names.level(name, at)})" for name, at in case["cells"][0].items())
        return f"one combination of {levels} did not occur, so comparisons with it could not be estimated"
    variables = listed(dict.fromkeys(case.names.words(name) for cell in case["cells"] for name in cell))
    return f"some combinations of {variables} did not occur, so comparisons with them could not be estimated"


def _missing(case: Case) -> str:
    gaps = listed(dict.fromkeys(case.names.words(gap["switch"]) for gap in case.facts.get("structures", ())))
    structure = f", and whether values were recorded depended on {gaps}" if gaps else ""
    share = case["left_out"] / case["eligible"]
    if (columns := case.facts.get("missing")) and all(name in case.dropping_out for name in columns):
        return (
            f"the outcome was missing at {share:.0%} of visits, and the estimates may be biased if that depended on "
            "the unrecorded values themselves (missing not at random)"
        )
    excluded = f"those excluded for missing values ({share:.0%})"
    if case.shares:
        return (
            f"{excluded} differed from the rest in how often they had the outcome ({case.shares}){structure}, "
            "so the estimates may be biased"
        )
    return f"the estimates may be biased if {excluded} differed from the rest{structure}"


def _lost_levels(case: Case) -> str:
    if "levels" not in case.facts:  # they may identify people
        return ""
    levels = listed((case.names.level_words(case["column"], level) for level in case["levels"]), 5, "or")
    return (
        f"no {case.unit} in the analysis had {case.words('column')} recorded as {levels}, so the "
        f"results do not extend to such {case.unit}"
    )


def _influence(case: Case) -> str:
    count = len(case["rows"])
    many = "two" if count == 2 else "several"  # only the most influential are stored
    records, them = ("one observation was", "it") if count == 1 else (f"{many} observations were", "them")
    largest = case["largest"]  # in whole numbers, so that similar models share a sentence
    size = f" ({'largest ' * (count > 1)}Cook's distance above {int(largest)})" if 1 < largest < HUGE_DISTANCE else ""
    return f"{records} highly influential{size}, so the estimates may be sensitive to {them}"


def _follow_up(case: Case) -> str:
    if not (wording := case.wording):
        return (
            f"follow-up was too short for some absolute estimates by {case.words('term')}"
            if "term" in case.facts
            else ""
        )
    times = listed(map(wording.moment, case.facts.get("times") or [case["time"]]), last="or")
    lost = f"the {wording.risk} by {times} could not be estimated"
    if "count" in case.facts:
        strata = "one stratum" if case["count"] == 1 else f"{in_words(case['count'])} strata"
        return f"{lost} for the whole sample, because follow-up did not cover that time in {strata}"
    if "term" not in case.facts:
        return f"{lost}, because follow-up {_span(wording, min(case['times']), case['first'], case['last'])}"
    places = listed(case.names.places(case["term"], case["levels"]), 5, "or")
    if len(case["levels"]) > 1:
        return f"{lost} {places}, because follow-up in those groups did not cover that time"
    first, last = case["spans"][0]
    return f"{lost} {places}, because follow-up in that group {_span(wording, case['time'], first, last)}"


def _span(wording: OutcomeWords, time: float, first: float, last: float) -> str:
    """The follow-up that missed a time."""
    start, end = (wording.moment(float(f"{moment:.{max(3, len(str(int(moment))))}g}")) for moment in (first, last))
    return f"ran only from {start} to {end}" if time <= first else f"ended at {end}"


def _few_clusters_for(case: Case) -> str:
    counts = set(case["support"].values())
    few = in_words(max(counts)) if len(counts) == 1 else f"{in_words(min(counts))} to {in_words(max(counts))}"
    if not set(case["support"]) <= set(case.lone):  # the count is that of a term's sparsest level
        bound = "fewer than ten" if max(counts) < 10 else f"only {few}"  # so that similar models share a sentence
        return (
            f"{case.form('support', 'at least one coefficient', 'some coefficients')} of {case.words('support')} "
            f"rested on {bound} clusters, so the confidence intervals concerned may be too narrow"
        )
    return (
        f"only {few} of the {case['clusters']:,} clusters carried information on {case.words('support')}, so "
        f"{case.form('support', 'its', 'their')} confidence intervals may be too narrow"
    )


def _lonely(case: Case) -> str:
    count = len(case["lonely"]) + case["unnamed"]
    strata = "one stratum" if count == 1 else f"each of {in_words(count)} strata"
    return f"there was a single sampling unit in {strata}, so the standard errors may be overstated"


def _of_file_rows(one: str, several: str) -> Limitation:
    def specific(case: Case) -> str:
        count = len(case["row_numbers"])
        return (
            f"one row of the source file {one}"
            if count == 1
            else f"{in_words(count)} rows of the source file {several}"
        )

    return Limitation(f"some rows of the source file {several}", specific)


def _of_some_values(reason: str) -> Limitation:
    def specific(case: Case) -> str:
        values = "one value" if case["rows"] == 1 else f"{in_words(case['rows'])} values"
        return f"we treated {values} of {case.words('column')} as missing, {reason}"

    return Limitation(f"we treated some values as missing, {reason}", specific)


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


def _one_cluster(case: Case) -> str:
    terms, subject = terms_of(case["terms"]), case.words("terms")
    if len(terms) == 1 and terms[0] in case.adopter:
        return f"only one {case.adopter[terms[0]]} adopted {subject}, so the estimate has no confidence interval"
    if not set(terms) <= set(case.lone):
        return f"some coefficients of {subject} rested on a single cluster, and have no confidence interval"
    estimates, have = case.form("terms", "estimate", "estimates"), case.form("terms", "has", "have")
    return f"the {estimates} for {subject} rested on a single cluster, and {have} no confidence interval"


def _one_cluster_in_summary(case: Case) -> str:
    terms = set(terms_of(case.facts.get("terms", ())))
    if terms & case.adopter.keys() or terms and terms <= set(case.lone):
        return _one_cluster(case) if len(terms) == 1 else "the estimate rested on a single cluster, and has no interval"
    return ""


def _no_test(what: str) -> Limitation:
    return Limitation(
        f"there were too few {what} for an overall test of some terms",
        lambda case: f"there were too few {what} for an overall test of {case.words('terms', 'or')}",
    )


def _of_a_column(template: str) -> Limitation:
    return Limitation(template.format("a variable"), lambda case: template.format(case.words("column")))


HUGE_DISTANCE = 1000
MOST_PLACES = 3
TOO_NARROW = "the confidence intervals may be too narrow"

LIMITATIONS = {
    "crosscheck": Limitation(
        "an independent calculation did not confirm some results, so they should not be relied on",
        lambda case: (
            f"an independent calculation did not confirm the {COMPARED[case['quantity']].name}, so the results should "
            "not be relied on"
        ),
    ),
    # The model's assumptions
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
    "identifier": _of_a_column("we fitted {} as a quantity, although its values resemble identifiers"),
    # Too little information
    "few-events": Limitation(
        "the data were few for the number of parameters, so the estimates may be too extreme",
        _few_events,
        "the data were sparse, so the estimates may be too extreme",
    ),
    "separation": Limitation(
        "the outcome was predicted perfectly in part or all of the data (separation), so some coefficients had no "
        "finite estimate",
        _separation,
    ),
    "collinear": Limitation("some coefficients could not be estimated, because of collinearity", _collinear),
    "empty-cell": Limitation(
        "some combinations of levels did not occur, so comparisons with them could not be estimated", _empty_cells
    ),
    "constant": Limitation(
        "a variable did not vary, and was left out of the model",
        lambda case: f"{case.words('term')} did not vary, and {case.names.was(case['term'])} left out of the model",
    ),
    "constant-within-sets": Limitation(
        "some variables did not vary within matched sets, so their associations could not be estimated",
        lambda case: (
            f"cases did not differ from their matched controls in {case.words('coefficients')}, so "
            f"{case.form('coefficients', 'that association', 'those associations')} could not be estimated"
            if all(isinstance(name, str) or not name[1] for name in case["coefficients"])
            else f"some comparisons by {case.words('coefficients')} could not be made, because cases did not differ "
            "from their matched controls"
        ),
    ),
    "uninformative-sets": Limitation(
        "most matched sets lacked a case or a control, and so carried no information",
        lambda case: (
            f"only {case['sets'] - case['without_cases'] - case['without_controls']:,} of the {case['sets']:,} matched "
            "sets had both a case and a control, and the estimates rest on those"
        ),
    ),
    "absorbed-predictor": Limitation("some associations could not be separated from the fixed effects", _absorbed),
    "beyond-follow-up": Limitation(
        "follow-up did not cover every chosen time, so some absolute estimates are not given", _follow_up
    ),
    # Standard errors
    "absorbed-robust": Limitation(
        "the standard errors did not allow for the many fixed effects, so the confidence intervals are too narrow",
        in_summary=TOO_NARROW,
    ),
    "absorbed-unclustered": Limitation(
        f"the standard errors were not clustered, so {TOO_NARROW}",
        lambda case: f"the standard errors were not clustered by {case.words('effect')}, so {TOO_NARROW}",
        even_as_note=True,
    ),
    "few-clusters": Limitation(
        f"there were few clusters, so {TOO_NARROW}",
        lambda case: f"there were only {in_words(case['clusters'])} clusters, so {TOO_NARROW}",
        f"with so few clusters, {TOO_NARROW}",
    ),
    "few-degrees": Limitation(
        "few clusters informed some estimates, so their confidence intervals are approximate",
        lambda case: (
            f"few clusters carried information on {case.words('degrees')} (as few as "
            f"{min(case['degrees'].values()):.1f} degrees of freedom), so {case.form('degrees', 'its', 'their')} "
            "confidence intervals are approximate"
        ),
    ),
    "term-in-few-clusters": Limitation(
        "few clusters informed some estimates, so their confidence intervals may be too narrow",
        _few_clusters_for,
        "few clusters informed this estimate, so its interval may be too narrow",
        "support",
    ),
    "nested-in-clusters": Limitation(
        "some coefficients rested on a single cluster, and have no confidence interval",
        _one_cluster,
        _one_cluster_in_summary,
        "terms",
    ),
    "no-cluster-test": _no_test("clusters"),
    "no-survey-test": _no_test("sampling units"),
    "lonely-unit": Limitation(
        "at least one stratum had a single sampling unit, which tends to overstate the standard errors", _lonely
    ),
    "few-design-degrees": Limitation(
        f"the survey had few sampling units, so {TOO_NARROW}",
        lambda case: (
            f"the survey's design had only {counted(case['units'] - case['strata'], 'degree')} of freedom, so "
            f"{TOO_NARROW}"
        ),
    ),
    # The bootstrap
    "absorbed-bootstrap": Limitation(
        "resampling broke up the fixed effects' small groups, so the bootstrap intervals are unreliable"
    ),
    "bootstrap-separation": Limitation(
        "some bootstrap resamples had no finite estimate, so some bootstrap intervals are unbounded",
        lambda case: (
            f"an estimate was infinite in {case['count']:,} of the {case['replicates']:,} bootstrap resamples, so some "
            "bootstrap intervals are unbounded"
        ),
    ),
    "bootstrap-missing": Limitation(
        "some bootstrap resamples could not estimate every coefficient, so some bootstrap intervals may be too narrow",
        lambda case: (
            f"not every coefficient could be estimated in {case['count']:,} of the {case['replicates']:,} bootstrap "
            "resamples, so some bootstrap intervals may be too narrow"
        ),
    ),
    "bootstrap-failed": Limitation(
        "some bootstrap resamples did not converge, and the bootstrap intervals rest on the others",
        lambda case: (
            f"the fit failed in {case['count']:,} of {case['replicates']:,} bootstrap resamples, and the bootstrap "
            "intervals rest on the others"
        ),
    ),
    "few-resamples": Limitation(
        "there were too few resamples for stable bootstrap intervals",
        lambda case: f"with only {counted(case['replicates'], 'resample')}, the bootstrap intervals are unstable",
    ),
    "bootstrap-separated-data": Limitation(
        "some coefficients were separated, so their size is set by the penalty and not by the data",
        lambda case: (
            f"some coefficients of {case.words('terms')} were separated, so their size is set by the penalty and not "
            "by the data"
        ),
    ),
    # Rows that were lost, and values that were imputed
    "missing": Limitation(
        "the estimates may be biased if those excluded for missing values differed from the rest", _missing
    ),
    "level-lost": Limitation(
        "some categories occurred only in excluded records, so the results do not extend to them", _lost_levels
    ),
    "singletons": Limitation(
        "the results describe only the groups that were observed more than once",
        lambda case: (
            f"we excluded {case['left_out']:,} of {case['eligible']:,} observations as singletons, so the results "
            "describe only the groups that were observed more than once"
        ),
    ),
    "mostly-missing": Limitation(
        "a variable was mostly missing, so the results rest heavily on the imputation",
        lambda case: (
            f"{case.was('column')} missing in {case['missing'] / case['rows']:.0%} of records, so the results rest "
            "heavily on the imputation"
        ),
        lambda case: f"{case.was('column')} largely imputed" if "column" in case.facts else "many values were imputed",
        "column",
    ),
    "few-imputations": Limitation(
        "there were too few imputations for stable confidence intervals",
        lambda case: (
            f"with only {in_words(case['sets'])} imputations, the confidence interval for {case.words('term')} is "
            "unstable"
        ),
    ),
    "imputation-drift": Limitation(
        "the imputation had not converged, so the estimates may depend on its starting values",
        lambda case: (
            f"the imputation of {case.words('columns')} had not converged, so the estimates may depend on its starting "
            "values"
        ),
    ),
    # Further analyses
    "nothing-excluded": Limitation(
        "no further observations were excluded, so the results are those of the main analysis"
    ),
    "validation-same-data": Limitation(
        "the model was validated on the data that it was fitted to, which overstates its performance",
        in_summary="the validation used the development data, and so overstates performance",
    ),
    # How the file was read
    "uncalculated": _of_some_values("because the source file held formulas without results"),
    "long-number": _of_a_column("long codes in {} lost their last digits, so different codes may have been merged"),
    "text-codes": _of_a_column("the values of {} may be codes, but were treated as numbers"),
    "number-format": _of_a_column(
        "the values of {} mixed percentages with plain numbers, and we assumed a common scale"
    ),
    "missing-text": _of_some_values("although the entry may denote a real category"),
    "two-digit-year": _of_a_column("the years in {} had two digits, so their century was assumed"),
    "totals-row": _of_file_rows("may be a total, but was treated as data", "may be totals, but were treated as data"),
    "short-rows": _of_file_rows(
        "was incomplete, so its values may be misaligned", "were incomplete, so their values may be misaligned"
    ),
}

OF_A_FORMULA = ("collinear", "constant", "constant-within-sets", "empty-cell", "absorbed-predictor", "derived-column")
"""Found before any fitting, and so stored without the name of their model."""

OF_THE_BOOTSTRAP = (
    "absorbed-bootstrap",
    "bootstrap-separation",
    "bootstrap-missing",
    "bootstrap-failed",
    "few-resamples",
)
"""They limit only bootstrap intervals, so a manuscript that shows none leaves them to the analyst's notes."""

UNSTATED = {
    "event": "The methods and every table name the event that was modelled, so no reader can mistake it.",
    "exhibit": "A table or figure that was left out changes no result, and no reader expects it.",
}
"""The codes of warnings that the manuscript does not state, each with the reason."""
