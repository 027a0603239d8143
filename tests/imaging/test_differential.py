"""`featureextractor` beside live pyradiomics, on its example files and on random cases."""

import re

import numpy as np
import pytest
import SimpleITK as sitk
from scipy.ndimage import gaussian_filter
from scipy.spatial.transform import Rotation

from imaging.catalogue import MAPPED_CLASSES
from imaging.grid import Grid
from imaging.scan import bounding_box, grown, whole_box
from radiomics_pipeline.featureextractor import RadiomicsFeatureExtractor
from tests.makers import ellipse
from tests.oracles.ask import ask_extractor

pytestmark = pytest.mark.oracle

SEEDS, MAP_SEEDS = range(300), range(1000, 1040)
INITIAL = -7.0
# Each is the square root of a difference, so a true 0 comes out as the root of a rounding error.
ROOTS = ("Imc2", "MCC", "LeastAxisLength", "Flatness")


def disagreements(ours, theirs):
    assert list(ours) == list(theirs)
    wrong = {}
    for name, expected in theirs.items():
        if name.startswith(("diagnostics_Versions", "diagnostics_Configuration")):
            continue
        # Patterns that are equal by symmetry fall, by their last bit, either side of a percentile.
        if re.fullmatch("lbp-3D-m[2-9]_firstorder_RobustMeanAbsoluteDeviation", name):
            assert ours[name] == pytest.approx(expected, rel=0.2)
            continue
        if name.endswith(("Imc2", "MCC")) and _drops_a_zero(float(ours[name]), expected):
            continue
        least = 1e-6 if name.endswith(ROOTS) else 1e-9
        least = 1e-5 if name.startswith("lbp-3D-k_firstorder") else least  # in single precision
        if ours[name] != (
            expected
            if isinstance(expected, str)
            else pytest.approx(expected, rel=1e-6, abs=least, nan_ok=True)
        ):
            wrong[name] = (ours[name], expected)
    return wrong


def _drops_a_zero(ours, theirs):
    """pyradiomics' mean leaves out a direction whose 0 is rounded to the root of a negative."""
    directions = theirs / (theirs - ours) if theirs > ours else 0
    return 2 < directions < 200 and abs(directions - round(directions)) < 1e-4


def one_of(rng, *choices):
    return choices[rng.integers(len(choices))]


def some_of(rng, chance, options):
    return {name: value for name, value in options.items() if rng.random() < chance}


def random_images(rng, dimensions, sides):
    shape = tuple(rng.integers(*sides, dimensions).tolist())
    smooth = gaussian_filter(rng.standard_normal(shape), rng.uniform(0.3, 1.2))
    dtype = one_of(rng, np.uint8, np.int16, np.float32, np.float64)
    pixels = (120 + 40 * smooth / smooth.std()).clip(1, 255)
    pixels = (pixels if dtype is np.uint8 else 2 * pixels - 150).astype(dtype)
    radii, centre = (
        rng.uniform(0.25, 0.5, dimensions) * shape,
        rng.uniform(0.2, 0.8, dimensions) * shape,
    )
    mask = ellipse(shape, radii, centre) & (rng.random(shape) < one_of(rng, 1, 1, 0.8))
    labels = np.where(mask, 1, 2 * (rng.random(shape) < 0.02)).astype(np.uint8)

    spacing = one_of(rng, rng.uniform(0.5, 2, dimensions), rng.choice([0.5, 1, 1.5, 3], dimensions))
    turn = (
        Rotation.random(rng=rng) if dimensions == 3 else Rotation.from_euler("z", rng.uniform(0, 6))
    )
    direction = one_of(rng, np.eye(3), np.diag([-1.0, -1, 1]), turn.as_matrix())[
        :dimensions, :dimensions
    ]
    parts = (spacing, rng.uniform(-200, 200, dimensions) * one_of(rng, 0, 1), direction.ravel())
    grid = Grid(shape[::-1], *(tuple(part.tolist()) for part in parts))
    return grid, pixels, labels


