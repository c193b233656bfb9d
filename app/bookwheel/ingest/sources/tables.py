"""Find the table in a grid, and give its rows by field."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, tzinfo
from functools import cached_property, partial
from heapq import nsmallest
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from bookwheel.errors import MissingColumnsError
from bookwheel.ingest.clean import fields, headings, vocabulary
from bookwheel.ingest.clean.dates import Dates
from bookwheel.ingest.mapping import columns
from bookwheel.ingest.mapping.systems import ANY_SYSTEM, SIERRA, SYSTEMS
from bookwheel.ingest.options import ImportOptions
from bookwheel.ingest.report import FileReport, Numbered, UnsplitError
from bookwheel.ingest.sources.base import Source
from bookwheel.ingest.sources.streams import Stream

type Header = tuple[int, list[str]]
"""The position and the cells of the row that names the columns."""

_COLUMN_LIMIT = 2_000
_HEADER_WITHIN = 50
_IN_UTC = re.compile(r"(?i:(?<![a-z])(gmt|utc)(?![a-z]))|(?<=[a-z])(GMT|UTC|Gmt|Utc)")
_NUMBER = re.compile("[0-9]{3,}")
_REPEAT = re.compile(r'"?~"?')  # between the values of a field that Sierra repeats


class Grid(NamedTuple):
    """Rows of text cells, which can be read again. A format of tables only has to give these."""

    unit: str
    """What a position counts, such as lines."""
    rows: Callable[[], Numbered[list[str]]]
    is_sheet: bool = False
    """Sheets are parts of an export. Other grids are rival readings of one text."""


class Table(Source):
    """A grid, read with one of its rows as the header."""

    fields: dict[str, int]

    def __init__(
        self, stream: Stream, grid: Grid, header: Header, kind: str, options: ImportOptions
    ) -> None:
        self._start, cells = header
        self._stream, self.grid, self._header = stream, grid, cells[:_COLUMN_LIMIT]
        self.made_at, self.date_order = stream.made_at, options.date_order
        self.width = max((n for n, cell in enumerate(cells, 1) if cell.strip()), default=0)
        self.names = columns.named(self._header)
        plain = set(map(columns.plain, self.names))
        likely = (system for system in SYSTEMS.values() if not plain.isdisjoint(system.headers))
        self.system = SYSTEMS.get(options.system or "") or next(likely, ANY_SYSTEM)
        layout = columns.LAYOUTS[kind]
        self.fields = columns.match(layout, self.names, self.system, options.columns)
        wanted = [(field,) for field, name in options.columns.items() if name] + [*layout.required]
        self.missing = [group for group in wanted if self.fields.keys().isdisjoint(group)]
        mapping = {field: self.names[index] for field, index in self.fields.items()}
        unread = [name for name in self.names if name not in mapping.values()]
        guess = None if grid.is_sheet else stream.guessed_encoding
        self.report = FileReport(stream.name, grid.unit, self.system.name, mapping, unread, guess)

    def rows(self, *names: str) -> Numbered[tuple[str, ...]]:
        """The cells of two or more fields. Blank rows and repeats of the header are left out."""
        width = len(self._header)
        pick = itemgetter(*(self.fields.get(name, width) for name in names))
        header, padded = pick([*self._header, ""]), not self.fields.keys() >= set(names)
        for position, cells in self.grid.rows():
            if position <= self._start:
                continue
            if isinstance(cells, ValueError):
                yield position, cells
                continue
            if len(cells) != width:
                if "".join(cells[width:]).strip():
                    yield position, UnsplitError("the row has more cells than the header", cells)
                    continue
                cells = cells[:width] + [""] * (width - len(cells))
            if padded:  # the cell of each field that has no column
                cells.append("")
            picked = pick(cells)
            if picked != header and (picked[0].strip() or "".join(picked).strip()):
                yield position, picked

    def records(self) -> Numbered[dict[str, str]]:
        """Each row by field, with the cells mended that only their whole column explains."""
        repairs = list(self._repairs())
        for position, cells in self.rows(*self.fields):
            if isinstance(cells, ValueError):
                yield position, cells
                continue
            record = dict(zip(self.fields, cells, strict=True))
            for name, repair in repairs:
                record[name] = repair(record[name])
            yield position, record

    def dates(self, field: str, zone: tzinfo) -> Dates:
        """The reader for a column's dates, which are in UTC if its header says so."""
        in_utc = _IN_UTC.search(self.report.mapping.get(field, ""))
        return super().dates(field, UTC if in_utc else zone)

    def _repairs(self) -> Iterator[tuple[str, Callable[[str], str]]]:
        """For cells that only the rest of the file explains."""
        for field in self.fields:
            is_list = field in ("genres", "subjects")
            if self.system is SIERRA:
                yield field, partial(_REPEAT.sub, ";") if is_list else partial(_one_of, field)
            elif is_list and self._has_commas(field):
                yield field, partial(headings.from_comma_list, field)
            if field == "fiction":
                yield field, lambda cell: self._meaning_of_f if cell.strip() in ("F", "f") else cell

    def _has_commas(self, field: str) -> bool:
        cells = list(islice(self.column(field), 1_000))
        are_tags = columns.plain(self.report.mapping[field]) in ("tags", "keywords")
        return headings.are_comma_lists(cells, are_tags=are_tags)

    @cached_property
    def _meaning_of_f(self) -> str:
        """Libraries write F beside NF, and databases f beside t."""
        others = {fields.keyword(cell[:50]) for cell in set(self.column("fiction"))} - {"f"}
        is_false = any(map(vocabulary.FLAGS.get, others))
        is_fiction = any(fields.fiction(other) is False for other in others)
        if is_false == is_fiction and self.system is not SYSTEMS["evergreen"]:
            raise self._stream.refusal(
                "the fiction column does not show whether F means fiction or false. Write yes or "
                "no, or leave the column out with --column fiction="
            )
        return "yes" if is_fiction else "no"


