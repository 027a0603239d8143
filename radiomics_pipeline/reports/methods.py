"""What really ran, in sentences for a paper's Methods. Each is empty if its step did not run."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from models.black_box import BlackBox
from models.pipeline import score_of
from models.rivals import ALTERNATIVES
from models.search import INNER_FOLDS
from models.statistics.bootstrap import RESAMPLES
from radiomics_pipeline import __version__
from radiomics_pipeline.analysis.performance import rows_of
from radiomics_pipeline.analysis.selection import point_in_words
from radiomics_pipeline.errors import counted, listed
from radiomics_pipeline.reports.wording import predictor_name, windows_in_words
from radiomics_pipeline.training import Run
from selection.agreement import AgreementFilter
from selection.moderated_t import ModeratedTTest
from selection.score import RadiomicsScore
from selection.stability import StabilityFilter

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
            *(self.cohort, self.partition, self.preprocessing, self.features, self.descriptors),
            *(self.harmonisation, self.scaling),
            *(self.reliability, self.selection, self.missing, self.imbalance, self.learner),
            *(self.thresholds, self.validation, self.rivals, self.reader, self.uncertainty),
            *(self.tests, self.explanation, self.software),
        )
        return " ".join(filter(None, (part() for part in parts)))

    def steps(self) -> pd.DataFrame:
        run, study = self.run, self.run.study
        imaging, data = run.model.imaging, run.training.data
        learner = "XGBoost and ridge" if study.learner.linear_share else "XGBoost"
        if own := [row["learner"] for row in rows_of(run.tables, "candidates")]:
            learner = own[0] if len(own) == 1 else f"Best of {len(own)} learners"
        steps = [
            ("Images and masks" if imaging else "Table", True, False),
            ("Equalise", imaging and imaging.settings.setting.equalise, False),
            (f"{len(data.radiomics)} features", data.radiomics, False),
            ("ComBat", study.harmonise, True),
            ("Stability filter", data.changes and data.radiomics, True),
            ("Z-score, t-test", data.radiomics, True),
            ("ICC filter", "second_reading" in data.repeats, True),
            ("mRMR", data.radiomics, True),
            ("LASSO score", data.radiomics, True),
            ("Boruta", "boruta" in run.validated.pipeline.named_steps, True),
            ("Supplied selector", study.selection.selector is not None, True),
            ("Forest imputer", study.learner.imputer == "forest", True),
            (self._sampler, study.learner.smote, True),
            (learner, True, True),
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
        ) + (f" {windows_in_words(study)}" if study.records else "")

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
        resampled = setting.pixel_size and imaging.unit == "mm" and imaging.dimensions == 2
        steps = [
            f"normalised to mean 0 and standard deviation {setting.normalize_scale:g}"
            + f" (clipped at {setting.remove_outliers or 0:g} of those)"
            * bool(setting.remove_outliers)
        ] * setting.normalize
        if spacing := setting.resampled_pixel_spacing:
            sides = " x ".join(
                f"{it:g}" if it else "unchanged" for it in spacing[: imaging.dimensions]
            )
            steps += [f"resampled to a spacing of {sides} ({setting.interpolator})"]
        else:
            steps += [
                f"resampled to pixels of {setting.pixel_size:g} mm"
                if resampled
                else "not resampled"
            ]
        steps += [f"cropped to {setting.pad_distance} pixels around the lesion"] * setting.pre_crop
        steps += ["histogram-equalised within the lesion"] * setting.equalise
        if limits := sorted(setting.resegment_range or ()):
            kept = " to ".join(f"{it:g}" for it in limits) + " and above" * (len(limits) == 1)
            steps += [f"resegmented to {kept} ({setting.resegment_mode})"]
        bins = (
            f"into {setting.bin_count} bins"
            if setting.bin_count
            else f"at a width of {setting.bin_width:g}"
        )
        unit = "millimetres" if imaging.unit == "mm" else "pixels"
        done = ", ".join(["converted to grey", *steps])
        return f"Images were {done} and binned {bins}; sizes are in {unit}."

    def features(self) -> str:
        imaging, names = self.run.model.imaging, self.run.training.data.radiomics
        if imaging is None or not names:
            return f"{counted(len(names), 'radiomics feature')} came with the table." * bool(names)
        regions = listed(["the lesion", *imaging.settings.setting.region_texts])
        standard = "IBSI" if imaging.settings.setting.ibsi else "pyradiomics 3.0.1"
        classes = Counter(name.split("_")[1] for name in names)
        return (
            f"{len(names):,} features "
            f"({listed([f'{count} {name}' for name, count in classes.items()])}) were measured in "
            f"{imaging.dimensions}D with the definitions of {standard}, in {regions}, "
            f"on these images: {listed([name.lower() for name in imaging.settings.image_type])}."
        )

    def scaling(self) -> str:
        data = self.run.training.data
        scaled = "Constant or incomplete features were dropped, and the rest were z-scored."
        coded = "Clinical columns entered as they were, each category as one column."
        if self.run.study.learner.is_contest:
            coded = "Each category became indicators and, save for trees, each number a z-score."
        return " ".join([scaled] * bool(data.radiomics) + [coded] * bool(data.clinical))

    def descriptors(self) -> str:
        count = len(self.run.training.data.descriptors)
        kinds = (
            "(each held to its own direction of effect) of the outline, margin, echoes and "
            "posterior features"
        )
        return f"{counted(count, 'sonographic descriptor')} {kinds} joined the candidates." * bool(
            count
        )

    def harmonisation(self) -> str:
        by = self.run.study.harmonise
        rule = f"an unseen {by} was left unadjusted"
        return (
            f"Features were harmonised by {by} with ComBat, without covariates; {rule}."
            if by
            else ""
        )

    def reliability(self) -> str:
        data, tables, sentences = self.run.training.data, self.run.tables, []
        if data.changes:
            sentences.append(
                f"Each image was measured again under seeded changes ({listed(data.changes)})."
            )
        if "feature_agreement" in tables:
            rows = tables["feature_agreement"]["rows"].iloc[0]
            sentences.append(f"A second reader outlined {rows} training cases.")
        return " ".join(sentences)

    def selection(self) -> str:
        run, chosen, sentences = self.run, self.run.study.selection, []
        if (score := score_of(run.validated.pipeline)) is not None:
            rule = "least deviance" if chosen.lasso_rule == "min" else "one standard error"
            steps = [f"{score.funnel_['DropInvalid']} features were valid", *self._filters(score)]
            sentences.append(
                f"In the final model, {'; '.join(steps)}; mRMR ({chosen.mrmr_criterion}) kept "
                f"{score.funnel_.get('MRMRSelector', 0)}; and a logistic LASSO "
                f"({chosen.lasso_folds} folds, {rule}) combined {score.funnel_['LassoScore']} "
                "into a radiomics score, which "
                f"later steps saw cross-fitted over {chosen.cross_fitting_folds} folds."
            )
        names = listed([predictor_name(each.name) for each in run.model.steps.predictors], 30)
        decisions = run.tables["predictors"]["boruta"]
        lead = f"Of {counted(len(decisions), 'candidate')}, Boruta kept"
        with_boruta = "boruta" in run.validated.pipeline.named_steps
        if with_boruta and (percentile := run.validated.pipeline["boruta"].percentile) < 100:
            lead = lead.replace(
                "Boruta", f"Boruta (against percentile {percentile} of the shadows)"
            )
        if (decisions == "rejected").all():
            lead += " none, so the most important was used"
        if not with_boruta:
            lead = (
                "The predictors were"
                if chosen.selector is None
                else f"{type(chosen.selector).__name__} kept"
            )
        return " ".join([*sentences, f"{lead}: {names}."])

    def _filters(self, score: RadiomicsScore) -> Iterator[str]:
        for _, step in score.chain_.steps:
            if isinstance(step, StabilityFilter):
                passed = step.concordance_.min(axis=0) > step.threshold
                rule = f"had a concordance above {step.threshold:g} under every change"
            elif isinstance(step, ModeratedTTest):
                passed, rule = (
                    step.pvalues_ < step.alpha,
                    f"passed a moderated t-test (p < {step.alpha:g})",
                )
            elif isinstance(step, AgreementFilter):
                passed, rule = (
                    step.icc_ > step.threshold,
                    f"had an ICC(2,1) above {step.threshold:g}",
                )
            else:
                continue
            yield f"{passed.sum()} {rule}" if passed.any() else f"none {rule}, so the best was kept"

    def missing(self) -> str:
        gaps = int(self.run.tables["predictors"]["missing"].sum())
        if gaps == 0:
            return "No predictor had missing values in training."
        values = f"In training, {counted(gaps, 'missing value')}"
        learner = self.run.study.learner
        if learner.imputer == "forest":
            kept = len(self.run.validated.pipeline["impute"].imputation_.sweeps)
            sweeps = (
                counted(kept, "sweep")
                if kept
                else "no sweep helped, so a column got one forest if that beat its mean or mode"
            )
            return (
                f"{values} were imputed by missForestPredict ({learner.imputer_trees} trees, "
                f"{sweeps})."
            )
        if learner.smote or learner.is_contest:
            kept = "xgboost_with_gaps" in learner.candidates and not learner.smote
            but = (
                ", except that XGBoost with gaps kept sent a missing number down its own branch"
                * kept
            )
            return f"{values} got the training fold's median or commonest level{but}."
        return f"{values} took a separate branch in the trees."

    def imbalance(self) -> str:
        if not self.run.study.learner.smote:
            return "Classes were not rebalanced."
        return (
            f"{self._sampler} balanced only the rows that a learner was fitted to; real rows "
            "alone were scored."
        )

    @property
    def _sampler(self) -> str:
        return "SMOTEENN" if self.run.study.learner.enn else "SMOTE"

    def _contest(self) -> str:
        settings, model = self.run.study.learner, self.run.validated.pipeline["model"]
        titles, winner = [each.learner.title for each in model.tuned_], model.winner_
        if not settings.candidates:
            return f"{titles[0]} was fitted as supplied, without tuning. "
        search = "grid search"
        if any(each.fitness is not None for each in model.tuned_):
            genetic = (
                f"a genetic algorithm ({settings.population} individuals, {settings.generations} "
                "generations)"
            )
            search = genetic if len(titles) == 1 else f"grid search or, for the SVM, {genetic}"
        limits = [
            f"{it.learner.title} took at most {it.learner.most_rows:,} rows. "
            for it in model.tuned_
            if it.learner.is_capped(len(self.run.training.ids), settings.smote)
        ]
        return (
            f"{listed(titles, 20)} {'were' if len(titles) > 1 else 'was'} tuned for "
            f"{'AUC' if model.by_auc else 'log loss'} on {settings.tuning_folds} inner folds by "
            f"{search}, which chose {winner.learner.title} "
            f"({point_in_words(winner.point) or 'as supplied'}). "
            f"{'Each outer fold chose anew. ' * (len(titles) > 1)}{''.join(limits)}"
        )

    def learner(self) -> str:
        settings, model = self.run.study.learner, self.run.validated.pipeline["model"]
        prevalence = self.run.study.risk.prevalence
        moved = (
            f", and moved to a prevalence of {prevalence:.1%}, to which all figures are weighted"
            if prevalence
            else ""
        )
        if settings.is_contest:
            return (
                f"{self._contest()}Its margins were calibrated on the inner held-out rows{moved}."
            )
        share, has_copies = model.linear_share_, self.run.training.data.changes
        averaged = (
            "averaged with a ridge regression's "
            f"({'on normal scores, ' * settings.for_tables}weight "
            f"{share:g}) and " * bool(share)
        )
        copies = "It also trained on the changed copies, each in its patient's fold. " * bool(
            has_copies and self.run.study.trains_on_copies
        )
        return (
            f"XGBoost (learning rate {settings.learning_rate:g}) was tuned for log loss by "
            f"{settings.tuning_folds}-fold grid search over the depths {listed(settings.depths)} "
            f"and {listed(settings.rounds)} rounds, which chose {model.rounds_} trees of depth "
            f"{model.depth_}. {copies}Its log-odds were {averaged}recalibrated on the inner "
            f"held-out rows{moved}."
        )

    def thresholds(self) -> str:
        steps, risk = self.run.model.steps, self.run.study.risk
        cutoff = "fixed beforehand" if risk.cutoff else "the prevalence"
        if risk.sensitivity and not risk.cutoff:
            cutoff = f"which found {risk.sensitivity:.0%} of the events in inner held-out rows"
        groups = (
            "fixed beforehand" if risk.group_cutoffs else "from K-means on inner held-out risks"
        )
        low, high = steps.cutoffs
        return (
            f"A risk of {steps.threshold:.1%} ({cutoff}) or more counted as positive, and "
            f"{low:.1%} and {high:.1%} ({groups}) parted three risk groups."
        )

    def validation(self) -> str:
        folds, count = self.run.study.validation, len(self.run.validated.folds)
        design = (
            f"{folds.repeats} \N{MULTIPLICATION SIGN} {folds.folds}-fold stratified "
            "cross-validation"
        )
        if folds.leave_one_centre_out:
            design = f"a cross-validation whose {count} folds each held out whole centres"
        return (
            f"Every step that learns was refitted within {design}, and every split kept a "
            "patient's rows together."
        )

    def rivals(self) -> str:
        names = self.run.validated.held_out.rivals
        simple = listed([name.lower() for name in names if name in ALTERNATIVES])
        others = listed([name for name in names if name not in ALTERNATIVES], 20)
        is_contest = len(rows_of(self.run.tables, "candidates")) > 1
        parts = [f"simpler models ({simple})"] * bool(simple)
        parts += [
            f"other learners on its predictors, each tuned and calibrated over "
            f"{self.run.study.learner.tuning_folds if is_contest else INNER_FOLDS} "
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
            f"{widened * (len(self.run.validated.held_out.risks) > 1)}."
        )

    def tests(self) -> str:
        if not self.run.validated.held_out.rivals:
            return ""
        return "Differences in AUC were tested by paired resampling, with Holm's correction."

    def explanation(self) -> str:
        if isinstance(learner := self.run.model.steps.learner, BlackBox):
            return (
                "Predictions were explained by permutation SHAP values against "
                f"{len(learner.reference)} synthetic reference rows."
            )
        return "Predictions were explained by exact SHAP values."

    def software(self) -> str:
        study = self.run.study
        return (
            f"The analysis used radiomics-pipeline {__version__} (recipe {study.recipe}, seed "
            f"{study.seed})."
        )
