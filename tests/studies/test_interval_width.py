"""Intervals that are far too wide give a warning, and calibrated ones do not."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from studies.results.interval_width import measure_excess_width

SAMPLERS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "heavy tails": lambda rng, n: stats.t(1.5).rvs(n, random_state=rng),
    "zero inflation": lambda rng, n: (rng.random(n) < 0.07) * rng.gamma(9, size=n),
    "small counts": lambda rng, n: rng.poisson(0.04, n).astype(float),
    "plateau": lambda rng, n: np.minimum(rng.normal(1.5, 1, n), 0) + rng.normal(0, 0.01, n),
}


@dataclass
class OracleModel:
    """Predicts the population's mean, with `factor` times its symmetric 95% interval."""

    population: np.ndarray
    factor: float = 1.0

    def predict_all(self, X, coverage):
        mean = np.full(len(X), self.population.mean())
        half_width = self.factor * np.quantile(np.abs(self.population - mean[0]), coverage)
        return mean, None, mean - half_width, mean + half_width


def measure_family(family, seed, row_count, factor):
    rng, sample = np.random.default_rng(seed), SAMPLERS[family]
    test, training = (
        (pd.DataFrame(index=range(n)), sample(rng, n)) for n in (row_count, 4 * row_count)
    )
    return measure_excess_width(OracleModel(sample(rng, 20_000), factor), test, training)


@pytest.mark.parametrize("family", SAMPLERS)
@pytest.mark.parametrize("row_count", [10, 40, 200])
def test_calibrated_intervals_are_not_too_wide(family, row_count):
    ratios = [measure_family(family, seed, row_count, 1) for seed in range(50)]
    assert sum(ratio is not None for ratio in ratios) <= 1


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("row_count", "factor"), [(200, 2.5), (60, 4), (10, 20)])
def test_widened_intervals_are_too_wide(seed, row_count, factor):
    errors = np.sort(SAMPLERS["normal"](np.random.default_rng(seed), row_count))
    required_width = errors[-1 - row_count // 40] - errors[row_count // 40]
    expected = 2 * 1.96 * factor / required_width
    assert measure_family("normal", seed, row_count, factor) == pytest.approx(expected, rel=0.03)
