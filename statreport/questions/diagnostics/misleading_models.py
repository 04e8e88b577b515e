"""Models that fit without complaint, and do not mean what their author thinks."""

from collections.abc import Iterator

from statreport.data.answers import meant_as_is
from statreport.data.design import Design
from statreport.estimates import comparisons
from statreport.findings import about_specification
from statreport.findings.finding import Finding
from statreport.questions.diagnostics.relations import find_relations
from statreport.study.options import Study


def misleading_findings(design: Design, study: Study) -> list[Finding]:
    return [
        *_made_columns(design, study),
        *_shrinking_to_the_reference(design, study),
        *_unexpected_references(design),
        *awkward_units(design),
    ]


def _made_columns(design: Design, study: Study) -> Iterator[Finding]:
    """The made columns that were not asked about, since they harm no estimate that the report tells."""
    for relation in find_relations(design):
        if not meant_as_is(study, *relation.columns):
            yield about_specification.DerivedColumn(
                derived=relation.made, sources=relation.sources, shape=relation.shape, term=relation.term
            )


def _shrinking_to_the_reference(design: Design, study: Study) -> Iterator[Finding]:
    encoding = design.encoding
    if study.l1_share is None:
        return
    names = [
        factor.name
        for factor in encoding.factors.values()
        if len(factor.levels) > 2 and len(encoding.spans.get(factor.name, ())) < len(factor.levels)
    ]
    if names:
        references = {name: design.reference(name) for name in names}
        yield about_specification.PenaltyReference(references=references, selecting=study.l1_share > 0)


def _unexpected_references(design: Design) -> Iterator[Finding]:
    for name in design.predictors:
        levels = design.levels(name)
        if not levels or name in design.chosen_references:
            continue
        lowest = design.in_shown_order(name, levels)[0]
        if design.reference(name) != lowest:
            yield about_specification.ReferenceNotLowest(term=name, reference=design.reference(name), lowest=lowest)


def awkward_units(design: Design) -> Iterator[Finding]:
    for name, predictor in design.predictors.items():
        if name in design.increments or comparisons.kind_of_effect(design, predictor) != "step":
            continue
        if (step := comparisons.step_of(design, name)) != 1 and name not in design.natural_logs:
            yield about_specification.AwkwardUnits(term=name, step=step)
