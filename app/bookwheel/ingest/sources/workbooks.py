"""A workbook's sheets, opened within a limit on memory.

The reader gives each empty cell its room, and each use of a shared text its own copy. So a tiny
file can ask for gigabytes, and the reader aborts without them. A child process tries first.
"""

import subprocess
import sys
import zipfile
from contextlib import suppress
from io import BytesIO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from bookwheel.ingest.sources.files import Source

WORKBOOK_LIMIT = 2**30
_BASE_MEMORY, _MEMORY_PER_BYTE = 200 * 2**20, 10


def open_sheets(source: Source) -> list[CalamineSheet]:
    try:
        data = BytesIO()
        for chunk in source.data():
            _check_size(source, data.tell() + data.write(chunk))
        size = data.tell()
        if zipfile.is_zipfile(data):
            with zipfile.ZipFile(data) as archive:
                _check_size(source, size := sum(part.file_size for part in archive.infolist()))
        if sys.platform == "linux" and not _fits(data, _BASE_MEMORY + _MEMORY_PER_BYTE * size):
            raise source.refusal(
                "the workbook has a stray cell far from its table, or one long text in very many "
                "cells. Copy just the table into a new workbook, or save it as CSV"
            )
        return _sheets(data)
    except (CalamineError, zipfile.BadZipFile):
        raise source.refusal("this is no readable workbook. If it is a zip, unpack it") from None


def _check_size(source: Source, size: int) -> None:
    if size > WORKBOOK_LIMIT:
        raise source.refusal(f"the workbook holds over {WORKBOOK_LIMIT >> 30} GB. Save it as CSV")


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
