"""What a row is, and what the definition of a type of row is given and must say."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import ClassVar, Literal, NamedTuple, Protocol

from bookwheel.engine.arrays import NOTHING, Array
from bookwheel.engine.carousels.seeds import Seeds, Terms
from bookwheel.engine.carousels.strategies import FillInputs
from bookwheel.engine.index.popularity import Index
from bookwheel.engine.ranking.habits import Habits
from bookwheel.engine.ranking.profile import Profile
from bookwheel.engine.rules.curation import Curation
from bookwheel.engine.rules.eligibility import Eligibility
from bookwheel.engine.rules.library import LibraryRules
from bookwheel.engine.rules.sensitive import Discretion, Sensitivity
from bookwheel.records import Audience, Source

ROW_TYPES: dict[str, RowType] = {}
"""Every type by its name, in the order of definition, which is that of proposing."""

_REASONS: dict[Source, str] = {
    "predictions": "Suggested by what you borrow",
    "loans": "In line with your latest loans",
    "library": "From the library's shelves",
}


class Row(NamedTuple):
    """An empty carousel. It means the same under any catalog or model, and is inside its id."""

    type: str
    source: Source = "library"
    values: tuple[str, ...] = ()
    name: str = ""
    """The heading of an event or list, or the id of the title that the row belongs with."""
    audience: Audience | None = None
    """Set where the reader borrows for several audiences."""


@dataclass(frozen=True)
class RowInputs:
    """The results of the earlier stages, from which rows are drawn."""

    index: Index
    rules: LibraryRules
    profile: Profile
    habits: Habits
    eligibility: Eligibility
    discretion: Discretion
    predictions: Array
    """Eligible titles, best first. `catalog.work` gives their works."""
    seeds: list[Seeds]
    fill: FillInputs
    public_by: date
    """The real date, for all but staff: a page for a later day shows no list before its start."""
    passed_over: Array
    """The works that the reader has often seen and never opened."""
    branch: str | None
    """The one that was stated, or else the patron's own."""
    liked_genres: tuple[str, ...]


class Wanted(NamedTuple):
    """What a row holds: the `works` given, or else those with a term from each set of `terms`."""

    works: Array = NOTHING
    terms: tuple[Terms, ...] = ()
    among: Callable[[Array], Array] | None = None
    """For very many works: gives the indexes of those titles that belong, more quickly."""
    editions: Array = NOTHING
    """For a row that is `as_listed`: the titles to show for their works."""


class Words(Protocol):
    """The reader's language."""

    def say(self, english: str, **blanks: str) -> str:
        """A phrase with its blanks filled, translated if the language's file has it."""

    def genres(self, names: Iterable[str]) -> str:
        """Genres, or the heading of one event, translated and joined."""

    def title(self, title_id: str) -> str:
        """A title without its subtitle."""


class RowType:
    """The definition of one type of row. A subclass registers itself under its `name`."""

    name: ClassVar[str]
    heading: ClassVar[str] = ""
    reason: ClassVar[str] = ""
    """Without one, the reason follows from the row's source."""
    neutral: ClassVar[Mapping[Source, tuple[str, ...]]] = {}
    """Headings that suit it when it may not name anything, before the general ones."""
    names_a_title: ClassVar[bool] = False
    """Then the heading needs no "for children" after it."""

    optional: ClassVar[bool] = True
    """Whether the setting `more_rows` can leave it out."""
    place: ClassVar[Literal["staff", "first", "expected", "by worth"]] = "by worth"
    """Staff's rows lead a page. An expected row is on it whatever it adds."""
    weight: ClassVar[float] = 1
    """Of its worth. With less it stands lower, and leaves the best titles to others."""
    repeats_freely: ClassVar[bool] = False
    """Whether a second row of the type is worth as much as the first."""
    broad: ClassVar[bool] = False
    """Whether variety may come from anywhere in it, rather than from its best titles."""
    fixed: ClassVar[bool] = False
    """Whether it keeps all its titles, with nothing for a strategy to choose."""
    as_listed: ClassVar[bool] = False
    """Whether its titles keep their order and their volume, however few they are."""
    on_shelf: ClassVar[bool] = False
    """Whether it shows only those of its titles that are in, at the branch that is its value."""

    def __init_subclass__(cls, name: str = "") -> None:
        if ROW_TYPES.get(name):
            raise ValueError(f"There is a type of row called {name!r} already.")
        if name:
            cls.name, ROW_TYPES[name] = name, cls()

    def propose(self, inputs: RowInputs) -> Iterable[Row]:
        """The rows of this type that the page could have. A personal one states its source."""
        return [Row(self.name)]

    def wanted(self, row: Row, inputs: RowInputs) -> Wanted:
        """What the row holds, before eligibility.

        The first works are looked at first, and then ordered by score unless `as_listed`.
        """
        raise NotImplementedError

    def is_offered(self, row: Row, inputs: RowInputs) -> bool:
        """Whether a row from an earlier page may still be shown."""
        return True

    def sensitivity(self, row: Row, inputs: RowInputs) -> Sensitivity:
        """Of what the heading would name."""
        return Sensitivity.HARMLESS

    def shown_as(self, value: str, curation: Curation) -> str:
        """One of the row's values, under staff's name for it."""
        return curation.shown_as(value)

    def title(self, row: Row, words: Words) -> str:
        """The heading. The row has staff's names for its values, and no source for a visitor."""
        return words.say(self.heading)

    def why(self, row: Row, *, neutral: bool) -> str:
        """The reason under the heading, in English."""
        return (not neutral and self.reason) or _REASONS[row.source]
