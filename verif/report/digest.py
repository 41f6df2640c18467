"""A result cut to a screenful, for a terminal or a notebook. Nothing here draws."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from verif.report.contrast import contrasts
from verif.report.numbers import decimals, decimals_of, number
from verif.report.requests import has_own_events

if TYPE_CHECKING:
    from verif.api import Result

MOST_LINES, FEWEST_GROUPS, SIDE_BY_SIDE = 60, 3, 3
LEADING = (
    "crpss crps wis rpss leps_skill bias mae rmse spread_error coverage_90 bss msss acc "
    "local_roc_area roc_area brier"
)
"""The usual scores that are kept longest, where not all fit."""
FOR_EVENTS = "crpss wis bss local_roc_area roc_area local_ets ets brier frequency_bias"
"""Those that go before them, if the user named events."""

Row = tuple[str, list[str]]
"""A label and a cell for each forecaster; a heading has no cells."""


@dataclass(frozen=True)
class Digest:
    """The scores with their intervals and significance, what was cut, and the audit."""

    heading: str
    names: list[str]
    rows: list[Row]
    notes: list[str]

    @classmethod
    def of(cls, result: Result) -> Digest:
        """The digest of a result."""
        shown, cuts = _cut(result)
        keys = list(shown.columns[3:-5])
        names = [name for name in result.forecasters if name in set(shown["forecaster"])]
        notes = [*_key(shown), *contrasts(result), *cuts, *map(str, result.audit)]
        return cls(_heading(result), names, list(_rows(shown, keys, names, result)), notes)


def marked(result: Result) -> pd.DataFrame:
    """The tidy table, with a last column ``mark``: the ``significance``."""
    return result._labeller.table(significance=True)


def _heading(result: Result) -> str:
    counts = result._labeller.field("n").values()
    ends = [end for n in counts if n.any() for end in (n[n > 0].min(), n.max())] or [0]
    fewest, most = int(min(ends)), int(max(ends))
    counted = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    parts = [f"{counted} case{'s' * int(most != 1)}" + " in each group" * bool(result.by)]
    scores = result.declarations.values()
    if result.units and any(score.units.startswith("data") for score in scores):
        parts.append(f"units {result.units}")
    if "lead" in result.by and (units := result.n["lead"].attrs.get("units")):
        parts.append(f"leads in {units}")
    if any("reference" in score.needs for score in scores):
        parts.append(f"skill against {result.reference}")
    return "; ".join(parts)


def _cut(result: Result) -> tuple[pd.DataFrame, list[str]]:
    """Of the usual scores, the leading ones; then evenly spaced groups.

    The whole table is never made, since that of a fine map would take gigabytes.
    """
    labeller = result._labeller
    groups, panels, cuts = labeller.occupied.size, -(-len(result.forecasters) // SIDE_BY_SIDE), []
    if not (result.by and groups and labeller.findings.estimates):
        return marked(result), []
    lines = labeller.table(only=labeller.occupied[:1]).drop_duplicates(["score", "event"])["score"]
    if result.settings.get("scores") is None and len(lines) * groups * panels > MOST_LINES:
        most = MOST_LINES // (panels * (min(groups, 8) + 1))
        kept = _leading(lines, has_own_events(result), most)
        if 0 < len(kept) < lines.nunique():
            cuts.append(f"{len(kept)} of {lines.nunique()} scores")
            lines = lines[lines.isin(kept)]
    room = max(MOST_LINES // (len(lines) * panels), FEWEST_GROUPS)
    room = groups if groups <= 12 and panels == 1 else room
    chosen = np.linspace(0, groups - 1, min(room, groups)).round().astype(int)
    table = labeller.table(significance=True, only=labeller.occupied[chosen])
    cuts += [f"{room} of {groups:,} groups"] * int(room < groups)
    note = f"Shown: {' and '.join(cuts)}. verif score -o scores.csv saves them all."
    return table[table["score"].isin(lines)], [note] * bool(cuts)


def _leading(lines: pd.Series, for_events: bool, room: int) -> set[str]:
    """As many as have room for their lines. LEPS follows RPSS, so it never stands alone."""
    order = dict.fromkeys(f"{FOR_EVENTS * for_events} {LEADING}".split())
    names = [name for name in order if name in set(lines)]
    return set(names[: max((lines.value_counts()[names].cumsum() <= room).sum(), 2)])


def _rows(table: pd.DataFrame, keys: list[str], names: list[str], result: Result) -> Iterator[Row]:
    order = list(result.declarations)
    table = table.sort_values("score", key=lambda scores: scores.map(order.index), kind="stable")
    for (score, event), lines in table.groupby(["score", "event"], sort=False):
        units = result.declarations[score].units
        title = " ".join(filter(None, [score, event, "(%)" * (units == "%")]))
        found: dict[tuple, dict[str, str]] = {}
        shared = decimals_of(lines, units)
        for row in lines.to_numpy(object):
            # Different quantities may differ in size a thousandfold.
            places = decimals([row[-5]], units) if result.pairs.quantities else shared
            found.setdefault(tuple(row[3:-5]), {})[row[0]] = _cell(row[-5:], places)
        if keys:
            yield title, []
        for labels, cells in found.items():
            label = f"  {_label(keys, labels)}" if keys else title
            yield label, [cells.get(name, "") for name in names]


def _label(keys: Sequence[str], values: Sequence[object]) -> str:
    def said(key: str, value: object) -> str:
        text = f"{value:g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")
        return value if isinstance(value, str) else f"{key} {text}"

    return ", ".join(map(said, keys, values))


def _cell(numbers: Sequence[float], places: int) -> str:
    value, low, high, _, mark = numbers
    limits = "" if np.isnan(low) else f"[{number(low, places)},{number(high, places)}]"
    return f"{number(value, places)}{'*' if mark else ' '}{limits}"


def _key(table: pd.DataFrame) -> Iterator[str]:
    if table["low"].notna().any():
        marks = "; * significantly different from no skill, or from the ideal value"
        yield "[95% interval]" + marks * bool(table["mark"].any())
