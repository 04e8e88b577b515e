"""A report follows from a model's records, its capabilities and a style, and from nothing else."""

import re
from dataclasses import replace

import pytest
from support import BIRTHS, ROOT, mentions

import statreport as sr
from statreport.render.layout import all_text
from statreport.report.number_format import NumberFormat
from statreport.report.styles import STYLES
from statreport.text.document import Heading, Span, plain_text
from statreport.text.vocabulary import Vocabulary

CAVEAT = "The estimate holds for those whom the instrument moves."


def text_of(result):
    """Without the titles of the works that it cites."""
    document = result._composed[0]
    blocks, listing = [], False
    for block in document.blocks:
        listing = block.text.lower().endswith("references") if isinstance(block, Heading) else listing
        blocks += [] if listing else [block]
    return all_text(replace(document, blocks=blocks))


class ToyNumbers(NumberFormat):
    def p_value(self, value):
        return "" if value is None else f"{value:.4f}".removeprefix("0")

    def p_clause(self, value):
        return (Span("P", emphasis=True), f" = {self.p_value(value)}")


def test_a_registered_style_brings_its_digits_words_and_sections(monkeypatch):
    words = Vocabulary(predictor="driver", risk="chance", risks="chances", after_adjusting_for="allowing for")
    sections = ("summary", "methods", "estimates", "risks")
    toy = replace(STYLES["medical"], words=words, numbers=ToyNumbers(ratio_decimals=4), sections=sections)
    monkeypatch.setitem(STYLES, "economics", toy)  # a value that the option has, so its name must decide nothing
    result = sr.analyze("low ~ smoke + race", BIRTHS, exposure="smoke", style="economics", bootstrap=0)
    document, displays = result._composed
    text = all_text(document)
    mentions(text, "Allowing for race", "odds ratio 3.0526", "P = .00", "chance difference", "a driver as a whole")
    assert not re.search(r"\brisks?\b|predictor|regressor|controll|p [=<] 0", text)
    assert displays["estimates"].columns[0].title == "Characteristic"
    titles = [block.text for block in document.manuscript if isinstance(block, Heading)]
    assert titles == ["Summary", "Methods", "Results", "Chances", "References"]


def test_nothing_asks_for_a_kind_of_outcome_or_a_style_by_name():
    for path in (ROOT / "statreport/report").rglob("*.py"):
        assert not re.search(r"measure\.kind|\.style [=!]=|\.economics\b", path.read_text(encoding="utf-8")), path


@pytest.mark.parametrize("formula", ["Surv(age, low) ~ smoke + lwt", "low ~ smoke + age", "bwt ~ smoke + age"])
def test_another_name_and_kind_give_the_same_report(formula):
    result = sr.analyze(formula, BIRTHS, exposure="smoke", design="trial", bootstrap=0)
    renamed = result._results.model_copy(deep=True)
    renamed.models[0].family = "new"
    renamed.models[0].measure = renamed.models[0].measure.model_copy(update={"kind": "new"})
    assert text_of(sr.Result(renamed)) == text_of(result)


def without_a_likelihood(result):
    results = result._results.model_copy(deep=True)
    model = results.models[0]
    model.measure = model.measure.model_copy(update={"model": "two-stage least squares", "caveat": CAVEAT})
    model.diagnostics, model.metrics = [], {}
    results.models[0] = model.model_copy(update=dict.fromkeys(["residuals", "convergence", "solver", "iterations"]))
    for outcome in model.outcomes:
        outcome.metrics = {}
    for effect in model.effects:
        effect.crude = None
    for term in model.terms:
        term.gvif = term.partial_eta2 = None
    model.crosscheck.differences = {"coefficients": 0.0}
    model.crosscheck.compared = {}
    results.findings = []
    return sr.Result(results)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("bwt ~ smoke + age + lwt", {}),
        ("bwt ~ smoke + age + lwt", {"exposure": "smoke", "bootstrap": 50, "subgroups": ["ui"]}),
        ("log(bwt) ~ smoke + age | race", {"exposure": "age"}),
        ("bwt ~ smoke + age | race", {"exposure": "smoke", "style": "economics"}),
    ],
)
def test_a_model_without_a_likelihood_claims_only_what_it_has(formula, options):
    result = without_a_likelihood(sr.analyze(formula, BIRTHS, **({"bootstrap": 0} | options)))
    text = text_of(result)
    method = "estimated a {} regression of" if options.get("style") == "economics" else "used {} to model"
    mentions(text, f"We {method.format('two-stage least squares')}", CAVEAT)
    absent = r"R²|newton|converge|linear regression|ordinary|crude|without (?:adjustment|controls)|diagnostic|cook|gvif"
    assert not re.findall(rf"(?i){absent}|residual|optimism|performance|tripod|squaress", text)


def test_a_sensitivity_analysis_names_its_measure_in_the_style():
    sensitivity = [{"name": "Older", "select": "age > 18"}]
    options = {"family": "poisson", "style": "economics", "exposure": "smoke", "sensitivity": sensitivity}
    table = sr.analyze("low ~ smoke + age", BIRTHS, bootstrap=0, **options)._composed[1]["sensitivity"]
    assert "PR (95% CI)" in [plain_text(column.title) for column in table.columns]


def test_a_cross_sectional_ratio_has_one_interval():
    options = {"family": "poisson", "design": "cross-sectional", "exposure": "smoke"}
    displays = sr.analyze("low ~ smoke + age", BIRTHS, bootstrap=50, **options)._composed[1]
    ratio = plain_text(displays["risks"].rows[1].cells[-1])
    assert ratio in [plain_text(cell) for cell in displays["estimates"].rows[2].cells]
