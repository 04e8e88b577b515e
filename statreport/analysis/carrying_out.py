"""The one path of every analysis: a model, a column, a subgroup, a sensitivity analysis or a crude fit."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from statreport.estimates.estimates import Estimates
from statreport.estimates.gee_estimates import working_correlations
from statreport.estimates.likelihood.maximum import LikelihoodEstimates, likelihood_of
from statreport.estimates.two_part_estimates import TwoPartEstimates
from statreport.findings.about_clusters import HeldCorrelation
from statreport.findings.about_imputation import FewImputations
from statreport.findings.about_specification import AlphaAtTheEdge, NoProfile
from statreport.findings.finding import Finding
from statreport.fitting.estimators import estimate, estimator_of
from statreport.fitting.likelihood.part_limits import part_findings
from statreport.fitting.likelihood.separation_causes import separation_findings
from statreport.questions.adoption.rollout_findings import adoption_findings
from statreport.questions.analyses import Analysed, Analysis
from statreport.questions.diagnostics.cluster_support import cluster_findings
from statreport.questions.diagnostics.collinearity import collinearity_findings, doubtful_errors
from statreport.questions.diagnostics.misleading_models import misleading_findings
from statreport.questions.instruments.instrument_findings import instrument_findings
from statreport.questions.registry import cautions
from statreport.system.workers import Workers

WOBBLE = 0.05
"""How much a standard error may vary, relative to itself, from one run of the imputations to another."""


def carry_out(analysis: Analysis, workers: Workers, whole: Estimates | None = None) -> Analysed:
    """Fits the analysis. `whole` is the model that it may borrow errors from."""
    model = analysis.model
    if analysis.borrows_errors and whole:
        study = model.study.changed(interval=None if whole.method == "t" else whole.method)
        # In a table of counts, what the other predictors explain is the table's layout, and no noise.
        dispersion = likelihood_of(whole).pearson_dispersion if whole.error_scale else None
        model = replace(model, study=study, dispersion=dispersion)
    outcomes = estimate(model, workers)
    return Analysed(
        analysis,
        outcomes,
        estimator_of(model).measure(model),
        partial(fit_findings, outcomes),
        lambda: [finding for estimates in outcomes for finding in cautions(estimates)],
    )


def fit_findings(outcomes: Sequence[Estimates]) -> list[Finding]:
    """What is doubtful about a fit. The findings about its sample and its design are not among these."""
    first, study = outcomes[0], outcomes[0].study
    findings = [*collinearity_findings(first), *misleading_findings(first.design, study), *adoption_findings(first)]
    for estimates in outcomes:
        limited = [member for member in estimates.sets if member.limit]
        if isinstance(worst := (limited or estimates.sets)[0], TwoPartEstimates):
            findings += part_findings(worst)
        elif limited:
            findings += separation_findings(likelihood_of(limited[0].source_of_limit))
    if len(first.sets) > 1:
        findings += _too_few_imputations(outcomes)
    if study.interval == "profile" and first.method == "wald":
        findings.append(NoProfile())
    if study.tuned:
        findings += _alpha_at_an_edge(likelihood_of(first))
    for estimates in outcomes:
        findings += cluster_findings(estimates.sets[0])
    findings += [
        HeldCorrelation(
            outcome=one.outcome if len(outcomes) > 1 else None, structure=one.structure, repaired=one.repaired
        )
        for one in working_correlations(outcomes)
        if one.held
    ]
    return [*findings, *doubtful_errors(first), *instrument_findings(first)]


def _alpha_at_an_edge(fit: LikelihoodEstimates) -> list[Finding]:
    """The strongest of our own grid leaves no slope, so nothing lies beyond it."""
    if not fit.tuning or not fit.alpha or len(fit.tuning.alphas) == 1:
        return []
    given = isinstance(fit.study.alpha, list)
    at_an_edge = fit.tuning.best == len(fit.tuning.alphas) - 1 or (given and fit.tuning.best == 0)
    return [AlphaAtTheEdge(alpha=fit.alpha, own_grid=given)] if at_an_edge else []


def _too_few_imputations(outcomes: Sequence[Estimates]) -> list[Finding]:
    """Von Hippel's rule asks for 1 + (missing information / WOBBLE)² / 2: of the exposure, or of any term."""
    design = outcomes[0].design
    every = np.eye(len(design.encoding.names))
    shares = np.vstack(
        [np.where(pooled.statuses(every) == "estimated", pooled.missing_information(), 0) for pooled in outcomes]
    )
    predictors = [design.predictors[design.exposure]] if design.exposure else design.predictors.values()
    terms = {term.name: design.encoding.spans[term.name] for predictor in predictors for term in predictor.terms}
    share, term = max(
        ((float(np.nan_to_num(shares[:, span]).max()), name) for name, span in terms.items()), default=(0.0, "")
    )
    needed = 1 + (share / WOBBLE) ** 2 / 2
    sets = len(outcomes[0].sets)
    if sets >= needed:
        return []
    return [FewImputations(term=term, sets=sets, missing_information=share, needed=10 * math.ceil(needed / 10))]
