"""Finding the columns that a model needs in a file: by their names, or else by their count."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from rvm.tabular import Reading, TableModel, find_name
from studies.predicting.loading import are_numbered
from studies.table import TableFile
from swarm_checks import InputError, first_few


@dataclass(frozen=True)
class Match:
    sources: dict[str, str]  # the file's name for each column that the model needs
    header: list[str]  # what the output calls the file's columns
    notes: list[str]


def known_reading(model: TableModel) -> Reading:
    """Return the model's reading or, if it has none, what the names of its inputs tell."""
    names = list(model.feature_names_in_)
    if model.reading is not None or not are_numbered(names):
        return model.reading or Reading(columns=tuple(names))
    last = max(int(name.split()[1]) for name in names)
    return Reading(columns=tuple(f"column {n + 1}" for n in range(last)), has_header=False)


def match_columns(model: TableModel, file: TableFile, first_rows: pd.DataFrame) -> Match:
    time = model.history_.time if model.history_ else ()
    needed = list(dict.fromkeys([*model.source_columns, *time]))
    if file.has_header:
        return _by_name(needed, file)
    trained = known_reading(model)
    if trained.has_header:
        raise InputError(
            "The file has no header, but the model was trained with one and finds its columns by "
            f"name. Add a first row that names {_listed(needed)}, or give the "
            "header's row with --header-row."
        )
    if model.reading is None:  # a version 1 model, away from its run.json
        if len(file.names) < len(trained.columns):
            raise InputError(
                "The file has no header, and fewer columns than the training file. Keep every "
                "column in its place, with the target's empty, or name the run's folder."
            )
        note = "Took the columns to be in the training file's places, the target's included."
        return Match({name: name for name in needed}, file.names, [note])
    return _by_count(needed, trained, first_rows)


def _by_name(needed: Sequence[str], file: TableFile) -> Match:
    found = {name: find_name(name, file.names) for name in needed}
    if absent := [name for name, source in found.items() if source is None]:
        raise InputError(
            f"The file lacks the column {_listed(absent)}, which the model needs. Its columns "
            f"are {_listed(file.names)}. {file.encoding_advice.strip()}".strip()
        )
    return Match({name: str(source) for name, source in found.items()}, file.names, [])


def _by_count(needed: Sequence[str], trained: Reading, rows: pd.DataFrame) -> Match:
    names = list(rows.columns)
    blank = [all(not str(cell).strip() for cell in rows[name]) for name in names]
    whole = list(trained.columns)
    short = [name for name in whole if name != trained.target]
    if len(names) not in (len(whole), len(short)):
        or_fewer = f", or {len(short)} without the target" if short != whole else ""
        raise InputError(
            f"The file has no header and {len(names)} columns, but the model was trained on "
            f"{len(whole)}{or_fewer}. Give it those, or a header that names {_listed(needed)}."
        )
    layout = whole if len(names) == len(whole) else short
    if trained.target in whole:
        place = whole.index(trained.target)
        target_is_blank = place < len(blank) and blank[place]
        if layout is whole:  # it may be a short table, if its blank columns only give space
            in_doubt = not target_is_blank and (blank[-1] or blank.count(False) == len(short))
        else:  # it may be a whole table with no targets, which lacks another column
            in_doubt = target_is_blank
        if in_doubt:
            raise InputError(
                "The file has no header, and its empty column leaves open whether it has the "
                f"target, {trained.target}. Write NA for missing values and remove spare "
                f"delimiters, or add a header that names {_listed(needed)}."
            )

    places = dict(zip(layout, names, strict=True))
    notes = [] if layout is whole else [f"Took the file to lack the target, {trained.target}."]
    return Match({name: places[name] for name in needed}, layout, notes)


def _listed(names: Sequence[str]) -> str:
    return first_few(map(repr, names), 40)
