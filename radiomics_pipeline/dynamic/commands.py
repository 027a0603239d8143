"""What each command does for a study by landmarks."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from models.landmarks.boosters import has_cuda
from models.risk_groups import GROUPS
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say
from radiomics_pipeline.dynamic import cohort as landmarks
from radiomics_pipeline.dynamic.alerts import Scored
from radiomics_pipeline.dynamic.cohort import FEWEST_EVENTS, Part, followed, read_landmarks
from radiomics_pipeline.dynamic.model import LandmarkModel
from radiomics_pipeline.dynamic.training import LandmarkRun, evaluate_on, train_on
from radiomics_pipeline.errors import InputError, Problems, counted, listed
from radiomics_pipeline.inputs.resolution import resolve_study
from radiomics_pipeline.inputs.study import CohortLike, StrPath, Study
from radiomics_pipeline.outputs import result_folders
from radiomics_pipeline.outputs.files import check_outputs, file_stems, write_file
from radiomics_pipeline.outputs.tables import check_table_output, write_table
from radiomics_pipeline.records.settings import Moment
from radiomics_pipeline.records.stay_cohort import Windowed
from radiomics_pipeline.records.studies import like_training, windowing_of
from radiomics_pipeline.reports import landmarks as pages
from radiomics_pipeline.reports.wording import auc_sentence
from radiomics_pipeline.training import in_workers

_NO_CUDA = (
    "`device: cuda` needs XGBoost's GPU build, and the CPU build is installed. Run "
    "`pip uninstall -y xgboost-cpu xgboost && pip install xgboost`, or set `device: cpu`."
)


def train(
    cohort: CohortLike,
    test: CohortLike | None,
    study: Study,
    files: list[Path],
    output: StrPath | None,
    workers: Workers,
) -> LandmarkRun:
    landmarks.refuse_other_settings(study)
    if study.landmarks.device == "cuda" and not has_cuda():
        raise InputError(_NO_CUDA)
    table, windowed = read_landmarks(study, cohort)
    study, read = study.model_copy(update=dict(windowed.windowing)), [windowed]
    study, training, tested = landmarks.split(followed(table), study)
    del table
    study = landmarks.resolved(study, training.table.features)
    if study.test.cohort is not None:
        tested, windowed, more = _test_cohort(
            study.test.cohort if test is None else test, study, training
        )
        read, files = [*read, windowed], [*files, *more]
    if output is not None:
        result_folders.RUN.check(
            Path(output), [*files, *(it for each in read for it in each.files)]
        )
    say(
        f"Event: {study.windows.causes[0]}, in "
        f"{counted(training.outcomes.patients_with_event, 'training patient')}"
    )
    say(f"Predictors: {listed(study.predictors or (), 100)}")

    run = train_on(training, tested, study, read, in_workers(workers, "Fitting"))
    say(auc_sentence("Cross-validated", run.metrics["cross_validation"]))
    if tested is not None:
        say(auc_sentence("Test", run.metrics["test"]))
    if output is not None:
        report = pages.of_run(run, in_workers(workers, "Drawing"))
        further = [] if tested is None else [tested.table.whole()]
        result_folders.write_run(run, report, further, Path(output))
        say(f"Open {Path(output, 'report.html')}")
    return run


def check(cohort: CohortLike, study: Study) -> tuple[pd.DataFrame, list[str]]:
    """Each episode's status, and what would stop `train`."""
    table, windowed = read_landmarks(study, cohort)
    problems = Problems()
    with problems.noting():
        landmarks.refuse_other_settings(study)
    with problems.noting():
        study, training, _ = landmarks.split(
            followed(table), study.model_copy(update=dict(windowed.windowing))
        )
        landmarks.resolved(study, training.table.features)
    for message in problems.messages:
        say(f"Problem: {message}")
    return table.described[["ID"]].drop_duplicates().assign(
        status="ok", message=""
    ), problems.messages


