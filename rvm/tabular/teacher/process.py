"""The evidence of the teacher's Gaussian process, its gradient, and its maximum.

The RVM's own evidence is a poor guide to the widths, as it can always fit the noise with narrower
kernels. A Gaussian process on a few hundred rows is smooth in them and has an exact gradient.

Each output y is warped, standardised, and modelled as N(0, K), with

    u = plain + t tail_shift,  z = exp(s) u                                                 (1)
    K = smooth RBF(z) + rough Matérn(z) + linear u u' + sum_b c_b B_b B_b' + level
        + noise / w + shared C                                                              (2)
    log evidence = -y' K^-1 y / 2 - log|K| / 2 + the log slope of the warp                  (3)

Each group of columns has a log scale s, which is minus the log of its width, and a tail compression
t from 0 to 1. B_b is one feature's steps, and w holds the rows' weights. The outputs share K.
C is 1 for two rows of one cluster. Without it, a column that is constant within each date would
seem to have as many observations as there are rows, and a narrow kernel on it would fit the dates.
"""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from rvm.arrays import Array, Indices
from rvm.tabular.warp import LEAST_POWER, Warp

# The level is unknown too. Without it, more features than rows would seem to leave no noise.
LEVEL_VARIANCE = 10.0
STRONG_FEATURES = 8  # how many features of a wide table the second start favours


class Parameters(NamedTuple):
    """What the optimiser moves. Variances are logarithms, relative to the target's variance."""

    log_scales: Array  # s
    compressions: Array  # t
    step_offsets: Array  # log c_b, less `steps`
    smooth: float
    rough: float
    linear: float  # of the whole trend, however many columns it has
    steps: float  # of all the steps together, if their offsets are 0
    noise: float
    shared: float  # of the noise that the rows of a cluster have in common
    power: float  # of the warp; no logarithm

    def flat(self) -> Array:
        return np.concatenate([*self[:3], self[3:]])

    def like(self, flat: Array) -> Parameters:
        """The parameters of the same sizes that `flat` holds."""
        ends = np.cumsum([len(part) for part in self[:3]])
        scales, compressions, offsets, numbers = np.split(flat, ends)
        return Parameters(scales, compressions, offsets, *numbers.tolist())


