"""Write small exports, load them, and see what was stored."""

import csv
import io
import os
import time

import pymarc
from typer.testing import CliRunner

from bookwheel.cli.main import app
from bookwheel.ingest.load import import_files
from bookwheel.ingest.options import ImportOptions
from bookwheel.settings import Settings
from bookwheel.store.catalog.copies import find_copies, read_holdings, read_labels
from bookwheel.store.catalog.titles import read_titles
from bookwheel.store.patrons import rights
from tests.support.running import environment


class Desk:
    def __init__(self, database, folder):
        self.database, self.folder = database, folder

    def state(self, **settings):
        self.database.policy = self.database.policy.restated(
            Settings(**settings), self.database.secret
        )

    def write(self, content, name="export"):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def load(self, kind, content, **options):
        return import_files(self.database, kind, [self.write(content)], ImportOptions(**options))

    def run(self, kind, content, *words):
        """The command line, in this process. Gives its standard output and error."""
        arguments = ["import", kind, str(self.write(content)), *words]
        result = CliRunner().invoke(app, arguments, env=environment(self.database.settings))
        assert result.exit_code == 0, result.exception
        return result.stdout, result.stderr

    def age(self, name, days):
        """Make a file look as if it had been saved so long ago."""
        then = time.time() - days * 86_400
        os.utime(self.folder / name, (then, then))
        return self.folder / name

    def stock(self, count=10):
        self.load("titles", "title_id,title\n" + "".join(f"t{n},Book {n}\n" for n in range(count)))

    def titles(self):
        with self.database.read() as connection:
            return {title.id: title for *_, title in read_titles(connection)}

    def copies(self):
        """Each one's title number, and whether it is lendable."""
        with self.database.read() as connection:
            return sorted((each.title, each.lendable) for each in read_holdings(connection))

    def held(self):
        """The copies as they are stored, by id."""
        with self.database.read() as connection:
            found = find_copies(connection, [label[0] for label in read_labels(connection)])
        return [found[each] for each in sorted(found)]

    def as_read(self, cases, title_line):
        """Cases of leader, lines, field and value, with the value that an import gives each."""
        records = [
            record(f"001 {n}", title_line, *lines, leader=leader)
            for n, (leader, lines, _, _) in enumerate(cases)
        ]
        self.load("titles", marc(*records))
        titles = self.titles()
        return [(*c[:3], getattr(titles[str(n)], c[2])) for n, c in enumerate(cases)]

    def lendable(self):
        return [title for title, lendable in self.copies() if lendable]

    def loans(self, user_id):
        held = rights.export(self.database, self.database.secret.patron_key(user_id)).loans
        return [(loan.title_id, str(loan.loaned_at)[:19]) for loan in held]


def problems(report):
    return {reason: at for file in report.files for (_, reason), at in file.positions.items()}


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def fixed(**positions):
    """An 008, such as `fixed(at22="j")`."""
    field = list("200101s2019    xxu           000 | eng d")
    for name, value in positions.items():
        at = int(name.removeprefix("at"))
        field[at : at + len(value)] = value
    return "008 " + "".join(field)


def record(*lines, leader="nam"):
    """From lines such as `245 10$aEmma`."""
    made = pymarc.Record(leader=f"00000{leader} a2200000 a 4500", force_utf8=True)
    for line in lines:
        tag, (start, *parts) = line[:3], line[4:].split("$")
        subfields = [pymarc.Subfield(part[0], part[1:]) for part in parts]
        made.add_field(
            pymarc.Field(tag, pymarc.Indicators(*start), subfields)
            if parts
            else pymarc.Field(tag, data=start)
        )
    return made


def marc(*records):
    return b"".join(each.as_marc() for each in records)


def marcxml(*records):
    body = b"\n".join(pymarc.record_to_xml(each, namespace=True) for each in records)
    return b'<?xml version="1.0"?>\n<collection>' + body + b"</collection>"


def marc_json(*records):
    return "[" + ",".join(each.as_json() for each in records) + "]"
