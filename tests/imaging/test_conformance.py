"""pyradiomics' stored baselines, IBSI's digital phantom, and IBSI's response maps."""

import ast

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

from imaging.filters.derived import derived_images
from imaging.scan import Scan, Unit, whole_box
from imaging.settings import ExtractionSettings
from radiomics_pipeline.featureextractor import RadiomicsFeatureExtractor
from tests.oracles.ibsi import AGGREGATIONS, FILTER_TESTS, column_of

# This baseline is from pyradiomics 2.0, whose mesh differed. Live 3.0.1 gives our values.
OLDER_MESH = {
    ("brain1", it) for it in ("Sphericity", "SurfaceVolumeRatio", "MeshVolume", "SurfaceArea")
}


def baseline_comparisons(folder, feature_class):
    """(test, column, ours, theirs) for every value of one baseline file."""
    table = pd.read_csv(folder / f"baseline/baseline_{feature_class}.csv", index_col=0)
    for test, stored in table.items():
        case = stored["diagnostics_Configuration_TestCase"].lower()
        settings = ast.literal_eval(stored["diagnostics_Configuration_Settings"])
        extractor = RadiomicsFeatureExtractor(**settings)
        features = [name.split("_")[2] for name in stored.index if name.startswith("original")]
        extractor.enabledFeatures = {feature_class: features}
        name, flat, _ = case.partition("_2d")
        label = folder / f"{name}_label{'_2D' * bool(flat)}.nrrd"
        found = extractor.execute(folder / f"{name}_image.nrrd", label)
        for column, value in stored.dropna().items():
            if column.startswith(("original", "diagnostics_Image", "diagnostics_Mask")):
                yield test, column, found[column], value


@pytest.mark.slow
@pytest.mark.parametrize(
    "feature_class", ["firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm", "shape", "shape2D"]
)
def test_pyradiomics_baselines(feature_class, data):
    compared = list(baseline_comparisons(data / "conformance/pyradiomics/data", feature_class))
    assert len(compared) > 100
    wrong = []
    for test, column, ours, theirs in compared:
        expected = (
            theirs
            if isinstance(ours, str)
            else pytest.approx(ast.literal_eval(theirs), rel=1e-6, abs=1e-12)
        )
        if (test, column.rpartition("_")[2]) in OLDER_MESH:
            expected = pytest.approx(float(theirs), rel=0.03)
        if ours != expected:
            wrong.append((test, column, ours, theirs))
    assert wrong == []


def test_every_value_of_ibsis_digital_phantom(data):
    folder = data / "conformance/ibsi1"
    found = {
        name: RadiomicsFeatureExtractor(
            {"setting": {"ibsi": True, "binWidth": 1, "aggregation": name}}
        ).execute(folder / "phantom.nii.gz", folder / "mask.nii.gz")
        for name in set(AGGREGATIONS.values())
    }
    table = pd.read_csv(folder / "reference_values.csv").dropna(subset="reference value")
    expected = dict(zip(table["tag"], table["reference value"], strict=True))
    ours = {}
    for tag in expected:
        aggregation, column = column_of(tag)
        ours[tag] = float(f"{found[aggregation][column]:.3g}")
    assert len(ours) == 482
    assert ours == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("name", FILTER_TESTS)
def test_ibsis_response_maps(name, data):
    phantom, image_type, own, index = FILTER_TESTS[name]
    folder = data / "conformance/ibsi2"
    image = sitk.ReadImage(folder / f"phantoms/{phantom}.nii.gz")
    scan = Scan(sitk.GetArrayFromImage(image), image.GetSpacing()[::-1], Unit.MILLIMETRE)
    settings = ExtractionSettings.model_validate(
        {"imageType": {image_type: own}, "setting": {"ibsi": True}}
    )
    box, everywhere = whole_box(scan.pixels.shape), np.ones(scan.pixels.shape, bool)
    ours = list(derived_images(scan, box, everywhere, *settings.plan(3).images[0][:2]))[index]
    expected = sitk.GetArrayFromImage(
        sitk.ReadImage(folder / f"response_maps/{name}-ValidCRM.nii.gz")
    )
    assert np.abs(ours - expected).max() / np.ptp(expected) <= 0.01


def test_no_response_map_is_left_out(data):
    names = [path.name.partition("-")[0] for path in data.glob("conformance/ibsi2/response_maps/*")]
    assert sorted(names) == sorted(FILTER_TESTS)
