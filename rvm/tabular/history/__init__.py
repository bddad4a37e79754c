"""Rows as series in time: their steps and seasons, and the columns that their past gives."""

from rvm.tabular.history.anchor import Anchor
from rvm.tabular.history.clock import Clock
from rvm.tabular.history.history import (
    MISSING_HISTORY,
    History,
    refuse_repeated_times,
    series_numbers,
)
from rvm.tabular.history.recent_errors import RECENT_ERRORS, compute_error_ratios
from rvm.tabular.history.recipes import CalendarPart, Look, Recipe
from rvm.tabular.history.seasons import find_season
from rvm.tabular.history.steps import Steps

__all__ = [
    "MISSING_HISTORY",
    "RECENT_ERRORS",
    "Anchor",
    "CalendarPart",
    "Clock",
    "History",
    "Look",
    "Recipe",
    "Steps",
    "compute_error_ratios",
    "find_season",
    "refuse_repeated_times",
    "series_numbers",
]