def random_texture(rng, dimensions):
    flat = {"force2D": True, "force2Ddimension": int(rng.integers(3))}
    return one_of(rng, {}, {}, flat if dimensions == 3 else {}) | some_of(
        rng,
        0.25,
        {
            "binWidth": one_of(rng, 5.0, 12.5, 40.0),
            "binCount": int(rng.integers(3, 40)),
            "distances": one_of(rng, [2], [1, 2], [1, 3]),
            "weightingNorm": one_of(rng, "manhattan", "euclidean", "infinity", "no_weighting"),
            "symmetricalGLCM": False,
            "gldm_a": int(rng.integers(1, 4)),
            "voxelArrayShift": 500,
        },
    )


def random_case(seed):
    rng, dimensions = np.random.default_rng(seed), 2 + seed % 2
    grid, pixels, labels = random_images(rng, dimensions, (24, 60) if dimensions == 2 else (11, 22))
    setting = random_texture(rng, dimensions) | some_of(
        rng, 0.25, {"preCrop": True, "padDistance": int(rng.integers(0, 9)), "minimumROISize": 9}
    )
    if rng.random() < 0.3:
        setting |= {"normalize": True, "normalizeScale": 80} | some_of(
            rng, 0.5, {"removeOutliers": 2.2}
        )
    if rng.random() < 0.45:
        new = one_of(rng, rng.uniform(0.7, 1.6, dimensions), rng.choice([0, 1, 1.5], dimensions))
        kind = one_of(rng, "BSpline", "BSpline", "Linear", "NearestNeighbor", "WelchWindowedSinc")
        new = new if kind != "WelchWindowedSinc" else rng.uniform(0.7, 1.6, dimensions)
        setting |= {"resampledPixelSpacing": new.tolist(), "interpolator": f"sitk{kind}"}
    if rng.random() < 0.3:
        mode, limits = one_of(
            rng, ("absolute", [0, 170]), ("relative", [0.1]), ("sigma", [-1.5, 2])
        )
        setting |= {
            "resegmentMode": mode,
            "resegmentRange": limits,
            "resegmentShape": one_of(rng, True, False),
        }
    mask = grid.image(labels)
    if rng.random() < 0.25:  # as 3D Slicer saves one
        box = grown(bounding_box(labels == 1), 2, labels.shape)
        mask, setting["correctMask"] = grid.cropped(box).image(labels[box]), True
    elif dimensions == 3 and seed % 20 == 3:  # in another order of axes
        mask, setting["correctMask"] = sitk.PermuteAxes(mask, (2, 0, 1)), True

    filters = {
        **{name: {} for name in ("Square", "SquareRoot", "Logarithm", "Exponential")},
        "Gradient": {"gradientUseSpacing": one_of(rng, True, False)},
        "LoG": {"sigma": [one_of(rng, 1, 1.0, 0.8), one_of(rng, 2.5, 4.0, 30.0)], "binWidth": 4.0},
        "Wavelet": {"wavelet": one_of(rng, "coif1", "haar", "db3", "bior1.5")}
        | some_of(rng, 0.25, {"level": 2, "start_level": 1}),
        "LBP2D": {"lbp2DMethod": one_of(rng, "uniform", "default", "ror"), "binWidth": 2.0}
        | some_of(rng, 0.5, {"lbp2DRadius": 1.5, "lbp2DSamples": 6}),
        "LBP3D": {"binWidth": 0.73}
        | some_of(
            rng,
            0.4,
            {"lbp3DLevels": 3, "lbp3DIcosphereRadius": 1.5, "lbp3DIcosphereSubdivision": 0},
        ),
    }
    types = {"Original": random_texture(rng, dimensions) if rng.random() < 0.2 else {}}
    shape = {"shape2D": None} if dimensions == 2 else {"shape": None}
    named = {
        "firstorder": ["StandardDeviation", "Mean"],
        "shape": ["Compactness1", "Compactness2", "SphericalDisproportion"],
    }
    classes = shape | dict.fromkeys(MAPPED_CLASSES) | some_of(rng, 0.1, named)
    params = {
        "imageType": types | some_of(rng, 0.25, filters),
        "featureClass": classes,
        "setting": setting,
    }
    if (
        dimensions == 3 and not setting.get("force2D") and seed % 10 == 1
    ):  # as ITK-SNAP saves an image
        setting["minimumROIDimensions"] = 1
        box = (
            slice(depth := int(np.argmax((labels == 1).sum(axis=(1, 2)))), depth + 1),
            *whole_box(labels.shape[1:]),
        )
        return grid.cropped(box).image(pixels[box]), grid.cropped(box).image(labels[box]), params
    return grid.image(pixels), mask, params


