"""The `compare` command."""

import logging

from studies.commands.outputs import show_outputs
from studies.comparing import compare
from studies.options import CompareOptions
from studies.report import (
    compare_answer,
    compare_legend,
    compare_table,
    model_answer,
    tabulate_subsets,
)
from studies.screen import Screen, show, show_table
from studies.search import optuna_logging


def run(options: CompareOptions) -> None:
    with optuna_logging(logging.WARNING):
        record, summary = compare(options, Screen(verbose=True))
    for reason in summary.distrust:
        show(f"Warning: {reason}")
    show_table(compare_table(record, summary))
    show(compare_legend(record, summary))
    if subsets := tabulate_subsets(summary):
        show_table(subsets)
    show(" ".join([*compare_answer(record, summary), *model_answer(record, summary)]))
    show_outputs(options, record)
