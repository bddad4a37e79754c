"""What a stored trial costs beside Optuna's defaults, how long a resume takes, and two workers."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import optuna
from common import arguments, load, print_table, random_split, seconds
from optuna.samplers import RandomSampler

from optuna_swarm import SOASampler, open_study, optimize_until
from rvm.objective import HopelessPruner, RVMObjective


def bare(trial: optuna.Trial) -> float:
    return sum(trial.suggest_float(name, -1, 1) ** 2 for name in "abc")


def with_folds(trial: optuna.Trial) -> float:
    value = bare(trial)
    for step in range(5):
        trial.report(value, step)
    trial.set_user_attr("fold_errors", [value] * 5)
    trial.set_user_attr("n_vectors", 50)
    return value


def trial_and_resume_costs(folder: Path) -> None:
    rows = []
    for name, objective in (
        ("three parameters", bare),
        ("and five reports, two attributes", with_folds),
    ):
        url = f"sqlite:///{folder / 'default.db'}"
        default = optuna.create_study(storage=url, sampler=RandomSampler(0))
        ours = open_study(folder / "ours.db", name, sampler=RandomSampler(0))
        times = (
            seconds(optimize_until, ours, objective, 300),
            seconds(default.optimize, objective, 300),
        )
        rows.append([name, times[0] / 0.3, times[1] / 0.3, times[0] / times[1]])
    print_table(["A trial in SQLite", "ms", "Optuna's defaults", "ratio"], rows)

    optimize_until(open_study(folder / "long.db", "long", sampler=SOASampler()), with_folds, 10_000)
    resume = seconds(
        lambda: optimize_until(open_study(folder / "long.db", "long"), with_folds, 10_001)
    )
    plain = optuna.load_study(study_name="long", storage=f"sqlite:///{folder / 'long.db'}")
    print_table(
        ["Resume", "s", "Optuna only loading them"],
        [["10,000 trials, then one more", resume, seconds(plain.get_trials, False)]],
    )


def worker_speed_up(data: Path, folder: Path) -> None:
    """Each setting has three runs, in turns, of which the median counts."""
    X, y, *_ = random_split(load(data, "concrete"), 824, seed=0)
    settings, times = ((1, 1), (2, 1), (1, 2)), []
    for run, (workers, threads) in enumerate(settings * 3):
        # Random search, so that every row runs the same trials.
        study = open_study(
            folder / "w.db", str(run), sampler=RandomSampler(0), pruner=HopelessPruner()
        )
        objective = RVMObjective(X, y, n_threads=threads)
        objective.ranges  # noqa: B018 - learns the widths, which is not what is timed
        times.append(seconds(partial(optimize_until, study, objective, 1500, workers=workers)))
    medians = np.median(np.reshape(times, (-1, len(settings))), axis=0)
    rows = [[*pair, time, medians[0] / time] for pair, time in zip(settings, medians, strict=True)]
    print_table(["Workers", "threads each", "s for 1,500 trials", "speed-up"], rows)


if __name__ == "__main__":
    data = arguments(__doc__).data
    with tempfile.TemporaryDirectory() as scratch:
        trial_and_resume_costs(Path(scratch))
        worker_speed_up(data, Path(scratch))
