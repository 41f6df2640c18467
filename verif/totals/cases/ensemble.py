"""The cases of an ensemble."""

import numpy as np

from verif.kinds import Event
from verif.kinds.forecast import Array
from verif.totals.cases.base import Cases
from verif.totals.cases.edges import with_gaps_of
from verif.totals.compiled import kernel
from verif.totals.gaps import blanked
from verif.totals.lazy import lazy
from verif.totals.members import summarise
from verif.totals.storage import floating


class EnsembleCases(Cases):
    """Each case uses the members that it has."""

    @property
    def presence(self) -> Array:
        return self._part("size")

    @property
    def size(self) -> Array:
        """The number of members."""
        return self._part("size")

    @property
    def mean(self) -> Array:  # type: ignore[override]
        return self._part("moments")[0]

    @property
    def variance(self) -> Array:  # type: ignore[override]
        return self._part("moments")[1]

    @property
    def distance(self) -> Array:
        """The mean distance from a member to the observation."""
        return self._part("distances")[0]

    @property
    def spread(self) -> Array:
        """The mean distance between two different members; 0 where there is just one."""
        return self._part("distances")[1]

    @lazy
    def crps(self) -> Array:  # type: ignore[override]
        return _crps(self.distance, self.spread, self.size)

    @property
    def fair_crps(self) -> Array:
        return np.where(self.size > 1, self.distance - self.spread / 2, np.nan)

    @property
    def full_size(self) -> int:
        """The number of members when none is missing."""
        return self._stored.shape[-1]

    @lazy
    def complete(self) -> Array:
        """0 where no member is missing, else NaN: add it to leave the other cases out."""
        whole = self._part("size") == self.full_size
        return np.zeros(1) if whole.all() else np.where(whole, 0.0, np.nan)

    @property
    def rank(self) -> Array:
        """How many members are below the observation."""
        return self._part("ranks")[0]

    @property
    def ties(self) -> Array:
        """How many members equal the observation."""
        return self._part("ranks")[1]

    @lazy
    def members(self) -> Array:
        """All the values, as (member, case)."""
        return self.block.rows((self.name, "values"))

    @lazy
    def sorted_members(self) -> Array:
        """As (member, case), from low to high; NaN for a case that lacks any."""
        return (
            np.ascontiguousarray(np.sort(self._stored.reshape(self.block.size, -1)).T)
            + self.complete
        )

    @property
    def next_forecast(self) -> Array:
        """The first member of the following forecast for the same time."""
        return self.block["next", self.name]

    def below(self, cut: Event) -> Array:
        shares = self._part("shares")[self.question.cuts.index(cut)]
        return with_gaps_of(np.asarray(self.forecast_edge(cut.level)), shares)

    def censored_crps(self, event: Event) -> Array:
        """The CRPS once every value outside the event is moved to its threshold."""
        censor, edge = np.maximum if event.above else np.minimum, self.edge(event.level)
        aligned = np.asarray(edge, self._stored.dtype)
        aligned = aligned.reshape(*self.block.shape, 1) if aligned.ndim else aligned
        observed = censor(self.observed, aligned.ravel())
        return blanked(self._crps_of(censor(self._stored, aligned), observed), observed)

    def _crps_of(self, members: Array, observed: Array) -> Array:
        """For other values, shaped as the stored ones."""
        found = summarise(members, observed, np.empty((0, 1)), ["distances"])
        return _crps(found["distances"][0], found["distances"][1], found["size"])

    @lazy
    def stored_mean(self) -> Array:
        return self.mean.astype(self._stored.dtype, copy=False)

    @lazy
    def _stored(self) -> Array:
        return self.block.spread(floating(self.block.take((self.name, "values"))))

    def _part(self, part: str) -> Array:
        found: dict[str, Array] = self.block.remember(("summary", self.name), dict)
        if part not in found:
            asked = self.block.setting.asked
            asked[self.name] = asked.get(self.name, frozenset()) | {part}
            parts = asked[self.name] - found.keys() - {"size"} | {part} - {"size"}
            levels = self._levels() if "shares" in parts else np.empty((0, 1))
            found |= summarise(self._stored, self.observed, levels, parts)
        return found[part]

    def _levels(self) -> Array:
        """For each cut, the highest value that meets it, in the members' precision."""
        levels = []
        for cut in self.question.cuts:
            edge = np.atleast_1d(np.asarray(self.forecast_edge(cut.level), self._stored.dtype))
            levels.append(np.nextafter(edge, -np.inf) if cut.strict else edge)
        return np.array(np.broadcast_arrays(*levels))


@kernel
def _crps(distance: Array, spread: Array, size: Array) -> Array:
    crps = np.empty(size.size)
    for i in range(size.size):
        crps[i] = distance[i] - spread[i] * (0.5 - 0.5 / size[i])
    return crps
