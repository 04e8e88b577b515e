"""Every section, in its default order, by the name that the option `sections` gives it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from statreport.report import checklists
from statreport.report.model_view import ModelView
from statreport.report.sections import (
    appendix_section,
    balance_section,
    diagnostics_section,
    estimates_section,
    flow_section,
    imputation_section,
    margins_section,
    methods_section,
    outcomes_section,
    performance_section,
    questions_section,
    ranking_section,
    risks_section,
    selection_section,
    sensitivity_section,
    subgroups_over_time,
    subgroups_section,
    summary_section,
    table1_section,
    validation_section,
    warnings_section,
)
from statreport.report.sections.mediation_section import aside, qualified
from statreport.report.sentences.mediation_sentences import of_outcomes
from statreport.text.document import Block


@dataclass(frozen=True)
class Section:
    title: str
    """Empty where it depends on the kind of outcome."""
    blocks: Callable[[ModelView], Iterable[Block]] | None
    """None for a section that the author writes."""
    supplement: bool | Callable[[ModelView], bool] = False
    """Whether it is for the statistician who audits the paper, rather than part of the paper."""
    annex: "Section | None" = None
    """What the supplement adds to a section of the paper. The two are shown or left out together."""
    on_request: Callable[[ModelView], Iterable[Block]] | None = None
    """Tables and figures that the design does not call for. They are shown only where the author names them."""
    retitled: Callable[[ModelView], str] = lambda view: ""
    """Another title, where the section holds only part of what its own promises."""

    def in_supplement(self, view: ModelView) -> bool:
        return self.supplement(view) if callable(self.supplement) else self.supplement


SECTIONS = {
    "summary": Section("Summary", summary_section.blocks),
    "introduction": Section("Introduction", None),
    "methods": Section("Methods", methods_section.blocks),
    "flow": Section("Sample", flow_section.blocks, annex=Section("How the data were read", flow_section.details)),
    "table1": Section("Characteristics", table1_section.blocks, on_request=table1_section.on_request),
    "balance": Section("Balance", balance_section.blocks, annex=Section("Further balance", balance_section.details)),
    "estimates": Section(
        "Results",
        estimates_section.blocks,
        annex=Section("Estimates in full", estimates_section.details),
        on_request=estimates_section.on_request,
    ),
    "risks": Section("", qualified(risks_section.blocks), supplement=aside(risks_section.is_incidental, "risks")),
    "margins": Section(
        "Marginal effects",
        qualified(margins_section.blocks),
        supplement=aside(margins_section.is_incidental, "margins"),
    ),
    "outcomes": Section(
        "Further outcomes",
        qualified(outcomes_section.blocks, of_outcomes),
        annex=Section("Further outcomes in full", outcomes_section.details),
        on_request=outcomes_section.on_request,
    ),
    "questions": Section(
        "Further comparisons",
        qualified(questions_section.blocks),
        annex=Section("Tests in full", questions_section.details),
    ),
    "subgroups": Section(
        "Subgroups",
        qualified(subgroups_section.blocks),
        annex=Section("Subgroups over time", subgroups_over_time.details),
        on_request=subgroups_section.on_request,
    ),
    "sensitivity": Section(
        "Sensitivity analyses", qualified(sensitivity_section.blocks), on_request=sensitivity_section.on_request
    ),
    "ranking": Section("Ranking of predictors", ranking_section.blocks, supplement=True),
    "selection": Section(
        "Model selection",
        selection_section.blocks,
        supplement=selection_section.is_incidental,
        annex=Section("Ranking of models", selection_section.details),
        retitled=selection_section.title,
    ),
    "performance": Section(
        "Performance",
        performance_section.blocks,
        annex=Section("Performance in full", performance_section.details),
        on_request=performance_section.on_request,
    ),
    "validation": Section(
        "Validation",
        validation_section.blocks,
        annex=Section("Case mix", validation_section.details),
        retitled=validation_section.title,
    ),
    "imputation": Section(
        "Imputed values",
        imputation_section.blocks,
        supplement=lambda view: not view.asks_for("imputation"),
        annex=Section("Checks of the imputation", imputation_section.details),
    ),
    "diagnostics": Section("Diagnostics", diagnostics_section.blocks, supplement=True),
    "warnings": Section("Limitations of the analysis", warnings_section.blocks),
    "discussion": Section("Discussion", None),
    "appendix": Section("Appendix", appendix_section.blocks, supplement=True, on_request=checklists.on_request),
}
