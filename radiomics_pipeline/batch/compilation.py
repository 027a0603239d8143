"""Telling the user, once, why the first run is slow."""

import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from threading import Lock
from typing import Any, TypeVar

Result = TypeVar("Result")

_MESSAGE = (
    "Compiling radpipe's kernels for this machine. This happens once and takes a few seconds."
)

# Whoever acquires this prints the message. Workers replace it by one that they share.
_first_to_compile: Any = Lock()


def share_announcement(lock: Any) -> None:
    global _first_to_compile
    _first_to_compile = lock


def load_compiler() -> None:
    """Most of what a worker's first case would otherwise wait for."""
    from numba.core.registry import cpu_target

    import_module("radiomics_pipeline.batch.case_task")
    import_module("imaging.engines.native")
    cpu_target.target_context.refresh()


def announcing(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call a function that may compile kernels."""
    _listen()
    return function(*arguments)


@cache
def _listen() -> None:
    from numba.core import event

    class Announcer(event.Listener):
        def on_start(self, started: event.Event) -> None:
            module = started.data["dispatcher"].py_func.__module__
            if module.startswith(
                ("imaging.", "selection.", "models.")
            ) and _first_to_compile.acquire(False):
                clear_progress_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
                print(clear_progress_bar + _MESSAGE, file=sys.stderr, flush=True)

        def on_end(self, ended: event.Event) -> None:
            pass

    event.register("numba:compile", Announcer())
