"""From records to rows."""

import gzip

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from radiomics_pipeline import InputError, extract, train
from radiomics_pipeline.inputs.resolution import resolve_study
from radiomics_pipeline.records.stay_cohort import records_of

HEADER = "patient,time,variable,value\n"
CLEAN = """\
a,2021-03-13 08:00:00,pulse,80
a,2021-03-13 09:30:00,pulse,90.5
a,2021-03-14 09:00:00,pulse,200
b,2021-03-20 10:00:00,pulse,60
b,2021-03-22 10:00:00,pulse,61
"""
SUMMARIES = ["first", "last", "min", "max", "mean", "sd", "sum", "count", "change", "since"]


@pytest.fixture
def study(tmp_path):
    def written(text=None, **settings):
        if text is not None:
            (tmp_path / "records.csv").write_text(
                text if "patient" in text[:40].lower() else HEADER + text
            )
        (tmp_path / "study.yaml").write_text(yaml.safe_dump({"records": "records.csv"} | settings))
        return tmp_path / "study.yaml"

    return written


def findings(path):
    table = records_of(resolve_study(path)[0], path).tally.table()
    return dict(
        zip(table["finding"], zip(table["records"], table["first"], strict=True), strict=True)
    )


records = st.lists(
    st.tuples(st.sampled_from("ab"), st.integers(0, 60), st.integers(0, 9), st.integers(-50, 50)),
    min_size=3,
    max_size=30,
    unique_by=(lambda it: (it[0], it[1]), lambda it: (it[0], it[1] + it[2])),
)


@settings(max_examples=25)
@given(records, st.integers(1, 30))
def test_every_summary_is_that_of_a_plain_loop(tmp_path_factory, rows, lookback):
    folder = tmp_path_factory.mktemp("windows")
    lines = [f"{who},{time},{time + delay},x,{value}" for who, time, delay, value in rows]
    lines += [
        f"{who},{time},{time},{what},"
        for who in "ab"
        for time, what in ((0, "admission"), (61, "death"))
    ]
    (folder / "records.csv").write_text("\n".join(["patient,time,known,variable,value", *lines]))
    rules = {"windows": {"rows": "landmarks", "step": "12h"}, "clock": {"unit": "hours"}}
    variable = {"summaries": SUMMARIES, "lookback": f"{lookback}h"}
    (folder / "study.yaml").write_text(
        yaml.safe_dump(rules | {"records": "records.csv", "variables": {"x": variable}})
    )

    table = extract(folder / "study.yaml")
    assert table["time"].tolist() == [0, 12, 24, 36, 48, 60] * 2
    for row in table.to_dict("records"):
        known = sorted(
            (time + delay, value) for who, time, delay, value in rows if who == row["patient"]
        )
        seen = pd.Series(
            {at: it for at, it in known if row["time"] - lookback < at <= row["time"]}, dtype=float
        )
        expected = dict.fromkeys(SUMMARIES, np.nan) | {"count": len(seen)}
        if len(seen):
            expected |= dict(
                zip(SUMMARIES[2:7], seen.agg(["min", "max", "mean", "std", "sum"]), strict=True)
            )
            sampled = {t + delay: t for who, t, delay, _ in rows if who == row["patient"]}
            in_turn = seen.rename(sampled).sort_index()
            expected |= {
                "first": in_turn.iloc[0],
                "last": in_turn.iloc[-1],
                "since": row["time"] - seen.index[-1],
            }
            expected["change"] = in_turn.iloc[-1] - in_turn.iloc[0] if len(seen) > 1 else np.nan
        assert {it: row[f"x_{it}"] for it in SUMMARIES} == pytest.approx(
            expected, nan_ok=True, rel=1e-6
        )


def test_hourly_means_and_their_differences(study):
    minutes = {10: 80, 70: 90, 71: 100, 130: 110, 190: 95, 191: 300}
    lines = "".join(f"a,{at},pulse,{it}\n" for at, it in minutes.items())
    windows = {"start": "first_measurement", "after": "3h", "hourly": True}
    table = extract(study("a,0,admission,\n" + lines, clock={"unit": "minutes"}, windows=windows))
    assert table.filter(like="pulse").iloc[0].tolist() == [85, 105, 95, 20, -10]


