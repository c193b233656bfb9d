"""A fitted model, put where the server would put it, without publishing anything."""

from dataclasses import dataclass
from datetime import date
from typing import Self

from bookwheel.engine.arrays import NOTHING, Array
from bookwheel.engine.pipeline import PageRequest, ServingContext
from bookwheel.engine.presets import Preset
from bookwheel.engine.rules.curation import Curation
from bookwheel.engine.rules.eligibility import PatronHistory
from bookwheel.engine.rules.library import LibraryRules
from bookwheel.progress import Progress, silent
from bookwheel_trainer.models.base import Fitted
from bookwheel_trainer.training import predict, publishable


@dataclass(frozen=True)
class Served:
    """A model with the histories of some patrons, on one day."""

    context: ServingContext
    readers: dict[int, PatronHistory]
    today: date

    @classmethod
    def of(
        cls,
        fitted: Fitted,
        patrons: Array,
        today: date,
        *,
        predictions: int = 250,
        curation: Curation | None = None,
        withdrawn: Array = NOTHING,
        progress: Progress = silent,
    ) -> Self:
        data, top_n = fitted.data, predict(fitted, patrons, predictions, progress)
        model = publishable(fitted, top_n)
        readers = {
            patron: PatronHistory(data.histories[patron], predictions=works)
            for patron, works in zip(patrons.tolist(), top_n, strict=True)
        }
        rules = LibraryRules(data.catalog, curation or Curation(), withdrawn)
        return cls(ServingContext(data.index, model, rules), readers, today)

    def request(self, preset: Preset, patron: int) -> PageRequest:
        """What the server would ask the engine for this patron."""
        return PageRequest(preset, self.today, self.readers[patron])
