"""Artifacts: dataclasses of arrays, kept in the database and mapped from a local copy.

Each has a manifest of its format and files. A field that it lacks gets its default, so only a
change to what a field means needs a new `FORMAT`.
"""

import io
import shutil
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, cast, get_type_hints

import numpy as np
import orjson
from filelock import FileLock
from numpy.lib import format as npy
from sqlalchemy import Connection, delete, insert, select, union

from bookwheel.engine.arrays import Array
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.figures import LoanFigures
from bookwheel.engine.index.popularity import Popularity
from bookwheel.engine.ranking.model import Model
from bookwheel.errors import SettingsError
from bookwheel.store.db.database import Database
from bookwheel.store.db.tables import arrays, models, state
from bookwheel.times import DAY, now

type _Stored = Catalog | LoanFigures | Model | Popularity
type _Files = Generator[tuple[str, bytes | memoryview]]

_PART_BYTES = 1 << 20
_MANIFEST = "manifest.json"


def save_artifact(connection: Connection, bundle: str, value: Any) -> None:
    """Store an artifact under an id."""
    pieces = (
        (name, bytes(data[start : start + _PART_BYTES]))
        for name, data in _with_manifest(value)
        for start in range(0, len(data), _PART_BYTES)
    )
    for part, (name, piece) in enumerate(pieces):
        connection.execute(insert(arrays).values((bundle, name, part, piece)))


def delete_artifacts(connection: Connection, bundles: Iterable[str]) -> None:
    """Delete the artifacts with these ids."""
    connection.execute(delete(arrays).where(arrays.c.bundle.in_(list(bundles))))


def delete_unused_artifacts(connection: Connection, keep: list[str]) -> None:
    """Delete all but these, the models, and the arrays of a 1.0 that may still be serving."""
    others = union(
        select(models.c.id), select(state.c.indexed).where(state.c.indexed_at > now() - 2 * DAY)
    )
    unused = arrays.c.bundle.not_in(keep) & arrays.c.bundle.not_in(others)
    connection.execute(delete(arrays).where(unused))


def load_artifact[T: _Stored](
    database: Database, connection: Connection, bundle: str, kind: type[T]
) -> T:
    """The artifact with this id. Workers on one machine map the same files, and share memory."""
    return _mapped(_local(database) / bundle, kind, lambda: _parts(database, connection, bundle))


def share_locally[T: _Stored](
    database: Database, name: str, kind: type[T], make: Callable[[], T]
) -> T:
    """Arrays that follow from the artifacts: one worker of a machine makes them for all."""
    return _mapped(_local(database) / name, kind, lambda: _with_manifest(make()))


def drop_local_copies(database: Database, keep: Iterable[str]) -> None:
    """Free the disk of all but these. A worker that still maps a file keeps its contents."""
    with FileLock(_local(database).with_suffix(".lock")):
        for folder in set(_local(database).glob("*")) - {_local(database) / name for name in keep}:
            shutil.rmtree(folder, ignore_errors=True)


def _local(database: Database) -> Path:
    return database.settings.data_dir / "arrays"


def _mapped[T: _Stored](folder: Path, kind: type[T], files: Callable[[], _Files]) -> T:
    with FileLock(folder.parent.with_suffix(".lock")):
        with suppress(FileNotFoundError, EOFError, ValueError):  # none yet, or cut short
            return _open(kind, folder)
        with closing(files()) as pieces:
            _write(pieces, folder)
        return _open(kind, folder)


def _with_manifest(value: Any) -> _Files:
    names = set()
    for name, data in _files(value, ""):
        names.add(name)
        yield name, data
    manifest = {"kind": type(value).__name__, "format": value.FORMAT, "files": sorted(names)}
    yield _MANIFEST, orjson.dumps(manifest)


def _files(value: Any, prefix: str) -> _Files:
    for field in fields(value):
        member, name = getattr(value, field.name), prefix + field.name
        if is_dataclass(member):
            yield from _files(member, f"{name}.")
        elif isinstance(member, np.ndarray):
            header, whole = io.BytesIO(), np.ascontiguousarray(member)  # np.save would copy it
            npy.write_array_header_1_0(header, npy.header_data_from_array_1_0(whole))
            yield f"{name}.npy", header.getvalue()
            yield f"{name}.npy", whole.ravel().view(np.uint8).data
        else:
            yield f"{name}.json", orjson.dumps(member)


def _write(pieces: _Files, folder: Path) -> None:
    partial = folder.with_suffix(".partial")
    for remains in (partial, folder):
        shutil.rmtree(remains, ignore_errors=True)
    partial.mkdir(mode=0o700, parents=True)
    for name, data in pieces:
        with (partial / name).open("ab") as file:
            file.write(data)
    if not (partial / _MANIFEST).exists():  # a model from 1.0
        names = [file.name for file in partial.iterdir()]
        (partial / _MANIFEST).write_bytes(orjson.dumps({"format": 1, "files": names}))
    partial.rename(folder)


def _parts(database: Database, connection: Connection, bundle: str) -> _Files:
    query = "SELECT name, data FROM arrays WHERE bundle = %s ORDER BY name, part"
    driver: Any = connection.connection.driver_connection
    with closing(driver.cursor()) as cursor:
        if database.is_postgres:  # SQLAlchemy would have the bytes spelled out in hex
            yield from cursor.stream(query, (bundle,), binary=True)
        else:
            yield from cursor.execute(query.replace("%s", "?"), (bundle,))


def _open[T: _Stored](kind: type[T], folder: Path) -> T:
    manifest = orjson.loads((folder / _MANIFEST).read_bytes())
    if manifest["format"] != kind.FORMAT:
        raise SettingsError(
            f"Another release wrote the stored {kind.__name__}. Run the same everywhere."
        )
    return cast(T, _restore(kind, folder, "", manifest["files"]))


def _restore(kind: type, folder: Path, prefix: str, files: list[str]) -> Any:
    members: dict[str, Any] = {}
    for name, hint in get_type_hints(kind).items():
        path = folder / (prefix + name)
        if not any(file.startswith(f"{path.name}.") for file in files):
            continue
        if isinstance(hint, type) and is_dataclass(hint):
            members[name] = _restore(hint, folder, f"{prefix}{name}.", files)
        elif hint == Array:
            # A plain array, since np.memmap slows every operation on it.
            members[name] = np.asarray(np.load(f"{path}.npy", mmap_mode="r"))
        else:
            members[name] = orjson.loads(Path(f"{path}.json").read_bytes())
    return kind(**members)
