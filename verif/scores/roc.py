"""The relative operating characteristic."""

import numpy as np

from verif.kinds import Point
from verif.kinds.forecast import Array
from verif.scores.declaration import (
    ANY_EVENT,
    CHANCES_OF_CATEGORIES,
    FRACTION,
    SIGNED,
    Facts,
    ratio,
    score,
)
from verif.totals.cases import EventCases
from verif.totals.collected import Collected
from verif.totals.local import Local
from verif.totals.table import Table
from verif.totals.tabled import MiddleTabled, Tabled

IS_AREA: Facts = {"perfect": 1, "no_skill": 0.5, "bounds": FRACTION}


def rates(weights: Array) -> Array:
    """The share of the weight that is warned of, as the threshold falls from above every row."""
    warned = np.cumsum(weights[..., ::-1], axis=-1)
    return ratio(np.concatenate([np.zeros_like(warned[..., :1]), warned], -1), warned[..., -1:])


def area(events: Array, non_events: Array) -> Array:
    """The share of (event, non-event) pairs that are in the right order; ties count half."""
    ordered = (events * (np.cumsum(non_events, axis=-1) - non_events / 2)).sum(-1)
    return ratio(ordered, events.sum(-1) * non_events.sum(-1))


def rows_of(predictor: Array, outcome: Array, weights: Array) -> tuple[Array, Array]:
    """The weight of events and of non-events at each distinct value of a sorted predictor."""
    firsts = np.flatnonzero(np.diff(predictor, prepend=-np.inf))
    events = weights * outcome
    if firsts.size == predictor.size:
        return events, weights - events
    return np.add.reduceat(events, firsts), np.add.reduceat(weights - events, firsts)


def predictor(case: EventCases) -> Array:
    """A point forecast ranks the cases by how far it lies beyond the event's threshold."""
    beyond = case.cases.mean - case.cases.forecast_edge(case.event.level)
    return beyond if case.event.above else -beyond


def probability(case: EventCases) -> Array:
    return np.round(case.probability.astype(float), 6)


def outcome(case: EventCases) -> Array:
    return case.outcome


def control_warning(case: EventCases) -> Array:
    return case.reference.warning


def pair_trials(count: Array, base_rate: Array) -> Array:
    """After Newcombe (2006): pairs that share a case are far from independent."""
    return count**2 * base_rate * (1 - base_rate) / (1 + 0.6 * (count / 2 - 1))


def table_trials(table: Table) -> Array:
    return pair_trials(table.count.sum(-1), table.base_rate[..., 0])


def ranked_trials(predictor: Array, outcome: Array, weights: Array) -> Array:
    return pair_trials(np.array(weights.size), weights @ outcome / weights.sum())


RANKED = Collected((predictor, outcome), ordered=True)


@score(
    *ANY_EVENT, total=Tabled(), needs=["event"], trials=table_trials, source="Mason 1982", **IS_AREA
)
def roc_area(table: Table) -> Array:
    """Area under the ROC curve, pooled: differences between places and seasons count.

    >>> verif.roc_area(verif.Probability([0.2, 0.6, 0.6, 0.9]), [0, 0, 1, 1]).item()
    0.875
    """
    return area(table.events, table.non_events)


@roc_area.variant(Point, total=RANKED, needs=["event"], trials=ranked_trials)
def ranked_area(predictor: Array, outcome: Array, weights: Array) -> Array:
    return area(*rows_of(predictor, outcome, weights))


@score(
    *ANY_EVENT,
    total=Local(Tabled()),
    needs=["event", "base rate"],
    source="Hamill and Juras 2006",
    **IS_AREA,
)
def local_roc_area(table: Table) -> Array:
    """ROC area among cases with the same local base rate."""
    return area(table.events, table.non_events)


local_roc_area.variant(Point, total=Local(RANKED), needs=["event", "base rate"])(
    ranked_area.formula
)


@score(
    *CHANCES_OF_CATEGORIES,
    total=MiddleTabled(),
    needs=["categories"],
    trials=table_trials,
    **IS_AREA,
)
def middle_roc_area(table: Table) -> Array:
    """ROC area of the middle category, which the WMO's standard for long-range forecasts asks."""
    return area(table.events, table.non_events)


@score(*ANY_EVENT, total=Tabled(), needs=["event"], perfect=1, no_skill=0, bounds=SIGNED)
def roc_skill(table: Table) -> Array:
    """Twice the area between the ROC curve and the diagonal."""
    return 2 * area(table.events, table.non_events) - 1


@roc_skill.variant(Point, total=RANKED, needs=["event"])
def ranked_skill(*cases: Array) -> Array:
    return 2 * ranked_area.formula(*cases) - 1


def distance_above(false_alarms: Array, hits: Array, point: tuple[float, float]) -> float:
    """The shortest distance from a point to a ROC curve, negative if it lies below."""
    curve = false_alarms + 1j * hits
    steps, offsets = np.diff(curve), complex(*point) - curve[:-1]
    along = np.nan_to_num(ratio((offsets * steps.conj()).real, np.abs(steps) ** 2)).clip(0, 1)
    # The curve rises steadily along the diagonal, even where it is vertical.
    height = np.interp(sum(point), false_alarms + hits, hits - false_alarms)
    return np.abs(offsets - along * steps).min() * np.sign(point[1] - point[0] - height)


@score(
    *ANY_EVENT,
    total=Collected((probability, outcome, control_warning), ordered=True),
    needs=["event", "reference", "reference mean"],
    perfect=-1,
    no_skill=0,
    bounds=SIGNED,
    source="Zhu and Toth 2002",
)
def roc_distance(probability: Array, outcome: Array, control: Array, weights: Array) -> float:
    """How far the reference, as a control forecast, lies above the ROC curve."""
    hits, false_alarms = map(rates, rows_of(probability, outcome, weights))
    warned = [
        ratio(control @ part, part.sum()) for part in (weights * (1 - outcome), weights * outcome)
    ]
    return distance_above(false_alarms, hits, (float(warned[0]), float(warned[1])))
