import numpy as np
import pytest
from PIL import Image, ImageDraw

from imaging.io.case import CaseSource, read_case
from imaging.quality.artefacts import find_artefacts
from tests.makers import MARKS, ellipse, region, save_dicom, speckle

SHAPE = (120, 160)
MASK = ellipse(SHAPE, (30, 45))


def found(image, mask=MASK, **options):
    return " ".join(find_artefacts(read_case(CaseSource(image, mask, **options))))


@pytest.fixture
def tissue(rng):
    return (speckle(rng, SHAPE) * 0.6).astype(np.uint8)


def tinted(grey, tint):
    return (grey[..., None] * np.array(tint)).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("tint", [(1, 1, 1), (1.5, 1, 0.4), (0.5, 1, 1.8)])
def test_tint_raises_nothing_and_hides_no_flow(tint, tissue):
    colour = tinted(tissue, tint)
    assert found(colour) == ""
    for flow in ((200, 20, 20), (20, 40, 220)):
        colour[55:62, 70:80] = flow
        assert "colour flow" in found(colour)


@pytest.mark.parametrize("mark", MARKS)
def test_a_mark_counts_only_inside_the_lesion(mark, tissue):
    for place, expected in (
        ((80, 60), "callipers or text seem to lie in the lesion"),
        ((12, 12), ""),
    ):
        picture = Image.fromarray(tissue)
        MARKS[mark](ImageDraw.Draw(picture), *place)
        assert found(np.asarray(picture)) == expected


def test_noise_and_calcifications_are_not_callipers(tissue, rng):
    assert found(rng.integers(0, 256, SHAPE, np.uint8)) == ""
    rows, columns = np.indices(SHAPE)
    focus = 150 * np.exp(-((rows - 60) ** 2) / 4 - (columns - 80) ** 2 / 12)
    assert found((tissue + focus).clip(0, 254).astype(np.uint8)) == ""


def test_an_unfilled_outline(tissue):
    assert "not filled in" in found(tissue, MASK & ~ellipse(SHAPE, (28, 43)))


def test_saturation(tissue):
    assert "saturated" in found((tissue * 3.0).clip(0, 255).astype(np.uint8))


def test_a_lesion_cut_by_the_frame_the_panel_or_the_sector(tissue, tmp_path):
    assert "cut off" in found(tissue, ellipse(SHAPE, (30, 45), (60, 150)))
    assert "cut off" in found(save_dicom(tmp_path / "a.dcm", tissue, [region((0, 0, 100, 119))]))
    sector = np.indices(SHAPE).sum(axis=0) < 160
    assert "cut off" in found(tissue * sector, MASK & sector)
    assert "cut off" in found(tissue * sector, MASK)
    fading = np.clip((100 - np.arange(120)) / 40, 0, 1)[:, None] ** 2
    assert found((tissue * fading).astype(np.uint8)) == ""


@pytest.mark.parametrize(
    ("name", "centre", "expected"),
    [
        ("philips_cx50_palette", (290, 460), "callipers"),
        ("ge_logiq700_j2k_lossy", (230, 160), "colour flow"),
        ("acuson_jpeg_cine_negative_delta", (144, 192), None),  # tinted
        ("acuson_sequoia_ybr_rle", (230, 283), None),
    ],
)
def test_real_screens(name, centre, expected, data):
    from pydicom import dcmread

    header = dcmread(path := data / f"dicom/{name}.dcm")
    text = found(path, ellipse((header.Rows, header.Columns), (40, 60), centre), frame=1)
    assert expected in text if expected else text == ""
