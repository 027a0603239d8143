"""Simulated records of patients with central lines, from known hazards. No patient is real.

Each day a patient is inflamed or not, and has the line or lost it the day before. Those states
and fixed traits set the day's hazards, so the true risk follows from a few matrix products.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from radiomics_pipeline.records.settings import DAY, HOUR
from radiomics_pipeline.simulation.log import FIRST_DAY, Log

YEARS, HORIZON = 7, 7
DRIFTS_IN = 2020  # D-dimer reads higher, CRP is measured less, and infections halve

_WARDS = {"Surgery": 0.0, "Medicine": -0.2, "Haematology": 0.5, "Intensive care": 0.3}
_ORGANISMS = ("Staphylococcus aureus", "Candida albicans", "Enterococcus faecium")
_BECOMES_INFLAMED = np.array([0.06, 0.75])  # from not being so, and from being so
_REMOVED = 0.04
_LONGEST = 120


class Simulated(NamedTuple):
    """`truth` has `patient, landmark, risk`."""

    records: pl.DataFrame
    truth: pl.DataFrame


def simulate_catheters(
    patients: int, seed: int, *, variables: int = 0, drift: bool = True
) -> Simulated:
    """`variables` are further ones that tell nothing: laboratory values and drugs."""
    random, everyone = np.random.default_rng(seed), np.arange(patients)
    log = Log(random)
    admitted = FIRST_DAY + random.integers(0, (365 * YEARS - 10) * 1440, patients) * 60
    inserted = admitted + 2 * DAY + log.minutes(everyone, 1440)
    drifted = drift & (admitted.astype("datetime64[s]") >= np.datetime64(str(DRIFTS_IN)))
    age, ward = (
        random.normal(60, 16, patients).clip(18, 95).round(),
        random.integers(0, len(_WARDS), patients),
    )
    illness, fed = random.normal(size=patients), random.random(patients) < 0.2
    log.add(everyone, admitted, "admission")
    log.add(everyone, admitted, "age", age)
    log.add(everyone, admitted, "ward", np.array(list(_WARDS))[ward])

    infection = (
        -6.4
        + 0.9 * fed
        + 0.45 * illness
        + np.array(list(_WARDS.values()))[ward]
        - np.log(2) * drifted
    )
    of_traits = [
        infection,
        -5.6 + 0.8 * illness + 0.02 * (age - 60),
        -2.45 - 0.3 * illness - 0.3 * fed,
    ]
    # (patients, inflamed or not, causes), for a day
    hazards = np.exp(np.column_stack(of_traits)[:, None] + np.array([[0, 0, 0], [1.6, 0.7, -0.7]]))
    risks = _true_risks(hazards)

    own, inflamed, removed = (
        everyone,
        (random.random(patients) < 0.15).astype(int),
        np.zeros(patients, int),
    )
    truth = []
    for day in range(_LONGEST):
        now = inserted[own] + day * DAY
        truth.append(
            pl.DataFrame(
                {"patient": own, "landmark": float(day), "risk": risks[own, inflamed, removed]}
            )
        )
        log.add(own[removed == 0], now[removed == 0], "catheter")
        _measure(log, random, own, now, inflamed, illness[own], fed[own], drifted[own], variables)

        waits = random.exponential(DAY / hazards[own, inflamed])
        cause, ended = waits.argmin(axis=1), (waits.min(axis=1) < DAY) | (day == _LONGEST - 1)
        when = now + 60 * np.ceil(waits.min(axis=1).clip(max=DAY) / 60).astype(int)
        infected, died = (ended & (cause == it) for it in (0, 1))
        log.add(
            own[infected],
            when[infected],
            "blood_culture",
            random.choice(_ORGANISMS, infected.sum()),
        )
        log.add(own[died], when[died], "death")
        log.add(own[ended], (when + 5 * DAY * infected)[ended], "discharge")
        ran_out = ~ended & (removed == 1)
        log.add(own[ran_out], now[ran_out] + 3 * DAY, "discharge")

        stays = ~(ended | ran_out)
        own, inflamed = (
            own[stays],
            (random.random(stays.sum()) < _BECOMES_INFLAMED[inflamed[stays]]).astype(int),
        )
        removed = (random.random(len(own)) < _REMOVED).astype(int)
        if not len(own):
            break
    _add_other_cultures(log, random, inserted)
    known = pl.concat(truth)
    return Simulated(log.records(), known.with_columns(patient=log.ids(known["patient"])))


def _true_risks(hazards: np.ndarray) -> np.ndarray:
    """(patients, inflamed, removed): the chance of an infection within the horizon."""
    total = hazards.sum(axis=2)
    today = -np.expm1(-total) * hazards[..., 0] / total
    risks, moves = np.zeros((*total.shape, 2)), np.array([1 - _BECOMES_INFLAMED, _BECOMES_INFLAMED])
    for _ in range(HORIZON):
        later = risks @ [1 - _REMOVED, _REMOVED] @ moves
        risks = np.stack([today + np.exp(-total) * later, today], axis=-1)
    return risks


def _measure(
    log: Log,
    random: np.random.Generator,
    own: np.ndarray,
    now: np.ndarray,
    inflamed: np.ndarray,
    illness: np.ndarray,
    fed: np.ndarray,
    drifted: np.ndarray,
    variables: int,
) -> None:
    """The records of the day before a landmark."""

    def noise(sd: float) -> np.ndarray:
        return random.normal(0, sd, len(own))

    def add(name: str, chance: float | np.ndarray, values: np.ndarray | None = None) -> None:
        rows = np.flatnonzero(random.random(len(own)) < chance)
        log.add(
            own[rows],
            now[rows] - log.minutes(rows, 1440),
            name,
            None if values is None else values[rows],
        )

    for _ in range(2):
        add("temperature", 0.9, (36.9 + 1.3 * inflamed + noise(0.4)).round(1))
    add("heart_rate", 0.9, (80 + 6 * illness + 12 * inflamed + noise(8)).round())
    add(
        "crp",
        np.where(drifted, 0.35, 0.65),
        np.exp(3 + 0.3 * illness + 1.2 * inflamed + noise(0.5)),
    )
    add("white_cells", 0.6, np.exp(2 + 0.4 * inflamed + noise(0.3)))
    add("red_cells", 0.6, 3.8 - 0.3 * illness + noise(0.3))
    add("d_dimer", 0.2, np.exp(6.5 + 0.4 * illness + drifted + noise(0.5)).round())
    add("glasgow_coma_score", 0.5, (14.5 - illness + noise(1)).clip(3, 15).round())
    add("parenteral_nutrition", 0.95 * fed)
    for number in range(variables):
        if number % 5 < 2:
            add(f"laboratory_{number}", 0.36, 10 + 0.3 * illness * (number % 2) + noise(1))
        else:
            add(f"drug_{number}", 0.1)


def _add_other_cultures(log: Log, random: np.random.Generator, inserted: np.ndarray) -> None:
    """None of these is a central line infection."""
    for organism in ("No growth", "Staphylococcus epidermidis", "Escherichia coli"):
        rows = np.flatnonzero(random.random(len(inserted)) < 0.03)
        when = inserted[rows] + log.minutes(rows, 1440)
        log.add(rows, when, "blood_culture", np.full(len(rows), organism))
    log.add(rows, when - 6 * HOUR, "culture//urine", np.full(len(rows), organism))
