"""Multiplies small integers by one-bit weights, with table look-ups in place of products (as T-MAC, Wei et al. 2024).

Four inputs have 16 sums with signs, which make a table. Four bits of weights pick one of those sums, and one
instruction picks for 16 or 32 outputs at once. A byte of weights is for eight inputs, and so for two tables.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.types import int16, intp

from bitintent.jit.intrinsics import Pointer, compiled
from bitintent.jit.vectors import FAMILY, I8, I16, I32, load_vector, shuffle, store_vector
from bitintent.models.tagger.instructions import PICK
from bitintent.models.tagger.spec import MAX_INPUT

TABLE_BYTES = 4  # for each input
_LIFT = 4 * MAX_INPUT  # added to every sum in a table, so that none is negative and two fit in a byte
_LANES = 32
_BYTES, _SHORTS = ir.VectorType(I8, _LANES), ir.VectorType(I16, _LANES // 2)


def _pick(builder: Any, tables: Any, indices: Any) -> Any:
    """Each lane's byte from its own 16 lanes of `tables`. The `indices` are below 16."""
    vector = tables.type
    name = PICK[vector.count]
    function = builder.module.globals.get(name)
    if function is None:
        function = ir.Function(builder.module, ir.FunctionType(vector, [vector, vector]), name)
        function.linkage = "linkonce_odr"
        function.attributes.add("noinline")  # until `fit_instructions` has seen the calls
        _define_pick(ir.IRBuilder(function.append_basic_block()), *function.args)
    return builder.call(function, [tables, indices])


def _define_pick(builder: Any, tables: Any, indices: Any) -> None:
    if tables.type.count == 32:
        halves = (list(range(16)), list(range(16, 32)))
        picked = [_pick(builder, shuffle(builder, tables, half), shuffle(builder, indices, half)) for half in halves]
        builder.ret(builder.shuffle_vector(*picked, ir.VectorType(I32, 32)(list(range(32)))))
        return
    result = tables.type(None)
    for lane in map(I32, range(16)):
        index = builder.zext(builder.extract_element(indices, lane), I32)
        result = builder.insert_element(result, builder.extract_element(tables, index), lane)
    builder.ret(result)


