"""What is said of E-values."""

from collections.abc import Iterator

from statreport.report.method_sentences import Methods, MethodSentence
from statreport.report.model_view import ModelView
from statreport.report.prose import pointing
from statreport.report.tables.table_parts import columns_of
from statreport.results.balance_records import EValue
from statreport.text.bibliography import Source
from statreport.text.document import Block, Paragraph, Row, Table, cite

CONVERSIONS = {
    "rare": "As fewer than 15% of the sample had the outcome, this calculation treated the {name} as a risk ratio.",
    "taken as rare": "This calculation treated the {name} as a risk ratio, which assumes a rare outcome.",
    "square root": "As the outcome was common, this calculation used the square root of the {name} as the risk ratio.",
    "common hazard": "As the outcome was common, this calculation converted the {name} to an approximate risk ratio.",
    "standardised difference": (
        "This calculation treated a difference of d standard deviations as a risk ratio of exp(0.91 d)."
    ),
}


def method_sentences(view: ModelView) -> Methods:
    if not view.model.e_values:
        return
    told = ("We assessed sensitivity to unmeasured confounding by the E-value", cite(Source.E_VALUE), ".")
    yield MethodSentence(told, "estimates")
    for conversion in dict.fromkeys(row.conversion for row in view.model.e_values):
        yield MethodSentence(CONVERSIONS.get(conversion, "").format(name=view.measure.name), "estimates")


def blocks(view: ModelView) -> Iterator[Block]:
    rows = [row for row in view.model.e_values if row.estimate is not None and row.limit is not None]
    if not rows:
        return
    meaning = (
        f"an unmeasured confounder would need to be associated with both {view.names.words(rows[0].term)} and the "
        "outcome by risk ratios of at least that size, beyond the measured covariates"
    )
    if len(rows) == 1:
        estimate, limit = _texts(view, rows[0])
        of_limit = f"For the confidence limit closer to the null, the E-value was {limit}."
        if rows[0].limit == 1:
            of_limit = "The confidence interval already included no association."
        told = f"The E-value for the {'difference' if view.of_means else view.measure.name} was {estimate}."
        yield Paragraph(f"{told} To explain away the estimate, {meaning}. {of_limit}")
        return
    yield pointing("We calculated an E-value for each comparison.", "e-values")
    body = [Row([_label(view, row), *_texts(view, row)]) for row in rows]
    columns = columns_of("Comparison", "For the estimate", "For the nearer confidence limit")
    notes = [f"To explain a result away, {meaning}. It is 1 for an interval that includes no association."]
    yield Table("e-values", "E-values for unmeasured confounding", columns, body, notes)


def _label(view: ModelView, row: EValue) -> str:
    compared = view.names.effect(view.model.effects[row.effect])
    return f"{view.wording.subject(row.outcome)}: {compared}" if len(view.equations) > 1 else compared


def _texts(view: ModelView, row: EValue) -> list[str]:
    return [view.numbers.ratios(value or 1)[0] for value in (row.estimate, row.limit)]
