"""How large a table may be."""

from swarm_checks import InputError

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 200_000, 1_000, 60_000_000


def check_width(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise InputError(f"The table has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}.")


def check_size(row_count: int, column_count: int) -> None:
    check_width(column_count)
    if row_count > most_rows(column_count):
        raise too_many_rows(column_count)


def most_rows(n_columns: int) -> int:
    return min(MAX_ROWS, MAX_CELLS // max(n_columns, 1))


def too_many_rows(n_columns: int) -> InputError:
    return InputError(
        f"The table has more than {most_rows(n_columns):,} rows, the limit for {n_columns} "
        "columns. Tune on a sample of its rows; predict takes any number."
    )
