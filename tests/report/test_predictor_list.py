"""A study without an exposure tells its predictors together, and a numeric stratum by its value."""

import numpy as np
import pandas as pd

import statreport as sr
from statreport.text.document import Paragraph, plain_text

RANDOM = np.random.default_rng(3)
DATA = pd.DataFrame(RANDOM.normal(size=(300, 3)), columns=["age", "weight", "height"])
DATA["score"] = 3 * DATA.age - DATA.weight + RANDOM.normal(size=300)
DATA["ill"] = (DATA.score + RANDOM.logistic(size=300) > 0).astype(int)
# Each row comes with its mirror image in height, whose coefficient is then zero.
DATA = pd.concat([DATA, DATA.assign(height=-DATA.height)], ignore_index=True)


def told(formula, data=DATA, **options):
    document, _ = sr.analyze(formula, data, bootstrap=0, **options)._composed
    return " ".join(plain_text(block.text) for block in document.manuscript if isinstance(block, Paragraph))


def test_predictors_are_grouped_by_their_direction():
    text = told("ill ~ age + weight + height")
    assert text.count("After mutual adjustment") == 1
    higher, lower = (text.split(words)[1].split("(")[0] for words in ("were higher with", "They were lower with"))
    assert "age" in higher and "weight" in lower
    assert "no clear evidence of an association with height." in text
    assert "The strongest predictor was age, followed by weight (" in text


def test_a_numeric_modifier_is_named_once():
    text = told("score ~ weight * age", DATA[:300], exposure="weight", at={"age": [0, 1]})
    assert "at an age of 0 and" in text and "where age was" not in text


def test_none_of_three_interchangeable_predictors_is_called_the_strongest():
    values = np.random.default_rng(0).normal(size=(100, 3))
    ill = (values.sum(axis=1) + np.random.default_rng(1).logistic(size=100) > 0).astype(int)
    turns = [pd.DataFrame(np.roll(values, turn, axis=1), columns=["age", "weight", "height"]) for turn in range(3)]
    frame = pd.concat([turn.assign(ill=ill) for turn in turns], ignore_index=True)
    document, _ = sr.analyze("ill ~ age + weight + height", frame, bootstrap=200)._composed
    text = " ".join(plain_text(block.text) for block in document.manuscript if isinstance(block, Paragraph))
    assert "strongest" not in text and "but it ranked first in only" in text
