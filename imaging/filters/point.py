"""Filters that map each grey value on its own.

`peak` is the largest absolute value in the whole image. The order of the arithmetic is
pyradiomics', because a result on a bin edge changes bins with its last bit.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from imaging.errors import CaseError
from imaging.scan import Scan
from imaging.settings import ImageType


def square(values: np.ndarray, peak: float) -> np.ndarray:
    return (1 / np.sqrt(peak) * values) ** 2


def square_root(values: np.ndarray, peak: float) -> np.ndarray:
    return np.sign(values) * np.sqrt(np.abs(values) * peak)


def logarithm(values: np.ndarray, peak: float) -> np.ndarray:
    return np.sign(values) * np.log(np.abs(values) + 1) * (peak / np.log(peak + 1))


def exponential(values: np.ndarray, peak: float) -> np.ndarray:
    return np.exp(np.log(peak) / peak * values)


POINT_FILTERS: dict[ImageType, Callable[..., np.ndarray]] = {
    ImageType.ORIGINAL: lambda values, peak: values,
    ImageType.SQUARE: square,
    ImageType.SQUARE_ROOT: square_root,
    ImageType.LOGARITHM: logarithm,
    ImageType.EXPONENTIAL: exponential,
}


def point_filter(image_type: ImageType, scan: Scan) -> Callable[[np.ndarray], np.ndarray]:
    if scan.peak == 0:
        raise CaseError("the lesion and its surroundings are entirely black")
    return partial(POINT_FILTERS[image_type], peak=scan.peak)
