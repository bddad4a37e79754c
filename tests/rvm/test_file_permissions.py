"""Replacing a file keeps its permissions."""

import os
import stat
import sys

import pytest

from rvm.io import replacing

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no POSIX modes")


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666, 0o444])
def test_mode_is_kept_from_the_first_byte(mode, tmp_path):
    (path := tmp_path / "m.rvm").touch()
    path.chmod(mode)
    with replacing(path) as file:
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == mode
        file.write(b"weights")
    assert (get_mode(path), path.read_bytes()) == (mode, b"weights")


def test_new_file_follows_the_umask(tmp_path):
    (tmp_path / "reference").touch()
    with replacing(tmp_path / "m.rvm"):
        pass
    assert get_mode(tmp_path / "m.rvm") == get_mode(tmp_path / "reference")


def test_file_stays_private_where_chmod_is_unsupported(tmp_path, monkeypatch):
    def refuse_chmod(descriptor, mode):
        raise PermissionError(1, "Operation not permitted")

    (path := tmp_path / "m.rvm").touch(0o600)
    monkeypatch.setattr(os, "fchmod", refuse_chmod)
    with replacing(path) as file:
        file.write(b"weights")
    assert (get_mode(path), path.read_bytes()) == (0o600, b"weights")
