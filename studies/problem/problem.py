"""A problem, put together from a table and the options for its columns and its split."""

import dataclasses
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype as is_dates
from pandas.api.types import is_numeric_dtype

from rvm.arrays import Array, Indices
from rvm.tabular import (
    Cell,
    Reading,
    Split,
    Task,
    as_labels,
    digest,
    find_task,
    is_text,
    parse_periods,
    read_column,
    series_numbers,
)
from studies.errors import advising
from studies.options import ColumnOptions, ReadOptions, SplitOptions
from studies.problem.direction import find_series_timeline
from studies.problem.features import Reason, Role, as_category, choose_features, refuse_units
from studies.problem.naming import find_column, find_columns
from studies.problem.ordering import find_clock
from studies.problem.panel import find_panel
from studies.problem.series import Extended, Placed, extend, longest_history
from studies.problem.splitting import (
    forecast_split,
    inferred_split,
    lock_test_rows,
    stated_split,
    stated_timeline,
)
from studies.problem.target import life_left
from studies.problem.timeline import Timeline, named_timeline
from studies.problem.trend import carries_a_trend
from studies.problem.weights import read_weights, refuse_weightless
from studies.table import KEEP_ALL, Table, read_table
from swarm_checks import InputError, counted

MIN_ROWS = 20
_MOST_CLOCK_LEVELS = 24  # months' names and whole hours come round again, so they stay features


@dataclass(frozen=True, kw_only=True)
class Problem:
    X: pd.DataFrame
    y: np.ndarray
    weights: Array | None
    task: Task
    target: str
    split: Split  # it gave the test rows, and gives the folds
    train: Indices
    test: Indices
    n_folds: int
    time_labels: np.ndarray | None  # for a split in time
    is_order_doubtful: bool  # then the model is also scored on blocks of rows
    reading: Reading
    spellings: dict[str, list[str]]  # the distinct cells of each categorical column, as written
    left_out: dict[str, Reason]
    notes: list[str]
    extended: Extended  # what the history added to X
    series_labels: np.ndarray | None  # for a forecast of several series
    cap: float | None
    keep_outliers: bool
    # The test cells that look like errors, and their rows, are known once the folds are prepared.
    suspect_cells: list[Cell] = field(default_factory=list)
    suspect_rows: Indices = field(default_factory=lambda: np.empty(0, dtype=np.intp))

    @property
    def unsuspected_rows(self) -> Indices:
        """The test rows of the second figure, which omits the suspect ones."""
        return self.test[~np.isin(self.test, self.suspect_rows)]

    def rows(self, rows: Indices) -> tuple[pd.DataFrame, np.ndarray, Array | None]:
        """The features, the targets and the weights of these rows."""
        return self.X.iloc[rows], self.y[rows], None if self.weights is None else self.weights[rows]

    @property
    def fingerprint(self) -> dict[str, str]:
        return {
            "the target column": self.target,
            "the target's data": digest([self.y]),
            "the features' data": digest(read_column(column) for _, column in self.X.items()),
            "the test split": digest([self.train, self.test]),
            "the weights": "" if self.weights is None else digest([self.weights]),
        }


def load_problem(
    reading: ReadOptions, columns: ColumnOptions, splitting: SplitOptions, seed: int
) -> Problem:
    def unused(table: Table) -> set[str]:
        frame = table.frame
        with advising(table.encoding_advice):
            target = find_column(frame, columns.target, "--target")
            chosen = find_columns(frame, columns.features, "--features") or frame.columns
            dropped = find_columns(frame, columns.drop, "--drop")
            weights = columns.weights and find_column(frame, columns.weights, "--weights")
        return {name for name in frame if name in dropped or name not in chosen} - {target, weights}

    if columns.keep_outliers:  # no value is taken for a sentinel either
        reading = dataclasses.replace(reading, missing=[*(reading.missing or ()), KEEP_ALL])
    return _make_problem(read_table(reading, unused), columns, splitting, seed)