def _one_of(field: str, cell: str) -> str:
    """A uniform title comes before the one on the book."""
    return _REPEAT.split(cell)[-1 if field == "title" else 0]


def check_columns(stream: Stream, count: int) -> None:
    """Refuse a table that has too many columns."""
    if count > _COLUMN_LIMIT:
        raise stream.refusal(f"there are over {_COLUMN_LIMIT:,} columns or keys. Export fewer")


def find_tables(
    grids: Callable[[Stream], list[Grid]], stream: Stream, kind: str, options: ImportOptions
) -> list[Table]:
    """The best reading of a text or, of a workbook, each sheet that has the columns."""
    layout = columns.LAYOUTS[kind]
    if unknown := options.columns.keys() - layout.fields.keys():
        raise stream.refusal(
            f"{kind} have no field {min(unknown)!r}. --column takes {', '.join(layout.fields)}"
        )

    def likeliest(grid: Grid) -> list[Table]:
        top = islice(grid.rows(), _HEADER_WITHIN)
        headers = ((at, cells) for at, cells in top if isinstance(cells, list))
        return nsmallest(1, (Table(stream, grid, each, kind, options) for each in headers), _fit)

    tables = sorted((table for grid in grids(stream) for table in likeliest(grid)), key=_fit)
    usable = [table for table in tables if not table.missing]
    check_columns(stream, max((table.width for table in usable or tables[:1]), default=0))
    if usable:
        return usable if usable[0].grid.is_sheet else usable[:1]
    if kind != "loans" and tables and _has_patrons(tables[0]):
        raise stream.refusal("this looks like a file of loans. Use `bookwheel import loans`")
    raise _missing(stream, kind, next(iter(tables), None), options)


def _missing(stream: Stream, kind: str, table: Table | None, options: ImportOptions) -> Exception:
    layout, names = columns.LAYOUTS[kind], table.report.unread if table else []
    wanted = table.missing if table else layout.required
    wanted = [g for g in wanted if len(g) == 1 or options.columns.keys().isdisjoint(g)]
    wanted = list(dict.fromkeys(wanted))
    lacks = (
        f"is named {options.columns[g[0]]!r}"
        if options.columns.get(g[0])
        else f"gives {' or '.join(g)}"
        for g in wanted
    )
    # A row in which no name is known may be no header, but a patron's loan.
    guesses = columns.likeliest(layout, wanted, [n for n in names if not _NUMBER.search(n)])
    is_safe = table and (kind in ("titles", "copies") or table.fields or all(guesses.values()))
    headers = ", ".join(map(repr, table.names)) if table and is_safe else ""
    found = f" among {_NUMBER.sub('...', headers)[:400]}" if headers else ""
    return MissingColumnsError(
        f"{stream.name}: no column {', and none '.join(lacks)}{found}. A header row is needed.",
        guesses if is_safe else dict.fromkeys(guesses, ""),
    )


def _has_patrons(table: Table) -> bool:
    return "user_id" in columns.match(columns.LAYOUTS["loans"], table.names, table.system, {})


def _fit(table: Table) -> tuple[int, int, int]:
    """One known name may be chance, so then the first of the widest rows is the header."""
    return len(table.missing), -max(len(table.fields), 1), -len(table.names)
