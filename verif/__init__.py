"""Probabilistic forecast verification.

Names are imported when first used, so that the command line starts at once.
"""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from verif.version import __version__

if TYPE_CHECKING:
    from verif.api import *  # noqa: F403
    from verif.cluster import scheduler as scheduler
    from verif.errors import VerifError as VerifError
    from verif.hindcast import *  # noqa: F403
    from verif.hooks import hookimpl as hookimpl
    from verif.inference import diebold_mariano as diebold_mariano
    from verif.inference import false_discovery as false_discovery
    from verif.inference import flatness as flatness
    from verif.kinds import Categories as Categories
    from verif.kinds import Distribution as Distribution
    from verif.kinds import Ensemble as Ensemble
    from verif.kinds import Event as Event
    from verif.kinds import Forecast as Forecast
    from verif.kinds import Point as Point
    from verif.kinds import Probability as Probability
    from verif.kinds import Quantiles as Quantiles
    from verif.read import Reader as Reader
    from verif.scores import Score as Score
    from verif.scores import score as score
    from verif.scores.declaration import Central as Central
    from verif.scores.leps import leps_table as leps_table
    from verif.totals.cases import Cases as Cases
    from verif.totals.compiled import kernel as kernel

_PUBLIC = {
    "verif.api": "Request Result calibrate rmop verify",
    "verif.cluster": "scheduler",
    "verif.errors": "VerifError",
    "verif.hindcast": (
        "Study Validation Hindcast Outlook Box forecaster "
        "Forecaster Fitted History Target Season Places Predictor Spec Table Climatology Eofs "
        "Prediction Missing Choice Detail Dressed Tuned fit cross_validate blocks "
        "check_forecaster synthetic_records synthetic_study"
    ),
    "verif.hooks": "hookimpl",
    "verif.inference": "diebold_mariano false_discovery flatness",
    "verif.read": "Reader",
    "verif.scores.declaration": "Central Score score",
    "verif.scores.leps": "leps_table",
    "verif.kinds": "Categories Distribution Ensemble Event Forecast Point Probability Quantiles",
    "verif.totals.cases": "Cases",
    "verif.totals.compiled": "kernel",
}
_HOMES = {name: module for module, names in _PUBLIC.items() for name in names.split()}

__all__ = ["__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    """A public name, a subpackage, or the function of any registered score."""
    if name in _HOMES:
        globals()[name] = getattr(import_module(_HOMES[name]), name)
        return globals()[name]
    if not name.startswith("_"):
        if name in _submodules():
            return import_module(f"verif.{name}")
        if name in _scores():
            return import_module("verif.api").function_of(name)
    raise AttributeError(f"module 'verif' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*__all__, *_scores()})


@cache
def _submodules() -> set[str]:
    return {
        module.name
        for module in import_module("pkgutil").iter_modules(__spec__.submodule_search_locations)
    }


def _scores() -> dict[str, Any]:
    return import_module("verif.registry").offers("scores").items
