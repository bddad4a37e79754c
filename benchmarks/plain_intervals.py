"""How many held-out rows a plain RVR()'s intervals hold, pooled over the standard splits."""

from pathlib import Path

import numpy as np
from accuracy import COVERAGES
from common import arguments, in_parallel, print_table, standard_split

from rvm import RVR

SPLITS = {"yacht": 20, "energy": 20, "concrete": 20, "kin8nm": 5, "power-plant": 20, "protein": 2}


def covered(data: Path, table: str, split: int) -> list[float]:
    X, y, X_test, y_test = standard_split(data, table, split)
    model = RVR().fit(X, y)
    bounds = [model.predict_interval(X_test, coverage) for coverage in COVERAGES]
    return [100 * np.mean((lower <= y_test) & (y_test <= upper)) for lower, upper in bounds]


if __name__ == "__main__":
    data = arguments(__doc__).data
    results = in_parallel(
        covered, [(data, t, s) for t, count in SPLITS.items() for s in range(count)]
    )
    print_table(
        ["Table", "splits", "50%", "80%", "95%"],
        [
            [table, count, *np.mean([results[data, table, s] for s in range(count)], axis=0)]
            for table, count in SPLITS.items()
        ],
    )
