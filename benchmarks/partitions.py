"""Rows past memory: a whole report of a logit with 20 predictors, from Parquet files on a cluster of processes.

`python benchmarks/partitions.py ROWS` runs it at another size. The files take 161 bytes a row in the temporary folder.
Growth, a second worker and a killed one are measured on a tenth of the rows.
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from common import Ratio, agree

ROWS = 50_000_000
COLUMNS = 20
FILES = 100
SMALLER = 10
SLOPES = np.linspace(-0.3, 0.3, COLUMNS)
FORMULA = "y ~ " + " + ".join(f"x{j}" for j in range(COLUMNS))


def write_part(path, rows, seed):
    import pyarrow
    from pyarrow import parquet

    random = np.random.default_rng(seed)
    x = random.standard_normal((COLUMNS, rows))
    x[0] = x[0] > 0
    for j in range(1, COLUMNS):
        x[j] = 0.8 * x[j - 1] + 0.6 * x[j]
    y = (SLOPES @ x - 0.3 > random.logistic(size=rows)).astype(np.int8)
    table = pyarrow.table({**{f"x{j}": column for j, column in enumerate(x)}, "y": y})
    parquet.write_table(table, path, compression="none", use_dictionary=False, write_statistics=False)


def peak_bytes():
    """Of this process alone: `getrusage` would count the peak of the one that started it."""
    status = Path("/proc/self/status")
    if status.exists():
        return 1024 * int(next(line for line in status.read_text().splitlines() if "VmHWM" in line).split()[1])
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def report(folder, address, progress=None):
    import statreport

    start = time.perf_counter()
    options = {"exposure": "x0", "bootstrap": 0, "partitioned": True, "scheduler": address}
    result = statreport.analyze(FORMULA, folder, progress=progress, **options)
    result.save(Path(folder).parent / "report.md")
    return time.perf_counter() - start, result.to_dict()


def measure(place, rows):
    """In a process of its own, which also holds the scheduler, so that its peak memory is this work's."""
    from distributed import Client, LocalCluster

    whole, part, least = (str(Path(place) / name) for name in ("whole", "part", "least"))
    options = {"threads_per_worker": 1, "memory_limit": "2GB", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address="127.0.0.1:0", **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        address = cluster.scheduler_address
        report(least, address)  # the imports
        two, usual = report(part, address)
        full, results = report(whole, address)
        peak = max(peak_bytes(), *client.run(peak_bytes).values())
        [model] = results["models"]
        assert model["n"] == rows and model["crosscheck"]["status"] == "agreed"
        slopes = model["coefficients"][1:]
        agree(
            "partitions", [(row["estimate"] - b) / row["std_error"] for row, b in zip(slopes, SLOPES, strict=True)], 5
        )

        def kill_one(stage, done, total):
            if stage == "Fitting" and not done:
                pid = next(iter(cluster.workers.values())).pid
                threading.Timer(two / 30, kill, [pid]).start()

        killed = []

        def kill(pid):
            import psutil

            psutil.Process(pid).kill()
            killed.append(pid)

        disturbed, after = report(part, address, kill_one)
        if not killed or after != usual:
            raise SystemExit("A killed worker changed the results." if killed else "No worker was killed.")
        client.wait_for_workers(2)
        cluster.scale(1)
        while len(client.nthreads()) > 1:
            time.sleep(0.1)
        report(least, address)
        one, alone = report(part, address)
        if alone != usual:
            raise SystemExit("One worker and two gave different results.")
    return {"full": full, "two": two, "one": one, "disturbed": disturbed, "peak": peak}


def run(rows=ROWS):
    files = FILES if rows >= ROWS // 5 else 2 * SMALLER
    each = rows // files
    with tempfile.TemporaryDirectory() as place:
        whole, part, least = (Path(place) / name for name in ("whole", "part", "least"))
        for folder in (whole, part, least):
            folder.mkdir()
        names = [f"{number:03}.parquet" for number in range(files)]
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda number: write_part(whole / names[number], each, number), range(files)))
        for number, name in enumerate(names[: files // SMALLER]):
            (part / name).hardlink_to(whole / name)
            write_part(least / name, 20_000 // files * SMALLER, number)
        command = [sys.executable, __file__, str(each * files), place]
        times = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()[-1])
    size, smaller = f"{each * files:,}", f"{each * files // SMALLER:,}"
    yield Ratio(f"partitioned logit, {size} x 20, two workers", f"{smaller} rows", times["full"], times["two"], "<= 11")
    yield Ratio("its peak memory in any process", "the limit", times["peak"] / 1e9, 2, "<= 1", "GB")
    yield Ratio(f"{smaller} rows on two workers", "one worker; no number differs", times["two"], times["one"], ">= 1.6")
    yield Ratio(
        "the same, with a worker killed", "undisturbed; no number differs", times["disturbed"], times["two"], "<="
    )


if __name__ == "__main__":
    if len(sys.argv) > 2:
        print(json.dumps(measure(sys.argv[2], int(sys.argv[1]))))
    else:
        for ratio in run(int(float(sys.argv[1])) if sys.argv[1:] else ROWS):
            print(ratio, flush=True)
