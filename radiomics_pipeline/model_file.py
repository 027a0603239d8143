"""`model.zip`: a JSON manifest and XGBoost's own JSON. Loading runs no code unless trusted."""

import io
import json
import logging
import re
import zipfile
import zlib
from importlib.metadata import version
from itertools import accumulate
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xgboost
from pydantic import TypeAdapter, ValidationError

from models.booster_check import check_booster
from models.dataset import BATCH
from models.reference import Summary
from models.risk_model import RiskModel
from models.trees import Trees
from radiomics_pipeline import __version__
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.text import check_file
from radiomics_pipeline.model import Model
from radiomics_pipeline.outputs.files import write_file

if TYPE_CHECKING:
    from radiomics_pipeline.dynamic.model import LandmarkModel

FORMAT = 4
FILE_NAME = "model.zip"
MAX_MODEL_BYTES = 500_000_000
MAX_NESTING = 20

_MANIFEST, _BOOSTER = "manifest.json", "booster.json"
_CHECK_ROWS = 8
_CHECK_TOLERANCE = 1e-5  # XGBoost adds in single precision


def save_model(model: "Model | LandmarkModel", path: Path) -> None:
    stored = TypeAdapter(type(model)).dump_python(model, mode="json")
    booster = stored["steps"].get("learner", {}).pop("booster", "{}")
    rows = _synthetic_rows(model)
    libraries = {name: version(name) for name in ("numpy", "numba", "scikit-learn")}
    manifest = {
        "format": FORMAT,
        "by_landmarks": not isinstance(model, Model),
        "versions": {
            "radiomics-pipeline": __version__,
            "xgboost": xgboost.__version__,
            **libraries,
        },
        "model": stored,
        "check": {"rows": rows, "risks": _risks(model, rows).tolist()},
    }
    text, buffer = json.dumps(manifest, indent=1), io.BytesIO()
    if max(len(text), len(booster)) > MAX_MODEL_BYTES:
        raise InputError(
            f"The model takes over {MAX_MODEL_BYTES:,} bytes, the limit. Give it fewer trees."
        )
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in ((_MANIFEST, text), (_BOOSTER, booster)):
            # A bare ZipInfo has no date, so the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    write_file(path, buffer.getvalue())
    if model.privacy_note:
        say(f"{path}: {model.privacy_note}", logging.WARNING)


def model_path(path: str | PathLike[str]) -> Path:
    return Path(path, FILE_NAME) if Path(path).is_dir() else Path(path)


def load_model(path: str | PathLike[str], *, trust: bool = False) -> "Model | LandmarkModel":
    """Open a model file or run folder, or refuse if it no longer gives its stored answers.

    One with an estimator that its author supplied can run code, and opens only on `trust`.
    """
    path = model_path(path)
    check_file(path, MAX_MODEL_BYTES)
    try:
        manifest, booster = _read_members(path)
        if manifest["format"] not in range(1, FORMAT + 1):
            raise ValueError(
                f"its format is {manifest['format']}; this release reads up to {FORMAT}"
            )
        model = (
            _by_landmarks(manifest)
            if manifest.get("by_landmarks")
            else _of_rows(manifest, booster, trust)
        )
        stored = np.array(manifest["check"]["risks"], np.float64)
        risks = _risks(model, manifest["check"]["rows"])
        if not len(stored) or not (np.abs(risks - stored) < _CHECK_TOLERANCE).all():
            raise ValueError("it does not reproduce the answers stored in it")
    except _DAMAGE as error:
        raise InputError(f"{path} cannot be used as a model: {_cause(error)}.") from error
    return model


def _of_rows(manifest: dict[str, Any], booster: str, trust: bool) -> Model:
    stored = manifest["model"]
    if manifest["format"] == 1:
        _from_format_1(stored)
    if manifest["format"] <= 2:
        _from_format_2(stored["steps"])
    if manifest["format"] <= 3:
        stored["windowing"] = None
    stored["steps"]["learner"]["booster"] = booster
    model = TypeAdapter(Model).validate_python(stored)
    if isinstance(model.steps.learner, Trees):
        check_booster(booster, len(model.steps.predictors))
    elif model.is_supplied and not trust:
        raise ValueError(
            "it holds its author's own estimator, which can run code. If you trust them, "
            "give --trust"
        )
    return model


