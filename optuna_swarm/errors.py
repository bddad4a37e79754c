"""The errors of a stored study, and a way to keep passwords out of their messages."""

import re


class StorageError(OSError):
    """The database cannot be reached, read or written. Finished trials are safe."""


class TrialLostError(Exception):
    """Another worker took this trial over, because its heartbeat had lapsed."""


def hide_password(text: str) -> str:
    """The text with the password of any URL in it replaced by stars."""
    text = re.sub(r"(\w://[^:/\s]*):.*@", r"\1:***@", text)
    return re.sub(r"(password=)[^&\s]*", r"\1***", text)


def study_gone(name: str) -> StorageError:
    return StorageError(
        f"The study {name!r} was deleted or renamed while it was open. "
        "If it was renamed, open it under its new name: its finished trials are there."
    )
