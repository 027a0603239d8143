"""Episodes and outcomes, from records."""

import re

import pandas as pd
import pytest

from radiomics_pipeline import extract
from tests.makers import example

VITAL = {
    "systolic_pressure": 120,
    "diastolic_pressure": 70,
    "heart_rate": 80,
    "respiratory_rate": 16,
    "temperature": 37,
}


def frame(*records):
    """Each is (hours, variable) or (hours, variable, value), of one patient's stay."""
    rows = [(*it, None)[:3] for it in ((0, "admission"), (600, "discharge"), *records)]
    table = pd.DataFrame(rows, columns=["time", "variable", "value"], dtype=object)
    times = pd.Timestamp("2021-01-01") + pd.to_timedelta(table["time"].astype(float), "h")
    return table.assign(patient="a", time=times)


def episodes(*records):
    """Each one's hours of landmarks, of its end, and its cause."""
    table = extract(frame(*records), recipe="clabsi")
    hours = (table["time"] - table["start"]).dt.total_seconds() / 3600
    return [
        (
            hours[own.index].tolist(),
            round(hours[own.index[0]] + 24 * own["follow_up"].iloc[0]),
            own["cause"].iloc[0],
        )
        for _, own in table.groupby("ID")
    ]


def line(*hours):
    return [(it, "catheter") for it in hours]


def test_a_silence_of_over_48_hours_starts_a_new_episode():
    assert episodes(*line(10, 58, 107)) == [
        ([10, 34, 58, 82], 106, "discharge"),
        ([107, 131], 155, "discharge"),
    ]


@pytest.mark.parametrize("cause", ["death", "palliative_care", "clabsi"])
def test_an_episode_ends_at_its_first_event(cause):
    found = episodes(*line(10, 50), (58, cause), (70, "death"))
    assert found == [([10, 34], 58, cause.replace("palliative_care", "death"))]


def test_a_recorded_interval_is_not_split():
    records = frame((10, "catheter"), (240, "catheter"))
    records["end"] = records["time"] + pd.to_timedelta([600, 0, 200, 0], "h")
    table = extract(records, recipe="clabsi")
    assert table["ID"].nunique() == 1
    assert table["catheter_since"].tolist() == [0] * 9 + [16, 10, 34]


def test_an_open_stay_is_censored_and_its_last_week_has_no_outcome():
    records = frame(*line(*range(0, 241, 24))).query("variable != 'discharge'")
    table = extract(records, recipe="clabsi")
    assert table["outcome"].isna().tolist() == [False] * 4 + [True] * 7


AUREUS, COLI, SKIN = (
    "Staphylococcus aureus",
    "Escherichia coli",
    "STAPHYLOCOCCUS, COAGULASE NEGATIVE",
)
LOW = [(80, "neutrophils", 0.2), (110, "neutrophils", 0.3)]


@pytest.mark.parametrize(
    ("records", "onset"),
    [
        ([(100, "blood_culture", AUREUS)], 100),
        ([(100, "culture//Blood culture", AUREUS)], 100),
        ([(100, "culture//Blood culture", None), (101, "blood_culture", "No growth")], None),
        *(
            ([(100, "blood_culture", it)], None)
            for it in ("NGTD", "Culture negative", "No organisms isolated", "Contaminant")
        ),
        ([(100, "blood_culture", "Nocardia isolated")], 100),
        ([(100, "blood_culture", "Gram negative rods")], 100),
        ([(47, "blood_culture", AUREUS)], None),
        ([(47, "blood_culture", AUREUS), (100, "blood_culture", AUREUS)], None),
        ([(47, "blood_culture", AUREUS), (100, "blood_culture", COLI)], 100),
        ([(249, "blood_culture", AUREUS)], None),
        ([(247, "blood_culture", AUREUS)], 247),
        ([(100, "blood_culture", SKIN)], None),
        ([(100, "blood_culture", SKIN), (120, "blood_culture", SKIN)], 100),
        ([(100, "blood_culture", SKIN), (180, "blood_culture", SKIN)], None),
        ([(100, "blood_culture", COLI), (20, "culture//urine", COLI)], None),
        ([(100, "blood_culture", COLI), (20, "culture//urine", AUREUS)], 100),
        ([(100, "blood_culture", AUREUS), (90, "culture//catheter tip", AUREUS)], 100),
        ([(100, "blood_culture", COLI), *LOW], None),
        ([(100, "blood_culture", COLI), LOW[0]], 100),
        ([(100, "blood_culture", AUREUS), *LOW], 100),
    ],
)
def test_which_cultures_are_an_infection(records, onset):
    ((_, end, cause),) = episodes(*line(*range(0, 201, 40)), *records)
    assert (end, cause) == ((onset, "clabsi") if onset else (248, "discharge"))


