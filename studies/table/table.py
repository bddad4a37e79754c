"""A whole table, from a file or a data frame, with a type for each column."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from rvm.tabular import (
    CellReader,
    Reading,
    as_frame,
    blank_missing_marks,
    convert_datetimes,
    extract_index_columns,
    is_nested,
    is_text,
)
from studies.options import ReadOptions
from studies.table.codes import KEEP_ALL, describe_codes, find_codes, widen_floats
from studies.table.dates.stamps import read_dates
from studies.table.labels import merge_spellings, read_labels, with_numbers_as_written
from studies.table.layout import check_unique_names
from studies.table.limits import check_size, most_rows, too_many_rows
from studies.table.magnitudes import has_magnitude_suffixes
from studies.table.reader import TableFile
from studies.table.spellings import list_spellings
from studies.table.wording import listed, nested_note
from swarm_checks import InputError


@dataclass
class Table:
    frame: pd.DataFrame  # indexed by the file's row numbers, so that messages can name a row
    notes: list[str] = field(default_factory=list)
    doubtful_dates: set[str] = field(default_factory=set)
    reading: Reading = field(default_factory=Reading)
    encoding_advice: str = ""
    # This fetches a column's cells again, so that a large table is not held twice. It gives None
    # for a column whose numbers were never text.
    fetch_cells: Callable[[str], pd.Series | None] = field(default=lambda name: None, repr=False)
    spellings: dict[str, list[str]] = field(default_factory=dict, repr=False)  # of text columns

    def as_written(self, name: str) -> pd.Series:
        """A column for use as labels: itself, or strings if its numbers hide 010 or 1.10."""
        column = self.frame[name]
        if column.dtype not in (float, object) or is_text(column):
            return column
        cells = self.fetch_cells(name)
        return column if cells is None else with_numbers_as_written(column, cells[column.index])

    def get_spellings(self, name: str) -> list[str]:
        """Return the distinct texts in a column, also in one that was read as numbers."""
        if name in self.spellings:
            return self.spellings[name]
        cells = self.fetch_cells(name)
        return [] if cells is None else list_spellings(cells)


def read_table(
    options: ReadOptions, unused: Callable[[Table], Collection[str]] = lambda table: ()
) -> Table:
    """The whole table, with columns of floats, dates or text.

    `unused` names the columns that the caller will leave out. Values kept in those get no note.
    """
    table = _from_file(options) if isinstance(options.data, Path) else _from_frame(options)
    if KEEP_ALL in table.reading.missing:
        return table
    codes, kept = find_codes(table.frame)
    for name, found in codes.items():
        table.frame[name] = table.frame[name].mask(table.frame[name].isin(found))
    notes = [*table.notes, *describe_codes(codes, kept, unused(table))]
    return replace(table, notes=notes, reading=replace(table.reading, codes=codes))


def _from_file(options: ReadOptions) -> Table:
    file = TableFile(options)
    limit = most_rows(len(file.names))
    if file.is_far_longer_than(limit):
        raise too_many_rows(len(file.names))
    numbers: dict[str, list[np.ndarray]] = {name: [] for name in file.names}
    texts: dict[str, list[pd.Series]] = {name: [] for name in file.names}
    indexes, never_text = [], set(file.names if file.is_workbook else ())
    categorical = set()
    for chunk in file.chunks():
        indexes.append(chunk.index)
        if sum(map(len, indexes)) > limit:
            raise too_many_rows(len(file.names))
        for name in file.names:
            cells = chunk[name]
            values = file.numbers(cells)
            numbers[name].append(values.to_numpy())
            if isinstance(cells.dtype, pd.CategoricalDtype):
                categorical.add(name)
            if values.dtype.kind != "f" or values.isna().all():
                texts[name].append(_compact(cells))
            if name in never_text and any(cell and type(cell) is str for cell in cells.tolist()):
                never_text.remove(name)
    if not sum(map(len, indexes)):
        raise InputError(f"{options.data} has no rows of data.")
    index = indexes[0].append(indexes[1:])

    def fetch(name: str) -> pd.Series:
        return pd.concat(_compact(chunk[name]) for chunk in file.chunks())

    def columns() -> Iterator[tuple[pd.Series, pd.Series | None]]:
        for name in file.names:  # each column's parts are let go as soon as they are joined
            values, parts = np.concatenate(numbers.pop(name)), texts.pop(name)
            column = pd.Series(values, index, values.dtype, name, copy=False)
            if is_text(column):
                yield column, pd.concat(parts) if len(parts) == len(indexes) else fetch(name)
            elif name in categorical:  # its labels are spelled in digits
                yield fetch(name).mask(column.isna()).astype("category"), None
            else:
                yield column, None

    table = _with_types(columns(), file.cells, file.notes)
    return replace(
        table,
        reading=replace(table.reading, has_header=file.has_header),
        encoding_advice=file.encoding_advice,
        fetch_cells=lambda name: None if name in never_text else fetch(name),
    )


def _compact(cells: pd.Series) -> pd.Series:
    """A copy that holds each distinct cell once, and does not keep its chunk alive."""
    codes, distinct = pd.factorize(cells)
    return pd.Series(
        np.array([*distinct, None], dtype=object)[codes], cells.index, object, cells.name
    )


def _from_frame(options: ReadOptions) -> Table:
    """Text is read as a file's cells would be. Other columns keep their types."""
    frame = as_frame(options.data)
    levels = extract_index_columns(frame)
    if not (frame.index.is_unique and pd.api.types.is_integer_dtype(frame.index)):
        frame = frame.reset_index(drop=True)
    frame = frame.rename(columns=str)
    for position, (name, level) in enumerate(levels.items()):
        column = level.set_axis(frame.index)
        if not column.equals(frame.get(str(name))):  # `set_index(drop=False)` leaves a copy
            frame.insert(position, str(name), column, allow_duplicates=True)
    check_unique_names(frame.columns)
    check_size(*frame.shape)
    reader = CellReader(options.decimal or "", tuple(options.missing or ()))
    nested = [str(name) for name, column in frame.items() if is_nested(column)]

    def columns() -> Iterator[tuple[pd.Series, pd.Series | None]]:
        for _, cells in frame.drop(columns=nested).items():
            cells = convert_datetimes(cells)
            if cells.dtype.kind in "iufO" and not isinstance(cells.dtype, pd.CategoricalDtype):
                column = blank_missing_marks(reader.read(cells))
                yield column, cells if is_text(column) else None
            else:
                yield cells, None

    table = _with_types(columns(), reader, [nested_note(nested)] if nested else [])
    return replace(table, fetch_cells=frame.get)


