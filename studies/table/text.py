"""A file of delimited text: its encoding, its delimiter and its rows."""

import codecs
import functools
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import chardet
import numpy as np
import pandas as pd

from rvm.tabular import looks_numeric
from studies.table.layout import ROWS_EXAMINED, count_filled
from studies.table.lines import Rows
from studies.table.plain import read_plain
from studies.table.wording import listed_rows

DELIMITERS = ("\t", ";", ",", "|", " ")  # in order of preference, at equal merit
_SAMPLE_BYTES = 2**23
# Those that Excel writes in the West, China and Japan. More would be mistaken for each other.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "gb18030", "cp932"]


class TextFile:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self._path, self.notes = path, list[str]()
        with path.open("rb") as file:
            head = file.read(_SAMPLE_BYTES)
        self.encoding = encoding or _detect_encoding(head)
        if not (encoding or self.encoding.lower().startswith("utf")):
            self.notes.append(f"Read as {self.encoding}; --encoding chooses another.")
        # The sample may end inside a character, which an incremental decoder holds back.
        text = codecs.getincrementaldecoder(self.encoding)().decode(head).lstrip("\ufeff")
        found = re.finditer(r"[^\r\n]*(?:\r\n?|\n|$)", text[:2_000_000])
        lines = [line[0] for line in itertools.islice(found, 1002)]
        lines = lines[:1000] if len(text) <= 2_000_000 else lines[:-2]
        self.delimiter = _find_delimiter(lines)
        self.sample = list(Rows(lines, self.delimiter))

    def is_far_longer_than(self, n_rows: int) -> bool:
        """A quick look, without parsing, that allows for titles and line breaks in cells."""
        with self._path.open(encoding=self.encoding, errors="replace") as file:
            lines = (
                line for line in file if line.strip(',;|"\t \r\n\0') and line.count('"') % 2 == 0
            )
            return next(itertools.islice(lines, n_rows + n_rows // 20, None), None) is not None

    def chunks(self, n_rows: int, plain_from: float = math.inf) -> Iterator[pd.DataFrame]:
        """From the row `plain_from` on, a chunk may be as `read_plain` gives it."""
        widths = Counter(len(row) for row in self.sample if row)
        width, usual, start = max(widths), widths.most_common(1)[0][0], 0
        with self._path.open(encoding=self.encoding, newline="") as file:
            rows = Rows(itertools.chain([file.readline().lstrip("\ufeff")], file), self.delimiter)
            remaining = iter(rows)
            as_plain = functools.partial(read_plain, delimiter=self.delimiter, width=width)
            while True:
                if start >= plain_from and (plain := rows.take_lines(n_rows, as_plain)) is not None:
                    yield plain.set_axis(range(start, start := start + len(plain)))
                    continue
                cells: list[str] = []  # one flat list gives the garbage collector little to do
                for row in itertools.islice(remaining, n_rows):
                    if len(row) == usual == width:
                        cells += row
                        cells.append("")
                        continue
                    cells += row if len(row) == usual else self._whole_if_comment(row)[:width]
                    # One column is spare, to notice a row that is too long.
                    cells += [""] * (width - len(cells) % (width + 1))
                    cells.append("" if len(row) <= width else self._surplus(row, width))
                if not cells:
                    break
                grid = np.array(cells, dtype=object).reshape(-1, width + 1)
                yield pd.DataFrame(grid, range(start, start := start + len(grid)), dtype=object)
        notes = {
            "Quoted cells run over several lines in {}.": rows.joined,
            "A lone quote mark was kept as a character in {}.": rows.with_lone_quote,
        }
        found = [note.format(listed_rows(numbers)) for note, numbers in notes.items() if numbers]
        self.notes += [note for note in found if note not in self.notes]

    def _whole_if_comment(self, row: list[str]) -> list[str]:
        """A comment among the rows is one cell, even if its words hold the delimiter."""
        if row and (row[0] + " ").startswith("# ") and not any(map(looks_numeric, row[1:])):
            return [self.delimiter.join(row)]
        return row

    def _surplus(self, row: list[str], width: int) -> str:
        return "".join(self._whole_if_comment(row)[width:])


def _find_delimiter(lines: Sequence[str]) -> str:
    """The one that gives the most rows of one width, and the most cells that are numbers."""

    def merit(delimiter: str) -> float:
        rows = [row for row in Rows(lines[:ROWS_EXAMINED], delimiter) if count_filled(row)]
        width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
        if width < 2:
            return 0.0
        cells = [cell for row in rows[-20:] for cell in row[:50] if cell.strip()]
        numeric = sum(map(looks_numeric, cells)) / max(len(cells), 1)
        # Split at a rare mark, cells hold commas and spaces; the other way round is unlikely.
        rarer = DELIMITERS[: DELIMITERS.index(delimiter)]
        torn = sum(any(mark in cell for mark in rarer) for cell in cells) / max(len(cells), 1)
        return count / len(rows) * (0.2 + numeric) * (1 - 0.9 * torn)

    best = max(DELIMITERS, key=merit)
    return best if merit(best) > 0.15 else ","


def _detect_encoding(head: bytes) -> str:
    # Lines of numbers would drown the few words that tell encodings apart. In UTF-16, which has
    # zero bytes, every line tells.
    if b"\0" not in head:
        lines = b"\n".join(line for line in head.splitlines() if not line.isascii())
        # No character of several bytes holds a control, a space or one of these marks.
        words = dict.fromkeys(re.split(rb"[\x00-/:-?]+", lines))
        head = b" ".join(word for word in words if not word.isascii())
    found = chardet.detect(head, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise UnicodeError("it does not look like text")
    return found["encoding"].replace("ascii", "utf-8")  # the rest of the file may not be ASCII
