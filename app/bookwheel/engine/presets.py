"""Every number that shapes a page. A preset is one set of values for the one engine."""

from functools import cached_property
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from bookwheel.records import PresetName


class _Values(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class SimilarityWeights(_Values):
    """The weight of each field in basic item similarity (BIS)."""

    author: NonNegativeFloat = 1
    genre: NonNegativeFloat = 2
    subject: NonNegativeFloat = 1
    audience: NonNegativeFloat = 2
    medium: NonNegativeFloat = 1
    fiction: NonNegativeFloat = 1

    @cached_property
    def shares(self) -> tuple[float, ...]:
        """The weights in the order above, adding up to 1."""
        weights = self.model_dump().values()
        return tuple(weight / (sum(weights) or 1) for weight in weights)


class Preset(_Values):
    """The numbers that shape a page, by default the paper's. docs/settings.md explains each."""

    seed_predictions: PositiveInt = 5
    seed_loans: PositiveInt = 5
    loans_first: bool = False
    genre_rows: NonNegativeInt = 3
    combination_rows: NonNegativeInt = 2
    subject_rows: NonNegativeInt = 3
    author_rows: NonNegativeInt = 3
    subject_support: PositiveInt = 1
    more_rows: tuple[str, ...] | None = ()

    rows: PositiveInt | None = None
    min_row_length: PositiveInt = 1
    row_length: PositiveInt = 15
    row_pages: PositiveInt = 4

    predictions: PositiveInt = 250
    live_ranking: bool = False
    reading_order: bool = False
    collection_order: Literal["seeded", "likely"] = "seeded"
    lead: NonNegativeInt = 10
    combined_lead: NonNegativeInt = 9
    diversity_pool: PositiveInt = 100
    serendipity_pool: PositiveInt = 1_000
    close_pool: PositiveInt | None = None
    history_length: PositiveInt = 200
    new_days: PositiveInt = 183
    dormant_days: PositiveInt = 730
    pick_every: PositiveInt | None = None
    pick_share: Annotated[float, Field(gt=0, le=1)] | None = None
    rotation: NonNegativeFloat = 0

    weights: SimilarityWeights = SimilarityWeights()
    blanks_match: bool = False
    familiar_media: bool = False
    guarded: bool = False


PRESETS: dict[PresetName, Preset] = {
    "paper": Preset(),
    "library": Preset(
        seed_predictions=30,
        seed_loans=12,
        loans_first=True,
        combination_rows=1,
        subject_rows=2,
        subject_support=2,
        more_rows=None,
        rows=8,
        min_row_length=4,
        live_ranking=True,
        reading_order=True,
        collection_order="likely",
        diversity_pool=80,
        serendipity_pool=80,
        close_pool=8,
        history_length=50,
        pick_every=4,
        pick_share=0.08,
        rotation=0.85,
        blanks_match=True,
        familiar_media=True,
        guarded=True,
    ),
}
