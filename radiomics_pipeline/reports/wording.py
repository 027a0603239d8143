"""Features, values and risks in a clinician's words."""

import math
import re
from collections.abc import Mapping
from typing import Any

from imaging.catalogue import DESCRIPTOR_PREFIX
from models.predictors import Predictor
from models.reference import Summary
from radiomics_pipeline.records.settings import Windowing, in_words
from selection.linear import SCORE

_CLASSES = {
    "shape2D": "shape",
    "shape": "shape",
    "firstorder": "brightness",
    "glcm": "neighbouring pixels",
    "glrlm": "runs of one grey",
    "glszm": "zones of one grey",
    "gldm": "similar neighbours",
    "ngtdm": "local contrast",
    "gldzm": "depth of zones",
    "histogram": "grey levels",
    "ivh": "volume by brightness",
    "local": "brightest part",
    "morphology": "shape",
}
_FEATURES = {
    "10Percentile": "10th percentile",
    "90Percentile": "90th percentile",
    "Id": "Inverse difference",
    "Idm": "Inverse difference moment",
    "Idmn": "Normalised inverse difference moment",
    "Idn": "Normalised inverse difference",
    "Imc1": "Informational correlation 1",
    "Imc2": "Informational correlation 2",
    "MCC": "Maximal correlation",
}
_DESCRIPTORS = {
    "Diameter": "Largest diameter",
    "TallerThanWide": "Height over width",
    "Irregularity": "Irregular shape",
    "Undulation": "Undulating outline",
    "NotchDepth": "Deepest notch",
    "MarginSharpnessSides": "Margin sharpness at the sides",
    "MarginAbruptness": "Abrupt margin",
    "Heterogeneity": "Heterogeneous echoes",
    "Halo": "Echogenic halo",
    "PosteriorEchoes": "Posterior enhancement",
    "ShadowedShare": "Posterior shadowing",
    "Contact": "Contact with the second label",
}
_OUR_COLUMNS = {SCORE: "Radiomics score", "Lesion diameter": "Equivalent diameter"}
_IMAGES = {"original": "", "squareroot": "square-root image", "square": "squared image"}


def feature_name(column: str) -> tuple[str, str]:
    """What a feature measures, and where.

    Examples
    --------
    >>> feature_name("wavelet-LH_glszm_GrayLevelVariance")
    ('Grey level variance', 'zones of one grey, wavelet-LH image')
    """
    image, feature_class, feature = ["", "", *column.rsplit("_", 2)][-3:]
    if feature_class not in _CLASSES:  # a user's own column
        return predictor_name(column), ""
    where = (_CLASSES[feature_class], _IMAGES.get(image, f"{image} image"))
    return _FEATURES.get(feature, _in_words(feature)), ", ".join(filter(None, where))


def predictor_name(name: str) -> str:
    if name.startswith(DESCRIPTOR_PREFIX):
        # Marked, since a sheet often holds the radiologist's own reading under the same name.
        descriptor = name.removeprefix(DESCRIPTOR_PREFIX)
        return f"{_DESCRIPTORS.get(descriptor, _in_words(descriptor))} (measured)"
    return _OUR_COLUMNS.get(name, name.replace("_", " "))


def _in_words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("Gray", "Grey").capitalize()


def finding(predictor: Predictor, value: object, usual: Summary | None = None) -> str:
    """A predictor with one patient's value: `Margin = spiculated`."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return f"{predictor_name(predictor.name)} = not recorded"
    if isinstance(value, float) and predictor.name.startswith(DESCRIPTOR_PREFIX):
        # Its scale means little to a reader, so it is set beside the training cases.
        gap = (value - (usual.mean or 0)) / usual.sd if usual and usual.sd else 0
        value = f"{value:.3g}{', high' if gap > 0.5 else ', low' if gap < -0.5 else ''}"
    elif isinstance(value, float):
        value = f"{value:.2f}" if predictor.name == SCORE else f"{value:.6g}"
    return f"{predictor_name(predictor.name)} = {value}"


def percent(risk: float, decimals: int = 0) -> str:
    """A risk is never shown as certain."""
    least = 0.01 / 10**decimals
    sign = "<" if risk < least else ">" if risk > 1 - least else ""
    return f"{sign}{min(max(risk, least), 1 - least):.{decimals}%}"


def windows_in_words(windowing: Windowing) -> str:
    windows = windowing.windows
    seen = "Each row summarised only the records that had become known by its time."
    if not windowing.by_landmarks:
        start = "admission" if windows.start == "admission" else "its first measurement"
        means = ", with hourly means and their differences" * windows.hourly
        return f"Each stay gave one row, {in_words(windows.after)} after {start}{means}. {seen}"
    episodes = (
        f"Records of {predictor_name(windows.episodes)} no more than {in_words(windows.gap)} "
        f"apart made an episode, which stayed at risk for {in_words(windows.gap)} after the last."
        if windows.episodes
        else "Each stay was one episode."
    )
    first, *others = map(predictor_name, windows.causes)
    competing = f", with {' and '.join(others)} competing" * bool(others)
    return (
        f"{episodes} Every {in_words(windows.step)} a landmark gave the risk of {first} within "
        f"{in_words(windows.horizon)}{competing}. {seen}"
    )


def interval(row: Mapping[str, Any], name: str = "", form: str = ".2f") -> str:
    """`0.84 (0.79 to 0.89)`, from `value, low, high` or from `name, name_low, name_high`."""
    keys = (name, f"{name}_low", f"{name}_high") if name else ("value", "low", "high")
    numbers = [row.get(key) for key in keys]
    if numbers[0] is None or math.isnan(numbers[0]):
        return "\N{EN DASH}"
    form = form.replace(".", "z.")  # no minus sign on a zero
    value, low, high = (format(each, form).replace("-", "\N{MINUS SIGN}") for each in numbers)
    # Where no resample differed, there is no interval to give.
    return (
        value
        if low.startswith("nan") or math.isclose(numbers[1] or 0, numbers[2] or 0)
        else f"{value} ({low} to {high})"
    )


def p_value(p: float) -> str:
    return "" if math.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def auc_sentence(kind: str, metrics: Mapping[str, Mapping[str, float]]) -> str:
    form = "{kind} AUC {value:.3f} (95% interval {low:.3f} to {high:.3f})"
    return form.format(kind=kind, **metrics["auc"])
