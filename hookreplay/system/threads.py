"""Ending threads that compute, and so never notice that their work was stopped."""

import time

from hookreplay.system.requests import Stopped

# A thread that waits for hooks notices a stop at once. It gets this long to end them undisturbed.
_GRACE_SECONDS = 1.0
_POLL_SECONDS = 0.01


def end_work(busy_thread_ids: set[int]) -> None:
    """Gives the threads a moment to take themselves out of the set, and raises Stopped in those that are left."""
    deadline = time.monotonic() + _GRACE_SECONDS
    while busy_thread_ids and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    for thread_id in list(busy_thread_ids):
        # It takes a while to load, and few runs get here.
        import ctypes

        # Signals reach only the main thread. For the others, Python offers this only in its C interface.
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread_id), ctypes.py_object(Stopped))