def table_of_cells(cells: pd.DataFrame, file: TableFile, trained: Reading) -> Table:
    """Some columns of a file's cells, with the dates in the order of the training table's."""
    columns = ((file.numbers(column), column) for _, column in cells.items())
    typed = ((values, written if is_text(values) else None) for values, written in columns)
    return _with_types(typed, file.cells, [], trained.date_orders)


def _with_types(
    columns: Iterable[tuple[pd.Series, pd.Series | None]],
    reader: CellReader,
    notes: list[str],
    date_orders: Mapping[str, str] | None = None,
) -> Table:
    """Each column comes read as numbers, and with its cells as written if it is text."""
    typed, doubtful_dates, orders = {}, set(), dict(date_orders or {})
    magnitude_columns, spellings = [], {}
    for column, cells in columns:
        name, column = str(column.name), widen_floats(column)
        if dates := read_dates(column.infer_objects(), orders.get(name)):
            column = dates.dates
            doubtful_dates |= {name} if dates.doubtful else set()
            orders |= {name: dates.first} if dates.first else {}
        elif has_magnitude_suffixes(column, reader):
            column = reader.expand_magnitudes(column)
            magnitude_columns.append(name)
        elif cells is not None:
            spellings[name] = list_spellings(cells)
            column = merge_spellings(read_labels(cells, reader, notes), notes)
        elif isinstance(column.dtype, pd.CategoricalDtype):
            column = merge_spellings(column, notes)
        typed[name] = column
    if magnitude_columns:
        notes.append(
            "Read the suffixes K, M, B and T as thousands, millions, billions and trillions in "
            f"{listed([*map(repr, magnitude_columns)])}. If they are labels, pass --categorical."
        )

    reading = Reading(
        columns=tuple(typed),
        decimal=reader.decimal or None,
        missing=reader.missing,
        date_orders=orders,
        magnitude_columns=tuple(magnitude_columns),
        boolean_columns=tuple(name for name, column in typed.items() if column.dtype.kind == "b"),
    )
    frame = pd.DataFrame(typed, copy=False)
    return Table(frame, list(notes), doubtful_dates, reading, spellings=spellings)
