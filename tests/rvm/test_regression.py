import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_friedman1
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import laplacian_kernel, rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import rvm
from rvm import RVC, RVR, PoissonRVR
from rvm.solver import Design, Kernel
from swarm_checks import InputError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def wave(n, seed=0, noise=0.1):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (n, 2))
    return X, np.sin(2 * X[:, 0]) + 0.5 * X[:, 1] + rng.normal(0, noise, n)


X, y = wave(200)
X_new, y_new = wave(3000, seed=1)


def error(model, points=X_new, truth=y_new):
    return np.sqrt(np.mean((model.predict(points) - truth) ** 2))


@parametrize_with_checks([RVR(), RVC(), PoissonRVR(), RVR(kernel="precomputed")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_sinc_as_in_tippings_paper():
    grid, x = np.linspace(-10, 10, 1000)[:, None], np.linspace(-10, 10, 100)[:, None]
    noises = np.random.default_rng(0).normal(0, 0.1, (30, 100))
    models = [RVR(gamma=0.08).fit(x, np.sinc(x[:, 0] / np.pi) + noise) for noise in noises]
    assert np.mean([error(m, grid, np.sinc(grid[:, 0] / np.pi)) for m in models]) < 1.15 * 0.0326
    assert np.mean([len(m.relevance_) for m in models]) == pytest.approx(6.7, abs=1.5)


def test_noise_does_not_collapse_on_few_rows_of_many_features():
    points, target = make_friedman1(240, noise=1, random_state=0)
    model = RVR(gamma=0.03).fit(StandardScaler().fit_transform(points), target)
    assert len(model.relevance_) < 100
    assert model.noise_variance_ > 0.2


@pytest.mark.parametrize("heavy_tails", [False, True])
@pytest.mark.parametrize("coverage", [0.5, 0.8, 0.95])
def test_intervals_hold_what_they_promise(coverage, heavy_tails):
    held = []
    for seed in range(6):
        points, target = wave(2400, seed, noise=0 if heavy_tails else 0.2)
        target += heavy_tails * 0.1 * np.random.default_rng(seed).standard_t(3, 2400)
        lower, upper = (
            RVR().fit(points[:400], target[:400]).predict_interval(points[400:], coverage)
        )
        held.append(np.mean((lower <= target[400:]) & (target[400:] <= upper)))
    assert np.mean(held) == pytest.approx(coverage, abs=0.03)


@pytest.mark.parametrize("kernel", ["rbf", "matern", "poly", "sigmoid", laplacian_kernel])
def test_uncertainty_grows_away_from_the_data(kernel):
    model = RVR(kernel).fit(X, y)
    inside, near, far = model.predict([[0, 0], [3.5, 3.5], [50, 50]], return_std=True)[1]
    assert 1.5 * inside < near
    assert far > max(0.9 * y.std(), 1.5 * inside)


def test_uncertainty_grows_in_a_gap():
    x = np.r_[np.linspace(0, 5, 80), np.linspace(15, 20, 80)][:, None]
    model = RVR(gamma=0.5).fit(x, np.sin(x[:, 0]) + np.random.default_rng(0).normal(0, 0.05, 160))
    among, gap = model.predict([[2.5], [10]], return_std=True)[1]
    assert gap > 5 * among


@given(st.sampled_from([1e-9, 1e-3, -7.0, 1e9]), st.floats(-1e6, 1e6), st.integers(0, 5))
def test_rescaling_and_shifting_y_does_the_same_to_the_model(factor, shift, seed):
    points, target = wave(80, seed)
    plain, moved = RVR().fit(points, target), RVR().fit(points, factor * (target + shift))
    mean, std = plain.predict(X_new[:20], return_std=True)
    moved_mean, moved_std = moved.predict(X_new[:20], return_std=True)
    assert list(moved.relevance_) == list(plain.relevance_)
    assert moved_mean / factor - shift == pytest.approx(mean, abs=1e-5)
    assert moved_std / abs(factor) == pytest.approx(std, rel=1e-4)


@pytest.mark.parametrize("constant", [0.0, 0.1, -3e8])
def test_a_constant_target(constant):
    model = RVR().fit(X, np.full(200, constant))
    mean, std = model.predict(X_new, return_std=True)
    assert len(model.relevance_) == 0
    assert (mean == constant).all() and np.isfinite(std).all()


@pytest.mark.parametrize("gamma", [0, 1e-12, 1e-6, 1e-3])
def test_a_very_wide_kernel_is_no_worse_than_the_mean(gamma):
    assert error(RVR(gamma=gamma).fit(X, y)) <= 1.01 * y_new.std()


def test_a_very_narrow_kernel_gives_the_mean_and_a_wide_interval():
    model = RVR(gamma=1e6).fit(X, y)
    lower, upper = model.predict_interval(X_new)
    assert np.median(np.abs(model.predict(X_new) - y.mean())) < 0.25 * y.std()
    assert np.mean((lower <= y_new) & (y_new <= upper)) > 0.92


def test_repeated_rows_two_rows_and_no_noise():
    tripled = RVR().fit(np.tile(X, (3, 1)), np.tile(y, 3))
    assert error(tripled) < 0.2
    assert len(np.unique(tripled.relevance_vectors_, axis=0)) == len(tripled.relevance_)
    assert np.isfinite(RVR().fit(X[:2], y[:2]).predict_interval(X_new)).all()
    exact = RVR().fit(*wave(200, noise=0))
    assert error(exact, *wave(500, 1, noise=0)) < 0.01
    assert exact.noise_variance_ > 0


@pytest.mark.parametrize("collinear", [False, True])
def test_a_linear_kernel_finds_the_slopes(collinear):
    points = wave(1500)[0]
    target = points @ [2.0, -3.0] + 1
    if collinear:
        points = np.column_stack([points, points.sum(axis=1)])
    else:
        target += np.random.default_rng(0).normal(0, 0.1, 1500)
    model = RVR("linear").fit(points, target)
    assert len(model.relevance_) <= 4
    assert model.coef_[:2] + model.coef_[2:].sum() == pytest.approx([2, -3], abs=0.01)


def test_precomputed_callable_and_per_feature_kernels_agree():
    stretch = np.array([1.0, 0.3])

    def kernel(a, b):
        return rbf_kernel(a * stretch, b * stretch, gamma=1)

    expected = RVR(gamma=stretch**2).fit(X, y).predict(X_new)
    assert RVR(kernel).fit(X, y).predict(X_new) == pytest.approx(expected, abs=1e-3)
    # A kernel matrix does not show the rows' content, so they are put in the solver's order here.
    order = Design(Kernel("rbf", stretch**2), X, True, X[:, :0], len(X)).distinct_rows()
    precomputed = RVR("precomputed").fit(kernel(X[order], X[order]), y[order])
    assert precomputed.predict(kernel(X_new, X[order])) == pytest.approx(expected, abs=1e-3)


def test_the_order_of_the_rows_does_not_change_the_fit():
    forwards, backwards = RVR().fit(X, y), RVR().fit(X[::-1], y[::-1])
    assert sorted(199 - backwards.relevance_) == list(forwards.relevance_)
    assert backwards.predict(X_new) == pytest.approx(forwards.predict(X_new), abs=1e-6)


def test_finds_a_narrow_peak_that_the_start_missed():
    x = np.linspace(0, 100, 5000)[:, None]
    peak = np.exp(-20 * (x[:, 0] - 61.3) ** 2)
    model = RVR(gamma=20).fit(x, peak + np.random.default_rng(0).normal(0, 0.01, 5000))
    assert np.abs(model.predict(x) - peak).max() < 0.06


def test_the_forms_of_input_that_scikit_learn_takes():
    frame = pd.DataFrame(X.astype("float32"), columns=["a", "b"])
    with pytest.warns(UserWarning, match="column-vector"):
        model = RVR(gamma=1).fit(frame, y[:, None])
    assert error(model, pd.DataFrame(X_new, columns=["a", "b"])) < 0.15
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[["b", "a"]])
    search = GridSearchCV(make_pipeline(StandardScaler(), RVR()), {"rvr__gamma": [0.5, 500]})
    assert search.fit(X, y).best_params_ == {"rvr__gamma": 0.5}


@pytest.mark.parametrize(("value", "name"), [(np.nan, "NaN"), (np.inf, "infinity")])
def test_values_that_are_not_finite_are_named(value, name):
    with pytest.raises(ValueError, match=name):
        RVR().fit(X, np.append(y[1:], value))
    with pytest.raises(ValueError, match=name):
        RVR().fit(X, y).predict(np.array([[0, value]]))


@pytest.mark.parametrize("limit", [{"max_vectors": 6}, {"max_iter": 1}])
def test_a_limit_gives_a_valid_model_and_says_so(limit):
    with pytest.warns(ConvergenceWarning, match=next(iter(limit))):
        model = RVR(**limit).fit(X, y)
    assert model.stop_reason_ in limit
    assert len(model.relevance_) <= model.max_vectors and model.n_iter_ <= model.max_iter
    assert error(model) < 0.5 * y_new.std()


@pytest.mark.parametrize(
    "bad",
    [
        {"kernel": "cubic"},
        {"gamma": -1},
        {"gamma": [1, 2, 3]},
        {"noise": 0},
        {"max_iter": 0.5},
        {"gamma": ["wide"]},
        {"tol": -1},
        {"coef0": np.nan},
        {"calibration": 2.0},
    ],
)
def test_bad_parameters_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        RVR(**bad).fit(X, y)


def test_compiled_code_is_cached_and_works_where_nothing_is_writable(tmp_path):
    code = (
        "import numpy, rvm; rvm.RVR().fit(numpy.eye(9), range(9));"
        "print(len(rvm.solver.loops.factorise.stats.cache_hits))"
    )

    def cache_hits(**options):
        return int(subprocess.check_output([sys.executable, "-c", code], **options))

    RVR().fit(X, y)
    assert cache_hits() == 1
    # Files where the cache folders would go block them even for root.
    shutil.copytree(Path(rvm.__file__).parent, tmp_path / "rvm", ignore=lambda *_: ["__pycache__"])
    (blocked := tmp_path / "rvm" / "solver" / "__pycache__").touch()
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert cache_hits(cwd=tmp_path, env=os.environ | homes) == 0


@pytest.mark.skipif(os.name == "nt", reason="needs a timer signal")
def test_an_interrupt_stays_an_interrupt_wherever_it_falls():
    code = """
import numpy, signal, rvm
X = numpy.random.default_rng(0).normal(size=(400, 6))
model = rvm.RVR().fit(X, numpy.sin(X.sum(axis=1)))
signal.signal(signal.SIGALRM, signal.default_int_handler)
for delay in numpy.linspace(0.001, 0.02, 40):
    try:
        signal.setitimer(signal.ITIMER_REAL, delay)
        while signal.getitimer(signal.ITIMER_REAL)[0]:
            model.fit(X, numpy.sin(X.sum(axis=1)))
        model.fit(X, numpy.sin(X.sum(axis=1)))  # a pending signal is handled here at the latest
    except KeyboardInterrupt:
        continue
    raise SystemExit(f"fit swallowed the interrupt after {delay} s")
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_refit_on_an_array_forgets_the_names_of_an_earlier_frame():
    X, y = make_friedman1(60, random_state=0)
    model = RVR().fit(pd.DataFrame(X, columns=list("abcdefghij")), y).fit(X[:, :5], y)
    assert not hasattr(model, "feature_names_in_") and model.n_features_in_ == 5
