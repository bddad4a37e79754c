"""Exports give the right answer or none: NaN inputs, compiler flags, float32 and label types."""

import ctypes
import subprocess

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rvm import RVC, RVR, PoissonRVR, export_c, export_onnx
from rvm.tabular import make_table_model
from swarm_checks import InputError

X = np.random.default_rng(3).normal(size=(70, 3))
y = 12 + 2 * X[:, 0] + np.sin(X[:, 1]) + np.random.default_rng(4).normal(0, 0.3, 70)
NON_FINITE_ROWS = np.array([[np.nan, 0, 0], [0, 0, np.nan], [0, np.inf, 0], [-np.inf, 0, 0]])
WRAPPERS = {
    "bare": lambda estimator: estimator,
    "pipeline": lambda estimator: make_pipeline(StandardScaler(), estimator),
    "search": lambda estimator: GridSearchCV(make_pipeline(StandardScaler(), estimator), {}, cv=2),
}


def run_session(model, rows):
    onnxruntime = pytest.importorskip("onnxruntime")
    session = onnxruntime.InferenceSession(export_onnx(model).SerializeToString())
    return session.run(None, {f"x{index}": rows[:, [index]] for index in range(rows.shape[1])})


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("estimator_type", [RVR, PoissonRVR])
def test_non_finite_input_makes_every_output_nan(wrapper, estimator_type, compile_c):
    model = WRAPPERS[wrapper](estimator_type()).fit(X, y.round())
    library = compile_c(export_c(model))
    library.rvm_predict.restype = library.rvm_interval.restype = ctypes.c_double
    for row in NON_FINITE_ROWS:
        inputs = (ctypes.c_double * 3)(*row)
        std, lower, upper = ((ctypes.c_double * 1)() for _ in range(3))
        returned = library.rvm_predict(inputs, std), library.rvm_interval(inputs, lower, upper)
        assert np.isnan([*returned, *std, *lower, *upper]).all()
    outputs = np.hstack(run_session(model, np.vstack([X[:1], NON_FINITE_ROWS])))
    assert outputs[0, 0] == pytest.approx(model.predict(X[:1])[0])
    assert np.isnan(outputs[1:]).all()


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_non_finite_input_gives_no_class(wrapper, compile_c):
    model = WRAPPERS[wrapper](RVC()).fit(X, np.digitize(y, [11, 13]))
    library, probabilities = compile_c(export_c(model)), (ctypes.c_double * 3)()
    assert library.rvm_predict((ctypes.c_double * 3)(*X[0]), probabilities) == model.predict(X)[0]
    for row in NON_FINITE_ROWS:
        assert library.rvm_predict((ctypes.c_double * 3)(*row), probabilities) == -1
        assert np.isnan(list(probabilities)).all()
    with pytest.raises(Exception, match="every input must be finite"):
        run_session(model, NON_FINITE_ROWS[:1])


@pytest.mark.parametrize(
    "flags", ["-Ofast", "-ffast-math", "-ffinite-math-only", "-ffast-math -fno-finite-math-only"]
)
def test_unsafe_math_flags_fail_for_the_source_but_not_the_header(flags, gcc):
    source = export_c(make_table_model(RVR()).fit(X, y))
    command = [gcc, *flags.split(), "-fsyntax-only", "-x", "c", "-"]
    compiled = subprocess.run(
        command, input=source.text, text=True, capture_output=True, check=False
    )
    assert compiled.returncode and "IEEE 754" in compiled.stderr
    subprocess.run(command, input=source.header, text=True, check=True)


def test_float32_check_counts_the_rounding_of_a_large_offset():
    model = RVR().fit(X, y)
    std = model.predict(X, return_std=True)[1].max()
    assert export_c(model, float32=True).largest_difference < 0.1 * std
    with pytest.raises(InputError, match="single precision"):
        export_c(RVR().fit(X, y + 5e6), float32=True)  # floats are 0.5 apart there


@pytest.mark.parametrize("intervals", [True, False])
def test_float32_check_accepts_a_constant_target(intervals):
    model = RVR(intervals=intervals).fit(X, np.full(len(X), 0.1))
    assert export_c(model, float32=True).largest_difference < 1e-8


@pytest.mark.parametrize(
    "dtype", ["bool", "int8", "int16", "int64", "uint8", "uint16", "uint32", "uint64", "float32"]
)
def test_onnx_labels_keep_their_type(dtype):
    model = RVC().fit(X, (y > 12).astype(dtype))
    labels = run_session(model, X)[0]
    assert labels.dtype == dtype and np.array_equal(labels, model.predict(X))


@pytest.mark.parametrize("classes", [[3, 40], [False, True], ["3", "40"]])
def test_onnx_labels_of_an_object_array_keep_their_type(classes):
    model = RVC().fit(X, y > 12)
    model.classes_ = np.array(classes, dtype=object)
    assert list(map(repr, run_session(model, X)[0].tolist())) == list(map(repr, model.predict(X)))
