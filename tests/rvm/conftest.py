import ctypes
import itertools
import re
import subprocess

import numpy as np
import pytest

from rvm import export_onnx

STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-O2", "-shared", "-fPIC"]


@pytest.fixture
def run_onnx():
    """The exported graph's numbers for a data frame, side by side. Its labels are checked here."""
    onnxruntime = pytest.importorskip("onnxruntime")

    def run_onnx(model, rows):
        session = onnxruntime.InferenceSession(export_onnx(model).SerializeToString())
        inputs = {
            wanted.name: rows[[wanted.name]].fillna("").to_numpy(object)
            if wanted.type == "tensor(string)"
            else rows[[wanted.name]].to_numpy(float)
            for wanted in session.get_inputs()
        }
        names, found = [output.name for output in session.get_outputs()], session.run(None, inputs)
        if not hasattr(model, "classes_"):
            assert names == ["prediction", "std", "lower", "upper"]
            return np.hstack(found)
        assert names == ["prediction", "probabilities"]
        assert found[0].tolist() == model.predict(rows).tolist()
        return found[1]

    return run_onnx


@pytest.fixture
def compile_c(gcc, tmp_path):
    """Load exported source as a library, once it has kept the promises of every export."""
    numbers = itertools.count()  # a library's name is only ever loaded once

    def compile_c(source):
        tables = re.findall(
            r"static const (double|float|int) \w+\[\] = \{(.*?)\}", source.text, re.S
        )
        sizes = [(8 if kind == "double" else 4) * len(cells.split(",")) for kind, cells in tables]
        assert source.table_bytes == sum(sizes)
        assert re.findall("#include.*|alloc", source.text) == ["#include <math.h>"]
        (tmp_path / "m.c").write_text(source.text)
        library = tmp_path / f"m{next(numbers)}.so"
        subprocess.run([gcc, *STRICT, "m.c", "-o", library, "-lm"], cwd=tmp_path, check=True)
        return ctypes.CDLL(str(library))

    return compile_c
