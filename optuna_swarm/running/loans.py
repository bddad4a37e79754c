"""Changes to a study that last while any thread runs it."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from optuna import Study


@dataclass
class _Loan:
    n_users: int = 0
    values: list[Any] = field(default_factory=list)  # what the change yielded, while it is in force
    undo: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    lock: threading.Lock = field(default_factory=threading.Lock)


_loans: dict[tuple[Study, object], _Loan] = {}
_lock = threading.Lock()


@contextlib.contextmanager
def shared[Value](
    change: Callable[[Study], contextlib.AbstractContextManager[Value]], study: Study
) -> Iterator[Value]:
    """Enter `change(study)` for the first thread that asks, and leave it after the last."""
    with _lock:
        loan = _loans.setdefault((study, change), _Loan())
        loan.n_users += 1
    try:
        with loan.lock:
            if not loan.values:
                loan.values.append(loan.undo.enter_context(change(study)))
        yield loan.values[0]
    finally:
        with loan.lock:
            try:
                if loan.n_users == 1:
                    loan.values.clear()
                    loan.undo.close()
            finally:
                with _lock:
                    loan.n_users -= 1
                    if not loan.n_users:
                        del _loans[study, change]
