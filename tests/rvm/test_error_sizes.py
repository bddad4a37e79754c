"""The compiled iterations behind the intervals, against answers that are known without them."""

import numpy as np
import pytest

from rvm.solver.noise_level import fit_noise_curves, noise_level
from rvm.solver.variance_shape import _fit_amplitudes


def test_parts_on_separate_rows_each_get_their_rows_mean_square():
    parts = np.array([[1.0, 1, 0, 0], [0, 0, 2, 2], [0, 0, 0, 0]])
    squares = np.array([1.0, 3, 10, 30])
    assert _fit_amplitudes(parts, squares, 0) == pytest.approx([2, 10, 0])
    assert _fit_amplitudes(parts, squares, 5) == pytest.approx([5, 10, 0])


def test_the_level_follows_the_one_feature_that_sets_the_noise():
    rng = np.random.default_rng(0)
    X, predicted = rng.uniform(-1, 1, (4000, 3)), rng.normal(size=4000)
    curves = fit_noise_curves(X, predicted, np.exp(X[:, 1]) * rng.normal(size=4000))
    assert np.log(noise_level(curves, X, predicted)) == pytest.approx(X[:, 1], abs=0.15)
