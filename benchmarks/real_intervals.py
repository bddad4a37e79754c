"""The 95% intervals of the default `tune` on the test rows of real series, and on C-MAPSS.

"Over needed" is the width over that of the same intervals, scaled until they cover 95%.
"""

from pathlib import Path
from typing import Any

import numpy as np
from common import arguments, in_parallel, print_table
from forecasts import BIKES, JOBS, predict_official_engines

from studies import tune

OPTIONS = {
    name: (job.file, job.target, {"ahead": job.ahead, **job.options}) for name, job in JOBS.items()
} | {
    "bikes as counts, no history *": ("day.csv", "cnt", BIKES | {"task": "counts"}),
    "debutanizer, soft sensor *": ("debutanizer_data.txt", "last", {"history": "auto"}),
    "debutanizer, no history": ("debutanizer_data.txt", "last", {}),
    "C-MAPSS, official test engines": ("", "", {}),
}


def measure(data: Path, name: str) -> list[Any]:
    file, target, options = OPTIONS[name]
    if file:
        result = tune(data / "as-saved" / file, target, refit=False, **options)
        found, coverage = result.predictions, result.test.coverage
        y, mean, lower, upper = np.array([found.actual, found.predicted, found.lower, found.upper])
    else:
        y, mean, lower, upper, _ = predict_official_engines(data)
        coverage = np.mean((lower <= y) & (y <= upper))
    reach = np.where(y > mean, upper - mean, mean - lower)
    needed = np.quantile(np.abs(y - mean) / np.maximum(reach, 1e-9), 0.95)
    return [name.removesuffix(" *"), 100 * coverage, np.mean(upper - lower), 1 / needed]


if __name__ == "__main__":
    data = arguments(__doc__).data
    rows = in_parallel(measure, [(data, name) for name in OPTIONS]).values()
    print_table(["Series", "coverage", "mean width", "over needed"], rows)
