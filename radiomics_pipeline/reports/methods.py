"""What really ran, in sentences for a paper's Methods. Each is empty if its step did not run."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from models.comparators import INNER_FOLDS, LEARNERS
from models.pipeline import score_of
from models.rivals import ALTERNATIVES
from models.statistics.bootstrap import RESAMPLES
from radiomics_pipeline import __version__
from radiomics_pipeline.errors import counted, listed
from radiomics_pipeline.reports.wording import predictor_name
from radiomics_pipeline.training import Run

_POOLED = {
    "largest": "the largest lesion stood for the patient",
    "mean": "each feature was averaged over the patient's lesions",
    "max": "each feature's maximum over the patient's lesions was taken",
}


@dataclass(frozen=True)
class Methods:
    run: Run

    def paragraph(self) -> str:
        parts = (
            *(self.cohort, self.partition, self.preprocessing, self.features, self.scaling),
            *(self.agreement, self.selection, self.missing, self.imbalance, self.learner),
            *(self.thresholds, self.validation, self.rivals, self.reader, self.uncertainty),
            *(self.tests, self.explanation, self.software),
        )
        return " ".join(filter(None, (part() for part in parts)))

    def steps(self) -> pd.DataFrame:
        run, study = self.run, self.run.study
        imaging, data = run.model.imaging, run.training.data
        steps = [
            ("Images and masks" if imaging else "Table", True, False),
            ("Equalise", imaging and imaging.settings.setting.equalise, False),
            (f"{len(data.radiomics)} features", imaging, False),
            ("Z-score, t-test", data.radiomics, True),
            ("ICC filter", "second_reading" in data.repeats, True),
            ("mRMR", data.radiomics, True),
            ("LASSO score", data.radiomics, True),
            ("Boruta", study.selection.boruta, True),
            ("SMOTE", study.learner.smote, True),
            ("XGBoost", True, True),
            ("Calibrate", True, True),
            ("Risk and SHAP", True, False),
        ]
        return pd.DataFrame(
            [(name, learns) for name, ran, learns in steps if ran], columns=["step", "learns"]
        )

    def cohort(self) -> str:
        study, reference = self.run.study, self.run.model.reference
        unit = f"; {_POOLED[study.pool]}" if study.pool else ""
        return (
            f"{'The data were simulated. ' * study.simulated}The model was developed on "
            f"{counted(reference.rows, 'row')} of {counted(reference.patients, 'patient')}, of "
            f"which {reference.events:,} had the event ({study.outcome} = {study.event}){unit}."
        )

    def partition(self) -> str:
        test, tested = self.run.study.test, self.run.test_predictions
        if tested is None:
            return ""
        rules = [f"those whose {name} was {listed(levels)}" for name, levels in test.where.items()]
        rules += [f"those whose {name} was {day} or later" for name, day in test.since.items()]
        rules += [f"a random {test.share:.0%}, stratified by outcome"] * bool(test.share)
        return (
            f"A further {counted(tested['patient'].nunique(), 'patient')} "
            f"({[*rules, 'another cohort'][0]}; {counted(int(tested['outcome'].sum()), 'event')}) "
            "took no part in any fitting, and "
            "were scored once by the final model."
        )

    def preprocessing(self) -> str:
        imaging = self.run.model.imaging
        if imaging is None:
            return ""
        setting = imaging.settings.setting
        steps = [f"cropped to {setting.pad_distance} pixels around the lesion"] * setting.pre_crop
        steps += ["histogram-equalised within the lesion"] * setting.equalise
        bins = (
            f"into {setting.bin_count} bins"
            if setting.bin_count
            else f"at a width of {setting.bin_width:g}"
        )
        unit = "millimetres" if imaging.unit == "mm" else "pixels"
        done = ", ".join(["converted to grey", *steps])
        return f"Images were {done} and binned {bins}, without resampling; sizes are in {unit}."

    def features(self) -> str:
        imaging, names = self.run.model.imaging, self.run.training.data.radiomics
        if imaging is None:
            return ""
        classes = Counter(name.split("_")[1] for name in names)
        return (
            f"{len(names):,} features "
            f"({listed([f'{count} {name}' for name, count in classes.items()])}) were measured in "
            f"{imaging.dimensions}D with the definitions of pyradiomics 3.0.1, "
            f"on these images: {listed([name.lower() for name in imaging.settings.image_type])}."
        )

    def scaling(self) -> str:
        data = self.run.training.data
        scaled = "Constant or incomplete features were dropped, and the rest were z-scored."
        coded = "Clinical columns entered as they were, each category as one column."
        return " ".join([scaled] * bool(data.radiomics) + [coded] * bool(data.clinical))

    def agreement(self) -> str:
        if "feature_agreement" not in self.run.tables:
            return ""
        rows = self.run.tables["feature_agreement"]["rows"].iloc[0]
        return (
            f"A second reader outlined {rows} training cases, and only features with an ICC(2,1) "
            f"above {self.run.study.selection.icc_threshold:g} were eligible."
        )

    def selection(self) -> str:
        run, chosen = self.run, self.run.study.selection
        score, sentences = score_of(run.validated.pipeline), []
        if score is not None:
            left = score.funnel_
            rule = "least deviance" if chosen.lasso_rule == "min" else "one standard error"
            sentences.append(
                f"Of {left['DropInvalid']} valid features, {left.get('ModeratedTTest', 0)} passed "
                f"a moderated t-test (p < {chosen.t_test_alpha:g}); mRMR "
                f"({chosen.mrmr_criterion}) "
                f"kept {left.get('MRMRSelector', 0)}; and a logistic LASSO ({chosen.lasso_folds} "
                f"folds, {rule}) combined {left['LassoScore']} into a radiomics score, which "
                "later steps saw "
                f"cross-fitted over {chosen.cross_fitting_folds} folds."
            )
        names = listed([predictor_name(each.name) for each in run.model.steps.predictors], 30)
        offered = counted(len(run.tables["predictors"]), "candidate")
        lead = f"Of {offered}, Boruta kept" if chosen.boruta else "The predictors were"
        return " ".join([*sentences, f"{lead}: {names}."])

    def missing(self) -> str:
        gaps = int(self.run.tables["predictors"]["missing"].sum())
        if gaps == 0:
            return "No predictor had missing values."
        if self.run.study.learner.smote:
            return (
                f"{counted(gaps, 'missing value')} got the training fold's median or commonest "
                "level."
            )
        return f"{counted(gaps, 'missing value')} took a branch of their own in the trees."

    def imbalance(self) -> str:
        if not self.run.study.learner.smote:
            return "Classes were not rebalanced."
        return "SMOTE balanced only the rows that trees were grown on; real rows alone were scored."

    def learner(self) -> str:
        settings, model = self.run.study.learner, self.run.validated.pipeline["model"]
        prevalence = self.run.study.risk.prevalence
        moved = (
            f", and moved to a prevalence of {prevalence:.1%}, to which all figures are weighted"
            if prevalence
            else ""
        )
        return (
            f"XGBoost (learning rate {settings.learning_rate:g}) was tuned for log loss by "
            f"{settings.tuning_folds}-fold grid search over the depths {listed(settings.depths)} "
            f"and {listed(settings.rounds)} rounds, which chose {model.rounds_} trees of depth "
            f"{model.depth_}. Its log-odds were recalibrated on the inner held-out rows{moved}."
        )

    def thresholds(self) -> str:
        steps, risk = self.run.model.steps, self.run.study.risk
        cutoff = "fixed beforehand" if risk.cutoff else "the prevalence"
        groups = (
            "fixed beforehand" if risk.group_cutoffs else "from K-means on inner held-out risks"
        )
        low, high = steps.cutoffs
        return (
            f"A risk of {steps.threshold:.1%} ({cutoff}) or more counted as positive, and "
            f"{low:.1%} and {high:.1%} ({groups}) parted three risk groups."
        )

    def validation(self) -> str:
        folds = self.run.study.validation
        return (
            f"Every step that learns, cut-offs included, was refitted within {folds.repeats} "
            f"\N{MULTIPLICATION SIGN} {folds.folds}-fold stratified cross-validation, and every "
            "split kept a patient's rows together."
        )

    def rivals(self) -> str:
        names = self.run.validated.held_out.rivals
        simple = listed([name.lower() for name in names if name in ALTERNATIVES])
        others = listed(
            [
                name[0].lower() + name[1:] if name != "SVM" else name
                for name in names
                if name in LEARNERS
            ]
        )
        parts = [f"simpler models ({simple})"] * bool(simple)
        parts += [
            f"other learners on its predictors, each tuned and calibrated over {INNER_FOLDS} "
            f"inner folds ({others})"
        ] * bool(others)
        return (
            f"On the same folds it was compared with {' and with '.join(parts)}." if parts else ""
        )

    def reader(self) -> str:
        if "reader" not in self.run.tables:
            return ""
        return (
            f"It was compared with the reader's {self.run.study.reader} at that reader's "
            "specificity."
        )

    def uncertainty(self) -> str:
        widened = ", widened by the variation between the repeats"
        return (
            f"95% intervals are expanded percentiles of {RESAMPLES:,} resamples of patients"
            f"{widened * (self.run.study.validation.repeats > 1)}."
        )

    def tests(self) -> str:
        if not self.run.validated.held_out.rivals:
            return ""
        return "Differences in AUC were tested by paired resampling, with Holm's correction."

    def explanation(self) -> str:
        return "Predictions were explained by exact TreeSHAP."

    def software(self) -> str:
        study = self.run.study
        return (
            f"The analysis used radiomics-pipeline {__version__} (recipe {study.recipe}, seed "
            f"{study.seed})."
        )
