"""Checks that compare cases with each other: units, and repeated pictures."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from imaging.quality.duplicates import alike
from imaging.scan import Unit
from radiomics_pipeline.batch.measured import Measured
from radiomics_pipeline.batch.measuring import Measurements
from radiomics_pipeline.errors import CaseError, InputError, listed


@dataclass(frozen=True)
class Duplicates:
    """`groups` numbers each row's patient, with patients who share a picture counted as one."""

    warnings: dict[int, list[str]]
    groups: np.ndarray


def common_geometry(measurements: Measurements) -> tuple[Unit, Literal[2, 3]]:
    """The unit and number of dimensions, which all cases of one model must share."""
    ids: defaultdict[object, list[str]] = defaultdict(list)
    for row, each in measurements.measured.items():
        for kind in (each.unit, each.dimensions):
            ids[kind].append(measurements.cohort.ids[row])
    if ids[Unit.MILLIMETRE] and ids[Unit.PIXEL]:
        raise InputError(
            f"Millimetres and pixels cannot meet in one model: {len(ids[Unit.MILLIMETRE])} cases "
            f"are calibrated, but not {listed(ids[Unit.PIXEL])}. "
            "Give their pixel size in a spacing column, or exclude them."
        )
    if ids[2] and ids[3]:
        raise InputError(
            f"Images and volumes cannot meet in one model: {listed(ids[2])} are 2D, "
            f"and {listed(ids[3])} are 3D."
        )
    return Unit.PIXEL if ids[Unit.PIXEL] else Unit.MILLIMETRE, 3 if ids[3] else 2


def find_duplicates(measurements: Measurements, events: np.ndarray | None) -> Duplicates:
    cohort = measurements.cohort
    same_frame, same_lesion = _alike(measurements.results)
    patients = np.unique(cohort.patients, return_inverse=True)[1]
    partners: defaultdict[int, list[str]] = defaultdict(list)
    links = []
    for pair in sorted(same_frame | same_lesion):
        first, later = pair
        conflict = events is not None and abs(events[first] - events[later]) == 1
        # One patient may well have two lesions in one picture, even of different kinds.
        if patients[first] != patients[later] or (conflict and pair in same_lesion):
            links.append(patients[[first, later]])
            for row, other in (pair, pair[::-1]):
                partners[row].append(
                    cohort.ids[other] + " (with the other outcome)" * int(conflict)
                )

    ends = np.array(links, int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links)), tuple(ends)), shape=(patients.max() + 1,) * 2)
    warnings = {
        row: [f"the same or nearly the same picture as {listed(names, 5)}"]
        for row, names in partners.items()
    }
    return Duplicates(warnings, connected_components(graph, directed=False)[1][patients])


def also_in(ours: Measurements, theirs: Measurements) -> list[int]:
    """Our rows whose picture is one of theirs."""
    same_frame, same_lesion = _alike([*ours.results, *theirs.results])
    return [
        first for first, later in same_frame | same_lesion if first < len(ours.results) <= later
    ]


def _alike(results: list[Measured | CaseError]) -> list[set[tuple[int, int]]]:
    """The pairs of rows with the same frame, and those with the same lesion."""
    prints = {
        row: each.fingerprint
        for row, each in enumerate(results)
        if isinstance(each, Measured) and each.fingerprint
    }
    rows = list(prints)
    return [
        {(rows[first], rows[later]) for first, later in alike([it[part] for it in prints.values()])}
        for part in (0, 1)
    ]
