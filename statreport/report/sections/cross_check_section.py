"""What the cross-check compared, and who compared it: a sentence for Methods, and the appendix's table."""

from collections.abc import Iterator, Sequence

from statreport.errors import counted, listed
from statreport.findings.compared import CHECKERS, COMPARED
from statreport.report import digits
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes
from statreport.report.prose import capital, pointing
from statreport.results.check_records import Checker, Coverage, CrossCheck
from statreport.text.bibliography import Source
from statreport.text.document import Block, Column, Paragraph, Row, Table, Text, cite, joined

OF_EACH_SET = ("coefficients", "std_errors")


def methods_sentences(view: ModelView) -> Text:
    """A disagreement is told alone."""
    check = view.model.crosscheck
    failed = [name for name in check.differences if not check.agrees_on(name)]
    told = failed or [name for name in check.differences if COMPARED[name].leading]
    verb = "did not confirm" if failed else "confirmed"
    sentences: list[Text] = [f"The fit was not cross-checked: {check.reason}."] if check.reason else []
    if check.sampled:
        told = ["coefficients"]
    for checker in CHECKERS:
        names = [name for name in told if check.checker(name) == checker]
        # Where it is not known who compared the rest, only what is known is told.
        if names and (checker or failed or not sentences):
            sentences.append((_who(view, checker), f" {verb} {_what(view, names, failed=bool(failed))}."))
    return joined(sentences)


def _who(view: ModelView, checker: Checker | None) -> Text:
    if checker == "statsmodels":
        return (
            f"An independent calculation by statsmodels {view.results.versions['statsmodels']}",
            cite(Source.STATSMODELS),
        )
    return capital(CHECKERS[checker])


def _what(view: ModelView, names: Sequence[str], *, failed: bool) -> str:
    check = view.model.crosscheck
    imputation = view.model.imputation
    parts = []
    for name in names:
        coverage = check.compared.get(name)
        partly = coverage and coverage.estimates < coverage.reported and not failed
        words = f"{'some of ' if partly else ''}the {COMPARED[name].name}"
        if name in OF_EACH_SET and check.sets and imputation:
            words += f" in {check.sets} of the {imputation.sets:,} imputed sets"
        parts.append(words)
    text = listed(parts, 20, "or" if failed else "and")
    if check.sampled:
        text += f" of a subsample of {check.sampled:,} rows"
    if 0 < check.outcomes < len(view.model.outcomes):
        text += f", for {check.outcomes} of the outcomes"
    return text


def blocks(view: ModelView) -> Iterator[Block]:
    check = view.model.crosscheck
    if check.reason:
        yield Paragraph(f"The cross-check of the fit was skipped: {check.reason}.")
    if check.differences:
        verdict = "Not every" if check.status == "differs" else "Every"
        yield pointing(f"{verdict} quantity that was cross-checked agreed within its tolerance.", "crosscheck")
        yield _agreement(view, check)
    for place, other in enumerate(view.results.fitted[1:], 1):
        check = other.crosscheck
        verdicts = {"skipped": f"was skipped: {check.reason}", "agreed": "agreed", "differs": "did not agree"}
        noun = "model" if place < len(view.results.models) else "outcome"
        yield Paragraph(f'For the {noun} "{other.name}", the cross-check {verdicts[check.status]}.')


def small(value: float | None, below: str = "<", exactly: str = "") -> str:
    """Below this, digits are rounding noise that differs between machines."""
    if value is None:
        return f"{exactly}not finite"
    return f"{below}10⁻⁸" if value < 1e-8 else exactly + digits.scientific(value, 2)


def _agreement(view: ModelView, check: CrossCheck) -> Table:
    rows = []
    for name, value in check.differences.items():
        title = capital(COMPARED[name].name) + (f", {unit}" if (unit := COMPARED[name].unit) else "")
        if name == "log_likelihood":
            title = f"{method_notes.log_likelihood(view)}, per 1,000 cases if there are more"
        by = check.checker(name) or "not recorded"
        verdict = "agreed" if check.agrees_on(name) else "differs"
        rows.append(Row([title, by, small(value), digits.plain(check.tolerances[name]), verdict]))
    titles = ["Quantity", "Compared by", "Largest difference", "Tolerance", "Verdict"]
    columns = [Column(title, numeric=place > 1) for place, title in enumerate(titles)]
    return Table("crosscheck", "The cross-check", columns, rows, [*_how(view, check), *_how_many(check)])


def _how(view: ModelView, check: CrossCheck) -> Iterator[str]:
    if check.sampled:
        yield (
            f"Both sides fitted a subsample of {check.sampled:,} randomly chosen rows afresh ({check.peer}), so "
            "the reported estimates themselves were not compared."
        )
    elif "variances" in check.differences:
        yield (
            "The restricted likelihood and the coefficients were worked out again at the reported variance components"
            f"{f' ({check.peer})' if check.peer else ''}. The difference in those components is the step that remains "
            "to a higher likelihood."
        )
    elif "visit_covariance" in check.differences:
        yield (
            "statsmodels fitted generalised least squares at the reported covariance of the visits. That covariance "
            "was judged by a second restricted likelihood; its difference is the step that remains to the optimum."
        )
    elif check.checker("coefficients") == "statsmodels" and "coefficients" in check.differences:
        yield f"statsmodels fitted the same problem from its own start ({check.peer})."
    elif not check.refitted and view.model.convergence:
        yield (
            "The fit was judged by a second likelihood, evaluated on all rows at the reported coefficients; their "
            "difference is the step that remains to the optimum."
        )
    if any(check.checker(name) == "statreport" for name in check.differences):
        yield "Compared by statreport: by its second implementation, which shares no mathematics with the first."
    if check.absorbed_by == "dummies":
        yield "The check first removed the fixed effects by a regression on their indicators."
    elif check.absorbed_by:
        yield "The fixed effects were too many for indicators, so the check removed them by SciPy's LSMR."
    if check.sets:
        yield f"The first {check.sets} imputed sets were checked, each by itself."
    if check.profile_limits:
        yield f"The likelihood was maximised at {counted(check.profile_limits, 'profile limit')}."
    if check.resamples:
        yield f"The check also covered {counted(check.resamples, 'bootstrap resample')}."


def _how_many(check: CrossCheck) -> Iterator[str]:
    for name, coverage in check.compared.items():
        if numbers_compared := _counts(coverage):
            yield f"{capital(COMPARED[name].name)}: {numbers_compared}."
    yield "Nothing else was compared."


def _counts(coverage: Coverage) -> str:
    values = counted(coverage.estimates, "value")
    if coverage.estimates < coverage.reported:
        values = f"{coverage.estimates:,} of {counted(coverage.reported, 'value')}"
    others = [(coverage.errors, "standard error"), (coverage.limits, "limit"), (coverage.p_values, "p-value")]
    return listed([values] * bool(coverage.reported) + [counted(count, noun) for count, noun in others if count])
