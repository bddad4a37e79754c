"""The command line. It imports a command's code only to run it, so `--help` answers at once."""

import gc
import inspect
import os
import signal
import sys
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from studies import options
from studies.startup import defer_seldom_used, load_command
from swarm_checks import InputError

app = typer.Typer(
    help="Tune a relevance vector machine on a table with a swarm.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # they would show local variables, such as a storage URL
)
_ADVICE = {
    "--target": "Tune once for each target, and pass the others to --drop.",
    "--sampler": "To try several, use compare --samplers A,B.",
    "--samplers": "List them with commas.",
    "--kernel": "List them with commas.",
}


class _Command(TyperCommand):
    """Refuses an option that is given two values, of which the parser would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = iter(list(args))
        rest = super().parse_args(ctx, args)  # first, so that --help and syntax errors come first
        known = {
            name: option
            for option in self.params
            if isinstance(option, TyperOption)
            for name in (*option.opts, *option.secondary_opts)
        }
        seen: dict[str | None, str] = {}
        for word in words:
            if word == "--":
                break
            name, equals, value = word.partition("=")
            if (option := known.get(name)) is None:
                continue
            given = name if option.is_flag else f"{name} {value if equals else next(words)}"
            if not option.multiple and (earlier := seen.setdefault(option.name, given)) != given:
                # An address is not shown, because it may hold a password.
                both = f"{name} twice" if "://" in earlier + given else f"{earlier} and {given}"
                _fail(f"You gave {both}, but only one can count. {_ADVICE.get(name, 'Give one.')}")
        return rest


def _add_command(name: str, option_class: type, summary: str) -> None:
    def command(**values: Any) -> None:
        # Windows' shells leave ~ to the program.
        values |= {k: Path(os.path.expanduser(v)) for k, v in values.items() if isinstance(v, Path)}
        try:
            load_command(name).run(option_class(**values))
        except InputError as error:
            _fail(str(error))
        except OSError as error:
            known = error.strerror and error.filename
            _fail(f"Cannot use {error.filename}: {error.strerror}." if known else str(error))
        except MemoryError:
            _fail("Out of memory. Use fewer rows or columns, or a lower --max-vectors.")
        except KeyboardInterrupt:
            raise typer.Exit(130) from None

    signature = inspect.signature(option_class)
    parameters = sorted(signature.parameters.values(), key=lambda p: p.name != "folder")
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {p.name: p.annotation for p in parameters}
    app.command(name, help=summary, cls=_Command)(command)


def _fail(message: str) -> None:
    from studies.screen import say

    say(f"Error: {message}")
    raise typer.Exit(2)


_add_command("tune", options.TuneOptions, "Search, refit, score and report. Run again to resume.")
_add_command("predict", options.PredictOptions, "Predict each row of a table.")
_add_command("compare", options.CompareOptions, "Compare samplers over several seeds.")
_add_command("report", options.ReportOptions, "Rebuild report.html, also while a search runs.")
_add_command("export", options.ExportOptions, "Write the model as dependency-free C99, or as ONNX.")
_add_command("example", options.ExampleOptions, "Write a made-up table to try the commands on.")


def main() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    for stream in (sys.stdout, sys.stderr):  # a console that cannot show a name must not crash
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    # Every fit uses one BLAS thread, and idle ones would spin on the cores that the folds need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)
    defer_seldom_used()
    try:
        # On Windows, typer would otherwise turn --missing "*" into the names of the folder's files.
        app(prog_name="optuna-swarm", windows_expand_args=False)
    finally:
        gc.freeze()  # or Python would collect garbage once more on its way out
