"""Each score as verif gives it, and as each peer that has it does."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import properscoring as ps
import scores
import scoringrules as sr
import xarray as xr
import xskillscore as xs
from inputs import LEVELS
from sklearn import calibration, isotonic, metrics

import verif

EDGES = np.array([-0.6, 0.6])
TWO_SIDES = np.array([-np.inf, 0.6, np.inf])
MEMBER_WEIGHTS = xr.DataArray(np.linspace(1, 2, 51), dims="member")
XARRAY_PEERS = ("xskillscore", "scores")


@dataclass
class Race:
    """Every runner takes the Inputs."""

    name: str
    reads: tuple[str, ...]
    ours: Callable
    peers: dict[str, Callable]
    tolerance: float = 1e-4


def ours(score, forecast, observed="observed", kind=lambda values: values, **options):
    function = getattr(verif, score)
    return lambda d: function(
        kind(getattr(d, forecast)), getattr(d, observed), by=d.by, weights="none", **options
    )


def race(
    score,
    forecast,
    observed="observed",
    label=None,
    kind=lambda values: values,
    options=None,
    tolerance=1e-4,
    **peers,
):
    runner = ours(score, forecast, observed, kind, **options or {})
    return Race(label or score, (forecast, observed), runner, peers, tolerance)


def members(d):
    return d.ensemble.transpose(..., "member").values


def areas(d):
    return np.cos(np.deg2rad(d.observed.lat))


def flat(d, *names):
    """scikit-learn takes neither gaps nor groups."""
    if d.by:
        raise NotImplementedError
    arrays = [getattr(d, name).values.ravel() for name in names]
    return (
        [array[np.isfinite(sum(arrays))] for array in arrays]
        if d.shape.values == "gaps"
        else arrays
    )


def reduced(d, keyword):
    """The peers' own way to pool. They have none for groups of months."""
    if d.by == ("month",):
        raise NotImplementedError
    gaps = {"skipna": True} if keyword == "skipna" and d.shape.values == "gaps" else {}
    return {"reduce_dims" if keyword == "reduce_dims" else "dim": d.dims, **gaps}


def of_points(score, in_xskillscore, in_scores):
    return race(
        score,
        "point",
        xskillscore=lambda d: in_xskillscore(d.point, d.observed, **reduced(d, "skipna")),
        scores=lambda d: in_scores(d.point, d.observed, **reduced(d, "reduce_dims")),
    )


def of_warnings(score, method, in_scores=None):
    def table(d):
        events = scores.categorical.ThresholdEventOperator(default_op_fn=operator.gt)
        manager = events.make_contingency_manager(d.point, d.observed, event_threshold=0.6)
        return manager.transform(**reduced(d, "reduce_dims"))

    def in_xskillscore(d):
        if method is None:
            raise NotImplementedError
        sides = (TWO_SIDES, TWO_SIDES)
        return getattr(xs.Contingency(d.observed, d.point, *sides, **reduced(d, "dim")), method)()

    return race(
        score,
        "point",
        options={"event": ">0.6"},
        xskillscore=in_xskillscore,
        scores=lambda d: getattr(table(d), in_scores or method)(),
    )


def diagram(name, column, forecast, observed, kind, **options):
    def run(d):
        result = verif.verify(
            kind(getattr(d, forecast)),
            getattr(d, observed),
            by=d.by,
            weights="none",
            intervals=False,
            **options,
        )
        return result.diagram(name)[column].squeeze()

    return run


def miscalibration(p, outcome):
    fitted = isotonic.IsotonicRegression().fit_transform(p, outcome)
    return np.mean((p - outcome) ** 2) - np.mean((fitted - outcome) ** 2)


def rank_frequencies(d):
    counts = xs.rank_histogram(d.observed, d.ensemble, **reduced(d, "dim"))
    return counts / counts.sum("rank")


