import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from imaging.engines.native import measure
from imaging.io.case import Case
from imaging.preprocessing.steps import prepare
from imaging.scan import Roi, Scan, Unit
from imaging.settings import USUAL_IMAGES, ExtractionSettings
from tests.makers import ellipse, speckle
from tests.oracles.ask import ask_pyradiomics

pytestmark = pytest.mark.oracle

SHAPE = (37, 44)
ROWS, COLUMNS = np.indices(SHAPE)
REGIONS = {
    "round": ellipse(SHAPE),
    "two rows": (abs(ROWS - 10.5) < 1) & (COLUMNS > 5),
    "diagonal line": (ROWS == COLUMNS) & (ROWS > 3),
    "corner of lines": ((ROWS == 5) & (COLUMNS >= 7)) | ((COLUMNS == 7) & (ROWS >= 5)),
    "holed": ellipse(SHAPE) & ~ellipse(SHAPE, (5, 9)),
    "split": ellipse(SHAPE, (5, 6), (8, 8)) | ellipse(SHAPE, (6, 4), (27, 33)),
    "chequered": ((ROWS + COLUMNS) % 2 == 0) & ellipse(SHAPE),
    "scattered": np.random.default_rng(1).random(SHAPE) < 0.4,
    "first border": ellipse(SHAPE, (12, 15), (0, 0)),
    "last border": ellipse(SHAPE, (12, 15), SHAPE),
    "every border": (abs(ROWS - 18) < 4) | (abs(COLUMNS - 20) < 3),
}
SETTINGS = {
    "narrow bins": {"binWidth": 3.3},
    "bin count": {"binCount": 16},
    "shift and tolerance": {"voxelArrayShift": 300, "gldm_a": 2},
    "cropped": {"preCrop": True},
    "cropped tightly": {"preCrop": True, "padDistance": 1},
    "haar": {"wavelet": "haar"},
    "deep wavelet": {"wavelet": "db3", "level": 2, "start_level": 1},
    "gradient in pixels": {"gradientUseSpacing": False},
}


def parameters(setting=None, shape="shape2D", **image_types):
    classes = [shape, "firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm"]
    return {
        "imageType": {each.value: {} for each in USUAL_IMAGES} | image_types,
        "featureClass": dict.fromkeys(classes),
        "setting": {"binWidth": 25.0} | (setting or {}),
    }


def make_cases():
    rng = np.random.default_rng(0)
    flat = np.full(SHAPE, 90, np.uint8)
    flat[0, 0] = 200
    patchy = np.where(gaussian_filter(rng.standard_normal(SHAPE), 4) > 0, 0, speckle(rng, SHAPE))
    plateaus = np.kron(rng.integers(0, 255, (5, 6)), np.ones((8, 8), int))[:37, :44].astype(
        np.uint8
    )
    images = {"speckle": speckle(rng, SHAPE), "patchy": patchy, "plateaus": plateaus}
    cases = {
        f"{region} on {image}": (images[image], REGIONS[region], (0.21, 0.13), parameters())
        for region in REGIONS
        for image in images
    }
    for name, setting in SETTINGS.items():
        for region in ("round", "last border"):
            cases[f"{name}, {region}"] = (patchy, REGIONS[region], (0.5, 0.5), parameters(setting))
    signed = 4.0 * speckle(rng, SHAPE) - 500
    for dtype in ("int16", "float32", "float64"):
        pixels = (signed + rng.random(SHAPE)).astype(dtype)
        cases[dtype] = (pixels, REGIONS["holed"], (1.0, 0.7), parameters())
    cases["flat"] = (flat, REGIONS["round"], (1.0, 1.0), parameters())
    for grey, side in ((0, 30), (37, 110), (100, 151), (200, 190)):
        wide = np.full((side, side), grey, np.uint8)
        wide[0, 0] = 251
        mask = ellipse(wide.shape, (side / 2.4,) * 2)
        cases[f"flat at {grey}"] = (wide, mask, (0.3, 0.3), parameters())
    own = parameters(Wavelet={"binWidth": 5.0, "wavelet": "sym2"}, Square={"binCount": 8})
    cases["settings for one image type"] = (patchy, REGIONS["round"], (1.0, 1.0), own)
    named = parameters() | {
        "featureClass": {"ngtdm": ["Strength", "Busyness"], "shape2D": ["Perimeter"]}
    }
    cases["named features"] = (patchy, REGIONS["round"], (1.0, 1.0), named)
    volume = (11, 14, 17)
    for name, mask in {
        "ball": ellipse(volume, (4, 6, 7)),
        "cloud": rng.random(volume) < 0.5,
    }.items():
        cases[f"3D {name}"] = (
            speckle(rng, volume),
            mask,
            (2.0, 0.8, 0.7),
            parameters(shape="shape"),
        )
    return cases


CASES = make_cases()


@pytest.fixture(scope="module")
def answers():
    return dict(zip(CASES, ask_pyradiomics(list(CASES.values())), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_every_feature_agrees(name, answers):
    image, mask, spacing, params = CASES[name]
    settings = ExtractionSettings.model_validate(params)
    prepared = prepare(Case(Scan(image, spacing, Unit.MILLIMETRE), Roi.from_mask(mask)), settings)
    ours = dict(zip(settings.columns(image.ndim), measure(prepared, settings).values, strict=True))
    theirs = answers[name]["features"]
    assert list(ours) == list(theirs)
    assert ours == pytest.approx(theirs, rel=1e-6, abs=1e-9)
