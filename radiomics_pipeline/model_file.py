"""`model.zip`: a JSON manifest and XGBoost's own JSON. Loading runs no code and writes nothing."""

import io
import json
import re
import zipfile
import zlib
from dataclasses import dataclass
from importlib.metadata import version
from itertools import accumulate
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import xgboost
from pydantic import TypeAdapter, ValidationError

from imaging.measure import Engine
from imaging.scan import Unit
from imaging.settings import ExtractionSettings
from models.booster_check import check_booster
from models.reference import Reference, Summary
from models.risk_groups import GROUPS
from models.risk_model import RiskModel
from radiomics_pipeline import __version__
from radiomics_pipeline.batch.case_task import CaseTask
from radiomics_pipeline.errors import InputError
from radiomics_pipeline.inputs.study import Pooling
from radiomics_pipeline.inputs.text import check_file
from radiomics_pipeline.outputs.files import write_file

FORMAT = 2
FILE_NAME = "model.zip"
MAX_MODEL_BYTES = 100_000_000
MAX_NESTING = 20

_MANIFEST, _BOOSTER = "manifest.json", "booster.json"
_CHECK_ROWS = 8
_CHECK_TOLERANCE = 1e-5  # XGBoost adds in single precision


@dataclass(frozen=True)
class Imaging:
    """How the training images were measured, and so how new ones must be."""

    settings: ExtractionSettings
    engine: Engine
    unit: Unit
    dimensions: Literal[2, 3]
    pool: Pooling | None

    def task(self) -> CaseTask:
        # The engines agree, so a model trained through pyradiomics does not need it.
        return CaseTask(self.settings, unit=self.unit, dimensions=self.dimensions)


@dataclass(frozen=True)
class Model:
    """A trained model. The names of its fields, at every depth, are the file format.

    `profile` describes the training columns. Once `recalibrated`, the `reference` is the cohort
    that it was recalibrated on.
    """

    outcome: str
    patient_column: str | None
    event_name: str
    simulated: bool
    recalibrated: bool
    imaging: Imaging | None
    steps: RiskModel
    reference: Reference
    profile: dict[str, Summary]

    @property
    def event_level(self) -> str:
        """The outcome's value that the risk is of."""
        return self.event_name.removeprefix(self.outcome).removeprefix(" = ") or "yes"

    def __post_init__(self) -> None:
        measured = (
            set(self.imaging.settings.columns(self.imaging.dimensions)) if self.imaging else set()
        )
        if not measured.issuperset(self.steps.features):
            raise ValueError("its score uses features that its settings do not give")
        if set(self.reference.groups) != set(GROUPS) or "auc" not in self.reference.metrics:
            raise ValueError("its summary of the training cohort is incomplete")


_MODEL = TypeAdapter(Model)


def save_model(model: Model, path: Path) -> None:
    stored = _MODEL.dump_python(model, mode="json")
    booster = stored["steps"]["trees"].pop("booster")
    rows = _synthetic_rows(model.steps)
    libraries = {name: version(name) for name in ("numpy", "numba", "scikit-learn")}
    manifest = {
        "format": FORMAT,
        "versions": {
            "radiomics-pipeline": __version__,
            "xgboost": xgboost.__version__,
            **libraries,
        },
        "model": stored,
        "check": {"rows": rows, "risks": _risks(model.steps, rows).tolist()},
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in ((_MANIFEST, json.dumps(manifest, indent=1)), (_BOOSTER, booster)):
            # A bare ZipInfo has no date, so the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    write_file(path, buffer.getvalue())


def model_path(path: str | PathLike[str]) -> Path:
    return Path(path, FILE_NAME) if Path(path).is_dir() else Path(path)


def load_model(path: str | PathLike[str]) -> Model:
    """Open a model file or run folder, or refuse if it no longer gives its stored answers."""
    path = model_path(path)
    check_file(path, MAX_MODEL_BYTES)
    try:
        manifest, booster = _read_members(path)
        if manifest["format"] not in range(1, FORMAT + 1):
            raise ValueError(
                f"its format is {manifest['format']}; this release reads up to {FORMAT}"
            )
        if manifest["format"] == 1:
            _from_format_1(manifest["model"])
        manifest["model"]["steps"]["trees"]["booster"] = booster
        model = _MODEL.validate_python(manifest["model"])
        check_booster(booster, len(model.steps.predictors))
        stored = np.array(manifest["check"]["risks"], np.float64)
        risks = _risks(model.steps, manifest["check"]["rows"])
        if not len(stored) or not (np.abs(risks - stored) < _CHECK_TOLERANCE).all():
            raise ValueError("it does not reproduce the answers stored in it")
    except _DAMAGE as error:
        raise InputError(f"{path} cannot be used as a model: {_cause(error)}.") from error
    return model


_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError),
    *(LookupError, TypeError, ValueError, ArithmeticError, AttributeError, RuntimeError),
)


def _from_format_1(model: dict[str, Any]) -> None:
    """It had no cut-off, and described no column but the score's features."""
    steps, reference = model["steps"], model["reference"]
    steps["threshold"] = reference["events"] / reference["rows"]
    terms = [(steps["score"] or {}).get(part, ()) for part in ("features", "means", "scales")]
    model["recalibrated"] = False
    model["profile"] = {name: Summary(0, *moments) for name, *moments in zip(*terms, strict=True)}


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


def _synthetic_rows(steps: RiskModel) -> dict[str, list[Any]]:
    random = np.random.default_rng(0)
    rows: dict[str, list[Any]] = {}
    for each in steps.clinical:
        if each.levels is None:
            values = random.uniform(each.low or 0, each.high or 0, _CHECK_ROWS).tolist()
        else:
            values = random.choice(np.array([*each.levels, None]), _CHECK_ROWS).tolist()
        rows[each.name] = [None, *values[1:]]
    if score := steps.score:
        for name, mean, scale in zip(score.features, score.means, score.scales, strict=True):
            rows[name] = random.normal(mean, scale, _CHECK_ROWS).tolist()
    return rows


def _risks(steps: RiskModel, rows: dict[str, list[Any]]) -> np.ndarray:
    return steps.explain(pd.DataFrame(rows, index=range(_CHECK_ROWS))).risk
