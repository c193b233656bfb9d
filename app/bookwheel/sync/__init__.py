"""Pull what has changed from the library's system. Whatever fails, a later run makes good.

Most runs find nothing new, so the cleaning of records, which is slow to load, is loaded on demand.
"""

from contextlib import closing, suppress

from bookwheel.errors import SettingsError, SourceError
from bookwheel.gc_tuning import in_bulk
from bookwheel.progress import Progress, silent
from bookwheel.store.db.database import Database
from bookwheel.store.pairing import read_pairing
from bookwheel.store.patrons.roster import forget_digests
from bookwheel.store.runs import logged
from bookwheel.store.sync import SyncState, read_sync_state
from bookwheel.sync.catalog import OVERLAP_SECONDS, CatalogSync
from bookwheel.sync.feeds.base import Feed
from bookwheel.sync.feeds.evergreen import EvergreenFeed
from bookwheel.sync.feeds.koha import KohaFeed
from bookwheel.sync.feeds.oai import OaiFeed
from bookwheel.sync.feeds.queries import QueryFeed
from bookwheel.sync.patrons import PatronSync
from bookwheel.sync.run import Run, SyncReport


@in_bulk()
def sync(
    database: Database, *, full: bool = False, force: bool = False, progress: Progress = silent
) -> SyncReport:
    """One run. `full` reads every record again; `force` lets it remove a large share."""
    if not database.settings.source:
        raise SettingsError(
            "No library system is set. Set BOOKWHEEL_SOURCE to koha, evergreen or oai-pmh, and "
            "BOOKWHEEL_SOURCE_URL to its address."
        )
    report = SyncReport()
    with (
        database.one_at_a_time("sync"),
        logged(database, "sync") as outcome,
        closing(_feed(database)) as feed,
    ):
        run = Run(database, feed.about(), _state(database), report, force, progress)
        _reconcile_if_due(run, full=full)
        catalog = CatalogSync(run, feed)
        if isinstance(feed, QueryFeed):
            patrons = PatronSync(run, feed)  # first, so that their loans' titles are all pulled
            try:
                catalog.pull_records()
                catalog.pull_copies(feed)
            except SourceError:
                if run.state.has_loans:  # no fault in a record may keep a history from going
                    with suppress(SourceError):
                        patrons.pull(titles_are_current=False)
                raise
            patrons.pull()
        else:
            catalog.pull_records()
        if run.state.reconciling:
            catalog.remove_absent()
            run.state.reconciling = False
        run.save()
        outcome.counts, outcome.rejected = dict(+report.changes), report.rejected
    return report


def _feed(database: Database) -> Feed:
    settings = database.settings
    address, seconds = settings.source_address, settings.source_seconds
    if settings.source != "koha":
        return (EvergreenFeed if settings.source == "evergreen" else OaiFeed)(address, seconds)
    with database.read() as connection:
        pairing = read_pairing(connection, database.secret)
    if not pairing:
        raise SettingsError(
            "Koha's plugin is not connected. In its settings, enter Bookwheel's address and a key "
            "from `bookwheel keys add koha --role catalog`."
        )
    return KohaFeed(address, seconds, pairing.feed_secret)


def _state(database: Database) -> SyncState:
    """Bookmarks mean nothing at another address."""
    address, state = database.settings.source_address, read_sync_state(database)
    source = database.secret.derive("source", address.rpartition("@")[2].encode(), 8).hex()
    return state if state.source == source else SyncState(source=source)


def _reconcile_if_due(run: Run, *, full: bool) -> None:
    """Begin to compare everything, since deletions and late commits leave no timestamp."""
    state, hours = run.state, run.database.settings.reconcile_hours
    is_due = not 0 <= run.about.now - state.reconciled <= hours * 3_600
    if full or (is_due and not state.records.cursor):
        since = 0 if full else min(state.records.since, state.reconciled - OVERLAP_SECONDS)
        state.records.restart(since if since < run.about.now else 0)
        state.copies.restart(0)
        state.digests, state.reconciled, state.reconciling = {}, run.about.now, True
        state.dialect = None if full else state.dialect
        forget_digests(run.database)
        run.save()
