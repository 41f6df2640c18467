"""Checks on a command's paths, made before any work."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from verif.errors import OutputError, ReadError
from verif.read.filenames import expand, family, split_name


def sorted_out(
    forecasts: list[str], observed: list[str], typed: list[str]
) -> tuple[list[str], list[str]]:
    """A shell gives ``--obs`` only the first file of a glob. Its fellows are no forecasts."""

    def kin(text: str) -> tuple[Path, str, str]:
        return Path(text).parent, family(Path(text)), Path(text).suffix

    families = set(map(kin, observed))
    following = {text for first in observed for text in _following(first, forecasts[0], typed)}
    strays = [
        text
        for text in forecasts
        if (kin(text) in families or text in following) and text not in observed
    ]
    if len(strays) == len(forecasts):
        return forecasts, observed
    return [text for text in forecasts if text not in strays], observed + strays


def _following(first: str, forecast: str, typed: list[str]) -> list[str]:
    """The files typed straight after one, if they are in its folder and unlike the forecast.

    Such are a file for each station. Typer does not keep the order of arguments and options.
    """
    after = typed[typed.index(first) + 1 :] if first in typed else []

    def mark(text: str) -> tuple[Path, str, str]:
        own = Path(text)
        apart = Path(first).parent != Path(forecast).parent
        return own.parent, own.suffix, "" if apart else re.split(r"[-_.]", own.name)[0]

    found = list(takewhile(lambda text: mark(text) == mark(first), after))
    return [] if forecast in found else found


def inputs_of(forecasts: Sequence[str], others: Sequence[str | Path | None]) -> list[Path]:
    """Every file that the command may read."""
    found = []
    for pattern in [split_name(text)[1] for text in forecasts] + list(filter(None, others)):
        with suppress(ReadError):
            found += expand(pattern)
    return found


def check_output(path: Path | None, suffixes: Sequence[str], inputs: Sequence[Path]) -> None:
    """Refuse an output of an unknown format, in place of an input, or that cannot be written."""
    if path is None:
        return
    real = path.resolve()
    for one in inputs:
        if real.is_relative_to(one.resolve()) or (
            real.exists() and one.exists() and real.samefile(one)
        ):
            raise OutputError(
                f"Writing {path} would overwrite the input {one}. Choose another name."
            )
    if path.suffix.lower() not in suffixes:
        raise OutputError(f"Cannot tell a format from {path}. End it in {', '.join(suffixes)}.")
    folder = next(parent for parent in real.parents if os.path.lexists(parent))
    if real.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise OutputError(f"Cannot write {path}. Choose a file in a folder that you can write to.")
