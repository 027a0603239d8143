"""Where the bars of one patient's waterfall and force plot go, in percent of the plot's width.

Lengths are log-odds, in which contributions add up; the axis is labelled in risk.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit

_TICKS = (0.5, 0.1, 0.9, 0.01, 0.99, 0.25, 0.75, 0.001, 0.999, 0.03, 0.97, 0.05, 0.95, 0.4, 0.6)
_TICK_GAP = 9
_MOST_BARS = 12
_LABEL_LETTERS = 60
_LETTER_WIDTH = 0.82


@dataclass(frozen=True)
class Effect:
    label: str
    shap: float


@dataclass(frozen=True)
class Bar:
    label: str
    raises: bool
    left: float
    width: float
    risk_after: float


@dataclass(frozen=True)
class Caption:
    text: str
    raises: bool
    anchor: float
    edge: float  # of the text: its right if it raises, else its left
    lane: int


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @classmethod
    def covering(cls, log_odds: np.ndarray) -> Self:
        low, high = float(log_odds.min()), float(log_odds.max())
        margin = max(0.06 * (high - low), (1.5 - (high - low)) / 2)
        return cls(low - margin, high + margin)

    def place(self, log_odds: float) -> float:
        return round(100 * (log_odds - self.low) / (self.high - self.low), 2)

    def bar(self, effect: Effect, start: float) -> Bar:
        left, right = sorted((self.place(start), self.place(start + effect.shap)))
        risk = float(expit(start + effect.shap))
        return Bar(effect.label, effect.shap > 0, left, round(right - left, 2), risk)

    def ticks(self) -> list[tuple[float, str]]:
        """The roundest risks that fit without crowding."""
        ticks: list[tuple[float, str]] = []
        for risk in _TICKS:
            place = self.place(logit(risk))
            if 2 < place < 98 and all(abs(place - other) > _TICK_GAP for other, _ in ticks):
                ticks.append((place, f"{100 * risk:g}%"))
        return ticks


@dataclass(frozen=True)
class Plot:
    bars: list[Bar]
    base: float
    end: float
    ticks: list[tuple[float, str]]


def largest_first(effects: list[Effect]) -> list[Effect]:
    ordered = sorted(effects, key=lambda effect: -abs(effect.shap))
    if len(ordered) <= _MOST_BARS:
        return ordered
    rest = ordered[_MOST_BARS - 1 :]
    together = Effect(f"{len(rest)} other findings", sum(effect.shap for effect in rest))
    return [*ordered[: _MOST_BARS - 1], together]


def waterfall(base: float, effects: list[Effect]) -> Plot:
    """Each bar starts where the last one ended."""
    steps = base + np.cumsum([0, *(effect.shap for effect in effects)])
    axis = Axis.covering(steps)
    return Plot(_bars(axis, base, effects), axis.place(base), axis.place(steps[-1]), axis.ticks())


def force(base: float, effects: list[Effect]) -> Plot:
    """What raises the risk pushes from the left, what lowers it from the right."""
    end = base + sum(effect.shap for effect in effects)
    raising = [effect for effect in reversed(effects) if effect.shap > 0]
    lowering = [effect for effect in reversed(effects) if effect.shap < 0]
    left, right = (end - sum(effect.shap for effect in side) for side in (raising, lowering))
    axis = Axis.covering(np.array([left, right, base]))
    bars = _bars(axis, left, raising) + _bars(axis, right, lowering)
    return Plot(bars, axis.place(base), axis.place(end), axis.ticks())


def captions(bars: list[Bar]) -> list[Caption]:
    """Label the bars that are wide enough to matter, each in the first lane with room."""
    placed: list[Caption] = []
    spans: list[tuple[int, float, float]] = []
    for bar in sorted(bars, key=lambda bar: -bar.width):
        if bar.width < 4:
            break
        text = bar.label if len(bar.label) <= _LABEL_LETTERS else bar.label[:_LABEL_LETTERS] + "…"
        anchor, width = bar.left + bar.width / 2, _LETTER_WIDTH * len(text) + 1
        # Text runs outwards from its leader, so that it crosses no leader of a larger bar.
        left = min(max(anchor - width if bar.raises else anchor, 0), 100 - width)
        taken = {lane for lane, start, stop in spans if start < left + width and left < stop}
        lane = min(set(range(len(spans) + 1)) - taken)
        spans.append((lane, left, left + width))
        edge = left + width if bar.raises else left
        placed.append(Caption(text, bar.raises, round(anchor, 2), round(edge, 2), lane))
    return placed


def _bars(axis: Axis, start: float, effects: list[Effect]) -> list[Bar]:
    starts = start + np.cumsum([0, *(effect.shap for effect in effects)])
    return [axis.bar(effect, float(at)) for effect, at in zip(effects, starts, strict=False)]
