"""Low, intermediate and high risk."""

import numpy as np

GROUPS = ("low", "intermediate", "high")


def choose_cutoffs(risks: np.ndarray) -> tuple[float, float]:
    """The borders of three K-means clusters. Equal risks all count as intermediate."""
    from sklearn.cluster import KMeans  # which scoring need not wait for

    distinct = np.unique(risks.round(6))
    if len(distinct) < len(GROUPS):
        return 0.0, 1.0
    start = np.quantile(distinct, [1 / 6, 1 / 2, 5 / 6])[:, None]
    clusters = KMeans(len(GROUPS), init=start, n_init=1).fit(risks[:, None])
    low, middle, high = np.sort(clusters.cluster_centers_[:, 0]).tolist()
    return (low + middle) / 2, (middle + high) / 2


def cutoff_for(sensitivity: float, event_risks: np.ndarray) -> float:
    """The highest that still finds that share of the events."""
    return float(np.sort(event_risks)[-int(np.ceil(round(sensitivity * len(event_risks), 9)))])


def group_of(risks: np.ndarray, cutoffs: tuple[float, float]) -> np.ndarray:
    return np.array(GROUPS)[np.digitize(risks, cutoffs)]
