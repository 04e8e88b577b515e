"""The cross-check of surveys and of absorbed effects shares nothing with their fits, and so catches their faults."""

import pytest
from support import REFERENCE, analysed

from statreport.core.sweeping import Sweeper
from statreport.crosscheck import dummy_regression
from statreport.data.samples.absorbed_effects import AbsorbedEffect
from statreport.fitting.likelihood.refitting import LikelihoodRefitter
from statreport.fitting.likelihood.resweeping import Resweeper
from statreport.sampling.clusters import Clusters
from statreport.sampling.survey import Survey

SAMPLING = {"weights": "weight", "weight_type": "sampling"}


def faults(verdict):
    found = {name for name, size in verdict["differences"].items() if size > verdict["tolerances"][name]}
    assert verdict["status"] == ("differs" if found else "agreed")
    return found


def survey_check(**options):
    design = {"strata": "stratum", "cluster": "psu", "exclude": "town == 0", **SAMPLING}
    return analysed("ill ~ x + group", REFERENCE / "stratified.csv", **design, **options)["crosscheck"]


def panel_check(**options):
    return analysed("y ~ x + plan | firm + year", REFERENCE / "panel.csv", **options)["crosscheck"]


@pytest.fixture(params=["dummies", "lsmr"])
def method(request, monkeypatch):
    if request.param == "lsmr":
        monkeypatch.setattr(dummy_regression, "MOST_DUMMIES", 10)
    return request.param


def test_a_survey_and_its_resamples_agree():
    verdict = survey_check(bootstrap=40)
    assert faults(verdict) == set()
    assert verdict["resamples"] == 3


def test_errors_that_ignore_the_strata_are_caught(monkeypatch):
    monkeypatch.setattr(Survey, "covariance", Clusters.covariance)
    assert faults(survey_check()) == {"std_errors", "effects", "crude", "margins"}


def test_errors_that_forget_the_empty_units_are_caught(monkeypatch):
    monkeypatch.setattr(Survey, "_present", property(lambda survey: survey.sizes))
    monkeypatch.setattr(Survey, "_starts", property(lambda survey: survey.strata.searchsorted(range(9))))
    assert faults(survey_check()) == {"std_errors", "effects", "crude", "margins"}


@pytest.mark.parametrize("options", [{}, {"cluster": "firm", **SAMPLING}])
def test_absorbed_effects_and_their_resamples_agree(method, options):
    verdict = panel_check(bootstrap=40, **options)
    assert faults(verdict) == set()
    assert (verdict["absorbed_by"], verdict["resamples"]) == (method, 3)


def test_an_effect_that_was_not_swept_out_is_caught(method, monkeypatch):
    monkeypatch.setattr(Sweeper, "_remove_the_rest", lambda *_: None)
    assert {"coefficients", "predictions"} <= faults(panel_check())


def test_counting_nested_effects_is_caught(method, monkeypatch):
    monkeypatch.setattr(AbsorbedEffect, "nested_in", lambda *_: False)
    assert faults(panel_check(cluster="firm", covariance="model")) >= {"std_errors", "effects"}


def test_resamples_that_keep_the_first_fits_effects_are_caught(method, monkeypatch):
    monkeypatch.setattr(Resweeper, "of", LikelihoodRefitter.of)
    assert faults(panel_check(cluster="firm", bootstrap=40)) == {"resamples"}
