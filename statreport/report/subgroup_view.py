"""Each subgroup analysis as the report sees it."""

import re
from dataclasses import dataclass, replace

from statreport.report.model_view import ModelView
from statreport.report.visit_view import visits_of
from statreport.report.words.display_names import Names
from statreport.results.subgroup_records import SubgroupAnalysis, SubgroupEstimate

COMPARISON = re.compile(r"(?P<column>[^<>=!()]+?) *(?P<sign>[<>]=?) *(?P<limit>-?[\d.]+)")
EQUALITY = re.compile(r"""(?P<column>[^<>=!()]+?) *(?P<sign>[=!])= *(?P<quote>["']?)(?P<level>[^"'=]+)(?P=quote)""")
SIDES = {">=": ("<", "≥"), ">": ("≤", ">"), "<=": (">", "≤"), "<": ("≥", "<")}
"""Where the condition is false, and where it is true."""


@dataclass(frozen=True)
class Subgroups:
    """The subgroups that one variable defines."""

    record: SubgroupAnalysis
    names: Names
    rows: list[SubgroupEstimate]

    @property
    def term(self) -> str:
        return self.record.term

    @property
    def words(self) -> str:
        return self.names.words(self.term)

    @property
    def p_values(self) -> list[float]:
        """The tests of interaction, of which there is one for each outcome."""
        return list(dict.fromkeys(row.interaction_p for row in self.rows if row.interaction_p is not None))


def subgroups_of(view: ModelView) -> list[Subgroups]:
    analyses = []
    for record in view.model.subgroup_analyses:
        rows = [row for row in view.model.subgroups if row.term == record.term]
        analyses.append(
            Subgroups(record, subgroup_names(view.names, record.term, {row.level or "" for row in rows}), rows)
        )
    return analyses


def as_coefficient(view: ModelView) -> str:
    """As in "coefficient on schooling", where the style tells it so and the subgroups' estimates are just that."""
    term = view.model.exposure or ""
    if not (view.style.tells_coefficients and view.of_means) or view.logarithm or view.elasticity or view.differenced:
        return ""
    effects, rows = view.predictors.comparisons(), [row for row in view.model.coefficients if row.term == term]
    if len(effects) != 1 or len(rows) != 1 or view.model.adoption or view.model.schedule or view.score:
        return ""
    [effect] = effects
    if effect.kind == "step" and effect.value == rows[0].per:
        step = f" ({view.names.increment(term, effect.value)})" * (effect.value != 1)
        return f"coefficient on {view.names.regressor(term)}{step}"
    is_yes = effect.kind == "level" and view.names.answer(term, effect.value) and rows[0].estimate == effect.estimate
    return f"coefficient on {view.names.words(term)}" if is_yes and view.names.is_condition(term) else ""


def at_visit(view: ModelView) -> str:
    """The visit at which subgroups are compared, after a space; nothing where the effect is that of all visits."""
    visits = visits_of(view)
    visit = next((record.visit for record in view.model.subgroup_analyses), None)
    return "" if visit is None else f" {visits.at(visit) if visits else 'at the last visit'}"


def with_common_decimals(view: ModelView) -> ModelView:
    """The view that writes every subgroup's difference as finely as the most precise needs."""
    rows = [*view.predictors.comparisons(), *view.model.subgroups]
    spans = ((row.estimate, view.quoting.interval(row)) for row in rows)
    texts = [view.numbers.amounts(value, *limits)[0] for value, limits in spans if value is not None and limits]
    if view.measure.ratio or view.logarithm or not texts or any("×" in text for text in texts):
        return view
    decimals = max(len(text.partition(".")[2]) for text in texts)
    widths = [limits[1] - limits[0] for row in rows if (limits := view.quoting.interval(row))]
    if view.numbers.decimals is None and not view.style.states_statistics and 0 < min(widths) < float("inf"):
        decimals = view.quoting.as_the_means(decimals, min(widths) / 2)
    numbers = replace(view.numbers, decimals=decimals)
    return replace(view, style=replace(view.style, numbers=numbers))


def subgroup_names(names: Names, term: str, levels: set[str]) -> Names:
    """A condition such as "age >= 65" reads as its column, with the levels "<65" and "≥65"."""
    if levels == {"0", "1"}:
        return replace(names, indicators=names.indicators | {term})
    condition = COMPARISON.fullmatch(term) or EQUALITY.fullmatch(term)
    if condition is None or term in names.labels or levels != {"False", "True"}:
        return names
    column = condition["column"]
    if condition.re is COMPARISON:
        false, true = (sign + condition["limit"].replace("-", "−") for sign in SIDES[condition["sign"]])
    else:
        level = names.level(column, condition["level"])
        false, true = (f"Other than {level}", level)[:: 1 if condition["sign"] == "=" else -1]
    labels = {term: names.variable(column), f"{term}=False": false, f"{term}=True": true}
    phrases = {term: names.phrases[column]} if column in names.phrases else {}
    return replace(names, labels=labels | names.labels, phrases=phrases | names.phrases)
