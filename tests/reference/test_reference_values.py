"""Whole analyses against values from R and from 80-digit arithmetic."""

import json

import pytest
from support import REFERENCE, ROOT, SURVEY, TEXTBOOK

import statreport as sr
from statreport.study.spellings import level_text

FROM_R = json.loads((REFERENCE / "from_r.json").read_text())
HARD = json.loads((REFERENCE / "hard.json").read_text())


def by_path(model):
    """Values by paths such as coefficients/race=White/upper, or effects/car|treated=Yes@b/estimate."""
    checks = model["diagnostics"][0]
    records = {f"metrics/{name}": row for name, row in model["metrics"].items()}
    records |= {f"{table}/{row['outcome']}": row for table in ("curves", "diagnostics") for row in model[table]}
    records |= {f"influence/{row['row']}": row for row in checks["influence"]}
    records |= {f"linearity/{row['term']}": row for row in checks["linearity"]}
    for table in ("coefficients", "terms", "predictors", "effects", "marginal", "risks"):
        for row in model[table]:
            level = level_text(row["value"]) if row.get("kind") == "contrast" and "value" in row else row.get("level")
            name = row["term"] + f"={level}" * (level is not None)
            name += "".join(f"@{value}" for value in row.get("stratum", {}).values())
            records[f"{table}/{name}"] = records[f"{table}/{row['outcome']}|{name}"] = row
    return model | {f"{path}/{field}": value for path, row in records.items() for field, value in row.items()}


def check_values(result, case):
    found = by_path(result.to_dict()["models"][0])
    for path, value in case.get("values", {}).items():
        rel = case["rel"] * (10 if path.endswith(("p_value", "p_holm", "_p")) else 1)
        exact = value is None or isinstance(value, str)
        assert found[path] == (value if exact else pytest.approx(value, rel=rel, abs=1e-14 if value else 1e-9)), path
    assert found["crosscheck"]["status"] != "differs"


@pytest.mark.parametrize("case", FROM_R.values(), ids=FROM_R)
def test_agrees_with_r(case):
    check_values(sr.analyze(case["formula"], SURVEY, **TEXTBOOK | {"bootstrap": 0} | case["options"]), case)


@pytest.mark.parametrize("case", HARD.values(), ids=HARD)
def test_hard_data_get_the_right_answer_or_the_cause(case):
    try:
        result = sr.analyze(case["formula"], ROOT / case["data"], **TEXTBOOK | case["options"])
    except sr.StatReportError as refusal:
        assert "values" not in case
        messages = [str(refusal)]
    else:
        check_values(result, case)
        messages = [found["message"] for found in result.findings]
        assert not {found["code"] for found in result.findings} & set(case.get("never", []))
    if "names" in case:
        assert any(
            all(name in text for name in case["names"])
            and any(word in text.lower() for word in case.get("cause", [""]))
            for text in messages
        ), messages
