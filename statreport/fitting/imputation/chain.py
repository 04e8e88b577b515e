"""One imputation: rounds in which each incomplete variable is drawn given all the others.

A variable that enters the analysis as a straight line or a plain category is drawn from a regression on everything
else, the outcome included. One in an interaction or a curve would lose that shape so, and one in a Cox model some of
its effect. It is drawn from its model given the other predictors, weighted by the analysis model's likelihood
(Bartlett and others' SMC-FCS).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.basis import build_basis
from statreport.core.objective import Objective
from statreport.data.encoding import Encoding, Term
from statreport.data.formula.terms import Written
from statreport.data.values import kind_of
from statreport.data.variables.derived import Derivations
from statreport.fitting.imputation import drawing
from statreport.fitting.imputation.variables import Variable

ROUNDS = 10
CANDIDATE_ROWS = 2000
ANALYSIS_PRIOR_SD = 5.0
"""The prior SD of the analysis's coefficient of a whitened column, which only matters under separation."""
Donors = dict[str, Array]


class ChainDraw(NamedTuple):
    donors: Donors
    """For each incomplete variable, the rows whose values its missing rows take."""
    traces: dict[str, list[float]]
    """The mean of those values in each round; for a category, the share of its last level."""


@dataclass(frozen=True, kw_only=True)
class AnalysisModel:
    """The model that imputations must agree with, on the rows that have the outcome."""

    likelihood: Objective
    rows: Array


@dataclass(frozen=True, kw_only=True)
class Chain:
    """Holds arrays and the encoding only, so that it can be sent to a cluster."""

    variables: Mapping[str, Variable]
    encoding: Encoding
    recomputed: Derivations
    """The analysis's columns that follow from the variables."""
    outcomes: Sequence[str]
    transformed: Mapping[str, Written]
    """The variables that the analysis takes through one expression, such as a log, on whose scale they are drawn."""
    compatible: frozenset[str]
    ignored: Mapping[str, frozenset[str]]
    """For each variable, those that are derived from it and missing with it."""
    context: Array
    """Complete columns that describe the design, such as strata."""
    follow_up: Array
    """Complete columns that are part of the outcome."""
    groups: Sequence[Array]
    """The codes of clusters, of matched sets, or of each absorbed effect."""
    within_groups: bool
    """Whether the analysis compares rows within their groups only."""
    absorbing: bool
    """Whether it has effects of the groups that its likelihood leaves out."""
    analysis: AnalysisModel | None
    seed: int

    def __call__(self, index: int) -> ChainDraw:
        random = np.random.default_rng([self.seed, index, 2**32 + 2])
        start = {name: variable.randomly_filled(random, self.groups) for name, variable in self.variables.items()}
        state = _State(self, start)
        incomplete = [variable for variable in self.variables.values() if variable.missing.any()]
        traces: dict[str, list[float]] = {variable.name: [] for variable in incomplete}
        for _ in range(ROUNDS):
            for variable in incomplete:
                draw = _compatible_draw if variable.name in self.compatible else _plain_draw
                donors = draw(random, state, variable)
                state.fill(variable, donors)
                traces[variable.name].append(_trace(variable, donors))
        return ChainDraw({name: state.donors[name][self.variables[name].missing] for name in traces}, traces)


def inputs_of(term: Term, encoding: Encoding, recomputed: Derivations) -> set[str]:
    """The variables from which a term is computed."""
    return set(recomputed.sources(name for factor in term.factors for name in encoding.factors[factor].node.names()))


def _trace(variable: Variable, donors: Array) -> float:
    if variable.classes is None:
        return float(variable.numbers[donors].mean())
    return float((variable.classes[donors] == variable.classes.max()).mean())


