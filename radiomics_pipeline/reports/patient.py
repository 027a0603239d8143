"""A page for each patient, and their index."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from scipy.special import expit

from imaging.picture import Picture
from imaging.scan import Unit
from radiomics_pipeline.batch.case_task import Measured
from radiomics_pipeline.errors import CaseError
from radiomics_pipeline.model import Model
from radiomics_pipeline.reports import shap_layout
from radiomics_pipeline.reports.render import render
from radiomics_pipeline.reports.shap_layout import Effect
from radiomics_pipeline.reports.wording import feature_name, finding
from radiomics_pipeline.scoring import Scored

_MOST_FEATURES = 8
_WORTH_NAMING = 0.1  # log-odds


@dataclass(frozen=True)
class ScoreTerm:
    column: str
    name: str
    where: str
    value: float | None
    z_score: float | None
    contribution: float


@dataclass(frozen=True)
class FeatureMap:
    name: str
    where: str
    raises: bool
    overlay: bytes


class PatientPages:
    def __init__(self, model: Model, scored: Scored, simulated: bool) -> None:
        self._model, self._scored = model, scored
        self._shared = {"model": model, "simulated": simulated}
        self._clinical = scored.inputs[[each.name for each in model.steps.direct]].to_dict("list")
        self._features = model.steps.feature_values(scored.inputs)

    def page(self, row: int) -> str:
        case, notes, found = (
            self._scored.cohort.ids[row],
            self._scored.notes[row],
            self._scored.explanation,
        )
        if isinstance(notes, CaseError):
            return render("unscored.html", id=case, cause=notes.cause, **self._shared)
        base, effects = float(found.base[row]), self._effects(row)
        force = shap_layout.force(base, effects)
        picture = self._picture(row)
        return render(
            "patient.html",
            id=case,
            risk=float(found.risk[row]),
            group=str(found.group[row]),
            base_risk=float(expit(base)),
            swing=None if self._scored.swing is None else self._scored.swing[row].tolist(),
            warnings=notes,
            raising=[each.label for each in effects if each.shap > _WORTH_NAMING][:3],
            lowering=[each.label for each in effects if each.shap < -_WORTH_NAMING][:3],
            waterfall=shap_layout.waterfall(base, effects),
            force=force,
            captions=shap_layout.captions(force.bars),
            picture=picture,
            scale_bar=picture and scale_bar(picture),
            terms=self._score_terms(row),
            maps=self._maps(picture),
            **self._shared,
        )

    def index(self, file_names: list[str]) -> str:
        found = self._scored.explanation
        scored: list[dict[str, Any]] = []
        failed = []
        for row, (case, notes) in enumerate(
            zip(self._scored.cohort.ids, self._scored.notes, strict=True)
        ):
            if isinstance(notes, CaseError):
                failed.append({"id": case, "cause": notes.cause})
                continue
            scored.append(
                {
                    "id": case,
                    "link": quote(file_names[row]),
                    "risk": float(found.risk[row]),
                    "group": str(found.group[row]),
                    "main": self._effects(row)[0],
                    "warnings": notes,
                }
            )
        scored.sort(key=lambda entry: -entry["risk"])
        return render("index.html", scored=scored, failed=failed, **self._shared)

    def _effects(self, row: int) -> list[Effect]:
        steps, found = self._model.steps, self._scored.explanation
        effects = [
            Effect(
                finding(
                    each,
                    code if steps.is_score(each) else self._clinical[each.name][row],
                    self._model.profile.get(each.name),
                ),
                shap,
            )
            for each, code, shap in zip(
                steps.predictors, found.values[row].tolist(), found.shap[row].tolist(), strict=True
            )
        ]
        return shap_layout.largest_first(effects)

    def _picture(self, row: int) -> Picture | None:
        measurements = self._scored.measurements
        result = measurements.results[row] if measurements else None
        return result.picture if isinstance(result, Measured) else None

    def _maps(self, picture: Picture | None) -> list[FeatureMap]:
        if picture is None or (score := self._model.steps.score) is None:
            return []
        weights = dict(zip(score.features, score.weights, strict=True))
        return [
            FeatureMap(*feature_name(column), weights[column] > 0, overlay)
            for column, overlay in picture.overlays.items()
        ]

    def _score_terms(self, row: int) -> list[ScoreTerm]:
        """The score is linear, so its intercept and these terms add up to it."""
        score = self._model.steps.score
        if score is None:
            return []
        values = self._features[row]
        terms = [
            ScoreTerm(column, *feature_name(column), value, z_score, weight * z_score)
            for column, value, z_score, weight in zip(
                score.features, values, score.z_scores(values), score.weights, strict=True
            )
        ]
        terms.sort(key=lambda term: -abs(term.contribution))
        shown, rest = terms[:_MOST_FEATURES], terms[_MOST_FEATURES:]
        if len(rest) < 2:
            return terms
        together = sum(term.contribution for term in rest)
        return [*shown, ScoreTerm("", f"{len(rest)} other features", "", None, None, together)]


def scale_bar(picture: Picture) -> tuple[float, float] | None:
    """A round length in mm, and its percentage of the picture's width."""
    if picture.unit is not Unit.MILLIMETRE:
        return None
    width = picture.columns * picture.spacing[-1]
    length = max((mm for mm in (0.1, 0.5, 1, 2, 5, 10, 20, 50) if mm <= width / 3), default=None)
    return None if length is None else (length, round(100 * length / width, 2))
