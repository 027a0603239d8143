"""pyradiomics' command line and Python interface."""

import json
import os
import re
import shlex

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
import yaml

import radiomics_pipeline
from imaging.grid import Grid
from radiomics_pipeline import InputError, extract, predict, report, train
from radiomics_pipeline.cli import _with_bare_verbosity
from radiomics_pipeline.console import set_verbosity
from radiomics_pipeline.featureextractor import RadiomicsFeatureExtractor
from tests.makers import QUICK, ellipse, radpipe, speckle
from tests.oracles.ask import ROOT

SHAPE = (10, 20, 24)
GRID = Grid.upright(SHAPE, (2.0, 0.8, 0.8))._replace(origin=(5.0, -3.0, 40.0))
LABELS = (ellipse(SHAPE, (3, 6, 5), (5, 9, 7)) + 2 * ellipse(SHAPE, (2, 4, 3), (5, 9, 18))).astype(
    np.uint8
)
MEAN = "original_firstorder_Mean"


@pytest.fixture
def pixels(tmp_path, rng, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sitk.WriteImage(GRID.image(values := speckle(rng, SHAPE)), "image.nrrd")
    sitk.WriteImage(GRID.image(LABELS), "mask.nrrd")
    (tmp_path / "params.yaml").write_text("featureClass: {firstorder: [Mean], glcm: [Contrast]}")
    rows = [
        "ID,Image,Mask,Label",
        "a,image.nrrd,mask.nrrd,2",
        "a,image.nrrd,lost.nrrd,1",
        "=b,image.nrrd,mask.nrrd,",
    ]
    (tmp_path / "batch.csv").write_text("\n".join(rows))
    yield values
    set_verbosity(20)


def test_one_case_is_printed_with_pyradiomics_defaults(pixels):
    done = radpipe("extract", "image.nrrd", "mask.nrrd")
    lines = dict(line.removeprefix("Case-1_").split(": ", 1) for line in done.stdout.splitlines())
    assert (done.exit_code, sum(name.startswith("original") for name in lines)) == (0, 107)
    assert float(lines[MEAN]) == pytest.approx(pixels[LABELS == 1].mean())
    assert lines["diagnostics_Image-original_Hash"] == sitk.Hash(GRID.image(pixels))
    assert lines["diagnostics_Mask-original_Hash"] == sitk.Hash(
        GRID.image(LABELS.astype(np.uint32))
    )


def test_a_batch_tells_of_failures_and_neither_appends_nor_resumes_by_row(pixels, tmp_path):
    command = (
        "extract",
        "batch.csv",
        "-p",
        "params.yaml",
        "-f",
        "csv",
        "-o",
        "out.csv",
        "-od",
        "cases",
    )
    assert radpipe(*command).exit_code == 1
    first = pd.read_csv("out.csv")
    assert first["status"].tolist() == ["ok", "failed", "ok"]
    assert first[MEAN][[0, 2]].tolist() == pytest.approx(
        [pixels[it == LABELS].mean() for it in (2, 1)]
    )
    assert (first["ID"][2], first["Image"][0]) == ("'=b", str(tmp_path / "image.nrrd"))
    radpipe(*command)
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), first)  # now from the cache

    (tmp_path / "batch.csv").write_text("Image,Mask,Label\nimage.nrrd,mask.nrrd,1")
    assert radpipe(*command, "--format-path", "basename").exit_code == 0
    for name in ("out.csv", "cases/features_1.csv"):
        assert pd.read_csv(name)[["Image", MEAN]].to_numpy().tolist() == [
            ["image.nrrd", first[MEAN][2]]
        ]


def test_json_omits_what_a_case_lacks_and_takes_overrides(pixels, tmp_path):
    (tmp_path / "params.yaml").write_text(
        "imageType: {LoG: {}}\nfeatureClass: {firstorder: [Mean]}"
    )
    options = (
        "-s",
        "sigma:1,2.5,99",
        "-s",
        "additionalInfo:false",
        "-v",
        "1",
        "--log-file",
        "run.log",
    )
    done = radpipe("extract", "batch.csv", "-p", "params.yaml", "-f", "json", *options)
    good, failed, _ = json.loads(done.stdout)
    assert list(good)[6:] == [f"log-sigma-{it}-mm-3D_firstorder_Mean" for it in ("1", "2-5")]
    assert list(failed) == ["ID", "Image", "Mask", "Label", "status", "message"]
    assert "no log-sigma-99-mm-3D features" in (tmp_path / "run.log").read_text()
    assert done.stderr.strip() == ""


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-s", "binwidth:3"], "Did you mean binWidth"),
        (["-s", "binWidth"], "name:value"),
        (["-s", "interpolator:sitkBspline"], "Did you mean sitkBSpline"),
        (["-f", "xml"], "txt or csv or json"),
        (["-f", "csv", "-o", "batch.csv"], "is an input"),
        (["--log-file", "params.yaml"], "other than a log"),
        (["-m", "voxel", "--engine", "pyradiomics"], "Only the native engine"),
    ],
)
def test_bad_arguments_stop_the_run(options, cause, pixels):
    done = radpipe("extract", "batch.csv", *options)
    assert (done.exit_code, cause in done.stderr) == (2, True)


