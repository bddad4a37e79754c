"""The parts of a zipped workbook, and the links between them."""

import posixpath
import zipfile
from collections.abc import Iterator
from typing import IO, NamedTuple
from xml.etree import ElementTree

from studies.table.workbook.cells import DamagedError

_BLOCK_BYTES = 2**20


class Link(NamedTuple):
    kind: str  # such as "worksheet" or "styles"
    part: str


def find_part(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    """Writers differ in the case of the names, and in the direction of their slashes."""
    for part in archive.infolist():
        if part.filename.replace("\\", "/").lower() == name.replace("\\", "/").lower():
            return part
    raise DamagedError(f"its part {name} is missing")


def open_part(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    part = find_part(archive, name)
    try:
        return archive.open(part)
    except RuntimeError as error:  # zipfile's word for a password or an unknown compression
        raise DamagedError(str(error)) from error


def read_part(archive: zipfile.ZipFile, name: str) -> bytes:
    with open_part(archive, name) as part:
        return part.read()


def split_part(part: IO[bytes], mark: bytes, start: bytes = b"") -> Iterator[bytes]:
    """What `split` would give for `start` and the rest of the part, without holding it all."""
    while block := part.read(max(_BLOCK_BYTES, len(start))):
        *whole, start = (start + block).split(mark)
        yield from whole
    yield from start.split(mark)


def links_part(name: str) -> str:
    folder, file = posixpath.split(name)
    return posixpath.join(folder, "_rels", f"{file}.rels")


def links_of(archive: zipfile.ZipFile, name: str) -> dict[str, Link]:
    """A part's links by their ids. The name "" stands for the whole package."""
    folder = posixpath.dirname(name)
    return {
        link.get("Id", ""): Link(
            posixpath.basename(link.get("Type", "")),
            posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/"),
        )
        for link in ElementTree.fromstring(read_part(archive, links_part(name)))
    }


def main_part(archive: zipfile.ZipFile) -> str:
    """The part that lists the sheets. Its name tells the format, where the file's may lie."""
    if "content.xml" in archive.namelist():
        return "content.xml"
    for link in links_of(archive, "").values():
        if link.kind == "officeDocument":
            return link.part
    raise DamagedError("it holds no workbook")
