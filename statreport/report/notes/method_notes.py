"""How the methods that ran are described, in footnotes and in the methods section alike."""

import re

from statreport.errors import counted
from statreport.report.digits import plain
from statreport.report.model_view import ModelView
from statreport.report.notes import (
    imputation_notes,
    instrument_notes,
    method_sources,
    random_notes,
    risk_notes,
    survey_notes,
)
from statreport.report.outcomes import group_words
from statreport.report.prose import capital
from statreport.report.stored_values import known
from statreport.results.description import BootstrapSummary
from statreport.text.bibliography import Source
from statreport.text.document import Text, cite, joined, parts_of, plain_text
from statreport.text.english import in_sentence, singular

BOOTSTRAP_METHODS = {"percentile": "percentile", "bca": "bias-corrected and accelerated (BCa)", "basic": "basic"}


def model_name(view: ModelView) -> str:
    penalty = "Firth" if view.model.penalty == "firth" else view.model.penalty
    return f"{penalty}-{view.spelt('penalised')} {view.measure.model}" if penalty else view.measure.model


def model_noun(view: ModelView) -> str:
    """The same, to take an article or a plural, as "two-stage least squares" cannot."""
    return f"{model_name(view).removesuffix(' regression')} regression"


def log_likelihood(view: ModelView) -> str:
    """The name of the log-likelihood. A sum with sampling weights is not the likelihood of any data."""
    pseudo = "pseudo-" if view.study.unequal_weights else ""
    restricted = (
        "restricted " if view.model.mixed and view.model.mixed.method == "REML" or view.model.visit_covariance else ""
    )
    return capital(f"{restricted}{view.traits.likelihood}{pseudo}log-likelihood")


def standard_errors(view: ModelView) -> str:
    if view.score.matched and not view.model.clusters:
        return f"{'jackknife ' * (view.model.covariance == 'jackknife')}standard errors that allow for the pairs"
    errors = _errors_of_the_sample(view)
    if view.score.matched:
        return errors + (" and by matched pair" if view.model.pairs_cross_clusters else ", within which the pairs lay")
    return f"{errors}, allowing for the estimation of the propensity score" if errors and view.score else errors


def _errors_of_the_sample(view: ModelView) -> str:
    model = view.model
    if model.survey:
        return survey_notes.standard_errors(view, model.survey)
    if model.clusters and model.robust:
        if list(model.cluster_counts) == [model.n] and not view.score.matched:  # one row is no cluster
            return f"robust {'(jackknife) ' * (model.covariance == 'jackknife')}standard errors"
        errors = "jackknife standard errors" if model.covariance == "jackknife" else "standard errors"
        ways = zip(view.study.cluster_columns, model.cluster_counts, strict=False)
        sized = " and ".join(f"{cluster_words(view, column, count)} ({count:,} clusters)" for column, count in ways)
        return f"{errors} robust to {'two-way ' * model.two_way}clustering by {sized}"
    if model.covariance == "scaled":
        if model.error_scale == 1:
            return "model-based standard errors, as the counts varied no more than the model allows"
        return "standard errors scaled up for overdispersion (Pearson's χ²)"
    return f"robust ({robust_kind(view)}) standard errors" if model.robust else ""


def cluster_words(view: ModelView, column: str, count: int) -> str:
    """The study's own word, where the clusters are its people and their column has no label."""
    if view.people and view.people.number == count and not view.names.is_named(column):
        return singular(view.people.plural)
    return _column_words(view, column)


def _column_words(view: ModelView, column: str) -> str:
    """A column that is named by one word, as "School" is, needs no capital."""
    is_a_word = not view.names.is_named(column) and column.isalpha() and column.istitle() and len(column) > 3
    return column.lower() if is_a_word else view.names.words(column)


def clustered_by(view: ModelView) -> str:
    return " and ".join(_column_words(view, column) for column in view.study.cluster_columns)


def robust_kind(view: ModelView) -> str:
    """The name of robust errors on independent rows."""
    covariance = view.model.covariance
    if covariance != "jackknife" and view.score.weighted:
        return "sandwich"
    if covariance != "jackknife":
        return "HC0" if covariance == "model" else covariance.upper()
    plain_rows = not (view.model.absorbed or view.model.strata or view.study.unequal_weights)
    return "HC3" if plain_rows else "jackknife"


def kind_of_errors(view: ModelView) -> str:
    model = view.model
    if model.survey:
        return "design-based"
    if view.score.matched and not model.clusters:
        return "clustered by pair"
    if model.pairs_cross_clusters:
        return f"clustered by {clustered_by(view)} and by pair"
    if model.clusters and model.robust:
        return "clustered (jackknife)" if model.covariance == "jackknife" else "clustered"
    if not model.robust or model.error_scale == 1:
        return "model-based"
    return "scaled for overdispersion" if model.covariance == "scaled" else f"robust ({robust_kind(view)})"


