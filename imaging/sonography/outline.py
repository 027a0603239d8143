"""Descriptors of the outline alone."""

import numpy as np

from imaging.sonography.patch import POINTS, Patch, area, evenly, length, normals

_DIRECTIONS = np.exp(2j * np.pi * np.arange(96) / 96)
_LOBES, _SPICULES = (3, 8), (9, 32)  # waves around the outline
_MOST_CUT = 0.25
_CORNER_ARM = POINTS // 32
_CORNER_ANGLE = np.radians(40)


def describe_outline(patch: Patch) -> dict[str, float]:
    points, (rows, columns) = patch.outline, patch.grey.shape
    to_edge = np.min(
        [points.real, points.imag, columns - 1 - points.real, rows - 1 - points.imag], axis=0
    )
    if (to_edge < 0.5).mean() > _MOST_CUT:
        return {}  # that is the picture's outline, not the lesion's
    reach = (points[:, None] * _DIRECTIONS.conj()).real
    hull = points[reach.argmax(axis=0)]
    # A flat oval is not irregular, so form is judged once the lesion's ellipse is a unit circle.
    rounded = evenly(_rounded(points), POINTS)
    rounded_reach = (rounded[:, None] * _DIRECTIONS.conj()).real
    return {
        "Diameter": np.ptp(reach, axis=0).max() * patch.step,
        "TallerThanWide": np.ptp(points.imag) / np.ptp(points.real),
        "Solidity": min(area(points) / area(hull), 1),
        "Irregularity": np.abs(np.abs(rounded) - 1).mean(),
        "Undulation": max(length(points) / length(hull) - 1, 0),
        "NotchDepth": (rounded_reach.max(axis=0) - rounded_reach).min(axis=1).max(),
        "Lobulation": _waviness(rounded, *_LOBES),
        "Spiculation": _waviness(rounded, *_SPICULES),
        "AngularMargins": _cornered_share(rounded),
    }


def _rounded(points: np.ndarray) -> np.ndarray:
    """Stretched until the polygon has the centre and second moments of the unit disc."""
    corners = np.column_stack([points.real, points.imag]) - [points.real.mean(), points.imag.mean()]
    following = np.roll(corners, -1, axis=0)
    shares = corners[:, 0] * following[:, 1] - corners[:, 1] * following[:, 0]
    shares /= shares.sum()  # of the triangles between each side and the origin
    sums = corners + following
    centre = shares @ sums / 3
    moments = sum((each.T * shares) @ each for each in (corners, following, sums)) / 12
    variances, axes = np.linalg.eigh(moments - np.outer(centre, centre))
    stretch = axes / (2 * np.sqrt(variances.clip(1e-6))) @ axes.T
    return (corners - centre) @ stretch @ [1, 1j]


def _waviness(points: np.ndarray, fewest: int, most: int) -> float:
    """The root mean square, in radii, of the waves that go round `fewest` to `most` times."""
    waves = np.abs(np.fft.fftfreq(POINTS, 1 / POINTS) - 1)  # the circle itself is harmonic 1
    spectrum = np.fft.fft(points)
    base = np.fft.ifft(spectrum * (waves < fewest))
    ripple = np.fft.ifft(spectrum * ((waves >= fewest) & (waves <= most)))
    return float(np.sqrt(((ripple * normals(base).conj()).real ** 2).mean()))


def _cornered_share(points: np.ndarray) -> float:
    """How much of the outline turns sharply: half of a point counts at the corner's angle."""
    before, after = points - np.roll(points, _CORNER_ARM), np.roll(points, -_CORNER_ARM) - points
    turns = np.abs(np.angle(after * before.conj()))
    return float((2 * turns / _CORNER_ANGLE - 1.5).clip(0, 1).mean())
