"""Writing rows as delimited text or as a workbook, without holding them all in memory."""

import codecs
import math
import re
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np

from rvm.io import replacing
from studies.output import as_fields
from swarm_checks import InputError

SUFFIXES = (".csv", ".tsv", ".xlsx")
MAX_SHEET_ROWS = 2**20 - 1  # below the header
_MAX_CELL_LENGTH = 2**15 - 1
_MAX_DIGITS = 15  # Excel rounds what comes after them
_NUMBER = re.compile(r"-?((0|[1-9][0-9]*)(\.[0-9]+)?|\.[0-9]+)([eE][+-][0-9]{1,2})?")

Block = Sequence[Any]  # some rows of the table: for each column a list, or an array of floats


class Label(str):
    """Text that is written as text even if it looks like a number, such as the class 1.10."""


class Lines(list[str]):
    """Several columns of plain numbers, already joined by the output's delimiter."""


def delimiter_of(path: Path) -> str | None:
    return None if is_workbook(path) else "\t" if path.suffix.lower() == ".tsv" else ","


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def write_table(path: Path, header: Sequence[str], blocks: Iterable[Block]) -> int:
    """Write the format that the suffix names, and return the number of rows."""
    with replacing(path) as stream:
        if mark := delimiter_of(path):
            return _write_text(stream, header, blocks, mark)
        return _write_workbook(stream, header, blocks)


def _write_text(stream: BinaryIO, header: Sequence[str], blocks: Iterable[Block], mark: str) -> int:
    def fields(column: Any) -> Sequence[str]:
        if isinstance(column, np.ndarray):
            return _digits(column)
        return column if isinstance(column, Lines) else as_fields(column, mark)

    def lines(block: Block) -> str:
        columns = map(fields, block)
        return "\r\n".join([*map(mark.join, zip(*columns, strict=True)), ""])

    # Excel garbles text that is not ASCII unless a byte-order mark comes first, and some programs
    # stumble over that mark. Only the last row settles whether it is needed, so the rows wait.
    first, n_rows = lines([[name] for name in header]), 0
    is_ascii = first.isascii()
    with tempfile.TemporaryFile(dir=_scratch_folder(stream)) as body:
        for block in blocks:
            text = lines(block)
            is_ascii &= text.isascii()
            n_rows += len(block[0])
            body.write(text.encode())
        stream.write((b"" if is_ascii else codecs.BOM_UTF8) + first.encode())
        body.seek(0)
        shutil.copyfileobj(body, stream)
    return n_rows


def _digits(numbers: np.ndarray) -> list[str]:
    """The shortest text that gives each number back. JSON's writer is much quicker than repr."""
    if not (len(numbers) and np.isfinite(numbers).all()):
        return list(map(str, numbers.tolist()))
    return msgspec.json.encode(numbers.tolist())[1:-1].decode().split(",")


def _write_workbook(stream: BinaryIO, header: Sequence[str], blocks: Iterable[Block]) -> int:
    import xlsxwriter

    n_rows = 0
    with tempfile.TemporaryDirectory(dir=_scratch_folder(stream)) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        try:
            with xlsxwriter.Workbook(stream, options) as book:
                sheet = book.add_worksheet("predictions")
                sheet.freeze_panes(1, 0)
                for place, name in enumerate(header):
                    sheet.set_column(place, place, min(max(len(name) + 2, 12), 40))
                    _write_cell(sheet, 0, place, Label(name))
                for block in blocks:
                    for row in zip(*block, strict=True):
                        n_rows += 1
                        for place, value in enumerate(row):
                            _write_cell(sheet, n_rows, place, value)
        except xlsxwriter.exceptions.FileCreateError as error:  # it wraps a full disk's OSError
            raise error.args[0] from None
    return n_rows


def _write_cell(sheet: Any, row: int, place: int, value: Any) -> None:
    """Name each cell's type, because XlsxWriter's own choice would make formulas of text."""
    if isinstance(value, float) and math.isfinite(value):
        sheet.write_number(row, place, value)
    elif isinstance(value, bool):
        sheet.write_boolean(row, place, value)
    elif not isinstance(value, Label) and _is_a_number(str(value).strip()):
        sheet.write_number(row, place, float(value))
    elif len(text := str(value)) > _MAX_CELL_LENGTH:
        raise InputError(
            f"A cell of row {row} has more than the {_MAX_CELL_LENGTH:,} characters that a "
            "workbook's cell holds. Write a .csv file."
        )
    elif text.startswith("<r>"):  # XlsxWriter would copy it into the sheet as XML
        sheet.write_rich_string(row, place, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, place, text)


def _is_a_number(text: str) -> bool:
    """An id such as 007, 12E3 or one of 16 digits is not, since a number would lose part of it."""
    digits = text.lstrip("-")
    return bool(_NUMBER.fullmatch(text)) and not (digits.isdigit() and len(digits) > _MAX_DIGITS)


def _scratch_folder(stream: BinaryIO) -> Path | None:
    """The output's disk has room for the rows, whereas the system's folder may be in memory."""
    path = Path(stream.name)
    return path.parent if path.is_file() else None
