import numpy as np
import pytest
import SimpleITK as sitk
from PIL import ExifTags, Image

from imaging.errors import CaseError
from imaging.io.case import CaseSource, read_case
from radiomics_pipeline import FeatureExtractor
from tests.makers import ellipse, region, save_dicom, save_picture, save_volume, speckle

MASK = ellipse(radii=(9, 13), centre=(20, 25))
IMAGE = speckle(np.random.default_rng(0))


def lesion(mask, image=IMAGE, **options):
    case = read_case(CaseSource(image, mask, **options))
    return case.roi.to_mask(case.scan.pixels.shape)


def coloured(inside, outside):
    return np.where(MASK[..., None], inside, outside).astype(np.uint8)


PICTURES = {
    "one": Image.fromarray(MASK.astype(np.uint8)),
    "255": Image.fromarray(MASK.astype(np.uint8) * 255),
    "bits": Image.fromarray(MASK),
    "blue": Image.fromarray(coloured([0, 0, 3], [0, 0, 0])),
    "opaque": Image.fromarray(coloured([255, 0, 0, 255], [0, 0, 0, 255])),
    "transparent white": Image.fromarray(coloured([255, 0, 0, 90], [255, 255, 255, 0])),
    "black on transparent": Image.fromarray(coloured([0, 0, 0, 255], [0, 0, 0, 0])),
    "palette": Image.fromarray(coloured([128, 0, 0], [0, 0, 0])).quantize(2),
}


@pytest.mark.parametrize("name", PICTURES)
def test_any_single_foreground_is_the_lesion(name, tmp_path):
    PICTURES[name].save(tmp_path / "mask.png")
    np.testing.assert_array_equal(lesion(tmp_path / "mask.png"), MASK)


def test_several_labels_need_a_choice():
    labels = MASK * 2
    labels[40:, 50:] = 7
    np.testing.assert_array_equal(lesion(labels, label="2"), MASK)
    with pytest.raises(CaseError, match="labels 2, 7"):
        lesion(labels)
    with pytest.raises(CaseError, match="no label 1, only 2, 7"):
        lesion(labels, label="1")


@pytest.mark.parametrize(
    ("image", "mask", "cause"),
    [
        (IMAGE, IMAGE, "grey image"),
        (MASK, IMAGE, "swapped"),
        (IMAGE, ~MASK, "inverted"),
        (IMAGE, MASK * 0, "0 lesion pixels"),
        (IMAGE, ellipse(radii=(0.8, 0.8), centre=(9.5, 9.5)), "has 4 pixels"),
        (IMAGE, MASK[:40], "64 x 40 pixels and the image 64 x 48"),
    ],
)
def test_a_wrong_mask_is_explained(image, mask, cause):
    with pytest.raises(CaseError, match=cause):
        FeatureExtractor()(image, mask)


@pytest.mark.parametrize("name", ["mask.nrrd", "mask.nii.gz"])
def test_an_itk_snap_mask_takes_the_dicoms_calibration(name, tmp_path):
    image = save_dicom(tmp_path / "a.dcm", IMAGE, [region((0, 0, 63, 47))])
    case = read_case(CaseSource(image, save_volume(tmp_path / name, MASK[None])))
    np.testing.assert_array_equal(case.roi.to_mask(MASK.shape), MASK)
    assert case.scan.spacing == (0.1, 0.1)


def test_masks_on_other_grids_are_aligned_in_space(tmp_path):
    image = save_volume(tmp_path / "a.nrrd", IMAGE, (0.5, 0.25), (10, 20))
    masks = [
        save_picture(tmp_path / "plain.png", MASK),
        save_volume(tmp_path / "cropped.nrrd", MASK[8:32, 10:40], (0.5, 0.25), (15, 22)),
        save_volume(
            tmp_path / "flipped.nrrd", MASK[:, ::-1], (0.5, 0.25), (41.5, 20), (-1, 0, 0, 1)
        ),
        save_volume(tmp_path / "shifted.nrrd", np.roll(MASK, 4, 1), (0.5, 0.25), (8, 20)),
        save_volume(tmp_path / "finer.nrrd", MASK.repeat(2, 1), (0.25, 0.25), (9.875, 20)),
    ]
    for mask in masks:
        np.testing.assert_array_equal(lesion(mask, image), MASK, mask.name)
    with pytest.raises(CaseError, match=r"spans x 50\d.*image's x 9.8 to 41.8"):
        lesion(save_volume(tmp_path / "far.nrrd", MASK, (0.5, 0.25), (500, 20)), image)


def test_a_cropped_mask_on_a_picture_without_geometry(tmp_path):
    mask = save_volume(tmp_path / "m.nrrd", MASK[None, 8:32, 10:40], origin=(10, 8, 0))
    np.testing.assert_array_equal(lesion(mask), MASK)


@pytest.mark.parametrize(
    ("name", "save"), [("a.png", save_picture), ("a.dcm", save_dicom), ("a.nrrd", save_volume)]
)
def test_a_reoriented_or_resampled_mask_is_never_misplaced(name, save, tmp_path):
    image, mask = save(tmp_path / name, IMAGE), sitk.GetImageFromArray(MASK[None].astype(np.uint8))
    np.testing.assert_array_equal(lesion(sitk.DICOMOrient(mask, "RAS"), image), MASK)
    with pytest.raises(CaseError, match="do not say how one lies on the other"):
        lesion(sitk.Shrink(mask, [2, 2, 1]), image)


def test_a_finer_mask_on_a_dicom_with_pixel_spacing(tmp_path):
    image = save_dicom(tmp_path / "a.dcm", IMAGE, PixelSpacing=[0.2, 0.2])
    mask = save_volume(tmp_path / "m.nrrd", MASK.repeat(2, 1), (0.1, 0.2), (-0.05, 0))
    np.testing.assert_array_equal(lesion(mask, image), MASK)


def test_jpeg_and_colour_nrrd_masks(tmp_path):
    colour = sitk.GetImageFromArray(coloured([255, 255, 0], [0, 0, 0]), isVector=True)
    for mask in (save_picture(tmp_path / "mask.jpg", MASK), colour):
        np.testing.assert_array_equal(lesion(mask), MASK)
    with pytest.raises(CaseError, match="grey image"):
        lesion(save_picture(tmp_path / "grey.jpg", IMAGE))


def test_a_jpeg_that_viewers_would_turn_is_refused(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 3
    Image.fromarray(IMAGE).save(tmp_path / "a.jpg", exif=exif)
    with pytest.raises(CaseError, match="EXIF"):
        lesion(MASK, tmp_path / "a.jpg")
