"""Makes the fields that the scores need, each once and only if some score does."""

import math
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, reduce
from itertools import chain
from typing import Any

import numpy as np
import xarray as xr

from verif.errors import OptionError
from verif.kinds import Ensemble, Level
from verif.kinds.forecast import Array, float_type
from verif.pair import Pairs
from verif.scores.errors import observation
from verif.totals.cases import Cases, setting_for
from verif.totals.casewise import as_variable, each_case
from verif.totals.climate.climatology import Climatology, Fact
from verif.totals.climate.persistence import next_forecast, persistence
from verif.totals.climate.record import Record
from verif.totals.fields import Field, Gathered, OnCases
from verif.totals.layout import Layout, whole, windows
from verif.totals.local import strata
from verif.totals.question import Question
from verif.totals.storage import Stored
from verif.totals.total import Statistic
from verif.totals.visit import Job
from verif.totals.weights import case_weights
from verif.verification.choice import Task
from verif.verification.options import Options
from verif.verification.own_edges import own_edges

MOMENTS = ("mean", "variance", "size", "crps", "all_years_mean")
ENOUGH_FOR_EDGES = 200  # The false gain in RPSS is then under 0.005.
THRESHOLDS = {"event", "categories", "cuts"}
TREND = ("trend", "trend_variance", "trend_leverage")
SAMPLED_VALUES = 2**20


class Supply:
    """The fields of one verification, by the keys under which Cases look for them."""

    def __init__(
        self, pairs: Pairs, layout: Layout, options: Options, made: "Supply | None" = None
    ) -> None:
        self.pairs, self.layout, self.options = pairs, layout, options
        self.fields: dict[Hashable, Field] = dict(made.fields) if made else {}
        self._add_forecasts()
        if made:
            vars(self).update(
                {k: v for k, v in vars(made).items() if k in ("record", "climatology")}
            )
            return
        if pairs.rows is None:
            self.fields["observed"] = OnCases(layout.aligned(pairs.observed.variable))
        else:
            self.fields["observed"] = self.record.on_cases(self.record.values, layout)
            self.fields["matched"] = OnCases(np.where(layout.matched, 0, np.nan))
        if (weights := case_weights(layout, options.weights)) is not None:
            self.fields["weights"] = OnCases(weights)

    @cached_property
    def record(self) -> Record:
        """All the observations."""
        return Record.of(self.pairs, self.layout)

    @cached_property
    def climatology(self) -> Climatology:
        """That of the base period."""
        return Climatology.of(self.record, self.options.base_period)

    @cached_property
    def centre(self) -> float:
        """The mean of the first observations that are known, or 0 if none is."""
        everything = whole(self.layout.shape)
        for window in chain([next(windows(everything, 4096))], windows(everything, 2**22)):
            values = np.asarray(self.fields["observed"].take(window))
            if (known := values[np.isfinite(values)]).size:
                return float(known.mean(dtype=float))
        return 0.0

    def provide(
        self, question: Question, tasks: Sequence[Task], referred: bool, by_lead: bool
    ) -> None:
        """Add whatever the tasks need that is not there yet."""
        needs = {need for task in tasks for need in task.score.needs}
        reference = question.reference if referred and not question.rival else None
        facts = [
            fact
            for fact in self._facts(question, tasks, needs, reference)
            if self._key(fact) not in self.fields
        ]
        if facts:
            self.fields |= {
                self._key(f): field
                for f, field in described(self.climatology, facts, self.layout).items()
            }
        if self.options.anomalies:
            self.fields |= own_edges(
                self.pairs, self.layout, question.cuts, self.options, self.fields
            )
        sample = None
        if question.reference == "sample" and (referred or needs & {"climate", "position"}):
            sample = self._sample(by_lead)
            fixed = [("frequency", cut) for cut in question.cuts if not cut.level.quantile]
            fields = described(sample, ["mean", "crps", *fixed], self.layout)
            self.fields |= {("sample", fact): field for fact, field in fields.items()}
        if reference == "persistence":
            self.fields["persistence"] = persistence(self.record, self.layout)
        if "centre" in needs:
            self.fields["centre"] = OnCases(np.full((1,) * len(self.layout.dims), self.centre))
        placed: set[str] = set()
        for task in tasks:
            if "position" in task.score.needs and task.forecast not in placed:
                placed.add(task.forecast)
                self._add_positions(task.forecast, sample or self.climatology)
            if "next" in task.score.needs and ("next", task.forecast) not in self.fields:
                first = self.pairs.forecasts[task.forecast].values.variable.isel(member=0)
                self.fields["next", task.forecast] = next_forecast(first, self.layout)

    def each_case(
        self, name: str, statistics: Sequence[Statistic], question: Question | None = None
    ) -> list[Field]:
        """One forecast's statistics for every case that it has, from the fields made so far."""
        forecast = self.pairs.forecasts[name]
        unused = {
            (other, part)
            for other, rival in self.pairs.forecasts.items()
            for part in rival.parts
            if other != name
        }
        job = Job(
            setting_for(question or Question(), {name: forecast}, self.options.anomalies),
            {k: field for k, field in self.fields.items() if k not in unused and k != "weights"},
            observed_only=False,
        )
        members = forecast.values.sizes["member"] if isinstance(forecast, Ensemble) else 1
        return each_case(job, statistics, self.layout, members)

    def climates_differ(self, question: Question) -> tuple[bool, bool]:
        """Whether the means differ between places or seasons, and whether any base rate does."""
        means, *rates = (
            _range(field.table) if isinstance(field := self.fields.get(key), Gathered) else (0, 0)
            for key in ["all_years_mean", *(("base_rate", cut) for cut in question.cuts)]
        )
        return means[0] < means[1], any(np.ptp(strata(np.array(rate, float))) > 0 for rate in rates)

    def estimated_edges(self, question: Question) -> bool:
        """Whether some quantile comes from so few values that its error passes for skill."""
        size = self.fields.get("size")
        return (
            any(("edge", cut.level) in self.fields for cut in question.cuts)
            and isinstance(size, Gathered)
            and 0 < _range(size.table)[0] < ENOUGH_FOR_EDGES
        )

    def _add_forecasts(self) -> None:
        for name, forecast in self.pairs.forecasts.items():
            for part, array in forecast.parts.items():
                if part != "edges":
                    inner = forecast.dim if forecast.dim in array.dims else None
                    self.fields[name, part] = OnCases(self.layout.aligned(array.variable, inner))
            if forecast.edges is not None and forecast.categories is not None:
                for position, level in enumerate(forecast.categories.levels):
                    edge = OnCases(self.layout.aligned(forecast.edges.variable.isel(edge=position)))
                    self.fields["edge", level, name] = edge
                    self.fields.setdefault(("stored", level), edge)

    def _facts(
        self, question: Question, tasks: Sequence[Task], needs: set[str], reference: str | None
    ) -> Iterable[Fact]:
        """What the climatology must tell."""
        cuts = question.cuts if needs & THRESHOLDS else ()
        own = [
            cut
            for cut in cuts
            if ("stored", Level(cut.level.value, cut.level.quantile)) not in self.fields
        ]
        facts: list[Fact] = [("edge", cut) for cut in own if cut.level.quantile]
        own = [cut for cut in own if not cut.level.all_years]
        of_values = [t.score.needs for t in tasks if not t.score.needs & THRESHOLDS]
        asked = {need for needs in of_values for need in needs}
        if "climate" in asked or (
            reference == "climatology" and (of_values or "reference mean" in needs)
        ):
            facts += MOMENTS
        if reference == "climatology" or "climate" in needs:
            facts += [("frequency", cut) for cut in own]
        elif reference == "sample":
            facts += [("frequency", cut) for cut in own if cut.level.quantile]
        if "base rate" in needs:
            facts += [("base_rate", cut) for cut in own]
        if reference == "trend" or "trend" in needs:
            facts += TREND
        return [*facts, "size"] if facts else []

    @staticmethod
    def _key(fact: Fact) -> Hashable:
        return ("edge", fact[1].level) if isinstance(fact, tuple) and fact[0] == "edge" else fact

    def _sample(self, by_lead: bool) -> Climatology:
        """The observations of the cases that are scored, apart for each lead that is."""
        layout, dtype = self.layout, float_type(self.pairs.observed.dtype)
        found = [self.each_case(name, [_presence, observation]) for name in self.pairs.forecasts]
        values = reduce(
            xr.Variable.fillna, [as_variable(observed, layout, dtype) for _, observed in found]
        )
        timed = [dim for dim in layout.time_dims if dim != "lead"]
        for presence, _ in found if self.options.common and len(found) > 1 else ():
            has = as_variable(presence, layout).notnull()
            values = values.where(has | ~has.any(timed).compute())
        record = Record.stacked(values, layout, self.pairs.quantities).settled()
        return Climatology(record.apart(layout, "lead") if by_lead else record, "all")

    def _add_positions(self, name: str, climatology: Climatology) -> None:
        layout = self.layout
        self.fields["position"] = described(climatology, ["position"], layout)["position"]
        [central] = self.each_case(name, [_stored_mean])
        cases = Record.stacked(as_variable(central, layout), layout).settled()
        if cases.place_dims != climatology.record.place_dims:
            raise OptionError("LEPS needs an observation for each of the forecast's places.")
        rows = climatology.record.rows.set_dims(cases.rows.sizes).values.ravel().clip(0)
        table = climatology.describe(rows, ["position"], cases.values)["position"]
        self.fields["position", name] = cases.on_cases(table, layout)


