"""Small simulated inputs."""

import numpy as np
import pandas as pd
import SimpleITK as sitk
from PIL import Image
from pydicom import Dataset
from pydicom.uid import UltrasoundImageStorage
from scipy.ndimage import gaussian_filter
from typer.testing import CliRunner

from radiomics_pipeline.cli import app
from tests.oracles.ask import ROOT

QUICK = """\
selection: {mrmr_features: 20, lasso_folds: 3, cross_fitting_folds: 3}
learner: {depths: [2], rounds: [20, 40], tuning_folds: 3}
validation: {folds: 3, repeats: 1}
stability: {copies: false}
analyses: {alternatives: false, comparators: false, learning_curve: false, robustness: false}
"""


def radpipe(*arguments):
    return CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)


def read(path):
    return pd.read_csv(path, dtype={"ID": str, "patient": str})


def speckle(rng, shape=(48, 64), mean=110):
    field = gaussian_filter(rng.standard_normal(shape), 1.0)
    return np.clip(mean + 35 * field / field.std(), 0, 255).astype(np.uint8)


def ellipse(shape=(48, 64), radii=(12, 17), centre=None):
    centre = np.array(shape) / 2 - 1.3 if centre is None else centre
    axes = zip(np.indices(shape), centre, radii, strict=True)
    return sum(((index - middle) / radius) ** 2 for index, middle, radius in axes) < 1


def save_picture(path, array):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(array.astype(np.uint8) * 255 if array.dtype == bool else array).save(path)
    return path


def save_volume(path, array, spacing=None, origin=None, direction=None):
    image = sitk.GetImageFromArray(array.astype(np.uint8) if array.dtype == bool else array)
    for setter, value in (
        (image.SetSpacing, spacing),
        (image.SetOrigin, origin),
        (image.SetDirection, direction),
    ):
        if value is not None:
            setter(value)
    sitk.WriteImage(image, path)
    return path


def region(box, delta=(0.01, 0.01), form=1, units=(3, 3), flags=0):
    """`box` is (x0, y0, x1, y1), and `delta` is (x, y) in cm."""
    item = Dataset()
    item.RegionSpatialFormat, item.RegionDataType, item.RegionFlags = form, 1, flags
    item.RegionLocationMinX0, item.RegionLocationMinY0 = box[:2]
    item.RegionLocationMaxX1, item.RegionLocationMaxY1 = box[2:]
    item.PhysicalUnitsXDirection, item.PhysicalUnitsYDirection = units
    item.PhysicalDeltaX, item.PhysicalDeltaY = delta
    return item


def save_dicom(path, pixels, regions=(), photometric="MONOCHROME2", **elements):
    dataset = Dataset()
    dataset.SOPClassUID, dataset.Modality = UltrasoundImageStorage, "US"
    dataset.PatientName, dataset.PatientID = "Secret^Name", "SECRET-1234"
    dataset.set_pixel_data(pixels, photometric, 8 * pixels.itemsize)
    if regions:
        dataset.SequenceOfUltrasoundRegions = list(regions)
    for name, value in elements.items():
        setattr(dataset, name, value)
    dataset.save_as(path, enforce_file_format=True)
    return path


def save_cohort(folder, rng, rows=60):
    """Lesions that are darker when the outcome is yes, two telling columns and one of noise."""
    records = []
    for row in range(rows):
        event, case = row % 2 == 0, f"{row:03}"
        mask = ellipse(radii=rng.uniform(8, 18, 2))
        image = speckle(rng, mean=110 - 25 * event + rng.normal(0, 10))
        save_picture(folder / f"images/{case}.png", image)
        save_picture(folder / f"masks/{case}.png", mask)
        records.append(
            {
                "ID": case,
                "Image": f"images/{case}.png",
                "Mask": f"masks/{case}.png",
                "spacing": 0.1,
                "outcome": "yes" if event else "no",
                "Age": round(rng.normal(50 + 16 * event, 8)) if row % 10 else None,
                "Margin": "spiculated" if rng.random() < 0.1 + 0.75 * event else "smooth",
                "Side": rng.choice(["left", "right"]),
            }
        )
    pd.DataFrame(records).to_csv(folder / "cohort.csv", index=False)
    study = "cohort: cohort.csv\noutcome: outcome\npredictors: [Age, Margin, Side]\n"
    (folder / "study.yaml").write_text(study + QUICK)
    return folder


def signal_table(rng, rows=120, columns=30):
    """Correlated columns, of which the first three bear on the outcome."""
    X = rng.standard_normal((rows, columns)) + 0.5 * rng.standard_normal((rows, 1))
    y = X[:, :3] @ [1.5, -1.5, 1] + rng.logistic(size=rows) > 0
    return pd.DataFrame(X, columns=[f"x{index}" for index in range(columns)]), y


def noise_table(rng, rows, columns, events):
    """Columns that say nothing of the outcome."""
    return pd.DataFrame(rng.standard_normal((rows, columns))).add_prefix("x"), np.arange(
        rows
    ) < events


# Ways to burn a mark into a picture at (x, y), with a PIL pen.
MARKS = {
    "plus": lambda pen, x, y: (
        pen.line([x - 5, y, x + 5, y], 255),
        pen.line([x, y - 5, x, y + 5], 255),
    ),
    "cross": lambda pen, x, y: (
        pen.line([x - 5, y - 5, x + 5, y + 5], 230, 2),
        pen.line([x - 5, y + 5, x + 5, y - 5], 230, 2),
    ),
    "dots": lambda pen, x, y: pen.point([(x + step, y) for step in range(-20, 21, 5)], 255),
    "text": lambda pen, x, y: pen.text((x - 12, y - 6), "LT 2.1", 255, font_size=14),
}


def noise_like(recipe, seed):
    """Simulated noise with the rows, columns, events and gaps of a recipe's paper."""
    rows, columns, events, gaps = {
        "picc-thrombosis": (626, 30, 163, 0.0116),
        "dvt": (299, 48, 41, 0),
    }[recipe]
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.standard_normal((rows, columns))).add_prefix("x")
    return table.mask(rng.random(table.shape) < gaps).assign(outcome=rng.permutation(rows) < events)


def example(name, data, folder):
    """A copy whose paths point at the data, wherever that is."""
    text = (ROOT / f"examples/{name}.yaml").read_text().replace("../../shared/data", str(data))
    (folder / f"{name}.yaml").write_text(text)
    return folder / f"{name}.yaml"
