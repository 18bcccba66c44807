"""What a `@kernel` is: a numba function that is optimised only where Python calls it.

numba optimises each function and makes machine code of it, and does both again in every caller, up to
sixteen calls deep. Here a function is only translated to LLVM bitcode. When Python calls a kernel, the
bitcode of all that it reaches is linked, optimised and made into machine code, once.
"""

import gc
import itertools
import secrets
import sys
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numba
from numba.core import bytecode, codegen, compiler, types, typing
from numba.core.compiler_lock import global_compiler_lock
from numba.core.environment import Environment
from numba.core.registry import CPUDispatcher

from pratfall import progress
from pratfall.maths.compiler import kernel_cache
from pratfall.maths.compiler.bitcode import Bitcode, linked
from pratfall.maths.compiler.front_end import Pipeline, Types, translating
from pratfall.maths.digests import digest, function_digest, source_digest

# A kernel reaches the operators of `Vec`, `Quat` and lanes through its arguments' types, without naming them.
_OPERATORS = "pratfall.maths.lanes"

# Symbols are told apart by this count, and we link bitcode that different processes have made.
bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(60))


class Translation(NamedTuple):
    descriptor: Any  # numba's, with the function's symbol and types
    modules: dict[bytes, None]  # as in `Bitcode`


class Kernel(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], *, allocates: bool) -> None:
        options = {"nopython": True, "error_model": "numpy", "_nrt": allocates}
        super().__init__(
            function,
            targetoptions=options | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True},
            pipeline_class=Pipeline,
        )
        self._translations: dict[Types, Translation] = {}

    @global_compiler_lock  # type: ignore[untyped-decorator]
    def compile(self, arguments: Types) -> Any:
        """numba calls this when Python calls the kernel with new types."""
        if arguments not in self.overloads:
            self.targetctx.refresh()
            name = self._file_name(arguments, "code")
            result = kernel_cache.load(
                name, lambda *parts: compiler.CompileResult._rebuild(self.targetctx, *parts)
            )
            if result is None:
                with progress.task(progress.COMPILING), translating():
                    result = _executable(self.targetctx, self.translated(arguments))
                if not result.library.has_dynamic_globals:  # addresses, which hold in this process alone
                    kernel_cache.save(name, result._reduce())
            else:
                self._cache_hits[arguments] += 1
            self.add_overload(result)
        return self.overloads[arguments].entry_point

    def get_call_template(self, positional: Types, named: dict[str, Any]) -> tuple[Any, ...]:
        """numba calls this when a kernel calls the kernel. `f(x, 0)` and `f(x, 1)` share a translation."""
        parameters, folded = self.fold_argument_types(positional, named)
        arguments = tuple(map(types.unliteral, folded))  # type: ignore[attr-defined]
        signature = typing.signature(self.translated(arguments).descriptor.restype, *arguments)
        template = typing.make_concrete_template(self.__name__, self.__name__, [signature])
        return template, parameters, arguments, {}

    def get_overload(self, arguments: Types) -> Any:
        """The key under which numba finds what to call."""
        return self._translations[tuple(arguments)].descriptor

    def translated(self, arguments: Types) -> Translation:
        """Hold numba's lock."""
        if arguments not in self._translations:
            name = self._file_name(arguments, "bitcode")
            if (translation := kernel_cache.load(name, _restored)) is None:
                with progress.task(progress.COMPILING) as advance, translating():
                    result = self._compiler.compile(arguments, None)
                    advance(1)
                result.fndesc.typemap = result.fndesc.calltypes = None  # large, and of no more use
                translation = Translation(result.fndesc, result.library.modules)
                del result
                gc.collect(0)  # what numba made for this function, so that the next can use its memory
                if not any(b"numba.dynamic.globals" in module for module in translation.modules):
                    kernel_cache.save(name, tuple(translation))
            library = Bitcode(self.targetctx.codegen(), self.__name__)
            library.modules = translation.modules
            self.targetctx.insert_user_function(translation.descriptor, translation.descriptor, [library])
            self._translations[arguments] = translation
        return self._translations[arguments]

    def _file_name(self, arguments: Types, kind: str) -> str:
        key = digest(
            function_digest(self.py_func),
            sorted(self.targetoptions.items()),
            [_layout(argument) for argument in arguments],
            (source_digest(_OPERATORS), source_digest(__name__)),
            (sys.version, numba.__version__, self.targetctx.codegen().magic_tuple()),
        )
        return f"{self.__name__}-{key}.{kind}"


def _restored(descriptor: Any, modules: Iterable[bytes]) -> Translation:
    return Translation(descriptor, dict.fromkeys(modules))


@cache
def _layout(argument: Any) -> str:
    """numba's name for a record has its fields and offsets, but that for a named tuple lacks its fields."""
    if not isinstance(argument, types.BaseTuple):  # type: ignore[attr-defined]
        return digest(argument.name)
    named = isinstance(argument, types.BaseNamedTuple)  # type: ignore[attr-defined]
    return digest(named and (argument.instance_class, argument.fields), [_layout(each) for each in argument])


def _executable(context: Any, translation: Translation) -> Any:
    """numba's `CompileResult` for a function that Python can call, and that releases the GIL."""
    descriptor, owner = translation.descriptor, context.codegen()
    environment = Environment.from_fndesc(descriptor)
    bitcode = Bitcode(owner, descriptor.qualname)
    with context.push_code_library(bitcode):
        context.create_cpython_wrapper(bitcode, descriptor, environment, None, release_gil=True)
    module = linked(translation.modules | bitcode.modules)
    for function in module.functions:
        if not function.is_declaration:
            entry = function.name == descriptor.llvm_cpython_wrapper_name
            function.linkage = llvm.Linkage.external if entry else llvm.Linkage.internal
    passes, builder = owner._module_pass_manager()
    passes.run(module, builder)
    library = codegen.JITCodeLibrary(owner, descriptor.qualname)
    library.enable_object_caching()
    library._final_module = module
    library._finalize_final_module()
    return compiler.compile_result(
        typing_context=context.typing_context,
        target_context=context,
        entry_point=context.get_executable(library, descriptor, environment),
        library=library,
        signature=typing.signature(descriptor.restype, *descriptor.argtypes),
        objectmode=False,
        lifted=(),
        fndesc=descriptor,
        environment=environment,
    )
