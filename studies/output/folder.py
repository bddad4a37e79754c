"""The output folder: which files it holds, and reading and writing each of them whole."""

import dataclasses
import filecmp
import itertools
import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from rvm.io import load_model, replacing, save_model
from rvm.tabular import TASKS, Effects, Predictions
from studies.output.records import (
    SEED_ENTRY,
    BaselineRun,
    CompareSummary,
    Kind,
    RunRecord,
    SamplerRun,
    Summary,
    TuneSummary,
)
from studies.screen import say
from swarm_checks import InputError

# Versions 2 and 3 only add entries. A record's defaults say what their absence from a file means.
FORMAT_VERSION = 3
_SUMMARIES: dict[Kind, type[Summary]] = {"tune": TuneSummary, "compare": CompareSummary}
_RESULT_FILES = (
    "model.rvm",
    "result.json",
    "predictions.json",
    "effects.json",
    "report.html",
    "tables",
)

_OUR_OPENING = b'{\n "format_version": '


class DamagedFileError(InputError):
    """A JSON file does not hold the record that its name promises."""


@dataclass(frozen=True)
class OutputFolder:
    """Each `read_` method returns None if there is no such file."""

    path: Path

    @property
    def database(self) -> Path:
        return self.path / "study.db"

    @property
    def model(self) -> Path:
        return self.path / "model.rvm"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    def earlier_run(self, kind: Kind) -> RunRecord | None:
        """The run that run.json describes, unless that file is missing or damaged."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"--out must be a folder, but {self.path} is a file.")
        try:
            earlier = self.read_record()
        except DamagedFileError:
            return None
        if earlier:
            self.refuse_other_kind(earlier.kind, kind)
        return earlier

    def refuse_other_kind(self, held: Kind, wanted: Kind) -> None:
        if held != wanted:
            raise InputError(f"{self.path} holds a run of {held}. Give another --out.")

    def replaceable_files(self) -> list[str]:
        """The names in the folder that a run would write to."""
        return [name for name in ("run.json", *_RESULT_FILES) if (self.path / name).exists()]

    def begins_as_ours(self, name: str) -> bool:
        path = self.path / name
        return path.is_file() and path.read_bytes().replace(b"\r", b"").startswith(_OUR_OPENING)

    def has_broken_record(self) -> bool:
        """Whether run.json is there but is no JSON. A user's own file of that name would parse."""
        try:
            msgspec.json.decode((self.path / "run.json").read_bytes())
        except msgspec.DecodeError, UnicodeError:
            return True
        except OSError:
            return False
        return False

    def shows_trials(self, name: str, restarts: int) -> bool:
        """Whether this file of results exists, has rows, and is not left from before a restart."""
        path, kept = self.path / name, self.path / f"earlier-{restarts}" / name
        try:
            if not path.is_file() or (kept.is_file() and filecmp.cmp(path, kept, shallow=False)):
                return False
            return path.suffix != ".csv" or len(path.read_bytes().splitlines()) > 1
        except PermissionError:
            if path.suffix != ".csv":
                raise
            return False  # a spreadsheet application has locked the table

    def keep_results(self, name: str) -> Path:
        """Copy the results into a subfolder. The model stays in use until a new one replaces it."""
        kept = self.path / name
        kept.mkdir(exist_ok=True)
        for path in (self.path / file for file in ("run.json", "runs", *_RESULT_FILES)):
            if path.is_dir():
                copy = _copy_table if path.name == "tables" else shutil.copy2
                shutil.copytree(path, kept / path.name, copy_function=copy, dirs_exist_ok=True)
            elif path.exists():
                shutil.copy2(path, kept)
        return kept

    def load_model(self) -> Any:
        """The folder's model. The path may also be that of a model file."""
        path = self.path if self.path.is_file() else self.model
        if not path.exists():
            raise InputError(f"{self.path} holds no model. Run tune with --out {self.path} first.")
        return load_model(path)

    def read_record(self) -> RunRecord | None:
        record = self._read("run.json", RunRecord, None)
        if record and not (
            isinstance(record.fingerprint.get(SEED_ENTRY), int)
            and record.studies
            and all(record.studies.values())
        ):
            raise self._damaged("run.json")
        return record

    def read_summary(self, run: RunRecord) -> Summary | None:
        return self._read("result.json", _SUMMARIES[run.kind], run)

    def read_predictions(self, run: RunRecord) -> Predictions | None:
        return self._read("predictions.json", TASKS[run.task].predictions_type, run)

    def read_effects(self) -> Effects | None:
        return self._read("effects.json", Effects, None)

    def read_run[Record](self, name: str, kind: type[Record], run: RunRecord) -> Record | None:
        """A damaged file is set aside and counts as missing, as the run can work it out again."""
        try:
            return self._read(f"runs/{name}.json", kind, run)
        except DamagedFileError:
            self._keep_damaged(f"runs/{name}.json").unlink()
            return None

    def write_record(self, record: RunRecord) -> None:
        try:
            self.read_record()
        except DamagedFileError:
            self._keep_damaged("run.json")
        self._write("run.json", record)

    def write_run(self, name: str, run: SamplerRun | BaselineRun) -> None:
        self._write(f"runs/{name}.json", run)

    def finish(
        self,
        record: RunRecord,
        summary: Summary,
        model: Any,
        predictions: Predictions,
        effects: Effects,
    ) -> None:
        """The record comes last, so that it says "finished" only once all the rest is there."""
        save_model(model, self.model)
        self._write("predictions.json", predictions)
        self._write("effects.json", effects)
        self._write("result.json", summary)
        self.write_record(record)

    def write_table(self, name: str, text: str) -> None:
        """Write tables/`name`.csv, or warn if it is locked, as Excel on Windows locks its files."""
        try:
            self.write_text(f"tables/{name}.csv", text)
        except PermissionError as error:
            say(
                f"Warning: {self.path / 'tables' / name}.csv was not written ({error.strerror}). "
                "If another program has it open, close it and run optuna-swarm report."
            )

    def write_text(self, name: str, text: str) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path / name) as file:
            file.write(text.encode())

    def _read[Record](self, name: str, kind: type[Record], run: RunRecord | None) -> Record | None:
        def read_scores(_: type, scores: Any) -> Any:
            """Which scores a result has follows from the run's task."""
            assert run is not None
            return msgspec.convert(scores, TASKS[run.task].scores_type)

        path = self.path / name
        if not path.is_file():
            return None
        try:
            content = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
            if msgspec.convert(content.get("format_version"), int) > FORMAT_VERSION:
                raise InputError(f"A newer optuna-swarm wrote {path}. Upgrade to read it.")
            return msgspec.convert(content, kind, dec_hook=read_scores)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise self._damaged(name) from error

    def _damaged(self, name: str) -> DamagedFileError:
        return DamagedFileError(
            f"{self.path / name} is damaged or not ours. Repeat the tune or compare command that "
            "made the folder: it keeps every trial, and writes the file again."
        )

    def _keep_damaged(self, name: str) -> Path:
        """Copy a file to a free name beside it, and return the path of the original."""
        copies = (self.path / f"{name}.damaged-{number}" for number in itertools.count(1))
        shutil.copy2(self.path / name, next(copy for copy in copies if not copy.exists()))
        return self.path / name

    def _write(self, name: str, record: Any) -> None:
        content = {"format_version": FORMAT_VERSION, **dataclasses.asdict(record)}
        for field in dataclasses.fields(record):  # an optional entry is left out, not null
            if field.default is None and content[field.name] is None:
                del content[field.name]
        self.write_text(name, json.dumps(content, indent=1, allow_nan=False))


def _copy_table(source: str, destination: str) -> None:
    """Copy a results table, or warn if it is locked."""
    try:
        shutil.copy2(source, destination)
    except PermissionError as error:
        say(f"Warning: {source} was not copied to {destination} ({error.strerror}).")
