"""3D shape, IBSI's families, resampling and voxel maps, against independent calculations."""

import tracemalloc

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist, squareform

from imaging.catalogue import MAPPED_CLASSES
from imaging.filters.derived import derived_images
from imaging.filters.laplacian import laplacian_of_gaussian
from imaging.grid import Grid
from imaging.scan import Scan, Unit, whole_box
from imaging.settings import ExtractionSettings
from radiomics_pipeline import CaseError
from radiomics_pipeline.featureextractor import RadiomicsFeatureExtractor
from tests.makers import ellipse, speckle
from tests.oracles.ask import as_images

SEEDS = st.integers(0, 10_000)
SPACING = (2.0, 0.8, 1.3)


def measured(image, mask, classes, spacing=SPACING, **setting):
    params = {
        "featureClass": dict.fromkeys(classes),
        "setting": {"additionalInfo": False} | setting,
    }
    found = RadiomicsFeatureExtractor(params).execute(*as_images(image, mask, spacing))
    return {name.removeprefix("original_"): float(it) for name, it in found.items()}


def cloud(seed, shape=(7, 9, 8)):
    rng = np.random.default_rng(seed)
    mask = ndimage.gaussian_filter(rng.standard_normal(shape), rng.uniform(0.3, 1.5)) > 0
    mask[2:4, 2:4, 2:4] = True
    return speckle(rng, shape), mask


def surface_points(mask):
    padded = np.pad(mask, 1)
    return (
        np.vstack(
            [np.argwhere(np.diff(padded, axis=axis)) + np.eye(3)[axis] / 2 for axis in range(3)]
        )
        * SPACING
    )


def test_shape_of_a_block():
    found = measured(np.ones((4, 5, 6)), np.ones((4, 5, 6), bool), ["shape"], (1.0, 1.0, 1.0))
    edges = 4 * (3 + 4 + 5)  # each is bevelled, and each corner cut off
    assert found["shape_MeshVolume"] == pytest.approx(120 - edges / 8 - 8 * (1 / 8 - 1 / 48))
    assert found["shape_SurfaceArea"] == pytest.approx(2 * (12 + 15 + 20) + edges / 2**0.5 + 3**0.5)
    assert found["shape_MajorAxisLength"] == pytest.approx(4 * np.sqrt(35 / 12))


@given(SEEDS)
def test_diameters_and_hull_agree_with_all_pairs_and_qhull(seed):
    image, mask = cloud(seed)
    found, points = measured(image, mask, ["shape", "morphology"]), surface_points(mask)
    assert found["shape_Maximum3DDiameter"] == pytest.approx(pdist(points).max())
    for axis, name in enumerate(("Slice", "Column", "Row")):
        in_one_plane = pdist(points[:, [axis]]) == 0
        assert found[f"shape_Maximum2DDiameter{name}"] == pytest.approx(
            pdist(points)[in_one_plane].max()
        )
    hull = ConvexHull(points)
    assert found["morphology_VolumeDensityConvexHull"] == pytest.approx(
        found["shape_MeshVolume"] / hull.volume
    )
    assert found["morphology_AreaDensityConvexHull"] == pytest.approx(
        found["shape_SurfaceArea"] / hull.area
    )


@given(SEEDS)
def test_spatial_and_local_intensity_agree_with_all_pairs(seed):
    image, mask = cloud(seed)
    found, values = measured(image, mask, ["morphology", "local"]), image[mask].astype(float)
    nearness, deviations = (
        squareform(1 / pdist(np.argwhere(mask) * SPACING)),
        values - values.mean(),
    )
    scale = nearness.sum() * (deviations**2).sum()
    assert found["morphology_MoranI"] == pytest.approx(
        len(values) * deviations @ nearness @ deviations / scale
    )
    gaps = np.subtract.outer(values, values) ** 2
    assert found["morphology_GearyC"] == pytest.approx(
        (len(values) - 1) * (nearness * gaps).sum() / 2 / scale
    )
    everywhere = np.argwhere(np.ones_like(mask)) * SPACING
    in_ball = squareform(pdist(everywhere))[mask.ravel()] <= (750 / np.pi) ** (1 / 3)
    means = in_ball @ image.ravel().astype(float) / in_ball.sum(axis=1)
    assert found["local_GlobalPeak"] == pytest.approx(means.max())
    assert found["local_LocalPeak"] == pytest.approx(means[values == values.max()].max())


