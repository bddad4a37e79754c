"""C for small machines: single precision, prefixes and headers. And pipelines."""

import ctypes
import dataclasses
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rvm import RVC, RVR, PoissonRVR, export_c, load_model, save_model
from rvm.io.export.sample import sample_rows
from rvm.solver import Kernel
from rvm.solver.moving import Placement
from rvm.tabular import make_table_model
from studies import TunedRVR
from swarm_checks import InputError

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.uniform(0, 1, (300, 3)) * [1, 50, 2000], columns=["a", "b", "c"])
y = np.exp(np.sin(4 * X["a"]) + X["b"] * X["c"] / 1e5 + rng.normal(0, 0.1, 300))


@pytest.fixture(scope="module")
def small():
    return TunedRVR(6, max_vectors=8).fit(X, y).best_estimator_


def test_single_precision_has_no_double_and_keeps_its_stated_difference(small, compile_c, gcc):
    source = export_c(small, float32=True)
    assert "double" not in source.text
    strict = [
        gcc,
        "-std=c99",
        "-Wdouble-promotion",
        "-Wfloat-conversion",
        "-Werror",
        "-fsyntax-only",
    ]
    subprocess.run([*strict, "-xc", "-"], input=source.text, text=True, check=True)
    library, std, differences = compile_c(source), ctypes.c_float(), []
    library.rvm_predict.restype = ctypes.c_float
    for row, *wanted in zip(
        X[small.needed_columns].to_numpy(), *small.predict(X, True), strict=True
    ):
        mean = library.rvm_predict((ctypes.c_float * len(row))(*row), ctypes.byref(std))
        differences.append(np.abs(np.subtract([mean, std.value], wanted)).max())
    assert source.largest_difference / 5 < max(differences) < 5 * source.largest_difference


def test_weights_that_cancel_are_refused_in_single_precision():
    x = np.linspace(0, 1, 200)[:, None]
    wide = RVR(gamma=0.3, alpha=1e-12).fit(x, np.sin(6 * x[:, 0]))
    with pytest.raises(InputError, match="off by up to"):
        export_c(wide, float32=True)


def test_double_precision_does_not_compile_with_a_short_double(small, gcc):
    command = [gcc, "-Ddouble=float", "-fsyntax-only", "-xc", "-"]
    ran = subprocess.run(command, input=export_c(small).text, text=True, capture_output=True)
    assert ran.returncode and "needs_a_double_of_64_bits" in ran.stderr


def test_two_models_link_into_one_program_through_their_headers(gcc, tmp_path):
    models = {
        "price": make_table_model(RVR()).fit(X, y),
        "kind": make_table_model(RVC()).fit(X, y > 2),
    }
    for prefix, model in models.items():
        source = export_c(model, prefix=prefix)
        (tmp_path / f"{prefix}.c").write_text(source.text)
        (tmp_path / f"{prefix}.h").write_text(source.header)
    (tmp_path / "main.c").write_text(
        '#include <stdio.h>\n#include "price.h"\n#include "kind.h"\n'
        "int main(void) { double x[PRICE_N_INPUTS] = {0.4, 20, 900}, p[KIND_N_CLASSES];\n"
        'kind_predict(x, p); printf("%.9f %.9f", price_predict(x, 0), p[1]); }\n'
    )
    subprocess.run(
        [gcc, "-Wall", "-Werror", "main.c", "price.c", "kind.c", "-lm"], cwd=tmp_path, check=True
    )
    row = pd.DataFrame([[0.4, 20, 900]], columns=X.columns)
    expected = [models["price"].predict(row)[0], models["kind"].predict_proba(row)[0, 1]]
    printed = subprocess.check_output([tmp_path / "a.out"], text=True)
    assert list(map(float, printed.split())) == pytest.approx(expected, abs=1e-6)
    with pytest.raises(InputError, match="A prefix is"):
        export_c(models["price"], prefix="a; int b")


def test_the_stated_size_is_the_real_one_on_a_cortex_m(small, arm_gcc, tmp_path):
    source = export_c(small, float32=True)
    (tmp_path / "m.c").write_text(source.text)
    target = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-Os"]
    options = ["-std=c99", "-Wall", "-Werror", "-fdata-sections", "-fstack-usage", "-c", "m.c"]
    subprocess.run([arm_gcc, *target, *options], cwd=tmp_path, check=True)
    sections = subprocess.check_output(["arm-none-eabi-size", "-A", "m.o"], cwd=tmp_path, text=True)
    tables = sum(map(int, re.findall(r"\.rodata\.rvm_table_\d+ +(\d+)", sections)))
    # The compiler may move a table of a few numbers into the code.
    assert 0.9 * source.table_bytes <= tables <= source.table_bytes
    symbols = subprocess.check_output(["arm-none-eabi-nm", "-u", "m.o"], cwd=tmp_path, text=True)
    assert not re.search(r"__aeabi_(d|\w+2d)", symbols)  # the library's routines for doubles
    stack = max(map(int, re.findall(r"\t(\d+)\t", (tmp_path / "m.su").read_text())))
    assert stack <= source.stack_bytes + 200


