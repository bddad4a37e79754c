"""The operations that an export is made of. A node stands for `size` numbers of each row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rvm.arrays import Array
from swarm_checks import InputError


@dataclass(frozen=True, eq=False)
class Node:
    """Operations on single numbers apply to each, and a node of size 1 goes with any other."""

    op: str
    size: int
    args: tuple[Node, ...] = ()
    data: Any = None  # the operation's constants

    __array_ufunc__ = None  # so that an array times a node is a node

    def __add__(self, other: Operand) -> Node:
        return self if _is(other, 0) else each("add", self, other)

    def __sub__(self, other: Operand) -> Node:
        return self if _is(other, 0) else each("sub", self, other)

    def __rsub__(self, other: Operand) -> Node:
        return each("sub", other, self)

    def __mul__(self, other: Operand) -> Node:
        return self if _is(other, 1) else each("mul", self, other)

    def __truediv__(self, other: Operand) -> Node:
        return self if _is(other, 1) else each("div", self, other)

    def __rtruediv__(self, other: Operand) -> Node:
        return each("div", other, self)

    __radd__, __rmul__ = __add__, __mul__

    def __getitem__(self, places: Any) -> Node:
        chosen = np.atleast_1d(np.arange(self.size)[places])
        is_all = np.array_equal(chosen, np.arange(self.size))
        return self if is_all else Node("take", len(chosen), (self,), chosen)


Operand = Node | float | Array


def constant(values: Operand) -> Node:
    if isinstance(values, Node):
        return values
    flat = np.atleast_1d(np.asarray(values, dtype=float))
    return Node("constant", len(flat), data=_finite(flat))


def each(op: str, *operands: Operand) -> Node:
    """add, sub, mul, div, min, max, pow, exp, sqrt, asinh, tanh, floor, isnan, eq, or, where."""
    args = tuple(map(constant, operands))
    return Node(op, max(arg.size for arg in args), args)


def clip(value: Node, low: Any, high: Any) -> Node:
    """An infinite limit is left out."""
    value = each("max", value, low) if np.isfinite(low).all() else value
    return each("min", value, high) if np.isfinite(high).all() else value


def counting(size: int) -> Node:
    """0, 1, 2 and so on."""
    return Node("count", size)


def joined(parts: Iterable[Node]) -> Node:
    args = tuple(parts)
    return args[0] if len(args) == 1 else Node("join", sum(arg.size for arg in args), args)


def total(value: Node) -> Node:
    return value if value.size == 1 else Node("sum", 1, (value,))


def times(matrix: Array, value: Node, is_lower: bool = False) -> Node:
    """A constant matrix times the node. Of a lower triangle, C stores only that."""
    return Node("lower" if is_lower else "times", len(matrix), (value,), _finite(matrix))


def distances(rows: Array, value: Node) -> Node:
    """The node's squared distance from each of these rows."""
    return Node("distances", len(rows), (value,), _finite(rows))


def curve(value: Node, knots: Array, values: Array) -> Node:
    """Straight between the knots, and flat beyond them."""
    if len(knots) == 1:
        return constant(values)
    return Node("curve", 1, (value,), _finite(np.array([knots, values])))


def in_order(outputs: Iterable[Node]) -> list[Node]:
    """Every node that the outputs need, each after its arguments."""
    done: dict[Node, None] = {}
    waiting = list(outputs)[::-1]
    while waiting:  # a wide table's graph is too deep for recursion
        missing = [arg for arg in waiting[-1].args if arg not in done]
        if missing:
            waiting += missing[::-1]
        else:
            done[waiting.pop()] = None
    return list(done)


def evaluate(outputs: Sequence[Node], rows: Array, kind: type[np.floating]) -> list[np.ndarray]:
    """Compute the outputs in this precision, and add up in the order in which C does."""

    def summed(terms: np.ndarray) -> np.ndarray:
        return np.add.accumulate(terms, axis=-1)[..., -1]

    found: dict[Node, np.ndarray] = {}
    for node in in_order(outputs):
        args = [np.broadcast_to(found[arg], (len(rows), arg.size)) for arg in node.args]
        data = None if node.data is None else np.asarray(node.data, kind)
        match node.op:
            case "input":
                value = rows[:, [node.data]].astype(kind)
            case "constant":
                value = np.asarray(data)
            case "count":
                value = np.arange(node.size, dtype=kind)
            case "take":
                value = args[0][:, node.data]
            case "join":
                value = np.hstack(args)
            case "sum":
                value = summed(args[0])[:, None]
            case "times" | "lower":
                value = np.array([summed(data * row) for row in args[0]])
            case "distances":
                value = np.array([summed((row - data) ** 2) for row in args[0]])
            case "curve":
                value = np.interp(args[0], *np.asarray(data)).astype(kind)
            case _:
                value = _EACH[node.op](*args)
        found[node] = value
    return [np.broadcast_to(found[node], (len(rows), node.size)) for node in outputs]


_EACH: dict[str, Any] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "min": np.fmin,
    "max": np.fmax,
    "pow": np.power,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "asinh": np.arcsinh,
    "tanh": np.tanh,
    "floor": np.floor,
    "isnan": np.isnan,
    "eq": np.equal,
    "or": np.logical_or,
    "where": np.where,
}


def _is(operand: Operand, number: float) -> bool:
    return not isinstance(operand, Node) and np.size(operand) == 1 and bool(operand == number)


def _finite(values: Array) -> Array:
    if not np.isfinite(values).all():
        raise InputError("The model holds a number that is not finite.")
    return values
