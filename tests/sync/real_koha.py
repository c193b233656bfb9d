"""A real Koha, worked through its own pages and its API as staff and patrons work it."""

import os
import uuid

from tests.sync.systems import marcxml

PASSWORD = "Only-a-trial-123"
LIBRARY, ITEM_TYPE = "CPL", "BK"
"""Those of Koha's sample data, like the categories PT and J."""


def sign_in(browser, url, user, password=PASSWORD):
    """A page of its own session, which reaches nothing but this machine and Koha."""
    context = browser.new_context(viewport={"width": 1_280, "height": 4_000})
    ours = (os.environ["KOHA_STAFF_URL"], os.environ["KOHA_OPAC_URL"], "http://127.0.0.1:")
    context.route(lambda address: not address.startswith(ours), lambda route: route.abort())
    page = context.new_page()
    page.goto(url)
    if user:
        page.locator("[name=login_userid]:visible").first.fill(user)
        page.locator("[name=login_password]:visible").first.fill(password)
        with page.expect_navigation():
            page.keyboard.press("Enter")
    return page


def post_form(page, url, **fields):
    page.reload()
    token = page.locator("[name=csrf-token]").get_attribute("content")
    reply = page.request.post(url, form=fields | {"csrf_token": token})
    assert reply.ok, reply.status


class Staff:
    def __init__(self, browser):
        self.url = os.environ["KOHA_STAFF_URL"]
        account = os.environ["KOHA_USER"], os.environ["KOHA_PASSWORD"]
        self.page = sign_in(browser, f"{self.url}/cgi-bin/koha/mainpage.pl", *account)

    def open(self, path):
        return self.page.goto(f"{self.url}/cgi-bin/koha/{path}")

    def api(self, method, path, data=None, **headers):
        reply = self.page.request.fetch(
            f"{self.url}/api/v1/{path}", method=method, data=data, headers=headers
        )
        assert reply.ok, reply.text()
        return reply.json() if reply.body() else None

    def form(self, path, **fields):
        self.open("mainpage.pl")
        post_form(self.page, f"{self.url}/cgi-bin/koha/{path}", **fields)

    def set_preference(self, name, value):
        self.form("svc/config/systempreferences", **{f"pref_{name}": value})

    def save_record(self, xml, number=None):
        method, path = ("PUT", f"biblios/{number}") if number else ("POST", "biblios")
        headers = {"Content-Type": "application/marcxml+xml", "x-confirm-not-duplicate": "1"}
        return self.api(method, path, xml, **headers)["id"]

    def add_book(self, audience="e"):
        """Its title's number and its copy."""
        title = self.save_record(marcxml(0, f"Trial {uuid.uuid4().hex[:8]}", audience))
        copy = {"external_id": uuid.uuid4().hex[:20], "item_type_id": ITEM_TYPE}
        copy |= dict.fromkeys(("home_library_id", "holding_library_id"), LIBRARY)
        return title, self.api("POST", f"biblios/{title}/items", copy)

    def add_patron(self, category="PT"):
        name = uuid.uuid4().hex[:16]
        fields = {"surname": name, "userid": name, "cardnumber": name, "library_id": LIBRARY}
        patron = self.api("POST", "patrons", fields | {"category_id": category})
        password = {"password": PASSWORD, "password_2": PASSWORD}
        self.api("POST", f"patrons/{patron['patron_id']}/password", password)
        return patron["patron_id"], name

    def check_out(self, patron, copy):
        self.api("POST", "checkouts", {"patron_id": patron, "item_id": copy["item_id"]})

    def check_in(self, copy):
        self.form("circ/returns.pl", op="cud-checkin", barcode=copy["external_id"])
