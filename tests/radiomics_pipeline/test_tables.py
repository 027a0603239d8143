import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from radiomics_pipeline import InputError
from radiomics_pipeline.errors import Problems
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.cohort import load_cohort
from radiomics_pipeline.inputs.resolution import resolve_study
from radiomics_pipeline.inputs.table import Table
from radiomics_pipeline.inputs.table_files import read_table
from radiomics_pipeline.outputs.tables import write_table

CLEAN = "ID,Image,Mask,spacing,Age\n007,in/a.png,in/b.png,0.125,41\n10,in/c.png,in/d.png,1.5,\n"
SAVED_AS = {
    "clean": CLEAN,
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons": CLEAN.replace(",", ";").replace("0.1", "0,1").replace("1.5", "1,5"),
    "commas in a note": CLEAN.replace(",", ";")
    .replace("Age\n", "Age;Note\n")
    .replace("41\n", "41;a, b, c, d, e, f, g\n")
    .replace("1.5;\n", "1.5;;\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "title": "Cohort, second export\n\n" + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "separator line": "sep=,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", ",\n,,,,\n"),
    "header": CLEAN.replace("ID,Image,Mask,spacing", " id ,IMAGE, mask,Spacing "),
    "Windows paths": CLEAN.replace("/", "\\"),
    "missing in words": CLEAN.replace("1.5,", "1.5,Not available"),
}


def load(path):
    with Problems() as problems:
        return load_cohort(path, resolve_study(path)[0], problems)


def predictor(table, name):
    with Problems() as problems:
        return cells.predictor(table, name, problems)


def column(*values):
    return Table.of("sheet.csv", pd.DataFrame({"x": values}, dtype=object)), "x"


@pytest.mark.parametrize("form", [*SAVED_AS, ".xlsx", ".parquet"])
def test_a_table_means_the_same_however_it_was_saved(form, tmp_path):
    path = tmp_path / "cohort.csv"
    path.write_bytes(SAVED_AS.get(form, CLEAN).encode())
    if form not in SAVED_AS:
        write_table(pd.read_csv(path, dtype={"ID": str}), path := path.with_suffix(form))
    cohort = load(path)
    assert cohort.ids == ["007", "10"]
    assert [(each.image, each.spacing) for each in cohort.sources] == [
        (tmp_path / "in/a.png", 0.125),
        (tmp_path / "in/c.png", 1.5),
    ]
    np.testing.assert_array_equal(predictor(cohort.table, "Age"), [41, np.nan])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("\n10,", "\n\n007,"), "row 4, column ID: repeated IDs: 007"),
        (CLEAN.replace("\n10,", "\n,"), "row 3, column ID: it is blank"),
        (CLEAN.replace("0.125", "0,125"), "row 2: it has 6 cells"),
        (CLEAN.replace("0.125", "0.1 mm"), 'row 2, column spacing: "0.1 mm" is not a number'),
        (CLEAN.replace("0.125", "0"), "row 2, column spacing: it is 0"),
        (CLEAN.replace("in/a", '"in/a'), "row 2: a quotation mark is not closed"),
        (CLEAN.replace("in/a", '"in/a').replace("in/c", '"in/c'), "row 2: a quotation mark"),
        (CLEAN.replace("Mask", "Masks"), "no column Mask. Did you mean Masks"),
        (CLEAN.replace("Age", "spacing"), "more than one column is called spacing"),
        (CLEAN.replace(",", ";").replace("0.125", "1.250").replace("41", "4,1"), "thousands"),
        (CLEAN.splitlines()[0], "no rows"),
    ],
)
def test_a_wrong_table_names_the_row_and_cause(text, cause, tmp_path):
    (tmp_path / "cohort.csv").write_text(text)
    with pytest.raises(InputError, match=f"cohort.csv.*{cause}"):
        load(tmp_path / "cohort.csv")


@pytest.mark.parametrize(
    "odd", ["<0.5", "12 mm", "about 3", "#DIV/0!", "1,234", "1e999", "none", "2d"]
)
def test_an_odd_cell_among_numbers_is_never_a_category(odd):
    with pytest.raises(InputError, match="row 3, column x"):
        predictor(*column("1.5", "2", odd, "?"))


def test_a_workbook_with_notes_and_merged_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        workbook.add_worksheet("Notes").write("A1", "Second export")
        sheet = workbook.add_worksheet("Cases")
        sheet.merge_range("B1:C1", "Thyroid cohort")
        for row, values in enumerate([("ID", "outcome"), (1, ""), (2, ""), (3, "no")], start=2):
            sheet.write_row(row, 1, values)
        sheet.merge_range("C4:C5", "yes")
    assert read_table(tmp_path / "a.xlsx").cells.to_dict("list") == {
        "ID": ["1", "2", "3"],
        "outcome": ["yes", "yes", "no"],
    }


def test_categories_ignore_how_they_were_typed():
    found = predictor(*column("oval", "Oval.", " oval", "none", "NA"))
    assert found.tolist() == ["oval", "oval", "oval", "none", None]
    assert predictor(*column("2", "4b", "4a", "5.0")).tolist() == ["2", "4b", "4a", "5"]


@pytest.mark.parametrize(
    ("values", "event"),
    [
        (("0", "1.0"), None),
        (("No", "YES"), None),
        (("benign", "malignant"), None),
        (("2", "1"), "1"),
    ],
)
def test_the_event_is_found_or_named(values, event):
    np.testing.assert_array_equal(cells.outcome(*column(*values, ""), event)[0], [0, 1, np.nan])


def test_a_long_table_is_written_whole_and_to_the_last_digit(tmp_path, rng):
    values = rng.standard_normal(1234)
    write_table(pd.DataFrame({"value": values}), tmp_path / "out.csv")
    assert list(map(float, (tmp_path / "out.csv").read_text().split()[1:])) == values.tolist()


@given(
    st.lists(
        st.from_regex(r"[=+@-]?[a-z0-9,;\" ]{0,6}[a-z]", fullmatch=True), min_size=1, max_size=4
    )
)
def test_our_own_tables_read_back_unchanged(tmp_path, texts):
    texts = [text.strip() for text in texts]
    write_table(pd.DataFrame({"ID": texts, "risk": 0.1, "group": "low"}), tmp_path / "out.csv")
    assert read_table(tmp_path / "out.csv").cells["ID"].tolist() == texts
