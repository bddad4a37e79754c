"""Tuning an RVM with Optuna. No other part of `rvm` imports Optuna."""

from rvm.objective.cross_validation import RVMObjective
from rvm.objective.earlier_trials import is_same_kernel_choice, scored_at
from rvm.objective.refit import refit_model
from rvm.objective.search_space import median_gamma
from rvm.objective.selection import (
    FAILURE,
    N_VECTORS,
    Choice,
    HopelessPruner,
    choose,
    error_of,
    front_of,
    pick,
    scored,
)

__all__ = [
    "FAILURE",
    "N_VECTORS",
    "Choice",
    "HopelessPruner",
    "RVMObjective",
    "choose",
    "error_of",
    "front_of",
    "is_same_kernel_choice",
    "median_gamma",
    "pick",
    "refit_model",
    "scored",
    "scored_at",
]
