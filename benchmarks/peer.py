"""IBSI's features beside pictologics, on one core, in memory."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.timing import median_seconds
from benchmarks.volumes import simulated_lesion
from imaging.catalogue import COMPUTED, FEATURES, IBSI_CLASSES, IBSI_FEATURES
from radiomics_pipeline.featureextractor import RadiomicsFeatureExtractor
from tests.oracles.ask import ONE_THREAD, ROOT, as_images

PEER_PYTHON = ROOT / ".venv-peer/bin/python"

_USUAL = ["intensity", "texture", "histogram", "ivh"]
_SLOW = ["local_intensity", "spatial_intensity"]  # off by default in pictologics
_NOT_IN_PEER = {"MCC", "Entropy", "Uniformity", "TotalEnergy"}
# One feature of each family, by pictologics' IBSI code, to show that both did the same work.
_SHARED = {
    "Q4LE": "firstorder_Mean",
    "TLU2": "histogram_Entropy",
    "TU9B": "glcm_JointEntropy",
    "HJ9O": "glrlm_RunEntropy",
    "GU8N": "glszm_ZoneEntropy",
    "GBDU": "gldzm_ZoneDistanceEntropy",
    "NQ30": "ngtdm_Busyness",
    "FCBV": "gldm_DependenceEntropy",
    "C0JK": "shape_SurfaceArea",
    "R3ER": "morphology_VolumeDensityConvexHull",
    "N365": "morphology_MoranI",
    "0F91": "local_GlobalPeak",
}


def _our_classes(dimensions, with_slow):
    classes = {name: [*it, *IBSI_FEATURES.get(name, ())] for name, it in FEATURES.items()}
    for name in ("glcm", "firstorder"):
        classes[name] = [it for it in classes[name] if it not in _NOT_IN_PEER]
    classes |= IBSI_CLASSES | ({} if with_slow else {"morphology": COMPUTED["morphology"][:-2]})
    unwanted = {
        "shape2D",
        *(["shape", "morphology"] * (dimensions == 2)),
        *(["local"] * (not with_slow)),
    }
    return {name: it for name, it in classes.items() if name not in unwanted}


def against_pictologics(scratch):
    volume, image, cube = (96, 128, 128), (480, 640), (1.0, 1.0, 1.0)
    cases = [
        (
            f"{len(shape)}D, {levels} levels{note}",
            simulated_lesion(shape, radius, spacing),
            levels,
            new,
            slow,
        )
        for shape, radius, spacing, levels, new, slow, note in [
            (volume, 23, cube, 8, None, False, ""),
            (volume, 23, cube, 256, None, False, ""),
            (volume, 8, cube, 32, None, False, ", small"),
            ((128, 160, 160), 50, cube, 32, None, False, ", large"),
            (volume, 23, (2.0, 0.7, 0.7), 32, [1, 1, 1], False, ", resampled"),
            (volume, 23, cube, 32, None, True, ", with local and spatial intensity"),
            (image, 90, cube[1:], 8, None, False, ""),
            (image, 90, cube[1:], 256, None, False, ""),
            (image, 20, cube[1:], 32, None, False, ", small"),
            (image, 90, (0.7, 0.7), 32, [1, 1, 1], False, ", resampled"),
        ]
    ]
    for (name, lesion, levels, new, slow), theirs in zip(cases, _ask(cases, scratch), strict=True):
        setting = {
            "ibsi": True,
            "aggregation": "3D_comb",
            "binCount": levels,
            "additionalInfo": False,
        }
        setting |= {"resampledPixelSpacing": new, "interpolator": "sitkLinear"}
        classes, images = _our_classes(lesion[0].ndim, slow), as_images(*lesion)
        extractor = RadiomicsFeatureExtractor({"featureClass": classes, "setting": setting})
        found = extractor.execute(*images)
        with threadpool_limits(1):
            ours = median_seconds(lambda it=extractor, on=images: it.execute(*on), 9)
        by_code = {key[-4:]: value for key, value in theirs["features"].items()}
        unlike = [
            column
            for code, column in _SHARED.items()
            if code in by_code and not np.isclose(found[f"original_{column}"], by_code[code], 1e-4)
        ]
        yield (
            f"{name}, {lesion[1].sum():,} voxels: {theirs['seconds'] / ours:.1f} times, "
            f"{1e3 * ours:.2f} against {1e3 * theirs['seconds']:.2f} ms; unlike: {unlike or 'none'}"
        )


def _ask(cases, scratch):
    job, arrays = [], {}
    for index, (_, (image, mask, spacing), levels, new, slow) in enumerate(cases):
        families = _USUAL + ["morphology"] * (image.ndim == 3) + _SLOW * slow
        resampling = {"new_spacing": new, "interpolation": "linear", "round_intensities": True}
        steps = [
            {"step": "resample", "params": resampling | {"mask_interpolation": "linear"}}
        ] * bool(new)
        steps += [
            {"step": "discretise", "params": {"method": "FBN", "n_bins": levels}},
            {"step": "extract_features", "params": {"families": families}},
        ]
        job.append({"spacing": [*spacing[::-1], 1.0][:3], "steps": steps})
        arrays |= {f"image{index}": image, f"mask{index}": mask}
    (scratch / "job.json").write_text(json.dumps(job))
    np.savez(scratch / "arrays.npz", **arrays)
    script = Path(__file__).with_name("pictologics_cases.py")
    command = [PEER_PYTHON, script, scratch / "job.json", scratch / "arrays.npz"]
    environment = os.environ | ONE_THREAD | {"PICTOLOGICS_NUM_THREADS": "1"}
    return json.loads(
        subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout
    )
