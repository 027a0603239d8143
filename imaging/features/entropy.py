"""Entropy from counts, in bits."""

import math

import numpy as np

from imaging.compiled import lean_kernel

EPSILON = float(np.spacing(1))
# pyradiomics takes log2(p + EPSILON), which lowers an entropy by this much for each term.
EPSILON_BITS = EPSILON / math.log(2)

_LOGARITHMS = np.log2(np.maximum(np.arange(4096), 1))


@lean_kernel
def log_count(count: float) -> float:
    whole = np.uint64(count)
    return _LOGARITHMS[whole] if whole == count and whole < len(_LOGARITHMS) else math.log2(count)


@lean_kernel
def information(count: float, total: float, log_total: float) -> float:
    """`count * log2(total / count)`, and 0 for 0. Most counts are small and whole."""
    whole = np.uint64(count)
    if whole == count and whole < len(_LOGARITHMS):
        return count * (log_total - _LOGARITHMS[whole])
    return -count * math.log2(count / total)


@lean_kernel
def entropy(counts: np.ndarray, total: float) -> float:
    bits, log_total = 0.0, log_count(total)
    for count in counts:
        bits += information(count, total, log_total)
    return bits / total
