"""Local binary patterns: on a circle as in scikit-image, and on a sphere as in pyradiomics."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np

from imaging.scan import Box, Scan, corner_of, grown, within
from imaging.settings import ImageSetting

_SPLINE_REACH = 40  # voxels, after which a spline has forgotten where its image was cut
_SAMPLES_AT_ONCE = 2**20


def circle_patterns(scan: Scan, box: Box, setting: ImageSetting) -> np.ndarray:
    """A volume is taken slice by slice, and its patterns are stored in its own pixel type."""
    centre, count = scan.at(box), setting.lbp_samples
    total, squares, ones, changes, code = np.zeros((5, *centre.shape))
    previous = None
    for index, sample in enumerate(_circle_samples(scan, box, setting)):
        bit = sample - centre >= 0
        if setting.lbp_method == "var":
            total += sample
            squares += sample * sample
        elif setting.lbp_method == "uniform":
            ones += bit
            changes += previous is not None and bit != previous
        else:
            code += bit * 2.0**index
        previous = bit

    patterns = code
    if setting.lbp_method == "var":
        patterns = (squares - total * total / count) / count
    elif setting.lbp_method == "uniform":
        patterns = np.where(changes <= 2, ones, count + 1)
    elif setting.lbp_method == "ror":
        for _ in range(count - 1):
            code = code // 2 + code % 2 * 2.0 ** (count - 1)
            patterns = np.minimum(patterns, code)
    if centre.ndim == 2:
        return patterns
    return (patterns if centre.dtype.kind == "f" else patterns.astype(np.int64)).astype(
        centre.dtype
    )


def _circle_samples(scan: Scan, box: Box, setting: ImageSetting) -> Iterator[np.ndarray]:
    """Bilinear, with zeros beyond the image. Weights are rounded as at the pixel's true place."""
    down, across = (0, 1) if len(box) == 2 else ((1, 2), (0, 2), (1, 0))[setting.force_2d_dimension]
    reach = math.ceil(setting.lbp_radius) + 1
    window = grown(box, reach, scan.pixels.shape)
    inner = within(box, window)
    padded = np.pad(scan.at(window).astype(np.float64), reach)
    padded = padded[
        tuple(
            slice(side.start, side.stop + 2 * reach)
            if axis in (down, across)
            else slice(side.start + reach, side.stop + reach)
            for axis, side in enumerate(inner)
        )
    ]

    def shifted(values: np.ndarray, axis: int, shift: float) -> np.ndarray:
        places = np.arange(box[axis].start, box[axis].stop) + shift
        share = (places % 1).reshape(-1, *(1,) * (values.ndim - 1 - axis))
        before, after = (
            values.take(end(places).astype(int) - box[axis].start + reach, axis)
            for end in (np.floor, np.ceil)
        )
        return (1 - share) * before + share * after

    angles = 2 * np.pi * np.arange(setting.lbp_samples) / setting.lbp_samples
    rises, runs = np.round(setting.lbp_radius * np.array([-np.sin(angles), np.cos(angles)]), 5)
    for rise, run in zip(rises, runs, strict=True):
        yield shifted(shifted(padded, across, run), down, rise)


def sphere_patterns(scan: Scan, box: Box, where: np.ndarray, setting: ImageSetting) -> np.ndarray:
    """One image for each level of spherical harmonics, and then the samples' kurtosis."""
    from scipy.ndimage import map_coordinates, spline_filter

    points = _icosphere(setting.sphere_subdivision)
    harmonics = [_harmonics(points, degree) for degree in range(setting.sphere_levels)]
    window = grown(box, _SPLINE_REACH + math.ceil(setting.sphere_radius), scan.pixels.shape)
    near = scan.at(window)
    spline = spline_filter(near, mode="constant")
    voxels = np.argwhere(where) + corner_of(within(box, window))

    found = []
    for some in np.array_split(voxels, len(voxels) * len(points) // _SAMPLES_AT_ONCE + 1):
        places = some.T[:, :, None] + setting.sphere_radius * points.T[:, None]
        samples = map_coordinates(spline, places, near.dtype, prefilter=False)
        bits = np.ascontiguousarray((samples >= near[tuple(some.T)][:, None]).T)
        levels = [_strength(bits, each) for each in harmonics]
        squares = (samples - samples.mean(axis=1, keepdims=True)) ** 2
        variance = squares.mean(axis=1)
        kurtosis = (squares**2).mean(axis=1) / np.where(variance > 0, variance, 1) ** 2 - 3
        found.append(np.array([*levels, kurtosis]))
    images = np.zeros((setting.sphere_levels + 1, *where.shape))
    images[:, where] = np.hstack(found)
    return images


def _strength(bits: np.ndarray, harmonics: np.ndarray) -> np.ndarray:
    """Of one degree in each voxel's pattern. Adding point by point keeps equal patterns equal."""
    parts = sum(own[:, None] * bit for bit, own in zip(bits, harmonics, strict=True))
    # pyradiomics squares the complex reconstruction itself, not its modulus.
    return np.sqrt(sum((own[:, None] * parts).sum(axis=0) ** 2 for own in harmonics)).real


def _harmonics(points: np.ndarray, degree: int) -> np.ndarray:
    """With the two angles exchanged, as pyradiomics has them."""
    from scipy.special import sph_harm_y

    azimuth, polar = np.arccos(points[:, 2]), np.abs(np.arctan2(points[:, 1], points[:, 0]))
    return sph_harm_y(degree, np.arange(-degree, degree + 1), polar[:, None], azimuth[:, None])


@cache
def _icosphere(subdivisions: int) -> np.ndarray:
    from scipy.spatial import ConvexHull

    golden = (1 + 5**0.5) / 2
    rectangle = [(short, long, 0) for short in (-1, 1) for long in (-golden, golden)]
    points = np.vstack([np.roll(rectangle, turn, axis=1) for turn in range(3)])
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    for _ in range(subdivisions):
        faces = np.sort(ConvexHull(points).simplices).tolist()
        edges = sorted({edge for face in faces for edge in combinations(face, 2)})
        middles = points[edges].sum(axis=1)
        points = np.vstack([points, middles / np.linalg.norm(middles, axis=1, keepdims=True)])
    return np.where(np.abs(points) < 1e-12, 0.0, points)
