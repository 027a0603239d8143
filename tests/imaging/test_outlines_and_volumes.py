import json
import shutil

import numpy as np
import pandas as pd
import pydicom
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path as Polygon
from pydicom import Dataset
from pydicom.uid import DeflatedExplicitVRLittleEndian

from imaging.errors import CaseError
from imaging.io.case import CaseSource, read_case
from imaging.io.dicom.rtstruct import fill
from tests.makers import ellipse, region, save_dicom, save_picture, save_volume, speckle


def read(image, mask, **options):
    return read_case(CaseSource(image, mask, **options))


def drawn(case):
    return case.roi.to_mask(case.scan.pixels.shape)


def item(**elements):
    dataset = Dataset()
    dataset.update(elements)
    return dataset


@pytest.fixture
def outlines(data):
    return data / "segmentations"


def test_every_real_segment_has_its_expected_voxels(outlines):
    for row in pd.read_csv(outlines / "expected.csv").itertuples():
        image, mask = outlines / row.image, outlines / row.file
        by_name = drawn(read(image, mask, label=row.name.upper()))
        assert by_name.sum() == row.voxels, row
        if "Slicer" not in row.format:
            np.testing.assert_array_equal(drawn(read(image, mask, label=str(row.segment))), by_name)
        if isinstance(row.reference_mask, str):
            np.testing.assert_array_equal(
                drawn(read(image, outlines / row.reference_mask)), by_name
            )


def test_a_slicer_number_on_two_layers_needs_its_channel(outlines):
    files = outlines / "slicer/CTChest4.nrrd", outlines / "slicer/SegmentationOverlapping.seg.nrrd"
    assert read(*files, label="1", label_channel=1).roi.mask.sum() == 19139
    assert read(*files, label="2").roi.mask.sum() == 1216
    with pytest.raises(
        CaseError, match=r"1 \(ribs, channel 0\), 1 \(overlapping sphere, channel 1\)"
    ):
        read(*files, label="1")


@pytest.mark.parametrize("name", ["seg_liver", "rtstruct_pet", "rtstruct_mr"])
def test_a_series_is_what_itk_reads_whatever_its_files_are_called(name, outlines, tmp_path, rng):
    paths = sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(outlines / name / "image"))
    for path, number in zip(paths, rng.permutation(len(paths)), strict=True):
        shutil.copy(path, tmp_path / f"IM{number}")
    expected = sitk.ReadImage(paths, sitk.sitkFloat64)
    scan = read(tmp_path, np.ones(expected.GetSize()[::-1], bool)).scan
    np.testing.assert_allclose(scan.pixels, sitk.GetArrayFromImage(expected), rtol=1e-6)
    assert scan.spacing == pytest.approx(expected.GetSpacing()[::-1], rel=1e-4)


def test_an_outline_of_another_image_is_refused(outlines):
    for mask in ("seg_23x38/seg.dcm", "rtstruct_mr/rtstruct.dcm"):
        with pytest.raises(CaseError, match="another image"):
            read(outlines / "seg_liver/image", outlines / mask)


def test_a_seg_on_an_ultrasound_cine_finds_its_frame_by_reference(tmp_path, rng):
    frames = speckle(rng, (4, 48, 64))
    cine = save_dicom(tmp_path / "cine.dcm", frames, [region((0, 0, 63, 47))])

    def seg(uid):
        source = item(ReferencedSOPInstanceUID=uid, ReferencedFrameNumber=3)
        groups = item(
            DerivationImageSequence=[item(SourceImageSequence=[source])],
            SegmentIdentificationSequence=[item(ReferencedSegmentNumber=1)],
        )
        return save_dicom(
            tmp_path / "seg.dcm",
            ellipse().astype(np.uint8) * 255,
            Modality="SEG",
            SegmentationType="FRACTIONAL",
            MaximumFractionalValue=255,
            SegmentSequence=[item(SegmentNumber=1, SegmentLabel="nodule")],
            PerFrameFunctionalGroupsSequence=[groups],
        )

    case = read(cine, seg(pydicom.dcmread(cine).SOPInstanceUID))
    np.testing.assert_array_equal(case.scan.pixels, frames[2])
    np.testing.assert_array_equal(drawn(case), ellipse())
    with pytest.raises(CaseError, match="another image"):
        read(cine, seg("1.2.3"))


def test_an_enhanced_file_is_a_volume_in_order_of_position(tmp_path, rng):
    volume, order = speckle(rng, (3, 48, 64)), [2, 0, 1]
    shared = item(
        PlaneOrientationSequence=[item(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])],
        PixelMeasuresSequence=[item(PixelSpacing=[0.5, 0.4])],
        PixelValueTransformationSequence=[item(RescaleSlope=2, RescaleIntercept=-5)],
    )
    own = [item(PlanePositionSequence=[item(ImagePositionPatient=[0, 0, 3 * z])]) for z in order]
    groups = {"SharedFunctionalGroupsSequence": [shared], "PerFrameFunctionalGroupsSequence": own}
    scan = read(
        save_dicom(tmp_path / "mr.dcm", volume[order], **groups), np.ones(volume.shape)
    ).scan
    np.testing.assert_array_equal(scan.pixels, 2.0 * volume - 5)
    assert scan.spacing == (3, 0.5, 0.4)


