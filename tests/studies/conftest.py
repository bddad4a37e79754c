import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from typer.testing import CliRunner

from studies.cli import app
from studies.example import reactor_table


@dataclass
class Shell:
    """Runs commands in this process, in a scratch folder that holds the table t.csv."""

    folder: Path

    def __call__(self, line, *more, code=0):
        ran = CliRunner().invoke(app, [*line.split(), *more], catch_exceptions=False)
        assert ran.exit_code == code, ran.output
        return ran

    def refusal(self, line, *more):
        return self(line, *more, code=2).stderr.partition("Error: ")[2]

    def json(self, name):
        return json.loads((self.folder / name).read_text())


@pytest.fixture
def table():
    return reactor_table(150)


@pytest.fixture
def shell(tmp_path, monkeypatch, table):
    monkeypatch.chdir(tmp_path)
    table.to_csv("t.csv", index=False)
    return Shell(tmp_path)
