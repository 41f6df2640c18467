"""The command line. Commands import what they need when they run, so that help is instant."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from verif.errors import VerifError
from verif.output import printable
from verif.version import __version__

COMMANDS = ["score", "report", "inspect", "hindcast", "outlook", "list", "check", "demo"]
"""In the order of the help. Each is the function ``command`` of the module of that name."""

app = typer.Typer(
    help="Score forecast archives, hindcast forecast methods and write verification reports.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name in COMMANDS:
    app.command(name)(import_module(f"verif.cli.{name}").command)


@app.callback(invoke_without_command=True)
def _version(version: Annotated[bool, typer.Option("--version", help="Show it.")] = False) -> None:
    if version:
        typer.echo(f"verif {__version__}")
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. Bad input exits with 2 and a message."""
    typed = sys.argv[1:] if arguments is None else [*arguments]
    try:
        app(arguments, prog_name="verif", obj=typed)
    except VerifError as error:
        message = "\n".join(map(printable, str(error).split("\n")))
        typer.echo(f"Error: {message}", err=True)
        sys.exit(2)
