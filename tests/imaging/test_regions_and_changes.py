import io

import numpy as np
import pytest
from PIL import Image

from imaging.catalogue import CHANGES, REDRAWINGS
from imaging.changes import changed
from imaging.highlights import highlights
from imaging.io.case import CaseSource, read_case
from imaging.measure import Engine, measure_case, measure_copies
from imaging.settings import default_settings
from radiomics_pipeline import CaseError, FeatureExtractor, InputError
from tests.makers import ellipse, speckle

SHAPE = (260, 300)
DISC = ellipse(SHAPE, (50, 50))
AREA = "original_shape2D_PixelSurface"


def measure(image, mask, spacing=0.1, **setting):
    classes = {"shape2D": None, "firstorder": None, "glcm": None}
    return FeatureExtractor({"featureClass": classes, "setting": setting})(
        image, mask, spacing=spacing
    )


@pytest.mark.parametrize(
    ("text", "name", "radii"),
    [
        ("core 30%", "core30pct", (0, 35)),
        ("Core 1mm", "core1mm", (0, 40)),
        ("ring 2mm", "ring2mm", (50, 70)),
        ("ring 1.5-3 mm", "ring1.5to3mm", (65, 80)),
        ("ring50%", "ring50pct", (50, 75)),
    ],
)
def test_a_region_is_measured_as_its_own_mask_would_be(text, name, radii, rng):
    image = speckle(rng, SHAPE) // 2 + (100 * ellipse(SHAPE, (60, 60))).astype(np.uint8)
    drawn = ellipse(SHAPE, (radii[1],) * 2) & ~ellipse(SHAPE, (radii[0] or 0.01,) * 2)
    found, expected = measure(image, DISC, regions=[text]), measure(image, drawn)
    assert found[f"{name}-{AREA}"] == pytest.approx(
        np.pi * (radii[1] ** 2 - radii[0] ** 2) / 100, rel=0.02
    )
    for feature in ("original_firstorder_Mean", "original_glcm_JointEntropy"):
        assert found[f"{name}-{feature}"] == pytest.approx(expected[feature], rel=0.02)
    assert found[AREA] == measure(image, DISC)[AREA]


def test_a_ring_ends_at_the_field_of_view_and_a_core_may_vanish(rng):
    image = speckle(rng, SHAPE).clip(10)
    image[:, :90] = 0
    found = measure(image, DISC, regions="ring 3mm, core 6mm")
    assert found["ring3mm-original_firstorder_Minimum"] >= 10
    assert np.isnan(found[f"core6mm-{AREA}"])
    with pytest.raises(CaseError, match="no calibration, so no ring3mm"):
        measure(image, DISC, None, regions="ring 3mm")
    with pytest.raises(InputError, match="3 cm is no region"):
        measure(image, DISC, regions="ring 3 cm")


def test_a_ring_around_a_volume(rng):
    ball = ellipse((70, 70, 70), (20, 20, 20))
    extractor = FeatureExtractor(
        {"featureClass": {"firstorder": ["Energy"]}, "setting": {"regions": "ring 50%"}}
    )
    found = extractor(np.ones(ball.shape), ball)
    assert found["ring50pct-original_firstorder_Energy"] == pytest.approx(
        4 / 3 * np.pi * (30**3 - 20**3), rel=0.06
    )


def test_one_pixel_size_takes_the_zoom_out_of_texture(rng):
    coarse = speckle(rng, SHAPE)
    fine, mask = (np.kron(each, np.ones((2, 2), np.uint8)) for each in (coarse, DISC))
    contrast = "original_glcm_Contrast"
    assert measure(fine, mask, 0.05)[contrast] < 0.6 * measure(coarse, DISC)[contrast]
    both = measure(fine, mask, 0.05, pixelSize=0.2), measure(coarse, DISC, pixelSize=0.2)
    assert both[0][contrast] == pytest.approx(both[1][contrast], rel=0.06)
    assert both[0][AREA] == pytest.approx(np.pi * 25, rel=0.01)


