"""The manuscript, the supplement and the analyst's notes are kept apart, and no warning is lost."""

import importlib
import json
import pkgutil
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from support import markdown, mentions

import statreport as sr
import statreport.findings
from statreport.findings.about_assumptions import FewEvents
from statreport.findings.finding import AlwaysNote, Finding
from statreport.findings.naming import Labels
from statreport.findings.telling import Remarks, tell
from statreport.render.layout import lay_out
from statreport.report.limitations.by_finding import LIMITATIONS, UNSTATED
from statreport.report.limitations.case import Case
from statreport.report.words.display_names import Names
from statreport.text.document import Document, Heading, Paragraph, Span, Table, parts_of, plain_text

LABELS = {
    "y_1": "Score",
    "ill_1": "Illness",
    "n_1": "Visits",
    "t_1": "Follow-up, years",
    "grade_1": "Grade",
    "x_1": "Dose, mg",
    "z_1": "Age, years",
    "g_1": "Region",
    "yr_1": "Year",
    "id_1": "Clinic",
    "old_1": "Old age",
}
PROGRAM = re.compile(r"`|~|\b[a-z_]{2,} = [\"\[{a-z]|[a-z\d]\(|\bI\(|[<>=!]=|\w\*\*[\w-]|results\.json|\w_1\b| in \[")


def table(seed=1, rows=240):
    random = np.random.default_rng(seed)
    x, z = random.gamma(4, 1, rows), random.uniform(20, 80, rows)
    late = random.random(rows) < 0.5
    return pd.DataFrame(
        {
            "x_1": x,
            "z_1": np.where(random.random(rows) < 0.15, np.nan, z),
            "g_1": np.where(late, "North", random.choice(["South", "West"], rows)),
            "yr_1": random.choice([1982, 1985, 1988], rows),
            "id_1": random.integers(0, 12, rows),
            "y_1": x + random.normal(size=rows),
            "ill_1": (x + random.logistic(size=rows) > 4).astype(int),
            "n_1": random.negative_binomial(1, 0.2, rows),
            "t_1": np.where(late, random.weibull(6, rows), random.weibull(0.6, rows)) * 3 + 0.01,
        }
    )


def analysed(formula, seed=1, **options):
    frame = table(seed)
    labels = {name: label for name, label in LABELS.items() if name in frame or name in options.get("derive", ())}
    return sr.analyze(formula, frame, **{"bootstrap": 0, "labels": labels} | options)


def section(blocks, title):
    start = blocks.index(Heading(title)) + 1
    end = next((place for place in range(start, len(blocks)) if isinstance(blocks[place], Heading)), len(blocks))
    return " ".join(plain_text(block.text) for block in blocks[start:end] if isinstance(block, Paragraph))


def kinds_of_finding():
    for module in pkgutil.iter_modules(statreport.findings.__path__):
        importlib.import_module(f"statreport.findings.{module.name}")
    kinds = [Finding]
    for kind in kinds:
        kinds += kind.__subclasses__()
    return [kind for kind in dict.fromkeys(kinds) if hasattr(kind, "code") and kind.__module__.startswith("statreport")]


def test_every_warning_has_a_statement_or_a_reason_for_none():
    kinds = kinds_of_finding()
    warning = {kind.code for kind in kinds if not issubclass(kind, AlwaysNote)}
    assert warning - set(LIMITATIONS) == set(UNSTATED)
    assert set(LIMITATIONS) <= {kind.code for kind in kinds}


SAMPLES = {
    "coefficients": [["x_1", None]],
    "infinite": [["x_1", None]],
    "cells": [{"x_1": 1, "g_1": "North"}],
    "structures": [{"switch": "g_1"}],
    "quantity": "coefficients",
    "fault": "outside",
    "part": "zero",
    "levels": ["North"],
    "level": "North",
    "values": [1, 2, 3],
    **dict.fromkeys(("terms", "partners", "sources", "columns", "effects"), ["x_1"]),
    **dict.fromkeys(("support", "references", "degrees"), {"x_1": 2}),
}


