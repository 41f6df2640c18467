"""Keeps a forecast of values from passing off the errors of estimated edges as its skill.

It sees where a sample has put a quantile wrongly, and so foretells the category a little.
"""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

import numpy as np

from verif.inference import Estimate
from verif.kinds import Forecast
from verif.totals.cases import view_of
from verif.totals.question import CLIMATES, Question
from verif.verification.choice import Task

WITNESSES = ("bss", "rpss")
"""No score can allow for the errors of stored edges, but these gain little from them."""


def guarded(
    tasks: Sequence[Task],
    forecasts: Mapping[str, Forecast],
    question: Question,
    flattered: Set[str],
) -> list[Task]:
    """The tasks, with no test that edges could pass. ``flattered`` gain from the climatology's."""
    stored = any(forecast.edges is not None for forecast in forecasts.values())
    against_climate = question.reference in CLIMATES and not question.rival
    witnesses = {(t.forecast, t.event): t for t in tasks if t.score.name in WITNESSES}

    def guard(task: Task) -> Task:
        score, name = task.score, task.forecast
        if not _reads_quantiles(task, question):
            return task
        if stored and view_of(forecasts[name]).of_values:
            if score.name in WITNESSES or score.no_skill is None:
                return task
            witness = witnesses.get((name, task.event)) or witnesses.get((name, None))
            if witness and against_climate:
                return replace(task, witness=witness)
        elif name not in flattered or score.name.startswith("fair_") or "base rate" in score.needs:
            return task
        return replace(task, testable=False)

    return [*map(guard, tasks)]


def corroborated(own: Estimate, task: Task, witness: Estimate) -> Estimate:
    """Where a score shows skill, its p-value is no smaller than its witness's."""
    skilful = (own.value - (task.score.no_skill or 0)) * task.score.direction > 0
    doubt = np.where(witness.value > 0, witness.p_value, 1)
    return own._replace(p_value=np.where(skilful, np.maximum(own.p_value, doubt), own.p_value))


def _reads_quantiles(task: Task, question: Question) -> bool:
    if task.event is not None:
        return task.event.level.quantile
    edges = question.edges
    return "categories" in task.score.needs and edges is not None and edges.climatological
