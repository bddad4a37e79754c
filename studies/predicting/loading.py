"""Loading a run's model, with all that is known of how its table was read."""

import re
from collections.abc import Sequence
from typing import Any

from rvm.tabular import Reading, TableModel
from studies.output import OutputFolder, RunRecord


def load_trained(folder: OutputFolder) -> Any:
    """Return the model of a folder, or of the model file that stands in the folder's place."""
    model = folder.load_model()
    if isinstance(model, TableModel) and model.reading is None:
        # The first release kept this knowledge in run.json, beside the model.
        beside = OutputFolder(folder.path.parent)
        if record := (beside if beside.model == folder.path else folder).read_record():
            model.set_params(reading=_from_record(record, getattr(model, "feature_names_in_", ())))
    return model


def are_numbered(names: Sequence[str]) -> bool:
    """Say whether these are the names that the columns of a file without a header get."""
    return all(re.fullmatch(r"column \d+", name) for name in names)


def _from_record(record: RunRecord, inputs: Sequence[str]) -> Reading:
    columns = [column.name for column in record.columns]
    if numbered := are_numbered(columns):
        columns.sort(key=lambda name: int(name.split()[1]))
    return Reading(
        columns=tuple(columns),
        has_header=not numbered,
        target=record.target if record.target in set(columns) - set(inputs) else None,
        missing=tuple(record.missing),
    )
