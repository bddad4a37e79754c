"""What the workbook formats share: a cell's address and value, and the reasons for a refusal."""

import datetime
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from studies.table.limits import MAX_COLUMNS
from swarm_checks import InputError

# A table of the greatest width need not begin in column A.
MAX_SHEET_COLUMNS = MAX_COLUMNS + 100
# calamine needs about 72 bytes a cell while it loads a sheet, and aborts if it cannot have them.
MAX_LOADED_CELLS = 8_000_000

Row = tuple[int, list[Any]]  # the row's place in the sheet, from 0, and its cells from column A


class DamagedError(Exception):
    """The file breaks the rules of its format."""


class Area(NamedTuple):
    """Places count from 0, and both ends are included."""

    top: int
    left: int
    bottom: int
    right: int


class Source(Protocol):
    """One sheet, in whichever format."""

    merges: list[Area]
    n_rows: int  # of those that hold something, or 0 where they are not counted in advance
    uncalculated: tuple[int, int] | None  # the first formula that has no stored value

    def rows(self) -> Iterator[Row]:
        """The rows that hold something, with calamine's values."""


class Book(Protocol):
    visible: dict[str, bool]  # by the names of the worksheets, in their order

    def sheet(self, name: str) -> Source: ...


def address(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def column_of(letters: bytes) -> int:
    return sum((code - 64) * 26**power for power, code in enumerate(letters.upper()[::-1])) - 1


def check_column(sheet: str, row: int, column: int) -> None:
    if column >= MAX_SHEET_COLUMNS:
        raise InputError(
            f"The sheet {sheet!r} reaches to cell {address(row, column)}, in column "
            f"{column + 1:,}; the limit is {MAX_COLUMNS:,} columns. If that cell is no part of "
            "the table, delete it."
        )


def too_large_to_load(extent: str, suffix: str, limit: str = "") -> InputError:
    return InputError(
        f"{extent}; the limit for {suffix} is {limit or f'{MAX_LOADED_CELLS:,} cells'}. Delete "
        "any stray cells far from the table, or save it as .xlsx or .csv."
    )


def load_whole(path: Path) -> CalamineWorkbook:
    """By its contents, since calamine would trust a path's suffix."""
    try:
        with path.open("rb") as file:
            return CalamineWorkbook.from_filelike(file)
    except CalamineError:
        # Only when it is told the format does calamine name the cause, such as a password.
        return CalamineWorkbook.from_path(path)


def filled_rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is None:
        return
    # calamine's rows begin with the sheet's first, but its columns with the first one in use.
    margin = [""] * sheet.start[1]
    for number, cells in enumerate(sheet.iter_rows()):
        if number >= sheet.start[0] and cells.count("") < len(cells):
            yield number, margin + cells


def plain(cell: Any) -> str | int | float:
    """A number or text. Durations are always in seconds, so that any two files agree."""
    kind = type(cell)
    if kind is float:
        return int(cell) if cell.is_integer() else cell
    if kind is str or kind is int:
        return cell
    if kind is datetime.timedelta:
        return plain(cell.total_seconds())
    return f"{cell} 00:00:00" if kind is datetime.date else str(cell)
