"""Replaces each probability by how often the event followed it."""

from collections.abc import Callable, Sequence

import numpy as np
import xarray as xr

from verif.errors import OptionError
from verif.kinds import Categories, Edges, Event, Forecast, Probability
from verif.kinds.forecast import Array
from verif.scores.brier import isotonic
from verif.totals.cases import Cases
from verif.totals.cases.edges import steps
from verif.totals.casewise import as_variable
from verif.totals.cells import BLOCKS, Cells
from verif.totals.fields import Field, OnCases
from verif.totals.layout import Window, extent
from verif.totals.question import lower_side
from verif.totals.storage import Tables
from verif.totals.table import MOST_DISTINCT, Table
from verif.totals.tabled import MOST_ROWS, on_tables
from verif.totals.tally import Room, Tally
from verif.totals.total import Frame
from verif.verification.calibration.folds import Folds
from verif.verification.posing import answers

Curve = Callable[[Array], Array]
Fit = Callable[[Array, Array, Array, float], Curve]
"""From rising probabilities, the weight of their events and of all their cases, and a count."""


def isotonic_regression(folds: Folds, name: str) -> Forecast:
    """A rising curve for each threshold."""
    return _calibrated(folds, name, _isotonic_fit, pooled=False)


def relabelling(folds: Folds, name: str) -> Forecast:
    """Equally likely categories share one table of frequencies (Zhu and Toth 2002)."""
    return _calibrated(folds, name, _frequency_fit, pooled=True)


def _isotonic_fit(levels: Array, events: Array, weights: Array, count: float) -> Curve:
    fitted = isotonic(events[None], weights[None])[0]
    return lambda p: np.interp(p, levels, fitted)


def _frequency_fit(levels: Array, events: Array, weights: Array, count: float) -> Curve:
    """The frequency that followed each value, or each tenth if few cases share one."""
    distinct = levels.size <= min(MOST_DISTINCT, count / 4)
    label = (lambda p: p) if distinct else (lambda p: np.minimum(np.floor(p * 10 + 1e-9), 9))
    labels, rows = np.unique(label(levels), return_inverse=True)
    frequency = np.bincount(rows, events) / np.bincount(rows, weights)

    def curve(p: Array) -> Array:
        row = np.searchsorted(labels, label(p)).clip(max=labels.size - 1)
        return np.where(labels[row] == label(p), frequency[row], p)

    return curve


def _calibrated(folds: Folds, name: str, fit: Fit, pooled: bool) -> Forecast:
    verification, question = folds.verification, folds.verification.question
    forecast = verification.pairs.forecasts[name]
    edges = question.edges if question.stated_edges or not question.stated_events else None
    cuts = list(question.cuts if edges else map(lower_side, question.events))
    cuts = sorted({cut.level: cut for cut in reversed(cuts)}.values(), key=lambda cut: cut.level)
    if len({cut.level.quantile for cut in cuts}) > 1:
        raise OptionError("Calibration takes thresholds that are all fixed or all quantiles.")
    cuts = [cut for cut in cuts if answers(forecast, question, cut)]
    if not cuts:
        raise OptionError(
            f"{name!r} gives no probability for these events or categories, so it cannot be "
            "calibrated for them. Name those that it was issued for."
        )
    fields = verification.each_case(name, [s for cut in cuts for s in _below(cut)], ["cuts"])
    pooled &= edges is not None and edges.climatological and len(cuts) == edges.count - 1
    shares = _Curves(folds, fields, fit, pooled).shares()
    if len(cuts) == 1 and edges is None:
        event = next(event for event in question.events if lower_side(event) == cuts[0])
        return Probability(folds.labelled(shares[event.above], forecast), event)
    stored = forecast.edges if forecast.categories == edges else None
    twin = Categories(
        folds.labelled(xr.Variable.concat(shares, "category"), forecast),
        edges=Edges(tuple(cut.level for cut in cuts)) if stored is None else stored,
    )
    twin.strict = frozenset(cut.level for cut in cuts if cut.strict)
    return twin


def _below(cut: Event) -> list[Callable[[Cases], Array]]:
    return [lambda case: case.below(cut), lambda case: case.observed_in(cut) + 0 * case.observed]


class _Curves:
    """A curve for each group and block of time: for each cut, or ``pooled`` for all categories."""

    def __init__(self, folds: Folds, fields: Sequence[Field], fit: Fit, pooled: bool) -> None:
        """The fields are each cut's probability and then its outcome."""
        self.folds, self.fields, self.pooled = folds, fields, pooled
        groups = folds.groups.count
        self.terms = (*folds.groups.terms(), folds.blocks(fields[:2]) * groups)
        tallies = [Tally() for _ in range(1 if pooled else len(fields) // 2)]
        weights, room = folds.verification.supply.fields.get("weights"), Room(MOST_ROWS * groups)
        for window in folds.windows:
            cells, own = Cells.of(self.terms, window), np.ones(extent(window))
            own = (own * weights.take(window) if weights else own).ravel()
            for i, pair in enumerate(
                zip(self._rows(window, 0), self._rows(window, 1), strict=True)
            ):
                tallies[0 if pooled else i].add(cells, own, *pair, room)
        self.curves = [_fitted(tally, Frame(groups, BLOCKS, 0), fit) for tally in tallies]

    def shares(self) -> list[xr.Variable]:
        """The new probability of each category that the cuts make."""
        layout = self.folds.layout
        tables = Tables(len(self.fields) // 2 + 1, layout.shape, float)
        for window in self.folds.windows:
            cells, old = Cells.of(self.terms, window).each, self._rows(window, 0)
            new, order = np.full(old.shape, np.nan), np.argsort(cells, kind="stable")
            for cases in np.split(order, np.flatnonzero(np.diff(cells[order])) + 1):
                for i in range(len(old)):
                    if curve := self.curves[0 if self.pooled else i].get(cells[cases[0]]):
                        new[i, cases] = curve(old[i, cases].round(6)) + 0 * old[i, cases]
            if self.pooled:
                new = np.where(new.sum(0) == 0, old, new / new.sum(0))
            else:
                new = steps(np.sort(new, axis=0))
            tables[window] = new.reshape(-1, *extent(window))
        return [as_variable(OnCases(table), layout) for table in tables]

    def _rows(self, window: Window, first: int) -> Array:
        """The probabilities, or the outcomes, as (cut or category, case)."""
        rows = np.array([field.take(window).ravel() for field in self.fields[first::2]])
        return steps(rows).clip(0) if self.pooled else rows


def _fitted(tally: Tally, frame: Frame, fit: Fit) -> dict[int, Curve]:
    """By cell, from the other blocks of its group."""

    def fits(table: Table) -> dict[tuple[int, int], Curve]:
        found, columns = {}, (table.probability.round(6), table.events, table.weight)
        for block, group in zip(*np.nonzero(table.weight[1:].any(-1)), strict=True):
            at = (1 + block, group, table.weight[1 + block, group] > 0)
            levels, events, weights = (column[at] for column in columns)
            found[block, group] = fit(levels, events, weights, table.count[at].sum())
        return found

    return {
        block * frame.groups + groups[group]: curve
        for groups, curves in on_tables(fits, tally, frame)
        for (block, group), curve in curves.items()
    }
