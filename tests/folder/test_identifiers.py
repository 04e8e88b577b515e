"""Identifiers are planted in the data, and every output is searched for them."""

import io
import json
import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support import contents, mentions, refusal

import statreport as sr
from statreport.analysis.specifying import specify
from statreport.analysis.withholding import Identifiers
from statreport.findings.about_columns import PartlyLabelled, SpellingsMerged
from statreport.findings.naming import Labels
from statreport.findings.telling import Remarks, tell
from statreport.study.user_input import make_study

PLANTED = re.compile(r"zqx|(?<![\d.])7,?654,?\d\d\d(?!\d)", re.IGNORECASE)
SAMPLING = {"weights": "weight", "weight_type": "sampling"}
COX = "Surv(time, died) ~ x + strata(patient)"


def visits(sizes=(6,) * 8):
    random = np.random.default_rng(3)
    number = np.repeat(np.arange(len(sizes)), sizes)
    rows = len(number)
    x = random.normal(size=rows)
    return pd.DataFrame(
        {
            "patient": [f"ZQX{one}k" for one in number],
            "code": 7654000 + number,
            "x": x,
            "arm": random.choice(["a", "b"], rows),
            "y": x + random.normal(size=len(sizes))[number] + random.normal(size=rows),
            "case": (np.diff(number, prepend=-1) > 0) * 1,
            "time": random.exponential(size=rows) + 0.01,
            "died": (random.random(rows) < 0.7) * 1,
            "weight": random.uniform(1, 3, rows),
        }
    )


def everything_said(result):
    """All formats lay out the one document that the notebook's page holds."""
    page = re.sub(r"base64,[\w+/=]+", "", result._repr_html_())
    return "\n".join([json.dumps(result.to_dict()), repr(result), page])