class _State:
    """The present values, and the analysis's columns for them."""

    def __init__(self, chain: Chain, donors: Donors) -> None:
        self.chain = chain
        self.donors = donors
        self.rows = chain.context.shape[1]
        terms = [term for term in chain.encoding.terms if term.factors]
        self.inputs = {term.name: inputs_of(term, chain.encoding, chain.recomputed) for term in terms}
        self.terms = {term.name: self.term_columns(term, donors) for term in terms}
        self.using = {name: [term for term in terms if name in self.inputs[term.name]] for name in chain.variables}
        self.fixed_predictors: Array | None = None
        self.candidates = {
            name: drawing.Candidates(variable.numbers, variable.missing)
            for name, variable in chain.variables.items()
            if name in chain.compatible and variable.classes is None and variable.missing.any()
        }

    def term_columns(self, term: Term, donors: Donors) -> Array:
        encoding, variables = self.chain.encoding, self.chain.variables
        scope = encoding.scope(self.chain.recomputed.lookup(lambda name: variables[name].taken(donors[name])))
        rows = len(next(iter(donors.values())))
        columns = encoding.columns(lambda factor: scope.factor(factor.node, factor.name), [term])
        return np.array([np.broadcast_to(column, rows) for column in columns], float).reshape(-1, rows)

    def columns_if(self, term: Term, variable: Variable, rows: Array, candidates: Array) -> Array:
        """(columns, candidates, rows): a term in these rows, if the variable took each candidate donor's value."""
        fellows = self.inputs[term.name].intersection(self.donors) - {variable.name}
        if not fellows:  # it is then the donor's own
            return self.terms[term.name].take(candidates, axis=1)
        trial = {other: np.tile(self.donors[other][rows], len(candidates)) for other in fellows}
        return self.term_columns(term, trial | {variable.name: candidates.ravel()}).reshape(-1, *candidates.shape)

    def fill(self, variable: Variable, donors: Array) -> None:
        self.donors[variable.name][variable.missing] = donors
        self.terms |= {term.name: self.term_columns(term, self.donors) for term in self.using[variable.name]}

    def columns_alone(self, name: str) -> Array:
        """A variable by itself, on the scale on which the analysis takes it."""
        variable = self.chain.variables[name]
        if (written := self.chain.transformed.get(name)) and variable.classes is None:
            scope = self.chain.encoding.scope(lambda column: self.chain.variables[column].taken(self.donors[column]))
            values = scope.factor(written.node, written.name)
            if kind_of(values) == "number":
                return np.atleast_2d(values)
        return variable.columns(self.donors[name])

    def others(self, without: set[str]) -> list[Array]:
        """The analysis's terms that use none of these variables, and each other variable that is in no such term."""
        kept = [name for name, inputs in self.inputs.items() if not inputs & without]
        covered = without.union(*(self.inputs[name] for name in kept))
        alone = [self.columns_alone(name) for name in self.chain.variables if name not in covered]
        return [*(self.terms[name] for name in kept), *alone, self.chain.context]

    def predictors_of(self, variable: Variable) -> Array:
        """The standardised columns of its model given the other predictors. They stay if nothing else is drawn."""
        if self.fixed_predictors is not None:
            return self.fixed_predictors
        chain, name = self.chain, variable.name
        blocks = self.others({name, *chain.ignored[name], *chain.outcomes})
        target = variable.columns(self.donors[name])
        means = self.group_means([target, *blocks] if chain.within_groups else [target])
        columns = drawing.standardised(np.vstack([*blocks, *means]))
        if not chain.groups and sum(other.missing.any() for other in chain.variables.values()) == 1:
            self.fixed_predictors = columns
        return columns

    def group_means(self, columns: Sequence[Array]) -> list[Array]:
        """The mean of the other rows in each row's group, (Σ x - xᵢ) / (n - 1), so that its rows stay alike."""
        means = []
        stacked = np.vstack(columns)
        for codes in self.chain.groups:
            rest = np.bincount(codes)[codes] - 1
            sums = np.array([np.bincount(codes, column)[codes] for column in stacked]) - stacked
            means.append(np.where(rest > 0, sums / np.maximum(rest, 1), stacked.mean(axis=1, keepdims=True)))
        return means


def _plain_draw(random: np.random.Generator, state: _State, variable: Variable) -> Array:
    """Donors from a regression on all else, outcomes included: by matching for a number, by a logit for a class."""
    chain, name = state.chain, variable.name
    target = state.columns_alone(name)
    others = state.others({name, *chain.ignored[name]})
    outcomes = [state.columns_alone(other) for other in chain.outcomes if other != name]
    means = state.group_means([target, *(others if chain.within_groups else outcomes)])
    columns = drawing.standardised(np.vstack([*others, chain.follow_up, *means]))
    if variable.classes is None:
        return drawing.matched_donors(random, columns, target[0], variable.missing, chain.groups)
    log_chances = drawing.class_log_chances(random, columns, variable.classes, variable.missing)
    return _row_of_each_class(variable)[drawing.pick(random, log_chances)]


