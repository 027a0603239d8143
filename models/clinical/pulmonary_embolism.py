"""Pulmonary embolism during a stay, from its first three hours.

The paper's lists of laboratory tests and codes are in a supplement, so these are our own.
"""

from typing import Any

VITAL_SIGNS: dict[str, dict[str, Any]] = {
    "systolic_pressure": {"unit": "mmHg", "range": (30, 300)},
    "diastolic_pressure": {"unit": "mmHg", "range": (10, 250)},
    "heart_rate": {"range": (10, 320)},
    "respiratory_rate": {"range": (1, 100)},
    "temperature": {"unit": "°C", "range": (24, 45)},
}
_LABS = (
    *("white_cells", "haemoglobin", "platelets", "creatinine", "urea", "sodium", "potassium"),
    *("glucose", "lactate", "bilirubin", "inr", "d_dimer"),
)
# ICD-10, and then ICD-9.
_HISTORY = {
    "previous_vte": ("I26", "I80", "I82", "Z8671", "4151", "451", "453", "V1251", "V1255"),
    "cancer": ("C", "Z85", "14", "15", "16", "17", "18", "19", "20", "V10"),
    "heart_failure": ("I50", "428"),
    "copd": ("J43", "J44", "491", "492", "496"),
    "diabetes": ("E10", "E11", "E13", "250"),
    "renal_disease": ("N18", "585"),
    "liver_disease": ("K70", "K72", "K74", "571"),
    "pneumonia": ("J13", "J14", "J15", "J18", "481", "482", "486"),
    "infarction": ("I21", "I252", "410", "412"),
}
_FRACTURES = ("S12", "S22", "S32", "S42", "S52", "S72", "S82", "80", "81", "82")
_NO_TREATMENT = (
    *("//*flush*", "//*lock*", "//*dwell*", "//*dialys*", "//*priming*", "//*clearance*"),
    *("//*IABP*", "//stop", "//not given"),
)
_ALWAYS_THERAPEUTIC = ("warfarin", "argatroban", "bivalirudin")
_THROMBOLYTICS = ("tenecteplase", "reteplase", "streptokinase", "urokinase")
# One dose, in mg or units. Less is prophylaxis, or clears a catheter.
_THERAPEUTIC_FROM = {
    "enoxaparin": 60,
    "dalteparin": 7500,
    "tinzaparin": 7000,
    "fondaparinux": 5,
    "apixaban": 5,
    "rivaroxaban": 15,
    "edoxaban": 30,
    "dabigatran": 150,
}
_HEPARIN_BY_VEIN = (
    *("//heparin*//IV*", "//heparin*//intravenous*", "//heparin IV*", "//heparin* IV"),
    *("//IV heparin*", "//heparin*intravenous*", "//heparin*infusion*", "//heparin*drip*"),
)
_CAVA_FILTER = ("procedure//387", "procedure//06H03DZ", "procedure//37191")


def _diagnoses(*starts: str) -> list[str]:
    return [f"diagnosis//{it}*" for it in starts]


def _drugs(*names: str) -> list[str]:
    return [f"//{it}*" for it in names]


RECIPE: dict[str, Any] = {
    "outcome": "embolism",
    "windows": {"rows": "once", "start": "first_measurement", "after": "3h", "hourly": True},
    "eligibility": {"least_age": 40, "all_of": tuple(VITAL_SIGNS), "any_of": _LABS},
    "variables": {
        **VITAL_SIGNS,
        **{name: {"kind": "number"} for name in _LABS},
        **{
            name: {"codes": [name, *_diagnoses(*starts)], "kind": "flag", "lookback": "ever"}
            for name, starts in _HISTORY.items()
        },
        "recent_fracture": {
            "codes": ["fracture", *_diagnoses(*_FRACTURES)],
            "kind": "flag",
            "lookback": "90d",
        },
        "recent_surgery": {"codes": "surgery", "kind": "flag", "lookback": "30d"},
        "prior_anticoagulant": {
            "codes": [
                "anticoagulant",
                *_drugs("heparin", *_ALWAYS_THERAPEUTIC, *_THERAPEUTIC_FROM),
            ],
            "unless": _NO_TREATMENT,
            "kind": "flag",
            "lookback": "stay",
        },
        "embolism_code": {
            "codes": ["embolism_code", "I26*", *_diagnoses("I26", "4151")],
            "kind": "flag",
            "predictor": False,
        },
        "embolism_treatment": {
            "codes": [
                *("embolism_treatment", "ivc_filter", *_CAVA_FILTER, *_HEPARIN_BY_VEIN),
                *_drugs(*_ALWAYS_THERAPEUTIC, *_THROMBOLYTICS),
            ],
            "doses": {
                f"//{it}*": dose for it, dose in (_THERAPEUTIC_FROM | {"alteplase": 10}).items()
            },
            "unless": _NO_TREATMENT,
            "kind": "flag",
            "predictor": False,
        },
    },
    "test": {"share": 0.2},
    "selection": {"boruta": False},
    "learner": {
        "criterion": "auc",
        "candidates": {
            "xgboost_with_gaps": {
                "rounds": 100,
                "depth": 4,
                "learning_rate": 0.08,
                "least_gain": 0.2,
                "column_share": 0.6,
                "l2": 3,
                "event_weight": 12.8,
            },
            "perceptron": {},
            "logistic": {},
        },
    },
    "risk": {"sensitivity": 0.81},
    "analyses": {"added": ["prior_anticoagulant"], "learning_curve": False},
}
