"""A verification: pairs and options, from which any scores can be had under any grouping."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from verif.errors import OptionError, PairingError
from verif.kinds import Forecast
from verif.pair import Pairs
from verif.scores import Score
from verif.scores.declaration import of_reference
from verif.totals.cases import setting_for, view_of
from verif.totals.fields import Field
from verif.totals.layout import Layout
from verif.totals.question import CLIMATES, Question
from verif.totals.sums import Means
from verif.totals.total import Statistic
from verif.totals.visit import Job
from verif.verification import anomalies, choice
from verif.verification.choice import Task
from verif.verification.diagrams import DIAGRAMS
from verif.verification.findings import Findings
from verif.verification.flattery import guarded
from verif.verification.options import Names, Options, names
from verif.verification.passes import Order, Passes
from verif.verification.posing import Hints, pose
from verif.verification.supply import Supply


@dataclass(frozen=True)
class Request:
    """Some scores and diagrams under one grouping."""

    by: Names | None = None
    """Default: ``lead``, and whatever names different quantities."""
    scores: Sequence[str | Score] | None = None
    """Default: the usual set for these kinds of forecast."""
    diagrams: Sequence[str] = ()
    """Those that suit no forecast are passed over."""
    intervals: bool = True
    comparisons: bool = True
    lenient: bool = False
    """Whether a score that suits no forecast is passed over too, rather than being an error."""


class Verification:
    """What is worked out along the way, such as the climatology, is kept for later requests."""

    def __init__(
        self, pairs: Pairs, options: Options, hints: Hints, made: Supply | None = None
    ) -> None:
        """With ``options.anomalies``, the pairs are anomalies already."""
        self.options, self.hints, self._given, self._made = options, hints, pairs, made
        self.pairs, self.question = pose(pairs, options, hints)
        self.layout = Layout.of(self.pairs)

    @classmethod
    def of(cls, pairs: Pairs, options: Options, hints: Hints) -> Verification:
        """From pairs as they were matched."""
        for name, forecast in pairs.forecasts.items():
            if not forecast.values.size:
                raise PairingError(
                    f"{name!r} has no values: its shape is {dict(forecast.values.sizes)}."
                )
        return cls(
            anomalies.as_anomalies(pairs, options) if options.anomalies else pairs, options, hints
        )

    def changed(
        self, options: Options | None = None, forecasts: Mapping[str, Forecast] | None = None
    ) -> Verification:
        """The same cases with other options, or other forecasts, and their events settled.

        The climatology is kept if the options that made it are.
        """
        options = options or self.options
        if options.anomalies != self.options.anomalies:
            raise OptionError("Anomalies change the cases themselves. Call verify again for that.")
        pairs = (
            self._given if forecasts is None else replace(self._given, forecasts=dict(forecasts))
        )
        same = all(
            getattr(options, key) is getattr(self.options, key)
            for key in ("weights", "base_period")
        )
        return Verification(
            pairs, options, replace(self.hints, thresholds=True), self.supply if same else None
        )

    @cached_property
    def supply(self) -> Supply:
        """The fields made so far."""
        return Supply(self.pairs, self.layout, self.options, self._made)

    @property
    def places(self) -> tuple[Hashable, ...]:
        """What to group by for a map; nothing, if there is only one place."""
        layout = self.layout
        if any(layout.sizes[dim] > 1 for dim in layout.place_dims):
            return layout.place_dims
        located = [name for name in ("station", "lat", "lon") if name in layout.coords]
        keys = located[:1] if "station" in located else located
        return tuple(keys) if any(len(set(layout.coords[k].values.flat)) > 1 for k in keys) else ()

    def grouping(self, by: Names | None) -> tuple[Hashable, ...]:
        """What ``by`` stands for."""
        known = [*self.layout.dims, *self.layout.coords]
        if by is None:
            lead = self.layout.coords.get("lead")
            leads = "lead" in self.layout.dims or (lead is not None and lead.ndim > 0)
            return (*self.pairs.quantities, *["lead"] * leads)
        spelt = {str(name).lower(): name for name in known}
        keys = (
            key if key in known else spelt.get(str(key).lower(), str(key).lower())
            for key in names(by)
        )
        return tuple(key for key in keys if key != "none")

    def tasks(self, request: Request) -> list[Task]:
        """The scores of a request, for each forecast and event."""
        forecasts, question = self.pairs.forecasts, self.question
        usual = request.scores is None
        scores = (
            choice.usual_scores(forecasts, question)
            if usual
            else choice.look_up(request.scores or ())
        )
        tasks = []
        for score in scores:
            found = list(choice.tasks_for(score, forecasts, question))
            if not (found or usual or request.lenient):
                raise choice.unsuited(score, forecasts, question)
            tasks += found
        if usual and not tasks:
            raise choice.unsuited(choice.look_up(["brier"])[0], forecasts, question)
        return tasks

    def find(self, *requests: Request, audited: bool = True) -> list[Findings]:
        """Answer all the requests with one pass over the data."""
        orders = [self.order(request) for request in requests]
        tasks = [task for order in orders for task in (*order.scores, *order.diagrams)]
        referred, question = self._is_referred(tasks), self._narrowed(tasks)
        self.supply.provide(question, tasks, referred, by_lead="lead" in orders[0].by)
        orders = [
            self._settled(*each, question, referred) for each in zip(orders, requests, strict=True)
        ]
        job = Job(
            setting_for(question, self.pairs.forecasts, self.options.anomalies),
            self.supply.fields,
            common=self.options.common,
            referred=referred,
            audited=audited,
            place_axes=self.layout.place_axes,
        )
        return Passes(self.pairs, self.layout, self.options, job).run(orders)

    def each_case(
        self, name: str, statistics: Sequence[Statistic], needs: Sequence[str] = ()
    ) -> list[Field]:
        """One forecast's statistics for every case that it has, with or without an observation."""
        tasks = [Task(name, Score("", np.asarray, (), Means(()), frozenset(needs)), None)]
        question = self._narrowed(tasks)
        self.supply.provide(question, tasks, referred=False, by_lead=False)
        return self.supply.each_case(name, statistics, question)

    @cached_property
    def widened(self) -> Verification:
        """With events and categories settled, even if the first scores needed none."""
        return self if self.question.events else self.changed()

    def order(self, request: Request) -> Order:
        """A request, spelt out."""
        diagrams = [
            task
            for name in request.diagrams
            for task in choice.tasks_for(DIAGRAMS[name].score, self.pairs.forecasts, self.question)
        ]
        by, tasks = self.grouping(request.by), self.tasks(request)
        if taken := {"event", "forecaster"}.intersection(by):
            raise OptionError(f"Results have a dimension {taken.pop()!r} already. Rename this one.")
        return Order(
            by, tasks, diagrams, [], request.intervals, request.comparisons and self.options.common
        )

    def _is_referred(self, tasks: Sequence[Task]) -> bool:
        """Whether the reference takes part: a skill score needs it, or the user named it."""
        reference = self.question.reference
        if reference == "trend" and not self.question.rival and self.supply.record.clock is None:
            raise OptionError("A trend needs valid times, and these cases have no dates.")
        named = self.options.reference is not None and (
            self.question.rival or reference not in CLIMATES
        )
        return named or any("reference" in task.score.needs for task in tasks)

    def _settled(self, order: Order, request: Request, question: Question, referred: bool) -> Order:
        """With what only the climatology can tell: which scores add something, or can be tested."""
        tasks, flattered = order.scores, self._flattered(question) if request.intervals else set()
        if request.scores is None:
            tasks = choice.worth_showing(
                tasks, self.pairs.forecasts, *self.supply.climates_differ(question), flattered
            )
        tasks = guarded(tasks, self.pairs.forecasts, question, flattered)
        compared = self._reference_tasks(tasks) if request.comparisons and referred else []
        return replace(order, scores=tasks, references=compared)

    def _flattered(self, question: Question) -> set[str]:
        """The forecasts that gain from the errors of the edges at which they are read."""
        if self.options.anomalies or not self.supply.estimated_edges(question):
            return set()
        return {name for name, f in self.pairs.forecasts.items() if view_of(f).of_values}

    def _reference_tasks(self, tasks: Sequence[Task]) -> list[Task]:
        """The reference's own scores, on each forecast's cases. A rival has its own already."""
        reference = self.question.reference
        if self.question.rival:
            return []
        found = []
        for task in tasks:
            score, total = task.score, task.score.total
            plain = score.name in ("mae", "bias") and reference == "persistence"
            if isinstance(total, Means) and (score.fair_to_climate or plain):
                referred = Means(tuple(map(of_reference, total.statistics)))
                found.append(replace(task, score=replace(score, total=referred)))
        return found

    def _narrowed(self, tasks: Sequence[Task]) -> Question:
        """Without what no task uses, since terciles alone cost a climatology."""
        question, needs = self.question, {need for task in tasks for need in task.score.needs}
        if "base rate" in needs:
            question = replace(question, local=True)
        if "categories" in needs or not question.events:
            return question
        if not needs & {"event", "cuts"}:
            return replace(question, events=(), edges=None)
        idle = question.stated_events and not question.stated_edges
        return replace(question, edges=None) if idle else question
