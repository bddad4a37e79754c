"""Streaming a sheet of an .xlsx or .xlsm file.

calamine can only load a whole sheet, as a full rectangle, and does not show formulas. So the XML
is cut between rows here, and calamine reads each piece as a small workbook of its own. What the
cells mean, with their formats, dates and shared text, is still calamine's work.
"""

import contextlib
import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook

from studies.table.workbook.archive import (
    find_part,
    links_of,
    links_part,
    open_part,
    read_part,
    split_part,
)
from studies.table.workbook.cells import (
    Area,
    DamagedError,
    Row,
    check_column,
    column_of,
    filled_rows,
)
from swarm_checks import InputError

_PIECE_BYTES, _PIECE_ROWS, _MAX_TEXT_BYTES = 2**23, 10_000, 200_000_000
_DATA = re.compile(rb"<(\w+:|)sheetData\b[^>]*?(/?)>")
_ROW_NUMBER = re.compile(rb"""\sr\s*=\s*["'](\d+)""")
_COLUMN = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)""")
_FAR_COLUMN = re.compile(rb"""r=["']([A-Z][A-Z][A-Z])\d+["'][^>]*+(?<!/)>(?!</)""")
_TEXT_RESULT = re.compile(rb"""\st\s*=\s*["'](?:str|inlineStr)["']""")
_MERGE = re.compile(rb"""mergeCell\s[^>]*?ref\s*=\s*["']([A-Z]+)(\d+):([A-Z]+)(\d+)""")


class XlsxBook:
    def __init__(self, path: Path, archive: zipfile.ZipFile, main: str) -> None:
        self.path, self.visible, self.parts = path, dict[str, bool](), dict[str, str]()
        links, root = links_of(archive, main), ElementTree.fromstring(read_part(archive, main))
        for sheet in root.iterfind("{*}sheets/{*}sheet"):
            key = next((value for name, value in sheet.items() if name.endswith("}id")), "")
            if key in links and links[key].kind == "worksheet":
                self.parts[sheet.get("name", "")] = links[key].part
                self.visible[sheet.get("name", "")] = sheet.get("state", "visible") == "visible"
        # Libraries that cannot calculate ask Excel to do so. Excel drops the request on saving.
        self.awaits_calculation = any(
            settings.get("fullCalcOnLoad") in ("1", "true")
            for settings in root.iterfind("{*}calcPr")
        )
        names = ["_rels/.rels", main, links_part(main)]
        names += [
            part.filename
            for part in archive.infolist()
            if part.filename.lower().endswith(("styles.xml", "sharedstrings.xml"))
        ]
        size = sum(find_part(archive, name).file_size for name in names)
        if size > _MAX_TEXT_BYTES:
            raise InputError(
                f"{path} holds {size // 10**6:,} MB of distinct text; the limit for a workbook is "
                f"{_MAX_TEXT_BYTES // 10**6} MB. Save the sheet as .csv."
            )
        self._shell = io.BytesIO()
        with zipfile.ZipFile(self._shell, "w") as shell:
            for name in names:
                shell.writestr(name, read_part(archive, name))
        # Every piece pays for reading the shared text again, so much text asks for larger pieces.
        self.piece_bytes = min(max(_PIECE_BYTES, size), 4 * _PIECE_BYTES)

    def sheet(self, name: str) -> XlsxSheet:
        return XlsxSheet(self, name)

    def read_piece(self, name: str, xml: bytes) -> Iterator[Row]:
        file = io.BytesIO(self._shell.getvalue())
        with zipfile.ZipFile(file, "a") as small:
            small.writestr(self.parts[name], xml)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as book:
            return filled_rows(book.get_sheet_by_name(name, load_merged_cells=False))


class XlsxSheet:
    """Opening one looks through all its XML without parsing it, as the merges come last."""

    def __init__(self, book: XlsxBook, name: str) -> None:
        self._book, self._name = book, name
        self._head = self._prefix = self._tail = b""
        self.n_rows = 0
        self.uncalculated: tuple[int, int] | None = None
        self._zeros: dict[int, int | None] = {}  # by column: the first row, if all store 0
        self._kept: list[tuple[int, bytes]] = []  # a small sheet is unpacked only once
        size = 0
        for number, xml in self._xml_rows():
            self.n_rows, size = self.n_rows + 1, size + len(xml)
            if size <= _PIECE_BYTES:
                self._kept.append((number, xml))
            if far := _FAR_COLUMN.findall(xml):
                check_column(name, number, column_of(max(far)))
            if self.uncalculated is None and b"<%bf" % self._prefix in xml:
                self._check_formulas(number, xml)
        # One 0 among other results is a result. A column of nothing else was never calculated.
        zeros = [(row, column) for column, row in self._zeros.items() if row is not None]
        self.uncalculated = self.uncalculated or min(zeros, default=None)
        self.merges = [
            Area(int(top) - 1, column_of(left), int(bottom) - 1, column_of(right))
            for left, top, right, bottom in _MERGE.findall(self._tail)
        ]

    def rows(self) -> Iterator[Row]:
        piece, first, size = list[bytes](), 0, 0
        for number, xml in self._kept if len(self._kept) == self.n_rows else self._xml_rows():
            # The span counts, and not only the size, because calamine fills in the empty rows.
            if piece and (size > self._book.piece_bytes or abs(number - first) >= _PIECE_ROWS):
                yield from self._read(piece)
                piece, size = [], 0
            first, size = first if piece else number, size + len(xml)
            piece.append(
                b'<%brow r="%d">%b</%brow>' % (self._prefix, number + 1, xml, self._prefix)
            )
        if piece:
            yield from self._read(piece)

    def _read(self, piece: list[bytes]) -> Iterator[Row]:
        end = b"</%bsheetData></%bworksheet>" % (self._prefix, self._prefix)
        return self._book.read_piece(self._name, b"".join([self._head, *piece, end]))

    def _xml_rows(self) -> Iterator[tuple[int, bytes]]:
        """The place and the cells of each row that has a value or a formula."""
        with contextlib.ExitStack() as stack:
            archive = stack.enter_context(zipfile.ZipFile(self._book.path))
            part = stack.enter_context(open_part(archive, self._book.parts[self._name]))
            start = b""
            while not (data := _DATA.search(start)):
                if not (block := part.read(max(2**16, len(start)))):
                    raise DamagedError(f"the sheet {self._name!r} has no place for cells")
                start += block
            if data[2]:
                return
            self._head, self._prefix = start[: data.end()], (prefix := data[1])
            row_tag = re.compile(rb"<%brow\b([^>]*?)(/?)>" % prefix)
            content = re.compile(rb"<%b(?:v(?:\s[^>]*)?(?<!/)>[^<]|is\b|f\b)" % prefix)
            number, xml = -1, b""
            for xml in split_part(part, b"</%brow>" % prefix, start[data.end() :]):
                for tag in row_tag.finditer(xml):
                    stated = _ROW_NUMBER.search(tag[1])
                    number = int(stated[1]) - 1 if stated else number + 1
                    if not tag[2]:
                        if content.search(xml, tag.end()):
                            yield number, xml[tag.end() :]
                        break
            if b"</%bsheetData" % prefix not in xml:
                raise DamagedError(f"the sheet {self._name!r} breaks off")
            self._tail = xml

    def _check_formulas(self, number: int, xml: bytes) -> None:
        prefix, column = self._prefix, -1
        stored = re.compile(rb"<%b(?:v|is)\b[^>]*>([^<]*)" % prefix)
        for cell in re.split(rb"<%bc\b" % prefix, xml)[1:]:
            attributes, _, inside = cell.partition(b">")
            stated = _COLUMN.search(attributes)
            column = column_of(stated[1]) if stated else column + 1
            if b"<%bf" % prefix not in inside:
                continue
            value = stored.search(inside)
            # A formula that gives "" says that its result is text, and stores that empty text.
            if value is None or not (value[1].strip() or _TEXT_RESULT.search(attributes)):
                self.uncalculated = number, column
                return
            if self._book.awaits_calculation:
                self._zeros[column] = self._zeros.get(column, number) if value[1] == b"0" else None
