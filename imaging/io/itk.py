"""NRRD, NIfTI, MetaImage and images in memory, through SimpleITK."""

from functools import cache
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from imaging.errors import CaseError
from imaging.io.colour import luma
from imaging.io.files import ImageFile, MaskFile, check_size, plane_of, with_depth

Header = sitk.Image | sitk.ImageFileReader


def open_image(source: Path | sitk.Image) -> ImageFile:
    header = _header(source)
    affine = _affine(header)
    spacing = tuple(header.GetSpacing()[::-1])[-3:]
    shape = (1, *header.GetSize()[::-1])[-3:]
    # Editors write 1 mm when they know no spacing.
    unknown = all(
        step == 1 for step, size in zip(spacing[::-1], shape[::-1], strict=False) if size > 1
    )

    @cache
    def volume() -> np.ndarray:
        array, channels = _pixels(header)
        return with_depth(luma(array) if channels > 1 else array)

    return ImageFile(
        shape,
        lambda index: plane_of(volume(), index),
        spacing=None if unknown else (1.0, *spacing)[-3:],
        affine=affine,
    )


def read_mask(source: Path | sitk.Image) -> MaskFile:
    header = _header(source)
    array, channels = _pixels(header)
    if channels > 1:
        raise CaseError(f"it has {channels} channels, and a mask has one")
    return MaskFile.of(array, _affine(header))


def _header(source: Path | sitk.Image) -> Header:
    header: Header
    if isinstance(source, sitk.Image):
        header = source
    else:
        header = sitk.ImageFileReader()
        header.SetFileName(str(source))
        header.ReadImageInformation()
    size = header.GetSize()
    if len(size) not in (2, 3):
        raise CaseError(f"it has {len(size)} axes; an image has two or three")
    check_size(size[::-1])
    return header


def _pixels(header: Header) -> tuple[np.ndarray, int]:
    image = header if isinstance(header, sitk.Image) else header.Execute()
    return sitk.GetArrayFromImage(image), image.GetNumberOfComponentsPerPixel()


def _affine(header: Header) -> np.ndarray:
    axes = header.GetDimension()
    by_xyz = np.eye(4)
    by_xyz[:axes, :axes] = np.reshape(header.GetDirection(), (axes, axes)) * header.GetSpacing()
    by_xyz[:axes, 3] = header.GetOrigin()
    return by_xyz[:, [2, 1, 0, 3]]
