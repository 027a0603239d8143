"""A simulated cohort as a hospital would hand it over: DICOM, NRRD masks and a workbook."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import SimpleITK as sitk
from PIL import Image, ImageDraw
from pydicom import Dataset
from pydicom.uid import UltrasoundImageStorage, generate_uid

from radiomics_pipeline.console import with_progress
from radiomics_pipeline.outputs.files import replacing, write_file
from radiomics_pipeline.outputs.tables import write_table
from radiomics_pipeline.simulation.tables import TABLES
from radiomics_pipeline.simulation.thyroid import BANNER_ROWS, Nodule, simulate_nodule

_STUDY = """\
# A simulated thyroid cohort. No real patient is described.
simulated: true
cohort: simulated_cohort.xlsx
outcome: Metastasis
predictors: [Age, Sex, Diameter_mm, Margin, Calcification, Capsular_invasion]
"""
_TABLE_STUDY = """\
# A simulated table with a published study's variables. No real patient is described.
simulated: true
cohort: simulated_cohort.csv
outcome: Thrombosis
recipe: {recipe}
"""


def write_cohort(folder: Path, patients: int, recipe: str | None, seed: int) -> Path:
    """Write the files, and return the study file that describes them."""
    random, rows = np.random.default_rng(seed), []
    for number in with_progress(range(1, patients + 1), patients, "Simulating"):
        case, nodule = f"simulated-{number:03}", simulate_nodule(random)
        files = {"Image": f"images/{case}.dcm", "Mask": f"masks/{case}.nrrd"}
        with replacing(folder / files["Image"]) as file:
            _as_dicom(nodule, case).save_as(file, enforce_file_format=True)
        write_file(folder / files["Mask"], _as_nrrd(nodule.mask))
        rows.append({"ID": case, **files, **nodule.findings})
    write_table(pd.DataFrame(rows), folder / "simulated_cohort.xlsx")
    write_file(folder / "study.yaml", _STUDY + f"recipe: {recipe}\n" * bool(recipe))
    return folder / "study.yaml"


def write_table_of(recipe: str, folder: Path, seed: int) -> Path:
    """For a study without images."""
    write_table(TABLES[recipe](np.random.default_rng(seed)), folder / "simulated_cohort.csv")
    write_file(folder / "study.yaml", _TABLE_STUDY.format(recipe=recipe))
    return folder / "study.yaml"


def _as_dicom(nodule: Nodule, case: str) -> Dataset:
    screen = Image.fromarray(nodule.pixels)
    ImageDraw.Draw(screen).text((8, 6), f"SIMULATED, NOT A PATIENT   {case}", fill=255)

    region = Dataset()
    region.RegionSpatialFormat = region.RegionDataType = 1  # 2D tissue
    region.RegionFlags = 0
    region.RegionLocationMinX0, region.RegionLocationMinY0 = 0, BANNER_ROWS
    region.RegionLocationMaxX1, region.RegionLocationMaxY1 = screen.width - 1, screen.height - 1
    region.PhysicalUnitsXDirection = region.PhysicalUnitsYDirection = 3  # cm
    region.PhysicalDeltaX = region.PhysicalDeltaY = nodule.spacing / 10

    dataset = Dataset()
    dataset.SOPClassUID, dataset.Modality = UltrasoundImageStorage, "US"
    dataset.StudyInstanceUID, dataset.SeriesInstanceUID = generate_uid(), generate_uid()
    dataset.PatientName, dataset.PatientID = "SIMULATED", case
    dataset.SequenceOfUltrasoundRegions = [region]
    dataset.set_pixel_data(np.asarray(screen), "MONOCHROME2", 8)
    return dataset


def _as_nrrd(mask: np.ndarray) -> bytes:
    """One slice with 1 mm spacing, as ITK-SNAP saves a mask drawn on ultrasound."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "mask.nrrd")
        sitk.WriteImage(
            sitk.GetImageFromArray(mask[None].astype(np.uint8)), path, useCompression=True
        )
        return path.read_bytes()
