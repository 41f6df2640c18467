"""The one pool of threads that runs the kernels."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy as np

Job = TypeVar("Job")
Done = TypeVar("Done")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

# Once it has freed one large block, glibc keeps that much instead of handing each window's arrays
# back to the system and faulting them in again, which doubled the time.
np.empty(31 * 2**20, np.uint8)


def in_threads(function: Callable[[Job], Done], jobs: Sequence[Job]) -> list[Done]:
    """The results in order. The calling thread works too, and does a lone job itself."""
    waiting = iter(enumerate(jobs))
    done: dict[int, Done] = {}

    def work() -> None:
        try:
            for position, job in waiting:
                done[position] = function(job)
        finally:
            for _ in waiting:  # After an error or an interrupt, nobody starts another.
                pass

    helpers = [_pool().submit(work) for _ in range(min(len(jobs), CORES) - 1)]
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [done[position] for position in range(len(jobs))]


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(CORES - 1, 1), "verif")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
