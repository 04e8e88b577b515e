"""From a partitioned table to the results of its study."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from statreport.analysis.describing import describe
from statreport.analysis.stamping import library_versions
from statreport.analysis.unworded import Unworded
from statreport.analysis.withholding import Identifiers
from statreport.data.reading.codebook import with_codebook_checked
from statreport.data.reading.frames import is_dask_frame
from statreport.data.reading.sources import Data
from statreport.estimates.comparisons import kind_of_effect, plan_effects
from statreport.findings.about_assumptions import FewEvents, SparseCells
from statreport.findings.about_partitions import Partitioned
from statreport.findings.asides import Aside
from statreport.findings.finding import Finding
from statreport.partitioned.block_designs import Reader
from statreport.partitioned.census import Census, take_census
from statreport.partitioned.cluster import Cluster, started
from statreport.partitioned.passes import PartitionedTable
from statreport.partitioned.pieces import SplitSource, in_one_order, open_source, parquet_path
from statreport.partitioned.pilot import Outline, columns_used, draw_pilot
from statreport.partitioned.poisson_bootstrap import resample
from statreport.partitioned.refusals import FAMILIES, refuse, refuse_unoffered
from statreport.partitioned.summed_check import planned_check
from statreport.partitioned.summed_design import SummedDesign, with_learnt_state
from statreport.partitioned.summed_fit import CellSums, SummedEstimates, fit_summed, with_commonest_baseline
from statreport.partitioned.summed_metrics import overdispersion, planned_metrics
from statreport.partitioned.summed_objective import basis_of, column_triangle
from statreport.questions.analyses import MODEL, Analysed, Analysis
from statreport.questions.checking.verdicts import CheckedFits, disagreement
from statreport.questions.coefficients.coefficient_question import coefficient_tables
from statreport.questions.coefficients.outcome_tables import OutcomeTables
from statreport.questions.curves.along_a_number import shapes
from statreport.questions.curves.curve_question import MOST_SHAPES
from statreport.questions.diagnostics.cluster_support import cluster_findings
from statreport.questions.diagnostics.collinearity import collinearity_findings
from statreport.questions.diagnostics.misleading_models import awkward_units
from statreport.questions.margins.margin_question import margins_of
from statreport.questions.reported_values import plan_rows
from statreport.questions.risks.risk_question import modelled_settings, risks_of
from statreport.questions.sample_size import SPARSE
from statreport.results.capabilities import Capability
from statreport.results.model_records import ModelResults
from statreport.results.study_records import Authored, Results
from statreport.storage.migrations import RESULTS_FORMAT
from statreport.study.conflicts import model_names
from statreport.study.options import Study
from statreport.system.workers import Workers


def partitioned_results(data: Data, study: Study, workers: Workers) -> tuple[Unworded, Study]:
    """And the study with its codebook read."""
    refuse_unoffered(study)
    if not is_dask_frame(data):
        parquet_path(data)
    with started(workers) as cluster:
        source = open_source(data, cluster)
        study = with_codebook_checked(study, {name: [0] for name in source.numeric})
        source = in_one_order(source, columns_used(source, study), study, cluster)
        outline, table = _set_up(source, study.changed(partitioned=False), cluster)
        census, fit = _fitted(outline, table, workers)
        model, findings = _answers(fit, model_names(study)[0], workers)
    identifiers = Identifiers.of([] if study.keep_levels else [fit.model])
    model.stored = identifiers.out_of_model(model.stored, fit.design)
    results = Results(
        format=RESULTS_FORMAT,
        findings=[],
        models=[model],
        comparison=[],
        study={},
        data=census.data,
        labels=dict(outline.context.file_labels),
        table1=census.table,
        authored=Authored(text=None, templates={}),
        versions=library_versions(),
    )
    note = Partitioned(rows=fit.n, examined=outline.rows)
    facts = Unworded(
        results=results,
        asides=[(0, Aside([*census.findings, *census.of_the_design, *outline.findings, *findings, note]))],
        contexts=[outline.context],
        outcomes={},
        withheld=list(identifiers.nameable),
        keys=outline.keys,
        terms={},
    )
    return facts, study


def _set_up(source: SplitSource, study: Study, cluster: Cluster) -> tuple[Outline, PartitionedTable]:
    outline, witnesses = draw_pilot(source, study, cluster)
    if outline.study.cluster != study.cluster:  # an identifier was found, whose gaps may cost rows
        found = outline.design.sample.history.findings[-1]
        study = study.changed(cluster=outline.study.cluster)
        outline, witnesses = draw_pilot(source, study, cluster)
        outline.design.sample.history.findings.append(found)
    if outline.family.name not in FAMILIES:
        refuse([outline.family.measure.model])
    reader = Reader(names=columns_used(source, study), study=outline.study, family=outline.family, like=outline.design)
    table = with_learnt_state(PartitionedTable(source, cluster, reader, witnesses).reading(outline.design))
    if Capability.CLASS_EQUATIONS in outline.family.measure.offers and study.baseline is None:
        table = with_commonest_baseline(table)
    if table.reader.like.outcomes[0].classes != outline.design.outcomes[0].classes:
        outline = replace(outline, rough=None)
    return outline, table


def _fitted(outline: Outline, table: PartitionedTable, workers: Workers) -> tuple[Census, SummedEstimates]:
    centre, scale = outline.centre, outline.scale
    census, triangle = take_census(table, outline, partial(column_triangle, centre, scale))
    workers.announce("Reading the data", 1)
    workers.announce(MODEL.stage)
    design = SummedDesign.over(table, outline.variables, census.moments)
    basis, raw = basis_of(triangle, centre, scale, design.encoding.intercept)
    fit = fit_summed(design, outline, basis, raw, CellSums(table, census.cells))
    workers.announce(MODEL.stage, 1)
    return census, fit


def _answers(fit: SummedEstimates, name: str, workers: Workers) -> tuple[ModelResults, list[Finding]]:
    design, plan = fit.design, plan_effects(fit.design)
    main = Analysed(Analysis(MODEL, name, fit.model, plan), [fit], fit.family.measure, list, list)
    averaged = Capability.AVERAGES in fit.offers
    measure, check = planned_metrics(fit), planned_check(fit)
    workers.announce("Intervals")
    [known] = main.known
    workers.announce("Intervals", 1)
    workers.announce("Bootstrap")
    bootstrap, about_resamples = resample(fit, plan_rows(plan), modelled_settings(fit, known) if averaged else [])
    workers.announce("Bootstrap", 1)
    workers.announce("Diagnostics and effects")
    tables = coefficient_tables([OutcomeTables(fit, known, plan)])
    for term in tables.terms if fit.study.cluster else ():
        term.partial_eta2 = None  # it would need the term's own error stratum
    fields: dict[str, Any] = {**vars(tables), "metrics": (metrics := measure())}
    if averaged:
        risks = risks_of(main, tables)
        fields |= vars(risks) | vars(margins_of(main, risks, with_curves=False))
    curved = [one for one in design.predictors.values() if kind_of_effect(design, one) == "contrast"]
    fields["shapes"] = [shape for predictor in curved[:MOST_SHAPES] for shape in shapes(fit, predictor)]
    workers.announce("Diagnostics and effects", 1)
    workers.announce("Cross-check")
    vars(main)["checked"] = CheckedFits(check(known, metrics["log_likelihood"].estimate), [])
    workers.announce("Cross-check", 1)
    common = main.description()
    common.outcomes[0].metrics = metrics
    model = ModelResults(**vars(describe(name, main, common)), **fields)
    model.bootstrap = bootstrap
    return model, [*disagreement(model.crosscheck), *_findings(fit), *about_resamples]


def _findings(fit: SummedEstimates) -> Iterator[Finding]:
    design, outcome = fit.design, fit.outcome
    order = list(design.encoding.factors)
    cells = [
        (dict(sorted(cell, key=lambda pair: order.index(pair[0]))), observed)
        for cell, observed in fit.cells.known.items()
        if cell and all(name in order for name, _ in cell)
    ]
    yield from collinearity_findings(fit, [cell for cell, observed in cells if not observed.moments.n])
    yield from awkward_units(design)
    yield from overdispersion(fit)
    yield from cluster_findings(fit)
    if outcome.classes:
        counts = fit.cells[{}].counts
        parameters = fit.basis.matrix.width - design.encoding.intercept
        if counts.min() < 10 * parameters:
            rarest = outcome.classes[int(np.argmin(counts))]
            yield FewEvents(outcome=outcome.name, rarest=rarest, cases=int(counts.min()), parameters=parameters)
    sparse = [
        (cell, name, int(count))
        for cell, observed in cells
        for name, count in zip(
            outcome.classes or [None], observed.counts if outcome.classes else [observed.moments.n], strict=True
        )
        if 0 < count < SPARSE
    ]
    if sparse:
        yield SparseCells(outcome=outcome.name, cells=sparse)
