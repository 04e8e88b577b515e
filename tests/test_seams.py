"""A family, an estimator and a question each plug in by what they offer and need, with nothing else edited."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import analysed, markdown, mentions, refusal

import statreport as sr
from statreport.crosscheck.peers import PEERS
from statreport.estimates.estimates import Estimates
from statreport.families.cox import CauseSpecificCox, Cox
from statreport.fitting.estimator import Estimator
from statreport.fitting.estimators import ESTIMATORS
from statreport.fitting.likelihood.problem import pose
from statreport.fitting.refitter import Readout, Refitter
from statreport.questions.registry import QUESTIONS
from statreport.report.section_registry import SECTIONS
from statreport.results.description import ModelDescription
from statreport.results.model_records import ModelResults
from statreport.results.sensitivity_records import SensitivityRecord


def trial(rows=300):
    random = np.random.default_rng(3)
    treated = random.random(rows) < 0.5
    age = random.normal(60, 10, rows).round()
    return pd.DataFrame(
        {
            "arm": np.where(treated, "Drug", "Control"),
            "age": age,
            "sex": random.choice(["F", "M"], rows),
            "site": random.integers(0, 25, rows),
            "time": random.exponential(np.exp(treated / 2 - (age - 60) / 30)).round(2) + 0.01,
            "status": random.choice(3, rows, p=[0.2, 0.6, 0.2]),
            "score": treated + age / 10 + random.normal(size=rows) * (1 + treated),
        }
    ).assign(died=lambda frame: frame["status"] > 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("outcome", "options"),
    [
        ("Surv(time, died)", {"design": "trial", "subgroups": ["sex"]}),
        ("Surv(time, died)", {"validation": trial(200), "thresholds": [0.4], "style": "economics"}),
        (
            "Surv(time, status == 1)",
            {"competing": "status == 2", "sensitivity": [{"name": "Old", "select": "age > 55"}]},
        ),
    ],
    ids=["trial", "validated", "competing"],
)
def test_a_cox_family_with_a_new_name_and_kind_gets_the_same_report(outcome, options, monkeypatch, tmp_path):
    def report():
        result = sr.analyze(
            f"{outcome} ~ arm + age", trial(), exposure="arm", times=[0.5], bootstrap=50, as_is="site", **options
        )
        return markdown(result, tmp_path), json.dumps(result.to_dict())

    text, stored = report()
    monkeypatch.setattr(Cox, "name", "hazards")
    monkeypatch.setitem(PEERS, "hazards", PEERS["cox"])
    for family in (Cox, CauseSpecificCox):
        monkeypatch.setattr(family, "measure", family.measure.model_copy(update={"kind": "duration"}))
    renamed_text, renamed = report()
    assert renamed_text == text
    assert renamed != stored
    assert renamed.replace('"hazards"', '"cox"').replace('"kind": "duration"', '"kind": "survival"') == stored


def least_squares(columns, outcome, weights):
    return np.linalg.solve((columns * weights) @ columns.T, (columns * weights) @ outcome)


@dataclass(kw_only=True, eq=False)
class BareEstimates(Estimates):
    """All that an estimator must give."""

    @property
    def values(self):
        return least_squares(self.basis.matrix.columns, self.outcome.values, self.weights)

    def influence(self):
        weighted = self.basis.matrix.columns * self.weights
        return np.linalg.solve(weighted @ self.basis.matrix.columns.T, weighted * (self.outcome.values - self.eta[0]))


@dataclass(frozen=True, kw_only=True)
class BareRefitter(Refitter):
    outcome: np.ndarray

    def __call__(self, weights, share):
        theta = [least_squares(self.readout.basis.matrix.columns, self.outcome, member) for member in weights]
        return self.readout(np.array(theta), {}, np.zeros(len(weights), bool))


class BareEstimator(Estimator):
    def takes(self, model):
        return True

    def fit(self, model, workers, like=None):
        basis = pose(model, like and like.basis).basis
        return [BareEstimates(model=model, outcome=model.design.outcomes[0], basis=basis, offers=self.offers(model))]

    def refitter(self, estimates, contrasts):
        return BareRefitter(readout=Readout.of(estimates, contrasts), outcome=estimates.outcome.values)


@pytest.fixture
def bare(monkeypatch):
    monkeypatch.setattr("statreport.fitting.estimators.ESTIMATORS", [BareEstimator(), *ESTIMATORS])


def test_values_and_influence_are_enough_for_effects_subgroups_and_a_bootstrap(bare, tmp_path):
    frame = trial()
    result = sr.analyze("score ~ arm + age", frame, exposure="arm", subgroups=["sex"], as_is="site", bootstrap=400)
    model = result.to_dict()["models"][0]
    expected = smf.ols("score ~ arm + age", frame).fit(cov_type="HC0")
    assert [row["std_error"] for row in model["coefficients"]] == pytest.approx(list(expected.bse))
    assert [row["estimate"] for row in model["margins"]] == pytest.approx(list(expected.params[1:]))
    assert model["effects"][1]["bootstrap_lower"] == pytest.approx(expected.conf_int()[0].iloc[1], abs=0.08)
    crossed = smf.ols("score ~ arm * sex + age", frame).fit(cov_type="HC0")
    assert model["subgroups"][0]["interaction_p"] == pytest.approx(crossed.pvalues["arm[T.Drug]:sex[T.M]"])
    assert (model["diagnostics"], model["metrics"]) == ([], {})
    mentions(markdown(result, tmp_path), "not cross-checked")


def test_the_sampling_scheme_turns_its_influence_into_errors(bare):
    frame = trial()
    model = analysed("score ~ arm + age", frame, cluster="site")
    expected = smf.ols("score ~ arm + age", frame).fit(cov_type="cluster", cov_kwds={"groups": frame["site"]})
    errors = expected.bse * np.sqrt((len(frame) - 3) / (len(frame) - 1))  # statsmodels also allows for the coefficients
    assert [row["std_error"] for row in model["coefficients"]] == pytest.approx(list(errors))


def test_an_option_that_needs_more_is_refused_before_any_fitting(bare, monkeypatch):
    monkeypatch.setattr(BareEstimator, "fit", lambda *_: pytest.fail("It was fitted."))
    frame = trial().drop(columns="site")
    mentions(
        refusal(sr.analyze, "score ~ arm", frame[["score", "arm"]], validation=frame), "validation needs a likelihood"
    )


def test_each_stored_field_of_a_model_belongs_to_its_description_or_to_one_record():
    records = {kind.record for kind in QUESTIONS} - {SensitivityRecord}
    fields = [name for record in (ModelDescription, *records) for name in record.model_fields]
    assert sorted(fields) == sorted(ModelResults.model_fields)
    assert {kind.section for kind in QUESTIONS} <= set(SECTIONS)
