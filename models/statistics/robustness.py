"""How held-out results hold when the images are changed."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from models.statistics.comparison import named
from models.statistics.metrics import OF_RISKS, of_risks
from models.statistics.sample import Sample

UNCHANGED = "unchanged"
_FIGURES = ("auc", "brier", "calibration_slope", "calibration_intercept")


def under_changes(sample: Sample, changed: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Each change's figures, its paired `auc_change`, and the mean of how far a risk moved."""
    before, records = sample.measure(of_risks), []
    for change, risks in {UNCHANGED: sample.risks, **changed}.items():
        after = before if change == UNCHANGED else sample.measure(of_risks, risks)
        figures, record = after.frame().set_axis(OF_RISKS), dict[str, float]()
        for name in _FIGURES:
            record |= named(name, figures.loc[name])
        record |= named("auc_change", (after - before).frame().iloc[0])
        records.append(
            {"change": change, **record, "risk_moved": np.abs(risks - sample.risks).mean()}
        )
    return pd.DataFrame(records)
