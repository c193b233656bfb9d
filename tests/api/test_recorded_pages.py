"""Whole pages of fixed libraries, which a change that means no difference must leave alone.

After one that does mean a difference: python -m tests.api.test_recorded_pages
"""

import gzip
import json
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from bookwheel.api.app import create_app
from bookwheel.store.db.connect import open_database
from bookwheel.store.keys import add_key
from tests.store.test_releases import RELEASES, settings_in, unpack
from tests.support.library import TODAY, stock
from tests.support.random_libraries import random_library
from tests.support.running import client, serving

RECORDED = Path(__file__).with_name("recorded_pages.json.gz")
CASES = list(product(["trained town", "random 2", "random 9"], ["library", "paper"]))
CHOICES = [
    {},
    {"strategy": "long_tail", "audience": "child"},
    {"strategy": "diversity", "on": "2025-10-20", "medium": "book"},
]


def pages_of(library, preset, folder):
    """The town has the first release's model, since training differs from machine to machine."""
    settings = settings_in(folder).model_copy(update={"preset": preset})
    if library == "trained town":
        unpack(RELEASES / "1.0.0.json", folder)
        titles, loans = [], [("kids-fan-1", "mystery-1", 1), ("new", "teen-3", 1)]
        patrons, shown = ["mystery-fan-0", "kids-fan-1", "new"], ["space-3", "kids-7"]
        renamed = {}
    else:
        titles, loans = random_library(int(library.split()[1]), editions=True, size=200)
        patrons, shown = ["p0", "p1"], ["t1", "t6"]
        renamed = {"Drama": "Plays"}
    with open_database(settings) as database:
        stock(database, titles, loans)
        keys = [add_key(database, role * 2, role) for role in ("catalog", "staff")]
    paths = ["/carousels", *(f"/users/{patron}/carousels" for patron in patrons)]
    paths += [f"/users/{patrons[0]}/predictions", *(f"/titles/{id_}/similar" for id_ in shown)]
    with (
        serving(create_app(settings)) as url,
        client(url, keys[0]) as api,
        client(url, keys[1]) as staff,
    ):
        ours = {"lists": [{"heading": "Ours", "titles": shown}], "renamed": renamed}
        staff.patch("/staff/curation", json={"add": ours}).raise_for_status()
        return {
            f"{path} {choices}": api.get(
                path,
                params={"on": TODAY, "fill": 100} | choices,
                headers={"Accept-Language": locale},
            ).json()
            for path in paths
            for choices, locale in zip(CHOICES, ("en", "fr", "de"), strict=True)
        }


@pytest.mark.parametrize(("library", "preset"), CASES)
def test_pages_are_as_recorded(library, preset, tmp_path):
    recorded = json.loads(gzip.decompress(RECORDED.read_bytes()))[f"{library}, {preset}"]
    pages = pages_of(library, preset, tmp_path)
    assert [request for request in recorded if pages[request] != recorded[request]] == []


if __name__ == "__main__":
    found = {}
    for case in CASES:
        with TemporaryDirectory() as scratch:
            found[", ".join(case)] = pages_of(*case, Path(scratch))
    RECORDED.write_bytes(gzip.compress(json.dumps(found).encode(), mtime=0))
