"""Finding the columns that options name."""

from collections.abc import Sequence

import pandas as pd

from rvm.tabular import find_name, name_key
from swarm_checks import InputError, first_few


def find_column(frame: pd.DataFrame, wanted: str, option: str) -> str:
    """By name; else by number from 1, as "last", or by a beginning that only one name has."""
    names: list[str] = list(frame.columns)
    key = name_key(wanted)
    if (name := find_name(wanted, names)) is not None:
        return str(name)
    if key == "last" or (key.isdecimal() and 1 <= int(key) <= len(names)):
        return names[-1 if key == "last" else int(key) - 1]
    with_unit = [
        n
        for n in names
        if name_key(n).removeprefix(key).lstrip()[:1] in ("(", "[") and name_key(n).startswith(key)
    ]
    if len(with_unit) == 1:
        return with_unit[0]
    listed = first_few(map(repr, names), 40)
    raise InputError(f"{option}: there is no column {wanted!r}. The columns are {listed}.")


def find_columns(frame: pd.DataFrame, lists: Sequence[str] | None, option: str) -> list[str]:
    """Each entry is one name, which may hold commas, or else several names."""
    return [
        find_column(frame, wanted, option)
        for entry in lists or ()
        for wanted in ([entry] if find_name(entry, frame.columns) else entry.split(","))
    ]