def _presence(case: Cases) -> Array:
    return case.presence


def _stored_mean(case: Cases) -> Array:
    return case.stored_mean


def described(climatology: Climatology, facts: Sequence[Fact], layout: Layout) -> dict[Fact, Field]:
    """Facts as fields, made only for the rows that some case has."""
    record = climatology.record
    rows = record.rows.values
    used = np.bincount(rows[rows >= 0], minlength=record.series.size) > 0
    positions = record.rows.copy(data=np.where(rows >= 0, (np.cumsum(used) - 1)[rows], -1))
    tables = climatology.describe(np.flatnonzero(used), dict.fromkeys(facts))
    return {fact: record.on_cases(table, layout, positions) for fact, table in tables.items()}


def _range(table: Stored) -> tuple[float, float]:
    """Of some evenly spread rows, which is enough to see a difference."""
    count = np.clip(SAMPLED_VALUES // math.prod(table.shape[1:]), 3, 50)
    rows = np.unique(np.linspace(0, table.shape[0] - 1, count).astype(int))
    tiles = windows(whole(table.shape[1:]), SAMPLED_VALUES // 4 // count)
    keys: list[Any] = [(rows, *tile) for tile in tiles]
    known = (values[np.isfinite(values)] for values in (table[key] for key in keys))
    ends = [end for values in known if values.size for end in (values.min(), values.max())]
    return (min(ends), max(ends)) if ends else (0, 0)
