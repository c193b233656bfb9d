"""The stored policy, which each process amends with what its own settings state."""

from contextlib import suppress
from typing import Literal

from sqlalchemy import Connection, exists, select

from bookwheel.errors import SettingsError, UnavailableError
from bookwheel.policy import Policy, machine_zone, stated_zone
from bookwheel.store.database import Database
from bookwheel.store.documents import change_document, read_document
from bookwheel.store.tables import loans, patrons
from bookwheel.terms import now

PolicyUse = Literal["keep", "try", "ignore"]
"""What becomes of a process's own policy settings: stored for all, obeyed by it alone, or not."""


def read_policy(connection: Connection) -> Policy:
    return read_document(connection, "policy", Policy)


def settle_policy(database: Database, use: PolicyUse) -> Policy:
    """The policy that this process is to obey."""
    with database.read() as connection:
        stored = read_policy(connection)
        policy = stored if use == "ignore" else _restated(database, connection, stored)
    if use != "keep" or policy == stored:
        return policy
    # A full or read-only database can still be served from.
    with suppress(UnavailableError), database.write() as connection:
        if policy.opt_in:
            refuse_opt_in_of_nobody(connection)
        policy = change_document(
            database, connection, "policy", Policy, lambda old: _restated(database, connection, old)
        )
    return policy


def reset_policy(database: Database, name: str) -> None:
    with database.write() as connection:
        change_document(database, connection, "policy", Policy, lambda old: old.without(name))


def refuse_opt_in_of_nobody(connection: Connection) -> None:
    if connection.scalar(select(exists(select(loans)) & ~exists().where(patrons.c.consent))):
        raise SettingsError(
            "With opt_in every loan would be deleted, since no patron has opted in. "
            "Set it to false, list those who consent, and turn it on again."
        )


def _restated(database: Database, connection: Connection, stored: Policy) -> Policy:
    zone = stated_zone() or stored.time_zone or machine_zone()
    in_use = connection.scalar(select(exists(select(patrons))))
    policy = stored.restated(database.settings, database.secret)
    return policy.in_zone(zone, since=now() if in_use else None)