@pytest.mark.parametrize(
    "saved",
    [
        lambda it: "\ufeff" + it.replace("\n", "\r\n"),
        lambda it: it.replace(",", ";").replace("90.5", "90,5"),
        lambda it: it.replace(" ", "T").replace(",", ", ") + "\n\n",
        lambda it: it.replace("patient,time,variable,value", "Subject ID,Time,Code,numeric_value"),
        lambda it: HEADER + "".join(reversed(CLEAN.splitlines(keepends=True))) + CLEAN,
        lambda it: pd.Series(it).str.replace(
            r"2021-03-(\d+) (\d+:\d+):00", r"\1/03/2021 \2", regex=True
        )[0],
        lambda it: pd.Series(it).str.replace(
            r"2021-03-(\d+) 0?(\d+:\d+):00", r"3/\1/2021 \2 AM", regex=True
        )[0],
        lambda it: (
            it.replace("08:00:00", "09:00:00+01:00")
            .replace(":00,", ":00Z,")
            .replace("+01:00Z", "+01:00")
        ),
    ],
)
@pytest.mark.parametrize("name", ["records.csv", "records.csv.gz"])
def test_a_file_as_people_save_it_gives_the_same_rows(saved, name, study, tmp_path):
    clean = extract(study(CLEAN))
    assert clean["pulse_mean"].tolist() == [85.25, 60]
    text = saved(HEADER + CLEAN).encode()
    (tmp_path / name).write_bytes(gzip.compress(text) if name.endswith("gz") else text)
    pd.testing.assert_frame_equal(extract(study(records=name)), clean)


def test_parquet_a_meds_folder_a_workbook_and_a_frame_agree(study, tmp_path):
    clean = extract(study(CLEAN))
    frame = pd.read_csv(tmp_path / "records.csv", parse_dates=["time"])
    frame.to_excel(tmp_path / "records.xlsx", index=False)
    meds = frame.set_axis(["subject_id", "time", "code", "numeric_value"], axis=1)
    for shard, own in meds.groupby("subject_id"):
        (tmp_path / "meds/data" / shard).mkdir(parents=True)
        own.to_parquet(tmp_path / "meds/data" / shard / "0.parquet")
    for name in ("records.xlsx", "meds"):
        pd.testing.assert_frame_equal(extract(study(records=name)), clean)
    landmarks = pd.concat([frame, frame.assign(variable="catheter", value=None)])
    assert extract(landmarks, recipe="clabsi")["pulse"].tolist()[:2] == [80, 90.5]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("b,2021-03-20 11:00:00+01:00,pulse,70", "row 7.*has a time zone.*row 2.*clock: {zone"),
        ("b,yesterday,pulse,70", 'row 7: "yesterday", in time, is no time'),
        ("b,2021-02-30 11:00:00,pulse,70", "row 7.*is no time"),
        (",2021-03-20 11:00:00,pulse,70", "row 7: it has no patient"),
        ('b,2021-03-20 11:00:00,pulse,"1,070"', "row 7.*thousands separator"),
    ],
)
def test_what_cannot_be_known_is_refused_with_its_row(line, cause, study):
    with pytest.raises(InputError, match=f"records.csv, {cause}"):
        extract(study(CLEAN + line))


@pytest.mark.parametrize(
    ("text", "settings", "cause"),
    [
        ("a,01/02/2021 08:00,pulse,80", {}, "row 2.*day or the month"),
        ("a,5,pulse,80", {}, "row 2.*State its unit"),
        (
            "a,2021-03-28 02:30,pulse,80",
            {"clock": {"zone": "Europe/Brussels"}},
            "row 2.*does not exist",
        ),
        ("patient,variable\na,I26", {}, "has no times"),
        (CLEAN + "a,,sex,f\na,,sex,m", {}, "row 8: sex has no time, and another value"),
        (CLEAN, {"variables": {"pluse": {}}}, "no record with a time is of the variables pluse"),
        (CLEAN, {"variables": {"pulse": {"rnage": [1, 2]}}}, "Did you mean range"),
        (CLEAN, {"windows": {"after": 3}}, "3 is no length of time"),
        (CLEAN, {"outcome": "death"}, "No record is of death"),
    ],
)
def test_what_a_study_must_say_is_asked_for(text, settings, cause, study):
    with pytest.raises(InputError, match=cause):
        extract(study(text, **settings))


