"""The report: one HTML file that needs no network."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from verif.report import cards, figures, fitting, maps, provenance
from verif.report.parts import Block, Section
from verif.report.rendering import check_format, draw, render
from verif.report.survey import Survey
from verif.report.verdict import verdict

if TYPE_CHECKING:
    from verif.api import Result
    from verif.hindcast import Hindcast

MOST_VERDICTS, MOST_DRAWN, MOST_SHOWN = 24, 6, 4
"""Quantities with a verdict and tables; those with figures; forecasters that are first shown."""

Builder = Callable[[Survey], Iterator[Block]]


def write_report(
    result: Result,
    path: Path,
    *,
    figures: Path | None = None,
    figure_format: str = "png",
    hindcast: Hindcast | None = None,
    command: str | None = None,
    title: str | None = None,
) -> None:
    """Score under every grouping that the cases allow, draw, and write the page."""
    suffix, surveys = check_format(figure_format), Survey.each(result)
    found = sections(surveys, hindcast)
    draw([picture for section in found for picture in section.pictures], figures, suffix)
    leaders = {name for survey in surveys[:MOST_DRAWN] for name in survey.ranking[:MOST_SHOWN]}
    names = result.forecasters
    render(
        "report.html",
        path,
        title=title or (hindcast.study.title if hindcast else provenance.title(result)),
        facts=provenance.facts(surveys),
        verdicts=[verdict(survey) for survey in surveys[:MOST_VERDICTS]],
        forecasters={name: name in leaders or len(names) <= MOST_SHOWN + 1 for name in names},
        sections=found,
        audit=[*provenance.audit(result, surveys, hindcast), *_cuts(len(surveys))],
        run=provenance.run(result, hindcast, command),
        downloads=provenance.downloads(result, surveys, hindcast),
    )


def sections(surveys: Sequence[Survey], hindcast: Hindcast | None = None) -> list[Section]:
    """Those that have anything in them."""

    def blocks(most: int, *builders: Builder) -> Iterator[Block]:
        for survey in surveys[:most]:
            for block in (block for build in builders for block in build(survey)):
                for part in block.parts if survey.quantity else ():
                    part.when = {"Quantity": survey.name} | part.when
                yield block

    diagrams = blocks(MOST_DRAWN, figures.events, figures.spread, figures.thresholds)
    found = [
        Section.of("scorecard", "Scorecard", blocks(MOST_VERDICTS, cards.scorecards)),
        Section.of("skill", "Skill", blocks(MOST_DRAWN, figures.skill)),
        Section.of("maps", "Maps", blocks(MOST_DRAWN, maps.blocks)),
        Section.of("diagrams", "Diagnosis", diagrams),
        Section.of("hindcast", "The hindcast", fitting.blocks(hindcast) if hindcast else []),
    ]
    return [section for section in found if section.blocks]


def _cuts(quantities: int) -> Iterator[str]:
    for most, what in ((MOST_DRAWN, "figures"), (MOST_VERDICTS, "verdicts and tables")):
        if quantities > most:
            yield f"The first {most} of {quantities} quantities have {what}; --where picks others."