@pytest.fixture
def case(rng):
    lobed = DISC | ellipse(SHAPE, (12, 70))
    return read_case(
        CaseSource(speckle(rng, SHAPE) - 40 * lobed.view(np.uint8) // 2, lobed, spacing=0.08)
    )


@pytest.mark.parametrize("name", CHANGES)
def test_each_change_is_seeded_and_moves_only_its_own_part(name, case):
    copy, again, other = (changed(case, name, seed) for seed in (0, 0, 1))
    masks = [each.roi.to_mask(each.scan.pixels.shape) for each in (case, copy, again, other)]
    assert np.array_equal(copy.scan.pixels, again.scan.pixels) and np.array_equal(*masks[1:3])
    assert np.array_equal(copy.scan.pixels, case.scan.pixels) == (name in REDRAWINGS)
    if name in REDRAWINGS:
        assert 0.88 < 2 * (masks[0] & masks[1]).sum() / (masks[0].sum() + masks[1].sum()) < 1
    elif name != "zoom":
        assert np.array_equal(*masks[:2])
        assert not np.array_equal(copy.scan.pixels, other.scan.pixels)


def test_a_zoom_keeps_millimetres_but_not_pixels(case):
    settings = default_settings()
    diameter = settings.columns().index("original_sonographic_Diameter")
    in_pixels = read_case(CaseSource(case.scan.pixels, case.roi.to_mask(SHAPE)))
    calibrated, plain = (
        measure_copies(each, settings, ["zoom"], 0)[0, diameter]
        / measure_case(each, settings, Engine.NATIVE).values[diameter]
        for each in (case, in_pixels)
    )
    assert calibrated == pytest.approx(1, abs=0.01)
    assert abs(np.log(plain)) > 0.3


@pytest.mark.parametrize("setting", [{}, {"pixel_size": 0.1, "region_texts": ("ring 6mm",)}])
def test_cropping_before_a_change_changes_nothing(setting, case):
    settings = default_settings().with_setting(**setting)
    whole = measure_case(changed(case, "gamma", 0), settings, Engine.NATIVE).values
    np.testing.assert_allclose(
        measure_copies(case, settings, ["gamma"], 0)[0], whole, rtol=1e-6, atol=1e-30
    )


def test_fewer_settings_give_the_same_features(case):
    settings = default_settings().with_setting(pixel_size=0.1, region_texts=("core 20%",))
    everything = dict(
        zip(settings.columns(), measure_case(case, settings, Engine.NATIVE).values, strict=True)
    )
    wanted = [
        "core20pct-wavelet-LH_glcm_Idm",
        "square_ngtdm_Busyness",
        AREA,
        "original_sonographic_Halo",
    ]
    for names in (wanted, *([name] for name in wanted)):
        fewer = settings.enough_for(names)
        found = dict(
            zip(fewer.columns(), measure_case(case, fewer, Engine.NATIVE).values, strict=True)
        )
        assert len(found) < len(everything) / 4
        assert [found[name] for name in names] == [everything[name] for name in names]


def test_a_hole_is_no_ring_and_a_wild_spacing_is_named(rng):
    image, ring = speckle(rng, SHAPE), f"ring1mm-{AREA}"
    holed = DISC & ~ellipse(SHAPE, (15, 15))
    assert (
        measure(image, holed, regions="ring 1mm")[ring]
        == measure(image, DISC, regions="ring 1mm")[ring]
    )
    with pytest.raises(CaseError, match="pixels are 1 mm, too far from the study's"):
        measure(image, DISC, 1.0, pixelSize=0.1)


def test_a_blank_background_does_not_spoil_a_change(case):
    pixels = np.where(np.indices(SHAPE)[1] < 20, np.nan, case.scan.pixels)
    copy = changed(read_case(CaseSource(pixels, DISC)), "gain", 0).scan.pixels
    assert np.array_equal(np.isnan(copy), np.isnan(pixels))
    assert np.nanmean(np.abs(copy - pixels)) > 2


def test_an_overlay_is_brightest_where_its_feature_is_high(rng):
    image = np.full((90, 120), 100, np.uint8)
    image[:, 75:] = speckle(rng, (90, 45))
    case, column = (
        read_case(CaseSource(image, ellipse(image.shape, (35, 50)))),
        "wavelet-HH_glcm_Contrast",
    )
    overlays = highlights(case, default_settings(), [column])
    opacity = np.asarray(Image.open(io.BytesIO(overlays[column])))[..., 3]
    columns = np.flatnonzero(opacity.max(axis=0) > 150) / opacity.shape[1]
    assert columns.min() == pytest.approx((75 - 10) / 100, abs=0.06)
    assert (
        highlights(
            read_case(CaseSource(image, ellipse(image.shape, (9, 9), (40, 30)))),
            default_settings(),
            ["original_glcm_Contrast"],
        )
        == {}
    )
