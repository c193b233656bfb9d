"""The stored policy, which each process amends with what its own settings state."""

from contextlib import suppress
from typing import Literal

from sqlalchemy import Connection, exists, select

from bookwheel.errors import SettingsError, UnavailableError
from bookwheel.policy import POLICY_SETTINGS, Policy, machine_zone, stated_zone
from bookwheel.store.db.database import Database
from bookwheel.store.db.documents import change_document, read_document
from bookwheel.store.db.tables import loans, patrons
from bookwheel.times import now

PolicyUse = Literal["keep", "try", "ignore"]
"""What becomes of a process's own policy settings: stored for all, obeyed by it alone, or not."""

_ZONING = {"time_zone", "former_zones", "rezoned_at"}


def read_policy(connection: Connection) -> Policy:
    """The stored privacy policy."""
    return read_document(connection, "policy", Policy)


def try_policy(database: Database) -> Policy:
    """The stored policy, as this process's own settings and zone amend it."""
    with database.read() as connection:
        stored = read_policy(connection)
        in_use = connection.scalar(select(exists(select(patrons))))
    zone = stated_zone() or stored.time_zone or machine_zone()
    policy = stored.restated(database.settings, database.secret)
    return policy.in_zone(zone, since=now() if in_use else None)


def keep_policy(database: Database) -> list[str]:
    """Store what this process has tried. Returns the names of the settings that this changes."""

    def amended(stored: Policy) -> Policy:
        ours = stated_zone() or not stored.time_zone
        zoning = database.policy.model_dump(include=_ZONING) if ours else {}
        return stored.restated(database.settings, database.secret).model_copy(update=zoning)

    with database.read() as connection:
        before = after = read_policy(connection)
    if amended(before) != before:
        # A full or read-only database can still be served from.
        with suppress(UnavailableError), database.write() as connection:
            if database.policy.opt_in:
                refuse_opt_in_of_nobody(connection)
            after = change_document(database, connection, "policy", Policy, amended)
    changed = [name for name in POLICY_SETTINGS if getattr(before, name) != getattr(after, name)]
    return changed + [f"TZ ({after.time_zone})"] * (before.time_zone != after.time_zone)


def reset_policy(database: Database, name: str) -> None:
    """Return one value of the stored policy to its default."""
    with database.write() as connection:
        change_document(database, connection, "policy", Policy, lambda old: old.without(name))


def refuse_opt_in_of_nobody(connection: Connection) -> None:
    """Raise if requiring an opt-in would delete every loan."""
    if connection.scalar(select(exists(select(loans)) & ~exists().where(patrons.c.consent))):
        raise SettingsError(
            "With opt_in every loan would be deleted, since no patron has opted in. "
            "Set it to false, list those who consent, and turn it on again."
        )
