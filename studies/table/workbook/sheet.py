"""Choosing a workbook's sheet, and reading its rows a chunk at a time."""

import contextlib
import datetime
import itertools
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from python_calamine import CalamineError

from rvm.tabular import find_name
from studies.table.wording import listed
from studies.table.workbook.archive import main_part
from studies.table.workbook.binary import XlsbBook, XlsBook
from studies.table.workbook.cells import Book, DamagedError, Row, Source, address, plain
from studies.table.workbook.merges import Merges
from studies.table.workbook.ods import OdsBook
from studies.table.workbook.xlsx import XlsxBook
from swarm_checks import InputError

_SAMPLE_ROWS = 1000
_DURATIONS = "Read durations as numbers of seconds."
_FAULTS = CalamineError, DamagedError, zipfile.BadZipFile, zlib.error, EOFError
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"


class Sheet:
    """Cells are text or numbers, and "" where they are empty or hold an error.

    `notes` can grow while the chunks are read, as the first duration may come late.
    """

    def __init__(self, path: Path, sheet_name: str | None) -> None:
        self._path, self.notes = path, list[str]()
        with self._reading():
            name, self._source, head, self._unread = self._choose(_open(path), sheet_name)
        if self._source.uncalculated:
            raise InputError(
                f"Cell {address(*self._source.uncalculated)} of the sheet {name!r} has a formula "
                "that was never calculated. Open the file in Excel or LibreOffice, recalculate "
                "it and save it, or write values in place of the formulas."
            )
        self._head = list(self._plain(head))
        first = [row for row in self._head if row[0] < _SAMPLE_ROWS]
        self._merges = Merges(self._source.merges, _grid(first))
        self.notes += self._merges.notes
        self.sample = _grid(list(self._merges.apply(first)))

    def is_far_longer_than(self, n_rows: int) -> bool:
        """A quick look that allows for titles, footers and repeated headers."""
        return self._source.n_rows > n_rows + n_rows // 20

    def chunks(self, n_rows: int) -> Iterator[pd.DataFrame]:
        """Indexed by the rows' places in the sheet, from 0. Empty rows are left out."""
        # The first reading goes on from the sample, so that a small sheet is parsed only once.
        unread, self._unread = self._unread, None
        if unread is None:
            unread = itertools.islice(self._source.rows(), len(self._head), None)
        source = itertools.chain(self._head, self._plain(unread))
        rows, width = self._merges.apply(source), max(map(len, self.sample), default=0)
        with self._reading():
            for batch in itertools.batched(rows, n_rows, strict=False):
                shape = len(batch), max(width, *(len(cells) for _, cells in batch))
                grid = np.full(shape, "", dtype=object)
                for line, (_, cells) in zip(grid, batch, strict=True):
                    line[: len(cells)] = cells
                yield pd.DataFrame(grid, [number for number, _ in batch], dtype=object)

    def _choose(
        self, book: Book, wanted: str | None
    ) -> tuple[str, Source, list[Row], Iterator[Row] | None]:
        """The first visible sheet with more than one column, or else with anything at all."""
        names = list(book.visible)
        if not names:
            raise DamagedError("it has no worksheet")
        if wanted is None:
            candidates = [name for name in names if book.visible[name]] or names
        elif (found := find_name(wanted, names)) is not None:
            candidates = [found]
        else:
            raise InputError(
                f"There is no sheet {wanted!r}. The sheets are {', '.join(map(repr, names))}."
            )
        tried = []
        for name in candidates:
            source = book.sheet(name)
            rows = source.rows()
            head = list(itertools.islice(rows, _SAMPLE_ROWS))
            widths = [len(cells) for _, cells in head]
            widths += [source.uncalculated[1] + 1] if source.uncalculated else []
            tried.append((min(max(widths, default=0), 2), (name, source, head, rows)))
            if tried[-1][0] == 2:
                break
        chosen = max(tried, key=lambda pair: pair[0])[1]
        if len(names) > 1 and wanted is None:
            sheets = listed([*map(repr, names)])
            self.notes.append(f"Read the sheet {chosen[0]!r} of {sheets}; --sheet chooses another.")
        if hidden := [repr(n) for n in names[: names.index(chosen[0])] if not book.visible[n]]:
            self.notes += [f"Passed over as hidden: {listed(hidden)}."] if wanted is None else []
        return chosen

    def _plain(self, rows: Iterable[Row]) -> Iterator[Row]:
        for number, cells in rows:
            if datetime.timedelta in set(map(type, cells)) and _DURATIONS not in self.notes:
                self.notes.append(_DURATIONS)
            yield number, list(map(plain, cells))

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        """Blame the file for what its parsers raise, but not for other errors, which are bugs."""
        try:
            yield
        except BaseException as error:
            # Some damage makes calamine panic, and the class of that error cannot be imported.
            is_panic = type(error).__name__ == "PanicException"
            if is_panic or isinstance(error, (*_FAULTS, ElementTree.ParseError)):
                raise InputError(f"Cannot read {self._path} as a table: {error}") from error
            raise


def _open(path: Path) -> Book:
    """The contents tell the format, because exported files often have the wrong suffix."""
    with path.open("rb") as file:
        if file.read(4) == _XLS_SIGNATURE:
            return XlsBook(path)
    if not zipfile.is_zipfile(path):
        raise DamagedError("it is not a workbook, or it was cut short")
    with zipfile.ZipFile(path) as archive:
        main = main_part(archive)
        if main == "content.xml":
            return OdsBook(path, archive)
        return (XlsbBook if main.endswith(".bin") else XlsxBook)(path, archive, main)


def _grid(rows: list[Row]) -> list[list[Any]]:
    """The rows at their places in a rectangle that begins with cell A1."""
    width, by_place = max((len(cells) for _, cells in rows), default=0), dict(rows)
    lines = (by_place.get(number, []) for number in range(max(by_place, default=-1) + 1))
    return [cells + [""] * (width - len(cells)) for cells in lines]
