"""Which scores each forecast gets."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from verif import registry
from verif.errors import OptionError, PluginError
from verif.kinds import Distribution, Ensemble, Event, Forecast, Point
from verif.scores import Score
from verif.scores.declaration import has_mean
from verif.totals.ledger import Entry
from verif.totals.question import Question
from verif.verification.posing import answers

SMALL_ENSEMBLE = 30

OF_VALUES = (
    "crps fair_crps crpss fair_crpss wis coverage_50 coverage_90 bias mae rmse msss "
    "correlation acc spread_error outlier_excess"
)
OF_CATEGORIES = "rps fair_rps rpss fair_rpss leps_skill"
OF_EVENTS = (
    "brier fair_brier bss fair_bss brier_reliability brier_resolution local_brier_resolution "
    "brier_uncertainty roc_area local_roc_area ets local_ets tss local_tss frequency_bias"
)
OF_POINTS = "bias mae rmse msss correlation acc ets local_ets tss local_tss frequency_bias"


@dataclass(frozen=True, eq=False)
class Task:
    """One score of one forecast, for one event or for none."""

    forecast: str
    score: Score
    """In the form that suits the forecast."""
    event: Event | None
    testable: bool = True
    witness: "Task | None" = None
    """Another score, which must show significant skill too if this one is to."""
    """Whether a forecast without skill would get the score's null value."""

    @cached_property
    def entry(self) -> Entry:
        """The total that it is made from."""
        return Entry(self.forecast, self.event, self.score.total)


def look_up(names: Sequence[str | Score]) -> list[Score]:
    """Registered scores by name. A Score stands for itself, and so does its function."""
    return [
        name if isinstance(name, Score) else _registered(str(getattr(name, "__name__", name)))
        for name in names
    ]


def usual_scores(forecasts: Mapping[str, Forecast], question: Question) -> list[Score]:
    """The usual set for these kinds of forecast, with every local twin and fair score."""
    if all(isinstance(forecast, Point) for forecast in forecasts.values()):
        names = OF_POINTS.split()
    else:
        names = f"{OF_VALUES} {OF_CATEGORIES} {OF_EVENTS}".split()
    if question.outcomes:
        names = [name for name in names if name in OF_EVENTS.split()]
    if not any(isinstance(forecast, Ensemble | Distribution) for forecast in forecasts.values()):
        names = [name for name in names if "crps" not in name]
    return look_up(names)


def worth_showing(
    tasks: Sequence[Task],
    forecasts: Mapping[str, Forecast],
    means_differ: bool,
    rates_differ: bool,
    flattered: Set[str],
) -> list[Task]:
    """The usual scores, less the twins and fair scores that would only repeat the plain ones."""
    sizes = [f.values.sizes["member"] for f in forecasts.values() if isinstance(f, Ensemble)]
    small = any(1 < size <= SMALL_ENSEMBLE for size in sizes)

    def adds_something(task: Task) -> bool:
        name = task.score.name
        at_quantile = task.event.level.quantile if task.event else "categories" in task.score.needs
        if name.startswith("fair_"):
            return small or bool(flattered and at_quantile and name.endswith("ss"))
        if "base rate" in task.score.needs:
            return rates_differ or bool(flattered and at_quantile)
        return means_differ or name != "acc"

    return list(filter(adds_something, tasks))


def tasks_for(
    score: Score, forecasts: Mapping[str, Forecast], question: Question
) -> Iterator[Task]:
    """A task for each forecast and event that the score suits."""
    for name, forecast in forecasts.items():
        form = score.form_for(forecast, question)
        if form is None or not _referable(form, _rival(forecasts, question), question):
            continue
        if "event" in form.needs:
            reference = _rival(forecasts, question) if "reference" in form.needs else None
            for event in question.events:
                if all(answers(f, question, event) for f in (forecast, reference) if f is not None):
                    yield Task(name, form, event)
        elif "categories" not in form.needs or answers(forecast, question, None):
            yield Task(name, form, None)


def unsuited(score: Score, forecasts: Mapping[str, Forecast], question: Question) -> OptionError:
    """Why no forecast can be given a score."""
    kinds = " or ".join(sorted({forecast.kind for forecast in forecasts.values()}))
    if not any(score.form_for(forecast, question) for forecast in forecasts.values()):
        wanted = ", ".join(kind.__name__.lower() for kind in score.kinds)
        return OptionError(
            f"{score.name} is a score of {wanted.replace('central', 'point or mean')} forecasts, "
            f"but this is a {kinds} forecast. Choose another score, or say what the values are "
            "with --as, or in Python with a kind such as verif.Ensemble(values, dim=...)."
        )
    if not _referable(score, _rival(forecasts, question), question):
        return OptionError(f"The reference {question.reference!r} cannot be given {score.name}.")
    if "event" not in score.needs:
        return OptionError(
            f"{score.name} needs categories that the forecast has probabilities for."
        )
    return OptionError(
        f"This {kinds} forecast has no probability for {', '.join(map(str, question.events))}. "
        "The event must be the forecast's own, or lie on an edge between its categories."
    )


def _rival(forecasts: Mapping[str, Forecast], question: Question) -> Forecast | None:
    return forecasts[question.reference] if question.rival else None


def _referable(score: Score, rival: Forecast | None, question: Question) -> bool:
    if rival is None or "reference" not in score.needs:
        return True
    if "reference mean" in score.needs and not has_mean(rival):
        return False
    return (score.suits(rival) or (isinstance(rival, Point) and Ensemble not in score.kinds)) and (
        "categories" not in score.needs or answers(rival, question, None)
    )


def _registered(name: str) -> Score:
    offered = registry.offers("scores")
    score = registry.get("scores", name if name in offered.items else name.lower())
    if not isinstance(score, Score):
        raise PluginError(
            f"The plugin {offered.plugins[name]!r} must declare {name!r} with @verif.score."
        )
    return score if name not in offered.items or score.name == name else score.renamed(name)
