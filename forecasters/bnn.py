"""Bayesian neural networks for a field's PCs (Aguilar-Martinez and Hsieh, 2009)."""

from dataclasses import dataclass

import numpy as np

from forecasters import limits
from forecasters.modes import Learnt, Modal

THIRDS = 3


@dataclass(frozen=True)
class BayesianNetwork(Modal):
    """An ensemble of Bayesian neural networks for each of the predictand's leading PCs."""

    hidden: tuple[int, ...] = (1, 2, 3)
    """The numbers of hidden neurons to try. 0 is a linear model with the same prior."""
    members: int = 50
    splits: int = 2
    """How many times the years are dealt into thirds, each of which then votes for a size."""
    starts: int = 2
    """Random starts for each size and third. The best fit is the one validated."""
    seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        limits.check(self, hidden=0, members=1, splits=1, starts=1, seed=0)

    def learn(self, x: np.ndarray, pcs: np.ndarray, years: np.ndarray) -> list[Learnt]:
        random = np.random.default_rng(self.seed)
        distinct, rank = np.unique(years, return_inverse=True)
        dealt = [random.permutation(len(distinct))[rank] % THIRDS for _ in range(self.splits)]
        return [self._ensemble(x, pc, dealt, random) for pc in pcs.T]

    def _ensemble(
        self, x: np.ndarray, y: np.ndarray, dealt: list[np.ndarray], random: np.random.Generator
    ) -> Learnt:
        from forecasters.network import Network  # Only this needs the compiler.

        sizes = sorted(set(self.hidden))
        held_out, votes = np.empty((len(sizes), len(dealt), len(y))), np.zeros(len(sizes))
        for split, thirds in enumerate(dealt):
            for out in thirds == np.arange(THIRDS)[:, None]:
                for size, hidden in enumerate(sizes):
                    tries = [
                        Network.fit(x[~out], y[~out], hidden, random) for _ in range(self.starts)
                    ]
                    held_out[size, split, out] = min(tries, key=lambda net: net.misfit)(x[out])
                votes[((held_out[:, split, out] - y[out]) ** 2).sum(1).argmin()] += 1
        best = int(votes.argmax())
        members = [Network.fit(x, y, sizes[best], random) for _ in range(self.members)]
        return Learnt(
            lambda new: np.mean([member(new) for member in members], axis=0),
            held_out[best].mean(0),
            {"hidden": sizes[best]},
        )


FORECASTERS = {"bnn": BayesianNetwork}