def _row_of_each_class(variable: Variable) -> Array:
    assert variable.classes is not None
    return variable.observed[np.unique(variable.classes[variable.observed], return_index=True)[1]]


def _compatible_draw(random: np.random.Generator, state: _State, variable: Variable) -> Array:
    """Donors drawn among candidate values x, with chances proportional to f(x | other predictors) f(y | x, θ*)."""
    columns = state.predictors_of(variable)
    if variable.classes is None:
        candidates, log_chances = state.candidates[variable.name].donors(random, columns)
    else:
        log_chances = drawing.class_log_chances(random, columns, variable.classes, variable.missing)
        candidates = np.broadcast_to(_row_of_each_class(variable)[:, None], log_chances.shape)
    log_chances -= _outcome_losses(random, state, variable, candidates)
    return candidates[drawing.pick(random, log_chances), np.arange(candidates.shape[1])]


def _outcome_losses(random: np.random.Generator, state: _State, variable: Variable, candidates: Array) -> Array:
    """-log f(y | x, θ*) up to a constant, (candidates, missing rows); zero where the outcome is missing.

    θ* and the dispersion φ* are drawn from the analysis model on the present values. A candidate x moves a row's
    predictor to η + β*'(t(x) - t(present)), with t the terms that use the variable. The result is its loss there / φ*.
    """
    chain = state.chain
    assert chain.analysis
    rows = chain.analysis.rows
    terms = state.using[variable.name]
    raw = np.vstack([np.ones(state.rows), *state.terms.values(), *_beyond_the_terms(state)]).take(rows, axis=1)
    basis = build_basis(raw, len(raw), np.ones(len(rows)), centred=True, whitened=True)
    likelihood = replace(chain.analysis.likelihood, matrix=basis.matrix)
    theta, dispersion = _analysis_draw(random, likelihood)
    starts = dict(zip(state.terms, np.cumsum([1, *map(len, state.terms.values())]).tolist(), strict=False))
    places = [starts[term.name] + k for term in terms for k in range(len(state.terms[term.name]))]
    slopes = basis.raw(likelihood.coefficients(theta)[0])[:, places]
    eta = likelihood.predictor(theta)
    losses_of = likelihood.losses_given(theta)
    missing = np.flatnonzero(variable.missing)
    places_in_rows = np.full(state.rows, -1)
    places_in_rows[rows] = np.arange(len(rows))
    informed = np.flatnonzero(places_in_rows[missing] >= 0)
    losses = np.zeros(candidates.shape)
    for part in spans(len(informed), CANDIDATE_ROWS):
        chosen = missing[informed[part]]
        within = places_in_rows[chosen]
        tried = candidates.take(informed[part], axis=1)
        with np.errstate(all="ignore"):
            new = np.vstack([state.columns_if(term, variable, chosen, tried) for term in terms])
            moved = np.repeat(eta[..., within], len(candidates), axis=0)
            new -= raw[np.ix_(places, within)][:, None]
            moved[:, : len(slopes)] += np.einsum("vp,pcn->cvn", slopes, new)
            found = losses_of(moved, within) / dispersion
            losses[:, informed[part]] = found if np.isfinite(found).all() else np.nan_to_num(found, nan=np.inf)
    return losses


def _beyond_the_terms(state: _State) -> list[Array]:
    """Auxiliary variables and the design may bear on the outcome too, so the model that weighs candidates has them."""
    chain = state.chain
    covered = set(chain.outcomes).union(*state.inputs.values())
    columns = [*(state.columns_alone(name) for name in chain.variables if name not in covered), chain.context]
    if chain.absorbing:
        columns += state.group_means([*map(state.columns_alone, chain.outcomes), *state.terms.values()])
    return columns


def _analysis_draw(random: np.random.Generator, likelihood: Objective) -> tuple[Array, float]:
    """θ* and φ*: by `linear_draw` for least squares, with φ* = σ*²; otherwise by `posterior_draw`, with φ* = 1."""
    if likelihood.geometry.quadratic:
        target = -likelihood.row_slopes(likelihood.start())[0]
        _, drawn, deviation = drawing.linear_draw(random, likelihood.matrix.columns, target)
        return drawn[None], max(deviation, 1e-8 * likelihood.unit) ** 2
    precisions = np.full(likelihood.matrix.width, ANALYSIS_PRIOR_SD**-2)
    precisions[0] = 1e-3
    return drawing.posterior_draw(random, likelihood, precisions), 1.0
