"""Long stages report their progress."""

import threading

import pytest

from studies import screen, tune
from studies.example import reactor_table
from studies.problem import load_problem


@pytest.mark.parametrize("verbose", [True, False])
def test_a_stage_reports_while_it_runs_unless_the_run_is_quiet(monkeypatch, verbose):
    lines, reported = [], threading.Event()

    def record_line(line):
        lines.append(line)
        reported.set()

    def load_after_first_report(*arguments):
        reported.wait(30 if verbose else 0.1)
        return load_problem(*arguments)

    monkeypatch.setattr(screen, "_SECONDS_BETWEEN_LINES", 0.005)
    monkeypatch.setattr(screen, "say", record_line)
    monkeypatch.setattr("studies.tuning.load_problem", load_after_first_report)
    tune(reactor_table(100), "yield", trials=2, verbose=verbose)
    if verbose:
        assert lines[0].startswith("Reading and checking the table, ")
        assert any(line.startswith("Preparing the folds, ") for line in lines)
    else:
        assert lines == []
