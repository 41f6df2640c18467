"""``verif report``."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from verif.cli.options import ScoringOptions, sharing
from verif.cli.score import Forecasts, verified

Figures = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Also save each figure in this folder.")
]
FigureFormat = Annotated[str, typer.Option(metavar="FORMAT", help="png, svg or pdf.")]


def as_typed(*commands: str) -> str | None:
    """The command line, for a report to show, if this process was started for such a command."""
    return shlex.join(["verif", *sys.argv[1:]]) if {*commands} & {*sys.argv[1:2]} else None


@sharing
def command(
    forecasts: Forecasts = None,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE.html", help="Where to write the report.")
    ] = Path("report.html"),
    figures: Figures = None,
    figure_format: FigureFormat = "png",
    *,
    shared: ScoringOptions,
) -> None:
    """Score forecasts, and write the report as one HTML file."""
    from verif.report.rendering import check_format

    check_format(figure_format)  # Better learnt before the scoring than after it.
    typed = as_typed("report")
    with verified(forecasts, shared, output, (".html", ".htm")) as result:
        result.report(output, figures=figures, figure_format=figure_format, command=typed)
