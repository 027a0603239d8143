"""Published studies as settings. Each holds only what its paper fixes."""

from typing import TYPE_CHECKING, Any

from imaging.catalogue import DESCRIPTOR_PREFIX
from imaging.settings import USUAL_IMAGES
from models.clinical import clabsi, dvt, picc_thrombosis, pulmonary_embolism
from radiomics_pipeline.errors import InputError, did_you_mean
from radiomics_pipeline.inputs.study import Study

if TYPE_CHECKING:
    from radiomics_pipeline.inputs.study_data import Cases

RECIPES: dict[str, dict[str, Any]] = {
    "default": {},
    "picc-thrombosis": picc_thrombosis.RECIPE,
    "dvt": dvt.RECIPE,
    "pulmonary-embolism": pulmonary_embolism.RECIPE,
    "clabsi": clabsi.RECIPE,
    "thyroid-cclnm": {
        "test": {"share": 0.2},
        "extraction": {
            "imageType": dict.fromkeys(USUAL_IMAGES),
            "setting": {"preCrop": True, "equalise": True},
        },
        "selection": {
            "icc_threshold": 0.75,
            "mrmr_features": 100,
            "lasso_folds": 10,
            "boruta": True,
        },
        "resample": False,
        "stability": {"copies": False},
        "learner": {
            "smote": True,
            "tuning_folds": 10,
            "depths": (1, 2, 3),
            "rounds": (25, 50, 100, 150, 200, 300),
            "learning_rate": 0.1,
            "linear_share": 0,
        },
    },
}

# A table's columns need no choosing, and may be of any kind and number.
_ON_A_TABLE: dict[str, dict[str, Any]] = {
    "selection": {"score": False, "boruta": False},
    "learner": {
        "for_tables": True,
        "depths": (1, 2, 3),
        "rounds": (12, 25, 50, 100, 200),
        "learning_rate": 0.15,
    },
}


def recipe_named(name: str) -> dict[str, Any]:
    if name not in RECIPES:
        advice = did_you_mean(name, RECIPES) or f" There are {', '.join(RECIPES)}."
        raise InputError(f"There is no recipe called {name}.{advice}")
    return RECIPES[name]


def with_table_defaults(study: Study, cases: "Cases") -> Study:
    """For what the study leaves unset, where it has no radiomics score.

    A table's features keep their score beside clinical columns or descriptors, which they would
    otherwise swamp; and where the study names or harmonises them.
    """
    known, selection = cases.known, study.selection
    has_descriptors = any(name.startswith(DESCRIPTOR_PREFIX) for name in known.features)
    wants_score = (
        len(known.clinical.columns) or has_descriptors or study.radiomics or study.harmonise
    )
    wants_score = selection.score if "score" in selection.model_fields_set else wants_score
    if (
        cases.cohort.sources
        or study.recipe == "thyroid-cclnm"
        or (wants_score and not known.features.empty)
    ):
        return study
    sections = {}
    for name, defaults in _ON_A_TABLE.items():
        own = getattr(study, name)
        unset = {key: it for key, it in defaults.items() if key not in own.model_fields_set}
        sections[name] = own.model_copy(update=unset)
    return study.model_copy(update=sections)
