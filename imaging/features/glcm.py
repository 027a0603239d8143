"""Features of a grey-level co-occurrence matrix, given as its occupied cells."""

import math
from typing import NamedTuple, Self

import numpy as np

from imaging.catalogue import COMPUTED
from imaging.compiled import lean_kernel
from imaging.features.entropy import EPSILON, EPSILON_BITS, entropy, information, log_count
from imaging.features.maximal_correlation import LanczosSpace, maximal_correlation

GLCM_FEATURES = len(COMPUTED["glcm"])

# How much must be worked out: nothing, what the cells alone give, all but MCC, or everything.
NONE, JOINT, MARGINAL, WITH_MCC = range(4)
_JOINT_FEATURES = ("JointEnergy", "JointEntropy", "MaximumProbability")
_ENERGY, _ENTROPY, _MAXIMUM = map(COMPUTED["glcm"].index, _JOINT_FEATURES)
_MCC = COMPUTED["glcm"].index("MCC")


def effort_for(features: tuple[str, ...]) -> int:
    if "MCC" in features:
        return WITH_MCC
    return MARGINAL if set(features).difference(_JOINT_FEATURES) else JOINT * bool(features)


class GlcmJob(NamedTuple):
    """What stays the same from one matrix of an image to the next, and room to work in."""

    effort: int
    mirrored: bool  # whether a cell (i, j) is also counted at (j, i)
    top: int  # the highest grey level
    is_flat: bool
    margins: np.ndarray  # by row, column, sum and difference; all zero between calls
    space: LanczosSpace

    @classmethod
    def of(cls, effort: int, mirrored: bool, present: np.ndarray, most_cells: int) -> Self:
        top, levels = int(present[-1]), len(present) if effort == WITH_MCC else 0
        space = LanczosSpace.of(top, levels, min(most_cells, levels**2))
        return cls(effort, mirrored, top, len(present) == 1, np.zeros((4, 2 * top + 1)), space)


@lean_kernel
def add_glcm_features(
    cells: np.ndarray, counts: np.ndarray, job: GlcmJob, sums: np.ndarray
) -> None:
    """Add the features of one matrix to `sums`. It has `counts` at the pairs of levels `cells`."""
    total = 0.0
    for count in counts:
        total += count
    total *= 1 + job.mirrored
    energy = largest = bits = 0.0
    log_total = log_count(total)
    for k in range(len(counts)):
        on_diagonal = cells[k, 0] == cells[k, 1]
        count = counts[k] * (1 + (job.mirrored & on_diagonal))
        copies = 1 + (job.mirrored & ~on_diagonal)
        energy += copies * count * count
        bits += copies * information(count, total, log_total)
        largest = max(largest, count)
    sums[_ENERGY] += energy / total**2
    sums[_ENTROPY] += bits / total - EPSILON_BITS
    sums[_MAXIMUM] += largest / total
    if job.effort >= MARGINAL:
        _add_marginal_features(cells, counts, total, bits / total, job, sums)


@lean_kernel
def _add_marginal_features(
    cells: np.ndarray,
    counts: np.ndarray,
    total: float,
    joint_entropy: float,
    job: GlcmJob,
    sums: np.ndarray,
) -> None:
    rows, columns, by_sum, by_gap = job.margins[0], job.margins[1], job.margins[2], job.margins[3]
    low, high = job.top, 1
    for k in range(len(counts)):
        i, j, both = cells[k, 0], cells[k, 1], counts[k] * (1 + job.mirrored)
        rows[i] += counts[k]
        columns[j] += counts[k]
        by_sum[np.uint32(i + j)] += both
        by_gap[np.uint32(abs(np.int32(i) - np.int32(j)))] += both
        low, high = min(low, i, j), max(high, i, j)
    if job.mirrored:
        for level in range(low, high + 1):
            rows[level] = columns[level] = rows[level] + columns[level]
    if job.effort == WITH_MCC and not job.is_flat:
        sums[_MCC] += maximal_correlation(
            cells, counts, job.mirrored, rows, columns, low, high, total, job.space
        )
    sums[_MCC] += job.is_flat

    row_mean, row_variance, _, _, row_entropy = _moments(rows, low, high, total)
    column_mean, column_variance, _, _, column_entropy = _moments(columns, low, high, total)
    sum_mean, tendency, shade, prominence, sum_entropy = _moments(by_sum, 2 * low, 2 * high, total)

    inverse = inverse_normalised = moment = moment_normalised = inverse_variance = 0.0
    for gap in range(high - low + 1):
        share = by_gap[gap] / total
        inverse += share / (1 + gap)
        inverse_normalised += share * job.top / (job.top + gap)
        moment += share / (1 + gap**2)
        moment_normalised += share * job.top**2 / (job.top**2 + gap**2)
        inverse_variance += share / gap**2 if gap else 0.0
    gap_mean, gap_variance, _, _, gap_entropy = _moments(by_gap, 0, high - low, total)

    covariance = (tendency - row_variance - column_variance) / 2
    spread = math.sqrt(row_variance * column_variance)
    mutual_information = max(row_entropy + column_entropy - joint_entropy, 0.0) if spread else 0.0
    features = (
        covariance + row_mean * column_mean,
        prominence,
        shade,
        tendency,
        gap_variance + gap_mean**2,
        covariance / (spread + EPSILON) if spread else 1.0,
        gap_mean,
        gap_entropy - EPSILON_BITS,
        gap_variance,
        inverse,
        moment,
        moment_normalised,
        inverse_normalised,
        -mutual_information / max(row_entropy, column_entropy) if spread else 0.0,
        math.sqrt(-math.expm1(-2 * mutual_information)),
        inverse_variance,
        row_mean,
        *(0.0, 0.0, 0.0, 0.0),  # the joint features and MCC, which are added already
        sum_mean,
        sum_entropy - EPSILON_BITS,
        row_variance,
        *(gap_mean, tendency, inverse, moment),  # the same again, under other names
    )
    for index in range(GLCM_FEATURES):
        sums[index] += features[index]


@lean_kernel
def _moments(
    counts: np.ndarray, low: int, high: int, total: float
) -> tuple[float, float, float, float, float]:
    """The mean, three central moments and entropy of `counts` by value, which it clears."""
    while counts[low] == 0 and low < high:  # so that a single value has exactly no variance
        low += 1
    own, above = counts[low : high + 1], 0.0
    for step in range(len(own)):
        above += own[step] * step
    above /= total
    bits = entropy(own, total)
    second = third = fourth = 0.0
    for step in range(len(own)):
        squared = own[step] * (step - above) ** 2
        second += squared
        third += squared * (step - above)
        fourth += squared * (step - above) ** 2
        own[step] = 0
    return low + above, second / total, third / total, fourth / total, bits
