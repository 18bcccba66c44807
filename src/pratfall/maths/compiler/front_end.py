"""From Python to bitcode, by numba's own steps, less the work that does nothing for a kernel."""

import gc
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from numba.core import (
    analysis,
    base,
    cgutils,
    codegen,
    compiler,
    errors,
    lowering,
    postproc,
    targetconfig,
    transforms,
    typed_passes,
    types,
    untyped_passes,
)
from numba.core import ir as numba_ir
from numba.core.types.functions import BaseFunction
from numba.np import arrayobj

from pratfall.maths.compiler.bitcode import Bitcode

Types = tuple[Any, ...]


class Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    """numba's passes, less those for what kernels lack: `with`, closures, generators and `literally`."""

    def _compile_core(self) -> Any:
        state = self.state
        allocating = [typed_passes.NopythonRewrites, typed_passes.IRLegalization] if state.flags.nrt else []
        with targetconfig.ConfigStack().enter(state.flags.copy()):
            for step in (
                untyped_passes.TranslateByteCode,
                untyped_passes.FixupArgs,
                untyped_passes.IRProcessing,
                untyped_passes.GenericRewrites,
                untyped_passes.InlineInlinables,
                untyped_passes.ReconstructSSA,
                typed_passes.NopythonTypeInference,
                typed_passes.PreLowerStripPhis,
                typed_passes.InlineOverloads,
                *allocating,  # they fuse sums of arrays, and free arrays
                typed_passes.NativeLowering if state.flags.nrt else _Lowering,
                typed_passes.NoPythonBackend,
            ):
                step().run_pass(state)
        return state.cr


class _Lower(lowering.Lower):  # type: ignore[misc]
    """Keeps a variable that is set once out of memory, whence each use would load all its fields."""

    def _find_singly_assigned_variable(self) -> None:
        dominators = analysis.compute_cfg_from_blocks(self.blocks).dominators()
        uses, homes = analysis.compute_use_defs(self.blocks).usemap, defaultdict(list)
        for label, block in self.blocks.items():
            for assignment in block.find_insts(numba_ir.Assign):
                homes[assignment.target.name].append(label)
        once = {name: labels[0] for name, labels in homes.items() if len(labels) == 1}
        for label, names in uses.items():
            for name in names & once.keys():
                if once[name] >= label or once[name] not in dominators.get(
                    label, ()
                ):  # in the order of lowering
                    del once[name]
        self._singly_assigned_vars, self._blk_local_varmap = set(once), {}  # type: ignore[var-annotated]

    def pre_block(self, block: Any) -> None:
        values = self._blk_local_varmap
        super().pre_block(block)
        self._blk_local_varmap = values

    def getvar(self, name: str) -> Any:
        self._alloca_var(name, self.typeof(name))  # numba counts on a `del` of each variable for this
        return super().getvar(name)


class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    lowering_class = _Lower


_make_array = arrayobj.make_array


@cache
def _array_class(kind: Any) -> Any:
    """numba makes this class at each index, and looks in vain for an `__array__`."""
    plain = {"_make_refs": cgutils._StructProxy._make_refs} if isinstance(kind, types.Array) else {}
    return type("ArrayStruct", (_make_array(kind),), plain)


_resolve_call, _analyse = BaseFunction.get_call_type, postproc.PostProcessor.run
_calls: dict[Any, Any] = {}


def _resolve_call_once(function: Any, context: Any, positional: Types, named: dict[str, Any]) -> Any:
    """numba tries every meaning of `+` anew at each `+`, and several times over."""
    flags = targetconfig.ConfigStack.top_or_none()
    if flags is None:
        return _resolve_call(function, context, positional, named)
    key = function, tuple(positional), tuple(dict(named).items()), flags.nrt, flags.error_model
    if (known := _calls.get(key)) is None:
        signature = _resolve_call(function, context, positional, named)
        known = _calls[key] = signature, function.get_impl_key(signature)
    function._impl_keys[known[0].args] = known[1]  # type: ignore[union-attr]
    return known[0]


def _analyse_if_needed(processor: Any, emit_dels: bool = False, extend_lifetimes: bool = False) -> None:
    """numba finds each variable's lifetime after most passes, and needs it only to free arrays."""
    function = processor.func_ir
    if emit_dels or function.is_generator:
        _analyse(processor, emit_dels, extend_lifetimes)
    else:
        function.blocks, function.generator_info = transforms.canonicalize_cfg(function.blocks), None


class _Uncoloured:
    def __getattr__(self, _: str) -> Any:
        return str


_SHORTCUTS = [
    (arrayobj, "make_array", _array_class),
    (codegen.JITCPUCodegen, "_library_class", Bitcode),
    (BaseFunction, "get_call_type", _resolve_call_once),
    (postproc.PostProcessor, "run", _analyse_if_needed),
    (types.Record, "__repr__", lambda _: "Record"),  # pages long, in messages that are thrown away
    (errors, "termcolor", _Uncoloured),  # which are slow to colour too
    (base, "_has_loc", cache(base._has_loc)),
]


@contextmanager
def translating() -> Iterator[None]:
    """Hold numba's lock. It is as it was after the block, for a program that has its own use for it."""
    with ExitStack() as undoing:
        for owner, name, shortcut in _SHORTCUTS:
            undoing.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, shortcut)
        if gc.isenabled():  # it would search the millions of objects that numba makes, again and again
            undoing.callback(gc.enable)
            gc.disable()
        yield
