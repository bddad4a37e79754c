"""The .ods format, of which calamine loads every sheet at once.

A look through the XML comes first. It finds the size, and what calamine does not tell for this
format: the merges, the formulas without a value or with an error, and which times are durations.
"""

import bisect
import datetime
import html
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from python_calamine import SheetVisibleEnum

from studies.table.workbook.archive import open_part, read_part, split_part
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

_TAG = re.compile(rb"""<table:(table|table-column|table-row)((?:\s(?:[^>"]++|"[^"]*+")*+)?)/?>""")
_CELL = re.compile(rb"<table:(?:covered-)?table-cell\b")
_ATTRIBUTE = re.compile(rb"""([\w:-]+)=(?:"([^"]*)"|'([^']*)')""")
_SPECIAL = re.compile(rb"-spanned=|:formula=|:time-value=")
_REPEATS = re.compile(rb"""columns-repeated=["'](\d+)""")
_ERROR_TEXT = re.compile(rb"<text:p[^>]*>(#[^<#]+[!?]|#N/?[AVD]|Err:\d+)</text:p>")
_TIME_FORMAT = re.compile(rb"<number:time-style\s[^>]*>")
_STYLE = re.compile(rb"<style:style\s[^>]*>")
_LONG_TIME = re.compile(r"-?P(\d+D)?T[\d.HMS]+")


class OdsBook:
    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self._sheets: dict[str, OdsSheet] = {}
        styles = read_part(archive, "styles.xml") if "styles.xml" in archive.namelist() else b""
        with open_part(archive, "content.xml") as part:
            self._survey(split_part(part, b"</table:table-row>"), styles)
        self.loaded = load_whole(path)
        self.visible = {
            sheet.name: sheet.visible == SheetVisibleEnum.Visible
            for sheet in self.loaded.sheets_metadata
        }

    def sheet(self, name: str) -> OdsSheet:
        if name not in self._sheets:
            raise DamagedError(f"the sheet {name!r} has no place for cells")
        return self._sheets[name]

    def _survey(self, rows: Iterator[bytes], styles: bytes) -> None:
        sheet, elapsed, earlier_cells = None, set[bytes](), 0
        for xml in rows:
            for tag in _TAG.finditer(xml):
                attributes = _attributes(tag[2])
                if tag[1] == b"table":
                    if sheet is None:
                        elapsed = _elapsed_styles(styles + xml[: tag.start()])
                    earlier_cells += sheet.height * sheet.width if sheet else 0
                    name = html.unescape(
                        attributes.get(b"table:name", b"").decode(errors="replace")
                    )
                    sheet = self._sheets[name] = OdsSheet(self, name, elapsed)
                elif sheet and tag[1] == b"table-column":
                    sheet.add_columns(attributes)
                elif sheet:
                    closed = tag[0].endswith(b"/>")
                    sheet.add_rows(attributes, b"" if closed else xml[tag.end() :])
                    if earlier_cells + sheet.height * sheet.width > MAX_LOADED_CELLS:
                        corner = address(sheet.height - 1, sheet.width - 1)
                        extent = f"The sheet {sheet.name!r} reaches at least to cell {corner}"
                        limit = f"{MAX_LOADED_CELLS:,} cells in all sheets together"
                        raise too_large_to_load(extent, ".ods", limit)
                    if not closed:
                        break