def stay(*records, age=60, without=None):
    measured = [(1, name, it) for name, it in (VITAL | {"sodium": 140}).items() if name != without]
    others = frame(
        (1, "age", 70),
        *measured,
        (1, "urea", 5),
        (9, "I26.9"),
        (9, "warfarin"),
        (1, without or "urea", 37),
    )
    table = pd.concat([frame((0, "age", age), *measured, *records), others.assign(patient="b")])
    return extract(table, recipe="pulmonary-embolism").iloc[0]


CODE = (600, "diagnosis//I26.99")


@pytest.mark.parametrize(
    ("records", "label"),
    [
        ([CODE, (30, "drug//Enoxaparin", 80)], "1"),
        ([(600, "DIAGNOSIS//ICD//9//41519"), (30, "procedure//38.7")], "1"),
        ([CODE, (30, "drug//Heparin//IV", "25,000")], "1"),
        ([CODE, (30, "drug//Alteplase", 100)], "1"),
        ([CODE, (30, "Heparin IV infusion")], "1"),
        ([CODE, (30, "Heparin, preservative free", 5000)], "0"),
        ([CODE], "0"),
        ([(30, "drug//Enoxaparin", 80)], "0"),
        ([CODE, (30, "drug//Enoxaparin", 40)], "0"),
        ([CODE, (30, "drug//Heparin//SC", 5000), (30, "drug//Heparin Flush//IV", 10)], "0"),
        ([CODE, (30, "drug//Alteplase", 2)], "0"),
        ([CODE, (700, "drug//Enoxaparin", 80)], "0"),
    ],
)
def test_an_embolism_needs_a_code_and_a_treatment(records, label):
    found = stay(*records)
    assert (found["embolism"], found["exclude"]) == (label, "")


def test_the_cohorts_rules():
    assert stay(CODE, (4, "warfarin"))["exclude"] == "Had the outcome already"
    assert stay(age=39)["exclude"].startswith("Younger than 40")
    assert stay(without="sodium")["exclude"].startswith("Without any of")
    assert stay((4.1, "temperature", 37), without="temperature")["exclude"].startswith(
        "Without all"
    )
    assert stay((2, "drug//Heparin//SC", 5000))["prior_anticoagulant"] == 1


def cited(evidence, data):
    """The rows that it names, read by pandas."""
    for name, row in re.findall(r"\((\w+\.csv\.gz), row (\d+)\)", evidence):
        yield pd.read_csv(data / "ehr/mimic_iv_demo/hosp" / name, dtype=str).iloc[int(row) - 2]


def test_mimics_three_embolisms_are_traced_to_their_records(data, tmp_path):
    table = extract(example("mimic_embolism", data, tmp_path))
    cases = table[table["embolism"] == "1"]
    assert (len(table), set(cases["ID"])) == (275, {"27993466", "22059910", "22205327"})
    for case in cases.itertuples():
        code, order = cited(case.evidence, data)
        assert code["hadm_id"] == order["hadm_id"] == case.ID
        assert re.match("I26|4151", code["icd_code"]) and re.match(
            "Heparin|Alteplase", order["drug"]
        )
    assert 35 < table["temperature_hour_1"].median() < 38


def test_mimics_infections_are_traced_to_their_cultures(data, tmp_path):
    table = extract(example("mimic_clabsi", data, tmp_path))
    lines = pd.read_csv(data / "ehr/mimic_iv_demo/icu/procedureevents.csv.gz", dtype=str)
    with_line = lines[lines["itemid"].isin(["224263", "224264", "224270", "224267"])]["hadm_id"]
    assert set(with_line) <= set(table["ID"].str[:8])
    cases = table[table["cause"] == "clabsi"].drop_duplicates("ID")
    assert len(cases) > 0
    for case in cases.itertuples():
        culture = next(cited(case.evidence, data))
        assert (culture["subject_id"], culture["spec_type_desc"]) == (case.patient, "BLOOD CULTURE")
        onset = case.time + pd.Timedelta(days=case.follow_up)
        assert onset.round("s") == pd.Timestamp(culture["charttime"])
