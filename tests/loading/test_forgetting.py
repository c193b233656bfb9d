"""What was forgotten, or has expired, does not come back with an export."""

import pytest

from bookwheel.service.records import forget_loan
from bookwheel.store.db.connect import open_database
from bookwheel.store.patrons import rights
from bookwheel.times import DAY, now

TITLES = "title_id,title,author\n"
LOANS = "user_id,title_id,loaned_at\n"


def forget(library, title_id):
    forget_loan(library.database, library.database.secret.patron_key("ann"), title_id)


def held(library):
    return sorted(title for title, _ in library.loans("ann"))


@pytest.fixture
def borrowed(library):
    library.load("titles", f"{TITLES}1,Leaving,Cleo Counsel\n2,Boats,Al Sail\n3,Kites,Jo Wind\n")
    return lambda when: library.load("loans", f"{LOANS}ann,1,{when}\nann,2,{when}\n")


@pytest.mark.parametrize(
    ("record", "when"),
    [
        ("Leaving,Cleo Counsel", "2024-05-01"),
        ("Leaving: a memoir,Counsel Cleo", ""),
        ("On leaving and staying,", "2024-05-01"),
    ],
    ids=["renumbered", "undated, in another edition", "merged into an unlike record"],
)
def test_a_forgotten_loan_does_not_return_under_another_record(library, borrowed, record, when):
    borrowed(when)
    forget(library, "1")
    library.load("titles", f"{TITLES}9,{record}\n")
    report = library.load("loans", f"{LOANS}ann,9,{when}\nann,2,{when}\n", replace=True)
    assert (held(library), report.withheld) == (["2"], 1)
    library.load("loans", f"{LOANS}ann,9,{now() // 10**6 + 60}\n")
    assert held(library) == ["2", "9"], "a later loan of it counts"


def test_other_loans_of_that_day_still_arrive(library, borrowed):
    borrowed("2024-05-01")
    forget(library, "1")
    library.load("loans", LOANS + "".join(f"ann,{n},2024-05-01\n" for n in (1, 2, 3)))
    assert held(library) == ["2", "3"]
    key = library.database.secret.patron_key("ann")
    assert rights.export(library.database, key).forgotten_titles == 1


def test_forgetting_finds_a_loan_under_its_former_number(library, borrowed):
    borrowed("2024-05-01")
    library.load("titles", f"{TITLES}9,Leaving,Cleo Counsel\n")
    forget(library, "9")
    assert held(library) == ["2"]


def test_of_two_forgotten_loans_of_one_day_one_is_merged(library, borrowed):
    borrowed("2024-05-01 10:11:12.5")
    forget(library, "1"), forget(library, "2")
    library.load("loans", f"{LOANS}ann,3,2024-05-01 10:11\nann,2,2024-05-01 10:11\n")
    assert held(library) == []


def test_a_renumbered_loan_of_that_day_is_not_taken_for_the_forgotten_one(library, borrowed):
    borrowed("2024-05-01")
    forget(library, "1")
    library.load("titles", f"{TITLES}9,Boats,Al Sail\n")
    library.load("loans", f"{LOANS}ann,9,2024-05-01\n", replace=True, force=True)
    assert held(library) == ["9"]


def test_the_issues_of_a_magazine_are_forgotten_one_by_one(library):
    library.load("titles", f"{TITLES}1,Nature,\n2,Nature,\n")
    library.load("loans", f"{LOANS}ann,1,2024-05-01\n")
    forget(library, "1")
    library.load("loans", f"{LOANS}ann,2,2024-04-01\n")
    assert held(library) == ["2"]


def test_undated_loans_that_expired_do_not_return(library, borrowed, monkeypatch):
    borrowed("")
    monkeypatch.setattr(rights, "now", lambda: now() + 31 * DAY)
    settings = library.database.settings.model_copy(update={"retention_days": 30})
    with open_database(settings) as strict:
        rights.enforce_retention(strict)
    assert held(library) == []
    library.load("loans", f"{LOANS}ann,1,\nann,2,\nann,3,\n")
    assert held(library) == ["3"]
