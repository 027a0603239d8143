"""Central line-associated bloodstream infections, from cultures."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import polars as pl

from radiomics_pipeline.console import say
from radiomics_pipeline.errors import listed
from radiomics_pipeline.records.codes import matches
from radiomics_pipeline.records.episodes import Episodes
from radiomics_pipeline.records.loading import Records
from radiomics_pipeline.records.settings import DAY, seconds

BLOOD, ELSEWHERE, NEUTROPHILS = "blood_culture", "other_culture", "neutrophils"
GRAFT_DISEASE = "graft_versus_host"

Record = dict[str, Any]


def infections(records: Records, episodes: Episodes) -> pl.DataFrame:
    """The cultures that date one, with their `evidence`. The others are counted by reason."""
    blood = _positive(records, BLOOD)
    within = episodes.holding(blood["patient"].to_numpy(), blood["time"].to_numpy())
    blood = blood.with_columns(has_line=within >= 0)
    others = [_positive(records, ELSEWHERE), records[NEUTROPHILS], records[GRAFT_DISEASE]]
    cultures, *related = (
        _by_patient(it.filter(pl.col("patient").is_in(blood["patient"].implode())))
        for it in (blood, *others)
    )
    verdicts = [
        verdict
        for patient, own in cultures.items()
        for verdict in _verdicts(records, own, *(it[patient] for it in related))
    ]
    judged = blood.hstack(
        pl.DataFrame(verdicts, {"reason": pl.String, "evidence": pl.String}, orient="row")
    )
    for (reason,), own in judged.drop_nulls("reason").group_by("reason"):
        records.tally.count(f"positive, but {reason}", BLOOD, own)
    found = judged.filter(pl.col("reason").is_null())
    if len(found):  # an unusual way to say "no growth" would show here
        organisms = found["text"].value_counts().sort("count", "text", descending=[True, False])
        say(f"Infections by {listed([f'{it} ({n})' for it, n in organisms.iter_rows()], 50)}")
    return found


def _positive(records: Records, name: str) -> pl.DataFrame:
    """A culture's value is its organism."""
    cultures, no_growth = records[name], records.windowing.infection.no_growth
    grown = [it for it in cultures["text"].unique().drop_nulls() if not matches(it, no_growth)]
    return cultures.filter(pl.col("text").is_in(grown)).sort("patient", "time", "source", "row")


def _by_patient(records: pl.DataFrame) -> defaultdict[int, list[Record]]:
    found = defaultdict(list)
    for record in records.iter_rows(named=True):
        found[record["patient"]].append(record)
    return found


def _verdicts(
    records: Records,
    cultures: list[Record],
    elsewhere: list[Record],
    neutrophils: list[Record],
    graft_disease: list[Record],
) -> Iterator[tuple[str | None, str | None]]:
    """For each of one patient's cultures, why it is none; or else the evidence that it is one."""
    rules, confirmed = records.windowing.infection, list[Record]()
    for culture in cultures:
        organism, time, stay = culture["text"], culture["time"], culture["in_stay"]
        second = []
        if is_commensal := matches(organism, rules.commensals):
            second = _alike(culture, cultures, 1, seconds(rules.commensals_within))[:1]
        low = {
            it["time"] // DAY
            for it in neutrophils
            if it["number"] < rules.neutropenia_below
            and abs(it["time"] - time) <= seconds(rules.neutropenia_within)
        }
        is_injured = len(low) > 1 or any(
            0 <= time - it["time"] <= 365 * DAY for it in graft_disease
        )
        reasons = {
            "a repeat of an infection": _alike(
                culture, confirmed, -seconds(rules.repeat_within), 0
            ),
            "a skin commensal in one sample": is_commensal and not second,
            "outside every stay": stay < 0,
            "present on admission": time - records.stays.start[stay]
            < seconds(rules.after_admission),
            "without a central line": not culture["has_line"],
            "secondary to another site": _alike(
                culture, elsewhere, -seconds(rules.secondary_before), seconds(rules.secondary_after)
            ),
            "from mucosal barrier injury": is_injured and matches(organism, rules.intestinal),
        }
        reason = next((name for name, holds in reasons.items() if holds), None)
        if reason not in list(reasons)[:2]:
            confirmed.append(culture)
        yield reason, None if reason else "; ".join(map(records.cited, [culture, *second]))


def _alike(culture: Record, others: list[Record], earliest: int, latest: int) -> list[Record]:
    """Those of the same organism, so many seconds later."""
    return [
        it
        for it in others
        if it["text"].casefold() == culture["text"].casefold()
        and earliest <= it["time"] - culture["time"] <= latest
    ]
