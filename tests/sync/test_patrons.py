"""The privacy rules of the library's system carry over, and ours still hold."""

import time

import pytest

from bookwheel.errors import SourceError
from bookwheel.records import Title
from bookwheel.service.records import PostedLoan, forget_loan, post_loans
from bookwheel.store.patrons import rights
from bookwheel.store.patrons.accounts import find_patrons
from bookwheel.store.patrons.events import Event, add_events
from bookwheel.times import SECOND, now
from tests.support.library import stock
from tests.sync.synced import THEN
from tests.sync.systems import marcxml


def dismiss(ours, patron, title_id):
    number = ours.catalog().number(title_id)
    add_events(ours.database, [Event(ours.key(patron), "not_interested", number, "", "", "")])


def test_an_anonymized_loan_goes_and_passes_to_nobody(system):
    system.anonymize(20)
    assert system.ours.sync() == {"loans removed": 1}
    assert (system.ours.loans(702), system.ours.loans(999)) == ([3], [])


def test_all_of_a_deleted_patron_goes(system):
    dismiss(system.ours, 702, "9")
    system.hold(702, 10)
    system.ours.sync()
    assert system.ours.data(702).branch == "MAIN"
    system.delete_patron(702)
    assert system.ours.sync() == {"patrons removed": 1}
    assert system.ours.data(702) == system.ours.data("nobody")


def test_a_patron_who_keeps_no_history_is_not_known_and_is_counted(system):
    system.hold(702, 10)
    system.check_out(99, 702, 12, THEN)
    system.keep_no_history(702)
    system.ours.sync()
    assert system.ours.data(702) == system.ours.data("nobody")
    told = system.ours.status()["sync"]["patrons"]
    assert (told["have a history that is used"], "have no loans on record" in told) == (5, False)
    assert [count for why, count in told.items() if "never" in why or "turned on" in why] == [1]


def test_weeding_loses_no_history_even_through_a_merge(system):
    system.weed(3)
    system.ours.reconcile()
    assert system.ours.loans(703) == [3, 4]
    dismiss(system.ours, 703, "9")
    system.merge(703, into=706)
    system.ours.sync()
    assert (system.ours.loans(706), system.ours.data(706).not_interested) == ([3, 4, 6, 7], ["9"])
    assert system.ours.data(703) == system.ours.data("nobody")
    system.anonymize(30)
    system.ours.sync()
    assert system.ours.loans(706) == [4, 6, 7]


def test_what_a_patron_had_us_forget_stays_forgotten_even_through_a_merge(system):
    ours = system.ours
    forget_loan(ours.database, ours.key(703), "3")
    ours.reconcile()
    assert ours.loans(703) == [4]
    system.merge(703, into=706)
    ours.sync()
    ours.reconcile()
    assert ours.loans(706) == [4, 6, 7]


@pytest.mark.parametrize("opt_out", [False, True])
def test_no_sync_undoes_an_erasure(system, opt_out):
    ours = system.ours
    system.hold(701, 10)
    rights.erase(ours.database, ours.key(701), opt_out=opt_out)
    ours.reconcile()
    assert (ours.loans(701), ours.data(701).holds, ours.data(701).branch) == ([], [], None)
    system.check_out(99, 701, 12, int(time.time()) + 5)
    ours.sync()
    assert ours.loans(701) == ([] if opt_out else [12])


def test_under_opt_in_a_history_comes_when_its_patron_is_listed(system, connect):
    rights.resume(system.ours.database, system.ours.key(701), opt_in=True)
    ours = connect(system.name, system.url, opt_in=True)
    rights.enforce_retention(ours.database)
    ours.reconcile()
    assert (ours.loans(701), ours.loans(702)) == ([1, 2], [])
    rights.resume(ours.database, ours.key(702), opt_in=True)
    ours.sync()
    assert ours.loans(702) == [2, 3]


def test_the_source_is_the_whole_history_but_for_what_was_posted_today(system):
    stock(system.ours.database, loans=[("701", "15", THEN * SECOND)])
    post_loans(system.ours.database, [PostedLoan("701", "16", None)])
    system.ours.reconcile()
    assert system.ours.loans(701) == [1, 2, 16]


def test_loans_from_a_file_are_recognized_also_when_their_copy_is_gone(koha):
    from_file = [("701", "1", (THEN + 10 * 86_400) * SECOND)]
    stock(koha.ours.database, [Title("1", "Tale 1")], from_file)
    koha.weed(1)
    koha.ours.sync()
    assert koha.ours.loans(701) == [1, 2]


def test_a_list_that_lacks_most_patrons_removes_nobody_unless_forced(system):
    for patron in range(702, 707):
        system.delete_patron(patron)
    with pytest.raises(SourceError, match=r"lacks [45] of the 6 patrons"):
        system.ours.sync()
    assert system.ours.status()["patrons"] == 6
    system.ours.sync(force=True)
    assert system.ours.status()["patrons"] == 1


def test_a_first_sync_does_not_silently_replace_a_longer_history(koha):
    stock(koha.ours.database, [Title("1", "Tale 1")], [("701", "1", n * SECOND) for n in range(40)])
    with pytest.raises(SourceError, match="lacks 28 of the 40 loans"):
        koha.ours.sync()
    assert koha.ours.status()["loans"] == 40


def test_a_merge_during_a_sync_brings_nothing_back(system):
    ours, merged = system.ours, []
    forget_loan(ours.database, ours.key(703), "3")
    ours.sync(full=True, progress=lambda *_: merged or merged.append(system.merge(703, into=706)))
    ours.sync()
    assert (ours.loans(703), ours.loans(706)) == ([], [4, 6, 7])


def test_a_record_that_fails_keeps_no_history_from_going(koha):
    koha.ours.sync()
    koha.save_record(21, marcxml(21))
    koha.add_copy(21, 21)
    koha.check_out(99, 701, 21, THEN)
    koha.anonymize(10)
    koha.keep_no_history(702)
    koha.site.fault = lambda request: "/records{" in request and "error"
    with pytest.raises(SourceError):
        koha.ours.sync()
    assert (koha.ours.loans(701), koha.ours.loans(702)) == ([2], [])
    koha.site.fault = lambda _: None
    koha.ours.sync()
    assert koha.ours.loans(701) == [21, 2]


def test_a_new_home_library_retires_the_patrons_pages(koha):
    def stamp():
        with koha.ours.database.read() as connection:
            return find_patrons(connection, [key])[key].stamp

    koha.ours.sync()
    key = koha.ours.key(701)
    before = stamp()
    koha.sql("UPDATE borrowers SET branchcode = 'EAST' WHERE borrowernumber = 701")
    koha.ours.sync()
    assert (koha.ours.data(701).branch, stamp() != before) == ("EAST", True)


def test_a_weeded_copys_loan_from_a_file_survives_though_it_was_read_in_another_zone(koha):
    database, hour = koha.ours.database, 3_600 * SECOND
    stock(database, [Title("1", "Tale 1")], [("701", "1", (THEN + 864_000) * SECOND + hour)])
    database.policy = database.policy.in_zone("Europe/Berlin", since=now())
    koha.weed(1)
    koha.ours.sync()
    assert koha.ours.loans(701) == [1, 2]