def _make_problem(
    table: Table, columns: ColumnOptions, splitting: SplitOptions, seed: int
) -> Problem:
    frame, notes = table.frame, list(table.notes)
    with advising(table.encoding_advice):
        target = find_column(frame, columns.target, "--target")
        group = splitting.group and find_column(frame, splitting.group, "--group")
        categorical = find_columns(frame, columns.categorical, "--categorical")
        chosen = find_columns(frame, columns.features, "--features")
        dropped = find_columns(frame, columns.drop, "--drop")
        times = find_columns(frame, splitting.time, "--time")
        planned = find_columns(frame, columns.known, "--known")
        weighing = columns.weights and find_column(frame, columns.weights, "--weights")
    if weighing in (target, *categorical, *times) or (weighing and weighing == group):
        raise InputError(f"--weights names {weighing!r}, which another option gives another job.")
    for name in categorical:
        frame[name] = as_category(table.as_written(name))
    task = find_task(columns.task, frame[target]).scored_by(columns.scoring)
    if not task.is_number and target not in categorical:
        frame[target] = table.as_written(target)
    groups = table.as_written(group) if group else None
    longest = longest_history(columns.history, by_default=bool(columns.ahead or columns.remaining))
    _refuse_odd_options(frame[target], columns, group, planned)
    is_soft_sensor = longest != 0 and not (columns.ahead or columns.remaining)
    is_forecast = bool(columns.ahead) or (is_soft_sensor and not group)
    timeline = stated_timeline(table, splitting, target, groups, is_forecast)
    panel = None if is_forecast or splitting.time else find_panel(table, target, groups)
    whole_groups = bool(group) and (columns.remaining or splitting.shuffle)
    if panel and not (splitting.shuffle or whole_groups):
        timeline = panel.timeline or timeline
    placed = _place(table, target, groups, timeline, columns, longest, planned)
    y = frame[target]
    if placed and columns.ahead:
        y = placed.future(target)
    elif columns.remaining and groups is not None:
        y = life_left(y, series_numbers(groups), columns.cap)

    known = y.notna().to_numpy()
    if not known.all():
        of_what = " at the forecast's time" if columns.ahead else ""
        notes.append(f"Dropped {counted(np.count_nonzero(~known), 'row')} with no target{of_what}.")
        frame, y, timeline = frame[known], y[known], timeline and timeline.take(known)
        groups = None if groups is None else groups[known]
        panel = panel and panel.take(known)
    if len(y) < MIN_ROWS:
        raise InputError(
            f"Too few rows: {len(y)} have a value of {target!r}, and tuning needs {MIN_ROWS}."
        )
    with advising("Correct it, pass a word for no value to --missing, or give another --task."):
        values = task.read_target(y)
    strata = task.strata(values)
    weights = read_weights(frame[weighing]) if weighing else None

    roles = {group: Role.GROUP} if group and not columns.ahead else {}
    if groups is not None and columns.ahead:  # each series may have ways of its own
        frame = frame.assign(**{str(group): as_category(groups)})
    roles |= {weighing: Role.WEIGHTS} if weighing else {}
    is_input = columns.ahead or columns.remaining  # for those, today's value is a fair feature
    roles |= {} if is_input else {target: Role.TARGET}
    clock = find_clock(frame.drop(columns=[*roles, target]), strata)
    counters = [clock] if clock else []
    for name in timeline.columns if timeline else ():
        if is_numeric_dtype(frame[name]):
            counters.append(name)
        elif (
            is_dates(frame[name])
            or frame[name].nunique() > _MOST_CLOCK_LEVELS
            or parse_periods(frame[name]) is not None
        ):
            roles.setdefault(name, Role.TIME)
    X, left_out = choose_features(frame, roles, chosen, dropped, counters)

    if absent := [name for name in planned if name not in X]:
        raise InputError(f"--known names {absent[0]!r}, which is not among the features.")

    how = stated_split(groups, timeline, panel, whole_groups)
    if placed and timeline and columns.ahead:
        labels = placed.history.forecast_for(placed.moments, placed.steps)[known]
        how = forecast_split(timeline, placed.steps.take(known), labels, columns.ahead)
    how = how or inferred_split(table, X, target, strata, clock, splitting.shuffle)
    train, test = lock_test_rows(how.split, strata, splitting, seed)
    if weighing and weights is not None:
        refuse_weightless(weights[train], weighing, "training")
        refuse_weightless(weights[test], weighing, "test")
        notes.append(f"The rows are weighted by {weighing!r}, in every fit and every error.")
    for name in dict.fromkeys(counters):
        is_optional = name in X and name not in (*chosen, target) and X.shape[1] > 1
        if is_optional and _only_rises(X[name], how.timeline):
            rows = X.iloc[train], values[train]
            has_history = columns.ahead and longest != 0  # which follows a trend better
            if has_history or not carries_a_trend(name, *rows, task, how.split.take(train)):
                X, left_out[name] = X.drop(columns=name), Role.TIME
    extended = Extended(X)
    if placed:
        extended = extend(placed, X, strata, train, target, task, longest, columns)
        if len(extended.warm_up):
            train = np.setdiff1d(train, extended.warm_up)
            notes.append(f"Kept {counted(len(extended.warm_up), 'early row')} only as history.")
        left_out |= dict.fromkeys(extended.replaced, Role.DRIFTING)
        if extended.anchor:
            left_out[extended.X.columns[extended.anchor.column]] = Role.ANCHOR
    return Problem(
        X=extended.X,
        y=values,
        weights=weights,
        task=task,
        target=str(y.name),
        split=how.split,
        train=train,
        test=test,
        n_folds=splitting.folds,
        time_labels=how.timeline.labels if how.timeline else None,
        is_order_doubtful=how.is_doubtful,
        reading=dataclasses.replace(table.reading, target=None if is_input else target),
        spellings={name: table.get_spellings(name) for name in X if is_text(X[name])},
        left_out=left_out,
        notes=[how.words, *(timeline.notes if timeline else ()), *extended.notes, *notes],
        extended=extended,
        series_labels=as_labels(groups) if groups is not None and columns.ahead else None,
        cap=columns.cap,
        keep_outliers=columns.keep_outliers,
    )


