"""A trained model: all that scoring a new patient needs."""

from dataclasses import dataclass
from typing import Literal

from imaging.measure import Engine
from imaging.scan import Unit
from imaging.settings import ExtractionSettings
from models.black_box import BlackBox
from models.domain import Domain
from models.functions import Supplied
from models.predictors import Predictor
from models.reference import Reference, Summary
from models.risk_groups import GROUPS
from models.risk_model import RiskModel
from radiomics_pipeline.batch.case_task import CaseTask
from radiomics_pipeline.inputs.study import Pooling
from radiomics_pipeline.records.settings import Windowing

DICOM_SCANNER = "Scanner (DICOM)"  # as a `batch_column`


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
    that it was recalibrated on. `windowing` makes its rows from records.
    """

    outcome: str
    patient_column: str | None
    harmonised_by: Literal["scanner", "centre"] | None
    batch_column: str | None
    event_name: str
    outcome_levels: tuple[str, str]
    prevalence: float | None
    simulated: bool
    recalibrated: bool
    imaging: Imaging | None
    steps: RiskModel
    reference: Reference
    profile: dict[str, Summary]
    domain: Domain | None
    windowing: Windowing | None

    @property
    def measured(self) -> list[str]:
        """The inputs that come from the image."""
        offered = (
            set(self.imaging.settings.columns(self.imaging.dimensions)) if self.imaging else ()
        )
        return [name for name in self.steps.inputs if name in offered]

    @property
    def from_the_table(self) -> list[Predictor]:
        """The inputs that a cohort's table must have."""
        wanted, measured = [*self.steps.direct, *map(Predictor, self.steps.features)], self.measured
        return [each for each in wanted if each.name not in measured]

    @property
    def is_supplied(self) -> bool:
        return isinstance(getattr(self.steps.learner, "function", None), Supplied)

    @property
    def privacy_note(self) -> str:
        if isinstance(self.steps.learner, BlackBox) and self.steps.learner.holds_rows:
            return (
                "By its nature this model holds training patients' values, without their IDs. "
                "Share it only as you would the table."
            )
        return (
            "This model is your own estimator, which may hold training patients' values."
            * self.is_supplied
        )

    def __post_init__(self) -> None:
        if self.imaging and not set(self.measured).issuperset(self.steps.features):
            raise ValueError("its score uses features that its settings do not give")
        if self.domain and not set(self.steps.inputs).issuperset(self.domain.columns):
            raise ValueError("its domain has columns that it does not use")
        if set(self.reference.groups) != set(GROUPS) or "auc" not in self.reference.metrics:
            raise ValueError("its summary of the training cohort is incomplete")
