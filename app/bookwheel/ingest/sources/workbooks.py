"""A workbook's sheets, opened within a limit on memory.

The reader gives each empty cell its room, and each use of a shared text its own copy. So a tiny
file can ask for gigabytes, and the reader aborts without them. A child process tries first.
"""

import subprocess
import sys
import zipfile
from contextlib import suppress
from functools import partial
from io import BytesIO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from bookwheel.ingest.report import Numbered
from bookwheel.ingest.sources.streams import Stream
from bookwheel.ingest.sources.tables import Grid

WORKBOOK_LIMIT = 2**30
_BASE_MEMORY, _MEMORY_PER_BYTE = 200 * 2**20, 10


def is_workbook(stream: Stream) -> bool:
    """Whether the bytes start as an xlsx or an xls file does."""
    return stream.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def grids(stream: Stream) -> list[Grid]:
    """One grid for each sheet that has rows."""
    try:
        data = BytesIO()
        for chunk in stream.data():
            _check_size(stream, data.tell() + data.write(chunk))
        size = data.tell()
        if zipfile.is_zipfile(data):
            with zipfile.ZipFile(data) as archive:
                _check_size(stream, size := sum(part.file_size for part in archive.infolist()))
        if sys.platform == "linux" and not _fits(data, _BASE_MEMORY + _MEMORY_PER_BYTE * size):
            raise stream.refusal(
                "the workbook has a stray cell far from its table, or one long text in very many "
                "cells. Copy just the table into a new workbook, or save it as CSV"
            )
        sheets = (sheet for sheet in _sheets(data) if sheet.height)
        return [Grid(f"{each.name} row", partial(_rows, each), is_sheet=True) for each in sheets]
    except CalamineError, zipfile.BadZipFile:
        raise stream.refusal("this is no readable workbook. If it is a zip, unpack it") from None


def _rows(sheet: CalamineSheet) -> Numbered[list[str]]:
    return enumerate(([_cell(value) for value in row] for row in sheet.iter_rows()), 1)


def _cell(value: object) -> str:
    if isinstance(value, float | int) and abs(value) >= 1e15:
        return f"{value:E}"  # the spreadsheet has rounded it, and as an id it will be refused
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _check_size(stream: Stream, size: int) -> None:
    if size > WORKBOOK_LIMIT:
        raise stream.refusal(f"the workbook holds over {WORKBOOK_LIMIT >> 30} GB. Save it as CSV")


def _sheets(data: BytesIO) -> list[CalamineSheet]:
    data.seek(0)
    with CalamineWorkbook.from_filelike(data) as book:
        return [book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names]


def _fits(data: BytesIO, memory: int) -> bool:
    trial = [sys.executable, "-P", "-m", __name__, str(memory)]
    return subprocess.run(trial, input=data.getvalue(), capture_output=True).returncode == 0


if __name__ == "__main__":
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold patrons' ids
    resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]),) * 2)
    with suppress(CalamineError):  # the parent meets that too, and says so
        _sheets(BytesIO(sys.stdin.buffer.read()))
