"""Text whose cells are separated by commas, tabs or the like."""

import csv
import re
from collections import deque
from functools import partial
from itertools import islice, tee

from bookwheel.ingest.report import Numbered, UnsplitError
from bookwheel.ingest.sources.streams import Stream
from bookwheel.ingest.sources.tables import Grid

_SEPARATORS = ",;\t|^"


def grids(stream: Stream) -> list[Grid]:
    """One reading for each separator in the text. The header will tell which is right."""
    if ".json" in stream.name.lower():
        raise stream.refusal("JSON records start with [ or {. Remove what comes before them")
    head = next(stream.text(), "")
    separators = [separator for separator in _SEPARATORS if separator in head] or [","]
    return [Grid("line", partial(_rows, stream, separator)) for separator in separators]


def _rows(stream: Stream, separator: str) -> Numbered[list[str]]:
    """A line with broken quotes is read by itself, so that it cannot swallow those after it."""
    lines, done = stream.lines(), 0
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
        return UnsplitError("a quote is never closed", line.replace('"', "").split(separator))
    return [quoted.replace('""', '"') or bare for quoted, bare in cells]
