"""Model files and C source for tuned models, which have terms, a warp and marks for blanks."""

import ctypes
import dataclasses
import functools
import re

import numpy as np
import optuna
import pandas as pd
import pytest
from sklearn.base import clone

from rvm import RVC, RVR, export_c, load_model, save_model
from rvm.objective import RVMObjective
from rvm.solver import Lesson
from rvm.tabular import CategoryFeature, Curve, Levels, Reading, Trend, make_table_model

N, ODD = 700, 'x"*/ ??/温度\\'
rng = np.random.default_rng(0)
a, b, dose = rng.uniform(-2, 2, (3, N))
size, shop, is_blank = np.exp(rng.normal(size=N)), rng.integers(0, 220, N), rng.random(N) < 0.15
X = pd.DataFrame({"a": a, "b": b, "dose": np.where(is_blank, np.nan, dose), "size": size})
X["shop"] = [f"{ODD}{number}" if number else None for number in shop]
EFFECT = 0.6 * np.sin(1.5 * a * b) + 0.3 * a + 0.3 * np.log(size) + 0.6 * np.sin(7.0 * shop)
EFFECT += np.where(is_blank, 0.7 + 0.4 * b, 0.8 * (dose > 0.5)) + rng.normal(0, 0.05, N)
READING = Reading(missing=("-200",), codes={"dose": (999.0,)})

X_new = X[:150].assign(a=rng.uniform(-3, 3, 150), size=np.exp(2 * rng.normal(size=150)))
X_new.loc[:7, "dose"] = [999, -200, np.nan, -50, 50, 1e30, -1e30, 0]
X_new.loc[8:11, "a"] = [np.nan, -200, 1e9, -1e9]
X_new.loc[8, "b"] = np.nan
X_new.loc[12:14, "shop"] = ["new", None, "NA"]
X_new.loc[15] = X.assign(size=1e4).loc[EFFECT.argmax()]  # its prediction is above every target

CASES = {
    "matern": ("regression", "matern", np.exp(EFFECT)),
    "zeros": ("regression", "rbf", (np.exp(EFFECT) - 0.6).clip(0)),
    "counts": ("counts", "matern", rng.poisson(30 * np.exp(EFFECT))),
    "two classes": ("classification", "matern", EFFECT > 0.5),
    "three classes": ("classification", "rbf", np.digitize(EFFECT, [0, 1])),
}


@functools.cache
def tuned(case):
    task, kernel, y = CASES[case]
    objective = RVMObjective(X, y, cv=0.25, task=task, kernel=kernel, n_threads=1)
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(objective, 3)
    return objective.fit_best(study, sparsest=False).set_params(reading=READING)


def outputs(model):
    if hasattr(model, "classes_"):
        return model.predict_proba(X_new)
    return np.column_stack(model.predict_all(X_new))


def saved_and_loaded(model, folder):
    save_model(model, folder / "m.rvm")
    return load_model(folder / "m.rvm")


def rows_for_c(model, library):
    for row in X_new[model.needed_columns].itertuples(index=False):
        cells = [
            library.rvm_level(i, b"" if pd.isna(cell) else cell.encode())
            if isinstance(feature, CategoryFeature)
            else cell
            for i, (cell, feature) in enumerate(zip(row, model.features_, strict=True))
        ]
        yield (ctypes.c_double * len(cells))(*cells)


def assert_c_matches(model, compile_c):
    library, expected = compile_c(export_c(model)), outputs(model)
    is_classifier = hasattr(model, "classes_")
    library.rvm_predict.restype = ctypes.c_int if is_classifier else ctypes.c_double
    for row, wanted in zip(rows_for_c(model, library), expected, strict=True):
        out = (ctypes.c_double * len(wanted))()
        returned = library.rvm_predict(row, out)
        if is_classifier:
            assert (returned, list(out)) == (wanted.argmax(), pytest.approx(wanted, rel=1e-6))
        else:
            assert [returned, out[0]] == pytest.approx(wanted[:2], rel=1e-6)
            assert library.rvm_predict(row, None) == returned
            lower, upper, library.rvm_interval.restype = ctypes.c_double(), out, ctypes.c_double
            assert library.rvm_interval(row, ctypes.byref(lower), upper) == returned
            assert [lower.value, upper[0]] == pytest.approx(wanted[2:], rel=1e-6, abs=1e-9)
    if not is_classifier:
        library = compile_c(export_c(model, with_std=False))
        library.rvm_predict.restype = ctypes.c_double
        means = [library.rvm_predict(row) for row in rows_for_c(model, library)]
        assert means == pytest.approx(expected[:, 0], rel=1e-6)


def test_the_models_here_have_every_part():
    model = tuned("matern")
    features = dict(zip(model.needed_columns, model.features_, strict=True))
    assert model.rvm_.kernel == "matern" and len(model.relevance_)
    assert {type(term) for term in model.encoding_.terms} == {Trend, Curve, Levels}
    curves = [term for term in model.encoding_.terms if isinstance(term, Curve)]
    assert any(model.needed_columns[curve.feature] == "dose" and curve.blank for curve in curves)
    assert features["dose"].blank_weight and features["size"].tail_compression
    assert X_new["size"].max() > features["size"].highest
    assert X_new["a"].min() < features["a"].lowest
    assert len(features["shop"].levels) > 200 and "" in features["shop"].levels
    places = features["shop"].places(X_new["shop"].fillna("").to_numpy())
    assert places.min() == -1 and places.max() > features["shop"].width
    assert model.unknowns_.variances.any() and model.rvm_.uncertainty_.curves
    assert model.warp_.spread and model.predict(X_new).max() > CASES["matern"][2].max()
    assert tuned("zeros").warp_.shift and tuned("zeros").predict(X_new).min() == 0
    for case in CASES:
        assert Levels in {type(term) for term in tuned(case).encoding_.terms}


