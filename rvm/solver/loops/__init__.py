"""The loops that numba compiles.

Loading numba takes half a second, and a few predictions need none of this. So other modules import
this package inside the functions that use it.
"""

import numpy as np

from rvm.solver.loops.blocks import centre, decay, radial_parts, values_and_slopes
from rvm.solver.loops.compilation import compiled
from rvm.solver.loops.error_sizes import regress_sizes, rescale_amplitudes
from rvm.solver.loops.lapack import invert_cholesky, square_lower
from rvm.solver.loops.steps import factorise, take_greedy_steps

__all__ = [
    "centre",
    "compiled",
    "decay",
    "factorise",
    "invert_cholesky",
    "radial_parts",
    "regress_sizes",
    "rescale_amplitudes",
    "square_lower",
    "take_greedy_steps",
    "values_and_slopes",
]

# glibc gives freed memory back to the system, and a fit would spend a third of its time getting it
# again. Once it has freed one block of this size, it keeps up to twice as much: see mallopt(3).
np.empty(31 * 2**20, np.uint8)
