"""Each score beside the fastest peer that gives the same answer."""

from functools import partial

import numpy as np
import peers
from distributions import DISTRIBUTIONS
from inputs import Inputs, Shape
from timing import best_times, heading, ms, row

OF_ENSEMBLES, OF_OTHERS = peers.ENSEMBLES, peers.POINTS + peers.PROBABILITIES
EVERYTHING = [
    *OF_ENSEMBLES,
    *peers.MORE_ENSEMBLES,
    *OF_OTHERS,
    *peers.MORE_POINTS,
    *peers.MORE_PROBABILITIES,
    *DISTRIBUTIONS,
]
PLAN = {
    Shape(1_000): EVERYTHING,
    Shape(): EVERYTHING,
    Shape(7_200_000): OF_ENSEMBLES + OF_OTHERS,
    Shape(members=5): OF_ENSEMBLES,
    Shape(36_000, members=1000): OF_ENSEMBLES,
    Shape(dtype="float64"): OF_ENSEMBLES + OF_OTHERS,
    Shape(member_axis="first"): OF_ENSEMBLES,
    Shape(member_axis="last"): OF_ENSEMBLES,
    Shape(values="gaps"): OF_ENSEMBLES + OF_OTHERS,
    Shape(values="mostly zeros"): OF_ENSEMBLES + peers.POINTS,
    Shape(by="lead"): OF_ENSEMBLES + OF_OTHERS,
    Shape(by="month"): OF_ENSEMBLES,
    Shape(by="map"): OF_ENSEMBLES + OF_OTHERS,
    Shape(999_999, members=23, grid=(333_333, 1, 3)): OF_ENSEMBLES + OF_OTHERS,
    Shape(131_406, members=200, member_axis="last", grid=(2, 181, 363)): OF_ENSEMBLES,
}


def agreeing(race, inputs):
    """The peers that can take this input and give our answer."""
    expected, found = np.ravel(race.ours(inputs)), {}
    for name, run in race.peers.items():
        try:
            answer = np.ravel(run(inputs))
        except (NotImplementedError, ValueError):
            continue
        if answer.shape == expected.shape and np.allclose(
            answer, expected, atol=race.tolerance, equal_nan=True
        ):
            found[name] = run
    return found


def run(only=""):
    heading(
        "Single scores",
        "Input",
        "Score",
        "verif, ms",
        "Fastest peer",
        "ms",
        "Ratio",
        "Against one reading",
        "",
    )
    for shape, races in PLAN.items():
        inputs = Inputs(shape)
        for race in (race for race in races if only in f"{shape}: {race.name}"):
            rivals = agreeing(race, inputs)
            small = shape.cases <= 1_000
            if small:
                rivals = {name: run for name, run in rivals.items() if name in peers.XARRAY_PEERS}
            if not rivals:
                if not small:
                    row(shape, race.name, "", "none agrees", "", "", "", "")
                continue
            arrays = [getattr(inputs, name).values for name in race.reads]
            runners = {
                name: partial(run, inputs) for name, run in {"verif": race.ours, **rivals}.items()
            }
            times = best_times(
                runners | {"reading": lambda arrays=arrays: [a.max() for a in arrays]}
            )
            peer = min(rivals, key=times.get)
            ratio, reading = times[peer] / times["verif"], times["verif"] / times["reading"]
            met = ratio >= 1 if small else ratio >= 2 or reading <= 1.5
            row(
                shape,
                race.name,
                ms(times["verif"]),
                peer,
                ms(times[peer]),
                f"{ratio:.1f}",
                "" if small else f"{reading:.1f}",
                "" if met else "**short**",
            )
