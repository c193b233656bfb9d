"""What staff read and change, apart from experiments. None of it is about one patron."""

from collections.abc import Container, Iterable
from typing import Any

from bookwheel.engine.arrays import distinct
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.columns import Kind
from bookwheel.engine.index.figures import MIN_PATRONS
from bookwheel.engine.rules.curation import Curation
from bookwheel.engine.rules.editing import Edit, title_ids
from bookwheel.engine.rules.library import LibraryRules
from bookwheel.errors import InvalidInputError
from bookwheel.experiments.results import if_enough_patrons
from bookwheel.service.search import find_headings
from bookwheel.store.catalog.completeness import read_completeness
from bookwheel.store.catalog.titles import title_numbers
from bookwheel.store.db.database import Database
from bookwheel.store.db.documents import change_document, read_document
from bookwheel.store.patrons.engagement import count_by_row
from bookwheel.store.status import newest_loan, read_status
from bookwheel.times import UNDATED, day_number, day_of, now

_RECENT_DAYS = 30
_MOST_NAMED = 10


def read_overview(database: Database, catalog: Catalog) -> dict[str, Any]:
    """The status, with how complete the records are and how each type of row did lately."""
    works = len(distinct(catalog.work[catalog.work > 0]))
    status, zone = read_status(database, works), database.policy.zone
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
    del status["sync"]  # its counts of patrons may be of fewer than five
    for run in status["runs"]:
        run["counts"] = {
            what: count
            for what, count in run["counts"].items()
            if min(count, patrons) >= MIN_PATRONS or not _is_about_patrons(run["job"], what)
        }
    return status | {
        "loans": if_enough_patrons(status["loans"], patrons),
        "patrons": if_enough_patrons(patrons, patrons),
        "newest_loan": None if newest == UNDATED else day_of(newest, zone),
        "completeness": completeness,
        "rows": rows,
    }


def _is_about_patrons(job: str, counted: str) -> bool:
    return job == "import loans" or not counted.startswith(("titles", "copies", "works", "rows"))


def read_curation(database: Database) -> Curation:
    with database.read() as connection:
        return read_document(connection, "curation", Curation)


def edit_curation(database: Database, edit: Edit) -> None:
    added = title_ids(edit.add)
    with database.write() as connection:
        refuse_unknown(added, title_numbers(connection, added))
        change_document(database, connection, "curation", Curation, edit.apply)


def refuse_uncataloged(rules: LibraryRules, edit: Edit) -> None:
    """To rename or hide a heading that no record has would do nothing."""
    catalog, kinds = rules.catalog, (Kind.GENRE, Kind.SUBJECT, Kind.AUTHOR)
    hidden = [name for name in edit.add.hidden if name not in rules.curation.renamed.values()]
    for part, names in (("renamed", edit.add.renamed), ("hidden", hidden)):
        for name in names:
            if all(catalog.term(kind, name) is None for kind in kinds):
                near = " or ".join(f"“{each}”" for each in find_headings(catalog, kinds, name, 3))
                hint = f"Did you mean {near}?" if near else "Check its spelling."
                raise InvalidInputError(
                    f"body.add.{part}: no record has the heading “{name}”. {hint}"
                )


def refuse_unknown(wanted: Iterable[str], known: Container[str]) -> None:
    if unknown := [f"“{title_id}”" for title_id in wanted if title_id not in known]:
        named = ", ".join(unknown[:_MOST_NAMED])
        if len(unknown) > _MOST_NAMED:
            named += f" and {len(unknown) - _MOST_NAMED:,} more"
        raise InvalidInputError(
            f"No title has the id {named}. Check it, or import the title first."
        )
