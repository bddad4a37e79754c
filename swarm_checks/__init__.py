"""What the samplers, the model and the command share: checks of input, and threads.

`optuna_swarm` and `rvm` do not import each other, so what both need lives here, below them. The
threads are imported from `swarm_checks.threads`, so that the command's help need not load them.
"""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, SupportsInt

__all__ = [
    "InputError",
    "changed_entries",
    "counted",
    "first_few",
    "refuse_changes",
    "whole_number",
]


class InputError(ValueError):
    """A mistake that the user can fix. The message names the cause, and the fix if there is one.

    The command shows it as one line with exit code 2. Any other `ValueError` is a bug.
    """


def whole_number(name: str, value: Any, least: int) -> int:
    """Return `value` as an int, if it is a whole number of at least `least`. 1e3 is one."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and value >= least and value % 1 == 0):
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def counted(count: SupportsInt, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def first_few(items: Iterable[object], most: int) -> str:
    """A list for a message, such as "a, b and 7 more"."""
    texts = list(map(str, items))
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def changed_entries(before: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    """The keys that two fingerprints both have, with different values."""
    return [key for key, value in now.items() if before.get(key, value) != value]


def refuse_changes(subject: str, before: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    """Refuse to resume `subject` if its fingerprint has changed, and name each change.

    A fingerprint holds whatever must stay the same for two trials' scores to be comparable.
    """
    changes = [
        f"{key} was {before[key]!r} and is now {now[key]!r}" for key in changed_entries(before, now)
    ]
    if changes:
        raise InputError(
            f"{subject} was begun with other data or settings. What changed: "
            f"{'; '.join(changes)}. Restore them, or start afresh elsewhere."
        )
