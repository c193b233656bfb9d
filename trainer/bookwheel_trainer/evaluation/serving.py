"""A fitted model, put where the server would put it, without publishing anything."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Self

from bookwheel.engine.arrays import NOTHING, Array
from bookwheel.engine.pipeline import ServingContext, Visit
from bookwheel.engine.presets import Preset
from bookwheel.engine.rules.curation import Curation
from bookwheel.engine.rules.eligibility import PatronHistory
from bookwheel.progress import Progress, silent
from bookwheel_trainer.models.base import Fitted
from bookwheel_trainer.training import predict, publishable


@dataclass(frozen=True)
class Served:
    library: ServingContext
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
        return cls(
            ServingContext(data.collection, model, curation or Curation(), withdrawn),
            readers,
            today,
        )

    def visit(self, preset: Preset, patron: int) -> Visit:
        return Visit(self.library, preset, self.today, self.readers[patron])

    def visits(self, preset: Preset, patrons: Array) -> Iterator[Visit]:
        return (self.visit(preset, patron) for patron in patrons.tolist())
