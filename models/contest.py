"""Named learners as one estimator, which owns their tuning, resampling, choice and calibration."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from models.classifier import RiskClassifier
from models.learners.catalogue import LEARNERS
from models.learners.grids import grid_of
from models.learners.others import Supplied
from models.resampling import sampler_for
from models.risk_groups import choose_cutoffs
from models.search import INNER_FOLDS, Search


class TunedLearners(RiskClassifier):
    """Tune each candidate on the same inner folds, and keep the one that does best there.

    Parameters
    ----------
    candidates
        Each learner's name and grid. One whose extra is not installed is left out.
    estimator
        A scikit-learn classifier, as a further candidate.
    genetic
        The population and generations of a genetic search, in place of the SVM's grid.
    categorical
        Names of the columns that hold category codes.

    Attributes
    ----------
    tuned_, winner_
        Every candidate's best point and inner figures; and those of the one that was kept.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        candidates: Mapping[str, Any] | None = None,
        *,
        estimator: Any = None,
        cv: int = INNER_FOLDS,
        by_auc: bool = False,
        genetic: tuple[int, int] | None = None,
        smote: bool = False,
        enn: bool = False,
        categorical: Sequence[str] = (),
        random_state: int = 0,
    ) -> None:
        self.candidates = candidates
        self.estimator = estimator
        self.cv = cv
        self.by_auc = by_auc
        self.genetic = genetic
        self.smote = smote
        self.enn = enn
        self.categorical = categorical
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        columns, event = self._training_data(X, y)
        categorical = np.isin(self._ordered_names(columns), list(self.categorical))
        patients, sampler = (
            None if groups is None else np.asarray(groups),
            sampler_for(self.smote, self.enn),
        )
        search = Search(
            columns[:, self.order_],
            categorical,
            event,
            patients,
            sampler,
            self.random_state,
            self.cv,
            self.by_auc,
        )
        named = self.candidates or ({"logistic": None} if self.estimator is None else {})
        self.tuned_ = [
            search.by_evolution(LEARNERS[name], *self.genetic)
            if self.genetic and name == "svm"
            else search.on_grid(LEARNERS[name], grid_of(name, grid))
            for name, grid in named.items()
            if LEARNERS[name].is_installed
        ]
        if self.estimator is not None:
            self.tuned_.append(search.on_grid(Supplied(self.estimator), {}))
        self.winner_ = winner = max(self.tuned_, key=search.merit)
        self.learner_ = search.stored(search.refitted(winner))
        self.cutoffs_ = choose_cutoffs(expit(winner.intercept + winner.slope * winner.margins))
        self.event_risks_ = {
            name: expit(it.intercept + it.slope * it.margins[search.outcomes])
            for name, it in [("", winner), *((it.learner.title, it) for it in self.tuned_)]
        }
        self.event_share_ = float(event.mean())
        self._search = search.without_parts()
        return self

    def risks_of_each(self, X: ArrayLike) -> dict[str, np.ndarray]:
        """By every candidate, each refitted at its best point."""
        columns = self._new_data(X)[:, self.order_]
        return {
            it.learner.title: expit(self.learner_.log_odds(columns))
            if it is self.winner_
            else self._search.refitted(it).risks(columns)
            for it in self.tuned_
        }
