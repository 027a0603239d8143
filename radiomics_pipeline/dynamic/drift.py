"""What changed from year to year: predictors, their gaps, the outcome, and the supermodel."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from models.landmarks.cox import Cox
from models.landmarks.encoding import LANDMARK
from models.landmarks.superlearner import SUPERMODEL
from models.landmarks.supermodel import Supermodel, fit_supermodel
from models.predictors import is_category
from models.reference import Summary
from models.statistics.bootstrap import Z_95
from models.statistics.clustered import Clustered
from models.statistics.comparison import holm
from radiomics_pipeline.dynamic.cohort import Part
from radiomics_pipeline.dynamic.model import LandmarkModel
from radiomics_pipeline.dynamic.performance import named
from radiomics_pipeline.inputs.holdout import FEWEST_PATIENTS_PER_CLASS
from selection.folds import patient_codes

VALUES, GAPS, OUTCOME = "values", "missing", "outcome"
_WORTH_TELLING = {VALUES: 0.2, GAPS: 0.05, OUTCOME: 0.0}  # in SDs, and as a share of the rows
_FEWEST_PATIENTS = 30  # for a standard error to be trusted


def on_its_scale(column: pd.Series, logged: tuple[str, ...]) -> pd.Series:
    if is_category(column):
        return column.astype(object)
    numbers = column.astype(np.float64)
    return np.log(numbers.clip(lower=1e-3)) if column.name in logged else numbers


def drift(part: Part, model: LandmarkModel) -> pd.DataFrame:
    """Each year against the whole of training. A drift is both sure, after Holm, and large."""
    found: list[dict[str, Any]] = []
    for year, rows in _years(part):
        everyone = replace(part.outcomes.rows(rows), weights=np.ones(len(rows)))
        # Training's own figure is uncertain too, by as much for each of its patients.
        widening = np.sqrt(1 + len(np.unique(everyone.patients)) / model.patients)
        for what, name, sample, values, before, sd in _measures(part, rows, everyone, model):
            known = ~np.isnan(values)
            if np.count_nonzero(np.bincount(sample.patients[known])) < _FEWEST_PATIENTS:
                continue
            value, influences = sample.mean(np.nan_to_num(values), known)
            # A share that is 0 here has no spread of its own, but training's says what to expect.
            error = max(sample.error(influences), sd / np.sqrt(known.sum()), 1e-12) * widening
            difference = (value - before) / (max(sd, 1e-12) if what == VALUES else 1)
            p = 2 * ndtr(-abs(value - before) / error)
            found.append(
                {"year": year, "what": what, "variable": name, "training": before}
                | {"value": value, "difference": difference, "p": p}
            )
    table = pd.DataFrame(
        found, columns=["year", "what", "variable", "training", "value", "difference", "p"]
    )
    table["p_holm"] = pd.concat(
        [table["p"][:0], *(holm(it) for _, it in table.groupby("what")["p"])]
    )
    large = table["difference"].abs() > table["what"].map(_WORTH_TELLING)
    return table.assign(drifted=(table["p_holm"] < 0.05) & large)


def _measures(
    part: Part, rows: np.ndarray, everyone: Clustered, model: LandmarkModel
) -> Iterator[tuple[str, str, Clustered, np.ndarray, float, float]]:
    """What is measured, of which rows, its values, and its training mean and SD."""

    def spread(share: float) -> float:
        return np.sqrt(share * (1 - share))

    outcomes = part.outcomes.rows(rows)
    yield (
        OUTCOME,
        model.event_name,
        outcomes,
        1.0 * outcomes.event,
        model.prevalence,
        spread(model.prevalence),
    )
    for name, summary in model.profile.items():
        column = on_its_scale(part.table.features[name].iloc[rows], model.logged)
        gaps = column.isna().to_numpy()
        if summary.missing or gaps.any():
            yield GAPS, name, everyone, 1.0 * gaps, summary.missing, spread(summary.missing)
        for level, share in _levels(summary, column).items():
            members = np.where(gaps, np.nan, column.str.casefold() == level.casefold())
            yield VALUES, f"{name} = {level}", everyone, members, share, spread(max(share, 0.01))
        if summary.mean is not None and summary.sd:
            yield VALUES, name, everyone, column.to_numpy(), summary.mean, summary.sd


def _levels(summary: Summary, column: pd.Series) -> dict[str, float]:
    """Training's shares, and none for a level that is new."""
    if summary.shares is None:
        return {}
    known = {it.casefold() for it in summary.shares}
    return summary.shares | {
        it: 0.0 for it in sorted(column.dropna().unique()) if it.casefold() not in known
    }


def refits(part: Part, rows: np.ndarray, model: LandmarkModel) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The supermodel fitted to each year alone: its apparent AUC, and its first cause's ratios."""
    aucs, ratios, supermodel = [], [], model.steps.members[SUPERMODEL]
    assert isinstance(supermodel, Supermodel)
    for year, chosen in _years(part) if part.years is not None else ():
        outcomes, own = part.outcomes.rows(chosen), rows[chosen]
        if outcomes.patients_with_event >= FEWEST_PATIENTS_PER_CLASS:
            clusters = patient_codes(outcomes.patients, len(chosen))
            follow_up = part.table.follow_up.rows(chosen)
            refitted, causes = fit_supermodel(
                own, follow_up, supermodel.terms, model.penalty, clusters
            )
            aucs.append({"year": year} | named("auc", outcomes.auc(refitted.risks(own))))
            ratios.append(hazard_ratios(causes[:1], model).assign(year=year))
    return pd.DataFrame(aucs), pd.concat(ratios) if ratios else pd.DataFrame()


def hazard_ratios(causes: list[Cox], model: LandmarkModel) -> pd.DataFrame:
    """For one training `sd` of each term, with intervals that are clustered by patient."""
    supermodel, found = model.steps.members[SUPERMODEL], []
    assert isinstance(supermodel, Supermodel)
    terms = supermodel.terms
    for cause, fit in zip(model.windowing.windows.causes, causes, strict=False):
        if fit.covariance is not None:
            # Where a term has no events, the robust variance is falsely small.
            reach = Z_95 * np.sqrt(np.maximum(fit.covariance.diagonal(), fit.variances))
            ends = np.exp((fit.coefficients + np.outer([0, -1, 1], reach)).clip(-50, 50))
            own = {
                "cause": cause,
                "term": terms.names(model.steps.encoding.names),
                "sd": terms.scales,
            }
            table = pd.DataFrame(own | dict(zip(("value", "low", "high"), ends, strict=True)))
            found.append(table[np.isfinite(terms.scales)])
    return pd.concat(found)


def profile(features: pd.DataFrame, logged: tuple[str, ...]) -> dict[str, Summary]:
    return {
        name: Summary.of(on_its_scale(it, logged))
        for name, it in features.items()
        if name != LANDMARK
    }


def _years(part: Part) -> list[tuple[str, np.ndarray]]:
    years = part.years
    if years is None:
        return [("all", np.arange(len(part.table)))]
    return [(str(year), np.flatnonzero(years == year)) for year in np.unique(years)]
