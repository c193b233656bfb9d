"""How long an import takes, beside the least that any program would have to do.

    python -m benchmarks.importing --data FOLDER

Loans are simulated. FOLDER/exports holds real MARC files, which are repeated under new ids.
"""

import argparse
import csv
import random
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psycopg
import pymarc

from benchmarks.common import print_table, verdict, write_bare_titles, write_csv
from benchmarks.libraries import timed
from bookwheel.ingest.load import import_files
from bookwheel.ingest.options import ImportOptions
from bookwheel.store.db.connect import open_database
from tests.support.running import production
from tests.support.servers import Postgres

TITLES = 100_000
MARC_FILES = ("koha-titles-with-copies.mrc", "evergreen-marc8.mrc", "evergreen-titles.xml")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--loans", type=int, default=1_000_000)
    parser.add_argument("--records", type=int, default=20_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Postgres() as postgres:
        folder = Path(scratch)

        def fresh():
            return production(folder, postgres)

        if arguments.loans:
            compare_loans(folder, fresh, arguments.loans)
        if arguments.records:
            compare_marc(folder, fresh, arguments.data / "exports", arguments.records)


def compare_loans(folder, fresh, most):
    """The whole command, start-up included. Fewer loans by the same patrons show its memory."""
    titles, loans, rows = folder / "titles.csv", folder / "loans.csv", []
    write_bare_titles(titles, range(TITLES))
    for count in (most // 4, most):
        write_csv(loans, ("user_id", "title_id", "loaned_at"), simulated_loans(count, most // 25))
        settings = fresh()
        timed(settings, "import", "titles", titles)
        bare = seconds_of(bare_copy, settings.database_url.get_secret_value(), loans)
        ours, gigabytes, _ = timed(settings, "import", "loans", loans)
        again = timed(settings, "import", "loans", loans, "--replace").seconds
        target = verdict(ours <= 3 * bare) if count == most else ""
        seconds = (f"{each:.1f}" for each in (bare, ours, again))
        rows.append(
            (f"{count:,}", *seconds, f"{ours / bare:.2f}", target, f"{gigabytes * 1024:.0f}")
        )
    header = ("Loans", "Bare COPY, s", "Import, s", "Again with --replace, s", "Ratio")
    print_table((*header, "At most 3", "Peak MB"), rows)


def simulated_loans(count, patrons):
    draw, start = random.Random(0), datetime(2020, 1, 1, tzinfo=UTC)
    for number in range(count):
        moment = start + timedelta(seconds=37 * number)
        title = int(TITLES * draw.random() ** 3)
        yield draw.randrange(patrons), title, f"{moment:%Y-%m-%d %H:%M:%S}"


def bare_copy(url, path):
    """Into integer columns under the same key as our own table's."""
    with psycopg.connect(url) as connection, path.open(newline="") as file:
        columns = "patron int, title int, at timestamp, PRIMARY KEY (patron, title, at)"
        connection.execute(f"CREATE TABLE bare ({columns})")
        with connection.cursor().copy("COPY bare FROM STDIN") as copy:
            reader = csv.reader(file)
            next(reader)
            for row in reader:
                copy.write_row(row)


def compare_marc(folder, fresh, exports, count):
    """Both sides in this process, so neither is charged for starting Python."""
    rows = []
    for name in MARC_FILES:
        path = folder / name
        repeat_records(exports / name, path, count)
        peer = seconds_of(parse_with_pymarc, path, lambda record: None)
        with open_database(fresh()) as database:
            options = ImportOptions(columns={"title_id": "001"})
            ours = seconds_of(import_files, database, "titles", [path], options)
        ratio = ours / peer
        rows.append((name, f"{peer:.1f}", f"{ours:.1f}", f"{ratio:.2f}", verdict(ratio <= 1.5)))
    print_table((f"{count:,} records", "pymarc, s", "Import, s", "Ratio", "At most 1.5"), rows)


def parse_with_pymarc(path, use):
    with path.open("rb") as file:
        if path.suffix == ".xml":
            pymarc.map_xml(use, file)
        else:
            for record in pymarc.MARCReader(file, hide_utf8_warnings=True):
                use(record)


def repeat_records(source, target, count):
    """Each round has its own ids, copies and headings, or our caches would flatter us."""
    records = []
    with source.open("rb") as file:
        is_xml = source.suffix == ".xml"
        if is_xml:
            parse_with_pymarc(source, records.append)
        else:  # undecoded, so that MARC-8 stays MARC-8
            records += pymarc.MARCReader(file, to_unicode=False)
    originals = [
        (field, at, subfield)
        for record in records
        for field in record.get_fields("650", "852", "952")
        for at, subfield in enumerate(field.subfields)
        if subfield.code in ("a" if field.tag == "650" else "9p")
    ]
    encoded = str if is_xml else str.encode
    with target.open("wb") as file:
        writer = (pymarc.XMLWriter if is_xml else pymarc.MARCWriter)(file)
        for number in range(count):
            if number % len(records) == 0:
                for field, at, (code, value) in originals:
                    field.subfields[at] = pymarc.Subfield(code, encoded(f"R{number}") + value)
            record = records[number % len(records)]
            record.remove_fields("001")
            kind = pymarc.Field if is_xml else pymarc.RawField
            record.add_ordered_field(kind("001", data=encoded(str(number))))
            writer.write(record)
        writer.close(close_fh=False)


def seconds_of(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
