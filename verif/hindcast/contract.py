"""What a forecaster must do, and how one is made and called."""

from __future__ import annotations

import dataclasses
import traceback
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

import xarray as xr

from verif import registry
from verif.errors import OptionError, PluginError, VerifError
from verif.hindcast.history import History
from verif.hindcast.prediction import Prediction
from verif.hindcast.seasons import Target
from verif.hindcast.settings import build
from verif.kinds import Forecast


class Fitted(Protocol):
    """What ``fit`` returns: the forecaster itself, or any other object that can ``predict``.

    It may also have ``explain()``, which yields the ``Eofs`` that it used and each ``Choice``
    that it made, and is called in every fold; and ``details()``, which yields ``Detail``s and is
    called once, on a fit to all training years.
    """

    def predict(self, known: History, target: Target) -> Prediction | Forecast | xr.DataArray:
        """Forecast one season at every place."""


class Forecaster(Protocol):
    """A dataclass whose fields are its settings."""

    def fit(self, training: History, targets: Sequence[Target]) -> Fitted:
        """Learn what is needed to forecast each of the targets."""


@dataclass(frozen=True)
class Choice:
    """The predictors or settings that one fit chose. Choosing nothing is counted too."""

    target: Target
    chosen: tuple[str, ...]
    part: str = ""
    """What they were chosen for, such as one PC of the predictand."""


@dataclass(frozen=True)
class Detail:
    """Named columns of one length. A plot draws the later columns against the first."""

    title: str
    columns: Mapping[str, Any]
    target: Target | None = None
    show: Literal["table", "scatter", "line", "qq"] = "table"


def forecaster(method: str | Forecaster, /, **settings: Any) -> Forecaster:
    """The forecaster registered under a name, or a copy of a given one, with some settings."""
    cls = _class_of(method)
    if not isinstance(method, str):
        settings = settings_of(method) | settings
    try:
        return build(cls, settings, "setting")
    except VerifError:
        raise
    except Exception as error:
        raise PluginError(f"{cls.__name__} cannot be made: {describe(error)}") from error


def setting_names(method: str | Forecaster) -> list[str]:
    """The settings that a forecaster has."""
    return [field.name for field in dataclasses.fields(_class_of(method)) if field.init]


def settings_of(method: Forecaster) -> dict[str, Any]:
    """A forecaster's settings, by name."""
    return {name: getattr(method, name) for name in setting_names(method)}


def _class_of(method: str | Forecaster) -> Any:
    try:
        cls = registry.get("forecasters", method) if isinstance(method, str) else type(method)
    except OptionError as error:
        raise OptionError(f"{error} One in a file of your own needs --plugin FILE.py.") from error
    if not (isinstance(cls, type) and dataclasses.is_dataclass(cls) and hasattr(cls, "fit")):
        raise PluginError(f"The forecaster {method!r} must be a dataclass with a fit method.")
    return cls


def fit(method: Forecaster, training: History, targets: Iterable[Target]) -> Fit:
    """Fit a copy of a forecaster, so that nothing that it learns can reach another fold.

    The result always has ``explain``, ``details`` and a ``predict`` that gives a ``Prediction``.
    """
    fitted = deepcopy(method).fit(training, tuple(targets))
    if not hasattr(fitted, "predict"):
        raise PluginError(
            f"fit must return something with a predict method, such as self, not {fitted!r}."
        )
    return Fit(fitted)


@dataclass(frozen=True, eq=False)
class Fit:
    """Whatever a forecaster fitted, made to answer in one way."""

    fitted: Fitted

    def predict(self, known: History, target: Target) -> Prediction:
        """Its forecast, of whatever kind, checked and as plain arrays."""
        prediction = Prediction.of(self.fitted.predict(known, target), known.places)
        return prediction.checked(len(known.places), known.categories)

    def explain(self) -> list[Any]:
        """Its EOFs and choices, if it tells."""
        return list(getattr(self.fitted, "explain", tuple)())

    def details(self) -> list[Detail]:
        """Its diagnostics, if it has any."""
        return list(getattr(self.fitted, "details", tuple)())


def describe(error: Exception) -> str:
    """An error in a forecaster, with the line of its own code from which it came."""
    if isinstance(error, VerifError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    engine = Path(__file__).parent
    frame = next((f for f in frames if Path(f.filename).parent != engine), frames[-1])
    return f"{type(error).__name__}: {error} ({Path(frame.filename).name}, line {frame.lineno})"


def problems(failures: Mapping[str, str]) -> list[str]:
    """One sentence for each forecaster that failed."""
    return [f"The forecaster {name!r} failed: {why}" for name, why in failures.items()]
