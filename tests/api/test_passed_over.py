"""What a patron has been shown again and again, and never opened, gives way."""

from datetime import timedelta

import pytest

from bookwheel.store.patrons import events
from bookwheel.times import DAY
from tests.support.library import NOW, TODAY


def leading(api, day):
    reply = api.get("/users/mystery-fan-0/carousels", params={"fill": 8, "on": day}).json()
    return [card["id"] for row in reply["carousels"] for card in row["items"][:3]]


@pytest.mark.parametrize(
    ("days", "clicked", "stays"), [(2, False, True), (3, False, False), (3, True, True)]
)
def test_a_title_gives_way_after_three_days(api, monkeypatch, days, clicked, stays):
    monday = TODAY - timedelta(TODAY.weekday())
    best = leading(api, monday)[0]
    for day in range(days):
        monkeypatch.setattr(events, "now", lambda day=day: NOW - day * DAY + DAY // 2)
        kinds = ["impression", *["click"] * (clicked and not day)]
        posted = [{"type": each, "user_id": "mystery-fan-0", "title_id": best} for each in kinds]
        api.post("/events", json=posted).raise_for_status()
    assert best in leading(api, TODAY)  # today's impressions count from tomorrow
    assert (best in leading(api, TODAY + timedelta(1))) == stays
