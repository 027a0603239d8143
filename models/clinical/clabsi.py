"""Central line-associated bloodstream infection within seven days, renewed every day.

The paper's lists of organisms are those of a national protocol. These are our own, shorter ones.
"""

from typing import Any

NO_GROWTH = (
    *("*no growth*", "ng", "ngtd", "neg", "negative*", "*culture negative*", "*sterile*"),
    *("no organism*", "no bacteri*", "no pathogen*", "*not detected*", "*not isolated*"),
    *("none*", "no", "false", "0", "*contamina*", "*skin flora*", "*normal flora*"),
    *("*cancel*", "*reject*", "*insufficient*", "not done", "*pending*", "in progress"),
)
COMMENSALS = (
    *("*staph*coag*neg*", "*coag*neg*staph*", "*staph*coag -", "cons", "*epidermidis*"),
    *("*staph*hominis*", "*staph*haemolyticus*", "*staph*capitis*", "*staph*warneri*"),
    *("*micrococcus*", "*corynebacterium*", "*diphtheroid*", "*cutibacterium*"),
    *("*propionibacterium*", "bacillus*"),
)
INTESTINAL = (
    *("*coli", "*klebsiella*", "*enterobacter*", "*citrobacter*", "*proteus*", "*serratia*"),
    *("*enterococcus*", "*candida*", "*bacteroides*", "*clostridi*", "*fusobacterium*"),
    *("*prevotella*", "*veillonella*", "*viridans*", "*strep*mitis*", "*strep*oralis*"),
)
_BLOOD = ("blood_culture", "culture//blood*")

RECIPE: dict[str, Any] = {
    "windows": {
        "rows": "landmarks",
        "step": "24h",
        "horizon": "7d",
        "episodes": "catheter",
        "causes": ("clabsi", "death", "discharge"),
    },
    "variables": {
        "catheter": {"codes": "catheter", "kind": "flag", "summaries": "since", "lookback": "stay"},
        "death": {"codes": ("death", "meds_death", "palliative_care")},
        "blood_culture": {"codes": _BLOOD, "kind": "category", "predictor": False},
        "other_culture": {
            "codes": ("other_culture", "culture"),
            # A screen shows carriage, and a catheter's tip is no other site.
            "unless": (*_BLOOD, "//*screen*", "//*catheter*", "//stool*"),
            "kind": "category",
            "predictor": False,
        },
        "graft_versus_host": {
            "codes": ("graft_versus_host", "diagnosis//D8981*", "diagnosis//2795*"),
            "kind": "flag",
            "lookback": "ever",
        },
        "temperature": {"unit": "°C", "range": (24, 45), "summaries": "max"},
        "neutrophils": {"kind": "number", "unit": "10^9/L", "range": (0, 500), "log": True},
        **{name: {"kind": "number", "log": True} for name in ("crp", "white_cells", "d_dimer")},
    },
    "test": {"latest": 0.4},
    "landmarks": {"interactions": ("parenteral_nutrition", "glasgow_coma_score", "red_cells")},
    "risk": {"group_cutoffs": (0.03, 0.15)},
}
