"""Which clicks in the widget count for an experiment."""

from bookwheel.store.db.connect import open_database
from bookwheel.store.keys import add_key
from tests.staff.activity import publish_untrained
from tests.staff.test_experiments import start
from tests.support.running import client
from tests.support.servers import wait_until


def test_a_click_on_a_page_from_before_the_start_counts_for_no_arm(site, visit):
    def click(page):
        before = len(clicks())
        page.get_by_role("link", name="Tale").first.click()
        wait_until(lambda: len(clicks()) > before)

    def clicks():
        events = site.api.get(f"/users/{site.patron}/data").json()["events"]
        return [event["experiment"] for event in events if event["type"] == "click"]

    site.patron = "space-fan-1"
    with open_database(site.settings) as database:
        publish_untrained(database, "blend", live=True)
        key = add_key(database, "desk", "staff")
    earlier = visit(token_url="/token")
    with client(site.service, key) as staff:
        start(staff)
    click(earlier)
    click(visit(earlier, token_url="/token"))
    assert clicks() == [None, "trial"]
