"""A lesion and its neighbourhood at one standard size, so that zoom changes nothing."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from contourpy import contour_generator

from imaging.field import with_field
from imaging.io.case import Case
from imaging.resampling import around, radius_of, zoomed, zoomed_field

BESIDE, BELOW = 0.9, 1.3  # how far the neighbourhood reaches, in radii
POINTS = 128
_RADIUS = 32  # pixels
_LONGEST = 256  # pixels, for a thin or scattered mask
_STEADYING = 0.025  # radii: less than this is the pixel grid or the hand that drew


@dataclass(frozen=True)
class Patch:
    """Square pixels, each `step` long in the scan's unit. The lesion's `radius` is in these pixels.

    Attributes
    ----------
    outline
        Evenly spaced points, as `column + 1j * row`, clockwise on the screen.
    tissue
        Where something other than the lesion is shown.
    """

    grey: np.ndarray
    inside: np.ndarray
    tissue: np.ndarray
    contact: np.ndarray | None
    outline: np.ndarray
    radius: float
    step: float

    @classmethod
    def of(cls, case: Case) -> Self | None:
        """None for a mask that is too thin to have an outline."""
        radius = radius_of(case)
        longest = max(np.multiply(case.roi.mask.shape, case.scan.spacing))
        step = max(radius / _RADIUS, longest / _LONGEST)
        near = around(with_field(case), BESIDE * radius, below=BELOW * radius)
        shape, zooms = near.scan.pixels.shape, tuple(each / step for each in near.scan.spacing)
        cover = zoomed(near.roi.to_mask(shape), zooms)
        lines = contour_generator(z=np.pad(cover, 1), line_type="Separate").lines(127.5)
        if not lines:
            return None
        points = max(
            (np.asarray(line) @ [1, 1j] - (1 + 1j) for line in lines), key=lambda it: abs(area(it))
        )
        points = points if area(points) > 0 else points[::-1]
        assert near.shown is not None
        grey, shown = near.scan.pixels.astype(np.float32), near.shown
        if (gaps := ~np.isfinite(grey)).any():
            grey[gaps], shown = np.median(grey[~gaps]), shown & ~gaps
        return cls(
            zoomed(grey, zooms),
            cover >= 128,
            (cover < 128) & zoomed_field(shown, zooms, cover.shape),
            None if near.contact is None else zoomed(near.contact.to_mask(shape), zooms) > 0,
            evenly(smoothed(evenly(points, 4 * POINTS), _STEADYING * radius / step), POINTS),
            radius / step,
            step,
        )


def area(points: np.ndarray) -> float:
    """Of a closed polygon; positive if it runs clockwise on the screen."""
    return float((points.conj() * np.roll(points, -1)).imag.sum() / 2)


def length(points: np.ndarray) -> float:
    return float(np.abs(points - np.roll(points, 1)).sum())


def evenly(points: np.ndarray, count: int) -> np.ndarray:
    closed = np.append(points, points[0])
    travelled = np.append(0, np.abs(np.diff(closed)).cumsum())
    return np.interp(np.arange(count) * travelled[-1] / count, travelled, closed)


def smoothed(points: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian along an evenly spaced outline."""
    waves = 2 * np.pi * np.fft.fftfreq(len(points), length(points) / len(points))
    return np.fft.ifft(np.fft.fft(points) * np.exp(-((sigma * waves) ** 2) / 2))


def normals(points: np.ndarray) -> np.ndarray:
    """Unit vectors, outwards."""
    along = np.roll(points, -1) - np.roll(points, 1)
    return -1j * along / np.maximum(np.abs(along), 1e-12)
