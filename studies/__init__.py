"""The whole workflow, from a table to a tuned model: as a function, as estimators, as a command."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from studies.estimators import TunedRVC, TunedRVR
    from studies.tuning import TuneResult, tune

__all__ = ["TuneResult", "TunedRVC", "TunedRVR", "tune"]

_MODULES = {
    "TuneResult": "tuning",
    "TunedRVC": "estimators",
    "TunedRVR": "estimators",
    "tune": "tuning",
}


def __getattr__(name: str) -> Any:
    """Import a name when it is first used, so that `optuna-swarm --help` answers at once."""
    if name not in _MODULES:
        raise AttributeError(f"module 'studies' has no attribute {name!r}")
    return getattr(importlib.import_module(f"studies.{_MODULES[name]}"), name)
