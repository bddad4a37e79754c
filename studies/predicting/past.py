"""A first pass over the file, which gives each row its history. The rows may be in any order."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rvm.arrays import Array, Indices
from rvm.tabular import History, Steps, TableModel, as_numbers, find_name, series_numbers
from studies.errors import advising
from studies.predicting.matching import Match, known_reading
from studies.problem import find_falling_time, named_timeline
from studies.table import TableFile, table_of_cells
from swarm_checks import InputError

WORD_ADVICE = "Correct it, or pass the word to --missing."


@dataclass(frozen=True)
class Past:
    """Each of these has the file's row numbers."""

    columns: pd.DataFrame
    forecast_for: pd.Series | None
    latest: pd.Index | None  # the only rows that are wanted, in their order
    steps: Steps
    targets: Array | None  # the value that each row forecasts, if its error scales later intervals

    def wanted(self, chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        if self.latest is None:
            yield from chunks
        else:
            yield pd.concat(c[c.index.isin(self.latest)] for c in chunks).loc[self.latest]


def read_past(
    model: TableModel,
    file: TableFile,
    chunks: Iterable[pd.DataFrame],
    match: Match,
    latest: bool,
) -> Past:
    history, reading, sources = model.history_, known_reading(model), match.sources
    assert history is not None
    written = [*history.time, *history.planned_labels.values(), *filter(None, [history.series])]
    cells, numbers, observations = [], [], []
    observed = _list_observed_columns(model, file, match) if latest and history.planned else {}
    for chunk in chunks:
        cells.append(pd.DataFrame({name: chunk[sources[name]] for name in written}, chunk.index))
        read = {
            name: reading.numbers(file.numbers(chunk[source]), name)
            for name, source in (observed | {n: sources[n] for n in history.numbers}).items()
        }
        observations.append(pd.DataFrame(read, chunk.index)[list(observed)])
        with advising(WORD_ADVICE):
            own = {name: as_numbers(read[name]) for name in history.numbers}
        numbers.append(pd.DataFrame(own, chunk.index))
    text, frame = pd.concat(cells), pd.concat(numbers)
    frame = frame.assign(**{name: text[name] for name in text if name not in frame})

    moments = pd.Series(np.arange(len(frame), dtype=float), frame.index)
    if history.time:
        table = table_of_cells(text[list(history.time)], file, reading)
        parse_periods = history.clock.unit != "numbers"
        moments = named_timeline(table, list(history.time), parse_periods).placing
        if not history.clock.reads(moments):
            raise InputError(
                f"The time in {', '.join(map(repr, history.time))} is not of the kind that the "
                "model was trained on. Write it as in the training file."
            )
    steps = history.steps(frame, moments)
    times = pd.Series(history.forecast_for(moments, steps), frame.index) if history.ahead else None
    present = _find_present_rows(steps, pd.concat(observations), model.source_columns, history)
    newest = frame.index[present]
    targets = None
    if history.target:
        targets = steps.shifted(frame[history.target].to_numpy(float), history.ahead)
    columns = history.columns(frame, steps, moments)
    return Past(columns, times, newest if latest else None, steps, targets)


def describe_row_order(
    model: TableModel, file: TableFile, first_rows: pd.DataFrame, match: Match
) -> list[str]:
    """Return a note if the model has no time column and the file appears to be newest first."""
    history = model.history_
    if history is None or history.time:
        return []
    series = np.zeros(len(first_rows), np.intp)
    if history.series:
        series = series_numbers(first_rows[match.sources[history.series]])
    # A column that the model does not read must not stop a prediction.
    with contextlib.suppress(InputError):
        frame = table_of_cells(first_rows, file, known_reading(model)).frame
        if name := find_falling_time(frame, series):
            return [
                f"Column {name!r} decreases from row to row, but the model takes the first row as "
                "the oldest. If the newest row is first, reverse the rows or tune with --time."
            ]
    return []


def _list_observed_columns(model: TableModel, file: TableFile, match: Match) -> dict[str, str]:
    """Return the file's name for each training column that is not known in advance."""
    history = model.history_
    assert history is not None
    by_header = dict(zip(match.header, file.names, strict=True))
    found = {name: find_name(name, by_header) for name in known_reading(model).columns}
    columns = {name: by_header[key] for name, key in found.items() if key is not None}
    known = (*history.time, history.series, *history.planned)
    return {name: key for name, key in (columns | match.sources).items() if name not in known}


def _find_present_rows(
    steps: Steps, observed: pd.DataFrame, used: list[str], history: History
) -> Indices:
    """Return each series' last row that is not a future row with only its --known inputs.

    `observed` has the columns that are not known in advance, and the model reads those in `used`.
    """

    def find_last(is_preferred: np.ndarray) -> Indices:
        order = steps.order[np.lexsort([is_preferred[steps.order], steps.series[steps.order]])]
        return order[np.append(np.diff(steps.series[order]) != 0, True)]

    last = find_last(np.ones(len(observed), bool))
    if not history.planned:
        return last
    # An attribute of a series, such as its region, may be filled in for future rows too.
    is_static = observed.notna().all() & (observed.groupby(steps.series).nunique() <= 1).all()
    is_filled = observed.loc[:, ~is_static].notna()
    if is_filled.shape[1] == 0:
        return find_last(steps.rows_at(history.ahead) >= 0)
    present = find_last(is_filled.any(axis=1).to_numpy())
    # A column that the model does not read, such as a row number, may continue into the future.
    present_by_inputs = find_last(is_filled.filter(used).any(axis=1).to_numpy())
    return np.where(present == last, present_by_inputs, present)
