"""Importing a command's code as quickly as we can. Only the command's own process does this."""

import gc
import importlib
import sys
import threading
from types import ModuleType
from typing import Any

# scikit-learn and SciPy import these whether or not they will use them, for over half a second.
_OF_NUMPY = ("f2py", "testing")
_SELDOM_USED = ("scipy.stats", *(f"numpy.{part}" for part in _OF_NUMPY))
_lock = threading.RLock()


def load_command(name: str) -> Any:
    """The garbage collector is off meanwhile, which saves a quarter of the time."""
    if (module := f"studies.commands.{name}") not in sys.modules:
        if name == "export":  # it reads no table
            sys.modules.setdefault("pandas", _Deferred("pandas"))
        gc.disable()
        try:
            import numpy

            for part in _OF_NUMPY:  # NumPy looks for them among its own attributes
                if isinstance(deferred := sys.modules.get(f"numpy.{part}"), _Deferred):
                    setattr(numpy, part, deferred)
            importlib.import_module(module)
        finally:
            gc.freeze()
            gc.enable()
    return sys.modules[module]


def defer_seldom_used() -> None:
    for name in _SELDOM_USED:
        sys.modules.setdefault(name, _Deferred(name))


class _Deferred(ModuleType):
    """Stands in for a module until a name in it is used.

    The standard `LazyLoader` will not do, as a second `import` statement already sets it off.
    """

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in ("__path__", "__all__"):
            raise AttributeError(name)  # tools that go through all modules ask for such names
        with _lock:
            if sys.modules.get(self.__name__) is self:
                del sys.modules[self.__name__]
            return getattr(importlib.import_module(self.__name__), name)
