"""missForestPredict (Albu et al.): forests that fill gaps, also in rows that come later."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from models.forests.growing import Bins, grow_forest
from models.imputation import Imputation, Step, started
from models.predictors import typical
from selection.base import AllowsMissing

_DEPTH, _LEAF = 10, 5
_NEARLY_ALL = 0.97


class _Scored(NamedTuple):
    step: Step
    error: float  # out of bag, as a share of that of the mean or the class frequencies


class ForestImputer(OneToOneFeatureMixin, TransformerMixin, AllowsMissing):
    """Sweep the columns, from the least missing, for as long as the out-of-bag error falls.

    Parameters
    ----------
    categorical
        Names of the columns that hold category codes, counted from 0.

    Attributes
    ----------
    errors_
        Each sweep's error, weighted by the columns' gaps. The last may be that of one discarded.
    """

    def __init__(
        self,
        *,
        trees: int = 50,
        most_sweeps: int = 10,
        categorical: Sequence[str] = (),
        random_state: int = 0,
    ) -> None:
        self.trees = trees
        self.most_sweeps = most_sweeps
        self.categorical = categorical
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None, carried: np.ndarray | None = None) -> Self:
        columns = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        names, gaps = tuple(self.get_feature_names_out().tolist()), np.isnan(columns)
        kinds = tuple(name in self.categorical for name in names)
        means = pd.DataFrame(columns).mean().fillna(0)
        starts = tuple(
            typical(it, True) if kind else mean
            for it, kind, mean in zip(columns.T, kinds, means, strict=True)
        )
        rows, bins, shares = started(columns, carried, starts), Bins(columns), gaps.mean(axis=0)
        order = [it for it in np.argsort(shares, kind="stable").tolist() if np.ptp(rows[:, it]) > 0]
        seeds = np.random.default_rng(self.random_state)

        def scored(column: int, binned: np.ndarray) -> _Scored:
            return self._forest(
                column, rows, gaps, bins, binned, kinds[column], int(seeds.integers(2**31))
            )

        sweeps: list[tuple[Step, ...]] = []
        self.errors_, binned, incomplete = [], bins.of(rows), [it for it in order if shares[it]]
        while incomplete and len(sweeps) < self.most_sweeps:
            sweep, changed = [], binned.copy()
            for column in incomplete:
                sweep.append(scored(column, changed))
                sweep[-1].step.fill(rows, gaps[:, column], kinds[column])
                changed[column] = bins.of_column(column, rows[:, column])
            self.errors_.append(
                float(np.average([it.error for it in sweep], weights=shares[incomplete]))
            )
            if self.errors_[-1] >= [1, *self.errors_][-2]:
                break
            sweeps.append(tuple(it.step for it in sweep))
            binned = changed
        # One column of noise can spoil every sweep. The others still deserve their forest.
        complete = (scored(it, binned) for it in order if not (shares[it] and sweeps))
        useful = tuple(it.step for it in complete if it.error < 1)
        self.imputation_ = Imputation(names, kinds, starts, useful, tuple(sweeps))
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self.imputation_(
            validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        )

    def _forest(
        self,
        column: int,
        rows: np.ndarray,
        gaps: np.ndarray,
        bins: Bins,
        binned: np.ndarray,
        is_category: bool,
        seed: int,
    ) -> _Scored:
        known = ~gaps[:, column]
        # An input is of no use if it is all but absent where the column is known, or is not.
        usable = gaps[known].mean(axis=0) < _NEARLY_ALL
        usable &= known.all() or gaps[~known].mean(axis=0) < _NEARLY_ALL
        usable[column] = False
        targets = rows[known, column, None]
        targets = targets == np.arange(targets.max() + 1) if is_category else targets
        forest, _, out_of_bag = grow_forest(
            bins,
            binned[:, known],
            targets,
            np.flatnonzero(usable),
            trees=self.trees,
            depth=_DEPTH,
            leaf=_LEAF,
            seed=seed,
        )
        squares = ((out_of_bag - targets) ** 2).sum(axis=1)
        squares, spread = squares[~np.isnan(squares)], targets.var(axis=0).sum()
        return _Scored(
            Step(column, forest), squares.mean() / spread if len(squares) and spread else 1.0
        )
