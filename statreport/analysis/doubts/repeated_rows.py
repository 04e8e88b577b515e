"""Rows that belong together, and would be analysed as if they did not."""

import re
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from statreport.analysis.doubts.identifiers import FEWEST_UNNAMED_LEVELS, Candidate, candidates
from statreport.analysis.doubts.trial_fit import trial_residuals
from statreport.analysis.random_refusals import FEWEST_GROUPS
from statreport.core.arrays import Array
from statreport.data.answers import as_is_line, meant_as_is
from statreport.data.design import Design
from statreport.data.formula.rewriting import with_terms_added
from statreport.data.formula.terms import parse_formula
from statreport.data.reading.sources import Data
from statreport.data.values import level_codes
from statreport.errors import StatReportError, counted
from statreport.estimates.absorbing import FEWEST_CLUSTERS
from statreport.estimates.specification import Specification
from statreport.findings.remedies import setting
from statreport.results.capabilities import Capability
from statreport.study.formula_syntax import spelled
from statreport.study.options import Study

HARMFUL = 1.25
"""The design effect from which a 95% interval covers less than 92%."""
CLOSELY_ALIKE = 0.2
MATCHING = re.compile(r"(?i).*(pair|match|set|strat).*")


@dataclass(frozen=True)
class Likeness:
    """How alike the residuals within groups are: their intraclass correlation, by a one-way analysis of variance."""

    groups: int
    rows: int
    correlation: float
    design_effect: float
    p_value: float

    @classmethod
    def of(cls, residuals: Array, codes: Array) -> "Likeness | None":
        """The correlation is (F - 1) / (F - 1 + m0), with m0 = (n - sum m^2 / n) / (G - 1) for groups of m rows.

        The design effect is 1 + (sum m^2 / n - 1) times that. F is too eager where the spread differs between groups,
        so the sum of products within groups must also pass twice its standard error under random signs.
        """
        sizes = np.bincount(codes)
        groups, rows = len(sizes), len(codes)
        centred = residuals - residuals.mean()
        sums, squares, fourths = (np.bincount(codes, centred**power) for power in (1, 2, 4))
        between = (sums**2 / sizes).sum()
        noise = np.sqrt(2 * max((squares**2 - fourths).sum(), 0))
        if groups < 2 or rows <= groups or (sums**2 - squares).sum() <= 2 * noise:
            return None
        ratio = between / (groups - 1) / max((squares.sum() - between) / (rows - groups), 1e-12 * between)
        typical = sizes @ sizes / rows
        correlation = (ratio - 1) / (ratio - 1 + (rows - typical) / (groups - 1))
        p_value = float(fdtrc(groups - 1, rows - groups, ratio))
        return cls(groups, rows, correlation, 1 + (typical - 1) * correlation, p_value)


def says_how_rows_depend(study: Study) -> bool:
    answers = (model.cluster or model.declines_clusters or model.covariance != "auto" for model in study.each_model())
    mixed = (parse_formula(model.formula).random for model in study.each_model() if model.formula)
    return bool(study.strata) or any(answers) or any(mixed)


@dataclass(frozen=True)
class UnusedIdentifier:
    """An unused column whose rows are alike."""

    name: str
    likeness: Likeness
    plain: bool
    """Whether it is named like an identifier or a place, has enough values to cluster by, and has no rival."""
    question: StatReportError


def unused_identifier(model: Specification, study: Study, data: Data) -> UnusedIdentifier | None:
    """The name of a column never suffices: its values must repeat, and the rows that share one must be alike."""
    if says_how_rows_depend(study):
        return None
    design = model.design
    alike = []
    for candidate in candidates(design, study, data):
        if meant_as_is(study, candidate.name):
            continue
        if candidate.named and (study.design == "case-control" or MATCHING.fullmatch(candidate.name)):
            _ask_about_matching(model, study, candidate.name, candidate.codes)
        if likeness := _clear_likeness(model, candidate):
            alike.append((candidate, likeness))
    if not alike:
        return None
    alike.sort(key=lambda pair: (not pair[0].named, not pair[0].place, -round(pair[1].design_effect, 6), pair[0].name))
    candidate, likeness = alike[0]
    examined = "" if likeness.rows >= 0.9 * design.sample.table_rows else " that were examined"
    can_be_mixed = "random" in model.family.accepts and not design.absorbed and likeness.groups >= FEWEST_GROUPS
    modelled = f', or add "+ (1 | {spelled(candidate.name)})" to the formula' if can_be_mixed else ""
    question = StatReportError(
        f"The column {candidate.name} is not in the model, but its values repeat ({likeness.groups:,} in the "
        f"{counted(likeness.rows, 'row')}{examined}), and rows that share one are alike: their residuals correlate by "
        f"{likeness.correlation:.2f}. Taken as independent, they would give wrong intervals and p-values. If it "
        f"identifies a subject or a group, set {setting('cluster', candidate.name)}{modelled}. If the rows are "
        f"independent, set {as_is_line(study, *(other.name for other, _ in alike))}."
    )
    # Numbers under an ordinary name that are alike beside an identifier are mostly traits of what it identifies.
    rivals = [theirs for other, theirs in alike if other.named or other.place or not other.numeric]
    alone = all((rival.groups, rival.rows) == (likeness.groups, likeness.rows) for rival in rivals)
    plain = (candidate.named or candidate.place) and alone and likeness.groups >= FEWEST_CLUSTERS
    return UnusedIdentifier(candidate.name, likeness, plain, question)


