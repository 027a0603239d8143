"""Descriptors on simulated phantoms whose answers are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from imaging.catalogue import DESCRIPTORS
from radiomics_pipeline import CaseError, FeatureExtractor
from tests.makers import region, save_dicom

ROWS, COLUMNS = np.indices((400, 400)) - 0.0
DOWN, ACROSS = ROWS - 170, COLUMNS - 200
DISTANCE, ANGLE = np.hypot(DOWN, ACROSS) / 60, np.arctan2(DOWN, ACROSS)
DISC = DISTANCE < 1
TISSUE, SPREAD = 130, 15
BEHIND = (np.abs(ACROSS) < 60) & (DOWN > 0) & ~DISC
_GRAIN = np.sin(ROWS / 3.1 + COLUMNS / 7) + np.sin(COLUMNS / 3.3 - ROWS / 8)  # its SD is 1


def describe(image, mask, setting=None, **options):
    extractor = FeatureExtractor({"featureClass": {"sonographic": None}, "setting": setting or {}})
    return {name.split("_")[-1]: it for name, it in extractor(image, mask, **options).items()}


def phantom(lesion=-3 * DISC, grain=_GRAIN):
    """`lesion` is in standard deviations of the tissue, whose grain is fainter inside it."""
    grey = TISSUE + SPREAD * (np.where(DISC, 0.5, 1) * grain + lesion)
    return grey.clip(0, 255).round().astype(np.uint8)


def of_outline(mask):
    return describe(phantom(-3 * mask), mask, spacing=0.1)


@pytest.mark.parametrize(("height", "width"), [(40, 80), (60, 60), (90, 45)])
def test_an_ellipse_has_its_size_and_orientation_and_is_regular(height, width):
    found = of_outline((DOWN / height) ** 2 + (ACROSS / width) ** 2 < 1)
    assert found["Diameter"] == pytest.approx(0.2 * max(height, width), rel=0.01)
    assert found["TallerThanWide"] == pytest.approx(height / width, rel=0.015)
    assert found["Solidity"] > 0.998
    regular = (
        "Irregularity",
        "Undulation",
        "NotchDepth",
        "Lobulation",
        "Spiculation",
        "AngularMargins",
    )
    assert max(found[name] for name in regular) < 0.007


def test_lobes_and_spicules_are_told_apart_at_their_amplitude():
    lobed, spiked = (
        of_outline(1 + size * np.cos(waves * ANGLE) > DISTANCE)
        for waves, size in ((5, 0.1), (16, 0.04))
    )
    assert lobed["Lobulation"] == pytest.approx(0.1 / 2**0.5, rel=0.1)
    assert lobed["Irregularity"] == pytest.approx(0.1 * 2 / np.pi, rel=0.1)
    assert spiked["Spiculation"] == pytest.approx(0.04 / 2**0.5, rel=0.15)
    assert max(lobed["Spiculation"], spiked["Lobulation"]) < 0.007


def test_corners_and_notches():
    square = of_outline((np.abs(DOWN) < 50) & (np.abs(ACROSS) < 50))
    assert 0.1 < square["AngularMargins"] < 0.2  # about five points at each of four corners
    cross = of_outline(
        (np.maximum(abs(DOWN), abs(ACROSS)) < 75) & (np.minimum(abs(DOWN), abs(ACROSS)) < 25)
    )
    assert cross["Solidity"] == pytest.approx(5 / 7, abs=0.015)
    assert cross["Undulation"] == pytest.approx(12 / (4 + 4 * 2**0.5) - 1, abs=0.03)
    assert cross["NotchDepth"] == pytest.approx(50 / 2**0.5 / (2 * 50 * (29 / 60) ** 0.5), abs=0.04)


@pytest.mark.parametrize("contrast", [-4, -2, 0, 2])
def test_echogenicity_and_a_sharp_margin_are_the_contrast(contrast):
    found = describe(phantom(contrast * DISC), DISC)
    assert found["Echogenicity"] == pytest.approx(contrast, rel=0.1, abs=0.05)
    if contrast:
        assert found["MarginSharpnessSides"] == pytest.approx(abs(contrast), abs=0.6)
    smooth = describe(phantom(contrast * DISC + ACROSS / 70, grain=0), DISC)
    assert smooth["IndistinctMargin"] == pytest.approx(float(contrast == 0), abs=0.01)


def test_a_margin_is_read_above_and_below_and_wherever_the_hand_drew_it():
    width = np.where(DOWN > 0, 0.15, 0.005)
    found = describe(phantom(ACROSS / 70 - 4 * expit((1 - DISTANCE) / width), grain=0), DISC)
    steepest = 2 * expit(0.06 / 0.15) - 1  # the share of a logistic edge within 0.12 radii
    assert found["MarginSharpnessBelow"] / found["MarginSharpnessAbove"] == pytest.approx(
        steepest, abs=0.03
    )
    sharp, generous = (describe(phantom(), size > DISTANCE) for size in (1, 1.1))
    abrupt = describe(phantom(ACROSS / 70 - 4 * DISC, grain=0), DISC)["MarginAbruptness"]
    assert abrupt > max(found["MarginAbruptness"] + 0.1, 0.85)
    assert generous["MarginSharpnessAbove"] == pytest.approx(sharp["MarginSharpnessAbove"], rel=0.1)


@pytest.mark.parametrize("strength", [-2, 0, 2])
def test_posterior_features_and_halos_have_their_sign(strength):
    found = describe(phantom(-3 * DISC + strength * BEHIND), DISC)
    assert found["PosteriorEchoes"] == pytest.approx(strength, abs=0.4)
    assert found["ShadowedShare"] == pytest.approx(float(strength < 0), abs=0.2)
    halo = describe(phantom(-3 * DISC + strength * (~DISC & (DISTANCE < 1.37))), DISC)["Halo"]
    # The halo is half of the tissue that sets the unit.
    assert halo == pytest.approx(strength / np.hypot(1, strength / 2), abs=0.3)


def test_cysts_foci_and_patches():
    plain = describe(phantom(), DISC)
    assert (plain["CysticShare"], plain["BrightFoci"]) == (0, 0)
    half = describe(phantom(-1.5 * DISC - 9 * (DISC & (ACROSS < 0))), DISC)
    assert half["CysticShare"] == pytest.approx(0.43, abs=0.05)  # half, less the strip at its wall
    assert describe(phantom(-12 * DISC), DISC)["CysticShare"] > 0.95
    assert half["Heterogeneity"] > 5 * plain["Heterogeneity"]
    spots = (ROWS % 24 < 4) & (COLUMNS % 24 < 4) & DISC
    assert describe(phantom(-3 * DISC + 8 * spots), DISC)["BrightFoci"] == pytest.approx(
        1 / 36, rel=0.4
    )


def test_contact_with_a_second_label():
    labels = DISC + 2 * (~DISC & (DISTANCE < 1.2) & (np.abs(ANGLE) < np.pi / 4))
    assert describe(phantom(), labels, {"contactLabel": 2})["Contact"] == pytest.approx(
        0.25, abs=0.02
    )
    assert describe(phantom(), DISC + 2 * (ROWS < 5), {"contactLabel": 2})["Contact"] == 0
    assert np.isnan(describe(phantom(), DISC, {"contactLabel": 2})["Contact"])
    with pytest.raises(CaseError, match="holds the labels 1, 2"):
        describe(phantom(), labels)


def rich():
    mask = 1 + 0.12 * np.cos(4 * ANGLE) + 0.04 * np.cos(11 * ANGLE) > DISTANCE
    return phantom(gaussian_filter(-3.0 * mask - BEHIND, 2)), mask


def assert_alike(found, expected):
    for name, value in expected.items():
        assert found[name] == pytest.approx(
            value, rel=0.06, abs=0.012 if name in DESCRIPTORS[:9] else 0.06
        ), name


@given(st.floats(0.6, 2.5), st.floats(0.6, 1.3), st.floats(-20, 20))
def test_zoom_and_gain_move_nothing(zoom, factor, offset):
    image, mask = rich()
    size = (round(400 * zoom),) * 2
    bigger, drawn = (
        np.asarray(Image.fromarray(it).resize(size)) for it in (image, mask * np.uint8(255))
    )
    found = describe(
        bigger * np.float32(factor) + np.float32(offset), drawn > 127, spacing=40 / size[0]
    )
    assert_alike(found, describe(image, mask, spacing=0.1))


def test_pixels_that_are_not_square(tmp_path):
    image, mask = rich()
    path = save_dicom(
        tmp_path / "tall.dcm", image[::2].copy(), [region((0, 0, 399, 199), (0.01, 0.02))]
    )
    assert_alike(describe(path, mask[::2]), describe(image, mask, spacing=0.1))


def test_what_lies_outside_the_field_of_view_is_no_shadow(tmp_path):
    black_below = phantom() * (DOWN < 64)
    assert np.isnan(describe(black_below, DISC)["PosteriorEchoes"])
    assert np.isnan(describe(phantom()[:232], DISC[:232])["ShadowedShare"])
    panel = save_dicom(tmp_path / "a.dcm", np.maximum(black_below, 20), [region((0, 0, 399, 233))])
    assert np.isnan(describe(panel, DISC)["PosteriorEchoes"])
    sector = describe(phantom() * (ACROSS > -70), DISC)
    assert sector["Echogenicity"] == pytest.approx(-3, abs=0.35)
    black_shadow = describe(phantom() * ~BEHIND, DISC)
    assert black_shadow["ShadowedShare"] == 1


@given(st.integers(0, 500))
def test_any_mask_gives_numbers_or_gaps_and_no_warning(seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(4, 60, 2))
    mask = gaussian_filter(rng.random(shape), rng.uniform(0, 4)) > 0.5
    mask[:2, :3], mask[-1, -1] = True, False
    with np.errstate(all="raise", under="ignore"):
        found = describe(rng.integers(0, rng.choice([2, 256]), shape).astype(np.uint8), mask)
    assert not np.isinf(list(found.values())).any()


@pytest.mark.parametrize("store", [np.uint16, np.float32, lambda it: it + np.uint8(9)])
def test_a_sector_is_found_whatever_its_black_and_a_wide_shadow_is_not_one(store):
    sector = phantom() * (ACROSS > -70)
    assert_alike(describe(store(sector), DISC), describe(sector, DISC))
    wide = phantom() * ~((ACROSS > -150) & (ACROSS < 60) & (DOWN > 0) & ~DISC)
    assert describe(store(wide), DISC)["ShadowedShare"] == 1


def test_a_lesion_cut_in_half_by_the_picture_has_no_form():
    found = describe(phantom()[:, 200:], DISC[:, 200:])
    assert np.isnan(found["TallerThanWide"])
    assert found["Echogenicity"] == pytest.approx(-3, rel=0.15)
