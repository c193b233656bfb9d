"""Models and events for experiments, without training or waiting."""

import random
from itertools import cycle

from sqlalchemy import insert

from bookwheel.engine.ranking.model import Model
from bookwheel.experiments.arms import Experiments
from bookwheel.records import Loan
from bookwheel.store.artifacts.publishing import publish
from bookwheel.store.artifacts.registry import Published, Serving
from bookwheel.store.db.documents import read_document
from bookwheel.store.db.state import new_token
from bookwheel.store.db.tables import events
from bookwheel.store.patrons.accounts import enroll
from bookwheel.store.patrons.loans import add_loans
from bookwheel.times import DAY, now

ROW_TYPES = ("top_picks", "genre", "like", "author", "new", "popular")


def publish_untrained(database, name, *, live=False):
    entry = Published(new_token(), name, now(), {})
    with database.read() as connection:
        before = Serving.read(connection)
    publish(database, entry, Model(), [], before=before, live=live)


def running(database):
    with database.read() as connection:
        return read_document(connection, "trials", Experiments).running


def record_visits(database, click_rates, patrons=600):
    """New patrons each see 12 titles, and borrow a third of those that they click.

    They take turns among the arms, since the salt and the secret differ from run to run.
    """
    experiment, draw, at = running(database), random.Random(0), now()
    keys = {database.secret.patron_key(f"visitor-{n}"): f"visitor-{n}" for n in range(patrons)}
    seen, borrowed = [], []
    with database.write() as connection:
        for patron, arm in zip(enroll(database, connection, keys).values(), cycle(click_rates)):
            visit = {"patron": patron.number, "at": at, "day": at // DAY}
            visit |= {"experiment": experiment.name, "arm": arm}
            for title in range(1, 13):
                clicked = draw.random() < click_rates[arm] * (1.5 - title % 6 / 5)
                kind, row_type = "click" if clicked else "impression", ROW_TYPES[title % 6]
                seen.append(visit | {"title": title, "type": kind, "row_type": row_type})
                if clicked and draw.random() < 1 / 3:
                    borrowed.append(Loan(keys[patron.key], title, at))
        connection.execute(insert(events), seen)
        add_loans(database, connection, borrowed)
