"""Sync loans and holds, so that the privacy rules of the library's system hold here too.

The source lists every patron whose history may be used, with a digest of it. A history whose
digest has changed is pulled whole. Whoever is not on the list is removed, and is never named.
"""

from collections import Counter

from bookwheel.store.db.database import batches
from bookwheel.store.db.state import announce_loans
from bookwheel.store.patrons import roster
from bookwheel.store.patrons.accounts import Patron, is_kept, read_patrons
from bookwheel.sync.feeds.queries import QueryFeed, Reader
from bookwheel.sync.run import Run

_USED, _NO_LOANS = "have a history that is used", "have no loans on record"
_PATRONS_AT_ONCE = 500
_WORTH_A_COUNT = 5_000
"""Counting loans retires every cached page, so fewer changes wait for the daily count."""


class PatronSync:
    """Takes the source's list when it is made, and acts on it in `pull`."""

    def __init__(self, run: Run, feed: QueryFeed) -> None:
        self._run, self._feed, self._database = run, feed, run.database
        with run.database.read() as connection:
            self._consent = roster.consent_digest(connection)
            digests = run.state.digests
            self._listing = feed.patrons(digests.get(f"patrons {self._consent}", ""))
            self._known = {p.key: p for p in read_patrons(connection)} if self._listing else {}

    def pull(self, *, titles_are_current: bool = True) -> None:
        """Nothing, if the list is as it was. Without current titles, the next run pulls again."""
        if not self._listing:
            return
        run, secret = self._run, self._database.secret
        listed = {secret.patron_key(each.user_id): each for each in self._listing.rows}
        for anonymous in self._database.policy.anonymous_patrons:
            listed.pop(bytes.fromhex(anonymous), None)
        withheld = self._feed.withheld()
        leaving = self._leaving(listed, sum(withheld.values()))
        due = [each for key, each in listed.items() if self._is_due(key, each)]
        self._mirror(due if titles_are_current else [r._replace(digest="?") for r in due], leaving)
        roster.remove_patrons(self._database, [patron.number for patron in leaving])
        run.report.changes["patrons removed"] += len(leaving)

        moved = run.report.changes["loans added"] + run.report.changes["loans removed"]
        if moved > _WORTH_A_COUNT or not run.state.has_loans:
            with self._database.write() as connection:
                announce_loans(connection)
        self._tell(listed, withheld)
        run.state.has_loans = True
        run.state.digests = {k: v for k, v in run.state.digests.items() if "patrons" not in k}
        if titles_are_current:
            run.state.digests[f"patrons {self._consent}"] = self._listing.digest
        run.save()

    def _is_kept(self, key: bytes) -> bool:
        consent = self._known[key].consent if key in self._known else None
        return is_kept(consent, self._database.policy.opt_in)

    def _is_due(self, key: bytes, reader: Reader) -> bool:
        pulled = self._known[key].digest if key in self._known else ""
        return reader.digest != pulled and self._is_kept(key)

    def _leaving(self, listed: dict[bytes, Reader], withheld: int) -> list[Patron]:
        """Those to remove, unless the list seems to be of another library or by other ids."""
        run = self._run
        with self._database.read() as connection:
            with_data = roster.with_data(connection)
            stored = 0 if run.state.has_loans else roster.count_loans(connection)
        leaving = [p for k, p in self._known.items() if k not in listed and p.number in with_data]
        explained = withheld - sum(each.loans is None for each in listed.values())
        run.approve("patrons", len(leaving) - explained, len(with_data), share=0.5)
        run.approve("loans", stored - sum(each.loans or 0 for each in listed.values()), stored)
        return leaving

    def _mirror(self, readers: list[Reader], leaving: list[Patron]) -> None:
        from bookwheel.store.patrons.mirror import mirror_histories, read_leavers

        with self._database.read() as connection:
            leavers = read_leavers(connection, leaving)
        for done, batch in enumerate(batches(readers, _PATRONS_AT_ONCE)):
            self._run.progress("Pulling histories", done * _PATRONS_AT_ONCE, len(readers))
            histories = self._feed.histories(batch)
            self._run.report.changes += mirror_histories(self._database, histories, leavers)

    def _tell(self, listed: dict[bytes, Reader], withheld: dict[str, int]) -> None:
        why = "have not opted in to" if self._database.policy.opt_in else "have opted out of"
        counts = Counter(
            (_USED if each.loans else _NO_LOANS) if self._is_kept(key) else f"{why} Bookwheel"
            for key, each in listed.items()
            if each.loans is not None
        )
        told = {_USED: counts[_USED]} | (counts + Counter(withheld))
        self._run.state.patrons = told
        if self._run.state.reconciling:
            self._run.report.patrons = told
