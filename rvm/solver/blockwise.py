"""Working through many rows a block at a time, on several cores where that pays."""

from collections.abc import Callable, Iterator, Sequence

import joblib

from swarm_checks.threads import in_threads

BLOCK_ELEMENTS = 2**20
_FEWEST_SHARED = 3  # blocks: a search's folds have fewer, and already run side by side
_MOST_THREADS = 8  # each holds a block and a Gram matrix


def blocks(n_rows: int, n_columns: int, elements: int = BLOCK_ELEMENTS) -> Iterator[slice]:
    """Cut the rows into slices of about `elements` matrix entries each."""
    length = max(elements // max(n_columns, 1), 256)
    return (slice(start, min(start + length, n_rows)) for start in range(0, n_rows, length))


def on_all_cores[Outcome](
    function: Callable[[slice], Outcome], parts: Sequence[slice]
) -> Iterator[Outcome]:
    """The blocks do not depend on the number of cores, and so neither does the result."""
    if len(parts) < _FEWEST_SHARED:
        return map(function, parts)
    return in_threads(function, parts, min(joblib.cpu_count(), _MOST_THREADS))
