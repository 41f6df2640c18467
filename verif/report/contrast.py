"""Whether a few rivals differ significantly, in a line for each pair."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from verif.inference import Estimate

if TYPE_CHECKING:
    from verif.api import Result

DECIDING = ("crps", "wis", "rps", "brier", "mae", "rmse")
"""Penalties, of which the first that both rivals have decides."""
MOST_RIVALS = 3


def contrasts(result: Result) -> Iterator[str]:
    """From the paired differences, which overlapping intervals say nothing about."""
    if len(result.forecasters) > MOST_RIVALS:
        return
    labeller, said = result._labeller, set()
    differences = labeller.findings.differences
    usable = [(line, rival) for line, rival in differences if rival and line[1] in DECIDING]
    for line, rival in sorted(usable, key=lambda key: DECIDING.index(key[0][1])):
        (name, score, event), found = line, Estimate(*differences[line, rival])
        if (name, rival) in said or not (tested := np.isfinite(found.p_value).sum()):
            continue
        said.add((name, rival))
        marked = np.ravel(found.value)[np.ravel(labeller.discoveries(found.p_value))]
        (losses, second), (wins, first) = sorted(
            [((marked > 0).sum(), rival), ((marked < 0).sum(), name)]
        )
        by = f"By {score}{f' {event}' if event else ''},"
        if not wins:
            yield f"{by} {name} and {rival} do not differ significantly."
        else:
            where = f" in {wins:,} of {tested:,} groups" * int(tested > 1)
            worse = f", and worse in {losses:,}" * bool(losses)
            yield f"{by} {first} is significantly better than {second}{where}{worse}."
