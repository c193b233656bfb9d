"""Clean a copy, find it among the stored ones, and read the library's own codes."""

from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import Any

from bookwheel.ingest import fields, vocabulary
from bookwheel.ingest.columns import CODES
from bookwheel.ingest.dates import Dates
from bookwheel.ingest.systems import SIERRA, Ids, System
from bookwheel.settings import CodeMeaning, Settings
from bookwheel.store.copies import Copy

_LENDABLE_UNLESS = dict.fromkeys(("withdrawn", "lost", "not_for_loan", "hidden"), True)
_LENDABLE_UNLESS |= dict.fromkeys(("circulates", "visible"), False)
_UNNUMBERED = "barcode\t"
"""Starts the id of a copy that is known only by its barcode. No file can hold such an id."""


class Codes:
    def __init__(self, settings: Settings) -> None:
        self._tables = {name: table for name in CODES if (table := settings.codes.get(name))}  # type: ignore[call-overload]
        self._find = lru_cache(10_000)(self._look_up)

    def meaning(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """Where a row's codes disagree, the narrowest field wins."""
        found: dict[str, Any] = {}
        for name in self._tables:
            found = self._find(name, row.get(name, "")) | found
        return found

    def are_all_in(self, columns: Collection[str]) -> bool:
        return all(name in columns for name in self._tables)

    def _look_up(self, name: str, value: str) -> dict[str, Any]:
        code = fields.code(fields.text(value)).lower()
        matches = (
            meaning
            for pattern, meaning in self._tables[name].items()
            if code and (code == pattern.lower() or fnmatchcase(code, pattern.lower()))
        )
        found = next(matches, CodeMeaning()).model_dump(exclude_none=True)
        return found | ({"medium": fields.medium(found["medium"])} if "medium" in found else {})


class CopyIds:
    """One id for each copy, whether a file names it by its id, its barcode or both."""

    def __init__(self, labels: Iterable[tuple[str, str | None, int]]) -> None:
        self.known: set[str] = set()
        self.former: dict[str, str] = {}
        """For a copy that has just got its real id, the one that it is stored under."""
        self._by_barcode: dict[str, tuple[str, int | None]] = {}
        for copy_id, barcode, title in labels:
            self.known.add(copy_id)
            self._by_barcode[barcode or copy_id] = copy_id, title

    def find(self, row: Mapping[str, str], title: int | None, system: System) -> str:
        """Some systems call the barcode an id, which is believed only within one title."""
        copy_id, barcode = _label(row, "copy_id"), _label(row, "barcode")
        if system is SIERRA:
            copy_id = self._sierra_ids.as_stored(copy_id)
        other, its_title = self._by_barcode.get(barcode or copy_id, ("", None))
        is_same = other and (its_title == title or other.startswith(_UNNUMBERED))
        if not copy_id:
            copy_id = other or _UNNUMBERED + barcode
        elif not barcode:
            copy_id = (
                other if other and its_title == title and copy_id not in self.known else copy_id
            )
        elif is_same and other != copy_id and other.removeprefix(_UNNUMBERED) == barcode:
            self.former[copy_id] = other
        if barcode:
            self._by_barcode[barcode] = copy_id, title
        return copy_id

    @cached_property
    def _sierra_ids(self) -> Ids:
        return Ids(self.known, SIERRA)


def _label(row: Mapping[str, str], name: str) -> str:
    text = fields.code(row.get(name, ""))
    return "" if text.strip(".-") in fields.NULLS else text


def has_status(columns: Collection[str]) -> bool:
    return any(name in columns for name in ("status", *_LENDABLE_UNLESS))


def clean_copy(row: Mapping[str, str], system: System, codes: Codes, dates: Dates) -> Copy:
    barcode = fields.text(_label(row, "barcode"))
    local = codes.meaning(row)
    barred = _is_barred(row.get("status", ""), system.not_lendable) or any(
        _says(row[name]) is _LENDABLE_UNLESS[name] for name in row.keys() & _LENDABLE_UNLESS
    )
    return Copy(
        id=fields.identifier(_label(row, "copy_id") or barcode, "copy_id"),
        barcode=fields.identifier(barcode, "barcode") if barcode else None,
        title_id=fields.identifier(row["title_id"], "title_id"),
        branch=local.get("branch") or fields.code(fields.text(row.get("branch", ""))) or None,
        lendable=not local.get("hidden", barred),
        added=dates.day(row.get("added", "")),
        audience=local.get("audience"),
        medium=local.get("medium"),
    )


@lru_cache(1_000)
def _says(value: str) -> bool | None:
    """Such a column may hold the reason, such as "Long overdue", in place of a yes."""
    stated = fields.flag(value)
    return _is_barred(value, ()) or None if stated is None else stated


@lru_cache(1_000)
def _is_barred(status: str, codes: tuple[str, ...]) -> bool:
    return fields.code(status).lower() in codes or bool(
        vocabulary.NOT_LENDABLE.search(fields.keyword(status))
    )
