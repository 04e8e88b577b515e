"""The test of proportional hazards, and its warning."""

from collections.abc import Mapping

from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.maximum import likelihood_of
from statreport.estimates.specification import Specification
from statreport.estimates.survival.drift import EXPOSURE_LEVEL, Drift, exposure_terms, is_testable
from statreport.findings.about_assumptions import STRICT
from statreport.findings.about_survival import NonProportionalHazards
from statreport.questions.assumption import Assumption, Examination, failing_terms
from statreport.results.capabilities import Capability
from statreport.results.model_records import ProportionalityRecord


class ProportionalHazardsQuestion(Assumption):
    record = ProportionalityRecord
    section = "diagnostics"
    needs = frozenset({Capability.LIKELIHOOD, Capability.RISKS_BY_TIME})

    @classmethod
    def examine(cls, estimates: Estimates) -> Examination:
        fit = likelihood_of(estimates)
        if not is_testable(fit):
            return Examination(ProportionalityRecord())
        drift = Drift(fit)
        by_term, overall = drift.tests()
        drifting = _drifting_terms(estimates.model, by_term)
        warning = NonProportionalHazards(terms=drifting, subdistribution=Capability.SUBDISTRIBUTION in fit.offers)
        findings = [warning] if drifting or overall < STRICT else []
        record = ProportionalityRecord(proportional_p=overall, schoenfeld=drift.residuals())
        return Examination(record, findings, proportional_p=by_term)


def _drifting_terms(model: Specification, tests: Mapping[str, float]) -> list[str]:
    exposed = [term for term in exposure_terms(model, tests) if tests[term] < EXPOSURE_LEVEL]
    failing = list(failing_terms(tests))
    if failing and not model.design.exposure:  # every ratio is then a result, and is judged as an exposure's is
        exposed = [term for term, p_value in tests.items() if p_value < EXPOSURE_LEVEL]
    return list(dict.fromkeys([*exposed, *failing]))
