"""The total of a score that is a formula on other scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from verif.totals.cells import Cells
from verif.totals.gaps import Counted
from verif.totals.total import Formulas, Frame, Replicates, Total


@dataclass(frozen=True)
class Combined:
    """The formula gets the value of each part. The first part says which cases count."""

    parts: tuple[tuple[Total, Callable[..., Any]], ...]

    def start(self) -> list[Any]:
        return [total.start() for total, _ in self.parts]

    def add(
        self, states: list[Any], case: Any, cells: Cells, weights: Counted, frame: Frame
    ) -> None:
        for (total, _), state in zip(self.parts, states, strict=True):
            total.add(state, case, cells, weights, frame)

    def merge(self, parts: Sequence[list[Any]], frame: Frame) -> list[Any]:
        return [
            total.merge([part[i] for part in parts], frame)
            for i, (total, _) in enumerate(self.parts)
        ]

    def evaluate(self, states: list[Any], formulas: Formulas, frame: Frame) -> list[Replicates]:
        parts = [
            total.evaluate(state, [inner], frame)[0]
            for (total, inner), state in zip(self.parts, states, strict=True)
        ]
        return [replace(parts[0], values=each(*(p.values for p in parts))) for each in formulas]

    def bytes_per_group(self, frame: Frame) -> int:
        return sum(total.bytes_per_group(frame) for total, _ in self.parts)
