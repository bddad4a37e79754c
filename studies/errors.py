"""Adding the command's advice to a library's message about the user's input."""

import contextlib
from collections.abc import Iterator

from swarm_checks import InputError


@contextlib.contextmanager
def advising(advice: str) -> Iterator[None]:
    """The libraries do not know the command's options, so they cannot name the one that helps."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{error} {advice}".strip()) from error
