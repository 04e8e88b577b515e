"""A time to an event whose follow-up another of the study's outcomes cuts short."""

from collections.abc import Sequence

import numpy as np

from statreport.data.designs.status import NONE
from statreport.errors import StatReportError, counted
from statreport.estimates.specification import Specification
from statreport.findings.remedies import setting


def ask_about_rivals(model: Specification, others: Sequence[Specification]) -> None:
    """Curves, medians and risks would overstate the event if rows that another event ended were taken as censored.

    That event ends follow-up if nobody is followed beyond it, and some are censored at its very time.
    """
    outcome = model.design.outcomes[0]
    if outcome.times is None or model.study.competing or outcome.competing:
        return
    for other in others:
        rival = other.design.outcomes[0]
        if other is model or rival.times is None:
            continue
        numbers = model.design.sample.row_numbers, other.design.sample.row_numbers
        _, here, there = np.intersect1d(*numbers, return_indices=True)
        here, there = here[rival.values[there] == 1], there[rival.values[there] == 1]
        ends, rival_ends = outcome.times[-1, here], rival.times[-1, there]
        censored = int(((ends == rival_ends) & (outcome.values[here] == 0)).sum())
        if censored and not (ends > rival_ends).any():
            raise StatReportError(
                f"In {counted(censored, 'row')}, follow-up for {outcome.name} ends without it, just when the event "
                f"{rival.name} occurs. If that is a competing event, such as a death from another cause, a curve "
                f"that ignored it would overstate the risk. Name its rows for this outcome, as in "
                f"{setting('competing', 'died == 1')}; or if they are censored, set {setting('competing', NONE)}."
            )
