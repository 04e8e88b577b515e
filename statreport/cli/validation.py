"""What validate prints."""

from typing import Any

from statreport.document import Column, Row, Table
from statreport.render import terminal

Verdict = dict[str, Any]


def _number(value: float, pattern: str) -> str:
    return "" if value != value else format(value, pattern)


def _print(caption: str, titles: list[str], rows: list[list[str]]) -> str:
    return terminal.grid(
        Table(
            "",
            caption,
            [Column(title, numeric=bool(place)) for place, title in enumerate(titles)],
            list(map(Row, rows)),
        )
    )


def battery_table(verdicts: dict[str, Verdict]) -> str:
    rows = [
        [
            name,
            *(
                ["", ""]
                if v["status"] == "skipped"
                else [f"{max(v['differences'].values()):.1e}", f"{v['tolerance']:g}"]
            ),
            v["status"],
        ]
        for name, v in verdicts.items()
    ]
    agreed = sum(verdict["status"] == "agreed" for verdict in verdicts.values())
    table = _print("statreport beside statsmodels", ["Model", "Largest difference", "Tolerance", "Verdict"], rows)
    return f"{table}\n\n{agreed} of {len(rows)} models agreed."


def model_tables(verdict: Verdict) -> str:
    if verdict["status"] == "skipped":
        return f"The cross-check was skipped: {verdict['reason']}."
    several = len({row["outcome"] for row in verdict["rows"]}) > 1
    rows = [
        [
            f"{row['outcome']}: " * several + row["term"] + ("" if row["level"] is None else f" = {row['level']}"),
            *(_number(row[key], ".9g") for key in ("estimate", "peer_estimate", "std_error", "peer_std_error")),
        ]
        for row in verdict["rows"]
    ]
    caption = (
        f"statreport beside statsmodels ({verdict['peer']})"
        + f", on a subsample of {verdict['sampled'] or 0:,} rows" * bool(verdict["sampled"])
    )
    differences = [
        [name.replace("std_", "standard ").replace("_", "-"), f"{size:.1e}"]
        for name, size in verdict["differences"].items()
    ]
    return "\n\n".join([
        _print(caption, ["Term", "statreport", "statsmodels", "SE, statreport", "SE, statsmodels"], rows),
        _print("Largest differences (coefficients in standard errors)", ["Quantity", "Difference"], differences),
        f"Verdict: {verdict['status']} (tolerance {verdict['tolerance']:g}).",
    ])  # fmt: skip
