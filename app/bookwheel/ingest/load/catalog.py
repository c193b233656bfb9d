"""Store the titles and copies of one import."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from bookwheel.ingest.clean import fields
from bookwheel.ingest.clean.audiences import settle
from bookwheel.ingest.clean.copies import (
    Codes,
    CopyIds,
    clean_copy,
    has_status,
    labels_in,
    unknown_status,
)
from bookwheel.ingest.clean.dates import Dates
from bookwheel.ingest.clean.ids import Ids
from bookwheel.ingest.clean.titles import clean_title, merge, unreadable
from bookwheel.ingest.load.run import Run
from bookwheel.ingest.mapping.columns import CODES
from bookwheel.ingest.report import SkippedError
from bookwheel.ingest.sources.base import Source
from bookwheel.ingest.sources.batch import Batch
from bookwheel.records import Copy, Title
from bookwheel.store.catalog import copies, titles
from bookwheel.store.catalog.completeness import read_completeness
from bookwheel.store.db.database import batches
from bookwheel.store.patrons.replace import Removal

_BATCH = 10_000  # each holds a few of Postgres's limited locks until the commit
_MOST_REASONS = 30
LENDABLE_MEANWHILE = ", and counts as lendable"


class CatalogImport:
    """One import of titles or copies, with what it has met so far.

    A stored record keeps the fields that a source lacks, except under `replace`. Under `replace`
    too, a copy that is not lendable stays so unless its source has a field for the status.
    """

    def __init__(self, run: Run, kind: str, batch: Batch | None = None) -> None:
        """For a `batch`, only what it names is looked up, unless ids have several forms."""
        self._run, self._kind, self._replace = run, kind, run.options.replace
        self._connection, self._report = run.connection, run.report
        self._codes, self._zone = Codes(run.database.policy, CODES), run.database.policy.zone
        self._newer = titles.newer_than_file(run.made_at, replace=self._replace)
        run.database.lock(run.connection, "titles")  # before reading the numbers that we hand on
        self._batch = batch if batch and not batch.system.check_digits else None
        if self._batch:
            named = self._batch.title_ids.union(map(fields.code, self._batch.title_ids))
            self._numbers = titles.title_numbers(run.connection, named)
        else:
            self._numbers = titles.all_title_numbers(run.connection)
        self._met = set[str]()
        self._listed_titles, self.listed_copies = set[str](), set[str]()
        """Also from rejected rows: a slip in a record does not mean that it was withdrawn."""
        self._nameless = 0
        """How many rejected rows do not even tell which record they are."""

    def load(self, sources: Sequence[Source]) -> None:
        """Store the sources' records and, under `replace`, unlist those that they lack."""
        connection, of_titles = self._connection, self._kind == "titles"
        title_ids = titles.listed_ids(connection) if self._replace and of_titles else set()
        copy_ids = copies.lendable_ids(connection) if self._replace else set()
        for source in sources:
            self.add(source)
        posted = titles.posted_since(self._run.made_at - titles.EXPORT_DELAY)
        newer = titles.listed_ids(connection, posted) if title_ids else set()
        self._report.newer = len(newer)
        if gone := title_ids - self._listed_titles - newer:
            titles.unlist_titles(connection, self._approved("titles", gone, len(title_ids)))
        if (self.listed_copies or not of_titles) and (gone := copy_ids - self.listed_copies):
            if of_titles:  # a title that stays though the sources lack it keeps its copies
                staying = titles.listed_ids(connection) - self._listed_titles
                gone -= copies.ids_of(connection, staying)
            copies.unlist_copies(connection, self._approved("copies", gone, len(copy_ids)))
        self._report.completeness = read_completeness(connection)

    def add(self, source: Source) -> None:
        """Store one source's records."""
        (self._add_titles if self._kind == "titles" else self._add_copies)(source)

    def _approved(self, what: str, gone: set[str], total: int) -> set[str]:
        """The ids to unlist: none, if each of those that are absent may be in a nameless row."""
        spared = len(gone) if what == self._kind and len(gone) <= self._nameless else 0
        self._run.approve(Removal(what, len(gone) - spared, total, spared))
        return set() if spared else gone

    def _batches[Record: (Title, Copy)](
        self, source: Source, clean: Callable[[dict[str, Any]], Record], *id_fields: str
    ) -> Iterator[list[Record]]:
        def reject(row: dict[str, Any] | ValueError) -> None:
            ids = () if isinstance(row, ValueError) else (row.get(name, "") for name in id_fields)
            self._nameless += not any(fields.if_readable(fields.identifier, each) for each in ids)

        return batches(source.report.convert(source.records(), clean, reject), _BATCH)

    def _add_titles(self, source: Source) -> None:
        dates = source.dates("added", self._zone)
        ids = Ids(self._numbers, check_digits=source.system.check_digits)
        given = {"hidden" if name == "suppression" else name for name in source.fields}
        absent = [] if self._replace else [f for f in Title._fields[1:] if f not in given]
        only_adds = given == {"title_id", "title", "summary"} and not self._replace
        removed = self._numbers.keys() - titles.listed_ids(self._connection) if only_adds else ()
        codes, embedded = self._codes, list[Copy]()

        def embed(title_id: str, copy_ids: list[str], held: list[dict[str, str]]) -> None:
            for copy_id, row in zip(copy_ids, held, strict=True):
                try:
                    embedded.append(self._clean_copy(row, copy_id, title_id, source, dates))
                except ValueError as error:
                    source.report.note(f"a copy is left out: {error}")

        def clean(row: dict[str, Any]) -> Title:
            row["title_id"] = title_id = ids.as_stored(row.get("title_id", ""))
            held = row.pop("copies", ())
            copy_ids = [self._list_copy(copy, title_id, source) for copy in held]
            if held and len(row) == 1:
                embed(title_id, copy_ids, held)
                raise SkippedError("a holdings record, whose copies are read")
            if title_id in removed:
                raise SkippedError("a summary of a title that a full export has removed")
            self._listed_titles.add(title_id)
            title = clean_title(row, dates)
            for name in unreadable(row, title, "isbn", "medium"):
                source.report.note(f"{name} cannot be read, and is left unknown")
            embed(title_id, copy_ids, held)
            local = {name: v for name, v in codes.meaning(row).items() if name in Title._fields}
            return title._replace(**local) if local else title

        # Holdings records may come before their titles, or after the last.
        for batch in chain(self._batches(source, clean, "title_id"), [[]]):
            self._save_titles(batch, absent)
            placed = [copy for copy in embedded if copy.title_id in self._numbers]
            embedded[:] = [copy for copy in embedded if copy.title_id not in self._numbers]
            self._save_copies(placed, source.copy_fields)
        for _ in embedded:
            source.report.note("a copy is left out: no title has the id in its 004")

    def _add_copies(self, source: Source) -> None:
        dates = source.dates("added", self._zone)
        title_ids = Ids(self._numbers, check_digits=source.system.check_digits)

        def clean(row: Mapping[str, str]) -> Copy:
            title_id = title_ids.as_stored(row.get("title_id", ""))
            copy_id = self._list_copy(row, title_id, source)
            copy = self._clean_copy(row, copy_id, title_id, source, dates)
            if title_id not in self._numbers:
                raise ValueError("no imported title has this title_id. Import titles first")
            if not copy.added and any(digit in row.get("added", "") for digit in "123456789"):
                source.report.note("added cannot be read, and is left unknown")
            return copy

        for batch in self._batches(source, clean, "copy_id", "barcode"):
            self._report.samples += (copy._asdict() for copy in batch[: self._report.room])
            self._save_copies(batch, source.fields)

    def _clean_copy(
        self, row: Mapping[str, str], copy_id: str, title_id: str, source: Source, dates: Dates
    ) -> Copy:
        if status := unknown_status(row, source.system.statuses, self._codes):
            named = (
                f"the status {status!r}"
                if len(source.report.counts) < _MOST_REASONS
                else "a status"
            )
            source.report.note(f"{named} is unknown{LENDABLE_MEANWHILE}. See [codes.status]")
        return clean_copy(row, copy_id, title_id, source.system.statuses, self._codes, dates)

    @cached_property
    def _copy_ids(self) -> CopyIds:
        if not self._batch:
            return CopyIds(copies.read_labels(self._connection))
        named, of = labels_in(self._batch.copies), list(self._numbers.values())
        return CopyIds(copies.read_labels(self._connection, named, of))

    def _list_copy(self, row: Mapping[str, str], title_id: str, source: Source) -> str:
        title = self._numbers.get(title_id)
        copy_id = self._copy_ids.find(row, title, check_digits=source.system.check_digits)
        self.listed_copies.update((copy_id, self._copy_ids.former.get(copy_id, copy_id)))
        return copy_id

    def _save_titles(self, batch: list[Title], absent: list[str]) -> None:
        if not batch:
            return
        database, connection = self._run.database, self._connection
        known = self._numbers if absent else self._met
        wanted = (title.id for title in batch if title.id in known)
        stored = titles.stored_titles(connection, wanted)
        merged: dict[str, Title] = {}
        for title in batch:
            before = merged.get(title.id) or stored.get(title.id)
            if before and title.id in self._met:
                title = merge(before, title)
            elif before:
                if "audience" in absent:  # a subject may hint at one, but overrules none
                    title = title._replace(audience=settle((before.audience, title.audience)))
                title = _filled(title, before, absent)
            merged[title.id] = title
            self._met.add(title.id)
        records = list(merged.values())
        self._report.samples += (title._asdict() for title in records[: self._report.room])
        changed = titles.save_titles(database, connection, records, self._numbers, self._newer)
        self._report.changes["titles added or changed"] += changed

    def _save_copies(self, batch: list[Copy], columns: Collection[str]) -> None:
        if not batch:
            return
        database, connection = self._run.database, self._connection
        kept = ["barcode", "branch", "added", "call_number"]
        if not (self._replace or self._codes.are_all_in(columns)):
            kept += ["audience", "medium"]
        keeps_status = not has_status(columns)
        if keeps_status and "out" not in columns:
            kept += ["out", "current_branch"]
        known, former = self._copy_ids.known, self._copy_ids.former
        renamed = {copy.id: former.pop(copy.id) for copy in batch if copy.id in former}
        wanted = {copy.id for copy in batch if copy.id in known}.union(renamed.values())
        merged = copies.find_copies(connection, wanted)
        for copy in batch:
            earlier = (merged.get(copy.id), merged.pop(renamed.get(copy.id, ""), None))
            for before in filter(None, earlier):
                copy = _filled(copy, before, kept)
                if keeps_status and copy.lendable and not before.lendable:
                    copy = copy._replace(lendable=False)
                    self._report.unrevived += 1
            merged[copy.id] = copy
        known.update(merged)
        copies.delete_copies(connection, renamed.values())
        saved = copies.save_copies(
            database, connection, merged.values(), self._numbers, self._run.made_at
        )
        self._report.changes["copies added or changed"] += max(len(saved.changed), len(renamed))
        self._report.shelved += len(saved.quiet)
        self._report.tells_shelves |= any(copy.out is not None for copy in batch)


def _filled[Record: (Title, Copy)](record: Record, before: Record, names: list[str]) -> Record:
    """The record, with its earlier value in each of the named fields that is blank."""
    blank = (name for name in names if not getattr(record, name))
    found = {name: old for name in blank if (old := getattr(before, name)) is not None}
    return record._replace(**found) if found else record
