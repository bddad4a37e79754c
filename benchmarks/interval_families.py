"""Simulated data with known noise, and the intervals of an oracle that knows it.

Each family draws a table of which the first `row_count` rows train, and the rest are new rows.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

COVERAGE, NEW_ROWS = 0.9, 2000
TAILS = np.array([[(1 - COVERAGE) / 2], [(1 + COVERAGE) / 2]])
GAUSSIAN = stats.norm.ppf(TAILS)


@dataclass(frozen=True)
class Simulation:
    table: pd.DataFrame  # its target is y
    oracle: np.ndarray  # the lower and the upper bound of each row's y, of shape (2, rows)
    options: dict[str, Any] = field(default_factory=dict)  # of `tune`


def draw_inputs(rng: np.random.Generator, size: int) -> tuple[pd.DataFrame, np.ndarray]:
    X = pd.DataFrame(rng.random((size, 4)), columns=list("abcd"))
    return X, (2 * X["a"] + np.sin(4 * X["b"]) + X["a"] * X["c"]).to_numpy()


def from_distribution(make: Callable[..., Any], **options: Any) -> Callable[..., Simulation]:
    """Return a family of independent rows. `make` gives their distribution from X and a signal."""

    def simulate(rng: np.random.Generator, size: int) -> Simulation:
        X, signal = draw_inputs(rng, size)
        distribution = make(X, signal)
        y = distribution.rvs(size, random_state=rng)
        return Simulation(X.assign(y=y), distribution.ppf(TAILS) + 0 * signal, options)

    return simulate


def simulate_zero_inflation(rng: np.random.Generator, size: int) -> Simulation:
    X, _ = draw_inputs(rng, size)
    chance, amount = 0.1 + 0.3 * X["a"].to_numpy(), stats.lognorm(0.5, scale=20 + 20 * X["b"])
    y = np.where(rng.random(size) < chance, amount.rvs(random_state=rng), 0)
    return Simulation(X.assign(y=y), amount.ppf((1 - (1 - TAILS) / chance).clip(0)))


def simulate_replicates(rng: np.random.Generator, size: int) -> Simulation:
    X, signal = draw_inputs(rng, size)
    first = np.arange(size) // 4 * 4
    y = signal[first] + rng.normal(0, 0.4, size)[first] + rng.normal(0, 0.02, size)
    return Simulation(
        X.iloc[first].reset_index(drop=True).assign(y=y), signal[first] + 0.4 * GAUSSIAN
    )


def simulate_groups(rng: np.random.Generator, size: int) -> Simulation:
    X, signal = draw_inputs(rng, size)
    group = np.arange(size) // 8
    X = X.assign(batch=group, humidity=rng.random(size)[group])
    y = signal + rng.normal(0, 0.4, size)[group] + rng.normal(0, 0.3, size)
    return Simulation(X.assign(y=y), signal + 0.5 * GAUSSIAN, {"group": "batch"})


def simulate_categories(rng: np.random.Generator, size: int) -> Simulation:
    X, signal = draw_inputs(rng, size)
    level = rng.integers(0, 5, size)
    mean, std = signal + rng.normal(size=5)[level], np.array([0.2, 0.2, 0.4, 0.6, 1.0])[level]
    X["site"] = np.array(list("vwxyz"))[level]
    return Simulation(X.assign(y=rng.normal(mean, std)), mean + std * GAUSSIAN)


def make_series(y: np.ndarray, oracle: np.ndarray, **options: Any) -> Simulation:
    table = pd.DataFrame({"day": pd.date_range("2015-01-01", periods=len(y)), "y": y})
    return Simulation(table, oracle, {"ahead": 1, **options})


def from_autoregression(
    weight: float, draw_std: Callable[..., np.ndarray], ahead: int = 1
) -> Callable[..., Simulation]:
    """Return a family of AR(1) series. The oracle knows each step's standard deviation."""

    def simulate(rng: np.random.Generator, size: int) -> Simulation:
        std, y = draw_std(rng, size), np.zeros(size)
        for step, shock in enumerate(rng.normal(0, std)):
            y[step] = weight * y[step - 1] + shock
        spread = std * np.sqrt(np.sum(weight ** (2 * np.arange(ahead))))
        oracle = weight**ahead * np.roll(y, ahead) + spread * GAUSSIAN
        return make_series(y + 300, oracle + 300, ahead=ahead)

    return simulate