@pytest.fixture(scope="module")
def random_answers():
    return dict(zip(SEEDS, ask_extractor([random_case(seed) for seed in SEEDS]), strict=True))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_case(seed, random_answers):
    image, mask, params = random_case(seed)
    extractor, answer = RadiomicsFeatureExtractor(params), random_answers[seed]
    assert disagreements(extractor.execute(image, mask), answer["everything"]) == {}


def random_map_case(seed):
    rng, dimensions = np.random.default_rng(seed), 2 + (seed % 4 > 0)
    grid, pixels, labels = random_images(rng, dimensions, (14, 20) if dimensions == 2 else (7, 11))
    voxels = {"kernelRadius": one_of(rng, 1, 1, 2), "maskedKernel": one_of(rng, True, True, False)}
    setting = random_texture(rng, dimensions)
    if max(setting.get("distances", [1])) > voxels["kernelRadius"]:
        voxels["kernelRadius"] = 2
    # pyradiomics cannot map first-order features on a 2D image.
    classes = [name for name in MAPPED_CLASSES if dimensions == 3 or name != "firstorder"]
    params = {
        "imageType": one_of(rng, {"Original": {}}, {"Gradient": {}}, {"LoG": {"sigma": [1.0]}}),
        "featureClass": dict.fromkeys(classes),
        "setting": setting,
        "voxelSetting": voxels | {"initValue": INITIAL},
    }
    return grid.image(pixels), grid.image(labels), params


def map_disagreements(ours, theirs):
    assert [name for name in ours if "diagnostics" not in name] == list(theirs)
    wrong = {}
    for name, answer in theirs.items():
        assert ours[name].GetOrigin() == pytest.approx(answer["origin"])
        found, expected = sitk.GetArrayFromImage(ours[name]), np.array(answer["map"])
        differs = ~np.isclose(found, expected, 1e-6, 1e-6 if name.endswith(ROOTS) else 1e-9, True)
        if name.endswith("JointAverage"):  # NaN in pyradiomics where a direction has no pair
            differs &= ~np.isnan(expected)
        elif name.endswith("MCC") and (expected == INITIAL).all():  # and then it gives up this map
            continue
        elif name.endswith(("Imc2", "Correlation")) and differs.mean() < 0.02:
            continue  # where a margin is flat, or the two independent, its rounding error decides
        if differs.any():
            wrong[name] = (int(differs.sum()), found[differs][0], expected[differs][0])
    return wrong


@pytest.fixture(scope="module")
def map_answers():
    cases = [random_map_case(seed) for seed in MAP_SEEDS]
    return dict(zip(MAP_SEEDS, ask_extractor(cases, voxels=True), strict=True))


@pytest.mark.parametrize("seed", MAP_SEEDS)
def test_random_voxel_maps(seed, map_answers):
    image, mask, params = random_map_case(seed)
    ours = RadiomicsFeatureExtractor(params).execute(image, mask, voxelBased=True)
    assert map_disagreements(ours, map_answers[seed]["features"]) == {}


@pytest.mark.parametrize(
    "name",
    [
        "Params",
        "example_allShape",
        "exampleCT",
        "exampleMR_3mm",
        "exampleMR_5mm",
        "exampleMR_NoResampling",
        "MR_2D_extraction",
        "exampleVoxel",
    ],
)
def test_an_example_parameter_file(name, data):
    folder, voxels = data / "conformance/pyradiomics", name == "exampleVoxel"
    params = folder / f"examples/exampleSettings/{name}.yaml"
    # With shape2D, pyradiomics takes only a lesion of one slice.
    label = "label_2D" if name == "MR_2D_extraction" else "label"
    cases = [
        (folder / f"data/{case}_image.nrrd", folder / f"data/{case}_{label}.nrrd", params)
        for case in ("brain1", "brain2", "breast1", "lung1", "lung2")
    ]
    for (image, mask, _), answer in zip(cases, ask_extractor(cases, voxels=voxels), strict=True):
        ours = RadiomicsFeatureExtractor(params).execute(image, mask, voxelBased=voxels)
        if voxels:
            assert map_disagreements(ours, answer["features"]) == {}, image.name
        else:
            assert disagreements(ours, answer["everything"]) == {}, image.name
