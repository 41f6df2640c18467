"""Why a hindcast lacks forecasts or categories, in words for the audit.

The verification counts the cases that are dropped. These notes only explain its counts.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from verif.audit import Entry
from verif.hindcast.folds import Case
from verif.hindcast.study import Study
from verif.kinds.forecast import Array


def masked(study: Study, too_short: Array, too_dry: Array) -> Iterator[Entry]:
    """The places that some fold gave no forecast, or no categories."""
    rules, places = study.rules, study.predictand.places
    for words, which in {
        f"with under {rules.fewest_years} training years in a season, and no forecast": too_short,
        f"too dry for {rules.categories} categories in a season, and so without edges": too_dry,
    }.items():
        if which.any():
            yield Entry("noted", f"places {words}", int(which.sum()), places.names(which))


def only_trained_on(study: Study, years: range) -> Iterator[Entry]:
    """The observations that are kept for the climatology's sake."""
    whole = study.fold()
    others = {Case(year, target) for year in years for target in study.targets} - {*study.cases}
    if count := sum(int(np.isfinite(whole.observed(*case)).sum()) for case in others):
        yield Entry(
            "noted",
            f"that {count:,} of the cases without a forecast are outside the study's years, and "
            "only serve the climatology",
        )


def lacking(missing: Mapping[str, Counter[str]]) -> Iterator[Entry]:
    """What each forecaster lacked, with those that lacked the same together."""
    names = defaultdict(list)
    for name, counts in missing.items():
        lacks = tuple(lack.rstrip(".") for lack in counts)
        names[counts.total(), lacks if len(lacks) < 3 else (lacks[0], "...", lacks[-1])].append(
            name
        )
    for (count, lacks), alike in names.items():
        if count:
            words = f"seasons that {', '.join(alike)} lacked the data to forecast"
            yield Entry("noted", words, count, lacks)
