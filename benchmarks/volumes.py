"""Volumes and voxel maps beside pyradiomics, on one core, and the memory that a large CT takes."""

import logging

import numpy as np
import SimpleITK as sitk
from scipy.ndimage import gaussian_filter
from threadpoolctl import threadpool_limits

from benchmarks.timing import median_seconds, radpipe, run
from imaging.catalogue import MAPPED_CLASSES
from radiomics_pipeline.featureextractor import RadiomicsFeatureExtractor, setVerbosity
from tests.oracles.ask import DATA, ONE_THREAD, ORACLE_PYTHON, as_images, ask_extractor

EXAMPLES = DATA / "conformance/pyradiomics"
FILTERED = {"Original": {}, "Wavelet": {}, "LoG": {"sigma": [1.0, 3.0, 5.0]}}
CLASSES = dict.fromkeys(["shape", *MAPPED_CLASSES])


def simulated_lesion(shape, radius, spacing, seed=0):
    """Correlated noise with a brighter, lobed ball of `radius` voxels at its centre."""
    rng = np.random.default_rng(seed)
    noise, lobes = (
        gaussian_filter(rng.standard_normal(shape, np.float32), it) for it in (0.8, radius / 4)
    )
    steps = np.ix_(*(np.arange(size) - size / 2 for size in shape))
    mask = np.sqrt(sum(it**2 for it in steps)) < radius * (1 + 0.06 * lobes / lobes.std())
    return (60 * noise / noise.std() + 80 * mask).astype(np.int16), mask, spacing


def example(case, settings):
    images = (sitk.ReadImage(EXAMPLES / f"data/{case}_{it}.nrrd") for it in ("image", "label"))
    return *images, EXAMPLES / f"examples/exampleSettings/{settings}.yaml"


def side_by_side(name, image, mask, params, *, voxels=False):
    setVerbosity(logging.ERROR)
    theirs = ask_extractor([(image, mask, params)], voxels=voxels, additionalInfo=False)[0]
    extractor = RadiomicsFeatureExtractor(params, additionalInfo=False)
    extractor.execute(image, mask, voxelBased=voxels)  # loads the libraries to limit
    with threadpool_limits(1):
        ours = median_seconds(lambda: extractor.execute(image, mask, voxelBased=voxels))
    size, seconds = np.count_nonzero(sitk.GetArrayViewFromImage(mask)), theirs["seconds"]
    return (
        f"{name}, {size:,} voxels: {seconds / ours:.0f} times, {1e3 * ours:,.1f} against "
        f"{1e3 * seconds:,.0f} ms"
    )


def against_pyradiomics(scratch):
    usual, cube = ((96, 128, 128), 23), (1.0, 1.0, 1.0)
    for name, (shape, radius), spacing, setting in [
        ("simulated", usual, cube, {}),
        ("in a tight scan", ((64, 64, 64), 23), cube, {}),
        ("small", (usual[0], 6), cube, {}),
        ("large", ((128, 160, 160), 50), cube, {}),
        ("8 levels", usual, cube, {"binCount": 8}),
        ("256 levels", usual, cube, {"binCount": 256}),
        ("resampled", usual, (2.0, 0.7, 0.7), {"resampledPixelSpacing": [1, 1, 1]}),
    ]:
        params = {"imageType": FILTERED, "featureClass": CLASSES, "setting": setting}
        yield side_by_side(name, *as_images(*simulated_lesion(shape, radius, spacing)), params)
    for case, settings in (("lung2", "exampleCT"), ("brain1", "exampleMR_NoResampling")):
        yield side_by_side(f"{case} with {settings}", *example(case, settings))


def maps_against_pyradiomics(scratch):
    for case in ("brain1", "lung2"):
        yield side_by_side(f"{case} with exampleVoxel", *example(case, "exampleVoxel"), voxels=True)
    every = {"featureClass": dict.fromkeys(MAPPED_CLASSES), "voxelSetting": {"voxelBatch": 500}}
    yield side_by_side("brain1, all 93", *example("brain1", "Params")[:2], every, voxels=True)
    for name, radius, kernel, setting in [
        ("all 93", 12, 1, {}),
        ("8 levels", 12, 1, {"binCount": 8}),
        ("radius 3", 8, 3, {}),
        ("force2D, radius 2", 12, 2, {"force2D": True}),
        ("256 levels", 4, 1, {"binCount": 256}),
    ]:
        images = as_images(*simulated_lesion((32, 32, 32), radius, (1.0, 1.0, 1.0)))
        batch = 10 if setting.get("binCount") == 256 else 500  # or pyradiomics runs out of memory
        voxels = {"voxelSetting": {"kernelRadius": kernel, "voxelBatch": batch}}
        yield side_by_side(
            f"simulated, {name}", *images, every | voxels | {"setting": setting}, voxels=True
        )


def memory_of_a_large_ct(scratch):
    pixels, mask, spacing = simulated_lesion((100, 128, 128), 23, (1.0, 0.7, 0.7))
    image, label = as_images(
        np.tile(pixels, (5, 4, 4)), np.pad(mask, [(200, 200), (128, 256), (128, 256)]), spacing
    )
    params, size = (
        EXAMPLES / "examples/exampleSettings/exampleCT.yaml",
        2 * image.GetNumberOfPixels() / 2**20,
    )
    yield f"the volume takes {size:.0f} MB"
    small = [EXAMPLES / f"data/breast1_{it}.nrrd" for it in ("image", "label")]
    idle = [radpipe("extract", *small, "-p", params, environment=ONE_THREAD) for _ in range(2)][1]
    yield f"a tiny case: {idle.megabytes:.0f} MB"
    for suffix, options in [
        ("nrrd", ()),
        (
            "nrrd",
            (
                "-s",
                "resampledPixelSpacing:None",
                "-s",
                "normalize:true",
                "-s",
                "normalizeScale:100",
            ),
        ),
        ("nii.gz", ()),
    ]:
        paths = [scratch / f"{name}.{suffix}" for name in ("image", "mask")]
        for each, path in zip((image, label), paths, strict=True):
            sitk.WriteImage(each, path, useCompression=each is label, compressionLevel=1)
        ours = radpipe("extract", *paths, "-p", params, *options, environment=ONE_THREAD)
        yield f"{suffix} {' '.join(options)}: {ours.megabytes:.0f} MB, {ours.seconds:.1f} s"
    call = (
        "import sys, radiomics.featureextractor as it; "
        "it.RadiomicsFeatureExtractor(sys.argv[1]).execute(*sys.argv[2:])"
    )
    theirs = run(ORACLE_PYTHON, "-c", call, params, *paths, environment=ONE_THREAD)
    yield f"pyradiomics on the last: {theirs.megabytes:,.0f} MB, {theirs.seconds:.1f} s"
