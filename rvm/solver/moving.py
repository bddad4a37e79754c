"""Letting a few vectors leave their rows and take their own widths.

A large model can afford a vector wherever it needs one. A small one gains much by placing each
freely. L-BFGS moves the centres c and the log widths, and the weights w are solved for at each
step, so that by the envelope theorem their change adds nothing to the gradient of

    cost = sum_n weight_n (target_n - sum_i w_i k_i(x_n) - terms - intercept)^2 + ridge |w|^2

Here k_i is the radial kernel at q = sharpness_i |z - c_i|^2, and z is x times the root of gamma.
"""

import numpy as np
import scipy

from rvm.arrays import Array
from rvm.solver.kernels import Kernel

MOST_MOVED = 64  # more vectors gain little by moving, and take long
_MOST_ROWS, _STEPS = 8000, 600
_RIDGE = 1e-7  # it keeps weights from cancelling, as floats need
_LOG_SHARPNESS = (-3.0, 4.0)


def moved_vectors(
    kernel: Kernel, centres: Array, X: Array, terms: Array, target: Array, weights: Array
) -> tuple[Array, Array]:
    """Return the new centres, and each one's factor on gamma."""
    some = slice(None, None, len(X) // _MOST_ROWS + 1)
    problem = Placement(kernel, X[some], terms[some], target[some], weights[some])
    size, roots = len(centres), np.sqrt(kernel.gamma)
    start = np.append(centres * roots / problem.unit, np.zeros(size))
    # A centre stays near the rows, or a far, wide vector with a huge weight would mimic a line.
    low, high = problem.z.min(axis=0), problem.z.max(axis=0)
    box = np.column_stack([low - (high - low) / 2, high + (high - low) / 2]) / problem.unit
    bounds = np.vstack([np.tile(box, (size, 1)), np.tile(_LOG_SHARPNESS, (size, 1))])
    options = {"maxiter": _STEPS, "maxfun": 2 * _STEPS, "ftol": 1e-6, "maxcor": 20}
    found = scipy.optimize.minimize(problem.cost, start, jac=True, bounds=bounds, options=options).x
    places = found[:-size].reshape(centres.shape) * problem.unit
    return np.divide(places, roots, out=centres.copy(), where=roots > 0), np.exp(found[-size:])


class Placement:
    """The cost of placing the vectors, as a function of their centres and log sharpnesses."""

    def __init__(
        self, kernel: Kernel, X: Array, terms: Array, target: Array, weights: Array
    ) -> None:
        self.z, self._is_rough = X * np.sqrt(kernel.gamma), kernel.kind == "matern"
        self.unit = float(np.sqrt(self.z.var(axis=0).sum())) or 1.0  # of a centre's coordinates
        self._weights = weights / weights.sum()
        self._roots = np.sqrt(self._weights)
        fixed = np.vstack([terms.T / (terms.std(axis=0)[:, None] + 1e-100), target])
        self._fixed = (fixed - fixed @ self._weights[:, None]) * self._roots
        # q is linear in z, 1 and |z|^2, so one product gives it, and another its gradient.
        self._powers = np.vstack([self.z.T, np.ones(len(X)), (self.z**2).sum(axis=1)])

    def cost(self, flat: Array) -> tuple[float, Array]:
        """The log of the cost, which suits errors of any size, and its gradient."""
        from rvm.solver import loops

        size = len(flat) // (self.z.shape[1] + 1)
        centres, sharpness = flat[:-size].reshape(size, -1) * self.unit, np.exp(flat[-size:])
        factors = np.column_stack([-2 * centres, (centres**2).sum(axis=1), np.ones(size)])
        factors *= sharpness[:, None]
        slopes = factors @ self._powers
        columns = np.empty((size + len(self._fixed), len(self.z)))  # the last is the target
        loops.values_and_slopes(slopes, columns[:size], self._is_rough)
        loops.centre(columns[:size], self._weights, self._roots, np.empty(size))
        columns[size:] = self._fixed
        gram = columns @ columns.T
        w = np.linalg.solve(gram[:-1, :-1] + _RIDGE * np.eye(len(gram) - 1), gram[-1, :-1])
        errors = np.append(w, -1) @ columns
        cost = float(errors @ errors + _RIDGE * w @ w) + 1e-300
        by_factor = slopes @ (self._powers * (errors * self._roots)).T * (2 / cost * w[:size, None])
        by_centre = 2 * sharpness[:, None] * (by_factor[:, -2:-1] * centres - by_factor[:, :-2])
        by_sharpness = (by_factor * factors).sum(axis=1)
        return float(np.log(cost)), np.append(by_centre * self.unit, by_sharpness)
