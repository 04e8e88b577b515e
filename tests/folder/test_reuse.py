"""A rerun reuses what it can, and writes the bytes of a fresh run."""

import ast
import copy
import json
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tomli_w
from support import contents, mentions

import statreport as sr
from statreport.analysis import one_model
from statreport.analysis.plan import Plan
from statreport.analysis.shared_resamples import SharedResamples
from statreport.fitting.imputation.chain import Chain
from statreport.folder import reuse_store, running, watching
from statreport.questions.briefing.briefing_question import BriefingQuestion
from statreport.results.model_records import BriefingRecord
from statreport.storage.plain_values import NotPlainError, from_plain, to_plain
from statreport.study.wording import HEEDED

STORE = Path("report", reuse_store.FOLDER, reuse_store.STORE)


def cohort(rows=160):
    draw = np.random.default_rng(5)
    frame = pd.DataFrame(
        {
            "arm": draw.choice(["A", "B"], rows),
            "age": draw.normal(60, 8, rows).round(1),
            "dose": draw.gamma(6, 2, rows).round(2),
            "sex": draw.choice(["Female", "Male"], rows),
            "smoker": draw.choice(["No", "Yes"], rows),
            "grade": draw.integers(1, 4, rows),
            "person": np.repeat([f"Secret{number}" for number in range(rows // 4)], 4),
            "k": np.tile([0, 1, 2, 3], rows // 4),
            "months": draw.exponential(20, rows).round(2) + 0.1,
            "status": draw.integers(0, 2, rows),
            "ill": draw.integers(0, 2, rows),
        }
    )
    frame["score"] = (frame.age / 10 + np.repeat(draw.normal(size=rows // 4), 4) + draw.normal(size=rows)).round(3)
    frame["bmi"] = draw.normal(26, 3, rows).round(1)
    frame.loc[draw.choice(rows, 20, replace=False), "bmi"] = np.nan
    frame["group"] = np.repeat(draw.choice(["A", "B"], rows // 4), 4)
    return frame


BASE = {"data": "rows.csv", "exposure": "arm", "bootstrap": 0, "folds": 3, "as_is": ["person", "grade", "k"]}
STUDIES = {
    "trial": {"formula": "ill ~ arm + age + log(dose)", "design": "trial", "bootstrap": 40, "subgroups": ["sex"]},
    "moderated": {"formula": "score ~ arm * age + grade", "cluster": "person"},
    "imputed": {"formula": "Surv(months, status) ~ arm + bmi", "impute": 2},
    "mixed": {"formula": "score ~ group * k + (1 | person)", "exposure": "group", "design": "trial"},
    "validated": {"formula": "ill ~ arm + age", "validation": "other.csv"},
}


class Author:
    """Edits a study, and compares each rerun with a fresh run. The reports follow from the results, so only those are
    written."""

    def __init__(self, options, monkeypatch):
        self.options, self.fitted, self.planned = copy.deepcopy(BASE | options), [], 0
        cohort().to_csv("rows.csv", index=False)
        cohort(120).to_csv("other.csv", index=False)
        carry_out, plan = one_model.carry_out, Plan.of

        def counted_fit(analysis, *others):
            self.fitted += [analysis.name] * analysis.role.asked
            return carry_out(analysis, *others)

        def counted_plan(*arguments):
            self.planned += 1
            return plan(*arguments)

        monkeypatch.setattr(one_model, "carry_out", counted_fit)
        monkeypatch.setattr(Plan, "of", counted_plan)
        monkeypatch.setattr(running, "write_study", lambda result, folder, *_: folder.mkdir(exist_ok=True))
        self.written("report")

    def written(self, folder):
        Path("study.toml").write_text(tomli_w.dumps(self.options))
        self.fitted, self.planned = [], 0
        try:
            return sr.run("study.toml", folder)._files("results.json")
        except sr.StatReportError as refusal:
            return str(refusal)

    def rerun(self, **changes):
        """The analyses that were fitted, or None if the data were not even read. A refused change is undone."""
        before = self.options
        self.options = {name: value for name, value in (before | changes).items() if value is not None}
        fresh = self.written(None)
        assert self.written("report") == fresh, changes
        self.options = before if isinstance(fresh, str) else self.options
        self.refusal = fresh if isinstance(fresh, str) else None
        return self.fitted if self.planned else None


@pytest.fixture
def author(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name, **more: Author(STUDIES[name] | more, monkeypatch)


def random_edit(draw, options):
    def toggled(option, *entries):
        entry, present = draw.choice(entries), options.get(option, [])
        return {option: [other for other in present if other != entry] if entry in present else [*present, entry]}

    def worded(option):
        key, words = draw.choice(
            [
                *(("age", "Age, years"), ("AGE", "Age at entry"), ("dose", "Dose"), ("log(dose)", "Log dose")),
                *(("arm=B", "Placebo"), ("arm=B", "Drug"), ("group=B", "Control"), ("status=1", "Censored")),
                *(("k", "Week"), ("k", "Item"), ("person", "Ward"), ("person", "Patient"), ("sex", "Gender")),
                *(("sex=male", "Men"), ("smoker=Yes", "Smokers"), ("absent", "Nothing"), ("arm=C", "No such arm")),
            ]
        )
        return {option: options.get(option, {}) | {key: words}}

    formula, exposure = options["formula"], options["exposure"]
    return draw.choice(
        [
            *(worded("labels") for _ in range(4)),
            worded("phrases"),
            {"labels": {f"grade={grade}": "I" * grade for grade in (1, 2, 3)}},
            {"unit": draw.choice(["patients", "wards", None])},
            {"title": draw.choice(["One", "Another"])},
            *({"style": draw.choice(["medical", "economics", "apa", "plain"])} for _ in range(2)),
            toggled("tables", {"name": "own", "rows": [exposure]}, {"name": "table1", "describe": ["age"]}),
            {"table1": draw.choice([{"variables": ["age", "smoker"]}, {"by": "sex"}, None])},
            toggled("subgroups", "sex", "smoker"),
            toggled("models", {"name": "Wider", "formula": f"{formula} + sex"}, {"formula": f"{formula} + bmi"}),
            toggled("outcomes", {"name": "Dose", "formula": f"dose ~ {exposure}"}),
            toggled("sensitivity", {"name": "Young", "exclude": "age > 68"}, {"name": "Light", "exclude": "dose > 16"}),
            {"confidence": draw.choice([0.9, None])},
        ]
    )


def edit_at_random(writer, seed, edits):
    draw = random.Random(seed)
    for _ in range(edits):
        writer.rerun(**random_edit(draw, writer.options))


@pytest.mark.slow
@pytest.mark.parametrize("name", STUDIES)
def test_after_any_edit_a_rerun_has_the_bytes_of_a_fresh_run(author, name):
    edit_at_random(author(name), name, 3)


@pytest.mark.slow
def test_words_tables_and_layout_need_no_data(author):
    writer = author("trial", bootstrap=0)
    words = {"labels": {"age": "Age, years", "sex": "Gender", "arm=A": "Drug"}, "unit": "patients", "title": "A trial"}
    assert writer.rerun(**words, tables=[{"name": "own", "rows": ["arm"]}]) is None
    assert writer.rerun(labels={"ages": "Age"}) is None
    mentions(writer.refusal, '"ages"')
    assert writer.rerun(style="economics", tables=[{"name": "seen", "describe": ["dose"]}]) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("trial", {"labels": {"arm=B": "Placebo"}}),
        ("trial", {"labels": {"log(dose)": "Log dose"}}),
        ("imputed", {"labels": {"status=1": "Censored"}}),
        ("mixed", {"labels": {"k": "Week"}}),
        ("moderated", {"style": "apa"}),
    ],
)
def test_words_that_decide_the_analysis_have_it_fitted_again(author, name, change):
    assert "Model 1" in author(name, bootstrap=0, subgroups=[], impute=0).rerun(**change)


@pytest.mark.slow
def test_only_an_added_analysis_is_fitted(author):
    writer = author("trial", codebook={"k": {"values": "0=None; 1=One; 2=Two; 3=Three"}})
    assert writer.rerun(subgroups=["smoker", "sex"]) == ["smoker"]
    assert writer.rerun(sensitivity=[{"name": "Young", "exclude": "age > 68"}]) == ["Young"]
    assert writer.rerun(outcomes=[{"name": "Score", "formula": "score ~ arm", "bootstrap": 0}]) == ["Score"]
    assert writer.rerun(models=[{"name": "Other", "formula": "ill ~ arm + k", "bootstrap": 0}]) == ["Other"]
    kept = len(json.loads(STORE.read_bytes())["content"]["entries"])
    assert writer.rerun(subgroups=["sex"]) == []
    assert len(json.loads(STORE.read_bytes())["content"]["entries"]) == kept - 1


@pytest.mark.slow
def test_an_added_analysis_spares_the_imputations_of_the_others(author, monkeypatch):
    writer, drawn = author("imputed", impute=3, subgroups=["sex"], formula="ill ~ arm + bmi + C(grade)"), []
    monkeypatch.setattr(Chain, "__call__", lambda chain, at, draw=Chain.__call__: drawn.append(at) or draw(chain, at))
    assert writer.rerun(subgroups=["sex", "smoker"]) == ["smoker"]
    fresh = [0, 1, 2] * 3
    assert sorted(drawn[len(fresh) :]) == [0, 0, 0, 1, 2]


@pytest.mark.slow
def test_a_style_draws_the_resamples_again_only_if_it_reads_them(author, monkeypatch):
    writer, draws = author("trial", subgroups=[]), []
    monkeypatch.setattr(SharedResamples, "draw", lambda *given, to=SharedResamples.draw: draws.append(1) or to(*given))
    assert (writer.rerun(style="plain"), len(draws)) == (["Model 1"], 1)  # that of the fresh run

    def counting(question, inquiry):
        assert len(inquiry.outcomes[0].resampled.draws["values"]) == 40
        return BriefingRecord()

    monkeypatch.setattr(BriefingQuestion, "answer", counting)
    writer.rerun(style="medical")
    assert len(draws) == 3


@pytest.mark.slow
def test_a_model_that_costs_the_others_rows_has_them_fitted_again(author):
    assert sorted(author("validated").rerun(models=[{"formula": "ill ~ arm + bmi"}])) == ["Model 1", "Model 2"]


@pytest.mark.slow
def test_other_data_another_release_and_damage_are_noticed(author, monkeypatch):
    writer = author("validated")
    for file, rows in (("rows.csv", 156), ("other.csv", 100)):
        cohort(rows).to_csv(file, index=False)
        assert writer.rerun() == ["Model 1"]
    whole = STORE.read_bytes()
    for damaged in (whole[: len(whole) // 2], whole.replace(b'"estimate":0.', b'"estimate":1.'), b"[]"):
        assert damaged != whole
        STORE.write_bytes(damaged)
        assert writer.rerun() == ["Model 1"]
    monkeypatch.setattr(reuse_store, "release", lambda: {"statreport": "9"})
    assert writer.rerun() == ["Model 1"]


def test_the_store_names_nobody(author):
    young = {"name": "Young", "exclude": 'age > 68 or note == "Left"'}
    writer, frame = author("moderated", formula="score ~ arm + age"), cohort()
    assert "Secret" not in STORE.read_text()
    notes = np.resize(["Secret", "Left", "Secret too"], len(frame))
    frame.assign(person=frame.person.str.replace("Secret", "$91"), note=notes).to_csv("rows.csv", index=False)
    assert writer.rerun(sensitivity=[young], as_is=None) == ["Model 1", "Young"]
    assert "SignDropped" in STORE.read_text()
    assert not re.search(r'Secret|\$|"91\d', STORE.read_text())


def test_plain_values_come_back_exactly_and_arrays_are_refused():
    value = {"@": (1, 2.0, np.float32(0.1), -np.inf), 3: frozenset({"a"}), "text": ["\ud800", None, True]}
    assert repr(from_plain(json.loads(json.dumps(to_plain(value), allow_nan=False)))) == repr(value)
    with pytest.raises(NotPlainError):
        to_plain([np.zeros(3)])
    with pytest.raises(NotPlainError):
        from_plain({"@": "folder.running:run", "of": {}})


@pytest.mark.slow
def test_a_folder_is_the_same_with_reuse_and_verify_fits_it_all(study, command, monkeypatch):
    command("run", "--bootstrap", 0)
    shutil.copytree("report", "fresh")
    monkeypatch.setattr(Plan, "of", lambda *given, of=Plan.of: plans.append(1) or of(*given))
    plans = []
    result = sr.run(".", "report", bootstrap=0, labels={"smoke": "Smoking"})
    assert not plans
    command("run", "-o", "fresh", "--no-reuse", "--bootstrap", 0, "--labels", "smoke=Smoking")
    assert not Path("fresh", reuse_store.FOLDER).exists()
    assert (STORE.parent / ".gitignore").read_text() == "*\n"
    assert contents(study / "fresh") == {
        name: content for name, content in contents(study / "report").items() if reuse_store.FOLDER not in str(name)
    }
    mentions(command("verify", "report"), "Verified")
    assert len(plans) == 2
    assert len(result.models["Model 1"].predict("birthwt.csv")) == 189


def test_watching_writes_the_report_on_each_save_and_outlasts_a_mistake(study, command, monkeypatch):
    file = study / "study.toml"
    written = 'data = "birthwt.csv"\n'
    saves = iter([None, written + "titel = 1", None, None, written + 'title = "Second thoughts"', None, None])

    def pause(_):
        if (text := next(saves, KeyboardInterrupt)) is KeyboardInterrupt:
            raise KeyboardInterrupt
        if text:
            file.write_text(text)

    file.write_text(written)
    monkeypatch.setattr(watching, "sleep", pause)
    printed = command("run", "--watch", status=130)
    assert (printed.count("Watching"), printed.count("Wrote"), printed.count("Error")) == (3, 2, 1)
    assert "Second thoughts" in (study / "report/report.md").read_text()


ANALYSING = ("analysis", "crosscheck", "data", "estimates", "families", "fitting", "questions", "sampling", "scoring")
ACCOUNTED_FOR = {
    "analysis/unworded.py",  # words the results, and keys them by what the style asks for
    "analysis/whole_study.py",
    "analysis/exhibit_names.py",
    "analysis/observing/descriptives.py",
    "questions/briefing/briefing_question.py",
    "questions/joint_tests/statistics_question.py",
    "analysis/observing/without_model.py",  # is never reused
    "data/samples/people.py",  # notes its reads in people_among
    "analysis/doubts/shared_identifiers.py",  # only pass words on to that
    "analysis/observing/observed_rows.py",
}


def reads_of_words(node):
    if isinstance(node, ast.FunctionDef) and any("heeds_words" in ast.unparse(one) for one in node.decorator_list):
        return
    if isinstance(node, ast.Attribute) and node.attr in (*HEEDED, "title", "authors", "sections"):
        yield from [ast.unparse(node)] * ast.unparse(node.value).endswith(("study", "whole"))
    for child in ast.iter_child_nodes(node):
        yield from reads_of_words(child)


def test_an_analysis_reads_words_only_where_that_is_noted():
    package = Path(sr.__file__).parent
    sources = {path: path.read_text() for folder in ANALYSING for path in (package / folder).rglob("*.py")}
    readers = {
        path.relative_to(package).as_posix()
        for path, source in sources.items()
        if any(f".{name}" in source for name in HEEDED) and any(reads_of_words(ast.parse(source)))
    }
    assert readers == ACCOUNTED_FOR
