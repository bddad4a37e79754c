"""From an address or a caller's storage to the storage that a run uses."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import optuna
from optuna.storages import BaseStorage, JournalStorage, RDBStorage

from optuna_swarm import optuna_private
from optuna_swarm.running.storage import journal, waiting
from optuna_swarm.running.storage.guarded import Guarded
from optuna_swarm.running.storage.leasing import LeasingQueue
from optuna_swarm.running.storage.portable import PortableQueue
from swarm_checks import InputError

Storage = str | os.PathLike[str] | JournalStorage


def dashboard_argument(storage: Storage) -> str:
    """The argument with which `optuna-dashboard` opens this storage.

    It is not quoted for a shell, and it has the URL's password: see `hide_password`.
    """
    if isinstance(storage, JournalStorage):
        if (file := optuna_private.journal_file(storage)) is None:
            raise InputError("Only a journal in a file has an address for the dashboard.")
        return str(file)
    if path := _journal_path(storage):
        # The dashboard would take these for a Redis server and for an option.
        return os.path.join(".", path) if str(path).startswith(("redis", "-")) else str(path)
    from optuna_swarm.running.storage import addresses

    return addresses.for_optuna(addresses.parse_address(os.fspath(storage)))


def is_missing(storage: Storage) -> bool:
    """Whether this names a file that does not exist."""
    if isinstance(storage, JournalStorage):
        return False
    from optuna_swarm.running.storage import addresses

    file = addresses.file_of(addresses.parse_address(_text(storage)))
    return file is not None and not os.path.exists(file)


def with_storage[Outcome](
    storage: Storage, work: Callable[[BaseStorage], Outcome], *, to_run: bool
) -> Outcome:
    """Open the storage, and do `work` on it while no other process opens it."""
    if not isinstance(storage, JournalStorage) and (path := _journal_path(storage)):
        storage = journal.open_journal(path.absolute())
    if isinstance(storage, JournalStorage):
        file = optuna_private.journal_file(storage)
        with journal.exclusive(file), journal.explained(file):
            return work(storage)
    from optuna_swarm.running.storage import addresses, database

    url = addresses.anchored(addresses.parse_address(os.fspath(storage)))

    def open_database() -> BaseStorage:
        if optuna_private.database_tables():
            from optuna_swarm.running.storage.store import Store

            return Store(url, database.engine_options(url, write_ahead=to_run))
        options = database.engine_options(url)
        if addresses.file_of(url):  # Optuna's own storage does not try again
            options["connect_args"]["timeout"] = waiting.LOCK_SECONDS
        return RDBStorage(addresses.for_optuna(url), engine_kwargs=options)

    return database.exclusively(url, lambda: work(open_database()))


def equip(study: optuna.Study) -> bool:
    """Give the study a storage that workers can share, and say if there is one for it."""
    storage: Any = optuna_private.storage_of(study)
    if isinstance(storage, JournalStorage):
        storage = journal.guard(storage, study.study_name, optuna_private.study_id(study))
    elif isinstance(storage, RDBStorage):
        storage = _for_database(study, storage)
    elif not isinstance(storage, Guarded):
        storage = None
    if storage is not None:
        optuna_private.replace_storage(study, storage)
    return storage is not None


@contextlib.contextmanager
def equipped(study: optuna.Study) -> Iterator[bool]:
    """`equip` the study for one run, and then give it back the storage that it had."""
    before = optuna_private.storage_with_cache(study)
    is_shared = equip(study)
    store = _store_of(study)
    try:
        yield is_shared
    finally:
        optuna_private.replace_storage(study, before)
        if store is not None:
            store.close()


def open_queue(study: optuna.Study, grace: float) -> LeasingQueue | None:
    """The queue of an equipped study, or None if workers cannot share its storage."""
    if (store := _store_of(study)) is not None:
        from optuna_swarm.running.storage.queue import StoredQueue

        return StoredQueue(study, store, grace)
    storage: Any = optuna_private.storage_of(study)
    return PortableQueue(study, storage, grace) if isinstance(storage, Guarded) else None


def _for_database(study: optuna.Study, storage: RDBStorage) -> Any:
    from optuna_swarm.running.storage import addresses, database

    name, study_id = study.study_name, optuna_private.study_id(study)
    store = _store_of(study)
    url = store.address if store else addresses.anchored(storage.engine.url)
    if addresses.file_of(url) is None and url.get_backend_name() != "postgresql":
        return None
    # A subclass may store things in its own way, which our SQL would bypass.
    if not store and type(storage) is RDBStorage and optuna_private.database_tables():
        from optuna_swarm.running.storage.store import Store

        store = database.patiently(url, lambda: Store.beside(storage, url))
    if store and store.revision == optuna_private.SCHEMA_REVISION:
        store.watch(study_id, name)
        return store
    lock, explain = (
        functools.partial(database.exclusive, url),
        functools.partial(database.explained, url),
    )
    inner = optuna_private.storage_with_cache(study)
    return Guarded(inner, name, study_id, addresses.file_of(url), lock, explain)


def _store_of(study: optuna.Study) -> Any:
    """The study's storage if it is that of the quick path, or else None."""
    storage = optuna_private.storage_of(study)
    if isinstance(storage, RDBStorage) and optuna_private.database_tables():
        from optuna_swarm.running.storage.store import Store

        return storage if isinstance(storage, Store) else None
    return None


def _text(storage: Any) -> str:
    if not isinstance(storage, str | os.PathLike):
        raise InputError(
            f"The storage must be a path, a URL or a JournalStorage, not {type(storage).__name__}."
        )
    return str(os.fspath(storage))


def _journal_path(storage: str | os.PathLike[str]) -> Path | None:
    if "://" in (text := _text(storage)):
        return None
    path = Path(text).expanduser()
    return path if journal.is_journal(path) else None
