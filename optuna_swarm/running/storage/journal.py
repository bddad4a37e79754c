"""Optuna's journal file, with locks that a kill does not leave shut."""

import contextlib
import functools
import json
import os
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path

from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend

from optuna_swarm import optuna_private
from optuna_swarm.errors import StorageError
from optuna_swarm.running.storage.file_uri import build_file_uri
from optuna_swarm.running.storage.guarded import Guarded
from optuna_swarm.running.storage.interrupts import uninterrupted
from optuna_swarm.running.storage.lock_file import LockFile

SUFFIXES = (".log", ".journal")

_FIRST_BYTES = b'{"op_code"'
_claims_in_this_process = threading.RLock()


def is_journal(path: Path) -> bool:
    """Whether this is a journal. A file's content decides, and a new file's name."""
    try:
        if path.stat().st_size:
            return not _is_database(path) and _begins_as_journal(path)
    except OSError:
        pass
    return path.suffix.lower() in SUFFIXES


def _is_database(path: Path) -> bool:
    # Only SQLite may open a database: closing it here would drop this process's locks on it.
    try:
        uri = f"{build_file_uri(path.absolute())}?immutable=1"
        with contextlib.closing(sqlite3.connect(uri, uri=True)) as connection:
            connection.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode != sqlite3.SQLITE_NOTADB
    return True


def _begins_as_journal(path: Path) -> bool:
    with path.open("rb") as file:
        return _FIRST_BYTES.startswith(file.read(len(_FIRST_BYTES)))


def open_journal(path: Path) -> JournalStorage:
    with explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        return JournalStorage(JournalFileBackend(str(path), _AppendLock(path)))  # type: ignore[arg-type]


def guard(storage: JournalStorage, name: str, study_id: int) -> Guarded:
    file = optuna_private.journal_file(storage)
    lock, explain = functools.partial(exclusive, file), functools.partial(explained, file)
    return Guarded(storage, name, study_id, file, lock, explain)


@contextlib.contextmanager
def exclusive(file: Path | None) -> Iterator[None]:
    """The lock under which a study is opened and a trial is claimed.

    A journal that is no file can only be locked against this process's own threads.
    """
    if file is None or not os.access(file.parent, os.W_OK):
        with _claims_in_this_process:
            yield
        return
    file = file.resolve()
    lock = LockFile(file.with_name(f".{file.name}.claim"))
    with uninterrupted():
        with explained(file):
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


@contextlib.contextmanager
def explained(file: Path | None) -> Iterator[None]:
    try:
        yield
    except StorageError:
        raise
    except (OSError, json.JSONDecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "a line of it is damaged"
        raise StorageError(
            f"Cannot use {file or 'the journal'}: {cause}. Check that the disk has room and that "
            "the file is a writable study, then run again: finished trials are kept."
        ) from error


class _AppendLock(LockFile):
    """The lock on writing a line. It has the name of Optuna's, so each shuts out the other."""

    def __init__(self, journal: Path) -> None:
        super().__init__(journal.with_name(f"{journal.name}.lock"))
        self._journal = journal

    def acquire(self) -> bool:
        super().acquire()
        try:
            self._cut_torn_line()
        except BaseException:
            self.release()
            raise
        return True

    def _cut_torn_line(self) -> None:
        """A full disk leaves half a line. Writing on after it would make the journal unreadable."""
        with self._journal.open("r+b") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            if file.read(1) not in (b"", b"\n"):
                file.seek(0)
                file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))
