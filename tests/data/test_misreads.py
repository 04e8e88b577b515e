"""Cells that look like one thing and are stored as another give the clean data's result, or a message."""

import datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from answering import answer
from support import analysed, estimates, finding, mentions, refusal

import statreport as sr
from statreport.data.formula.expressions import Scope
from statreport.study.formula_syntax import parse_expression

RANDOM = np.random.default_rng(5)
Y, X = RANDOM.normal(size=(2, 60)).round(2)
CODES = np.arange(60) % 4 + 1
IDS = 10**17 + np.arange(60) // 2


def line(x, y=Y):
    return pytest.approx(np.polyfit(np.asarray(x, float), y, 1)[::-1], rel=1e-10)


def saved(folder, suffix, labels=None, **columns):
    frame = pd.DataFrame({"y": Y} | columns)
    path = folder / f"data.{suffix}"
    if suffix == "frame":
        return frame
    if suffix == "sav":
        pyreadstat.write_sav(frame, str(path), variable_value_labels=labels)
    elif suffix == "dta":
        frame.to_stata(path, write_index=False)
    else:
        {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}[suffix](path, index=False)
    return path


@pytest.mark.parametrize(("level", "encoding"), [("≥25", "utf-8"), ("5 €", "cp1252"), ("≥µ", "utf-16")])
def test_signs_keep_their_spelling(level, encoding, tmp_path):
    frame = pd.DataFrame({"y": Y, "band": np.where(X > 0, f"b {level}", "a")})
    frame.to_csv(tmp_path / "data.csv", index=False, encoding=encoding)
    assert sr.fit("y ~ band", tmp_path / "data.csv").coefficients["level"][1] == f"b {level}"


def test_utf16_without_its_mark_needs_the_option(tmp_path):
    pd.DataFrame({"y": Y, "x": X}).to_csv(path := tmp_path / "data.csv", index=False, encoding="utf-16-le")
    mentions(refusal(sr.fit, "y ~ x", path), "encoding", "utf-16-le")
    assert estimates("y ~ x", path, encoding="utf-16-le") == line(X)


@pytest.mark.parametrize("suffix", ["dta", "parquet", "frame"])
def test_single_precision_meets_codes_and_cut_points(suffix, tmp_path):
    bmi = np.array([18.3, 24.7, 31.2, 99.9])[CODES - 1]
    data = saved(tmp_path, suffix, bmi=bmi.astype(np.float32))
    assert estimates("y ~ bmi", data, missing_values={"bmi": [99.9]}) == line(bmi[CODES < 4], Y[CODES < 4])
    assert estimates("y ~ I(bmi > 24.7)", data, as_is=["bmi"]) == line(CODES > 2)
    mentions(refusal(sr.fit, "y ~ bmi", data), "[99.9]")


@pytest.mark.parametrize("suffix", ["csv", "parquet", "frame"])
def test_long_identifiers_stay_apart(suffix, tmp_path):
    ids = pd.array([*IDS[:-1], None], "Int64")
    data = saved(tmp_path, suffix, x=X, home=ids)
    expected = estimates("y ~ x", saved(tmp_path, "frame", x=X, home=ids - 10**17), "std_error", cluster="home")
    assert estimates("y ~ x", data, "std_error", cluster="home") == pytest.approx(expected)
    assert estimates("y ~ x", data, exclude={"Moved": f"home in [{IDS[0] + 1}, 7]"}) == line(
        np.delete(X, [2, 3]), np.delete(Y, [2, 3])
    )
    mentions(refusal(sr.fit, f"y ~ I(home > {IDS[0]})", data), "home", "categorical")


@pytest.mark.parametrize("spelling", ["1{:017}", "{:05}"])
def test_identifiers_in_a_long_file(spelling, tmp_path):
    """The first chunk has many distinct values, and the last has few."""
    homes = np.arange(13_400) % 400
    frame = pd.DataFrame({"y": np.resize(Y, len(homes)), "x": np.resize(X, len(homes)), "home": homes})
    frame.assign(home=frame["home"].map(spelling.format)).to_csv(tmp_path / "data.csv", index=False)
    found = estimates("y ~ x", tmp_path / "data.csv", "std_error", cluster="home")
    assert found == pytest.approx(estimates("y ~ x", frame, "std_error", cluster="home"))


@pytest.mark.parametrize("suffix", ["xlsx", "frame"])
def test_identifiers_that_were_rounded_before_they_came(suffix, tmp_path):
    data = saved(tmp_path, suffix, x=X, home=1e17 + 1000.0 * np.arange(60))
    mentions(refusal(sr.fit, "y ~ x", data, cluster="home"), "home", "as text")


