"""Where and how steeply a probability rises along the only predictor. It is part of the section on risks."""

from collections.abc import Iterator

from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes
from statreport.report.number_format import NOT_ESTIMABLE
from statreport.report.prose import pointing
from statreport.report.stored_values import limits_of
from statreport.report.tables.table_parts import stub
from statreport.results.estimate_records import CurveStatus
from statreport.text.document import Block, Column, Row, Table, Text
from statreport.text.english import in_words


def blocks(view: ModelView) -> Iterator[Block]:
    curves = view.model.curves
    located = view.study.design != "case-control"
    whose = "Each outcome's" if view.several else "The"
    by = "its scale (the reciprocal of the coefficient)"
    if located:
        by = f"its location (where the probability is one half) and {by}"
    yield pointing(f"{whose} response curve is summarised by {by}.", "curves", _flat(view))
    titles = ["Location", "Scale"] if located else ["Scale"]
    columns = [stub("Outcome"), *(Column(view.with_ci(title)) for title in titles)]
    rows = []
    for curve in curves:
        cells: list[Text] = [view.wording.subject(curve.outcome)]
        if located:
            cells.append(
                _cell(view, curve.location, limits_of(curve.location_lower, curve.location_upper), curve.status)
            )
        cells.append(_cell(view, curve.scale, limits_of(curve.scale_lower, curve.scale_upper), curve.scale_status))
        rows.append(Row(cells))
    yield Table(
        "curves",
        f"Response curves by {view.names.words(curves[0].term)}",
        columns,
        rows,
        [*_meaning(view, located), *_notes(view)],
    )


def _meaning(view: ModelView, located: bool) -> Iterator[str]:
    curves = view.model.curves
    name = view.names.words(curves[0].term)
    if located:
        yield f"The location is the value of {name} at which the probability is one half."
    change = "adds 1 to the linear predictor"
    if view.measure.ratio:
        change = f"multiplies the {view.measure.modelled} by e (2.72)"
    yield f"The scale is the change in {name} that {change}; it is negative where the probability falls."


def _flat(view: ModelView) -> str:
    flat = sum("unbounded" in (curve.status, curve.scale_status) for curve in view.model.curves)
    if not flat:
        return ""
    which = f"For {in_words(flat)} of the {view.wording.topic}, the" if view.several else "The"
    return f"{which} slope was compatible with zero, which leaves the intervals unbounded."


def _cell(view: ModelView, value: float | None, limits: list[float], status: CurveStatus) -> Text:
    if value is None:
        return NOT_ESTIMABLE
    text = view.numbers.with_limits(view.numbers.amounts(value, *limits))
    return (text, " (unbounded)") if status == "unbounded" else text


def _notes(view: ModelView) -> Iterator[str]:
    yield method_notes.sample(view)
    if view.measure.ratio:
        yield "Probability = 1 / (1 + exp(−(x − location) / scale))."
    else:
        yield "The linear predictor is (x − location) / scale."
    if view.shrunk:
        yield method_notes.bootstrap(view)
    else:
        yield "The location's interval is Fieller's; the scale's is the reciprocal of the slope's."
    yield "A location outside the data's range is an extrapolation."