@pytest.mark.parametrize("case", CASES)
def test_a_saved_model_predicts_the_same_and_can_be_fitted_again(case, tmp_path):
    model = tuned(case)
    loaded = saved_and_loaded(model, tmp_path)
    assert np.array_equal(outputs(loaded), outputs(model))
    assert (repr(loaded), vars(loaded).keys()) == (repr(model), vars(model).keys())
    assert export_c(loaded) == export_c(model)
    assert np.array_equal(outputs(clone(loaded).fit(X, CASES[case][2])), outputs(model))


def test_a_refit_applies_the_sharpness_once_and_the_excluded_rows_are_kept(tmp_path):
    lowest = EFFECT.argsort()[:7]  # a hundred times a larger target might be wild, not mistyped
    y = CASES["matern"][2] * np.where(np.isin(np.arange(N), lowest), 100, 1)
    prior = tuned("matern").prior
    sharper = dataclasses.replace(prior, sharpness=np.array([2.0, 3, 1, 1, 1]))
    model = clone(tuned("matern")).set_params(prior=sharper).fit(X, y)
    loaded = saved_and_loaded(model, tmp_path)
    assert np.ptp(loaded.rvm_.gamma) and set(lowest) == set(loaded.excluded_rows_)
    assert np.array_equal(outputs(clone(loaded).fit(X, y)), outputs(model))


@pytest.mark.parametrize("case", CASES)
def test_c_matches_python(case, compile_c):
    assert_c_matches(tuned(case), compile_c)


def test_a_stand_in_and_a_cap_are_saved_and_exported(compile_c, tmp_path):
    twins = X.assign(b=a**3 + 0.1 * b)
    model = make_table_model(RVR(target_range=(None, 0.9))).fit(
        twins, np.minimum(a, 0.9) + dose / 9
    )
    assert model.unknowns_.stand_ins and outputs(model)[:, 3].max() == 0.9
    loaded = saved_and_loaded(model, tmp_path)
    assert np.array_equal(outputs(loaded), outputs(model)) and repr(loaded) == repr(model)
    assert_c_matches(model, compile_c)


@pytest.mark.parametrize("class_count", [2, 3])
def test_a_marginalization_is_saved_and_exported(class_count, compile_c, run_onnx, tmp_path):
    labels = np.digitize(a + dose / 3, [0, 1][: class_count - 1])
    model = make_table_model(RVC()).fit(X.assign(b=a + 0.1 * b), labels)
    assert model.marginalization_.imputers[0].feature == 1
    assert np.array_equal(outputs(saved_and_loaded(model, tmp_path)), outputs(model))
    assert_c_matches(model, compile_c)
    assert run_onnx(model, X_new) == pytest.approx(outputs(model), rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("case", CASES)
def test_onnx_matches_python(case, run_onnx):
    model = tuned(case)
    assert run_onnx(model, X_new) == pytest.approx(outputs(model), rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("has_terms", [True, False])
def test_a_model_without_vectors(has_terms, compile_c, tmp_path):
    # With a gamma of 0 every vector is a constant, which the intercept makes useless.
    model = clone(tuned("matern")).set_params(estimator__gamma=0.0)
    model.fit(X, CASES["matern"][2] if has_terms else np.full(N, 2.0))
    assert (len(model.relevance_), bool(model.encoding_.terms)) == (0, has_terms)
    assert np.array_equal(outputs(saved_and_loaded(model, tmp_path)), outputs(model))
    assert_c_matches(model, compile_c)


@pytest.mark.parametrize("case", ["matern", "three classes"])
@pytest.mark.parametrize("with_std", [True, False])
def test_the_stated_sizes_are_those_of_the_source(case, with_std):
    source = export_c(tuned(case), with_std=with_std)
    arrays = re.findall(r"(double|int) t\d+\[(\d+)\]", source.text)
    assert source.stack_bytes == sum((4 if kind == "int" else 8) * int(n) for kind, n in arrays)
    texts = [re.sub(r"\\\d{3}", "_", text) for text in re.findall(r'"(.*?)"(?=,| \})', source.text)]
    n_levels = len(re.findall(r"\{ \d+, \d+, ", source.text))
    assert source.text_bytes == sum(len(text) + 9 for text in texts) + 8 * n_levels
    stated = re.findall(r"(\d+) bytes", source.text[: source.text.index("*/")])
    assert list(map(int, stated)) == [
        source.table_bytes,
        source.literal_bytes,
        source.text_bytes,
        source.stack_bytes,
    ]


def test_an_estimator_alone_takes_its_terms_as_inputs(compile_c, tmp_path):
    rows = np.column_stack([a, b, np.ones(N), np.sin(7.0 * shop)])[:150]
    model = RVR().fit_lesson(Lesson(rows, EFFECT[:150], n_terms=2))
    assert list(model.terms_) == [1]
    expected = model.predict(rows, return_std=True)
    loaded = saved_and_loaded(model, tmp_path)
    assert np.array_equal(loaded.predict(rows, return_std=True), expected)
    library = compile_c(export_c(model, with_std=False))
    library.rvm_predict.restype = ctypes.c_double
    means = [library.rvm_predict((ctypes.c_double * 4)(*row)) for row in rows]
    assert means == pytest.approx(expected[0])