@pytest.mark.parametrize("suffix", ["xlsx", "frame"])
@pytest.mark.parametrize("divisor", [100, 1])
def test_percentages_typed_among_numbers(suffix, divisor, tmp_path):
    percents = np.arange(60) + 7
    cells = [f"{percent}%" if percent % 7 == 0 else percent / divisor for percent in percents.tolist()]
    model = sr.fit("y ~ share", saved(tmp_path, suffix, share=cells))
    assert model.coefficients["estimate"].to_numpy() == line(percents / divisor)
    mentions(finding(model, "number-format"), '"7%"', f"read as {7 / divisor:g}.")


def test_a_percentage_that_fits_both_scales(tmp_path):
    data = saved(tmp_path, "xlsx", share=["15%", *np.geomspace(0.1, 40, 59)])
    mentions(refusal(sr.fit, "y ~ share", data), "share", "row 2", "15 or 0.15")


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "frame"])
@pytest.mark.parametrize("spellings", [(False, True, 0, 1), (False, 1, 0, 1), ("no", "yes", "FALSE", "TRUE")], ids=str)
def test_true_beside_one(spellings, suffix, tmp_path):
    model = sr.fit("y ~ smoker", saved(tmp_path, suffix, smoker=[spellings[code - 1] for code in CODES]))
    assert model.coefficients["estimate"].to_numpy() == line(CODES % 2 == 0)


def test_yes_beside_codes_that_do_not_say_which_is_which(tmp_path):
    data = saved(tmp_path, "csv", smoker=np.array(["No", "Yes", "1", "2"])[CODES - 1])
    question = refusal(sr.fit, "y ~ smoker", data)
    mentions(question, "smoker", "separate levels")
    assert estimates("y ~ smoker", data, **answer(question, "levels")) == line((CODES == 2) | (CODES == 3))


SCHOOLING = {"educ": {1: "None", 2: "Primary", 3: "Secondary", 4: "College"}}


@pytest.mark.parametrize(
    ("term", "values"),
    [("I(educ)", CODES), ("I(5 - educ)", 5 - CODES), ("log(educ)", np.log(CODES)), ("I(educ >= 3)", CODES >= 3)],
)
def test_arithmetic_on_labelled_codes(term, values, tmp_path):
    data = saved(tmp_path, "sav", SCHOOLING, educ=CODES)
    result = sr.analyze(f"y ~ {term}", data, bootstrap=0)
    assert result.table()["estimate"].to_numpy() == line(values)
    model = sr.fit(f"y ~ {term}", data)
    expected = np.polyval(np.polyfit(values.astype(float), Y, 1), values[3])
    for new in (4, "College"):
        assert model.predict(pd.DataFrame({"educ": [new]})).iloc[0, 0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("labels", "rule", "kept"),
    [
        (SCHOOLING["educ"], "educ > 3", CODES <= 3),
        (SCHOOLING["educ"], 'educ in [1, "College"]', (CODES == 2) | (CODES == 3)),
        ({1: "0", 2: "1", 3: "2", 4: "3+"}, "educ == 1", CODES != 1),
        ({1: "0", 2: "1", 3: "2", 4: "3+"}, 'educ == "1"', CODES != 2),
    ],
)
def test_rules_on_labelled_codes(labels, rule, kept, tmp_path):
    data = saved(tmp_path, "sav", {"educ": labels}, x=X, educ=CODES)
    options = {"exclude": {"Out": rule}}
    if rule == "educ == 1":  # the code, or the label?
        options |= answer(refusal(sr.fit, "y ~ x", data, **options), "as_is")
    assert estimates("y ~ x", data, **options) == line(X[kept], Y[kept])


def test_yes_and_no_coded_one_and_two(tmp_path):
    yes = CODES == 1
    data = saved(tmp_path, "sav", {"smokes": {1: "Yes", 2: "No"}}, x=X, smokes=2 - yes)
    assert estimates("y ~ I(2 - smokes)", data) == line(yes)
    assert estimates("y ~ x", data, exclude={"Smokers": "smokes"}) == line(X[~yes], Y[~yes])
    assert estimates("y ~ x", data, exclude={"Others": "smokes > 1"}) == line(X[yes], Y[yes])


def test_a_model_stored_without_the_mark_keeps_counting_labels():
    scope = Scope(lambda name: pd.Categorical(["Yes", "No"]), aliases={"smokes": {"1": "Yes", "2": "No"}})
    assert scope.number(parse_expression("3 * smokes", "formula")).tolist() == [3, 0]


def test_labelled_text_answers_to_its_codes(tmp_path):
    labels = {"sex": {"F": "Female", "M": "Male", "X": "Not asked"}}
    data = saved(tmp_path, "sav", labels, x=X, sex=np.array(list("FMFX"))[CODES - 1])
    asked = CODES < 4
    assert estimates("y ~ sex", data, missing_values={"sex": ["X"]}) == line(CODES[asked] == 2, Y[asked])
    assert estimates("y ~ x", data, exclude={"Out": 'sex == "X"'}) == line(X[asked], Y[asked])


