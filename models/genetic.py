"""A genetic algorithm, through pymoo."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd


def evolve(
    fitness: Callable[[np.ndarray], float],
    bounds: Sequence[tuple[float, float]],
    population: int,
    generations: int,
    seed: int,
) -> pd.DataFrame:
    """Seek the highest `fitness`, and return each generation's `best` and `mean`."""
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.optimize import minimize
    from pymoo.problems.functional import FunctionalProblem

    records = []

    def note(algorithm: Any) -> None:
        values = -algorithm.pop.get("F")
        records.append({"generation": algorithm.n_gen, "best": values.max(), "mean": values.mean()})

    low, high = np.transpose(bounds)
    problem = FunctionalProblem(len(low), lambda genes: -fitness(genes), xl=low, xu=high)
    minimize(problem, GA(pop_size=population), ("n_gen", generations), seed=seed, callback=note)
    return pd.DataFrame(records)
