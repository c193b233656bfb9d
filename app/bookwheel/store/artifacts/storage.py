"""Dataclasses of arrays, kept in the database and mapped into memory from a local copy."""

import io
import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np
import orjson
from filelock import FileLock
from sqlalchemy import Connection, delete, insert

from bookwheel.engine.arrays import Array
from bookwheel.store.db.database import Database
from bookwheel.store.db.tables import arrays

T = TypeVar("T")

_PART_BYTES = 1 << 20


def save_bundle(connection: Connection, bundle: str, value: Any) -> None:
    for name, data in _files(value, ""):
        for part, start in enumerate(range(0, len(data), _PART_BYTES)):
            piece = bytes(data[start : start + _PART_BYTES])
            connection.execute(
                insert(arrays), {"bundle": bundle, "name": name, "part": part, "data": piece}
            )


def delete_bundles(connection: Connection, bundles: Iterable[str | None]) -> None:
    connection.execute(delete(arrays).where(arrays.c.bundle.in_(list(bundles))))


def load_bundle(database: Database, connection: Connection, bundle: str, kind: type[T]) -> T:
    """Workers on one machine map the same files, and so share their memory."""
    folder = _local(database) / bundle
    with FileLock(_local(database).with_suffix(".lock")):
        with suppress(FileNotFoundError, EOFError, ValueError):  # none yet, or cut short
            return _restore(kind, folder, "")
        _download(database, connection, bundle, folder)
        return _restore(kind, folder, "")


def drop_local_copies(database: Database, keep: Iterable[str]) -> None:
    """A worker that still maps a deleted file keeps its contents."""
    with FileLock(_local(database).with_suffix(".lock")):
        for folder in set(_local(database).glob("*")) - {_local(database) / name for name in keep}:
            shutil.rmtree(folder, ignore_errors=True)


def _local(database: Database) -> Path:
    return database.settings.data_dir / "arrays"


def _files(value: Any, prefix: str) -> Iterator[tuple[str, bytes | memoryview]]:
    for field in fields(value):
        member, name = getattr(value, field.name), prefix + field.name
        if is_dataclass(member):
            yield from _files(member, f"{name}.")
        elif isinstance(member, np.ndarray):
            buffer = io.BytesIO()
            np.save(buffer, member, allow_pickle=False)
            yield f"{name}.npy", buffer.getbuffer()
        else:
            yield f"{name}.json", orjson.dumps(member)


def _download(database: Database, connection: Connection, bundle: str, folder: Path) -> None:
    partial = folder.with_suffix(".partial")
    for remains in (partial, folder):
        shutil.rmtree(remains, ignore_errors=True)
    partial.mkdir(mode=0o700, parents=True)
    for name, data in _parts(database, connection, bundle):
        with (partial / name).open("ab") as file:
            file.write(data)
    partial.rename(folder)


def _parts(database: Database, connection: Connection, bundle: str) -> Iterator[tuple[str, bytes]]:
    query = "SELECT name, data FROM arrays WHERE bundle = %s ORDER BY name, part"
    driver: Any = connection.connection.driver_connection
    with closing(driver.cursor()) as cursor:
        if database.is_postgres:  # SQLAlchemy would have the bytes spelled out in hex
            yield from cursor.stream(query, (bundle,), binary=True)
        else:
            yield from cursor.execute(query.replace("%s", "?"), (bundle,))


def _restore(kind: type[T], folder: Path, prefix: str) -> T:
    members: dict[str, Any] = {}
    for name, hint in get_type_hints(kind).items():
        path = folder / (prefix + name)
        if isinstance(hint, type) and is_dataclass(hint):
            members[name] = _restore(hint, folder, f"{prefix}{name}.")
        elif hint == Array:
            # A plain array, since np.memmap slows every operation on it.
            members[name] = np.asarray(np.load(f"{path}.npy", mmap_mode="r"))
        else:
            members[name] = orjson.loads(Path(f"{path}.json").read_bytes())
    return kind(**members)
