from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
from PIL import Image

from imaging.errors import CaseError
from imaging.io.case import CaseSource, read_case
from imaging.scan import Unit
from tests.makers import ellipse, region, save_dicom, save_picture, save_volume, speckle

WHOLE = (0, 0, 63, 47)
MASK = ellipse()


def read(image, mask=MASK, **options):
    return read_case(CaseSource(image, mask, **options))


@pytest.mark.parametrize(
    "name", ["a.png", "a.bmp", "a.tif", "a.nrrd", "a.nii.gz", "a.mha", "a.dcm"]
)
def test_every_format_gives_the_same_pixels(name, tmp_path, rng):
    save = {"dcm": save_dicom, "png": save_picture, "bmp": save_picture, "tif": save_picture}
    pixels = speckle(rng)
    scan = read(save.get(name[2:], save_volume)(tmp_path / name, pixels)).scan
    np.testing.assert_array_equal(scan.pixels, pixels)
    assert (scan.unit, scan.spacing) == (Unit.PIXEL, (1, 1))


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_sixteen_bits_are_kept(name, tmp_path, rng):
    pixels = speckle(rng).astype(np.uint16) * 201
    np.testing.assert_array_equal(read(save_picture(tmp_path / name, pixels)).scan.pixels, pixels)


def test_colour_becomes_the_same_luma_from_every_source(tmp_path, rng):
    colour = rng.integers(0, 256, (48, 64, 3), np.uint8)
    sources = [
        colour,
        save_picture(tmp_path / "rgba.png", np.dstack([colour, colour[..., :1]])),
        save_dicom(tmp_path / "rgb.dcm", colour, photometric="RGB"),
        sitk.GetImageFromArray(colour, isVector=True),
    ]
    for source in sources:
        pixels = read(source).scan.pixels
        assert np.abs(pixels - colour @ [0.299, 0.587, 0.114]).max() < 0.51
        np.testing.assert_array_equal(pixels, Image.fromarray(colour).convert("L"))


def test_monochrome1_and_rescaling(tmp_path, rng):
    pixels = speckle(rng)
    inverted = save_dicom(tmp_path / "a.dcm", 255 - pixels, photometric="MONOCHROME1")
    np.testing.assert_array_equal(read(inverted).scan.pixels, pixels)
    scaled = save_dicom(tmp_path / "b.dcm", pixels, RescaleSlope=300, RescaleIntercept=-1024)
    np.testing.assert_array_equal(read(scaled).scan.pixels, 300.0 * pixels - 1024)


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_one_slice_along_any_axis_is_a_2d_image(axis, tmp_path, rng):
    pixels, spacing = speckle(rng), tuple(np.insert([0.2, 0.3], axis, 5)[::-1])
    case = read(
        save_volume(tmp_path / "a.nrrd", np.expand_dims(pixels, axis), spacing),
        save_volume(tmp_path / "m.nrrd", np.expand_dims(MASK, axis), spacing),
    )
    np.testing.assert_array_equal(case.scan.pixels, pixels)
    np.testing.assert_array_equal(case.roi.to_mask(MASK.shape), MASK)
    assert case.scan.spacing == (0.2, 0.3)


