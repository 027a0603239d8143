"""Ultrasound radiomics, from images to a validated model and a SHAP report for each patient."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

__version__ = "0.4.0"
__all__ = [
    "CaseError",
    "FeatureExtractor",
    "InputError",
    "audit",
    "check",
    "demo",
    "evaluate",
    "extract",
    "getFeatureClasses",
    "getImageTypes",
    "init",
    "load_model",
    "logger",
    "predict",
    "report",
    "setVerbosity",
    "train",
]

if TYPE_CHECKING:
    from radiomics_pipeline.commands.audit import audit
    from radiomics_pipeline.commands.check import check
    from radiomics_pipeline.commands.demo import demo
    from radiomics_pipeline.commands.evaluate import evaluate
    from radiomics_pipeline.commands.extract import extract
    from radiomics_pipeline.commands.init import init
    from radiomics_pipeline.commands.predict import predict
    from radiomics_pipeline.commands.report import report
    from radiomics_pipeline.commands.train import train
    from radiomics_pipeline.console import logger
    from radiomics_pipeline.errors import CaseError, InputError
    from radiomics_pipeline.extractor import FeatureExtractor
    from radiomics_pipeline.featureextractor import getFeatureClasses, getImageTypes, setVerbosity
    from radiomics_pipeline.model_file import load_model

_HOMES = {
    "CaseError": "errors",
    "FeatureExtractor": "extractor",
    "InputError": "errors",
    "load_model": "model_file",
    "logger": "console",
    **dict.fromkeys(("getFeatureClasses", "getImageTypes", "setVerbosity"), "featureextractor"),
}


def _refuse_shadows() -> None:
    """Our other packages have names that users give to their own modules."""
    for name in ("imaging", "selection", "models"):
        spec = find_spec(name)
        found = spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), None))
        if found and Path(found).resolve().parents[1:2] != Path(__file__).resolve().parents[1:2]:
            raise ImportError(
                f"{found} shadows radpipe's own `{name}` package. Rename it, or start Python in "
                "another folder. The `radpipe` command works in any folder."
            )


_refuse_shadows()


def __getattr__(name: str) -> Any:
    """Import on first use, so that `radpipe --help` and workers load only what they need."""
    if name == "featureextractor":
        return import_module(f"{__name__}.{name}")
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, f'commands.{name}')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
