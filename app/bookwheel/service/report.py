"""The report for management, with only those figures that five patrons stand behind."""

from collections.abc import Mapping

from pydantic import BaseModel, Field

from bookwheel.engine.carousels.row_types import ROW_TYPES
from bookwheel.engine.index.figures import MIN_PATRONS
from bookwheel.store.db.database import Database
from bookwheel.store.patrons.monthly import ALL_ROWS, Count, Totals, read_months

_FIGURES = ("clicks", "loans", "revived")


class Line(BaseModel):
    """One type of row in one month. A figure is null when fewer than five patrons are behind it."""

    month: str = Field(title="Month", examples=["2027-03"])
    type: str = Field(
        title="Type of row",
        description="Of the row; `other` if it was not named, `all` for the total",
    )
    patrons: int = Field(title="Patrons reached", description="Who saw such a row")
    clicks: int | None = Field(title="Clicks")
    loans: int | None = Field(
        title="Loans after a click", description="Within 14 days of a click in this month"
    )
    revived: int | None = Field(
        title="Titles brought back",
        description="Of those, titles that had not gone out for two years",
    )


def read_report(database: Database) -> list[Line]:
    """The newest month first, and in each the total first."""
    with database.read() as connection:
        months = read_months(connection, database.policy.zone)
    return [
        line
        for month, totals in sorted(months.items(), reverse=True)
        for line in _lines(f"{month:%Y-%m}", totals)
    ]


def _lines(month: str, totals: Mapping[str, Totals]) -> list[Line]:
    seen = {name: each for name, each in totals.items() if each.reached >= MIN_PATRONS}
    if not (whole := seen.pop(ALL_ROWS, None)):
        return []
    sums = {
        name: _total(getattr(whole, name), [getattr(each, name) for each in seen.values()])
        for name in _FIGURES
    }
    parts = (
        Line(
            month=month,
            type=row_type if row_type in ROW_TYPES else "other",
            patrons=each.reached,
            **{name: _shown(getattr(each, name)) for name in _FIGURES},
        )
        for row_type, each in sorted(seen.items(), key=lambda pair: (-pair[1].reached, pair[0]))
    )
    return [Line(month=month, type=ALL_ROWS, patrons=whole.reached, **sums), *parts]


def _shown(count: Count) -> int | None:
    return None if 0 < count.patrons < MIN_PATRONS else count.value


def _total(whole: Count, parts: list[Count]) -> int | None:
    """Without the hidden parts, where subtracting the others would give a few patrons away."""
    shown = [each for each in parts if _shown(each)]
    if not shown or whole.patrons - sum(each.patrons for each in shown) >= MIN_PATRONS:
        return _shown(whole)
    return min(whole.value, sum(each.value for each in shown))
