"""A row at each landmark of each episode."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from models.landmarks.encoding import LANDMARK
from models.landmarks.follow_up import FollowUp, in_days
from radiomics_pipeline.errors import InputError
from radiomics_pipeline.records.episodes import Episodes, at_risk
from radiomics_pipeline.records.features import Rows, features
from radiomics_pipeline.records.infections import BLOOD, infections
from radiomics_pipeline.records.loading import Records
from radiomics_pipeline.records.settings import DISCHARGE, seconds
from radiomics_pipeline.records.stay_rows import ineligible

MOST_LANDMARKS = 20_000_000


@dataclass(frozen=True)
class LandmarkTable:
    """`described` has `ID, patient, start, time`: the episode's ID, and its stay's start.

    Attributes
    ----------
    features
        The landmark in days, and then the predictors.
    ended
        `follow_up, cause, evidence`: days to the episode's end, what ended it, and the records.
    patients, episodes
        As whole numbers.
    is_current
        The last landmark of an episode that is still open.
    left_out
        How many rows were lost for each reason.
    """

    described: pd.DataFrame
    features: pd.DataFrame
    ended: pd.DataFrame
    follow_up: FollowUp
    patients: np.ndarray
    episodes: np.ndarray
    is_current: np.ndarray
    left_out: dict[str, int]

    def __len__(self) -> int:
        return len(self.patients)

    def rows(self, chosen: np.ndarray) -> Self:
        if chosen.all():
            return self
        frames = {
            it: getattr(self, it)[chosen].reset_index(drop=True)
            for it in ("described", "features", "ended")
        }
        arrays = {it: getattr(self, it)[chosen] for it in ("patients", "episodes", "is_current")}
        return replace(self, **frames, **arrays, follow_up=self.follow_up.rows(chosen))

    def without(self, lost: np.ndarray, reason: str) -> Self:
        counted = {reason: int(lost.sum())} if lost.any() else {}
        return replace(self.rows(~lost), left_out=self.left_out | counted)

    def outcomes(self) -> pd.Series:
        """Within the horizon: 1, 0, or blank if follow-up stopped first."""
        return pd.Series(self.follow_up.event, dtype="Int8", name="outcome").mask(
            self.follow_up.is_censored
        )

    def whole(self) -> pd.DataFrame:
        return pd.concat([self.described, self.features, self.outcomes(), self.ended], axis=1)


def landmark_table(records: Records, *, labelled: bool) -> LandmarkTable:
    windows, episodes = records.windowing.windows, _with_events(records, labelled)
    step, length = seconds(windows.step), episodes.end - episodes.start
    counts = np.where(episodes.is_open, length // step + 1, -(-length // step)).clip(0)
    if counts.sum() > MOST_LANDMARKS:
        raise InputError(
            f"There would be {counts.sum():,} landmarks, past the limit of {MOST_LANDMARKS:,}. "
            "Check the step, and the dates of stays that have no discharge."
        )
    if not counts.any():
        raise InputError("No episode lasts beyond its start, so there are no landmarks.")
    episode = np.arange(len(counts)).repeat(counts)
    turn = np.arange(len(episode)) - (counts.cumsum() - counts)[episode]
    time, stay = episodes.start[episode] + turn * step, episodes.stay[episode]
    rows = Rows(episodes.patient[episode], records.stays.start[stay], time - step + 1, time)

    ids = pd.Series(records.stay_ids[episodes.stay])
    if windows.episodes:
        ids += "-" + (ids.groupby(episodes.stay).cumcount() + 1).astype(str)
    described = {
        "ID": ids.astype(str).array.take(episode),
        "patient": pd.array(records.patients, str).take(rows.patient),
        "start": records.times.shown(rows.stay_start),
        "time": records.times.shown(time),
    }
    landmark = in_days(turn * step)
    columns = {LANDMARK: landmark} | {
        name: it.astype(np.float32) if isinstance(it, np.ndarray) else it
        for name, it in features(records, rows)
    }
    cause = episodes.cause[episode]
    ended = {
        "follow_up": in_days(length[episode] - turn * step),
        "cause": pd.Categorical.from_codes(cause, ["(censored)", *windows.causes]),
        "evidence": pd.array(episodes.evidence, str).take(episode),
    }
    table = LandmarkTable(
        pd.DataFrame(described),
        pd.DataFrame(columns, copy=False),
        pd.DataFrame(ended),
        FollowUp(
            landmark,
            in_days(length[episode]),
            cause,
            len(windows.causes),
            seconds(windows.horizon) / 86400,
        ),
        rows.patient.astype(np.int64),
        episode,
        episodes.is_open[episode] & (turn == counts[episode] - 1),
        {},
    )
    kept = np.ones(len(episode), bool)
    for reason, lost in ineligible(records, rows).items():
        table, kept = table.without(lost[kept], reason), kept & ~lost
    return table


def _with_events(records: Records, labelled: bool) -> Episodes:
    causes, episodes = records.windowing.windows.causes, at_risk(records)
    events = {name: records[name] for name in causes}
    if fixed := [it for it in causes if records.windowing.variables[it].fixed]:
        raise InputError(f"The records of {fixed[0]} have no times. A cause needs them.")
    if not records.has(causes[0]) and records.has(BLOOD):
        if labelled and not records[BLOOD]["text"].count():
            raise InputError(f"No {BLOOD} has an organism. Name that column as its file's `value`.")
        events[causes[0]] = infections(records, episodes)
    elif labelled and not records.has(causes[0]) and causes[0] != DISCHARGE:
        raise InputError(
            f"No record is of {causes[0]}, and none is a {BLOOD}, so there is no outcome. Give "
            "their `codes` under `variables`."
        )
    for number, name in reversed(list(enumerate(causes, start=1))):
        episodes = episodes.ended_by(events[name], number, records)
    return episodes
