"""``verif outlook``."""

from typing import Annotated

import typer

from verif.cli import studies
from verif.cli.plugins import Plugins
from verif.output import printable


def command(
    study: studies.StudyFile,
    output: studies.Folder,
    issued: Annotated[
        str, typer.Option(metavar="YYYY-MM", help="The month of issue. Data end the month before.")
    ],
    data: studies.Data = None,
    only: studies.Only = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an outlook that was already issued.")
    ] = False,
    workers: studies.Workers = None,
    scheduler: studies.Scheduler = None,
    plugins: Plugins = None,
) -> None:
    """Issue a month's outlook from a study, with its hindcast skill."""
    import verif
    from verif.hindcast.contract import problems
    from verif.hindcast.issuing import issue
    from verif.hindcast.outlook import refuse_to_reissue

    studies.check_where(workers, scheduler)
    studies.load_leniently(plugins)
    chosen = studies.read(study, data, only)
    if not overwrite:
        refuse_to_reissue(chosen, issued, output)
    with verif.scheduler(scheduler):
        outlooks, failures = issue(chosen, issued, workers)
    written = [path for outlook in outlooks for path in outlook.save(output, overwrite)]
    for outlook in outlooks:
        typer.echo("\n".join(map(printable, outlook.describe())))
    studies.finish(written, problems(failures))
