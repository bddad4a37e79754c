"""The `predict` command."""

from studies.options import PredictOptions, ReadOptions, part
from studies.output import OutputFolder
from studies.predicting.rows import predict_file
from studies.screen import say, show
from swarm_checks import counted


def run(options: PredictOptions) -> None:
    folder, reading = OutputFolder(options.folder), part(options, ReadOptions)
    written = predict_file(folder, reading, options.output, options.coverage, options.latest)
    for note in written.notes:
        say(note)
    show(f"Wrote {counted(written.n_rows, 'row')} to {options.output}.")
