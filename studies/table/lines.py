"""From lines of text to rows of cells, where a quote mark may be no more than a character.

A CSV parser takes a ditto mark for the start of a quoted cell, and puts every line up to the next
one into that cell. So lines are joined here only where they cannot be rows of their own.
"""

import csv
import itertools
import re
import statistics
from collections import deque
from collections.abc import Callable, Iterable, Iterator

_MOST_LINES_IN_A_CELL = 10_000
_INSIDE_QUOTES = r'(?:[^"]|"")*+'
_UP_TO_A_QUOTE = re.compile(_INSIDE_QUOTES + '"')


class Rows:
    """The rows of some lines, which can be gone through once."""

    def __init__(self, lines: Iterable[str], delimiter: str) -> None:
        self.joined: list[int] = []  # the rows, from 1, that take several lines
        self.with_lone_quote: list[int] = []
        self._lines, self._delimiter = iter(lines), delimiter
        self._put_back = deque[str]()
        self._to_parse: list[str] = []
        self._parser = csv.reader(
            iter(self._to_parse.pop, None), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        self._number = 0
        self._width = 0  # of the latest row that had several cells
        mark = re.escape(delimiter)
        self._end = re.compile(end := rf" *(?:{mark}|[\r\n]*\Z)")
        quoted, plain = rf'"(?P<quoted>{_INSIDE_QUOTES})"(?={end})', rf"(?P<plain>[^{mark}]*)"
        self._cell = re.compile(rf' *(?:{quoted}|(?P<open>"{_INSIDE_QUOTES}\Z)|{plain})')
        self._cell_or_ditto = re.compile(rf' *(?:(?!"{end}){quoted}|{plain})')

    def __iter__(self) -> Iterator[list[str]]:
        delimiter, padded = self._delimiter, self._delimiter + " "
        while (line := self._next_line()) is not None:
            self._number += 1
            text = line.rstrip("\r\n")
            if '"' in text:
                row = self._with_quotes(line)
            elif delimiter == " ":
                row = [cell for cell in text.replace("\t", " ").split(" ") if cell]
            elif padded in text or text[:1] == " ":
                row = [cell.lstrip(" ") for cell in text.split(delimiter)]
            else:
                row = text.split(delimiter) if text else []
            if len(row) > 1:
                self._width = len(row)
            yield row

    def take_lines[Read](self, count: int, read: Callable[[list[str]], Read | None]) -> Read | None:
        """Offer the next lines to `read`. If it makes nothing of them, they stay to be split."""
        if self._put_back:
            return None
        lines = list(itertools.islice(self._lines, count))
        if lines and (found := read(lines)) is not None:
            self._number += len(lines)
            return found
        self._put_back.extend(lines)
        return None

    def _next_line(self) -> str | None:
        return self._put_back.popleft() if self._put_back else next(self._lines, None)

    def _with_quotes(self, line: str) -> list[str]:
        try:  # the common case, at the speed of C
            self._to_parse.append(self._trimmed(line))
            row = next(self._parser)
            if len(row) == self._width:
                return row
        except csv.Error, IndexError:  # the second is the parser asking for another line
            pass
        (row, is_open), alone = self._split(line, self._cell), self._alone(line)
        if is_open and (joined := self._joined(line)):
            self.joined.append(self._number)
            return joined
        if is_open or len(alone) == self._width != len(row):
            self.with_lone_quote.append(self._number)
            return alone
        return row

    def _joined(self, line: str) -> list[str] | None:
        """The row that begins on this line and goes on below; None if the line stands alone."""
        lines, row, is_open = [line], list[str](), True
        while is_open and len(lines) < _MOST_LINES_IN_A_CELL:
            if (following := self._next_line()) is None:
                break
            lines.append(following)
            if closing := _UP_TO_A_QUOTE.match(following):
                if not self._end.match(following, closing.end()):
                    break
                row, is_open = self._split("".join(lines), self._cell)
                if self._are_rows(lines, len(row)):
                    is_open = True
                    break
        if not is_open:
            return row
        self._put_back.extendleft(reversed(lines[1:]))
        return None

    def _are_rows(self, lines: list[str], joined_width: int) -> bool:
        rows = [self._alone(line) for line in lines if line.strip()]
        widths = [len(row) for row in rows]
        if any(cell.strip() == '"' for cell in rows[0]):
            return statistics.median_low(widths) >= min(joined_width, self._width or joined_width)
        # Two lines of prose may well hold as many commas as a row, so this takes a third.
        # A doubled quote shows that a program wrote the cell, and closed what it opened.
        return len(rows) > 2 and '""' not in lines[0] and set(widths) == {self._width}

    def _alone(self, line: str) -> list[str]:
        return self._split(line, self._cell_or_ditto)[0]

    def _split(self, text: str, pattern: re.Pattern[str]) -> tuple[list[str], bool]:
        """The cells, and whether the last one opens a quote that it does not close."""
        text, cells, start = self._trimmed(text), [], 0
        while cell := pattern.match(text, start):
            quoted = cell["quoted"]
            cells.append(cell["plain"] or "" if quoted is None else quoted.replace('""', '"'))
            start = text.find(self._delimiter, cell.end()) + 1
            if not start:
                return cells, cell.lastgroup == "open"
        raise AssertionError("The pattern also matches an empty cell.")

    def _trimmed(self, text: str) -> str:
        return text.replace("\t", " ").strip() if self._delimiter == " " else text.rstrip("\r\n")
