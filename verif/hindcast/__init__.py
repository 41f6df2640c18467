"""Hindcasts: studies, folds, and the contract that keeps a forecaster from its own answers."""

from verif.hindcast.check import check_forecaster
from verif.hindcast.climatology import Climatology
from verif.hindcast.contract import (
    Choice,
    Detail,
    Fitted,
    Forecaster,
    fit,
    forecaster,
)
from verif.hindcast.eofs import Eofs
from verif.hindcast.findings import Findings as Findings
from verif.hindcast.folds import Validation, blocks
from verif.hindcast.history import History
from verif.hindcast.inner import Dressed, Tuned, cross_validate
from verif.hindcast.outlook import Outlook
from verif.hindcast.places import Box, Places
from verif.hindcast.prediction import Prediction
from verif.hindcast.predictors import Missing, Predictor, Spec, Table
from verif.hindcast.result import Hindcast
from verif.hindcast.seasons import Season, Target
from verif.hindcast.study import Study
from verif.hindcast.synthetic import synthetic_records, synthetic_study

__all__ = [
    "Box",
    "Choice",
    "Climatology",
    "Detail",
    "Dressed",
    "Eofs",
    "Fitted",
    "Forecaster",
    "Hindcast",
    "History",
    "Missing",
    "Outlook",
    "Places",
    "Prediction",
    "Predictor",
    "Season",
    "Spec",
    "Study",
    "Table",
    "Target",
    "Tuned",
    "Validation",
    "blocks",
    "check_forecaster",
    "cross_validate",
    "fit",
    "forecaster",
    "synthetic_records",
    "synthetic_study",
]
