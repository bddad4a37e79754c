"""Lists in notes, kept short."""

from collections.abc import Sequence

from swarm_checks import first_few

_MOST_LISTED = 5


def listed(items: Sequence[object]) -> str:
    return first_few(items, _MOST_LISTED)


def listed_rows(numbers: Sequence[int]) -> str:
    return f"row {listed(numbers)}"


def nested_note(names: Sequence[str]) -> str:
    return f"Left out, as their cells hold lists or records: {listed([*map(repr, names)])}."
