"""Classifying the errors of SQLite and of PostgreSQL's drivers."""

import sqlite3
from collections.abc import Iterator

import sqlalchemy as sa
from optuna.exceptions import StorageInternalError

from optuna_swarm.errors import StorageError, hide_password
from optuna_swarm.running.storage import addresses

ERRORS = (sa.exc.SQLAlchemyError, sqlite3.Error, StorageInternalError)

# SQLSTATE codes and their prefixes.
_LOCK_NOT_AVAILABLE = "55P03"
_DATA_EXCEPTION = "22"
_CONNECTION_LOST = ("08", "57P")


def is_locked(error: BaseException) -> bool:
    *_, root = _walk_causes(error)
    code = getattr(root, "sqlite_errorcode", 0) & 0xFF
    return _get_sqlstate(error) == _LOCK_NOT_AVAILABLE or code == sqlite3.SQLITE_BUSY


def is_data_rejected(error: BaseException) -> bool:
    """Return whether a value does not fit its column, so that a retry would fail too."""
    is_data_error = any(isinstance(cause, sa.exc.DataError) for cause in _walk_causes(error))
    return is_data_error or _get_sqlstate(error).startswith(_DATA_EXCEPTION)


def is_unreachable(error: BaseException) -> bool:
    """Return whether `error` may mean that the server is down or restarting."""
    if isinstance(error, (sa.exc.OperationalError, sa.exc.InterfaceError, StorageInternalError)):
        return not is_data_rejected(error)
    return _get_sqlstate(error).startswith(_CONNECTION_LOST)


def describe_cause(error: BaseException) -> str:
    """Return the first line of the driver's message."""
    *_, root = _walk_causes(error)
    return _get_pg8000_fields(root).get("M", str(root)).partition("\n")[0]


def create_storage_error(url: sa.URL, error: BaseException) -> StorageError:
    advice = "Check the server and the URL"
    if url.get_backend_name() == "sqlite":
        advice = "Check that the disk has room and that the file is a writable study"
    message = (
        f"Cannot use {addresses.shown(url)}: {describe_cause(error)}. {advice}, "
        "then run again: finished trials are kept."
    )
    return StorageError(hide_password(message))


def _walk_causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _get_sqlstate(error: BaseException) -> str:
    *_, root = _walk_causes(error)
    state = getattr(root, "sqlstate", None) or getattr(root, "pgcode", None)
    return state or _get_pg8000_fields(root).get("C", "")


def _get_pg8000_fields(error: BaseException) -> dict[str, str]:
    """pg8000 passes the fields of the server's error response as the exception's argument."""
    return error.args[0] if error.args and isinstance(error.args[0], dict) else {}
