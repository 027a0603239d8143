"""Shape of a 3D lesion: pyradiomics' class, and the rest of IBSI's morphology."""

import math
from collections.abc import Collection

import numpy as np

from imaging.features.extent import centre_of, longest_distance, principal_variances
from imaging.features.hull import hull_volume_and_area
from imaging.features.mesh import area_and_volume, extreme_vertices
from imaging.scan import Roi, corner_of


class Solid:
    """A lesion's mesh and principal axes. IBSI divides their variances by n - 1."""

    def __init__(self, outline: Roi, spacing: tuple[float, ...], ibsi: bool) -> None:
        self._outline, self._spacing = outline, np.array(spacing, np.float64)
        padded = np.zeros([size + 2 for size in outline.mask.shape], bool)
        padded[1:-1, 1:-1, 1:-1] = outline.mask
        self._area, self._volume = area_and_volume(padded, self._spacing)
        self._vertices, self._plane_diameters = extreme_vertices(padded, self._spacing)
        self._voxels, variances = principal_variances(outline.mask, spacing)
        self._axes = 4 * np.sqrt(variances * self._voxels / (self._voxels - ibsi))

    def shape(self) -> tuple[float, ...]:
        area, volume, (least, minor, major) = self._area, self._volume, self._axes
        in_slice, in_column, in_row = self._plane_diameters
        sphericity = np.cbrt(36 * math.pi * volume**2) / area
        return (
            *(minor / major, least / major, least, major, in_column, in_row, in_slice),
            longest_distance(*np.ascontiguousarray((self._vertices * self._spacing / 2).T)),
            *(volume, minor, sphericity, area, area / volume, self._voxels * self._spacing.prod()),
            1 / sphericity - 1,
            volume / (area**1.5 * math.sqrt(math.pi)),
            sphericity**3,
            1 / sphericity,
        )

    def morphology(self, roi: Roi, values: np.ndarray, wanted: Collection[str]) -> list[float]:
        """`values` cover the box of `roi`, the voxels whose intensities count."""
        sides = np.array(self._outline.mask.shape) * self._spacing
        enclosures = [
            (sides.prod(), 2 * (sides.prod() / sides).sum()),
            _ellipsoid(self._axes / 2),
            hull_volume_and_area(self._vertices, self._spacing / 2),
        ]
        weights = np.where(roi.mask, values, 0).astype(np.float64, copy=False)
        mean = weights.sum() / np.count_nonzero(roi.mask)
        shift = centre_of(weights) - centre_of(self._outline.mask)
        shift += corner_of(roi.relative_to(self._outline.box).box)
        with_pairs = "MoranI" in wanted or "GearyC" in wanted
        return [
            *(
                it
                for volume, area in enclosures
                for it in (self._volume / volume, self._area / area)
            ),
            float(np.linalg.norm(shift * self._spacing)),
            mean * self._volume,
            *(
                _autocorrelation(weights - mean * roi.mask, roi.mask, self._spacing)
                if with_pairs
                else (np.nan, np.nan)
            ),
        ]


def _ellipsoid(radii: np.ndarray) -> tuple[float, float]:
    """Its area is IBSI's series of Legendre polynomials, which is not quite the true one."""
    least, minor, major = radii.tolist()
    if not least:
        return np.nan, np.nan
    first, second = 1 - (minor / major) ** 2, 1 - (least / major) ** 2
    series, term, last = 0.0, 1.0, 0.0
    for n in range(21):
        series += term / (1 - 4 * n**2)
        term, last = (
            ((2 * n + 1) * (first + second) / 2 * term - n * first * second * last) / (n + 1),
            term,
        )
    return 4 / 3 * math.pi * least * minor * major, 4 * math.pi * major * minor * series


def _autocorrelation(
    deviations: np.ndarray, mask: np.ndarray, spacing: np.ndarray
) -> tuple[float, float]:
    """Moran's I and Geary's C. Their sums over all pairs are convolutions with 1 / distance."""
    from scipy import fft

    if (squares := (deviations**2).sum()) == 0:
        return np.nan, np.nan
    halves = [fft.next_fast_len(size, real=True) for size in mask.shape]
    gaps = np.ix_(*(np.arange(half + 1) * step for half, step in zip(halves, spacing, strict=True)))
    distances = np.sqrt(sum(gap**2 for gap in gaps))
    distances[0, 0, 0] = np.inf
    # The kernel is even along each axis, so a cosine transform of one octant is its spectrum.
    spectrum = fft.dctn(1 / distances, type=1)
    for axis in (0, 1):
        spectrum = spectrum.take(np.r_[: halves[axis], halves[axis] : 0 : -1], axis)

    def convolved(values: np.ndarray) -> np.ndarray:
        """One axis at a time, so that the padding's zeros are not transformed."""
        waves = fft.rfft(values, 2 * halves[2])
        for axis in (1, 0):
            waves = fft.fft(waves, 2 * halves[axis], axis, overwrite_x=True)
        waves *= spectrum
        waves = fft.ifft(waves, axis=0, overwrite_x=True)[: mask.shape[0]]
        waves = fft.ifft(waves, axis=1, overwrite_x=True)[:, : mask.shape[1]]
        return fft.irfft(waves)[..., : mask.shape[2]][mask]

    own, nearness = deviations[mask], convolved(mask.astype(np.float64))
    products, scale = own @ convolved(deviations), nearness.sum() * squares
    return len(own) * products / scale, (len(own) - 1) * (own**2 @ nearness - products) / scale
