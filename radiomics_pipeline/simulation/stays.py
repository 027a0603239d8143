"""Simulated records of stays, some of which have a pulmonary embolism. No patient is real."""

import numpy as np
import polars as pl
from scipy.special import expit

from radiomics_pipeline.records.settings import DAY, HOUR
from radiomics_pipeline.simulation.log import FIRST_DAY, Log

# Each one's usual value, its SD, and how far a clot that is forming moves it, in SDs.
_VITAL_SIGNS = {
    "systolic_pressure": (128, 16, -0.2),
    "diastolic_pressure": (74, 9, 0),
    "heart_rate": (82, 12, 0.6),
    "respiratory_rate": (18, 2.5, 0.5),
    "temperature": (36.9, 0.4, 0.1),
}
_LABS = {"white_cells": (9, 2, 0.2), "creatinine": (1.1, 0.2, 0), "platelets": (240, 50, 0)}
# Each earlier diagnosis' share of the patients, and its log odds ratio.
_HISTORY = {
    "I82.409": (0.07, 1.9),
    "C34.90": (0.3, 0.7),
    "S72.001": (0.04, 1.3),
    "I50.9": (0.12, 0.4),
}


def simulate_stays(patients: int, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The records, and each patient's true `risk`."""
    random, everyone = np.random.default_rng(seed), np.arange(patients)
    log = Log(random)
    admitted = FIRST_DAY + random.integers(0, 4 * 365 * 1440, patients) * 60
    days = 2 + random.integers(0, 8, patients)
    age, clotting = (
        random.normal(62, 14, patients).clip(18, 95).round(),
        random.normal(size=patients),
    )
    log_odds = -3.9 + 0.015 * (age - 62) + 1.1 * clotting
    for code, (share, effect) in _HISTORY.items():
        has = random.random(patients) < share
        log.add(everyone[has], admitted[has] - 20 * DAY, f"diagnosis//{code}")
        log_odds += effect * has
    log.add(everyone, admitted, "admission")
    log.add(everyone, admitted, "age", age)
    log.add(everyone, admitted + days * DAY, "discharge")

    for name, (usual, sd, moved) in (_VITAL_SIGNS | _LABS).items():
        own = moved * clotting + random.normal(0, 0.7, patients)
        for hour in range(5):
            rows = everyone[random.random(patients) < (0.8 if name in _VITAL_SIGNS else 0.3)]
            values = usual + sd * (own[rows] + random.normal(0, 0.5, len(rows)))
            log.add(rows, admitted[rows] + hour * HOUR + log.minutes(rows, 60), name, values)

    risk = expit(log_odds)
    cases = everyone[random.random(patients) < risk]
    log.add(
        cases,
        admitted[cases] + log.minutes(cases, 48 * 60),
        "medication//Enoxaparin",
        np.full(len(cases), 80),
    )
    log.add(cases, (admitted + days * DAY)[cases], "diagnosis//I26.99")
    guarded = everyone[random.random(patients) < 0.3]  # by a dose that treats nothing
    log.add(
        guarded,
        admitted[guarded] + log.minutes(guarded, 300),
        "medication//Enoxaparin",
        np.full(len(guarded), 40),
    )
    return log.records(), pl.DataFrame({"patient": log.ids(everyone), "risk": risk})
