"""Arrays that are kept in memory while they are small, and in a temporary file past that."""

import math
import pickle
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from threading import Lock, local
from typing import Any, Self

import numpy as np

from verif import progress
from verif.errors import OutputError
from verif.kinds.forecast import Array, float_type

MEMORY_BUDGET = 64 * 2**20


class Spilled:
    """An array in a temporary file. An index is rows, as a slice or a list, and then slices.

    On disk the rows' axis is moved to ``rows_at``, to suit the boxes that will be read.
    """

    def __init__(self, shape: tuple[int, ...], dtype: Any, rows_at: int = 0) -> None:
        self.shape, self.dtype, self._rows_at = shape, np.dtype(dtype), rows_at
        self.nbytes = math.prod(shape) * self.dtype.itemsize
        if shutil.disk_usage(tempfile.gettempdir()).free < 1.2 * self.nbytes:
            raise OutputError(
                f"There is no room for {self.nbytes / 1e9:.1f} GB of working data in "
                f"{tempfile.gettempdir()}. Name another folder in TMPDIR."
            )
        # Not mapped into memory: to touch part of a row, the system maps megabytes around it.
        self._file: Any = tempfile.TemporaryFile(buffering=512)  # noqa: SIM115
        self._lock = Lock()
        self._file.truncate(self.nbytes)
        weakref.finalize(self, self._file.close)

    def __getitem__(self, key: Any) -> Array:
        rows, *places = key if isinstance(key, tuple) else (key,)
        if self._rows_at and not isinstance(rows, slice):  # One long read beats many short ones.
            rows = rows % self.shape[0]
            return self[(slice(rows.min(), rows.max() + 1), *places)][rows - rows.min()]
        shape, offsets = self._runs(key)
        values = np.empty(shape, self.dtype)
        self._transfer(self._file.readinto, offsets, values)
        return np.moveaxis(values, self._rows_at, 0)

    def __setitem__(self, key: Any, values: Array) -> None:
        values = np.ascontiguousarray(np.moveaxis(values, 0, self._rows_at), self.dtype)
        self._transfer(self._file.write, self._runs(key)[1], values)

    def __reduce__(self) -> tuple[Any, ...]:
        # The file is private to this process, so a worker gets the values.
        return np.asarray, (self[:],)

    def reshape(self, *shape: int) -> Self:
        """Give the same values another shape, in place."""
        self.shape = np.broadcast_to(0, math.prod(self.shape)).reshape(shape).shape
        return self

    def _runs(self, key: Any) -> tuple[tuple[int, ...], Array]:
        """The shape of a selection on disk, and where each of its unbroken runs of bytes begins."""
        key = key if isinstance(key, tuple) else (key,)
        axes: list[tuple[Any, Any]] = [*zip_longest(key, self.shape, fillvalue=slice(None))]
        axes.insert(self._rows_at, axes.pop(0))
        chosen = [
            np.arange(*part.indices(size)) if isinstance(part, slice) else part % size
            for part, size in axes
        ]
        # Past the last axis that is cut or listed, everything is one run.
        cut = max(
            i + (not isinstance(part, slice))
            for i, (part, size) in enumerate(axes)
            if not (i and isinstance(part, slice) and chosen[i].size == size)
        )
        starts: Any = np.ix_(*(own[:1] if i >= cut else own for i, own in enumerate(chosen)))
        offsets = np.ravel_multi_index(starts, [size for _, size in axes]).ravel()
        return tuple(own.size for own in chosen), offsets * self.dtype.itemsize

    def _transfer(self, move: Callable[[Any], Any], offsets: Array, values: Array) -> None:
        with self._lock:
            for offset, run in zip(offsets.tolist(), values.reshape(offsets.size, -1), strict=True):
                self._file.seek(offset)
                move(run)


class Tables:
    """Several arrays of one shape, which are written together and mostly read together.

    On disk they are interleaved, so that a few columns of all of them are one write.
    """

    def __init__(self, count: int, shape: tuple[int, ...], dtype: Any, rows_at: int = 0) -> None:
        fits = count * math.prod(shape) * np.dtype(dtype).itemsize <= MEMORY_BUDGET
        fits |= len(shape) == 1  # A table of cases is in memory anyway, and its rows are scattered.
        self._held = (
            np.empty((count, *shape), dtype) if fits else Spilled((*shape, count), dtype, rows_at)
        )
        self._last = local()

    def __setitem__(self, key: tuple[Any, ...], values: Array) -> None:
        if isinstance(self._held, Spilled):
            self._held[key] = np.moveaxis(values, 0, -1)
        else:
            self._held[(slice(None), *key)] = values

    def __iter__(self) -> Iterator["Stored"]:
        if isinstance(self._held, Spilled):
            *shape, count = self._held.shape
            return (_Column(self, i, tuple(shape), self._held.dtype) for i in range(count))
        return iter(self._held)

    def read(self, key: Any) -> Array:
        """All of the arrays, along the last axis. Each thread keeps what it last read."""
        name = pickle.dumps(key)
        if getattr(self._last, "name", None) != name:
            self._last.name, self._last.values = name, self._held[key]
        return self._last.values


@dataclass(frozen=True)
class _Column:
    tables: Tables
    position: int
    shape: tuple[int, ...]
    dtype: np.dtype

    def __getitem__(self, key: Any) -> Array:
        return self.tables.read(key)[..., self.position].copy("K")

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (self[:],)


Stored = Array | Spilled | _Column


def settle(values: Any, rows_at: int = 0) -> Array | Spilled:
    """Read a lazy array once, so that any part of it can then be had cheaply."""
    if not is_lazy(values):
        return values
    if values.nbytes <= MEMORY_BUDGET:
        return values.compute()
    spilled = Spilled(values.shape, values.dtype, rows_at)
    # dask's own store() keeps every chunk until the end.
    import dask.array

    boxes = dask.array.core.slices_from_chunks(values.chunks)
    chunks = values.to_delayed().ravel()
    write = dask.delayed(lambda box, chunk: spilled.__setitem__(box, chunk))
    with progress.of_dask():
        dask.compute(*map(write, boxes, chunks), scheduler="threads")
    return spilled


def is_lazy(values: Any) -> bool:
    """Whether the values are a dask array."""
    return hasattr(values, "dask")


def floating(values: Array) -> Array:
    """The values in float32 if that is their precision, else in float64."""
    return values.astype(float_type(values.dtype), copy=False)
