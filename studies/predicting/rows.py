"""A table in, and the same rows out with their predictions, a chunk at a time."""

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from rvm.tabular import RECENT_ERRORS, CategoryFeature, TableModel, restore_durations, task_of
from studies.errors import advising
from studies.options import ReadOptions
from studies.output import OutputFolder
from studies.predicting.destination import check_output
from studies.predicting.loading import load_trained
from studies.predicting.matching import known_reading, match_columns
from studies.predicting.past import WORD_ADVICE, Past, describe_row_order, read_past
from studies.predicting.writing import (
    MAX_SHEET_ROWS,
    SUFFIXES,
    Block,
    Label,
    Lines,
    delimiter_of,
    is_workbook,
    write_table,
)
from studies.table import LINE, TableFile
from swarm_checks import InputError, counted

_MOST_TOLD = 4


@dataclass(frozen=True)
class Written:
    n_rows: int
    notes: list[str]


def predict_file(
    folder: OutputFolder, options: ReadOptions, output: Path, coverage: float, latest: bool
) -> Written:
    if not 0 < coverage < 1:
        raise InputError(f"--coverage must be a share such as 0.95, not {coverage:g}.")
    model = load_trained(folder)
    if not isinstance(model, TableModel) or not hasattr(model, "feature_names_in_"):
        raise InputError("This model knows no column names. Use it from Python, with load_model.")
    check_output(output, SUFFIXES, folder, [options.data])
    trained = known_reading(model)
    if is_workbook(output) and not latest:
        _refuse_too_many_rows(TableFile(options, trained))

    file = TableFile(options, trained)
    is_numeric = not any(isinstance(feature, CategoryFeature) for feature in model.features_)
    chunks = file.chunks(delimiter_of(output) if is_numeric and not model.history_ else None)
    first = next(chunks, pd.DataFrame(columns=file.names))
    match = match_columns(model, file, first)
    chunks = itertools.chain([first] if len(first) else [], chunks)
    added, past = task_of(model).output_names(model), None
    if model.history_ and len(first):
        past = read_past(model, file, chunks, match, latest)
        if past.targets is not None and getattr(model, "follows_recent_errors", False):
            with advising(WORD_ADVICE):
                inputs = pd.concat(
                    _read_inputs(model, file, match.sources, c) for c in file.chunks()
                )
                ratios = model.measure_recent_errors(
                    inputs.join(past.columns), past.targets, past.steps
                )
            past = replace(past, columns=past.columns.assign(**{RECENT_ERRORS: ratios}))
        chunks = past.wanted(file.chunks())
    elif latest and not model.history_:
        raise InputError("--latest is for a model with a history, as from --ahead or --remaining.")
    if model.history_ and model.history_.ahead:
        added = ["forecast_for", *added]
    predictor = _Predictor(model, file, match.sources, coverage, is_workbook(output), past)
    blocks, header = map(predictor.predict, chunks), _header(match.header, added)
    n_rows = write_table(output, header, blocks)
    notes = [*file.notes, *match.notes, *describe_row_order(model, file, first, match)]
    if predictor.n_noted:
        kinds = ", ".join(
            f'"{note}" ({n})' for note, n in predictor.n_noted.most_common(_MOST_TOLD)
        )
        notes.append(
            f"Doubtful: {predictor.n_noted.total()} of {counted(n_rows, 'row')}. The column note "
            f"says why: {kinds}{' and more' * (len(predictor.n_noted) > _MOST_TOLD)}."
        )
    return Written(n_rows, notes)


@dataclass(frozen=True)
class _Predictor:
    model: TableModel
    file: TableFile
    sources: Mapping[str, str]
    coverage: float
    for_workbook: bool
    past: Past | None
    n_noted: Counter[str] = field(default_factory=Counter)  # how many rows have each note

    def predict(self, chunk: pd.DataFrame) -> Block:
        """Return the chunk's columns, followed by those of its predictions."""
        frame, times = _read_inputs(self.model, self.file, self.sources, chunk), []
        echoed: dict[Any, list[Any]] = (
            {LINE: Lines(chunk[LINE].tolist())}
            if LINE in chunk
            else {name: self.file.echo(cells) for name, cells in chunk.items()}
        )
        for name, feature in zip(self.model.feature_columns, self.model.features_, strict=True):
            if (source := self.sources.get(name)) is None:  # it is a column of history
                continue
            if isinstance(feature, CategoryFeature):
                echoed[source] = self._as_labels(chunk[source].astype(object).fillna("").tolist())
            elif self.for_workbook or self.file.cells.decimal == ",":
                echoed[source] = self._as_read(echoed[source], frame[name])
        if self.past:
            frame = frame.join(self.past.columns.loc[chunk.index])
            if self.past.forecast_for is not None:
                times = [self.past.forecast_for.loc[chunk.index].tolist()]
        with advising(WORD_ADVICE):
            outputs = task_of(self.model).outputs(self.model, frame, self.coverage)
        self.n_noted.update(filter(None, outputs[-1].tolist()))
        added = [self._as_labels(out.tolist()) if out.dtype == object else out for out in outputs]
        return [*echoed.values(), *times, *added]

    def _as_read(self, written: list[Any], numbers: pd.Series) -> list[Any]:
        """Show the number where its text would mislead: $5 in a workbook, or 2.500 for 2500."""
        return [
            number if is_known and (self.for_workbook or "." in str(cell)) else cell
            for cell, number, is_known in zip(written, numbers, numbers.notna(), strict=True)
        ]

    def _as_labels(self, cells: list[Any]) -> list[Any]:
        """A workbook would show the label 1.10 as 1.1. Digits alone lose nothing as a number."""
        if not self.for_workbook:
            return cells
        return [Label(c) if isinstance(c, str) and not c.isdigit() else c for c in cells]


def _read_inputs(
    model: TableModel, file: TableFile, sources: Mapping[str, str], chunk: pd.DataFrame
) -> pd.DataFrame:
    """Return the model's inputs that the file holds, which are all but its columns of history."""
    columns = {
        name: file.labels(restore_durations(chunk[sources[name]], feature.levels), feature.levels)
        if isinstance(feature, CategoryFeature)
        else file.numbers(chunk[sources[name]])
        for name, feature in zip(model.feature_columns, model.features_, strict=True)
        if name in sources
    }
    return pd.DataFrame(columns, chunk.index)


def _header(names: Iterable[str], added: list[str]) -> list[str]:
    """An input column gives way to an added one, also if it has done so in an earlier output."""
    header = list(names)
    for place, name in enumerate(header):
        if name in added:
            while name in header or name in added:
                name += " (input)"
            header[place] = name
    return header + added


def _refuse_too_many_rows(file: TableFile) -> None:
    """Counting the rows takes seconds, and filling a sheet to its end would take minutes."""
    counts = itertools.accumulate(map(len, file.chunks()))
    if any(count > MAX_SHEET_ROWS for count in counts):
        raise InputError(
            f"The table has more than the {MAX_SHEET_ROWS:,} rows that Excel's sheet holds below "
            "a header. Write a .csv file."
        )
