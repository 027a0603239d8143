"""What a variable's records say: its kind, and its numbers in one unit and a plausible range."""

import polars as pl

from radiomics_pipeline.inputs.cells import MISSING, MISSING_NUMBER
from radiomics_pipeline.records.codes import SEPARATOR, matches
from radiomics_pipeline.records.settings import Variable
from radiomics_pipeline.records.tally import Tally

NO = ("0", "no", "n", "false", "negative", "absent")

_SPELLINGS = {"celsius": "c", "fahrenheit": "f", "lbs": "lb", "inch": "in", "inches": "in"}
_CONVERSIONS: dict[str, dict[str, tuple[float, ...]]] = {
    "c": {"f": (5 / 9, -160 / 9)},
    "f": {"c": (9 / 5, 32.0)},
    "kg": {"lb": (0.45359237,), "g": (0.001,)},
    "cm": {"in": (2.54,), "m": (100.0,)},
    "mmhg": {"kpa": (7.50062,)},
    "10^9/l": dict.fromkeys(("k/ul", "10^3/ul", "10*9/l", "10*3/ul", "x10^9/l"), (1.0,)),
}
# More than this are no slips, but another unit.
_MOST_IMPOSSIBLE, _ENOUGH_TO_TELL = 0.25, 20


def with_values(records: pl.DataFrame, variable: Variable, name: str, tally: Tally) -> pl.DataFrame:
    """With each value as `text` and as a `number`; null where there is none."""
    is_text = records["value"].dtype == pl.String if "value" in records else False
    number = pl.col("value").cast(pl.Float64, strict=False) if "value" in records else None
    texts = [pl.col(it) for it in ("value",) * is_text + ("text",) if it in records]
    records = records.with_columns(
        number=pl.lit(None, pl.Float64) if number is None else number.fill_nan(None),
        text=pl.coalesce(texts).str.strip_chars().replace("", None)
        if texts
        else pl.lit(None, pl.String),
    ).drop("value", strict=False)
    if texts and variable.kind != "category":
        odd = records.filter(pl.col("number").is_null() & pl.col("text").is_not_null())
        if len(odd):
            records = _with_odd_numbers(records, odd, variable, name, tally)
    return records


def _with_odd_numbers(
    records: pl.DataFrame, odd: pl.DataFrame, variable: Variable, name: str, tally: Tally
) -> pl.DataFrame:
    """Decimal commas, and results beyond an assay's limit. Of a range of doses, the lower end."""
    text, is_dose = pl.col("text"), variable.kind == "flag"
    thousands = r"^[+-]?[1-9]\d{0,2},\d{3}$"
    has_commas = (
        odd["text"].str.contains(r"^[+-]?\d*,\d+$") & ~odd["text"].str.contains(thousands)
    ).any()
    if is_dose and not has_commas:
        text = text.str.replace(r"(\d),(\d{3})", "$1$2")
    elif not has_commas:
        tally.refuse(
            odd.filter(text.str.contains(thousands)),
            '"{text}" may be a decimal or have a thousands separator. Write it plainly.',
        )
    text = text.str.replace("\N{MINUS SIGN}", "-").str.replace(",", ".", literal=True)
    form = r"^(\d*\.?\d+)" if is_dose else r"^(?:[<>≤≥]=? ?)?([+-]?\d*\.?\d+(?:[eE][+-]?\d+)?)$"
    found = text.str.extract(form).cast(pl.Float64, strict=False)
    limits = odd.filter(text.str.contains("^[<>≤≥]") & found.is_not_null())
    tally.count("beyond an assay's limit: taken at the limit", name, limits)
    return records.with_columns(number=pl.coalesce("number", found))


def kind_of(records: pl.DataFrame) -> str:
    numbers = records["number"].count()
    words = records.filter(pl.col("number").is_null())["text"].str.to_lowercase()
    others = (~words.is_in(list(MISSING_NUMBER))).sum()
    return "category" if others > numbers else "number" if numbers else "flag"


