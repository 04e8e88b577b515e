import json
import re

import pytest
from support import ROOT, SURVEY, TERMS, analysed, every_family, markdown, mentions

import statreport as sr
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.families.choice import FAMILIES
from statreport.fitting.likelihood.refitting import LikelihoodRefitter


@pytest.fixture
def wrong_coefficient(monkeypatch):
    """The slope of x is off by 0.5%."""
    right = LikelihoodEstimates.beta.func
    spoilt = property(lambda fit: right(fit) * [1, 1.005, 1, 1, 1, 1][: fit.width])
    monkeypatch.setattr(LikelihoodEstimates, "beta", spoilt)


@every_family
def test_a_wrong_coefficient_is_the_reports_first_warning(outcome, wrong_coefficient, tmp_path):
    result = sr.analyze(f"{outcome} ~ {TERMS}", SURVEY, bootstrap=0)
    assert result.findings[0]["code"] == "crosscheck"
    mentions(markdown(result, tmp_path).partition("## Methods")[0], "statsmodels disagrees")


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_a_wrong_penalised_coefficient_is_caught(penalty, wrong_coefficient):
    assert analysed(f"ill ~ {TERMS}", SURVEY, penalty=penalty, alpha=3)["crosscheck"]["status"] == "differs"


def test_commands_exit_1_on_a_disagreement(wrong_coefficient, command, tmp_path):
    mentions(command("validate", SURVEY, "ill ~ x", status=1), "Verdict: differs")
    command("report", SURVEY, "ill ~ x", "-o", tmp_path, status=1)


def test_a_wrong_standard_error_is_caught(monkeypatch):
    monkeypatch.setattr(LikelihoodEstimates, "dispersion", 1.01)
    assert analysed("ill ~ x", SURVEY)["crosscheck"]["status"] == "differs"


@pytest.mark.parametrize("options", [{}, {"penalty": "lasso", "alpha": 3}], ids=["plain", "lasso"])
@pytest.mark.parametrize("most_cells", [200, 1_000_000], ids=["evaluated", "refitted"])
def test_wrong_replicates_are_caught(most_cells, options, monkeypatch):
    monkeypatch.setattr("statreport.crosscheck.likelihood.MOST_CELLS", most_cells)
    right = LikelihoodRefitter.__call__
    monkeypatch.setattr(LikelihoodRefitter, "__call__", lambda self, weights, share: right(self, weights[::-1], share))
    assert analysed("ill ~ x", SURVEY, bootstrap=10, **options)["crosscheck"]["status"] == "differs"


@pytest.mark.slow
def test_the_battery_agrees(command):
    table = command("validate")
    mentions(table, *(f"{name}, solver newton" for name in FAMILIES))
    assert re.search(r"\b(\d+) of \1 models agreed", table)


def test_a_skipped_check_says_so(tmp_path):
    mentions(markdown(sr.analyze("ill ~ x", SURVEY, penalty="firth", bootstrap=0), tmp_path), "not cross-checked")


def test_a_check_without_a_refit_says_so(monkeypatch, command, tmp_path):
    monkeypatch.setattr("statreport.crosscheck.likelihood.MOST_CELLS", 200)
    text = markdown(sr.analyze("ill ~ x", SURVEY, bootstrap=0), tmp_path)
    mentions(text, "evaluated on all rows at the reported coefficients", "maximised at 4 profile limits")
    assert "own start" not in text
    mentions(command("validate", SURVEY, "ill ~ x"), "without a refit", "Verdict: agreed")


def test_a_stored_check_of_a_subsample_is_not_passed_off_as_one_of_the_fit(tmp_path):
    content = json.loads((ROOT / "tests/formats/1/report/results.json").read_text(encoding="utf-8"))
    content["models"][0]["crosscheck"]["sampled"] = 100
    (tmp_path / "results.json").write_text(json.dumps(content), encoding="utf-8")
    text = markdown(sr.load(tmp_path / "results.json"), tmp_path)
    mentions(text, "a subsample of 100 randomly chosen rows", "reported estimates themselves were not compared")
