"""What every feed offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from bookwheel.errors import SourceError

type Row = dict[str, str]


class ExpiredCursorError(SourceError):
    """The source no longer knows a cursor, so its list must be read from the start."""


class About(NamedTuple):
    """What a source says of itself."""

    now: int
    """By its own clock, in seconds since 1970."""
    record_rules: str = ""
    """Changes with any setting of the source that changes records without marking them."""
    copy_rules: str = ""
    suppression: bool = True
    """Whether it obeys a record's mark for that."""


class Document(NamedTuple):
    """A record as a source gives it."""

    identifier: str
    xml: str | None
    """MARCXML, or None for a record that is deleted."""
    copies: Sequence[Row] | None = None
    """None where they are inside the record, if anywhere."""
    hidden: bool = False


class Page[T](NamedTuple):
    """Part of a list."""

    rows: list[T]
    cursor: str
    """That of the next part, or none after the last."""


class Feed(ABC):
    """A source of records. A method gives a whole answer, or raises `SourceError`."""

    @abstractmethod
    def about(self) -> About:
        """The first call of a run."""

    @abstractmethod
    def records(self, since: int, cursor: str) -> Page[Document]:
        """Those that were added, changed or deleted from a time on; from 0, all."""

    @abstractmethod
    def close(self) -> None:
        """Hang up."""


def pages[T](read: Callable[[str], Page[T]], cursor: str = "") -> Iterator[Page[T]]:
    """Each page of a list, from a cursor to the end."""
    followed = set[str]()
    while cursor not in followed:
        followed.add(cursor)
        yield (page := read(cursor))
        if not (cursor := page.cursor):
            return
    raise SourceError("The library's system gives the same page again and again.")


def too_slow(name: str, seconds: float) -> SourceError:
    """The error for a source that has missed its deadline."""
    return SourceError(
        f"{name} took over {seconds:g} seconds to answer. If it is only slow, raise source_seconds."
    )
