"""The synthetic rows on which an export is checked."""

import numpy as np
import pytest

from rvm import RVR
from rvm.io.export.formulas import formulas_of
from rvm.io.export.graph import evaluate
from rvm.io.export.sample import sample_rows
from rvm.tabular import make_table_model


@pytest.mark.parametrize("seed", range(4))
def test_synthetic_rows_find_the_single_precision_error_of_real_rows(seed):
    rng = np.random.default_rng(seed)
    first = rng.lognormal(size=200)
    X = np.column_stack([first, first + rng.normal(0, 0.1, 200), 1e4 + rng.normal(size=200)])
    model = make_table_model(RVR(gamma=0.02)).fit(X, np.sin(X).sum(axis=1))
    prediction = formulas_of(model, False, 0.95).outputs["prediction"]

    def measure_error(rows):
        exact, single = (evaluate([prediction], rows, kind)[0] for kind in (np.float64, np.float32))
        return np.abs(exact - single).max()

    assert measure_error(sample_rows(model.rvm_, model)) > 0.8 * measure_error(X[::2])
