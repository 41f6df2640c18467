"""Findings as labelled arrays and tidy tables."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from verif.inference import Estimate, false_discovery
from verif.kinds.forecast import Array
from verif.kinds.shortcuts import assembled, gathered
from verif.scores import Score
from verif.totals.lazy import lazy
from verif.verification.diagrams import DIAGRAMS
from verif.verification.findings import Findings, Line

FIELD_RATE, TABLE_RATE = 0.1, 0.05
"""False discovery rates. A map's points are so correlated that twice 5% holds 5% (Wilks 2016)."""

Lines = Mapping[Line, Array]


class Labeller:
    """Gives arrays the dimensions ``forecaster`` and ``event``, and then the groups'."""

    def __init__(
        self, findings: Findings, forecasters: Sequence[str], named: bool, units: str
    ) -> None:
        """Without ``named``, there is one forecast, and no dimension for it."""
        self.findings, self.forecasters, self.named, self.units = (
            findings,
            forecasters,
            named,
            units,
        )
        self.scores = {task.score.name: task.score for task in findings.order.scores}
        self.groups = findings.groups

    def field(self, name: str) -> dict[Line, Array]:
        """One field of every estimate."""
        position = Estimate._fields.index(name)
        return {key: found[position] for key, found in self.findings.estimates.items()}

    def dataset(self, lines: Lines, fill: Any = np.nan) -> xr.Dataset:
        """A variable for each score."""
        events = self._events(lines)
        variables = {
            name: self._variable(
                {k: v for k, v in lines.items() if k[1] == name},
                events,
                fill,
                attrs=self.attributes(score),
            )
            for name, score in self.scores.items()
        }
        coords = self._coords(events)
        return gathered(variables, coords, self._indexes(coords))

    def array(self, lines: Lines) -> xr.DataArray:
        """The one score. A lone event is only a label."""
        events = self._events(lines)
        name, score = next(iter(self.scores.items()))
        variable = self._variable(lines, events, np.nan, attrs=self.attributes(score))
        coords = self._coords(events)
        if len(events) == 1:
            axis = variable.dims.index("event")
            dims, values = variable.dims[:axis] + variable.dims[axis + 1 :], variable.data
            variable = xr.Variable(dims, values.squeeze(axis), variable.attrs, fastpath=True)
            coords["event"] = xr.Variable((), np.array(events[0]), fastpath=True)
        return assembled(variable, coords, self._indexes(coords), name)

    def attributes(self, score: Score) -> dict[str, str]:
        """What a score is, and its units."""
        units = {"data": self.units, "data squared": self.units and f"({self.units})2"}
        attributes = {"long_name": score.summary, "units": units.get(score.units, score.units)}
        return {key: value for key, value in attributes.items() if value}

    def significance(self) -> dict[Line, Array]:
        """1 where a score is significantly above its null value, -1 below, and else 0."""
        values = self.field("value")
        return {
            key: self.discoveries(p)
            * np.sign(np.nan_to_num(values[key] - (self.scores[key[1]].null or 0))).astype(np.int8)
            for key, p in self.field("p_value").items()
        }

    def discoveries(self, p_values: Array) -> Array:
        """Which of one line's groups are significant, controlling the false discovery rate."""
        spatial = {*self.findings.layout.place_dims, "station", "lat"}.intersection(
            self.groups.names
        )
        return false_discovery(p_values, FIELD_RATE if spatial else TABLE_RATE)

    @lazy
    def occupied(self) -> Array:
        """The numbers of the groups that have a row in a table."""
        return np.flatnonzero(self.groups.occupied())

    def table(self, significance: bool = False, only: Array | None = None) -> pd.DataFrame:
        """A row for each forecaster, score, event and group, or ``only`` for some groups."""
        keys = sorted(self.findings.estimates, key=lambda key: self.forecasters.index(key[0]))
        heads = [
            {"forecaster": f, "score": s, "event": "" if e is None else str(e)} for f, s, e in keys
        ]
        numbers = {
            name: [self.findings.estimates[key][i] for key in keys]
            for i, name in enumerate(Estimate._fields[:4])
        }
        if significance:
            numbers["mark"] = [*map(self.significance().__getitem__, keys)]
        return self._rows(heads, numbers, self.occupied if only is None else only)

    def comparisons(self, reference: str) -> pd.DataFrame:
        """A row for each pair of forecasts, score, event and group."""
        found = self.findings.differences
        heads = [
            {
                "forecaster": f,
                "against": other or reference,
                "score": s,
                "event": "" if e is None else str(e),
            }
            for (f, s, e), other in found
        ]
        numbers = {
            name: [d[i] for d in found.values()]
            for i, name in enumerate(("difference", *Estimate._fields[1:]))
        }
        numbers["significant"] = [self.discoveries(p) for p in numbers["p_value"]]
        return self._rows(
            heads, numbers, self.occupied, ("forecaster", "against", "score", "event")
        )

    def diagram(self, name: str) -> xr.Dataset:
        """A variable for each of the diagram's columns."""
        dim, shape = DIAGRAMS[name].dim, self.groups.shape
        with np.errstate(all="ignore"):
            drawn = {
                key: [(tile, draw()) for tile, draw in tiles]
                for key, tiles in self.findings.diagrams.items()
                if key[1] == name
            }
        tails = {
            column: max(c[column].shape[1:] for tiles in drawn.values() for _, c in tiles if c)
            for column in next((c for tiles in drawn.values() for _, c in tiles if c), {})
        }
        events, variables = self._events(drawn), {}
        for column, tail in tails.items():
            lines = {key: np.full((*shape, *tail), np.nan) for key in drawn}
            for key, tiles in drawn.items():
                for tile, columns in (each for each in tiles if each[1]):
                    own = columns[column].shape[1:]
                    lines[key][(*tile.place, *map(slice, own))] = columns[column].reshape(
                        tile.shape + own
                    )
            variables[column] = self._variable(lines, events, np.nan, last=(dim,) * len(tail))
        coords = self._coords(events)
        if tails:
            positions = np.arange(max(tails.values())[0]) + (dim == "rank")
            labels = list(self.findings.options.cost_loss) if dim == "cost_loss" else positions
            coords[dim] = xr.Variable((dim,), labels)
        return gathered(variables, coords, self._indexes(coords), {"units": self.units})

    def _events(self, lines: Mapping[Line, Any]) -> list[str]:
        return list(dict.fromkeys(str(key[2]) for key in lines if key[2] is not None))

    def _coords(self, events: list[str]) -> dict[Hashable, xr.Variable]:
        named = {"forecaster": self.forecasters if self.named else (), "event": events}
        return self.groups.coords(self.findings.layout) | {
            dim: xr.Variable((dim,), np.array(labels, object), fastpath=True)
            for dim, labels in named.items()
            if labels
        }

    def _indexes(self, coords: Mapping[Hashable, xr.Variable]) -> dict[Hashable, xr.Index]:
        """The forecasts' own, for the coordinates that come from them."""
        layout = self.findings.layout
        kept = (key for key in layout.indexes if key in coords)
        return {key: layout.indexes[key] for key in kept if coords[key] is layout.coords.get(key)}

    def _variable(
        self,
        lines: Lines,
        events: list[str],
        fill: Any,
        last: tuple[str, ...] = (),
        attrs: Any = None,
    ) -> xr.Variable:
        (_, _, event), first = next(iter(lines.items()))
        values = np.full((len(self.forecasters), len(events) if event else 1, *first.shape), fill)
        for (forecaster, _, event), array in lines.items():
            values[self.forecasters.index(forecaster), events.index(str(event)) if event else 0] = (
                array
            )
        kept = {"forecaster": self.named, "event": event is not None}
        values = values[(*(slice(None) if keep else 0 for keep in kept.values()), ...)]
        dims = (*(dim for dim, keep in kept.items() if keep), *self.groups.names, *last)
        return xr.Variable(dims, values, attrs, fastpath=True)

    def _rows(
        self,
        heads: list[dict[str, str]],
        numbers: Mapping[str, list[Array]],
        occupied: Array,
        head_names: Sequence[str] = ("forecaster", "score", "event"),
    ) -> pd.DataFrame:
        table = pd.DataFrame(heads, columns=list(head_names), dtype=str)
        table = table.loc[table.index.repeat(occupied.size)].reset_index(drop=True)
        positions = np.unravel_index(occupied, self.groups.shape) if self.groups.keys else ()
        for key, position in zip(self.groups.keys, positions, strict=True):
            name = f"{key.name}_group" if key.name in (*head_names, *numbers) else key.name
            table[name] = np.tile(key.labels.values[position], len(heads))
        for name, arrays in numbers.items():
            table[name] = np.concatenate(
                [np.ravel(array)[occupied] for array in arrays] or [np.empty(0)]
            )
        return table.astype({"n": int})
