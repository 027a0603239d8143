"""Reading DICOM headers, whether a value is stored for the file or for each of its frames."""

from pathlib import Path
from typing import Any

from pydicom import Dataset, dcmread
from pydicom.uid import ExplicitVRLittleEndian, ImplicitVRLittleEndian

OUTLINE_MODALITIES = ("SEG", "RTSTRUCT")


def read_header(path: Path, *, with_pixels: bool = False) -> Dataset:
    header = dcmread(path, stop_before_pixels=not with_pixels, force=True)
    if "TransferSyntaxUID" not in header.file_meta:  # old files have no preamble to state it
        implicit = header.original_encoding[0]
        header.file_meta.TransferSyntaxUID = (
            ImplicitVRLittleEndian if implicit else ExplicitVRLittleEndian
        )
    return header


def frame_count(header: Dataset) -> int:
    return int(header.get("NumberOfFrames") or 1)


def of_frame(header: Dataset, frame: int, group: str) -> Any:
    """The functional group that applies to a frame; for a classic file, the header itself."""
    own = header.get("PerFrameFunctionalGroupsSequence") or ()
    for groups in (*own[frame : frame + 1], *(header.get("SharedFunctionalGroupsSequence") or ())):
        if groups.get(group):
            return groups.get(group)[0]
    return header
