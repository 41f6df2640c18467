"""Writes the pages that come from the code: ``python docs/generate.py``."""

import importlib
import inspect
from functools import cached_property
from pathlib import Path
from types import FunctionType
from typing import Any

import typer

import verif
from verif.cli import app
from verif.scores import verif_scores
from verif.totals.lazy import lazy

NOTICE = "<!-- Written by docs/generate.py. Change the code, and run it again. -->"
SECTIONS = {
    "Scoring": "verify Result Request calibrate rmop scheduler VerifError",
    "Classical tests": "diebold_mariano false_discovery flatness",
    "Kinds": "Forecast Point Ensemble Probability Categories Quantiles Distribution Event",
    "Hindcasts": "Study Validation Hindcast Outlook Box forecaster",
    "Writing a score or a reader": "hookimpl score Score Cases Central Reader kernel",
}


def catalogue() -> list[str]:
    """One row a score."""
    lines = [
        "# The catalogue of scores",
        "",
        "[Choosing scores](scores.md) says which answers what.",
    ]
    lines += [
        "*Any with a mean* includes the median of quantiles.",
        "A source is the paper that the field credits. The tests check each formula against",
        "published software or exact arithmetic, and not against that paper.",
        "",
    ]
    lines += [
        "| Score | What it is | Kinds | Of | Range | Best | Proper | Source |",
        "|---" * 8 + "|",
    ]
    for name, score in sorted(verif_scores().items()):
        forms = [score, *(variant for _, variant in score.variants)]
        kinds = dict.fromkeys(kind.__name__ for form in forms for kind in form.kinds)
        shown = (
            "any with a mean"
            if "Central" in kinds
            else "all"
            if len(kinds) == 6
            else ", ".join(kinds).lower()
        )
        subject = next((need for need in ("event", "categories") if need in score.needs), "values")
        proper = {True: "yes", False: "no", None: ""}[score.proper]
        bounds = " to ".join(map(number, score.bounds))
        cells = [
            f"`{name}`",
            score.summary,
            shown,
            subject,
            bounds,
            number(score.perfect),
            proper,
            score.source,
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return lines


def number(value: float | None) -> str:
    """Short, with the sign for infinity."""
    return "" if value is None else f"{value:.3g}".replace("inf", "∞")


def commands() -> list[str]:
    """A table of options for each command. Those of ``report`` that ``score`` has are left out."""
    lines, described = ["# Commands", "", "Bad input exits with 2 and a message."], {}
    group: Any = typer.main.get_command(app)
    for name, command in group.commands.items():
        lines += ["", f"## verif {name}", "", " ".join(command.help.split()), ""]
        rows = [option_row(parameter) for parameter in command.params]
        if name == "report":
            lines += ["It takes the options of `verif score`, and these:", ""]
            rows = [row for row in rows if row not in described["score"]]
        described[name] = rows
        lines += ["| Option | Meaning |", "|---|---|", *rows]
    return lines


def option_row(parameter: Any) -> str:
    """An option or an argument, with its help."""
    flags = ", ".join([*parameter.opts, *parameter.secondary_opts])
    usage = (
        f"{flags} {parameter.metavar or ''}"
        if flags.startswith("-")
        else parameter.metavar or flags.upper()
    )
    return f"| `{usage.strip()}` | {parameter.help or ''} |"


def api() -> list[str]:
    """Each public name, and the keywords that the scoring functions share."""
    lines = [
        "# The Python API",
        "",
        "Each score of [the catalogue](catalogue.md) is also a function:",
        "",
    ]
    lines += ["    verif.NAME(forecast, observed, *, by=None, **settings)", ""]
    lines += [
        "`settings` are the [options](commands.md) that read, pair and score, with underscores."
    ]
    lines += ["`--event` is `event` or `events`, `--as` is `roles` and `--obs-as` is `obs_roles`."]
    listed = {name for names in SECTIONS.values() for name in names.split()}
    rest = " ".join(sorted(set(verif.__all__) - listed - {"__version__"}, key=str.lower))
    for title, names in (SECTIONS | {"Writing a forecaster": rest}).items():
        lines += ["", f"## {title}"]
        for name in names.split():
            lines += entry(f"verif.{name}", getattr(verif, name))
    plots = importlib.import_module("verif.plots")
    lines += ["", "## Plots"]
    for name in plots.__all__:
        lines += entry(f"verif.plots.{name}", getattr(plots, name))
    return lines


def entry(name: str, item: Any) -> list[str]:
    """A heading, the call, the docstring's prose, and a class's own members."""
    ours = inspect.isclass(item) or inspect.isfunction(item)
    lines = ["", f"### {name}", ""]
    if not ours:
        return [*lines, OTHERS[name]]
    if inspect.isfunction(item) or "__init__" in vars(item):
        lines += [f"    {name}{call(item)}", ""]
    lines.append(prose(item))
    members = [member_row(*each) for each in vars(item).items() if is_documented(*each)]
    table = ["", "| Member | What it is |", "|---|---|", *members]
    return lines + (table if inspect.isclass(item) and members else [])


def is_documented(name: str, member: Any) -> bool:
    """Whether a class's member is a public method or property with a docstring of its own."""
    kinds = (FunctionType, classmethod, property, cached_property, lazy)
    return not name.startswith("_") and isinstance(member, kinds) and bool(member.__doc__)


def member_row(name: str, member: Any) -> str:
    """Its call, if it has one, and its first paragraph."""
    member = getattr(member, "__func__", member)
    shown = name + (call(member) if inspect.isfunction(member) else "")
    return f"| `{shown}` | {prose(member).splitlines()[0]} |"


OTHERS = {
    "verif.hookimpl": "Marks `verif_forecasters`, `verif_scores` or `verif_readers` in a plugin.",
    "verif.Spec": "A predictor: a name from the study, a `Predictor`, or a dictionary of its keys.",
}


def call(function: Any) -> str:
    """The parameters, with their plain defaults and without their types."""
    plain = (str, int, float, tuple, type(None))
    parameters = [
        p.replace(
            annotation=p.empty,
            default=p.default if isinstance(p.default, plain) or p.default is p.empty else ...,
        )
        for p in inspect.signature(function).parameters.values()
        if p.name not in ("self", "cls")
    ]
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def prose(item: Any) -> str:
    """A docstring as Markdown, without its examples."""
    paragraphs = (inspect.getdoc(item) or "").split("\n\n")
    kept = (" ".join(text.split()) for text in paragraphs if not text.lstrip().startswith(">>>"))
    return "\n\n".join(kept).replace("``", "`")


def pages() -> dict[Path, str]:
    """Each page's path and text."""
    made = {"catalogue.md": catalogue(), "commands.md": commands(), "api.md": api()}
    return {
        Path(__file__).with_name(name): "\n".join([NOTICE, "", *lines, ""])
        for name, lines in made.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
