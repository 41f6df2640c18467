"""The options and the steps that the commands on a study share."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated, Any

import typer

from verif.cli.report import as_typed
from verif.errors import OptionError, OutputError, PluginError
from verif.output import printable

if TYPE_CHECKING:
    from verif.hindcast import Study

StudyFile = Annotated[Path, typer.Argument(metavar="STUDY.toml", help="The study.")]
Folder = Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="Where to write.")]
Data = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The folder that the study's paths are in.")
]
Only = Annotated[
    list[str] | None, typer.Option(metavar="NAME,...", help="Run only these of its forecasters.")
]
Report = Annotated[bool, typer.Option(help="Whether to write report.html.")]
Workers = Annotated[
    int | None, typer.Option(min=1, help="Processes for the folds. Default: one a core.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on a dask.distributed cluster.")
]


def check_where(workers: int | None, scheduler: str | None) -> None:
    """Refuse two places for the folds to run in."""
    if workers and scheduler:
        raise OptionError("--workers counts this machine's processes. Leave it or --scheduler out.")


def load_leniently(plugins: list[Path] | None) -> None:
    """Set a plugin file that fails aside, like an installed one, so that the rest still run."""
    from verif import registry

    failures = []
    for path in plugins or []:
        try:
            registry.load_file(path)
        except PluginError as error:
            failures.append(str(error))
    registry.offers.cache_clear()
    registry.offers("forecasters").failures += failures


def read(study: Path, data: Path | None, only: list[str] | None) -> Study:
    """The study that the options name."""
    from verif.hindcast import Study

    names = [name.strip() for given in only or [] for name in given.split(",")]
    return Study.read(study, data, names or None)


def run(
    context: typer.Context,
    study: Study,
    folder: Path,
    report: bool,
    workers: int | None = None,
    **options: Any,
) -> None:
    """Hindcast, write the files and show the comparison. The options are the report's."""
    from verif.hindcast.store import protect_inputs

    protect_inputs(study, folder)
    try:  # Better learnt before the work than after it.
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OutputError(f"Cannot write in {folder}: {error.strerror}. Change -o.") from error
    hindcast = study.run(workers)
    written = hindcast.save(folder, report, command=as_typed(context), **options)
    hindcast.show()
    finish(written, hindcast.problems)


def finish(written: Iterable[Path], problems: list[str]) -> None:
    """Name the files, and each forecaster or plugin that failed, which makes the exit status 2."""
    from verif import registry

    told = " ".join(problems)
    problems = problems + [p for p in registry.offers("forecasters").problems if p not in told]
    registry.offers.cache_clear()
    for path in written:
        typer.echo(printable(f"Wrote {path}"))
    for problem in problems:
        typer.echo(f"Error: {printable(problem)}", err=True)
    raise typer.Exit(2 if problems else 0)
