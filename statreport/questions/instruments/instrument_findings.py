"""What is doubtful about the instruments of any analysis."""

import numpy as np
from scipy import special

from statreport.core.distributions import Significance, tail_probability
from statreport.estimates.estimates import Estimates
from statreport.estimates.two_stage_estimates import TwoStageEstimates
from statreport.findings.about_instruments import WEAK_F, DisagreeingInstruments, WeakInstruments
from statreport.findings.finding import Finding


def overidentification(estimates: Estimates) -> Significance:
    """Of m imputed sets, the rule D2 on their χ² statistics d with k degrees of freedom.

    With r = (1 + 1/m) var(√d), F = (mean(d) / k - r (m + 1) / (m - 1)) / (1 + r) on k^(-3/m) (m - 1) (1 + 1/r)².
    """
    tests = [member.overidentification() for member in estimates.sets if isinstance(member, TwoStageEstimates)]
    if len(tests) == 1 or np.isnan([test.p_value for test in tests]).any() or not estimates.reduced_form:
        return tests[0] if len(tests) == 1 else Significance()
    count, sets = estimates.reduced_form.spare, len(tests)
    squares = special.chdtri(count, np.maximum([test.p_value for test in tests], 1e-300))
    increase = max((1 + 1 / sets) * np.sqrt(squares).var(ddof=1), 1e-4)
    f = max((squares.mean() / count - increase * (sets + 1) / (sets - 1)) / (1 + increase), 0)
    degrees = min(count ** (-3 / sets) * (sets - 1) * (1 + 1 / increase) ** 2, estimates.units - count)
    return Significance(f, degrees, float(tail_probability(f * count, count, degrees)))


def instrument_findings(estimates: Estimates) -> list[Finding]:
    if not (form := estimates.reduced_form):
        return []
    findings: list[Finding] = []
    if form.is_weak:
        least = float(form.conditional_f.min())
        places = [int(form.conditional_f.argmin()), *np.flatnonzero(form.conditional_f < WEAK_F)]
        names = estimates.design.encoding.names
        findings.append(
            WeakInstruments(
                terms=tuple(dict.fromkeys(names[form.columns[place]][0] for place in sorted(places))),
                f=None if np.isnan(least) else least,
                needed=form.needed_f,
                conditional=len(form.columns) > 1,
            )
        )
    if (p_value := overidentification(estimates).p_value) < 1 - estimates.study.confidence:
        findings.append(DisagreeingInstruments(p_value=p_value))
    return findings
