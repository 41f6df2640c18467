"""``verif demo``."""

from pathlib import Path

from verif.cli.studies import Folder, Report, read, run

STUDY = Path(__file__).parents[1] / "data" / "demo.toml"


def command(output: Folder = Path("verif-demo"), report: Report = True) -> None:
    """Hindcast tropical Pacific temperatures from the built-in data."""
    run(read(STUDY, None, None), output, report)
