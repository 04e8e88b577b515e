"""What validate prints."""

from statreport.findings.compared import COMPARED
from statreport.questions.checking.verdicts import closest_call
from statreport.render import terminal
from statreport.results.check_records import CrossCheck
from statreport.text.document import Column, Row, Table


def _grid(caption: str, titles: list[str], rows: list[list[str]]) -> str:
    columns = [Column(title, numeric=place > 0) for place, title in enumerate(titles)]
    return terminal.grid(Table("", caption, columns, [Row(cells) for cells in rows]))


def battery_table(verdicts: dict[str, CrossCheck]) -> str:
    rows = []
    for name, verdict in verdicts.items():
        if verdict.status == "skipped":
            rows.append([name, "", "", "", "skipped"])
            continue
        closest = closest_call(verdict)[1]
        fitted_by = "statsmodels" if verdict.refitted else "statreport"
        rows.append([name, fitted_by, f"{closest.size:.1e}", f"{closest.tolerance:g}", verdict.status])
    agreed = sum(verdict.status == "agreed" for verdict in verdicts.values())
    titles = ["Model", "Second fit", "Largest difference", "Tolerance", "Verdict"]
    table = _grid("statreport beside a second fit", titles, rows)
    return f"{table}\n\n{agreed} of {len(rows)} models agreed."


def model_tables(verdict: CrossCheck, pseudo: bool = False) -> str:
    """`pseudo` says that there are sampling weights, under which the likelihood is a pseudo-likelihood."""
    if verdict.status == "skipped":
        return f"The cross-check was skipped: {verdict.reason}."
    several = len({row.outcome for row in verdict.rows}) > 1
    rows = []
    for row in verdict.rows:
        term = row.term if row.level is None else f"{row.term} = {row.level}"
        numbers = (row.estimate, row.peer_estimate, row.std_error, row.peer_std_error)
        values = ("" if number is None else f"{number:.9g}" for number in numbers)
        rows.append([f"{row.outcome}: {term}" if several else term, *values])
    caption = f"statreport beside statsmodels' fit ({verdict.peer})"
    if not verdict.refitted:
        caption = "statreport beside its second implementation, evaluated on all rows without a refit"
    titles = {name: compared.name for name, compared in COMPARED.items()}
    if pseudo:
        titles["log_likelihood"] = f"pseudo-{titles['log_likelihood']}"
    differences = []
    for name, size in verdict.differences.items():
        shown = "not finite" if size is None else f"{size:.1e}"
        differences.append([titles[name], verdict.checker(name) or "", shown, f"{verdict.tolerances[name]:g}"])
    largest = "Largest differences (coefficients in standard errors)"
    parts = [
        _grid(caption, ["Term", "statreport", "Check", "SE, statreport", "SE, check"], rows),
        _grid(largest, ["Quantity", "Compared by", "Difference", "Tolerance"], differences),
        "Compared by statreport: by its second implementation.",
        f"Verdict: {verdict.status}.",
    ]
    return "\n\n".join(parts)
