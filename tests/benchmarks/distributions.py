"""The CRPS of named distributions, as verif and its peers compute it."""

import numpy as np
import scoringrules as sr
import xskillscore as xs
from peers import Race

import verif


def of_family(label, family, scoringrules, shapes=lambda d: {}, **peers):
    def run(d):
        forecast = verif.Distribution(family, loc=d.point, scale=d.scale, **shapes(d))
        return verif.crps(forecast, d.observed, by=d.by, weights="none")

    def in_scoringrules(d):
        return d.mean(
            scoringrules(d.observed.values, d.point.values, d.scale.values, d.form.values)
        )

    reads = ("point", "scale", "observed")
    return Race(f"crps of {label}", reads, run, {"scoringrules": in_scoringrules, **peers})


DISTRIBUTIONS = [
    of_family(
        "normals",
        "norm",
        lambda y, loc, scale, _: sr.crps_normal(y, loc, scale, backend="numba"),
        xskillscore=lambda d: d.mean(xs.crps_gaussian(d.observed, d.point, d.scale, dim=[])),
    ),
    of_family(
        "Student's t",
        "t",
        lambda y, loc, scale, _: sr.crps_t(y, 5.0, loc, scale, backend="numba"),
        lambda d: {"df": 5.0},
    ),
    of_family(
        "t, each with its own freedom",
        "t",
        lambda y, loc, scale, form: sr.crps_t(y, form, loc, scale, backend="numba"),
        lambda d: {"df": d.form},
    ),
    of_family(
        "logistics",
        "logistic",
        lambda y, loc, scale, _: sr.crps_logistic(y, loc, scale, backend="numba"),
    ),
    of_family(
        "gammas",
        "gamma",
        lambda y, loc, scale, form: sr.crps_gamma(y - loc, form, scale=scale, backend="numba"),
        lambda d: {"a": d.form},
    ),
    of_family(
        "truncated normals",
        "truncnorm",
        lambda y, loc, scale, _: sr.crps_tnormal(y, loc, scale, loc - scale, backend="numba"),
        lambda d: {"a": -1.0, "b": np.inf},
    ),
    of_family(
        "extreme values",
        "genextreme",
        lambda y, loc, scale, _: sr.crps_gev(y, 0.1, loc, scale, backend="numba"),
        lambda d: {"c": -0.1},
    ),
]
