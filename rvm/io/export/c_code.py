"""A graph as C statements, and the constant tables that they read."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from rvm.io.export.graph import Node, in_order
from swarm_checks import InputError

_FORMS = {
    "add": "({} + {})",
    "sub": "({} - {})",
    "mul": "({} * {})",
    "div": "({} / {})",
    "isnan": "isnan({})",
    "eq": "({} == {})",
    "or": "({} || {})",
    "where": "({} ? {} : {})",
}
_FUNCTIONS = {"min": "fmin", "max": "fmax"}  # the others have their own names
_TRUTHS = ("isnan", "eq", "or")
_LEAVES = ("input", "constant", "count")
_LOOPS = ("join", "sum", "times", "lower", "distances")


class Writer:
    """A node that is used once stands inside its user's statement, so that few arrays remain."""

    def __init__(self, outputs: Iterable[Node], prefix: str, is_single: bool) -> None:
        self.prefix, self.real = prefix, "float" if is_single else "double"
        self._suffix, self.width = "f" * is_single, 4 if is_single else 8
        self.tables: list[str] = []
        self.table_bytes = self.stack_bytes = 0
        self.literals: set[str] = set()
        self._names: dict[Node, str] = {}
        self._tabled: dict[Node, str] = {}
        nodes = in_order(outputs)
        self.has_curves = any(node.op == "curve" for node in nodes)
        uses = Counter(arg for node in nodes for arg in node.args)
        self._kept = {node for node in nodes if node.op in _LOOPS or uses[node] > 1}
        for node in nodes:
            # What a loop would compute in each of its turns is computed before it.
            is_matrix = node.op in ("times", "lower", "distances")
            repeats = node.size > 1 and node.op != "join"
            self._kept |= {arg for arg in node.args if is_matrix or (repeats and arg.size == 1)}
        self._kept = {node for node in self._kept if node.op not in _LEAVES}

    def assign(self, target: str, output: Node) -> Iterator[str]:
        """The statements that fill `target`, after those for what it needs and has not had."""
        for node in in_order([output]):
            if node in self._kept and node not in self._names:
                yield from self._define(node, f"t{len(self._names)}")
        yield self._filling(target, output, 0)

    def _define(self, node: Node, name: str) -> Iterator[str]:
        kind = "int" if node.op in _TRUTHS else self.real
        if node.op not in _LOOPS and node.size == 1:
            yield f"const {kind} {name} = {self._at(node, '0')};"
            self._names[node] = name
            return
        is_array = node.size > 1
        self.stack_bytes += is_array * node.size * (4 if kind == "int" else self.width)
        yield f"{kind} {name}[{node.size}] = {{0}};" if is_array else f"{kind} {name} = 0;"
        if node.op == "join":
            starts = np.cumsum([0, *(arg.size for arg in node.args[:-1])]).tolist()
            yield from map(self._filling, [name] * len(starts), node.args, starts, strict=True)
        elif node.op == "sum":
            (arg,) = node.args
            yield f"for (int i = 0; i < {arg.size}; i++) {name} += {self._at(arg, 'i')};"
        elif node.op in _LOOPS:
            yield from self._product(node, f"{name}[i]" if is_array else name)
        else:
            yield self._filling(name, node, 0)
        self._names[node] = name

    def _product(self, node: Node, target: str) -> Iterator[str]:
        (arg,), is_lower = node.args, node.op == "lower"
        cells = node.data[np.tril_indices(node.size)] if is_lower else node.data
        table, value = self._table(cells), self._at(arg, "j")
        yield f"for (long i = 0, k = 0; i < {node.size}; i++)"
        loop = f"    for (int j = 0; j < {'i + 1' if is_lower else arg.size}; j++, k++)"
        if node.op == "distances":
            yield f"{loop} {target} += ({value} - {table}[k]) * ({value} - {table}[k]);"
        else:
            yield f"{loop} {target} += {table}[k] * {value};"

    def _filling(self, array: str, node: Node, start: int) -> str:
        if node.size == 1:
            return f"{array}[{start}] = {self._at(node, '0')};"
        place = f"{start} + i" if start else "i"
        return f"for (int i = 0; i < {node.size}; i++) {array}[{place}] = {self._at(node, 'i')};"

    def _at(self, node: Node, index: str) -> str:
        """The expression for one of a node's numbers."""
        if name := self._names.get(node):
            return name if node.size == 1 else f"{name}[{index}]"
        index = "0" if node.size == 1 else index
        match node.op:
            case "input":
                return f"input[{node.data}]"
            case "count":
                return f"({self.real})({index})"
            case "constant" if (node.data == node.data[0]).all():
                self.literals.add(literal := self._number(node.data[0]))
                return f"({literal})" if literal.startswith("-") else literal
            case "constant":
                return f"{self._table_of(node)}[{index}]"
            case "take" if (np.diff(node.data) == 1).all():
                first = int(node.data[0])
                return self._at(
                    node.args[0], str(first) if node.size == 1 else f"{first} + {index}"
                )
            case "take":
                return self._at(node.args[0], f"{self._table_of(node, 'int')}[{index}]")
            case "curve":
                where = f"{self._table_of(node)}, {node.data.shape[1]}"
                return f"{self.prefix}_curve({self._at(node.args[0], '0')}, {where})"
        args = [self._at(arg, index) for arg in node.args]
        if node.op in _FORMS:
            return _FORMS[node.op].format(*args)
        return f"{_FUNCTIONS.get(node.op, node.op)}{self._suffix}({', '.join(args)})"

    def _table_of(self, node: Node, kind: str | None = None) -> str:
        if node not in self._tabled:
            self._tabled[node] = self._table(node.data, kind)
        return self._tabled[node]

    def _table(self, values: ArrayLike, kind: str | None = None) -> str:
        flat, name = np.ravel(values).tolist(), f"{self.prefix}_table_{len(self.tables)}"
        self.table_bytes += len(flat) * (4 if kind else self.width)
        cells = [str(value) if kind else self._number(value) for value in flat]
        body = ",\n    ".join(map(", ".join, itertools.batched(cells, 4, strict=False)))
        self.tables.append(f"static const {kind or self.real} {name}[] = {{\n    {body}\n}};")
        return name

    def _number(self, value: float) -> str:
        if not self._suffix:
            return repr(float(value))
        if abs(value) > np.finfo(np.float32).max:
            raise InputError(f"The model holds the number {value:g}, which a float cannot hold.")
        return f"{np.format_float_scientific(np.float32(value), trim='0')}f"
