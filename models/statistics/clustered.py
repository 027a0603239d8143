"""Figures for many rows of each patient, with intervals from their influence functions.

Adding the influences up by patient gives what resampling patients would, in one pass: half a
million landmarks are too many for a bootstrap. The weights are taken as given.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import expit, logit

from models.calibration import logistic_intercept, logistic_line
from models.statistics.bootstrap import Z_95, Estimate
from models.statistics.metrics import log_odds_of_risk

UNDEFINED = Estimate(np.nan, np.nan, np.nan)
_SPLINE_FREEDOM = 6


@dataclass(frozen=True)
class Clustered:
    """Rows' outcomes and weights, and their patients as whole numbers."""

    event: np.ndarray
    weights: np.ndarray
    patients: np.ndarray

    def rows(self, chosen: np.ndarray) -> Self:
        return type(self)(self.event[chosen], self.weights[chosen], self.patients[chosen])

    @cached_property
    def patients_with_event(self) -> int:
        return len(np.unique(self.patients[self.event]))

    def error(self, influences: np.ndarray) -> float:
        return float(np.linalg.norm(np.bincount(self.patients, self.weights * influences)))

    def mean(self, values: np.ndarray, among: np.ndarray | bool = True) -> tuple[float, np.ndarray]:
        """And each row's influence on it."""
        total = (self.weights * among).sum()
        if total == 0:
            return np.nan, np.zeros(len(values))
        value = float((self.weights * among) @ values / total)
        return value, among * (values - value) / total

    def average(self, values: np.ndarray) -> Estimate:
        return self._around(*self.mean(values))

    def share(self, hits: np.ndarray, among: np.ndarray | bool = True) -> Estimate:
        return self._around_share(*self.mean(hits.astype(float), among))

    def auc(self, risk: np.ndarray) -> Estimate:
        """With one row for each patient, the standard error is DeLong's."""
        ranks = np.unique(risk, return_inverse=True)[1]
        cases, controls = (
            np.bincount(ranks, self.weights * it) for it in (self.event, ~self.event)
        )
        if not (cases.any() and controls.any()):
            return UNDEFINED
        beaten = (controls.cumsum() - controls / 2) / controls.sum()
        beating = 1 - (cases.cumsum() - cases / 2) / cases.sum()
        value, of_cases = self.mean(beaten[ranks], self.event)
        return self._around_share(value, of_cases + self.mean(beating[ranks], ~self.event)[1])

    def expected_over_observed(self, risk: np.ndarray) -> Estimate:
        (expected, of_risks), (observed, of_events) = self.mean(risk), self.mean(1.0 * self.event)
        if not observed > 0:
            return UNDEFINED
        logged = self._around(
            np.log(expected / observed), of_risks / expected - of_events / observed
        )
        return Estimate(*np.exp(list(vars(logged).values())).tolist())

    def calibration_slope(self, risk: np.ndarray) -> Estimate:
        log_odds = log_odds_of_risk(risk)
        intercept, slope = map(float, logistic_line(log_odds, self.event, self.weights))
        fitted = expit(intercept + slope * log_odds)
        spread = self.weights * fitted * (1 - fitted) + 1e-300
        centred = log_odds - np.average(log_odds, weights=spread)
        return self._around(slope, centred * (self.event - fitted) / max(spread @ centred**2, 1e-9))

    def calibration_intercept(self, risk: np.ndarray) -> Estimate:
        log_odds = log_odds_of_risk(risk)
        shift = float(logistic_intercept(log_odds, self.event, self.weights[None])[0])
        fitted = expit(shift + log_odds)
        return self._around(shift, (self.event - fitted) / (self.weights @ (fitted * (1 - fitted))))

    def scaled_brier(self, risk: np.ndarray) -> Estimate:
        (error, of_error), (share, of_share) = map(
            self.mean, ((risk - self.event) ** 2, 1.0 * self.event)
        )
        worst = share * (1 - share)
        influences = (error * (1 - 2 * share) * of_share / worst - of_error) / worst
        return self._around(1 - error / worst, influences)

    def calibrated(self, risk: np.ndarray) -> np.ndarray:
        """Each row's observed risk, by logistic regression on a natural spline of the log-odds."""
        log_odds = log_odds_of_risk(risk)
        knots = np.unique(np.quantile(log_odds, np.linspace(0, 1, _SPLINE_FREEDOM + 1)).round(6))
        share = self.mean(1.0 * self.event)[0]
        if len(knots) < 2:
            return np.full(len(risk), share)
        basis = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(log_odds)
        heights = np.full(len(knots), logit(share))
        for _ in range(30):
            fitted = expit(basis @ heights)
            information = (basis.T * (self.weights * fitted * (1 - fitted))) @ basis
            gradient = (self.weights * (self.event - fitted)) @ basis
            step = np.linalg.solve(information + 1e-6 * np.eye(len(knots)), gradient)
            heights += step / max(np.abs(step).max() / 2, 1)
            if np.abs(step).max() < 1e-6:
                break
        return expit(basis @ heights)

    def _around(self, value: float, influences: np.ndarray) -> Estimate:
        reach = Z_95 * self.error(influences)
        return Estimate(value, value - reach, value + reach)

    def _around_share(self, value: float, influences: np.ndarray) -> Estimate:
        if not 1e-12 < value < 1 - 1e-12:
            return Estimate(value, np.nan, np.nan)
        ends = self._around(logit(value), influences / (value * (1 - value)))
        return Estimate(value, float(expit(ends.low)), float(expit(ends.high)))
