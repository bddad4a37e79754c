"""Opening a file of any supported kind, and reading its rows a chunk at a time."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from rvm.tabular import (
    CellReader,
    Reading,
    blank_missing_marks,
    convert_datetimes,
    find_decimal_mark,
)
from studies.options import ReadOptions
from studies.table.body import Body
from studies.table.labels import match_levels
from studies.table.layout import find_layout
from studies.table.limits import check_width
from studies.table.memory import spare_address_space
from studies.table.parquet import ParquetFile
from studies.table.text import TextFile
from studies.table.workbook import Sheet
from swarm_checks import InputError

_SAMPLE_CELLS, _CHUNK_CELLS = 50_000, 150_000  # a chunk's cells stay in the processor's cache
_PARQUET = (".parquet", ".pq")
_WORKBOOKS = (".xls", ".xlsx", ".xlsm", ".xlsb", ".ods")


class TableFile:
    """A table in a file. With `trained`, it is read as the table of a model's training was."""

    def __init__(self, options: ReadOptions, trained: Reading | None = None) -> None:
        self._path = options.data
        _check(options)
        spare_address_space()
        with self._decoding():
            self._source = source = _open(options)
        sample = source.sample
        check_width(max((sum(cell != "" for cell in row) for row in sample), default=0))
        header_row = 1 if isinstance(source, ParquetFile) else options.header_row
        self._layout = find_layout(sample, header_row, trained)
        self._width = max(map(len, sample))
        self._body_notes: list[str] = []
        self.names = list(self._layout.names.values())
        self.has_header = bool(self._layout.header)
        self.is_workbook = isinstance(source, Sheet)
        self._delimiter, self.encoding_advice = "", ""
        if isinstance(source, TextFile):
            self._delimiter = source.delimiter
            if not source.encoding.lower().startswith("utf"):
                self.encoding_advice = (
                    f"The file was read as {source.encoding}; if its names look garbled, "
                    "give its encoding with --encoding."
                )

        body = sample[self._layout.first_row :][: _SAMPLE_CELLS // self._width + 1]
        own = find_decimal_mark({cell for row in body for cell in row}, self._delimiter)
        trained = trained or Reading()
        missing = tuple(dict.fromkeys([*(options.missing or ()), *trained.missing]))
        self.cells = CellReader(options.decimal or own or trained.decimal or own, missing)

    @property
    def notes(self) -> list[str]:
        """What was skipped or assumed. The list is complete once the last chunk has been read."""
        return [*self._source.notes, *self._layout.notes, *self._body_notes]

    def is_far_longer_than(self, n_rows: int) -> bool:
        return self._source.is_far_longer_than(n_rows)

    def chunks(self, whole_lines: str | None = None) -> Iterator[pd.DataFrame]:
        """The cells as written, without empty rows, comments, repeated headers and footers.

        `whole_lines` is a delimiter. If the file has the same, a later chunk of plain numbers holds
        floats, and its lines in the column `LINE`.
        """
        n_rows = max(_CHUNK_CELLS // self._width, 1000)
        is_plain = self.cells.decimal in ("", ".") and len(self.names) == self._width
        if isinstance(self._source, TextFile) and is_plain and whole_lines == self._delimiter:
            raw_chunks = self._source.chunks(n_rows, plain_from=self._layout.first_row + 1)
        else:
            raw_chunks = self._source.chunks(n_rows)
        if isinstance(self._source, ParquetFile):
            for raw in raw_chunks:
                yield raw.set_axis(raw.index + 1).set_axis(self.names, axis=1)
            return
        body = Body(self._layout, is_spaced=self._delimiter == " ")
        with self._decoding():
            yield from body.chunks(raw_chunks)
        self._body_notes = body.notes

    def numbers(self, cells: pd.Series) -> pd.Series:
        """Floats, among which a word stays, so that the message about it can name its row."""
        return blank_missing_marks(self.cells.read(convert_datetimes(cells)))

    def labels(self, cells: pd.Series, levels: Iterable[Any]) -> pd.Series:
        return match_levels(cells, levels, self.cells)

    def echo(self, cells: pd.Series) -> list[Any]:
        """The cells as they were written, but with a point for a decimal comma."""
        if self.cells.decimal != "," and not isinstance(self._source, ParquetFile):
            return cells.tolist()
        codes, distinct = pd.factorize(cells)
        written = distinct.tolist()
        if self.cells.decimal == ",":
            numbers = map(self.cells.meaning, written)
            written = [
                number if isinstance(number, float) and "," in str(cell) else cell
                for cell, number in zip(written, numbers, strict=True)
            ]
        return list(np.array([*written, ""], dtype=object)[codes])

    @contextlib.contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError as error:
            raise InputError(
                f"Cannot decode {self._path} ({error}). Name its encoding with --encoding."
            ) from error


def _check(options: ReadOptions) -> None:
    if not options.data.is_file():
        raise InputError(f"There is no file {options.data}. Check the path.")
    if options.decimal not in (None, ".", ","):
        raise InputError(f"--decimal must be . or , and not {options.decimal!r}.")
    try:
        b" ".decode(options.encoding or "utf-8", errors="ignore")
    except LookupError:
        raise InputError(f"--encoding does not know {options.encoding!r}.") from None


def _open(options: ReadOptions) -> ParquetFile | Sheet | TextFile:
    suffix = options.data.suffix.lower()
    if suffix in _PARQUET:
        return ParquetFile(options.data)
    if suffix in _WORKBOOKS:
        return Sheet(options.data, options.sheet)
    return TextFile(options.data, options.encoding)
