"""The columns that each place is regressed on, and the settings that screen them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, Protocol

import numpy as np

import verif
from forecasters import limits
from forecasters.derived import derive

YEARS_A_COLUMN = 5
"""With fewer training years than this for each column, an equation mostly fits noise."""
THRESHOLDS = {"f-test": 0.05, "r2": 0.05, "mse": 0.05, "cross-validation": 0.0}


@dataclass(frozen=True, eq=False)
class Design:
    """A table with its derived columns, and those of them that each place uses."""

    predictors: tuple[verif.Spec, ...] | None
    table: verif.Table
    derived: tuple[str, ...] = ()
    used: np.ndarray | None = None
    """(place, slot): columns, with -1 in a slot that is empty. None is all, everywhere."""

    @property
    def names(self) -> tuple[str, ...]:
        """The names of all the candidates."""
        return (*self.table.names, *self.derived)

    @property
    def candidates(self) -> np.ndarray:
        """(year, column): the table's columns, then the derived ones."""
        return self._extended(self.table.x, self.table.years)

    @property
    def x(self) -> np.ndarray:
        """(place, year, slot): what is regressed on. One place stands for all, if alike."""
        return self._taken(self.candidates)

    def row(self, known: verif.History, target: verif.Target) -> np.ndarray:
        """(place, slot): the same for the forecast being made."""
        row = known.row(self.predictors, target)[None]
        return self._taken(self._extended(row, np.array([known.year(target)])))[:, 0]

    def names_at(self, place: int) -> tuple[str, ...]:
        """The names of the slots that a place fills, which come first."""
        if self.used is None:
            return self.names
        return tuple(self.names[column] for column in self.used[place] if column >= 0)

    def _extended(self, x: np.ndarray, years: np.ndarray) -> np.ndarray:
        columns = {"year": years, **dict(zip(self.table.names, x.T, strict=True))}
        return np.column_stack([x, *(derive(formula, columns) for formula in self.derived)])

    def _taken(self, x: np.ndarray) -> np.ndarray:
        if self.used is None:
            return x[None]
        return np.column_stack([x, np.zeros(len(x))])[:, self.used].swapaxes(0, 1)


@dataclass(frozen=True)
class Screened:
    """The settings that ``mlr``, ``reep`` and ``logistic`` share."""

    predictors: tuple[verif.Spec, ...] | None = None
    derived: tuple[str, ...] = ()
    """Formulas on the columns' names and ``year``, such as ``"soi^2"``."""
    screening: Literal["auto", "none", "forward", "backward", "stepwise"] = "auto"
    """``auto`` keeps all columns if there are five years for each, and is otherwise stepwise."""
    stop: Literal["f-test", "r2", "mse", "cross-validation"] = "f-test"
    threshold: float | None = None
    """The p-value, gain in R2 or relative fall in mean square error that earns a column."""
    most: int | None = None
    """The most columns that screening keeps. Default: one for every five years."""

    def __post_init__(self) -> None:
        limits.check(self, threshold=(0, 0.99), most=1)

    def design(self, table: verif.Table, y: np.ndarray) -> Design:
        """The columns that best explain ``y`` (year, place) at each place."""
        design = Design(self.predictors, table, self.derived)
        years, columns = len(y), len(design.names)
        affordable = max(years // YEARS_A_COLUMN, 1)
        method = self.screening
        if method == "auto":
            method = "none" if columns <= (self.most or affordable) else "stepwise"
        if method in ("none", "backward") and columns > years - 2:
            raise verif.Missing(
                f"A regression on {columns} columns needs {columns + 2} training years, but there "
                f"are {years}. Name fewer predictors, or set screening = 'forward'."
            )
        if method == "none" or not columns:
            return design
        from forecasters.screening import screen  # Only this needs the compiler.

        threshold = THRESHOLDS[self.stop] if self.threshold is None else self.threshold
        used = screen(design.candidates, y, method, self.stop, threshold, self.most or affordable)
        return replace(design, used=used)


class Equation(Protocol):
    """What is fitted for one season and lead."""

    @property
    def design(self) -> Design:
        """Its columns."""

    def predict(self, row: np.ndarray) -> verif.Prediction:
        """The forecast from predictors (place, slot)."""

    def details(self) -> Iterator[verif.Detail]:
        """What there is to inspect."""


@dataclass(frozen=True)
class Equations:
    """A fit that has an equation of its own for each season and lead."""

    each: Mapping[verif.Target, Equation]

    def predict(self, known: verif.History, target: verif.Target) -> verif.Prediction:
        equation = self.each[target]
        return equation.predict(equation.design.row(known, target))

    def explain(self) -> Iterator[verif.Eofs | verif.Choice]:
        for target, equation in self.each.items():
            design = equation.design
            yield from design.table.eofs
            if design.used is not None:
                places = np.flatnonzero(~np.isnan(design.table.y).all(0))
                sets = Counter(map(tuple, design.used[places].tolist()))
                commonest = [design.names[c] for c in sets.most_common(1)[0][0] if c >= 0]
                yield verif.Choice(target, tuple(commonest), "most places" * (len(places) > 1))

    def details(self) -> Iterator[verif.Detail]:
        for target, equation in self.each.items():
            yield from (replace(detail, target=target) for detail in equation.details())
