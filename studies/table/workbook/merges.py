"""What merged cells mean: a title, a header of several rows, or one value for several cells."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from rvm.tabular import label_of, looks_numeric
from studies.table.workbook.cells import Area, Row

_ROWS_EXAMINED, _LONGEST_GROUP_NAME = 100, 3  # rows, and words


class Merges:
    def __init__(self, areas: list[Area], sample: list[list[Any]]) -> None:
        self._areas, self._sample = sorted(areas), sample
        self._header: dict[int, list[Any]] = {}  # the rows that replace those of the sheet
        self._first_row = 0  # of the data; the merges above it are titles or names
        self.notes: list[str] = []
        # A column that only widens its neighbour is no column of the table, and stays empty.
        full = [row for row in sample if not _is_lone(row)] if areas else []
        self._columns = [p for p, cells in enumerate(zip(*full, strict=True)) if _count(cells)]
        self._owners = {
            (row, column): area
            for area in self._areas
            if area.top < min(len(sample), _ROWS_EXAMINED)
            for row in range(area.top, min(area.bottom + 1, len(sample)))
            for column in self._columns
            if area.left <= column <= area.right and self._own(area.top, area.left) != ""
        }
        if self._owners:
            self._find_header()

    def apply(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows with one header row, and with the data's merged values in all their cells."""
        if not self._areas:
            yield from rows
            return
        waiting = [area for area in reversed(self._areas) if area.top >= self._first_row]
        running: list[tuple[Area, Any]] = []
        columns = set(self._columns)
        for number, cells in rows:
            cells = list(self._header.get(number, cells))
            running = [(area, value) for area, value in running if area.bottom >= number]
            while waiting and waiting[-1].top <= number:
                area = waiting.pop()
                value = cells[area.left] if area.top == number and area.left < len(cells) else ""
                # Text across an otherwise empty row is a heading or a remark, and not data.
                is_banner = area.right > area.left and isinstance(value, str) and _is_lone(cells)
                if value != "" and (running or not is_banner):
                    running.append((area, value))
            for area, value in running:
                for column in columns.intersection(range(area.left, area.right + 1)):
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = value
            yield number, cells

    def _find_header(self) -> None:
        """Start from the first full row that tells its columns apart, and look up and down."""
        n_rows, needed = len(self._sample), max(0.6 * len(self._columns), 2)
        for top in range(min(n_rows, _ROWS_EXAMINED)):
            if _count(self._shown(top)) >= needed and not self._spans(top):
                break
        else:
            return
        bottom = top
        if self._has_number(top) and not self._continues(top) and self._is_complete(top - 1):
            top = bottom = top - 1
            if self._has_number(top):  # the data begins higher up, with merges of its own
                while self._is_complete(top - 1) and self._has_number(top - 1):
                    top -= 1
                self._first_row = top
                return
        while top > 0 and (self._continues(top) or self._names_groups(top - 1)):
            top -= 1
        if top == bottom and self._has_number(top):
            self._first_row = top
            return
        while bottom + 1 < n_rows and self._continues(bottom + 1):
            if self._has_number(bottom + 1):
                break
            bottom += 1
        self._first_row = top if top == bottom and not self._spans(top) else bottom + 1
        if self._first_row > top:
            self._join(range(top, bottom + 1))

    def _join(self, rows: range) -> None:
        names: list[Any] = [""] * len(self._sample[0])
        for column, *parts in zip(self._columns, *map(self._shown, rows), strict=True):
            names[column] = " ".join(dict.fromkeys(label_of(p).strip() for p in parts if p != ""))
        # One name merged over several columns, with no names below it, is numbered.
        counts, seen = Counter(names), Counter[str]()
        for column, name in enumerate(names):
            if name and counts[name] > 1 and column in self._spans(rows[-1]):
                seen[name] += 1
                names[column] = f"{name} {seen[name]}"
        last = max(row for row in rows if _count(self._sample[row]))
        self._header = {row: names if row == last else [""] * len(names) for row in rows}
        if last > rows[0]:
            self.notes.append(
                f"Joined the names in rows {rows[0] + 1} to {last + 1} into one header, "
                f"which counts as row {last + 1}."
            )

    def _own(self, row: int, column: int) -> Any:
        return self._sample[row][column] if column < len(self._sample[row]) else ""

    def _shown(self, row: int) -> list[Any]:
        """The table's cells in a row as the eye reads them."""
        areas = [self._owners.get((row, c), Area(row, c, row, c)) for c in self._columns]
        return [self._own(area.top, area.left) for area in areas]

    def _spans(self, row: int) -> list[int]:
        """The columns that share a merged cell with another column."""
        areas = {c: self._owners[row, c] for c in self._columns if (row, c) in self._owners}
        counts = Counter(areas.values())
        return [column for column, area in areas.items() if counts[area] > 1]

    def _continues(self, row: int) -> bool:
        """Whether a merged cell comes down from the row above."""
        areas = (self._owners.get((row, column)) for column in self._columns)
        return any(area and area.top < row for area in areas)

    def _has_number(self, row: int) -> bool:
        return any(map(looks_numeric, self._shown(row)))

    def _is_complete(self, row: int) -> bool:
        """Whether a row has merges across columns, leaves no column out, and is not a title."""
        if row < 0 or not self._spans(row):
            return False
        return "" not in self._shown(row) and len(set(self._shown(row))) > 1

    def _names_groups(self, row: int) -> bool:
        """Whether a row names groups of the columns below it, which a title does not."""
        if not self._spans(row):
            return False
        shown = self._shown(row)
        labels = {str(cell).strip() for cell in shown if cell != ""}
        if any(label.endswith(":") or ": " in label for label in labels):  # as in "Operator:"
            return False
        if len(labels) > 1:
            return True
        return shown[0] == "" and len(labels.pop().split()) <= _LONGEST_GROUP_NAME


def _count(cells: Iterable[Any]) -> int:
    return sum(cell != "" for cell in cells)


def _is_lone(cells: list[Any]) -> bool:
    return len(cells) - cells.count("") == 1
