"""What a partitioned study does not offer. It is refused before any row is read."""

from collections.abc import Iterator

from statreport.data.formula.terms import parse_formula
from statreport.data.samples.row_selection import parse_rules
from statreport.data.variables.derived import parse_derivation
from statreport.errors import StatReportError, listed
from statreport.study.formula_syntax import GROUPED, Node
from statreport.study.options import Study

FAMILIES = ("linear", "logit", "multinomial", "poisson")
OFFERED = frozenset(
    {
        *("partitioned", "data", "name", "formula", "family", "interval", "covariance", "cluster", "joint_test"),
        *("codebook", "derive", "event", "baseline", "reference", "categorical", "as_is", "levels", "missing_values"),
        *("select", "exclude", "exposure", "design", "per", "table1", "confidence", "keep_levels"),
        *("bootstrap", "bootstrap_method", "seed", "solver", "title", "authors", "source", "labels", "phrases"),
        "population",
        *("unit", "row_unit", "text", "sections", "style", "show_intervals", "templates"),
    }
)
"""Any other option is refused, so a new one is until it has been tried."""
REFUSED_VALUES = {
    "covariance": ("scaled",),
    "bootstrap_method": ("bca",),
    "solver": ("gd", "proximal"),
    "design": ("trial",),
    "style": ("apa", "plain"),
}
ACROSS_ROWS = (*GROUPED, "fill_down", "quantiles")
LEARNT = ("center", "scale")
"""Offered in the formula alone."""


def refuse(features: list[str]) -> None:
    if features:
        raise StatReportError(
            f"partitioned = true does not offer {listed(dict.fromkeys(features), 20, 'or')}. Leave that out; or choose "
            "rows and columns that fit in memory, and leave partitioned out."
        )


def expressions(study: Study) -> Iterator[tuple[str, Node]]:
    """Each with the option that it stands in."""
    formula = parse_formula(study.formula or "")
    yield from (("formula", written.node) for written in (*formula.outcomes, *formula.used, *formula.offsets))
    yield from (("select" if reason is None else "exclude", rule) for reason, rule in parse_rules(study).items())
    yield from (("derive", parse_derivation(name, text)) for name, text in study.derive.items())


def refuse_unoffered(study: Study) -> None:
    features = [name for name in study.choices() if name not in OFFERED]
    features += [
        f'{name} = "{value}"' for name, values in REFUSED_VALUES.items() if (value := getattr(study, name)) in values
    ]
    features += [f'family = "{study.family}"'] if study.family not in (None, *FAMILIES) else []
    features += ["two kinds of cluster"] if len(study.cluster_columns) > 1 else []
    if not study.formula:
        refuse(features or ["a study without a formula"])
    formula = parse_formula(study.formula or "")
    parts = {
        "Surv()": formula.times,
        "cbind()": formula.failures,
        "strata()": formula.strata,
        "absorbed effects": formula.absorbed,
        "random terms": formula.random,
        "instruments": formula.endogenous,
        "several outcomes": len(formula.outcomes) > 1 and not formula.failures,
    }
    features += [name for name, written in parts.items() if written]
    for option, expression in expressions(study):
        for node in expression.walk():
            if node.calls(*ACROSS_ROWS):
                features.append(f"{node.value}()")
            elif node.calls("poly") and not any(part.kind == "keyword" and part.value == "raw" for part in node.parts):
                features.append("poly() without raw = True")
            elif node.calls(*LEARNT) and option != "formula":
                features.append(f"{node.value}() in {option}")
    refuse(features)