ENSEMBLES = [
    race(
        "crps",
        "ensemble",
        xskillscore=lambda d: d.mean(xs.crps_ensemble(d.observed, d.ensemble, dim=[])),
        properscoring=lambda d: d.mean(ps.crps_ensemble(d.observed.values, members(d))),
        scoringrules=lambda d: d.mean(
            sr.crps_ensemble(d.observed.values, members(d), backend="numba")
        ),
    ),
    race(
        "brier",
        "ensemble",
        options={"event": ">0.6"},
        xskillscore=lambda d: d.mean(
            xs.brier_score(d.observed > 0.6, (d.ensemble > 0.6).mean("member"), dim=[])
        ),
        properscoring=lambda d: d.mean(
            ps.threshold_brier_score(d.observed.values, members(d), 0.6)
        ),
        scores=lambda d: scores.probability.brier_score_for_ensemble(
            d.ensemble,
            d.observed,
            "member",
            0.6,
            fair_correction=False,
            **reduced(d, "reduce_dims"),
        ).squeeze(),
    ),
]
MORE_ENSEMBLES = [
    race(
        "fair_crps",
        "ensemble",
        scoringrules=lambda d: d.mean(
            sr.crps_ensemble(d.observed.values, members(d), estimator="pwm", backend="numba")
        ),
    ),
    race(
        "fair_brier",
        "ensemble",
        options={"event": ">0.6"},
        scores=lambda d: scores.probability.brier_score_for_ensemble(
            d.ensemble, d.observed, "member", 0.6
        ).squeeze(),
    ),
    race(
        "crps",
        "ensemble",
        label="crps of weighted members",
        kind=lambda values: verif.Ensemble(values, weights=MEMBER_WEIGHTS),
        properscoring=lambda d: d.mean(
            ps.crps_ensemble(
                d.observed.values, members(d), np.broadcast_to(MEMBER_WEIGHTS, members(d).shape)
            )
        ),
    ),
    race(
        "threshold_crps",
        "ensemble",
        options={"event": ">0.6"},
        scoringrules=lambda d: d.mean(
            sr.twcrps_ensemble(d.observed.values, members(d), a=0.6, backend="numba")
        ),
    ),
    race(
        "rps",
        "ensemble",
        options={"categories": EDGES},
        xskillscore=lambda d: xs.rps(d.observed, d.ensemble, EDGES, **reduced(d, "dim")),
    ),
    Race(
        "rank histogram",
        ("ensemble", "observed"),
        diagram(
            "rank_histogram",
            "frequency",
            "ensemble",
            "observed",
            verif.Ensemble,
            scores="outlier_excess",
        ),
        {
            "xskillscore": rank_frequencies,
            "scores": lambda d: scores.probability.rank_histogram(
                d.ensemble, d.observed, "member", **reduced(d, "reduce_dims")
            ),
        },
    ),
]
POINTS = [
    of_points("rmse", xs.rmse, scores.continuous.rmse),
    of_points("correlation", xs.pearson_r, scores.continuous.correlation.pearsonr),
    of_warnings("ets", "equit_threat_score", "equitable_threat_score"),
]
MORE_POINTS = [
    Race(
        "rmse, weighted by area",
        ("point", "observed"),
        lambda d: verif.rmse(d.point, d.observed),
        {
            "xskillscore": lambda d: xs.rmse(
                d.point, d.observed, weights=areas(d).broadcast_like(d.point)
            ),
            "scores": lambda d: scores.continuous.rmse(d.point, d.observed, weights=areas(d)),
        },
    ),
    of_points("bias", xs.me, scores.continuous.mean_error),
    of_points("mae", xs.mae, scores.continuous.mae),
    of_points("mse", xs.mse, scores.continuous.mse),
    of_warnings("tss", "peirce_score", "peirce_skill_score"),
    of_warnings("hss", "heidke_score", "heidke_skill_score"),
    of_warnings("frequency_bias", "bias_score"),
    of_warnings("hit_rate", "hit_rate"),
    of_warnings("false_alarm_rate", "false_alarm_rate"),
    of_warnings("false_alarm_ratio", "false_alarm_ratio"),
    of_warnings("threat_score", "threat_score"),
    of_warnings("sedi", None, "symmetric_extremal_dependence_index"),
    race(
        "gerrity",
        "point",
        options={"categories": EDGES},
        xskillscore=lambda d: xs.Contingency(
            d.observed, d.point, *[np.r_[-np.inf, EDGES, np.inf]] * 2, **reduced(d, "dim")
        ).gerrity_score(),
    ),
]
PROBABILITIES = [
    race(
        "brier",
        "probability",
        "outcome",
        "brier of probabilities",
        verif.Probability,
        xskillscore=lambda d: xs.brier_score(d.outcome, d.probability, **reduced(d, "dim")),
        scores=lambda d: scores.probability.brier_score(
            d.probability, d.outcome, **reduced(d, "reduce_dims")
        ),
        scoringrules=lambda d: d.mean(
            sr.brier_score(d.outcome.values, d.probability.values, backend="numba")
        ),
    ),
    race(
        "roc_area",
        "probability",
        "outcome",
        kind=verif.Probability,
        tolerance=1e-3,  # In a small group, one pair that ties at a millionth counts this much.
        scores=lambda d: scores.probability.roc_auc(
            d.probability, d.outcome, **reduced(d, "reduce_dims")
        ),
        **{"scikit-learn": lambda d: metrics.roc_auc_score(*flat(d, "outcome", "probability"))},
    ),
]
MORE_PROBABILITIES = [
    Race(
        "reliability",
        ("probability", "outcome"),
        diagram(
            "reliability",
            "frequency",
            "probability",
            "outcome",
            verif.Probability,
            scores="brier_reliability",
            bins=10,
        ),
        {
            "xskillscore": lambda d: xs.reliability(
                d.outcome > 0,
                d.probability,
                probability_bin_edges=np.linspace(0, 1, 11),
                **reduced(d, "dim"),
            ),
            "scikit-learn": lambda d: calibration.calibration_curve(
                *flat(d, "outcome", "probability"), n_bins=10
            )[0],
        },
        tolerance=1e-3,
    ),
    Race(
        "economic value",
        ("probability", "outcome"),
        diagram(
            "value",
            "face",
            "probability",
            "outcome",
            verif.Probability,
            scores="value",
            cost_loss=[0.2, 0.5, 0.8],
        ),
        {
            "scores": lambda d: scores.probability.relative_economic_value(
                d.probability,
                d.outcome,
                cost_loss_ratios=[0.2, 0.5, 0.8],
                probability_thresholds=[0.2, 0.5, 0.8],
            ).values.diagonal()
        },
    ),
    race(
        "corp_miscalibration",
        "probability",
        "outcome",
        kind=verif.Probability,
        **{"scikit-learn": lambda d: miscalibration(*flat(d, "probability", "outcome"))},
    ),
    race(
        "rps",
        "categories",
        label="rps of probabilities",
        options={"categories": EDGES},
        scoringrules=lambda d: d.mean(
            sr.rps_score(
                np.digitize(d.observed.values, EDGES) + 1, d.categories.values, backend="numba"
            )
        ),
        xskillscore=lambda d: xs.rps(
            xr.DataArray(
                np.eye(3, dtype="f4")[np.digitize(d.observed.values, EDGES)],
                d.categories.coords,
                d.categories.dims,
            ),
            d.categories,
            None,
            input_distributions="p",
            **reduced(d, "dim"),
        ),
    ),
    race(
        "wis",
        "quantiles",
        scoringrules=lambda d: d.mean(
            sr.crps_quantile(d.observed.values, d.quantiles.values, LEVELS, backend="numba")
        ),
    ),
    race(
        "pinball",
        "quantiles",
        scores=lambda d: np.mean(
            [
                scores.continuous.quantile_score(
                    d.quantiles.isel(quantile=i, drop=True), d.observed, level
                )
                for i, level in enumerate(LEVELS)
            ]
        ),
        scoringrules=lambda d: d.mean(
            sr.quantile_score(d.observed.values[..., None], d.quantiles.values, LEVELS).mean(-1)
        ),
    ),
]
