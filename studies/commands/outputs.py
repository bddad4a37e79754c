"""The closing lines of `tune` and `compare`, which say where the results are."""

from optuna_swarm import dashboard_argument
from studies.keywords import join_command
from studies.options import StoreOptions
from studies.output import OutputFolder, RunRecord
from studies.results import storage_of_run
from studies.screen import show


def show_outputs(options: StoreOptions, record: RunRecord) -> None:
    assert options.out is not None  # the command line requires it
    folder = OutputFolder(options.out)
    # The recorded storage has no password, not even stars that the driver would send as one.
    url = dashboard_argument(storage_of_run(None, record) or folder.database)
    show(f"Model:     {folder.model}")
    show(f"Report:    {folder.report}")
    show(f"Dashboard: {join_command(['optuna-dashboard', url])}")
