"""Choosing the split, and locking the test rows away."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rvm.arrays import Array, Indices
from rvm.tabular import (
    GroupSplit,
    RandomSplit,
    Split,
    Steps,
    TimeSplit,
    Unusable,
    is_row_number,
    series_numbers,
    unusable_columns,
)
from studies.errors import advising
from studies.options import SplitOptions
from studies.problem.direction import check_row_order, find_falling_time, find_series_timeline
from studies.problem.naming import find_columns
from studies.problem.ordering import RowOrder, judge_row_order
from studies.problem.panel import Panel, groups_overlap
from studies.problem.timeline import Timeline, dated_timeline, named_timeline, row_order
from studies.table import Table
from swarm_checks import InputError, counted

MIN_TRAINING_ROWS = 10
_OR_SHUFFLE = "--shuffle splits at random instead."


@dataclass(frozen=True)
class ChosenSplit:
    split: Split
    words: str  # what the user is told
    timeline: Timeline | None = None
    is_doubtful: bool = False  # the rows are split at random, but neighbours are alike


def stated_timeline(
    table: Table, options: SplitOptions, target: str, group: pd.Series | None, is_forecast: bool
) -> Timeline | None:
    """The order in time that the options or the table's dates state, if they do."""
    if options.shuffle and (options.time or options.in_order or is_forecast):
        raise InputError(
            "--shuffle would leak the future. Leave it out with --time, --in-order, --ahead and "
            "--history."
        )
    if options.time and options.in_order:
        raise InputError("--time and --in-order both give the order of the rows. Choose one.")
    if options.time:
        return named_timeline(table, find_columns(table.frame, options.time, "--time"))
    if options.in_order:
        check_row_order(table, group)
        return row_order(table.frame)
    if is_forecast:
        return find_series_timeline(table, target, group)
    return None if options.shuffle or options.group else dated_timeline(table)


def stated_split(
    group: pd.Series | None, timeline: Timeline | None, panel: Panel | None, whole_groups: bool
) -> ChosenSplit | None:
    """Return the split that the groups, the time or a panel's dates require, if any.

    With `whole_groups`, each group stays on one side even if the groups overlap in time.
    """
    if panel and not (whole_groups or timeline):
        words = (
            f"Split with each {_list_columns(panel.columns)} on one side, drawn at random, since "
            "rows that share a date are not independent. --time tests on the latest dates instead."
        )
        return ChosenSplit(GroupSplit(panel.date_codes, by=panel.columns), words)
    if group is None:
        reason = "Rows that share a date stay on one side, as in a panel." if panel else ""
        return _in_time(timeline, reason=reason) if timeline else None
    numbers, words = series_numbers(group), f"Split with each {group.name!r} on one side"
    if timeline and not groups_overlap(numbers, timeline.times):
        split = TimeSplit(numbers, timeline.times, by=(*timeline.columns, str(group.name)))
        return ChosenSplit(split, f"{words}, {_order_in_words(timeline)}", timeline)
    if timeline and not whole_groups:
        reason = (
            f"The groups of {group.name!r} overlap in time, so each time stays on one side and "
            "a group may be on both. To test on new groups, pass --group with --shuffle."
        )
        return _in_time(timeline, reason=reason)
    if panel:
        words += (
            f". The groups share the dates in {_list_columns(panel.columns)}, so the test scores "
            "hold for new groups on known dates, and not for future dates"
        )
    return ChosenSplit(GroupSplit(numbers, by=(str(group.name),)), f"{words}.")


def forecast_split(timeline: Timeline, steps: Steps, labels: np.ndarray, ahead: int) -> ChosenSplit:
    """In time alone, whatever the series. No training target lies after a test row's present."""
    return _in_time(
        Timeline(timeline.columns, steps.ticks.astype(float), labels), ahead, steps.series
    )


