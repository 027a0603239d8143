"""The images and outlines in a folder, told apart as far as their content allows."""

import os
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from imaging.errors import CaseError
from imaging.io.formats import blaming, format_of
from radiomics_pipeline.errors import InputError

MAX_FILES = 2_000_000

_PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")
_EDITORS = (".seg.nrrd", ".nii.gz", ".nrrd", ".nhdr", ".nii", ".mha", ".mhd")
_DICOM = (".dcm", ".dicom", ".ima")
FILE_SUFFIX = re.compile(
    f"({'|'.join(map(re.escape, (*_PICTURES, *_EDITORS, *_DICOM, '.json')))})$", re.I
)
_SLICED_MODALITIES = ("CT", "MR", "PT")


class Kind(Enum):
    SCAN = auto()  # DICOM, or a folder of its slices
    OUTLINE = auto()  # SEG, RTSTRUCT, Slicer or LabelMe
    PICTURE = auto()  # this and the next may be either
    EDITOR_FILE = auto()


@dataclass(frozen=True)
class Found:
    path: Path  # relative to the folder
    kind: Kind

    @property
    def stem(self) -> str:
        return composed(FILE_SUFFIX.sub("", self.path.name))


def list_folder(folder: Path) -> list[Found]:
    found: list[Found] = []
    visited, files = set(), 0
    for parent, subfolders, names in os.walk(folder, onerror=_unreadable, followlinks=True):
        if (real := Path(parent).resolve()) in visited:  # a link back up the tree
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(filter(_is_visible, subfolders))
        if (files := files + len(names)) > MAX_FILES:
            raise InputError(f"{folder}: it holds more than the limit of {MAX_FILES:,} files.")
        found += _list_files(
            folder, Path(parent).relative_to(folder), sorted(filter(_is_visible, names))
        )
    return found


def _list_files(folder: Path, within: Path, names: list[str]) -> list[Found]:
    found, series = [], defaultdict(list)
    for name in names:
        kind, series_uid = _kind_of(folder / within / name)
        if series_uid is not None:
            series[series_uid].append(Found(within / name, Kind.SCAN))
        elif kind is not None:
            found.append(Found(within / name, kind))
    if any(len(slices) > 1 for slices in series.values()):
        return [*found, Found(within, Kind.SCAN)]
    return [*found, *(only for (only,) in series.values())]


def _kind_of(path: Path) -> tuple[Kind | None, str | None]:
    """Also return the series, for a slice of a volume."""
    name = path.name.lower()
    if name.endswith(_PICTURES):
        return Kind.PICTURE, None
    if name.endswith(_EDITORS):
        return Kind.OUTLINE if name.endswith(".seg.nrrd") else Kind.EDITOR_FILE, None
    try:
        with blaming(path):
            return _kind_by_content(path)
    except CaseError:  # a damaged file must become a failed case, not vanish
        return Kind.SCAN if name.endswith(_DICOM) else None, None


def _kind_by_content(path: Path) -> tuple[Kind | None, str | None]:
    form = format_of(path)
    if form == "labelme":
        with path.open("rb") as file:
            return Kind.OUTLINE if b'"shapes"' in file.read(100_000) else None, None
    if form != "dicom.file":
        by_name = Kind.SCAN if path.suffix.lower() in _DICOM else None
        return {"pictures": Kind.PICTURE, "itk": Kind.EDITOR_FILE}.get(form, by_name), None

    from imaging.io.dicom.header import OUTLINE_MODALITIES, frame_count, read_header

    header = read_header(path)
    if header.get("Modality") in OUTLINE_MODALITIES:
        return Kind.OUTLINE, None
    if "Rows" not in header and (path.name == "DICOMDIR" or header.get("Modality") == "SR"):
        return None, None
    is_slice = header.get("Modality") in _SLICED_MODALITIES and frame_count(header) == 1
    return Kind.SCAN, header.get("SeriesInstanceUID", "") if is_slice else None


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"


def _unreadable(error: OSError) -> None:
    raise error


def composed(text: str) -> str:
    """macOS stores the accents of file names as separate characters."""
    return unicodedata.normalize("NFC", text)
