"""What a statistic sees: a window of cases as flat arrays, each made when it is first asked for."""

from collections.abc import Mapping

from verif import kinds
from verif.totals.cases.base import Cases
from verif.totals.cases.baselines import (
    AnomalyClimateCases,
    ClimateCases,
    PersistenceCases,
    SampleCases,
    TrendCases,
)
from verif.totals.cases.block import Block, Setting
from verif.totals.cases.distribution import DistributionCases
from verif.totals.cases.ensemble import EnsembleCases
from verif.totals.cases.event import EventCases
from verif.totals.cases.point import PointCases
from verif.totals.cases.probabilities import CategoryCases, ProbabilityCases
from verif.totals.cases.quantiles import QuantileCases
from verif.totals.cases.weighted import WeightedEnsembleCases
from verif.totals.question import Question

__all__ = [
    "Block",
    "Cases",
    "CategoryCases",
    "DistributionCases",
    "EnsembleCases",
    "EventCases",
    "QuantileCases",
    "setting_for",
    "view_of",
]

_BY_KIND: dict[type[kinds.Forecast], type[Cases]] = {
    kinds.Point: PointCases,
    kinds.Ensemble: EnsembleCases,
    kinds.Probability: ProbabilityCases,
    kinds.Categories: CategoryCases,
    kinds.Quantiles: QuantileCases,
    kinds.Distribution: DistributionCases,
}


def view_of(forecast: kinds.Forecast) -> type[Cases]:
    """The class that reads a kind of forecast."""
    if "weights" in forecast.parts:
        return WeightedEnsembleCases
    return next(view for kind, view in _BY_KIND.items() if isinstance(forecast, kind))


def setting_for(
    question: Question, forecasts: Mapping[str, kinds.Forecast], anomalies: bool
) -> Setting:
    """How to read these forecasts, and each reference."""
    references: dict[str, type[Cases]] = {
        "climatology": AnomalyClimateCases if anomalies else ClimateCases,
        "sample": SampleCases,
        "persistence": PersistenceCases,
        "trend": TrendCases,
    }
    return Setting(
        question,
        {name: view_of(forecast) for name, forecast in forecasts.items()},
        references,
        {name: forecast.without_cases() for name, forecast in forecasts.items()},
    )
