"""The settings of selection, the learner and validation: a recipe's data."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class SelectionSettings(Section):
    t_test_alpha: float = Field(default=0.05, gt=0, le=1)
    mrmr_features: int = Field(default=100, ge=1)
    mrmr_criterion: Literal["MID", "MIQ", "FCQ"] = "MID"
    mrmr_engine: Literal["native", "pymrmr"] = "native"
    lasso_folds: int = Field(default=10, ge=3, le=100)
    lasso_rule: Literal["min", "1se"] = "min"
    cross_fitting_folds: int = Field(default=5, ge=2, le=100)
    boruta: bool = True


class LearnerSettings(Section):
    depths: tuple[Annotated[int, Field(ge=1, le=10)], ...] = Field(default=(1, 2, 3), min_length=1)
    rounds: tuple[Annotated[int, Field(ge=1, le=5000)], ...] = Field(
        default=(25, 50, 100, 150, 200, 300), min_length=1
    )
    learning_rate: float = Field(default=0.1, gt=0, le=1)
    tuning_folds: int = Field(default=5, ge=2, le=100)
    smote: bool = False


class ValidationSettings(Section):
    folds: int = Field(default=5, ge=2, le=100)
    repeats: int = Field(default=2, ge=1, le=100)


class Recipe(Section):
    selection: SelectionSettings = SelectionSettings()
    learner: LearnerSettings = LearnerSettings()
    validation: ValidationSettings = ValidationSettings()
    seed: int = Field(default=0, ge=0, lt=2**31)
