"""Finding a table in a file's first rows: the header and the columns."""

import itertools
import operator
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rvm.tabular import Reading, label_of, looks_missing, looks_numeric, name_key, rough_number
from swarm_checks import InputError

ROWS_EXAMINED = 100

Row = Sequence[Any]


@dataclass(frozen=True)
class Layout:
    names: dict[int, str]  # by position in the row, for the columns that hold or name something
    first_row: int  # of the data, from 0
    header: Row  # as written; empty if there is none
    notes: list[str]


def find_layout(rows: Sequence[Row], header_row: int | None, trained: Reading | None) -> Layout:
    """`header_row` counts from 1; 0 says that there is none, and None asks to find it."""
    filled = [number for number, row in enumerate(rows) if count_filled(row)]
    if not filled:
        raise InputError("The file holds no table: it is empty.")
    if header_row is None:
        header_at, first_row = _find_header(rows[: filled[0] + ROWS_EXAMINED])
        if trained:
            header_at, first_row = _as_in_training(rows, header_at, first_row, trained)
    elif header_row > len(rows):
        raise InputError(f"--header-row is {header_row}, but the table does not start that late.")
    else:
        header_at, first_row = header_row - 1 if header_row else None, header_row

    header = [] if header_at is None else rows[header_at]
    names = [as_name(cell) for cell in header]
    body = [row for row in rows[first_row:] if count_filled(row)]
    used = {place for row in body for place, cell in enumerate(row) if cell != ""}
    if names and names[0].startswith("# "):  # as numpy.savetxt writes it
        names[0] = names[0][2:]
    elif names[:1] == ["#"] and max(used, default=0) == len(names) - 2:
        del names[0]
    if names and max(used, default=0) >= len(names):
        # R leaves its first column, of distinct row names, out of the header.
        one_more = all(len(row) == len(names) + 1 for row in body)
        if not (one_more and len({row[0] for row in body}) == len(body) and _row_names(body)):
            number = next(
                n for n in range(first_row, len(rows)) if count_filled(rows[n][len(names) :])
            )
            raise too_many_cells(number + 1, len(names))
        names.insert(0, "row")

    places = sorted(used | {place for place, name in enumerate(names) if name})
    if trained and not header:
        places = _with_blank_columns(places, max(map(len, body), default=0), trained)
    named = {
        place: (names[place] if place < len(names) else "") or f"column {number}"
        for number, place in enumerate(places, 1)
    }
    check_unique_names(named.values())
    notes = []
    if skipped := [n + 1 for n in filled if n < first_row and n != header_at]:
        notes.append(f"Skipped as titles or units: row {', '.join(map(str, skipped))}.")
    if header_at is None:
        notes.append("The file has no header, so its columns are numbered from 1.")
    return Layout(named, first_row, header, notes)


