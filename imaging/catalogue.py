"""Feature names, in the order that the kernels return them and pyradiomics writes them.

Kept apart from the kernels, so that settings can be checked without importing Numba.
"""

# fmt: off
FEATURES: dict[str, tuple[str, ...]] = {
    "firstorder": (
        "10Percentile", "90Percentile", "Energy", "Entropy", "InterquartileRange", "Kurtosis",
        "Maximum", "MeanAbsoluteDeviation", "Mean", "Median", "Minimum", "Range",
        "RobustMeanAbsoluteDeviation", "RootMeanSquared", "Skewness", "TotalEnergy", "Uniformity",
        "Variance",
    ),
    "glcm": (
        "Autocorrelation", "ClusterProminence", "ClusterShade", "ClusterTendency", "Contrast",
        "Correlation", "DifferenceAverage", "DifferenceEntropy", "DifferenceVariance", "Id", "Idm",
        "Idmn", "Idn", "Imc1", "Imc2", "InverseVariance", "JointAverage", "JointEnergy",
        "JointEntropy", "MCC", "MaximumProbability", "SumAverage", "SumEntropy", "SumSquares",
    ),
    "gldm": (
        "DependenceEntropy", "DependenceNonUniformity", "DependenceNonUniformityNormalized",
        "DependenceVariance", "GrayLevelNonUniformity", "GrayLevelVariance",
        "HighGrayLevelEmphasis", "LargeDependenceEmphasis", "LargeDependenceHighGrayLevelEmphasis",
        "LargeDependenceLowGrayLevelEmphasis", "LowGrayLevelEmphasis", "SmallDependenceEmphasis",
        "SmallDependenceHighGrayLevelEmphasis", "SmallDependenceLowGrayLevelEmphasis",
    ),
    "glrlm": (
        "GrayLevelNonUniformity", "GrayLevelNonUniformityNormalized", "GrayLevelVariance",
        "HighGrayLevelRunEmphasis", "LongRunEmphasis", "LongRunHighGrayLevelEmphasis",
        "LongRunLowGrayLevelEmphasis", "LowGrayLevelRunEmphasis", "RunEntropy",
        "RunLengthNonUniformity", "RunLengthNonUniformityNormalized", "RunPercentage",
        "RunVariance", "ShortRunEmphasis", "ShortRunHighGrayLevelEmphasis",
        "ShortRunLowGrayLevelEmphasis",
    ),
    "glszm": (
        "GrayLevelNonUniformity", "GrayLevelNonUniformityNormalized", "GrayLevelVariance",
        "HighGrayLevelZoneEmphasis", "LargeAreaEmphasis", "LargeAreaHighGrayLevelEmphasis",
        "LargeAreaLowGrayLevelEmphasis", "LowGrayLevelZoneEmphasis", "SizeZoneNonUniformity",
        "SizeZoneNonUniformityNormalized", "SmallAreaEmphasis", "SmallAreaHighGrayLevelEmphasis",
        "SmallAreaLowGrayLevelEmphasis", "ZoneEntropy", "ZonePercentage", "ZoneVariance",
    ),
    "ngtdm": ("Busyness", "Coarseness", "Complexity", "Contrast", "Strength"),
    "shape": (
        "Elongation", "Flatness", "LeastAxisLength", "MajorAxisLength", "Maximum2DDiameterColumn",
        "Maximum2DDiameterRow", "Maximum2DDiameterSlice", "Maximum3DDiameter", "MeshVolume",
        "MinorAxisLength", "Sphericity", "SurfaceArea", "SurfaceVolumeRatio", "VoxelVolume",
    ),
    "shape2D": (
        "Elongation", "MajorAxisLength", "MaximumDiameter", "MeshSurface", "MinorAxisLength",
        "Perimeter", "PerimeterSurfaceRatio", "PixelSurface", "Sphericity",
    ),
}

