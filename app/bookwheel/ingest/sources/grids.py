"""Delimited text, workbooks and JSON, each as numbered rows of text cells."""

import csv
import json
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from io import StringIO
from itertools import islice, tee
from typing import Any, NamedTuple

from python_calamine import CalamineSheet

from bookwheel.ingest.sources.files import ROW_LIMIT, Source
from bookwheel.ingest.sources.workbooks import open_sheets

Rows = Iterator[tuple[int, list[str] | ValueError]]
"""Each row with its position. One that cannot be read is the error that says why."""

COLUMN_LIMIT = 2_000
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SEPARATORS = ",;\t|^"

_JSON = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)  # numbers stay as written
_JSON_START = re.compile(r'\s*(\[\s*[{\[\]]|\{\s*["}])')
_JSON_LINE = re.compile(r"^\s?\{.*\}\s*$", re.MULTILINE)
_JSON_LIST = re.compile(r"\[\s*(?=[{\[])")
_JSON_GAP = re.compile(r"[\s,]*")


class Grid(NamedTuple):
    unit: str
    rows: Callable[[], Rows]


def check_columns(source: Source, count: int) -> None:
    if count > COLUMN_LIMIT:
        raise source.refusal(f"there are over {COLUMN_LIMIT:,} columns or keys. Export fewer")


def is_workbook(source: Source) -> bool:
    return source.head.startswith(_WORKBOOKS)


def sheets(source: Source) -> list[Grid]:
    found = (sheet for sheet in open_sheets(source) if sheet.height)
    return [Grid(f"{sheet.name} row", partial(_sheet, sheet)) for sheet in found]


def readings(source: Source) -> list[Grid]:
    """The ways in which a text may be a grid. Its header will tell which is right."""
    head = next(source.text(), "")
    if _JSON_START.match(head):
        by_line = len(_JSON_LINE.findall(head)) > 1 and head.lstrip().startswith("{")
        values = partial(_json_lines if by_line else _json_document, source)
        return [
            Grid(
                "line" if by_line else "record", partial(_json, values, _json_keys(source, values))
            )
        ]
    if ".json" in source.path.name.lower():
        raise source.refusal("JSON records start with [ or {. Remove what comes before them")
    separators = [separator for separator in _SEPARATORS if separator in head] or [","]
    return [Grid("line", partial(_delimited, source, separator)) for separator in separators]


def _lines(source: Source) -> Iterator[str]:
    return source.pieces(source.text(), lambda text: StringIO(text).readlines())


def _delimited(source: Source, separator: str) -> Rows:
    """A line with broken quotes is read by itself, so that it cannot swallow those after it."""
    lines, done = _lines(source), 0
    while True:
        ahead, lines = tee(lines)
        reader = csv.reader(ahead, delimiter=separator, strict=True, skipinitialspace=True)
        start = passed = done
        try:
            for cells in reader:
                yield done + 1, cells
                done = start + reader.line_num
                if done - passed > 50:  # `lines` trails behind, to go back to a broken row
                    deque(islice(lines, done - passed), 0)
                    passed = done
            return
        except csv.Error:
            line = next(islice(lines, done - passed, None))
            done += 1
            yield done, _loosely(line.rstrip("\n"), separator)


def _loosely(line: str, separator: str) -> list[str] | ValueError:
    """Sierra, among others, does not double a quote within a quoted cell."""
    end = re.escape(separator)
    cell = rf' *"((?:(?!{end}"[^{end}]).)*?)" *{end}|([^{end}]*){end}'
    cells = re.findall(cell, line + separator)
    if any(bare.lstrip().startswith('"') and bare.count('"') % 2 for _, bare in cells):
        return ValueError("a quote is never closed")
    return [quoted.replace('""', '"') or bare for quoted, bare in cells]


def _sheet(sheet: CalamineSheet) -> Rows:
    return enumerate(([_cell(value) for value in row] for row in sheet.iter_rows()), 1)


def _cell(value: object) -> str:
    if isinstance(value, float | int) and abs(value) >= 1e15:
        return f"{value:E}"  # the spreadsheet has rounded it, and as an id it will be refused
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


Values = Callable[[], Iterator[tuple[int, Any]]]


def _json_lines(source: Source) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(_lines(source), 1):
        if line.strip():
            try:
                yield number, _JSON.decode(line)
            except (ValueError, RecursionError):
                yield number, None


def _json_document(source: Source) -> Iterator[tuple[int, Any]]:
    """The members of its lists, as in `[...]` and `{"loans": [...]}`, or else its objects."""
    chunks = source.text()
    text, count = next(chunks), 0
    opening = _JSON_LIST.search(text)
    at = opening.end() if opening else 0
    while True:
        at += len(_JSON_GAP.match(text, at)[0])  # type: ignore[index]
        if opening and text.startswith("]", at):
            text = text[at:] + "".join(islice(chunks, 8))
            if not (opening := _JSON_LIST.search(text)):
                return
            at = opening.end()
            continue
        with suppress(ValueError, RecursionError):
            value, at = _JSON.raw_decode(text, at)
            count += 1
            yield count, value
            continue
        more = next(chunks, "")
        if not (more or opening or text[at:]):
            return
        if not more or len(text) - at > ROW_LIMIT:
            raise source.refusal(f"the JSON breaks off in record {count + 1}. Export it again")
        text, at = text[at:] + more, 0


def _json_keys(source: Source, values: Values) -> list[str]:
    """Any record may be the first to have a key."""
    keys: dict[str, str] = {}
    for _, value in values():
        if isinstance(value, dict):
            keys |= _flat(value)
            check_columns(source, len(keys))
    return list(keys)


def _json(values: Values, keys: list[str]) -> Rows:
    yield 0, keys.copy()
    for number, value in values():
        if isinstance(value, dict):
            flat = _flat(value)
            yield number, [flat.get(key, "") for key in keys]
        elif isinstance(value, list) and not keys:
            yield number, [_flat(cell).get("", "") for cell in value]
        else:
            yield number, ValueError("not a JSON object")


def _flat(value: Any, path: str = "", depth: int = 5) -> dict[str, str]:
    """Nested JSON as cells.

    >>> _flat({"status": {"name": "Lost"}, "subjects": [{"value": "Bats"}, {"value": "Caves"}]})
    {'status.name': 'Lost', 'subjects.value': 'Bats;Caves'}
    """
    if not depth or not isinstance(value, dict | list):
        return {path.removeprefix("."): str(value) if isinstance(value, str | bool) else ""}
    named = value.items() if isinstance(value, dict) else ((None, each) for each in value or [""])
    cells: dict[str, list[str]] = {}
    for name, each in named:
        for key, text in _flat(each, f"{path}.{name}" if name else path, depth - 1).items():
            cells.setdefault(key, []).append(text)
    return {key: ";".join(texts) for key, texts in cells.items()}
