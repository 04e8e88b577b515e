"""A setting that a finding or a refusal advises is one that the study then accepts."""

import re
import tomllib

import numpy as np
import pandas as pd
import pytest
from support import mentions, refusal

import statreport as sr

SETTING = re.compile(r'\b(penalty|impute) = ("[\w-]+"|\d+)(?:, and leave out ([\w, ]+))?')


def troubled():
    """Few events, a level without any, and many gaps."""
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"x": random.normal(size=90), "arm": np.tile([0, 1], 45), "site": np.repeat([*"pqr"], 30)})
    frame["ill"] = (np.arange(90) % 7 < 2) * (frame["site"] != "r") * 1
    return frame.assign(x=frame["x"].mask(np.arange(90) % 5 == 4), old=np.arange(90) % 4 < 2, y=random.normal(size=90))


def advised(messages):
    for name, value, dropped in {found for message in messages for found in SETTING.findall(message)}:
        yield tomllib.loads(f"{name} = {value}"), re.split(", | and ", dropped)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"ridge", "firth", 20}),
        ({"subgroups": ["old"]}, {"firth", 20}),
        ({"family": "probit", "subgroups": ["old"]}, {20}),
        ({"solver": "gd"}, {"ridge", 20}),
        ({"bootstrap": 20, "interval": "profile"}, {"ridge", "firth", 20}),
        ({"impute": 2}, set()),
        ({"sensitivity": [{"name": "Imputed", "impute": 2}]}, {20}),
        ({"models": [{"formula": "ill ~ arm + x", "penalty": "ridge", "alpha": 1}]}, {"ridge", "firth"}),
    ],
)
def test_the_advice_of_findings_can_be_followed(options, expected):
    options = {"exposure": "arm", "bootstrap": 0} | options
    findings = sr.analyze("ill ~ arm + x + site", troubled(), **options).findings
    advice = list(advised(finding["message"] for finding in findings if finding["code"] != "few-imputations"))
    assert {value for setting, _ in advice for value in setting.values()} - {20} == expected - {20}
    assert 20 not in expected or any(setting == {"impute": 20} for setting, _ in advice)
    for setting, dropped in advice:
        quick = {"impute": 3} if "impute" in setting else {"alpha": 1} if setting["penalty"] == "ridge" else {}
        kept = {name: value for name, value in options.items() if name not in dropped}
        assert sr.analyze("ill ~ arm + x + site", troubled(), **kept | setting | quick).to_dict()["models"]


def test_a_refusal_does_not_advise_a_penalty_that_subgroups_rule_out():
    assert "ridge" in refusal(sr.analyze, "y ~ arm", troubled(), penalty="firth")
    options = {"exposure": "arm", "subgroups": ["old"]}
    assert "ridge" not in refusal(sr.analyze, "y ~ arm", troubled(), penalty="firth", **options)
    assert "ridge" not in refusal(sr.analyze, "y ~ arm + x + site", troubled().iloc[[0, 1, 30, 61, 62]], **options)


def test_another_family_needs_absorbed_effects_as_terms():
    frame = troubled().assign(visits=np.random.default_rng(2).negative_binomial(1, 0.2, 90))
    findings = sr.analyze("visits ~ arm | site", frame, bootstrap=0).findings
    mentions(" ".join(finding["message"] for finding in findings), '"negative-binomial", with the effects after "|"')


@pytest.mark.parametrize(
    "options",
    [
        {"models": [{"formula": "y ~ arm + x", "confidence": 0.99}]},
        {"sensitivity": [{"name": "Wider", "confidence": 0.99}]},
        {"sensitivity": [{"name": "Trial", "design": "trial"}]},
    ],
)
def test_no_option_is_sent_to_the_top_level_without_saying_what_it_does_there(options):
    message = refusal(sr.analyze, "y ~ arm", troubled(), exposure="arm", **options)
    mentions(message, "the main analysis too")
    assert "Move it" not in message
