"""What no peer has: every score on its own, and how time grows with cases and members."""

import math
from functools import partial

from inputs import Inputs, Shape
from timing import best_times, heading, ms, row

import verif
from verif import registry

SLOWEST_SHOWN = 8


def call(name, inputs):
    """A score on the kind of forecast that it is meant for."""
    suits = registry.get("scores", name).suits(verif.Ensemble(inputs.ensemble))
    reference = "persistence" if name == "wis_skill" else None
    forecast = inputs.ensemble if suits else inputs.quantiles
    return partial(getattr(verif, name), forecast, inputs.observed, reference=reference)


def every_score():
    names = sorted(set(registry.offers("scores").items) - {"next_outlier_excess"})
    small, large = (
        best_times({name: call(name, inputs) for name in names}, budget=0.2, most=3)
        for inputs in (Inputs(Shape(2_000)), Inputs(Shape()))
    )
    ranked = sorted(names, key=large.get, reverse=True)
    heading("Every score", "Score", "2,000 cases, ms", "720,000 cases, ms")
    for name in ranked[:SLOWEST_SHOWN]:
        row(f"`{name}`", ms(small[name]), ms(large[name]))
    middle = (sorted(times.values())[len(names) // 2] for times in (small, large))
    row(f"The median of all {len(names)}", *map(ms, middle))


def options():
    choices = {
        "none": {},
        **{f"`{key}={value!r}`": {key: value} for key, value in OPTIONS},
    }

    def times(inputs):
        runners = {
            name: partial(verif.verify, inputs.ensemble, inputs.observed, **given)
            for name, given in choices.items()
        }
        return best_times(runners, budget=1, most=3)

    small, large = times(Inputs(Shape(2_000))), times(Inputs(Shape()))
    heading("The usual scores", "Options of `verify`", "2,000 cases, ms", "720,000 cases, ms")
    for name in choices:
        row(name, ms(small[name]), ms(large[name]))


def members():
    heading("Members", "Members", "`verif.crps` of 36,000 cases, ms", "For each m log m, ns a case")
    for size in (5, 51, 200, 1000, 5000):
        inputs = Inputs(Shape(36_000, members=size))
        [seconds] = best_times({size: call("crps", inputs)}).values()
        row(f"{size:,}", ms(seconds), f"{seconds / 36_000 / (size * math.log2(size)) * 1e9:.2f}")


OPTIONS = [
    ("by", "lat,lon"),
    ("anomalies", True),
    *(("reference", name) for name in ("sample", "persistence", "trend")),
    *(("calibrate", name) for name in ("mean-variance", "isotonic", "relabelling")),
]


def run(only=""):
    for part in (every_score, options, members):
        if only in part.__name__:
            part()
