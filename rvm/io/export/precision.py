"""What an export gives up: by single precision, and by a compact interval."""

import numpy as np

from rvm.arrays import Array
from rvm.io.export.formulas import Formulas
from rvm.io.export.graph import evaluate
from rvm.io.export.sample import sample_rows
from swarm_checks import InputError

_SHARE_OF_ERROR = 0.1  # a difference of this size adds half a per cent to an error
_OF_PROBABILITY = 0.005
_SHARE_OF_SPREAD = 0.001  # of the predictions, for a model that does not know its error
_NEGLIGIBLE = 1e-9  # a relative std below this is the solver's noise floor


def single_precision_error(formulas: Formulas, with_std: Formulas) -> float:
    """The largest difference that floats make on synthetic rows, unless it matters."""
    rows = sample_rows(formulas.rvm, formulas.table)
    nodes = [node for name, node in formulas.outputs.items() if name not in ("lower", "upper")]
    with np.errstate(all="ignore"):
        exact, single = (
            np.hstack(evaluate(nodes, rows, kind)) for kind in (np.float64, np.float32)
        )
    differences = np.nan_to_num(np.abs(single - exact), nan=np.inf)
    allowed: Array | float = _OF_PROBABILITY
    if "std" in with_std.outputs:
        allowed = _SHARE_OF_ERROR * evaluate([with_std.outputs["std"]], rows, np.float64)[0]
    elif "prediction" in formulas.outputs:
        allowed = _SHARE_OF_SPREAD * float(exact.std())
    if not formulas.rvm.n_basis_functions_ and np.max(allowed) <= _NEGLIGIBLE * np.abs(exact).max():
        # A constant target has no error to compare with, so the nearest float is accepted.
        allowed = float(np.finfo(np.float32).eps * np.abs(exact).max())
    if (differences > allowed).any():
        raise InputError(
            f"In single precision this model is off by up to {differences.max():.3g}, which "
            "matters beside its own error. Its weights cancel each other, or an input or the "
            "target has more digits than a float. Leave --float32 out, try --compact, subtract a "
            "large offset, or tune again with --alpha 0.1:100 and a --max-vectors."
        )
    return float(differences.max())


def compact_change(compact: Formulas, full: Formulas) -> float:
    """On synthetic rows, the largest change of a probability, or of a std as a share of it."""
    name = "std" if "std" in full.outputs else "probabilities"
    if name not in compact.outputs:
        return 0.0
    nodes, rows = [compact.outputs[name], full.outputs[name]], sample_rows(full.rvm, full.table)
    found, exact = evaluate(nodes, rows, np.float64)
    return float((np.abs(found - exact) / (exact + 1e-300 if name == "std" else 1)).max())
