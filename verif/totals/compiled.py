"""The decorator behind every kernel: compiled on first use, cached on disk, free of the GIL."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_KERNELS: set[Callable[..., Any]] = set()


def kernel(function: Function) -> Function:
    """Compile a serial loop. Threads come from the caller, so that they never nest."""
    return _compile(function)


def summing_kernel(function: Function) -> Function:
    """Compile a loop that may add in any order, so that it vectorises. NaN keeps its meaning."""
    return _compile(function, fastmath={"reassoc"})


def step(function: Function) -> Function:
    """Compile a part of a kernel that makes no array, and so need not count references to any."""
    return _compile(function, _nrt=False, forceinline=True)


def summing_step(function: Function) -> Function:
    """Both of those."""
    return _compile(function, _nrt=False, forceinline=True, fastmath={"reassoc"})


def _compile(function: Function, **options: Any) -> Function:
    _KERNELS.add(function)
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Neither the install nor the user's cache folder can be written to.
        return cast(Function, numba.njit(**options)(function))


class _Announcer(event.Listener):
    """Explains the pause, once."""

    spoken = False

    def on_start(self, started: Any) -> None:
        if not self.spoken and started.data["dispatcher"].py_func in _KERNELS:
            self.spoken = True
            logging.getLogger("verif").warning("Compiling kernels; later runs will reuse them.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