def _place(
    table: Table,
    target: str,
    groups: pd.Series | None,
    timeline: Timeline | None,
    options: ColumnOptions,
    longest: int | None,
    planned: list[str],
) -> Placed | None:
    """The rows in time, for a forecast or a history. A machine's time is its age."""
    if longest == 0 and not options.ahead:
        return None
    if options.remaining:
        timeline = named_timeline(table, [target])
    timeline = timeline or find_series_timeline(table, target, groups)
    return Placed.of(table.frame, timeline, groups, options.ahead, planned)


def _only_rises(column: pd.Series, timeline: Timeline | None) -> bool:
    """A year never comes back in time, but a month or an hour does, and is a plain feature."""
    if timeline is None:
        return False
    return bool(column.iloc[np.argsort(timeline.times, kind="stable")].is_monotonic_increasing)


def _refuse_odd_options(
    column: pd.Series, options: ColumnOptions, group: str | None, planned: list[str]
) -> None:
    if is_dates(column):
        raise InputError(
            f"The target {column.name!r} holds dates. Choose a column of numbers or labels."
        )
    refuse_units(column)
    if options.remaining and (not group or options.ahead):
        raise InputError("--remaining needs --group, such as the machine, and no --ahead.")
    if options.cap is not None and not (options.remaining and options.cap > 0):
        raise InputError("--cap needs --remaining, and a number above 0.")
    if planned and not options.ahead:
        raise InputError(
            "--known needs --ahead. Without it, every input is taken from its own row."
        )
    if column.name in planned:
        raise InputError("--known names the target. A model must not see what it predicts.")
