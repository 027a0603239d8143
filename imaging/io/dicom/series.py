"""A folder of CT, MR or PET slices as one volume."""

from dataclasses import replace
from pathlib import Path

from imaging.errors import CaseError
from imaging.io.dicom import file
from imaging.io.dicom.geometry import plane_affine, stacked
from imaging.io.dicom.grey import read_frame
from imaging.io.dicom.header import OUTLINE_MODALITIES, frame_count, read_header
from imaging.io.files import ImageFile, MaskFile
from imaging.io.formats import blaming, format_of


def open_image(folder: Path) -> ImageFile:
    slices = {}
    for path in sorted(folder.iterdir()):
        with blaming(path):
            if path.is_file() and not path.name.startswith(".") and _is_dicom(path):
                header = read_header(path)
                if header.get("Modality") not in OUTLINE_MODALITIES and path.name != "DICOMDIR":
                    slices[path] = header
    paths, headers = list(slices), list(slices.values())
    if not paths:
        raise CaseError("the folder holds no DICOM image")
    if len(paths) == 1:
        return file.open_image(paths[0])
    series = {header.get("SeriesInstanceUID") for header in headers}
    if len(series) > 1:
        raise CaseError(f"the folder holds {len(series)} DICOM series. Give each its own folder")
    planes = [plane for header in headers if (plane := plane_affine(header)) is not None]
    if len(planes) < len(headers) or any(frame_count(header) > 1 for header in headers):
        raise CaseError("the folder's DICOM files are not slices of one volume. Name one file")

    volume = stacked(
        planes,
        (headers[0].Rows, headers[0].Columns),
        lambda index: read_frame(paths[index], headers[index], 0).grey[0],
        [header.get("SOPInstanceUID", "") for header in headers],
    )
    return replace(volume, frame_of_reference=headers[0].get("FrameOfReferenceUID"))


def read_mask(folder: Path, image: ImageFile) -> MaskFile:
    raise CaseError("it is a folder, and a mask is one file")


def _is_dicom(path: Path) -> bool:
    if format_of(path) == "dicom.file":
        return True
    if path.suffix.lower() == ".dcm":  # skipping it would leave a gap in the volume
        raise CaseError("this slice is not DICOM")
    return False
