"""The patrons as a whole, to compare with those whom the library's system lists."""

from collections.abc import Collection

from sqlalchemy import Connection, exists, func, or_, select, update

from bookwheel.store.db.database import Database, batches
from bookwheel.store.db.tables import loans, patrons
from bookwheel.store.patrons.accounts import PERSONAL, clear


def with_data(connection: Connection) -> set[int]:
    """The numbers of the patrons of whose reading anything is stored."""
    theirs = (exists().where(table.c.patron == patrons.c.number) for table in PERSONAL)
    return set(
        connection.scalars(
            select(patrons.c.number).where(or_(patrons.c.branch.is_not(None), *theirs))
        )
    )


def count_loans(connection: Connection) -> int:
    """How many are stored."""
    return connection.scalar(select(func.count()).select_from(loans)) or 0


def consent_digest(connection: Connection) -> str:
    """It changes when a patron opts in or out."""
    numbers = func.sum(patrons.c.number)
    return str(
        connection.execute(
            select(numbers.filter(patrons.c.consent), numbers.filter(~patrons.c.consent))
        ).one()
    )


def forget_digests(database: Database) -> None:
    """Have every history pulled again."""
    with database.one_at_a_time("import"), database.write() as connection:
        database.lock(connection, "erasure")
        pulled = update(patrons).where(patrons.c.digest.is_not(None))
        connection.execute(pulled.values(digest=None))


def remove_patrons(database: Database, numbers: Collection[int]) -> None:
    """Delete all data on these patrons.

    Unlike an erasure, this bars nothing: what the library's system sends later is kept.
    """
    for batch in batches(numbers):
        with database.write() as connection:
            database.lock(connection, "erasure")
            clear(connection, patrons.c.number.in_(batch))
    database.flush_erased()
