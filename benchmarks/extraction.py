"""Feature extraction beside pyradiomics."""

import itertools
import statistics
import sys

import numpy as np
import pandas as pd
import yaml
from PIL import Image
from threadpoolctl import threadpool_limits

from benchmarks.timing import (
    COHORT,
    PARAMS,
    median_seconds,
    pyradiomics_on_the_cohort,
    radpipe,
    run,
)
from radiomics_pipeline import FeatureExtractor
from tests.makers import ellipse, speckle
from tests.oracles.ask import ask_pyradiomics


def in_memory(scratch):
    def grey(name):
        return np.asarray(Image.open(COHORT.parent / name).convert("L"))

    rng, rows = np.random.default_rng(7), pd.read_csv(COHORT).itertuples()
    sets = {"252 real lesions": [(grey(it.Image), grey(it.Mask) > 0, it.spacing) for it in rows]}
    for radius, shape in ((15, (480, 640)), (90, (480, 640)), (285, (900, 1200))):
        mask = ellipse(shape, (radius, 1.2 * radius))
        sets[f"simulated, {mask.sum():,} pixels"] = [
            (speckle(rng, shape), mask, 0.1) for _ in range(4)
        ]

    params, extractor = yaml.safe_load(PARAMS.read_text()), FeatureExtractor(PARAMS)
    for name, cases in sets.items():
        answers = ask_pyradiomics([(image, mask, (mm, mm), params) for image, mask, mm in cases])
        theirs = statistics.mean(answer["seconds"] for answer in answers)

        def measure(cases=cases):
            return [extractor(image, mask, spacing=mm) for image, mask, mm in cases]

        measure()  # loads the libraries whose threads are then limited
        with threadpool_limits(1):
            ours = median_seconds(measure) / len(cases)
        yield f"{name}: {theirs / ours:.0f} times, {1e3 * ours:.1f} against {1e3 * theirs:.0f} ms"


def whole_command(scratch):
    outputs = (scratch / f"{number}/features.csv" for number in itertools.count())
    call = "import sys, radiomics_pipeline as rp; rp.extract(*sys.argv[1:3], params=sys.argv[3])"
    interfaces = {
        "command line": lambda: radpipe("extract", COHORT, "--params", PARAMS, "-o", next(outputs)),
        "Python": lambda: run(sys.executable, "-c", call, COHORT, next(outputs), PARAMS),
    }
    theirs = pyradiomics_on_the_cohort()
    yield f"pyradiomics: {theirs.seconds:.1f} s, {theirs.megabytes:.0f} MB"
    for name, extract in interfaces.items():
        ours = sorted((extract() for _ in range(5)), key=lambda cost: cost.seconds)[2]
        ratio = theirs.seconds / ours.seconds
        yield f"{name}: {ours.seconds:.2f} s, {ratio:.1f} times; {ours.megabytes:.0f} MB"
