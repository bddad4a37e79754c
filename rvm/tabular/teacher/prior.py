"""What the teacher believes before it sees the rows: widths, variances and the target's warp."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rvm.arrays import Array, Indices
from rvm.tabular.preprocessing import Feature, NumberFeature

_PER_COLUMN = (
    "weights",
    "blank_weights",
    "tail_compressions",
    "step_variances",
    "blank_variances",
    "relevance",
    "sharpness",
)


@dataclass(frozen=True, kw_only=True)
class Prior:
    """Each array has a value per column. Variances are shares of the warped target's variance.

    Column j's gamma in the kernels is gamma * weights[j]^2.
    """

    weights: Array  # 0 leaves the column out
    blank_weights: Array  # the same for the mark that a number is missing
    tail_compressions: Array  # from 0 to 1
    step_variances: Array  # of a number's curve or of a category's levels
    blank_variances: Array
    relevance: Array  # each column's share of the fitted function's variation
    sharpness: Array  # a factor on the RVM's gamma, which the teacher does not use
    gamma: float
    smooth: float  # the variance of the RBF kernel
    rough: float  # that of the Matérn kernel
    slope_variance: float  # of the trend, for each standardised feature
    noise: float
    cluster_share: float = 0.0  # of the noise, that which the rows of a cluster have in common
    power: float  # of the target's warp; 1 for none
    teaches: bool  # whether the RVM is fitted to the teacher's predictions, or only gets its terms
    is_linear: bool = False  # then a large table's numbers get no curves either
    moves_vectors: bool = False  # see `Lesson`

    @property
    def is_ridge(self) -> bool:
        return self.smooth == self.rough == 0

    @classmethod
    def mean_of(cls, folds: Sequence[Prior], max_features: int | None) -> Prior:
        """Average the folds' priors for the final model. Together they are steadier than one."""
        # A ridge and a process with kernels have no sensible mean, so the commoner kind wins.
        ridges = [fold for fold in folds if fold.is_ridge]
        folds = ridges if 2 * len(ridges) > len(folds) else [f for f in folds if not f.is_ridge]

        def mean(name: str) -> Array:
            return np.mean([getattr(fold, name) for fold in folds], axis=0)

        def typical(name: str) -> float:
            return float(np.mean([getattr(fold, name) ** 0.25 for fold in folds]) ** 4)

        def root_gammas(name: str) -> Array:
            return np.mean([math.sqrt(f.gamma) * getattr(f, name) for f in folds], axis=0)

        used = np.array([fold.weights > 0 for fold in folds])
        compressions = [fold.tail_compressions for fold in folds]
        averaged = cls(
            weights=root_gammas("weights"),
            blank_weights=root_gammas("blank_weights"),
            tail_compressions=np.average(compressions, axis=0, weights=used + 1e-100),
            step_variances=mean("step_variances"),
            blank_variances=mean("blank_variances"),
            relevance=mean("relevance"),
            sharpness=np.ones(used.shape[1]),
            gamma=1.0,
            smooth=typical("smooth"),
            rough=typical("rough"),
            slope_variance=float(np.median([fold.slope_variance for fold in folds])),
            noise=float(np.median([fold.noise for fold in folds])),
            cluster_share=float(np.median([fold.cluster_share for fold in folds])),
            power=float(np.median([fold.power for fold in folds])),
            teaches=folds[0].teaches,
            is_linear=folds[0].is_linear,
        )
        # Of several features that say the same, each fold may pick another: all of those stay.
        return averaged.keeping(
            (used.mean(axis=0) >= 0.5) | (averaged.relevance > 0.01), max_features
        )

    def keeping(self, wanted: np.ndarray, max_features: int | None) -> Prior:
        """Keep the most relevant of the wanted columns: at most `max_features`, at least one."""
        ranked = np.argsort(-self.relevance, kind="stable")
        wanted = wanted & (self.weights > 0)
        kept = ranked[wanted[ranked]][:max_features] if wanted.any() else ranked[:1]
        changes = {
            name: getattr(self, name) * np.isin(np.arange(len(wanted)), kept)
            for name in _PER_COLUMN
        }
        # The weights get a mean square of 1, so that gamma means what it does without them.
        size = math.sqrt(np.mean(changes["weights"] ** 2 + changes["blank_weights"] ** 2)) or 1.0
        changes["weights"] /= size
        changes["blank_weights"] /= size
        changes["relevance"] /= changes["relevance"].sum() or 1
        return dataclasses.replace(self, **changes, gamma=self.gamma * size**2)

    def take(self, columns: Indices) -> Prior:
        return dataclasses.replace(
            self, **{name: getattr(self, name)[columns] for name in _PER_COLUMN}
        )

    def spread_over(self, columns: Indices, n_columns: int) -> Prior:
        """The same prior for a table in which its columns have these places."""
        arrays: dict[str, Any] = {name: np.zeros(n_columns) for name in _PER_COLUMN}
        for name, values in arrays.items():
            values[columns] = getattr(self, name)
        return dataclasses.replace(self, **arrays)

    def applied_to(self, features: Sequence[Feature]) -> list[Feature]:
        return weighted(features, self.weights, self.tail_compressions, self.blank_weights)


def weighted(
    features: Sequence[Feature], weights: Array, tail_compressions: Array, blank_weights: Array
) -> list[Feature]:
    """Return the features with these settings. One that was constant keeps its weight of 0."""
    changed: list[Feature] = []
    for i, feature in enumerate(features):
        if isinstance(feature, NumberFeature):
            feature = dataclasses.replace(
                feature,
                tail_compression=float(tail_compressions[i]),
                blank_weight=float(blank_weights[i]) * bool(feature.blank_weight),
            )
        changed.append(
            dataclasses.replace(feature, weight=float(weights[i]) * bool(feature.weight))
        )
    return changed
