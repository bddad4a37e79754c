"""The `export` command."""

from pathlib import Path
from typing import Any

from rvm import export_c, export_onnx
from rvm.io import replacing
from studies.options import ExportOptions
from studies.output import OutputFolder
from studies.predicting import check_output, load_trained
from studies.screen import show
from swarm_checks import InputError

SUFFIXES = (".c", ".onnx", ".h")


def run(options: ExportOptions) -> None:
    folder, suffix = OutputFolder(options.folder), options.output.suffix.lower()
    model = load_trained(folder)
    check_output(options.output, SUFFIXES, folder)
    if suffix not in SUFFIXES:
        raise InputError("--output must end in .c or .onnx, which chooses the format.")
    (_write_onnx if suffix == ".onnx" else _write_c)(model, options)
    if made := getattr(model, "history_", None) and model.history_.names:
        show(f"The caller must compute these inputs from the series: {'; '.join(made)}.")


def _write_onnx(model: Any, options: ExportOptions) -> None:
    if options.float32 or options.compact or options.prefix:
        raise InputError("--float32, --compact and --prefix are for C. ONNX gets the whole model.")
    graph = export_onnx(model, with_std=options.std, coverage=options.coverage)
    _write(options.output, graph.SerializeToString())
    show(
        f"Wrote {options.output}, with the outputs {', '.join(o.name for o in graph.graph.output)}."
    )


def _write_c(model: Any, options: ExportOptions) -> None:
    source = export_c(
        model,
        with_std=options.std,
        coverage=options.coverage,
        prefix="rvm" if options.prefix is None else options.prefix,
        float32=options.float32,
        compact=options.compact,
    )
    if (difference := source.largest_difference) is not None:
        show(f"In single precision, the largest difference from Python is {difference:.2g}.")
    if change := source.compact_change:
        what = "a probability" if hasattr(model, "classes_") else "a standard deviation"
        show(f"On synthetic rows, --compact changes {what} by up to {change:.1%}.")
    _write(options.output, source.text.encode("ascii"))
    show(
        f"Wrote {options.output}: {model.n_basis_functions_} basis functions, "
        f"{source.table_bytes + source.literal_bytes} bytes of constants, "
        f"{source.stack_bytes} bytes of stack, no heap."
    )
    if options.output.suffix.lower() == ".h":  # it holds the whole source
        return
    # The user did not name this file, so it is replaced only if it is an earlier header of ours.
    header, opening = options.output.with_suffix(".h"), source.header.splitlines()[0].encode()
    held = header.read_bytes() if header.exists() else opening
    if held.startswith(opening) and b"#include" not in held:
        _write(header, source.header.encode("ascii"))
        show(f"Wrote {header}.")
    else:
        show(f"Wrote no header, as {header} is another file.")


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
