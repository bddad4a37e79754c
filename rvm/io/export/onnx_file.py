"""A fitted model as an ONNX graph, in double precision and with its preprocessing."""

import itertools
from typing import Any

import numpy as np

from rvm.io.export.formulas import Formulas, formulas_of
from rvm.io.export.graph import Node, in_order
from swarm_checks import InputError

_OPERATORS = {"eq": "Equal", "isnan": "IsNaN"}  # the others are their own names with a capital
_VERSIONS, _FORMAT = {"": 20, "ai.onnx.ml": 3}, 9
_TERMINATOR = "$"  # keeps StringSplit from dropping trailing spaces and empty strings


def export_onnx(model: Any, *, with_std: bool = True, coverage: float = 0.95) -> Any:
    """Return an `onnx.ModelProto` that predicts as `model` does.

    It has an input of shape (rows, 1) for each column in use: doubles with NaN for a blank, or
    strings with "" for a blank. The outputs are `prediction`, `std`, `lower` and `upper`, or for
    classes `prediction` and `probabilities`. `export_c` explains the arguments.
    """
    try:
        import onnx
    except ImportError:
        raise InputError("An ONNX file needs the onnx library: pip install onnx") from None
    return _Builder(onnx, formulas_of(model, with_std, coverage)).build(coverage)


def _convert_labels(classes: np.ndarray) -> np.ndarray:
    """Return `classes` as numbers or booleans if an ONNX type holds them, and else as strings."""
    typed = np.array(classes.tolist()) if classes.dtype == object else classes
    if typed.dtype.kind in "biuf" and typed.tolist() == classes.tolist():
        return typed
    return classes.astype(str).astype(object)


