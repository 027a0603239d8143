"""Simulated tables with the variables, sizes and event counts of the two thrombosis studies.

The effects are invented. Most of the PICC table's distributions follow its paper's baseline table.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

Random = np.random.Generator


def picc_table(random: Random) -> pd.DataFrame:
    rows = 626
    yes_no = {
        **{"Smoking": 0.13, "Bed_rest": 0.08, "Acute_infection": 0.24, "Major_surgery": 0.7},
        **{"Previous_VTE": 0.02, "High_risk_cancer": 0.43, "Metastasis": 0.55},
        **{"High_risk_of_metastasis": 0.14, "Radiotherapy": 0.26, "Targeted_agents": 0.24},
        **{"Proper_tip_position": 0.83, "Repeated_placement": 0.02},
    }
    categories: dict[str, dict[str, float]] = {
        "Sex": {"female": 56, "male": 44},
        "Tumour_site": {"head and neck": 7, "upper body": 37, "lower body": 34, "blood": 22},
        "Medication": {
            "chemotherapy": 81,
            "VEGF inhibitor": 11,
            "TKI": 2,
            "hormonal": 1,
            "other": 5,
        },
        "Arm": {"right": 82, "left": 18},
        "Vein": {"basilic": 88, "brachial": 10, "cephalic": 1, "median cubital": 1},
        **{name: {"yes": share, "no": 1 - share} for name, share in yes_no.items()},
    }
    laboratory = {
        **{
            "WBC": (6.1, 3),
            "Neutrophils": (63, 14),
            "Haemoglobin": (112, 24),
            "Platelets": (180, 88),
        },
        **{"CRP": (12, 25), "PT": (11.4, 1.6), "APTT": (26, 4), "INR": (1, 0.1)},
        **{"Fibrinogen": (3.7, 1.5), "D_dimer": (1.5, 2)},
    }
    table = _drawn(random, rows, {"Age": (58, 12), "BMI": (22.7, 3.6)} | laboratory, categories)
    table["Underlying_diseases"] = random.choice(5, rows, p=[0.59, 0.28, 0.1, 0.02, 0.01])
    table["INR"] = (table["PT"] / 11.4 + random.normal(0, 0.04, rows)).round(2)
    z = _z_scores(table)
    danger = (
        0.9 * z["D_dimer"]
        + 0.6 * z["BMI"]
        + 0.4 * z["Platelets"]
        + 0.3 * z["Age"] * z["Fibrinogen"]
    )
    danger += 1.2 * (table["Proper_tip_position"] == "no") + (table["Bed_rest"] == "yes")
    table[list(laboratory)] = table[list(laboratory)].mask(random.random((rows, 10)) < 0.035)
    return _with_events(table, danger, 163, random)


def dvt_table(random: Random) -> pd.DataFrame:
    rows = 299
    categories: dict[str, dict[str, float]] = {
        "Gender": {"female": 55, "male": 45},
        "Environment": {"urban": 55, "rural": 45},
        "Fracture_type": {"pelvis": 10, "femur": 55, "calf": 28, "foot": 7},
        "Fracture_side": {"left": 50, "right": 50},
    }
    numbers = {
        **{"Age": (66, 15), "Weight": (76, 14), "BMI": (27, 4), "Days_to_surgery": (4, 3)},
        **{"Systolic_pressure": (135, 19), "Diastolic_pressure": (78, 11), "Heart_rate": (82, 13)},
        **{
            "Respiratory_rate": (17, 2),
            "Glucose": (122, 35),
            "Urea": (46, 21),
            "Creatinine": (1, 0.4),
        },
        **{"Bilirubin": (0.9, 0.4), "RBC": (4, 0.6), "HGB": (12, 1.9), "MCV": (90, 6)},
        **{"RDW_CV": (14, 1.5), "WBC": (10, 3), "Neutrophils": (7.5, 3), "Lymphocytes": (1.5, 0.6)},
        **{"Platelets": (240, 80), "PT": (13, 1.8), "APTT": (29, 4), "Fibrinogen": (400, 110)},
    }
    table = _drawn(random, rows, numbers, categories)
    table["HGB"] = (table["HGB"] - 0.04 * (table["Age"] - 66)).round(1)
    table["HCT"] = (3 * table["HGB"] + random.normal(0, 1.2, rows)).round(1)
    table["INR"] = (table["PT"] / 12 + random.normal(0, 0.05, rows)).round(2)
    z = _z_scores(table)
    danger = z["Days_to_surgery"] + 0.7 * z["INR"] + 0.5 * z["Age"] + 0.5 * z["Fibrinogen"]
    return _with_events(
        table, danger + 1.2 * table["Fracture_type"].isin(["pelvis", "femur"]), 41, random
    )


TABLES: dict[str, Callable[[Random], pd.DataFrame]] = {
    "picc-thrombosis": picc_table,
    "dvt": dvt_table,
}


def _drawn(
    random: Random,
    rows: int,
    numbers: dict[str, tuple[float, float]],
    categories: dict[str, dict[str, float]],
) -> pd.DataFrame:
    """Numbers from a gamma distribution with that mean and SD, to three digits."""
    table = pd.DataFrame({"ID": [f"simulated-{row:03}" for row in range(1, rows + 1)]})
    for name, (mean, sd) in numbers.items():
        values = random.gamma((mean / sd) ** 2, sd**2 / mean, rows)
        table[name] = values.round(0 if name == "Age" else 2 - int(np.log10(mean)))
    for name, shares in categories.items():
        table[name] = random.choice(
            list(shares), rows, p=np.divide([*shares.values()], sum(shares.values()))
        )
    return table


def _z_scores(table: pd.DataFrame) -> pd.DataFrame:
    numbers = table.select_dtypes("number")
    return (numbers - numbers.mean()) / numbers.std()


def _with_events(
    table: pd.DataFrame, log_odds: pd.Series, events: int, random: Random
) -> pd.DataFrame:
    ranks = (log_odds + random.logistic(size=len(table))).rank(ascending=False)
    return table.assign(Thrombosis=(ranks <= events).astype(int))