def _clear_likeness(model: Specification, candidate: Candidate) -> Likeness | None:
    rows = np.flatnonzero(candidate.codes >= 0)
    sample = model.design.sample
    if sample.frequency and not sample.trials:  # imputation gives each of a row's cases a row of its own
        rows = rows[np.unique(sample.row_numbers[rows], return_index=True)[1]]
    design = model.design.on_rows(rows)
    codes = level_codes(candidate.codes[rows])
    if _is_allowed_for(design, codes) or not (candidate.named or _is_laid_out_as_identifier(design, codes)):
        return None
    if codes.max() < FEWEST_UNNAMED_LEVELS and _is_constant_within(design.outcomes[0].values, codes):
        return None  # the outcome is a recoding of it, as a party is of the scale PID
    codes = codes[design.sample.once]
    clear = []
    for residuals in trial_residuals(model, design):
        known = np.isfinite(residuals)
        if known.sum() < 3:
            continue
        groups = level_codes(codes[known])
        likeness = Likeness.of(residuals[known], groups)
        if not likeness or not _matters(likeness, design, codes):
            continue
        if candidate.named:
            clear += [likeness] if likeness.p_value < 0.005 else []
        elif likeness.p_value < 1e-4 and likeness.correlation >= 0.15:
            clear += [] if candidate.numeric and _follows_the_numbers(residuals[known], groups) else [likeness]
    return max(clear, key=lambda likeness: likeness.design_effect, default=None)


def _matters(likeness: Likeness, design: Design, codes: Array) -> bool:
    """A slight likeness harms only a predictor that is alike within groups too.

    With r its own intraclass correlation, its variance grows by Moulton's factor 1 + (design effect - 1) r.
    """
    if likeness.design_effect < HARMFUL:
        return False
    if likeness.correlation >= CLOSELY_ALIKE or not design.predictors:
        return True
    exposure = design.predictors.get(design.exposure or "")
    columns = design.encoding.columns(lambda factor: design.values(factor.name), exposure.terms if exposure else None)
    alike = (Likeness.of(column[design.sample.once] * 1.0, codes) for column in columns if len(column) > 1)
    return any(1 + (likeness.design_effect - 1) * other.correlation >= HARMFUL for other in alike if other)


def _is_allowed_for(design: Design, codes: Array) -> bool:
    """Intervals of follow-up with one event a subject add independent terms to the partial likelihood."""
    outcome = design.outcomes[0]
    if outcome.entry_name and np.bincount(codes, outcome.values).max() <= 1:
        return True
    return any(_is_constant_within(clusters, codes) for clusters in design.sample.cluster_ways)


def _is_constant_within(values: Array, codes: Array) -> bool:
    examples = np.empty(codes.max() + 1, np.intp)
    examples[codes] = np.arange(len(codes))
    return bool((values[examples][codes] == values).all())


def _is_laid_out_as_identifier(design: Design, codes: Array) -> bool:
    """Unlike a predictor that was left out, it has its rows together, or equally many each, or fixes a predictor."""
    codes = codes[design.sample.once]
    sizes = np.bincount(codes)
    if sizes.mean() < 1.5:
        return False
    together = np.count_nonzero(np.diff(codes) == 0) >= 0.9 * (len(codes) - len(sizes))
    if together or sizes.var() < 0.2 * (sizes.mean() - 1):
        return True
    predictors = (level_codes(design.values(name))[design.sample.once] for name in design.encoding.kinds)
    small = len(sizes) >= 20 and 2 <= sizes.mean() <= 20
    return small and any(values.any() and _is_constant_within(values, codes) for values in predictors)


def _follows_the_numbers(residuals: Array, codes: Array) -> bool:
    """Neighbouring values of a quantity have similar residuals, and those of an identifier do not.

    The test is von Neumann's ratio of the groups' mean residuals m: mean (m[g + 1] - m[g])^2 / var m < 1.
    """
    means = np.bincount(codes, residuals) / np.bincount(codes)
    return bool((np.diff(means) ** 2).mean() < means.var())


def ask_about_matched_clusters(model: Specification, study: Study) -> None:
    clusters = model.design.sample.clusters
    cluster = model.study.cluster
    if isinstance(cluster, str) and clusters is not None and not study.strata and not meant_as_is(study, cluster):
        _ask_about_matching(model, study, cluster, clusters)


def _ask_about_matching(model: Specification, study: Study, name: str, codes: Array) -> None:
    """Asks if nearly every small group holds cases and controls; outside a case-control study, just one of either."""
    design = model.design
    outcome = design.outcomes[0]
    if len(design.outcomes) > 1 or Capability.EVENT_PROBABILITY not in model.family.measure.offers or outcome.trials:
        return
    known = codes >= 0
    groups = level_codes(codes[known])
    cases = design.sample.cases[known]
    sizes = np.bincount(groups, cases)
    events = np.bincount(groups, cases * outcome.values[known])
    matched = (events > 0) & (events < sizes)
    if study.design != "case-control":
        matched &= (events == 1) | (events == sizes - 1)
    if len(sizes) < 10 or matched.mean() < 0.9 or np.median(sizes) > 12:
        return
    conditional = setting("formula", with_terms_added(model.study.formula or "", [f"strata({spelled(name)})"]))
    remove = [option for option in ("cluster", "family") if getattr(model.study, option)]
    raise StatReportError(
        f"Of the {len(sizes):,} groups of {name}, {int(matched.sum()):,} hold both a case and a control, as matched "
        "sets do. If they were matched, a model that ignores that is biased, usually towards the null, and clustering "
        f"does not correct it. For conditional logistic regression, set {conditional}"
        + (f" and leave out {' and '.join(remove)}" if remove else "")
        + f". If they were not matched, or the model adjusts for what they were matched on, set "
        f"{as_is_line(study, name)}."
    )
