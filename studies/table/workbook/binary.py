"""The .xls and .xlsb formats, which calamine loads whole once they are known to be small enough."""

import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from python_calamine import CalamineSheet, SheetTypeEnum, SheetVisibleEnum

from studies.table.workbook.archive import find_part, links_of, open_part
from studies.table.workbook.cells import (
    MAX_LOADED_CELLS,
    Area,
    DamagedError,
    Row,
    address,
    filled_rows,
    load_whole,
    too_large_to_load,
)

# The tightest records of an .xls file take 6 bytes a cell, so its size bounds its cells.
_MAX_XLS_BYTES = 6 * MAX_LOADED_CELLS
_DATA_RECORD, _EXTENT_RECORD, _SHEET_RECORD = 145, 148, 156


class BinaryBook:
    def __init__(self, path: Path) -> None:
        self._book = load_whole(path)
        self.visible = {
            sheet.name: sheet.visible == SheetVisibleEnum.Visible
            for sheet in self._book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        }

    def sheet(self, name: str) -> BinarySheet:
        return BinarySheet(self._book.get_sheet_by_name(name, load_merged_cells=True))


class BinarySheet:
    n_rows = 0
    uncalculated: tuple[int, int] | None = None  # these formats store a value with every formula

    def __init__(self, sheet: CalamineSheet) -> None:
        self._sheet = sheet
        self.merges = [Area(*start, *end) for start, end in sheet.merged_cell_ranges]

    def rows(self) -> Iterator[Row]:
        return filled_rows(self._sheet)


class XlsBook(BinaryBook):
    def __init__(self, path: Path) -> None:
        if (size := path.stat().st_size) > _MAX_XLS_BYTES:
            limit = f"{_MAX_XLS_BYTES // 10**6} MB"
            raise too_large_to_load(f"{path} has {size / 10**6:,.1f} MB", ".xls", limit)
        super().__init__(path)


class XlsbBook(BinaryBook):
    def __init__(self, path: Path, archive: zipfile.ZipFile, main: str) -> None:
        super().__init__(path)
        self._path, self._parts, links = path, dict[str, str](), links_of(archive, main)
        with open_part(archive, main) as part:
            for kind, record in _records(part):
                if kind == _SHEET_RECORD:
                    key, rest = _text(record[8:])
                    if key in links:
                        self._parts[_text(rest)[0]] = find_part(archive, links[key].part).filename

    def sheet(self, name: str) -> BinarySheet:
        with zipfile.ZipFile(self._path) as archive, open_part(archive, self._parts[name]) as part:
            for kind, record in _records(part):
                if kind == _DATA_RECORD:
                    break
                if kind == _EXTENT_RECORD and len(record) == 16:
                    top, bottom, left, right = struct.unpack("<4I", record)
                    if (bottom - top + 1) * (right - left + 1) > MAX_LOADED_CELLS:
                        extent = f"The sheet {name!r} reaches to cell {address(bottom, right)}"
                        raise too_large_to_load(extent, ".xlsb")
        return super().sheet(name)


def _records(part: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    while (kind := _number(part)) is not None:
        size = _number(part)
        if size is None or len(record := part.read(size)) < size:
            raise DamagedError("a record breaks off")
        yield kind, record


def _number(part: IO[bytes]) -> int | None:
    """Each byte gives seven bits, and its eighth says whether another follows."""
    number = shift = 0
    while byte := part.read(1):
        number, shift = number | (byte[0] & 0x7F) << shift, shift + 7
        if byte[0] < 0x80:
            return number
    return None


def _text(record: bytes) -> tuple[str, bytes]:
    """The text that begins a record, and what follows it."""
    end = 4 + 2 * int.from_bytes(record[:4], "little")
    return record[4:end].decode("utf-16-le", errors="replace"), record[end:]