def inferred_split(
    table: Table, X: pd.DataFrame, target: str, strata: Array, clock: str | None, shuffle: bool
) -> ChosenSplit:
    """The split for a table that states no groups and no time. `X` has some of its rows."""
    frame = table.frame if len(X) == len(table.frame) else table.frame.loc[X.index]
    if clock and not shuffle:
        reason = f"The target follows {clock!r} as a series does. {_OR_SHUFFLE}"
        return _in_time(_order_of(frame[clock]), reason=reason)
    # A name or a remark does not make a repeated row a new one.
    idle = list(unusable_columns(X, row_numbers=False))
    telling = X.drop(columns=idle) if 0 < len(idle) < X.shape[1] else X
    random = RandomSplit.of(telling, strata)
    repeats = "repeated rows and near-copies" if random.joins_near_copies else "repeated rows"
    words = f"Split at random, stratified on the target, with {repeats} on one side."
    if shuffle:
        return ChosenSplit(random, words)

    unusable = unusable_columns(frame, row_numbers=True)
    # Replicates are like their neighbours too, but the random split deals with them already.
    rows = np.sort(np.unique(random.groups, return_index=True)[1])
    verdicts = []
    for timeline in _possible_orders(frame, target, unusable, table.doubtful_dates):
        ordered = rows[np.argsort(timeline.times[rows], kind="stable")]
        has_names = Unusable.FREE_TEXT in unusable.values()
        verdicts.append(judge_row_order(telling, strata, ordered, has_names))
        if verdicts[-1] is RowOrder.SERIES:
            reason = f"Each row follows on from the one before, as in a log. {_OR_SHUFFLE}"
            return _in_time(timeline, reason=reason)
    if verdicts[0] is RowOrder.DOUBTFUL:
        words += (
            " Neighbouring rows are alike, so the error on held-out blocks of rows is given too."
            " If the rows are in the order of time, give --in-order."
        )
    return ChosenSplit(random, words, is_doubtful=verdicts[0] is RowOrder.DOUBTFUL)


def lock_test_rows(
    split: Split, strata: Array, options: SplitOptions, seed: int
) -> tuple[Indices, Indices]:
    """The training rows and the test rows."""
    share = options.test_size
    if share is None:
        share = 0.15 if options.folds == 1 else 0.2
    if not 0 < share < (0.5 if options.folds == 1 else 1):
        raise InputError(f"--test-size must be a share such as 0.2, not {share:g}.")
    with advising("Use another --group or --time, or --shuffle."):
        train, test = split.hold_out(share, strata, seed)
    if len(train) < MIN_TRAINING_ROWS:
        raise InputError(
            f"This split leaves {counted(len(train), 'row')} to train on. Lower --test-size."
        )
    return train, test


def _possible_orders(
    frame: pd.DataFrame, target: str, unusable: dict[str, Unusable], doubtful_dates: set[str]
) -> Iterator[Timeline]:
    """The rows' own order, and those that would undo it if a log was sorted by something else."""
    timeline = row_order(frame)
    if falling := find_falling_time(frame.drop(columns=target), np.zeros(len(frame), np.intp)):
        timeline = Timeline((falling,), timeline.times[::-1], timeline.labels)
    yield timeline
    for name, column in frame.items():
        is_dates = unusable.get(name) is Unusable.DATES and name not in doubtful_dates
        is_complete = not column.hasnans and column.nunique() > len(column) / 4
        if is_complete and (is_dates or is_row_number(column)):
            yield _order_of(column)


def _order_of(column: pd.Series) -> Timeline:
    times = column.rank(method="dense").to_numpy()
    return Timeline((str(column.name),), times, column.astype(str).to_numpy())


def _in_time(
    timeline: Timeline, gap: int = 0, series: Indices | None = None, reason: str = ""
) -> ChosenSplit:
    split = TimeSplit(timeline.times, timeline.times, gap, series, by=timeline.columns)
    words = f"Split {_order_in_words(timeline)}"
    return ChosenSplit(split, f"{words} {reason}".rstrip(), timeline)


def _order_in_words(timeline: Timeline) -> str:
    order = _list_columns(timeline.columns) or "the rows"
    return f"in the order of {order}: the past trains and the future tests."


def _list_columns(names: tuple[str, ...]) -> str:
    return " and ".join(map(repr, names))
