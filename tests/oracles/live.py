"""Runs in the oracles' own environment, and imports nothing of ours.

Usage: live.py pyradiomics|pymrmr JOB.json ARRAYS.npz ANSWER.json
"""

import json
import sys
import time
from pathlib import Path

import numpy as np


def pyradiomics(job, arrays):
    import radiomics
    import SimpleITK as sitk
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    radiomics.setVerbosity(50)
    answers = []
    for index, case in enumerate(job):
        extractor = RadiomicsFeatureExtractor(case["params"])
        image = sitk.GetImageFromArray(arrays[f"image{index}"], isVector=False)
        image.SetSpacing(case["spacing"][::-1])
        mask = sitk.GetImageFromArray(arrays[f"mask{index}"].astype(np.uint8), isVector=False)
        mask.CopyInformation(image)
        start = time.perf_counter()
        found = extractor.execute(image, mask)
        seconds = time.perf_counter() - start
        features = {name: float(it) for name, it in found.items() if "diagnostics" not in name}
        answers.append({"features": features, "seconds": seconds})
    return answers


def pymrmr(job, arrays):
    import pandas as pd
    import pymrmr

    table = pd.DataFrame(arrays["states"]).rename(columns=str)
    table.insert(0, "outcome", arrays["outcome"])
    start = time.perf_counter()
    chosen = pymrmr.mRMR(table, job["criterion"], job["count"])
    return {"chosen": [int(name) for name in chosen], "seconds": time.perf_counter() - start}


if __name__ == "__main__":
    name, job, arrays, answer = sys.argv[1:]
    oracle = {"pyradiomics": pyradiomics, "pymrmr": pymrmr}[name]
    result = oracle(json.loads(Path(job).read_text()), np.load(arrays))
    Path(answer).write_text(json.dumps(result))
