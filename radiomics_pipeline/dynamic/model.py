"""A trained model by landmarks. The names of its fields, at every depth, are the file format."""

from dataclasses import dataclass

from models.landmarks.superlearner import Superlearner
from models.reference import Summary
from models.statistics.bootstrap import Estimate
from radiomics_pipeline.records.settings import Windowing, in_words


@dataclass(frozen=True)
class LandmarkModel:
    """`cutoffs` part the risk groups, and alerts are counted at each of the `thresholds`.

    `profile` describes the training columns, the `logged` ones by their logarithms.
    """

    windowing: Windowing
    simulated: bool
    steps: Superlearner
    cutoffs: tuple[float, float]
    thresholds: tuple[float, ...]
    ward: str | None
    penalty: float
    logged: tuple[str, ...]
    profile: dict[str, Summary]
    patients: int
    prevalence: float
    metrics: dict[str, Estimate]

    @property
    def event_name(self) -> str:
        cause, horizon = self.windowing.windows.causes[0], in_words(self.windowing.windows.horizon)
        return f"{cause.upper() if cause == 'clabsi' else cause} within {horizon}"

    @property
    def privacy_note(self) -> str:
        return ""
