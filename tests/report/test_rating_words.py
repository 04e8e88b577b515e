"""Ratings are told by their ends, and lists of them share their first words."""

import numpy as np
import pandas as pd

import statreport as sr
from statreport.report.prose import listed_by_head
from statreport.text.document import Paragraph, plain_text


def prose(**options):
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"trust": rng.integers(1, 12, 900), "interest": rng.integers(0, 5, 900)})
    pull = np.outer([0, 0.15, -0.05], (data["trust"] - 6) * data["interest"])
    data["party"] = np.array(["Red", "Blue", "Green"])[(pull + rng.gumbel(size=pull.shape)).argmax(axis=0)]
    result = sr.analyze("party ~ trust * interest", data, exposure="trust", bootstrap=0, **options)
    return " ".join(plain_text(block.text) for block in result._composed[0].manuscript if isinstance(block, Paragraph))


def test_only_the_ends_of_a_scale_are_called_lowest_and_highest():
    whole, part = prose(at={"interest": [0, 4]}), prose(at={"interest": [0, 3]})
    assert "at the lowest level of interest and" in whole
    assert "(range 1 to 11)" in whole
    assert "the corresponding ratios were" in whole
    assert "level of interest" not in part
    assert "where interest was 0, and" in part


def test_three_items_in_a_row_share_their_head():
    ratings = ["ratings of A", "ratings of B", "ratings of C"]
    assert listed_by_head(["age", *ratings], 9) == "age, and ratings of A, B and C"
    assert listed_by_head(ratings[:2], 9) == "ratings of A and ratings of B"
