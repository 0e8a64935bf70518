"""Tensors of a `Graph` with NumPy's operators, and loops over them, for logic that is too long to write op by op."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bitintent.litert.graph import Graph, Value

Shape = tuple[int, ...]


class Scope:
    """A subgraph. That of a loop takes as inputs the tensors that it uses from the subgraphs around it."""

    def __init__(self, graph: Graph, outer: "Scope | None" = None) -> None:
        self.graph = graph
        self.outer = outer
        self.depth: int = outer.depth + 1 if outer else 0
        self.borrowed: dict[Array, Value] = {}

    def value_of(self, item: Any) -> Value:
        """The tensor that stands for an `Array` or a NumPy array here."""
        if not isinstance(item, Array):
            return self.graph.constant(item)
        if item.scope is self:
            return item.value
        if item not in self.borrowed:
            self.borrowed[item] = self.argument(item).value
        return self.borrowed[item]

    def argument(self, like: Any) -> "Array":
        return Array(self, self.graph.input("", like.dtype, list(like.shape)), like.shape)


def _operator(name: str, is_test: bool = False) -> Callable[["Array", Any], "Array"]:
    return lambda first, second: elementwise(name, first, second, is_test)


class Array:
    """A tensor and its shape. A size that depends on the input counts as 1, and may not enter a loop."""

    __array_ufunc__ = None  # so that NumPy leaves `constant + array` to this class

    def __init__(self, scope: Scope, value: Value, shape: Sequence[int]) -> None:
        self.scope = scope
        self.value = value
        self.shape = tuple(shape)
        self.dtype = value.dtype

    __add__ = __radd__ = _operator("ADD")
    __sub__ = _operator("SUB")
    __mul__ = __rmul__ = _operator("MUL")
    __floordiv__ = _operator("FLOOR_DIV")
    __mod__ = _operator("FLOOR_MOD")
    __and__ = __rand__ = _operator("LOGICAL_AND", is_test=True)
    __or__ = __ror__ = _operator("LOGICAL_OR", is_test=True)
    __lt__ = _operator("LESS", is_test=True)
    __le__ = _operator("LESS_EQUAL", is_test=True)
    __gt__ = _operator("GREATER", is_test=True)
    __ge__ = _operator("GREATER_EQUAL", is_test=True)
    equals = _operator("EQUAL", is_test=True)
    differs = _operator("NOT_EQUAL", is_test=True)
    at_least = _operator("MAXIMUM")
    at_most = _operator("MINIMUM")

    def __invert__(self) -> "Array":
        return op("LOGICAL_NOT", [self], self.shape)

    def __getitem__(self, places: Any) -> "Array":
        return take(self, places)

    def is_in(self, *choices: Any) -> "Array":
        *others, last = choices
        return self.is_in(*others) | self.equals(last) if others else self.equals(last)

    def clip(self, low: Any, high: Any) -> "Array":
        return self.at_least(low).at_most(high)

    def astype(self, dtype: Any) -> "Array":
        return self if self.dtype == dtype else op("CAST", [self], self.shape, dtype)

    def floor(self) -> "Array":
        return op("FLOOR", [self], self.shape)

    def reshape(self, *sizes: int) -> "Array":
        return op("RESHAPE", [self, ints(sizes)], np.empty(self.shape, bool).reshape(sizes).shape)

    def column(self) -> "Array":
        return self.reshape(-1, 1)

    def sum(self, axis: int = -1) -> "Array":
        return self._reduce("SUM", axis)

    def max(self, axis: int = -1) -> "Array":
        return self._reduce("REDUCE_MAX", axis)

    def argmax(self) -> "Array":
        """The first place of the highest value along the last axis, or of the first true one."""
        return self._reduce("ARG_MAX", -1)

    def cumsum(self) -> "Array":
        """The running totals along the first axis."""
        return op("CUMSUM", [self._as_numbers(), ints(0)], self.shape)

    def _reduce(self, name: str, axis: int) -> "Array":
        axis %= len(self.shape)
        return op(name, [self._as_numbers(), ints(axis)], self.shape[:axis] + self.shape[axis + 1 :])

    def _as_numbers(self) -> "Array":
        return self.astype(np.int32) if self.dtype == bool else self


def ints(values: Any) -> np.ndarray:
    return np.asarray(values, np.int32)


def op(name: str, inputs: Sequence[Any], shape: Shape, dtype: Any = None, **options: Any) -> Array:
    """Add an op to the innermost subgraph that any of its inputs is from."""
    scope = _innermost(inputs)
    value = scope.graph.op(name, *map(scope.value_of, inputs), dtype=dtype, **options)
    return Array(scope, value, shape)


def elementwise(name: str, first: Any, second: Any, is_test: bool = False) -> Array:
    first, second = _of_one_type(first, second)
    return op(name, [first, second], np.broadcast_shapes(first.shape, second.shape), bool if is_test else None)


def where(condition: Array, chosen: Any, otherwise: Any) -> Array:
    """Not for arrays whose size depends on the input and may be 1: one value keeps the shape that the last had."""
    chosen, otherwise = _of_one_type(chosen, otherwise)
    shape = np.broadcast_shapes(condition.shape, chosen.shape, otherwise.shape)
    return op("SELECT_V2", [condition, chosen, otherwise], shape, chosen.dtype)


def select(*cases: tuple[Array, Any], otherwise: Any) -> Array:
    """The value of the first case whose condition holds."""
    for condition, value in reversed(cases):
        otherwise = where(condition, value, otherwise)
    return otherwise


def take(table: Any, places: Any) -> Array:
    """The rows of `table` at `places`, all of which must lie within it."""
    places = places.astype(np.int32) if isinstance(places, Array) else ints(places)
    return op("GATHER", [table, places], places.shape + table.shape[1:])


def concatenate(*parts: Any) -> Array:
    return op("CONCATENATION", parts, (sum(part.shape[0] for part in parts), *parts[0].shape[1:]))


def add_at(places: Array, amounts: Array, size: int | Array) -> Array:
    """`size` zeros, to which each of `amounts` is added at its place."""
    sizes = size.reshape(1) if isinstance(size, Array) else ints([size])
    shape = (1 if isinstance(size, Array) else size,)
    return op("SCATTER_ND", [places.column(), amounts.reshape(-1), sizes], shape, amounts.dtype)


def first_rows(table: Array, count: Array) -> Array:
    """The first `count` items of a vector."""
    return op("SLICE", [table, ints([0]), count.reshape(1)], (1,))


def repeat_while(condition: Callable[..., Array], step: Callable[..., Sequence[Any]], *state: Any) -> list[Array]:
    """Do `state = step(*state)` while `condition(*state)`, as a WHILE op. Each part keeps its type and shape."""
    outer = _innermost(state)
    test = Scope(outer.graph.add_subgraph(), outer)
    body = Scope(outer.graph.add_subgraph(), outer)
    test.graph.subgraph.outputs = [condition(*map(test.argument, state)).value.index]
    stepped = step(*map(body.argument, state))
    assert [(part.dtype, part.shape) for part in stepped] == [(part.dtype, part.shape) for part in state]

    # Both subgraphs take all that either borrows, and the body hands it on unchanged.
    borrowed = list(test.borrowed | body.borrowed)
    for scope in (test, body):
        own = scope.graph.subgraph.inputs[: len(state)]
        scope.graph.subgraph.inputs = own + [scope.value_of(item).index for item in borrowed]
    body.graph.subgraph.outputs = [body.value_of(item).index for item in (*stepped, *borrowed)]
    inputs = [outer.value_of(item) for item in (*state, *borrowed)]
    numbers = {"condSubgraphIndex": test.graph.number, "bodySubgraphIndex": body.graph.number}
    outputs = outer.graph.ops("WHILE", inputs, [value.dtype for value in inputs], **numbers)
    return [Array(outer, value, part.shape) for value, part in zip(outputs, state, strict=False)]


def _innermost(items: Sequence[Any]) -> Scope:
    return max((item.scope for item in items if isinstance(item, Array)), key=lambda scope: scope.depth)


def _of_one_type(*items: Any) -> list[Any]:
    """Plain numbers take the type of the arrays beside them, and those the widest among them."""
    types = [item.dtype for item in items if hasattr(item, "dtype")] or [np.dtype(np.int32)]
    dtype = np.float32 if np.float32 in types else np.result_type(*types)
    return [item.astype(dtype) if isinstance(item, Array) else np.asarray(item, dtype) for item in items]
