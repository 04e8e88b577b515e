import pytest
from support import mentions, refusal

import statreport as sr


def with_template(study, name, source):
    (study / "house" / name).parent.mkdir(parents=True)
    (study / "house" / name).write_text(source)
    sr.run(study, "out", templates="house", bootstrap=0)
    return (study / "out" / f"report.{name.partition('/')[0]}").read_text()


def test_a_study_can_change_one_kind_of_block(study):
    report = with_template(study, "md/blocks.j2", "{% macro heading(block) %}== {{ block.text }} =={% endmacro %}")
    mentions(report, "== Methods ==", "| Characteristic |")


def test_a_study_can_extend_the_page_but_not_lift_its_policy(study):
    source = '{% extends "builtin/html/page.j2" %}{% block footer %}<p>Draft</p>{% endblock %}'
    mentions(with_template(study, "html/page.j2", source), "<p>Draft</p>", "default-src 'none'")


@pytest.mark.slow
@pytest.mark.parametrize(
    "source",
    [
        "{{ ''.__class__.__mro__ }}",
        "{{ cycler.__init__.__globals__ }}",
        "{% include '../study.toml' %}",
        "{{ 9**99 }}",
        "{% if %}",
    ],
)
def test_a_template_stays_in_its_sandbox(source, study):
    mentions(refusal(with_template, study, "html/page.j2", source), "template failed")
    assert not (study / "out").exists()


def test_a_misnamed_template(study):
    mentions(refusal(with_template, study, "html/pgae.j2", ""), 'Did you mean "html/page.j2"')