# What IBSI adds to those classes. Without `ibsi`, each is computed only if it is named.
IBSI_FEATURES: dict[str, tuple[str, ...]] = {
    "firstorder": (
        "CoefficientOfVariation", "MedianAbsoluteDeviation", "QuartileCoefficientOfDispersion",
    ),
    "glcm": ("Dissimilarity", "SumVariance"),
    "gldm": ("DependenceEnergy", "DependencePercentage", "GrayLevelNonUniformityNormalized"),
    "shape": ("Asphericity", "Compactness1", "Compactness2", "SphericalDisproportion"),
}
_ONLY_IF_NAMED = {
    "firstorder": ("StandardDeviation",),
    "glcm": ("Homogeneity1", "Homogeneity2"),
    "shape2D": ("SphericalDisproportion",),
}
IBSI_CLASSES: dict[str, tuple[str, ...]] = {
    "gldzm": (
        "GrayLevelNonUniformity", "GrayLevelNonUniformityNormalized", "GrayLevelVariance",
        "HighGrayLevelZoneEmphasis", "LargeDistanceEmphasis", "LargeDistanceHighGrayLevelEmphasis",
        "LargeDistanceLowGrayLevelEmphasis", "LowGrayLevelZoneEmphasis", "SmallDistanceEmphasis",
        "SmallDistanceHighGrayLevelEmphasis", "SmallDistanceLowGrayLevelEmphasis",
        "ZoneDistanceEntropy", "ZoneDistanceNonUniformity", "ZoneDistanceNonUniformityNormalized",
        "ZoneDistanceVariance", "ZonePercentage",
    ),
    "histogram": (
        "10Percentile", "90Percentile", "CoefficientOfVariation", "Entropy", "InterquartileRange",
        "Kurtosis", "Maximum", "Mean", "MeanAbsoluteDeviation", "Median", "MedianAbsoluteDeviation",
        "Minimum", "QuartileCoefficientOfDispersion", "Range", "RobustMeanAbsoluteDeviation",
        "Skewness", "Uniformity", "Variance", "Mode", "MaximumGradient", "MaximumGradientLevel",
        "MinimumGradient", "MinimumGradientLevel",
    ),
    "ivh": (
        "VolumeAtIntensity10", "VolumeAtIntensity90", "VolumeDifference", "IntensityAtVolume10",
        "IntensityAtVolume90", "IntensityDifference",
    ),
    "local": ("LocalPeak", "GlobalPeak"),
    "morphology": (
        "VolumeDensityBox", "AreaDensityBox", "VolumeDensityEllipsoid", "AreaDensityEllipsoid",
        "VolumeDensityConvexHull", "AreaDensityConvexHull", "CentreOfMassShift",
        "IntegratedIntensity", "MoranI", "GearyC",
    ),
}
COMPUTED = IBSI_CLASSES | {
    name: (*features, *IBSI_FEATURES.get(name, ()), *_ONLY_IF_NAMED.get(name, ()))
    for name, features in FEATURES.items()
}
# These describe the outline, so they are measured once, and not on each derived image.
SHAPE_CLASSES = ("shape", "shape2D", "morphology")
MAPPED_CLASSES = tuple(name for name in FEATURES if name not in SHAPE_CLASSES)

# Our own class, which pyradiomics lacks. `Contact` needs a second label.
SONOGRAPHIC = "sonographic"
DESCRIPTORS = (
    "Diameter", "TallerThanWide", "Solidity", "Irregularity", "Undulation", "NotchDepth",
    "Lobulation", "Spiculation", "AngularMargins", "MarginSharpnessAbove", "MarginSharpnessBelow",
    "MarginSharpnessSides", "MarginAbruptness", "IndistinctMargin", "Echogenicity", "Heterogeneity",
    "CysticShare", "BrightFoci", "Halo", "PosteriorEchoes", "ShadowedShare", "Contact",
)
# fmt: on
DESCRIPTOR_PREFIX = f"original_{SONOGRAPHIC}_"
# In pixels this is as much the scanner's zoom as the lesion's size, so no model then uses it.
DIAMETER = DESCRIPTOR_PREFIX + "Diameter"

REDRAWINGS = ("outline shifted", "outline grown", "outline shrunk", "outline smoothed")
CHANGES = ("zoom", "gain", "gamma", "blur", "speckle", "JPEG", *REDRAWINGS)
