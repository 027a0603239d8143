"""Published studies as settings. Each holds only what its paper fixes."""

from typing import Any

from imaging.settings import USUAL_IMAGES

RECIPES: dict[str, dict[str, Any]] = {
    "default": {},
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
