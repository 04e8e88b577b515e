"""What imputation will fill; and what it could, so that it is advised only where it would keep rows."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.formula.open_conditions import asks_for_gaps
from statreport.data.samples.row_selection import Selection
from statreport.data.values import Values, is_missing, kind_of
from statreport.data.variables.derived import Derivations
from statreport.data.variables.roles import Roles
from statreport.errors import StatReportError
from statreport.findings.about_rows import IncompleteRows, StructuralGap

FEWEST_OBSERVED = 10
MOST_LEVELS = 60


def imputation_model(selection: Selection, roles: Roles, derived: Derivations) -> tuple[list[str], Derivations]:
    """The variables to impute from each other, and the derived columns that are then computed anew from them.

    The other derived columns stay as the observed values made them, or are imputed as themselves.
    """
    study = selection.study
    if not study.imputing:
        return [], derived.only([])
    if any(formula.cbind for formula in roles.formulas):
        raise StatReportError(
            "Imputation is not offered with cbind(), where a row stands for many trials. Give each trial a row of its "
            "own, or leave imputation out."
        )
    modelled = [*roles.columns(lambda formula: [*formula.outcomes, *formula.used]), *study.auxiliary]
    kept = roles.fixed | {name for name, node in derived.nodes.items() if asks_for_gaps(node)}
    if not study.imputed:
        # A chain imputes a derived outcome or auxiliary variable as itself.
        kept.update(roles.outcomes, set(modelled).difference(roles.predictors))
    # Where its sources' gaps leave it none, there is nothing to impute for it.
    kept.update(name for name in modelled if name in derived and selection.gaps_in(name) is None)
    recomputed = derived.without(kept).only(modelled)
    return recomputed.sources(modelled), recomputed


def _can_be_imputed(values: Values) -> bool:
    observed = values[~is_missing(values)]
    distinct = len(pd.unique(observed[:100_000]))
    return (
        len(observed) >= FEWEST_OBSERVED and distinct > 1 and (kind_of(values) != "category" or distinct <= MOST_LEVELS)
    )


def decisive_gaps(name: str, needed: Iterable[str], recomputed: Derivations, values: Callable[[str], Values]) -> Array:
    """The rows in which a column is missing and that matters: not an amount that ifelse() passes over, say."""
    users = [user for user in needed if name in recomputed.sources([user])] or [name]
    return np.asarray(pd.isna(values(name)) & np.any([pd.isna(values(user)) for user in users], axis=0))


def explain_incomplete_rows(
    selection: Selection,
    derived: Derivations,
    predictors: Collection[str],
    structures: Sequence[StructuralGap],
    arm: str | None,
) -> None:
    """Adds causes and remedies to the finding. `predictors` are the columns that have no other part in the study.

    A trial's `arm` can be neither guessed nor done without.
    """
    assigned = {arm, *derived.sources([arm])} if arm else set()
    for place, finding in enumerate(selection.findings):
        if isinstance(finding, IncompleteRows):
            gaps = {name: selection.gaps[name] & ~selection.kept for name in finding.missing}
            lacking = sum(gaps.values(), np.zeros(len(selection.kept), int))
            fillable = [name for name in gaps if name in predictors and name not in assigned]
            alone = {name: lost for name in fillable if (lost := int((lacking[gaps[name]] == 1).sum()))}
            only_those = lacking == sum((gaps[name] for name in fillable), np.zeros_like(lacking))
            rows = selection.kept | (lacking > 0)
            sources = derived.sources(fillable)
            # Imputation would stop to ask about a structure, or refuse a column that it cannot fill.
            possible = not any(gap.column in sources for gap in structures) and all(
                _can_be_imputed(selection.columns[name].values[rows]) for name in sources
            )
            selection.findings[place] = replace(
                finding,
                recoverable=int((only_those & (lacking > 0)).sum()) if possible else 0,
                dispensable=max(alone, key=alone.__getitem__) if alone and len(predictors) > 1 else None,
                lacks_arms=not assigned.isdisjoint(gaps),
                structures=[gap for gap in structures if gap.column in derived.sources(gaps)],
            )
