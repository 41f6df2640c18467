"""A few numbers for every case, for the work that must see them all before the real pass.

Past the memory budget they are kept on disk, and reach xarray as lazy arrays.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

import numpy as np
import xarray as xr

from verif.kinds.forecast import Array
from verif.totals.cells import Cells
from verif.totals.fields import Field, OnCases
from verif.totals.gaps import Counted
from verif.totals.layout import Layout, Window, extent, whole, windows
from verif.totals.ledger import Entry, Ledger
from verif.totals.storage import Tables
from verif.totals.sweep import ready_for_tiles, sweep
from verif.totals.total import Formulas, Frame, Replicates, Statistic
from verif.totals.visit import Job

VALUES_AT_ONCE = 2**22

Pieces = list[tuple[Window, Array]]


def each_case(
    job: Job, statistics: Sequence[Statistic], layout: Layout, members: int
) -> list[Field]:
    """The statistics of a job's one forecast, with NaN for the cases that do not count."""
    [name] = job.setting.views
    entry = Entry(name, None, _Kept(tuple(statistics)))
    regions = list(windows(whole(layout.shape), VALUES_AT_ONCE // len(statistics)))
    ledger = Ledger((entry,), Frame(1, 1, VALUES_AT_ONCE, members), ())
    job = replace(job, fields=ready_for_tiles(job.fields, regions), ledgers=(ledger,))
    tables = Tables(len(statistics), layout.shape, float)
    for region in regions:
        for window, values in sweep(job, region).states[0][0]:
            tables[window] = values
    return [OnCases(table) for table in tables]


def as_variable(field: Field, layout: Layout, dtype: Any = float) -> xr.Variable:
    """A field's value for every case: lazily and in the forecasts' chunks, if those are many."""

    def taken(window: Window) -> Array:
        values = np.asarray(field.take(window), dtype)
        return values if values.shape == extent(window) else np.broadcast_to(values, extent(window))

    def chunk(block_info: Any) -> Array:
        return taken(tuple(slice(*ends) for ends in block_info[None]["array-location"]))

    if layout.chunks is None:
        return xr.Variable(layout.dims, taken(whole(layout.shape)))
    import dask.array

    meta = np.empty((0,) * len(layout.dims), dtype)
    # Named here, or dask would read the whole field to make a name from it.
    lazy = dask.array.map_blocks(chunk, name=uuid4().hex, chunks=layout.chunks, meta=meta)
    return xr.Variable(layout.dims, lazy)


@dataclass(frozen=True)
class _Kept:
    """A total that adds nothing up."""

    statistics: tuple[Statistic, ...]

    def start(self) -> Pieces:
        return []

    def add(self, kept: Pieces, case: Any, cells: Cells, weights: Counted, frame: Frame) -> None:
        values = np.array([case.compute(statistic) for statistic in self.statistics])
        if weights.unequal is not None:
            values *= weights.unequal
        kept.append((case.block.window, values.reshape(-1, *case.block.shape)))

    def merge(self, parts: Sequence[Pieces], frame: Frame) -> Pieces:
        return [piece for part in parts for piece in part]

    def evaluate(self, kept: Pieces, formulas: Formulas, frame: Frame) -> list[Replicates]:
        return []

    def bytes_per_group(self, frame: Frame) -> int:
        return 8 * len(self.statistics) * frame.cases
