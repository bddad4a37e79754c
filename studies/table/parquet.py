"""A Parquet file: its flat columns, with a stored index first."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from rvm.tabular import as_frame
from studies.table.layout import check_unique_names
from studies.table.wording import nested_note
from swarm_checks import InputError

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


class ParquetFile:
    def __init__(self, path: Path) -> None:
        try:
            import pyarrow.parquet
        except ImportError as error:
            raise InputError("Parquet needs pyarrow: pip install pyarrow") from error
        # pandas registers its Arrow type for periods on first use. Without it, they read as ints.
        pyarrow.array(pd.array([], dtype="period[D]"))
        self._path = path
        with self._reading():
            self._file = pyarrow.parquet.ParquetFile(path)
        schema = self._file.schema_arrow
        check_unique_names(schema.names)
        metadata = schema.pandas_metadata or {}
        index = metadata.get("index_columns", [])
        nested, names = [], {}
        for field in sorted(schema, key=lambda field: field.name not in index):
            is_period = getattr(field.type, "extension_name", "") == "pandas.period"
            if pyarrow.types.is_nested(getattr(field.type, "storage_type", field.type)):
                nested.append(field.name)
            elif not _UNNAMED_INDEX.fullmatch(field.name):
                names[field.name] = field.name
            elif is_period or pyarrow.types.is_temporal(field.type):  # others only number the rows
                names[field.name] = (
                    field.name if "index" in [*schema.names, *names.values()] else "index"
                )
        self._columns = list(names)
        self._ranges = self._find_named_ranges(index)
        # Parquet restores categories of text only. pandas' metadata names those of numbers too.
        self._categorical = [
            column["field_name"]
            for column in metadata.get("columns", [])
            if column.get("pandas_type") == "categorical" and column.get("field_name") in names
        ]
        header = [*self._ranges, *names.values()]
        # The placeholder row marks every column as filled, so that one with a blank name is kept.
        self.sample: list[list[Any]] = [header, [0] * len(header)]
        self.notes = [nested_note(nested)] if nested else []

    def is_far_longer_than(self, n_rows: int) -> bool:
        return bool(self._file.metadata.num_rows > n_rows)

    def chunks(self, n_rows: int) -> Iterator[pd.DataFrame]:
        import pyarrow

        start = 0
        with self._reading():
            for batch in self._file.iter_batches(n_rows, columns=self._columns):
                rows = range(start, start := start + len(batch))
                columns = {name: span[rows.start : start] for name, span in self._ranges.items()}
                for name in self._columns:
                    # As text, a date is echoed without a time of day.
                    is_date = pyarrow.types.is_date(batch[name].type)
                    columns[name] = batch[name].cast("string") if is_date else batch[name]
                frame = as_frame(pyarrow.table(columns))
                yield frame.astype(dict.fromkeys(self._categorical, "category")).set_axis(rows)

    def _find_named_ranges(self, index: list[Any]) -> dict[str, range]:
        """Return a named RangeIndex, which pandas stores as metadata and not as a column.

        Metadata that outlived a filter on the rows has another length, and is ignored.
        """
        ranges = {
            str(level["name"]): range(level["start"], level["stop"], level["step"])
            for level in index
            if isinstance(level, dict) and level["kind"] == "range" and level["name"] is not None
        }
        return {
            name: span
            for name, span in ranges.items()
            if len(span) == self._file.metadata.num_rows and name not in self._columns
        }

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        import pyarrow

        try:
            yield
        except pyarrow.ArrowException as error:
            raise InputError(f"Cannot read {self._path} as a table: {error}") from error
