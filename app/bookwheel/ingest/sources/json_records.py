"""JSON and JSON Lines, as a grid with a column for each key."""

import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from itertools import dropwhile
from typing import Any

import ijson

from bookwheel.ingest.report import Numbered
from bookwheel.ingest.sources.streams import ROW_LIMIT, Stream
from bookwheel.ingest.sources.tables import Grid, check_columns

_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)  # numbers stay as written
_START = re.compile(r'\s*(\[\s*[{\[\]]|\{\s*["}])')
_LINE = re.compile(r"^\s?\{.*\}\s*$", re.MULTILINE)
_LIST = re.compile(r"\[\s*[{\[]")
_STEPS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_WRITTEN = (str, int, Decimal)  # ijson keeps the digits of a number, as no float would
_AS_SPACES = bytes.maketrans(bytes(range(32)), b" " * 32)  # exports leave raw tabs in strings


def is_json(stream: Stream) -> bool:
    """Whether the text starts as a JSON object, or as a list of objects or rows."""
    return bool(_START.match(next(stream.text(), "")))


def grids(stream: Stream) -> list[Grid]:
    """The one grid of the text. It is read once for its keys, which any record may add to."""
    values = partial(read_values, stream, in_lists=bool(_LIST.search(next(stream.text()))))
    keys: dict[str, str] = {}
    for _, value in values():
        if isinstance(value, dict):
            keys |= _flat(value)
            check_columns(stream, len(keys))
    return [Grid("line" if _is_by_line(stream) else "record", partial(_rows, values, list(keys)))]


def read_values(stream: Stream, *, in_lists: bool) -> Numbered[Any]:
    """Each line's value; or the members of lists, as in `{"loans": [...]}`; or else the objects."""
    return _lines(stream) if _is_by_line(stream) else _document(stream, in_lists)


def _is_by_line(stream: Stream) -> bool:
    head = next(stream.text())
    return len(_LINE.findall(head)) > 1 and head.lstrip().startswith("{")


def _lines(stream: Stream) -> Numbered[Any]:
    for number, line in enumerate(stream.lines(), 1):
        if line.strip():
            try:
                yield number, _DECODER.decode(line)
            except ValueError, RecursionError:
                yield number, None


def _document(stream: Stream, in_lists: bool) -> Numbered[Any]:
    count = pending = 0

    def chunks() -> Iterator[bytes]:
        nonlocal pending
        for chunk in filter(None, stream.text()):
            if (pending := pending + len(chunk)) > ROW_LIMIT:
                raise ValueError("the record is too long")
            yield chunk.encode().translate(_AS_SPACES)

    events = ijson.basic_parse(ijson.from_iter(chunks()), multiple_values=True)
    values = _values(events)
    if in_lists:
        lists = (_values(events) for event, _ in events if event == "start_array")
        values = (value for members in lists for value in dropwhile(_is_scalar, members))
    try:
        for count, value in enumerate(values, 1):
            pending = 0
            yield count, value
    except ijson.JSONError, ValueError, ArithmeticError:
        cause = f"the JSON breaks off in record {count + 1}, or is not valid there. Export it again"
        raise stream.refusal(cause) from None


def _values(events: Iterator[tuple[str, Any]]) -> Iterator[Any]:
    """Each whole value, up to the end of the list that the events are in.

    `ijson.items` would spell out every path, which takes gigabytes for a deep nest of brackets.
    """
    builder, depth = ijson.ObjectBuilder(), 0
    for event, value in events:
        if (depth := depth + _STEPS.get(event, 0)) < 0:
            return
        builder.event(event, value)
        if not depth:
            yield builder.value


def _is_scalar(value: object) -> bool:
    return not isinstance(value, (dict, list))


def _rows(values: Callable[[], Numbered[Any]], keys: list[str]) -> Numbered[list[str]]:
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
    if not depth or _is_scalar(value):
        return {path.removeprefix("."): str(value) if isinstance(value, _WRITTEN) else ""}
    if not path and isinstance(value, dict) and all(type(v) in _WRITTEN for v in value.values()):
        return {key: str(each) for key, each in value.items()}  # most records, for speed
    named = value.items() if isinstance(value, dict) else ((None, each) for each in value or [""])
    cells: dict[str, list[str]] = {}
    for name, each in named:
        for key, text in _flat(each, f"{path}.{name}" if name else path, depth - 1).items():
            cells.setdefault(key, []).append(text)
    return {key: ";".join(texts) for key, texts in cells.items()}
