"""numba's disk cache never returns stale code, and a damaged one is replaced."""

import math
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rvm

SCRIPT = """
import numpy as np
from rvm.solver.loops import decay
block = np.zeros((1, 1))
decay(block, np.full(1, 3.0), np.full(1, 3.0), 1.0, 0.0)
print(block[0, 0], len(decay.stats.cache_hits))
"""


def run_copy(directory):
    """Return the result of `decay` in the copy of the package, and the number of cache hits."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(directory / "cache")}
    output = subprocess.check_output(
        [sys.executable, "-B", "-c", SCRIPT], cwd=directory, env=environment
    )
    return tuple(map(float, output.split()))


@pytest.fixture
def package_copy(tmp_path):
    shutil.copytree(Path(rvm.__file__).parent, tmp_path / "rvm", ignore=lambda *_: ["__pycache__"])
    return tmp_path


def test_a_changed_constant_of_another_module_is_compiled_in(package_copy):
    """The RBF kernel is exp(-q) with q = (3 + 3) / 2, and `FADED_OUT` is the upper bound of q."""
    assert run_copy(package_copy) == pytest.approx((math.exp(-3), 0))
    path = package_copy / "rvm" / "solver" / "kernels.py"
    path.write_text(re.sub(r"(?m)^FADED_OUT = \S+", "FADED_OUT = 1.0", path.read_text()))
    value, hit_count = run_copy(package_copy)
    assert hit_count == 0
    assert value != pytest.approx(math.exp(-3))


def test_truncated_cache_files_are_replaced(package_copy):
    expected, _ = run_copy(package_copy)
    for pattern, kept_share in [("*.nbi", 0), ("*.nbc", 0.5)]:
        for path in (package_copy / "cache").rglob(pattern):
            os.truncate(path, int(path.stat().st_size * kept_share))
        assert run_copy(package_copy) == (expected, 0)
    assert run_copy(package_copy) == (expected, 1)