@pytest.mark.parametrize(
    "kind", [kind for kind in kinds_of_finding() if kind.code in LIMITATIONS], ids=lambda kind: kind.__name__
)
def test_a_statement_needs_only_the_facts_of_its_finding(kind):
    limitation = LIMITATIONS[kind.code]
    if issubclass(kind, AlwaysNote) and not limitation.even_as_note:
        return
    by_type = {int: 7, float: 2.5, bool: True, str: "x_1"}
    facts = {
        name: SAMPLES.get(name) or by_type.get(field.type, ["x_1"]) for name, field in kind.__dataclass_fields__.items()
    }
    if kind.code == "separation":
        facts["cells"] = [{"cell": {"g_1": "North"}}]
    case = Case(facts, Names(LABELS), "patients")
    clause = limitation.specific(case) if limitation.specific else ""
    for text in (clause, limitation.general, limitation.summarised(case)):
        assert not PROGRAM.search(text) and not text.endswith(".")


@pytest.mark.parametrize(
    ("code", "facts", "told"),
    [
        ("separation", {"infinite": [["g_1", "North"]], "cells": [{"cell": {"g_1": "North"}}]}, "North"),
        ("term-in-few-clusters", {"support": {"x_1": 3}, "clusters": 40}, "dose rested on fewer than ten clusters"),
        ("lonely-unit", {"lonely": ["a"], "unnamed": 2}, "each of three strata"),
        ("short-rows", {"row_numbers": [4]}, "one row of the source file was incomplete"),
        ("missing-text", {"column": "x_1", "rows": 2}, "two values of dose"),
    ],
)
def test_a_limitation_names_its_level_or_count(code, facts, told):
    assert told in LIMITATIONS[code].specific(Case(facts, Names(LABELS), "patients"))


def test_the_clusters_behind_a_lone_coefficient_are_counted():
    case = Case({"support": {"x_1": 3}, "clusters": 40}, Names(LABELS), "patients", lone=("x_1",))
    assert "only three of the 40 clusters" in LIMITATIONS["term-in-few-clusters"].specific(case)


RULES = {"exclude": {"t_1 < 0.05": "t_1 < 0.05"}}
VARIED = [
    {"name": "Two years", "select": "yr_1 in [1982, 1988]"},
    {"name": "Lower doses", "exclude": {"High dose": "x_1 >= 7"}},
]
STUDIES = [
    (
        "y_1 ~ x_1 + sqrt(z_1) + g_1",
        RULES | {"exposure": "x_1", "sensitivity": [*VARIED, {"name": "Curved", "formula": "y_1 ~ x_1 + rcs(z_1, 3)"}]},
    ),
    ("ill_1 ~ x_1 + log(z_1)", {"models": [{"name": "Full"}, {"name": "Short", "formula": "ill_1 ~ x_1"}, VARIED[0]]}),
    ("y_1 ~ x_1 + z_1 | id_1", {"style": "economics", "exposure": "x_1", "models": [{"name": "All"}, *VARIED]}),
    ("n_1 ~ x_1 + g_1 + offset(log(t_1))", {"family": "poisson", "covariance": "model", "bootstrap": 20}),
    ("Surv(t_1, ill_1) ~ g_1 + I(z_1 / 10)", RULES | {"exposure": "g_1"}),
    (
        "ill_1 ~ x_1 + z_1",
        {
            "exposure": "x_1",
            "impute": 2,
            "outcomes": [{"name": "Score", "formula": "y_1 ~ x_1", "select": "yr_1 > 1982"}],
        },
    ),
    ("ill_1 ~ x_1 + poly(z_1, 2) + g_1", {"penalty": "lasso", "alpha": 1}),
    (
        "y_1 ~ x_1 + old_1",
        {
            "exposure": "x_1",
            "derive": {"old_1": "z_1 > 60"},
            "sensitivity": [{"name": "Older", "derive": {"old_1": "z_1 > 70"}}],
        },
    ),
]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(len(STUDIES)))
def test_the_manuscript_holds_nothing_of_the_program(seed):
    formula, options = STUDIES[seed]
    document = analysed(formula, seed, **options)._composed[0]
    pieces = []
    lay_out(
        Document(document.title, [], document.manuscript),
        lambda runs: pieces.append("".join(run.text for run in runs)),
        lambda figure: None,
    )
    text = "\n".join(pieces)
    assert not [text[max(found.start() - 60, 0) : found.end() + 40] for found in PROGRAM.finditer(text)]
    for block in document.manuscript:
        texts = block.notes if isinstance(block, Table) else [block.text] if isinstance(block, Paragraph) else []
        assert not any(isinstance(part, Span) and part.code for text in texts for part in parts_of(text))


