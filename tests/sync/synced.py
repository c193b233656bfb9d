"""Our side of a sync, as the tests look at it."""

import numpy as np

from bookwheel.service.worker.news import News, read_news
from bookwheel.store.artifacts.indexing import read_catalog
from bookwheel.store.catalog.titles import find_title
from bookwheel.store.db.state import read_state
from bookwheel.store.patrons import rights
from bookwheel.store.status import read_status
from bookwheel.store.sync import read_sync_state, save_sync_state
from bookwheel.sync import sync
from tests.sync.systems import marcxml

TITLES = {str(number) for number in range(1, 21)}
THEN = 1_700_000_000


def stock_system(system):
    """Title n has the copy n. Patron 70p has borrowed titles p and p + 1, as loans p0 and p1."""
    system.reset()
    for number in range(1, 21):
        system.save_record(number, marcxml(number))
        system.add_copy(number, number)
    for patron in range(1, 7):
        system.add_patron(700 + patron)
        for step in range(2):
            loan = 10 * patron + step
            system.check_out(loan, 700 + patron, patron + step, THEN + 86_400 * loan)
            system.check_in(patron + step)
    system.age()
    return system


class Synced:
    def __init__(self, database):
        self.database = database

    def sync(self, **options):
        return +sync(self.database, **options).changes

    def reconcile(self, **options):
        """The sync of a day later."""
        state = read_sync_state(self.database)
        state.reconciled -= 86_401
        save_sync_state(self.database, state)
        return self.sync(**options)

    def key(self, patron):
        return self.database.secret.patron_key(str(patron))

    def data(self, patron):
        return rights.export(self.database, self.key(patron))

    def loans(self, patron):
        return [int(loan.title_id) for loan in self.data(patron).loans]

    def status(self):
        return read_status(self.database)

    def revision(self):
        with self.database.read() as connection:
            return read_state(connection).revision

    def title(self, title_id):
        with self.database.read() as connection:
            return find_title(connection, str(title_id))

    def catalog(self):
        with self.database.read() as connection:
            return read_catalog(connection)

    def shown(self):
        catalog = self.catalog()
        return {catalog.record(number)["id"] for number in np.flatnonzero(catalog.showable)}

    def on_shelf(self, branch=None):
        catalog, shelves = self.catalog(), read_news(self.database, News()).fresh_shelves(1)
        numbers = np.flatnonzero(shelves.has(np.arange(len(catalog)), branch))
        return {catalog.record(number)["id"] for number in numbers}
