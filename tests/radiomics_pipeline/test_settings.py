import pytest

from radiomics_pipeline import InputError
from radiomics_pipeline.inputs.parameters import read_parameters
from radiomics_pipeline.inputs.resolution import resolve_study

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("setting: {binwidth: 5}", "Did you mean binWidth"),
        ("binWidth: 5", "belongs at setting.binWidth"),
        ("setting: {binWidth: 0}", "greater than 0, but it is 0"),
        ("imageType: {Wavelet: {normalize: true}}", "It belongs at setting.normalize"),
        ("imageType: {Wavlet: {}}", "Did you mean Wavelet"),
        ("imageType: {Log: {}}", "Did you mean LoG"),
        ("imageType: {Gabor: {sigma: 2}}", "Gabor needs `wavelength`"),
        ("imageType: {Wavelet: {pooling: max}}", "needs the setting `ibsi: true`"),
        ("setting: {pixelSize: 1, resampledPixelSpacing: [1, 1]}", "not both"),
        ("setting: {riesz: [1, 0]}", "`riesz` has no effect here"),
        ("featureClass: {glcm: [Contrst]}", "Did you mean Contrast"),
        ("setting:\n  binWidth: 5\n  binWidth: 6", "line 3: binWidth is set twice"),
        ("setting:\n\tbinWidth: 5", "line 2.*not tabs"),
        ("setting: !!python/object/apply:print [1]", "line 1"),
        ("[" * 5000, "nested deeper"),
        ("a: &a [*a]", "refers to itself"),
        (BOMB, "more than the limit"),
        ("#" * 2_000_000, "past the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_parameter_file_is_explained(text, cause, tmp_path):
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(InputError, match=f"params.yaml.*{cause}"):
        read_parameters(tmp_path / "params.yaml")


def test_options_override_a_study_file_whose_words_stay_text(tmp_path):
    (tmp_path / "params.json").write_text('{"setting": {"binWidth": 1e1}}')
    (tmp_path / "study.yaml").write_text(
        "cohort: in\\a.csv\nevent: no\noutcome: 010\nseed: 3\npatient:\n"
        "extraction: params.json\nlearner: {depths: [4]}"
    )
    study, files = resolve_study(tmp_path / "study.yaml", seed=5, learner={"smote": True})
    assert (study.cohort, study.event, study.outcome) == (tmp_path / "in/a.csv", "no", "010")
    assert (study.seed, study.learner.depths, study.learner.smote) == (5, (4,), True)
    assert study.extraction.setting.bin_width == 10
    assert files == [tmp_path / "study.yaml", tmp_path / "params.json"]


@pytest.mark.parametrize("line", ["columns: {spacing: Pixel_size}", "spacing_unit:"])
def test_the_unit_of_a_users_own_spacing_column_is_never_assumed(line, tmp_path):
    (tmp_path / "study.yaml").write_text(f"cohort: a.csv\n{line}")
    with pytest.raises(InputError, match="state the spacing column's unit"):
        resolve_study(tmp_path / "study.yaml")


def test_a_misplaced_study_setting_says_where_it_belongs(tmp_path):
    (tmp_path / "study.yaml").write_text("cohort: a.csv\nsmote: true")
    with pytest.raises(InputError, match=r"belongs at learner\.smote"):
        resolve_study(tmp_path / "study.yaml")
