"""Which columns are offered to the model, and why the others are not."""

import enum
from collections.abc import Mapping

import pandas as pd

from rvm.tabular import Unusable, as_labels, read_column, unusable_columns
from studies.errors import advising
from swarm_checks import InputError

_WITH_UNIT = r"[+-]?(?:\d+(?:[.,]\d+)? |\d*[.,]\d+|\d+(?=[a-z°]))[^\d\s.,:/-]\S{0,7}"
_STRAY_ADVICE = (
    "Correct it, or pass the word to --missing, or the column to --categorical or --drop."
)
# These follow from what a column is. Whether it varies enough is for the training rows to say.
_DECIDED_ON_ALL_ROWS = (Unusable.ROW_NUMBER, Unusable.DATES, Unusable.EMPTY)


class Role(enum.Enum):
    """A column that has another job than being a feature."""

    TARGET = "the target"
    GROUP = "the group"
    TIME = "the time"
    WEIGHTS = "the weights"
    DRIFTING = "it drifts, so only its changes are offered"
    ANCHOR = "the level that the forecast starts from"


class Excluded(enum.Enum):
    """A column that the user left out."""

    DROPPED = "by --drop"
    NOT_CHOSEN = "not in --features"


Reason = Role | Excluded | Unusable


def choose_features(
    frame: pd.DataFrame,
    roles: Mapping[str, Role],
    chosen: list[str],
    dropped: list[str],
    counters: list[str],
) -> tuple[pd.DataFrame, dict[str, Reason]]:
    """The features, and the reason for each column that is not among them.

    `counters` are columns that count time, which must not be mistaken for row numbers.
    """
    if any(roles.get(name) is Role.TARGET for name in chosen):
        raise InputError("--features names the target. A model must not see what it predicts.")
    if any(roles.get(name) is Role.WEIGHTS for name in chosen):
        raise InputError("--features names the column of --weights, which is never a feature.")
    left_out: dict[str, Reason] = {}
    for name in frame.columns:
        if name in roles and name not in chosen:
            left_out[name] = roles[name]
        elif name in dropped or (chosen and name not in chosen):
            left_out[name] = Excluded.DROPPED if name in dropped else Excluded.NOT_CHOSEN
    unusable = unusable_columns(frame.drop(columns=list(left_out)), row_numbers=not chosen)
    unusable = {
        name: why
        for name, why in unusable.items()
        if not (name in counters and why is Unusable.ROW_NUMBER)
    }
    left_out |= {name: why for name, why in unusable.items() if why in _DECIDED_ON_ALL_ROWS}
    X = frame.drop(columns=list(left_out))
    for name, column in X.items():
        if name not in unusable:
            with advising(_STRAY_ADVICE):
                read_column(column)
        refuse_units(column)
    if X.shape[1] == 0:
        reasons = ", ".join(f"{name!r}: {why.value}" for name, why in left_out.items())
        raise InputError(f"No column is left to predict from ({reasons}).")
    return X, left_out


def as_category(column: pd.Series) -> pd.Series:
    return pd.Series(as_labels(column), column.index).mask(column.isna()).astype("category")


def refuse_units(column: pd.Series) -> None:
    """Numbers with units would pass for labels, and dropping the units could mix kg with lb."""
    if column.dtype != object or len(labels := column.dropna().astype(str).drop_duplicates()) < 10:
        return
    if (with_unit := labels.str.fullmatch(_WITH_UNIT)).mean() > 0.8:
        raise InputError(
            f"Column {column.name!r} has units in its cells, such as {labels[with_unit].iloc[0]!r} "
            f"in row {with_unit.idxmax()}. Remove them, or pass it to --categorical or --drop."
        )
