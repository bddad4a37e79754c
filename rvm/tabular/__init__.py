"""From a raw table to a model: its columns, their encoding and widths, the tasks and the splits."""

from rvm.tabular.cells import (
    CellReader,
    blank_missing_marks,
    find_decimal_mark,
    looks_missing,
    looks_numeric,
    rough_number,
)
from rvm.tabular.columns import (
    as_frame,
    as_labels,
    as_numbers,
    find_name,
    is_text,
    label_key,
    label_of,
    name_key,
)
from rvm.tabular.dataset import Dataset, digest
from rvm.tabular.diagnostics import Cell, data_warnings, listed, model_warnings
from rvm.tabular.effects import Effect, Effects, Surface
from rvm.tabular.explaining import explain
from rvm.tabular.extrapolation import Extrapolation
from rvm.tabular.extremes import find_extremes, find_plausible_range
from rvm.tabular.folds import Fold
from rvm.tabular.frames import (
    convert_datetimes,
    extract_index_columns,
    is_nested,
    restore_durations,
)
from rvm.tabular.held_out import FoldPredictions
from rvm.tabular.history import (
    MISSING_HISTORY,
    RECENT_ERRORS,
    Anchor,
    CalendarPart,
    Clock,
    History,
    Look,
    Recipe,
    Steps,
    find_season,
    refuse_repeated_times,
    series_numbers,
)
from rvm.tabular.history.periods import parse_periods
from rvm.tabular.outliers import TARGET
from rvm.tabular.preprocessing import CategoryFeature, NumberFeature, read_column
from rvm.tabular.reading import Reading
from rvm.tabular.sampling import subsample, with_true_shares
from rvm.tabular.scores import (
    ClassPredictions,
    ClassScores,
    NumberPredictions,
    Predictions,
    RegressionScores,
    Scores,
)
from rvm.tabular.screening import Unusable, is_identifier, is_row_number, unusable_columns
from rvm.tabular.sentinels import is_conventional_sentinel
from rvm.tabular.sharpening import sharpened
from rvm.tabular.splits import GroupSplit, RandomSplit, Split, TimeSplit
from rvm.tabular.table_classifier import TableClassifier
from rvm.tabular.table_kinds import make_table_model
from rvm.tabular.table_model import TableModel
from rvm.tabular.table_regressor import TableRegressor
from rvm.tabular.tasks import TASKS, Task, TaskName, find_task, task_of
from rvm.tabular.teacher import Limits, Prior
from rvm.tabular.terms import Curve, Encoding, Levels, Term, Trend
from rvm.tabular.unknowns import StandIn, Unknowns
from rvm.tabular.warp import Warp

__all__ = [
    "MISSING_HISTORY",
    "RECENT_ERRORS",
    "TARGET",
    "TASKS",
    "Anchor",
    "CalendarPart",
    "CategoryFeature",
    "Cell",
    "CellReader",
    "ClassPredictions",
    "ClassScores",
    "Clock",
    "Curve",
    "Dataset",
    "Effect",
    "Effects",
    "Encoding",
    "Extrapolation",
    "Fold",
    "FoldPredictions",
    "GroupSplit",
    "History",
    "Levels",
    "Limits",
    "Look",
    "NumberFeature",
    "NumberPredictions",
    "Predictions",
    "Prior",
    "RandomSplit",
    "Reading",
    "Recipe",
    "RegressionScores",
    "Scores",
    "Split",
    "StandIn",
    "Steps",
    "Surface",
    "TableClassifier",
    "TableModel",
    "TableRegressor",
    "Task",
    "TaskName",
    "Term",
    "TimeSplit",
    "Trend",
    "Unknowns",
    "Unusable",
    "Warp",
    "as_frame",
    "as_labels",
    "as_numbers",
    "blank_missing_marks",
    "convert_datetimes",
    "data_warnings",
    "digest",
    "explain",
    "extract_index_columns",
    "find_decimal_mark",
    "find_extremes",
    "find_name",
    "find_plausible_range",
    "find_season",
    "find_task",
    "is_conventional_sentinel",
    "is_identifier",
    "is_nested",
    "is_row_number",
    "is_text",
    "label_key",
    "label_of",
    "listed",
    "looks_missing",
    "looks_numeric",
    "make_table_model",
    "model_warnings",
    "name_key",
    "parse_periods",
    "read_column",
    "refuse_repeated_times",
    "restore_durations",
    "rough_number",
    "series_numbers",
    "sharpened",
    "subsample",
    "task_of",
    "unusable_columns",
    "with_true_shares",
]
