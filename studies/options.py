"""Every option, declared once. The command line and `studies.tune` are both built from these.

The options come in small groups. A command's class joins the groups that it takes, and `part` takes
one out again, so that each step of a run sees only its own.
"""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

_FILE, _COLUMNS, _SPLIT = "Reading the file", "Columns", "Splitting the rows"
_MODEL, _SEARCH = "The model", "The search"
RANGE, LIMITS = "VALUE|LOW:HIGH", "LOW:HIGH"


def _option(panel: str, help: str, metavar: str | None = None, *names: str, **rules: Any) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel=panel, **rules)


def part[Group](options: Any, group: type[Group]) -> Group:
    names = (field.name for field in dataclasses.fields(group))  # type: ignore[arg-type]
    return group(**{name: getattr(options, name) for name in names})


Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of tune or compare.")]
Coverage = Annotated[float, typer.Option(help="The share that the intervals hold.")]
Storage = Annotated[
    str | None,
    _option(
        _SEARCH,
        "A PostgreSQL URL, or a journal file that ends in .log or .journal. "
        "Default: the recorded one, or DIR/study.db.",
        "URL|FILE",
    ),
]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    # From Python this may also be a data frame.
    data: Annotated[Path, typer.Argument(help="A CSV, TSV, text, Excel or Parquet file.")]
    missing: Annotated[
        list[str] | None, _option(_FILE, "A mark for a missing value. Repeat for more.", "MARK")
    ] = None
    encoding: Annotated[str | None, _option(_FILE, "Such as cp1252. Default: detected.")] = None
    decimal: Annotated[str | None, _option(_FILE, "The decimal mark: . or ,", "MARK")] = None
    header_row: Annotated[
        int | None, _option(_FILE, "The row of the names, from 1; 0 for none.", "N", min=0)
    ] = None
    sheet: Annotated[str | None, _option(_FILE, "A workbook's sheet. Default: the first.")] = None


@dataclass(frozen=True, kw_only=True)
class ColumnOptions:
    target: Annotated[
        str, _option(_COLUMNS, "The column to predict: its name, its number, or 'last'.", "COLUMN")
    ]
    task: Annotated[
        str | None,
        _option(_COLUMNS, "regression, classification or counts. Default: by the target."),
    ] = None
    scoring: Annotated[
        str | None,
        _option(_COLUMNS, "The error to minimise: rmse or mae. Default: the task's own.", "NAME"),
    ] = None
    features: Annotated[
        list[str] | None, _option(_COLUMNS, "Use only these columns.", "A,B,...")
    ] = None
    drop: Annotated[list[str] | None, _option(_COLUMNS, "Leave these out.", "A,B,...")] = None
    categorical: Annotated[
        list[str] | None, _option(_COLUMNS, "Read these as labels, not numbers.", "A,B,...")
    ] = None
    weights: Annotated[
        str | None, _option(_COLUMNS, "How much each row counts, in fits and scores.", "COLUMN")
    ] = None
    keep_outliers: Annotated[
        bool,
        _option(
            _COLUMNS,
            "Set no value aside as an outlier, a decimal-shift error or a sentinel.",
            None,
            "--keep-outliers",
        ),
    ] = False
    ahead: Annotated[
        int, _option(_COLUMNS, "Predict the target so many steps into the future.", "N", min=0)
    ] = 0
    remaining: Annotated[
        bool,
        _option(
            _COLUMNS,
            "Predict how far the target is from its largest value in its --group: life left.",
            None,
            "--remaining",
        ),
    ] = False
    cap: Annotated[float | None, _option(_COLUMNS, "Count the life left up to this.", "N")] = None
    history: Annotated[
        str | None,
        _option(
            _COLUMNS,
            "How many steps to look back, auto or none. Default: auto with --ahead or --remaining.",
            "N",
        ),
    ] = None
    known: Annotated[
        list[str] | None,
        _option(_COLUMNS, "Inputs known in advance, taken at the forecast's time.", "A,B,..."),
    ] = None


@dataclass(frozen=True, kw_only=True)
class SplitOptions:
    test_size: Annotated[
        float | None, _option(_SPLIT, "The share locked away. Default: 0.2.", "SHARE")
    ] = None
    folds: Annotated[
        int, _option(_SPLIT, "1 means one validation set: 70/15/15.", "N", min=1, max=100)
    ] = 5
    time: Annotated[
        list[str] | None,
        _option(_SPLIT, "Train on the past and test on the future, by these columns.", "A,B,..."),
    ] = None
    in_order: Annotated[
        bool, _option(_SPLIT, "As --time, by the order of the rows.", None, "--in-order")
    ] = False
    shuffle: Annotated[
        bool, _option(_SPLIT, "Split at random, even rows that are in order.", None, "--shuffle")
    ] = False
    group: Annotated[
        str | None,
        _option(
            _SPLIT,
            "Keep each machine or batch on one side; a panel is split by date. "
            "With --ahead: the series.",
            "COLUMN",
        ),
    ] = None


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    gamma: Annotated[str | None, _option(_MODEL, "The kernel's sharpness.", RANGE)] = None
    alpha: Annotated[str | None, _option(_MODEL, "The weights' least precision.", RANGE)] = None
    noise: Annotated[str | None, _option(_MODEL, "A share of the target's variance.", RANGE)] = None
    kernel: Annotated[
        str | None,
        _option(
            _MODEL,
            "rbf, matern, linear, poly or sigmoid; a list or 'auto' is searched. "
            "Default: rbf or matern, by the data.",
        ),
    ] = None
    max_features: Annotated[int | None, _option(_MODEL, "Keep the most useful.", "N", min=1)] = None
    max_vectors: Annotated[
        int | None,
        _option(_MODEL, "A hard limit on the basis functions. Default: 1000.", "N", min=1),
    ] = None
    one_width: Annotated[
        bool, _option(_MODEL, "One kernel width for all features.", None, "--one-width")
    ] = False
    target_range: Annotated[
        str,
        _option(
            _MODEL,
            "What the target can be, as in 0:100, 0: or none. Default: auto, from evidence.",
            LIMITS,
        ),
    ] = "auto"
    refit: Annotated[
        bool | None,
        _option(_MODEL, "After scoring, fit on all rows. Default: only for a split in time."),
    ] = None
    best: Annotated[
        bool,
        _option(
            _MODEL, "Save the trial of lowest error, not a sparser one near it.", None, "--best"
        ),
    ] = False


