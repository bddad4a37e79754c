"""Refusing an --output that would destroy a file, or whose name promises another format."""

import os
import re
import zipfile
from collections.abc import Collection, Iterable
from pathlib import Path

from studies.output import OutputFolder
from swarm_checks import InputError

# A name with any other suffix promises nothing, and gets the command's usual format.
_FORMAT_SUFFIX = re.compile(
    r"\.(csv|tsv|tab|xls[xmb]?|xlt[xm]?|f?ods|numbers|parquet|pq|feather|arrow|orc|avro|jsonl?"
    r"|ndjson|xml|html?|ya?ml|pdf|docx?|db|sqlite3?|h5|hdf5?|nc|mat|np[yz]|pkl|pickle|joblib|rds"
    r"|dta|sav|zip|gz|bz2|xz|zst|7z|tar|rvm|onnx|pmml|c|h|py)"
)
_OF_A_RUN = re.compile(
    r"study\.db.*|model\.rvm|(run|result|predictions|effects)\.json|report\.html|tables|runs"
)


def check_output(
    output: Path, suffixes: Collection[str], model: OutputFolder, inputs: Iterable[Path] = ()
) -> None:
    """`suffixes` are those of the formats that the command writes."""
    if any(_is_same(output, path) for path in inputs):
        raise InputError("--output is the input file, which would be lost. Name another.")
    if _belongs_to_a_run(output, model) or _holds_a_study_or_model(output):
        raise InputError(f"--output {output} is one of a run's own files. Name another.")
    suffix = output.suffix.lower()
    if suffix not in suffixes and _FORMAT_SUFFIX.fullmatch(suffix):
        raise InputError(
            f"--output cannot write the format {suffix}. End its name in {' or '.join(suffixes)}."
        )


def _belongs_to_a_run(output: Path, model: OutputFolder) -> bool:
    """A run's names are taken even while the files are not there, as the run would replace them."""
    target = Path(os.path.realpath(output))
    for path in (output.absolute(), target):
        for entry in (path, path.parent):  # tables/ and runs/ are one level deep
            if _OF_A_RUN.fullmatch(entry.name.lower()) and _is_a_run(entry.parent):
                return True
    # The run's own files may be links to another place.
    home = model.path if model.path.is_dir() else model.path.parent
    own = [e for e in home.iterdir() if _OF_A_RUN.fullmatch(e.name)] if _is_a_run(home) else []
    return any(_is_same(path, entry) for entry in own for path in (target, target.parent))


def _is_a_run(folder: Path) -> bool:
    record = folder / "run.json"  # other programs use this name too
    return record.is_file() and b'"fingerprint"' in record.read_bytes()


def _holds_a_study_or_model(output: Path) -> bool:
    """Go by the content, as `--storage` and `save_model` take any name in any place."""
    database = Path(re.sub(r"-(wal|shm|journal)$", "", os.path.realpath(output)))
    if database.is_file():
        with database.open("rb") as file:
            if file.read(16) == b"SQLite format 3\0":
                return True
    if not output.is_file():
        return False
    try:
        with zipfile.ZipFile(output) as archive:
            return "manifest.npy" in archive.namelist()
    except zipfile.BadZipFile:
        return False


def _is_same(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)
