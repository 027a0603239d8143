"""The items of CLEAR, METRICS and TRIPOD+AI, with what a run can say of each."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

import pandas as pd

from models.rivals import ACQUISITION, CLINICAL, SIZE
from radiomics_pipeline.analysis.performance import CROSS_VALIDATION, of_sample, rows_of
from radiomics_pipeline.errors import listed
from radiomics_pipeline.reports.methods import Methods
from radiomics_pipeline.reports.wording import interval, p_value, predictor_name
from radiomics_pipeline.training import Run

LISTS = ("CLEAR", "METRICS", "TRIPOD+AI")


class Status(StrEnum):
    FILLED = "filled"
    PARTLY = "author to complete"
    AUTHOR = "for the author"
    NOT_DONE = "not done"
    NO_IMAGES = "does not apply"


class Topic(NamedTuple):
    numbers: str  # in each of the LISTS, parted by bars
    words: str
    status: Status = Status.AUTHOR
    evidence: str = ""


_FOR_THE_AUTHOR = {
    "1 2 3 | | 1 2": "Title, abstract and keywords",
    "4 5 6 | | 3a 3b 3c 4": "Background, rationale and objectives",
    "7 | 1 |": "The checklist that was followed",
    "8 | | 17": "Ethical approval and consent",
    "10 | |": "Study design",
    "11 | 2 | 6b": "Eligibility",
    "13 | 4 | 5a 5b 6a": "Source, period and setting of the data",
    "14 | |": "Overlap with published data",
    "| | 6c": "Treatments",
    "| 5 |": "Whether the inputs exist in routine care",
    "18 | 3 | 8a": "The reference standard",
    "| | 8b 8c 9c": "Who assessed, and blinding",
    "| 7 |": "Time between imaging and outcome",
    "19 20 | 8 10 |": "Segmentation: method and operators",
    "| 9 |": "Quality of automatic segmentation, if any",
    "| 17 |": "Robustness of deep learning, if any",
    "49 50 52 | | 25 26": "Interpretation, related work and limitations",
    "51 | | 27a 27b 27c": "Practical use and further research",
    "| | 18a 18b 18c 18d": "Funding, interests, protocol and registration",
    "| | 19": "Involvement of patients and the public",
    "53 54 | 28 | 18e": "Availability of images and features",
}


def checklists(run: Run, methods: Methods) -> pd.DataFrame:
    """`checklist, item, topic, status, evidence`, in each checklist's own order."""
    topics = [*(Topic(*each) for each in _FOR_THE_AUTHOR.items()), *_from_the_run(run, methods)]
    records = []
    for place, name in enumerate(LISTS):
        items: dict[str, list[Topic]] = {}
        for topic in topics:
            for number in topic.numbers.split("|")[place].split():
                items.setdefault(number, []).append(topic)
        for number in sorted(items, key=lambda it: (int(re.sub(r"\D", "", it)), it)):
            own = items[number]
            statuses = {each.status for each in own}
            evidence = (it.evidence or f"{it.words}: {it.status}." * (len(own) > 1) for it in own)
            status = statuses.pop() if len(statuses) == 1 else Status.PARTLY
            topic_words = "; ".join(each.words for each in own)
            records.append((name, number, topic_words, status.value, " ".join(evidence)))
    return pd.DataFrame(records, columns=["checklist", "item", "topic", "status", "evidence"])


