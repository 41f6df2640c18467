"""Running on a dask.distributed cluster."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Any

from verif.errors import OptionError

LOOK_EVERY = 2.0
"""Seconds between looks at whether a cluster has workers."""


@contextmanager
def scheduler(address: str | None) -> Iterator[None]:
    """Within this, lazy work goes to the cluster at an address. None keeps it on this machine."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise OptionError(
            "--scheduler needs dask.distributed. Install it with: pip install distributed"
        ) from error
    try:
        # A default client that fails to connect stays the default, and later work waits for it.
        Client(address, timeout="10s", set_as_default=False).close()
    except (OSError, ValueError) as error:
        raise OptionError(f"Cannot reach a dask scheduler at {address}: {error}") from error
    with Client(address) as client:
        done = Event()
        watcher = Thread(target=_watch, args=(client, address, done), daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join(LOOK_EVERY)


def _watch(client: Any, address: str, done: Event) -> None:
    """Say so whenever no worker is left. It is no error: a queue may be about to start some."""
    told = False
    with suppress(OSError):  # The work itself reports a lost scheduler.
        while not done.is_set():
            empty = not client.nthreads()
            if empty and not told:
                hint = f"Start one with: dask worker {address}"
                print(f"Waiting for the cluster, which has no workers. {hint}", file=sys.stderr)
            told = empty
            done.wait(LOOK_EVERY)


def active_client() -> Any:
    """The dask.distributed client that is in use, or None."""
    if "distributed" not in sys.modules:  # Nobody can have started one without importing it.
        return None
    try:
        return sys.modules["distributed"].default_client()
    except ValueError:
        return None
