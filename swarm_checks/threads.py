"""One BLAS thread for the samplers' surrogate and for the model's solver.

Their matrices are small, so more threads gain nothing, and lose much when other work wants the
cores. The rounding, and so the result, would also depend on the number of cores.
"""

import contextlib
import contextvars
import functools
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import LibController, ThreadpoolController

ThreadCounts = list[tuple[LibController, int]]

_lock = threading.RLock()  # in Python 3.14, Ctrl-C can leave a lock held by its thread
_users = 0
_owed_to_process: ThreadCounts = []
_is_process_wide: dict[str, bool] = {}  # by the library's path


@contextlib.contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread. Blocks may nest, and may overlap in several threads.

    A library that has one limit for the whole process gets its threads back when the last block
    ends. One that has a limit for each calling thread gets them back when this block ends.
    """
    global _users
    owed_to_thread: ThreadCounts = []
    with _lock:
        _users += 1
    try:
        with _lock:
            _lower(owed_to_thread)
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                owed_to_thread += _owed_to_process
                _owed_to_process.clear()
            _set(owed_to_thread)


def in_threads[Item, Outcome](
    function: Callable[[Item], Outcome], items: Sequence[Item], n_threads: int
) -> Iterator[Outcome]:
    """Like `map`, with one BLAS thread for each of its own."""
    context = contextvars.copy_context()  # it holds NumPy's handling of overflow

    def run(item: Item) -> Outcome:
        with one_blas_thread():
            return context.copy().run(function, item)

    if n_threads == 1 or len(items) < 2:
        yield from map(run, items)
        return
    # Five folds take two cores three rounds, unless the odd one runs beside the others.
    pool = ThreadPoolExecutor(n_threads + (len(items) % n_threads == 1))
    try:
        yield from pool.map(run, items)
    finally:
        pool.shutdown(cancel_futures=True)


def _lower(owed_to_thread: ThreadCounts) -> None:
    """Set every library to one thread, and note the count that is to be given back."""
    for library in _loaded_blas().lib_controllers:
        if (count := library.num_threads or 1) == 1:
            continue
        _set([(library, 1)])
        if library.num_threads != 1:
            continue  # The user's own limit, set in another thread, takes precedence.
        if library.filepath not in _is_process_wide:
            _is_process_wide[library.filepath] = _count_in_a_new_thread(library) == 1
        owed = _owed_to_process if _is_process_wide[library.filepath] else owed_to_thread
        owed.append((library, count))


def _set(counts: ThreadCounts) -> None:
    for library, count in counts:
        library.set_num_threads(count)
    if counts:
        # threadpoolctl 3.8 ignores every other thread until the one that set a count leaves a
        # `limit` block. This empty block lets a different thread be the one to restore the count.
        with _loaded_blas().select(user_api=[]).limit():
            pass


def _count_in_a_new_thread(library: LibController) -> int:
    """Whether a limit reaches other threads depends on the library's build, so we have to look."""
    seen: list[int] = []
    reader = threading.Thread(target=lambda: seen.append(library.num_threads))
    reader.start()
    reader.join()
    return seen[0]


def _loaded_blas() -> ThreadpoolController:
    return _find_blas(len(sys.modules))


@functools.lru_cache(maxsize=1)
def _find_blas(n_modules: int) -> ThreadpoolController:
    """The search takes milliseconds, so it is repeated only after an import, which may add one."""
    return ThreadpoolController().select(user_api="blas")
