"""Which forecaster is best, and whether that could be chance."""

from collections.abc import Iterator

import pandas as pd

from verif.kinds import Point
from verif.report.prose import MOST_NAMED, at_lead, called, listed, with_interval
from verif.report.survey import Survey

LEVEL, TIE = 0.05, 1e-12


def margins(survey: Survey) -> pd.DataFrame:
    """For each rival, the ``margin`` by which the best beats it, its limits and ``p_value``."""
    rows, found = [], survey.estimates("contest", survey.ranked_by or "")
    if found is not None:
        table = survey.views["contest"].comparisons.dropna(subset="difference")
        for key, label in {"score": found.score, **survey.quantity}.items():
            table = table[table[key] == label]
        leader, *others = survey.ranking
        for rival in others:
            pair = table[table[["forecaster", "against"]].isin([leader, rival]).all(axis=1)]
            for row in pair[pair["forecaster"] != pair["against"]].head(1).itertuples():
                sign = found.direction * (1 if row.forecaster == leader else -1)
                limits = sorted([sign * row.low, sign * row.high])
                rows.append((rival, sign * row.difference, *limits, row.p_value))
    return pd.DataFrame(rows, columns=["rival", "margin", "low", "high", "p_value"])


def best(survey: Survey) -> Iterator[str]:
    """The best by one score on common cases, against its nearest rival and then the rest."""
    found = survey.estimates("contest", survey.ranked_by or "")
    if found is None or (table := margins(survey)).empty:
        return
    leader, nearest = called(survey, survey.ranking[0]), table.iloc[0]
    score = found.title + f" over {survey.all_leads}" * ("lead" in survey.views)
    if survey.result.settings.get("cases") == "own":
        score = f"{found.title} on the cases that all have"
    if tied := [called(survey, name) for name in table["rival"][table["margin"].abs() < TIE]]:
        yield f"{listed([leader, *tied])} share the best {score}."
        return
    margin = with_interval(nearest["margin"], nearest["low"], nearest["high"], found.score_units)
    rival = called(survey, nearest["rival"])
    yield f"{leader} has the best {score}, ahead of {rival} by {margin}."
    yield _tested(survey, table)
    yield from _other_winners(survey)
    forecasts = survey.result.pairs.forecasts
    points = [name for name in survey.ranking if isinstance(forecasts[name], Point)]
    if 0 < len(points) < len(survey.ranking) and found.score not in ("mae", "msss"):
        yield f"The {found.title} takes a point forecast to be certain, which counts against it."


def _tested(survey: Survey, table: pd.DataFrame) -> str:
    close = [called(survey, name) for name in table["rival"][~(table["p_value"] < LEVEL)]]
    if table["p_value"].isna().all():
        return "There are too few independent times to test that."
    if len(table) == 1:
        return f"That difference is {'not ' * len(close)}significant."
    if not close:
        return "It is significantly better than every rival."
    others = listed(close, "or") if len(close) <= MOST_NAMED else f"{len(close)} of its rivals"
    return f"It is not significantly better than {others}."


def _other_winners(survey: Survey) -> Iterator[str]:
    found = survey.estimates("lead", survey.ranked_by or "")
    if found is None or survey.result.settings.get("cases") == "own":
        return
    merit = found.direction * found["value"].mean([dim for dim in found.dims if dim == "event"])
    leader = merit.sel(forecaster=survey.ranking[0], drop=True)
    behind = (merit.max("forecaster") - leader).dropna("lead")
    lost = behind["lead"][behind > TIE]
    if lost.size == 1:
        winner = merit.sel(lead=lost[0]).idxmax("forecaster").item()
        yield f"{at_lead(lost[0])}, {called(survey, winner)} scores better."
    elif lost.size:
        yield f"At {lost.size} of {behind.size} leads, another scores better."
