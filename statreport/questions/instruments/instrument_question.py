"""How strong the instruments are, whether they agree, and what Anderson and Rubin's test accepts."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.estimates.estimates import Estimates, Intervals
from statreport.estimates.reduced_form import EXACT_F, ReducedForm
from statreport.estimates.two_stage_estimates import TwoStageEstimates, sides
from statreport.questions.checking.instrument_checks import check_instruments
from statreport.questions.instruments.instrument_findings import overidentification
from statreport.questions.question import Inquiry, Question
from statreport.results.instrument_records import (
    AndersonRubin,
    FirstStage,
    FirstStageBins,
    Instrumentation,
    InstrumentCoefficient,
    InstrumentsRecord,
    Overidentification,
)
from statreport.results.model_records import ModelResults

MOST_BINS = 20
ROWS_IN_A_BIN = 4


class InstrumentQuestion(Question):
    record = InstrumentsRecord
    section = "estimates"

    def answer(self, inquiry: Inquiry) -> InstrumentsRecord:
        estimates = inquiry.outcomes[0]
        if not (form := estimates.reduced_form):
            return InstrumentsRecord()
        design = estimates.design
        instrumented, instruments = sides(design)
        doubted = [
            name for name, one in design.predictors.items() if all(term.name in instrumented for term in one.terms)
        ]
        sets = (_anderson_rubin(estimates, form, inquiry.main.known[0], column) for column in form.columns)
        return InstrumentsRecord(
            instrumentation=Instrumentation(
                instruments=instruments, predictors=doubted, needed_f=form.needed_f, weak=form.is_weak
            ),
            first_stage=[_first_stage(estimates, form, place) for place in range(len(form.columns))],
            overidentification=_overidentification(estimates, form),
            anderson_rubin=list(filter(None, sets)),
        )

    def checks(self, inquiry: Inquiry, model: ModelResults) -> Iterable[Callable[[], None]]:
        if model.instrumentation:
            yield partial(check_instruments, inquiry.tallies["instruments"], inquiry.outcomes[0], model)


def _first_stage(estimates: Estimates, form: ReducedForm, place: int) -> FirstStage:
    mixture, scale, count = form.units[place + 1], form.scales[place + 1], len(form.tested)
    fit, first = form.fit_of(mixture), estimates.sets[0]
    assert isinstance(fit, Estimates) and isinstance(first, TwoStageEstimates)
    encoding, wald = fit.design.encoding, form.wald(mixture)
    columns = [column for name in sides(estimates.design)[1] for column in encoding.spans[name]]
    known = fit.contrasts(np.eye(fit.width)[columns])
    exact = wald / count > EXACT_F
    coefficients = [
        InstrumentCoefficient(
            term=encoding.names[column][0], level=encoding.names[column][1], **vars(known.at(0, index, scale))
        )
        for index, column in enumerate(columns)
    ]
    fitted, residuals = (part * scale for part in _beyond_controls(first, fit.sets[0].values, mixture))
    lone = coefficients[0].estimate if len(coefficients) == 1 else None
    term, level = estimates.design.encoding.names[form.columns[place]]
    return FirstStage(
        term=term,
        level=level,
        f=None if exact else wald / count,
        df=count,
        df_denominator=form.judge(fit, wald, count).degrees,
        conditional_f=None if exact else form.conditional_f[place],
        exact=exact,
        partial_r2=fitted**2 @ first.weights / (residuals**2 @ first.weights),
        coefficients=coefficients,
        bins=_binned(fitted, residuals, first.weights, lone or 1.0),
    )


def _beyond_controls(estimates: TwoStageEstimates, theta: Array, mixture: Array) -> tuple[Array, Array]:
    """A first stage's fit, and the column that it fits, each less its regression on the controls."""
    tested, columns = estimates.tested, estimates.first_basis.matrix.columns
    solved = np.linalg.solve(estimates.gram, tested.T)
    own = solved @ np.linalg.solve(tested @ solved, tested @ theta)
    return own @ columns, estimates.mixed(mixture) - (theta - own) @ columns


def _binned(fitted: Array, values: Array, weights: Array, slope: float) -> FirstStageBins | None:
    count = min(MOST_BINS, len(fitted) // ROWS_IN_A_BIN)
    if count < 2:
        return None
    across = fitted / slope
    rounded = np.round(across / np.abs(across).max(), 9)
    bins = np.searchsorted(np.quantile(rounded, np.arange(1, count) / count) + 1e-10, rounded)
    totals = np.bincount(bins, weights)
    x, y = (np.bincount(bins, part * weights)[totals > 0] / totals[totals > 0] for part in (across, values))
    return FirstStageBins(x=x.tolist(), y=y.tolist(), slope=slope) if len(x) > 1 else None


def _overidentification(estimates: Estimates, form: ReducedForm) -> Overidentification | None:
    statistic, degrees, p_value = overidentification(estimates)
    if np.isnan(p_value):
        return None
    method: Any = "Hansen" if estimates.model.robust else "Sargan"
    return Overidentification(
        statistic=statistic, df=form.spare, df_denominator=degrees, p_value=p_value, method=method
    )


def _anderson_rubin(estimates: Estimates, form: ReducedForm, known: Intervals, column: int) -> AndersonRubin | None:
    [functional] = estimates.functionals(np.eye(estimates.width)[[column]])
    pieces, lower, upper, p_value = form.inverted(functional, known.estimate[0, column], known.std_error[0, column])
    if pieces is None:
        return None
    shapes: dict[tuple[int, int], Any] = {(0, 0): "empty", (1, 0): "interval", (1, 2): "whole line", (2, 2): "two rays"}
    shape = shapes.get((len(pieces), int(np.isinf(pieces).sum())), "pieces")
    term, level = estimates.design.encoding.names[column]
    return AndersonRubin(
        term=term, level=level, shape=shape, pieces=list(pieces), lower=lower, upper=upper, p_value=p_value
    )
