"""Exports agree with the predict command on every spelling of a label in the training table."""

import ctypes
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rvm import export_onnx, load_model
from studies import tune

ROW_COUNT = 120
# For each column, the spellings of each level. A repeated spelling is the common one.
SPELLINGS = {
    "sealed": [["TRUE", "true"], ["FALSE", "False "]],
    "site": [["North  Gate", "North\u00a0Gate", "   North Gate"], ["Cafe\u0301", "Caf\u00e9"]],
    "weather": [["rain"] * 9 + ["Rain."], ["sun"], ["n/A", "", "NULL ", "Off"]],
    "grade": [["1", "1.0"], ["2.00", "2"]],
}


@pytest.fixture
def table():
    rng = np.random.default_rng(5)
    columns = {"y": rng.normal(0, 0.1, ROW_COUNT)}
    for name, levels in SPELLINGS.items():
        indices = rng.integers(len(levels), size=ROW_COUNT)
        columns[name] = [levels[i][row % len(levels[i])] for row, i in enumerate(indices)]
        columns["y"] += 4 * indices
    return pd.DataFrame(columns | {"owner": rng.choice(["Ann  Lee", "Bo  Li"], ROW_COUNT)})


def predict_with_onnx(graph_bytes, table):
    session = pytest.importorskip("onnxruntime").InferenceSession(graph_bytes)
    inputs = {i.name: table[[i.name]].to_numpy(object) for i in session.get_inputs()}
    assert inputs.keys() == SPELLINGS.keys()
    return session.run(["prediction"], inputs)[0][:, 0]


def test_exports_match_the_predict_command(shell, table, gcc):
    shell(
        "tune t.csv --target y --out run --trials 2 --folds 3 --categorical grade --missing Off "
        "--drop owner"
    )
    shell("predict run t.csv --output p.csv")
    expected = pd.read_csv("p.csv")["prediction"].to_numpy()
    assert expected == pytest.approx(table["y"].to_numpy(), abs=1)
    spellings = load_model("run/model.rvm").reading.spellings
    assert spellings.keys() == SPELLINGS.keys() and spellings["weather"]["Rain."] == "rain"

    shell("export run/model.rvm --output m.onnx")
    graph_bytes = Path("m.onnx").read_bytes()
    assert predict_with_onnx(graph_bytes, table) == pytest.approx(expected, abs=1e-4)
    assert len(predict_with_onnx(graph_bytes, table[:0])) == 0

    shell("export run/model.rvm --output m.c --no-std")
    subprocess.run([gcc, "-shared", "-fPIC", "m.c", "-o", "m.so", "-lm"], check=True)
    library = ctypes.CDLL(str(Path("m.so").resolve()))
    library.rvm_predict.restype = ctypes.c_double
    for row, prediction in zip(table[list(SPELLINGS)].to_numpy(), expected, strict=True):
        levels = [library.rvm_level(index, text.encode()) for index, text in enumerate(row)]
        found = library.rvm_predict((ctypes.c_double * len(levels))(*levels))
        assert found == pytest.approx(prediction, abs=1e-4)


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_spellings_of_a_data_frame_are_recorded(table, dtype):
    frame = table.astype(dict.fromkeys(SPELLINGS, dtype))
    options = {"categorical": ["grade"], "missing": ["Off"], "drop": ["owner"]}
    model = tune(frame, "y", trials=2, folds=3, **options).model
    found = predict_with_onnx(export_onnx(model).SerializeToString(), table)
    assert found == pytest.approx(model.predict(frame), abs=1e-4)
