"""Limits on the target: each false limit beside a real one, and what clipping does."""

import ctypes

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from rvm import RVR, PoissonRVR, export_c, load_model, save_model
from rvm.tabular import Warp, make_table_model
from rvm.tabular.doubts import CLIPPED
from rvm.target_range import TargetLimits, TrainingFit
from studies import TunedRVR

INF, ROW_COUNT = np.inf, 400
every_seed = pytest.mark.parametrize("seed", range(4))


def simulate_twins(seed):
    """Return, by name: the input, a target without limits, one with limits, and those limits."""
    rng = np.random.default_rng(seed)
    x, (noise, jitter) = rng.uniform(0, 1, ROW_COUNT), rng.normal(size=(2, ROW_COUNT))
    grid = np.resize(np.arange(10.0), ROW_COUNT)
    unbalanced = np.where(x < 0.4, 9, grid)
    line, share = 20 + 10 * x + noise, 1 / (1 + np.exp(4 - 8 * x - noise))
    return {
        "positive": (x, line, np.exp(3 * x + 0.5 * noise), (0, INF)),
        "negative": (x, -line, -np.exp(3 * x + 0.5 * noise), (-INF, 0)),
        "share": (x, 0.1 + 0.8 * x + 0.01 * noise, share, (0, 1)),
        "percentage": (x, 10 + 85 * x + 0.5 * noise, 100 * share, (0, 100)),
        "rounded": (x, line.round(), line.round().clip(max=27), (-INF, 27)),
        "plateau": (x, 20 + np.sin(6.3 * x), line.clip(max=28) + 0.02 * jitter, (-INF, 28)),
        "grid": (grid, 2 * grid, (2 * grid - 5 + noise).clip(0), (0, INF)),
        "noisy grid": (grid, (grid + 1) * (2 + 0.02 * noise), (grid + noise).clip(3), (3, INF)),
        "unbalanced grid": (
            unbalanced,
            20 + unbalanced + 0.02 * noise,
            (20 + unbalanced + noise).clip(max=29),
            (-INF, 29),
        ),
    }


@every_seed
@pytest.mark.parametrize("name", simulate_twins(0))
def test_only_a_real_limit_is_inferred(name, seed):
    x, unlimited, limited, expected = simulate_twins(seed)[name]
    model = RVR(intervals=False)
    assert model.fit(x[:, None], unlimited).target_range_ == (-INF, INF)
    assert model.fit(x[:, None], limited).target_range_ == pytest.approx(expected, rel=0.005)
    assert len(model.target_limits_.describe_limits()) == np.isfinite(expected).sum()


@every_seed
def test_one_approach_to_zero_in_a_series_is_no_evidence(seed):
    rng = np.random.default_rng(seed)
    y = 13 + 10 * np.cos(np.linspace(0, 2 * np.pi, 2000)) + rng.normal(0, 0.5, 2000)
    X, mean = np.arange(2000.0)[:, None], np.full(2000, y.mean())

    def infer_range(order):
        fit = TrainingFit(X, y[order], mean, is_time_series=True)
        return TargetLimits.from_fit("auto", fit).range

    assert infer_range(slice(None)).low == -INF and infer_range(rng.permutation(2000)).low == 0


def test_counts_are_never_negative():
    X = np.linspace(0, 1, 100)[:, None]
    assert PoissonRVR().fit(X, np.random.default_rng(0).poisson(500, 100)).target_range_ == (0, INF)


@every_seed
def test_a_grid_is_extrapolated_at_both_ends(seed):
    volts = np.random.default_rng(seed).permutation(np.repeat(np.arange(1.0, 11), 10))
    model = TunedRVR(3, cv=3, random_state=seed).fit(volts[:, None], 2 * volts)
    assert model.predict([[-1.0], [11.0]]) == pytest.approx([-2, 22], abs=0.1)


@pytest.mark.parametrize("power", [0.01, 0.5, 0.95])
@pytest.mark.parametrize("minimum", [0, 2])
def test_the_box_cox_inverse_continues_below_the_training_values(power, minimum):
    warp, y = Warp.of(np.linspace(minimum, 30, 50), power), np.linspace(-20, 30, 101)
    assert warp.invert(warp.apply(y)) == pytest.approx(y, abs=1e-9)


