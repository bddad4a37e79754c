"""The `example` command."""

from studies.example import reactor_table
from studies.options import ExampleOptions
from studies.screen import show
from swarm_checks import InputError


def run(options: ExampleOptions) -> None:
    text = reactor_table().to_csv(index=False, lineterminator="\n").encode()
    if options.output.exists() and options.output.read_bytes() != text:
        raise InputError(f"{options.output} exists and holds something else. Name another file.")
    options.output.write_bytes(text)
    show(f"Wrote {options.output}: 600 made-up batches of a reaction. Predict the column 'yield'.")
