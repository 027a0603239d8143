"""What a search needs of a learner."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from models.functions import Function
from models.learners.conversion import Tree

Point = dict[str, Any]  # one value of each setting


@dataclass(frozen=True)
class Part:
    """An inner fold: resampled training rows, and real ones to score."""

    design: np.ndarray
    event: np.ndarray
    unseen: np.ndarray
    outcome: np.ndarray
    shared: dict[object, np.ndarray] = field(default_factory=dict)  # from one point to the next


class Tried(NamedTuple):
    margins: list[np.ndarray]  # for each number of rounds
    epochs: int | None = None  # where it stopped early


class Learner(ABC):
    """`most_rows` bounds those whose cost grows faster than the rows. Trees need no z-scores."""

    title: str
    extra: tuple[str, str] | None = None  # a module, and the extra that installs it
    most_rows: int | None = None
    is_trees = False
    takes_gaps = False

    @property
    def is_installed(self) -> bool:
        return self.extra is None or find_spec(self.extra[0]) is not None

    @property
    def advice(self) -> str:
        return (
            f'It needs `pip install "radiomics-pipeline[{self.extra[1]}]"`.' if self.extra else ""
        )

    def is_capped(self, rows: int, with_smote: bool) -> bool:
        """Whether a fit may take only a sample. SMOTE at most doubles the rows."""
        return self.most_rows is not None and rows * (1 + with_smote) > self.most_rows

    @abstractmethod
    def fit(self, design: np.ndarray, event: np.ndarray, point: Point, seed: int) -> Any: ...

    def margins(self, fitted: Any, rows: np.ndarray, rounds: int | None = None) -> np.ndarray:
        return fitted(rows)

    def stored(self, fitted: Any) -> Function | list[Tree]:
        return fitted

    def tried(self, part: Part, point: Point, rounds: Sequence[int | None], seed: int) -> Tried:
        """One fit serves every number of `rounds`, which ascend."""
        fitted = self.fit(part.design, part.event, point | {"rounds": rounds[-1]}, seed)
        return Tried([self.margins(fitted, part.unseen, each) for each in rounds])
