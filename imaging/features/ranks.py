"""Values in order only where that matters. A full sort is slow, and very slow on some CPUs."""

import numpy as np

from imaging.compiled import kernel

QUANTILES = (0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0)  # all that first-order features read
_BUCKETS = 2048
_SORTED_WHOLE = 1000


def ordered_at_quantiles(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """A copy that equals the sorted one on both sides of each of the `QUANTILES`."""
    if len(values) <= _SORTED_WHOLE or high - low < 1e-300:
        return np.sort(values)
    ordered, spans = _by_bucket(values, low, (_BUCKETS - 1) / (high - low))
    for start, stop in spans.tolist():
        ordered[start:stop].sort()
    return ordered


@kernel
def _by_bucket(values: np.ndarray, low: float, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """The values by ascending bucket, and the span of the buckets around each quantile."""
    buckets = np.empty(len(values), np.uint16)
    for i in range(len(values)):
        buckets[i] = np.int32((values[i] - low) * scale)
    ends = np.zeros(_BUCKETS + 1, np.uint32)
    for bucket in buckets:
        ends[bucket + np.uint16(1)] += 1
    for earlier in range(_BUCKETS):
        ends[earlier + 1] += ends[earlier]

    spans, first = np.empty((len(QUANTILES), 2), np.int64), 0
    for turn, share in enumerate(QUANTILES):
        below = int(share * (len(values) - 1.0))
        while ends[first + 1] <= below:
            first += 1
        last = first
        while ends[last + 1] <= min(below + 1, len(values) - 1):
            last += 1
        spans[turn, 0], spans[turn, 1] = ends[first], ends[last + 1]

    ordered = np.empty(len(values))
    for i in range(len(values)):
        ordered[ends[buckets[i]]] = values[i]
        ends[buckets[i]] += 1
    return ordered, spans
