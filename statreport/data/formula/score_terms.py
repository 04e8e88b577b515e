"""The option propensity: the terms of the exposure's own model."""

from dataclasses import replace

from statreport.data.formula.terms import Formula, bare_column, parse_formula
from statreport.data.values import fold
from statreport.errors import StatReportError
from statreport.study.options import Study

FORM = 'It takes plain terms that are named, as in propensity = "age + sex + rcs(bmi, 4)".'


def score_formula(study: Study) -> Formula | None:
    """Without an outcome. Within subgroups every term is crossed with them, which fits a score in each."""
    if not study.propensity:
        return None
    left, _, terms = study.propensity.rpartition("~")
    if left.strip() and fold(left.replace("`", "").strip()) != fold((study.exposure or "").replace("`", "")):
        raise StatReportError(f"propensity models the exposure, so it needs no outcome. {FORM}")
    try:
        score = parse_formula(f"`the exposure` ~ {terms}")
    except StatReportError as fault:
        raise StatReportError(f"propensity: {fault}") from None
    if score.has_dot or score.companions or score.endogenous or not (score.intercept and score.terms):
        raise StatReportError(f'propensity cannot be "{study.propensity}". {FORM}')
    score = replace(score, outcomes=[], factors={factor.name: factor for factor in score.used})
    if (name := study.scored_within) is None:
        return score
    own = (term for term in score.terms if {name, *study.shared_score}.isdisjoint(term))
    crossed = [(name,), *((*term, name) for term in own)]
    distinct = {frozenset(term): term for term in (*crossed[:1], *score.terms, *crossed[1:])}
    return replace(score, terms=list(distinct.values()), factors={name: bare_column(name), **score.factors})