def test_a_pipe_is_not_replaced(pixels, tmp_path):
    os.mkfifo("pipe")
    assert "device or a pipe" in radpipe("extract", "batch.csv", "-f", "csv", "-o", "pipe").stderr
    assert (tmp_path / "pipe").is_fifo()


def test_other_columns_are_only_passed_through(pixels, tmp_path):
    (tmp_path / "own.csv").write_text(
        "Image,Mask,Spacing,label,Dose\nimage.nrrd,mask.nrrd,3,0,1.10"
    )
    case = json.loads(radpipe("extract", "own.csv", "-f", "json", "-s", "ibsi:true").stdout)[0]
    assert case["original_shape_VoxelVolume"] == pytest.approx((LABELS == 1).sum() * 2 * 0.8**2)
    assert (case["Dose"], "original_local_GlobalPeak" in case) == ("1.10", True)


def test_a_tiff_has_its_slices_and_spacing(pixels):
    for name, values in (("image.tif", pixels), ("mask.tif", LABELS)):
        sitk.WriteImage(Grid.upright(SHAPE, (1, 0.5, 0.5)).image(values), name)
    found = RadiomicsFeatureExtractor().execute("image.tif", "mask.tif")
    assert found["original_shape_VoxelVolume"] == pytest.approx((LABELS == 1).sum() / 4)


def test_validation_measures_nothing(pixels, tmp_path):
    done = radpipe("extract", "batch.csv", "--validate", "-o", "out.txt")
    assert (done.exit_code, "lost.nrrd: no such file" in done.stderr) == (1, True)
    assert not (tmp_path / "out.txt").exists()


def test_a_bare_v_is_verbosity_4():
    assert _with_bare_verbosity(["-v", "a.csv", "-v", "2", "-v"]) == [
        "--verbosity=4",
        "a.csv",
        "-v",
        "2",
        "--verbosity=4",
    ]


def test_our_own_table_has_diagnostics_only_with_a_parameter_file(pixels):
    case = {"cohort": "image.nrrd", "mask": "mask.nrrd", "label": 2}
    assert extract(**case).filter(like="diagnostics").empty
    extract(**case, output="out.parquet", params="params.yaml")
    assert pd.read_parquet("out.parquet")["diagnostics_Image-original_Size"][0] == "(24, 20, 10)"


