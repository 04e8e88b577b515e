"""The rows of a validation file, chosen and coded as the study's own were."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.designs.companions import CORRECT, read_offset, read_strata, read_times, require_finite
from statreport.data.doubts.missing_codes import ask_about_codes
from statreport.data.drawing.study_sample import sample_of
from statreport.data.drawing.subgrouping import is_expression, require_a_few_levels
from statreport.data.drawing.validation_columns import ValidationColumns
from statreport.data.formula.expressions import Scope
from statreport.data.formula.terms import Formula, Written, columns_of
from statreport.data.outcomes import Outcome
from statreport.data.reading.sources import Data
from statreport.data.samples.row_selection import Selection, parse_rules
from statreport.data.samples.sample import Sample
from statreport.data.samples.survey_design import read_survey_design
from statreport.data.samples.trials import count_trials
from statreport.data.values import Values, as_category, as_number, kind_of, places_among
from statreport.errors import StatReportError, nearest, quoted, shortened
from statreport.study.formula_syntax import Node, parse_expression
from statreport.study.options import Study


def draw_validation_sample(
    data: Data, study: Study, designs: Sequence[Design], formulas: Sequence[Formula], known: Collection[str]
) -> Sample:
    """The rows that pass the rules and are complete for all these models, which share a sample. Nothing is imputed.

    `known` are the columns of all the study's models, any of which the option may replace.
    """
    options = study.validation
    assert options
    like = designs[0].sample
    rules_of_the_study = parse_rules(study)
    study = study.changed(select=options.selection(study.select), exclude=options.exclusions(study.exclude))
    rules = parse_rules(study)
    written = [name for formula in formulas for name in columns_of([*formula.outcomes, *formula.companions])]
    predictors = [name for design in designs for name in design.encoding.columns_needed]
    roles = [name for name in (study.weights, *study.cluster_columns, study.strata) if name]
    needed = list(dict.fromkeys([*written, *predictors, *roles]))
    shared = list(needed)
    further = [name for entry in options.subgroups for name in _subgroup_node(entry).names()]
    for reason, rule in rules.items():
        (shared if rule == rules_of_the_study.get(reason) else further).extend(rule.names())
    for competing in filter(None, (design.outcomes[0].competing for design in designs)):
        shared += parse_expression(competing, "option competing").names()
    groupings = {
        *study.cluster_columns,
        study.strata,
        *(name for formula in formulas for name in formula.only_in_strata),
    }
    made = ValidationColumns(like, study, options.derive)
    used = made.behind([*shared, *further, *known, *study.derive])
    for name in options.derive:
        if made.spelt(name) not in used:
            raise StatReportError(f'derive makes "{shortened(name)}", which nothing uses. {nearest(name, used)}')
    table = made.read(data, fitted=needed, shared=shared, further=further, groupings=groupings)
    columns = made.columns

    selection = Selection(table, columns, study)
    for reason, rule in rules.items():
        selection.apply(reason, rule)
    survey = read_survey_design(selection)
    selection.drop_incomplete(needed, formulas[0].several_outcomes, {})
    selection.refuse_infinite(selection.gaps)
    counts = count_trials(selection, formulas)
    weights = selection.weigh()
    quantities = [
        name
        for name in made.behind(needed)
        if name not in made.inherited and name not in groupings and not designs[0].levels(name)
    ]
    numbers = {name: columns[name] for name in quantities if kind_of(columns[name].values) == "number"}
    ask_about_codes(numbers, selection.kept, study)
    columns |= {name: made.merged(name) for name in columns}
    return replace(sample_of(selection, weights, survey, counts), derived=made.inherited)


def _subgroup_node(entry: str) -> Node:
    if is_expression(entry):
        return parse_expression(entry, "subgroup")
    return Node("name", entry.replace("`", "").strip())


def validation_subgroups(sample: Sample, entries: Sequence[str]) -> dict[str, pd.Categorical]:
    """Each entry's value in the analysed rows, by its name. Quantiles are those of these rows."""
    subgroups = {}
    for entry in entries:
        scope = Scope(sample.values, {}, sample.weights, sample.aliases)
        values = scope.factor(_subgroup_node(entry), f'the subgroup "{entry}"')
        if values.ndim > 1:
            raise StatReportError(f'The subgroup "{entry}" gives several columns. Write a column or a condition.')
        name = entry.replace("`", "").strip()
        try:
            require_a_few_levels(values, name, sample.table_rows)
        except StatReportError as fault:
            raise StatReportError(f'Subgroup "{entry}": {fault}') from None
        subgroups[name] = as_category(values)
    return subgroups


def validation_design(like: Design, formula: Formula, sample: Sample) -> Design:
    """A design on the new rows, with the knots, scalings, levels and classes of the study's own design."""
    scope = like.encoding.scope(sample.values)
    times = read_times(formula.times, scope, sample)
    pairs = zip(like.outcomes, formula.outcomes, strict=True)
    design = Design(
        sample=sample,
        encoding=like.encoding,
        outcomes=[replace(_outcome(like, outcome, written, sample), times=times) for outcome, written in pairs],
        categories={},
        offset=read_offset(formula.offsets, scope, sample),
        strata=read_strata(formula.strata, scope)[1],
    )
    for (term, _), column in zip(like.encoding.names, design.columns(), strict=True):
        require_finite(column, term, sample)
    return design


def _outcome(like: Design, outcome: Outcome, written: Written, sample: Sample) -> Outcome:
    if sample.trials:
        return replace(outcome, values=sample.trials.is_event.astype(np.int8))
    values = like.encoding.scope(sample.values).factor(written.node, written.name)
    if outcome.classes:
        codes = _class_codes(values, outcome.classes, outcome.name, like)
        recorded = codes >= 0
        sample.refuse_rows(~recorded & (len(like.outcomes) == 1), f"{outcome.name} is undefined", CORRECT)
        return replace(outcome, values=np.maximum(codes, 0), recorded=None if recorded.all() else recorded)
    if outcome.event is not None:
        fitted = like.encoding.scope(like.sample.values).factor(written.node, written.name)
        levels = list(as_category(fitted).categories)
        events = _class_codes(values, levels, outcome.name, like) == levels.index(outcome.event)
        return replace(outcome, values=events.astype(float))
    numbers = np.asarray(as_number(values, outcome.name), float)
    return replace(outcome, values=require_finite(numbers, outcome.name, sample))


def _class_codes(values: Values, classes: Sequence[str], name: str, like: Design) -> Array:
    def refusal(unseen: str) -> str:
        return (
            f"The outcome {name} is {unseen}, which the model has not seen. Its values are {quoted(classes, 20)}: "
            "code the outcome alike in both."
        )

    return places_among(values, classes, like.encoding.aliases.get(name), refusal).astype(np.int8)
