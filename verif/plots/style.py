"""What all figures share: their size, their colours, and how text gets onto them."""

from __future__ import annotations

import io
import textwrap
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox, offset_copy
from numpy.typing import ArrayLike

from verif.output import printable
from verif.plots.words import shortened

COLOURS = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #332288 #56b4e9 #882255 #999933 #222222"
"""From the palettes of Okabe and Ito and of Tol, which colour-blind readers can tell apart."""
MARKERS, DASHES = "os^DvPX<>p", ("-", "--", ":", "-.")
INK, GUIDE, FAINT = "#222222", "#6b7280", "#d6d7d9"

WIDTH, LEFT, RIGHT, LABEL_DROP = 4.0, 0.62, 0.12, 0.27
"""Inches."""
TITLE_LETTERS, LEGEND_LETTERS = 46, 54


@dataclass(frozen=True)
class Pen:
    """How one forecaster is drawn. Shape tells them apart where colour cannot."""

    position: int

    @property
    def colour(self) -> str:
        """As ``#rrggbb``."""
        return COLOURS.split()[self.position % len(MARKERS)]

    def area(self, **changes: Any) -> dict[str, Any]:
        """Keywords for any artist. The id lets a page fade a forecaster out."""
        return {"color": self.colour, "gid": f"pen{self.position}"} | changes

    def line(self, **changes: Any) -> dict[str, Any]:
        """Keywords for ``plot``, without markers."""
        dashes = DASHES[self.position // len(MARKERS) % len(DASHES)]
        return self.area(linestyle=dashes, linewidth=1.4) | changes

    def marked(self, **changes: Any) -> dict[str, Any]:
        """Keywords for ``plot``, with markers."""
        return self.line(marker=MARKERS[self.position % len(MARKERS)], markersize=4.5) | changes


class Sheet(Figure):
    """A figure whose axes have a fixed size, and which grows around its text when it is saved."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        """Measures once, where a layout engine would draw everything twice."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            options.setdefault("bbox_inches", self._bounds())
            super().savefig(*arguments, **options)

    def place(self, left: float, bottom: float, width: float, height: float) -> Axes:
        """New axes, measured in inches."""
        across, up = self.get_size_inches()
        ax = self.add_axes((left / across, bottom / up, width / across, height / up))
        # A label at a fixed place spares measuring every tick's twice more.
        ax.xaxis.set_label_coords(0.5, -LABEL_DROP / height)
        return ax

    def _bounds(self) -> Bbox:
        """In inches. Only what carries text can stand outside the axes."""
        parts = [part for owner in (self, *self.axes) for part in owner.get_children()]
        boxes = [
            part.get_tightbbox(_ruler(self.dpi))
            for part in parts
            if isinstance(part, Axis | Legend | Text) and part.get_visible() and not _is_blank(part)
        ]
        inches = [box.transformed(self.dpi_scale_trans.inverted()) for box in boxes if box]
        return Bbox.union([self.bbox_inches, *(box.padded(0.05) for box in inches)])

    def _repr_png_(self) -> bytes:
        self.savefig(picture := io.BytesIO(), format="png")
        return picture.getvalue()


@cache
def _ruler(dpi: float) -> RendererAgg:
    """One for all figures, since matplotlib remembers the size of a text for each renderer."""
    return RendererAgg(1, 1, dpi)


def _is_blank(part: Artist) -> bool:
    return isinstance(part, Text) and not part.get_text()


def axes(ax: Axes | None, height: float = 2.2) -> Axes:
    """The caller's axes, or else new ones on a figure that pyplot knows nothing of."""
    if ax is None:
        ax = Sheet((WIDTH, height + 0.8)).place(LEFT, 0.48, WIDTH - LEFT - RIGHT, height)
        ax.spines[["top", "right"]].set_visible(False)
        ax.locator_params(nbins=6)
    return ax


def plain(text: object) -> str:
    """Text that matplotlib will not take for mathematics."""
    return printable(text).replace("$", r"\$")


def wrapped(text: str, letters: int = TITLE_LETTERS) -> str:
    """Plain text, on a few short lines."""
    text = printable(text)
    what, colon, which = text.partition(": ")
    if colon and max(len(what) + 1, len(which)) <= letters < len(text):
        return f"{plain(what)}:\n{plain(which)}"
    return "\n".join(map(plain, textwrap.wrap(text, letters, max_lines=4)))


def name_axes(ax: Axes, title: str, x: str = "", y: str = "") -> Axes:
    """Give axes their title and labels."""
    ax.set_title(wrapped(title), loc="left", y=1)
    ax.set_xlabel(wrapped(x))
    ax.set_ylabel(wrapped(y, 32))
    return ax


def guide(ax: Axes, x: ArrayLike, y: ArrayLike, name: str, dashes: str = "-") -> Line2D:
    """A grey line to compare with."""
    return ax.plot(x, y, dashes, color=GUIDE, linewidth=0.8, zorder=1, label=name)[0]


def key(pen: Pen, label: str, marked: bool = True) -> Line2D:
    """A forecaster's entry in a legend."""
    return Line2D([], [], label=label, **(pen.marked() if marked else pen.line()))


def legend(ax: Axes, keys: Sequence[Artist]) -> None:
    """Below the axes on our own figures, where it can hide nothing."""
    labels = [plain(shortened(str(each.get_label()), 44)) for each in keys]
    if not labels:
        return
    place: dict[str, Any] = {"fontsize": "small"}
    if isinstance(ax.figure, Sheet):
        below = offset_copy(ax.transAxes, ax.figure, -0.45, -0.47)
        place = {"loc": "upper left", "bbox_to_anchor": (0, 0), "bbox_transform": below}
        place |= {"ncols": max(LEGEND_LETTERS // (max(map(len, labels)) + 6), 1), "frameon": False}
        place |= {"borderaxespad": 0, "columnspacing": 1.1, "handletextpad": 0.5}
    shown = ax.legend(keys, labels, labelspacing=0.3, **place)
    for own, handle, text in zip(keys, shown.legend_handles, shown.get_texts(), strict=True):
        for artist in filter(None, (handle, text)):
            artist.set_gid(own.get_gid())  # type: ignore[arg-type]
