"""Which of the rows below the header are data. Each of the others gets a note."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from rvm.tabular import looks_numeric
from studies.table.layout import Layout, too_many_cells
from studies.table.plain import LINE
from studies.table.wording import listed_rows
from swarm_checks import InputError

_SUMMARY = re.compile(r"(grand )?totals?:?|sum:?|average:?|mean:?", re.IGNORECASE)


class Body:
    def __init__(self, layout: Layout, is_spaced: bool) -> None:
        self._layout, self._is_spaced = layout, is_spaced
        self._skipped: dict[str, list[int]] = defaultdict(list)

    @property
    def notes(self) -> list[str]:
        skipped = self._skipped.items()
        return [f"Skipped as {why}: {listed_rows(sorted(rows))}." for why, rows in skipped if rows]

    def chunks(self, raw_chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        """Named columns, indexed by the file's row numbers from 1."""
        waiting = None  # the last chunk may end in a footer, so each one waits for the next
        for raw in raw_chunks:
            chunk = self._named(raw.set_axis(raw.index + 1).loc[self._layout.first_row + 1 :])
            if waiting is not None and len(chunk):
                yield waiting
            waiting = chunk if len(chunk) else waiting
        if waiting is not None:
            waiting = self._without_footer(waiting)
            # Empty rows after the last one are only the end of the file.
            self._skipped["empty"] = [n for n in self._skipped["empty"] if n < waiting.index[-1]]
            yield waiting

    def _named(self, raw: pd.DataFrame) -> pd.DataFrame:
        names, header = self._layout.names, self._layout.header
        if LINE in raw:
            return raw.rename(columns=names)
        if not names.keys() <= set(raw.columns):
            raw = raw.reindex(columns=sorted({*raw.columns, *names}), fill_value="")
        beyond = raw.drop(columns=list(names)).to_numpy(dtype=object)
        for row, place in zip(*(beyond != "").nonzero(), strict=True):
            if str(beyond[row, place]).strip():
                raise too_many_cells(raw.index[row], len(names))
        cells, keep = raw[list(names)].to_numpy(dtype=object), np.ones(len(raw), dtype=bool)
        unfinished = cells[:, -1] == ""
        for row in unfinished.nonzero()[0]:
            first, *others = cells[row]
            if any(str(cell).strip() for cell in others):
                continue
            if not (text := str(first).strip()) or (text + " ").startswith("# "):
                keep[row] = False
                self._skipped["a comment" if text else "empty"].append(raw.index[row])
        short = keep & unfinished & (cells[:, 1:2] != "").any(axis=1)
        if self._is_spaced and short.any():
            raise InputError(
                f"Row {raw.index[short][0]} has fewer cells than the table's {len(names)} columns, "
                "and spaces do not show which is missing. Write NA for a missing value."
            )
        if len(header) > max(names):
            written = np.array([header[place] for place in names], dtype=object)
            alike = (cells[:, 0] == written[0]).nonzero()[0]
            repeats = alike[(cells[alike] == written).all(axis=1)]
            keep[repeats] = False
            self._skipped["a repeated header"] += raw.index[repeats].tolist()
        return pd.DataFrame(cells[keep], raw.index[keep], list(names.values()), dtype=object)

    def _without_footer(self, chunk: pd.DataFrame) -> pd.DataFrame:
        """Drop closing rows of totals, and closing remarks that fill one cell."""
        while len(chunk) > 1 and chunk.shape[1] > 1 and LINE not in chunk:
            above, last = chunk.iloc[:-1], [str(cell).strip() for cell in chunk.iloc[-1]]
            first, *others = [cell for cell in last if cell] or [""]
            is_summary = _SUMMARY.fullmatch(first) and not (above == first).any(axis=None)
            is_remark = not others and last[0] and not _could_be_a_value(first, above.iloc[-1, 0])
            if not (is_summary or is_remark):
                break
            self._skipped["a footer"].append(chunk.index[-1])
            chunk = above
        return chunk


def _could_be_a_value(cell: str, above: Any) -> bool:
    """Whether a cell is of the kind above it: a number, or text of about as many words."""
    if looks_numeric(cell) or looks_numeric(above):
        return looks_numeric(cell)
    return cell[0].isalnum() and len(cell.split()) <= len(above.split()) and ": " not in cell
