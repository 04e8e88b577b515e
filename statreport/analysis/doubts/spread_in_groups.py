"""Counts or proportions that vary within groups more than a mixed model allows. Its errors would be too small."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from statreport.data.answers import meant_as_is
from statreport.data.design import Design
from statreport.data.formula.rewriting import with_terms_added
from statreport.errors import StatReportError
from statreport.estimates.estimates import Estimates
from statreport.findings.about_counts import OverdispersedInGroups
from statreport.findings.about_families import OverdispersedTrialsInGroups
from statreport.findings.remedies import setting
from statreport.questions.spread import SpreadInGroups
from statreport.study.formula_syntax import spelled
from statreport.study.options import Study

REGARDLESS = f"To keep the model and its intervals, under a warning, set {setting('covariance', 'model')}."


def ask_about_spread(outcomes: Sequence[Estimates], as_written: Study) -> None:
    """Only the fit can show it, so this question alone comes after the fitting."""
    for fit in outcomes:
        answered = as_written.covariance != "auto" or meant_as_is(fit.study, *fit.outcome.columns)
        if answered or not SpreadInGroups.needs <= fit.offers:
            continue
        for found in SpreadInGroups.examine(fit).findings:
            if isinstance(found, OverdispersedInGroups):
                raise StatReportError(
                    f"Within groups, the counts of {found.outcome} vary {found.dispersion:,.1f} times as much as a "
                    "Poisson model allows. Random terms do not take that up, so intervals would be too narrow. To "
                    f"allow for it, set {setting('family', 'negative-binomial')}. {REGARDLESS}"
                )
            if isinstance(found, OverdispersedTrialsInGroups):
                raise StatReportError(
                    f"Within groups, the proportions of {found.outcome} vary {found.dispersion:,.1f} times as much as "
                    "independent trials would, so intervals would be too narrow. To allow for it with a random "
                    f"intercept for each row, {_with_an_effect_a_row(fit.design, fit.study)}. {REGARDLESS}"
                )


def _with_an_effect_a_row(design: Design, study: Study) -> str:
    columns = _telling_rows_apart(design)
    formula = with_terms_added(study.formula or "", [f"(1 | {':'.join(map(spelled, columns or ['row']))})"])
    return f"{'' if columns else 'number the rows in a column called row, and '}set {setting('formula', formula)}"


def _telling_rows_apart(design: Design) -> list[str]:
    """The groupings' columns, and as many of the predictors' as that takes. Empty if all of them are not enough."""
    sample = design.sample
    rows = len(np.unique(sample.row_numbers))
    grouping = [name for term in design.random for name in term.grouping.columns]
    codes = {name: pd.factorize(sample.values(name))[0] for name in (*grouping, *design.encoding.kinds)}

    def cells(names: Sequence[str]) -> int:
        return len(np.unique([codes[name] for name in names], axis=1).T)

    chosen = list(dict.fromkeys(grouping))
    while cells(chosen) < rows:
        best = max(codes, key=lambda name: cells([*chosen, name]))
        if cells([*chosen, best]) == cells(chosen):
            return []
        chosen.append(best)
    return chosen
