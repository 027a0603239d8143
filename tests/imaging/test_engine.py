"""Closed forms and invariances, which need no oracle."""

import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage, stats

from imaging.features.lattice import Lattice
from imaging.features.ranks import QUANTILES, ordered_at_quantiles
from imaging.features.zones import find_zones, tabulate_zones
from imaging.filters.wavelet import wavelet_images
from imaging.preprocessing.equalise import equalise
from imaging.scan import Roi, Scan, Unit
from imaging.settings import ImageSetting
from radiomics_pipeline import CaseError, FeatureExtractor
from tests.makers import ellipse, speckle

ORIGINAL = FeatureExtractor({"imageType": {"Original": {}}})
DEFAULT = FeatureExtractor()


def test_shape_of_a_rectangle():
    mask = np.zeros((30, 40), bool)
    mask[5:15, 10:30] = True
    found = ORIGINAL(np.ones(mask.shape), mask, spacing=0.5)
    assert found["original_shape2D_PixelSurface"] == 50
    assert found["original_shape2D_MeshSurface"] == pytest.approx((200 - 0.5) / 4)
    assert found["original_shape2D_Perimeter"] == pytest.approx((2 * 28 + 4 * np.sqrt(0.5)) / 2)
    assert found["original_shape2D_MaximumDiameter"] == pytest.approx(np.hypot(20, 9) / 2)
    assert found["original_shape2D_MajorAxisLength"] == pytest.approx(2 * np.sqrt(399 / 12))


def test_texture_of_a_chequerboard():
    board = (np.indices((8, 8)).sum(axis=0) % 2 * 50).astype(np.uint8)
    found = ORIGINAL(board, np.ones((8, 8), bool))
    # Levels 1 and 3 alternate along the axes, and are constant along the diagonals.
    assert found["original_glcm_Contrast"] == pytest.approx((4 + 4 + 0 + 0) / 4)
    assert found["original_glcm_Correlation"] == pytest.approx(0, abs=1e-12)
    assert found["original_glszm_LargeAreaEmphasis"] == 32**2
    assert found["original_glrlm_RunPercentage"] == pytest.approx((1 + 15 / 64) / 2)


