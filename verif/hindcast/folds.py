"""The ways of withholding years."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from verif.errors import OptionError
from verif.hindcast.seasons import Target
from verif.kinds.forecast import Array


class Case(NamedTuple):
    """One forecast: a target, in the year in which its season begins."""

    year: int
    target: Target

    @property
    def issued(self) -> int:
        """The month of issue."""
        return self.target.issued(self.year)


class Split(NamedTuple):
    """Cases in the order of issue, and what their training may not see."""

    cases: tuple[Case, ...]
    withheld: frozenset[int]
    """Calendar years."""
    until: int | None = None
    """With past data only, the first month that is not seen."""


@dataclass(frozen=True)
class Validation:
    """How a study keeps each forecast's own years from its training."""

    method: Literal["leave-one-out", "block", "k-fold", "split", "past"] = "leave-one-out"
    size: int = 5
    """block: the odd number of years withheld, centred on the target."""
    folds: int = 10
    """k-fold: the number of blocks of consecutive years."""
    buffer: int = 0
    """Years also withheld on each side."""
    every: int = 1
    """past: the years between one fit and the next."""
    train: tuple[int, int] | None = None
    """The first and last year to train on. Default: those forecast; for past, all earlier."""

    def __post_init__(self) -> None:
        for key, least in {"size": 1, "folds": 2, "buffer": 0, "every": 1}.items():
            if not least <= getattr(self, key) <= 10_000:
                raise OptionError(f"{key} must be from {least} to 10,000: {getattr(self, key)}.")
        for key, method in {"size": "block", "folds": "k-fold", "every": "past"}.items():
            if self.method != method and getattr(self, key) != getattr(Validation, key):
                raise OptionError(f'{key} is for method = "{method}", not "{self.method}".')
        if self.size % 2 == 0:
            raise OptionError(f"A block is centred on its year, so size is odd, not {self.size}.")
        if self.train and self.train[0] > self.train[1]:
            raise OptionError(f"train is [first, last], not {list(self.train)}.")
        if self.method == "split" and self.train is None:
            raise OptionError("A fixed split needs train = [first, last], the years to fit on.")

    def usual_years(self, first: int, last: int) -> tuple[int, int]:
        """The years of a record to forecast unless told: for a split, those it does not fit on."""
        if self.method != "split" or self.train is None:
            return first, last
        if self.train[1] < last:
            return max(self.train[1] + 1, first), last
        if self.train[0] > first:
            return first, min(self.train[0] - 1, last)
        raise OptionError(f"train takes all of {first}-{last}. Leave some years to forecast.")

    def splits(self, cases: Sequence[Case]) -> list[Split]:
        """Share cases out among folds, each of which is fitted once."""
        if not cases:
            return []
        if self.method == "past":
            first = min(case.issued for case in cases) // 12
            groups = _grouped(cases, lambda case: (case.issued // 12 - first) // self.every)
            starts = [group[0].issued // 12 - self.buffer for group in groups]
            return [
                Split(g, frozenset(), 12 * year) for g, year in zip(groups, starts, strict=True)
            ]
        if self.method == "k-fold":
            years = [case.year for case in cases]
            block_of = dict(zip(years, blocks(years, self.folds), strict=True))
            groups = _grouped(cases, lambda case: block_of[case.year])
        elif self.method == "split":
            groups = _grouped(cases, lambda case: 0)
        else:
            groups = _grouped(cases, lambda case: case.target.season.touches(case.year))
        return [Split(group, self._withheld(group)) for group in groups]

    def _withheld(self, cases: Iterable[Case]) -> frozenset[int]:
        reach = self.buffer + (self.size // 2 if self.method == "block" else 0)
        touched = {year for case in cases for year in case.target.season.touches(case.year)}
        return frozenset(year + step for year in touched for step in range(-reach, reach + 1))

    def __str__(self) -> str:
        words = {
            "leave-one-out": "leave one year out",
            "block": f"leave out a block of {self.size} years around each target",
            "k-fold": f"{self.folds} folds of consecutive years",
            "split": "a fixed split",
            "past": "past data only, refitted every "
            + ("year" if self.every == 1 else f"{self.every} years"),
        }[self.method]
        words += f", with a {self.buffer}-year buffer" * (self.buffer > 0)
        return words + (", trained on {}-{}".format(*self.train) if self.train else "")


def blocks(times: ArrayLike, count: int) -> Array:
    """Each sample's fold, from 0: one of ``count`` runs of consecutive years, or other times.

    >>> blocks([1990, 1990, 1991, 1992, 1995, 1996], 3)
    array([0, 0, 0, 1, 1, 2])
    """
    distinct, rank = np.unique(times, return_inverse=True)
    sizes = [len(run) for run in np.array_split(distinct, min(count, len(distinct)))]
    return np.repeat(np.arange(len(sizes)), sizes)[rank]


def _grouped(cases: Iterable[Case], key: Callable[[Case], Hashable]) -> list[tuple[Case, ...]]:
    groups = defaultdict(list)
    # In the order of issue, nothing that one forecast is shown can reach an earlier one.
    for case in sorted(cases, key=lambda case: case.issued):
        groups[key(case)].append(case)
    return [tuple(group) for group in groups.values()]
