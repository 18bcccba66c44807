"""Functions as LLVM bitcode, which is not yet linked or optimised."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import llvmlite.binding as llvm
from numba.core import codegen


class Bitcode(codegen.CodeLibrary):  # type: ignore[misc]
    """Stands in for numba's library of a function. It holds that and all that it calls, unlinked."""

    def __init__(self, owner: Any, name: str) -> None:
        super().__init__(owner, name)
        self.modules: dict[bytes, None] = {}  # an ordered set, whose members its callers share

    def add_ir_module(self, source: Any) -> None:
        with llvm.parse_assembly(str(source)) as module:
            builder = self._codegen._pass_builder(opt=0)
            passes = llvm.create_new_module_pass_manager()
            passes.add_sroa_pass()
            passes.add_simplify_cfg_pass()
            passes.add_aggressive_dce_pass()
            passes.add_global_dead_code_eliminate_pass()  # the addresses of the kernels that it names
            passes.run(module, builder)
            self.modules[_mergeable(module)] = None

    def add_linking_library(self, library: Any) -> None:
        self.modules |= library.modules if isinstance(library, Bitcode) else {_bitcode_of(library): None}

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """For a program's own use of numba, which shares such functions as `min` with ours."""
        return linked(self.modules)

    # numba asks these of every function, and has no use for the answers unless Python is to call it.
    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> "Bitcode":
        return self

    def set_env(self, name: str, environment: Any) -> None:
        pass

    get_function = get_llvm_str = get_asm_str = None


@cache
def _bitcode_of(library: Any) -> bytes:
    return _mergeable(library._get_module_for_linking().clone())


def _mergeable(module: Any) -> bytes:
    """A function may then be linked twice, or before its caller."""
    for function in module.functions:
        if not function.is_declaration and function.linkage != llvm.Linkage.internal:
            function.linkage = llvm.Linkage.weak_odr
    return bytes(module.as_bitcode())


def linked(modules: Iterable[bytes]) -> Any:
    """By halves, as each link searches the whole of the module that it adds to."""
    parts = list(modules)
    if len(parts) == 1:
        return llvm.parse_bitcode(parts[0])
    whole = linked(parts[: len(parts) // 2])
    whole.link_in(linked(parts[len(parts) // 2 :]))
    return whole