def _from_the_run(run: Run, methods: Methods) -> Iterator[Topic]:
    tables, has_images = run.tables, bool(run.training.data.measured)
    results = of_sample(tables, CROSS_VALIDATION).to_dict("index")
    rivals = {row["model"]: row for row in rows_of(tables, "comparison", CROSS_VALIDATION)}
    size = tables["sample_size"].sort_values("needed").iloc[-1]
    grouped = [*dict.fromkeys(row["column"] for row in rows_of(tables, "subgroups"))]
    centres, scanners = run.training.context.centre, run.training.context.scanner

    def topic(
        numbers: str, words: str, evidence: str, *, partly: bool = False, images: bool = False
    ) -> Topic:
        if images and not has_images:
            return Topic(numbers, words, Status.NO_IMAGES)
        status = Status.NOT_DONE if not evidence else Status.PARTLY if partly else Status.FILLED
        return Topic(numbers, words, status, evidence)

    def gain(name: str) -> str:
        if name not in rivals:
            return ""
        return f"AUC less that of {name.lower()}: {interval(rivals[name], 'gain', '+.3f')}."

    def see(name: str, words: str) -> str:
        return f"{words} (tables/{name}.csv)." if len(tables.get(name, ())) else ""

    needed = (
        f"{size['patients']:,} patients and {size['events']:,} with the event; {size['needed']:,} "
        f"needed for {size['parameters']} parameters."
    )
    shortcuts = (
        [f"Acquisition alone: AUC {interval(rivals[ACQUISITION], 'auc')}."]
        if ACQUISITION in rivals
        else []
    )
    shortcuts += [
        f"{row['space']} by {row['by']}: p {p_value(row['p'])}."
        for row in rows_of(tables, "pca_test")
    ]
    shortcuts += filter(None, [methods.harmonisation()])
    makes = listed(
        [level for _, column in scanners.items() for level in column.dropna().unique()], 6
    )
    candidates = listed([*map(predictor_name, tables["predictors"]["predictor"])], 30)
    slope, intercept = (interval(results[f"calibration_{it}"]) for it in ("slope", "intercept"))
    external = methods.partition() + " " + see("baseline_test", "The cohorts are compared")

    yield topic("9 | | 10", "Sample size", needed, partly=True)
    yield topic("| 16 |", "Model size for the data", needed, partly=True)
    yield topic("12 | |", "Technical flowchart", "figures/pipeline.svg.")
    yield topic(
        "15 | 18 | 12a", "Data partition", f"{methods.partition()} {methods.validation()}".strip()
    )
    yield topic(
        "16 | 6 |",
        "Imaging protocol",
        f"Scanners: {makes or 'not recorded'}. Pixel size is in the baseline table.",
        partly=True,
        images=True,
    )
    yield topic("17 | | 9a 9b", "Predictors", f"Candidates: {candidates}.", partly=True)
    yield topic(
        "21 | 11 | 7",
        "Preparation and quality control",
        f"{methods.preprocessing()} {see('flow', 'Rows left out are counted')}".strip(),
        partly=True,
    )
    yield topic(
        "22 23 24 | |",
        "Resampling, discretisation and image types",
        f"{methods.preprocessing()} study.yaml lists the filters.",
        images=True,
    )
    yield topic(
        "25 | 12 |",
        "Extraction software",
        f"{methods.software()} Its values are pyradiomics'.",
        partly=True,
        images=True,
    )
    yield topic(
        "26 27 28 | 13 |", "Feature classes, number and parameters", methods.features(), images=True
    )
    yield topic("29 | | 11", "Missing data", methods.missing(), partly=True)
    yield topic("30 | | 13", "Class imbalance", methods.imbalance(), partly=True)
    yield topic("31 | 14 |", "Feature reliability", methods.reliability(), images=True)
    yield topic("32 | | 12b", "Scaling and coding of predictors", methods.scaling())
    yield topic("33 | 15 |", "Feature selection", methods.selection())
    yield topic("34 35 37 | | 12c", "Algorithm and tuning", methods.learner(), partly=True)
    yield topic("36 | 19 |", "Confounders", " ".join(shortcuts), partly=True)
    yield topic("38 | 26 | 12c", "Internal validation", methods.validation())
    yield topic(
        "38 | 27 | 16", "External validation", external * (len(run.cohorts) > 1), partly=True
    )
    yield topic(
        "39 | 20 | 12e",
        "Performance measures",
        see("performance", "Discrimination, calibration and classification")
        + " Net benefit is in the decision curve.",
        partly=True,
    )
    yield topic("40 | 21 | 23a", "Uncertainty", methods.uncertainty())
    yield topic(
        "| 22 | 12e",
        "Calibration",
        f"Slope {slope}; intercept {intercept}; Brier score "
        f"{interval(results['brier'], form='.3f')}.",
    )
    yield topic("41 | | 12e", "Statistical comparison", methods.tests())
    yield topic("42 48 | 24 |", "Added value over clinical data", gain(CLINICAL), images=True)
    yield topic(
        "| 25 |", "Added value over a simple model", gain(SIZE) or gain("Logistic regression")
    )
    yield topic(
        "| 23 |",
        "Added value over one modality",
        "One image type was used.",
        partly=True,
        images=True,
    )
    yield topic("43 | |", "Explainability", methods.explanation())
    yield topic(
        "| | 12d 23b",
        "Heterogeneity across centres",
        see("subgroups", "Results by centre") * bool(set(centres) & set(grouped)),
    )
    yield topic("| | 12f 24", "Model updating", "")
    yield topic("| | 12g", "How predictions are made", "radpipe predict applies model.zip.")
    yield topic(
        "| | 14",
        "Fairness",
        see("subgroups", f"Results by {listed([*map(predictor_name, grouped)])}"),
        partly=True,
    )
    yield topic("| | 15", "Model output and cut-offs", methods.thresholds(), partly=True)
    yield topic(
        "44 | | 20b 20c", "Baseline characteristics", see("baseline", "By outcome"), partly=True
    )
    yield topic(
        "45 | | 20a",
        "Flow of participants",
        "figures/flow.svg, from the cohort table onwards.",
        partly=True,
    )
    yield topic(
        "| | 21",
        "Patients and events analysed",
        f"{methods.cohort()} {methods.partition()}".strip(),
    )
    yield topic(
        "46 | |",
        "Feature statistics",
        see("volcano", "Each feature's difference and p"),
        images=True,
    )
    yield topic("47 | | 23a", "Performance", f"Cross-validated AUC {interval(results['auc'])}.")
    is_supplied = run.model.is_supplied or run.study.selection.selector is not None
    yield topic(
        "55 56 | 29 | 18f",
        "Availability of settings and code",
        f"study.yaml holds every setting{' but those of your own estimators' * is_supplied}.",
        partly=True,
    )
    yield topic(
        "57 58 | 30 | 22",
        "Availability of the model",
        f"model.zip holds it. {run.model.privacy_note}"
        if run.model.privacy_note
        else "model.zip holds it, with no patient's row.",
        partly=True,
    )
