"""Looking back and ahead along each series, by steps in time and not by rows."""

import numpy as np
import pandas as pd

from rvm.arrays import Array, Indices

_SERIES_APART = 2**40  # in steps, so that no look reaches from one series into the next


class Steps:
    """Rows in any order, each with the number of its series and its tick on a `Clock`."""

    def __init__(self, series: Indices, ticks: Indices, times: np.ndarray | None = None) -> None:
        """`times` orders the rows that fall on one step."""
        self.series, self.ticks = series, ticks
        keys = series.astype(np.int64) * _SERIES_APART + ticks
        self.order = np.lexsort([keys if times is None else times, keys])  # by series, then in time
        self._sorted = keys[self.order]
        self._is_repeat = np.diff(self._sorted, prepend=-1) == 0  # the first row of a step counts

    def take(self, rows: np.ndarray) -> Steps:
        return Steps(self.series[rows], self.ticks[rows], np.argsort(self.order)[rows])

    def rows_at(self, steps: int) -> Indices:
        """For each row, the one so many steps later, or earlier if negative. -1 for none."""
        if steps == 0:
            return np.arange(len(self.order))
        # Where no row is missing, the answer is so many rows on. Only the rest are searched for.
        wanted, last = self._sorted + steps, len(self._sorted) - 1
        places = (np.arange(last + 1) + steps).clip(0, last)
        if len(off := np.flatnonzero((self._sorted[places] != wanted) | self._is_repeat[places])):
            places[off] = np.searchsorted(self._sorted, wanted[off]).clip(max=last)
        rows = np.empty(last + 1, dtype=np.intp)
        rows[self.order] = np.where(self._sorted[places] == wanted, self.order[places], -1)
        return rows

    def shifted(self, values: Array, steps: int) -> Array:
        return np.append(values, np.nan)[self.rows_at(steps)]

    def taken(self, column: pd.Series, steps: int) -> pd.Series:
        """`shifted`, for a column of any type."""
        rows = self.rows_at(steps)
        return column.iloc[rows].set_axis(column.index).where(rows >= 0)

    def last_known(self, values: Array) -> Array:
        """The values, with each blank filled by the last one before it in its series."""
        filled = np.empty(len(values))
        filled[self.order] = pd.Series(values[self.order]).groupby(self.series[self.order]).ffill()
        return filled
