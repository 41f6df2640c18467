"""The linear benchmark of Aguilar-Martinez and Hsieh (2009)."""

from dataclasses import dataclass

import numpy as np

import verif
from forecasters.modes import Learnt, Modal
from forecasters.regression import Regression

FOLDS = 7


@dataclass(frozen=True)
class PcRegression(Modal):
    """Linear regression of the predictand's leading PCs, from which the field is rebuilt."""

    def learn(self, x: np.ndarray, pcs: np.ndarray, years: np.ndarray) -> list[Learnt]:
        folds, held_out = verif.blocks(years, FOLDS), np.empty_like(pcs)
        for fold in np.unique(folds):
            out = folds == fold
            held_out[out] = _values(Regression.fit(x[~out], pcs[~out]), x[out])
        return [_line(x, pc, out) for pc, out in zip(pcs.T, held_out.T, strict=True)]


def _line(x: np.ndarray, pc: np.ndarray, held_out: np.ndarray) -> Learnt:
    fit = Regression.fit(x, pc[:, None])
    return Learnt(lambda new: _values(fit, new)[:, 0], held_out, {})


def _values(fit: Regression, x: np.ndarray) -> np.ndarray:
    return fit.intercept + x @ fit.slopes.T


FORECASTERS = {"pc-regression": PcRegression}
