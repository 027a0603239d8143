"""Times as whole seconds: since 1970, or on a study's own count."""

from dataclasses import dataclass, field
from datetime import UTC, date

import numpy as np
import pandas as pd
import polars as pl

from radiomics_pipeline.errors import InputError
from radiomics_pipeline.records.settings import DAY, HOUR, Clock
from radiomics_pipeline.records.tally import Tally

NEVER = 2**34 - 1  # in the year 2514. Its negative is before everything

_UNITS = {"seconds": 1, "minutes": 60, "hours": HOUR, "days": DAY}
_USUAL = ("%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S")
_DAYS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%d-%b-%Y", "%d-%b-%y")
_CLOCKS = ("%H:%M:%S%.f", "%H:%M", "%I:%M:%S%p", "%I:%M%p")
_PARTS = (
    r"^(?<day>\d+[-./ ]+\w+?[-./ ]+\d+)(?:[T, ]+(?<clock>\d+:[\d:.]+ ?(?:[AaPp][Mm])?) ?"
    r"(?<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?$"
)
_BLANK = ("", "na", "n/a", "nan", "nat", "null", "none", "-")
_NUMBER, _LOCAL, _ZONED = "is a number", "has no time zone", "has a time zone"


@dataclass
class Times:
    """Reads columns of times, and refuses any two that cannot be set against each other."""

    clock: Clock
    tally: Tally
    has_clock_times: bool = False
    _first_of: dict[str, pl.DataFrame] = field(default_factory=dict)

    @property
    def is_calendar(self) -> bool:
        return _NUMBER not in self._first_of

    def read(self, cells: pl.DataFrame, column: str) -> pl.DataFrame:
        """From `source, row, cell`, the `seconds`, and whether each `is_day`: a date alone."""
        kind = cells["cell"].dtype
        if kind == pl.Null:
            cells, kind = cells.cast({"cell": pl.String}), pl.String()
        if kind == pl.Duration:
            self._note(_NUMBER, cells)
            return _plain(cells["cell"].dt.total_milliseconds() / 1000)
        if kind.is_temporal():
            zoned = getattr(kind, "time_zone", None) is not None
            stamps = pl.col("cell").dt.convert_time_zone("UTC").dt.replace_time_zone(None)
            return self._of_stamps(
                cells.with_columns(
                    stamp=(stamps if zoned else pl.col("cell")).cast(pl.Datetime("us")),
                    offset=pl.lit(0 if zoned else None, pl.Int64),
                    is_day=kind == pl.Date,
                ),
                column,
            )
        if not kind.is_numeric():
            cells = cells.with_columns(_text(pl.col("cell")))
            some = cells["cell"].drop_nulls().head(100).str.replace(",", ".", literal=True)
            if self.clock.format or not (
                some.cast(pl.Float64, strict=False).count() > len(some) / 2
            ):
                return self._of_stamps(self._parsed(cells, column), column)
        return self._of_numbers(cells, column)

    def moment(self, given: str | float | date) -> int:
        """One that a user names. A date alone means its end."""
        cells = pl.DataFrame({"source": [0], "row": [0], "cell": [str(given)]})
        own = Times(self.clock.model_copy(update={"format": None}), Tally([""]))
        own._first_of = dict(self._first_of)
        try:
            moment, is_day = own.read(cells, "").row(0)
            return moment + (DAY - 1) * (is_day and self.has_clock_times)
        except (InputError, TypeError) as error:
            like = "2021-12-31 08:00" if self.is_calendar else f"48, in {self.clock.unit}"
            like += "+01:00" * (_ZONED in self._first_of)
            raise InputError(
                f"{given} is no time like the records'. Write, say, {like}."
            ) from error

    def shown(self, seconds: np.ndarray) -> pd.Series:
        """As the records have them."""
        if not self.is_calendar:
            return pd.Series(seconds / _UNITS[self.clock.unit or "seconds"])
        stamps = pd.Series(seconds.astype("datetime64[s]"))
        if self.clock.zone is None:
            return stamps
        return stamps.dt.tz_localize(UTC).dt.tz_convert(self.clock.zone).dt.tz_localize(None)

    def _note(self, kind: str, cells: pl.DataFrame) -> None:
        if len(first := cells.select("source", "row", "cell").drop_nulls().head(1)):
            self._first_of.setdefault(kind, first)
        kinds = set(self._first_of) - ({_ZONED} if self.clock.zone and self.is_calendar else set())
        if len(kinds) > 1:
            other = next(it for it in self._first_of if it != kind)
            self.tally.refuse(
                self._first_of[kind],
                "the time {cell} {kind}, but that in {place} {other}. {advice}",
                kind=kind,
                other=other if kind != _NUMBER else "is a date",
                place=self.tally.place(self._first_of[other].row(0, named=True)),
                advice="Name the zone of those without one, as `clock: {zone: Europe/Brussels}`."
                if self.is_calendar
                else "Write them all in one way.",
            )

    def _of_numbers(self, cells: pl.DataFrame, column: str) -> pl.DataFrame:
        cell = cells["cell"]
        numbers = cell.str.replace(",", ".", literal=True) if cell.dtype == pl.String else cell
        numbers = numbers.cast(pl.Float64, strict=False)
        self.tally.refuse(
            cells.filter(numbers.is_null() & cell.is_not_null()),
            '"{cell}", in {column}, is no number like the other times.',
            column=column,
        )
        numbers = numbers.fill_nan(None)
        self._note(_NUMBER, cells.filter(numbers.is_not_null()))
        if self.clock.unit is None:
            self.tally.refuse(
                cells.filter(numbers.is_not_null()).head(1),
                "the time {cell} is a number. State its unit in a study file, as "
                "`clock: {{unit: minutes}}`.",
            )
        return _plain(numbers * _UNITS[self.clock.unit or "seconds"])

    def _parsed(self, cells: pl.DataFrame, column: str) -> pl.DataFrame:
        form, fewest = self.clock.format, cells
        for each in (form, *_USUAL, "%Y-%m-%d %H:%M", "%Y-%m-%d") if form else _USUAL:
            found = cells.with_columns(
                stamp=_as_stamp(pl.col("cell"), each),
                offset=pl.lit(None, pl.Int64),
                is_day=not any(it in each for it in ("%H", "%I", "%T", "%R")),
            )
            unread = found.filter(pl.col("stamp").is_null() & pl.col("cell").is_not_null())
            # A year of two digits would fit too.
            if unread.is_empty() and (each == form or not (found["stamp"].dt.year() < 1000).any()):
                return found
            fewest = min(fewest, unread, key=len) if len(unread) else fewest
        unread = fewest
        if not form:
            found = cells.join(
                self._in_any_form(cells, column), on="cell", how="left", maintain_order="left"
            )
            unread = found.filter(pl.col("stamp").is_null() & pl.col("cell").is_not_null())
        self.tally.refuse(
            unread,
            '"{cell}", in {column}, is no time like the others, such as 2021-12-31 08:00.',
            column=column,
        )
        return found

    def _in_any_form(self, cells: pl.DataFrame, column: str) -> pl.DataFrame:
        """One form of the day must fit them all. Two that both fit may not disagree."""
        parts = cells.select(pl.col("cell").drop_nulls().unique())
        parts = parts.with_columns(parts=pl.col("cell").str.extract_groups(_PARTS)).unnest("parts")
        days = parts["day"].str.replace_all(r"[./ ]+", "-")
        readings = [days.str.to_date(form, strict=False) for form in _DAYS]
        readings = [it.set(it.dt.year().fill_null(0) < 1000, None) for it in readings]
        best = max(readings, key=lambda it: it.count())
        for other in readings:
            if other.count() == len(other) and not other.equals(best):
                self.tally.refuse(
                    cells.filter(
                        pl.col("cell").is_in(parts["cell"].filter(other != best).implode())
                    ).head(1),
                    'in "{cell}", in {column}, the day or the month may come first. Write dates as '
                    "2021-12-31, or state `clock: {{format: '%d/%m/%Y %H:%M'}}`.",
                    column=column,
                )
        clock = pl.col("clock").fill_null("0:00").str.replace(" ", "").str.to_uppercase()
        zone = (
            pl.col("zone").str.replace(":", "").str.replace("Z|UTC|GMT", "+00").str.pad_end(5, "0")
        )
        hhmm = zone.cast(pl.Int64)
        return parts.with_columns(day=best).select(
            "cell",
            stamp=pl.col("day").dt.combine(
                pl.coalesce(clock.str.to_time(form, strict=False) for form in _CLOCKS)
            ),
            offset=hhmm.sign() * (hhmm.abs() // 100 * HOUR + hhmm.abs() % 100 * 60),
            is_day=pl.col("clock").is_null(),
        )

    def _of_stamps(self, cells: pl.DataFrame, column: str) -> pl.DataFrame:
        stamp, is_local = pl.col("stamp"), pl.col("offset").is_null()
        # Databases and spreadsheets write a date as its midnight.
        if cells.select((stamp.dt.epoch("s") % DAY == 0).all()).item():
            cells = cells.with_columns(is_day=stamp.is_not_null())
        places = cells.select("source", "row", "cell", "offset", "is_day")
        # A date alone is of whatever zone the other times have.
        self._note(_LOCAL, places.filter(is_local & (~pl.col("is_day") | (not self.is_calendar))))
        self._note(_ZONED, places.filter(~is_local))
        self.has_clock_times |= bool(
            cells.select((stamp.is_not_null() & ~pl.col("is_day")).any()).item()
        )
        micro = stamp.dt.epoch("us") - 10**6 * pl.col("offset").fill_null(0)
        if zone := self.clock.zone:
            self.tally.count(
                f"with an offset, set against {zone}", column, places.filter(~is_local)
            )
            early, late = (
                stamp.dt.replace_time_zone(zone, ambiguous=it, non_existent="null").dt.epoch("us")
                for it in ("earliest", "latest")
            )
            self.tally.refuse(
                cells.filter(is_local & late.is_null() & stamp.is_not_null()),
                "{cell} does not exist in {zone}, where the clocks went forward.",
                zone=zone,
            )
            twice = cells.filter(is_local & (early != late))
            self.tally.count("in the hour that came twice: taken as the later", column, twice)
            micro = pl.when(is_local).then(late).otherwise(micro)
        seconds = (-(-micro // 10**6)).clip(-NEVER, NEVER)
        return cells.select(seconds=seconds, is_day=pl.col("is_day").fill_null(False))


def _plain(seconds: pl.Series) -> pl.DataFrame:
    whole = seconds.clip(-NEVER, NEVER).round().cast(pl.Int64)
    return pl.DataFrame({"seconds": whole}).with_columns(is_day=False)


def _text(cell: pl.Expr) -> pl.Expr:
    text = cell.cast(pl.String).str.strip_chars()
    return pl.when(
        ~text.is_in([it for each in _BLANK for it in (each, each.upper(), "NaN", "NaT", "None")])
    ).then(text)


def _as_stamp(cell: pl.Expr, form: str) -> pl.Expr:
    return cell.str.to_datetime(form, time_unit="us", strict=False, cache=False)