@intrinsic
def _make_vector_tables(_: Any, inputs: Any, tables: Any) -> Any:
    """The eight tables of 32 inputs, from the four sums of each pair.

    No byte leaves its half of a vector, since that is slow. So the tables come in the order 0, 4, 1, 5, 2, 6, 3, 7.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def in_halves(vector: Any, sources: list[int]) -> Any:
            return shuffle(builder, vector, [*sources, *(16 + source for source in sources)])

        values = load_vector(builder, arguments[0], I8, _LANES)
        # Inverting a byte gives one less than its negative, which `lifts` makes up for.
        lifts = _BYTES([_LIFT // 2 + 2 - (lane % 4).bit_count() for lane in range(_LANES)])
        for eight in (0, 1):
            pairs = lifts
            for side in (0, 1):
                spread = in_halves(values, [8 * eight + lane // 4 * 2 + side for lane in range(16)])
                inverted = _BYTES([0 if lane >> side & 1 else -1 for lane in range(_LANES)])
                pairs = builder.add(pairs, builder.xor(spread, inverted))
            for four in (0, 1):
                low = in_halves(pairs, [8 * four + lane % 4 for lane in range(16)])
                high = in_halves(pairs, [8 * four + 4 + lane // 4 for lane in range(16)])
                place = builder.gep(arguments[1], [I32(64 * eight + 32 * four)])
                store_vector(builder, place, builder.add(low, high))

    return types.void(inputs, tables), generate


def _add_group(builder: Any, tables: Any, weights: Any, boths: list[Any], highs: list[Any]) -> None:
    """Pick the sums of eight inputs for every output. Their second table is 32 bytes after the first."""
    halves = (load_vector(builder, builder.gep(tables, [I32(at)]), I8, 16) for at in (0, 32))
    first, second = (shuffle(builder, half, list(range(16)) * 2) for half in halves)
    for index, (both, high) in enumerate(zip(boths, highs, strict=True)):
        bits = load_vector(builder, builder.gep(weights, [I32(_LANES * index)]), I8, _LANES)
        by_low = _pick(builder, first, builder.and_(bits, _BYTES([15] * _LANES)))
        by_high = _pick(builder, second, builder.lshr(bits, _BYTES([4] * _LANES)))
        picked = builder.bitcast(builder.add(by_low, by_high), _SHORTS)
        builder.store(builder.add(builder.load(both), picked), both)
        builder.store(builder.add(builder.load(high), builder.lshr(picked, _SHORTS([8] * 16))), high)


@intrinsic(prefer_literal=True)
def _add_vector_products(_: Any, sums: Any, weights: Any, tables: Any, inputs: Any, outputs: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, weights, tables = arguments[:3]
        groups, width = inputs.literal_value // 8, outputs.literal_value
        starts = range(0, width, _LANES)
        # Bytes are summed in pairs, as int16. The sum of the high bytes alone then parts the two.
        boths, highs = ([cgutils.alloca_once_value(builder, _SHORTS(None)) for _ in starts] for _ in range(2))
        with cgutils.for_range(builder, I32(groups // 4)) as loop:
            eight_tables = builder.gep(tables, [builder.mul(loop.index, I32(TABLE_BYTES * _LANES))])
            rows = builder.gep(weights, [builder.mul(loop.index, I32(4 * width))])
            for group, offset in enumerate((0, 64, 16, 80)):  # where `_make_vector_tables` put its first table
                row = builder.gep(rows, [I32(group * width)])
                _add_group(builder, builder.gep(eight_tables, [I32(offset)]), row, boths, highs)
        for start, both, high in zip(starts, boths, highs, strict=True):
            odd = builder.load(high)
            even = builder.sub(builder.load(both), builder.shl(odd, _SHORTS([8] * 16)))
            order = ir.VectorType(I32, _LANES)([lane // 2 + lane % 2 * 16 for lane in range(_LANES)])
            lifted = builder.shuffle_vector(even, odd, order)
            products = builder.sub(lifted, lifted.type([2 * _LIFT * groups] * _LANES))
            place = builder.gep(sums, [I32(start)])
            store_vector(builder, place, builder.add(load_vector(builder, place, I16, _LANES), products))

    return types.void(sums, weights, tables, inputs, outputs), generate


@compiled
def _add_scalar_products(sums: Pointer, weights: Pointer, tables: Pointer, inputs: int, outputs: int) -> None:
    for output in range(outputs):
        total = int16(sums[output] - _LIFT * (inputs >> 2))
        for group in range(inputs >> 3):
            bits = intp(weights[group * outputs + output])
            total = int16(total + tables[32 * group + (bits & 15)] + tables[32 * group + 16 + (bits >> 4)])
        sums[output] = total


@compiled
def _make_scalar_tables(inputs: Pointer, tables: Pointer) -> None:
    for half in range(2):
        first = 16 * half
        tables[first] = _LIFT
        for bit in range(4):
            value = inputs[4 * half + bit]
            for entry in range(first, first + (1 << bit)):
                tables[entry + (1 << bit)] = tables[entry] + value
                tables[entry] -= value


# make_tables(inputs, tables) writes the tables of TABLE_INPUTS int8 inputs.
make_tables = _make_scalar_tables if FAMILY == "scalar" else _make_vector_tables
TABLE_INPUTS = 8 if FAMILY == "scalar" else _LANES
# add_products(sums, weights, tables, inputs, outputs) adds a layer's products to int16 `sums`. The counts are
# constants. Bit j of `weights[group * outputs + output]` is set where input 8 * group + j has the weight +1.
add_products = _add_scalar_products if FAMILY == "scalar" else _add_vector_products
