"""The `tune` command."""

from studies.commands.outputs import show_outputs
from studies.options import TuneOptions
from studies.report import (
    baseline_table,
    caveats,
    front_table,
    search_answer,
    tabulate_subsets,
    tune_table,
)
from studies.screen import show, show_table
from studies.tuning import tune


def run(options: TuneOptions) -> None:
    result = tune(**vars(options), verbose=True)
    for reason in result.distrust:
        show(f"Warning: {reason}")
    if result.front:
        show_table(front_table(result.record, result, most_rows=20))
        show("To save another of these, repeat the command with --pick-vectors or --pick-error.")
    show_table(tune_table(result.record, result))
    show_table(baseline_table(result))
    if subsets := tabulate_subsets(result):
        show_table(subsets)
    for sentence in caveats(result):
        show(sentence)
    for warning in result.other_warnings:
        show(f"Note: {warning}")
    show(search_answer(result.record, result))
    show_outputs(options, result.record)
