"""The terminal: results on stdout, everything else on stderr. Users' text is never markup."""

import contextlib
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_SECONDS_BETWEEN_LINES = 5


Advance = Callable[[int, str], None]  # called with a number of steps and a status


@dataclass(frozen=True)
class Screen:
    """Where a run tells what it is doing. Unless it is verbose, nothing is shown."""

    verbose: bool

    def say(self, *lines: str) -> None:
        for line in lines if self.verbose else ():
            say(line)

    def progress(
        self, label: str, done: int, total: int
    ) -> contextlib.AbstractContextManager[Advance]:
        if self.verbose:
            return _progress(label, done, total)
        return contextlib.nullcontext(lambda steps, status: None)

    def track_stage(self, label: str) -> contextlib.AbstractContextManager[None]:
        """Show the elapsed time of a stage that has no steps to count, if it takes long."""
        return _report_elapsed_time(label) if self.verbose else contextlib.nullcontext()


def say(text: str) -> None:
    print(_CONTROL.sub(" ", text), file=sys.stderr)


def show(text: str = "") -> None:
    print(_CONTROL.sub(" ", text))


def show_table(rows: Sequence[Sequence[str]]) -> None:
    """The first row is the header."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    header, *body = [[Text(_CONTROL.sub(" ", cell)) for cell in row] for row in rows]
    for number, name in enumerate(header):
        table.add_column(name, justify="right" if number else "left", overflow="fold")
    for row in body:
        table.add_row(*row)
    Console(width=None if sys.stdout.isatty() else 200).print(table)


@contextlib.contextmanager
def _report_elapsed_time(label: str) -> Iterator[None]:
    started, finished = time.monotonic(), threading.Event()

    def report() -> None:
        while not finished.wait(_SECONDS_BETWEEN_LINES):
            say(f"{label}, {time.monotonic() - started:.0f} s so far")

    thread = threading.Thread(target=report, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


@contextlib.contextmanager
def _progress(label: str, done: int, total: int) -> Iterator[Advance]:
    """A terminal gets a bar. A log file gets a line every few seconds."""
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        MofNCompleteColumn,
        Progress,
        TextColumn,
        TimeRemainingColumn,
    )

    console = Console(stderr=True)
    columns = (TextColumn(label), BarColumn(), MofNCompleteColumn())
    status = TextColumn("{task.description}", markup=False)
    bar = Progress(
        *columns, status, TimeRemainingColumn(), console=console, disable=not console.is_terminal
    )
    task = bar.add_task("", total=max(total, done), completed=done)
    started, first, next_line = time.monotonic(), done, 0.0

    def advance(steps: int, text: str) -> None:
        nonlocal done, next_line
        done, elapsed = done + steps, time.monotonic() - started
        bar.update(task, completed=done, description=text)
        if bar.disable and done > first and (elapsed >= next_line or done >= total):
            left = elapsed / (done - first) * max(total - done, 0)
            say(f"{label} {done}/{total}, {text}, {left:.0f} s left")
            next_line = elapsed + _SECONDS_BETWEEN_LINES

    with contextlib.nullcontext() if bar.disable else bar:
        yield advance
