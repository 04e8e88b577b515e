"""A comma between small numbers may part several answers, or be a decimal mark."""

import numpy as np
import pandas as pd
import pytest
from support import estimates, finding, mentions, refusal

import statreport as sr

Y = np.random.default_rng(7).normal(size=60).round(2)


def saved(form, cells, folder):
    frame = pd.DataFrame({"y": Y, "q": np.resize(np.array(cells, object), 60)})
    if form == "xlsx":
        frame.assign(q=[int(cell) if cell.isdigit() else cell for cell in frame["q"]]).to_excel(
            path := folder / "data.xlsx", index=False
        )
        return path
    if form != "frame":
        frame.to_csv(folder / "data.csv", index=False, sep=form, decimal="," if form == ";" else ".")
    return frame if form == "frame" else folder / "data.csv"


def check_levels(model, cells):
    means = pd.Series(Y).groupby(np.resize(cells, 60)).mean()
    assert list(model.coefficients["level"][1:]) == list(means.index[1:])
    assert model.coefficients["estimate"][1:].to_numpy() == pytest.approx(means.iloc[1:] - means.iloc[0])


@pytest.mark.parametrize("form", [",", "\t", ";", "xlsx", "frame"])
def test_pairs_are_asked_about_and_each_answer_works(form, tmp_path):
    cells = ["1", "2", "1,2", "1,3", "2,3"]
    data = saved(form, cells, tmp_path)
    mentions(refusal(sr.fit, "y ~ q", data), '"1,2" in q', 'categorical = ["q"]')
    check_levels(sr.fit("y ~ q", data, categorical=["q"]), cells)
    has_points = form in ",\t"
    assert ('decimal = ","' in refusal(sr.fit, "y ~ q", data)) != has_points
    if has_points:
        return
    numbers = np.resize([1, 2, 1.2, 1.3, 2.3], 60)
    assert estimates("y ~ q", data, decimal=",") == pytest.approx(np.polyfit(numbers, Y, 1)[::-1])


@pytest.mark.parametrize("form", [",", ";", "xlsx", "frame"])
@pytest.mark.parametrize("cells", [["1", "2", "1,2", "1,2,3"], ["1", "3", "2", "3, 1"]], ids=str)
def test_what_is_no_number_needs_no_question(form, cells, tmp_path):
    model = sr.fit("y ~ q", saved(form, cells, tmp_path))
    check_levels(model, cells)
    mentions(finding(model, "number-format"), "several answers", cells[-1])


@pytest.mark.parametrize(
    ("form", "cells"),
    [(";", ["1", "1,5", "2,5", "3,5"]), (";", ["1,2", "3,1", "2,4"]), (",", ["0,5", "1,5"]), ("frame", ["1,1", "1,3"])],
)
def test_decimals_stay_decimals(form, cells, tmp_path):
    numbers = np.resize([float(cell.replace(",", ".")) for cell in cells], 60)
    assert estimates("y ~ q", saved(form, cells, tmp_path)) == pytest.approx(np.polyfit(numbers, Y, 1)[::-1])