def has_joint_tests(view: ModelView) -> bool:
    return any(test.df > 1 for test in view.predictors.values())


def inference(view: ModelView) -> str:
    return plain_text(joined([cited_inference(view), instrument_notes.inference(view)]))


def has_no_errors(view: ModelView) -> bool:
    """Whether every estimate of every model rests on one cluster."""
    rows = [row for model in view.results.fitted for row in model.coefficients if row.term != "Intercept"]
    is_nested = any(finding.code == "nested-in-clusters" for finding in view.results.findings)
    others = view.results.sensitivity or any(row.std_error is not None for row in view.model.event_study)
    return is_nested and not others and all(row.std_error is None for row in rows)


def cited_inference(view: ModelView) -> Text:
    """What a reader needs, without the degrees of freedom and the kinds of joint test."""
    if has_no_errors(view):
        errors = f"Standard errors clustered by {clustered_by(view)}"
        return f"{errors} could not be estimated, so we give no confidence intervals or p-values."
    model = view.model
    errors = standard_errors(view)
    told: Text
    if model.imputation and not view.shrunk:
        each = (f", each {view.spelt('analysed')} with {errors}", method_sources.of_errors(view), ",") if errors else ""
        sets = f"Estimates from the {model.imputation.sets:,} imputed sets"
        told = (sets, each, " were pooled by Rubin's rules", cite(Source.RUBIN), ".")
    elif errors and not view.shrunk and model.interval != "profile":
        based = f"Confidence intervals and p-values were based on {errors}"
        sources, degrees = method_sources.of_errors(view), _approximate_degrees(view)
        told = (based, "" if sources in parts_of(degrees) else sources, degrees, ".")
    else:
        told = _of_the_model(view)
    if not (of_counts := risk_notes.inference_of_counts(view)):
        return told
    has_others = model.subgroups or model.tests or model.contrasts or has_joint_tests(view)
    return joined([of_counts, led_in("Otherwise", told) if has_others else ""])


def _approximate_degrees(view: ModelView) -> Text:
    """Only a style that prints test statistics shows them."""
    if view.style.states_statistics and view.model.covariance == "jackknife" and not view.model.survey:
        return (", with degrees of freedom by Satterthwaite's approximation", cite(Source.BELL_MCCAFFREY))
    return ""


def led_in(lead_in: str, told: Text) -> Text:
    first, *rest = filter(None, parts_of(told))
    assert isinstance(first, str)
    return (f"{lead_in}, {in_sentence(first)}", *rest)


def inference_in_full(view: ModelView) -> Text:
    if has_no_errors(view):
        return cited_inference(view)
    of_counts, told = risk_notes.inference_of_counts(view), _of_the_model(view)
    return joined([of_counts, led_in("Otherwise", told) if of_counts else told, _asked_wald(view)])


def wald_is_asked(view: ModelView) -> bool:
    return view.model.joint_test == "wald" and not view.model.imputation


def _asked_wald(view: ModelView) -> str:
    made = has_joint_tests(view) or view.model.subgroups or any(test.df > 1 for test in view.model.tests)
    instead = " instead" if view.model.interval == "profile" else ""
    return f"Tests of several coefficients were{instead} Wald F tests." if wald_is_asked(view) and made else ""


def _of_the_model(view: ModelView) -> Text:
    model = view.model
    if view.shrunk:
        return (
            f"The estimates were shrunk by the {model.penalty} penalty (alpha = {plain(known(model.alpha), 3)}). No "
            "p-values are given, because the usual tests do not hold after shrinkage."
        )
    if model.imputation:
        return imputation_notes.inference(model.imputation, standard_errors(view))
    if model.survey:
        return survey_notes.inference(view, model.survey)
    errors = standard_errors(view)
    based = f"Confidence intervals and p-values were based on {errors} and the t distribution"
    scored = model.clusters and has_joint_tests(view) and not wald_is_asked(view)
    joint = " Joint tests were cluster score tests." if scored else ""
    if model.covariance == "jackknife" and model.two_way:
        two_way = (
            ", the fewer of those by either kind of cluster. The variance was the sum of those by each kind, less that "
            "by their combinations, and never less than the latter."
        )
        return (f"{based} with Satterthwaite's degrees of freedom", cite(Source.BELL_MCCAFFREY), two_way + joint)
    if model.covariance == "jackknife":
        return (f"{based} with Satterthwaite's degrees of freedom", cite(Source.BELL_MCCAFFREY), f".{joint}")
    if model.covariance == "scaled" and model.error_scale != 1:
        return f"{based}."
    if model.cluster_test:
        return f"{based} with {survey_notes.degrees(view, min(model.cluster_counts, default=1) - 1)}.{joint}"
    assert model.interval
    if model.visit_covariance:
        singly = (
            "Confidence intervals and p-values were based on t and F distributions with Satterthwaite's degrees of "
            "freedom"
        )
        jointly = (", and joint tests on Kenward and Roger's approximation", cite(Source.KENWARD_ROGER))
        return (singly, () if wald_is_asked(view) else jointly, ".")
    if degrees := random_notes.degrees(view):
        return ("Confidence intervals and p-values were based on t and F distributions", degrees, ".")
    penalised = f"{view.spelt('penalised')} " if model.penalty == "firth" else ""
    # Medians, rates and the log-rank test have methods of their own.
    of_ratios = f" for {view.measure.plural}" if model.survival else ""
    method = {
        "profile": (
            f"Confidence intervals were based on the {penalised}profile likelihood, and p-values on "
            f"{penalised}likelihood-ratio tests"
        ),
        "wald": f"Confidence intervals and p-values{of_ratios} were obtained by the Wald method",
        "t": "Confidence intervals and p-values were based on the t and F distributions",
    }[model.interval]
    return f"{method}, with {errors}." if errors else f"{method}."