class _Builder:
    def __init__(self, onnx: Any, formulas: Formulas) -> None:
        self._onnx, self._formulas = onnx, formulas
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs = list(formulas.names)
        taken = {"prediction", *formulas.outputs}
        for place, name in enumerate(self._inputs):  # an input gives way to an output's name
            while name in taken or (name != self._inputs[place] and name in self._inputs):
                name += " (input)"
            self._inputs[place] = name
        self._names = (name for n in itertools.count() if (name := f"/{n}") not in self._inputs)

    def build(self, coverage: float) -> Any:
        helper, kinds, formulas = self._onnx.helper, self._onnx.TensorProto, self._formulas
        # Each value gets a row for every input row, even one that does not depend on the inputs.
        self._rows = self._op("Shape", self._inputs[0], end=1)
        names: dict[Node, str] = {}
        for node in in_order(formulas.outputs.values()):
            names[node] = self._translate(node, [names[arg] for arg in node.args])
        outputs = []
        for name, node in formulas.outputs.items():
            self._op("Identity", self._for_each_row(names[node], node.size), output=name)
            outputs.append(helper.make_tensor_value_info(name, kinds.DOUBLE, ["rows", node.size]))
        if "probabilities" in formulas.outputs:
            labels = _convert_labels(formulas.rvm.classes_)
            self._add_predicted_label(labels)
            kind = helper.np_dtype_to_tensor_dtype(labels.dtype)
            outputs.insert(0, helper.make_tensor_value_info("prediction", kind, ["rows"]))
        inputs = [
            helper.make_tensor_value_info(
                name, kinds.STRING if place in formulas.levels else kinds.DOUBLE, ["rows", 1]
            )
            for place, name in enumerate(self._inputs)
        ]
        built = helper.make_model(
            helper.make_graph(self._nodes, "rvm", inputs, outputs, self._constants),
            opset_imports=[helper.make_opsetid(*version) for version in _VERSIONS.items()],
            ir_version=_FORMAT,
            producer_name="optuna-swarm",
        )
        if "lower" in formulas.outputs:
            helper.set_model_props(built, {"coverage": str(coverage)})
        self._onnx.checker.check_model(built)
        return built

    def _add_predicted_label(self, labels: np.ndarray) -> None:
        index, node_name = self._op("ArgMax", "probabilities", axis=1, keepdims=0), None
        if not self._formulas.accepts_missing:
            # A label cannot be NaN. An index out of bounds is an error, which names the node.
            first = self._op("Gather", "probabilities", self._constant(np.int64(0)), axis=1)
            out_of_bounds = self._constant(np.int64(len(labels)))
            index = self._op("Where", self._op("IsNaN", first), out_of_bounds, index)
            node_name = "every input must be finite"
        self._op("Gather", self._constant(labels), index, output="prediction", name=node_name)

    def _translate(self, node: Node, args: list[str]) -> str:
        match node.op:
            case "input":
                return self._input(node.data)
            case "constant":
                return self._constant(node.data[None])
            case "count":
                return self._constant(np.arange(node.size, dtype=float)[None])
            case "take":
                return self._op(
                    "Gather", args[0], self._constant(node.data.astype(np.int64)), axis=1
                )
            case "join":
                sizes = [arg.size for arg in node.args]
                return self._op(
                    "Concat", *map(self._for_each_row, args, sizes, strict=True), axis=1
                )
            case "sum":
                return self._sum(args[0])
            case "times" | "lower":
                return self._op("MatMul", args[0], self._constant(node.data.T))
            case "distances":
                return self._distances(args[0], node.data)
            case "curve":
                return self._curve(args[0], *node.data)
            case "asinh":  # onnxruntime has it only for floats
                size = self._op("Abs", args[0])
                root = self._op(
                    "Sqrt", self._op("Add", self._op("Mul", size, size), self._constant(1.0))
                )
                return self._op(
                    "Mul", self._op("Sign", args[0]), self._op("Log", self._op("Add", size, root))
                )
        return self._op(_OPERATORS.get(node.op, node.op.capitalize()), *args)

    def _input(self, place: int) -> str:
        if (levels := self._formulas.levels.get(place)) is None:
            return self._inputs[place]
        found = self._op(
            "LabelEncoder",
            self._strip_leading_spaces(self._inputs[place]),
            domain="ai.onnx.ml",
            keys_strings=[text + _TERMINATOR for text in levels],
            values_int64s=list(levels.values()),
            default_int64=-1,
        )
        return self._op("Cast", found, to=self._onnx.TensorProto.DOUBLE)

    def _strip_leading_spaces(self, strings: str) -> str:
        """Return `strings` without leading spaces, and with `_TERMINATOR` appended."""
        terminated = self._op(
            "StringConcat", strings, self._constant(np.array([_TERMINATOR], object))
        )
        stripped, counts = next(self._names), next(self._names)
        self._nodes.append(
            self._onnx.helper.make_node("StringSplit", [terminated], [stripped, counts], maxsplit=0)
        )
        return self._op("Reshape", stripped, self._constant(np.array([-1, 1], np.int64)))

    def _distances(self, x: str, rows: np.ndarray) -> str:
        """|x|^2 - 2 x.v + |v|^2, measured from the first row so that it does not cancel."""
        x, rows = self._op("Sub", x, self._constant(rows[:1])), rows - rows[0]
        squares = self._op(
            "Add", self._sum(self._op("Mul", x, x)), self._constant((rows**2).sum(axis=1))
        )
        squares = self._op("Add", squares, self._op("MatMul", x, self._constant(-2 * rows.T)))
        return self._op("Max", squares, self._constant(0.0))

    def _curve(self, x: str, knots: np.ndarray, values: np.ndarray) -> str:
        """A sum of ramps, one for each stretch between two knots."""
        along = self._op(
            "Div", self._op("Sub", x, self._constant(knots[:-1])), self._constant(np.diff(knots))
        )
        ramps = self._op("Min", self._op("Max", along, self._constant(0.0)), self._constant(1.0))
        rise = self._op("MatMul", ramps, self._constant(np.diff(values)[:, None]))
        return self._op("Add", rise, self._constant(values[0]))

    def _sum(self, value: str) -> str:
        return self._op("ReduceSum", value, self._constant(np.array([1], np.int64)))

    def _for_each_row(self, value: str, size: int) -> str:
        shape = self._op("Concat", self._rows, self._constant(np.array([size], np.int64)), axis=0)
        return self._op("Expand", value, shape)

    def _constant(self, values: Any) -> str:
        name = next(self._names)
        self._constants.append(self._onnx.numpy_helper.from_array(np.asarray(values), name))
        return name

    def _op(self, operator: str, *inputs: str, output: str | None = None, **attributes: Any) -> str:
        output = output or next(self._names)
        self._nodes.append(self._onnx.helper.make_node(operator, inputs, [output], **attributes))
        return output
