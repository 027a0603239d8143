"""Choosing the reader for a source. Readers load late: most cohorts need only one."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from imaging.errors import CaseError

Source = Any  # a Path, a NumPy array or a SimpleITK image

_PICTURE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"BM")
_ITK_SUFFIXES = (".nrrd", ".nhdr", ".nii", ".nii.gz", ".mha", ".mhd")


def reader_for(source: Source) -> ModuleType:
    """The module whose `open_image` and `read_mask` understand `source`."""
    return import_module(f"imaging.io.{_format_of(source)}")


def _format_of(source: Source) -> str:
    if isinstance(source, np.ndarray):
        return "arrays"
    if not isinstance(source, Path):
        return "itk"
    with source.open("rb") as file:
        start = file.read(132)
    if not start:
        raise CaseError("the file is empty")
    if start[128:] == b"DICM":  # first, because a DICOM preamble may imitate TIFF
        return "dicom.image"
    if start.startswith(_PICTURE_SIGNATURES):
        return "pictures"
    if source.name.lower().endswith(_ITK_SUFFIXES):
        return "itk"
    raise CaseError("it is not DICOM, NRRD, NIfTI, MetaImage, PNG, JPEG, TIFF or BMP")


@contextmanager
def blaming(source: Source) -> Iterator[None]:
    """Turn any failure into a `CaseError` that names the file."""
    name = str(source) if isinstance(source, Path) else None
    try:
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
    return f"it cannot be decoded ({detail.replace(name, 'the file') if name else detail})"