@dataclass(frozen=True, kw_only=True)
class BudgetOptions:
    trials: Annotated[
        int | None,
        _option(_SEARCH, "Finished trials in all. Default: as before, or 60.", "N", min=1),
    ] = None
    population: Annotated[int | None, _option(_SEARCH, "The swarm's members.", "N", min=2)] = None
    generations: Annotated[
        int | None, _option(_SEARCH, "Sets --trials to population x generations.", "N", min=2)
    ] = None


@dataclass(frozen=True, kw_only=True)
class StoreOptions:
    out: Annotated[
        Path | None, typer.Option(help="The folder for the study and results.", metavar="DIR")
    ]
    storage: Storage = None
    study: Annotated[
        str | None, _option(_SEARCH, "A name that tells runs on one server apart.", "NAME")
    ] = None


@dataclass(frozen=True, kw_only=True)
class RunningOptions:
    workers: Annotated[int, _option(_SEARCH, "Processes on the one study.", "N", min=1)] = 1
    timeout: Annotated[
        float | None, _option(_SEARCH, "Start no trial after this long.", "SECONDS", min=0)
    ] = None
    patience: Annotated[
        int | None, _option(_SEARCH, "Stop after so many generations without a gain.", "N", min=1)
    ] = None
    tolerance: Annotated[float, _option(_SEARCH, "The least gain that counts.", min=0)] = 0.0
    stop_at: Annotated[float | None, _option(_SEARCH, "Stop at this CV error.", "ERROR")] = None


@dataclass(frozen=True, kw_only=True)
class FrontOptions:
    front: Annotated[
        bool, _option(_SEARCH, "Search for the best model of every size.", None, "--front")
    ] = False
    pick_vectors: Annotated[
        int | None,
        _option(_MODEL, "Save the best trial with at most N basis functions.", "N", min=1),
    ] = None
    pick_error: Annotated[
        float | None,
        _option(_MODEL, "Save the smallest trial within this CV error.", "ERROR", min=0),
    ] = None
    max_bytes: Annotated[
        int | None,
        _option(
            _MODEL, "Search the front, and save the best model of so many bytes in C.", "N", min=1
        ),
    ] = None


# A dataclass lists the fields of its last base first, and so does --help.
@dataclass(frozen=True, kw_only=True)
class SearchOptions(
    StoreOptions, BudgetOptions, ModelOptions, SplitOptions, ColumnOptions, ReadOptions
):
    seed: Annotated[
        int | None, _option(_SEARCH, "Default: the recorded one, or 0.", "N", min=0, max=2**31)
    ] = None


@dataclass(frozen=True, kw_only=True)
class TuneOptions(FrontOptions, RunningOptions, SearchOptions):
    sampler: Annotated[
        str | None,
        _option(
            _SEARCH,
            "pso, soa, ao (each also with -classic), ao-program-classic, tpe, cmaes, gp, random, "
            "or a plug-in's name. Default: the recorded one, or soa.",
        ),
    ] = None


@dataclass(frozen=True, kw_only=True)
class CompareOptions(SearchOptions):
    samplers: Annotated[str, _option(_SEARCH, "Names, as for tune's --sampler.", "A,B,...")] = (
        "pso,soa,ao,tpe"
    )
    seeds: Annotated[int, _option(_SEARCH, "Runs per sampler.", "N", min=1)] = 10
    workers: Annotated[
        int | None, _option(_SEARCH, "Runs at a time. Default: one per core.", "N", min=1)
    ] = None
    scheduler: Annotated[str | None, _option(_SEARCH, "A Dask scheduler.", "ADDRESS")] = None


@dataclass(frozen=True, kw_only=True)
class PredictOptions(ReadOptions):
    folder: Folder
    output: Annotated[
        Path, typer.Option(help="A .csv, .tsv or .xlsx file to write.", metavar="FILE")
    ]
    coverage: Coverage = 0.95
    latest: Annotated[
        bool, typer.Option("--latest", help="Only the newest row of each series.")
    ] = False


@dataclass(frozen=True, kw_only=True)
class ReportOptions:
    folder: Folder
    storage: Storage = None


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    folder: Folder
    output: Annotated[Path, typer.Option(help="The .c or .onnx file to write.", metavar="FILE")]
    std: Annotated[
        bool,
        typer.Option(help="Include the standard deviation and the interval: most of the size."),
    ] = True
    coverage: Coverage = 0.95
    prefix: Annotated[
        str | None, typer.Option(help="The start of every name in C. Default: rvm.", metavar="NAME")
    ] = None
    float32: Annotated[bool, typer.Option("--float32", help="C without any double.")] = False
    compact: Annotated[
        bool, typer.Option("--compact", help="An interval without matrices, in C.")
    ] = False


@dataclass(frozen=True, kw_only=True)
class ExampleOptions:
    output: Annotated[Path, typer.Argument(metavar="FILE.csv", help="The file to write.")]