@every_seed
def test_a_skewed_target_gets_its_limit_and_decays_towards_it(seed):
    x, _, y, expected = simulate_twins(seed)["positive"]
    model = TunedRVR(3, cv=3).fit(x[:, None], y).best_estimator_
    assert model.target_range_ == expected
    below = model.warp_.invert(model.warp_.apply(y).min() - np.array([0.5, 1.0]))
    assert y.min() > below[0] > below[1] > 0


def fit_plateau(estimator):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(0, 1, (300, 2)), columns=["a", "b"])
    y = rng.poisson(20 * np.exp(X["a"] - X["b"])).clip(12, 30)
    return make_table_model(estimator).fit(X, y), X


@pytest.mark.parametrize("estimator", [RVR("linear"), PoissonRVR("linear")])
def test_a_clipped_prediction_has_a_note_and_a_width(estimator, compile_c, run_onnx, tmp_path):
    model, X = fit_plateau(estimator)
    save_model(model, tmp_path / "m.rvm")
    model = load_model(tmp_path / "m.rvm")
    assert model.target_range_ == (12, 30) and model.predict(X).max() == 30
    assert set(model.notes(X)) == {""}
    rows = pd.DataFrame({"a": [1.1, -0.1, 4, 0.5], "b": [-0.1, 1.1, 0.5, 0.5]})
    outside = [f"outside the training data: {names}; {CLIPPED}" for names in ("a, b", "a, b", "a")]
    expected_notes = [*outside, ""]
    assert model.notes(rows).tolist() == expected_notes
    outputs = np.column_stack(model.predict_all(rows))
    assert outputs[:3, 0].tolist() == [30, 12, 30] and (outputs[:, 3] - outputs[:, 2] >= 1).all()
    library, lower, upper = compile_c(export_c(model)), ctypes.c_double(), ctypes.c_double()
    for row, expected in zip(rows.to_numpy(), outputs, strict=True):
        library.rvm_interval((ctypes.c_double * 2)(*row), ctypes.byref(lower), ctypes.byref(upper))
        assert [lower.value, upper.value] == pytest.approx(expected[2:])
    assert run_onnx(model, rows) == pytest.approx(outputs)


def test_exports_continue_the_box_cox_inverse(compile_c, run_onnx):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.uniform(1, 5, 200)})
    y = (X["a"] + rng.normal(0, 0.05, 200)) ** 2
    model = TunedRVR(3, cv=3, target_range=None).fit(X, y).best_estimator_
    rows = pd.DataFrame({"a": [-1.0]})
    outputs = np.column_stack(model.predict_all(rows))
    assert model.warp_ and outputs[0, 0] < 0 and outputs[0, 2] < outputs[0, 3]
    library = compile_c(export_c(model, with_std=False))
    library.rvm_predict.restype = ctypes.c_double
    assert library.rvm_predict((ctypes.c_double * 1)(-1)) == pytest.approx(outputs[0, 0])
    assert run_onnx(model, rows) == pytest.approx(outputs)


@every_seed
def test_a_refit_keeps_the_inference_unless_its_rows_refute_it(seed, tmp_path):
    x, _, y, _ = simulate_twins(seed)["plateau"]
    X, line = x[:, None], simulate_twins(seed)["positive"][1]
    save_model(TunedRVR(2, cv=2).fit(X, y), tmp_path / "m.rvm")
    model, is_low = load_model(tmp_path / "m.rvm"), x < 0.4
    assert model.target_range_ == (-INF, y.max())
    assert clone(model).fit(X[is_low], y[is_low]).target_range_ == model.target_range_
    assert clone(model).fit(X, y.clip(22)).target_range_ == model.target_range_
    assert clone(model).fit(X, y + 0.01).target_range_ == (-INF, y.max() + 0.01)
    assert clone(model).fit(X, line).target_range_ == (-INF, INF)
