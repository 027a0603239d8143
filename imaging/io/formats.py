"""Choosing the reader for a source, by content. Readers load late: most cohorts need only one."""

import errno
import gzip
import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from imaging.errors import CaseError

Source = Any  # a Path, a NumPy array or a SimpleITK image

GZIP = b"\x1f\x8b"
NIFTI_SUFFIXES = (".nii", ".nii.gz")
_PICTURE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"II+\0", b"BM")
_BARE_DICOM_SIGNATURES = (
    b"\x02\0\0\0",
    b"\x02\0\x01\0",
    b"\x08\0\0\0",
    b"\x08\0\x05\0",
    b"\x08\0\x08\0",
    b"\x08\0\x16\0",
)


def reader_for(source: Source) -> ModuleType:
    """The module whose `open_image` and `read_mask` understand `source`."""
    if isinstance(source, np.ndarray):
        name = "arrays"
    elif not isinstance(source, Path):
        name = "itk"
    elif source.is_dir():
        name = "dicom.series"
    elif (name := format_of(source)) == "":
        if source.stat().st_size == 0:
            raise CaseError("the file is empty")
        raise CaseError("it is not DICOM, NRRD, NIfTI, MetaImage, PNG, JPEG, TIFF, BMP or LabelMe")
    return import_module(f"imaging.io.{name}")


def with_itks_geometry(source: Source) -> Source:
    """A picture as an ITK image, if ITK finds a spacing or several slices in it."""
    with blaming(source):
        if not isinstance(source, Path) or source.is_dir() or format_of(source) != "pictures":
            return source
        reader_for(source).open_image(source)  # which refuses one that is too large
        return import_module("imaging.io.itk").picture_with_geometry(source) or source


def format_of(path: Path) -> str:
    """The name of the reader for a file, or "" if there is none."""
    start = _first_bytes(path)
    if start[128:132] == b"DICM":  # first, because a DICOM preamble may imitate TIFF
        return "dicom.file"
    if start.startswith(_PICTURE_SIGNATURES):
        return "pictures"
    if itk_reader_of(path):
        return "itk"
    if start.startswith(_BARE_DICOM_SIGNATURES):
        return "dicom.file"
    return "labelme" if start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") else ""


def itk_reader_of(path: Path) -> str:
    start, name = _first_bytes(path), path.name.lower()
    if start.startswith(b"NRRD"):
        return "NrrdImageIO"
    if start.startswith((b"ObjectType", b"NDims")) or name.endswith((".mha", ".mhd")):
        return "MetaImageIO"
    if start.startswith(GZIP):
        with suppress(OSError, EOFError, zlib.error), gzip.open(path) as file:
            start = file.read(len(start))
    return "NiftiImageIO" if start[344:347] == b"n+1" or name.endswith(NIFTI_SUFFIXES) else ""


def names_a_data_file(path: Path) -> bool:
    """Whether a file is only a header, with its pixels in another file."""
    if itk_reader_of(path) not in ("NrrdImageIO", "MetaImageIO"):
        return False
    with path.open("rb") as file:
        return (
            re.search(rb"(?im)^(data ?file:|ElementDataFile *=(?! *LOCAL))", file.read(2**16))
            is not None
        )


def _first_bytes(path: Path) -> bytes:
    if path.exists() and not path.is_file():
        raise CaseError("it is not an ordinary file")
    with path.open("rb") as file:
        return file.read(352)


@contextmanager
def blaming(source: Source) -> Iterator[None]:
    """Turn any failure into a `CaseError` that names the file."""
    name = str(source) if isinstance(source, Path) else None
    try:
        with warnings.catch_warnings(action="ignore"):  # a decoder's warning may quote a header
            yield
    except CaseError as error:
        raise type(error)(error.cause, error.file or name) from error
    except Exception as error:  # decoders raise every kind on damaged files
        raise CaseError(_cause(error, name), name) from error


def _cause(error: Exception, name: str | None) -> str:
    if isinstance(error, OSError) and error.errno == errno.ENOENT:
        return "no such file"
    if isinstance(error, OSError) and error.strerror:
        return f"it cannot be read ({error.strerror})"
    detail = (str(error).strip().splitlines() or [type(error).__name__])[-1].strip()
    return f"it cannot be decoded ({(detail.replace(name, 'the file') if name else detail)[:200]})"
