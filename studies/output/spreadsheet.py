"""Writing cells that a spreadsheet shows as they are, and never runs."""

import contextlib
import csv
import functools
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r"\s*[+-]?[\d.,]*([eE][+-]?\d+)?\s*%?\s*|-+")


def as_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    if isinstance(value, str) and _FORMULA.match(value) and not _HARMLESS.fullmatch(value):
        return "'" + value
    return value


def as_fields(column: Sequence[Any], mark: str) -> Sequence[str]:
    """A column's cells as they stand in a file with this delimiter.

    The csv module would take a third of a large prediction's time, and plain numbers need nothing.
    """
    with contextlib.suppress(TypeError):  # it holds more than text
        rest = "\n".join(column).encode(errors="replace").translate(None, b"0123456789.")
        if b"--" not in rest and rest.translate(None, b"-") == b"\n" * (len(column) - 1):
            return column
    needs_quotes = re.compile(f'[{mark}"\r\n]').search

    @functools.lru_cache(typed=True)
    def field(value: Any) -> str:
        cell = str(as_cell(value))
        return '"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell

    return list(map(field, column))


def as_csv(rows: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([as_cell(value) for value in row] for row in rows)
    return text.getvalue()
