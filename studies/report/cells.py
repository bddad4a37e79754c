"""Numbers as text for people, which keep their values for a spreadsheet."""

from collections.abc import Sequence
from typing import Any

_SHARES = ("accuracy", "coverage", "share_pruned")

Table = list[list[str]]  # the first row is the header


class Shown(str):
    value: float


def shown(value: float, text: str) -> Shown:
    cell = Shown(text)
    cell.value = value
    return cell


def number(value: Any, measure: str = "") -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if measure.endswith(_SHARES):
        return shown(value, f"{value:.1%}")
    return shown(value, f"{value:.0f}" if 9999.5 <= abs(value) < 1e9 else f"{value:.4g}")


def values_of(table: Table) -> list[list[Any]]:
    return [[cell.value if isinstance(cell, Shown) else cell for cell in row] for row in table]


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
