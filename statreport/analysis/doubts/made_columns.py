"""A predictor that was made from others, where the report would tell their estimates as separate effects."""

from statreport.data.answers import as_is_line, meant_as_is
from statreport.data.design import Design
from statreport.data.formula.rewriting import with_terms_replaced
from statreport.errors import StatReportError, listed
from statreport.estimates.specification import Specification
from statreport.findings.about_specification import SHAPE_WORDS
from statreport.findings.remedies import in_formula, setting
from statreport.questions.contrasts.asked_contrasts import columns_set_by, name_in
from statreport.questions.diagnostics.relations import Relation, find_relations
from statreport.questions.finding_labels import only_adjusting

MOST_TOLD = 3


def ask_about_made_columns(model: Specification) -> None:
    """A shrunken model is for prediction, to which such columns do no harm."""
    study = model.study
    if study.l1_share is not None:
        return
    design = model.design
    relations = [relation for relation in find_relations(design) if not meant_as_is(study, *_columns(design, relation))]
    adjusting = only_adjusting(design)
    compared = {name_in(design, key) for contrast in study.contrasts for key in columns_set_by(contrast)}
    relations = [
        relation
        for relation in relations
        if not adjusting.issuperset(relation.columns) or compared & {*relation.columns, *_columns(design, relation)}
    ]
    if not relations:
        return
    facts = [
        f"{relation.made} is {SHAPE_WORDS[relation.shape].format(listed(relation.sources))}"
        for relation in relations[:MOST_TOLD]
    ]
    raise StatReportError(
        f"In the model, {'; '.join(facts)}. One cannot change while the rest stay fixed, so their separate estimates "
        f"would be artefacts, not effects. {_remedy(model, relations)} If each is a measurement of its own, set "
        f"{as_is_line(study, *(_columns(design, relation)[0] for relation in relations))}."
    )


def _columns(design: Design, relation: Relation) -> list[str]:
    """The columns of the data behind a relation, the made one first."""
    factors = design.encoding.factors
    return [
        column for name in relation.columns for column in (factors[name].node.names() if name in factors else [name])
    ]


def _remedy(model: Specification, relations: list[Relation]) -> str:
    formula = with_terms_replaced(model.study.formula or "", {relation.made: relation.term for relation in relations})
    if formula is None:
        steps = (
            f"write {relation.term} in place of {in_formula(relation.made)}"
            if relation.term
            else f"remove {in_formula(relation.made)}"
            for relation in relations
        )
        return f"In the formula, {listed(steps)}."
    lines = [setting("formula", formula)]
    lines += [setting("exposure", other.sources[0]) for other in relations if other.made == model.design.exposure]
    aim = "report them together" if any(relation.term for relation in relations) else "count it once"
    return f"To {aim}, set {listed(lines)}."