@given(SEEDS)
def test_zone_distances_count_from_the_outline_before_resegmentation(seed):
    image, mask = speckle(np.random.default_rng(seed), (9, 11, 10)), ellipse((9, 11, 10), (5, 5, 5))
    found = measured(image, mask, ["gldzm"], ibsi=True, resegmentRange=[60], binWidth=20)
    depths, levels = (
        ndimage.distance_transform_cdt(np.pad(mask, 1), "taxicab")[1:-1, 1:-1, 1:-1],
        image // 20,
    )
    distances = []
    for level in np.unique(levels[mask & (image >= 60)]):
        zones, count = ndimage.label(mask & (levels == level), np.ones((3, 3, 3)))
        distances += [(level - 2, it) for it in ndimage.minimum(depths, zones, range(1, count + 1))]
    expected = np.mean(np.prod(np.array(distances, float), axis=1) ** 2)
    assert found["gldzm_LargeDistanceHighGrayLevelEmphasis"] == pytest.approx(expected)


@given(SEEDS, st.integers(2, 200), st.booleans())
def test_maximal_correlation_agrees_with_lapack(seed, bins, symmetrical):
    line = np.cumsum(np.random.default_rng(seed).standard_normal((1, 3000))).reshape(1, -1)
    setting = {"binCount": bins, "symmetricalGLCM": symmetrical, "minimumROIDimensions": 1}
    found = measured(line, np.ones(line.shape, bool), ["glcm"], (1.0, 1.0), **setting)
    pairs = np.histogram2d(line[0, :-1], line[0, 1:], np.histogram_bin_edges(line, bins))[0]
    pairs = pairs + pairs.T * symmetrical
    scaled = pairs / np.sqrt(np.maximum(np.outer(pairs.sum(axis=1), pairs.sum(axis=0)), 1))
    assert found["glcm_MCC"] == pytest.approx(np.linalg.svd(scaled)[1][1], abs=1e-7)


@given(SEEDS, st.sampled_from(["sitkBSpline", "sitkLinear", "sitkNearestNeighbor"]))
def test_resampling_equals_itks_of_the_whole_scan_to_the_last_grey_value(seed, interpolator):
    rng, shape = np.random.default_rng(seed), (8, 12, 130)
    grid = Grid.upright(shape, (3.0, 1.0, 0.5))._replace(origin=tuple(rng.uniform(-99, 99, 3)))
    image, mask = (
        grid.image(speckle(rng, shape)),
        grid.image(ellipse(shape, (3, 4, 5)).astype(np.uint8)),
    )
    ours = RadiomicsFeatureExtractor.loadImage(
        image, mask, resampledPixelSpacing=rng.choice([0.5, 1, 1.5], 3), interpolator=interpolator
    )
    for own, source, kind in zip(
        ours, (image, mask), (interpolator, "sitkNearestNeighbor"), strict=True
    ):
        expected = sitk.Resample(source, own, interpolator=getattr(sitk, kind))
        np.testing.assert_array_equal(sitk.GetArrayFromImage(own), sitk.GetArrayFromImage(expected))


@pytest.mark.parametrize(("interpolator", "order"), [("sitkLinear", 1), ("sitkBSpline", 3)])
def test_ibsis_resampling_aligns_the_centres(interpolator, order, rng):
    image, mask = rng.normal(100, 30, (15, 31, 24)), ellipse((15, 31, 24), (5, 9, 7))
    counts = np.ceil(np.multiply(image.shape, SPACING) / 1.1)
    axes = [
        (np.arange(count) - (count - 1) / 2) * 1.1 / step + (size - 1) / 2
        for count, step, size in zip(counts, SPACING, image.shape, strict=True)
    ]
    places = np.meshgrid(*axes, indexing="ij")
    inside = ndimage.map_coordinates(mask.astype(float), places, order=1) >= 0.5
    values = ndimage.map_coordinates(image, places, order=order, mode="mirror")[inside]
    setting = {"ibsi": True, "resampledPixelSpacing": [1.1] * 3, "interpolator": interpolator}
    found = measured(image, mask, ["firstorder"], **setting)
    assert found["firstorder_Energy"] == pytest.approx((values**2).sum())


def test_the_laplacian_of_a_box_is_itks_of_the_whole_scan(rng):
    scan, box = Scan(speckle(rng, (9, 70, 90)), SPACING, Unit.MILLIMETRE), np.s_[2:6, 30:40, 0:12]
    whole = sitk.LaplacianRecursiveGaussian(scan.placed.image(scan.pixels), 1.2, True)
    expected = sitk.GetArrayFromImage(whole)[box]
    assert (laplacian_of_gaussian(scan, box, 1.2) == expected).mean() > 0.98
    np.testing.assert_allclose(laplacian_of_gaussian(scan, box, 1.2), expected, atol=1e-5)


