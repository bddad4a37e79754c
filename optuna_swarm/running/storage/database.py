"""Reaching SQLite or PostgreSQL: settings, locks, transactions and their errors."""

import atexit
import contextlib
import os
import sqlite3
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import filelock
import optuna
import sqlalchemy as sa
from optuna.exceptions import StorageInternalError

from optuna_swarm.errors import StorageError
from optuna_swarm.running.storage import addresses, database_errors
from optuna_swarm.running.storage.file_uri import build_file_uri
from optuna_swarm.running.storage.interrupts import uninterrupted
from optuna_swarm.running.storage.waiting import Wait

RECONNECT_SECONDS = 300
OPENING_SECONDS = 4  # long enough for a restart, short enough for a mistyped URL
TRY_SECONDS = 1  # a database waits for a lock in silence, so it is asked in short tries
_CREATION_LOCK = 0x7377_6172_6D  # any number that other users of the server are unlikely to pick
_LIBPQ_DRIVERS = ("psycopg", "psycopg2", "psycopg2cffi")


_logger = optuna.logging.get_logger("optuna.swarm")
_engines: weakref.WeakSet[sa.Engine] = weakref.WeakSet()
_files_with_a_log: dict[Path, int] = {}  # with the process that opened each, which a fork is not


class _LoggingConnection(sqlite3.Connection):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # With a write-ahead log, readers and the writer never wait for each other. NORMAL syncs
        # at checkpoints only: a power cut can lose the last trials but cannot corrupt the file.
        self.execute("PRAGMA journal_mode=WAL")
        self.execute("PRAGMA synchronous=NORMAL")


def engine_options(url: sa.URL, *, write_ahead: bool = False) -> dict[str, Any]:
    """With `write_ahead`, an SQLite file has a write-ahead log until this process ends."""
    if (file := addresses.file_of(url)) is None:
        if url.get_driver_name() not in _LIBPQ_DRIVERS:
            return {"pool_pre_ping": True, "connect_args": {}}
        # Without the probes, a server that vanishes in mid-answer is awaited for hours.
        probes = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
        return {"pool_pre_ping": True, "connect_args": {"connect_timeout": 10, **probes}}
    if not write_ahead or addresses.is_read_only(url):
        return {"connect_args": {"timeout": TRY_SECONDS}}
    _files_with_a_log[file] = os.getpid()
    return {"connect_args": {"factory": _LoggingConnection, "timeout": TRY_SECONDS}}


@atexit.register
def _leave_plain_files() -> None:
    """Take the files out of write-ahead mode, in which a read-only folder cannot be read.

    SQLite refuses while another program has the file open, so the last worker does it. It is not
    done after each run, because a reader of a plain file would hold up the next one.
    """
    files = [file for file, pid in _files_with_a_log.items() if pid == os.getpid()]
    for engine in list(_engines) if files else ():
        engine.dispose()
    for file in files:
        address = f"{build_file_uri(file)}?mode=rw"
        with (
            contextlib.suppress(sqlite3.Error),
            contextlib.closing(sqlite3.connect(address, timeout=0, uri=True)) as last,
        ):
            last.execute("PRAGMA journal_mode=DELETE")


def lock_on_begin(engine: sa.Engine, url: sa.URL) -> None:
    """SQLite ignores FOR UPDATE, so a transaction that may write takes the write lock at once."""

    def begin(connection: sa.Connection) -> None:
        driver: Any = connection.connection.driver_connection
        if read_only or connection.get_execution_options().get("reading", False):
            driver.execute("BEGIN")
        else:
            # With a log this lets readers in. Without one it waits for them now, not at the commit.
            patiently(url, lambda: driver.execute("BEGIN EXCLUSIVE"))

    if engine.name == "sqlite":
        read_only = addresses.is_read_only(url)
        sa.event.listen(engine, "begin", begin)
        _engines.add(engine)


def exclusively[Outcome](url: sa.URL, work: Callable[[], Outcome]) -> Outcome:
    """Run `work` under a lock, or processes that start at once would all create the tables."""

    def attempt() -> Outcome:
        with _lock(url):
            return work()

    try:
        return patiently(url, attempt, OPENING_SECONDS)
    except StorageInternalError as error:  # the study's name was rejected
        raise database_errors.create_storage_error(url, error) from None


@contextlib.contextmanager
def exclusive(url: sa.URL) -> Iterator[None]:
    """The lock of `exclusively`, for work that is not to be tried again."""
    with uninterrupted(), explained(url), _lock(url):
        yield


