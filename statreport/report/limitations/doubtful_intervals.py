"""Where standard errors or the bootstrap may mislead."""

from statreport.errors import counted
from statreport.report.limitations.case import Case, Limitation, terms_of
from statreport.text.english import in_words

TOO_NARROW = "the confidence intervals may be too narrow"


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


def _unbounded(case: Case) -> str:
    which = f" for {case.words('terms', 'or')}" if case.facts.get("terms") else ""
    return (
        f"an estimate{which} was infinite in {case['count']:,} of the {case['replicates']:,} bootstrap resamples, so "
        f"{'at least one bootstrap interval is' if which else 'some bootstrap intervals are'} unbounded"
    )


def _no_test(what: str) -> Limitation:
    return Limitation(
        f"there were too few {what} for an overall test of some terms",
        lambda case: f"there were too few {what} for an overall test of {case.words('terms', 'or')}",
    )


LIMITATIONS = {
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
            f"the estimates for {case.words('degrees')} rested on few clusters, so the tests had few degrees of "
            "freedom and the confidence intervals are approximate"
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
    "absorbed-bootstrap": Limitation(
        "resampling broke up the fixed effects' small groups, so the bootstrap intervals are unreliable"
    ),
    "bootstrap-separation": Limitation(
        "some bootstrap resamples had no finite estimate, so some bootstrap intervals are unbounded",
        _unbounded,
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
}
