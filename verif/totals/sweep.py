"""The pass over the data: in threads for arrays in memory, and through dask for lazy ones."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from verif import progress
from verif.cluster import active_client
from verif.totals.fields import Field, OnCases
from verif.totals.layout import Window, windows, within
from verif.totals.ledger import Totals
from verif.totals.storage import is_lazy, settle
from verif.totals.sums import Means
from verif.totals.threads import CORES, in_threads
from verif.totals.visit import Job

WINDOW_CASES = 100_000
WINDOW_VALUES = 2**22
LARGEST_CHUNK = 96 * 2**20
FAN_IN = 4
SMALL_TOTALS = 2**15


def sweep(job: Job, region: Window) -> Totals:
    """The totals of a region. Each chunk is read once, and only totals come back from it."""
    lazy = {
        key: within(field.data, region)
        for key, field in job.fields.items()
        if isinstance(field, OnCases) and is_lazy(field.data)
    }
    if lazy:
        eager = {key: field for key, field in job.fields.items() if key not in lazy}
        return _in_dask(replace(job, fields=eager), lazy, region)
    parts = _windows(job, region, CORES)
    if len(parts) == 1:
        return job.run(parts, {})
    if job.ledgers[0].frame.members > 1:
        # One case shows what the scores ask of the members, so no window reads them twice.
        job.run([tuple(slice(part.start, part.start + 1) for part in region)], {})
    # Small totals merge for nothing, so a core that is held up can leave its share to another.
    small = sum(ledger.nbytes for ledger in job.ledgers) < SMALL_TOTALS
    count = min(CORES * (8 if small else 1), len(parts))
    shares = [parts[i * len(parts) // count : (i + 1) * len(parts) // count] for i in range(count)]
    return Totals.merged(job.ledgers, *in_threads(lambda share: job.run(share, {}), shares))


def ready_for_tiles(
    fields: Mapping[Hashable, Field], regions: Sequence[Window]
) -> dict[Hashable, Field]:
    """The fields, with those whose chunks would be read again and again copied to disk once."""
    ready = dict(fields)
    for key, field in fields.items():
        if isinstance(field, OnCases) and is_lazy(field.data) and not active_client():
            reads = sum(_chunks_touched(field.data, region) for region in regions)
            if reads > 2 * math.prod(field.data.numblocks[: len(regions[0])]):
                ready[key] = OnCases(settle(field.data))
    return ready


def _chunks_touched(array: Any, region: Window) -> int:
    ends = [np.cumsum(sizes) for sizes in array.chunks]
    return math.prod(
        int(np.ptp(np.searchsorted(stops[:-1], [part.start, part.stop - 1], "right"))) + 1
        for stops, part in zip(ends, region, strict=False)
    )


def _windows(job: Job, region: Window, multiple: int = 1) -> list[Window]:
    """The fewer arrays a window needs, the more cases it can have and still stay in the cache."""
    entries, cases = [e for ledger in job.ledgers for e in ledger.entries], WINDOW_CASES
    if len(entries) == 1:
        # A lone sum of the values themselves is done before a second thread could wake.
        name, _, total, _ = entries[0]
        cases *= 10 if job.setting.views[name].lone and isinstance(total, Means) else 4
    most = max(min(cases, WINDOW_VALUES // job.ledgers[0].frame.members), 1)
    return list(windows(region, most, multiple))


def _in_dask(job: Job, lazy: Mapping[Hashable, Any], region: Window) -> Totals:
    import dask

    grid = _grid(lazy, region)
    # Not fused, or rivals that are made from one source would each read it.
    chunks = [_regridded(array, grid).to_delayed(optimize_graph=False) for array in lazy.values()]
    edges = [
        [slice(*ends) for ends in pairwise(accumulate(sizes, initial=part.start))]
        for sizes, part in zip(grid, region, strict=True)
    ]
    shared, ledgers = (dask.delayed(_Opaque(value)) for value in (job, job.ledgers))
    parts = []
    for index in np.ndindex(*map(len, grid)):
        window = tuple(along[i] for along, i in zip(edges, index, strict=True))
        own = [_chunk_at(blocks, index) for blocks in chunks]
        if all(part.stop > part.start for part in window):
            parts.append(dask.delayed(run_chunk)(shared, _Opaque((window, [*lazy])), *own))
    while len(parts) > 1:
        merge = dask.delayed(_merge)
        parts = [merge(ledgers, *parts[i : i + FAN_IN]) for i in range(0, len(parts), FAN_IN)]
    # One more thread than cores, since a thread waits while Zarr's own decode its chunk.
    with progress.of_dask():
        return parts[0].compute(num_workers=dask.config.get("num_workers", None) or CORES + 1)


class _Opaque:
    """Keeps dask from searching and rebuilding a value."""

    def __init__(self, value: Any) -> None:
        self.value = value


def run_chunk(job: _Opaque, where: _Opaque, *arrays: Any) -> Totals:
    window, keys = where.value
    origin = tuple(part.start for part in window)
    chunks = {key: OnCases(np.asarray(a), origin) for key, a in zip(keys, arrays, strict=True)}
    return job.value.run(_windows(job.value, window), chunks)


def _merge(ledgers: _Opaque, *parts: Totals) -> Totals:
    return Totals.merged(ledgers.value, *parts)


def _grid(lazy: Mapping[Hashable, Any], region: Window) -> list[tuple[int, ...]]:
    """The chunks of the largest array, made smaller if joining its members would swell them."""
    largest = max(lazy.values(), key=lambda array: array.nbytes)
    axes = len(region)
    joined = math.prod(largest.chunksize[:axes] + largest.shape[axes:]) * largest.itemsize
    if joined > LARGEST_CHUNK and math.prod(largest.numblocks[axes:]) > 1:
        largest = largest.rechunk(("auto",) * axes + (-1,), block_size_limit=LARGEST_CHUNK // 2)
    sizes = [part.stop - part.start for part in region]
    return [
        c if sum(c) == size else (size,) for c, size in zip(largest.chunks, sizes, strict=False)
    ]


def _regridded(array: Any, grid: list[tuple[int, ...]]) -> Any:
    wanted = [chunks if size > 1 else 1 for chunks, size in zip(grid, array.shape, strict=False)]
    return array.rechunk((*wanted, *array.shape[len(grid) :]))


def _chunk_at(blocks: Any, index: tuple[int, ...]) -> Any:
    at = tuple(i if size > 1 else 0 for i, size in zip(index, blocks.shape, strict=False))
    return blocks[at + (0,) * (blocks.ndim - len(index))]
