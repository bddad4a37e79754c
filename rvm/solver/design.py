"""The design matrix Phi, which is read in blocks and never held whole."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rvm.arrays import Array, Indices
from rvm.solver.blockwise import blocks, on_all_cores
from rvm.solver.head_start import HeadStart
from rvm.solver.kernels import Kernel


@dataclass(frozen=True)
class Equations:
    """The weighted normal equations of some columns of Phi, with y as one last column."""

    columns: Indices  # as `Design` numbers them
    gram: Array  # [Phi, y]' W [Phi, y], where the diagonal W holds the rows' weights
    means: Array  # taken out of every column, which is the same as a flat prior on the intercept
    total_weight: float

    @property
    def squares(self) -> Array:
        return self.gram.diagonal()[:-1]

    @property
    def least_ridges(self) -> Array:
        """The least to add to the diagonal, so that rounding cannot make the matrix indefinite."""
        return 1e-12 * self.squares + 1e-300

    @property
    def usable(self) -> NDArray[np.bool_]:
        """The columns that vary by more than their rounding error."""
        return self.squares > 1e-24 * self.total_weight * self.means[:-1] ** 2 + 1e-100

    def select(self, kept: Indices) -> Equations:
        bordered = np.append(kept, -1)
        gram = self.gram.take(bordered, axis=0).take(bordered, axis=1)
        return Equations(self.columns[kept], gram, self.means[bordered], self.total_weight)


@dataclass(frozen=True)
class Design:
    """The kernel and the rows, from which any columns of Phi can be computed.

    Column i is the kernel centred on row i. After one for each row come the columns of `terms`,
    which are basis functions whose values are given.
    """

    kernel: Kernel
    X: Array
    fit_intercept: bool
    terms: Array
    n_real: int  # only so many of the first rows may become vectors; the others are made up
    offers_rows: bool = True  # if not, the terms are the only columns
    head_start: HeadStart | None = None

    @property
    def term_columns(self) -> Indices:
        return len(self.X) + np.arange(self.terms.shape[1])

    def centres(self, rows: Indices) -> np.ndarray:
        return rows if self.kernel.kind == "precomputed" else self.X[rows]

    def distinct_rows(self) -> Indices:
        """Return the real rows without their repeats, which would give the same column again.

        They are sorted by their content, so that the order of the rows does not change the fit.
        """
        if not self.offers_rows:
            return np.arange(0)
        if self.kernel.kind == "precomputed":
            return np.arange(self.n_real)
        rows = np.ascontiguousarray(self.X[: self.n_real])
        along = np.einsum("ij,j->i", rows, np.sqrt(np.arange(2, rows.shape[1] + 2)))
        if np.diff(along[order := np.argsort(along)]).all():
            return order
        as_bytes = rows.view(np.dtype((np.void, rows.itemsize * rows.shape[1]))).ravel()
        distinct = np.unique(as_bytes, return_index=True)[1]
        return distinct[np.argsort(along[distinct], kind="stable")]

    def basis(self, columns: Indices, rows: slice | Indices) -> Array:
        """Return part of Phi, transposed."""
        is_term = columns >= len(self.X)
        if not is_term.any():
            return self.kernel(self.centres(columns), self.X[rows])
        # Computing a stand-in and overwriting it is quicker than joining two large blocks.
        block = self.kernel(self.centres(np.where(is_term, 0, columns)), self.X[rows])
        block[is_term] = self.terms[rows][:, columns[is_term] - len(self.X)].T
        return block

    def by_blocks[Part](
        self, function: Callable[[slice], Part], n_rows: int, n_columns: int
    ) -> Iterator[Part]:
        """Apply the function to each block of the first rows, and yield the results in order."""
        parts = list(blocks(n_rows, n_columns))
        # A user's kernel may not be safe to call from several threads.
        return map(function, parts) if callable(self.kernel.kind) else on_all_cores(function, parts)

    def combine(self, columns: Indices, weights: Array) -> Array:
        """Return Phi w, where w holds `weights` at these columns and 0 elsewhere."""

        def of_block(rows: slice) -> Array:
            return weights @ self.basis(columns, rows)

        return np.concatenate([*self.by_blocks(of_block, len(self.X), len(columns))])

    def equations(self, columns: Indices, target: Array, weights: Array | None) -> Equations:
        """Sum these columns' normal equations over all rows. `weights` are those of the rows."""
        from rvm.solver import loops

        size = len(columns) + 1

        def of_block(rows: slice) -> tuple[Array, Array, float]:
            block, y = self.basis(columns, rows), target[None, rows].copy()
            w = np.ones(y.size) if weights is None else weights[rows]
            gram, means, total = np.empty((size, size)), np.empty(size), float(w.sum())
            # A wide kernel is nearly constant, so it is centred before it is squared.
            shares, roots = w * (self.fit_intercept / total), np.sqrt(w)
            loops.centre(block, shares, roots, means[:-1])
            loops.centre(y, shares, roots, means[-1:])
            gram[:-1, :-1] = block @ block.T
            gram[-1] = gram[:, -1] = np.append(block @ y[0], y[0] @ y[0])
            return gram, means, total

        parts = self.by_blocks(of_block, len(target), size)
        gram, means, total = next(parts)
        shifts = []  # of the mean, by each block: Chan, Golub and LeVeque's update
        for own_gram, own_means, own_total in parts:
            gram += own_gram
            share, shift = own_total / (total + own_total), own_means - means
            shifts.append(np.sqrt(total * share) * shift)
            means, total = means + share * shift, total + own_total
        if shifts:
            gram += np.transpose(shifts) @ shifts
        if not np.isfinite(gram.diagonal()).all():
            raise FloatingPointError("The kernel's values are NaN or too large to square.")
        return Equations(columns, gram, means, total)
