"""Small library systems on real databases. Each does to its tables what the real one does."""

import json
import subprocess
import threading
from pathlib import Path
from xml.sax.saxutils import escape

import psycopg

HERE = Path(__file__).parent
PLUGIN = HERE.parents[1] / "integrations" / "koha"
FEED_SECRET, TOKEN_SECRET = "f" * 64, "7" * 64
LONG_AGO = "2024-03-01 12:00:00"


def marcxml(number, title=None, audience="e", more=""):
    fields = {"100": f"Writer{number % 7}, Jo", "245": title or f"Tale {number}", "655": "Mystery"}
    return (
        '<record xmlns="http://www.loc.gov/MARC21/slim"><leader>00000nam a2200000 a 4500</leader>'
        f'<controlfield tag="008">200101s2019    xxu    {audience}      000 1 eng d</controlfield>'
        + "".join(field(tag, a=text) for tag, text in fields.items())
        + f"{more}</record>"
    )


def field(tag, **subfields):
    inner = "".join(
        f'<subfield code="{k}">{escape(str(v))}</subfield>' for k, v in subfields.items()
    )
    return f'<datafield tag="{tag}" ind1="1" ind2="0">{inner}</datafield>'


class Koha:
    """Its feed is the plugin's own Perl."""

    name = "koha"

    def __init__(self, mariadb):
        command = ["perl", f"-I{PLUGIN}", HERE / "plugin.pl", mariadb.folder / "socket"]
        self.perl = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.settings, self._turn = {}, threading.Lock()

    def call(self, **call):
        with self._turn:
            self.perl.stdin.write(json.dumps(call | {"settings": self.settings}).encode() + b"\n")
            self.perl.stdin.flush()
            reply = json.loads(self.perl.stdout.readline())
        assert not reply["error"], reply["error"]
        return reply["result"]

    def sql(self, statement, *values):
        self.call(sql=statement, values=values)

    def reset(self):
        self.settings = {}
        for statement in (HERE / "koha_tables.sql").read_text().split(";")[:-1]:
            self.sql(statement)

    def answer(self, path, headers, body):
        if headers["X-Bookwheel-Secret"] != FEED_SECRET:
            return 403, b"{}"
        return 200, json.dumps(
            self.call(query=path.split("/")[-1], values=json.loads(body))
        ).encode()

    def age(self):
        """Let time pass, so that nothing counts as a recent change."""
        for table in ("biblio_metadata", "items"):
            self.sql(f"UPDATE {table} SET timestamp = ?", LONG_AGO)

    def save_record(self, number, xml):
        self.sql("REPLACE INTO biblio VALUES (?)", number)
        self.sql("REPLACE INTO biblio_metadata (biblionumber, metadata) VALUES (?, ?)", number, xml)

    def suppress(self, number):
        self.save_record(number, marcxml(number, more=field("942", n=1)))

    def delete_record(self, number, *, unmarked=False):
        self.weed(number)
        for table in ("biblio", "biblio_metadata"):
            self.sql(f"DELETE FROM {table} WHERE biblionumber = ?", number)
        if not unmarked:
            self.sql("INSERT INTO deletedbiblio_metadata (biblionumber) VALUES (?)", number)

    def add_copy(self, copy, title, branch="MAIN", shelf="STACKS"):
        self.sql(
            "INSERT INTO items (itemnumber, biblionumber, barcode, homebranch, holdingbranch, "
            "location, itemcallnumber) VALUES (?, ?, ?, ?, ?, ?, 'FIC WRI')",
            *(copy, title, f"B{copy}", branch, branch, shelf),
        )

    def hide_shelf(self, shelf):
        self.settings["hidden_items"] = {"location": [shelf, "it's :ids {kept}"]}
        self.sql("UPDATE systempreferences SET value = ? WHERE variable = 'OpacHiddenItems'", shelf)

    def weed(self, copy, *, unmarked=False):
        self.sql("DELETE FROM items WHERE itemnumber = ?", copy)
        self.sql("UPDATE old_issues SET itemnumber = NULL WHERE itemnumber = ?", copy)
        if not unmarked:
            self.sql("INSERT INTO deleteditems (itemnumber) VALUES (?)", copy)

    def add_patron(self, patron):
        self.sql("INSERT INTO borrowers (borrowernumber, branchcode) VALUES (?, 'MAIN')", patron)

    def check_out(self, loan, patron, copy, at):
        self.sql("INSERT INTO issues VALUES (?, ?, ?, FROM_UNIXTIME(?))", loan, patron, copy, at)
        self.sql("UPDATE items SET onloan = CURDATE() WHERE itemnumber = ?", copy)

    def check_in(self, copy):
        self.sql("INSERT INTO old_issues SELECT * FROM issues WHERE itemnumber = ?", copy)
        self.sql("DELETE FROM issues WHERE itemnumber = ?", copy)
        self.sql("UPDATE items SET onloan = NULL WHERE itemnumber = ?", copy)

    def hold(self, patron, title):
        self.sql("INSERT INTO reserves VALUES (NULL, ?, ?, NULL, CURDATE(), NULL)", patron, title)

    def set_aside(self, copy):
        self.sql("UPDATE reserves SET itemnumber = ?, found = 'W'", copy)

    def cancel_holds(self):
        self.sql("DELETE FROM reserves")

    def anonymize(self, loan):
        self.sql("UPDATE old_issues SET borrowernumber = 999 WHERE issue_id = ?", loan)

    def keep_no_history(self, patron):
        self.sql("UPDATE borrowers SET privacy = 2 WHERE borrowernumber = ?", patron)

    def delete_patron(self, patron):
        self.sql("DELETE FROM borrowers WHERE borrowernumber = ?", patron)
        self.sql("UPDATE old_issues SET borrowernumber = NULL WHERE borrowernumber = ?", patron)

    def merge(self, patron, into):
        for table in ("issues", "old_issues", "reserves"):
            self.sql(
                f"UPDATE {table} SET borrowernumber = ? WHERE borrowernumber = ?", into, patron
            )
        self.delete_patron(patron)


