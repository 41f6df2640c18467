"""``Lanes``: a number for each of a few neighbouring cases, for use inside kernels.

They add, compare and so on as plain numbers do, so a kernel is written for one case and runs for
all the lanes at once. They live in the processor's vector registers, whatever the width of those.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

LANES = 32
SQUARE = 16
"""The side of the block that ``turn`` transposes."""

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic
"""Its functions are given types, and return the code of a call. Callers leave out ``typing``."""


class Lanes(types.Type):
    """Of float32, of float64, or of the booleans that comparing them gives."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"{dtype} lanes")


@register_model(Lanes)
class _InRegisters(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        one = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(one, LANES))


class _Emitter:
    """Writes the instructions of one call, whose arguments are known by their positions."""

    def __init__(self, context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self.types, self.values = signature.args, values

    def lanes(self, position: int, dtype: types.Type) -> ir.Value:
        """An argument as lanes of a type. A plain number is the same in all of them."""
        value, given = self.values[position], self.types[position]
        vector = self.context.get_value_type(Lanes(dtype))
        if isinstance(given, Lanes):
            return value if given.dtype == dtype else self.builder.fpext(value, vector)
        value = self.context.cast(self.builder, value, given, dtype)
        first = self.builder.insert_element(vector(None), value, cgutils.int32_t(0))
        return self.shuffled(first, first, [0] * LANES)

    def pointer(self, position: int, index: ir.Value, count: int = LANES) -> ir.Value:
        """To ``count`` values of a contiguous array, from an index into its flat form."""
        array = self.context.make_array(self.types[position])
        first = self.builder.gep(
            array(self.context, self.builder, self.values[position]).data, [index]
        )
        one = self.context.get_value_type(self.types[position].dtype)
        return self.builder.bitcast(first, ir.VectorType(one, count).as_pointer())

    def shuffled(self, first: ir.Value, second: ir.Value, order: list[int]) -> ir.Value:
        return self.builder.shuffle_vector(
            first, second, ir.VectorType(cgutils.int32_t, len(order))(order)
        )


def _emitted(signature: Any, emit: Callable[[_Emitter], Any]) -> tuple[Any, Callable[..., Any]]:
    return signature, lambda *call: emit(_Emitter(*call))


def _widest(*arguments: types.Type) -> Any:
    dtypes = [one.dtype for one in arguments if isinstance(one, Lanes)]
    return max(dtypes, key=lambda dtype: dtype.bitwidth, default=None)


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    """The same float in every lane."""
    return _emitted(Lanes(number)(number), lambda e: e.lanes(0, number))


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The values from an index on. The array is taken as flat, and must reach far enough."""
    return _emitted(
        Lanes(array.dtype)(array, types.intp),
        lambda e: e.builder.load(e.pointer(0, e.values[1]), align=1),
    )


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """The reverse of ``load``."""

    def emit(e: _Emitter) -> None:
        e.builder.store(e.lanes(2, array.dtype), e.pointer(0, e.values[1]), align=1)

    return _emitted(types.void(array, types.intp, lanes), emit)


@intrinsic
def where(typing: Any, condition: Any, yes: Any, no: Any) -> Any:
    """As NumPy's."""
    dtype = _widest(yes, no)
    return _emitted(
        Lanes(dtype)(condition, yes, no),
        lambda e: e.builder.select(e.values[0], e.lanes(1, dtype), e.lanes(2, dtype)),
    )


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Have a value brought near while other work goes on. It may lie past the array's end."""

    def emit(e: _Emitter) -> None:
        address = e.builder.bitcast(e.pointer(0, e.values[1]), cgutils.voidptr_t)
        arguments = [address, *map(cgutils.int32_t, (0, 2, 1))]  # Data, to be read from level 2.
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(e.builder.module, kind, "llvm.prefetch.p0")
        e.builder.call(function, arguments)

    return _emitted(types.void(array, types.intp), emit)


@intrinsic
def turn(typing: Any, source: Any, first: Any, step: Any, target: Any, at: Any) -> Any:
    """Copy a square whose rows are ``step`` apart, transposed, into rows of lanes."""

    def emit(e: _Emitter) -> None:
        def row(position: int, first: ir.Value, step: ir.Value, number: int) -> ir.Value:
            index = e.builder.add(first, e.builder.mul(step, step.type(number)))
            return e.pointer(position, index, SQUARE)

        half = SQUARE // 2
        rows = [e.builder.load(row(0, e.values[1], e.values[2], i), align=1) for i in range(SQUARE)]
        riffles = [[i // 2 + i % 2 * SQUARE + low for i in range(SQUARE)] for low in (0, half)]
        for _ in range(half.bit_length()):  # So many perfect shuffles make a transpose.
            rows = [
                e.shuffled(rows[i], rows[i + half], order) for i in range(half) for order in riffles
            ]
        for i, values in enumerate(rows):
            e.builder.store(values, row(3, e.values[4], cgutils.intp_t(LANES), i), align=1)

    return _emitted(types.void(source, types.intp, types.intp, target, types.intp), emit)


@intrinsic
def _magnitude(typing: Any, lanes: Any) -> Any:
    def emit(e: _Emitter) -> ir.Value:
        bits = lanes.dtype.bitwidth
        whole = ir.VectorType(ir.IntType(bits), LANES)
        unsigned = e.builder.and_(e.builder.bitcast(e.values[0], whole), whole(2 ** (bits - 1) - 1))
        return e.builder.bitcast(unsigned, e.values[0].type)

    return _emitted(lanes(lanes), emit)


@overload(abs, strict=False)
def _absolute(lanes: Any) -> Any:
    return (lambda lanes: _magnitude(lanes)) if isinstance(lanes, Lanes) else None


def _define(instruction: str, *operators: Callable[[Any, Any], Any]) -> None:
    @intrinsic
    def apply(typing: Any, a: Any, b: Any) -> Any:
        dtype = _widest(a, b)

        def emit(e: _Emitter) -> ir.Value:
            operands = e.lanes(0, dtype), e.lanes(1, dtype)
            if instruction.isalpha():
                return getattr(e.builder, instruction)(*operands, flags=["contract"])
            return e.builder.fcmp_ordered(instruction, *operands)

        return _emitted(Lanes(dtype if instruction.isalpha() else types.boolean)(a, b), emit)

    def implementation(a: Any, b: Any) -> Any:
        return (lambda a, b: apply(a, b)) if _widest(a, b) else None

    for each in operators:
        overload(each, strict=False)(implementation)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)
_define("<", operator.lt)
_define("<=", operator.le)
_define(">", operator.gt)
