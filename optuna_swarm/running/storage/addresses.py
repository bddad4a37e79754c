"""The address of a database, from what a user types to what SQLAlchemy reads."""

import contextlib
import os
import sqlite3
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import sqlalchemy as sa

from optuna_swarm.errors import hide_password
from optuna_swarm.running.storage.file_uri import build_file_uri
from swarm_checks import InputError


def parse_address(text: str) -> sa.URL:
    """The URL of a database. A plain path means an SQLite file, and stays relative if it is."""
    if "://" not in text:
        return sa.URL.create("sqlite", database=Path(text).expanduser().as_posix())
    kind = text.partition("://")[0].partition("+")[0]
    if kind not in ("sqlite", "postgresql", "postgres"):
        raise InputError("The storage must be a path, a sqlite:/// URL or a postgresql:// URL.")
    try:
        url = sa.make_url(text)
    except sa.exc.ArgumentError, ValueError:
        url = None  # the error would quote the password
    if url is None or (kind != "sqlite" and "@" in f"{url.host}{url.database}"):
        raise InputError(
            f"The storage URL {hide_password(text)} is malformed. In a password, write @ as %40."
        )
    if kind == "sqlite":
        if file_of(url) is None:
            raise InputError("The storage must be a file. In memory, use optuna.create_study.")
        return url
    return url.set(drivername=f"postgresql+{url.drivername.partition('+')[2] or 'psycopg'}")


def file_of(url: sa.URL) -> Path | None:
    """The file of an SQLite database. It is None for a server and for a database in memory."""
    name = url.database or ""
    if _is_uri(url):
        name = "" if url.query.get("mode") == "memory" else url2pathname(urlsplit(name).path)
    if url.get_backend_name() != "sqlite" or name in ("", ":memory:"):
        return None
    return Path(name).absolute()


def anchored(url: sa.URL) -> sa.URL:
    """The same database by an address that a change of the working folder does not affect."""
    if (file := file_of(url)) is None:
        return url
    return url.set(database=build_file_uri(file) if _is_uri(url) else str(file))


def shown(url: sa.URL) -> str:
    return str(file_of(url) or hide_password(url.render_as_string()))


def is_read_only(url: sa.URL) -> bool:
    if (file := file_of(url)) is None or not os.path.isfile(file):
        return False
    asked = _is_uri(url) and (url.query.get("mode") == "ro" or "immutable" in url.query)
    return asked or not (os.access(file, os.W_OK) and os.access(file.resolve().parent, os.W_OK))


def for_optuna(url: sa.URL) -> str:
    """The text with which `RDBStorage` reaches this database under the installed SQLAlchemy."""
    spellings = [url.render_as_string(hide_password=False)]
    if file := file_of(url):
        if is_read_only(url) and _needs_to_write_its_log(file):
            url = _as_uri(url, file).update_query_dict({"immutable": "1"})
        # Version 2.1 decodes %-escapes in a path. Version 2.0 does not, and so has no way to
        # write a question mark but in one of SQLite's own URIs.
        spellings = [f"sqlite:///{url.database}", url.render_as_string()]
        spellings = [text for text in spellings if sa.make_url(text) == url]
        spellings.append(_as_uri(url, file).render_as_string())
    return spellings[0].replace("{", "{{").replace("}", "}}")  # Optuna takes it as a format string


def _is_uri(url: sa.URL) -> bool:
    return "uri" in url.query and (url.database or "").startswith("file:")


def _as_uri(url: sa.URL, file: Path) -> sa.URL:
    return url.set(database=build_file_uri(file)).update_query_dict({"uri": "true"})


def _needs_to_write_its_log(file: Path) -> bool:
    """In write-ahead mode even a reader creates the log, unless told that nothing will change."""
    log = Path(f"{file.resolve()}-wal")
    if log.exists() and log.stat().st_size:
        return False  # it holds trials, which such a reader would miss
    try:
        reader = sqlite3.connect(f"{build_file_uri(file)}?mode=ro", timeout=0, uri=True)
        with contextlib.closing(reader):
            reader.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
    return False
