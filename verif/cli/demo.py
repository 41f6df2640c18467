"""``verif demo``."""

from pathlib import Path

import typer

from verif.cli.studies import Folder, Report, read, run

STUDY = Path(__file__).parents[1] / "data" / "demo.toml"


def command(
    context: typer.Context, output: Folder = Path("verif-demo"), report: Report = True
) -> None:
    """Hindcast tropical Pacific temperatures from the built-in data."""
    run(context, read(STUDY, None, None), output, report)
