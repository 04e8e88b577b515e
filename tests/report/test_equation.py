"""The printed equation is evaluated as a reader would, and compared with the model's predictions."""

import re

import numpy as np
import pytest
from support import survey

import statreport as sr
from statreport.text.document import Code

FRAME = survey().eval("year = 1990 + age / 3")
SIGNS = {"−": "-", "×": "*", "^": "**", "≤": "<=", "≥": ">=", "≠": "!="}


def as_python(text):
    for sign, typed in SIGNS.items():
        text = text.replace(sign, typed)
    text = re.sub(
        r"\b((?:spline|poly)\d+)\(((?:\w+\(\w+\))|\w+)\)", lambda m: m[1] + re.sub(r"\W", "_", f"_{m[2]}"), text
    )
    text = re.sub(r"\[(\w+) = (\w+)\]", r'[str(\1) == "\2"]', text)
    return text.replace("[", "(").replace("]", ")")


def worked_out(printed, row):
    """The right side of each equation."""
    body, _, definitions = printed.partition("\nwhere\n")
    known = {**row, "log": np.log, "sqrt": np.sqrt}
    for definition in re.split(r"\n(?=  \S)", definitions) if definitions else []:
        name, text = as_python(" ".join(definition.split())).split(" = ", 1)
        known[name] = eval(text, known)
    return [eval(as_python(" ".join(side.split())), known) for side in re.split(r"(?m)^\S.* =$", body)[1:]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("ill ~ rcs(age, 4) * treated + x", {}),
        ("ill ~ ns(log(age), 3) + group", {"family": "probit"}),
        ("score ~ poly(age, 4) + scale(x) + center(weight):group", {}),
        ("score ~ poly(x, 2, raw=True) + I(age > 40) + I((x - 1) / (age + 2))", {}),
        ("score ~ year + I(year**2) + I(-x**2)", {}),
        ("score ~ band + ratio + cut(x, [-0.5, 0.5])", {"derive": {"band": "quantiles(age, 3)", "ratio": "x / age"}}),
        ("score ~ 0 + group + C(copies)", {}),
        ("copies ~ x + offset(log(age / 10))", {"family": "poisson"}),
        ("mode ~ rcs(x, 3) + treated", {}),
        ("ill ~ rcs(age, 5) + x", {"penalty": "lasso", "alpha": 1}),
    ],
)
def test_a_reader_can_compute_a_prediction(formula, options):
    result = sr.analyze(formula, FRAME, bootstrap=0, **options)
    printed = next(block.text for block in result._composed[0].blocks if isinstance(block, Code))
    assert not re.search(r"rcs|\bI\(|\bns\(", printed)
    rows = FRAME.iloc[::12]
    scores = (
        sr.fit(formula, FRAME, **options).predict(rows, scale="link").filter(regex=r"^score(_(?!lower|upper)[a-z]+)?$")
    )
    if scores.shape[1] > 1:
        scores = scores[["score_bus", "score_car"]].sub(scores["score_walk"], axis=0)
    by_hand = [worked_out(printed, row) for row in rows.to_dict("records")]
    assert np.array(by_hand) == pytest.approx(scores.to_numpy(), abs=5e-4)