def test_time_zones_are_set_against_each_other_and_counted(study):
    """The second record is at 08:30 in Brussels. In October, 02:30 comes twice."""
    text = """\
a,2021-07-01 08:00,pulse,80
a,2021-07-01T06:30Z,pulse,90
a,2021-07-01T07:30Z,pulse,200
b,2021-10-31 02:30,pulse,1"""
    path = study(text, clock={"zone": "Europe/Brussels"}, windows={"after": "1h"})
    assert extract(path)["pulse_max"][0] == 90
    assert str(extract(path)["time"][0]) == "2021-07-01 09:00:00"
    assert findings(path) == {
        "with an offset, set against Europe/Brussels": (2, "records.csv, row 3"),
        "in the hour that came twice: taken as the later": (1, "records.csv, row 5"),
    }


def test_what_is_left_out_is_counted_with_its_first_row(study):
    text = """\
a,2021-03-13 07:00,admission,
a,2021-03-15 07:00,discharge,
a,2021-03-13 06:00,pulse,150
a,2021-03-13 08:00,pulse,80
a,2021-03-13 08:00,pulse,80
a,2021-03-13 09:00,pulse,8000
a,2021-03-13 10:00,pulse,see note
a,2021-03-13 11:00,pulse,<40
a,,pulse,170
a,2021-03-13 12:00,shoe size,44
"""
    path = study(text, variables={"pulse": {"range": [10, 320], "kind": "number"}})
    assert extract(path)[["pulse_count", "pulse_mean"]].iloc[0].tolist() == [2, 60]
    rows = {
        "outside every stay: left out": 4,
        "repeated: left out": 6,
        "with an impossible value: left out": 7,
        "with a value that is no number: left out": 8,
        "beyond an assay's limit: taken at the limit": 9,
        "without a time: left out": 10,
        "of a code that no variable takes": 11,
    }
    assert findings(path) == {name: (1, f"records.csv, row {row}") for name, row in rows.items()}


def test_mixed_units_are_converted_or_refused(study):
    text = """patient,time,variable,value,unit
a,0,creatinine,88.4,umol/L
a,1,creatinine,88.4,µmol/l
a,2,creatinine,2,mg/dL
a,3,t,98.6,F"""
    hours = {"clock": {"unit": "hours"}}
    with pytest.raises(InputError, match="row 4: creatinine is in mg/dL here, but its unit is"):
        extract(study(text, **hours))
    variables = {"creatinine": {"unit": "umol/L", "convert": {"mg/dL": 88.4}}, "t": {"unit": "°C"}}
    row = extract(study(text, **hours, variables=variables)).iloc[0]
    assert (row["creatinine_max"], row["t_last"]) == pytest.approx((176.8, 37))
    unstated = "".join(f"a,{it},t,{98.6 if it % 2 else 37}\n" for it in range(30))
    with pytest.raises(InputError, match=r"row 3: t is 98.6, outside 24 to 45.*another unit"):
        extract(study(unstated, **hours, variables={"t": {"range": [24, 45]}}))


def test_a_diagnosis_is_unseen_until_its_stay_ends_and_a_date_until_its_day_does(study, tmp_path):
    (tmp_path / "stays.csv").write_text(
        "patient,stay,time,end\na,s1,2021-01-01 08:00,2021-01-09 08:00\na,s2,2021-02-01 "
        "08:00,2021-02-09 08:00"
    )
    (tmp_path / "codes.csv").write_text("patient,stay,code\na,s1,I50.9")
    sources = {
        "stays": {"path": "stays.csv", "name": "admission"},
        "codes": {"path": "codes.csv", "known": "discharge"},
        "others": "records.csv",
    }
    variables = {"failure": {"codes": "I50*", "lookback": "ever"}, "surgery": {}}
    path = study(
        "a,2021-01-02,surgery,\na,2021-02-02,x,\na,2021-03-01,x,",
        records=sources,
        variables=variables,
    )
    table = extract(path)
    assert table[["ID", "failure", "surgery"]].to_numpy().tolist() == [["s1", 0, 0], ["s2", 1, 0]]
    assert (
        extract(study(records=sources, variables=variables, windows={"after": "40h"}))["surgery"][0]
        == 1
    )


