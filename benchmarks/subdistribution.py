"""Fine and Gray's model, against R's crr.

crr takes many minutes on all the rows. So it fits the first few thousand, and its time there is a lower bound.
"""

from functools import partial
from time import process_time

import numpy as np
from common import Ratio, agree, fastest
from r_peer import has_r, timed_in_r
from survival import cohort

import statreport as sr

ROWS, SHARED_ROWS, COLUMNS = 20_000, 4_000, 5


def _coefficients(frame):
    return sr.fit("Surv(time, status == 1) ~ .", frame, family="fine-gray", covariance="model", workers=1).coefficients


def run():
    if not has_r("cmprsk"):
        return
    frame = cohort(ROWS, COLUMNS)
    frame["status"] = frame.pop("died") * np.random.default_rng(2).integers(1, 3, ROWS)
    shared = frame.head(SHARED_ROWS)
    ours, table = fastest(partial(_coefficients, shared), clock=process_time)
    call = f"crr(data$time, data$status, as.matrix(data[1:{COLUMNS}]))"
    theirs, answer = timed_in_r("cmprsk", call, shared, "fit$coef, sqrt(diag(fit$var))", repeats=1)
    work = f"one Fine-Gray model with standard errors, {SHARED_ROWS:,} x {COLUMNS}"
    agree(work, (np.r_[table["estimate"], table["std_error"]] - answer) / np.tile(answer[COLUMNS:], 2), 1e-3)
    yield Ratio(work, "R's `cmprsk::crr`", ours, theirs)
    ours, _ = fastest(partial(_coefficients, frame), clock=process_time)
    against = f"`crr` on the first {SHARED_ROWS:,} rows alone, so the ratio is a lower bound"
    yield Ratio(f"the same, {ROWS:,} x {COLUMNS}", against, ours, theirs, ">= 20")
