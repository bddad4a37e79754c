"""Limits on the target: `inference` tests for them, and `limits` applies them."""

from rvm.target_range.inference import TrainingFit
from rvm.target_range.limits import GivenRange, TargetLimits, TargetRange, check_target_range

__all__ = ["GivenRange", "TargetLimits", "TargetRange", "TrainingFit", "check_target_range"]
