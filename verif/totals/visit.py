"""Adds one window of cases to the totals, after settling which of its cases count."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from verif.errors import DataError
from verif.kinds import Event
from verif.kinds.forecast import Array
from verif.totals.cases import Block, Cases, EnsembleCases, EventCases
from verif.totals.cases.block import Setting
from verif.totals.cells import Cells
from verif.totals.compiled import kernel
from verif.totals.fields import Field
from verif.totals.gaps import Counted, count_gaps
from verif.totals.layout import Window
from verif.totals.ledger import Ledger, Totals


@dataclass(frozen=True)
class Job:
    """All that a pass needs besides the chunks of lazy fields."""

    setting: Setting
    fields: Mapping[Hashable, Field]
    ledgers: tuple[Ledger, ...] = ()
    common: bool = False
    """Whether rivals are scored only on the cases that all have."""
    referred: bool = False
    """Whether the reference is in use, and so must have the case too."""
    observed_only: bool = True
    """Whether a case needs an observation to count, as it does for any score."""
    audited: bool = False
    place_axes: tuple[int, ...] = ()

    def run(self, windows: Iterable[Window], chunks: Mapping[Hashable, Field]) -> Totals:
        """The totals of some windows."""
        totals, fields = Totals.start(self.ledgers), {**self.fields, **chunks}
        with np.errstate(all="ignore"):
            for window in windows:
                _Visit(self, Block(self.setting, fields, window)).add_to(totals)
        return totals


class _Visit:
    def __init__(self, job: Job, block: Block) -> None:
        self.job, self.block = job, block
        self.cases = {name: view(block, name) for name, view in job.setting.views.items()}
        weights = (
            np.ascontiguousarray(block["weights"], float) if "weights" in block.fields else None
        )
        self.weighted = self.observed = Counted(block.size, weights)
        if job.observed_only:
            self.observed = self.weighted.where_finite(block["observed"])
        self.referred = self.observed
        if job.referred:
            reference = next(iter(self.cases.values())).reference
            self.referred = self.observed.where_finite(reference.presence)
        self.own = {name: self.referred.where_finite(c.presence) for name, c in self.cases.items()}
        if job.setting.question.outcomes:
            _check_outcomes(block["observed"])

    def add_to(self, totals: Totals) -> None:
        events: dict[tuple[str, Event], EventCases] = {}
        for ledger, states in zip(self.job.ledgers, totals.states, strict=True):
            cells = Cells.of(ledger.terms, self.block.window)
            scored = self._scored(ledger, cells)
            for (name, event, total, own_cases), state in zip(ledger.entries, states, strict=True):
                case: Cases | EventCases = self.cases[name]
                if event is not None:
                    case = events.setdefault((name, event), EventCases(self.cases[name], event))
                weights = self.own[name] if own_cases else scored[name]
                total.add(state, case, cells, weights, ledger.frame)
            if self.job.audited and ledger is self.job.ledgers[0]:
                self._count(totals, scored)

    def _scored(self, ledger: Ledger, cells: Cells) -> dict[str, Counted]:
        if not self.job.common or len(self.own) == 1:
            return self.own
        common = self.referred
        for name, case in self.cases.items():
            presence = case.presence
            if name in ledger.absent:
                excused = ledger.absent[name][cells.each % ledger.frame.groups]
                presence = np.where(excused, 1, presence)
            common = common.where_finite(presence)
        return {
            name: common.where_finite(case.presence) if name in ledger.absent else common
            for name, case in self.cases.items()
        }

    def _count(self, totals: Totals, scored: Mapping[str, Counted]) -> None:
        block, census = self.block, totals.census
        unweighted, unobserved = self.weighted.left_out, self.observed.left_out
        unreferred = self.referred.left_out
        unmatched = count_gaps(np.array(block["matched"])) if "matched" in block.fields else 0
        census["no weight", ""] += unweighted
        if lacking := max(unobserved - unweighted - unmatched, 0):
            wanted = np.isnan(self.observed.each) & np.isfinite(self.weighted.each)
            wanted &= np.any([np.isfinite(case.presence) for case in self.cases.values()], axis=0)
            wanted &= np.isfinite(block["matched"]) if unmatched else True
            census["no observation", ""] += _count_true(wanted)
            census["empty", ""] += lacking - _count_true(wanted)
        census["no reference", ""] += unreferred - unobserved
        anyone = np.zeros(block.size, bool)
        for name, case in self.cases.items():
            counted = scored[name].each == scored[name].each
            anyone |= counted
            own, kept = block.size - self.own[name].left_out, _count_true(counted)
            census["no forecast", name] += block.size - unreferred - own
            census["not common", name] += own - kept
            census["scored", name] += kept
            for cause, affected in _special_cases(case).items():
                census[cause, name] += _count_true(affected & counted)
        times = anyone.reshape(block.shape).any(self.job.place_axes, keepdims=True)
        totals.seen.append((block.window, np.asarray(times)))


def _count_true(flags: Array) -> int:
    return int(np.count_nonzero(flags))


def _special_cases(case: Cases) -> dict[str, Array]:
    """The cases that some scores treat differently."""
    found, question, fields = {}, case.question, case.block.fields
    if isinstance(case, EnsembleCases):
        found["missing members"] = case.presence < case.full_size
        if question.drop_full_ties:
            found["full ties"] = case.ties == case.full_size
    if question.edges is not None and any(
        (key, question.edges.levels[0]) in fields for key in ("edge", "stored")
    ):
        found["equal edges"] = np.isnan(case.edge(question.edges.levels[0]))
    if "size" in fields:
        found["own sample"] = np.isinf(case.block["size"])
    return found


def _check_outcomes(observed: Array) -> None:
    if not _all_outcomes(observed):
        raise DataError(
            "These probabilities name no event, so the observations must be 0 or 1, but one is "
            f"{observed[np.nanargmax(np.abs(observed * (1 - observed)))]:g}. Give the event, as "
            "in --event '>0.2'."
        )


@kernel
def _all_outcomes(values: Array) -> bool:
    zero, one, others = values.dtype.type(0), values.dtype.type(1), False
    for i in range(values.size):
        others |= abs(values[i] * (one - values[i])) > zero
    return not others
