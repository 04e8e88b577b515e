"""Where the data had too little information."""

from statreport.errors import counted, listed
from statreport.report.limitations.case import Case, Limitation, terms_of
from statreport.report.outcomes.outcome_words import OutcomeWords
from statreport.text.english import in_words, singular

MOST_PLACES = 3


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


LIMITATIONS = {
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
}