@given(st.integers(0, 1000))
def test_contours_fill_as_matplotlib_does_and_an_inner_one_is_a_hole(seed):
    outer, inner = np.random.default_rng(seed).uniform(-1, 20, (2, 3, 2))
    centres = np.argwhere(np.ones((20, 20)))
    first, second = (
        Polygon(each).contains_points(centres).reshape(20, 20) for each in (outer, inner)
    )
    np.testing.assert_array_equal(fill([outer, inner], (20, 20)), first ^ second)


def test_labelme_shapes(tmp_path, rng):
    shapes = [
        {
            "label": "nodule",
            "points": [[10, 5], [20, 5], [20, 15], [10, 15]],
            "shape_type": "polygon",
        },
        {"label": "nodule", "points": [[44, 34], [40, 30]], "shape_type": "rectangle"},
        {"label": "calliper", "points": [[0, 0], [9, 9]], "shape_type": "line"},
    ]
    path, expected = tmp_path / "a.json", np.zeros((48, 64), bool)
    expected[5:16, 10:21] = expected[30:35, 40:45] = True
    path.write_text(json.dumps({"shapes": shapes, "imageHeight": 48, "imageWidth": 64}))
    np.testing.assert_array_equal(drawn(read(speckle(rng), path)), expected)
    with pytest.raises(CaseError, match="64 x 48 pixels and the image 32 x 24"):
        read(speckle(rng, (24, 32)), path)

    shapes.append({"label": "cyst", "points": [[30, 24], [30, 34]], "shape_type": "circle"})
    path.write_text(json.dumps({"shapes": shapes}))
    assert drawn(read(speckle(rng), path, label="cyst")).sum() == pytest.approx(
        np.pi * 10.5**2, rel=0.02
    )
    with pytest.raises(CaseError, match="labels nodule, cyst"):
        read(speckle(rng), path)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.png", save_picture),
        ("a.dcm", save_dicom),
        ("a.nrrd", save_volume),
        ("a.mha", save_volume),
        ("a.nii", save_volume),
        ("a.nii.gz", save_volume),
    ],
)
def test_a_file_needs_no_suffix(name, save, tmp_path, rng):
    pixels = speckle(rng)
    path = save(tmp_path / name, pixels).rename(tmp_path / "IM0001")
    np.testing.assert_array_equal(read(path, ellipse()).scan.pixels, pixels)


def test_dicom_that_is_deflated_or_has_no_preamble(tmp_path, rng):
    pixels = speckle(rng)
    dataset = pydicom.dcmread(save_dicom(tmp_path / "a.dcm", pixels))
    pydicom.dcmwrite(tmp_path / "bare", Dataset(dict(dataset.items())), implicit_vr=True)
    dataset.file_meta.TransferSyntaxUID = DeflatedExplicitVRLittleEndian
    dataset.save_as(tmp_path / "deflated")
    for name in ("bare", "deflated"):
        np.testing.assert_array_equal(read(tmp_path / name, ellipse()).scan.pixels, pixels)


def test_only_the_needed_frame_is_decoded(data, tmp_path):
    source, mask = data / "dicom/sonosite_turbo_jpeg_cine.dcm", ellipse((480, 640), (30, 30))
    cine = pydicom.dcmread(source)
    frames = list(pydicom.encaps.generate_frames(cine.PixelData, number_of_frames=120))
    cine.PixelData = pydicom.encaps.encapsulate([b"junk"] * 60 + [frames[60]] + [b"junk"] * 59)
    cine.save_as(tmp_path / "one.dcm")
    found, expected = (
        read(path, mask, frame=61).scan.pixels for path in (tmp_path / "one.dcm", source)
    )
    np.testing.assert_array_equal(found, expected)


def test_real_grey_values_are_the_luma_of_what_itk_decodes(data):
    compared = 0
    for row in pd.read_csv(data / "dicom/expected.csv").itertuples():
        if "PALETTE" in row.photometric:  # ITK keeps all 16 bits; the twins test covers these
            continue
        theirs = sitk.GetArrayFromImage(sitk.ReadImage(data / "dicom" / row.file))[0]
        theirs = theirs @ [0.299, 0.587, 0.114] if theirs.ndim == 3 else theirs
        centre = None if np.isnan(row.region_x0) else (row.region_y0 + 60, row.region_x0 + 60)
        ours = read(
            data / "dicom" / row.file, ellipse(theirs.shape, (9, 9), centre), frame=1
        ).scan.pixels
        assert np.abs(ours - theirs).mean() < 0.5, row.file
        compared += 1
    assert compared == 16


def test_an_oversized_header_is_refused_before_its_pixels(tmp_path, rng):
    nrrd = tmp_path / "a.nrrd"
    nrrd.write_text("NRRD0004\ntype: uint8\ndimension: 3\nsizes: 4000 4000 4000\nencoding: raw\n\n")
    wide = save_dicom(tmp_path / "a.dcm", speckle(rng), Rows=60000, Columns=60000)
    long = save_dicom(tmp_path / "b.dcm", speckle(rng), NumberOfFrames=10**9)
    for path in (nrrd, wide, long):
        with pytest.raises(CaseError, match="past the limit"):
            read(path, ellipse())
