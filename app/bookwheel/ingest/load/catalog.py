"""Store the titles and copies of one import."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

from bookwheel.ingest.clean import fields
from bookwheel.ingest.clean.copies import Codes, CopyIds, clean_copy, has_status
from bookwheel.ingest.clean.titles import clean_title, merge, unreadable
from bookwheel.ingest.mapping.marc21 import MarcFile
from bookwheel.ingest.mapping.systems import Ids, System
from bookwheel.ingest.report import Report
from bookwheel.ingest.sources.tables import Table
from bookwheel.records import Title
from bookwheel.store.catalog import copies, titles
from bookwheel.store.catalog.copies import Copy
from bookwheel.store.db.database import Connection, Database, batches

_BATCH = 10_000  # each holds a few of Postgres's limited locks until the commit
Record = TypeVar("Record", Title, Copy)


class CatalogImport:
    """What a file has no column for keeps its value, unless the files are to `replace` all.

    Even then, only a status undoes a status.
    """

    def __init__(
        self,
        database: Database,
        connection: Connection,
        report: Report,
        *,
        replace: bool,
        saved_at: int,
    ) -> None:
        self._database, self._connection, self._report = database, connection, report
        self._replace = replace
        self._codes = Codes(database.policy)
        self._zone = database.policy.zone
        self._newer = titles.newer_than_file(saved_at, replace=replace)
        self._numbers = titles.all_title_numbers(connection)
        self._met: set[str] = set()
        self._suppressed: set[str] = set()
        self.listed_titles: set[str] = set()
        self.listed_copies: set[str] = set()
        """Also from rejected rows: a slip in a record does not mean that it was withdrawn."""
        self.nameless = 0
        """How many rejected rows do not even tell which record they are."""

    def add_titles(self, file: Table | MarcFile) -> None:
        system, dates = file.system, file.dates("added", self._zone)
        ids = Ids(self._numbers, system)
        partial = isinstance(file, Table) and not self._replace
        absent = [name for name in Title._fields[1:] if partial and name not in file.report.mapping]
        embedded: list[Copy] = []

        def clean(row: dict[str, Any]) -> Title:
            row["title_id"] = title_id = ids.as_stored(row["title_id"])
            self.listed_titles.add(title_id)
            held = row.pop("copies", ())
            copy_ids = [self._list_copy(copy, title_id, system) for copy in held]
            title = clean_title(row, dates)
            for name in unreadable(row, title, "isbn"):
                file.report.note(f"{name} cannot be read, and is left unknown")
            if title.hidden:
                self._suppressed.add(title_id)
            for copy_id, copy in zip(copy_ids, held, strict=True):
                try:
                    embedded.append(clean_copy(copy, copy_id, title_id, system, self._codes, dates))
                except ValueError as error:
                    file.report.note(f"a copy is left out: {error}")
            local = self._codes.meaning(row)
            local.pop("branch", None)
            return title._replace(**local) if local else title

        def reject(row: dict[str, Any] | ValueError) -> None:
            self.nameless += isinstance(row, ValueError) or not _is_id(row["title_id"])

        for batch in batches(file.report.convert(file.records(), clean, reject), _BATCH):
            self._save_titles(batch, absent)
            self._save_copies(embedded, system.marc_copies[1])
            embedded.clear()

    def add_copies(self, file: Table | MarcFile) -> None:
        dates, title_ids = file.dates("added", self._zone), Ids(self._numbers, file.system)
        columns = file.fields if isinstance(file, Table) else file.system.marc_copies[1]

        def clean(row: Mapping[str, str]) -> Copy:
            title_id = title_ids.as_stored(row["title_id"])
            copy_id = self._list_copy(row, title_id, file.system)
            copy = clean_copy(row, copy_id, title_id, file.system, self._codes, dates)
            if title_id not in self._numbers:
                raise ValueError("no imported title has this title_id. Import titles first")
            if not copy.added and any(digit in row.get("added", "") for digit in "123456789"):
                file.report.note("added cannot be read, and is left unknown")
            return copy

        def reject(row: Mapping[str, str] | ValueError) -> None:
            self.nameless += isinstance(row, ValueError) or not any(
                _is_id(row.get(name, "")) for name in ("copy_id", "barcode")
            )

        for batch in batches(file.report.convert(file.records(), clean, reject), _BATCH):
            self._report.samples += (copy._asdict() for copy in batch[: self._report.room])
            self._save_copies(batch, columns)

    @cached_property
    def _copy_ids(self) -> CopyIds:
        return CopyIds(copies.read_labels(self._connection))

    def _list_copy(self, row: Mapping[str, str], title_id: str, system: System) -> str:
        copy_id = self._copy_ids.find(row, self._numbers.get(title_id), system)
        self.listed_copies.update((copy_id, self._copy_ids.former.get(copy_id, copy_id)))
        return copy_id

    def _save_titles(self, batch: list[Title], absent: list[str]) -> None:
        known = self._numbers if absent else self._met
        wanted = (title.id for title in batch if title.id in known)
        stored = titles.listed_titles(self._connection, wanted)
        merged: dict[str, Title] = {}
        for title in batch:
            before = merged.get(title.id) or stored.get(title.id)
            if before and title.id in self._met:
                title = merge(before, title)
            elif before:
                title = _filled(title, before, absent)
            merged[title.id] = (
                title._replace(hidden=True) if title.id in self._suppressed else title
            )
            self._met.add(title.id)
        records = list(merged.values())
        self._report.samples += (title._asdict() for title in records[: self._report.room])
        changed = titles.save_titles(
            self._database, self._connection, records, self._numbers, self._newer
        )
        self._report.changes["titles added or changed"] += changed

    def _save_copies(self, batch: list[Copy], columns: Collection[str]) -> None:
        if not batch:
            return
        kept = ["barcode", "branch", "added"]
        if not (self._replace or self._codes.are_all_in(columns)):
            kept += ["audience", "medium"]
        keeps_status = not has_status(columns)
        known, former = self._copy_ids.known, self._copy_ids.former
        renamed = {copy.id: former.pop(copy.id) for copy in batch if copy.id in former}
        wanted = {copy.id for copy in batch if copy.id in known}.union(renamed.values())
        merged = copies.find_copies(self._connection, wanted)
        for copy in batch:
            earlier = (merged.get(copy.id), merged.pop(renamed.get(copy.id, ""), None))
            for before in filter(None, earlier):
                copy = _filled(copy, before, kept)
                if keeps_status and copy.lendable and not before.lendable:
                    copy = copy._replace(lendable=False)
                    self._report.unrevived += 1
            merged[copy.id] = copy
        known.update(merged)
        copies.delete_copies(self._connection, renamed.values())
        changed = copies.save_copies(
            self._database, self._connection, merged.values(), self._numbers
        )
        self._report.changes["copies added or changed"] += changed


def _is_id(text: str) -> bool:
    with suppress(ValueError):
        return bool(fields.identifier(text))
    return False


def _filled(record: Record, before: Record, names: list[str]) -> Record:
    """With the earlier value of each of those fields that is blank."""
    found = {
        name: old
        for name in names
        if not getattr(record, name) and (old := getattr(before, name)) is not None
    }
    return record._replace(**found) if found else record