@pytest.mark.parametrize(
    ("scaler", "estimator", "target"),
    [
        (StandardScaler(), RVR(), y),
        (StandardScaler(with_mean=False), PoissonRVR(), y.round()),
        (StandardScaler(), RVC(), np.digitize(y, [1, 3])),
    ],
)
def test_a_scaler_and_an_rvm_save_and_export(scaler, estimator, target, run_onnx, tmp_path):
    pipeline = make_pipeline(scaler, estimator).fit(X, target)
    if isinstance(estimator, RVC):
        expected = pipeline.predict_proba(X)
    else:
        bounds = estimator.predict_interval(scaler.transform(X))
        expected = np.column_stack([*pipeline.predict(X, return_std=True), *bounds])
    save_model(pipeline, tmp_path / "m.rvm")
    loaded = load_model(tmp_path / "m.rvm")
    assert loaded.predict(X) == pytest.approx(pipeline.predict(X))
    assert run_onnx(pipeline, X) == pytest.approx(expected, rel=1e-5, abs=1e-8)
    # The exports differ only for NaN, which the loaded model imputes and the pipeline rejects.
    assert np.array_equal(run_onnx(loaded, X), run_onnx(pipeline, X))
    tables = [re.findall(r"\[\] = \{.*?\}", export_c(m).text, re.S) for m in (pipeline, loaded)]
    assert tables[0] and tables[0] == tables[1]


def test_moved_vectors_fit_better_save_and_export(small, run_onnx, tmp_path):
    assert small.prior.moves_vectors and np.ptp(small.rvm_.kernel_.sharpness)
    assert small.n_basis_functions_ <= 8
    fixed = clone(small).set_params(prior=dataclasses.replace(small.prior, moves_vectors=False))
    new = pd.DataFrame(rng.uniform(0, 1, (2000, 3)) * [1, 50, 2000], columns=X.columns)
    truth = np.exp(np.sin(4 * new["a"]) + new["b"] * new["c"] / 1e5 + rng.normal(0, 0.1, 2000))
    assert small.score(new, truth) > fixed.fit(X, y).score(new, truth)
    expected = np.array(small.predict_all(new))
    assert np.mean((expected[2] <= truth) & (truth <= expected[3])) == pytest.approx(0.95, abs=0.03)
    save_model(small, tmp_path / "m.rvm")
    assert np.array_equal(load_model(tmp_path / "m.rvm").predict_all(new), expected)
    assert run_onnx(small, new) == pytest.approx(expected.T, rel=1e-6)


@pytest.mark.parametrize("kind", ["rbf", "matern"])
def test_the_gradient_of_a_placement_is_right(kind):
    points, weights = rng.normal(size=(50, 2)), rng.uniform(0.5, 2, 50)
    problem = Placement(
        Kernel(kind, np.array([0.3, 1])), points, points[:, :1], np.sin(points).sum(1), weights
    )
    flat = rng.normal(0, 0.5, 9)
    numeric = approx_fprime(flat, lambda at: problem.cost(at)[0], 1e-7)
    assert problem.cost(flat)[1] == pytest.approx(numeric, abs=1e-4)


def test_a_compact_interval_needs_no_matrix_and_says_what_it_changes(compile_c):
    model = make_table_model(RVR(gamma=1)).fit(X, y)
    source, size = export_c(model, compact=True), model.n_basis_functions_
    assert size > 15 and export_c(model).table_bytes - source.table_bytes > 8 * size**2
    library, std = compile_c(source), ctypes.c_double()
    library.rvm_predict.restype = ctypes.c_double

    def measure_changes(rows):
        changes = []
        for row, mean, full in zip(rows, *model.predict(rows, True), strict=True):
            predicted = library.rvm_predict((ctypes.c_double * 3)(*row), ctypes.byref(std))
            assert predicted == pytest.approx(mean)
            changes.append(abs(std.value / full - 1))
        return changes

    synthetic_rows = sample_rows(model.rvm_, model)
    assert max(measure_changes(synthetic_rows)) == pytest.approx(source.compact_change)
    changes = measure_changes(X.to_numpy()[::3])
    assert max(changes) <= source.compact_change < 1 and np.median(changes) < 0.15


def test_a_tuned_linear_model_has_slopes_in_the_users_units():
    target = 50 + X @ [3, 0, -0.01] + rng.normal(0, 0.05, 300)
    model = TunedRVR(4, kernel="linear").fit(X, target)
    assert model.coef_ == pytest.approx([3, 0, -0.01], rel=0.02, abs=1e-3)
    assert model.predict(X) == pytest.approx(X @ model.coef_ + model.intercept_)
    assert not hasattr(make_table_model(RVR()).fit(X, y), "coef_")


def test_fewer_vectors_than_classes_and_sparse_input():
    labels = np.digitize(X["a"], [0.4, 0.6])
    model = RVC(gamma=5, max_vectors=2, warn_at_limit=False).fit(X[["a"]], labels)
    assert len(model.relevance_) == 2 and model.score(X[["a"]], labels) > 0.9
    with pytest.raises(InputError, match="sparse"):
        make_table_model(RVR()).fit(sparse.csr_array(X.to_numpy()), y)


def test_a_table_model_forgets_old_names_takes_nan_and_saves_with_a_request(tmp_path):
    X = pd.DataFrame(rng.uniform(size=(60, 2)), columns=["a", "b"])
    with config_context(enable_metadata_routing=True):
        model = make_table_model(RVR()).set_predict_request(return_std=True).fit(X, 2 * X["a"])
        save_model(model, tmp_path / "m.rvm")
    assert load_model(tmp_path / "m.rvm").predict(X) == pytest.approx(model.predict(X))
    assert model.fit(X.to_numpy(), X["b"]).needed_columns == ["x0", "x1"]
    assert model.__sklearn_tags__().input_tags.allow_nan
