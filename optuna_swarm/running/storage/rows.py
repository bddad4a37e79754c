"""Converting trials to and from the rows of Optuna's tables.

This bypasses Optuna's object-relational mapper, which takes most of the time of storing a trial.
"""

import functools
import itertools
import json
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any, cast

import sqlalchemy as sa
from optuna.distributions import BaseDistribution, distribution_to_json, json_to_distribution
from optuna.trial import FrozenTrial, TrialState
from sqlalchemy.dialects import postgresql, sqlite

from optuna_swarm import optuna_private

# This module is imported only where the tables are known.
_tables = cast(optuna_private.Tables, optuna_private.database_tables())

STUDIES: sa.Table = _tables.by_name["studies"]
STUDY_ATTRS: sa.Table = _tables.by_name["study_user_attributes"]
TRIALS: sa.Table = _tables.by_name["trials"]
PARAMS: sa.Table = _tables.by_name["trial_params"]
VALUES: sa.Table = _tables.by_name["trial_values"]
REPORTS: sa.Table = _tables.by_name["trial_intermediate_values"]
USER_ATTRS: sa.Table = _tables.by_name["trial_user_attributes"]
SYSTEM_ATTRS: sa.Table = _tables.by_name["trial_system_attributes"]
HEARTBEATS: sa.Table = _tables.by_name["trial_heartbeats"]

Row = tuple[sa.Table, dict[str, Any]]

# Per table: the column that tells one trial's rows apart, then those that hold the content.
_COLUMNS = {
    PARAMS: ("param_name", "param_value", "distribution_json"),
    VALUES: ("objective", "value", "value_type"),
    REPORTS: ("step", "intermediate_value", "intermediate_value_type"),
    USER_ATTRS: ("key", "value_json"),
    SYSTEM_ATTRS: ("key", "value_json"),
}
_MAX_KEY_LENGTH = cast(sa.String, USER_ATTRS.c.key.type).length or 0
_CHANGED = sa.union_all(
    sa.select(TRIALS).where(
        TRIALS.c.study_id == sa.bindparam("study"), TRIALS.c.trial_id > sa.bindparam("after")
    ),
    sa.select(TRIALS).where(TRIALS.c.trial_id.in_(sa.bindparam("ids", expanding=True))),
)
_distribution = functools.lru_cache(maxsize=1024)(json_to_distribution)


def utc_now() -> datetime:
    """The time as Optuna stores it: in UTC, with no zone attached."""
    return datetime.now(UTC).replace(tzinfo=None)


def local_time(stored: datetime | None) -> datetime | None:
    """A stored time as Optuna shows it on a trial: local, with no zone attached."""
    return stored and stored.replace(tzinfo=UTC).astimezone().replace(tzinfo=None)


def param_row(name: str, value: float, distribution: BaseDistribution) -> Row:
    return _row(PARAMS, name, value, distribution_to_json(distribution))


def value_row(objective: int, value: float) -> Row:
    return _row(VALUES, objective, *_tables.store_value(value))


def report_row(step: int, value: float) -> Row:
    return _row(REPORTS, step, *_tables.store_report(value))


def attr_row(table: sa.Table, key: str, value: Any) -> Row:
    return _row(table, key, json.dumps(value))


def get_key(row: Row) -> str | int:
    """Return the name, step or objective index that distinguishes `row` within its trial."""
    table, cells = row
    return cast(str | int, cells[_COLUMNS[table][0]])


def is_always_accepted(key: str | int) -> bool:
    """Return whether every database accepts a report or an attribute with this `key`.

    PostgreSQL limits a step to 32 bits, and a name by its length and the server's encoding. The
    content is a float or ASCII JSON, which has no such limit.
    """
    if isinstance(key, str):
        return len(key) <= _MAX_KEY_LENGTH and key.isascii() and key.isprintable()
    return isinstance(key, int) and abs(key) < 2**31


def write_rows(connection: sa.Connection, trial_id: int, rows: Sequence[Row]) -> None:
    """Insert or replace, so that a transaction can safely be tried twice."""
    for table, (key, *_) in _COLUMNS.items():
        latest = {row[key]: {**row, "trial_id": trial_id} for of, row in rows if of is table}
        if latest:
            connection.execute(_upsert(connection.dialect.name, table), list(latest.values()))


def blank_trial(trial_id: int, number: int, state: TrialState) -> FrozenTrial:
    return FrozenTrial(number, state, None, None, None, {}, {}, {}, {}, {}, trial_id)


def read_trials(
    connection: sa.Connection, study_id: int, after: int, also: Collection[int]
) -> list[FrozenTrial]:
    """The study's trials with an id above `after` or in `also`, in order."""
    heads = connection.execute(_CHANGED, {"study": study_id, "after": after, "ids": list(also)})
    trials = {}
    for head in sorted(heads, key=lambda head: head.trial_id):
        trials[head.trial_id] = trial = blank_trial(head.trial_id, head.number, head.state)
        trial.datetime_start = local_time(head.datetime_start)
        trial.datetime_complete = local_time(head.datetime_complete)
    # Databases limit a statement's parameters.
    for ids in itertools.batched(trials, 5000, strict=False):
        for table in _COLUMNS:
            for row in connection.execute(_select(table), {"ids": ids}).all():
                apply_row(trials[row[0]], table, *list(row)[1:])
    return list(trials.values())


def apply_row(
    trial: FrozenTrial, table: sa.Table, key: Any, content: Any, kind: Any = None
) -> None:
    """Copy one row into a trial. `key`, `content` and `kind` are the table's `_COLUMNS`."""
    if table is PARAMS:
        trial.distributions[key] = distribution = _distribution(kind)
        trial.params[key] = distribution.to_external_repr(content)
    elif table is VALUES:
        trial.values = [*(trial.values or []), _tables.load_value(content, kind)]
    elif table is REPORTS:
        trial.intermediate_values[key] = _tables.load_report(content, kind)
    else:
        (trial.user_attrs if table is USER_ATTRS else trial.system_attrs)[key] = json.loads(content)


def _row(table: sa.Table, *values: Any) -> Row:
    return table, dict(zip(_COLUMNS[table], values, strict=True))


@functools.cache
def _select(table: sa.Table) -> sa.Select[Any]:
    return (
        sa.select(table.c.trial_id, *(table.c[name] for name in _COLUMNS[table]))
        .where(table.c.trial_id.in_(sa.bindparam("ids", expanding=True)))
        .order_by(*table.primary_key)
    )


@functools.cache
def _upsert(dialect: str, table: sa.Table) -> sa.Executable:
    insert = (sqlite if dialect == "sqlite" else postgresql).insert(table)
    key, *content = _COLUMNS[table]
    replaced = {name: insert.excluded[name] for name in content}
    return insert.on_conflict_do_update(index_elements=["trial_id", key], set_=replaced)
