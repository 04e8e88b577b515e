"""A coded file with its codebook, against the same table labelled with pandas."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import statreport as sr
from statreport.cli import main

RANDOM = np.random.default_rng(5)
CODED = pd.DataFrame(
    {
        "y": RANDOM.normal(size=200),
        "age": RANDOM.integers(20, 70, 200),
        "pain": RANDOM.choice([1, 2, 3, 9], 200),
        "sex": RANDOM.choice(["F", "M"], 200),
        "ill": RANDOM.choice([1, 2], 200),
    }
)
CODED.loc[:4, "age"] = [998, 999, 998, 999, 999]
PAIN = {3: "Low, or none", 1: "Middle (score = 2)", 2: "High"}
ROWS = [
    ["variable", "label", "unit", "type", "values", "missing"],
    ["age", "Age", "years", "number", "", "998; 999"],
    ["pain", "Pain", "", "ordered", "3=Low, or none; 1=Middle (score = 2); 2=High; 4=Worst", "9"],
    ["sex", "Sex", "", "category", "M=Male; F=Female", ""],
    ["ill", "Illness", "", "", "1=Yes; 2=No", ""],
]
BOOK = {name: {key: cell for key, cell in zip(ROWS[0][1:], row, strict=True) if cell} for name, *row in ROWS[1:]}
CLEAN = CODED[(CODED["age"] < 900) & (CODED["pain"] != 9)]
EXPECTED = smf.ols("y ~ age + C(pain, levels=[3, 1, 2]) + C(sex, levels=['M', 'F'])", CLEAN).fit()
FORMULA = "y ~ age + pain + sex"


def saved(folder, rows=ROWS, name="codebook.csv", **options):
    table = pd.DataFrame(rows[1:], columns=rows[0])
    (table.to_excel if name.endswith("xlsx") else table.to_csv)(folder / name, index=False, **options)
    return folder / name


def assert_as_expected(table):
    assert table["estimate"].to_numpy() == pytest.approx(EXPECTED.params.iloc[[0, 4, 1, 2, 3]].to_numpy())
    assert list(table["level"][2:]) == [PAIN[1], PAIN[2], "Female"]


@pytest.mark.parametrize(
    ("name", "options"),
    [("c.csv", {}), ("c.csv", {"sep": ";", "encoding": "utf-8-sig"}), ("c.tsv", {"sep": "\t"}), ("c.xlsx", {})],
)
def test_a_codebook_as_people_save_it(tmp_path, name, options):
    rows = [[*map(str.title, ROWS[0]), "Notes"], *([row[0].upper(), *row[1:], "a note"] for row in ROWS[1:])]
    rows.insert(3, [""] * 7)
    assert_as_expected(sr.fit(FORMULA, CODED, codebook=saved(tmp_path, rows, name, **options)).coefficients)


def test_options_and_rules_take_codes_or_labels():
    for rule, reference in (("pain == 2", 1), ('pain == "High"', PAIN[1])):
        model = sr.fit("y ~ pain", CODED, codebook=BOOK, exclude=[rule], reference={"pain": reference})
        means = CODED.groupby("pain")["y"].mean()
        assert model.coefficients["estimate"].to_numpy() == pytest.approx([means[1], means[3] - means[1]])


def test_a_reference_that_is_a_code_and_another_label_is_refused():
    with pytest.raises(sr.StatReportError, match="both a code and the label"):
        sr.fit("y ~ ill", CODED, codebook={"ill": {"values": "1=0; 2=1"}}, reference={"ill": 1})


def test_yes_is_the_event_whatever_its_code():
    estimate = sr.fit("ill ~ 1", CODED, codebook=BOOK).coefficients["estimate"][0]
    assert 1 / (1 + np.exp(-estimate)) == pytest.approx((CODED["ill"] == 1).mean())


def test_new_rows_may_hold_codes_or_labels():
    model = sr.fit(FORMULA, CODED, codebook=BOOK)
    for rows in (CLEAN, CLEAN.assign(pain=CLEAN["pain"].map(PAIN))):
        assert model.predict(rows).iloc[:, 0].to_numpy() == pytest.approx(EXPECTED.fittedvalues)


def test_a_derived_column_may_be_labelled():
    book = BOOK | {"old": {"values": "1=Old; 0=Young"}}
    model = sr.fit("y ~ old", CODED, codebook=book, derive={"old": "age > 50"})
    means = CODED[CODED["age"] < 900].groupby(CODED["age"] > 50)["y"].mean()
    assert model.coefficients["level"][1] == "Young"
    assert model.predict(pd.DataFrame({"age": [30, 60]})).iloc[:, 0].to_numpy() == pytest.approx(means)


def test_an_ordered_outcome_is_ordinal_and_the_study_wins():
    labels = {"sex": "Gender", "sex=F": "Women"}
    result = sr.analyze("pain ~ age + sex", CODED, codebook=BOOK, labels=labels, bootstrap=0).to_dict()
    assert result["models"][0]["family"] == "ordinal"
    assert result["labels"] == {"age": "Age, years", "pain": "Pain", "sex": "Gender", "sex=Female": "Women"}


def test_a_sensitivity_analysis_reads_the_same_codes():
    varied = [{"name": "Alone", "formula": "y ~ age"}]
    result = sr.analyze(FORMULA, CODED, codebook=BOOK, exposure="age", sensitivity=varied, bootstrap=0)
    known = CODED[CODED["age"] < 900]
    assert result.table("sensitivity")["estimate"].iloc[-1] == pytest.approx(np.polyfit(known["age"], known["y"], 1)[0])


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (["pain", "", "", "", "1=a; 2=b; 3=c", ""], 'pain is "9" in'),
        (["pian", "Pain", "", "", "", ""], "neither in the data nor in derive.*pain"),
        (["pain", "", "", "factor", "", ""], "row 2: type cannot"),
        (["pain", "", "", "", "1=a; 1=b", ""], 'code "1" twice'),
        (["pain", "", "", "", "1=a; b", ""], "no code=label"),
        (["age", "", "", "", "", "997-999"], "each code by itself"),
        (["sex", "", "", "ordered", "", ""], "but not how"),
        (["sex", "", "", "number", "", ""], "needs numbers"),
        (["sex", "", "", "", "F=M; M=F", ""], "both a code and the label"),
    ],
)
def test_mistakes(tmp_path, row, words):
    with pytest.raises(sr.StatReportError, match=words):
        sr.fit(FORMULA, CODED, codebook=saved(tmp_path, [ROWS[0], row]))


def test_a_folder_verifies_renders_and_predicts(tmp_path, capsys):
    CODED.to_csv(tmp_path / "data.csv", index=False)
    CLEAN.to_csv(tmp_path / "new.csv", index=False)
    study = f'data = "data.csv"\nformula = "{FORMULA}"\nbootstrap = 0\nsections = ["estimates"]\n'
    (tmp_path / "study.toml").write_text(study + 'codebook = "codebook.csv"')
    saved(tmp_path)
    assert main(["run", str(tmp_path)]) == main(["verify", str(tmp_path)]) == 0
    saved(tmp_path, ROWS[:-1])
    assert main(["verify", str(tmp_path)]) == 1
    assert "written: codebook" in capsys.readouterr().out
    (tmp_path / "codebook.csv").unlink()
    report, predicted = str(tmp_path / "report"), tmp_path / "predicted.csv"
    assert main(["render", report, "--format", "md"]) == 0
    assert main(["predict", report, str(tmp_path / "new.csv"), "-o", str(predicted)]) == 0
    assert pd.read_csv(predicted).iloc[:, 0].to_numpy() == pytest.approx(EXPECTED.fittedvalues)
    (tmp_path / "study.toml").write_text(study + 'codebook = "../codebook.csv"')
    with pytest.raises(sr.StatReportError, match="outside the study's folder"):
        sr.run(tmp_path)
