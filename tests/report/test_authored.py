import re

import pytest
from support import markdown, mentions, refusal

import statreport as sr

FULL = "low ~ smoke + age + lwt + race + preterm + ht + ui"


def written(study, text, **options):
    (study / "text.md").write_text(text)
    return markdown(sr.run(study, text="text.md", **{"formula": FULL, "bootstrap": 0} | options), study)


def test_placeholders_give_rs_estimates(study):
    text = """{{ n }}; {{events}}; {{ effect("smoke") }}; {{ crude('smoke') }}; {{ p("race") }};
    {{ risk_ratio("smoke") }}; {{ risk_difference(“smoke”) }}; `{{ n }}`"""
    mentions(
        written(study, text),
        "189; 59; 2.33 (95% CI 1.06 to 5.29); 2.02 (95% CI 1.08 to 3.80); p = 0.041; 1.60 (",
        "15.2 percentage points",
        "`{{ n }}`",
    )


def test_the_text_goes_round_the_results_with_its_tables(study):
    text = '# Background\n\nWhy.\n\n{{ table("estimates") }}\n\n# Discussion\n\nSo.'
    report = written(study, text, sections=["introduction", "methods", "discussion", "summary"])
    assert re.findall("^## (.*)", report.partition("# Supplement")[0], re.MULTILINE) == [
        "Background",
        "Methods",
        "Discussion",
        "Summary",
        "References",
    ]
    mentions(report.partition("## Methods")[0], "**Table 1.** Crude and adjusted odds ratios")


def test_no_choice_of_sections_hides_a_warning(study):
    mentions(written(study, "Text.", sections=["estimates"], formula="ftv ~ smoke"), "**Warning.**", "whole values")


def test_every_wrong_placeholder_is_listed_with_the_valid_names(study):
    message = refusal(written, study, '{{ effect("smok") }}\n\n{{ efect("smoke") }} {{ table("x") }}')
    mentions(message, "line 1", 'Did you mean "smoke"', "line 3", 'Did you mean "effect"', '"estimates"')
    mentions(refusal(written, study, '{{ effect("race") }} {{ nnt() }}'), "Add level=", "needed to treat")


@pytest.mark.parametrize("source", ["n.__class__", "effect(open('made', 'w'))", "_view", "7 * 7", "effect(*[1])"])
def test_a_placeholder_runs_no_code(source, study):
    mentions(refusal(written, study, "{{ " + source + " }}"), "cannot be filled")
    assert not (study / "made").exists()


def test_a_wrong_placeholder_stops_the_run_even_if_nothing_is_written(study):
    (study / "text.md").write_text("{{ nothing }}")
    mentions(refusal(sr.run, study, text="text.md"), "nothing")


def test_a_placeholder_keeps_its_style_and_its_interval_whole(study):
    (study / "text.md").write_text('**It was {{ effect("smoke") }}, see.** Ages 5 to 9.')
    result = sr.run(study, text="text.md", formula=FULL, bootstrap=0, sections=["introduction"])
    mentions(markdown(result, study), "**It was 2.33 (95% CI 1.06 to 5.29), see.** Ages")
    mentions(
        result.save(study / "page.html").read_text(encoding="utf-8"),
        '<strong>It was <span class="whole">2.33 (95% CI 1.06 to 5.29)</span>, see.</strong> Ages 5 to 9.',
    )
    mentions(result.save(study / "page.tex").read_text(encoding="utf-8"), "1.06~to~5.29")
