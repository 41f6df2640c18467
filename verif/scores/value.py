"""Economic value in the cost-loss model (Richardson 2000)."""

from typing import NamedTuple

import numpy as np

from verif.kinds.forecast import Array
from verif.scores.declaration import ANY_EVENT, FRACTION, Facts, score
from verif.scores.roc import rates
from verif.totals.local import Local
from verif.totals.table import Table
from verif.totals.tabled import Tabled

IS_VALUE: Facts = {"perfect": 1, "bounds": FRACTION, "source": "Richardson 2000"}


class Savings(NamedTuple):
    """Against acting on the base rate alone, for each cost/loss ratio. Savings add."""

    potential: Array
    """By the best threshold, chosen afterwards."""
    face: Array
    """By acting when the probability is at least the ratio."""
    perfect: Array


def savings(table: Table, cost_loss: Array) -> Savings:
    """Each as (group, ratio), from a table of one block."""
    events, weight = table.events[0], table.weight[0]
    all_events, total = events.sum(-1, keepdims=True), weight.sum(-1, keepdims=True)
    on_base_rate = (all_events - cost_loss * total).clip(0)
    potential, face = np.empty((2, len(events), cost_loss.size))
    for i, cost in enumerate(cost_loss):
        gains = events - cost * weight
        potential[:, i] = np.cumsum(gains[:, ::-1], axis=-1).max(-1).clip(0)
        face[:, i] = np.where(table.threshold >= round(cost, 6), gains, 0).sum(-1)
    # Written so that it is exactly 0 where the event always or never happened.
    others = table.non_events[0].sum(-1, keepdims=True)
    perfect = np.minimum(all_events * (1 - cost_loss), others * cost_loss)
    return Savings(potential - on_base_rate, face - on_base_rate, perfect)


def peak(table: Table) -> Array:
    return (rates(table.events) - rates(table.non_events)).max(-1)


@score(*ANY_EVENT, total=Tabled(), needs=["event"], **IS_VALUE)
def value(table: Table) -> Array:
    """Potential economic value at its peak, where the cost/loss ratio is the base rate."""
    return peak(table)


@score(*ANY_EVENT, total=Local(Tabled()), needs=["event", "base rate"], **IS_VALUE)
def local_value(table: Table) -> Array:
    """Peak potential value among cases with the same local base rate."""
    return peak(table)
