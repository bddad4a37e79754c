"""The few BLAS and LAPACK routines of the solver, callable from numba and without the GIL.

SciPy's Python wrappers hold the GIL, which would stop folds from running side by side. Its Cython
exports do not. They are linked by name, not by address, so that numba can cache their callers.
All matrices are C-ordered and square; LAPACK sees them transposed, hence "U" for our lower half.
"""

from typing import Any

import llvmlite.binding
import numba
import numpy as np
from numba.extending import get_cython_function_address

from rvm.arrays import Array
from rvm.solver.loops.compilation import compiled


def _link(name: str, n_arguments: int) -> Any:
    address = get_cython_function_address("scipy.linalg.cython_lapack", name)
    llvmlite.binding.add_symbol(f"rvm_{name}", address)
    signature = numba.types.void(*[numba.types.voidptr] * n_arguments)
    return numba.types.ExternalFunction(f"rvm_{name}", signature)


_potrf, _trtri, _lauum = _link("dpotrf", 5), _link("dtrtri", 6), _link("dlauum", 5)
_UPPER_NOT_UNIT = np.frombuffer(b"UN", dtype=np.uint8).copy()


@compiled
def invert_cholesky(matrix: Array) -> bool:
    """Overwrite the lower half of A = L L' with L^-1. Return whether A is positive definite."""
    size, info = np.full(1, len(matrix), np.int32), np.zeros(1, np.int32)
    if len(matrix) == 0:
        return True
    upper, not_unit = _UPPER_NOT_UNIT[:1].ctypes, _UPPER_NOT_UNIT[1:].ctypes
    _potrf(upper, size.ctypes, matrix.ctypes, size.ctypes, info.ctypes)
    if info[0] == 0:
        _trtri(upper, not_unit, size.ctypes, matrix.ctypes, size.ctypes, info.ctypes)
    return bool(info[0] == 0)


@compiled
def square_lower(matrix: Array) -> None:
    """Overwrite the lower half of a triangular T with that of T' T."""
    size, info = np.full(1, len(matrix), np.int32), np.zeros(1, np.int32)
    if len(matrix):
        _lauum(_UPPER_NOT_UNIT.ctypes, size.ctypes, matrix.ctypes, size.ctypes, info.ctypes)
