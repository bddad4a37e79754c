"""From a table to a problem: the target, the features, and the split."""

from studies.problem.direction import find_falling_time
from studies.problem.features import Role
from studies.problem.problem import Problem, load_problem
from studies.problem.timeline import named_timeline

__all__ = ["Problem", "Role", "find_falling_time", "load_problem", "named_timeline"]
