"""API keys, of which only hashes are kept."""

import secrets
from typing import NamedTuple

from sqlalchemy import Connection, delete, select

from bookwheel.errors import ConflictError, InvalidInputError, NotFoundError
from bookwheel.records import Role
from bookwheel.secret import Secret
from bookwheel.store.db.database import Database
from bookwheel.store.db.state import bump_revision
from bookwheel.store.db.tables import keys
from bookwheel.times import now

KEY_PREFIX = "bw_"


class Key(NamedTuple):
    """A key as it is stored."""

    name: str
    hash: bytes
    role: Role
    created_at: int


def key_hash(secret: Secret, key: str) -> bytes:
    """The only form in which a key is kept."""
    return secret.derive("key", key.encode())


def add_key(database: Database, name: str, role: Role) -> str:
    """Make a key, and return it this once."""
    if not (name.isprintable() and name.strip() and len(name) <= 100):
        raise InvalidInputError("Give the key a name of 1 to 100 printable characters.")
    key = KEY_PREFIX + secrets.token_urlsafe(32)
    row = Key(name, key_hash(database.secret, key), role, now())
    insert = database.upsert(keys).values(row._asdict()).on_conflict_do_nothing()
    with database.write() as connection:
        if not connection.scalar(insert.returning(keys.c.name)):
            raise ConflictError(f"A key named {name} exists. Revoke it, or choose another name.")
        bump_revision(connection)
    return key


def revoke_key(database: Database, name: str) -> None:
    """Delete a key. Every worker refuses it from its next request."""
    with database.write() as connection:
        if not connection.execute(delete(keys).where(keys.c.name == name)).rowcount:
            raise NotFoundError(f"No key is named {name}. See `bookwheel keys list`.")
        bump_revision(connection)


def read_keys(connection: Connection) -> list[Key]:
    """All of them, by name."""
    return list(map(Key._make, connection.execute(select(keys).order_by(keys.c.name))))
