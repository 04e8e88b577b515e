"""Fine and Gray's model, against R's crr."""

from functools import partial
from time import process_time

import numpy as np
from common import Ratio, agree, fastest
from r_peer import has_r, timed_in_r
from survival import cohort

import statreport as sr

ROWS, COLUMNS = 20_000, 5


def _coefficients(frame):
    return sr.fit("Surv(time, status == 1) ~ .", frame, family="fine-gray", covariance="model", workers=1).coefficients


def run():
    if not has_r("cmprsk"):
        return
    frame = cohort(ROWS, COLUMNS)
    frame["status"] = frame.pop("died") * np.random.default_rng(2).integers(1, 3, ROWS)
    ours, table = fastest(partial(_coefficients, frame), clock=process_time)
    call = f"crr(data$time, data$status, as.matrix(data[1:{COLUMNS}]))"
    theirs, answer = timed_in_r("cmprsk", call, frame, "fit$coef, sqrt(diag(fit$var))", repeats=1)
    work = f"one Fine-Gray model with standard errors, {ROWS:,} x {COLUMNS}"
    agree(work, (np.r_[table["estimate"], table["std_error"]] - answer) / np.tile(answer[COLUMNS:], 2), 1e-3)
    yield Ratio(work, "R's `cmprsk::crr`", ours, theirs, ">= 20")
