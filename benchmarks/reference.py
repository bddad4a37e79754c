"""Two experiments from the literature on swarm-tuned RVMs, on public tables of the same shape.

Each runs `optuna-swarm compare`, so it resumes, and leaves a report in --out.
"""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from common import arguments, load, print_table, problem_of

from rvm import RVR
from rvm.tabular import make_table_model


@dataclass(frozen=True)
class Experiment:
    table: str
    rows: int
    features: int
    swarms: tuple[str, ...]
    split: str
    budget: str
    by_hand: dict[str, float]  # the RVM to compare with; empty for the median-distance one


EXPERIMENTS = {
    1: Experiment(
        "protein",
        1286,
        7,
        ("pso", "soa"),
        "--folds 5",
        "--population 25 --generations 30",
        {"gamma": 0.5, "alpha": 0.01},
    ),
    2: Experiment(
        "energy", 500, 8, ("ao", "soa"), "--folds 1", "--population 30 --generations 80", {}
    ),
}


def compare(table: Path, out: Path, options: str) -> dict:
    words = ["compare", table, "--target", "last", "--out", out, *options.split()]
    subprocess.run([sys.executable, "-m", "studies", *words], check=True, stdout=sys.stderr)
    return json.loads((out / "result.json").read_text())


def set_by_hand(table: Path, experiment: Experiment) -> list:
    """The fixed parameters on standardised features; the noise is learned, as in a plain RVR."""
    problem = problem_of(table)
    model = make_table_model(RVR(**experiment.by_hand))
    model.fit(problem.X.iloc[problem.train], problem.y[problem.train])
    test = problem.task.scores(model, problem.X.iloc[problem.test], problem.y[problem.test])
    pruned = 100 * (1 - model.n_basis_functions_ / len(problem.train))
    return ["by hand", "", test["rmse"], test["r2"], model.n_basis_functions_, pruned, "", ""]


def main() -> None:
    options = arguments(__doc__, experiment=1, seeds=10, out="runs/reference")
    experiment = EXPERIMENTS[options.experiment]
    out = Path(options.out) / str(options.experiment)
    out.mkdir(parents=True, exist_ok=True)
    values = np.random.default_rng(0).permutation(load(options.data, experiment.table))
    table = out / "table.csv"
    pd.DataFrame(values[: experiment.rows, -experiment.features - 1 :]).add_prefix("x").to_csv(
        table, index=False
    )

    classic = [f"{name}-classic" for name in experiment.swarms]
    samplers = ",".join([*classic, *experiment.swarms, "tpe"])
    line = f"--samplers {samplers} --seeds {options.seeds} {experiment.split} {experiment.budget}"
    methods = compare(table, out, line)["methods"]
    trials = pd.read_csv(out / "tables" / "trials.csv")
    to_match = (
        trials[trials["sampler"].isin(classic)]
        .groupby(["sampler", "seed"])["error"]
        .min()
        .groupby("seed")
        .max()
    )

    def row(name: str) -> list:
        method, matched = methods[name], ""
        if name not in classic and name != "untuned":
            own = trials[trials["sampler"] == name]
            first = own[own["error"] <= own["seed"].map(to_match)].groupby("seed")["trial"].min()
            matched = (
                f"{(first + 1).reindex(to_match.index, fill_value=np.inf).median():.0f}".replace(
                    "inf", "not reached"
                )
            )
        spreads = [
            f"{np.mean(method[key]):.4g} ± {np.std(method[key], ddof=1):.2g}"
            for key in ("cv_score", "test_rmse")
        ]
        means = [
            np.mean(method[key]) for key in ("test_r2", "n_vectors", "share_pruned", "seconds")
        ]
        return [name, *spreads, means[0], means[1], 100 * means[2], means[3], matched]

    print_table(
        [
            "Method",
            "CV RMSE",
            "test RMSE",
            "test R²",
            "vectors",
            "% pruned",
            "s",
            "trials to match classic",
        ],
        [
            set_by_hand(table, experiment) if experiment.by_hand else row("untuned"),
            *map(row, samplers.split(",")),
        ],
    )


if __name__ == "__main__":
    main()