@pytest.fixture(scope="module")
def crossing():
    return analysed("Surv(t_1, ill_1) ~ g_1 + x_1", exposure="g_1")


@pytest.mark.slow
def test_a_warning_is_advice_in_the_notes_and_a_limitation_in_the_manuscript(crossing, tmp_path):
    document = crossing._composed[0]
    stated = "Hazards were not proportional for region, so its hazard ratio is an average over follow-up."
    mentions(section(document.manuscript, "Limitations of the analysis"), stated)
    mentions(section(document.manuscript, "Summary"), "Hazards were not proportional")
    advice = "choose with periods and times"
    assert document.supplement[1] == Heading("Notes for the analyst")
    box, _, rest = markdown(crossing, tmp_path).partition("## Summary")
    assert advice in box and advice not in rest and advice in " ".join(repr(crossing).split())
    page = crossing.save(tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.index("<aside") < page.index(advice) < page.index("</aside>") < page.index('id="summary"')
    word = zipfile.ZipFile(crossing.save(tmp_path / "report.docx")).read("word/document.xml").decode()
    assert word.index(stated) < word.index(">Supplement<") < word.index(advice) < word.index("Supplementary methods")


def stored_again(result, folder, change):
    content = result.to_dict()
    change(content)
    (folder / "results.json").write_text(json.dumps(content), encoding="utf-8")
    return sr.load(folder)._composed[0]


def test_no_choice_of_sections_loses_a_warning(crossing, tmp_path):
    document = stored_again(crossing, tmp_path, lambda content: content["study"].update(sections=["table1"]))
    mentions(section(document.manuscript, "Limitations of the analysis"), "not proportional")
    assert any(note.role == "warning" for note in document.notes)


def test_a_finding_without_facts_is_stated_in_general(crossing, tmp_path):
    def forget(content):
        content["findings"] = [
            {key: row[key] for key in ("code", "severity", "message")} for row in content["findings"]
        ]

    stated = section(stored_again(crossing, tmp_path, forget).manuscript, "Limitations of the analysis")
    mentions(stated, "Hazards were not proportional, so hazard ratios are averages over follow-up.")


def test_a_sentence_of_the_methods_follows_its_section(tmp_path):
    result = analysed("y_1 ~ x_1 + g_1", exposure="x_1", sensitivity=VARIED[:1])
    mentions(section(result._composed[0].manuscript, "Methods"), "sensitivity analysis")
    document = stored_again(
        result, tmp_path, lambda content: content["study"].update(sections=["methods", "estimates"])
    )
    assert "sensitivity" not in section(document.manuscript, "Methods")
    mentions(section(document.supplement, "Supplementary methods"), "sensitivity analysis", "statsmodels")


def test_what_holds_for_some_models_is_told_once():
    few = FewEvents(outcome="y", rarest="1", cases=8, parameters=4)
    [told] = tell([Remarks([few], Labels(), name) for name in "AC"], list("ABC"))
    assert told.message.startswith("A and C: ") and told.analyses == ["A", "C"]


def test_the_dictionary_has_labels_units_codings_and_derivations():
    dictionary = analysed("ill_1 ~ x_1 + old_1 + g_1", derive={"old_1": "z_1 > 60"}).table("dictionary")
    rows = {row[0]: list(row[1:]) for row in dictionary.itertuples(index=False)}
    assert rows["x_1"] == ["Dose", "mg", "number", ""]
    assert rows["g_1"][2] == "North; South; West" and rows["ill_1"][2] == "event: 1"
    assert rows["old_1"][3] == "z_1 > 60" and rows["z_1"][:2] == ["Age", "years"]


def test_another_formula_is_told_by_what_it_adds_and_drops():
    varied = [{"name": "Curved", "formula": "y_1 ~ x_1 + rcs(z_1, 3) + yr_1"}]
    result = analysed("y_1 ~ x_1 + sqrt(z_1) + g_1 + yr_1", exposure="x_1", sensitivity=varied)
    notes = " ".join(map(plain_text, result._composed[1]["sensitivity"].notes))
    mentions(notes, "with a spline in age", "without the square root of age or region")
    mentions(section(result._composed[0].manuscript, "Methods"), "the square root of age")
