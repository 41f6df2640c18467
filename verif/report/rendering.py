"""From pictures to HTML and to files, and from a template to a page."""

import base64
import gc
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import matplotlib as mpl
from markupsafe import Markup
from matplotlib.figure import Figure
from PIL import Image

from verif.errors import unknown
from verif.output import FORMAT_VERSION, file_stem, printable, replacing
from verif.plots.style import INK, Pen
from verif.progress import tracked
from verif.report.parts import Picture
from verif.version import __version__

FORMATS = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
"""With the metadata that keeps the same figure the same file."""
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.edgecolor": "#6b7280",
    "axes.linewidth": 0.7,
    "axes.labelcolor": INK,
    "figure.titlesize": 9.5,
    "legend.fontsize": 8.5,
    "text.color": INK,
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
    "text.hinting": "no_hinting",
    "svg.fonttype": "none",
}
MAP_DPI, FILE_DPI = 170, 200


def check_format(name: str) -> str:
    """The format of saved figures."""
    if name.lower() not in FORMATS:
        raise unknown("format for figures", name, FORMATS)
    return name.lower()


def draw(pictures: Sequence[Picture], folder: Path | None = None, suffix: str = "png") -> None:
    """Give each picture its HTML, whatever the user's own matplotlib settings are."""
    defaults = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    stems: Counter[str] = Counter()
    with mpl.rc_context(defaults | STYLE), _collecting_by_hand():  # type: ignore[arg-type]
        for position, picture in enumerate(tracked(pictures, "Figures")):
            # Ids must differ between the figures of a page.
            mpl.rcParams["svg.hashsalt"] = str(position)
            stems[stem := _stem(picture)] += 1
            name = stem + f"-{stems[stem]}" * (stems[stem] > 1)
            _draw_one(picture, None if folder is None else folder / f"{name}.{suffix}")
            gc.collect(0)


def render(template: str, path: Path, **content: Any) -> None:
    """Write a page. All that the templates are given is escaped."""
    page = _templates().get_template(template).render(**content)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def data_address(content: bytes, kind: str) -> str:
    """A file within the page."""
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _draw_one(picture: Picture, path: Path | None) -> None:
    figure: Any = picture.draw().figure
    picture.html = _pixels(figure, picture) if picture.is_map else _vectors(figure)
    if path is not None:
        with replacing(path) as draft:
            figure.savefig(draft, dpi=FILE_DPI, metadata=FORMATS[path.suffix[1:]])


@contextmanager
def _collecting_by_hand() -> Iterator[None]:
    """Python would search each figure's thousands of objects again and again while it is drawn."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _stem(picture: Picture) -> str:
    words = " ".join([picture.name, *(f"{key} {value}" for key, value in picture.when.items())])
    return file_stem("-".join(re.findall(r"(?:(?<= )-)?\w+(?:\.\d+)?", words.lower()))[:100])


def _vectors(figure: Figure) -> Markup:
    figure.savefig(text := io.StringIO(), format="svg")
    svg = text.getvalue()
    box = re.search(r'viewBox="[^"]*"', svg)
    assert box is not None
    body = svg[svg.index('<g id="figure_1"') :]
    body = re.sub(r'<g id="(pen\d+)"', r'<g class="\1"', body)
    body = re.sub(r'<g id="\w+"', "<g", body)
    body = re.sub(r"font-family: '[^;\"<>]*;? ?", "", body)
    body = re.sub(r' d="[^"<>]*"', lambda d: re.sub(r"(\.\d\d)\d+", r"\1", d[0]), body)
    body = re.sub(r">\s+<", "><", body)
    return Markup(f'<svg role="img" {box[0]}>{body}')


def _pixels(figure: Figure, picture: Picture) -> Markup:
    """With a palette, which makes a map a third of the size."""
    figure.savefig(raw := io.BytesIO(), format="tiff", dpi=MAP_DPI)
    image = Image.open(raw).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    palette, paper = image.getpalette() or [], 3 * image.tobytes()[0]
    palette[paper : paper + 3] = [255] * 3  # It was averaged with the palest colours.
    image.putpalette(palette)
    image.save(packed := io.BytesIO(), "png", compress_level=4)
    title = figure.get_suptitle() or figure.axes[0].get_title("left")
    return Markup('<img src="{}" width="{}" height="{}" alt="{}">').format(
        data_address(packed.getvalue(), "image/png"), *image.size, title.replace(r"\$", "$")
    )


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("verif.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.tests["picture"] = lambda part: isinstance(part, Picture)
    environment.globals |= {"version": __version__, "format": FORMAT_VERSION}
    environment.globals |= {"colour": lambda pen: Pen(pen).colour}
    return environment
