"""From export files to the cards on a page."""

from urllib.parse import quote

import pytest

from tests.support.servers import wait_until

TITLES = """title_id,title,author,medium,genres
print,The Hobbit,"Tolkien, J. R. R., 1892-1973",Book,Fantasy
large,Hobbit : a novel /,"Tolkien, J. R. R.",Large type,Fantasy
audio,The hobbit,J.R.R. Tolkien,Book on CD,Fantasy
heard,Dune,"Herbert, Frank",audiobook,Fantasy
east,Earthsea,"Le Guin, Ursula",book,Fantasy
gone,Stardust,"Gaiman, Neil",book,Fantasy
online,Uprooted,"Novik, Naomi",e-book,Fantasy
"""
COPIES = """barcode,title_id,branch,status,added
h1,print,West,Checked out,2021-01-01
h2,print,West,Available,2024-01-01
h3,print,West,Lost,2019-06-01
h4,print,West,,
h5,print,West,,
l1,large,West,,
e1,east,East,Available,
g1,gone,East,Withdrawn,
"""
LOANS = "user_id,title_id,barcode\nann,,l1\nbob,,h1\ncy,,h2\nlistener,heard,\n"


@pytest.fixture
def shown(library, start_api):
    for kind, content in {"titles": TITLES, "copies": COPIES, "loans": LOANS}.items():
        library.load(kind, content)
    api = start_api()

    def cards(user_id, **query):
        reply = api.get(f"/users/{quote(user_id, safe='')}/predictions", params=query)
        return {item["id"]: item for item in reply.raise_for_status().json()["items"]}

    return cards


def test_a_work_is_one_card_and_borrowing_any_edition_excludes_all(shown):
    assert set(shown("newcomer")) == {"print", "heard", "east", "online"}
    assert set(shown("listener")) == {"audio", "east", "online"}
    assert set(shown("ann")) == {"heard", "east", "online"}
    assert shown("newcomer")["print"]["added"] == "2019-06-01"


def test_a_branch_shows_what_it_holds_and_what_is_online(shown):
    assert set(shown("newcomer", branch="east")) == {"east", "online"}


def test_a_running_server_follows_an_import(library, shown):
    assert "east" in shown("a/b é")
    library.load("copies", "barcode,title_id,status\ne1,east,Missing\ng1,gone,Available\n")
    library.load("loans", "user_id,title_id\na/b é,audio\n")
    wait_until(lambda: set(shown("a/b é")) == {"heard", "gone", "online"})
