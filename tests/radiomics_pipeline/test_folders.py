import json

import numpy as np
import pandas as pd
import pytest

from radiomics_pipeline import InputError, extract, init, train
from radiomics_pipeline.errors import CaseError, Problems
from radiomics_pipeline.inputs.cohort import load_cohort
from radiomics_pipeline.inputs.resolution import resolve_study
from tests.makers import QUICK, radpipe, save_dicom, speckle
from tests.oracles.ask import ROOT


def load(folder, names, **options):
    for name in names.split():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith(".json"):
            (folder / name).write_text(json.dumps({"shapes": []}))
        elif "IM" in name or name.endswith(".dcm"):
            modality = "SEG" if "SEG" in name else "CT" if "ct/" in name else "US"
            save_dicom(folder / name, speckle(np.random.default_rng(0)), Modality=modality)
        else:
            (folder / name).touch()
    with Problems() as problems:
        return load_cohort(folder, resolve_study(folder, **options)[0], problems)


def pairs(cohort):
    return "; ".join(
        " ".join(row) for row in cohort.table.cells[["ID", "Image", "Mask"]].to_numpy()
    )


@pytest.mark.parametrize(
    "expected",
    [
        "1 images/1.png masks/1.png; 10 images/10.png masks/10.png",
        "a Images/a.dcm Labels/a_seg.nii.gz",
        "a a.png a_mask.png; b b.JPG b-Label.png; c c.dcm c_tumor.nrrd; d d.nii.gz d.seg.nrrd",
        "a a.jpg a.json; b b.dcm b.nii.gz; c c_image.nrrd c_segmentation.nrrd",
        "007 image_007.png mask_007.png",
        "img_1 images/img_1.png masks/img_1.png; us_1 images/us_1.png masks/us_1.png",
        "tumor_1 tumor_1.png tumor_1_mask.png; tumor_2 tumor_2.png tumor_2_mask.png",
        "p1 p1/image.nrrd p1/mask.nrrd; p2 p2/IM0001 p2/Segmentation.seg.nrrd",
        "p1 p1/ct p1/SEG.dcm; p2 p2/left.dcm p2/SEG-2024.dcm",
        "P_lesion1 images/P_lesion1.dcm masks/P_lesion1.nrrd; a_tumor a_tumor.png a_tumor_mask.png",
        "P1 P1/IM1 P1/Untitled.nii.gz; P2 P2/IM1 P2/Segmentation-Segment_1-label.nrrd",
        "a_2 a_2.png a_mask_2.png",
        "x imagesTr/x_0000.nii.gz labelsTr/x.nii.gz",
        "a test/images/a.png test/masks/a.png; b test/images/b.png test/masks/b.png",
        "a benign/a.png benign/a_mask.png; b malignant/b.png malignant/b_mask.png",
        "a train_images/a.tif train_masks/a.tif",
    ],
)
def test_the_usual_layouts(expected, tmp_path):
    names = " ".join(name for case in expected.split("; ") for name in case.split()[1:])
    names = names.replace("p1/ct ", "p1/ct/IM1 p1/ct/IM2 ") + " .DS_Store ._a.png notes.txt"
    assert sorted(pairs(load(tmp_path, names)).split("; ")) == sorted(expected.split("; "))


def test_it_never_guesses_and_lists_what_is_left(tmp_path, capsys):
    names = "a.png a_mask.png b.png b.dcm b_mask.png c.png c_mask.png c_mask_1.png d_mask.png e.png"
    cohort = load(tmp_path, names + " p/one.png p/two.png p/mask.png q/x.png q/y_mask.png")
    faults = [str(each) for each in cohort.sources if isinstance(each, CaseError)]
    assert len(cohort.ids) - len(faults) == 1
    starts = [
        "b.dcm, b.png: each",
        "c_mask.png, c_mask_1.png: each",
        "d_mask.png: no image",
        "p/one.png, p/two.png: each",
        "q/y_mask.png: no image",
    ]
    assert all(map(str.startswith, faults, starts)) and len(faults) == len(starts)
    assert "e.png" in capsys.readouterr().err


def test_a_numbered_mask_that_fits_two_images_pairs_with_neither(tmp_path):
    (source,) = load(tmp_path, "P1.png P1_2.png P1_mask_2.png").sources
    assert "P1.png, P1_2.png: each of these could be the image" in str(source)


def test_a_sheets_patients_beat_the_folders_and_a_misspelt_column_is_an_error(tmp_path):
    names = " ".join(f"day{n}/c{n}{end}.png" for n in range(12) for end in ("", "_mask"))
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("ID,Patient ID\n" + "".join(f"c{n},p{n % 2}\n" for n in range(11)))
    assert set(load(tmp_path, names, clinical=sheet).patients) == {"p0", "p1", "c11"}
    with pytest.raises(InputError, match="no column Patient IDs"):
        load(tmp_path, "", clinical=sheet, patient="Patient IDs")


