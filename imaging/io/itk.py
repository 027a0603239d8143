"""NRRD, NIfTI, MetaImage, 3D Slicer's segmentations and images in memory, through SimpleITK."""

import re
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk

from imaging.errors import CaseError
from imaging.grid import Grid
from imaging.io.colour import from_colour
from imaging.io.files import ImageFile, MaskFile, Pixels, plane_of, with_depth
from imaging.io.formats import GZIP, NIFTI_SUFFIXES, itk_reader_of
from imaging.io.label_maps import colour_segments, label_segments
from imaging.io.limits import check_size

Header = sitk.Image | sitk.ImageFileReader


def open_image(source: Path | sitk.Image) -> ImageFile:
    header = _header(source)
    shape, spacing = _shape(header), (1.0, *header.GetSpacing()[::-1])[-3:]
    # Editors write 1 mm when they know no spacing. A real 1 mm volume has a position too.
    unknown = all(step == 1 for step, size in zip(spacing, shape, strict=True) if size > 1)
    unknown = unknown and (1 in shape or not any(header.GetOrigin()))

    def read(index: int | None) -> Pixels:
        array = _array(header)
        if _channels(header) == 1:
            return Pixels(plane_of(with_depth(array), index))
        return from_colour(plane_of(array.reshape(*shape, -1), index))

    return ImageFile(
        shape, read, None if unknown else spacing, _affine(header), grid=Grid.of(header)
    )


def read_mask(source: Path | sitk.Image, image: ImageFile) -> MaskFile:
    header = _header(source)
    shape = _shape(header)
    array, names = _array(header).reshape(*shape, -1), _slicer_names(header)
    if array.shape[-1] == 3 and array.dtype == np.uint8 and not names:  # a colour picture
        return MaskFile(shape, colour_segments(array), _affine(header), Grid.of(header))
    segments = [
        replace(segment, layer=layer, name=names.get((str(layer), segment.number)))
        for layer, labels in enumerate(np.moveaxis(array, -1, 0))
        for segment in label_segments(labels)
    ]
    return MaskFile(shape, segments, _affine(header), Grid.of(header))


def picture_with_geometry(path: Path) -> sitk.Image | None:
    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    if not reader.GetImageIOFromFileName(str(path)):
        return None
    reader.ReadImageInformation()
    check_size(reader.GetSize()[::-1])
    return None if reader.GetSpacing() == (1, 1) else reader.Execute()


def _slicer_names(header: Header) -> dict[tuple[str, str], str]:
    """Segment names by layer and label value. Old files give each segment a layer of its own."""
    fields: dict[str, str] = {key: header.GetMetaData(key) for key in header.GetMetaDataKeys()}
    names = {}
    for key, name in fields.items():
        if match := re.fullmatch(r"(Segment(\d+))_Name", key):
            layer = fields.get(f"{match[1]}_Layer", match[2])
            names[layer, fields.get(f"{match[1]}_LabelValue", "1")] = name
    return names


def _header(source: Path | sitk.Image) -> Header:
    header: Header
    if isinstance(source, sitk.Image):
        header = source
    elif (io := itk_reader_of(source)) == "NiftiImageIO" and not source.name.endswith(
        NIFTI_SUFFIXES
    ):
        header = _read_under_its_proper_name(source)
    else:
        header = sitk.ImageFileReader()
        header.SetFileName(str(source))
        header.SetImageIO(io)
        header.ReadImageInformation()
    size = header.GetSize()[::-1]
    if len(size) not in (2, 3):
        raise CaseError(f"it has {len(size)} axes; an image has two or three")
    check_size((_channels(header), *size) if _channels(header) > 4 else size)
    return header


def _read_under_its_proper_name(path: Path) -> sitk.Image:
    """ITK opens a NIfTI file only by its suffix."""
    with path.open("rb") as file, tempfile.TemporaryDirectory() as folder:
        suffix = NIFTI_SUFFIXES[file.read(len(GZIP)) == GZIP]
        reader: Any = _header(shutil.copyfile(path, Path(folder, f"image{suffix}")))
        return reader.Execute()


def _shape(header: Header) -> tuple[int, ...]:
    return (1, *header.GetSize()[::-1])[-3:]


def _channels(header: Header) -> int:
    if isinstance(header, sitk.Image):
        return header.GetNumberOfComponentsPerPixel()
    return header.GetNumberOfComponents()


def _array(header: Header) -> np.ndarray:
    return np.asarray(_Buffer(header if isinstance(header, sitk.Image) else header.Execute()))


class _Buffer:
    """Lends NumPy an image's memory, and keeps the image alive. A copy would double a CT."""

    def __init__(self, image: sitk.Image) -> None:
        self._image = image
        self.__array_interface__ = sitk.GetArrayViewFromImage(image).__array_interface__


def _affine(header: Header) -> np.ndarray:
    axes = header.GetDimension()
    by_xyz = np.eye(4)
    by_xyz[:axes, :axes] = np.reshape(header.GetDirection(), (axes, axes)) * header.GetSpacing()
    by_xyz[:axes, 3] = header.GetOrigin()
    return by_xyz[:, [2, 1, 0, 3]]
