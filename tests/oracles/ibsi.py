"""IBSI's tags as our columns, and its filter tests (arXiv:2006.05470) as our settings."""

AGGREGATIONS = {
    "2D_avg": "2D_avg",
    "2D_comb": "2D_comb",
    "2_5D_avg": "2.5D_avg",
    "2_5D_comb": "2.5D_comb",
    "3D_avg": "3D_avg",
    "3D_comb": "3D_comb",
    "2D": "2D_avg",
    "2_5D": "2.5D_avg",
    "3D": "3D_avg",
}

_STATISTICS = """
mean=Mean var=Variance skew=Skewness kurt=Kurtosis median=Median min=Minimum p10=10Percentile
p90=90Percentile max=Maximum iqr=InterquartileRange range=Range mad=MeanAbsoluteDeviation
rmad=RobustMeanAbsoluteDeviation medad=MedianAbsoluteDeviation cov=CoefficientOfVariation
qcod=QuartileCoefficientOfDispersion
"""
_LEVELS = (
    "glnu=GrayLevelNonUniformity glnu_norm=GrayLevelNonUniformityNormalized "
    "gl_var=GrayLevelVariance"
)
_ZONES = "lgze=LowGrayLevelZoneEmphasis hgze=HighGrayLevelZoneEmphasis z_perc=ZonePercentage"


def _emphases(small_tag, small, large_tag, large):
    return " ".join(
        f"{tag}e={name}Emphasis {tag}lge={name}LowGrayLevelEmphasis "
        f"{tag}hge={name}HighGrayLevelEmphasis"
        for tag, name in ((small_tag, small), (large_tag, large))
    )


_FAMILIES = {
    ("morph", "shape"): """
        volume=MeshVolume vol_approx=VoxelVolume area_mesh=SurfaceArea av=SurfaceVolumeRatio
        comp_1=Compactness1 comp_2=Compactness2 sph_dispr=SphericalDisproportion
        sphericity=Sphericity asphericity=Asphericity diam=Maximum3DDiameter
        pca_maj_axis=MajorAxisLength pca_min_axis=MinorAxisLength pca_least_axis=LeastAxisLength
        pca_elongation=Elongation pca_flatness=Flatness""",
    ("morph", "morphology"): """
        com=CentreOfMassShift vol_dens_aabb=VolumeDensityBox area_dens_aabb=AreaDensityBox
        vol_dens_aee=VolumeDensityEllipsoid area_dens_aee=AreaDensityEllipsoid
        vol_dens_conv_hull=VolumeDensityConvexHull area_dens_conv_hull=AreaDensityConvexHull
        integ_int=IntegratedIntensity moran_i=MoranI geary_c=GearyC""",
    ("loc", "local"): "peak_loc=LocalPeak peak_glob=GlobalPeak",
    ("stat", "firstorder"): f"{_STATISTICS} energy=Energy rms=RootMeanSquared",
    ("ih", "histogram"): f"""{_STATISTICS}
        mode=Mode entropy=Entropy uniformity=Uniformity max_grad=MaximumGradient
        max_grad_g=MaximumGradientLevel min_grad=MinimumGradient min_grad_g=MinimumGradientLevel""",
    ("ivh", "ivh"): """
        v10=VolumeAtIntensity10 v90=VolumeAtIntensity90 i10=IntensityAtVolume10
        i90=IntensityAtVolume90 diff_v10_v90=VolumeDifference diff_i10_i90=IntensityDifference""",
    ("cm", "glcm"): """
        joint_max=MaximumProbability joint_avg=JointAverage joint_var=SumSquares
        joint_entr=JointEntropy diff_avg=DifferenceAverage diff_var=DifferenceVariance
        diff_entr=DifferenceEntropy sum_avg=SumAverage sum_var=SumVariance sum_entr=SumEntropy
        energy=JointEnergy contrast=Contrast dissimilarity=Dissimilarity inv_diff=Id
        inv_diff_norm=Idn inv_diff_mom=Idm inv_diff_mom_norm=Idmn inv_var=InverseVariance
        corr=Correlation auto_corr=Autocorrelation clust_tend=ClusterTendency
        clust_shade=ClusterShade clust_prom=ClusterProminence info_corr1=Imc1 info_corr2=Imc2""",
    ("rlm", "glrlm"): f"""{_LEVELS} {_emphases("sr", "ShortRun", "lr", "LongRun")}
        lgre=LowGrayLevelRunEmphasis hgre=HighGrayLevelRunEmphasis rlnu=RunLengthNonUniformity
        rlnu_norm=RunLengthNonUniformityNormalized r_perc=RunPercentage rl_var=RunVariance
        rl_entr=RunEntropy""",
    ("szm", "glszm"): f"""{_LEVELS} {_ZONES} {_emphases("sz", "SmallArea", "lz", "LargeArea")}
        zsnu=SizeZoneNonUniformity zsnu_norm=SizeZoneNonUniformityNormalized zs_var=ZoneVariance
        zs_entr=ZoneEntropy""",
    ("dzm", "gldzm"): f"""
        {_LEVELS} {_ZONES} {_emphases("sd", "SmallDistance", "ld", "LargeDistance")}
        zdnu=ZoneDistanceNonUniformity zdnu_norm=ZoneDistanceNonUniformityNormalized
        zd_var=ZoneDistanceVariance zd_entr=ZoneDistanceEntropy""",
    ("ngt", "ngtdm"): """
        coarseness=Coarseness contrast=Contrast busyness=Busyness complexity=Complexity
        strength=Strength""",
    ("ngl", "gldm"): f"""{_LEVELS} {_emphases("ld", "SmallDependence", "hd", "LargeDependence")}
        lgce=LowGrayLevelEmphasis hgce=HighGrayLevelEmphasis dcnu=DependenceNonUniformity
        dcnu_norm=DependenceNonUniformityNormalized dc_perc=DependencePercentage
        dc_var=DependenceVariance dc_entr=DependenceEntropy dc_energy=DependenceEnergy""",
}
_COLUMNS = {
    f"{family}_{tag}": f"original_{name}_{feature}"
    for (family, name), pairs in _FAMILIES.items()
    for tag, feature in (pair.split("=") for pair in pairs.split())
}


