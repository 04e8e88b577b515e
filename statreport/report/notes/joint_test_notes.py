"""Which tests were made, in footnotes and in the methods section alike."""

from collections.abc import Iterable

from statreport.errors import listed
from statreport.report.method_sentences import Methods, detail
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes
from statreport.results.estimate_records import SignificanceKind, SignificanceStatistic
from statreport.results.joint_test_records import JointTest
from statreport.text.english import in_quotes

TEST_NAMES: dict[SignificanceKind, str] = {
    "F": "F tests",
    "Wald": "Wald tests",
    "Wald F": "Wald F tests",
    "adjusted Wald": "adjusted Wald F tests",
    "pooled Wald": "Wald tests pooled over the imputed sets",
    "Rao-Scott": "Rao–Scott tests, given as the χ² with the same p-value",
    "Anderson-Rubin": "Anderson–Rubin tests",
    "score": "score tests",
    "likelihood-ratio": "likelihood-ratio tests",
    "penalised likelihood-ratio": "penalised likelihood-ratio tests",
    "likelihood-ratio or robust score": "the more cautious of a likelihood-ratio and a robust score test",
}


def kinds(tests: Iterable[SignificanceStatistic]) -> str:
    used = ("Wald F" if test.method == "Wald" and test.df_denominator else test.method for test in tests)
    return listed(dict.fromkeys(TEST_NAMES[method] for method in used if method))


def tests_note(view: ModelView, tests: Iterable[SignificanceStatistic]) -> str:
    if not (used := kinds(tests)):
        return ""
    errors = method_notes.standard_errors(view)
    return f"The p-values are from {used}" + (f"; the model has {errors}." if errors else ".")


def held(view: ModelView, test: JointTest) -> str:
    wider = listed(map(view.names.words, test.untested_interactions))
    return f"with the other variables in {wider} at zero or at their reference"


def partial_tests(view: ModelView, tests: Iterable[JointTest]) -> str:
    partial = (test for test in tests if test.untested_interactions)
    return " ".join(dict.fromkeys(f"The test {in_quotes(test.name)} was made {held(view, test)}." for test in partial))


def method_sentences(view: ModelView) -> Methods:
    """Of the author's tests in all the models."""
    tests = [test for other in view.in_written_order() for test in other.model.tests]
    if used := kinds(tests):
        yield f"We assessed the joint significance of groups of coefficients with {used}."
    if any(test.effects for test in tests):
        yield detail("To test fixed effects, we fitted them as indicator variables.")