def resampled(view: ModelView, facts: BootstrapSummary) -> str:
    """What the bootstrap drew, in the plural."""
    if view.people and view.people.number == facts.units:
        return view.people.plural
    drawn = [grouping for grouping in group_words.groupings(view) if grouping.levels == facts.units]
    if facts.unit == "group" and len(drawn) == 1:
        return group_words.groups(view, drawn[0])
    one_each = facts.unit == "case" or facts.unit == "row" and view.model.n == view.data.analysed
    return view.unit if one_each else f"{facts.unit}s"


def bootstrap(view: ModelView, of_what: str = "") -> str:
    facts = view.model.bootstrap
    return f"{_resampling(view, facts, of_what)}{_of_shrinkage(view)}." if facts else ""


def _resampling(view: ModelView, facts: BootstrapSummary, of_what: str = "") -> str:
    resamples = counted(facts.replicates, "resample")
    if view.people or view.model.n != view.data.analysed or facts.unit != "row":  # single rows go without saying
        resamples += f" of {resampled(view, facts)}"
    if view.model.survey:
        resamples += " within strata (Rao and Wu's rescaled bootstrap)"
    if facts.poisson:
        resamples += " by Poisson weights"
    if view.score.weighted:
        resamples += ", with the propensity score estimated again in each"
    if facts.simulated:
        resamples = f"{counted(facts.replicates, 'data set')} simulated from the fitted model"
    return (
        f"Bootstrap intervals{of_what} were obtained by the {BOOTSTRAP_METHODS[facts.method]} method from {resamples}"
    )


def _of_shrinkage(view: ModelView) -> str:
    return "; they hold alpha fixed, and describe the shrunken estimate, not the true coefficient" * view.shrunk


def bootstrap_in_full(view: ModelView) -> str:
    facts = view.model.bootstrap
    if not facts:
        return ""
    text = _resampling(view, facts)
    few = f"the number of {resampled(view, facts)}"
    if view.model.survey:
        few = "the design's degrees of freedom"
    if facts.drawn < facts.units:
        text += f" ({facts.drawn:,} of {facts.units:,} in each, rescaled to the full size)"
    if view.model.covariance in ("jackknife", "scaled") and not view.shrunk:
        text += ", with the same small-sample correction"
    elif view.model.mixed:
        text += ", and widened to allow for each estimate's degrees of freedom"
    elif facts.widening >= 1.005:
        text += f", and widened by {facts.widening - 1:.0%} as a small-sample correction for {few}"
    return f"{text}{_of_shrinkage(view)}."


def weighting(view: ModelView, *, percentages: bool = True) -> str:
    """For a table of estimates."""
    return " ".join(filter(None, [given_weights(view, percentages=percentages), view.score.note]))


def given_weights(view: ModelView, *, percentages: bool = True) -> str:
    """Those of the data, which apply to what was observed too."""
    name = view.names.words(view.study.weights or "")
    if view.study.weight_type == "sampling" and not percentages:
        return "Estimates were weighted by the sampling weights."
    if view.study.weight_type == "sampling":
        return "Estimates and percentages were weighted by the sampling weights; counts were not."
    return f"The data were grouped, with {name} as frequency weights." if view.study.weights else ""


def sample_of_predictions(view: ModelView) -> str:
    """Probabilities do not depend on the reference category."""
    return re.sub(r"; reference category: .*(?=\. N = )", "", sample(view))


def sample(view: ModelView) -> str:
    """The outcome and N, so that a table stands alone."""
    if view.several:
        return f"N = {view.model.n:,}; each analysis uses the {view.unit} with that outcome recorded."
    if lacking := imputation_notes.imputed_outcomes(view):
        return (
            f"{view.observed.sample_note()} That leaves uncounted {counted(lacking, 'outcome')} that had to be imputed."
        )
    return view.observed.sample_note()
