"""When not to trust a risk: the case is unlike the training cases, or hangs on its outline."""

import numpy as np
import pandas as pd

from models.dataset import BATCH
from models.predictors import Predictor
from models.risk_model import RiskModel
from radiomics_pipeline.errors import listed
from radiomics_pipeline.model import Model
from radiomics_pipeline.reports.wording import percent, predictor_name

_WIDE_SWING = 0.25  # of the risk


def unlike_training(model: Model, inputs: pd.DataFrame) -> list[list[str]]:
    """What is unlike the training data in each row."""
    steps, inputs = model.steps, inputs.reset_index(drop=True)
    flags: list[list[str]] = [[] for _ in inputs.index]

    def flag(rows: np.ndarray, message: str) -> None:
        for row in np.flatnonzero(rows):
            flags[row].append(message)

    values = steps.values(inputs)
    for each, column in zip(steps.predictors, values.T, strict=True):
        for row in np.flatnonzero(each.is_far_outside(column)):
            flags[row].append(_far_outside(each, inputs[each.name][row]))
    names = np.array([predictor_name(each.name) for each in steps.predictors])
    filled = np.isnan(values) & [fill is not None for fill in steps.learner.fills]
    if model.windowing is not None:  # in records, gaps are the rule
        filled &= [model.profile[each.name].missing == 0 for each in steps.predictors]
    for row in np.flatnonzero(filled.any(axis=1)):
        flags[row].append(_stood_in(names[filled[row]].tolist(), steps.imputation is not None))
    unusual = _unusual_features(steps, inputs)
    for count in set(unusual.tolist()) - {0}:
        among = f"{count} of the score's {len(steps.features)} features"
        flag(unusual == count, f"the image is unlike the training images in {among}")
    if model.domain is not None:
        unflagged = np.array([not own for own in flags], bool)
        outside = model.domain.is_outside(steps.numbers(inputs))
        flag(
            outside & unflagged,
            "taken together, its measurements lie outside those of the training cases",
        )
    if steps.harmonisation is not None:
        unseen = ~steps.harmonisation.knows(inputs[BATCH])
        flag(unseen, "its scanner or centre did not occur in training, so it was not harmonised")
    return flags


def hangs_on_outline(low: float, high: float) -> list[str]:
    if not high - low > _WIDE_SWING:
        return []
    return [f"redrawing the outline moves the risk between {percent(low)} and {percent(high)}"]


def _stood_in(names: list[str], estimated: bool) -> str:
    if len(names) == 1:
        return (
            f"{names[0]} is missing, so {'an estimate' if estimated else 'a typical value'} stood "
            "in"
        )
    return (
        f"{listed(names, 6)} are missing, so {'estimates' if estimated else 'typical values'} "
        "stood in"
    )


def _unusual_features(steps: RiskModel, inputs: pd.DataFrame) -> np.ndarray:
    counts, ranges = np.zeros(len(inputs), int), steps.score.ranges if steps.score else ()
    for column, seen in zip(steps.feature_values(inputs).T, ranges, strict=True):
        counts += Predictor("", None, *seen).is_far_outside(column) | np.isnan(column)
    return counts


def _far_outside(predictor: Predictor, value: object) -> str:
    name = predictor_name(predictor.name)
    if predictor.levels is not None:
        return (
            f"{name} = {value} did not occur in training, which had {listed(predictor.levels, 6)}"
        )
    seen = f"{predictor.low:.4g} to {predictor.high:.4g}"
    return f"{name} = {value:.4g} is far outside the training range, {seen}"
