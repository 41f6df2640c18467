"""``verif report``."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from verif.cli.options import ScoringOptions, sharing
from verif.cli.score import Forecasts, verified

Figures = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Also save each figure in this folder.")
]
FigureFormat = Annotated[str, typer.Option(metavar="FORMAT", help="png, svg or pdf.")]


def as_typed(context: typer.Context) -> str | None:
    """The command line, which ``main`` leaves in the context, for a report to show."""
    return shlex.join(["verif", *context.obj]) if context.obj else None


@sharing
def command(
    context: typer.Context,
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
    typed = as_typed(context)
    with verified(context, forecasts, shared, output, (".html", ".htm")) as result:
        result.report(output, figures=figures, figure_format=figure_format, command=typed)
