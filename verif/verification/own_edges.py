"""The edges of a forecast's own climate, which its anomalies are put into categories by."""

from collections.abc import Container, Hashable, Sequence
from dataclasses import replace

import numpy as np

from verif.kinds import Categories, Distribution, Event, Probability, Quantiles
from verif.pair import Pairs
from verif.totals.climate.climatology import Climatology, Fact
from verif.totals.climate.record import Record
from verif.totals.fields import Field
from verif.totals.layout import Layout
from verif.totals.storage import settle
from verif.verification.options import Options


def own_edges(
    pairs: Pairs, layout: Layout, cuts: Sequence[Event], options: Options, made: Container[Hashable]
) -> dict[Hashable, Field]:
    """Each forecast's climatological quantiles, from all its members in the other years."""
    fields: dict[Hashable, Field] = {}
    quantiles = [cut for cut in cuts if cut.level.quantile and not cut.level.all_years]
    for name, forecast in pairs.forecasts.items():
        facts: list[Fact] = [
            ("edge", cut) for cut in quantiles if ("own edge", cut.level, name) not in made
        ]
        if not facts or isinstance(forecast, Probability | Categories):
            continue
        if isinstance(forecast, Quantiles):
            pairs.audit.assumed(f"the observations' edges for {name!r}, which has no members")
            continue
        if "weights" in forecast.parts:
            pairs.audit.assumed(f"equally likely members for the edges of {name!r}")
        values = (
            forecast.as_members() if isinstance(forecast, Distribution) else forecast.values
        ).variable
        values = values.set_dims({"member": 1, **values.sizes})
        if pairs.rows is not None and not layout.matched.all():
            values = values.where(pairs.rows >= 0)
        first = Record.stacked(values.isel(member=0), layout, pairs.quantities).apart(
            layout, "lead"
        )
        members = values.transpose(*first.rows.dims, *first.place_dims, "member").data
        pooled = replace(first, values=settle(members).reshape(*first.values.shape, -1))
        climatology = Climatology.of(pooled, options.base_period)
        tables = climatology.describe(np.arange(first.rows.size), facts)
        for fact, table in tables.items():
            assert isinstance(fact[1], Event)
            fields["own edge", fact[1].level, name] = first.on_cases(table, layout)
    return fields
