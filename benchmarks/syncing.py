"""`bookwheel sync` of a city, from the tests' Koha and Evergreen tables into Postgres.

python -m benchmarks.syncing [koha] [evergreen]
"""

import sys
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.common import print_table, verdict
from benchmarks.libraries import POSTGRES_OPTIONS, SIZES, timed
from bookwheel.store.db.connect import open_database
from bookwheel.store.keys import add_key, key_hash
from bookwheel.store.pairing import Pairing, save_pairing
from tests.support.running import production
from tests.support.servers import MariaDb, Postgres
from tests.sync.systems import FEED_SECRET, TOKEN_SECRET, Evergreen, Koha, field, marcxml
from tests.sync.web import serving_site

PATRONS, TITLES, LOANS = SIZES["city"]
COPIES, OUT = 2 * TITLES, 100_000
"""Copies 1 to `OUT` are on loan."""
FIRST = 10_000
"""Every number begins above this."""
RECORD = marcxml(0, "Tale NUMBER", more=field("520", a="A summary of the usual length. " * 12))
LONG_AGO = "'2024-03-01'"


def koha_city():
    n, copy = f"{FIRST} + seq", f"{FIRST} + 1 + seq * 7919 MOD {COPIES}"
    patron, title = f"{FIRST} + 1 + seq MOD {PATRONS}", f"{FIRST} + 1 + seq MOD {TITLES}"
    loan = "(issue_id, borrowernumber, itemnumber, issuedate)"
    return [
        f"biblio (biblionumber) SELECT {n} FROM seq_1_to_{TITLES}",
        f"biblioitems (biblioitemnumber) SELECT {n} FROM seq_1_to_{TITLES}",
        f"""biblio_metadata (biblionumber, format, metadata, timestamp) SELECT {n}, 'marcxml',
            REPLACE('{RECORD}', 'NUMBER', seq), {LONG_AGO} FROM seq_1_to_{TITLES}""",
        f"""items (itemnumber, biblionumber, biblioitemnumber, barcode, homebranch, holdingbranch,
            onloan, timestamp) SELECT {n}, {title}, {title}, CONCAT('C', seq), seq MOD 9, seq MOD 9,
            IF(seq <= {OUT}, CURDATE(), NULL), {LONG_AGO} FROM seq_1_to_{COPIES}""",
        f"borrowers (borrowernumber, branchcode) SELECT {n}, seq MOD 9 FROM seq_1_to_{PATRONS}",
        f"""issues {loan} SELECT {2 * LOANS} + seq, {patron}, {n}, NOW() FROM seq_1_to_{OUT}""",
        f"""old_issues {loan} SELECT {20 * FIRST} + seq, {patron}, {copy},
            {LONG_AGO} + INTERVAL seq MINUTE FROM seq_1_to_{LOANS - OUT}""",
    ]


def evergreen_city():
    n, copy = f"{FIRST} + n", f"{FIRST} + 1 + n::bigint * 7919 %% {COPIES}"
    return [
        f"""biblio.record_entry (id, marc, edit_date) SELECT {n},
            replace('{RECORD}', 'NUMBER', n::text), {LONG_AGO}
            FROM generate_series(1, {TITLES}) n""",
        f"""asset.call_number (id, record, label, owning_lib, edit_date) SELECT {n},
            {FIRST} + 1 + n %% {TITLES}, 'FIC', 1, {LONG_AGO}
            FROM generate_series(1, {COPIES}) n""",
        f"""asset.copy (id, call_number, barcode, circ_lib, location, status, edit_date,
            create_date)
            SELECT {n}, {n}, 'C' || n, 1, 1, (n <= {OUT})::int, {LONG_AGO}, {LONG_AGO}
            FROM generate_series(1, {COPIES}) n""",
        f"actor.usr SELECT {n}, 1 FROM generate_series(1, {PATRONS}) n",
        "actor.usr_setting SELECT id, 'history.circ.retention_start', '1' FROM actor.usr",
        f"""action.usr_circ_history SELECT {20 * FIRST} + n, {FIRST} + 1 + n %% {PATRONS}, {copy},
            {LONG_AGO}::date + n * interval '1 minute' FROM generate_series(1, {LOANS}) n""",
    ]


@contextmanager
def koha(settings):
    with MariaDb("--innodb-buffer-pool-size=2G") as server, (system := Koha(server)).perl:
        system.reset()
        for rows in koha_city():
            system.sql(f"INSERT INTO {rows}")
        with open_database(settings) as database:
            key = key_hash(database.secret, add_key(database, "koha", "catalog"))
            save_pairing(database, Pairing(feed_secret=FEED_SECRET, token_secret=TOKEN_SECRET), key)
        with serving_site(system.answer) as site:
            system.url = site.url
            yield system


@contextmanager
def evergreen(_):
    with Postgres(*POSTGRES_OPTIONS) as server:
        system = Evergreen(server.url())
        system.reset()
        for rows in evergreen_city():
            system.sql(f"INSERT INTO {rows}")
        server.execute("VACUUM ANALYZE")
        yield system


SOURCES = {"koha": koha, "evergreen": evergreen}


def change_a_thousand(system):
    """400 checkouts, 300 returns, 200 edited records, 50 loans anonymized, 50 copies weeded."""
    for n in range(1, 401):
        system.check_out(3 * LOANS + n, FIRST + 97 * n, FIRST + OUT + 1_009 * n, 1_750_000_000)
    for n in range(1, 301):
        system.check_in(FIRST + 307 * n)
    for n in range(1, 201):
        system.save_record(FIRST + 2_003 * n, marcxml(n, f"Edited {n}"))
    for n in range(1, 51):
        system.anonymize(20 * FIRST + 20_011 * n)
        system.weed(FIRST + COPIES - 5_003 * n)


def figures(settings, system):
    def sync():
        return timed(settings, "sync", source=system.name, source_url=system.url).seconds

    first = sync()
    quiet = median(sync() for _ in range(5))
    change_a_thousand(system)
    busy = sync()
    return (
        f"{first:.0f} s",
        f"{quiet:.2f} s, 1/{first / quiet:.0f}, {verdict(quiet < 2)}",
        f"{busy:.1f} s, 1/{first / busy:.0f}, {verdict(busy < 10)}",
    )


if __name__ == "__main__":
    rows = []
    for name in sys.argv[1:] or SOURCES:
        with Postgres(*POSTGRES_OPTIONS) as postgres, TemporaryDirectory() as folder:
            ours = production(Path(folder), postgres)
            with SOURCES[name](ours) as stocked:
                rows.append((stocked.name.title(), *figures(ours, stocked)))
    print_table(
        ("From", "The first", "Nothing new (under 2 s)", "1,000 changes (under 10 s)"), rows
    )
