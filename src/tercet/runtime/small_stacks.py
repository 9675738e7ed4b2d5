"""Keeps Python 3.13 from overflowing a thread's small stack when it frees deeply nested data.

Python frees a container's members by recursion in C, and puts the rest off once that is deep. For
other versions "deep" is 50 levels, or follows the size of the stack. For 3.13 it is when the thread
has used up its allowance of C calls, which is 10,000 whatever its stack. Scripts can nest data to
any depth, so each thread with a small stack has that allowance cut to fit, once. It is done before
the thread first runs an engine or the cycle collector, which is where scripts' data is freed.
"""

import gc
import sys
import threading
from functools import partial

NEEDED = sys.version_info[:2] == (3, 13) and sys.platform in ("linux", "darwin")

_BYTES_PER_CALL = 256
# In 3.13's `PyThreadState`, three ints: Python calls that are left, their limit, and C calls left.
_ALLOWANCES = 44


def _stack_bytes() -> int | None:
    import ctypes

    libc = ctypes.CDLL(None)
    libc.pthread_self.restype = ctypes.c_void_p
    thread = ctypes.c_void_p(libc.pthread_self())
    if sys.platform == "darwin":
        libc.pthread_get_stacksize_np.restype = ctypes.c_size_t
        return int(libc.pthread_get_stacksize_np(thread))
    attributes, size = (ctypes.c_int64 * 32)(), ctypes.c_size_t()
    if libc.pthread_getattr_np(thread, attributes) != 0:
        return None
    libc.pthread_attr_getstacksize(attributes, ctypes.byref(size))
    libc.pthread_attr_destroy(attributes)
    return size.value


def _fit_allowance() -> None:
    import ctypes

    if ctypes.sizeof(ctypes.c_void_p) == 8 and (size := _stack_bytes()):
        state = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThreadState_Get", ctypes.pythonapi))()
        allowances = (ctypes.c_int * 3).from_address(state + _ALLOWANCES)
        if allowances[1] == sys.getrecursionlimit():
            allowances[2] = min(allowances[2], size // _BYTES_PER_CALL)


class _Fitted(threading.local):
    """Python calls `__init__` in each thread that first looks at it."""

    def __init__(self) -> None:
        self.done = True
        if threading.get_ident() != threading.main_thread().ident:
            _fit_allowance()


fitted = _Fitted() if NEEDED else None
"""Look at its `done` to fit this thread."""
if NEEDED:
    # It is all written in C, so no signal can be lost in it.
    gc.callbacks.append(partial(getattr, fitted))
