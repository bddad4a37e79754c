"""One offline HTML page, built from stored results alone, and its tables and figures."""

from studies.report.contents import Contents, plotly_figures
from studies.report.page import write_report
from studies.report.tables import (
    baseline_table,
    compare_table,
    front_table,
    tabulate_subsets,
    tune_table,
)
from studies.report.wording import (
    caveats,
    compare_answer,
    compare_legend,
    model_answer,
    search_answer,
)

__all__ = [
    "Contents",
    "baseline_table",
    "caveats",
    "compare_answer",
    "compare_legend",
    "compare_table",
    "front_table",
    "model_answer",
    "plotly_figures",
    "search_answer",
    "tabulate_subsets",
    "tune_table",
    "write_report",
]
