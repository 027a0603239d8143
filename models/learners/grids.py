"""Each learner's settings. A setting lists the values to try; the defaults are few and quick."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

Item = TypeVar("Item")
Values = Annotated[
    tuple[Item, ...],
    Field(min_length=1, max_length=100),
    BeforeValidator(lambda it: it if isinstance(it, list | tuple) else [it]),
]
Positive = Values[Annotated[float, Field(gt=0)]]
Shares = Values[Annotated[float, Field(gt=0, le=1)]]
Counts = Values[Annotated[int, Field(ge=1, le=5000)]]
Depths = Values[Annotated[int, Field(ge=1, le=30)]]

MOST_POINTS = 2000


class Grid(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class _Logistic(Grid):
    cost: Positive = (0.01, 0.1, 1.0, 10.0)
    penalty: Values[Literal["l1", "l2"]] = ("l2",)


class _Forest(Grid):
    trees: Counts = (200,)
    depth: Depths = (12,)
    leaf: Counts = (8, 1)


class _Boosting(Grid):
    rounds: Counts = (25, 50, 100, 200)
    learning_rate: Shares = (0.1,)
    depth: Depths = (3,)
    subsample: Shares = (1.0,)


class _GradientBoosting(_Boosting):
    leaf: Counts = (4,)


class _LightGBM(_Boosting):
    leaves: Values[Annotated[int, Field(ge=2, le=1024)]] = (31,)
    leaf: Counts = (20,)


class _XGBoost(_Boosting):
    child_weight: Positive = (1.0,)
    column_share: Shares = (1.0,)
    least_gain: Values[Annotated[float, Field(ge=0)]] = (0.0,)
    l2: Positive = (1.0,)
    event_weight: Positive = (1.0,)


class _CatBoost(_Boosting):
    depth: Values[Annotated[int, Field(ge=1, le=10)]] = (4,)
    l2: Positive = (3.0,)
    borders: Counts = (32,)


class _Neighbours(Grid):
    neighbours: Counts = (5, 15, 45)
    metric: Values[Literal["manhattan", "euclidean"]] = ("euclidean",)
    weights: Values[Literal["uniform", "distance"]] = ("uniform",)


class _SVM(Grid):
    cost: Positive = (0.3, 1.0, 3.0)
    gamma: Positive = (1.0,)  # in units of 1 / the design's total variance


class _Network(Grid):
    dropout: Values[Annotated[float, Field(ge=0, lt=1)]] = (0.3,)
    epochs: Counts = (200,)


class _SmallNetwork(Grid):
    penalty: Positive = (10.0, 1.0)


class _Perceptron(Grid):
    units: Counts = (100,)


class _Tree(Grid):
    depth: Depths = (2, 3, 5)


class _Bayes(Grid):
    smoothing: Positive = (0.1, 0.01)


GRIDS: dict[str, type[Grid]] = {
    "logistic": _Logistic,
    "random_forest": _Forest,
    "gradient_boosting": _GradientBoosting,
    "lightgbm": _LightGBM,
    "xgboost": _XGBoost,
    "xgboost_with_gaps": _XGBoost,
    "catboost": _CatBoost,
    "neighbours": _Neighbours,
    "svm": _SVM,
    "network": _Network,
    "small_network": _SmallNetwork,
    "perceptron": _Perceptron,
    "decision_tree": _Tree,
    "naive_bayes": _Bayes,
}


def grid_of(name: str, given: Any = None) -> dict[str, tuple[Any, ...]]:
    return GRIDS[name].model_validate(given or {}).model_dump()
