"""How well each model's risks match outcomes: in all, and by landmark, year and ward."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from models.landmarks.superlearner import SUPERLEARNER
from models.statistics.bootstrap import Estimate
from models.statistics.clustered import Clustered
from radiomics_pipeline.dynamic.cohort import FEWEST_EVENTS, Part

_MOST_LANDMARKS = 31
_CURVE_POINTS = 60

Risks = Mapping[str, np.ndarray]
Row = dict[str, Any]


def tables(
    part: Part, risks: Risks, thresholds: tuple[float, ...], ward: str | None
) -> dict[str, pd.DataFrame]:
    outcomes, landmark = part.outcomes, part.table.follow_up.landmark
    early = np.where(landmark <= np.unique(landmark)[:_MOST_LANDMARKS][-1], landmark, np.nan)
    wards = part.table.features.get(ward)
    overall, curves = zip(
        *(_overall(outcomes, name, it) for name, it in risks.items()), strict=True
    )
    alerts = [{"ward": ""} | it for it in _alerts(outcomes, risks, thresholds)]
    for level, rows in _strata(outcomes, wards):
        own = {SUPERLEARNER: risks[SUPERLEARNER][rows]}
        alerts += [{"ward": level} | it for it in _alerts(outcomes.rows(rows), own, thresholds)]
    return {
        "performance": pd.concat(overall),
        "calibration_curves": pd.concat(curves),
        "net_benefit": _net_benefit(outcomes, risks, max(thresholds)),
        "alerts": pd.DataFrame(alerts),
        "by_landmark": _by(outcomes, risks, early),
        "by_year": _by(outcomes, risks, part.years),
        "by_ward": _by(outcomes, risks, wards),
    }


def named(name: str, estimate: Estimate) -> Row:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def _overall(
    outcomes: Clustered, model: str, risk: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame]:
    observed = outcomes.calibrated(risk)
    figures = {
        "auc": outcomes.auc(risk),
        "brier": outcomes.average((risk - outcomes.event) ** 2),
        "scaled_brier": outcomes.scaled_brier(risk),
        "expected_over_observed": outcomes.expected_over_observed(risk),
        "calibration_slope": outcomes.calibration_slope(risk),
        "calibration_intercept": outcomes.calibration_intercept(risk),
        "eci": Estimate(100 * outcomes.mean((risk - observed) ** 2)[0], np.nan, np.nan),
    }
    shown = np.argsort(risk)[(np.linspace(0.005, 0.995, _CURVE_POINTS) * len(risk)).astype(int)]
    return (
        pd.DataFrame(
            [{"model": model, "metric": name} | asdict(it) for name, it in figures.items()]
        ),
        pd.DataFrame({"model": model, "predicted": risk[shown], "observed": observed[shown]}),
    )


def _strata(outcomes: Clustered, levels: Any) -> Iterator[tuple[Any, np.ndarray]]:
    """Those with enough patients who had the event."""
    if levels is not None:
        for level, rows in pd.Series(levels).groupby(levels, observed=True).indices.items():
            if outcomes.rows(rows).patients_with_event >= FEWEST_EVENTS:
                yield level, rows


def _by(outcomes: Clustered, risks: Risks, levels: Any) -> pd.DataFrame:
    found = []
    for level, rows in _strata(outcomes, levels):
        own = outcomes.rows(rows)
        counts = {"level": level, "rows": len(rows), "patients_with_event": own.patients_with_event}
        counts |= named("observed", own.share(own.event))
        found += [
            {"model": model, **counts}
            | named("auc", own.auc(risk[rows]))
            | named("expected_over_observed", own.expected_over_observed(risk[rows]))
            for model, risk in risks.items()
        ]
    return pd.DataFrame(found)


def _alerts(outcomes: Clustered, risks: Risks, thresholds: tuple[float, ...]) -> Iterator[Row]:
    event, share = outcomes.event, outcomes.share(outcomes.event).value
    for model, risk in risks.items():
        for threshold in sorted(thresholds):
            alert, odds = risk >= threshold, threshold / (1 - threshold)
            yield (
                {"model": model, "threshold": threshold}
                | named("alert_rate", outcomes.share(alert))
                | named("sensitivity", outcomes.share(alert, event))
                | named("specificity", outcomes.share(~alert, ~event))
                | named("ppv", outcomes.share(event, alert))
                | named("npv", outcomes.share(~event, ~alert))
                | named("net_benefit", outcomes.average(alert * np.where(event, 1, -odds)))
                | {"alert_on_all": share - (1 - share) * odds}
            )


def _net_benefit(outcomes: Clustered, risks: Risks, highest: float) -> pd.DataFrame:
    thresholds = np.linspace(0, min(1.2 * highest, 0.99), 2 * _CURVE_POINTS + 1)[1:]
    odds, weights = thresholds / (1 - thresholds), outcomes.weights / outcomes.weights.sum()
    curves = []
    for model, risk in {**risks, "Alert on all": np.ones(len(weights))}.items():
        reached = np.searchsorted(thresholds, risk, "right")
        true, false = (
            np.bincount(reached, weights * it, len(odds) + 1)[:0:-1].cumsum()[::-1]
            for it in (outcomes.event, ~outcomes.event)
        )
        curves.append(
            pd.DataFrame({"model": model, "threshold": thresholds, "value": true - odds * false})
        )
    return pd.concat(curves)