@pytest.mark.parametrize("boundary", ["mirror", "periodic", "zero"])
@pytest.mark.parametrize(
    "image_type",
    [
        {"Mean": {"support": 5}},
        {"LoG": {"sigma": 1.5}},
        {"Laws": {"kernel": "E5S3", "pooling": "max", "energyDistance": 2}},
        {"Wavelet": {"wavelet": "db2", "level": 2}},
        {"Gabor": {"sigma": 2, "wavelength": 3, "pooling": "mean"}},
    ],
    ids=lambda it: next(iter(it)),
)
def test_ibsis_filters_need_no_more_than_their_margin(image_type, boundary, rng):
    scan, box = Scan(speckle(rng, (60, 70)), (1.0, 0.8), Unit.MILLIMETRE), np.s_[1:9, 30:41]
    params = {"imageType": image_type, "setting": {"ibsi": True, "boundary": boundary}}
    derivation = ExtractionSettings.model_validate(params).plan(2).images[0]
    near, whole = (
        list(derived_images(scan, it, None, *derivation[:2])) for it in (box, whole_box((60, 70)))
    )
    assert len(near) == len(derivation.prefixes)
    np.testing.assert_allclose(near, [each[box] for each in whole], atol=1e-9)


def test_with_ibsi_cropping_first_changes_nothing(rng):
    images = as_images(speckle(rng, (140, 140)), ellipse((140, 140), (15, 15)), (0.2, 0.2))
    params = {
        "imageType": {"Original": {}, "LoG": {"sigma": 2, "binCount": 8}},
        "setting": {"ibsi": True},
    }
    whole, cropped = (
        RadiomicsFeatureExtractor(params, additionalInfo=False, preCrop=it).execute(*images)
        for it in (False, True)
    )
    np.testing.assert_allclose(list(cropped.values()), list(whole.values()), 1e-6, 1e-12)


@pytest.mark.slow
@given(
    SEEDS,
    st.sampled_from(
        [
            {},
            {"force2D": True, "force2Ddimension": 2},
            {"weightingNorm": "euclidean"},
            {"distances": [1, 2], "gldm_a": 1},
        ]
    ),
)
def test_a_maps_voxel_is_its_window_measured_afresh(seed, setting):
    image, mask = cloud(seed)
    setting = setting | {"ibsi": True, "resegmentRange": [0], "minimumROIDimensions": 1}
    params = {
        "featureClass": dict.fromkeys(MAPPED_CLASSES),
        "setting": setting,
        "voxelSetting": {"kernelRadius": 2},
    }
    images = as_images(image, mask, SPACING)
    maps = RadiomicsFeatureExtractor(params).execute(*images, voxelBased=True)
    window = np.zeros_like(mask)
    window[1:6, 1:6, slice(3, 4) if "force2D" in setting else slice(1, 6)] = True
    for name, expected in measured(image, mask & window, MAPPED_CLASSES, **setting).items():
        own = maps[f"original_{name}"]
        found = own[
            own.TransformPhysicalPointToIndex(images[0].TransformIndexToPhysicalPoint((3, 3, 3)))
        ]
        # These depend on the levels of the whole lesion.
        if not name.endswith(("Idn", "Idmn")) and np.ptp(image[mask & window] // 25):
            assert found == pytest.approx(expected, abs=1e-6, nan_ok=True), name


@pytest.mark.parametrize("setting", [{"normalize": True}, {"resampledPixelSpacing": [1.5] * 3}])
def test_memory_follows_the_lesion(setting, rng):
    image, mask = np.tile(speckle(rng, (30, 32, 32)), (8, 10, 10)), np.zeros((240, 320, 320), bool)
    mask[100:110, 150:165, 150:165] = True
    types = {"Original": {}, "Wavelet": {}, "LoG": {"sigma": [1.0]}, "Square": {}, "Gradient": {}}
    extractor = RadiomicsFeatureExtractor({"imageType": types, "setting": setting})
    images = as_images(image, mask, SPACING)
    extractor.execute(*images)
    tracemalloc.start()
    extractor.execute(*images)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < image.nbytes / 4


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"resampledPixelSpacing": [0.001] * 3}, "past the limit of 200,000,000"),
        ({"resampledPixelSpacing": [500] * 3}, "vanishes"),
        ({"resegmentRange": [900, 1000]}, "none of the lesion, whose values run from"),
        ({"minimumROISize": 9000}, "at least 9001"),
    ],
)
def test_a_lesion_that_preprocessing_ruins_is_refused(setting, cause):
    with pytest.raises(CaseError, match=cause):
        measured(*cloud(0), ["firstorder"], **setting)
