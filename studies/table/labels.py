"""Columns of labels, which stay as written unless two spellings cannot be different things."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from rvm.tabular import CellReader, label_key, label_of

# Programs write NA, NaN, NaT and NULL for no value. Spelled like this they are names, as of sodium.
_NAMES = frozenset({"Na", "nA", "Nan", "Nat", "NAT", "nat"})
_SHORT_WORDS = frozenset({"no", "on", "off", "ok", "up"})


def read_labels(cells: pd.Series, reader: CellReader, notes: list[str]) -> pd.Series:
    """A column of text, in which a word for "missing" may be a label like the others."""
    values = reader.read(cells)
    is_blank = values.isna().to_numpy()
    words = {str(cell).strip() for cell in cells[is_blank].unique()} - set(reader.missing)
    kept = words & _NAMES
    for code in words & {"NA", "na"}:
        if _is_among_codes(code, values.dropna().unique()):
            kept.add(code)
            notes.append(
                f"In {cells.name!r}, {code!r} is a label like the others. If it means no value, "
                f"pass --missing {code}."
            )
    if kept:
        written = cells.astype(object).map(lambda cell: str(cell).strip())
        values = values.astype(object).mask(written.isin(kept), written)
    return with_numbers_as_written(values, cells)


def _is_among_codes(code: str, labels: Iterable[Any]) -> bool:
    """Whether the labels are in the code's letter case, and some are two letters, as EU is."""
    texts = [str(label) for label in labels]
    in_case = str.isupper if code.isupper() else str.islower
    return all(map(in_case, texts)) and any(
        len(text) == 2 and text.isalpha() and text.lower() not in _SHORT_WORDS for text in texts
    )


def with_numbers_as_written(values: pd.Series, cells: pd.Series) -> pd.Series:
    """`values` itself if its numbers give their cells back, as 1.1 does not give 1.10 or 10 010."""
    codes, distinct = pd.factorize(cells)
    present, first = np.unique(codes, return_index=True)
    meanings = values.to_numpy(dtype=object)[first[present >= 0]]
    pairs = list(zip(meanings, distinct.tolist(), strict=True))
    if not any(_is_number(value) and _loses(value, cell) for value, cell in pairs):
        return values
    labels = [label_of(cell) if _is_number(value) else value for value, cell in pairs]
    written = np.array([*labels, math.nan], dtype=object)[codes]
    return pd.Series(written, values.index, object, values.name)


def _is_number(value: Any) -> bool:
    return isinstance(value, float) and not math.isnan(value)


def _loses(number: float, cell: Any) -> bool:
    """A decimal comma and the zeros of 1.0 are ways to save a number, and no part of a label."""
    return re.sub(r"\.0*$", "", label_of(cell).replace(",", ".")) != label_of(number)


def match_levels(cells: pd.Series, levels: Iterable[Any], reader: CellReader) -> pd.Series:
    """The level that each cell is; else its own label, or NaN if it is missing."""
    known = set(map(label_of, levels))
    by_meaning = defaultdict(list)
    for level in known:
        by_meaning[reader.meaning(level)].append(level)
    marks = {*reader.missing, *map(reader.meaning, reader.missing)}

    def match(cell: Any) -> Any:
        label, meaning = label_of(cell), reader.meaning(cell)
        if label and label in known and label not in marks:
            return label
        if label in marks or meaning in marks or pd.isna(meaning):
            return label if label in _NAMES - marks else math.nan
        if label_of(meaning) in known:
            return label_of(meaning)
        # A spreadsheet saves the level 010 as 10.
        return by_meaning[meaning][0] if len(by_meaning[meaning]) == 1 else label

    codes, distinct = pd.factorize(cells)
    labels = np.array([*map(match, distinct.tolist()), math.nan], dtype=object)
    return pd.Series(labels[codes], cells.index, object, cells.name)


def merge_spellings(column: pd.Series, notes: list[str]) -> pd.Series:
    """Take a rare "Rain." for a common "rain", but never Aa for AA, or Co for CO."""
    counts, slips = column.value_counts(), {}
    if len(counts) >= len(column) / 2:
        return column
    spellings = defaultdict(list)  # the commonest first
    for label in counts.index:
        spellings[label_key(label)].append(label)
    # Where one pair differs as AaBb does from AABB, letter case has a meaning in the whole column.
    case_tells = any(
        len(alike) > 1 and not all(map(_is_in_a_usual_case, alike)) for alike in spellings.values()
    )
    for key, (common, *others) in spellings.items():
        is_word = key in _SHORT_WORDS or len({*filter(str.isalpha, key)}) >= 3
        for label in others:
            same_case = _without_stop(label) == _without_stop(common)
            if 3 * counts[label] < counts[common] and (same_case or (is_word and not case_tells)):
                slips[label] = common
    if not slips:
        return column
    listed = ", ".join(f"{slip!r} as {common!r}" for slip, common in slips.items())
    notes.append(f"In {column.name!r}, read {listed}.")
    return column.mask(column.isin(list(slips)), column.map(slips))


def _is_in_a_usual_case(label: Any) -> bool:
    text = str(label)
    return text in (text.lower(), text.upper(), text.capitalize(), text.title())


def _without_stop(label: Any) -> str:
    return label_of(label).rstrip(".")
