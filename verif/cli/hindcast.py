"""``verif hindcast``."""

import typer

from verif.cli import studies
from verif.cli.plugins import Plugins
from verif.cli.report import FigureFormat, Figures
from verif.errors import OptionError


def command(
    context: typer.Context,
    study: studies.StudyFile,
    output: studies.Folder,
    data: studies.Data = None,
    only: studies.Only = None,
    report: studies.Report = True,
    figures: Figures = None,
    figure_format: FigureFormat = "png",
    workers: studies.Workers = None,
    scheduler: studies.Scheduler = None,
    plugins: Plugins = None,
) -> None:
    """Forecast the past with a study's forecasters, and score them."""
    import verif

    if figures and not report:
        raise OptionError("The figures are the report's. Leave out --no-report or --figures.")
    if figure_format != "png":  # Better refused before the work than after it.
        from verif.report.rendering import check_format

        check_format(figure_format)
    studies.check_where(workers, scheduler)
    studies.load_leniently(plugins)
    with verif.scheduler(scheduler):
        chosen = studies.read(study, data, only)
        studies.run(
            context, chosen, output, report, workers, figures=figures, figure_format=figure_format
        )
