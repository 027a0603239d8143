"""Simulated thyroid nodules: speckled B-mode pictures, outlines, findings and nodal metastasis.

A hidden aggressiveness shapes each nodule's texture and outline. The outcome depends on it and on
the findings that the thyroid paper found to matter, so both kinds of predictor have work to do.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import expit

SHAPE = (300, 380)
BANNER_ROWS = 24


@dataclass(frozen=True)
class Nodule:
    pixels: np.ndarray
    mask: np.ndarray
    spacing: float  # mm
    findings: dict[str, Any]


def simulate_nodule(random: np.random.Generator) -> Nodule:
    aggressiveness = random.normal()
    diameter = float(np.clip(random.lognormal(2.45 + 0.1 * aggressiveness, 0.3), 6, 20))
    age = int(np.clip(random.normal(46, 12), 18, 82))
    invades = random.random() < expit(-0.7 + 0.5 * aggressiveness)
    calcification = random.choice(["none", "macro", "micro"], p=[0.5, 0.15, 0.35])
    irregularity = expit(0.8 * aggressiveness + random.normal())
    log_odds = -2.0 + 1.8 * aggressiveness + 2.4 * invades + 1.4 * (calcification == "micro")
    log_odds += 0.12 * (diameter - 12) - 0.07 * (age - 46)

    spacing = float(random.choice([0.09, 0.1, 0.11]))
    distance = _distance_from_centre(random, diameter / 2 / spacing, irregularity)
    findings = {
        "Metastasis": "yes" if random.random() < expit(log_odds) else "no",
        "Age": age if random.random() > 0.04 else None,
        "Sex": random.choice(["female", "male"], p=[0.75, 0.25]),
        "Diameter_mm": round(diameter, 1),
        "Margin": ("smooth", "ill-defined", "lobulated")[min(int(3 * irregularity), 2)],
        "Calcification": calcification,
        "Capsular_invasion": "yes" if invades else "no",
    }
    pixels = _b_mode(random, _echogenicity(random, distance, aggressiveness, calcification))
    return Nodule(pixels, distance < 1, spacing, findings)


def _distance_from_centre(
    random: np.random.Generator, radius: float, irregularity: float
) -> np.ndarray:
    """0 at the nodule's centre and 1 on its outline."""
    rows, columns = np.indices(SHAPE)
    down = (rows - random.uniform(155, 170)) / random.uniform(0.7, 1)
    across = columns - random.uniform(165, 215)
    angle = np.arctan2(down, across)
    lobes = sum(
        np.cos(count * angle + random.uniform(0, 2 * np.pi)) / count for count in range(3, 9)
    )
    return np.hypot(down, across) / (radius * (1 + 0.2 * irregularity * lobes))


def _echogenicity(
    random: np.random.Generator, distance: np.ndarray, aggressiveness: float, calcification: str
) -> np.ndarray:
    """Echo strength in dB: layered muscle over the gland, and a darker, patchy nodule."""
    depth = np.arange(SHAPE[0])[:, None]
    muscle = expit((60 - depth) / 5)
    tissue = muscle * (5 * _smooth_noise(random, (1.5, 25)) - 7) - depth / 70
    patchiness = 1 + 3.5 * expit(1.2 * aggressiveness)
    nodule = -11 - 2 * aggressiveness + random.normal() + patchiness * _smooth_noise(random, (4, 5))
    decibels = tissue + _smooth_noise(random, (10, 14)) + expit((1 - distance) * 30) * nodule

    count, size = {"none": (0, 1), "macro": (1, 4), "micro": (7, 1.2)}[calcification]
    foci = np.zeros(SHAPE)
    foci.flat[random.choice(np.flatnonzero(distance < 0.75), count)] = 2 * np.pi * size**2
    return decibels + 26 * gaussian_filter(foci, size)


def _b_mode(random: np.random.Generator, decibels: np.ndarray) -> np.ndarray:
    """Speckle is the envelope of random scatterers seen through the beam; then log compression."""
    beam = (0.7, 1.8)
    envelope = np.hypot(_smooth_noise(random, beam), _smooth_noise(random, beam))
    shown = gaussian_filter(decibels + 20 * np.log10(envelope + 1e-3), 0.6) + random.normal()
    pixels = np.clip(140 + 4.2 * shown, 0, 255).astype(np.uint8)
    pixels[:BANNER_ROWS] = 0
    return pixels


def _smooth_noise(random: np.random.Generator, sigma: tuple[float, float]) -> np.ndarray:
    noise = gaussian_filter(random.standard_normal(SHAPE, np.float32), sigma)
    return noise / noise.std()
