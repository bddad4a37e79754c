"""The 90% intervals of `tune` on simulated families of data, beside an oracle's.

`--rows` lists the table sizes, which the seeds take in turn. `--only` takes parts of names.
"""

import numpy as np
from common import arguments, in_parallel, print_table
from interval_families import FAMILIES, measure_intervals

if __name__ == "__main__":
    options = arguments(__doc__, data=False, seeds="200:210", rows="300,600", trials=20, only="")
    seeds = range(*map(int, options.seeds.split(":")))
    sizes = [int(size) for size in options.rows.split(",")]
    names = [name for name in FAMILIES if any(part in name for part in options.only.split(","))]
    jobs = {
        name: [(name, seed, sizes[seed % len(sizes)], options.trials) for seed in seeds]
        for name in names
    }
    results = in_parallel(measure_intervals, (job for own in jobs.values() for job in own))
    rows = []
    for name, own in jobs.items():
        coverage, width, score, over_needed = np.transpose([results[job] for job in own])
        coverages = 100 * coverage.mean(), 100 * coverage.min()
        rows.append([name, *coverages, width.mean(), width.max(), score.mean(), over_needed.max()])
    header = ["Family", "mean coverage", "lowest", "width over the oracle's", "largest"]
    print_table([*header, "interval score over the oracle's", "largest width over needed"], rows)