def test_a_sas_catalogue_leaves_measurements_as_numbers(tmp_path, monkeypatch):
    """No library writes SAS's own files, so a transport file stands in for the data and its formats."""
    age = np.where(CODES == 4, 999, 20 + np.arange(60))
    pyreadstat.write_xport(pd.DataFrame({"y": Y, "age": age, "educ": CODES}), str(path := tmp_path / "d.sas7bdat"))
    (tmp_path / "d.sas7bcat").touch()
    catalogue = pyreadstat.metadata_container()
    catalogue.value_labels = {"AGEF": {999.0: "Unknown"}, "EDUCF": SCHOOLING["educ"]}

    def read(*arguments, **options):
        frame, meta = pyreadstat.read_xport(*arguments, **options)
        meta.variable_to_label = {"age": "AGEF", "educ": "EDUCF"}
        return frame, meta

    monkeypatch.setattr(pyreadstat, "read_sas7bdat", read)
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda path: (None, catalogue))
    mentions(refusal(sr.fit, "y ~ age", path), 'age holds "Unknown" in')
    assert estimates("y ~ age", path, missing_values={"age": ["Unknown"]}) == line(age[CODES < 4], Y[CODES < 4])
    assert list(sr.fit("y ~ educ", path).coefficients["level"][1:]) == ["Primary", "Secondary", "College"]


@pytest.mark.parametrize("name", ["parts", "parts.parquet"])
def test_a_folder_of_parquet_parts(name, tmp_path):
    pd.DataFrame({"y": Y, "wave": CODES}).to_parquet(folder := tmp_path / name, partition_cols=["wave"])
    (folder / "_SUCCESS").touch()
    result = sr.analyze("y ~ wave", folder, bootstrap=0)
    assert result.table()["estimate"].to_numpy() == line(CODES)
    (folder / "wave=4").rename(folder / "wave=5")
    assert sr.analyze("y ~ wave", folder, bootstrap=0).to_dict()["data"]["sha256"] != result.to_dict()["data"]["sha256"]


def test_parquet_parts_that_differ(tmp_path):
    x = np.concatenate([CODES[:30], X[30:]])
    pd.DataFrame({"y": Y[:30], "x": CODES[:30]}).to_parquet(tmp_path / "a.parquet")
    pd.DataFrame({"y": Y[30:], "x": X[30:]}).to_parquet(tmp_path / "b.parquet")
    assert estimates("y ~ x", tmp_path) == line(x)
    pd.DataFrame({"y": Y, "z": X}).to_parquet(tmp_path / "c.parquet")
    mentions(refusal(sr.fit, "y ~ x", tmp_path), "not parts of one table", "c.parquet")


def test_parquet_keeps_integer_categories(tmp_path):
    means = np.array([Y[code == CODES].mean() for code in (1, 2, 3, 4)])
    found = estimates("y ~ site", saved(tmp_path, "parquet", site=pd.Categorical(5 * CODES)))
    assert found == pytest.approx([means[0], *(means[1:] - means[0])])


@pytest.mark.parametrize(("suffix", "spelling"), [("frame", "{:02}"), ("csv", "{:02}"), ("frame", "{}0")])
def test_text_codes_read_as_numbers_are_named(suffix, spelling, tmp_path):
    data = saved(tmp_path, suffix, site=[spelling.format(code) for code in CODES])
    padded = spelling == "{:02}"
    told = refusal(sr.fit, "y ~ site", data) if padded else finding(sr.fit("y ~ site", data), "number-format")
    assert estimates("y ~ site", data, as_is=["site"]) == line(CODES if padded else 10 * CODES)
    mentions(told, f'"{spelling.format(1)}"', "categorical")
    model = sr.fit("y ~ site", data, categorical=["site"])
    assert list(model.coefficients["level"][1:]) == [spelling.format(code) for code in (2, 3, 4)]
    assert model.findings == []


@pytest.mark.parametrize("suffix", ["frame", "parquet", "csv", "objects"])
def test_durations_are_days_and_nat_is_missing(suffix, tmp_path):
    stays = [pd.NaT, *(datetime.timedelta(hours=9 * code) for code in CODES[1:].tolist())]
    if suffix == "objects":
        data = saved(tmp_path, "frame", stay=pd.Series(stays, dtype=object))
    else:
        data = saved(tmp_path, suffix, stay=pd.to_timedelta(stays))
    model = sr.fit("y ~ stay", data)
    assert model.coefficients["estimate"].to_numpy() == line(CODES[1:] * 9 / 24, Y[1:])
    mentions(finding(model, "number-format"), "stay", "days")
    assert analysed("y ~ C(stay)", data)["n"] == 59
