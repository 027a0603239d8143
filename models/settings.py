"""The settings of selection, the learner and validation: a recipe's data."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
    field_validator,
    model_validator,
)

from models.learners.grids import GRIDS, MOST_POINTS, grid_of

Share = Annotated[float, Field(gt=0, lt=1)]


def _an_estimator(given: Any) -> Any:
    if isinstance(given, type):
        raise ValueError(f"must be an instance: write {given.__name__}()")
    if given is not None and not hasattr(given, "fit"):
        raise ValueError("must be a scikit-learn estimator, which only Python can pass")
    return given


# A saved study names it, so that it cannot silently rerun without.
Estimator = Annotated[
    Any,
    AfterValidator(_an_estimator),
    PlainSerializer(lambda it: None if it is None else f"({type(it).__name__})"),
]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class SelectionSettings(Section):
    score: bool = True
    t_test_alpha: float = Field(default=0.05, gt=0, le=1)
    icc_threshold: float = Field(default=0.75, ge=-1, lt=1)
    mrmr_features: int = Field(default=100, ge=1)
    mrmr_criterion: Literal["MID", "MIQ", "FCQ"] = "MID"
    mrmr_engine: Literal["native", "pymrmr"] = "native"
    lasso_folds: int = Field(default=10, ge=3, le=100)
    lasso_rule: Literal["min", "1se"] = "min"
    cross_fitting_folds: int = Field(default=5, ge=2, le=100)
    boruta: bool = True
    boruta_percentile: int | None = Field(default=None, ge=1, le=100)
    selector: Estimator = None

    @model_validator(mode="after")
    def _engine_has_the_criterion(self) -> Self:
        if (self.mrmr_engine, self.mrmr_criterion) == ("pymrmr", "FCQ"):
            raise ValueError("pymrmr has the criteria MID and MIQ, not FCQ")
        return self


class LearnerSettings(Section):
    depths: tuple[Annotated[int, Field(ge=1, le=10)], ...] = Field(default=(1, 2), min_length=1)
    rounds: tuple[Annotated[int, Field(ge=1, le=5000)], ...] = Field(
        default=(12, 25, 50, 100), min_length=1
    )
    learning_rate: float = Field(default=0.2, gt=0, le=1)
    linear_share: float = Field(default=0.5, ge=0, le=1)
    tuning_folds: int = Field(default=5, ge=2, le=100)
    for_tables: bool = False
    smote: bool = False
    enn: bool = False
    imputer: Literal["typical", "forest"] = "typical"
    imputer_trees: int = Field(default=50, ge=1, le=1000)

    # In place of XGBoost and the ridge regression.
    candidates: dict[str, dict[str, tuple[Any, ...]]] = Field(default_factory=dict)
    estimator: Estimator = None
    criterion: Literal["log_loss", "auc"] = "log_loss"
    genetic: bool = False
    population: int = Field(default=16, ge=4, le=200)
    generations: int = Field(default=27, ge=1, le=500)

    @field_validator("candidates", mode="before")
    @classmethod
    def _with_whole_grids(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = [name.strip() for name in given.split(",")]
        if isinstance(given, list | tuple):
            given = dict.fromkeys(map(str, given))
        return (
            {name: _whole_grid(name, it) for name, it in given.items()}
            if isinstance(given, dict)
            else given
        )

    @property
    def is_contest(self) -> bool:
        return bool(self.candidates) or self.estimator is not None


def _whole_grid(name: str, given: Any) -> dict[str, tuple[Any, ...]]:
    if name not in GRIDS:
        raise ValueError(f"{name} is no learner. There are {', '.join(GRIDS)}")
    try:
        grid = grid_of(name, given)
    except ValidationError as error:
        problem, known = error.errors()[0], ", ".join(GRIDS[name].model_fields)
        place = ".".join(map(str, (name, *problem["loc"][:1])))
        raise ValueError(f"{place}: {problem['msg']}. Its settings are {known}") from error
    if (points := math.prod(map(len, grid.values()))) > MOST_POINTS:
        raise ValueError(f"{name} has {points:,} points, and the limit is {MOST_POINTS:,}")
    return grid


class StabilitySettings(Section):
    """`copies` are each image measured again under seeded changes."""

    copies: bool = True
    threshold: float = Field(default=0.9, ge=-1, lt=1)
    train_on_copies: bool = True


class ValidationSettings(Section):
    leave_one_centre_out: bool = False
    folds: int = Field(default=5, ge=2, le=100)
    repeats: int = Field(default=2, ge=1, le=100)


class LandmarkSettings(Section):
    """The six models of a study by landmarks, and their tuning budget."""

    limited: tuple[str, ...] | None = None
    limited_count: int = Field(default=58, ge=1)
    interactions: tuple[str, ...] = ()
    penalty: float | None = Field(default=None, ge=0)
    thresholds: tuple[Share, ...] = Field(
        default=(0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.15, 0.2, 0.25), min_length=1
    )
    ward: str = "ward"
    device: Literal["cpu", "cuda"] = "cpu"
    budget: Literal["quick", "usual", "paper"] = "usual"


class RiskSettings(Section):
    prevalence: Share | None = None
    cutoff: Share | None = None
    sensitivity: Share | None = None
    group_cutoffs: tuple[Share, Share] | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.group_cutoffs and self.group_cutoffs[0] >= self.group_cutoffs[1]:
            raise ValueError("the first of the group_cutoffs must be the lower")
        return self


class AnalysisSettings(Section):
    """The analyses that take time."""

    alternatives: bool = True
    comparators: bool = True
    learning_curve: bool = True
    robustness: bool = True
    correlation: bool = False
    added: tuple[str, ...] = ()


class Recipe(Section):
    selection: SelectionSettings = SelectionSettings()
    stability: StabilitySettings = StabilitySettings()
    learner: LearnerSettings = LearnerSettings()
    landmarks: LandmarkSettings = LandmarkSettings()
    validation: ValidationSettings = ValidationSettings()
    risk: RiskSettings = RiskSettings()
    analyses: AnalysisSettings = AnalysisSettings()
    seed: int = Field(default=0, ge=0, lt=2**31)

    def with_selection(self, **changes: object) -> Self:
        return self.model_copy(update={"selection": self.selection.model_copy(update=changes)})

    def without_analyses(self) -> Self:
        none = AnalysisSettings(
            alternatives=False, comparators=False, learning_curve=False, robustness=False
        )
        return self.model_copy(update={"analyses": none})

    @property
    def trains_on_copies(self) -> bool:
        """Only the default learner does, and not with SMOTE, which would take a row's own copies
        for its nearest neighbours."""
        return self.stability.train_on_copies and not (
            self.learner.smote or self.learner.is_contest
        )
