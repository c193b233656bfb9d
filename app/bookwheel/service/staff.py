"""What staff read and change, apart from experiments. None of it is about one patron."""

from collections.abc import Container, Iterable
from typing import Any

from bookwheel.engine.index.figures import MIN_PATRONS
from bookwheel.engine.rules.curation import Curation
from bookwheel.engine.rules.editing import Edit, title_ids
from bookwheel.errors import InvalidInputError
from bookwheel.experiments.results import if_enough_patrons
from bookwheel.store.catalog.completeness import read_completeness
from bookwheel.store.catalog.titles import title_numbers
from bookwheel.store.db.database import Database
from bookwheel.store.db.documents import change_document, read_document
from bookwheel.store.patrons.engagement import count_by_row
from bookwheel.store.status import newest_loan, read_status
from bookwheel.times import UNDATED, day_number, day_of, now

_RECENT_DAYS = 30
_MOST_NAMED = 10


def read_overview(database: Database) -> dict[str, Any]:
    """The status, with how complete the records are and how each type of row did lately."""
    status, zone = read_status(database), database.policy.zone
    with database.read() as connection:
        completeness = read_completeness(connection)
        counts = count_by_row(connection, day_number(day_of(now(), zone)) - _RECENT_DAYS + 1)
        newest = newest_loan(connection, MIN_PATRONS)
    rows = [
        {
            "type": row.type,
            "impressions": shown,
            "clicks": if_enough_patrons(row.clicks, row.clickers),
        }
        for row in sorted(counts, key=lambda row: (-row.impressions, row.type))
        if (shown := if_enough_patrons(row.impressions, row.viewers))
    ]
    patrons = status["patrons"]
    if status["sync"]:
        del status["sync"]["patrons"]  # a count there may be of fewer than five
    return status | {
        "loans": if_enough_patrons(status["loans"], patrons),
        "patrons": if_enough_patrons(patrons, patrons),
        "newest_loan": None if newest == UNDATED else day_of(newest, zone),
        "completeness": completeness,
        "rows": rows,
    }


def read_curation(database: Database) -> Curation:
    with database.read() as connection:
        return read_document(connection, "curation", Curation)


def edit_curation(database: Database, edit: Edit) -> None:
    added = title_ids(edit.add)
    with database.write() as connection:
        refuse_unknown(added, title_numbers(connection, added))
        change_document(database, connection, "curation", Curation, edit.apply)


def refuse_unknown(wanted: Iterable[str], known: Container[str]) -> None:
    if unknown := [f"“{title_id}”" for title_id in wanted if title_id not in known]:
        named = ", ".join(unknown[:_MOST_NAMED])
        if len(unknown) > _MOST_NAMED:
            named += f" and {len(unknown) - _MOST_NAMED:,} more"
        raise InvalidInputError(
            f"No title has the id {named}. Check it, or import the title first."
        )