def draw_regimes(rng: np.random.Generator, size: int) -> np.ndarray:
    return np.where(np.cumsum(rng.random(size) < 1 / 120) % 2, 3.0, 1.0)


def simulate_seasons(rng: np.random.Generator, size: int) -> Simulation:
    weekday = np.arange(size) % 7
    mean = np.array([50, 55, 56, 54, 60, 30, 25])[weekday]
    std = np.where(weekday > 4, 5.0, 2.0)
    return make_series(rng.normal(mean, std), mean + std * GAUSSIAN)


def simulate_intermittent_counts(rng: np.random.Generator, size: int) -> Simulation:
    demand = stats.nbinom(0.6, np.where(np.arange(size) % 7 > 4, 0.2, 0.45))
    return make_series(demand.rvs(random_state=rng), demand.ppf(TAILS), task="counts")


FAMILIES: dict[str, Callable[[np.random.Generator, int], Simulation]] = {
    "Gaussian noise": from_distribution(lambda X, f: stats.norm(f, 0.3)),
    "no signal": from_distribution(lambda X, f: stats.norm(50, 1)),
    "weak signal": from_distribution(lambda X, f: stats.norm(f, 3)),
    "heavy tails": from_distribution(lambda X, f: stats.t(2.5, f, 0.3)),
    "skewed noise": from_distribution(lambda X, f: stats.expon(f - 2, 0.6)),
    "growing noise": from_distribution(lambda X, f: stats.norm(f, 0.1 + 0.9 * X["d"])),
    "multiplicative noise": from_distribution(lambda X, f: stats.lognorm(0.4, scale=np.exp(f))),
    "zero inflation": simulate_zero_inflation,
    "noise by category": simulate_categories,
    "replicates": simulate_replicates,
    "groups": simulate_groups,
    "Poisson counts": from_distribution(
        lambda X, f: stats.poisson(3 * np.exp(f / 2)), task="counts"
    ),
    "overdispersed counts": from_distribution(
        lambda X, f: stats.nbinom(8, 8 / (8 + 300 * np.exp(f / 2))), task="counts"
    ),
    "random walk": from_autoregression(1.0, lambda rng, size: np.ones(size)),
    "autoregression, 5 ahead": from_autoregression(0.8, lambda rng, size: np.ones(size), ahead=5),
    "changing volatility": from_autoregression(0.5, draw_regimes),
    "weekly season": simulate_seasons,
    "intermittent counts": simulate_intermittent_counts,
}


def measure_intervals(family: str, seed: int, row_count: int, trials: int) -> tuple[float, ...]:
    """Tune on one simulation, and return four figures of its intervals on the new rows.

    They are the coverage, the mean width over the oracle's, the interval score over the oracle's,
    and the median width over that which the model's own errors need.
    """
    from studies import TunedRVR, tune

    rng = np.random.default_rng([seed, *family.encode()])
    simulation = FAMILIES[family](rng, row_count + NEW_ROWS)
    table, ahead = simulation.table, simulation.options.get("ahead", 0)
    if row_count < 20:  # too few for `tune`, which also sets test rows aside
        model = TunedRVR(trials, **simulation.options)
        model = model.fit(
            table[:row_count].drop(columns="y"), table["y"][:row_count]
        ).best_estimator_
    else:
        model = tune(table[:row_count], "y", trials=trials, **simulation.options).model
    new = slice(row_count - ahead, len(table) - ahead)
    predicted, _, lower, upper = (part[new] for part in model.predict_all(table, COVERAGE))
    y, oracle = table["y"].to_numpy()[row_count:], simulation.oracle[:, row_count:]

    def compute_score(lower: np.ndarray, upper: np.ndarray) -> float:
        misses = np.maximum(lower - y, 0) + np.maximum(y - upper, 0)
        return float(np.mean(upper - lower + 2 / (1 - COVERAGE) * misses))

    return (
        float(np.mean((lower <= y) & (y <= upper))),
        float(np.mean(upper - lower) / np.mean(oracle[1] - oracle[0])),
        compute_score(lower, upper) / compute_score(*oracle),
        float(np.median(upper - lower) / np.ptp(np.quantile(y - predicted, TAILS))),
    )
