"""The numbers of one quantity, under every grouping that the report shows."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from verif import plots
from verif.kinds import Categories, Point, Probability
from verif.plots.words import MIDDLE, amount_words, capitalised, event_words
from verif.report.parts import Choices
from verif.report.requests import LOSSES, gather, local, on_own_cases, usual_scores
from verif.totals.question import CLIMATES

if TYPE_CHECKING:
    from verif.api import Result

SHORT_SHARE = 0.1
"""With more of the cases on a short record than this, no skill is claimed."""


@dataclass(frozen=True)
class Survey:
    """Views are named ``pooled``, ``lead``, ``season``, ``time``, ``maps`` and so on.

    In ``contest``, rivals are compared on the cases that they share.
    """

    result: Result
    usual: Sequence[str]
    views: Mapping[str, Result]
    quantity: Mapping[Hashable, Any]
    _found: dict[tuple[str, str], xr.Dataset | None] = field(default_factory=dict)

    @classmethod
    def each(cls, result: Result) -> list[Survey]:
        """One for each quantity, since different quantities are never pooled."""
        usual, keys = usual_scores(result), list(result.pairs.quantities)
        views = gather(result, usual)
        table = views["pooled"].to_dataframe()
        if not table["n"].any() and result.to_dataframe()["n"].any():
            # Rivals that share no lead have no common case to pool.
            result = on_own_cases(result)
            views = gather(result, usual)
            table = views["pooled"].to_dataframe()
        if not keys:
            return [cls(result, usual, views, {})]
        rows = table.loc[table["n"] > 0, keys].drop_duplicates().to_dict("records")
        return [cls(result, usual, views, row) for row in rows]

    def estimates(self, view: str, score: str) -> xr.Dataset | None:
        """A score, if any forecaster has a value of it."""
        if (view, score) not in self._found:
            source, found = self.views.get(view), None
            if source is not None and score in source.declarations:
                found = plots.estimates(source, score)
                if score == "roc_area" and "middle_roc_area" in source.declarations:
                    found = _with_middle(found, plots.estimates(source, "middle_roc_area"))
            self._found[view, score] = self._own(found, "value")
        return self._found[view, score]

    def diagram(self, view: str, name: str, column: str) -> xr.Dataset | None:
        """A diagram, if any forecaster has something in its ``column``."""
        source = self.views.get(view)
        if source is None or not source.has_diagram(name) or column not in source.diagram(name):
            return None
        found = source.diagram(name)
        if source.has_diagram(f"middle_{name}"):
            found = _with_middle(found, source.diagram(f"middle_{name}"))
        return self._own(found, column)

    def of(self, name: str, view: str, score: str) -> xr.Dataset | None:
        """One forecaster's score, if it has any value."""
        found = self.estimates(view, score)
        if found is not None and "forecaster" in found.dims:
            found = found.sel(forecaster=name, drop=True)
        return None if found is None or found["value"].isnull().all() else found

    @property
    def name(self) -> str:
        """That of the quantity; nothing, if there is only one."""
        return ", ".join(map(str, self.quantity.values()))

    @cached_property
    def forecasters(self) -> list[str]:
        """Those that have a case."""
        scores = self.views["pooled"].declarations
        return [
            name
            for name in self.result.forecasters
            if any(self.of(name, "pooled", score) is not None for score in scores)
        ]

    @property
    def by_lead(self) -> str:
        """The view that keeps any leads apart."""
        return "lead" if "lead" in self.views else "pooled"

    @cached_property
    def all_leads(self) -> str:
        """What the pooled scores cover. Common cases end where any rival's leads do."""
        found = self.estimates("lead", self.loss or "")
        if found is None or "forecaster" not in found.dims:
            return "all leads"
        counts = found["n"].sel(forecaster=self.forecasters)
        uneven = ((counts == 0) & (counts > 0).any("forecaster") & (counts > 0).any("lead")).any()
        common = self.result.settings.get("cases") != "own"
        return "the leads that all have" if common and uneven else "all leads"

    @property
    def short_record(self) -> float:
        """The share of the cases whose climatology is only their place's own sample."""
        return self.views["pooled"].short_record

    @property
    def has_short_record(self) -> bool:
        """Whether that share is too large to ignore."""
        return self.short_record > SHORT_SHARE

    @property
    def is_short(self) -> bool:
        """Whether the reference is too much a short record's own sample to show skill."""
        return self.has_short_record and self.result.reference in (*CLIMATES, "trend")

    def local(self, score: str) -> str:
        """A score's local twin, if it is needed."""
        return local(score, self.usual)

    def skill_of(self, name: str) -> str | None:
        """The score on which a forecaster's claim of skill rests.

        A forecast of values gains RPSS just by knowing where estimated edges are off, so it
        answers to CRPSS or MSSS, unless it was issued for stored edges.
        """
        forecast = self.result.pairs.forecasts[name]
        scores = ["crpss", "msss", "rpss", "bss"]
        if isinstance(forecast, Point):
            scores = ["msss", "bss"]
        elif isinstance(forecast, Categories | Probability) or forecast.edges is not None:
            scores = ["rpss", "bss", "crpss"]
        return next((s for s in scores if self.of(name, "pooled", s) is not None), None)

    @cached_property
    def skill(self) -> str | None:
        """The skill score that leads the page."""
        return self._shared(filter(None, map(self.skill_of, self.forecasters)))

    @property
    def leading(self) -> list[str]:
        """That skill score, and LEPS beside RPSS."""
        return ["rpss", "leps_skill"] if self.skill == "rpss" else [*filter(None, [self.skill])]

    @cached_property
    def loss(self) -> str | None:
        """A score that needs no reference, and is best at 0."""
        twin = {"crpss": "crps", "rpss": "rps", "bss": "brier"}.get(self.skill or "")
        return self._shared([twin, *LOSSES] if twin else LOSSES[1:])

    @cached_property
    def ranking(self) -> list[str]:
        """The forecasters from best to worst, over the cases that they share."""

        def mean_loss(name: str) -> float:
            found = self.of(name, "contest", self.ranked_by or "")
            return np.inf if found is None else -found.direction * float(found["value"].mean())

        return sorted(self.forecasters, key=mean_loss)

    @property
    def ranked_by(self) -> str | None:
        """The skill score, if all have it and it judges the whole forecast; else the loss."""
        shared = all(self.of(n, "pooled", self.skill or "") is not None for n in self.forecasters)
        whole = (self.skill, self.loss) in (("rpss", "rps"), ("bss", "brier"), ("msss", "mae"))
        return self.skill if shared and whole else self.loss

    def choices(self, data: xr.Dataset, **most: int) -> Iterator[tuple[Choices, dict[str, Any]]]:
        """For some labels of some dimensions: how the selectors read, and what to select."""
        dims = [dim for dim in most if dim in data.dims]
        labels = [data[dim][some(range(data.sizes[dim]), most[dim])] for dim in dims]
        for chosen in product(*labels):
            pairs = list(zip(dims, chosen, strict=True))
            when = {capitalised(dim): self._option(dim, label) for dim, label in pairs}
            yield when, {dim: label.values[()] for dim, label in pairs}

    def _option(self, dim: str, label: xr.DataArray) -> str:
        if dim == "event":
            return capitalised(event_words(label.item(), self.result.units))
        return amount_words(label)

    def _shared(self, scores: Iterable[str]) -> str | None:
        """The first of the scores that the most forecasters have."""
        counts = {
            score: sum(self.of(name, "pooled", score) is not None for name in self.forecasters)
            for score in scores
        }
        return max(counts, key=counts.__getitem__) if any(counts.values()) else None

    def _own(self, data: xr.Dataset | None, column: str) -> xr.Dataset | None:
        if data is None:
            return None
        data = data.sel(self.quantity).assign_attrs(outcomes=self.result.categories is None)
        if data.sizes.get("forecaster") == 1:
            data = data.isel(forecaster=0, drop=True)
        for dim in {"lead", "season", "event"} & set(data[column].dims):
            data = data.dropna(dim, how="all", subset=[column])
        return data if data[column].notnull().any() else None


def some(labels: Sequence[Any], most: int) -> list[Any]:
    """Evenly spaced ones, from the first to the last.

    >>> some(range(40), 4)
    [0, 13, 26, 39]
    """
    return [labels[round(i)] for i in np.linspace(0, len(labels) - 1, min(most, len(labels)))]


def _with_middle(outer: xr.Dataset, middle: xr.Dataset) -> xr.Dataset:
    if outer.sizes.get("event") != 2 or not middle.data_vars:
        return outer
    parts = [outer.isel(event=[0]), middle.expand_dims(event=[MIDDLE]), outer.isel(event=[1])]
    return xr.concat(
        parts, "event", data_vars="all", coords="minimal", compat="override", join="outer"
    )
