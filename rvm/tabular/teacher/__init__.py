"""The teacher: a Gaussian process that learns the widths and the terms, and that the RVM imitates.

An RVM that chooses its vectors on noisy targets also chooses some for the noise. The process does
not, as it averages over all functions, but it needs every training row to predict. So the RVM is
fitted to the process's predictions, and gets about its accuracy with a few basis functions.
"""

from rvm.tabular.teacher.learning import FIRST_ROWS as FIRST_PRIOR_ROWS
from rvm.tabular.teacher.learning import MOST_ROWS as MOST_PRIOR_ROWS
from rvm.tabular.teacher.learning import Limits, learn_prior
from rvm.tabular.teacher.lessons import MOST_ROWS as MOST_TEACHER_ROWS
from rvm.tabular.teacher.lessons import Course, left_out_error, prepare_sound_course
from rvm.tabular.teacher.posterior import owners
from rvm.tabular.teacher.prior import Prior, weighted

__all__ = [
    "FIRST_PRIOR_ROWS",
    "MOST_PRIOR_ROWS",
    "MOST_TEACHER_ROWS",
    "Course",
    "Limits",
    "Prior",
    "learn_prior",
    "left_out_error",
    "owners",
    "prepare_sound_course",
    "weighted",
]