@dataclass(frozen=True)
class Process:
    plain: Array  # the encoded rows, with no tail compressed
    tail_shift: Array  # what compressing every tail fully would add to `plain`
    group: Indices  # for each column, which s and t it takes; a category's columns share theirs
    steps: Array  # every B_b, side by side
    block: Indices  # for each column of `steps`, its b
    targets: Array  # a column per output
    weights: Array
    clusters: Indices
    warps: bool

    def on(self, rows: Indices | slice) -> Process:
        per_row = ("plain", "tail_shift", "steps", "targets", "weights", "clusters")
        return Process(**vars(self) | {name: getattr(self, name)[rows] for name in per_row})

    @property
    def n_groups(self) -> int:
        return int(self.group.max()) + 1

    @property
    def n_blocks(self) -> int:
        return int(self.block.max(initial=-1)) + 1

    @property
    def has_clusters(self) -> bool:
        return len(np.unique(self.clusters)) < len(self.clusters)

    @property
    def usual_log_scale(self) -> float:
        """The s at which typical rows of standardised features are about one width apart."""
        return -0.5 * math.log(self.plain.var(axis=0).clip(max=1).sum() + 1)

    def descend(self, start: Parameters, evaluations: int) -> tuple[float, Parameters]:
        """Return the lowest cost found from `start`, and its parameters."""
        bounds: list[tuple[float, float]] = [(-9, 2.5)] * self.n_groups
        bounds += [(0, 1)] * self.n_groups + [(-8, 8)] * self.n_blocks
        bounds += [(-12, 7), (-12, 7), (-10, 17), (-10, 3), (math.log(1e-6), 0.5)]
        bounds += [(math.log(1e-6), 0.5)]
        bounds += [(LEAST_POWER if self.warps else 1, 1)]
        # The optimiser does best when a step of 1 matters about equally in every direction.
        units = start.like(np.ones(len(bounds)))._replace(power=0.2).flat()

        best = math.inf, start

        def cost(flat: Array) -> tuple[float, Array]:
            nonlocal best
            value, gradient = self.cost(parameters := start.like(flat * units))
            best = (value, parameters) if value < best[0] else best
            return value, gradient.flat() * units

        # A singular matrix ends the descent, at the best parameters so far.
        with contextlib.suppress(np.linalg.LinAlgError):
            scipy.optimize.minimize(
                cost,
                start.flat() / units,
                jac=True,
                bounds=np.array(bounds) / units[:, None],
                options={"maxfun": evaluations, "ftol": 1e-4, "maxcor": 20},
            )
        return best

    def starts(self) -> Iterator[Parameters]:
        """Yield equal widths, and a second guess where those tend to end in a poor optimum."""
        n = self.n_groups
        usual = np.full(n, self.usual_log_scale)
        variances = (-3.0, -0.7, -1.5, -3.0, -2.3, -2.3)
        first = Parameters(
            usual, np.full(n, 0.3), np.zeros(self.n_blocks), *variances, 0.7 if self.warps else 1.0
        )
        yield first
        if n <= 3 and self.plain.shape[1] <= 3:  # a quick wave looks like noise to a wide kernel
            yield first._replace(log_scales=np.full(n, 1.5))
        elif n > max(len(self.targets) / 10, 2 * STRONG_FEATURES):
            # Among very many features the few useful ones hardly change a distance. So start from
            # those that explain most on their own, by a cubic in the squashed value.
            powers = np.tanh(self.plain.T[:, :, None] / 2) ** np.arange(4)
            centred = self.targets - self.targets.mean(axis=0)
            alone = np.square(np.linalg.qr(powers)[0].transpose(0, 2, 1) @ centred)
            ranked = np.argsort(-np.bincount(self.group, alone.sum(axis=(1, 2)), n))
            strong = np.argsort(ranked) < STRONG_FEATURES
            yield first._replace(log_scales=np.where(strong, -1.2, -7.0))

    def step_variances(self, p: Parameters) -> Array:
        return np.exp(p.steps + p.step_offsets) / max(self.n_blocks, 1)

    def slope_variance(self, p: Parameters) -> float:
        return math.exp(p.linear) / self.plain.shape[1]

    def cost(self, p: Parameters) -> tuple[float, Parameters]:
        """Return 3 - (log evidence + log prior) / rows, and its gradient.

        The 3 keeps the cost away from 0, where a relative tolerance would never be met.
        """
        from rvm.solver.loops import invert_cholesky, radial_parts, square_lower
        from rvm.tabular.teacher import loops

        n_rows, n_outputs = self.targets.shape
        smooth, rough, noise = math.exp(p.smooth), math.exp(p.rough), math.exp(p.noise)
        u = self.plain + p.compressions[self.group] * self.tail_shift
        z = u * np.exp(p.log_scales[self.group])
        slope = math.sqrt(self.slope_variance(p))
        additive = np.hstack([slope * u, self.steps * np.sqrt(self.step_variances(p))[self.block]])

        # Only the lower half of each n x n matrix is filled in or read.
        rbf, matern, fading = np.zeros((3, n_rows, n_rows))
        radial_parts(z @ z.T, rbf, matern, fading)
        inverse = additive @ additive.T + LEVEL_VARIANCE
        loops.add(inverse, smooth, rbf, rough, matern)
        inverse.flat[:: n_rows + 1] += (
            noise / self.weights + 1e-13 * n_rows * inverse.diagonal().max()
        )
        shared = math.exp(p.shared) if self.has_clusters else 0.0
        if shared:
            is_same = self.clusters[:, None] == self.clusters
            inverse += shared * is_same
        if not invert_cholesky(inverse):
            raise np.linalg.LinAlgError("The teacher's kernel matrix is singular.")
        half_log_det = -float(np.log(inverse.diagonal()).sum())
        square_lower(inverse)
        y, log_slope = self._standardised(p.power)
        dual = loops.symmetric_times(inverse, y)
        evidence = n_rows * log_slope - 0.5 * np.vdot(y, dual) - n_outputs * half_log_det

        # The derivative of (3) is tr(W dK) / 2, where W is the outputs' sum of dual dual' - K^-1.
        by_smooth, by_rough = loops.differentiate(inverse, dual, smooth, rbf, rough, matern, fading)
        W, V = inverse, fading  # V is W times minus the kernels' slope in |z - z'|^2 / 2
        by_noise = 0.5 * noise * float(W.diagonal() @ (1 / self.weights))
        pulled = loops.symmetric_times(V, np.column_stack([z, np.ones(n_rows)]))
        by_z = pulled[:, :-1] - pulled[:, -1:] * z  # sum_j V_ij (z_j - z_i)
        by_additive = loops.symmetric_times(W, additive)
        # The product above has mirrored W, so both of its halves are filled in.
        by_shared = 0.5 * shared * float(W.sum(where=is_same)) if shared else 0.0
        by_log_variance = 0.5 * np.einsum("ij,ij->j", by_additive, additive)
        by_u = by_z * np.exp(p.log_scales[self.group]) + slope * by_additive[:, : u.shape[1]]
        by_scale = np.bincount(self.group, np.einsum("ij,ij->j", by_z, z))
        by_block = np.bincount(self.block, by_log_variance[u.shape[1] :], self.n_blocks)
        by_power = 0.0
        if self.warps:  # the warp is cheap, so a difference will do
            above, below = self._standardised(p.power + 1e-5), self._standardised(p.power - 1e-5)
            change = n_rows * (above[1] - below[1]) - np.vdot(dual, above[0] - below[0])
            by_power = float(change) / 2e-5

        # The priors: each feature in use costs a little, or a wide table's widths would fit noise,
        # and the features' steps are of about the same size until the data says otherwise.
        relative = np.exp(p.log_scales - self.usual_log_scale + 2) * (self.n_groups > 1)
        charge = n_outputs
        evidence -= charge * np.log1p(relative).sum() + p.step_offsets @ p.step_offsets / 8
        gradient = Parameters(
            by_scale - charge * relative / (1 + relative),
            np.bincount(self.group, np.einsum("ij,ij->j", by_u, self.tail_shift)).astype(float),
            by_block - p.step_offsets / 4,
            by_smooth,
            by_rough,
            float(by_log_variance[: u.shape[1]].sum()),
            float(by_block.sum()),
            by_noise,
            by_shared,
            by_power,
        )
        return 3 - float(evidence) / n_rows, p.like(-gradient.flat() / n_rows)

    def _standardised(self, power: float) -> tuple[Array, float]:
        """Return the targets as (3) takes them, and the mean log slope of that transformation."""
        y = self.targets
        if self.warps:
            y = Warp.of(y, power).apply(y)
        y = y - y.mean(axis=0)
        spread = math.sqrt(np.mean(y**2)) or 1.0
        return y / spread, -math.log(spread) if self.warps else 0.0
