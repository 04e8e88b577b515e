"""How much data a fit rests on."""

from collections.abc import Iterator

import numpy as np

from statreport.core.arrays import Array
from statreport.data.samples.absorbed_effects import count_parameters
from statreport.estimates.comparisons import cells_of
from statreport.estimates.estimates import Estimates
from statreport.findings.about_assumptions import FewEvents, SparseCells
from statreport.findings.finding import Finding
from statreport.results.check_records import CasesPerParameter, SparseCell
from statreport.study.spellings import level_text

SPARSE = 5


def _counts(fit: Estimates, rows: Array | slice) -> dict[str | None, int]:
    """The cases of each class that limits the fit, or if none does, of all."""
    classes = fit.outcome.classes
    limiting = fit.family.limiting_classes(fit.outcome)
    if not limiting:
        return {None: int(fit.cases[rows].sum())}
    counts = np.bincount(fit.outcome.values[rows], fit.cases[rows], len(classes))
    return {name: int(counts[classes.index(name)]) for name in limiting}


def cases_per_parameter(fit: Estimates) -> CasesPerParameter:
    """For classes, the cases of the rarest; parameters are those of one equation, without its intercept."""
    parameters = fit.basis.matrix.width - fit.design.encoding.intercept + count_parameters(fit.design.absorbed)
    if fit.family.parts > 1:
        parameters = int((~fit.family.held(fit.design))[:, 1:].sum())
    rarest, cases = min(_counts(fit, slice(None)).items(), key=lambda item: item[1])
    ratio = cases / parameters if parameters else None
    return CasesPerParameter(outcome_class=rarest, cases=cases, parameters=parameters, ratio=ratio)


def sparse_cells(fit: Estimates) -> list[SparseCell]:
    """Levels, and cells of interactions, with fewer than five cases of some class; or if there are none, in all."""
    sparse = []
    for cell, rows in cells_of(fit.design):
        levels = list(cell.values())
        sparse += [
            SparseCell(
                term=":".join(cell),
                level=levels[0] if len(cell) == 1 else ":".join(map(level_text, levels)),
                cell=cell,
                outcome_class=outcome_class,
                cases=count,
                total=int(fit.cases[rows].sum()),
            )
            for outcome_class, count in _counts(fit, rows).items()
            if count < SPARSE
        ]
    return sparse


def scarcity(fit: Estimates, size: CasesPerParameter, sparse: list[SparseCell]) -> Iterator[Finding]:
    name = fit.outcome.name
    penalised = fit.shrunk or fit.study.penalty == "firth"
    if size.outcome_class is not None and not penalised and size.cases < 10 * size.parameters:
        yield FewEvents(outcome=name, rarest=size.outcome_class, cases=size.cases, parameters=size.parameters)
    if not fit.shrunk and (cells := [(cell.cell, cell.outcome_class, cell.cases) for cell in sparse if cell.cases]):
        yield SparseCells(outcome=name, cells=cells)
