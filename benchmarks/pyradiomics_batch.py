"""pyradiomics on a cohort of PNG or DICOM files, in its environment: COHORT PARAMS OUTPUT JOBS.

Its own command line cannot read RGBA pictures, so Pillow converts them, in the workers.
"""

import csv
import sys
from functools import cache
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import radiomics
import SimpleITK as sitk
from PIL import Image
from radiomics.featureextractor import RadiomicsFeatureExtractor

COHORT, PARAMS, OUTPUT, JOBS = sys.argv[1:]


@cache
def extractor():
    radiomics.setVerbosity(50)
    return RadiomicsFeatureExtractor(PARAMS)


def from_dicom(row):
    image, label = (sitk.ReadImage(str(Path(COHORT).parent / row[it])) for it in ("Image", "Mask"))
    image, label = (it[:, :, 0] if it.GetDimension() == 3 else it for it in (image, label))
    label.CopyInformation(image)
    return image, label


def from_png(row):
    pixels, mask = (
        np.asarray(Image.open(Path(COHORT).parent / row[column]).convert("L"))
        for column in ("Image", "Mask")
    )
    image, label = sitk.GetImageFromArray(pixels), sitk.GetImageFromArray((mask > 0).view(np.uint8))
    image.SetSpacing([float(row["spacing"])] * 2)
    label.CopyInformation(image)
    return image, label


def measure(row):
    read = from_dicom if row["Image"].endswith(".dcm") else from_png
    return row | extractor().execute(*read(row))


if __name__ == "__main__":
    with Path(COHORT).open() as table, Pool(int(JOBS)) as pool:
        rows = pool.map(measure, csv.DictReader(table), chunksize=1)
    with Path(OUTPUT).open("w") as output:
        writer = csv.DictWriter(output, rows[0])
        writer.writeheader()
        writer.writerows(rows)
