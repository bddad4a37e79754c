"""A fitted model as one C99 file that needs only <math.h>, and no heap."""

import re
from dataclasses import dataclass
from importlib import resources
from typing import Any

from rvm.io.export.c_code import Writer
from rvm.io.export.formulas import formulas_of
from rvm.io.export.precision import compact_change, single_precision_error
from swarm_checks import InputError


@dataclass(frozen=True)
class CSource:
    text: str
    header: str  # the declarations alone; `text` has them too, and so needs no other file
    table_bytes: int  # the constant arrays
    literal_bytes: int  # the distinct constants that stand in the code
    stack_bytes: int  # the arrays that a prediction keeps on the stack
    text_bytes: int  # the names of inputs, levels and classes, with 8-byte pointers to them
    largest_difference: float | None  # with `float32`: from Python's results, on synthetic rows
    compact_change: float | None  # with `compact`: of a probability, or of a std as a share of it


def export_c(
    model: Any,
    *,
    with_std: bool = True,
    coverage: float = 0.95,
    prefix: str = "rvm",
    float32: bool = False,
    compact: bool = False,
) -> CSource:
    """Return C source that predicts as `model` does. It takes the models that `save_model` takes.

    Parameters
    ----------
    with_std : bool, default True
        Without the standard deviation and the interval, the size grows with the number of basis
        functions and not with its square. A model with `intervals=False` never has them.
    coverage : float, default 0.95
        The share that `rvm_interval` holds.
    prefix : str, default "rvm"
        Every name starts with it, so that several models link into one program.
    float32 : bool, default False
        Use no double. A model that this would change too much is refused.
    compact : bool, default False
        Leave out the matrices of the variance, whose size is the square of the model's. The
        interval then no longer widens in a gap between the training rows.
    """
    if not re.fullmatch(r"[A-Za-z]\w{0,39}", prefix, re.ASCII):
        raise InputError(f"A prefix is a letter and then letters, digits or _, not {prefix!r}.")
    formulas, difference = formulas_of(model, with_std, coverage, compact), None
    full = formulas_of(model, True, coverage)
    if float32:
        difference = single_precision_error(formulas, full)
    writer = Writer(formulas.outputs.values(), prefix, float32)
    steps = {name: list(writer.assign(name, node)) for name, node in formulas.outputs.items()}

    rvm, table = formulas.rvm, formulas.table
    classes = [str(label) for label in getattr(rvm, "classes_", ())]
    levels = [(i, place, text) for i, own in formulas.levels.items() for text, place in own.items()]
    texts = [*formulas.names, *classes, *(text for _, _, text in levels)]
    sizes = {
        "table_bytes": writer.table_bytes,
        "literal_bytes": len(writer.literals) * writer.width,
        "stack_bytes": writer.stack_bytes,
        # Each text has a closing zero and a pointer, and each level has two ints as well.
        "text_bytes": sum(len(text.encode()) + 1 + 8 for text in texts) + 8 * len(levels),
    }
    import jinja2  # here, as a prediction does without it

    environment = jinja2.Environment(
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["string"] = _string
    template = environment.from_string((resources.files(__package__) / "model.c.jinja").read_text())
    history = table.history_ if table else None
    text, header = (
        template.render(
            is_header=is_header,
            rvm=rvm,
            p=prefix,
            P=prefix.upper(),
            real=writer.real,
            names=formulas.names,
            classes=classes,
            levels=levels,
            accepts_missing=formulas.accepts_missing,
            steps=steps,
            writer=writer,
            coverage=coverage,
            reach=history.reach if history and history.names else None,
            **sizes,
        )
        for is_header in (False, True)
    )
    change = compact_change(formulas, full) if compact else None
    return CSource(text, header, largest_difference=difference, compact_change=change, **sizes)


def _string(text: object) -> str:
    """Return a C literal in which nothing can end the string or start a trigraph."""
    plain = frozenset(range(32, 127)) - frozenset(b'"\\?*')
    return '"' + "".join(chr(b) if b in plain else f"\\{b:03o}" for b in str(text).encode()) + '"'