def check_unique_names(names: Iterable[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"Two columns are named {repeated[0]!r}. Rename or remove one of them.")


def too_many_cells(row: object, n_columns: int) -> InputError:
    return InputError(
        f"Row {row} has more cells than the table's {n_columns} columns. Put quotes around cells "
        "that hold the delimiter, or give the header's row with --header-row."
    )


def _find_header(rows: Sequence[Row]) -> tuple[int | None, int]:
    """The header's row, if there is one, and the data's first row.

    A header is a full row with words above the columns of numbers. Titles are narrower than the
    table, and rows without a number just below the header hold units.
    """
    filled = [row for row in rows if count_filled(row)]
    lower = filled[len(filled) // 2 :]
    extent = Counter(len(row) for row in lower).most_common(1)[0][0]
    columns = [[row[place] for row in lower if place < len(row)] for place in range(extent)]
    width = sum(count_filled(column) > 0 for column in columns)
    numeric = [place for place, column in enumerate(columns) if operator.gt(*_count(column))]
    numbers, words = zip(
        *(_count([row[place] for place in numeric if place < len(row)]) for row in rows),
        strict=True,
    )
    wide = [
        n
        for n, row in enumerate(rows)
        if count_filled(row) >= max(0.6 * width, min(width, 2))
        and not count_filled(row[extent + 1 :])
    ] or [rows.index(filled[0])]
    if not numeric:
        return wide[0], wide[0] + 1

    wordy = [n for n in wide if words[n] > numbers[n]]
    data = [n for n in wide if n not in wordy]
    # A header may stand behind "#" too, but it is not narrower than the table.
    wordy = [n for n in wordy if len(rows[n]) >= extent or str(rows[n][0])[:2] != "# "] or wordy
    # A line such as "Rows,308" above the header may look like data, but three in a row do not.
    runs = (a for a, b in zip(data, data[2:], strict=False) if not any(a < n < b for n in wordy))
    settled = next(runs, data[-1] if data else len(rows))
    if wordy := [n for n in wordy if n < settled]:
        wordy = [n for n in wordy if rows[n] not in rows[:n]] or wordy  # not a repeated header
        block = [n for count, n in enumerate(reversed(wordy)) if n == wordy[-1] - count][::-1]
        # The first of the fullest, where one name may be blank, as above a data frame's index.
        header = max(block, key=lambda n: min(len({*rows[n]} - {""}), width - 1))
        first_row = wordy[-1] + 1
        if first_row < len(rows) and not numbers[first_row] and "-" in rows[first_row]:
            first_row += 1
        return header, first_row
    if axes := list(itertools.takewhile(lambda n: _is_axis(rows[n], numeric, lower), wide)):
        return axes[0], axes[-1] + 1  # a second axis gives the first in other units
    names = [as_name(cell) for cell in rows[wide[0]] if cell != ""]
    if words[wide[0]] or (len(names) > 2 and names == [*map(str, range(len(names)))]):
        return wide[0], wide[0] + 1  # names that are mostly numbers, such as wavelengths
    return None, min(
        [wide[0], *(n for n, row in enumerate(rows) if numbers[n] == count_filled(row) > 0)]
    )


def _is_axis(row: Row, numeric: Sequence[int], data: Sequence[Row]) -> bool:
    """Whether a row's numbers name the columns, as wavelengths do.

    Such numbers rise or fall from column to column, and are unlike the data below them.
    """
    places = [place for place in numeric if place < len(row) and looks_numeric(row[place])]

    def numbers(cells: Row) -> list[float]:
        return [rough_number(cells[place]) if place < len(cells) else np.nan for place in places]

    def is_ordered(values: Any) -> bool:
        steps = np.sign(np.diff(values))  # rounding may make some neighbours equal
        return bool(abs(steps.sum()) == np.count_nonzero(steps) > len(steps) / 2)

    axis = np.array(numbers(row))
    if len(axis) < 3 or len(data) < (2 if len(axis) >= 10 else 5) or not is_ordered(axis):
        return False
    below = np.array([numbers(cells) for cells in data])
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    if any(map(is_ordered, below)):  # then a drifting log's first row would be far off too
        return bool((np.abs(axis) > 100 * np.fmax(np.abs(low), np.abs(high))).all())
    is_far = np.maximum(low - axis, axis - high) > 3 * (high - low)
    return bool(is_far.all()) or (len(axis) >= 10 and len(data) >= 5)


def _as_in_training(
    rows: Sequence[Row], header_at: int | None, first_row: int, trained: Reading
) -> tuple[int | None, int]:
    """The header's row and the data's first, given the names that the model knows."""
    known = set(map(name_key, trained.columns))

    def n_known(number: int) -> int:
        return len(known & {name_key(as_name(cell).removeprefix("# ")) for cell in rows[number]})

    best = max(range(min(first_row + 1, len(rows))), key=n_known)
    if best != header_at and 2 * n_known(best) > max(len(known) - 1, count_filled(rows[best])):
        return best, max(best + 1, first_row)
    if header_at is None or trained.has_header or n_known(header_at):
        return header_at, first_row
    # Without numbers below it, nothing but its place made the first row a header.
    has_numbers = any(_count(row)[0] for row in rows[first_row : first_row + ROWS_EXAMINED])
    return (header_at, first_row) if has_numbers else (None, header_at)


def _with_blank_columns(used: list[int], extent: int, trained: Reading) -> list[int]:
    """The columns of a file with no header, in which a blank one may stand for one of the model's.

    Training gives no number to a blank column, so only as many are kept as the model lacks.
    """
    n_lacking = len(trained.columns) - len(used)
    blank = [place for place in range(extent) if place not in used]
    if n_lacking <= 0 or not blank:
        return used
    if n_lacking == 1 and trained.target in trained.columns:
        at = trained.columns.index(trained.target)
        if slots := [place for place in blank if sum(other < place for other in used) == at]:
            return sorted([*used, slots[0]])
    # A delimiter at the end of each line looks like a blank last column.
    is_in_doubt = n_lacking == 1 and trained.target and blank[0] > max(used, default=0)
    if is_in_doubt or max(used, default=0) >= len(trained.columns):
        raise InputError(
            f"The file has no header, and its blank columns leave open which of the model's "
            f"{len(trained.columns)} columns it holds. Add a header with their names, such as "
            f"{trained.columns[0]!r}."
        )
    return sorted(used + blank[:n_lacking])


def _row_names(body: Sequence[Row]) -> bool:
    """Whether the rows begin with words, or with their own numbers."""
    numbered = all(row[0] == str(number) for number, row in enumerate(body, 1))
    return numbered or not any(looks_numeric(row[0]) for row in body)


def count_filled(row: Row) -> int:
    return sum(cell != "" and not str(cell).isspace() for cell in row)


def _count(cells: Sequence[Any]) -> tuple[int, int]:
    """How many are numbers, and how many are words."""
    present = [looks_numeric(cell) for cell in cells if not looks_missing(cell)]
    return sum(present), len(present) - sum(present)


def as_name(cell: Any) -> str:
    return " ".join(label_of(cell).split())