def _test_cohort(
    given: CohortLike, study: Study, training: Part
) -> tuple[Part, Windowed, list[Path]]:
    own, files = resolve_study(given)
    table, windowed = read_landmarks(like_training(own, windowing_of(study), given), given)
    ours, theirs = (set(it.described["patient"].unique()) for it in (training.table, table))
    if shared := sorted(ours & theirs):
        raise InputError(
            f"The training and test records both have the patients {listed(shared, 5)}. Exclude "
            "them from one or, if they are different people, give them different IDs."
        )
    return Part(followed(table)).require(FEWEST_EVENTS, "test"), windowed, files


def evaluate(
    model: LandmarkModel,
    cohort: CohortLike,
    study: Study,
    files: list[Path],
    output: StrPath | None,
    workers: Workers,
) -> LandmarkRun:
    landmarks.refuse_other_settings(study)
    study = _as_trained(study, model, cohort)
    table, windowed = read_landmarks(study, cohort)
    if output is not None:
        result_folders.EVALUATION.check(Path(output), [*files, *windowed.files])
    found = evaluate_on(
        Part(followed(table)).require(FEWEST_EVENTS, "test"), model, study, windowed
    )
    say(auc_sentence("External", found.metrics["test"]))
    if output is not None:
        result_folders.write_evaluation(
            found, pages.of_run(found, in_workers(workers, "Drawing")), Path(output)
        )
        say(f"Open {Path(output, 'report.html')}")
    return found


def predict(
    model: LandmarkModel,
    cohort: CohortLike,
    study: Study,
    files: list[Path],
    output: StrPath | None,
    workers: Workers,
    at: Moment | None,
    all_days: bool,
) -> pd.DataFrame:
    study = _as_trained(study, model, cohort)
    table, windowed = read_landmarks(study, cohort, labelled=False, at=at)
    if output is not None:
        check_table_output(Path(output), [*files, *windowed.files])
    if not all_days:
        table = table.rows(np.isin(table.episodes, table.episodes[table.is_current]))
    scored = Scored.of(model, table, windowed)
    chosen = np.flatnonzero(table.is_current | all_days)
    if not all_days:
        chosen = chosen[np.argsort(-scored.risk[chosen], kind="stable")]
    found = scored.listed(chosen, scored.explained(chosen, workers))
    if all_days or len(found):
        counts = found["risk_group"].value_counts()
        groups = ", ".join(f"{counts.get(it, 0):,} {it}" for it in reversed(GROUPS))
        say(f"Risks at {counted(len(found), 'landmark')} up to {found['time'].max()}: {groups}")
    else:
        say("No episode is open then. Name an earlier time with --at, or give --all-days")
    if output is not None:
        write_table(found, Path(output))
        say(f"Wrote {output}{' (from simulated data)' * study.simulated}")
    return found


def report(
    model: LandmarkModel,
    cohort: CohortLike,
    study: Study,
    files: list[Path],
    output: StrPath,
    workers: Workers,
    at: Moment | None,
) -> pd.DataFrame:
    study = _as_trained(study, model, cohort)
    table, windowed = read_landmarks(study, cohort, labelled=False, at=at)
    if at is not None:
        table = table.rows(np.isin(table.episodes, table.episodes[table.is_current]))
    last = np.flatnonzero(np.diff(table.episodes, append=-1) != 0)
    index = Path(output, "index.html")
    paths = [
        Path(output, f"{it}.html") for it in file_stems(table.described["ID"].iloc[last].tolist())
    ]
    check_outputs([index, *paths], [*files, *windowed.files])
    scored = Scored.of(replace(model, simulated=study.simulated), table, windowed)
    explained = []
    for path, (page, values) in zip(paths, pages.of_episodes(scored, workers), strict=True):
        write_file(path, page)
        explained.append(values)
    found = scored.listed(
        last, np.reshape(explained, (len(last), 1 + len(model.steps.encoding.predictors)))
    )
    write_file(index, pages.index(scored, last, found, [it.name for it in paths]))
    say(f"Wrote {counted(len(paths), 'page')}. Open {index}")
    return found


def _as_trained(study: Study, model: LandmarkModel, cohort: CohortLike) -> Study:
    simulated = {"simulated": model.simulated or study.simulated, "outcome": None}
    return like_training(study, model.windowing, cohort).model_copy(update=simulated)
