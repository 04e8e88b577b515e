"""Which findings are told, under which heading, and how gravely."""

import importlib
import pkgutil
from dataclasses import fields

import pytest
from support import mentions

import statreport.findings
from statreport.findings.about_assumptions import Disagreement, FewEvents
from statreport.findings.about_columns import MixedPercentages
from statreport.findings.about_rows import LostLevels
from statreport.findings.about_specification import ConstantPredictor, NoProfile, UnfittedAnalysis
from statreport.findings.about_survival import CompetingEvents
from statreport.findings.cells import TwoDigitYears
from statreport.findings.finding import Finding, QuotesCells
from statreport.findings.naming import Circumstances, Labels
from statreport.findings.telling import Remarks, tell
from statreport.text.vocabulary import VOCABULARIES

PLAIN = Labels()


def few_events(cases):
    return FewEvents(outcome="y", rarest="1", cases=cases, parameters=4)


def constant(term, rows=50):
    return ConstantPredictor(term=term, value="1", rows=rows, left_out=0)


def further(*findings, labels=PLAIN):
    return Remarks(findings, labels, "Further", further=True)


def test_what_is_true_of_every_model_has_no_heading_and_warnings_come_first():
    remarks = [Remarks([NoProfile()], PLAIN, "A"), Remarks([NoProfile(), few_events(8)], PLAIN, "B")]
    assert [finding.message for finding in tell(remarks, ["A", "B"])] == [
        f"B: {few_events(8).message(PLAIN)}",
        NoProfile().message(PLAIN),
    ]


def test_a_further_analysis_repeats_nothing_and_only_notes_other_counts():
    told = tell([Remarks([few_events(8)], PLAIN), further(few_events(8), few_events(6))], ["A"])
    assert [(finding.severity, finding.facts["cases"]) for finding in told] == [("warning", 8), ("note", 6)]


def test_a_digit_in_a_name_is_no_count():
    told = tell([Remarks([constant("x1")], PLAIN), further(constant("x2", 40))], ["A"])
    assert [finding.severity for finding in told] == ["warning", "warning"]


def test_a_disagreement_is_always_told():
    differs = Disagreement(quantity="coefficients", difference=1.0, tolerance=0.1, by=None, of_the_fit=True)
    told = tell([Remarks([few_events(8), differs], PLAIN), further(differs)], ["A"])
    assert [finding.code for finding in told] == ["crosscheck", "crosscheck", "few-events"]
    assert told[1].severity == "warning"


def test_a_subgroup_is_removed_from_subgroups():
    within = further(constant("sex"), constant("age"), labels=Labels(model=Circumstances(subgroup="sex")))
    of_sex, of_age = tell([within], ["A"])
    mentions(of_sex.message, "Remove sex from subgroups")
    mentions(of_age.message, "Remove age from the formula")
    assert len(tell([Remarks([constant("sex")], PLAIN), within], ["A"])) == 2


def test_an_analysis_that_failed_is_named():
    [told] = tell([further(UnfittedAnalysis(reason="It has no rows."))], ["A"])
    assert (told.severity, told.message) == (
        "note",
        "Further: It could not be fitted, and is left out. It has no rows.",
    )


def test_a_finding_speaks_in_the_words_of_the_style():
    competing = CompetingEvents(condition="status == 2", events=3)
    mentions(competing.message(Labels(words=VOCABULARIES["economics"])), "curves and probabilities are")


@pytest.mark.parametrize(
    "finding",
    [
        TwoDigitYears(column="id", century=1930, example="77", read_as="1977", earliest="1977", latest="1977"),
        LostLevels(column="id", levels=["77"], rows=2, by_rule=True),
        MixedPercentages(column="id", span=(0, 1), example="77%", row=2, read_as=0.77),
    ],
)
def test_a_withheld_cell_is_not_given_in_another_form(finding):
    [told] = tell([Remarks([finding], PLAIN)], [], withheld={"id"})
    assert "77" not in told.model_dump_json()


def descendants(kind):
    for child in kind.__subclasses__():
        yield child
        yield from descendants(child)


def test_a_finding_with_text_from_a_column_can_withhold_it():
    """The exceptions hold a word for a missing value, a unit of time, or the names of other columns."""
    for module in pkgutil.iter_modules(statreport.findings.__path__, "statreport.findings."):
        importlib.import_module(module.name)
    unguarded = {
        kind.__name__
        for kind in descendants(Finding)
        if "column" in (facts := {fact.name: str(fact.type) for fact in fields(kind)})
        and any("str" in held for name, held in facts.items() if name != "column")
        and not issubclass(kind, QuotesCells)
    }
    assert unguarded == {"TextReadAsMissing", "TextKeptAsLevel", "PeriodsAsDates", "DerivedAndMissing", "OpposedItems"}
