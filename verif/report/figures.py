"""Which curves and diagrams a kind of forecast gets, and at which events and leads."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from verif import plots
from verif.report import captions
from verif.report.cards import card_scores
from verif.report.parts import Block, Picture
from verif.report.requests import BRIER, CORP
from verif.report.survey import Survey
from verif.totals.table import MOST_DISTINCT

MOST_LEADS, MOST_THRESHOLD_LEADS, MOST_EVENTS = 5, 3, 6
ALL_LEADS = "All leads"
OF_SPREAD = ("spread_error", "coverage_90")


def skill(survey: Survey) -> Iterator[Block]:
    """Skill against lead, season and time."""
    # The ratios of spread stand with the diagnosis, and the Brier score repeats its skill.
    scores = [s for s in card_scores(survey) if s.removeprefix("local_") in captions.MEANINGS]
    scores = [s for s in (*scores, survey.loss) if s and s not in (*OF_SPREAD, "brier")]
    yield Block("Against lead", [each for s in scores for each in curves(survey, "lead", s)])
    view = "lead and season" if "lead" in survey.views else "season"
    seasons = [each for score in survey.leading for each in curves(survey, view, score, "season")]
    along = {"season": seasons, "time": list(_against_time(survey))}
    title = "Against " + " and ".join(name for name, pictures in along.items() if pictures)
    yield Block(title, seasons + along["time"])


def events(survey: Survey) -> Iterator[Block]:
    """Reliability, ROC, value and the Brier decomposition, for each event."""
    local = survey.local("value")
    value = "Local economic value" if local != "value" else "Economic value"
    pictures = [
        *_diagrams(survey, "rounded_reliability", "frequency", plots.reliability),
        *_diagrams(survey, "roc", "hit_rate", plots.roc),
        *_diagrams(survey, local, "face", plots.value, title=value),
        *_brier(survey),
    ]
    note = (
        "ROC curves gain from differences between places and seasons, and from errors in estimated "
        "edges. The local scores, on which the verdict rests, do not."
    )
    pools = local != "value" and any(picture.name == "roc" for picture in pictures)
    yield Block("Events", list(pictures), note * pools)


def spread(survey: Survey) -> Iterator[Block]:
    """Whether the forecasts' range matches their errors."""
    pictures: list = [
        *_diagrams(survey, "rank_histogram", "frequency", plots.rank_histogram),
        *_diagrams(survey, "pit", "frequency", plots.pit),
        *_diagrams(survey, "coverage", "frequency", plots.coverage),
        *_diagrams(survey, "spread_skill", "rmse", plots.spread_skill),
        *curves(survey, "lead", "outlier_excess"),
        *(curves(survey, "lead", "spread_error") or curves(survey, "lead", "coverage_90")),
    ]
    yield Block("Spread", pictures)


def thresholds(survey: Survey) -> Iterator[Block]:
    """Warnings by the central value, against the threshold."""
    pictures: list = []
    for score in survey.views["thresholds"].declarations if "thresholds" in survey.views else ():
        data = survey.estimates("thresholds", score)
        if data is not None and data.sizes["event"] > 1:
            for when, at in survey.choices(data, lead=MOST_THRESHOLD_LEADS):
                draw = partial(plots.thresholds, data, **at)
                pictures.append(
                    Picture(f"{score}-by-threshold", draw, captions.of_curve(data), when)
                )
    yield Block("Warnings against threshold", pictures)


def curves(survey: Survey, view: str, score: str, along: Any = "lead") -> list[Any]:
    """A score against one grouping, for some of its events and leads."""
    data = survey.estimates(view, score)
    if data is None or data.sizes[along] < 2:
        return []
    most = {"event": MOST_EVENTS} | ({} if along == "lead" else {"lead": MOST_LEADS})
    return [
        Picture(
            f"{score}-by-{along}",
            partial(plots.scores, data, along=along, **at),
            captions.of_curve(data),
            when,
        )
        for when, at in survey.choices(data, **most)
    ]


def _against_time(survey: Survey) -> Iterator[Picture]:
    data = survey.estimates("time", survey.skill or "")
    # The skill of a few cases is mostly the luck of the reference, so show their error instead.
    if data is None or data["n"].max() < 100:
        data = survey.estimates("time", survey.loss or "")
    if data is None:
        return
    along = survey.views["time"].by[-1]
    if along == "month":
        data = data.stack(date=["year", "month"])
        months = [f"{year}-{month:02}" for year, month in data["date"].values]
        data = (
            data.drop_vars(["date", "year", "month"])
            .rename(date="month")
            .assign_coords(month=months)
        )
    # A period that the archive barely touches, such as a last New Year's Day, would mislead.
    counts = data["n"].max([dim for dim in data["n"].dims if dim != along])
    data = data.isel({along: (counts > 0.2 * counts.where(counts > 0).median()).values})
    if data.sizes[along] > 1:
        pooled = (
            data.assign_attrs(heading=f"{data.title}, {survey.all_leads}")
            if "lead" in survey.views
            else data
        )
        for when, at in survey.choices(data, event=MOST_EVENTS):
            draw = partial(plots.scores, pooled, along=along, **at)
            yield Picture(f"{data.score}-by-{along}", draw, captions.of_curve(data), when)


def _diagrams(
    survey: Survey, name: str, column: str, plot: Callable[..., Any], **attrs: str
) -> Iterator[Picture]:
    """At some of the leads; and, where there are too many to offer each, at all together."""
    by_lead, pooled = survey.diagram("lead", name, column), None
    yes_or_no = plot is plots.value and not survey.views["pooled"].has_diagram("roc")
    caption = captions.DIAGRAMS["point_value" if yes_or_no else plot.__name__]
    if by_lead is None or by_lead.sizes["lead"] > MOST_LEADS:
        pooled = survey.diagram("pooled", name, column)
    for data in (pooled, by_lead):
        if data is None:
            continue
        for when, at in survey.choices(data, event=MOST_EVENTS, lead=MOST_LEADS):
            if data[column].sel(at).notnull().any():
                when |= {"Lead": ALL_LEADS} if data is pooled and by_lead is not None else {}
                yield Picture(
                    plot.__name__, partial(plot, data.assign_attrs(attrs), **at), caption, when
                )


def _brier(survey: Survey) -> Iterator[Picture]:
    corp = _rows_are_thin(survey) and survey.estimates(survey.by_lead, CORP[0]) is not None
    found = (survey.estimates(survey.by_lead, name) for name in (CORP if corp else BRIER))
    terms, caption = [data for data in found if data is not None], "corp" if corp else "brier"
    if len(terms) == len(BRIER):
        for when, at in survey.choices(terms[0], event=MOST_EVENTS):
            draw = partial(plots.brier_terms, terms, **at)
            yield Picture("brier-decomposition", draw, captions.DIAGRAMS[caption], when)


def _rows_are_thin(survey: Survey) -> bool:
    """With under ten cases for each distinct probability, Murphy's terms are mostly noise."""
    roc = survey.diagram(survey.by_lead, "roc", "hit_rate")
    scored = survey.estimates(survey.by_lead, BRIER[0])
    if roc is None or scored is None:
        return False
    return int(scored["n"].max()) < 10 * min(roc.sizes["point"], MOST_DISTINCT)
