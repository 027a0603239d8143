"""The steps of the pipeline, as scikit-learn estimators."""

from models.boosting import TunedXGBoost
from models.contest import TunedLearners
from models.imputer import ForestImputer
from selection.agreement import AgreementFilter
from selection.boruta import BorutaSelector
from selection.combat import ComBat
from selection.lasso import LassoScore
from selection.moderated_t import ModeratedTTest
from selection.mrmr import MRMRSelector
from selection.score import RadiomicsScore
from selection.screening import DropInvalid, ZScore
from selection.stability import StabilityFilter

__all__ = [
    "AgreementFilter",
    "BorutaSelector",
    "ComBat",
    "DropInvalid",
    "ForestImputer",
    "LassoScore",
    "MRMRSelector",
    "ModeratedTTest",
    "RadiomicsScore",
    "StabilityFilter",
    "TunedLearners",
    "TunedXGBoost",
    "ZScore",
]
