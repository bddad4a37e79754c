"""The `report` command."""

from studies.options import ReportOptions
from studies.output import OutputFolder
from studies.report import write_report
from studies.screen import show


def run(options: ReportOptions) -> None:
    folder = OutputFolder(options.folder)
    write_report(folder, storage=options.storage)
    show(f"Report: {folder.report}")
