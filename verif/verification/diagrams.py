"""The data behind each diagram, from the same totals as the scores."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from verif.inference.binomial import binomial_limits
from verif.kinds import Distribution, Ensemble, Quantiles
from verif.kinds.forecast import Array
from verif.scores import Score
from verif.scores.brier import recalibrated
from verif.scores.declaration import ANY_EVENT, CHANCES_OF_CATEGORIES, ratio
from verif.scores.information import count_with_mean
from verif.scores.ranks import RANKS, shares
from verif.scores.roc import rates
from verif.scores.spread import expected_squared_error
from verif.scores.value import Savings, savings
from verif.totals.adding import COUNT, VALUES, WEIGHT
from verif.totals.cases import Cases, DistributionCases, EnsembleCases, QuantileCases
from verif.totals.local import STRATA, Local, by_stratum
from verif.totals.sums import Bins, Histogram, Means, Sums
from verif.totals.table import Table
from verif.totals.tabled import MiddleTabled, Tabled, on_tables
from verif.totals.tally import Tally
from verif.totals.total import Frame, Total
from verif.verification.options import Options

Columns = dict[str, Array]
"""Each as (group, position along the diagram), or as (group,)."""
SPREAD_CLASSES = 10
OCTAVE, OCTAVES = 8, 80  # Spreads are gathered in steps of an eighth of an octave.


@dataclass(frozen=True)
class Diagram:
    """Declared like a score, but its formula gives columns along ``dim``."""

    dim: str
    score: Score


DIAGRAMS: dict[str, Diagram] = {}
Formula = Callable[[Any, Frame, Options], Columns]


def diagram(
    dim: str, *kinds: type, total: Total, needs: tuple[str, ...] = ()
) -> Callable[[Formula], Formula]:
    """Declare a diagram, under its formula's name."""

    def declare(formula: Formula) -> Formula:
        name = formula.__name__
        DIAGRAMS[name] = Diagram(dim, Score(name, formula, kinds, total, frozenset(needs)))
        return formula

    return declare


@diagram("bin", *ANY_EVENT, total=Tabled(), needs=("event",))
def reliability(tally: Tally, frame: Frame, options: Options) -> Columns:
    def columns(table: Table) -> Columns:
        bins = table.binned
        held = np.where(bins.count[0] > 0, 1, np.nan)
        low, high = _consistency_bars(bins.probability[0], bins.count[0] / _dependence(bins))
        return {
            "probability": bins.probability[0],
            "frequency": bins.frequency[0],
            "count": bins.count[0] * held,
            "share": shares(bins.weight[0]) * held,
            "low": low,
            "high": high,
            "base_rate": bins.base_rate[0, :, 0],
        }

    return _gathered(on_tables(columns, tally, frame), frame)


@diagram("bin", *ANY_EVENT, total=Tabled(), needs=("event",))
def rounded_reliability(tally: Tally, frame: Frame, options: Options) -> Columns:
    """By the nearest tenth. With a point for each of fifty members, a curve is mostly noise."""
    bins = frame.bins or tuple((k + 0.5) / 10 for k in range(10))
    return reliability(tally, replace(frame, bins=bins), options)


@diagram("bin", *CHANCES_OF_CATEGORIES, total=MiddleTabled(), needs=("categories",))
def middle_rounded_reliability(tally: Tally, frame: Frame, options: Options) -> Columns:
    return rounded_reliability(tally, frame, options)


@diagram("point", *CHANCES_OF_CATEGORIES, total=MiddleTabled(), needs=("categories",))
def middle_roc(tally: Tally, frame: Frame, options: Options) -> Columns:
    return roc(tally, frame, options)


@diagram("point", *ANY_EVENT, total=Tabled(), needs=("event",))
def corp(tally: Tally, frame: Frame, options: Options) -> Columns:
    def columns(table: Table) -> Columns:
        probability = table.probability[0]
        return {"probability": probability, "frequency": recalibrated(table)[0] + 0 * probability}

    return _gathered(on_tables(columns, tally, frame, by_block=False), frame)


@diagram("point", *ANY_EVENT, total=Tabled(), needs=("event",))
def roc(tally: Tally, frame: Frame, options: Options) -> Columns:
    def columns(table: Table) -> Columns:
        found = {
            "false_alarm_rate": rates(table.non_events[0]),
            "hit_rate": rates(table.events[0]),
            "threshold": np.pad(table.threshold[:, ::-1], [(0, 0), (1, 0)], constant_values=np.inf),
        }
        # A group with fewer rows than others would begin with empty ones.
        empty = np.isnan(found["threshold"])
        order = np.argsort(empty, axis=-1, kind="stable")
        return {
            k: np.take_along_axis(np.where(empty, np.nan, v), order, -1) for k, v in found.items()
        }

    return _gathered(on_tables(columns, tally, frame, by_block=False), frame)


@diagram("cost_loss", *ANY_EVENT, total=Tabled(), needs=("event",))
def value(tally: Tally, frame: Frame, options: Options) -> Columns:
    return _values(_savings(tally, frame, options))


@diagram("cost_loss", *ANY_EVENT, total=Local(Tabled()), needs=("event", "base rate"))
def local_value(tally: Tally, frame: Frame, options: Options) -> Columns:
    each = _savings(tally, by_stratum(frame), options)
    return _values(Savings(*(part.reshape(frame.groups, STRATA, -1).sum(1) for part in each)))


@diagram("rank", Ensemble, total=RANKS)
def rank_histogram(sums: Sums, frame: Frame, options: Options) -> Columns:
    return _histogram(sums, frame)