class Evergreen:
    name = "evergreen"

    def __init__(self, url):
        self.url = url

    def sql(self, statement, *values):
        with psycopg.connect(self.url, cursor_factory=psycopg.ClientCursor) as connection:
            connection.execute(statement, values)

    def reset(self):
        self.sql((HERE / "evergreen_tables.sql").read_text())

    def age(self):
        for table in ("biblio.record_entry", "asset.call_number", "asset.copy"):
            self.sql(f"UPDATE {table} SET edit_date = %s", LONG_AGO)
        self.sql("UPDATE asset.copy SET status_changed_time = NULL, create_date = %s", LONG_AGO)

    def save_record(self, number, xml):
        self.sql("DELETE FROM biblio.record_entry WHERE id = %s", number)
        self.sql("INSERT INTO biblio.record_entry VALUES (%s, %s)", number, xml)

    def suppress(self, number):
        self._edit("biblio.record_entry", number, "active = false")

    def delete_record(self, number, *, unmarked=False):
        self.weed(number, unmarked=unmarked)
        self._edit("biblio.record_entry", number, "deleted = true", unmarked=unmarked)

    def add_copy(self, copy, title, branch="MAIN", shelf="STACKS"):
        unit, place = 1 + (branch != "MAIN"), 1 + (shelf != "STACKS")
        self.sql("INSERT INTO asset.call_number VALUES (%s, %s, 'FIC WRI', %s)", copy, title, unit)
        self.sql(
            "INSERT INTO asset.copy VALUES (%s, %s, %s, %s, %s)",
            copy,
            copy,
            f"B{copy}",
            unit,
            place,
        )

    def hide_shelf(self, shelf):
        self.sql("UPDATE asset.copy_location SET opac_visible = false WHERE name = %s", shelf)

    def weed(self, copy, *, unmarked=False):
        self._edit("asset.copy", copy, "deleted = true", unmarked=unmarked)

    def add_patron(self, patron):
        self.sql("INSERT INTO actor.usr VALUES (%s, 1)", patron)
        setting = "history.circ.retention_start", '"2020-01-01"'
        self.sql("INSERT INTO actor.usr_setting VALUES (%s, %s, %s)", patron, *setting)

    def check_out(self, loan, patron, copy, at):
        row = loan, patron, copy, at
        self.sql("INSERT INTO action.usr_circ_history VALUES (%s, %s, %s, to_timestamp(%s))", *row)
        self._set_status(copy, 1)

    def check_in(self, copy):
        self._set_status(copy, 0)

    def hold(self, patron, title):
        self.sql("INSERT INTO action.hold_request VALUES (DEFAULT, %s, %s, 'T')", patron, title)

    def set_aside(self, copy):
        self._set_status(copy, 8)

    def cancel_holds(self):
        self.sql("UPDATE action.hold_request SET cancel_time = now()")
        self.sql("UPDATE asset.copy SET status = 0 WHERE status = 8")

    def anonymize(self, loan):
        self.sql("DELETE FROM action.usr_circ_history WHERE id = %s", loan)

    def keep_no_history(self, patron):
        self.sql("DELETE FROM actor.usr_setting WHERE usr = %s", patron)

    def delete_patron(self, patron):
        self.sql("UPDATE actor.usr SET deleted = true WHERE id = %s", patron)

    def merge(self, patron, into):
        for table in ("action.usr_circ_history", "action.hold_request"):
            self.sql(f"UPDATE {table} SET usr = %s WHERE usr = %s", into, patron)
        self.delete_patron(patron)

    def _set_status(self, copy, status):
        self._edit(
            "asset.copy", copy, f"status = {status}, status_changed_time = now()", unmarked=True
        )

    def _edit(self, table, number, change, *, unmarked=False):
        marked = "" if unmarked else ", edit_date = now()"
        self.sql(f"UPDATE {table} SET {change}{marked} WHERE id = %s", number)
