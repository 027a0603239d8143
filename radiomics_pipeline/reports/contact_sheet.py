"""Every outline on its cropped image, flagged cases first."""

from radiomics_pipeline.batch.measuring import Measurements
from radiomics_pipeline.errors import CaseError
from radiomics_pipeline.reports.render import render


def contact_sheet(measurements: Measurements | None, other_problems: int, simulated: bool) -> str:
    by_status: dict[str, list[dict[str, object]]] = {"failed": [], "warning": [], "ok": []}
    cases = zip(measurements.cohort.ids, measurements.results, strict=True) if measurements else ()
    for case, result in cases:
        if isinstance(result, CaseError):
            by_status["failed"].append({"id": case, "picture": None, "notes": [result.cause]})
        else:
            tile: dict[str, object] = {
                "id": case,
                "picture": result.picture,
                "notes": result.warnings,
            }
            by_status["warning" if result.warnings else "ok"].append(tile)
    return render(
        "contact_sheet.html", cases=by_status, problems=other_problems, simulated=simulated
    )
