"""A report takes its words and its lead from the measure, whatever the family."""

import re

import pytest
from support import BIRTHS, ROOT, SURVEY, mentions

import statreport as sr
from statreport.render.layout import all_text
from statreport.report.section_registry import SECTIONS
from statreport.study.options import SECTIONS as OPTION
from statreport.text.document import Figure, Paragraph, plain_text

FULL = "low ~ smoke + age + lwt + race + preterm + ht + ui"
WITHOUT_A_RATIO = {
    "model": "binary regression",
    "name": "coefficient",
    "plural": "coefficients",
    "short": "coefficient",
    "ratio": False,
    "lead": "absolute",
    "either_way": "a lower or a higher probability",
    "modelled": "probability",
    "scale": "the index's scale",
    "standardised_unit": "units of the index",
    "equation": "index({outcome} = {event})",
    "caveat": "",
}


def reworded(exposure):
    """A logit with another measure, and with risks for three predictors."""
    each = [sr.analyze(FULL, BIRTHS, exposure=name, bootstrap=0)._results for name in ("smoke", "race", "age")]
    results = each[0]
    model = results.models[0]
    model.measure = model.measure.model_copy(update=WITHOUT_A_RATIO)
    model.exposure = exposure
    model.risks = [row for one in each for row in one.models[0].risks]
    model.marginal = [row for one in each for row in one.models[0].marginal]
    return sr.Result(results)


@pytest.mark.parametrize("exposure", ["smoke", None])
def test_a_measure_that_leads_with_the_probability(exposure):
    document, displays = reworded(exposure)._composed
    text = all_text(document)
    assert not re.search(r"[Oo]dds|\bOR\b|log scale", text)
    mentions(text, "average marginal effect on the risk of “low” was 15.2 percentage points (95% CI")
    assert [row.cells[0] for row in displays["risks"].rows if row.strong] == (
        [] if exposure else ["smoke", "age", "race"]
    )
    assert "0.85 (0.06 to 1.67)" in [plain_text(cell) for row in displays["estimates"].rows for cell in row.cells]
    assert isinstance(displays["forest"], Figure) and b"log scale" not in displays["forest"].image("svg")
    if exposure:
        summary = next(plain_text(block.text) for block in document.blocks if isinstance(block, Paragraph))
        assert "15.2 percentage points" in summary and "index" not in summary


def test_no_part_of_the_report_names_a_family():
    for path in (ROOT / "statreport/report").rglob("*.py"):
        assert not re.search(
            r'\.family\b|"(logit|multinomial)"|(?<!proportional[ -])\bodds\b', path.read_text(encoding="utf-8")
        ), path


def test_the_option_names_the_sections_that_exist_in_their_order():
    assert tuple(SECTIONS) == OPTION


def test_sampling_weights_give_a_pseudo_log_likelihood():
    text = all_text(sr.analyze("ill ~ x", SURVEY, weights="weight", weight_type="sampling", bootstrap=0)._composed[0])
    assert "Pseudo-log-likelihood" in text and "Log-likelihood" not in text