@given(arrays(np.int16, (6, 7), elements=st.integers(-200, 900), fill=st.nothing()))
def test_first_order_agrees_with_numpy_and_scipy(pixels):
    pixels[0, :2] = (-201, 901)
    found, values = ORIGINAL(pixels, np.ones((6, 7), bool)), pixels.ravel().astype(float)
    expected = {
        "Mean": values.mean(),
        "Median": np.median(values),
        "10Percentile": np.percentile(values, 10),
        "InterquartileRange": stats.iqr(values),
        "Variance": values.var(),
        "Skewness": stats.skew(values),
        "Kurtosis": stats.kurtosis(values, fisher=False),
        "Entropy": stats.entropy(np.unique(values // 25, return_counts=True)[1], base=2),
    }
    ours = {name: found[f"original_firstorder_{name}"] for name in expected}
    assert ours == pytest.approx(expected, abs=1e-9)


@given(
    arrays(
        np.int16,
        array_shapes(min_dims=2, max_dims=3, max_side=9),
        elements=st.integers(0, 3),
        fill=st.nothing(),
    )
)
def test_zones_agree_with_scipy(levels):
    levels.flat[0] = 1
    present = np.unique(levels[levels > 0]).astype(np.int64)
    zones = find_zones(np.pad(levels, 1).ravel(), Lattice(levels > 0).row_offsets)
    matrix, sizes = tabulate_zones(zones.levels, zones.sizes, present)
    for counts, level in zip(matrix, present, strict=True):
        labelled, _ = ndimage.label(levels == level, np.ones((3,) * levels.ndim))
        assert sorted(np.repeat(sizes, counts.astype(int))) == sorted(
            np.bincount(labelled.ravel())[1:]
        )


@given(
    st.sampled_from(["haar", "coif1", "db4", "bior2.2"]),
    st.integers(8, 21),
    st.integers(8, 21),
    st.integers(0, 6),
)
def test_wavelet_equals_pywavelets_to_the_last_bit(name, rows, columns, start):
    pixels = speckle(np.random.default_rng(rows), (rows, columns))
    padded = np.pad(pixels, [(0, rows % 2), (0, columns % 2)], "wrap")
    expected, box = (
        pywt.swtn(padded, name, 1, axes=(1, 0))[0],
        (slice(start, rows), slice(0, columns - start)),
    )
    bands = wavelet_images(Scan(pixels, (1, 1), Unit.PIXEL), box, ImageSetting(wavelet=name))
    for band, key in zip(bands, ("ad", "da", "dd", "aa"), strict=True):
        np.testing.assert_array_equal(band, expected[key][box])


@given(st.integers(0, 1000))
def test_original_features_ignore_flips_and_transposition(seed):
    rng = np.random.default_rng(seed)
    image, mask = speckle(rng, (15, 18)), rng.random((15, 18)) < 0.7
    expected = ORIGINAL(image, mask, label=1)
    for turn in (np.flipud, np.fliplr, np.transpose):
        assert ORIGINAL(turn(image), turn(mask), label=1) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("dtype", ["uint16", "int32", "float64", ">i2"])
def test_storage_type_changes_nothing(dtype, rng):
    image = speckle(rng)
    assert DEFAULT(image.astype(dtype), ellipse()) == DEFAULT(image, ellipse())


def test_a_bright_banner_changes_nothing_by_default_but_does_under_a_parameter_file(rng):
    image = speckle(rng, mean=60)
    bannered = image.copy()
    bannered[0, 0] = 255
    assert DEFAULT(bannered, ellipse()) == DEFAULT(image, ellipse())
    as_pyradiomics = FeatureExtractor({"imageType": {"Square": {}}})
    assert as_pyradiomics(bannered, ellipse()) != as_pyradiomics(image, ellipse())


def test_equalisation_flattens_the_lesions_histogram_and_ignores_gain(rng):
    image, mask = rng.gamma(2, size=(48, 64)), ellipse()
    flat = equalise(Scan(image, (1, 1), Unit.PIXEL), Roi.from_mask(mask)).pixels
    expected = np.rint(255 * (stats.rankdata(image[mask]) - 1) / (mask.sum() - 1))
    np.testing.assert_array_equal(flat[mask], expected)
    equalised = FeatureExtractor(equalise=True)
    plain, curved = (
        list(equalised(each, mask).values())[:939] for each in (image, 40 * image**1.5)
    )
    assert plain == curved


def test_too_many_grey_levels_are_refused_with_a_width_that_works(rng):
    with pytest.raises(CaseError, match=r"grey levels.*Try binWidth ([\d.e+]+),") as refusal:
        ORIGINAL(image := speckle(rng) * 1e4, ellipse())
    width = float(str(refusal.value).split("Try binWidth ")[1].split(",")[0])
    found = FeatureExtractor({"setting": {"binWidth": width}})(image, ellipse())
    assert 4 < found["original_firstorder_Entropy"] < 6


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_values_that_are_not_finite_are_refused(bad, rng):
    image = speckle(rng).astype(float)
    image[22, 30] = bad
    with pytest.raises(CaseError, match="not finite"):
        DEFAULT(image, ellipse())


@given(st.integers(0, 10**6), st.integers(900, 9000), st.sampled_from([0, 1, 12]))
def test_the_partial_order_is_the_sorted_one_at_every_quantile(seed, size, decimals):
    """Heavy tails and ties crowd most values into few buckets."""
    values = np.random.default_rng(seed).standard_cauchy(size).round(decimals)
    ordered, whole = ordered_at_quantiles(values, values.min(), values.max()), np.sort(values)
    ranks = (np.array(QUANTILES) * (size - 1)).astype(int)
    ranks = np.append(ranks, ranks[:-1] + 1)
    assert (ordered[ranks] == whole[ranks]).all() and (np.sort(ordered) == whole).all()
