"""Which scores are mapped, and for which forecasters, leads and seasons."""

from collections.abc import Iterator
from functools import partial

from verif.plots.geography import is_located
from verif.plots.maps import Atlas
from verif.report import captions
from verif.report.figures import curves
from verif.report.parts import Block, Choices, Picture
from verif.report.survey import Survey

MOST_LEADS, MOST_EVENTS = 3, 3
SEASONAL_PANELS, PANELS_A_FIGURE = 260, 4
"""About how many small maps a page has time for, and what each figure costs besides."""

Atlases = dict[str, Atlas]
"""The scores that are mapped side by side."""


def blocks(survey: Survey) -> Iterator[Block]:
    """A map for each forecaster, and then each forecaster's seasons."""
    groups = _groups(survey, "maps", across="forecaster")
    if not groups:
        return
    first = next(atlas.data for group in groups.values() for atlas in group.values())
    if not is_located(first):
        yield Block("By place", curves(survey, "maps", first.score, survey.views["maps"].by[-1]))
        return
    crowded = len(survey.forecasters) > 1
    pictures: list = [
        picture
        for title, group in groups.items()
        for picture in _pictures(survey, group, {"Map": title} if crowded else {})
    ]
    pooled = "lead" in survey.views and "lead" not in first.dims
    yield Block("", pictures, f"These maps pool {survey.all_leads}." * pooled, "wide" * crowded)
    seasonal: list = list(_seasonal(survey))
    shown = {picture.when["Forecaster"] for picture in seasonal}
    note = f"For the best {len(shown)} of the forecasters." * (len(shown) < len(survey.ranking))
    yield Block("By season", seasonal, note, "wide")


def _groups(survey: Survey, view: str, across: str) -> dict[str, Atlases]:
    """Each under the name that selects it."""
    errors = [survey.loss or ""] * survey.is_short
    wanted = [errors, survey.leading, ["roc_area", "local_roc_area"], ["msss", "acc"]]
    groups: dict[str, Atlases] = {}
    for scores in (*wanted, ["bias", "normalised_distance"]):
        new = [score for score in scores if all(score not in own for own in groups.values())]
        if found := [data for score in new if (data := survey.estimates(view, score)) is not None]:
            title = " and ".join(data.title for data in found)
            groups[title] = {data.score: Atlas(data, across) for data in found}
    return groups


def _seasonal(survey: Survey) -> Iterator[Picture]:
    """The best has every score and some leads; its rivals, the first lead while there is room."""
    groups, room = _groups(survey, "seasonal maps", across="season"), SEASONAL_PANELS
    wanted = [(name, title, MOST_LEADS) for name in survey.ranking[:1] for title in groups]
    wanted += [(name, title, 1) for title in groups for name in survey.ranking[1:]]
    for name, title, leads in wanted:
        if room > 0 or leads > 1:
            chosen = {"Forecaster": name, "Map": title}
            for picture in _pictures(survey, groups[title], chosen, leads):
                room -= survey.views["seasonal maps"].n.sizes["season"] + PANELS_A_FIGURE
                yield picture


def _pictures(
    survey: Survey, group: Atlases, chosen: Choices, leads: int = MOST_LEADS
) -> Iterator[Picture]:
    """Each event's map stands beside the others."""
    for score, atlas in group.items():
        data, caption = atlas.data, captions.of_map(atlas.data)
        for when, at in survey.choices(data, lead=leads, event=MOST_EVENTS):
            if "Forecaster" in chosen and "forecaster" in data.dims:
                at["forecaster"] = chosen["Forecaster"]
            if data["value"].sel(at).notnull().any():
                name = "-".join([score, "map", when.pop("Event", "")]).rstrip("-")
                name += "-by-season" * (atlas.across == "season")
                yield Picture(name, partial(atlas.draw, **at), caption, chosen | when, is_map=True)
