"""What a cell's text means: a number, a missing value, or a label."""

import contextlib
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from swarm_checks import InputError

MISSING = frozenset({"", "na", "n/a", "nan", "null", "?", "<na>", "\\n", "nat", "#n/a", "#nv"})
# These can be real labels, so they mean "missing" only among numbers.
_MISSING_NUMBER = re.compile(
    r"[-\u2013\u2014*.?_]+|none|nil|missing|unknown|n\.?[ad]\.?|#[a-z/0]+[!?]", re.IGNORECASE
)
_DECORATION = re.compile(r"^'|[$€£¥]")
_THIN_GROUPS = re.compile(r"(?<=\d)[ '\u00a0\u2009\u202f\u2019](?=\d{3}(?!\d))")
_LOOK_ALIKES = {0x2212: "-"} | {0xFEE0 + code: chr(code) for code in b"0123456789.,+-%"}
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_NUMBER = {
    point: re.compile(
        rf"[+-]?(([0-9]+|[1-9]\d{{0,2}}([{group}]\d\d\d?)*[{group}]\d{{3}})([{point}]\d*)?"
        rf"|[{point}]\d+)([ed][+-]?\d+)?",
        re.IGNORECASE,
    )
    for point, group in (".,", ",.")
}
_PLAIN = re.compile(r"[0-9eE+\-. \n]*")
_EXPONENTS = {"k": 3, "K": 3, "M": 6, "B": 9, "T": 12}  # a lower-case m is metres or milli
_WITH_MAGNITUDE = re.compile(rf"(.*\d)\s?([{''.join(_EXPONENTS)}])(\)?)")


def _bare(text: str) -> tuple[str, float]:
    """The digits without currency, spacing, per cent or an accountant's brackets, and a factor."""
    text = _THIN_GROUPS.sub("", _DECORATION.sub("", text.translate(_LOOK_ALIKES))).strip()
    if text.endswith("-"):  # as SAP writes a negative number
        return text[:-1], -1.0
    if text.endswith("%"):
        return text[:-1].strip(), 100.0
    return (text[1:-1], -1.0) if text[:1] + text[-1:] == "()" else (text, 1.0)


def looks_numeric(cell: Any) -> bool:
    if not isinstance(cell, str):
        return True
    text = _bare(cell.strip())[0]
    return any(pattern.fullmatch(text) for pattern in _NUMBER.values())


def rough_number(cell: Any) -> float:
    """A cell's number before the decimal mark is known, taking a comma for one; or else NaN."""
    try:
        return float(str(cell).replace(",", "."))
    except ValueError:
        return math.nan


def looks_missing(cell: Any) -> bool:
    text = cell.strip().lower() if isinstance(cell, str) else "0"
    return text in MISSING or bool(_MISSING_NUMBER.fullmatch(text))


def find_decimal_mark(cells: Iterable[Any], delimiter: str) -> str | None:
    """The mark that the cells' unambiguous numbers use; None if they do not settle it."""
    marks = set()
    for cell in cells:
        if isinstance(cell, str):
            text = _bare(cell.strip())[0]
            fitting = [point for point, pattern in _NUMBER.items() if pattern.fullmatch(text)]
            if len(fitting) == 1:
                marks.add(fitting[0])
    return marks.pop() if len(marks) == 1 else None if marks or delimiter == ";" else ""


