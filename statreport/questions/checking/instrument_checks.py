"""The stored diagnostics of instruments, against statsmodels' regressions."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.crosscheck.expected import Tally
from statreport.crosscheck.instrument_regressions import InstrumentRegressions
from statreport.estimates.estimates import Estimates
from statreport.questions.checking.claims import claim_to_solve, kept_columns
from statreport.results.instrument_records import InstrumentsRecord


def check_instruments(tally: Tally, estimates: Estimates, record: InstrumentsRecord) -> None:
    """Each F; over-identification; and with one instrumented column, the statistic at zero and at each limit."""
    form = estimates.reduced_form
    assert form
    places = [kept_columns(estimates).index(column) for column in form.columns]
    tally.reported = 2 * len(places) + bool(record.overidentification)
    sets = [InstrumentRegressions(claim_to_solve(member), places) for member in estimates.sets]
    count, first = sets[0].excluded.shape[1], sets[0]
    alone = len(sets) == 1
    for place, stage in enumerate(record.first_stage):
        if stage.f is None:
            continue
        mixture = np.eye(len(places))[place]
        plain = _wald(sets, 0, mixture) / count
        tally.estimates += tally.exactly([stage.f], [plain])
        if len(places) == 1:
            tally.estimates += tally.exactly([stage.conditional_f], [plain])
        elif alone:
            others = mixture == 0
            mixture[others] = -first.two_stage(first.doubted[:, place], first.doubted[:, others])
            conditional = _wald(sets, 0, mixture) / (count - len(places) + 1)
            tally.estimates += tally.exactly([stage.conditional_f], [conditional])
    one_way = not estimates.design.sample.survey and first.claim.sampling.second_clusters is None
    if record.overidentification and alone and one_way:
        statistic = first.overidentification(estimates.model.robust)
        tally.estimates += tally.exactly([record.overidentification.statistic], [statistic])
    for row in record.anderson_rubin if len(places) == 1 else ():
        for limit in (end for piece in row.pieces for end in piece if end is not None):
            tally.limits += tally.exactly([1.0], [_wald(sets, 1, np.array([-limit])) / form.critical])
        if row.p_value is not None and row.p_value > 1e-12:
            ours = form.test(_wald(sets, 1, np.zeros(1)), count).p_value
            tally.p_values += tally.exactly([special.ndtri(row.p_value / 2)], [special.ndtri(ours / 2)])


def _wald(sets: Sequence[InstrumentRegressions], of_outcome: float, mixture: Array) -> float:
    """Of the instruments, in the regression of a mixture of the outcome and the instrumented columns."""
    fits = [one.regress(of_outcome * one.outcome + one.doubted @ mixture, ways_added=bool(of_outcome)) for one in sets]
    slopes = np.array([slope for slope, _ in fits])
    covariance = np.mean([covariance for _, covariance in fits], axis=0)
    if len(sets) > 1:
        covariance = covariance + (1 + 1 / len(sets)) * np.atleast_2d(np.cov(slopes.T))
    return float(slopes.mean(axis=0) @ np.linalg.solve(covariance, slopes.mean(axis=0)))
