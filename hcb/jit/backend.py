"""How numba turns our functions into machine code.

Left alone, numba optimises and assembles every function by itself, and again inside each caller. Here a
function that compiled code calls is only translated. The function that Python calls inlines them all,
and is optimised once. Its loops are neither vectorised nor unrolled: most have under ten turns, where
that costs more than it saves.
"""

import uuid
from functools import cache
from importlib import import_module
from typing import Any, ClassVar

from llvmlite import binding as llvm  # type: ignore[import-untyped]
from numba import types
from numba.core import typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import models, register_model

from hcb.jit.cache import note_translation
from hcb.jit.frontend import InferTypes, Translate
from hcb.jit.lowering import Lowering

_WITHOUT_ALLOCATION = Translate, InferTypes, Lowering, typed_passes.NoPythonBackend


@cache
def _skip_blas_probe() -> None:
    """numba imports all of scipy.linalg just to see that it is there, a tenth of a first compilation."""
    linalg: Any = import_module("numba.np.linalg")
    probe, linalg.ensure_blas = linalg.ensure_blas, lambda: None
    try:
        import_module("numba.np.arraymath")
    finally:
        linalg.ensure_blas = probe


def _optimise(library: Any, vectorise: bool) -> None:
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = options.loop_interleaving = vectorise
    options.loop_unrolling = options.slp_vectorization = False
    builder = llvm.create_pass_builder(library.codegen._tm, options)
    passes = builder.getModulePassManager()
    passes.add_refprune_pass()
    passes.run(library._final_module, builder)


# These replace numba's, which count references atomically and so are slow. A run has only one thread.
_COUNTING = """
declare void @NRT_MemInfo_call_dtor(ptr)

define void @NRT_incref(ptr %memory) noinline {
  %none = icmp eq ptr %memory, null
  br i1 %none, label %done, label %count
count:
  %before = load i64, ptr %memory
  %after = add i64 %before, 1
  store i64 %after, ptr %memory
  br label %done
done:
  ret void
}

define void @NRT_decref(ptr %memory) noinline {
  %none = icmp eq ptr %memory, null
  br i1 %none, label %done, label %count
count:
  %before = load i64, ptr %memory
  %after = sub i64 %before, 1
  store i64 %after, ptr %memory
  %last = icmp eq i64 %after, 0
  br i1 %last, label %free, label %done
free:
  call void @NRT_MemInfo_call_dtor(ptr %memory)
  br label %done
done:
  ret void
}
"""


class _Whole(JITCodeLibrary):  # type: ignore[misc]
    """Code that Python calls."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout

    def _optimize_final_module(self) -> None:
        module, ours = self._final_module, ("NRT_incref", "NRT_decref")
        if any(function.name in ours for function in module.functions):
            counting = llvm.parse_assembly(_COUNTING)
            counting.data_layout, counting.triple = module.data_layout, module.triple
            module.link_in(counting)
        for function in module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr or function.name in ours:
                function.linkage = "internal"  # A callee: no other code may bind to it.
        _optimise(self, vectorise=False)

    def serialize_using_object_code(self) -> Any:
        """numba would keep the LLVM code too, to link against. Only its functions' names are needed."""
        names = [f.name for f in self.get_defined_functions() if f.linkage == llvm.Linkage.external]
        outline = llvm.parse_assembly("".join(f'define void @"{name}"() {{ ret void }}\n' for name in names))
        return self.name, "object", (self._get_compiled_object(), outline.as_bitcode())


class _Part(_Whole):
    """Code that is only ever linked into other code."""

    def _optimize_final_module(self) -> None:
        """Only shrink what numba wrote, since it will be copied into every caller."""
        passes = llvm.create_new_module_pass_manager()
        passes.add_always_inliner_pass()
        passes.add_global_dead_code_eliminate_pass()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        builder = llvm.create_pass_builder(self.codegen._tm, llvm.create_pipeline_tuning_options())
        passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _VectorisedPart(_Part):
    def _optimize_final_module(self) -> None:
        _optimise(self, vectorise=True)


def _tuple_model(manager: Any, kind: Any) -> Any:
    """Pass our NamedTuples as one argument. numba would spell out each array's seven fields at each call."""
    usual = models.UniTupleModel if isinstance(kind, types.NamedUniTuple) else models.TupleModel
    model = usual(manager, kind)
    if kind.instance_class.__module__.startswith("hcb."):
        model.get_argument_type = model.get_value_type
        model.as_argument = model.from_argument = lambda builder, value: value
    return model


register_model(types.NamedTuple)(_tuple_model)
register_model(types.NamedUniTuple)(_tuple_model)


class WholeCompiler(Compiler):  # type: ignore[misc]
    library: ClassVar[type] = _Whole
    # For code that may allocate, what takes the place of each of numba's passes. These serve features that
    # our code does not use.
    steps: ClassVar[dict[type, list[type]]] = {
        untyped_passes.WithLifting: [],
        untyped_passes.InlineClosureLikes: [],
        untyped_passes.RewriteDynamicRaises: [],
        untyped_passes.MakeFunctionToJitFunction: [],
        untyped_passes.InlineInlinables: [],
        untyped_passes.FindLiterallyCalls: [],
        untyped_passes.LiteralUnroll: [],
        typed_passes.NopythonRewrites: [],
        typed_passes.AnnotateTypes: [],
    }

    def __init__(self, *arguments: Any) -> None:
        _skip_blas_probe()
        super().__init__(*arguments)

    def define_pipelines(self) -> Any:
        note_translation(self.state.func_id.func, self.state.args)
        # numba numbers symbols from 1 in each process, so two cached versions of a function could share one.
        self.state.func_id.unique_id = uuid.uuid4().int
        self.state.library = self.library(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        self.state.library.enable_object_caching()
        (pipeline,) = super().define_pipelines()
        if self.state.flags.nrt:
            pipeline.passes = [
                (new, about) for old, about in pipeline.passes for new in self.steps.get(old, [old])
            ]
        else:
            pipeline.passes = [(step, step.name()) for step in _WITHOUT_ALLOCATION]
        pipeline.finalize()
        return [pipeline]


class PartCompiler(WholeCompiler):
    library: ClassVar[type] = _Part

    def define_pipelines(self) -> Any:
        # numba files each compiled function under a built-in callable. A part's is never called.
        self.state.targetctx = self.state.targetctx.subtarget(get_executable=lambda *_: object().__sizeof__)
        return super().define_pipelines()


class VectorisedPartCompiler(PartCompiler):
    library: ClassVar[type] = _VectorisedPart
