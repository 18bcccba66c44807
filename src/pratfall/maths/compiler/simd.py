"""Teaches numba a type that is one LLVM vector of floats. `maths/lanes.py` is what kernels import."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typeconv import Conversion
from numba.core.typing import signature
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

WIDTH = 16  # LLVM splits it over as many registers as the processor needs
_VECTOR, _INDICES = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(ir.IntType(32), WIDTH)
_FUSING = ("contract",)
Function = Callable[..., Any]


class _Lanes(types.Type):
    def can_convert_from(self, _: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Number) else None


_LANES = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


@lower_cast(types.Number, _Lanes)  # type: ignore[untyped-decorator]
def _broadcast(context: Any, builder: Any, kind: Any, _: Any, value: Any) -> Any:
    single = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_VECTOR(None), single, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INDICES(None))


def lanewise(function: Function, emit: Function, predicate: bool = False) -> None:
    """`emit(builder, *vectors)` is `function` of lanes. A plain number among them stands in every lane."""

    result = types.boolean if predicate else _LANES

    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, arguments: tuple[Any, ...], _: Any) -> Any:
            fits = _LANES in arguments and all(isinstance(each, _Lanes | types.Number) for each in arguments)
            return signature(result, *[_LANES] * len(arguments)) if fits else None

    infer_global(function)(Template)
    count = emit.__code__.co_argcount - 1
    lower_builtin(function, *[_Lanes] * count)(lambda _, builder, __, values: emit(builder, *values))


def _arithmetic(instruction: str) -> Function:
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_FUSING)


for _name, _instruction in (("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")):
    lanewise(getattr(operator, _name), _arithmetic(_instruction))
    lanewise(getattr(operator, f"i{_name}"), _arithmetic(_instruction))
lanewise(operator.neg, lambda builder, a: builder.fneg(a))


def square_root(builder: Any, a: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{WIDTH}f32"), [a])


def greater(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def if_positive(builder: Any, test: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", test, _VECTOR(None)), then, otherwise)


def any_positive(builder: Any, test: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered(">", test, _VECTOR(None)), ir.IntType(WIDTH))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


def accessors(load: Function, store: Function) -> None:
    type_callable(load)(lambda _: lambda array, row: _LANES)
    type_callable(store)(lambda _: lambda array, row, value: types.none)
    lower_builtin(load, types.Array, types.Integer)(_load)
    lower_builtin(store, types.Array, types.Integer, types.Any)(_store)


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    assert kinds[0].dtype == types.float32 and kinds[0].layout == "C"
    data = context.make_array(kinds[0])(context, builder, values[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [values[1]])


def _load(context: Any, builder: Any, call: Any, values: Any) -> Any:
    return builder.load(_address(context, builder, call.args, values), align=4)


def _store(context: Any, builder: Any, call: Any, values: Any) -> Any:
    vector = context.cast(builder, values[2], call.args[2], _LANES)
    builder.store(vector, _address(context, builder, call.args, values), align=4)
    return context.get_dummy_value()