def _by_landmarks(manifest: dict[str, Any]) -> "LandmarkModel":
    from radiomics_pipeline.dynamic.model import LandmarkModel

    return TypeAdapter(LandmarkModel).validate_python(manifest["model"])


_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError),
    *(LookupError, TypeError, ValueError, ArithmeticError, AttributeError, RuntimeError),
)


def _from_format_1(model: dict[str, Any]) -> None:
    """It had no cut-off and no linear part, and described no column but the score's features."""
    steps, reference = model["steps"], model["reference"]
    steps["threshold"] = reference["events"] / reference["rows"]
    terms = [(steps["score"] or {}).get(part, ()) for part in ("features", "means", "scales")]
    steps["trees"] |= {"share": 1, "terms": []}
    steps["harmonisation"] = None
    level = model["event_name"].removeprefix(model["outcome"]).removeprefix(" = ")
    model["outcome_levels"] = (
        (level, cells.EVIDENT_EVENTS.get(level.casefold(), "")) if level else ("yes", "no")
    )
    model |= {"recalibrated": False} | dict.fromkeys(
        ("harmonised_by", "batch_column", "prevalence", "domain")
    )
    model["profile"] = {name: Summary(0, *moments) for name, *moments in zip(*terms, strict=True)}


def _from_format_2(steps: dict[str, Any]) -> None:
    """Its learner was always trees, and it imputed nothing."""
    steps |= {"learner": steps.pop("trees") | {"kind": "trees"}, "imputation": None}


def _read_members(path: Path) -> tuple[Any, str]:
    with zipfile.ZipFile(path) as archive:
        texts = []
        for name in (_MANIFEST, _BOOSTER):
            member = archive.getinfo(name)
            if member.file_size > MAX_MODEL_BYTES:
                raise ValueError(f"{name} unpacks to over {MAX_MODEL_BYTES:,} bytes, the limit")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError(f"{name} is compressed in an unexpected way")
            with archive.open(member) as file:
                texts.append(file.read(member.file_size).decode())
    if max(map(_nesting, texts)) > MAX_NESTING:
        raise ValueError(f"it is nested deeper than the limit of {MAX_NESTING}")
    return json.loads(texts[0]), texts[1]


def _nesting(text: str) -> int:
    brackets = re.sub(r'"(?:[^"\\]++|\\.)*+"?|[^\[\]{}"]++', "", text)
    return max(accumulate(1 if each in "[{" else -1 for each in brackets), default=0)


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        problem = error.errors()[0]
        place = ".".join(map(str, ("model", *problem["loc"])))
        return f"{place}: {problem['msg'].removeprefix('Value error, ')}"
    if isinstance(error, KeyError):
        return f"a part is missing ({error.args[0]})"
    return (str(error).splitlines() or [type(error).__name__])[0][:200]


def _synthetic_rows(model: "Model | LandmarkModel") -> dict[str, list[Any]]:
    random, steps = np.random.default_rng(0), model.steps
    rows: dict[str, list[Any]] = {}
    for each in steps.direct if isinstance(steps, RiskModel) else steps.encoding.predictors:
        if each.levels is None:
            values = random.uniform(each.low or 0, each.high or 0, _CHECK_ROWS).tolist()
        else:
            values = random.choice(np.array([*each.levels, None]), _CHECK_ROWS).tolist()
        rows[each.name] = [None, *values[1:]]
    if not isinstance(steps, RiskModel):
        return rows
    if score := steps.score:
        for name, mean, scale in zip(score.features, score.means, score.scales, strict=True):
            rows[name] = random.normal(mean, scale, _CHECK_ROWS).tolist()
    if steps.harmonisation:
        rows[BATCH] = np.resize(
            np.array([None, *steps.harmonisation.offsets]), _CHECK_ROWS
        ).tolist()
    return rows


def _risks(model: "Model | LandmarkModel", rows: dict[str, list[Any]]) -> np.ndarray:
    table, steps = pd.DataFrame(rows, index=range(_CHECK_ROWS)), model.steps
    if isinstance(steps, RiskModel):
        return steps.risks(table)
    return np.concatenate(
        [*steps.risks_of_each(steps.encoding(table, np.arange(len(table)))).values()]
    )
