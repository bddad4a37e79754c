"""Seconds and peak memory of every command and estimator, on small and large made-up inputs.

Each job is killed at 8 GB or ten minutes. `--only` takes a pattern for the jobs' names.
"""

import contextlib
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common import arguments, print_table
from processes import Cost, command, make_classes, make_levels, make_series, make_table, run

# Its arguments are a table, the estimator, and how many rows to take.
FIT = """
import sys, time, warnings, pandas, rvm
warnings.simplefilter("ignore")
table = pandas.read_csv(sys.argv[1], nrows=int(sys.argv[3])).to_numpy()
X, y = (table[:, :-1] - table[:, :-1].mean(0)) / table[:, :-1].std(0), table[:, -1]
y = {"RVC": y > y.mean(), "PoissonRVR": abs(y).round()}.get(sys.argv[2], y)
model = getattr(rvm, sys.argv[2])().fit(X[:50], y[:50])
started = time.perf_counter()
weights = model.fit(X, y).dual_coef_
print(f"fit {time.perf_counter() - started:.2f} s, {len(weights)} vectors")
"""
PYTHON = "import pandas, studies; t = pandas.read_csv('{}'); y = t.iloc[:, -1]; studies.{}"


def jobs(data: Path) -> Iterator[tuple[Any, ...]]:
    """A name, and the command's line or Python's arguments. Some use an earlier job's folder."""
    yield "--help", "--help"
    yield "tune, 100 x 3, first run after installing", f"tune {make_table(100, 3)} --out first"
    for shape in ((100, 2), (1000, 10), (10_000, 10), (1000, 500), (20_000, 500), (1000, 999)):
        yield "tune, {:,} x {}".format(*shape), f"tune {make_table(*shape)} --out t{sum(shape)}"
    for n_rows in (200_000, 300_000):
        yield f"tune, {n_rows:,} x 10", f"tune {make_table(n_rows, 10)} --out t{n_rows}"
    yield "tune, 200,000 x 299", f"tune {make_table(200_000, 299)} --out most"
    yield "tune, 30 classes, 3,000 rows", f"tune {make_classes(3000, 30)} --out classes"
    for trials in (1000, 10_000):
        yield (
            f"tune, 100 x 2, {trials:,} trials",
            f"tune 100x2.csv --trials {trials} --out n{trials}",
        )
        yield f"report, {trials:,} trials", f"report n{trials}"
    yield "compare, 1,000 x 10, 4 samplers, 2 seeds", "compare 1000x10.csv --seeds 2 --out versus"
    for table in ("1000x10", "10000x10"):
        for number, option in enumerate(("--front", "--max-vectors 8", "--max-bytes 2000")):
            yield f"tune {option}, {table}", f"tune {table}.csv {option} --out {table}-{number}"
    for n_series, n_steps, step in ((1, 200_000, "h"), (1000, 200, "D")):
        table, name = make_series(n_series, n_steps, step), f"{n_series:,} series of {n_steps:,}"
        group = "--group site" if n_series > 1 else ""
        yield f"tune --ahead 1, {name}", f"tune {table} --ahead 1 {group} --out s{n_series}"
        yield f"predict, {name}", f"predict s{n_series} {table} --output p.csv"
        yield f"predict --latest, {name}", f"predict s{n_series} {table} --latest --output p.csv"
    for n_rows in (2500, 50_000):
        table = make_levels(n_rows, 500)
        yield f"tune, 500 levels, {n_rows:,} rows", f"tune {table} --out levels{n_rows}"
    yield "predict, 500 levels, 50,000 rows", f"predict levels50000 {table} --output p.csv"
    yield "export to C, 500 levels", "export levels50000 --output m.c"
    yield "export to ONNX, 500 levels", "export levels50000 --output m.onnx"
    for n_rows in (100, 1_000_000):
        yield f"predict, {n_rows:,} rows", f"predict t10010 {make_table(n_rows, 10)} --output p.csv"
    for call in ("tune(t, 'last', trials=20)", "TunedRVR(20).fit(t.iloc[:, :-1], y)"):
        for table in ("1000x10", "200000x10"):
            yield f"{call.partition('(')[0]}(), {table}", "-c", PYTHON.format(f"{table}.csv", call)
    protein = data / "benchmark" / "protein.csv"
    for estimator in ("RVR", "RVC", "PoissonRVR"):
        yield f"{estimator}(), 45,730 rows of protein", "-c", FIT, protein, estimator, 45_730
    for n_rows in (100_000, 1_000_000):
        yield f"RVR(), {n_rows:,} x 10", "-c", FIT, "1000000x10.csv", "RVR", n_rows


def measure(name: str, line: str, *more: Any) -> Cost:
    if more:
        return run(line, *more)
    if line.startswith(("tune", "compare")):
        line += " --target last" + ("" if "--trials" in line else " --trials 20")
    return command(line, **({"NUMBA_CACHE_DIR": "empty"} if "first run" in name else {}))


def rows(data: Path, only: str) -> Iterator[list[Any]]:
    for name, *words in jobs(data):
        if re.search(only, name):
            cost = measure(name, *words)
            remark = cost.output.strip() if len(words) > 1 or cost.code else ""
            remark = "killed" if cost.code < 0 else remark[-200:].partition(". ")[0]
            yield [name, cost.seconds, cost.megabytes, remark]


if __name__ == "__main__":
    options = arguments(__doc__, only="")
    found = rows(options.data.resolve(), options.only)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        print_table(["Job, start-up included", "s", "peak MB", "remark"], found)
