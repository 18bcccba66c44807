"""From kernels to a WebAssembly module, by way of the bitcode from which their machine code is made.

LLVM writes one object file, which is already a module whose data starts at address 0. So it needs no linker.
"""

import inspect
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import llvmlite.binding as llvm
import numba
from numba.core.base import BaseContext
from numba.core.compiler_lock import global_compiler_lock

import pratfall
from pratfall.maths.compiler.bitcode import linked
from pratfall.maths.compiler.front_end import translating
from pratfall.maths.vectors import ZERO, Vec

TRIPLE, FEATURES = "wasm32-unknown-unknown", "+simd128,+bulk-memory,+nontrapping-fptoint,+sign-ext"
# The memory holds constants, then the arrays that one call makes, then the stack, and then the page's heap.
SCRATCH, HEAP = 2 << 20, 5 << 20
CUSTOM_SECTION, HEADER_BYTES = 0, 8

# In place of numba's runtime. No array outlives the call from the page, so none is counted or freed.
RUNTIME = """
@scratch = global i32 0
define ptr @NRT_MemInfo_alloc_aligned(i64 %size, i32 %alignment) {
    %start = load i32, ptr @scratch
    %short = trunc i64 %size to i32
    %padded = add i32 %short, 15
    %rounded = and i32 %padded, -16
    %end = add i32 %start, %rounded
    store i32 %end, ptr @scratch
    %array = inttoptr i32 %start to ptr
    ret ptr %array
}
define ptr @NRT_MemInfo_data_fast(ptr %array) { ret ptr %array }
define void @NRT_incref(ptr %array) { ret void }
define void @NRT_decref(ptr %array) { ret void }
"""


def parameters_of(kernel: Any) -> dict[str, type]:
    """Each is a row, a `Vec`, a float or an int."""
    return {name: each.annotation for name, each in inspect.signature(kernel.py_func).parameters.items()}


def returns_float(kernel: Any) -> bool:
    return inspect.signature(kernel.py_func).return_annotation is float


def compiled(kernels: Sequence[Callable[..., Any]]) -> bytes:
    """It exports each by its name. A row is passed as its address, and a `Vec` as three floats."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(TRIPLE).create_target_machine(features=FEATURES, opt=2)
    modules, exports = {}, [RUNTIME]
    for kernel in kernels:
        translation = _translated(kernel)
        modules |= translation.modules
        exports.append(_export(kernel, translation.descriptor.mangled_name))
    if any(b"numba.dynamic.globals" in each for each in modules):
        raise ValueError("a kernel names an object that cannot be compiled in")
    module, names = linked(modules), {kernel.__name__ for kernel in kernels}
    module.link_in(llvm.parse_assembly("\n".join(exports)))
    module.triple, module.data_layout = TRIPLE, str(machine.target_data)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in names:
            value.linkage = llvm.Linkage.internal
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    builder.getModulePassManager().run(module, builder)
    whole = machine.emit_object(module)
    # numba's exceptions, which the page never reads, hold the paths of the files that raise them.
    for package in (numba, pratfall):
        folder = bytes(Path(str(package.__file__)).parents[1])
        whole = whole.replace(folder, bytes(len(folder)))
    return whole[:HEADER_BYTES] + b"".join(each for each in _sections(whole) if each[0] != CUSTOM_SECTION)


def _translated(kernel: Any) -> Any:
    plain = {float: numba.float64, int: numba.int64, Vec: numba.typeof(ZERO)}
    arguments = tuple(
        plain.get(kind) or numba.from_dtype(kind.dtype) for kind in parameters_of(kernel).values()
    )
    with global_compiler_lock, translating(), patch.object(BaseContext, "make_constant_array", _embedded):
        kernel.targetctx.refresh()
        return kernel.translated(arguments)


def _embedded(context: Any, *arguments: Any, make: Any = BaseContext.make_constant_array) -> Any:
    """numba would leave an array of over 1 MB where it is, and compile in only its address."""
    with patch.object(context, "allow_dynamic_globals", False):
        return make(context, *arguments)


def _export(kernel: Any, symbol: str) -> str:
    """A function for the page to call. numba's own takes room for its result and for an exception first."""
    kinds = [
        each for kind in parameters_of(kernel).values() for each in ([float] * 3 if kind is Vec else [kind])
    ]
    taken = [
        f"{'double' if kind is float else 'i32' if kind is int else 'ptr'} %{at}"
        for at, kind in enumerate(kinds)
    ]
    widened = [f"%wide{at} = sext i32 %{at} to i64" for at, kind in enumerate(kinds) if kind is int]
    given = [f"i64 %wide{at}" if kind is int else taken[at] for at, kind in enumerate(kinds)]
    declared = ", ".join(["ptr", "ptr", *(each.split()[0] for each in given)])
    return f"""
        declare i32 @"{symbol}"({declared})
        define double @{kernel.__name__}({", ".join(taken)}) "wasm-export-name"="{kernel.__name__}" {{
        start:
            store i32 {SCRATCH}, ptr @scratch
            {" ".join(widened)}
            %room = alloca double
            %raised = alloca ptr
            %status = call i32 @"{symbol}"(ptr %room, ptr %raised, {", ".join(given)})
            %failed = icmp sgt i32 %status, 0
            br i1 %failed, label %fail, label %done
        fail:
            call void @llvm.trap()
            unreachable
        done:
            %result = load double, ptr %room
            ret double {"%result" if returns_float(kernel) else "0.0"}
        }}
    """


def _sections(module: bytes) -> Iterator[bytes]:
    """Each is a byte for its kind, its length in LEB128, and its content."""
    start = HEADER_BYTES
    while start < len(module):
        digits = next(count for count in range(1, 6) if module[start + count] < 128)
        length = sum((module[start + 1 + at] & 127) << 7 * at for at in range(digits))
        yield module[start : (start := start + 1 + digits + length)]
