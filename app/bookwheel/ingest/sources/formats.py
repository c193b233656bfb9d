"""Every format of export, and how its content shows it. A new format is one more entry."""

from collections.abc import Callable, Sequence
from functools import partial

from bookwheel.ingest.options import ImportOptions
from bookwheel.ingest.sources import delimited, json_records, marc_records, workbooks
from bookwheel.ingest.sources.base import Source
from bookwheel.ingest.sources.marc import MarcSource
from bookwheel.ingest.sources.streams import Stream
from bookwheel.ingest.sources.tables import find_tables

type Reader = Callable[[Stream, str, ImportOptions], Sequence[Source]]

FORMATS: dict[Callable[[Stream], bool], Reader] = {
    workbooks.is_workbook: partial(find_tables, workbooks.grids),
    marc_records.is_binary: lambda *given: [MarcSource(marc_records.read_binary, *given)],
    marc_records.is_xml: lambda *given: [MarcSource(marc_records.read_xml, *given)],
    marc_records.is_json: lambda *given: [MarcSource(marc_records.read_json, *given)],
    json_records.is_json: partial(find_tables, json_records.grids),
}
"""The test of each format, in the order of trying, and what makes its sources.

A reader is given the kind of record that is wanted, and refuses one that its format cannot hold.
What no format knows is read as delimited text.
"""


def find_sources(stream: Stream, kind: str, options: ImportOptions) -> Sequence[Source]:
    """The sources of one kind of record in a stream, by the first format that knows it."""
    readers = (read for knows, read in FORMATS.items() if knows(stream))
    return next(readers, partial(find_tables, delimited.grids))(stream, kind, options)
