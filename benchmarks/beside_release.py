"""Each command's time over an earlier release's. `--release` is a folder with its source.

`--repeats` is how often each table is tuned. With 0, only `predict` and `export` are timed.
"""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from common import arguments, geometric_mean, print_table
from processes import command, make_table


def side_by_side(label: str, line: str, release: Path, repeats: int) -> list[Any]:
    """The quickest of some runs, in turns. OUT stands for a folder of each side's own."""
    times = []
    for _ in range(repeats):
        for out, environment in (("ours", {}), ("theirs", {"PYTHONPATH": str(release)})):
            if line.startswith("tune"):
                shutil.rmtree(out, ignore_errors=True)
            cost = command(line.replace("OUT", out), **environment)
            if cost.code:
                raise RuntimeError(cost.output)
            times.append(cost.seconds)
    ours, theirs = np.reshape(times, (-1, 2)).min(axis=0)
    return [label, ours, theirs, ours / theirs]


def rows(data: Path, release: Path, repeats: int) -> Iterator[list[Any]]:
    # This also has both sides compile their loops.
    side_by_side("", f"tune {make_table(10_000, 10)} --target last --out OUT", release, 1)
    for n_rows, times in ((100, 5), (1_000_000, 3)):
        line = f"predict OUT {make_table(n_rows, 10)} --output p.csv"
        yield side_by_side(f"predict, {n_rows:,} rows", line, release, times)
    yield side_by_side("export", "export OUT --output OUT.c", release, 5)
    tables = [*sorted(data.glob("tables/*.csv")), *sorted(data.glob("benchmark/*.csv"))]
    found = []
    for path in tables[1::2] if repeats else ():  # those that everyday.py holds out
        shutil.copy(path, "table.csv")
        line = "tune table.csv --target last --out OUT"
        found.append(side_by_side(f"tune, {path.stem}", line, release, repeats))
        yield found[-1]
    if found:
        yield ["tune, geometric mean", *geometric_mean([row[1:] for row in found], 0)]


if __name__ == "__main__":
    options = arguments(__doc__, release="release", repeats=1)
    found = rows(
        options.data.resolve(), Path(options.release).resolve(strict=True), options.repeats
    )
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        print_table(["Job, start-up included", "s", "release, s", "ratio"], found)
