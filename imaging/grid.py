"""Where an image's voxels lie in the patient."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

if TYPE_CHECKING:
    import SimpleITK as sitk


class Grid(NamedTuple):
    """ITK's geometry, in its order of axes (x, y, z), which is the reverse of an array's.

    The numbers are kept exactly as read, because their last bits decide ties in resampling.
    """

    size: tuple[int, ...]
    spacing: tuple[float, ...]
    origin: tuple[float, ...]
    direction: tuple[float, ...]

    @classmethod
    def of(cls, image: Any) -> Self:
        return cls(image.GetSize(), image.GetSpacing(), image.GetOrigin(), image.GetDirection())

    @classmethod
    def upright(cls, shape: Sequence[int], spacing: Sequence[float]) -> Self:
        direction = tuple(np.eye(len(shape)).ravel().tolist())
        return cls(tuple(shape[::-1]), tuple(spacing[::-1]), (0.0,) * len(shape), direction)

    @classmethod
    def from_affine(cls, shape: Sequence[int], affine: np.ndarray) -> Self:
        steps = affine[:3, 2::-1]
        spacing = np.linalg.norm(steps, axis=0)
        parts = (spacing, affine[:3, 3], (steps / spacing).ravel())
        return cls(tuple(shape[::-1]), *(tuple(part.tolist()) for part in parts))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.size[::-1]

    def points(self, indices: np.ndarray) -> np.ndarray:
        """Patient coordinates of indices along the last axis.

        ITK adds the origin first to a whole index, and last to a fractional one.
        """
        steps = np.reshape(self.direction, (len(self.size), -1)) * self.spacing
        if indices.dtype.kind == "f":
            return _product(steps, indices) + self.origin
        return _product(steps, indices, self.origin)

    def indices(self, points: np.ndarray) -> np.ndarray:
        """The inverse of `points`, with the inverse matrix that ITK itself finds."""
        return _product(_inverse(self.spacing, self.direction), points - self.origin)

    def cropped(self, box: Sequence[slice]) -> Self:
        origin = self.points(np.array([side.start for side in reversed(box)]))
        size = tuple(side.stop - side.start for side in reversed(box))
        return self._replace(size=size, origin=tuple(origin.tolist()))

    def matches(self, other: "Grid", tolerance: float) -> bool:
        """As ITK judges it: lengths in units of the first spacing."""
        if self.size != other.size:
            return False
        lengths = np.subtract(self.origin + self.spacing, other.origin + other.spacing)
        turns = np.subtract(self.direction, other.direction)
        return bool(max(np.abs(lengths).max() / self.spacing[0], np.abs(turns).max()) <= tolerance)

    def difference(self, other: "Grid") -> str:
        """The part that differs most, in words."""
        name, own, theirs = max(
            zip(self._fields, self, other, strict=True),
            key=lambda part: (part[0] == "size" and part[1] != part[2], math.dist(*part[1:])),
        )
        first, second = (", ".join(f"{it:.9g}" for it in each) for each in (own, theirs))
        return f"its {name} is ({first}), not ({second})"

    def image(self, values: np.ndarray) -> "sitk.Image":
        import SimpleITK as sitk

        image = sitk.GetImageFromArray(values, isVector=False)
        image.SetSpacing(self.spacing)
        image.SetOrigin(self.origin)
        image.SetDirection(self.direction)
        return image


@lru_cache(maxsize=16)
def _inverse(spacing: tuple[float, ...], direction: tuple[float, ...]) -> np.ndarray:
    size, origin = (1,) * len(spacing), (0.0,) * len(spacing)
    probe = Grid(size, spacing, origin, direction).image(np.zeros(size, np.uint8))
    units = np.eye(len(size)).tolist()
    return np.transpose([probe.TransformPhysicalPointToContinuousIndex(it) for it in units])


def _product(
    matrix: np.ndarray, vectors: np.ndarray, start: Sequence[float] | None = None
) -> np.ndarray:
    """Added to `start` term by term. BLAS would fuse and reorder the sums."""
    total = np.zeros(vectors.shape[::-1])
    for axis, row in enumerate(matrix):
        total[axis] = 0 if start is None else start[axis]
        for weight, part in zip(row, vectors.T, strict=True):
            total[axis] += weight * part
    return total.T
