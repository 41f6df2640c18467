"""The numbers that answer one request, gathered tile by tile."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from verif.inference import Estimate, difference, estimate
from verif.inference.jackknife import FEWEST_BLOCKS, ROUNDING, no_surer_than
from verif.kinds import Event
from verif.kinds.forecast import Array
from verif.totals.groups import Groups
from verif.totals.layout import Layout
from verif.totals.ledger import Entry
from verif.totals.threads import in_threads
from verif.totals.total import Frame, Replicates
from verif.verification.choice import Task
from verif.verification.diagrams import Columns
from verif.verification.flattery import corroborated
from verif.verification.options import Options

if TYPE_CHECKING:
    from verif.verification.passes import Order

FEW_GROUPS = 100

Line = tuple[str, str, Event | None]
"""A forecast, a score and an event."""


class Findings:
    """Estimates are stacked as (field of Estimate, groups...)."""

    def __init__(
        self,
        order: Order,
        groups: Groups,
        layout: Layout,
        options: Options,
        census: Counter[tuple[str, str]],
    ) -> None:
        self.order, self.groups, self.layout, self.options = order, groups, layout, options
        self.census = census
        self.estimates: dict[Line, Array] = {}
        self.differences: dict[tuple[Line, str], Array] = {}
        """By the line, and the rival that it is compared with; none for the reference."""
        self.diagrams: dict[Line, list[tuple[Groups, Callable[[], Columns]]]] = defaultdict(list)
        self.too_few_times = 0
        """The groups that have cases, but not enough blocks of time for an interval."""

    def take(self, tile: Groups, frame: Frame, states: Mapping[Entry, Any]) -> None:
        """Finish the scores and diagrams of some of the groups."""
        sharing: dict[Entry, list[Task]] = defaultdict(list)
        for task in (*self.order.scores, *self.order.references):
            sharing[task.entry].append(task)
        jobs = [(tasks, states[entry], frame) for entry, tasks in sharing.items()]
        each = in_threads(_finished, jobs) if frame.groups > FEW_GROUPS else map(_finished, jobs)
        finished = {task: numbers for found in each for task, numbers in found.items()}
        found = {line(task): finished[task][0] for task in self.order.scores}
        for task in self.order.scores:
            own = finished[task][1]
            if task.witness:
                own = corroborated(own, task, finished[task.witness][1])
            self._store(self.estimates, line(task), tile, own)
        pairs = {(line(task), ""): finished[task][0] for task in self.order.references}
        pairs |= {(first, second[0]): found[second] for first, second in self._rivalries()}
        flattered = {line(task) for task in self.order.scores if task.witness or not task.testable}
        with np.errstate(all="ignore"):
            for key, other in pairs.items():
                compared = difference(found[key[0]], other)
                # One that gains from the edges' errors is no fair match for one that does not.
                if (key[0] in flattered) != ((key[1], *key[0][1:]) in flattered):
                    compared = compared._replace(p_value=compared.p_value * np.nan)
                self._store(self.differences, key, tile, compared)
            for task in self.order.diagrams:
                draw = partial(task.score.formula, states[task.entry], frame, self.options)
                # A tile's totals must go now. Otherwise the work can wait until it is wanted.
                waiting = draw if tile is self.groups else partial(dict, draw())
                self.diagrams[line(task)].append((tile, waiting))
        if found and self.order.intervals:
            blocks = np.max([(one.weights > 0).sum(0) for one in found.values()], axis=0)
            self.too_few_times += int(np.sum((blocks > 0) & (blocks < FEWEST_BLOCKS)))

    def _rivalries(self) -> list[tuple[Line, Line]]:
        lines = defaultdict(list)
        for task in self.order.scores if self.order.comparisons else ():
            if task.score.perfect is not None:
                lines[task.score.name, task.event].append(line(task))
        return [pair for rivals in lines.values() for pair in combinations(rivals, 2)]

    def _store(self, arrays: dict[Any, Array], key: Any, tile: Groups, found: Estimate) -> None:
        if key not in arrays:
            arrays[key] = np.empty((len(found), *self.groups.shape))
        arrays[key][(slice(None), *tile.place)] = np.array(found).reshape(len(found), *tile.shape)


def _finished(job: tuple[list[Task], Any, Frame]) -> dict[Task, tuple[Replicates, Estimate]]:
    """The scores that share one total."""
    tasks, state, frame = job
    limited = [task for task in tasks if task.score.trials and frame.blocks > 1]
    formulas: list[Any] = [task.score.formula for task in tasks] + [t.score.trials for t in limited]
    finished = {}
    with np.errstate(all="ignore"):
        evaluated = tasks[0].score.total.evaluate(state, formulas, frame)
        trials = dict(zip(limited, evaluated[len(tasks) :], strict=True))
        for task, replicates in zip(tasks, evaluated, strict=False):
            score = task.score
            if score.null is not None and score.units in ("", "%"):
                replicates = replicates.snapped(score.null, ROUNDING)
            estimated = estimate(replicates, score.bounds, score.null if task.testable else None)
            if task in trials:
                estimated = no_surer_than(estimated, trials[task].values[0], score.null or 0.5)
            finished[task] = replicates, estimated
    return finished


def line(task: Task) -> Line:
    """What names a task's numbers."""
    return task.forecast, task.score.name, task.event
