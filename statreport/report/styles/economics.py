"""For an economics journal: coefficients with a column for each model, and marginal effects."""

from collections.abc import Iterator

from statreport.report.citation_forms import AUTHOR_YEAR
from statreport.report.model_view import ModelView
from statreport.report.style import Style
from statreport.report.styles.econometrics import coefficient_text, labelled_scales, opening_text, specification_text
from statreport.report.tables import main_table, regression_table
from statreport.results.capabilities import Capability
from statreport.text.document import Table, Text
from statreport.text.vocabulary import VOCABULARIES


class RegressionTables:
    stub = "Regressor"
    of_effects = False

    def main(self, view: ModelView) -> Table:
        return regression_table.table(view)

    def further(self, view: ModelView) -> Iterator[Table]:
        if not view.predictors and any(model.predictors for model in view.results.models):
            yield regression_table.table(view)

    def in_supplement(self, view: ModelView) -> Iterator[Table]:
        if view.predictors:
            yield main_table.table(view, "effects", named=len(view.results.models) > 1)

    def effects_key(self, view: ModelView) -> str:
        return "effects"

    def introduction(self, view: ModelView, term: str) -> Text:
        return "" if view.shrunk else regression_table.coefficient_sentence(view, term)


STYLE = Style(
    citations=AUTHOR_YEAR,
    words=VOCABULARIES["economics"],
    tables=RegressionTables(),
    measures={
        Capability.RISK_RATIOS: {
            "name": "probability ratio",
            "plural": "probability ratios",
            "short": "PR",
            "modelled": "probability",
            "standardised_unit": "log probability",
        },
        Capability.CLASS_EQUATIONS: {
            "name": "relative probability ratio",
            "plural": "relative probability ratios",
            "short": "RPR",
            "standardised_unit": "log relative probability",
            "caveat": "A relative probability ratio (RPR) is the factor by which a class's probability changes "
            "relative to the baseline class's. It is not a probability ratio: it can be above 1 while the probability "
            "of that class falls.",
        },
    },
    titles={"summary": "Abstract", "table1": "Descriptive statistics", "subgroups": "Heterogeneity"},
    opening=opening_text.opening,
    counts_sample=opening_text.estimation_sample,
    framing=specification_text.framing,
    methods_of_tests=specification_text.other_tests,
    narrator=coefficient_text.narrate,
    findings=coefficient_text.findings,
    elasticity=labelled_scales.elasticity,
    reports_prediction=False,
    draws_flow=False,
    has_checklist=False,
    descriptives=("n", "mean", "sd", "min", "max"),
    prefers_margins=True,
    cites_columns=True,
    tells_coefficients=True,
    exposure_title="Regressor of interest",
)
