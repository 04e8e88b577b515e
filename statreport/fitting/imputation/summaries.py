"""Imputed values beside observed ones, and whether the chains settled."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.values import Values, as_category, kind_of
from statreport.findings.about_imputation import DerivedAndMissing, DriftingChains, MostlyMissing
from statreport.findings.finding import Finding
from statreport.fitting.imputation.chain import Chain
from statreport.fitting.imputation.variables import Variable
from statreport.results.imputation_records import ImputedVariable, Method

TRACED_CHAINS = 10
MOSTLY = 0.6
QUARTILES = (0.5, 0.25, 0.75)


def summarise(
    variable: Variable,
    sets: Sequence[Mapping[str, Values]],
    method: Method,
    analysed: Array,
    traces: Array | None = None,
    auxiliary: bool = False,
) -> ImputedVariable:
    """Observed values beside the imputed ones of all sets, in the `analysed` rows: shares of levels, or quartiles."""
    observed = np.asarray(variable.values[~variable.missing & analysed])
    imputed = np.concatenate([np.asarray(columns[variable.name][variable.missing & analysed]) for columns in sets])
    imputed = imputed[~pd.isna(imputed)]
    levels = []
    if kind_of(variable.values) == "category":
        levels = list(as_category(variable.values).categories)
        summaries = [[float(np.mean(values == level)) for level in levels] for values in (observed, imputed)]
    elif len(distinct := np.unique(np.append(observed, imputed))) == 2 and kind_of(observed) == "number":
        levels = list(as_category(distinct).categories)
        summaries = [[float(np.mean(values == value)) for value in distinct] for values in (observed, imputed)]
    else:
        summaries = [_quartiles(values) for values in (observed, imputed)]
    return ImputedVariable(
        name=variable.name,
        missing=int((variable.missing & analysed).sum()),
        method=method,
        auxiliary=auxiliary,
        levels=levels,
        observed=list(summaries[0]),
        imputed=list(summaries[1]),
        traces=[] if traces is None else traces[:TRACED_CHAINS].tolist(),
    )


def _quartiles(values: Array) -> list[float]:
    if not len(values):
        return []
    if kind_of(values) == "date":
        return list(np.quantile(values.astype(np.int64), QUARTILES).astype(values.dtype).astype("datetime64[D]"))
    return list(np.quantile(values, QUARTILES))


def chain_findings(chain: Chain, traces: Mapping[str, Array], gaps: Mapping[str, Array]) -> list[Finding]:
    findings: list[Finding] = []
    for name, variable in chain.variables.items():
        missing = int(gaps[name].sum()) if name in gaps else 0
        if missing > MOSTLY * (rows := missing + len(variable.observed)):
            findings.append(MostlyMissing(column=name, missing=missing, rows=rows))
        if chain.ignored[name]:
            findings.append(DerivedAndMissing(column=name, others=sorted(chain.ignored[name])))
    if drifting := [name for name in traces if _drifts(traces[name])]:
        findings.append(DriftingChains(columns=drifting))
    return findings


def _drifts(traces: Array) -> bool:
    """Whether the m ≥ 5 chains, (chains, rounds), still moved one way over their second half.

    With d each one's change, |mean(d)| must exceed both 5 sd(d) / √m and the SD of the chains' last values.
    """
    changes = traces[:, -1] - traces[:, traces.shape[1] // 2 - 1]
    if len(changes) < 5:
        return False
    size = abs(changes.mean())
    return bool(size > 5 * changes.std(ddof=1) / np.sqrt(len(changes)) and size > traces[:, -1].std(ddof=1))