def _lock(url: sa.URL) -> contextlib.AbstractContextManager[Any]:
    if (file := addresses.file_of(url)) is None:
        return _server_lock(url)
    if addresses.is_read_only(url):
        return contextlib.nullcontext()
    wait = Wait()
    while True:
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            lock = filelock.FileLock(file.with_name(f".{file.name}.lock"))
            return lock.acquire(timeout=0)
        except filelock.Timeout:
            pass
        except OSError as error:
            raise StorageError(f"Cannot write to {file.parent}: {error.strerror}.") from error
        wait.for_lock(file)


@contextlib.contextmanager
def _server_lock(url: sa.URL) -> Iterator[None]:
    try:
        engine = sa.create_engine(url, poolclass=sa.NullPool, **engine_options(url))
    except ImportError as error:
        driver = url.get_driver_name()
        package = {"psycopg": '"psycopg[binary]"'}.get(driver, driver)
        raise StorageError(
            f"PostgreSQL needs its driver. Install it with: pip install {package}"
        ) from error
    try:
        connection = engine.connect()
    except TypeError as error:  # the URL's query parameters become keyword arguments
        raise StorageError(
            f"The driver {url.get_driver_name()} rejects a parameter of the URL: {error}."
        ) from None
    with connection, connection.begin():
        wait = Wait()
        while not connection.scalar(sa.select(sa.func.pg_try_advisory_xact_lock(_CREATION_LOCK))):
            wait.for_lock(addresses.shown(url))
        yield


@contextlib.contextmanager
def explained(url: sa.URL) -> Iterator[None]:
    """Turn a database's error into a `StorageError` that gives advice and shows no password.

    Rejected data is the caller's error, and raises `StorageInternalError` as in Optuna. It fails
    one trial, whereas a trial that meets a `StorageError` is run again.
    """
    try:
        yield
    except database_errors.ERRORS as error:
        if not database_errors.is_data_rejected(error):
            raise database_errors.create_storage_error(url, error) from None
        cause = database_errors.describe_cause(error)
        raise StorageInternalError(f"The database rejected the data: {cause}.") from error


def transact[Outcome](
    engine: sa.Engine, url: sa.URL, work: Callable[[sa.Connection], Outcome], reading: bool
) -> Outcome:
    """Run `work` in a transaction.

    It is tried again while the database is locked or away, so it must be safe to repeat.
    """

    def attempt() -> Outcome:
        with engine.connect() as connection, connection.execution_options(reading=reading).begin():
            if engine.name == "postgresql":
                connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{TRY_SECONDS}s'")
            return work(connection)

    return patiently(url, attempt, RECONNECT_SECONDS)


@uninterrupted()
def patiently[Outcome](url: sa.URL, attempt: Callable[[], Outcome], seconds: float = 0) -> Outcome:
    """Try again while the database is locked, and for `seconds` while a server is away."""
    wait = Wait()
    while True:
        try:
            return attempt()
        except database_errors.ERRORS as error:
            is_away = url.get_backend_name() != "sqlite" and database_errors.is_unreachable(error)
            if database_errors.is_locked(error):
                wait.for_lock(addresses.shown(url))
            elif is_away and wait.seconds < seconds:
                wait.mention(f"the server of {addresses.shown(url)} to answer")
                wait.pause(min(0.1 + wait.seconds, 1.0))
            else:
                with explained(url):
                    raise


def checkpoint(engine: sa.Engine, url: sa.URL, *, last: bool) -> None:
    """Move SQLite's log into the main file, so that a copy of that file alone holds the trials.

    The `last` one of a run gives readers a moment to finish, and warns if they do not.
    """
    if engine.name != "sqlite" or addresses.is_read_only(url):
        return
    with explained(url), contextlib.closing(engine.raw_connection()) as connection:
        cursor = connection.cursor()
        if cursor.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
            return
        if last:
            cursor.execute(f"PRAGMA busy_timeout={1000 * TRY_SECONDS}")
        cursor.execute(f"PRAGMA wal_checkpoint({'FULL' if last else 'PASSIVE'})")
        _, n_pages, n_moved = cursor.fetchall()[0]
    if last and n_moved < n_pages:
        file = addresses.shown(url)
        _logger.warning(
            f"Another program is reading {file}, so the last trials are still in {file}-wal. "
            "Until it has closed the file, a copy needs both."
        )