def column_of(tag):
    """The aggregation to set, and the column to read."""
    for suffix, aggregation in AGGREGATIONS.items():
        if tag.endswith(f"_{suffix}"):
            return aggregation, _COLUMNS[tag.removesuffix(f"_{suffix}")]
    return "3D_avg", _COLUMNS[tag]


_ZERO, _PERIODIC, _FLAT = {"boundary": "zero"}, {"boundary": "periodic"}, {"force2D": True}
_MEAN, _PLANES = {"pooling": "mean"}, {"pooling": "mean", "orthogonalPlanes": True}
_LAWS_STAGES = ({}, {"pooling": "max"}, {"pooling": "max", "energyDistance": 7})
_NARROW = {"sigma": 10, "wavelength": 4, "gamma": 0.5} | _ZERO
_WIDE = {"sigma": 20, "wavelength": 8, "gamma": 2.5}

# The phantom, the image type, its settings, and which of its images is meant.
FILTER_TESTS = {
    **{
        f"1_a_{number}": ("checkerboard", "Mean", {"support": 15, "boundary": boundary}, 0)
        for number, boundary in enumerate(("zero", "nearest", "periodic", "mirror"), 1)
    },
    "1_b_1": ("impulse", "Mean", {"support": 15} | _ZERO | _FLAT, 0),
    "2_a": ("impulse", "LoG", {"sigma": 3} | _ZERO, 0),
    "2_b": ("checkerboard", "LoG", {"sigma": 5}, 0),
    "2_c": ("checkerboard", "LoG", {"sigma": 5} | _FLAT, 0),
    **{
        f"3_{letter}_{number}": (phantom, "Laws", own | stage, 0)
        for letter, phantom, own in (
            ("a", "impulse", {"kernel": "E5L5S5"} | _ZERO),
            ("b", "checkerboard", {"kernel": "E3W5R5"}),
            ("c", "checkerboard", {"kernel": "L5S5"} | _FLAT),
        )
        for number, stage in enumerate(_LAWS_STAGES, 1)
    },
    "4_a_1": ("impulse", "Gabor", _NARROW | {"theta": 60}, 0),
    "4_a_2": ("impulse", "Gabor", _NARROW | _PLANES | {"thetaStep": 45}, 0),
    "4_b_1": ("sphere", "Gabor", _WIDE | {"theta": 225}, 0),
    "4_b_2": ("sphere", "Gabor", _WIDE | _PLANES | {"thetaStep": 22.5}, 0),
    "5_a_1": ("impulse", "Wavelet", {"wavelet": "db2"} | _ZERO, 1),  # LHL
    "5_a_2": ("impulse", "Wavelet", {"wavelet": "db2"} | _ZERO | _MEAN, 1),
    "6_a_1": ("sphere", "Wavelet", _PERIODIC, 5),  # HHL
    "6_a_2": ("sphere", "Wavelet", _PERIODIC | _MEAN, 5),
    "7_a_1": ("checkerboard", "Wavelet", {"wavelet": "haar", "start_level": 1} | _MEAN, 7),  # LLL
    "7_a_2": ("checkerboard", "Wavelet", {"wavelet": "haar", "start_level": 1} | _MEAN, 6),  # HHH
    **{
        f"8_a_{it}": ("checkerboard", "Simoncelli", {"level": it} | _PERIODIC, -1)
        for it in (1, 2, 3)
    },
    "9_a": ("impulse", "LoG", {"sigma": 3, "riesz": [1, 0, 0]} | _ZERO, 0),
    "9_b_1": ("sphere", "LoG", {"sigma": 3, "riesz": [0, 2, 0]} | _ZERO, 0),
    "10_b_1": ("pattern_1", "Simoncelli", {"riesz": [0, 2, 0], "boundary": "nearest"}, 0),
}
