"""The URI by which SQLite opens a file."""

import os
from pathlib import PurePath
from urllib.parse import quote


def build_file_uri(path: PurePath) -> str:
    """Return the URI of the absolute `path`, with an empty authority.

    `Path.as_uri` puts the server of a UNC path in the authority, which SQLite rejects.
    """
    text = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{text}" if text.startswith("/") else f"file:///{text}"