@dataclass(frozen=True)
class CellReader:
    decimal: str | None  # "": nothing speaks against a point, but a lone comma is in doubt
    missing: tuple[str, ...]

    def read(self, cells: pd.Series) -> pd.Series:
        """Floats if every cell is a number or missing; otherwise floats and strings.

        A float32 column keeps its precision, in which `mask_values` compares it.
        """
        if pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells):
            values = cells.to_numpy(dtype=_get_float_type(cells), na_value=np.nan)
        elif (values := self._read_plain(cells.to_numpy(dtype=object))) is None:
            codes, distinct = pd.factorize(cells)
            meanings = [self._read_one(cell, cells) for cell in distinct] + [math.nan]
            all_numbers = not any(isinstance(meaning, str) for meaning in meanings)
            values = np.array(meanings, dtype=float if all_numbers else object)[codes]
        column = pd.Series(values, cells.index, values.dtype, cells.name)
        if not self.missing:
            return column
        return mask_values(column, [self.meaning(mark) for mark in self.missing])

    def meaning(self, cell: Any) -> float | str:
        """A cell's number or label, with no complaint about a mark that is in doubt."""
        return self._read_one(cell, None)

    def parse_magnitude(self, cell: str) -> tuple[float, int] | None:
        """Return the number that a text such as 2.38M stands for, and its suffix's exponent."""
        if not (match := _WITH_MAGNITUDE.fullmatch(cell.strip())):
            return None
        if isinstance(mantissa := self.meaning(match[1] + match[3]), str):
            return None
        exponent = _EXPONENTS[match[2]]
        # Rounding to a float's 15 digits keeps 2.01M from becoming 2009999.9999999998.
        return float(f"{mantissa * 10**exponent:.15g}"), exponent

    def expand_magnitudes(self, column: pd.Series) -> pd.Series:
        """Return `column`, a result of `read`, with texts such as 2.38M as numbers."""
        codes, distinct = pd.factorize(column)
        values = [
            parsed[0] if isinstance(cell, str) and (parsed := self.parse_magnitude(cell)) else cell
            for cell in distinct
        ]
        expanded = np.array([*values, math.nan], dtype=object)[codes]
        return pd.Series(expanded, column.index, object, column.name).infer_objects()

    def _read_plain(self, cells: np.ndarray) -> Any:
        """The common case, at the speed of `float`."""
        with contextlib.suppress(TypeError, ValueError):
            text = "\n".join(cells)
            if _PLAIN.fullmatch(text) and (self.decimal in ("", ".") or "." not in text):
                has_blanks = "\n\n" in f"\n{text}\n"
                return (np.where(cells == "", "nan", cells) if has_blanks else cells).astype(float)
        return None

    def _read_one(self, cell: Any, column: pd.Series | None) -> float | str:
        if isinstance(cell, int | float) and not isinstance(cell, bool):
            return float(cell)
        label = str(cell).strip()
        if label.lower() in MISSING:
            return math.nan
        if label.lower() in ("true", "false"):
            return label.capitalize()
        text, divisor = _bare(label)
        points = [point for point, pattern in _NUMBER.items() if pattern.fullmatch(text)]
        if not points:
            return label
        if _EITHER_WAY.fullmatch(text):
            if column is not None and (self.decimal is None or (not self.decimal and "," in text)):
                raise InputError(
                    f"Row {column.index[column == cell][0]}, column {column.name!r} has {label}, "
                    "which may be thousands or decimals. Say which mark is the decimal one: "
                    "--decimal . or --decimal ,"
                )
            points = [self.decimal or "."]
        digits = text.replace("," if points[0] == "." else ".", "").replace(",", ".")
        return float(digits.lower().replace("d", "e")) / divisor


def mask_values(column: pd.Series, marks: Sequence[float | str]) -> pd.Series:
    """Return `column` with NaN for `marks`, which are rounded as a float32 column's values were."""
    if _get_float_type(column) is np.float32:
        with np.errstate(over="ignore"):
            marks = [float(np.float32(mark)) for mark in marks if not isinstance(mark, str)]
    return column.mask(column.isin(marks))


def _get_float_type(column: pd.Series) -> type:
    return np.float32 if column.dtype.type is np.float32 else np.float64


def blank_missing_marks(column: pd.Series) -> pd.Series:
    """For a column of numbers: without the marks, such as "-", that could be labels elsewhere."""
    if column.dtype != object:
        return column
    marks = [value for value in column.unique() if isinstance(value, str) and looks_missing(value)]
    return column.mask(column.isin(marks)).infer_objects()
