import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.linalg import eigh

import verif
from forecasters.scaling import Scores

TIME = pd.date_range("1941", periods=12 * 60, freq="MS")
JUNE = verif.Target(verif.Season.parse("Jun"), 0)
SPLIT = {"years": (1991, 2000), "validation": verif.Validation("split", train=(1941, 1990))}


def stations(values):
    return xr.DataArray(values, {"time": TIME, "station": np.arange(values.shape[1])})


def linked(rank, seed=0):
    """Four indices, and five stations that follow some of them a month later."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(TIME.size, 4))
    patterns = np.linalg.qr(random.normal(size=(5, 5)))[0][:rank]
    y = 2 * np.roll(x, 1, 0)[:, :rank] @ patterns + 0.5 * random.normal(size=(TIME.size, 5))
    return stations(y), {f"x{i}": xr.DataArray(x[:, i], {"time": TIME}) for i in range(4)}


def fitted(rank, **settings):
    fold = verif.Study(*linked(rank), seasons="Jun", **SPLIT).fold(1991)
    return fold, verif.fit(verif.forecaster("cca", **settings), fold.training, [JUNE])


def test_it_passes_the_check():
    verif.check_forecaster("cca")


@pytest.mark.parametrize("modes", [1, 2, 4])
def test_it_is_hotelling_s_eigenproblem(modes):
    fold, fit = fitted(2, x_modes=[4, 4], y_modes=[5, 5], modes=[modes, modes])
    table, scores = (
        fold.training.table(None, JUNE),
        Scores.of(fold.training.climatology(JUNE.season)),
    )
    x, z = table.x - table.x.mean(0), scores.values
    squares, weights = eigh(x.T @ z @ np.linalg.solve(z.T @ z, z.T @ x), x.T @ x)
    [detail] = fit.details()
    np.testing.assert_allclose(detail.columns["correlation"], np.sqrt(squares[::-1][:modes]))
    known, weights = fold.known(1991, JUNE), weights[:, -modes:]
    loc = (known.row(None, JUNE) - table.x.mean(0)) @ weights @ (x @ weights).T @ z
    expected = table.y.mean(0) + loc * (table.y * z).mean(0)
    np.testing.assert_allclose(fit.predict(known, JUNE).mean, expected)


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_the_inner_folds_find_how_many_pairs_there_are(rank):
    choices = {choice.part: choice.chosen for choice in fitted(rank)[1].explain()}
    assert choices["modes"] == (f"modes = {rank}",)


def test_no_modes_is_climatology():
    fold, fit = fitted(2, modes=[0, 0])
    np.testing.assert_allclose(fit.predict(fold.known(1991, JUNE), JUNE).values, 1 / 3)


def test_it_corrects_a_model_that_has_the_signal_in_the_wrong_place():
    random = np.random.default_rng(1)
    signal = random.normal(size=(TIME.size, 1))
    truth = stations(signal * [1, 1, 1, 0, 0, 0] + 0.3 * random.normal(size=(TIME.size, 6)))
    model = stations(9 + signal * [0, 0, 0, 2, 2, 2] + 0.3 * random.normal(size=(TIME.size, 6)))
    runs = model[5::12].assign_coords(start=("time", TIME[5::12]))
    done = verif.Study(truth, {"model": runs}, ["cca"], seasons="Jun", **SPLIT).run(1)
    assert (xr.corr(done.mean("cca"), done.observed, "year").squeeze()[:3] > 0.85).all()


@pytest.mark.parametrize("settings", [{"x_modes": [0, 3]}, {"modes": [3, 2]}, {"y_modes": [1, 99]}])
def test_impossible_ranges_are_refused(settings):
    with pytest.raises(verif.VerifError, match=r"\[fewest, most\]"):
        verif.forecaster("cca", **settings)
