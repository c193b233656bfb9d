"""A card's `available`, which is filled in last, so that a checkout retires no cached reply."""

import re

import numpy as np

from bookwheel.engine.index.shelves import IN, OUT, Shelves

_TITLE_NUMBER = re.compile(rb'"available":(\d+)')
"""No text of a record can match, since JSON escapes its quotes."""
_SAID = {IN: b'"available":true', OUT: b'"available":false'}


def with_availability(reply: bytes, shelves: Shelves, branch: str | None) -> bytes:
    """A reply in JSON, whose cards have held the number of their title under `available`."""
    if not shelves:
        return _TITLE_NUMBER.sub(b'"available":null', reply)
    pieces = _TITLE_NUMBER.split(reply)
    states = shelves.state(np.array([*map(int, pieces[1::2])], np.int32), branch)
    pieces[1::2] = [_SAID.get(state, b'"available":null') for state in states.tolist()]
    return b"".join(pieces)