class OdsSheet:
    n_rows = 0

    def __init__(self, book: OdsBook, name: str, elapsed: set[bytes]) -> None:
        self._book, self.name, self._elapsed = book, name, elapsed
        self.merges: list[Area] = []
        self.uncalculated: tuple[int, int] | None = None
        self.height = self.width = self._next_row = self._next_column = 0
        self._elapsed_columns: list[range] = []  # whose default style is that of a duration
        self._durations: set[int] = set()
        # The columns of the errors that are stored as 0, by the first of their repeated rows.
        self._errors: dict[int, list[range]] = {}
        self._error_rows: list[range] = []

    def rows(self) -> Iterator[Row]:
        sheet = self._book.loaded.get_sheet_by_name(self.name, load_merged_cells=False)
        for number, cells in filled_rows(sheet):
            for column in self._durations.intersection(range(len(cells))):
                cells[column] = _as_duration(cells[column])
            index = bisect.bisect(self._error_rows, number, key=lambda rows: rows.start) - 1
            if index >= 0 and number in (rows := self._error_rows[index]):
                for columns in self._errors[rows.start]:
                    cells[columns.start : columns.stop] = [""] * len(columns)
            yield number, cells

    def add_columns(self, attributes: dict[bytes, bytes]) -> None:
        first = self._next_column
        self._next_column += _count(attributes, b"columns-repeated")
        if attributes.get(b"table:default-cell-style-name") in self._elapsed:
            self._elapsed_columns.append(range(first, self._next_column))

    def add_rows(self, attributes: dict[bytes, bytes], xml: bytes) -> None:
        row = self._next_row
        self._next_row += _count(attributes, b"rows-repeated")
        # Empty cells and rows are often repeated to the sheet's very edge, and cost nothing.
        if (last := xml.rfind(b"office:value-type=")) >= 0:
            used = xml[: xml.find(b">", last)]
            width = used.count(b"<table:table-cell") + used.count(b"<table:covered-table-cell")
            width += sum(int(repeats) - 1 for repeats in _REPEATS.findall(used))
            self.height, self.width = self._next_row, max(self.width, width)
        column = 0
        for cell in _CELL.split(xml)[1:] if _SPECIAL.search(xml) else ():
            repeats = _REPEATS.search(cell)
            columns = range(column, column := column + (int(repeats[1]) if repeats else 1))
            if _SPECIAL.search(cell):
                self._add_cells(row, columns, cell)
        if row in self._errors:
            self._error_rows.append(range(row, self._next_row))

    def _add_cells(self, row: int, columns: range, xml: bytes) -> None:
        cell, left = _attributes(xml), columns.start
        height, width = _count(cell, b"rows-spanned"), _count(cell, b"columns-spanned")
        if height * width > 1:
            self.merges.append(Area(row, left, row + height - 1, left + width - 1))
        # LibreOffice gives a result of "" no type, but does write its empty paragraph.
        has_result = b"<text:p" in xml or any(key.endswith((b":value", b"-value")) for key in cell)
        if b"table:formula" in cell and not has_result:
            self.uncalculated = self.uncalculated or (row, left)
        is_zero = cell.get(b"office:value") == b"0"
        if b"table:formula" in cell and is_zero and _ERROR_TEXT.search(xml):
            self._errors.setdefault(row, []).append(columns)
        if time := cell.get(b"office:time-value"):
            style = cell.get(b"table:style-name")
            by_default = style is None and any(left in span for span in self._elapsed_columns)
            past_a_day = re.match(rb"-|PT0*(2[4-9]|[3-9]\d|[1-9]\d\d+)H", time)
            if style in self._elapsed or by_default or past_a_day:
                self._durations.update(columns)


def _attributes(xml: bytes) -> dict[bytes, bytes]:
    return {name: double or single for name, double, single in _ATTRIBUTE.findall(xml)}


def _count(attributes: dict[bytes, bytes], what: bytes) -> int:
    if not (count := attributes.get(b"table:number-" + what, b"1")).isdigit():
        raise DamagedError(f"its number of {what.decode()} is not a number")
    return int(count)


def _elapsed_styles(xml: bytes) -> set[bytes]:
    """The cell styles whose hours run on past 24, as those of [HH]:MM do."""
    formats = {
        style.get(b"style:name")
        for style in map(_attributes, _TIME_FORMAT.findall(xml))
        if style.get(b"number:truncate-on-overflow") == b"false"
    }
    return {
        style.get(b"style:name", b"")
        for style in map(_attributes, _STYLE.findall(xml))
        if style.get(b"style:data-style-name", b"") in formats
    }


def _as_duration(cell: Any) -> Any:
    """calamine gives a time of day where it can, and otherwise the text, such as PT30H15M00S."""
    if isinstance(cell, datetime.time):
        return datetime.datetime.combine(datetime.date.min, cell) - datetime.datetime.min
    if isinstance(cell, str) and _LONG_TIME.fullmatch(cell):
        seconds = {"D": 86_400, "H": 3_600, "M": 60, "S": 1}
        parts = re.findall(r"(\d+(?:\.\d+)?)([DHMS])", cell)
        total = sum(float(count) * seconds[unit] for count, unit in parts)
        return datetime.timedelta(seconds=-total if cell[0] == "-" else total)
    return cell
