"""Where rows were left out, or values were imputed."""

from statreport.errors import listed
from statreport.report.limitations.case import Case, Limitation
from statreport.report.prose import named_or_counted
from statreport.text.english import in_words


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
        return f"{excluded} {case.shares}{structure}, so the estimates may be biased"
    return f"the estimates may be biased if {excluded} differed from the rest{structure}"


def _lost_levels(case: Case) -> str:
    if "levels" not in case.facts:  # they may identify people
        return ""
    levels = named_or_counted(
        (case.names.level_words(case["column"], level) for level in case["levels"]), "categories", last="or"
    )
    return (
        f"no {case.unit} in the analysis had {case.words('column')} recorded as {levels}, so the "
        f"results do not extend to such {case.unit}"
    )


LIMITATIONS = {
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
}
