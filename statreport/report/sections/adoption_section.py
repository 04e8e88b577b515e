"""An exposure that units adopt and keep: its average effect beside the regression's, and the event study."""

from collections.abc import Iterator

from statreport.report.adoption_view import AdoptionView, adoption_of
from statreport.report.figures import event_study_plot
from statreport.report.model_view import ModelView
from statreport.report.notes import adoption_notes, method_notes, table_notes
from statreport.report.prose import capital, pointing
from statreport.report.sentences import adoption_sentences
from statreport.report.tables.table_parts import stub
from statreport.text.document import Block, Column, Paragraph, Row, Table, Text, joined

KEY = "adoption"
PERIODS = "event-periods"


def opening(adoption: AdoptionView) -> Iterator[Block]:
    """Where the imputation estimate is the result."""
    yield Paragraph(joined([adoption_sentences.uptake(adoption), *adoption_sentences.left_out(adoption)]))
    yield pointing(adoption_sentences.average(adoption), KEY, adoption_sentences.regression(adoption))
    yield _table(adoption.view)
    yield from _event_study(adoption)


def closing(view: ModelView) -> Iterator[Block]:
    """After the regression's estimates, where those are the result."""
    adoption = adoption_of(view)
    if adoption and adoption.leads:
        return
    if adoption:
        yield from _event_study(adoption)
    if _staggered(view):
        yield pointing("Where adoption was staggered, we also estimated its average effect by imputation.", KEY)
        yield _table(view)


def details(view: ModelView) -> Iterator[Block]:
    if (adoption := adoption_of(view)) and adoption.has_course:
        yield _periods(adoption)


def _staggered(view: ModelView) -> list[AdoptionView]:
    return [adoption for other in view.in_written_order() if (adoption := adoption_of(other)) and adoption.leads]


def _event_study(adoption: AdoptionView) -> Iterator[Block]:
    if not adoption.has_course:
        return
    undated = adoption.record.undated
    lacking = f"It leaves out {adoption.units(undated)} whose date of adoption fell in a gap in the data." * bool(
        undated
    )
    rest = joined([lacking, adoption_sentences.earlier(adoption)])
    yield pointing(adoption_sentences.course(adoption), event_study_plot.KEY, rest)
    yield event_study_plot.figure(adoption)


def _heading(view: ModelView) -> str:
    return "Percentage difference" if view.logarithm else "Difference"


def _table(view: ModelView) -> Table:
    """For each model, the two estimates."""
    adoptions = _staggered(view)
    several, numbers = len(view.results.models) > 1, view.numbers
    rows = []
    for adoption in adoptions:
        record, other = adoption.record, adoption.view
        if several:
            rows.append(Row([other.model.name, "", "", ""], strong=True))
        estimates = (
            (adoption_sentences.ESTIMATOR, adoption.quoted, adoption.average, record.n),
            ("Two-way fixed effects", adoption.by_model, record.regression, record.n + record.left_out),
        )
        for label, quoted, estimate, count in estimates:
            cell = quoted.quoting.cell(estimate, percent=True)
            rows.append(Row([label, f"{count:,}", cell, numbers.p_value(estimate.p_value)], int(several)))
    first, views = adoptions[0], [adoption.view for adoption in adoptions]
    alike = len({(one.outcome, bool(one.view.logarithm)) for one in adoptions}) == 1
    heading = view.with_ci(_heading(first.view) if alike else "Difference")
    columns = [stub("Estimator"), Column(f"Treated {view.unit}"), Column(heading), Column("p")]
    notes: list[Text] = []
    for note in (_outcome, _adjustment, method_notes.weighting, adoption_notes.inference, _of_the_regression):
        if note is not _outcome or not alike:
            notes += table_notes.of_each(views, [one.model.name for one in views], note)
    if any(one.quoted.quoting.bootstrap for one in adoptions):
        notes.append("The interval of an imputation estimate is from the bootstrap.")
    caption = f"Average change in {first.outcome if alike else 'the outcome'} after adoption"
    return Table(KEY, caption, columns, rows, [*notes, "CI: confidence interval."])


def _outcome(view: ModelView) -> str:
    return f"The {view.quoting.name} is of {view.wording.unlogged if view.logarithm else view.wording.topic}."


def _adjustment(view: ModelView) -> str:
    term = view.model.adoption.term if view.model.adoption else ""
    return f"N = {view.model.n:,}, with adjustment for {view.predictors.adjustment(term, 20)}."


def _of_the_regression(view: ModelView) -> str:
    return f"The fixed-effects regression has {method_notes.standard_errors(view) or 'conventional standard errors'}."


def _periods(adoption: AdoptionView) -> Table:
    view = adoption.by_model
    rows = [
        Row(
            [
                str(row.period).replace("-", "−"),
                f"{row.adopters:,}",
                view.quoting.cell(row, percent=True),
                view.numbers.p_value(row.p_value),
            ],
            ruled=row.period == 0,
        )
        for row in adoption.periods
    ]
    titles = (capital(adoption.plural), view.with_ci(_heading(view)), "p")
    columns = [stub(f"{capital(adoption.span)}s since adoption"), *map(Column, titles)]
    notes = [
        "Each is the adopters' average gap from their predicted untreated outcomes; "
        f"0 is the first treated {adoption.span}.",
        f"The {adoption.plural} differ between rows, so a change may reflect which were observed."
        * (len({row.adopters for row in adoption.periods}) > 1),
        event_study_plot.without_interval(adoption, "An estimate"),
        "CI: confidence interval.",
    ]
    return Table(PERIODS, f"Event study of {adoption.outcome}", columns, rows, list(filter(None, notes)))
