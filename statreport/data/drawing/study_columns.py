"""Reading the columns that a study names, each as the type that its part in the study calls for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from statreport.data.doubts.column_checks import refuse_unlabelled_total
from statreport.data.doubts.column_doubts import ask_about_numeral_labels, ask_about_readings
from statreport.data.drawing.deriving import define
from statreport.data.formula.open_conditions import open_conditions, refuse_filling, with_derived_parts
from statreport.data.formula.score_terms import score_formula
from statreport.data.formula.terms import columns_of, parse_formula
from statreport.data.reading.columns import TypedColumn, type_column
from statreport.data.reading.sources import Data, read_table
from statreport.data.reading.table import SourceTable, Wanted
from statreport.data.samples.row_selection import Rules, parse_rules
from statreport.data.values import fold, is_missing
from statreport.data.variables.derived import Derivations
from statreport.data.variables.level_orders import Declared
from statreport.data.variables.names import resolve_name, with_other_names
from statreport.data.variables.roles import Roles
from statreport.errors import StatReportError
from statreport.study.formula_syntax import parse_expression
from statreport.study.options import Study


@dataclass(frozen=True)
class StudyColumns:
    table: SourceTable
    columns: dict[str, TypedColumn]
    """Those of the data, over all rows. The derived ones are not yet computed."""
    roles: Roles
    rules: Rules
    derived: Derivations
    orders: dict[str, Declared]
    """The option levels, by the columns that the study uses."""
    categories: set[str]
    """The folded names of the columns that the study says are categories."""
    tabled: list[str]
    """The columns that the option table1 names, its variables first; then those of competing, and `shown`."""
    shown: list[str]
    """Those of the exhibits of observed data."""


def read_study_columns(data: Data, study: Study, classes: bool, shown: Sequence[str] = ()) -> StudyColumns:
    """With `classes`, the outcomes are categories, whatever their cells hold."""
    texts = [model.formula or "" for model in study.each_model()]
    formulas = [replace(parse_formula(model.formula or ""), score=score_formula(model)) for model in study.each_model()]
    refuse_filling(formulas)
    rules = parse_rules(study)
    roles = Roles(formulas, study)
    ruled = [name for rule in rules.values() for name in rule.names()]
    helping = [study.imputed] if study.imputed else study.auxiliary
    asked = [*roles.columns(lambda formula: formula.mentioned), *roles.sampling, *roles.visits, *ruled, *helping]
    spellings = {fold(name): name for name in asked}
    tabled = [spellings.get(fold(name), name) for name in (study.table1.columns if study.table1 else [])]
    for competing in dict.fromkeys(model.competing for model in study.each_model()):
        if competing and competing != "none":
            tabled += parse_expression(competing, "option competing").names()
    spellings |= {fold(name): name for name in tabled}
    shown = [spellings.setdefault(fold(name), name) for name in (name.replace("`", "") for name in shown)]
    tabled += shown
    derived = define(study, [*asked, *tabled])
    everything = any(formula.has_dot for formula in formulas)
    wanted = Wanted(derived.sources([*asked, *tabled, *derived.expressions]), everything, list(study.derive))
    table = read_table(data, wanted, study)
    for place, formula in enumerate(formulas):
        if formula.has_dot:
            taken = derived.behind([*columns_of([*formula.outcomes, *formula.companions]), *roles.sampling, *helping])
            others = [name for name in (*table.cells, *derived.expressions) if name not in taken]
            formulas[place] = replace(parse_formula(texts[place], others), score=formula.score)
    roles = Roles(formulas, study) if everything else roles

    _check_named_columns(study, {*table.header, *table.cells})
    table.header = [*table.header, *study.derive]
    orders = _orders(study, derived.behind([*roles.needed, *tabled]), table)
    categories = set(map(fold, [*_named_as_categories(study, roles), *orders, *(roles.outcomes if classes else ())]))
    fitted = derived.sources(roles.needed)
    strict = {*fitted, *derived.sources(tabled)}
    columns = {
        name: type_column(table, name, study, as_levels=fold(name) in categories, fitted=name in strict)
        for name in derived.sources([*roles.needed, *ruled, *helping, *tabled])
    }
    nodes = [written.node for formula in formulas for written in (*formula.outcomes, *formula.used)]
    ask_about_numeral_labels([*nodes, *rules.values()], columns, derived, study)
    ask_about_readings(columns, study)
    table.cells = {}
    conditions = open_conditions(
        formulas, lambda names: any(is_missing(columns[name].values).any() for name in derived.sources(names))
    )
    if conditions:
        derived = replace(derived, expressions={**derived.expressions, **conditions})
        roles = Roles([with_derived_parts(formula, conditions) for formula in formulas], study)
    refuse_unlabelled_total({name: columns[name].values for name in fitted}, table)
    return StudyColumns(table, columns, roles, rules, derived, orders, categories, tabled, shown)


def _check_named_columns(study: Study, header: set[str]) -> None:
    """The options missing_values and as_is may name any column, even one that is not read."""
    for key in study.missing_values if isinstance(study.missing_values, dict) else ():
        resolve_name(key, sorted(header), "missing_values", "a column")
    known = sorted({*header, *study.derive})
    for name in study.as_is:
        if fold(name.replace("`", "")) not in map(fold, known):
            resolve_name(name, known, "as_is", "a column")


def _orders(study: Study, needed: list[str], table: SourceTable) -> dict[str, Declared]:
    known = with_other_names(needed, table.header)
    orders = {resolve_name(key, known, "levels", "a column"): order for key, order in study.levels.items()}
    if len(orders) < len(study.levels):
        raise StatReportError("levels names one column twice, in two spellings. Keep one.")
    return {name: order for name, order in orders.items() if name in needed}


def _named_as_categories(study: Study, roles: Roles) -> list[str]:
    names = [*study.categorical, *study.cluster_columns, None if study.strata in roles.inputs else study.strata]
    names += [name for name in roles.further_clusters if name not in (*roles.outcomes, *roles.inputs)]
    for formula in roles.formulas:
        names += [*formula.categorical, *formula.only_in_strata, *formula.only_grouping]
    return list(filter(None, names))