@pytest.mark.parametrize(
    ("regions", "expected"),
    [
        ([region(WHOLE, (0.02, 0.01))], (0.1, 0.2)),
        ([region(WHOLE, (1, 1), form=0, units=(0, 0)), region(WHOLE, (-0.03, 0.03))], (0.3, 0.3)),
        ([region((0, 0, 9, 47), (0.05, 0.05)), region((10, 0, 63, 47))], (0.1, 0.1)),
        ([region((0, 0, 30, 47)), region((31, 0, 63, 47))], (0.1, 0.1)),
        ([region(WHOLE, (0.05, 0.05), flags=1), region((5, 5, 60, 45))], (0.1, 0.1)),
        ([region(WHOLE), region((0, 20, 63, 47), form=4, units=(4, 0))], (0.1, 0.1)),
        ([region((0, 0, 30, 47)), region((31, 0, 63, 47), (0.02, 0.02))], "across regions"),
        ([region((0, 0, 63, 5)), region((0, 6, 63, 47), form=2, units=(4, 3))], "M-mode"),
        ([region(WHOLE, form=3, units=(4, 7))], "spectral"),
        ([region((0, 0, 63, 5))], "outside the calibrated"),
    ],
)
def test_spacing_comes_from_the_region_that_holds_the_lesion(regions, expected, tmp_path, rng):
    path = save_dicom(tmp_path / "a.dcm", speckle(rng), regions, PixelSpacing=[7, 7])
    if isinstance(expected, str):
        with pytest.raises(CaseError, match=expected):
            read(path)
    else:
        assert read(path).scan.spacing == pytest.approx(expected)
        assert read(path, spacing=0.7).scan.spacing[1] == 0.7


def test_a_cine_uses_the_outlined_or_the_named_frame(tmp_path, rng):
    frames = speckle(rng, (5, 48, 64))
    path = save_dicom(tmp_path / "cine.dcm", frames, [region(WHOLE)])
    masks = np.zeros(frames.shape, bool)
    masks[3] = MASK
    for case in (read(path, masks), read(path, MASK, frame=4), read(path, masks, frame=4)):
        assert case.frame == 4
        np.testing.assert_array_equal(case.scan.pixels, frames[3])
        np.testing.assert_array_equal(case.roi.to_mask(MASK.shape), MASK)
    for mask, frame, cause in [
        (MASK, None, "5 frames"),
        (masks, 2, "frames 4"),
        (MASK, 6, "1 to 5"),
    ]:
        with pytest.raises(CaseError, match=cause):
            read(path, mask, frame=frame)


@pytest.mark.parametrize(
    ("name", "save"), [("a.png", save_picture), ("a.dcm", save_dicom), ("a.nrrd", save_volume)]
)
def test_a_truncated_file_fails_with_its_name(name, save, tmp_path, rng):
    path = save(tmp_path / name, speckle(rng))
    path.write_bytes(path.read_bytes()[:1200])
    with pytest.raises(CaseError, match=f"{name}: it cannot be decoded") as failure:
        read(path)
    assert name not in failure.value.cause


def test_real_dicom_files_give_the_expected_spacing(data):
    for row in pd.read_csv(data / "dicom/expected.csv").itertuples():
        calibrated = not np.isnan(row.spacing_x_mm)
        centre = (row.region_y0 + 60, row.region_x0 + 60) if calibrated else None
        case = read(
            data / "dicom" / row.file, ellipse((row.rows, row.columns), (9, 9), centre), frame=1
        )
        assert (case.scan.unit is Unit.MILLIMETRE) == calibrated, row.file
        assert any("stale" in each for each in case.warnings) == ("STALE" in row.remark), row.file
        if calibrated:
            assert case.scan.spacing == pytest.approx((row.spacing_y_mm, row.spacing_x_mm))


def test_real_twins_give_the_same_grey_values(data):
    def pixels(name):
        return read(
            data / f"dicom/philips_cx50_{name}.dcm", ellipse((600, 800)), frame=1
        ).scan.pixels

    for twin in ("palette_bigendian", "palette_rle_2frames"):
        np.testing.assert_array_equal(pixels(twin), pixels("palette"))


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_a_damaged_png_never_gives_other_pixels(channels, tmp_path, rng):
    path = save_picture(tmp_path / "a.png", np.dstack([speckle(rng)] * channels).squeeze())
    clean, expected = path.read_bytes(), np.asarray(Image.open(path).convert("L"))
    np.testing.assert_array_equal(read(path).scan.pixels, expected)
    for place in range(8, len(clean), 23):
        for damaged in (
            clean[:place],
            clean[:place] + bytes([clean[place] ^ 4]) + clean[place + 1 :],
        ):
            path.write_bytes(damaged)
            with suppress(CaseError):
                np.testing.assert_array_equal(read(path).scan.pixels, expected)
