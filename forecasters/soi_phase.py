"""Stone's five phases of the Southern Oscillation Index, and Troup's index itself."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

import verif
from forecasters import limits
from forecasters.lda import membership

PHASES = {
    "consistently negative": (-14.3, -12.1),
    "consistently positive": (11.2, 9.5),
    "rapidly falling": (2.8, -9.9),
    "rapidly rising": (-4.4, 6.6),
    "near zero": (-0.3, -1.6),
}
"""Each phase's centre (previous month, current month), fitted to the published table of phases."""
CORRELATION = 0.64
"""Between consecutive months, in the distance from a centre."""
TROUP_SPREAD = 10


def troup_soi(
    tahiti: xr.DataArray, darwin: xr.DataArray, base: tuple[int, int] = (1933, 1992)
) -> xr.DataArray:
    """Ten times the standardised anomaly of monthly pressure, Tahiti less Darwin, on ``time``.

    The Bureau of Meteorology's ``base`` years are the default. Stone's phases use 1887-1989.
    """
    difference = tahiti - darwin
    if "time" not in difference.dims or not hasattr(difference["time"], "dt"):
        raise verif.VerifError(f"The pressures need dates on 'time', but have {difference.dims}.")
    year, month = difference["time"].dt.year, difference["time"].dt.month
    if np.unique(12 * year + month).size < year.size:
        raise verif.VerifError("The SOI needs one pressure a month. Make monthly means first.")
    usual = difference.where((year >= base[0]) & (year <= base[1])).groupby(month)
    if not year.size or usual.count("time").min() < 2:
        raise verif.VerifError(
            f"The SOI needs both pressures on the same dates, in two or more of the base years "
            f"{base[0]}-{base[1]} for each calendar month. Name other years with base=."
        )
    mean, spread = usual.mean("time").sel(month=month), usual.std("time", ddof=1).sel(month=month)
    soi = TROUP_SPREAD * (difference - mean) / spread
    return soi.drop_vars("month").drop_attrs(deep=False).rename("soi")


def phase(previous: ArrayLike, current: ArrayLike) -> NDArray:
    """The phase, 1 to 5, of two consecutive months of the Troup SOI; 0 if either is missing.

    >>> phase([14.0, -18.0], [-7.0, -14.1])
    array([3, 1])
    """
    centres = np.array(list(PHASES.values()))
    a, b = np.subtract.outer(previous, centres[:, 0]), np.subtract.outer(current, centres[:, 1])
    distance = a**2 + b**2 - 2 * CORRELATION * a * b
    return np.where(np.isnan(distance[..., 0]), 0, distance.argmin(-1) + 1)


def the_index(
    training: verif.History, specs: Sequence[verif.Spec], target: verif.Target
) -> verif.Predictor:
    """The one monthly index that a method on the SOI is given."""
    predictors = training.resolve(specs)
    names = training.names(predictors, target)
    if len(names) != 1:
        raise verif.VerifError(
            f"A method on the SOI needs one index as its predictors, but these make {len(names)} "
            'columns. Name the index, as in predictors = ["soi"].'
        )
    return predictors[0]


@dataclass(frozen=True)
class SoiPhase:
    """How often each category followed the same SOI phase, in the same month (Stone, 1992)."""

    predictors: tuple[verif.Spec, ...] = ("soi",)
    prior_years: float = 0.0
    """Years of climatology added to each phase's own, to steady the frequencies of a rare one."""

    def __post_init__(self) -> None:
        limits.check(self, prior_years=0)

    def fit(self, training: verif.History, targets: Sequence[verif.Target]) -> _Fit:
        index = the_index(training, self.predictors, targets[0])
        [lag] = index.lags
        pair = replace(index, months=1, trend=False, lags=(lag + 1, lag), anomalies=False)
        scale, monthly = 1.0, training.monthly([pair])[1][:, 1]
        if not _is_troups(monthly):
            pair = replace(pair, anomalies=True)
            scale = TROUP_SPREAD / (np.nanstd(training.monthly([pair])[1][:, 1], ddof=1) or np.inf)
        tables = {target: training.table([pair], target) for target in targets}
        phases = {target: phase(*(scale * table.x).T) for target, table in tables.items()}
        return _Fit(pair, scale, self.prior_years, tables, phases)


def _is_troups(monthly: NDArray) -> bool:
    """Whether an index is near enough to Troup's scale, on which the phases are defined."""
    mean, spread = np.nanmean(monthly), np.nanstd(monthly, ddof=1)
    return bool(TROUP_SPREAD / 3 < spread < 3 * TROUP_SPREAD and abs(mean) < 2 * TROUP_SPREAD)


@dataclass(frozen=True)
class _Fit:
    pair: verif.Predictor
    scale: float
    prior_years: float
    tables: Mapping[verif.Target, verif.Table]
    phases: Mapping[verif.Target, NDArray]

    def predict(self, known: verif.History, target: verif.Target) -> verif.Prediction:
        now = phase(*self.scale * known.row([self.pair], target))
        climate = known.climatology(target.season)
        alike = self.tables[target].y[self.phases[target] == now]
        counts = membership(climate.categorise(alike), climate.count).sum(2)
        # A phase that a place has never seen gets climatology.
        prior = np.where(counts.any(1), self.prior_years, 1.0)
        years = counts.sum(1) + prior
        chances = (counts + prior[:, None] / climate.count) / years[:, None]
        shift = np.nansum(alike - climate.mean, 0) / np.maximum(years, (~np.isnan(alike)).sum(0))
        return verif.Prediction.categories(chances + 0 * climate.edges[:, :1], climate.mean + shift)

    def details(self) -> Iterator[verif.Detail]:
        scaled = f", of the index's anomalies times {self.scale:.3g}" * self.pair.anomalies
        for target, phases in self.phases.items():
            years = [self.tables[target].years[phases == k + 1] for k in range(len(PHASES))]
            columns = {
                "phase": list(PHASES),
                "count": [len(each) for each in years],
                "years": [" ".join(map(str, each)) for each in years],
            }
            yield verif.Detail("The training years in each phase" + scaled, columns, target)


FORECASTERS = {"soi-phase": SoiPhase}
