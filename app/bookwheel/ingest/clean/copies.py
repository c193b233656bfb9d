"""Clean a copy, find it among the stored ones, and read the library's own codes."""

import re
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import Any

from bookwheel.ingest.clean import fields, names
from bookwheel.ingest.clean.dates import Dates
from bookwheel.ingest.clean.ids import Ids
from bookwheel.ingest.clean.statuses import State, is_suppressed, read_status
from bookwheel.policy import Policy
from bookwheel.records import Copy
from bookwheel.settings import CodeMeaning

Row = Mapping[str, str]

_LENDABLE_UNLESS = dict.fromkeys(
    ("withdrawn", "lost", "not_for_loan", "restricted", "hidden"), True
)
_LENDABLE_UNLESS |= dict.fromkeys(("circulates", "visible"), False)
_STATUS_FIELDS = ("status", "suppression", *_LENDABLE_UNLESS)
_UNNUMBERED = "barcode\t"
"""Starts the id of a copy that is known only by its barcode. No file can hold such an id."""


class Codes:
    """What the library's own codes mean, by the tables under `[codes]` in the settings."""

    def __init__(self, policy: Policy, coded: Iterable[str]) -> None:
        self._tables = {name: table for name in coded if (table := policy.codes.get(name))}  # type: ignore[call-overload]
        self._find = lru_cache(10_000)(self._look_up)

    def meaning(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """The values that a row's codes give. Where they disagree, the narrowest field wins."""
        found: dict[str, Any] = {}
        for name in self._tables:
            found = self._find(name, row.get(name, "")) | found
        return found

    def has(self, name: str, value: str) -> bool:
        """Whether a field's table gives this value a meaning."""
        return name in self._tables and bool(self._find(name, value))

    def are_all_in(self, columns: Collection[str]) -> bool:
        """Whether the columns include every field that has a table of codes."""
        return all(name in columns for name in self._tables)

    def _look_up(self, name: str, value: str) -> dict[str, Any]:
        code = fields.code(fields.text(value)).lower()
        table = [(key.lower(), each) for key, each in self._tables[name].items() if code]
        matches = (each for key, each in table if key == code or fnmatchcase(code, key))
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

    def find(self, row: Row, title: int | None, *, check_digits: bool) -> str:
        """The id under which a row's copy is stored, or will be.

        Some systems call the barcode an id, which is believed only within one title.
        """
        copy_id, barcode = _label(row, "copy_id"), _label(row, "barcode")
        if check_digits:
            copy_id = self._sierra_ids.as_stored(copy_id)
        other, its_title = self._by_barcode.get(barcode or copy_id, ("", None))
        if not copy_id:
            copy_id = other or _UNNUMBERED + barcode
        elif not barcode:
            if other and its_title == title and copy_id not in self.known:
                copy_id = other
        elif other == _UNNUMBERED + barcode or (other == barcode != copy_id and its_title == title):
            self.former[copy_id] = other
        if barcode:
            self._by_barcode[barcode] = copy_id, title
        return copy_id

    @cached_property
    def _sierra_ids(self) -> Ids:
        return Ids(self.known, check_digits=True)


def labels_in(rows: Iterable[Row]) -> set[str]:
    """The ids under which the copies of these rows may be stored."""
    labels = {_label(row, name) for row in rows for name in ("copy_id", "barcode")}
    return labels.union(_UNNUMBERED + label for label in labels)


def _label(row: Row, name: str) -> str:
    text = fields.code(row.get(name, ""))
    return "" if text.strip(".-") in fields.NULLS else text


def has_status(columns: Collection[str]) -> bool:
    """Whether any of the columns says if a copy can be lent."""
    return any(name in columns for name in _STATUS_FIELDS)


def clean_copy(
    row: Row, copy_id: str, title_id: str, statuses: Mapping[str, State], codes: Codes, dates: Dates
) -> Copy:
    """The copy in a row, under the ids found for it. `statuses` are the system's own codes."""
    barcode = fields.text(_label(row, "barcode"))
    fields.identifier(copy_id.removeprefix(_UNNUMBERED), "copy_id")
    local, state = codes.meaning(row), _state(row, statuses)
    barred = state == "barred" or _is_barred(*map(row.get, _LENDABLE_UNLESS)) or is_suppressed(row)
    call_number = row.get("call_number")
    return Copy(
        id=copy_id,
        barcode=fields.identifier(barcode, "barcode") if barcode else None,
        title_id=fields.identifier(title_id, "title_id"),
        branch=local.get("branch") or _branch(row.get("branch", "")),
        lendable=not local.get("hidden", barred),
        added=dates.day(row.get("added", "")),
        audience=local.get("audience"),
        medium=local.get("medium"),
        call_number=names.call_number(call_number) if call_number else None,
        out=local.get("out", _is_out(state, row.get("out"))),
        current_branch=_current_branch(row, codes) if "current_branch" in row else None,
    )


def unknown_status(row: Row, statuses: Mapping[str, State], codes: Codes) -> str | None:
    """The start of the row's status, if nothing tells what it means. Numbers may be patrons'."""
    if not row.get("status") or _state(row, statuses) or codes.has("status", row["status"]):
        return None
    status = fields.text(row["status"])
    return re.sub(r"\d{3,}", "...", status)[:30] if fields.keyword(status) else None


def _state(row: Row, statuses: Mapping[str, State]) -> State | None:
    status = row.get("status")
    return statuses.get(fields.code(status).lower()) or read_status(status) if status else None


@lru_cache(1_000)
def _is_out(state: State | None, due: str | None) -> bool | None:
    """`due` is a yes, a no or a date, and None where there is no such column."""
    if state == "out" or (due and (fields.flag(due) or re.search("[1-9]", due))):
        return True
    return False if state == "in" or due is not None else None


def _current_branch(row: Row, codes: Codes) -> str | None:
    if (code := row["current_branch"]) == row.get("branch"):
        return None
    return codes.meaning({"branch": code}).get("branch") or _branch(code)


@lru_cache(1_000)
def _branch(value: str) -> str | None:
    return fields.code(fields.text(value)) or None


@lru_cache(1_000)
def _is_barred(*flags: str | None) -> bool:
    pairs = zip(flags, _LENDABLE_UNLESS.values(), strict=True)
    return any(flag and _says(flag) is barring for flag, barring in pairs)


def _says(value: str) -> bool | None:
    """Such a column may hold the reason, such as "Long overdue", in place of a yes."""
    stated = fields.flag(value)
    return read_status(value) == "barred" or None if stated is None else stated
