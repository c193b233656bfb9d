"""Titles, copies and shelves follow Koha and Evergreen."""

import pytest

from bookwheel.errors import SourceError
from bookwheel.records import Title
from tests.support.library import stock
from tests.sync.synced import THEN, TITLES
from tests.sync.systems import marcxml


def test_the_first_sync_loads_everything_and_the_next_changes_nothing(system):
    ours = system.ours
    assert ours.shown() == ours.on_shelf() == ours.on_shelf("main") == TITLES
    assert ours.title(3)[1:4] == ("Tale 3", "Writer3, Jo", ("Mystery",))
    assert ours.loans(703) == [3, 4]
    assert ours.data(703).loans[0].loaned_at.timestamp() == THEN + 30 * 86_400
    revision = ours.revision()
    assert ours.sync() == ours.reconcile() == ours.sync(full=True) == {}
    assert ours.revision() == revision


def test_records_that_are_new_changed_suppressed_or_deleted(system):
    system.save_record(21, marcxml(21, "Brontë & <co> / by Jo."))
    system.add_copy(21, 21)
    system.save_record(9, marcxml(9, audience="j"))
    system.save_record(10, "<record><leader>broken")
    system.suppress(1)
    system.delete_record(2)
    system.ours.sync()
    assert system.ours.shown() == TITLES - {"1", "2"} | {"21"}
    assert system.ours.title(21).title == "Brontë & <co>"
    assert system.ours.title(9).audience == "child"
    assert system.ours.loans(701) == [1, 2]
    assert [*system.ours.status()["runs"][0]["rejected"].values()] == [1]


def test_a_checkout_moves_the_shelves_and_retires_no_page(system):
    ours, revision = system.ours, system.ours.revision()
    system.check_out(99, 701, 12, THEN + 10**7)
    assert ours.sync() == {"copies that went out or came in": 1, "loans added": 1}
    assert (ours.on_shelf(), ours.loans(701)) == (TITLES - {"12"}, [1, 2, 12])
    system.check_in(12)
    assert ours.sync() == {"copies that went out or came in": 1}
    assert (ours.on_shelf(), ours.revision()) == (TITLES, revision)


def test_a_copy_that_waits_for_a_hold_is_off_the_shelf(system):
    system.hold(701, 15)
    system.set_aside(15)
    system.ours.sync()
    assert (system.ours.on_shelf(), system.ours.data(701).holds) == (TITLES - {"15"}, ["15"])
    system.age()
    system.cancel_holds()
    system.ours.sync()
    assert (system.ours.on_shelf(), system.ours.data(701).holds) == (TITLES, [])


def test_hidden_copies_stay_hidden_also_when_the_rule_comes_later(system):
    system.save_record(21, marcxml(21))
    system.add_copy(21, 21, shelf="STAFF")
    system.add_copy(22, 5, "EAST", "STAFF")
    system.age()
    system.ours.sync(full=True)
    assert system.ours.on_shelf("EAST") == {"5"}
    system.hide_shelf("STAFF")
    system.ours.sync()
    assert (system.ours.shown(), system.ours.on_shelf("EAST")) == (TITLES, set())


def test_what_leaves_no_timestamp_goes_at_the_reconciliation(system):
    system.delete_record(19, unmarked=True)
    system.weed(20, unmarked=True)
    system.ours.sync()
    assert "20" in system.ours.shown()
    system.ours.reconcile()
    assert system.ours.shown() == TITLES - {"19", "20"}
    assert system.ours.title(19).hidden


def test_a_large_removal_needs_force(system):
    stock(system.ours.database, [Title(f"x{n}", "From a file") for n in range(9)])
    with pytest.raises(SourceError, match=r"lacks 9 of the 29 titles.*--force"):
        system.ours.reconcile()
    assert len(system.ours.shown()) == 29
    system.ours.sync(force=True)
    assert system.ours.shown() == TITLES


def test_the_librarys_codes_apply_and_a_change_of_them_reads_all_again(system, connect):
    codes = {"shelf": {"STACKS": {"audience": "teen"}}, "branch": {"MAIN": {"branch": "Central"}}}
    ours = connect(system.name, system.url, codes=codes)
    ours.sync()
    assert (ours.title(4).audience, ours.on_shelf("Central")) == ("teen", TITLES)


def test_an_evergreen_record_shows_once_its_volume_has_a_copy(evergreen):
    evergreen.sql("DELETE FROM asset.copy WHERE id = 20")
    evergreen.ours.sync()
    assert "20" not in evergreen.ours.shown()
    evergreen.sql("INSERT INTO asset.copy VALUES (20, 20, 'B20', 1, 1)")
    evergreen.ours.sync()
    assert evergreen.ours.shown() == TITLES
