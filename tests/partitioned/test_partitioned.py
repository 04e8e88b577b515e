"""A partitioned study against statsmodels, and against the same study in memory, which R's references hold."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import statreport
from statreport import StatReportError
from statreport.cli import main
from statreport.data.reading import past_memory
from statreport.partitioned import passes, pieces, pilot

ROWS = 900
LEFT_OUT = (
    *("crude", "trend", "crosscheck", "convergence", "iterations", "diagnostics", "classification", "auc", "rootogram"),
    *("calibration_slope", "residuals", "_zeros", "risk_curves", "curves_by_stratum", "interaction_lines"),
    *("partitioned", "findings", "spreads", "nested", "root"),
)


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": random.normal(50, 10, ROWS).round(1),
            "income": random.lognormal(3, 0.8, ROWS),
            "region": np.sort(random.choice(["north", "south", "east", "west"], ROWS)),
            "smoke": random.integers(0, 2, ROWS),
            "years": random.uniform(0.5, 3, ROWS),
            "site": random.integers(0, 40, ROWS),
        }
    )
    eta = 0.03 * (frame.age - 50) + 0.5 * frame.smoke + 0.3 * (frame.region == "south") - 0.5
    frame["ill"] = (eta > random.logistic(size=ROWS)).astype(int)
    frame["score"] = eta + random.normal(size=ROWS) * (1 + frame.smoke)
    frame["visits"] = random.poisson(np.exp(eta) * frame.years)
    frame["brand"] = np.array(["a", "b", "c"])[(np.c_[0 * eta, eta, -eta] + random.gumbel(size=(ROWS, 3))).argmax(1)]
    frame.loc[random.random(ROWS) < 0.03, "age"] = np.nan
    return frame.assign(smoker=frame.smoke)


def split(frame, folder, cuts=(1, 1, 200, 610)):
    """The second file is empty, and the others each lack some region."""
    folder.mkdir()
    for number, (start, stop) in enumerate(zip((0, *cuts), (*cuts, len(frame)), strict=True)):
        frame.iloc[start:stop].to_parquet(folder / f"{number:02}.parquet", index=False)
    return folder


@pytest.fixture(scope="module")
def folder(frame, tmp_path_factory):
    return split(frame, tmp_path_factory.mktemp("partitioned") / "rows")


def run(formula, data, **options):
    return statreport.analyze(formula, data, **{"partitioned": True, "bootstrap": 0, "workers": 1} | options)


def differences(ours, theirs, path=""):
    if any(part in path for part in LEFT_OUT):
        return
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in ours | theirs:
            yield from differences(ours.get(key), theirs.get(key), f"{path}.{key}")
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for place, pair in enumerate(zip(ours, theirs, strict=True)):
            yield from differences(*pair, f"{path}[{place}]")
    elif isinstance(theirs, float):
        # A p-value or a squared statistic magnifies the solver's last digit.
        tolerance = 1e-7 if path.endswith(("p_value", "statistic")) else 1e-8
        yield from [] if ours == pytest.approx(theirs, rel=tolerance, abs=1e-11) else [(path, ours, theirs)]
    elif ours != theirs:
        yield path, ours, theirs


@pytest.fixture
def past_every_bound(monkeypatch):
    """As a large table: a pilot of some rows, no kept blocks, and several buckets of clusters."""
    monkeypatch.setattr(pilot, "PILOT_ROWS", 150)
    monkeypatch.setattr(passes, "KEPT_CELLS", 0)
    monkeypatch.setattr(passes, "BUCKET_CELLS", 3000)


RULES = {"select": "income > 5", "exclude": {"East": 'region == "east"', "Young": "age < 30"}}
STUDIES = [
    ("ill ~ age + income + region + smoke", {"exposure": "smoke"}),
    ("score ~ rcs(age, 4) + scale(income) * smoke", {"cluster": "site", "covariance": "hc1"}),
    (
        "brand ~ age + region",
        {"cluster": "site", "levels": {"region": {"a": ["north", "west"], "b": ["east", "south"]}}},
    ),
    ("visits ~ age + region * smoke + offset(log(years))", {"exposure": "age"}),
    ("ill ~ band + region + smoke", {"family": "poisson", "derive": {"band": "cut(age, [40, 60])"}, **RULES}),
    ("score ~ age + smoke + smoker", {"covariance": "hc3", "table1": {"variables": ["income", "age"], "by": "region"}}),
    ("score ~ C(site) + smoke", {"cluster": "site"}),
]


@pytest.mark.slow
@pytest.mark.parametrize(("formula", "options"), STUDIES)
def test_every_number_is_that_in_memory(folder, past_every_bound, formula, options):
    ours, theirs = run(formula, folder, **options), run(formula, folder, **options, partitioned=False)
    assert list(differences(ours.to_dict(), theirs.to_dict())) == []
    check = ours.to_dict()["models"][0]["crosscheck"]
    assert check["status"] == "agreed" and "std_errors" in check["differences"]
    assert [one for one in ours.findings if one not in theirs.findings][-1]["code"] == "partitioned"


def test_a_dask_frame_gives_statsmodels_cluster_errors(frame):
    import dask.dataframe

    table = run("ill ~ age + region", dask.dataframe.from_pandas(frame, 5), cluster="site", covariance="hc1").table()
    rows = frame.dropna()
    peer = smf.logit("ill ~ region + age", rows).fit(disp=0, cov_type="cluster", cov_kwds={"groups": rows.site})
    assert table.estimate.to_numpy() == pytest.approx(peer.params.iloc[[0, 4, 1, 2, 3]].to_numpy(), rel=1e-8)
    assert table.std_error.to_numpy() == pytest.approx(peer.bse.iloc[[0, 4, 1, 2, 3]].to_numpy(), rel=1e-8)


@pytest.mark.parametrize("cluster", [None, "site"])
def test_the_bootstrap_ignores_the_split_and_spreads_as_the_sandwich(frame, folder, tmp_path, cluster):
    options = {"exposure": "smoke", "bootstrap": 400, "covariance": "hc0", "cluster": cluster}
    [first], [second] = (
        run("ill ~ smoke + age", data, **options).to_dict()["models"]
        for data in (folder, split(frame, tmp_path / "rows", (455,)))
    )
    assert list(differences(first, second)) == []
    smoke, [risk] = first["coefficients"][1], first["marginal"]
    assert smoke["bootstrap_upper"] - smoke["bootstrap_lower"] == pytest.approx(3.92 * smoke["std_error"], rel=0.15)
    assert risk["interval"] == "bootstrap" and risk["risk_difference_lower"] < risk["risk_difference"]


@pytest.mark.slow
def test_a_cluster_gives_the_same_numbers(folder, past_every_bound):
    from distributed import LocalCluster

    study = {"formula": "ill ~ age + smoke", "data": folder, "cluster": "site", "exposure": "smoke"}
    with LocalCluster(
        n_workers=2, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as on:
        assert run(**study, scheduler=on.scheduler_address).to_dict() == run(**study).to_dict()


def test_files_of_wider_types_and_subfolders_are_one_table(frame, tmp_path):
    for place, (region, rows) in enumerate(frame.groupby("region")):
        (tmp_path / "rows" / f"region={region}").mkdir(parents=True)
        rows = rows.drop(columns="region").astype({"smoke": ["int8", "float64"][place % 2]})
        rows.astype({"brand": "category"}).to_parquet(tmp_path / "rows" / f"region={region}" / "0.parquet", index=False)
    ours, theirs = (run("score ~ smoke + region + brand", tmp_path / "rows", partitioned=on) for on in (True, False))
    assert list(differences(ours.to_dict(), theirs.to_dict())) == []


def test_long_files_are_read_in_pieces(frame, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_ROWS", 250)
    frame.to_parquet(tmp_path / "rows.parquet", row_group_size=100)
    table = run("score ~ income", tmp_path / "rows.parquet").table()
    assert table.std_error.to_numpy() == pytest.approx(smf.ols("score ~ income", frame).fit().HC3_se.to_numpy())


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda rows: rows.drop(columns="age"), '"age" is missing from 04.parquet, but is in 00.*Give every file'),
        (lambda rows: rows.astype({"age": str}), "age is .*string in 04.parquet"),
    ],
)
def test_unlike_files_are_named(frame, tmp_path, change, told):
    change(frame.iloc[610:]).to_parquet(split(frame, tmp_path / "rows") / "04.parquet", index=False)
    with pytest.raises(StatReportError, match=told):
        run("score ~ age", tmp_path / "rows")


def staged(frame, folder, orders, ordered=True):
    """Each file has the levels of one order. Returns the rows, with the stage as text."""
    folder.mkdir()
    parts = [
        frame.iloc[place :: len(orders)].pipe(lambda rows, order=order: rows.assign(stage=np.resize(order, len(rows))))
        for place, order in enumerate(orders)
    ]
    for place, (rows, order) in enumerate(zip(parts, orders, strict=True)):
        rows.astype({"stage": pd.CategoricalDtype(order, ordered)}).to_parquet(folder / f"{place}.parquet", index=False)
    return pd.concat(parts)


def assert_stages(result, rows, order):
    peer = smf.ols("score ~ stage", rows.astype({"stage": pd.CategoricalDtype(order)})).fit()
    assert result.table().estimate.to_numpy() == pytest.approx(peer.params.to_numpy())


@pytest.mark.parametrize("partitioned", [True, False])
@pytest.mark.parametrize(
    ("orders", "ordered", "merged"),
    [([["c"], ["a", "c"], ["b", "a"]], True, ["b", "a", "c"]), ([["c"], ["b"], ["a", "c"]], False, ["a", "b", "c"])],
)
def test_the_files_orders_of_levels_are_merged(frame, tmp_path, partitioned, orders, ordered, merged):
    rows = staged(frame, tmp_path / "rows", orders, ordered)
    assert_stages(run("score ~ stage", tmp_path / "rows", partitioned=partitioned), rows, merged)


@pytest.mark.parametrize("partitioned", [True, False])
@pytest.mark.parametrize(
    ("orders", "told"),
    [([["b", "c"], ["b", "a"]], 'which of "c" and "a"'), ([["b", "a", "c"], ["c", "a"]], "disagree")],
)
def test_an_open_order_of_levels_is_asked_for(frame, tmp_path, partitioned, orders, told):
    rows = staged(frame, tmp_path / "rows", orders)
    with pytest.raises(StatReportError, match=f"{told}.*option levels"):
        run("score ~ stage", tmp_path / "rows", partitioned=partitioned)
    result = run("score ~ stage", tmp_path / "rows", partitioned=partitioned, levels={"stage": ["b", "a", "c"]})
    assert_stages(result, rows, ["b", "a", "c"])


def test_parquet_is_known_by_its_content_and_no_file_is_passed_over(frame, tmp_path):
    folder = split(frame, tmp_path / "rows")
    for old, new in {"00": "a.parq", "02": "b.parquet.gzip", "03": "c"}.items():
        (folder / f"{old}.parquet").rename(folder / new)
    assert run("score ~ smoke", folder).to_dict()["models"][0]["n"] == ROWS
    (folder / "c").rename(folder / "_c")
    with pytest.raises(StatReportError, match="_c would not be read"):
        run("score ~ smoke", folder)
    (folder / "notes.txt").write_text("PAR1 is a gene")
    with pytest.raises(StatReportError, match="notes.txt in it is not a Parquet file"):
        run("score ~ smoke", folder)


def test_a_fault_in_some_rows_names_their_file(frame, tmp_path):
    folder = split(frame.assign(income=frame.income.mask(frame.index == 700, np.inf)), tmp_path / "rows")
    with pytest.raises(StatReportError, match=r"rows 1 to 290 of 04.parquet \(rows 611 to 900 of the whole"):
        run("score ~ income", folder)


def test_the_report_says_what_was_read_and_what_was_not_done(frame, tmp_path):
    frame.to_parquet(tmp_path / "rows", partition_cols=["region"])
    result = run("ill ~ age + region", tmp_path / "rows")
    result.save(tmp_path / "report.md")
    told = " ".join((tmp_path / "report.md").read_text().split())
    assert "from 4 Parquet files. The names of its subfolders gave the column region." in told
    assert "linearity, were not checked" in told
    assert "starting values as the optimum" in told and " 0 iterations" not in told
    assert '"recoverable": null' in json.dumps(result.to_dict())


def test_a_missing_code_in_one_row_is_asked_about(frame, tmp_path, past_every_bound):
    coded = frame.assign(age=frame.age.mask(frame.index == 777, 999))
    with pytest.raises(StatReportError, match="age holds 999 in 1 row.*of the 900 rows"):
        run("score ~ age", split(coded, tmp_path / "rows"))


def test_an_outcome_coded_1_and_2_is_told_as_in_memory(frame, tmp_path, past_every_bound):
    folder = split(frame.assign(ill=frame.ill + 1), tmp_path / "rows")
    ours, theirs = (run("ill ~ smoke", folder, partitioned=on).findings for on in (True, False))
    assert theirs and all(finding in ours for finding in theirs)


def test_an_overlooked_identifier_gives_clusters(frame, tmp_path):
    rows = frame.assign(patient_id=frame.site, score=frame.score + frame.site % 7).drop(columns="site")
    assert run("score ~ smoke", split(rows, tmp_path / "rows")).to_dict()["models"][0]["cluster"] == "patient_id"


def test_overdispersion_is_told_as_in_memory(frame, tmp_path):
    folder = split(frame.assign(visits=frame.visits**2), tmp_path / "rows")
    ours, theirs = (run("visits ~ smoke", folder, family="poisson", partitioned=on).findings for on in (True, False))
    assert next(finding for finding in theirs if finding["code"] == "overdispersion") in ours


def test_separation_is_named(frame, tmp_path):
    rows = frame.assign(ill=frame.ill * (frame.region != "west"))
    with pytest.raises(StatReportError, match='separation.*no "1" where region = west'):
        run("ill ~ region + age", split(rows, tmp_path / "rows"))


@pytest.mark.parametrize(
    ("formula", "options", "named"),
    [
        ("ill ~ age", {"impute": 5, "folds": 3}, "impute or folds"),
        ("ill ~ age", {"family": "probit"}, 'family = "probit"'),
        ("Surv(years, ill) ~ age", {}, r"Surv\(\)"),
        ("score ~ age + (1 | site)", {}, "random terms"),
        ("score ~ before", {"derive": {"before": "lag(age, site, years)"}}, r"lag\(\)"),
    ],
)
def test_other_features_are_refused_before_the_data_are_opened(formula, options, named):
    with pytest.raises(StatReportError, match=f"does not offer {named}"):
        run(formula, "no such folder", **options)


def test_files_past_memory_are_refused_with_the_remedy(frame, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(past_memory, "memory_bytes", lambda: 20_000)
    frame.to_csv(tmp_path / "rows.csv")
    for data in (folder, tmp_path / "rows.csv"):
        with pytest.raises(StatReportError, match="of memory.*partitioned = true"):
            statreport.fit("score ~ age", data)


def test_a_study_is_verified_and_predicts(frame, tmp_path):
    split(frame, tmp_path / "rows")
    (tmp_path / "study.toml").write_text(
        'data = "rows"\nformula = "score ~ age"\npartitioned = true\nbootstrap = 400\n'
    )
    frame.dropna().head(3).to_csv(tmp_path / "new.csv")
    assert main(["run", str(tmp_path)]) == 0
    assert main(["verify", str(tmp_path)]) == 0
    assert main(["predict", str(tmp_path / "report"), str(tmp_path / "new.csv"), "-o", str(tmp_path / "out.csv")]) == 0
    expected = smf.ols("score ~ age", frame).fit().predict(frame.dropna().head(3))
    assert pd.read_csv(tmp_path / "out.csv")["mean"].to_numpy() == pytest.approx(expected.to_numpy())
    assert json.loads((tmp_path / "report" / "results.json").read_text())["models"][0]["bootstrap"]["poisson"]
    assert "by Poisson weights" in (tmp_path / "report" / "report.md").read_text()
