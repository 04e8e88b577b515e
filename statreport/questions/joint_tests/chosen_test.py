"""The joint test of the terms that a program names."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from statreport.data.design import Design
from statreport.errors import StatReportError, listed, nearest
from statreport.estimates.estimates import Estimates
from statreport.estimates.term_tests import term_tests
from statreport.questions.joint_tests.hypotheses import TermLookup, untested_interactions
from statreport.results.estimate_records import SignificanceStatistic


def chosen_test(outcomes: Sequence[Estimates], names: str | Sequence[str]) -> "pd.Series[Any]":
    estimates = outcomes[0]
    if len(outcomes) > 1:
        raise StatReportError("test takes a model of one outcome, since each has its own test. Fit them one by one.")
    if estimates.shrunk:
        raise StatReportError("Shrinkage leaves no tests. Leave out the penalty, or use compare.")
    design = estimates.design
    terms = _terms(design, [names] if isinstance(names, str) else list(map(str, names)))
    [test] = term_tests(estimates, [[column for term in terms for column in design.encoding.spans[term]]])
    stored = SignificanceStatistic(**{name: value for name, value in test.fields().items() if name != "p_value"})
    kind = "Wald" if test.kind in ("F", "Wald F") else test.kind
    answer = {
        "statistic": np.nan if stored.statistic is None else stored.statistic,
        "df": test.df,
        "df_denominator": stored.df_denominator or np.nan,
        "p_value": test.p_value,
        "method": f"{kind} {'F' if stored.is_f else 'chi-squared'}",
    }
    if np.isnan(test.p_value):
        answer |= {"method": None, "note": "These terms cannot be tested in these data. The model's findings say why."}
    elif wider := untested_interactions(design, terms):
        answer["note"] = (
            f"Without {listed(wider)}, the test holds only where the other variables there are at their reference "
            "or at zero."
        )
    return pd.Series(answer, dtype=object, name=" + ".join(terms))


def _terms(design: Design, names: Sequence[str]) -> Sequence[str]:
    lookup = TermLookup.in_design(design)
    hypothesis = lookup.hypothesis(names)
    if hypothesis is None:
        name = next(name for name in names if not lookup.meaning(name))
        known = [known for known, meaning in lookup.meanings.items() if meaning.terms]
        raise StatReportError(f'test names "{name}", which is not a term of the model. {nearest(name, known)}')
    if hypothesis.effects:
        raise StatReportError(
            f"The effects of {listed(hypothesis.effects)} are absorbed, and have no coefficients. To test them, give "
            "analyze the option tests."
        )
    if not hypothesis.terms:
        raise StatReportError("test needs at least one term.")
    return hypothesis.terms