STUDIES = {
    "absorbed": ("y ~ x | patient", {}),
    "absorbed, crossed": ("y ~ x | patient:arm", {}),
    "absorbed, derived": ("y ~ x | who", {"derive": {"who": "patient"}}),
    "clusters": ("y ~ x", {"cluster": "patient"}),
    "matched": ("case ~ x + strata(patient)", {}),
    "cox": (COX, {}),
    "cox risks": (COX, {"times": [1]}),
    "cox crossed": ("Surv(time, died) ~ x + strata(patient, arm)", {"times": [1]}),
    "survey": ("y ~ x", {"strata": "patient", **SAMPLING}),
    "sensitivity": ("y ~ x", {"cluster": "arm", "sensitivity": [{"name": "Within", "formula": "y ~ x | patient"}]}),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", STUDIES)
def test_no_identifier_is_stored_or_printed(name):
    formula, options = STUDIES[name]
    frame = visits()
    frame.loc[1, "patient"] = "ZQX99k"  # a level of one row
    result = sr.analyze(formula, frame, bootstrap=0, exposure="x", **options)
    assert not PLANTED.findall(everything_said(result))


@pytest.mark.parametrize("formula", ["y ~ x | code", "Surv(time, died) ~ x + strata(code)", "y ~ x"])
def test_neither_codes_nor_their_labels_reach_the_folder(formula, tmp_path, command):
    frame = visits()
    labels = {"code": dict(zip(frame["code"], frame.pop("patient"), strict=True))}
    pyreadstat.write_sav(frame, tmp_path / "visits.sav", variable_value_labels=labels)
    flags = ["--times", 1] if "Surv" in formula else ["--cluster", "code"]
    folder = tmp_path / "out"
    printed = command(
        "report", tmp_path / "visits.sav", formula, *flags, "--bootstrap", 0, "--format=csv", "-o", folder
    )
    texts = [content.decode() for name, content in contents(folder).items() if not name.endswith((".svg", ".html"))]
    assert not PLANTED.findall("\n".join([printed, *texts]))


@pytest.mark.parametrize(("formula", "options"), [("y ~ x | patient", {}), (COX, {"times": [0.2]})])
def test_predict_names_the_remedy_and_the_remedy_works(formula, options, tmp_path, command):
    frame = visits()
    frame.to_csv(tmp_path / "new.csv", index=False)
    arguments = ("predict", tmp_path, tmp_path / "new.csv")
    sr.analyze(formula, frame, bootstrap=0, **options).save(tmp_path / "results.json")
    mentions(command(*arguments, status=2), "identify people", "keep_levels = true")

    sr.analyze(formula, frame, bootstrap=0, keep_levels=True, **options).save(tmp_path / "results.json")
    in_memory = sr.fit(formula, frame, **options).predict(frame).iloc[:, 0]
    assert in_memory.notna().all()
    assert list(pd.read_csv(io.StringIO(command(*arguments))).iloc[:, 0]) == pytest.approx(list(in_memory))


def test_a_stratum_is_named_from_twenty_rows(tmp_path, command):
    frame = visits([40, 20, 19, 3])
    result = sr.analyze(COX, frame, bootstrap=0, times=[0.2])
    assert set(re.findall(r"ZQX\dk", everything_said(result))) == {"ZQX0k", "ZQX1k"}
    [described] = [row for row in result.to_dict()["table1"]["variables"] if row["name"] == "patient"]
    assert [row["n"][0] for row in described["levels"]] == [40, 20, 22]

    result.save(tmp_path / "results.json")
    frame[:60].to_csv(tmp_path / "large.csv", index=False)
    frame.to_csv(tmp_path / "all.csv", index=False)
    found = pd.read_csv(io.StringIO(command("predict", tmp_path, tmp_path / "large.csv")))
    expected = sr.fit(COX, frame, times=[0.2]).predict(frame[:60])
    assert list(found["risk_0.2"]) == pytest.approx(list(expected["risk_0.2"]))
    mentions(command("predict", tmp_path, tmp_path / "all.csv", status=2), "2 strata", "keep_levels = true")
    assert len(command("predict", tmp_path, tmp_path / "all.csv", "--scale", "link").splitlines()) == len(frame) + 1


def test_a_cluster_is_not_named_for_being_a_large_stratum():
    result = sr.analyze(COX, visits([25] * 6), bootstrap=0, times=[0.2], cluster="patient")
    assert not PLANTED.findall(everything_said(result))


def test_a_finding_stays_without_the_cells_that_it_quoted():
    frame = visits()
    quoting = SpellingsMerged(column="patient", read_as={"zqx0K": "ZQX0k"})
    labelled = PartlyLabelled(column="patient", rows=3, meanings={"7654000": "ZQX0k"})
    for keep_levels in (False, True):
        models = specify(frame, make_study({"formula": "y ~ x | patient", "keep_levels": keep_levels}))
        merged, partly = tell([Remarks([quoting, labelled], Labels())], [], Identifiers.of(models).nameable)
        for told in (merged, partly):
            assert bool(PLANTED.findall(told.model_dump_json())) == keep_levels
            assert ("keep_levels = true" in told.message) != keep_levels
        mentions(merged.message, "In patient")
        mentions(partly.message, "in 3 rows")
        assert partly.facts["rows"] == 3


def test_a_question_about_spellings_names_no_one():
    frame = visits()
    frame.loc[:2, "patient"] = "zqx0K"
    question = refusal(sr.fit, "y ~ x | patient", frame)
    assert not PLANTED.findall(question)
    mentions(question, "only by case", "keep_levels = true")
    mentions(refusal(sr.fit, "y ~ x | patient", frame, keep_levels=True), '"zqx0K"')


def test_a_column_that_the_author_asks_to_see_is_shown():
    as_term = sr.analyze("y ~ x + patient", visits(), bootstrap=0, cluster="patient")
    assert "ZQX1k" in set(as_term.table()["level"])
    described = sr.analyze("y ~ x | patient", visits(), bootstrap=0, table1={"variables": ["patient"]})
    assert len(described.to_dict()["table1"]["variables"][0]["levels"]) == 8
