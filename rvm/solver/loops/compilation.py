"""Compilation with numba, and a disk cache that never returns stale machine code."""

import contextlib
import functools
import hashlib
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache

_SOLVER_DIRECTORY = Path(__file__).parents[1]
_PACKAGE_DIRECTORY = _SOLVER_DIRECTORY.parent


@functools.cache
def _hash_sources(directory: Path) -> str:
    paths = [_PACKAGE_DIRECTORY / "arrays.py", *sorted(directory.rglob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


class _DependencyCache(FunctionCache):
    """A cache whose key covers every module of this package that the function can import.

    numba hashes only the function's own file, but compiles in the callees and constants of others.
    The import contracts limit `rvm.solver` to itself and `rvm.arrays`.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        is_in_solver = function.__module__.startswith("rvm.solver.")
        self._source_hash = _hash_sources(_SOLVER_DIRECTORY if is_in_solver else _PACKAGE_DIRECTORY)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return *super()._index_key(sig, codegen), self._source_hash, np.__version__

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except EOFError, pickle.UnpicklingError, OSError:  # a truncated or unreadable file
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(EOFError, pickle.UnpicklingError, OSError):  # such as a full disk
            super().save_overload(sig, data)


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile without the GIL, and cache the machine code wherever numba can write."""
    options: Any = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}
    dispatcher: Any = numba.njit(**options)(function)
    with contextlib.suppress(RuntimeError):  # no cache directory is writable
        dispatcher._cache = _DependencyCache(function)
    return dispatcher