def cleaned(
    records: pl.DataFrame, variable: Variable, name: str, tally: Tally
) -> tuple[pl.DataFrame, Variable]:
    """The records that can be used, and the variable with its unit."""
    written = pl.coalesce("text", pl.col("number").cast(pl.String))
    written = written.str.replace(r"^(-?\d+)[.,]0+$", "$1")
    if variable.kind == "flag":
        if variable.doses:
            records = _at_least(records, variable, name, tally)
        return records.filter(~written.str.to_lowercase().is_in(NO).fill_null(False)), variable
    if variable.kind == "category":
        # Without a value, as in MEDS, a predictor's level is the end of its code.
        last_part = pl.col("code").cast(pl.String).str.extract(f".*{SEPARATOR}(.+)$")
        records = records.with_columns(
            text=pl.coalesce(written, last_part) if variable.predictor else written
        )
        absent = [*MISSING, *map(str.lower, variable.missing)]
        return records.filter(~pl.col("text").str.to_lowercase().is_in(absent)), variable

    number, stands_for_none = pl.col("number"), pl.Series(variable.missing, dtype=pl.String)
    records = records.filter(
        ~number.is_in(
            stands_for_none.cast(pl.Float64, strict=False).drop_nulls().implode()
        ).fill_null(False)
    )
    if records["number"].has_nulls():
        if variable.kind == "age":
            tally.refuse(
                records.filter(pl.col("text").str.contains(r"^\d+[-./]\w+[-./]\d+")).head(1),
                "a date of birth is a record's time, not its value. Add an entry to `records` with "
                "this `path`, `name: birth` and `time: COLUMN`.",
            )
        is_blank = (
            pl.col("text")
            .str.to_lowercase()
            .is_in([*MISSING_NUMBER, *map(str.lower, variable.missing)])
        )
        records = tally.without(
            records, number.is_null() & ~is_blank, "with a value that is no number", name
        )
        is_birth = pl.col("text").is_null() & pl.col("code").cast(pl.String).str.contains(
            "(?i)birth"
        )
        records = records.filter(number.is_not_null() | (is_birth & (variable.kind == "age")))
    records, variable = _in_one_unit(records.drop("text"), variable, name, tally)
    low, high = variable.range or (-1e30, 1e30)
    impossible = ~number.is_between(low, high)
    if len(records) >= _ENOUGH_TO_TELL and len(
        wrong := records.filter(impossible)
    ) > _MOST_IMPOSSIBLE * len(records):
        tally.refuse(
            wrong,
            "{name} is {number}, outside {low:g} to {high:g}, like {share:.0%} of its values. If "
            "they are in another unit, name the units' column; if they stand for none, list them "
            "under `missing`.",
            name=name,
            low=low,
            high=high,
            share=len(wrong) / len(records),
        )
    return tally.without(records, impossible, "with an impossible value", name), variable


def _at_least(records: pl.DataFrame, variable: Variable, name: str, tally: Tally) -> pl.DataFrame:
    codes = records["code"].unique().cast(pl.String).to_list()
    least = {
        code: min(dose for pattern, dose in variable.doses.items() if matches(code, [pattern]))
        for code in codes
        if not matches(code, variable.codes)
    }
    needed = (
        pl.col("code").cast(pl.String).replace_strict(least, default=None, return_dtype=pl.Float64)
    )
    records = tally.without(
        records,
        needed.is_not_null() & pl.col("number").is_null(),
        "without the dose that decides",
        name,
    )
    return records.filter(needed.is_null() | (pl.col("number") >= needed))


def _unit_key(unit: str) -> str:
    key = unit.casefold().replace("\N{GREEK SMALL LETTER MU}", "u")
    key = "".join(key.replace("degrees", "").replace("deg", "").replace("°", "").split())
    return _SPELLINGS.get(key, key)


def _in_one_unit(
    records: pl.DataFrame, variable: Variable, name: str, tally: Tally
) -> tuple[pl.DataFrame, Variable]:
    own = _unit_key(variable.unit or "")
    ways = _CONVERSIONS.get(own, {}) | {_unit_key(it): way for it, way in variable.convert.items()}
    # As in MEDS, a code may end in a unit.
    endings = {
        code: code.rsplit(SEPARATOR)[-1] for code in records["code"].unique() if SEPARATOR in code
    }
    endings = {code: it for code, it in endings.items() if _unit_key(it) in ways}
    if not endings and "unit" not in records:
        return records, variable
    by_code = (
        pl.col("code").cast(pl.String).replace_strict(endings, default=None, return_dtype=pl.String)
    )
    stated = [pl.col("unit").cast(pl.String)] if "unit" in records else []
    records = records.with_columns(unit=pl.coalesce(*stated, by_code))
    units = (
        records["unit"].drop_nulls().value_counts().sort("count", "unit", descending=True)["unit"]
    )
    if variable.unit is None and len(units):
        return _in_one_unit(records, variable.model_copy(update={"unit": units[0]}), name, tally)
    for unit in units:
        if _unit_key(unit) == own:
            continue
        is_other = pl.col("unit").eq_missing(unit)
        if (way := ways.get(_unit_key(unit))) is None:
            tally.refuse(
                records.filter(is_other),
                "{name} is in {unit} here, but its unit is {own}. Give the factor under "
                "`variables`, as `{name}: {{unit: {own}, convert: {{{unit}: FACTOR}}}}`.",
                name=name,
                own=variable.unit,
            )
        elif way != (1,):
            tally.count(f"converted from {unit} to {variable.unit}", name, records.filter(is_other))
            converted = pl.col("number") * way[0] + sum(way[1:])
            records = records.with_columns(
                number=pl.when(is_other).then(converted).otherwise("number")
            )
    return records.drop("unit"), variable
