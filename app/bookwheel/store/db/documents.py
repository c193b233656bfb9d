"""Small JSON documents, such as the staff's curation."""

from collections.abc import Callable

from pydantic import BaseModel
from sqlalchemy import Connection, select

from bookwheel.store.db.database import Database
from bookwheel.store.db.state import bump_revision
from bookwheel.store.db.tables import documents


def read_document[Document: BaseModel](
    connection: Connection, name: str, kind: type[Document]
) -> Document:
    """The document of this name, or its defaults."""
    body = connection.scalar(select(documents.c.body).where(documents.c.name == name))
    return kind.model_validate(body or {})


def write_document(database: Database, connection: Connection, name: str, new: BaseModel) -> None:
    """Store a document.

    Fields left at their defaults are not stored, so that a release can improve those.
    """
    body = new.model_dump(mode="json", exclude_defaults=True)
    insert = database.upsert(documents).values(name=name, body=body)
    connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"body": body}))


def change_document[Document: BaseModel](
    database: Database,
    connection: Connection,
    name: str,
    kind: type[Document],
    change: Callable[[Document], Document],
) -> Document:
    """Change one that every worker holds in memory."""
    database.lock(connection, f"document {name}")
    changed = change(read_document(connection, name, kind))
    write_document(database, connection, name, changed)
    bump_revision(connection)
    return changed
