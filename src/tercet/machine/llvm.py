"""All use of LLVM: from text to an object file, and from that to code in memory.

Only the compiler's thread may call these. Any may close what owns some code.
"""

import mmap
from collections.abc import Mapping
from functools import cache
from typing import Any

from tercet.machine.codegen import layout
from tercet.machine.compiler import UnavailableError

ENTRY = "entry"
"""The one symbol that a module offers."""

# LLVM aborts the process when it cannot allocate, so it is not started without this much to spare.
_SPARE_BYTES = 128 << 20
_SPARE_MAPPINGS = 32


@cache
def _binding() -> Any:
    try:
        import llvmlite.binding as llvm

        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        llvm.check_jit_execution()
    except (ImportError, OSError) as error:
        raise UnavailableError(f"LLVM cannot start: {error}") from error
    # A processor with no instruction for it calls the C library by this name.
    llvm.add_symbol("floor", layout.c_function("floor"))
    return llvm


def _check_memory() -> None:
    mappings = []
    try:
        mappings.append(mmap.mmap(-1, _SPARE_BYTES, access=mmap.ACCESS_COPY))
        mappings += (mmap.mmap(-1, mmap.PAGESIZE) for _ in range(_SPARE_MAPPINGS))
    except OSError as error:
        raise UnavailableError(f"no more memory can be mapped: {error}") from error
    finally:
        for mapping in mappings:
            mapping.close()


def _new_machine(portable: bool) -> Any:
    llvm = _binding()
    return llvm.Target.from_default_triple().create_target_machine(
        cpu="" if portable else llvm.get_host_cpu_name(),
        features="" if portable else llvm.get_host_cpu_features().flatten(),
        opt=2,
        reloc="pic",
        codemodel="small",
        jit=True,
    )


_machine = cache(_new_machine)


def version() -> str:
    """Name all about LLVM that an object file depends on."""
    llvm = _binding()
    return f"{llvm.llvm_version_info} {llvm.get_default_triple()}"


def compile_object(text: str, *, portable: bool) -> bytes:
    """Optimise and compile. `portable` code runs on any processor of this architecture."""
    _check_memory()
    llvm, machine = _binding(), _machine(portable)
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.triple = machine.triple
        module.data_layout = str(machine.target_data)
        module.verify()
        # For scripts the lower level takes a third less time, and its code runs as fast.
        _optimise(module, machine, 2 if portable else 1)
        code: bytes = machine.emit_object(module)
    return code


def _optimise(module: Any, machine: Any, level: int) -> None:
    llvm = _binding()
    with llvm.create_pipeline_tuning_options(speed_level=level) as options:
        options.loop_unrolling = options.loop_vectorization = options.slp_vectorization = False
        with llvm.create_pass_builder(machine, options) as builder:
            passes = builder.getModulePassManager()
            passes.run(module, builder)
            # Closing a pass manager does not free it in llvmlite 0.50.
            llvm.ffi.lib.LLVMPY_DisposeNewModulePassManger(passes)
            passes.detach()


def load_object(code: bytes, symbols: Mapping[str, int]) -> tuple[Any, int]:
    """Return what owns the code in memory, which `close` frees, and the address of its `ENTRY`."""
    _check_memory()
    llvm = _binding()
    for name, address in symbols.items():
        llvm.add_symbol(name, address)
    # LLVM's own memory manager may put code and data further apart than the code can reach, and
    # then aborts. llvmlite's keeps them together, but is the default only on Arm.
    with llvm.parse_assembly("") as empty:
        engine = llvm.create_mcjit_compiler(empty.clone(), _new_machine(True), use_lmm=True)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine, engine.get_global_value_address(ENTRY)