def test_the_page_on_moving(pixels, tmp_path):
    page = (ROOT / "docs/pyradiomics.md").read_text(encoding="utf-8")
    for line in re.findall("^radpipe (.*)", page, re.MULTILINE):
        assert radpipe(*shlex.split(line)).exit_code == ("batch" in line), line
    names = {}
    exec(re.search("```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert names["features"][MEAN] == pytest.approx(pixels[LABELS == 1].mean())

    found = sitk.ReadImage(tmp_path / f"maps/Case-1_{MEAN}.nrrd")
    centre = found.TransformPhysicalPointToIndex(GRID.points(np.array([7, 9, 5])).tolist())
    assert found[centre] == pytest.approx(pixels[4:7, 8:11, 6:9].mean())


def test_the_ibsi_page_and_example(pixels):
    page = (ROOT / "docs/ibsi.md").read_text(encoding="utf-8")
    params = yaml.safe_load(re.search("```yaml\n(.*?)```", page, re.DOTALL)[1])
    found = RadiomicsFeatureExtractor(params, additionalInfo=False).execute(
        "image.nrrd", "mask.nrrd"
    )
    assert f"a volume gets {len(found)} features" in page
    found = RadiomicsFeatureExtractor(ROOT / "examples/ibsi_ct.yaml").execute(
        "image.nrrd", "mask.nrrd"
    )
    assert np.isfinite([it for name, it in found.items() if "diagnostics" not in name]).all()


def test_the_extractors_switches_and_attributes(pixels):
    extractor = RadiomicsFeatureExtractor(binWidth=np.float64(10), verbose=True)
    extractor.addProvenance(False)
    extractor.disableAllFeatures()
    assert extractor.execute("image.nrrd", "mask.nrrd") == {}
    extractor.enableFeaturesByName(firstorder=["Mean"])
    extractor.enableImageTypeByName("LoG", customArgs={"sigma": np.array([1.0])})
    extractor.enableImageTypeByName("Original", False)
    assert list(extractor.execute("image.nrrd", "mask.nrrd")) == [
        "log-sigma-1-0-mm-3D_firstorder_Mean"
    ]
    extractor.enableAllImageTypes()
    assert len(extractor.execute("image.nrrd", "mask.nrrd")) == 1 + 8 + 5 + 1 + 3
    extractor.loadJSONParams('{"featureClass": {"firstorder": ["Mean"]}}')
    extractor.settings["label"] = 2
    assert extractor.execute("image.nrrd", "mask.nrrd")[MEAN] == pytest.approx(
        pixels[LABELS == 2].mean()
    )
    with pytest.raises(ValueError, match="no label 7"):
        extractor.execute("image.nrrd", "mask.nrrd", label=7)
    with pytest.raises(InputError, match="Did you mean Mean"):
        extractor.loadParams({"featureClass": {"firstorder": ["mean"]}})
    assert sorted(radiomics_pipeline.getFeatureClasses()) == extractor.featureClassNames


def test_the_stages_give_what_execute_gives(pixels):
    extractor = RadiomicsFeatureExtractor(
        additionalInfo=False, normalize=True, binCount=9, resampledPixelSpacing=[1, 1, 1]
    )
    image, mask = extractor.loadImage("image.nrrd", "mask.nrrd", **extractor.settings)
    staged = extractor.computeShape(image, mask, None, **extractor.settings)
    staged |= extractor.computeFeatures(image, mask, "original", **extractor.settings)
    assert staged == extractor.execute("image.nrrd", "mask.nrrd")


def test_a_mask_on_another_grid_needs_correcting_or_tolerance(pixels):
    shifted = GRID._replace(origin=(5.8, -3.0, 40.0)).image(LABELS)
    with pytest.raises(ValueError, match=r"its origin is \(5.8, -3, 40\), not \(5, -3, 40\)"):
        RadiomicsFeatureExtractor().execute("image.nrrd", shifted)
    corrected = RadiomicsFeatureExtractor(correctMask=True).execute("image.nrrd", shifted)
    assert corrected["diagnostics_Mask-corrected_Mean"] == pytest.approx(
        pixels[np.roll(LABELS, 1, 2) == 1].mean()
    )
    tolerated = RadiomicsFeatureExtractor(geometryTolerance=2).execute("image.nrrd", shifted)
    assert tolerated[MEAN] == pytest.approx(pixels[LABELS == 1].mean())


def test_a_label_channel_is_chosen(pixels):
    layers = sitk.Compose(*(GRID.image((it == LABELS).astype(np.uint8)) for it in (1, 2)))
    for channel, label in ((None, 1), (1, 2)):
        found = RadiomicsFeatureExtractor().execute("image.nrrd", layers, label_channel=channel)
        assert found[MEAN] == pytest.approx(pixels[label == LABELS].mean())
    with pytest.raises(ValueError, match="no channel 0"):
        RadiomicsFeatureExtractor().execute(
            "image.nrrd", sitk.Compose(GRID.image(0 * LABELS), GRID.image(LABELS))
        )


@pytest.mark.slow
def test_a_model_of_volumes_keeps_its_settings_and_maps_its_score(tmp_path, rng):
    events = np.arange(60) % 2
    cohort = pd.DataFrame({"outcome": events})
    cohort["Image"] = [
        GRID.image(speckle(rng, SHAPE, mean=80) + np.uint8(25 * it) * LABELS) for it in events
    ]
    cohort["Mask"] = [GRID.image((LABELS == 1).view(np.uint8))] * len(events)
    setting = {
        "normalize": True,
        "normalizeScale": 100,
        "resampledPixelSpacing": [1, 1, 1],
        "distances": [2],
    }
    params = {"imageType": {"Original": {}, "LoG": {"sigma": [1, 2.0]}}, "setting": setting}
    (tmp_path / "quick.yaml").write_text(QUICK)
    run = train(
        cohort, tmp_path / "run", outcome="outcome", params=params, study=tmp_path / "quick.yaml"
    )
    risks = predict(tmp_path / "run", cohort)["risk"]
    assert risks.tolist() == predict(run.model, cohort)["risk"].tolist()
    assert risks[events == 1].min() > risks[events == 0].max()
    assert "resampled to a spacing of 1 x 1 x 1" in (tmp_path / "run/report.html").read_text(
        encoding="utf-8"
    )
    report(tmp_path / "run", cohort[:1], tmp_path / "pages")
    assert "data:image/png" in (tmp_path / "pages/row-1.html").read_text(encoding="utf-8")
