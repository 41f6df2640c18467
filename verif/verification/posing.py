"""Settles which events and categories are scored, from the options and the data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from verif.errors import OptionError, unknown
from verif.kinds import Categories, Edges, Event, Forecast, Level, Point, Probability
from verif.pair import Pairs
from verif.scores import Score
from verif.totals.question import REFERENCES, Question, lower_side
from verif.totals.storage import is_lazy
from verif.verification.options import Options

OUTCOME = Event(">", Level(0))
TERCILES = Edges.equally_likely(3)
NEAR = 0.0051  # So that q0.67 is the upper tercile.


@dataclass(frozen=True)
class Hints:
    """What the call says, besides its options, about what its numbers are."""

    scores: Sequence[Score] | None = None
    """Those first asked for."""
    bare: bool = False
    """Whether the user named no kind."""
    peek: bool = True
    """Whether lazy values may be looked at."""
    thresholds: bool = False
    """Whether to settle events and categories even if those scores need none."""


def pose(pairs: Pairs, options: Options, hints: Hints) -> tuple[Pairs, Question]:
    """The question, and the pairs with each forecast as the kind that it turned out to be."""
    reference, scores = options.reference or "climatology", hints.scores
    if reference not in (*REFERENCES, *pairs.forecasts):
        raise unknown("reference", reference, [*REFERENCES, *pairs.forecasts])
    question = Question(
        reference=reference,
        rival=options.reference in pairs.forecasts,
        stated_events=bool(options.events),
        drop_full_ties=options.drop_full_ties,
    )
    forms = [form for score in scores or () for form in (score, *(v for _, v in score.variants))]
    needs = {need for form in forms for need in form.needs}
    if scores is not None and not hints.thresholds and not needs & {"event", "categories"}:
        return pairs, question
    values = _Peek(hints.peek)
    pairs, edges = _edges(pairs, options, values)
    events = options.events or _own_events(pairs)
    unnamed = [f for f in pairs.forecasts.values() if isinstance(f, Probability) and not f.event]
    only_categories = any("categories" in score.needs for score in scores or ())
    outcomes = not (events or edges or only_categories) and (
        bool(unnamed) or _are_outcomes(pairs, hints, values)
    )
    # Where the observations are fractions too, such as of cloud, so are the forecasts.
    alike = not outcomes and hints.bare and len(events) == 1 and values.fractional(pairs.observed)
    points = any(isinstance(forecast, Point) for forecast in pairs.forecasts.values())
    if points and (outcomes or (hints.bare and len(events) == 1 and scores and not alike)):
        pairs = _as_probabilities(pairs, scores, values, outcomes)
    if edges is not None and not events and unnamed:
        events = edges.outer_events
    if outcomes:
        return pairs, replace(question, events=(OUTCOME,), outcomes=True)
    stated, edges = edges is not None, edges or TERCILES
    events = tuple(_snapped(event, edges) for event in events) or edges.outer_events
    if unnamed and len(events) > 1:
        raise OptionError("These probabilities are for one event. Say which with one --event.")
    return pairs, replace(
        question, events=tuple(dict.fromkeys(events)), edges=edges, stated_edges=stated
    )


def answers(forecast: Forecast, question: Question, event: Event | None) -> bool:
    """Whether a forecast gives the probability of an event, or with none, of the categories."""
    if isinstance(forecast, Probability):
        own = forecast.event or question.events[0]
        return event is not None and lower_side(_snapped(own, question.edges)) == lower_side(event)
    if question.edges is None:
        return event is not None and not isinstance(forecast, Categories)
    if isinstance(forecast, Categories):
        levels = (forecast.categories or question.edges).levels
        wanted = question.cuts[: question.edges.count - 1] if event is None else [event]
        return all(
            cut.level in levels
            and (cut.level.quantile or cut.strict == (cut.level in forecast.strict))
            for cut in wanted
        )
    return True


class _Peek:
    def __init__(self, lazy_too: bool) -> None:
        self.lazy_too = lazy_too

    def within(self, array: xr.DataArray, low: int, high: int, whole: bool = True) -> bool:
        """Whether all values lie in a range and, if asked, are whole numbers."""
        if is_lazy(array.data) and not self.lazy_too:
            return False
        corner = array.data[tuple(slice(16) for _ in array.shape)]
        for values in (corner, array.data):  # The corner nearly always settles it.
            stray = (values < low) | (values > high) | (whole and values > np.floor(values))
            if bool(np.any(stray)):
                return False
        return True

    def fractional(self, array: xr.DataArray) -> bool:
        """Whether all values lie from 0 to 1, and some between."""
        return self.within(array, 0, 1, whole=False) and not self.within(array, 0, 1)


def _are_outcomes(pairs: Pairs, hints: Hints, values: _Peek) -> bool:
    """Whether the observations are only 0 and 1, and not just those of a place that stayed dry."""
    observed, forecasts = pairs.observed, pairs.forecasts.values()
    if is_lazy(observed.data) and not hints.peek:  # The likelier guess, checked on computing.
        of_chances = all(Probability in score.kinds for score in hints.scores or ())
        return observed.dtype.kind in "biu" or (
            of_chances and all(isinstance(f, Point) for f in forecasts)
        )
    if not values.within(observed, 0, 1):
        return False
    return not values.within(observed, 0, 0) or all(
        values.within(f.values, 0, 1, whole=False) for f in forecasts
    )


def _edges(pairs: Pairs, options: Options, values: _Peek) -> tuple[Pairs, Edges | None]:
    """The categories that the user or a forecast names."""
    edges = options.edges or next(
        (f.categories for f in pairs.forecasts.values() if f.categories), None
    )
    if not any(isinstance(forecast, Categories) for forecast in pairs.forecasts.values()):
        return pairs, edges
    forecasts = dict(pairs.forecasts)
    for name, forecast in pairs.forecasts.items():
        if not isinstance(forecast, Categories) or forecast.categories:
            continue
        count = forecast.values.sizes["category"]
        if edges is not None and edges.count != count:
            raise OptionError(
                f"{name!r} has probabilities for {count} categories, but --categories "
                f"{edges} makes {edges.count}."
            )
        numbered_from_one = forecast.values["category"].values[0] == 1
        firsts = (
            first
            for first in ((1, 0) if numbered_from_one else (0, 1, -(count // 2)))
            if values.within(pairs.observed, first, first + count - 1)
        )
        first = next(firsts, None) if edges is None or edges.climatological else None
        if first is not None:
            pairs.audit.assumed(f"that the observations are category numbers, from {first}")
            between = np.arange(count - 1) + first + 0.5
            if edges is None:
                edges = Edges.parse(between)
            else:
                forecasts[name] = forecast.with_parts(edges=xr.DataArray(between, dims="edge"))
        elif edges is None:
            edges = Edges.equally_likely(count)
            pairs.audit.assumed(f"that the {count} categories are equally likely, lowest first")
    return replace(pairs, forecasts=forecasts), edges


def _own_events(pairs: Pairs) -> tuple[Event, ...]:
    forecasts = pairs.forecasts.values()
    return tuple(
        dict.fromkeys(f.event for f in forecasts if isinstance(f, Probability) and f.event)
    )


def _as_probabilities(
    pairs: Pairs, scores: Sequence[Score] | None, values: _Peek, outcomes: bool
) -> Pairs:
    """Values from 0 to 1 are probabilities, if only scores of probabilities are asked for."""
    if not all(Probability in score.kinds for score in scores or ()):
        return pairs
    forecasts = dict(pairs.forecasts)
    for name, forecast in pairs.forecasts.items():
        if not (isinstance(forecast, Point) and values.within(forecast.values, 0, 1, whole=False)):
            continue
        if not (outcomes and values.within(forecast.values, 0, 1)):  # Else yes or no.
            forecasts[name] = Probability(forecast.values)
            pairs.audit.assumed(f"that the values of {name!r} are probabilities")
    return replace(pairs, forecasts=forecasts)


def _snapped(event: Event, edges: Edges | None) -> Event:
    """A quantile that is an edge to two decimals is that edge."""
    if event.level.quantile and edges is not None and edges.climatological and edges.count < 10:
        for level in edges.levels:
            if abs(level.value - event.level.value) < NEAR:
                return Event(event.relation, level)
    return event