def pit_bins(case: DistributionCases) -> Bins:
    return Bins(10, np.minimum(np.floor(case.pit * 10), 9))


@diagram("bin", Distribution, total=Histogram(pit_bins, 10))
def pit(sums: Sums, frame: Frame, options: Options) -> Columns:
    return _histogram(sums, frame)


def at_or_below(case: QuantileCases) -> Array:
    return np.heaviside(case.quantiles - case.observed, 0.5)


def quantile_levels(case: QuantileCases) -> Array:
    return np.broadcast_to(case.levels, case.quantiles.shape)


@diagram("level", Quantiles, total=Means((quantile_levels, at_or_below)))
def coverage(sums: Sums, frame: Frame, options: Options) -> Columns:
    totals = sums.by_block(frame).sum(0)
    nominal, frequency = np.split(totals[:, VALUES:] / totals[:, [WEIGHT]], 2, axis=-1)
    return {"probability": nominal, "frequency": frequency}


def spread_bins(case: Cases) -> Bins:
    expected = case.compute(expected_squared_error)
    size = OCTAVE * OCTAVES
    step = np.floor(np.log2(expected) * OCTAVE / 2 + size / 2).clip(0, size - 1)
    amounts = np.array([np.ones(step.size), expected, case.error**2])
    return Bins(3 * size, step + size * np.arange(3)[:, None], share=amounts)


@diagram("spread_class", Ensemble, Distribution, total=Histogram(spread_bins, 3 * OCTAVE * OCTAVES))
def spread_skill(sums: Sums, frame: Frame, options: Options) -> Columns:
    steps = sums.by_block(frame).sum(0)[:, VALUES:].reshape(frame.groups, 3, -1)
    share = shares(steps[:, 0])
    # The nudge keeps a step that lies on an edge in one class, whatever its rounding.
    classes = np.floor((share.cumsum(-1) - share / 2) * SPREAD_CLASSES + 1e-9)
    classes = classes.clip(max=SPREAD_CLASSES - 1)
    weight, expected, actual = np.moveaxis(
        steps @ (classes[..., None] == np.arange(SPREAD_CLASSES)), 1, 0
    )
    return {
        "spread": np.sqrt(expected / weight),
        "rmse": np.sqrt(actual / weight),
        "share": shares(weight),
    }


def count_and_hit(case: EnsembleCases) -> Bins:
    hit = case.mean_category == case.category
    return Bins(2 * (case.full_size + 1), 2 * case.compute(count_with_mean) + hit)


@diagram("members", Ensemble, total=Histogram(count_and_hit), needs=("categories",))
def predictability(sums: Sums, frame: Frame, options: Options) -> Columns:
    table = sums.by_block(frame).sum(0)[:, VALUES:].reshape(frame.groups, -1, 2)
    share = shares(table.sum(-1))
    percentile = 100 * (share.cumsum(-1) - share / 2)
    return {"share": share, "rmop": percentile, "frequency": ratio(table[..., 1], table.sum(-1))}


def padded(arrays: Mapping[Any, Array], shape: tuple[int, ...]) -> Array:
    """Arrays of different lengths, each put at its index into ``shape``, with NaN to fill."""
    length = max(array.shape[1:] for array in arrays.values())
    joined = np.full((*shape, *length), np.nan)
    for index, array in arrays.items():
        joined[(*index, *map(slice, array.shape[1:]))] = array
    return joined


def _gathered(batches: list[tuple[Array, Columns]], frame: Frame) -> Columns:
    found = {(tuple(groups),): columns for groups, columns in batches}
    names = next(iter(found.values()), {})
    return {
        name: padded({at: c[name] for at, c in found.items()}, (frame.groups,)) for name in names
    }


def _histogram(sums: Sums, frame: Frame) -> Columns:
    totals = sums.by_block(frame).sum(0)
    frequency = shares(totals[:, VALUES:])
    return {"count": np.nan_to_num(frequency) * totals[:, [COUNT]], "frequency": frequency}


def _savings(tally: Tally, frame: Frame, options: Options) -> Savings:
    cost_loss = np.array(options.cost_loss)
    found = np.zeros((3, frame.groups, cost_loss.size))
    for groups, saved in on_tables(lambda table: savings(table, cost_loss), tally, frame, False):
        found[:, groups] = saved
    return Savings(*found)


def _values(saved: Savings) -> Columns:
    return {
        "potential": ratio(saved.potential, saved.perfect),
        "face": ratio(saved.face, saved.perfect),
    }


def _dependence(bins: Table) -> Array:
    """How many cases are worth one independent case, from how the blocks of time differ."""
    if len(bins.weight) == 1:
        return np.ones(1)
    miss = bins.frequency - bins.probability
    blocks = len(miss) - 1
    jackknife = (blocks - 1) * miss[1:].var(0)
    binomial = bins.frequency[0] * (1 - bins.frequency[0]) / bins.count[0]
    usable = np.where(np.isfinite(jackknife) & (binomial > 0), bins.count[0], 0)
    inflation = np.where(usable > 0, usable * jackknife / binomial, 0).sum(-1) / usable.sum(-1)
    return np.fmax(inflation, 1)[:, None]


def _consistency_bars(probability: Array, count: Array) -> tuple[Array, Array]:
    """Where 95% of a reliable forecast's frequencies would lie (Bröcker and Smith 2007)."""
    count = np.ceil(count)
    low, high = binomial_limits(np.ascontiguousarray(probability).ravel(), count.ravel())
    return low.reshape(count.shape), high.reshape(count.shape)
