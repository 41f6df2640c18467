"""A whole verification beside the sum of the fastest peer for each piece."""

import tracemalloc

import numpy as np
import scores
import xskillscore as xs
from inputs import Inputs, Shape
from sklearn import calibration, metrics
from timing import best_times, heading, ms, row

import verif

THRESHOLDS, EDGES = (-0.6, 0.6, 1.5), np.array([-0.6, 0.6])
SCORES = ["crps", "rps", "rmse", "spread_error", "brier", "brier_reliability", "roc_area", "ets"]


def whole(forecast, observed, **options):
    events = [f">{threshold}" for threshold in THRESHOLDS]
    result = verif.verify(
        forecast,
        observed,
        weights="none",
        events=events,
        categories=EDGES,
        scores=SCORES,
        **options,
    )
    return result.scores, result.rank_histogram, result.reliability, result.roc


def pieces(forecast, observed):
    """For each piece, each peer's way. What several pieces share is made, and timed, once."""
    dims, size = list(observed.dims), forecast.sizes["member"]

    def shared():
        return forecast.mean("member", skipna=False), [
            ((forecast > t).mean("member"), observed > t) for t in THRESHOLDS
        ]

    mean, events = shared()
    flat = [(o.values.ravel(), p.values.ravel()) for p, o in events]
    sides = [np.array([-np.inf, t, np.inf]) for t in THRESHOLDS]
    bins = np.clip((np.arange(size + 2) - 0.5) / size, 0, 1)
    return {
        "mean and probabilities": {"xarray": shared},
        "crps": {"xskillscore": lambda: xs.crps_ensemble(observed, forecast)},
        "rps": {"xskillscore": lambda: xs.rps(observed, forecast, EDGES)},
        "rmse": {
            "xskillscore": lambda: xs.rmse(mean, observed),
            "scores": lambda: scores.continuous.rmse(mean, observed),
        },
        "spread_error": {
            "xarray": lambda: (
                np.sqrt(forecast.var("member", ddof=1, skipna=False).mean() * (1 + 1 / size))
                / xs.rmse(mean, observed)
            )
        },
        "brier": {
            "xskillscore": lambda: [xs.brier_score(o, p) for p, o in events],
            "scores": lambda: [scores.probability.brier_score(p, o) for p, o in events],
        },
        "reliability": {
            "xskillscore": lambda: [
                xs.reliability(o, p, probability_bin_edges=bins) for p, o in events
            ],
            "scikit-learn": lambda: [
                calibration.calibration_curve(o, p, n_bins=size + 1) for o, p in flat
            ],
        },
        "roc_area": {
            "scikit-learn": lambda: [metrics.auc(*metrics.roc_curve(o, p)[:2]) for o, p in flat],
            "xskillscore": lambda: [xs.roc(o, p, bins) for p, o in events],
        },
        "ets": {
            "xskillscore": lambda: [
                xs.Contingency(observed, mean, s, s, dims).equit_threat_score() for s in sides
            ],
            "scores": lambda: [
                scores.categorical.BinaryContingencyManager(
                    mean > t, observed > t
                ).equitable_threat_score()
                for t in THRESHOLDS
            ],
        },
        "rank histogram": {
            "xskillscore": lambda: xs.rank_histogram(observed, forecast),
            "scores": lambda: scores.probability.rank_histogram(forecast, observed, "member"),
        },
    }


def run(only=""):
    inputs = Inputs(Shape())
    forecast, observed = inputs.ensemble, inputs.observed
    ours, all_pieces = whole(forecast, observed)[0], pieces(forecast, observed)
    runners = {
        (piece, peer): run for piece, ways in all_pieces.items() for peer, run in ways.items()
    }
    for (piece, _), runner in runners.items():
        answer = runner()
        if piece in ours:
            np.testing.assert_allclose(answer, ours[piece], atol=1e-4)
    times = best_times(
        runners
        | {
            "crps": lambda: verif.crps(forecast, observed, weights="none"),
            "verify": lambda: whole(forecast, observed),
            "without intervals": lambda: whole(forecast, observed, intervals=False),
        },
        budget=1.5,
    )
    heading("A whole verification", "Piece", "Fastest peer", "ms")
    fastest = {
        piece: min(ways, key=lambda peer: times[piece, peer]) for piece, ways in all_pieces.items()
    }
    for piece, peer in fastest.items():
        row(piece, peer, ms(times[piece, peer]))
    total = sum(times[each] for each in fastest.items())
    tracemalloc.start()
    verif.crps(forecast, observed, weights="none")
    allocated = tracemalloc.get_traced_memory()[1] / forecast.nbytes
    tracemalloc.stop()
    heading("Headline figures", "Call", "verif, ms", "Peers, ms", "Ratio", "Note")
    crps = times["crps", "xskillscore"]
    row(
        "`verif.crps`",
        ms(times["crps"]),
        ms(crps),
        f"{crps / times['crps']:.1f}",
        f"allocates {allocated:.0%} of the input",
    )
    extra = times["verify"] / times["without intervals"] - 1
    row(
        "`verif.verify`",
        ms(times["verify"]),
        ms(total),
        f"{total / times['verify']:.1f}",
        f"intervals add {extra:.0%}",
    )
