"""Writing a file so that a reader sees all of the old one or all of the new."""

import contextlib
import functools
import os
import secrets
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a temporary file that takes the place of `path` if the block ends without error.

    It has the permissions of the file that it replaces.
    """
    target = Path(path)
    if target.exists() and not target.is_file():  # a pipe or a device must stay what it is
        with target.open("wb") as file:
            yield file
        return
    target = target.resolve()
    temporary = target.with_name(f".{target.name}.{secrets.token_hex(4)}.part")
    try:
        replaced = target.stat() if target.exists() else None
        # A descriptor outlives a chmod, so the file is private until it has its final mode.
        opener = functools.partial(os.open, mode=0o600 if replaced else 0o666)
        with open(temporary, "xb", opener=opener) as file:
            if replaced:
                _copy_permissions(replaced, file.fileno())
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    except OSError as error:
        if error.filename in (None, str(temporary)):  # name the file that the user asked for
            error.filename = os.fspath(path)
        raise
    finally:
        with contextlib.suppress(OSError):  # it is gone, or was never made
            temporary.unlink()


def _copy_permissions(source: os.stat_result, descriptor: int) -> None:
    """Apply the owner, group and mode of `source`, as far as the process and file system allow."""
    if sys.platform == "win32":  # access is inherited from the directory
        return
    mode = source.st_mode & 0o777
    with contextlib.suppress(OSError):
        os.fchown(descriptor, -1, source.st_gid)
    if os.fstat(descriptor).st_gid != source.st_gid:  # another group gets no more than others
        mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    with contextlib.suppress(OSError):  # FAT and some network shares have no modes
        os.fchmod(descriptor, mode)
    with contextlib.suppress(OSError):  # only root can change the owner
        os.fchown(descriptor, source.st_uid, -1)
