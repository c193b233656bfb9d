"""What patrons really get from what staff have saved, found by making a visitor's page."""

from datetime import date
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from bookwheel.engine.carousels.chosen import Chosen
from bookwheel.engine.index.columns import ADULT, UNKNOWN, Kind
from bookwheel.engine.pipeline import PageRequest, chosen_titles, plan_page
from bookwheel.engine.rules.curation import SeasonalRow, StaffList
from bookwheel.service.worker.snapshot import Recommender

State = Literal["showing", "crowded_out", "too_few", "scheduled", "ended"]

_COUNTED = 200


class Prospect(BaseModel):
    """How one list or event stands."""

    state: State
    titles: int = Field(description=f"How many a visitor may be shown, counted up to {_COUNTED}")
    unknown: list[str] = Field([], description="An event's genres and subjects that no record has")


class Outlook(BaseModel):
    """Each list and event, by its heading."""

    lists: dict[str, Prospect]
    events: dict[str, Prospect]
    fewest: int = Field(description="The titles of one audience that an event needs")


def read_outlook(recommender: Recommender, today: date) -> Outlook:
    """How they stand today."""
    context, preset = recommender.context, recommender.preset
    plan = plan_page(context, PageRequest(preset, today))
    on_page = {(each.row.type, each.row.name) for each in plan.rows}

    def prospect(
        row_type: str, heading: str, day: date, fewest: int, idle: State | None
    ) -> Prospect:
        picks = chosen_titles(
            context, PageRequest(preset, day), Chosen(row_type, heading), _COUNTED
        )[1]
        audience = context.index.catalog.audience[[pick.title for pick in picks]]
        counts = np.bincount(np.where(audience == UNKNOWN, ADULT, audience))
        in_rows = int(counts[counts >= fewest].sum())  # each audience has a row of its own
        state: State = (idle or "crowded_out") if in_rows else "too_few"
        return Prospect(
            state="showing" if (row_type, heading) in on_page else state,
            titles=in_rows or len(picks),
        )

    def of_list(entry: StaffList) -> Prospect:
        day = min(max(today, entry.start or today), entry.end or date.max)
        idle: State | None = "scheduled" if day > today else "ended" if day < today else None
        return prospect("list", entry.heading, day, 1, idle)

    def of_event(event: SeasonalRow) -> Prospect:
        idle: State | None = None if event.active(today) else "scheduled"
        found = prospect("event", event.heading, today, preset.min_row_length, idle)
        found.unknown = [
            f"the {kind.name.lower()} “{name}”"
            for kind, names in ((Kind.GENRE, event.genres), (Kind.SUBJECT, event.subjects))
            for name in names
            if context.index.catalog.term(kind, name) is None
        ]
        return found

    curation = context.rules.curation
    return Outlook(
        lists={each.heading: of_list(each) for each in curation.lists},
        events={each.heading: of_event(each) for each in curation.events},
        fewest=preset.min_row_length,
    )
