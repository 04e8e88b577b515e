import pytest
from support import SURVEY, TERMS, analysed, every_family, markdown, mentions, survey

import statreport as sr
from statreport.inference.fit import Fit
from statreport.inference.replicates import Refitter


@pytest.fixture
def wrong_coefficient(monkeypatch):
    """The slope of x is off by 0.5%."""
    monkeypatch.setattr(Fit, "beta", property(lambda fit: fit._raw[0] * [1, 1.005, 1, 1, 1, 1][: fit._raw[0].shape[1]]))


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
    monkeypatch.setattr(Fit, "dispersion", 1.01)
    assert analysed("ill ~ x", SURVEY)["crosscheck"]["status"] == "differs"


def test_wrong_replicates_are_caught(monkeypatch):
    right = Refitter.__call__
    monkeypatch.setattr(Refitter, "__call__", lambda self, weights, share: right(self, weights[::-1], share))
    assert analysed("ill ~ x", SURVEY, bootstrap=10)["crosscheck"]["status"] == "differs"


def test_the_battery_agrees(command):
    mentions(command("validate"), "multinomial, solver gd", "31 of 31 models agreed")


def test_a_skipped_or_subsampled_check_says_so(monkeypatch, tmp_path):
    mentions(markdown(sr.analyze("ill ~ x", SURVEY, penalty="firth", bootstrap=0), tmp_path), "not cross-checked")
    monkeypatch.setattr("statreport.analysis.checking.MOST_CELLS", 200)
    mentions(markdown(sr.analyze("ill ~ x", survey(), bootstrap=0), tmp_path), "on a subsample of 100 rows agreed")
