"""The thread on which LLVM runs, while the bytecode goes on.

Python work on this thread would hold up the engine's, so it does little but call LLVM. It exists
only while there is work, and is joined before the process exits or forks: LLVM survives neither.
"""

import atexit
import os
import threading
from collections import deque
from collections.abc import Sequence
from functools import cache
from typing import Any

# LLVM recurses, and the host may have asked for small stacks.
_STACK_BYTES = 16 * 1024 * 1024


class Job:
    """LLVM text on its way to machine code, which lives as long as this does."""

    def __init__(self, text: str, symbols: Sequence[str], *, optimise: bool) -> None:
        self.text = text
        self.symbols = symbols
        self.optimise = optimise
        self.addresses: list[int] = []
        self.failure: Exception | None = None
        self._key = object()
        self._finished = threading.Event()
        self._retire = _worker.retired.append
        _worker.submit(self)

    def done(self) -> bool:
        _worker.start()
        return self._finished.is_set()

    def wait(self) -> None:
        # Waking now and then lets Ctrl-C through, and restarts the worker after a fork.
        while not self.done():
            self._finished.wait(0.05)

    def run(self) -> None:
        try:
            engine = _worker.engines[self._key] = _compile(self.text, self.optimise)
            self.addresses = [engine.get_function_address(s) for s in self.symbols]
        except Exception as failure:
            self.failure = failure
        self.text = ""
        self._finished.set()

    def __del__(self) -> None:
        # Freeing calls LLVM, and so would wait here for any compile that is under way.
        self._retire(self._key)


class _Worker:
    def __init__(self) -> None:
        self.engines: dict[object, Any] = {}
        """What holds each job's machine code. It is kept here, out of the collector's hands."""
        self.retired: deque[object] = deque()
        self._jobs: deque[Job] = deque()
        self._lock = threading.RLock()
        self._thread: threading.Thread | None = None
        self._held = False

    def submit(self, job: Job) -> None:
        self._jobs.append(job)
        self.start()

    def start(self) -> None:
        if self._thread is not None or not self._jobs:
            return
        with self._lock:
            if self._thread is None and not self._held:
                usual = threading.stack_size(_STACK_BYTES)
                try:
                    self._thread = threading.Thread(
                        target=self._run, name="tercet-llvm", daemon=True
                    )
                    self._thread.start()
                finally:
                    threading.stack_size(usual)

    def hold(self) -> None:
        """Wait for the compile that is under way, and start no other until `release`."""
        with self._lock:
            self._held = True
            thread = self._thread
        if thread is not None:
            thread.join()

    def release(self) -> None:
        self._held = False

    def release_in_child(self) -> None:
        self._lock = threading.RLock()
        self._held = False

    def _run(self) -> None:
        while True:
            while self.retired:
                if engine := self.engines.pop(self.retired.popleft(), None):
                    engine.close()
            with self._lock:
                if self._held or not self._jobs:
                    self._thread = None
                    return
            self._jobs.popleft().run()


_worker = _Worker()
atexit.register(_worker.hold)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_worker.hold,
        after_in_parent=_worker.release,
        after_in_child=_worker.release_in_child,
    )


@cache
def _llvm() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.check_jit_execution()
    return llvm


def _new_machine(level: int) -> Any:
    llvm = _llvm()
    return llvm.Target.from_default_triple().create_target_machine(
        cpu=llvm.get_host_cpu_name(),
        features=llvm.get_host_cpu_features().flatten(),
        opt=level,
        reloc="pic",
        codemodel="small",
        jit=True,
    )


_machine = cache(_new_machine)


def _compile(text: str, optimise: bool) -> Any:
    """Return an execution engine that holds nothing but the machine code of `text`."""
    llvm = _llvm()
    machine = _machine(2 if optimise else 0)
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.triple = machine.triple
        module.data_layout = str(machine.target_data)
        module.verify()
        _optimise(module, machine, optimise)
        code = machine.emit_object(module)
    # LLVM's own memory manager may put code and data further apart than the code can reach, and
    # then aborts. llvmlite's keeps them together, but is the default only on Arm.
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _new_machine(0), use_lmm=True)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine


def _optimise(module: Any, machine: Any, fully: bool) -> None:
    llvm = _llvm()
    with llvm.create_pipeline_tuning_options(speed_level=2) as options:
        options.loop_unrolling = options.loop_vectorization = options.slp_vectorization = False
        with llvm.create_pass_builder(machine, options) as builder:
            if fully:
                passes = builder.getModulePassManager()
            else:
                passes = llvm.create_new_module_pass_manager()
                passes.add_sroa_pass()
            passes.run(module, builder)
            # Closing a pass manager does not free it in llvmlite 0.50.
            llvm.ffi.lib.LLVMPY_DisposeNewModulePassManger(passes)
            passes.detach()