STAY = "patient,stay,time,end\na,s1,2021-01-01 08:00,2021-01-09 08:00"


@pytest.fixture
def beside_a_stay(study, tmp_path):
    def written(text, source=None, **settings):
        (tmp_path / "stays.csv").write_text(STAY)
        stays = {"path": "stays.csv", "name": "admission"}
        others = {"path": "records.csv"} | (source or {})
        return study(text, records={"stays": stays, "others": others}, **settings)

    return written


def test_a_wide_predictor_must_say_when_it_was_known(beside_a_stay):
    text, wide = "patient,weight,died\na,70,1", {"wide": ["weight", "died"]}
    with pytest.raises(InputError, match=r"row 2: weight has no time.*known: admission"):
        extract(beside_a_stay(text, wide, outcome="died"))
    row = extract(beside_a_stay(text, wide | {"known": "admission"}, outcome="died")).iloc[0]
    assert (row["weight"], row["died"], row["exclude"]) == (70, "1", "")
    row = extract(beside_a_stay(text, {"wide": "died", "known": "discharge"}, outcome="died")).iloc[
        0
    ]
    assert (row["died"], row["exclude"]) == ("1", "")


@pytest.mark.parametrize(
    ("line", "died"),
    [("a,,2021-01-09 08:10", "1"), ("a,s1,2021-01-09 08:10", "1"), ("a,s1,2021-06-09 08:10", "0")],
)
def test_a_death_entered_just_after_discharge_is_in_the_stay(line, died, beside_a_stay):
    path = beside_a_stay(f"patient,stay,time\n{line}", {"name": "death"}, outcome="death")
    assert extract(path)["death"][0] == died


def test_a_diagnosis_coded_later_is_of_the_stay_that_it_names(beside_a_stay):
    text = "patient,stay,time,code\na,s1,2021-01-30 10:00,I10; I26.99\na,,2021-01-05 10:00,drug"
    variables = {"clot_code": {"codes": "I26*"}, "clot_treatment": {"codes": "drug"}}
    assert extract(beside_a_stay(text, outcome="clot", variables=variables))["clot"][0] == "1"


@pytest.mark.parametrize(
    "text",
    [
        "patient,time,end,variable\na,2020-12-20 10:00,2021-01-03 10:00,line",
        "patient,time,variable\na,2021-01-01,line",
        "patient,known,variable\na,2021-01-01 09:00,line",
    ],
)
def test_a_record_that_reaches_into_a_stay_is_in_it(text, beside_a_stay):
    assert extract(beside_a_stay(text))["line"][0] == 1


def test_a_column_of_midnights_is_of_dates(beside_a_stay):
    text = "a,2021-01-02 00:00:00,surgery,"
    assert extract(beside_a_stay(text))["surgery"][0] == 0
    assert extract(beside_a_stay(text, windows={"after": "40h"}))["surgery"][0] == 1


def test_a_stated_format_leaves_iso_files_readable(beside_a_stay):
    path = beside_a_stay("a,02/01/2021 07:00,pulse,80", clock={"format": "%d/%m/%Y %H:%M"})
    assert extract(path)["pulse_last"][0] == 80


def test_a_birth_date_as_a_value_and_records_as_a_cohort_get_advice(beside_a_stay, tmp_path):
    with pytest.raises(InputError, match="name: birth"):
        extract(
            beside_a_stay("patient,birth\na,1950-01-01", {"wide": "birth", "known": "admission"})
        )
    (tmp_path / "long.csv").write_text(HEADER + CLEAN)
    with pytest.raises(InputError, match="looks like time-stamped records"):
        train(tmp_path / "long.csv", outcome="death")