def test_folders_are_never_pooled_or_joined_on_a_guess(tmp_path):
    names = " ".join(
        f"{site}/{n}/a{end}.png" for site in "xy" for n in range(12) for end in ("", "_mask")
    )
    assert len(set(load(tmp_path, names, pool="mean").patients)) == 24
    (tmp_path / "sheet.csv").write_text("ID,Age\n0,40\n")
    with pytest.raises(InputError, match="Several folders are called"):
        load(tmp_path, "", clinical=tmp_path / "sheet.csv")


def test_patterns(tmp_path):
    names = (
        "scans/7-B.png scans/8-B.png drawn/7/reader1.png drawn/7/reader2.png drawn/8/reader1.png"
    )
    cohort = load(
        tmp_path, names, image_pattern="scans/{ID}-*.png", mask_pattern="drawn/{ID}/reader1.png"
    )
    assert (
        pairs(cohort) == "7 scans/7-B.png drawn/7/reader1.png; 8 scans/8-B.png drawn/8/reader1.png"
    )
    assert (
        pairs(load(tmp_path / "x", "a.png a_v2.png", mask_pattern="{ID}_v2.png"))
        == "a a.png a_v2.png"
    )
    with pytest.raises(InputError, match="--image-pattern"):
        load(tmp_path / "y", "a.png b.png")


def test_the_images_in_a_patients_folder_share_their_patient_and_sheet_row(tmp_path):
    names = " ".join(
        f"in/P{n}/{side}{end}.png" for n in range(12) for side in "LR" for end in ("", "_mask")
    )
    cohort = load(tmp_path, names)
    assert (cohort.ids[:2], cohort.patients[:3]) == (["in/P0/L", "in/P0/R"], ["P0", "P0", "P1"])
    (tmp_path / "sheet.csv").write_text("ID,Age\nP1,41\nP0,40\n")
    assert load(tmp_path, "", clinical=tmp_path / "sheet.csv").table.cells["Age"][:3].tolist() == [
        "40",
        "40",
        "41",
    ]


def test_a_sheet_joins_on_exact_ids_and_lists_the_rest(tmp_path, capsys):
    names, sheet = (
        "007.png 007_mask.png 1.png 1_mask.png 10.png 10_mask.png",
        tmp_path / "sheet.csv",
    )
    sheet.write_text("Age;id\n10,5;10\n7;7\n1;1\n")
    table = load(tmp_path, names, clinical=sheet).beside_inputs()
    assert table["Age"].tolist() == ["", "1", "10,5"]
    messages = capsys.readouterr().err
    assert "no row for 1 ID: 007" in messages and "with no case: 7" in messages
    for text, cause in (
        ("ID,x\n1,a\n1,b", "row 3.*repeated IDs: 1"),
        ("ID,x\n01,a", "007 is not 7"),
        ("Nr,x\n1,a", "no ID column"),
    ):
        sheet.write_text(text)
        with pytest.raises(InputError, match=cause):
            load(tmp_path, "", clinical=sheet)


@pytest.mark.slow
def test_a_folder_and_a_sheet_train_as_the_table_does(cohort, trained):
    table = pd.read_csv(cohort / "cohort.csv", dtype=str).drop(columns=["Image", "Mask"])
    table[::-1].to_excel(cohort / "sheet.xlsx", index=False)
    assert (
        radpipe(
            "init",
            cohort,
            "--clinical",
            cohort / "sheet.xlsx",
            "--outcome",
            "outcome",
            "-o",
            cohort / "new.yaml",
        ).exit_code
        == 0
    )
    with (cohort / "new.yaml").open("a") as study:
        study.write(f"predictors: Age, Margin, Side\n{QUICK}")
    train(cohort / "new.yaml", cohort / "again")
    assert (cohort / "again/predictions.csv").read_text() == (
        trained / "run/predictions.csv"
    ).read_text()
    with pytest.raises(InputError, match="exists"):
        init(cohort, cohort / "new.yaml")


def test_init_finds_a_published_sheets_columns_but_leaves_the_unit_to_the_user(data, tmp_path):
    path = init(data / "breast_usg/clinical.xlsx", tmp_path / "study.yaml")
    study, _ = resolve_study(path)
    assert study.columns == {
        "ID": "CaseID",
        "Image": "Image_filename",
        "Mask": "Mask_tumor_filename",
    }
    assert study.image_folder.resolve() == (data / "breast_usg/images").resolve()
    assert "# spacing: Pixel_size" in path.read_text()


@pytest.mark.slow
def test_the_example_study_gives_the_cohort_tables_features(data, tmp_path):
    example = (ROOT / "examples/breast_usg.yaml").read_text(encoding="utf-8")
    (tmp_path / "study.yaml").write_text(
        example.replace("../../shared/data", data.as_posix()), encoding="utf-8"
    )
    from_sheet, from_table = (
        extract(tmp_path / "study.yaml"),
        extract(data / "breast_usg/cohort.csv"),
    )
    pd.testing.assert_frame_equal(
        from_sheet.iloc[:, -939:], from_table.iloc[:, -939:], check_exact=True
    )
